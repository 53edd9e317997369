"""The kernel SVMs against scikit-learn, and their QUBO through dimod."""

import json

import dimod
import numpy as np
import pandas as pd
import pytest
from dwave.samplers import SimulatedAnnealingSampler
from harness import ROOT, qgibbs
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes
from sklearn.metrics import confusion_matrix, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVR

KERNELS = ["linear", "poly", "rbf"]
CANCER = ROOT / "fixtures/breast_cancer.csv"


def fit_and_predict(folder, train, test, *flags):
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    model = folder / "model.json"
    fitted = qgibbs("svm", folder / "train.csv", "--target", "y", "--model", model, *flags)
    return fitted, np.array(qgibbs("predict", model, folder / "test.csv")["predictions"])


def halves(table):
    table = table.rename(columns={table.columns[-1]: "y"})
    return table[::2], table[1::2].drop(columns="y")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", ["breast_cancer", "iris"])
@pytest.mark.parametrize(("kind", "c"), [("c-svc", 1), ("hard-margin", 1e9)])
def test_classes_match(tmp_path, kind, c, name, kernel):
    train, test = halves(pd.read_csv(ROOT / f"fixtures/{name}.csv"))
    fitted, ours = fit_and_predict(tmp_path, train, test, "--kind", kind, "--kernel", kernel)
    peer = make_pipeline(StandardScaler(), SVC(kernel=kernel, C=c))
    peer.fit(train.drop(columns="y"), train.y)
    assert np.mean(ours != peer.predict(test)) <= 0.01
    assert abs(fitted["support_vectors"] - len(peer[-1].support_)) <= 1
    if kernel == "linear" and name == "breast_cancer":
        weights = peer[-1].coef_[0]
        assert fitted["margin"] == pytest.approx(2 / np.linalg.norm(weights), rel=0.01)
        scaled = np.array(list(fitted["weights"].values())) * peer[0].scale_
        assert np.linalg.norm(scaled - weights) <= 0.01 * np.linalg.norm(weights)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("kind", "machine"), [("epsilon-svr", SVR), ("nu-svr", NuSVR)])
@pytest.mark.parametrize("standardize", [True, False])
def test_regressions_match(tmp_path, standardize, kind, machine, kernel):
    train, test = halves(load_diabetes(as_frame=True).frame)
    flags = ["--kind", kind, "--kernel", kernel] + ([] if standardize else ["--no-standardize"])
    _, ours = fit_and_predict(tmp_path, train, test, *flags)
    peer, unit = machine(kernel=kernel), 1
    if standardize:
        scaled = make_pipeline(StandardScaler(), peer)
        peer, unit = TransformedTargetRegressor(scaled, transformer=StandardScaler()), train.y.std()
    peer.fit(train.drop(columns="y"), train.y)
    assert np.abs(ours - peer.predict(test)).max() <= 0.01 * unit


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_annealed_svm_on_forty_rows_is_near_the_exact_one(tmp_path, kernel):
    shortfalls = []
    for seed in range(5):
        job = ["svm", CANCER, "--target", "diagnosis", "--test-size", 0.93, "--seed", seed]
        exact = qgibbs(*job, "--kernel", kernel)
        annealed = qgibbs(*job, "--kernel", kernel, "--qubo", tmp_path / "qubo.json")
        shortfalls.append(exact["test_accuracy"] - annealed["test_accuracy"])
    assert np.mean(shortfalls) <= 0.05, shortfalls


def test_samples_from_ocean_decode_to_their_energy(tmp_path):
    job = ["svm", CANCER, "--target", "diagnosis", "--test-size", 0.93]
    qgibbs(*job, "--qubo", tmp_path / "qubo.json")
    text = (tmp_path / "qubo.json").read_text()
    model = dimod.BinaryQuadraticModel.from_serializable(json.loads(text))
    samples = SimulatedAnnealingSampler().sample(model, num_reads=5, seed=1)
    (tmp_path / "samples.json").write_text(json.dumps(samples.to_serializable()))
    decoded = qgibbs(*job, "--samples", tmp_path / "samples.json")
    assert decoded["qubo"]["energy"] == pytest.approx(samples.first.energy)
    assert decoded["test_accuracy"] > 0.85


def test_the_metrics_are_scikit_learns(tmp_path):
    table = pd.read_csv(CANCER).iloc[:, [0, 1, -1]]
    table.to_csv(tmp_path / "t.csv", index=False)
    found = qgibbs("svm", tmp_path / "t.csv", "--target", "diagnosis", "--tolerance=1e-6")
    y = table.pop("diagnosis")
    peer = make_pipeline(StandardScaler(), SVC(tol=1e-6)).fit(table, y)
    assert found["confusion"] == confusion_matrix(y, peer.predict(table)).tolist()
    recall = recall_score(y, peer.predict(table), average=None)
    assert found["recall"] == pytest.approx(dict(zip(peer.classes_, recall, strict=True)))
    assert found["auc"] == pytest.approx(roc_auc_score(y, peer.decision_function(table)), abs=1e-4)
    assert found["baseline_accuracy"] == pytest.approx(y.value_counts(normalize=True).max())
