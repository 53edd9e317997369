"""Projected bills against whole runs, and surface-code costs against QDK's estimator."""

import pytest
from harness import qgibbs
from qdk import openqasm
from sparse_svm import table_arguments


@pytest.mark.parametrize(
    ("name", "solver", "short_run"),
    [
        ("breast_cancer.csv", "saddle", 3000),
        ("heart_scale", "corrective", 10),
        ("ionosphere.csv", "corrective", 10),
    ],
)
def test_the_projection_is_within_a_factor_of_two(shared, name, solver, short_run):
    table = [*table_arguments(shared / "data" / name), "--solver", solver]
    # The estimate of `corrective` is itself the run of one of the seeds 0 to 8.
    seed = 9 if solver == "corrective" else 0
    whole = qgibbs("train", *table, "--engine", "emulated", "--seed", seed)["cost"]
    projected = qgibbs("estimate", *table, "--max-iterations", short_run)["cost"]
    for key in ["two_qubit_gates", "oracle_queries"]:
        assert 0.5 <= projected[key] / whole[key] <= 2


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "circuit",
    [
        ["gibbs", "circuits/gibbs.json"],
        ["gibbs", "circuits/gibbs.json", "--tolerance", "0.2", "--max-qubits", "20"],
        ["grover", "circuits/grover.json", "--iterations", "40"],
        ["gibbs", "circuits/gibbs.json", "--device", "clifford-t"],
    ],
)
def test_physical_qubits_and_time_are_within_a_fifth_of_qdks(tmp_path, circuit):
    path = tmp_path / "circuit.qasm"
    qgibbs("compile", *circuit, "-o", path)
    ours, theirs = qgibbs("estimate", path), openqasm.estimate(path.read_text())["physicalCounts"]
    assert ours["t_states"] == pytest.approx(theirs["breakdown"]["numTstates"], rel=0.05)
    assert ours["physical_qubits"] == pytest.approx(theirs["physicalQubits"], rel=0.2)
    assert ours["seconds"] == pytest.approx(theirs["runtime"] * 1e-9, rel=0.2)
