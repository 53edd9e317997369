"""Any Qiskit Target is obeyed, and a calibrated one is used at least as well as Qiskit uses it."""

import math
import os
import random
from collections import defaultdict
from itertools import cycle

import numpy as np
import pytest
import qgibbs
from harness import qgibbs as command
from ibm_files import estimated_success, fake_backend
from qgibbs._devices import resolve
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit import Measure, Parameter
from qiskit.circuit.library import RXGate, efficient_su2, get_standard_gate_name_mapping
from qiskit.quantum_info import Operator
from qiskit.transpiler import InstructionProperties, Target
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

GATES = get_standard_gate_name_mapping()
BASES = ["rz sx x", "rz sx", "rz rx", "rz sx x rx", "rz ry", "rx ry", "rz r", "r", "u"]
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
    places = defaultdict(list)
    *whole, lacking = order = rng.sample(range(6), 6)
    pairs = [(qubit, rng.choice(order[:rank])) for rank, qubit in enumerate(order) if rank]
    kinds = rng.sample(["cz", "ecr", "cx", "rzz", "iswap"], rng.randint(1, 4))
    for pair in [*pairs, tuple(rng.sample(whole, 2))]:
        for name in rng.sample(kinds, rng.randint(1, min(2, len(kinds)))):
            places[name].append(pair[:: rng.choice([1, -1])])
    for qubit in whole:
        for name in ["measure", *rng.choice(BASES).split()]:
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


def test_open_angles_are_written_in_every_basis():
    t, circuit = Parameter("a"), QuantumCircuit(2)
    for rotation in [circuit.rx, circuit.ry, circuit.rz]:
        rotation(t, 0)
        circuit.rzz(0.7 * t, 0, 1)
        circuit.h(1)
    for basis, entangler in zip(BASES, cycle(["cz", "iswap", "rzz", "ecr"])):
        places = {name: [(0,), (1,)] for name in basis.split()} | {entangler: [(1, 0)]}
        target = target_of(2, places, random.Random(0))
        result = qgibbs.optimize(circuit, device=target)
        assert result.report["proof"]["proved"], basis
        bound = result.to_qiskit().assign_parameters([-2.5])
        assert is_isa_circuit(bound, target) == "", basis
        assert_equal(circuit.assign_parameters([-2.5]), bound)


def test_an_open_rx_is_one_fractional_gate_unless_its_range_is_bounded():
    layers = ising_layer(3, 0.3)
    layers.rx(Parameter("a"), range(3))
    layers.compose(ising_layer(3, 0.3), inplace=True)
    bounded = line(3, "rzz")
    bounded.add_instruction(GATES["rx"], {(q,): None for q in range(3)}, angle_bounds=[(0, np.pi)])
    for target, expected in [(line(3, "rx", "rzz"), "rx"), (bounded, "rz")]:
        routed = qgibbs.optimize(layers, device=target).to_qiskit()
        assert [step.name for step in routed.data if step.is_parameterized()] == [expected] * 3


@pytest.mark.parametrize("gates", ["u3 cx", "p sx cz", "rx ry rxx", "rz sx ryy"])
def test_the_pass_manager_takes_any_other_gates(gates):
    *singles, entangler = gates.split()
    places = {name: [(q,) for q in range(5)] for name in [*singles, "measure"]}
    places[entangler] = [pair for q in range(4) for pair in [(q, q + 1), (q + 1, q)]]
    target, circuit = target_of(5, places, random.Random(1)), random_circuit(random.Random(2))
    routed = qgibbs.qiskit.pass_manager(target).run(circuit.measure_all(inplace=False))
    assert is_isa_circuit(routed, target) == ""
    assert_equal(circuit, routed)
    with pytest.raises(ValueError, match="pass_manager takes any other gates"):
        qgibbs.optimize(circuit, device=target)


def test_a_bounded_rx_without_rz_is_left_to_the_pass_manager():
    places = {"ry": [(q,) for q in range(3)], "cz": [(0, 1), (1, 2)]}
    target = target_of(3, places, random.Random(1))
    target.add_instruction(GATES["rx"], dict.fromkeys(places["ry"]), angle_bounds=[(-np.pi, np.pi)])
    routed = qgibbs.qiskit.pass_manager(target).run(ising_layer(3, 1))
    assert all(abs(angle) <= np.pi for gate in routed.data for angle in gate.params)
    assert set(routed.count_ops()) <= {"rx", "ry", "cz"}
    assert_equal(ising_layer(3, 1), routed)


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


def test_a_star_and_a_long_ring_sit_on_quiet_qubits():
    """The bounds are 0.9 of the success that benches/success.py finds for Qiskit's level 3."""
    star = QuantumCircuit(30)
    star.h(range(30))
    star.cx(range(29), 29)
    star.h(range(30))
    ring = efficient_su2(100, entanglement="circular")
    ring.assign_parameters(np.linspace(0.1, 3, ring.num_parameters), inplace=True)
    for circuit, name, least in [(star, "marrakesh", 0.9 * 0.66), (ring, "fez", 0.9 * 0.041)]:
        backend = fake_backend(name)
        routed = qgibbs.optimize(circuit.measure_all(inplace=False), device=backend).to_qiskit()
        assert estimated_success(routed, backend.target) >= least, name
