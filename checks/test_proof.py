"""Proofs, certificates and the choice of passes, from Python."""

import pytest
import qgibbs
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit.random import random_circuit

LOOKUP = {"bits": 3, "values": [0, 5, 3, 6, 1, 7, 2, 4]}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("device", [None, "ibm-fez"])
def test_a_certificate_checks_its_result_and_no_other(tmp_path, device):
    circuit, saved = random_circuit(5, 5, max_operands=3, seed=1), tmp_path / "proof.json"
    result = qgibbs.optimize(circuit, device=device, certificate=saved)
    found = qgibbs.verify(circuit, result, certificate=saved)
    assert (found["verdict"], found["method"]) == ("equivalent", "certificate")
    circuit.t(0)
    assert qgibbs.verify(circuit, result, certificate=saved)["verdict"] == "unknown"


def test_compile_saves_a_certificate(tmp_path):
    saved = str(tmp_path / "proof.json")
    plain = qgibbs.compile("lookup", LOOKUP, method="walsh", level=0)
    result = qgibbs.compile("lookup", LOOKUP, method="walsh", certificate=saved)
    assert qgibbs.verify(plain, result, certificate=saved)["verdict"] == "equivalent"


def test_passes_are_listed_and_left_out():
    circuit = QuantumCircuit(2)
    circuit.cx([0, 0], [1, 1])
    for run in [
        lambda **options: qgibbs.optimize(circuit, level=1, **options),
        lambda **options: qgibbs.compile("lookup", LOOKUP, level=1, **options),
    ]:
        assert "passes" not in run().report and run().report["proof"]["proved"]
        assert "proof" not in run(no_proof=True).report
        for skip, has_it in [((), True), ("cancel", False), (["fold", "cancel"], False)]:
            passes = run(explain=True, skip=skip).report["passes"]
            assert any(own["name"] == "cancel" for own in passes) == has_it
        with pytest.raises(ValueError, match=r"skip takes .*, not 'cancle'"):
            run(skip="cancle")


def test_a_certificate_needs_a_proof_and_a_file_of_its_own(tmp_path):
    path = tmp_path / "circuit.qasm"
    path.write_text(text := qasm3.dumps(QuantumCircuit(1)))
    with pytest.raises(ValueError, match="no_proof leaves out"):
        qgibbs.optimize(path, no_proof=True, certificate=tmp_path / "proof.json")
    with pytest.raises(ValueError, match="own file"):
        qgibbs.optimize(path, certificate=path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == text
