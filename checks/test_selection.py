"""Information, the QUBO and its evaluation against scikit-learn and Ocean's annealer."""

import itertools
import json

import dimod
import numpy as np
import pandas as pd
import pytest
from dwave.samplers import SimulatedAnnealingSampler
from harness import ROOT, qgibbs
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information


def binned(column, binning):
    if column.dtype.kind not in "if" or column.nunique() <= 10:
        return pd.factorize(column)[0]
    edges = np.linspace(column.min(), column.max(), 11)
    if binning == "quantile":
        edges = np.percentile(column, np.arange(0, 101, 10))
    return np.searchsorted(edges[1:-1], column, side="right")


def conditional(x, y, given):
    parts = [given == level for level in np.unique(given)]
    return sum(rows.mean() * mutual_info_score(x[rows], y[rows]) for rows in parts) / np.log(2)


@pytest.mark.parametrize("binning", ["quantile", "width"])
def test_information_is_scikit_learns_and_energy_is_minus_the_score(shared, tmp_path, binning):
    path, out = shared / "data/ames_price.csv", tmp_path / "m.json"
    flags = ["--paper", "--binning", binning]
    found = qgibbs("select", path, "--target", "price", "-k", 2, "-o", out, *flags)
    table = pd.get_dummies(pd.read_csv(path), prefix_sep="=")
    x = {name: binned(table[name], binning) for name in table}
    y = x.pop("price")
    alone = {name: mutual_info_score(x[name], y) / np.log(2) for name in x}
    assert found["mutual_information"] == pytest.approx(alone, abs=1e-9)
    model = dimod.BQM.from_serializable(json.loads(out.read_text()))
    for a, b in itertools.combinations([*list(x)[:4], *list(x)[4::9]], 2):
        score = alone[a] + alone[b] + conditional(x[a], y, x[b]) + conditional(x[b], y, x[a])
        energy = model.energy({name: int(name in (a, b)) for name in x})
        assert energy == pytest.approx(-score, abs=1e-9)


@pytest.mark.parametrize(("k", "optimum"), [(5, 7.2497), (10, 18.0033)])
def test_oceans_annealer_often_hits_the_proven_optimum(shared, tmp_path, k, optimum):
    out = tmp_path / "m.json"
    table = (shared / "data/ames_price.csv", "--target=price", "--paper", "--binning=quantile")
    found = qgibbs("select", *table, "-k", k, "-o", out)
    assert found["proven_optimal"] and found["score"] == pytest.approx(optimum, abs=1e-4)
    model = dimod.BQM.from_serializable(json.loads(out.read_text()))
    reads = SimulatedAnnealingSampler().sample(model, num_reads=100, num_sweeps=1000, seed=0)
    assert np.isclose(reads.record.energy, -found["score"], rtol=0, atol=1e-8).sum() >= 30


def test_the_published_experiment_comes_out_within_split_noise(shared):
    table = (shared / "data/ames_price.csv", "--target", "price")
    found = qgibbs("select", *table, "-k", "3,5", "--evaluate", "--paper", "--splits", 5)
    means = [row[way]["mean"] for row in found["evaluation"]["by_k"] for way in ("mi", "miqubo")]
    assert means == pytest.approx([0.784, 0.798, 0.785, 0.805], abs=0.03)


def test_no_method_beats_chance_on_a_shuffled_target(tmp_path):
    table = pd.read_csv(ROOT / "fixtures/breast_cancer.csv")
    table["diagnosis"] = np.random.default_rng(0).permutation(table["diagnosis"].to_numpy())
    table.to_csv(tmp_path / "t.csv", index=False)
    found = qgibbs("select", tmp_path / "t.csv", "--target=diagnosis", "-k", "2,5", "--evaluate")
    found = found["evaluation"]
    scores = [row[way] for row in found["by_k"] for way in ("miqubo", "mi", "jmi", "mrmr", "pca")]
    for score in [*scores, found["all_features"]]:
        assert score["mean"] < found["chance"]["mean"] + 0.01


@pytest.mark.parametrize("method", ["jmi", "mrmr"])
def test_pairwise_criteria_are_the_best_by_scikit_learns_information(tmp_path, method):
    table = pd.read_csv(ROOT / "fixtures/breast_cancer.csv")
    y = table["diagnosis"]
    x = {name: binned(table[name], "quantile") for name in table.columns[:8]}
    pd.DataFrame({**x, "y": y}).to_csv(tmp_path / "t.csv", index=False)
    alone = {name: mutual_info_score(x[name], y) for name in x}
    worth = {
        (a, b): mutual_info_score(10 * x[a] + x[b], y)
        if method == "jmi"
        else alone[a] + alone[b] - mutual_info_score(x[a], x[b])
        for a, b in itertools.combinations(x, 2)
    }
    scores = [
        sum(map(worth.get, itertools.combinations(it, 2))) for it in itertools.combinations(x, 4)
    ]
    found = qgibbs("select", tmp_path / "t.csv", "--target=y", "-k4", "--paper", "--method", method)
    assert found["proven_optimal"] and found["score"] == pytest.approx(max(scores) / np.log(2))


def test_columns_planted_in_a_wide_table_are_found(tmp_path):
    y = np.arange(100) % 2
    x = np.random.default_rng(0).normal(size=(100, 1000))
    x[:, :10] += 1.5 * y[:, None]
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    found = qgibbs("select", tmp_path / "t.csv", "--target=y", "-k10", "--budget=0")
    assert sum(int(name[1:]) < 10 for name in found["features"]) >= 8


def test_the_correction_is_scikit_learns_expected_mutual_information(shared):
    path = shared / "data/german_credit.csv"
    found = qgibbs("select", path, "--target=credit_risk", "-k3", "--whole-columns")
    table = pd.read_csv(path)
    y = table.pop("credit_risk")
    columns = [name for name in table if table[name].dtype.kind not in "if"]
    assert len(columns) > 10 and set(found["features"]) <= set(table)
    for name in columns:
        counts = contingency_matrix(table[name], y, sparse=True)
        beyond = mutual_info_score(table[name], y) - expected_mutual_information(counts, len(y))
        assert found["mutual_information"][name] == pytest.approx(beyond / np.log(2), abs=1e-9)


@pytest.mark.parametrize("leak", ["copies", "--group", "--split-by"])
def test_held_out_scores_on_noise_are_at_chance_when_rows_come_in_fours(tmp_path, leak):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 8)).repeat(4, axis=0)
    table = pd.DataFrame(x).add_prefix("x").assign(y=(rng.permutation(100) % 2).repeat(4))
    flags = []
    if leak != "copies":
        table.iloc[:, :8] += rng.normal(scale=1e-3, size=x.shape)
        table["visit"], flags = np.arange(400) // 4, [leak, "visit"]
    table.to_csv(tmp_path / "t.csv", index=False)
    job = [tmp_path / "t.csv", "--target=y", "--test-size=0.4", "--gamma=5", *flags]
    found = qgibbs("select", *job, "-k4", "--evaluate", "--splits=4")["evaluation"]
    assert found["all_features"]["mean"] < 0.7 and found["by_k"][0]["miqubo"]["mean"] < 0.7
    assert qgibbs("svm", *job)["test_accuracy"] < 0.7
