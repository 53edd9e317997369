"""Routed circuits against the vendors' own offline tools."""

import json
import random
from functools import cache

import numpy as np
import pytest
from braket.default_simulator import StateVectorSimulator
from braket.devices import LocalSimulator
from braket.ir.openqasm import Program
from harness import ROOT, qgibbs
from ibm_files import fake_backend, folder_of
from pytket import Circuit, OpType
from pytket.qasm import circuit_from_qasm
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3
from qiskit.primitives import StatevectorSampler
from qiskit.quantum_info import Statevector, random_statevector
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel
from qiskit_aer.noise.device import basic_device_gate_errors, basic_device_readout_errors
from qiskit_ibm_runtime import RuntimeEncoder
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

backend_of = cache(fake_backend)
MEASURED = [3, 0, 4]


def mixed_circuit(qubits, gates, seed):
    rng = random.Random(seed)
    circuit = QuantumCircuit(qubits)
    for _ in range(gates):
        a, b, c = rng.sample(range(qubits), 3)
        angle = rng.uniform(-3, 3)
        name, *arguments = rng.choice(
            [("ccx", a, b, c), ("cx", a, b), ("cz", a, b), ("swap", a, b), ("cp", angle, a, b)]
            + [("ry", angle, a), ("h", a), ("t", a), ("x", a)]
        )
        getattr(circuit, name)(*arguments)
    return circuit


def routed(circuit, device, tmp_path, *flags):
    """The report and the file of `circuit` on `device`."""
    source, out = tmp_path / "in.qasm", tmp_path / "out.qasm"
    source.write_text(qasm3.dumps(circuit))
    return qgibbs("optimize", source, "--device", device, "-o", out, *flags), out


def assert_runs_on(circuit, name):
    target = backend_of(name).target
    assert is_isa_circuit(circuit, target) == ""
    for gate in circuit.data:
        if gate.operation.num_qubits == 2 and gate.name != "if_else":
            pair = tuple(circuit.find_bit(qubit).index for qubit in gate.qubits)
            assert target[gate.name][pair].error < 1


def assert_equivalent(logical, physical, report):
    """Both do the same to a random state, from the initial layout to the final one."""
    index = {qubit: number for number, qubit in enumerate(physical.qubits)}
    touched = {index[qubit] for gate in physical.data for qubit in gate.qubits}
    used = report["initial_layout"] + sorted(touched - set(report["initial_layout"]))
    width = logical.num_qubits
    start = random_statevector(2**width, seed=1)
    found = QuantumCircuit(len(used))
    for gate in physical.data:
        found.append(gate.operation, [used.index(index[qubit]) for qubit in gate.qubits])
    padding = Statevector.from_int(0, 2 ** (len(used) - width))
    padded = (lambda state: state.expand(padding)) if len(used) > width else (lambda state: state)
    ends = [used.index(qubit) for qubit in report["final_layout"]]
    order = ends + sorted(set(range(len(used))) - set(ends))
    amplitudes = padded(start).evolve(found).data.reshape([2] * len(used))
    gathered = amplitudes.transpose([len(used) - 1 - wire for wire in reversed(order)]).ravel()
    assert abs(np.vdot(padded(start.evolve(logical)).data, gathered)) == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("name", ["kingston", "fez", "sherbrooke"])
def test_ibm_accepts_the_file_and_it_equals_the_input(name, tmp_path):
    logical = mixed_circuit(7, 30, seed=len(name))
    report, out = routed(logical, folder_of(name), tmp_path)
    physical = qasm3.load(out)
    assert_runs_on(physical, name)
    assert_equivalent(logical, physical, report)
    assert physical.num_nonlocal_gates() == report["after"]["two_qubit_gates"]


@pytest.mark.parametrize("file", ["feynman/hwb6.qasm", "QASMBench/qaoa_n6.qasm"])
def test_public_circuits_are_routed_soundly(file, shared, tmp_path):
    legacy = qasm2.LEGACY_CUSTOM_INSTRUCTIONS
    logical = qasm2.load(shared / "qasm" / file, custom_instructions=legacy)
    logical.remove_final_measurements()
    report, out = routed(logical, folder_of("fez"), tmp_path, "--format", "qasm2")
    assert_equivalent(logical, qasm2.load(out), report)


def test_a_circuit_that_fills_the_chip_avoids_its_dead_couplers(tmp_path):
    usable = qgibbs("devices", folder_of("sherbrooke"))["usable_qubits"]
    ring = QuantumCircuit(usable)
    for qubit in range(usable):
        ring.cx(qubit, (qubit + 1) % usable)
    # Qiskit reads version 2 far faster.
    out = routed(ring, folder_of("sherbrooke"), tmp_path, "--format", "qasm2")[1]
    physical = qasm2.load(out)
    couplers = backend_of("sherbrooke").target["ecr"]
    pairs = [gate.qubits for gate in physical.data if gate.name == "ecr"]
    assert len(pairs) >= usable
    assert all(couplers[tuple(physical.find_bit(q).index for q in p)].error < 1 for p in pairs)


def test_ibm_accepts_a_branch(tmp_path):
    logical = mixed_circuit(5, 15, seed=2)
    logical.add_register(ClassicalRegister(1, "c"))
    logical.measure(2, 0)
    with logical.if_test((logical.clbits[0], True)):
        logical.cz(0, 4)
    assert_runs_on(qasm3.load(routed(logical, folder_of("fez"), tmp_path)[1]), "fez")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("torino", "torino"), ("fez", "fez"), ("miami", "miami"), ("eagle", "sherbrooke")],
)
def test_built_in_lattices_are_numbered_as_ibms(ours, theirs, tmp_path):
    qgibbs("devices", ours, "-o", tmp_path / "device.json")
    couplers = json.loads((tmp_path / "device.json").read_text())["couplers"]
    configuration = json.loads((folder_of(theirs) / f"conf_{theirs}.json").read_text())
    assert set(map(frozenset, couplers)) == set(map(frozenset, configuration["coupling_map"]))


def sampler_circuit():
    """A circuit with `index` and `accept` registers, and its distribution, bit 0 rightmost."""
    gates = mixed_circuit(5, 30, seed=3)
    registers = (
        QuantumRegister(5, "q"),
        ClassicalRegister(2, "index"),
        ClassicalRegister(1, "accept"),
    )
    circuit = QuantumCircuit(*registers).compose(gates)
    circuit.measure(MEASURED, range(3))
    ideal = Statevector(gates).probabilities_dict(MEASURED)
    # Reading the bits backwards must not pass.
    assert distance({bits[::-1]: share for bits, share in ideal.items()}, ideal) > 0.15
    return circuit, ideal


def distance(counts, ideal):
    shots = sum(counts.values())
    return sum(max(count / shots - ideal.get(bits, 0), 0) for bits, count in counts.items())


def assert_decoded(circuit_file, saved, ideal, tmp_path):
    (tmp_path / "counts.json").write_text(saved)
    results = qgibbs("results", circuit_file, tmp_path / "counts.json")
    accepted = {int(bits[1:], 2): share for bits, share in ideal.items() if bits[0] == "1"}
    accepted = {index: share / sum(accepted.values()) for index, share in accepted.items()}
    counts = {sample["values"]["index"]: sample["count"] for sample in results["samples"]}
    assert results["total_variation"] == pytest.approx(distance(counts, accepted), abs=1e-9)
    assert results["total_variation"] < 0.08


@pytest.mark.parametrize(
    ("device", "natives"),
    [
        ("iqm-garnet", {"prx", "cz"}),
        ("rigetti-ankaa", {"rx", "rz", "iswap"}),
        ("rigetti-cepheus", {"rx", "rz", "cz"}),
        ("ionq-aria", {"gpi", "gpi2", "ms"}),
        ("ionq-forte", {"gpi", "gpi2", "zz"}),
    ],
)
def test_braket_runs_the_verbatim_file(device, natives, tmp_path):
    circuit, ideal = sampler_circuit()
    out = routed(circuit, device, tmp_path)[1]
    box = out.read_text().split("box {")[1].split("}")[0]
    assert {line.split()[0].split("(")[0] for line in box.strip().splitlines()} == natives
    result = LocalSimulator().run(Program(source=out.read_text()), shots=5000).result()
    counts = {bits[::-1]: count for bits, count in result.measurement_counts.items()}
    assert distance(counts, ideal) < 0.05
    assert_decoded(out, json.dumps(result.measurement_counts), ideal, tmp_path)


def test_brakets_whole_result_is_read(tmp_path):
    circuit, ideal = sampler_circuit()
    out = routed(circuit, "iqm-garnet", tmp_path)[1]
    task = StateVectorSimulator().run(Program(source=out.read_text()), shots=5000)
    assert_decoded(out, task.json(), ideal, tmp_path)


def test_pytket_reads_the_quantinuum_file(tmp_path):
    circuit, ideal = sampler_circuit()
    loaded = circuit_from_qasm(routed(circuit, "quantinuum-h2", tmp_path)[1])
    gates, sources = Circuit(loaded.n_qubits), {}
    for command in loaded.get_commands():
        if command.op.type == OpType.Measure:
            sources[str(command.bits[0])] = command.qubits[0].index[0]
        else:
            assert command.op.type in {OpType.PhasedX, OpType.Rz, OpType.ZZPhase}
            gates.add_gate(command.op, [qubit.index[0] for qubit in command.qubits])
    state = Statevector(gates.get_statevector()).reverse_qargs()
    order = [sources[bit] for bit in ["index[0]", "index[1]", "accept[0]"]]
    assert distance(state.probabilities_dict(order), ideal) < 1e-9


def test_qiskits_results_are_read(tmp_path):
    circuit, ideal = sampler_circuit()
    out = routed(circuit, "line:5", tmp_path)[1]
    physical = qasm3.load(out)
    sampled = StatevectorSampler(seed=1).run([physical], shots=5000).result()
    run = AerSimulator().run(physical, shots=5000, seed_simulator=1).result()
    for saved in [
        json.dumps(sampled[0].join_data().get_counts()),
        json.dumps(sampled, cls=RuntimeEncoder),
        json.dumps(run.get_counts()),
        json.dumps(run.to_dict(), default=str),
    ]:
        assert_decoded(out, saved, ideal, tmp_path)


def noise_on(used, target):
    """Aer's model of a backend for the qubits in use; it takes long to model them all."""
    part = Target(num_qubits=target.num_qubits, qubit_properties=target.qubit_properties)
    for name in ["rz", "sx", "x", "cz", "measure"]:
        kept = {qubits: rates for qubits, rates in target[name].items() if used.issuperset(qubits)}
        part.add_instruction(target.operation_from_name(name), kept)
    model = NoiseModel(basis_gates=["rz", "sx", "x", "cz"])
    for name, qubits, error in basic_device_gate_errors(target=part):
        model.add_quantum_error(error, name, qubits)
    for qubits, error in basic_device_readout_errors(target=part):
        model.add_readout_error(error, qubits)
    return model


def test_the_feature_search_survives_fezs_noise(tmp_path):
    out = tmp_path / "search.qasm"
    table = ROOT / "circuits/search.csv"
    arguments = "--target", "y", "--device", folder_of("fez"), "-o", out
    report = qgibbs("compile", "search", table, *arguments)
    physical = qasm3.load(out)
    used = {physical.find_bit(qubit).index for gate in physical.data for qubit in gate.qubits}
    noisy = AerSimulator(noise_model=noise_on(used, backend_of("fez").target))
    counts = noisy.run(physical, shots=4000, seed_simulator=1).result().get_counts()
    right = format(report["features"].index("x3"), "03b")
    assert max(counts, key=counts.get) == right
    estimated = report["fit"]["estimated_success"] * report["success_probability"]
    print(f"estimated {estimated:.3f}, Aer {counts[right] / 4000:.3f}")
    assert 0.5 < estimated / (counts[right] / 4000) < 2
