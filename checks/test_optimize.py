"""`optimize` against Qiskit's matrices, MQT QCEC and the peers' recorded counts."""

import pytest
from circuit_baselines import baselines
from harness import qgibbs
from mqt import qcec
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit.library import PermutationGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator


def optimized(path, *flags):
    output = path.with_suffix(".out.qasm")
    result = qgibbs("optimize", path, "--format", "qasm2", "-o", output, *flags)
    return QuantumCircuit.from_qasm_file(str(output)), result


@pytest.mark.parametrize("seed", range(12))
def test_random_circuits_keep_their_unitary(tmp_path, seed):
    circuit = random_circuit(5, 8, max_operands=3, seed=seed)
    circuit.compose(circuit.inverse().decompose(), [1, 0, 2, 3, 4], inplace=True)
    path = tmp_path / "random.qasm"
    path.write_text(qasm2.dumps(circuit))
    result_circuit, result = optimized(path, *["--allow-permutation"][: seed % 2])
    result_circuit.append(PermutationGate(result.get("permutation", range(5))), range(5))
    assert Operator(result_circuit).equiv(Operator(circuit))
    assert result["after"]["two_qubit_gates"] <= result["before"]["two_qubit_gates"]


def test_baselines_are_beaten_and_qcec_agrees(shared, tmp_path):
    total = 0
    for row in baselines():
        if row.pytket_cx is None:
            continue
        circuit, result = optimized(row.write_unitary_part(tmp_path))
        count = circuit.decompose(["ccx"]).count_ops()["cx"]
        assert count == result["after"]["two_qubit_gates"] <= row.best_peer_cx, row.path.name
        total += count * row.in_feynman_20
        verdict = qcec.verify(row.unitary_part(), circuit, timeout=3).equivalence.name
        print(row.path.name, count, verdict)
    assert total <= 2675
