"""Training against HiGHS, pandas and Qiskit."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, qgibbs
from plain_circuit import load, measured, two_qubit_gates
from qgibbs import SparseSVC
from sklearn import metrics
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sparse_svm import GOALS, TARGETS, optimum, signed_features, table_arguments

CANCER = ROOT / "fixtures/breast_cancer.csv"


@pytest.mark.parametrize("name", TARGETS)
def test_the_highs_optimum_lies_within_the_certified_gap(shared, name):
    path = shared / "data" / name
    best = optimum(signed_features(path))
    problem = ["train", *table_arguments(path), "--lambda", 0.05]
    train = [*problem, "--engine", "emulated"]
    default = qgibbs(*train)
    assert default["cost"]["two_qubit_gates"] <= GOALS[name]
    assert default["classical"]["full_checks"] <= 20
    assert (
        default["features"] < 1000 or 5 * default["classical"]["columns_read"] < default["features"]
    )
    for game, gap in [(default, 0.001), (qgibbs(*train, "--solver", "saddle"), 0.05)]:
        assert game["converged"] and game["objective"] - game["lower_bound"] <= gap
        assert game["lower_bound"] - 1e-8 <= best <= game["objective"] + 1e-8
    exact = qgibbs(*problem, "--solver", "exact")
    assert exact["objective"] == pytest.approx(best, abs=1e-6)
    assert exact["lower_bound"] == pytest.approx(best, abs=1e-6)


def test_the_reported_weights_have_the_reported_objective_and_accuracy():
    result = qgibbs("train", *table_arguments(CANCER))
    assert result["engine"] == "gates"
    table = pd.read_csv(CANCER)
    signs = np.where(table.pop("diagnosis") == result["classes"][1], 1, -1)
    weights = pd.Series(result["weights"])
    scores = table[weights.index] @ weights + result["intercept"]
    norm = (weights * table[weights.index].std(ddof=0)).abs().sum() + abs(scores.mean())
    objective = np.maximum(0, 1 - signs * scores).mean() + result["lambda"] * norm
    assert result["objective"] == pytest.approx(objective, abs=1e-9)
    assert result["train_accuracy"] == pytest.approx((signs * scores > 0).mean())


def test_the_metrics_are_scikit_learns():
    y = (table := pd.read_csv(CANCER)).pop("diagnosis")
    model = SparseSVC(solver="exact").fit(table, y)
    report, predicted = model.report_, model.predict(table)
    assert report["confusion"] == metrics.confusion_matrix(y, predicted).tolist()
    recall = metrics.recall_score(y, predicted, average=None)
    assert list(report["recall"].values()) == pytest.approx(recall)
    assert report["auc"] == pytest.approx(metrics.roc_auc_score(y, model.decision_function(table)))


def test_the_default_lambda_learns_every_digit():
    X, new, y, truth = train_test_split(*load_digits(return_X_y=True), random_state=0)
    model = SparseSVC(solver="exact").fit(X, y)
    assert model.score(new, truth) >= 0.92 and len(set(model.predict(new))) == 10


def test_the_default_lambda_beats_the_commonest_class_on_german_credit(shared):
    y = (table := pd.read_csv(shared / "data/german_credit.csv")).pop("credit_risk")
    folds = StratifiedKFold(shuffle=True, random_state=0)
    assert cross_val_score(SparseSVC(solver="exact"), table, y, cv=folds).mean() >= 0.74


@pytest.mark.parametrize(
    ("dialect", "flags"),
    [
        ("qasm2", ["--engine", "gates"]),
        ("qasm2", ["--engine", "gates", "--solver", "saddle"]),
        ("qasm2", ["--engine", "emulated", "--no-optimize"]),
        ("qasm3", ["--sampler", "direct"]),
        ("qasm3", ["--max-iterations", "1"]),
    ],
)
def test_qiskit_recounts_the_emitted_files_to_the_bill(tmp_path, dialect, flags):
    limit = [] if "--max-iterations" in flags else ["--max-iterations", "6"]
    train = ["train", "fixtures/toy.csv", "--target", "y", "--epsilon", "0.001", *limit, *flags]
    cost = qgibbs(*train, "--format", dialect, "--emit-circuits", tmp_path / "run")["cost"]
    entries = json.loads((tmp_path / "run/manifest.json").read_text())["circuits"]
    circuits = [(load(tmp_path / "run" / entry["file"]), entry["runs"]) for entry in entries]
    assert sum(two_qubit_gates(c) * runs for c, runs in circuits) == cost["two_qubit_gates"]
    assert sum(runs for _, runs in circuits) == cost["circuit_runs"]
    assert max(c.num_qubits for c, _ in circuits) == cost["qubits"]


def test_a_feature_is_chosen_by_the_lookups_in_the_file(tmp_path):
    """Given the lookups of a table with its columns moved, a circuit names the new place."""
    rng = np.random.default_rng(0)
    y = np.arange(12) % 2
    table = np.c_[2.0 * y - 1, 0.05 * rng.normal(size=(12, 5))]
    texts = []
    for name, columns in [("first", table), ("moved", np.roll(table, 4, axis=1))]:
        pd.DataFrame(columns).assign(y=y).to_csv(tmp_path / "table.csv", index=False)
        train = ["train", tmp_path / "table.csv", "--target", "y", "--lambda", 0.5]
        plain = ["--no-standardize", "--no-intercept", "--format", "qasm2"]
        qgibbs(*train, *plain, "--emit-circuits", tmp_path / name)
        texts.append((tmp_path / name / "circuit_000000.qasm").read_text())
    definition = re.compile(r"gate (lookup_row_\d+\w*) [^{]*\{[^}]*\}")
    donors = {match[1]: match[0] for match in definition.finditer(texts[1])}
    grafted = definition.sub(lambda match: donors[match[1]], texts[0])
    for text, feature in [(texts[0], 0), (grafted, 4)]:
        (tmp_path / "circuit.qasm").write_text(text)
        outcomes = measured(load(tmp_path / "circuit.qasm"))
        accepted = {
            index for (index, accept), chance in outcomes.items() if accept and chance > 1e-9
        }
        assert accepted == {feature}
