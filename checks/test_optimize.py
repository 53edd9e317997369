"""`optimize` against Qiskit's matrices, MQT QCEC and the peers' recorded counts."""

import numpy as np
import pytest
from circuit_baselines import baselines
from harness import qgibbs
from mqt import qcec
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit.library import PermutationGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator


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


def agree_on_a_random_state(a, b):
    rng = np.random.default_rng(0)
    start = QuantumCircuit(a.num_qubits)
    for qubit in range(a.num_qubits):
        start.u(*rng.uniform(0.5, 2.5, 3), qubit)
    round_trip = start.compose(a).compose(b.inverse()).compose(start.inverse())
    round_trip = transpile(round_trip, basis_gates=["u", "cx"], optimization_level=0)
    round_trip.save_amplitudes_squared([0])
    result = AerSimulator(method="statevector").run(round_trip).result()
    return result.data()["amplitudes_squared"][0] > 1 - 1e-9


def confirmed(a, b):
    """By QCEC's proof where it finds one quickly, and otherwise by simulation."""
    quick = {"run_zx_checker": False, "run_simulation_checker": False, "timeout": 1}
    verdict = qcec.verify(a, b, **quick).equivalence.name
    if verdict != "no_information":
        return verdict.startswith("equivalent")
    if a.num_qubits <= 20:
        return agree_on_a_random_state(a, b)
    sampled = qcec.verify(a, b, run_zx_checker=False, run_alternating_checker=False)
    return sampled.equivalence.name == "probably_equivalent"


def test_baselines_are_matched_or_beaten_by_equivalent_circuits(shared, tmp_path):
    total = 0
    for row in baselines():
        circuit, result = optimized(row.write_unitary_part(tmp_path))
        count = circuit.decompose(["ccx"]).count_ops()["cx"]
        assert count == result["after"]["two_qubit_gates"] <= row.best_peer_cx, row.path.name
        assert confirmed(row.unitary_part(), circuit), row.path.name
        total += count * row.in_feynman_20
    assert total <= 2130
