"""Training against HiGHS, pandas and Qiskit."""

import json

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, qgibbs
from plain_circuit import load, two_qubit_gates
from sparse_svm import TARGETS, optimum, signed_features, table_arguments

CANCER = ROOT / "fixtures/breast_cancer.csv"


@pytest.mark.parametrize("name", TARGETS)
def test_the_highs_optimum_lies_within_the_certified_gap(shared, name):
    path = shared / "data" / name
    best = optimum(signed_features(path))
    for solver, gap in [("corrective", 0.001), ("saddle", 0.05)]:
        game = qgibbs("train", *table_arguments(path), "--solver", solver, "--engine", "emulated")
        assert game["converged"] and game["objective"] - game["lower_bound"] <= gap
        assert game["lower_bound"] - 1e-8 <= best <= game["objective"] + 1e-8
    exact = qgibbs("train", *table_arguments(path), "--solver", "exact")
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
    objective = np.maximum(0, 1 - signs * scores).mean() + 0.05 * norm
    assert result["objective"] == pytest.approx(objective, abs=1e-9)
    assert result["train_accuracy"] == pytest.approx((signs * scores > 0).mean())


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
