"""Any Qiskit Target is obeyed, and a calibrated one is used at least as well as Qiskit uses it."""

import math
import os
import random

import numpy as np
import pytest
import qgibbs
from harness import qgibbs as command
from ibm_files import estimated_success, fake_backend
from qgibbs._devices import resolve
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit import Measure, Parameter
from qiskit.circuit.library import RXGate, get_standard_gate_name_mapping
from qiskit.quantum_info import Operator
from qiskit.transpiler import InstructionProperties, Target
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

GATES = get_standard_gate_name_mapping()
# TARGET_CASES=1000 runs the whole check.
CASES = int(os.environ.get("TARGET_CASES", "60"))


def target_of(qubits, places, rng):
    target, is_calibrated = Target(num_qubits=qubits), rng.random() < 0.5
    for name, listed in places.items():
        errors = {place: rng.uniform(1e-4, 2e-2) if is_calibrated else None for place in listed}
        properties = {place: InstructionProperties(error=error) for place, error in errors.items()}
        bounds = {"angle_bounds": [(0, math.pi / 2)]} if name == "rzz" else {}
        if properties:
            target.add_instruction(GATES[name], properties, **bounds)
    return target


def random_target(rng):
    """Five joined qubits with any gates in any direction, and a sixth that lacks something."""
    places = {name: [] for name in ["cz", "ecr", "cx", "rzz", "rz", "sx", "x", "rx", "measure"]}
    *whole, lacking = order = rng.sample(range(6), 6)
    pairs = [(qubit, rng.choice(order[:rank])) for rank, qubit in enumerate(order) if rank]
    kinds = rng.sample(["cz", "ecr", "cx", "rzz"], rng.randint(1, 4))
    for pair in [*pairs, tuple(rng.sample(whole, 2))]:
        for name in rng.sample(kinds, rng.randint(1, min(2, len(kinds)))):
            places[name].append(pair[:: rng.choice([1, -1])])
    for qubit in whole:
        for name in ["rz", "measure", *rng.choice(["sx x", "sx", "rx", "sx x rx"]).split()]:
            places[name].append((qubit,))
    for name in rng.choice(["rz x measure", "sx x measure", "rz sx x"]).split():
        places[name].append((lacking,))
    return target_of(6, places, rng)


def random_circuit(rng):
    circuit = QuantumCircuit(rng.randint(3, 5), global_phase=rng.uniform(0, 6))
    names = ["h", "x", "t", "ry", "rx", "cx", "cz", "swap", "cp", "rzz", "rxx", "ecr", "ccx"]
    for name in rng.choices(names, k=rng.randint(1, 16)):
        angles = [rng.uniform(-7, 7) for _ in GATES[name].params]
        getattr(circuit, name)(*angles, *rng.sample(circuit.qubits, GATES[name].num_qubits))
    return circuit


def assert_equal(circuit, routed):
    """Equal, global phase included, wherever the other qubits start at 0."""
    layout, size = routed.layout, 2**circuit.num_qubits
    starts, ends = layout.initial_index_layout(filter_ancillas=True), layout.final_index_layout()

    def spread(qubits):
        return [sum((k >> bit & 1) << at for bit, at in enumerate(qubits)) for k in range(size)]

    found = Operator(routed.remove_final_measurements(inplace=False)).data
    assert np.allclose(found[np.ix_(spread(ends), spread(starts))], Operator(circuit).data)


def test_random_circuits_on_random_targets_are_native_and_equal():
    for seed in range(CASES):
        rng = random.Random(seed)
        target, circuit = random_target(rng), random_circuit(rng)
        result = qgibbs.optimize(
            circuit.measure_all(inplace=False), device=target, level=1 + seed % 2, seed=seed
        )
        routed = result.to_qiskit()
        assert is_isa_circuit(routed, target) == "", seed
        assert_equal(circuit, routed)


def test_they_are_proved(tmp_path):
    source, device = tmp_path / "in.qasm", tmp_path / "target.json"
    for seed in range(CASES):
        rng = random.Random(seed)
        device.write_text(resolve(random_target(rng)))
        qasm2.dump(random_circuit(rng).measure_all(inplace=False), source)
        flags = "--device", device, "--level", 1 + seed % 2, "--seed", seed
        assert command("optimize", source, *flags)["proof"]["proved"], seed


def line(qubits, *extra):
    singles, pairs = [(q,) for q in range(qubits)], [(q, q + 1) for q in range(qubits - 1)]
    names = ["cz", "rz", "sx", "x", *extra]
    places = {name: pairs if GATES[name].num_qubits == 2 else singles for name in names}
    return target_of(qubits, places, random.Random(0))


def ising_layer(qubits, angle):
    layer = QuantumCircuit(qubits)
    for qubit in range(qubits - 1):
        layer.rzz(angle * (qubit - 2.5), qubit, qubit + 1)
    layer.rx(0.4, range(qubits))
    return layer


def test_fractional_gates_halve_an_ising_layer_unless_its_angle_is_open():
    target = line(6, "rzz", "rx")
    routed = qgibbs.qiskit.pass_manager(target).run(ising_layer(6, 0.9))
    assert (routed.count_ops()["rzz"], routed.num_nonlocal_gates()) == (5, 5)
    assert is_isa_circuit(routed, target) == ""
    open_layer = qgibbs.qiskit.pass_manager(target).run(ising_layer(6, Parameter("t")))
    assert "rzz" not in open_layer.count_ops()


def test_a_rotation_with_a_fixed_angle_is_not_taken_for_a_free_one():
    target = line(3)
    target.add_instruction(RXGate(math.pi / 2), {(q,): None for q in range(3)})
    assert "rx" not in qgibbs.optimize(ising_layer(3, 1), device=target).to_qiskit().count_ops()


def test_too_few_qubits_that_can_be_measured_are_named():
    target = line(3)
    target.add_instruction(Measure(), {(0,): None, (1,): None})
    with pytest.raises(ValueError, match="only 2 joined qubits of the target have measure"):
        qgibbs.optimize(ising_layer(3, 1).measure_all(inplace=False), device=target)


def test_a_long_chain_sits_on_qubits_as_good_as_qiskits():
    backend, chain = fake_backend("kingston"), QuantumCircuit(100)
    for offset in (0, 1) * 4:
        for qubit in range(offset, 99, 2):
            chain.rxx(0.3, qubit, qubit + 1)
            chain.ryy(0.3, qubit, qubit + 1)
            chain.rzz(0.2, qubit, qubit + 1)
    chain.measure_all()
    ours = qgibbs.optimize(chain, device=backend).to_qiskit()
    theirs = transpile(chain, backend, optimization_level=2, seed_transpiler=1)
    assert estimated_success(ours, backend.target) >= estimated_success(theirs, backend.target)
