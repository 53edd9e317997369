"""Wide routed circuits, too large for a state vector, against Qiskit."""

import random

import pytest
from harness import qgibbs
from ibm_files import fake_backend, folder_of
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import Clifford
from qiskit.transpiler import generate_preset_pass_manager


def matchings(width, layers):
    rng, circuit = random.Random(1), QuantumCircuit(width)
    for _ in range(layers):
        order = rng.sample(range(width), width)
        for a, b in zip(order[::2], order[1::2], strict=True):
            circuit.h(a)
            circuit.s(b)
            circuit.cx(a, b)
    return circuit


def ring(width, rounds):
    circuit = QuantumCircuit(width)
    for _ in range(rounds):
        circuit.sx(range(width))
        for qubit in range(width):
            circuit.cx(qubit, (qubit + 1) % width)
    return circuit


def entangled_with_references(physical, inputs, outputs):
    """The state in which reference qubit i is maximally entangled with what starts on inputs[i],
    with the outputs moved to the first wires. It fixes what the circuit does to every input."""
    wires = outputs + sorted(set(range(physical.num_qubits)) - set(outputs))
    wire_of = {qubit: wire for wire, qubit in enumerate(wires)}
    whole = QuantumCircuit(physical.num_qubits + len(inputs))
    for rank, qubit in enumerate(inputs):
        whole.h(physical.num_qubits + rank)
        whole.cx(physical.num_qubits + rank, wire_of[qubit])
    whole.compose(physical, [wire_of[qubit] for qubit in range(physical.num_qubits)], inplace=True)
    return whole


@pytest.mark.parametrize(
    ("logical", "objective"),
    [(matchings(40, 3), "depth"), (matchings(16, 20), "gates"), (ring(90, 2), "success")],
)
def test_a_wide_clifford_circuit_does_the_same_to_every_state(logical, objective, tmp_path):
    source, out = tmp_path / "in.qasm", tmp_path / "out.qasm"
    qasm2.dump(logical, source)
    flags = "--device", folder_of("fez"), "--objective", objective
    report = qgibbs("optimize", source, *flags, "-o", out)
    physical, wires = qasm3.load(out), list(range(logical.num_qubits))
    padded = QuantumCircuit(physical.num_qubits).compose(logical, wires)
    found = entangled_with_references(physical, report["initial_layout"], report["final_layout"])
    undone = found.compose(entangled_with_references(padded, wires, wires).inverse())
    stabilizers = Clifford(undone)
    assert not stabilizers.stab_x.any() and not stabilizers.stab_phase.any()


def test_an_ansatz_with_open_parameters_takes_no_more_cz_than_in_qiskit(tmp_path):
    ansatz, source = efficient_su2(24, entanglement="circular"), tmp_path / "in.qasm"
    source.write_text(qasm3.dumps(ansatz))
    ours = qgibbs("optimize", source, "--device", folder_of("fez"))["after"]["two_qubit_gates"]
    manager = generate_preset_pass_manager(3, fake_backend("fez"), seed_transpiler=0)
    assert ours <= manager.run(ansatz).count_ops()["cz"]
