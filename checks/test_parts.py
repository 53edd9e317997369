"""Lookups, searches and Gibbs states as parts of a larger algorithm, on Qiskit's own simulator."""

import runpy

import numpy as np
import pytest
import qgibbs
from harness import ROOT
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit.library import PhaseOracleGate
from qiskit.quantum_info import Operator, Statevector


def state(compiled):
    """Of the written text, before its final measurements."""
    return Statevector(qasm3.loads(compiled.qasm).remove_final_measurements(inplace=False))


@pytest.mark.parametrize("method", ["auto", "unary", "anf", "walsh"])
def test_a_controlled_signed_lookup_has_the_plain_matrix(method):
    values = [-2, 1, 0, -1, 1, -2, -1]
    spec = {"bits": 2, "values": values, "signed": True}
    circuit = qgibbs.compile("lookup", spec, method=method, controlled=True).to_qiskit()
    plain = np.zeros((2**circuit.num_qubits, 64))
    for basis in range(64):
        loaded = [*values, 0][basis >> 1 & 7] & 3 if basis & 1 else 0
        plain[basis ^ loaded << 4, basis] = 1
    assert np.allclose(Operator(circuit).data[:, :64], plain)


def test_a_function_a_circuit_and_a_threshold_mark_the_same_items(tmp_path):
    oracle = QuantumCircuit(4)
    oracle.append(PhaseOracleGate("a & b & ~c", var_order=list("abc")), range(3))
    (tmp_path / "oracle.qasm").write_text(qasm3.dumps(oracle.decompose()))
    for spec in [
        {"size": 16, "marked": lambda i: i % 8 == 3},
        {"size": 16, "oracle": oracle},
        {"size": 16, "oracle": str(tmp_path / "oracle.qasm")},
        {"values": [-3, 0, 1, 2, 1, -1, 0, 1, 0, -2, 1, 4, 0, 1, -3, 1], "at_least": 1.5},
    ]:
        search = qgibbs.compile("grover", spec, max_qubits=12)
        chances = state(search).probabilities(range(4))
        assert chances[3] + chances[11] == pytest.approx(search.report["success_probability"])
        assert search.report["success_probability"] == pytest.approx(121 / 128)


def test_real_scores_become_a_coherent_gibbs_state():
    scores = np.array([0.31, -0.77, 0.52, 1.13, -0.2])
    spec = {"matrix": scores[:, None], "weights": [0.9], "step": 1.1}
    amplitudes = state(qgibbs.compile("gibbs", spec, coherent=True, tolerance=0.05, max_qubits=15))
    gibbs = np.exp(0.99 * scores) / np.exp(0.99 * scores).sum()
    accepted = amplitudes.data[8:13]
    assert np.allclose(accepted, abs(accepted)) and np.linalg.norm(accepted) == pytest.approx(1)
    assert abs(abs(accepted) ** 2 - gibbs).sum() / 2 <= 0.05


def test_the_maximum_of_an_array():
    values = np.random.default_rng(1).integers(-500, 500, 50)
    found = qgibbs.maximum(values)
    assert (found["index"], found["value"]) == (values.argmax(), values.max())
    assert found == qgibbs.maximum({"values": values}) and found["cost"]["oracle_queries"] > 0


@pytest.mark.parametrize(
    ("kind", "spec", "options", "named"),
    [
        ("lookup", {"bits": 2, "values": lambda i: i}, {}, "values"),
        ("lookup", {"bits": "2", "values": [1]}, {}, "bits"),
        ("lookup", {"bits": 2, "values": [1]}, {"coherent": True}, "coherent"),
        ("gibbs", {"matrix": [[np.nan]], "weights": [1], "step": 1}, {}, "matrix"),
        ("grover", {"marked": lambda i: i}, {}, "size"),
        ("grover", {"size": 4, "oracle": 3}, {}, "oracle"),
    ],
)
def test_a_spec_of_the_wrong_shape_names_its_key(kind, spec, options, named):
    with pytest.raises(ValueError, match=named):
        qgibbs.compile(kind, spec, **options)


def test_the_worked_example_finds_the_mean(capsys):
    runpy.run_path(ROOT / "examples/mean.py")
    assert " CX and " in capsys.readouterr().out
