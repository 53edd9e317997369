"""`simulate` and `verify` against Qiskit's Statevector, Operator and Aer."""

import json
import re
import subprocess

import numpy as np
import pytest
from harness import BINARY, qgibbs
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, Statevector
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, ReadoutError, depolarizing_error


def saved(circuit, path):
    qasm2.dump(circuit, path)
    return path


def loaded(path):
    return qasm2.load(path, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)


def normalized(table):
    total = sum(table.values())
    return {bits.replace(" ", ""): value / total for bits, value in table.items()}


def distance(first, second):
    """Total variation between two tables of counts or probabilities."""
    first, second = normalized(first), normalized(second)
    return sum(abs(first.get(bits, 0) - second.get(bits, 0)) for bits in first | second) / 2


def verify(*arguments):
    command = [BINARY, "verify", *map(str, arguments), "--effort", "0.1", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    found = json.loads(done.stdout)
    assert done.returncode == (found["verdict"] != "equivalent")
    return found


def unary_lookup(address_bits, data_bits):
    """A lookup by unary iteration, and the bit string of each address with its value."""
    values = np.random.default_rng(0).integers(1 << data_bits, size=1 << address_bits)
    circuit = QuantumCircuit(2 * address_bits + data_bits + 1)
    root = address_bits + data_bits

    def descend(level, prefix):
        active = root + level
        if level == address_bits:
            for bit in range(data_bits):
                if values[prefix] >> bit & 1:
                    circuit.cx(active, address_bits + bit)
            return
        circuit.ccx(active, level, active + 1)
        descend(level + 1, prefix | 1 << level)
        circuit.cx(active, active + 1)
        descend(level + 1, prefix)
        circuit.cx(active, active + 1)
        circuit.ccx(active, level, active + 1)

    circuit.x(root)
    descend(0, 0)
    circuit.x(root)
    width = circuit.num_qubits
    return circuit, [f"{int(v) << address_bits | i:0{width}b}" for i, v in enumerate(values)]


@pytest.mark.parametrize("qubits", [3, 7, 16])
@pytest.mark.parametrize("method", ["auto", "sparse", "dense"])
def test_probabilities_match_statevector(tmp_path, qubits, method):
    circuit = random_circuit(qubits, 8, max_operands=3, seed=qubits)
    circuit = transpile(circuit, basis_gates=["u", "cx", "cz", "ccx", "swap", "rzz", "h", "t"])
    path = saved(circuit, tmp_path / "random.qasm")
    ours = qgibbs("simulate", path, "--probabilities", "--method", method)["probabilities"]
    assert distance(ours, Statevector(loaded(path)).probabilities_dict()) < 1e-9


@pytest.mark.parametrize("name", ["qft_n4", "hhl_n7", "dnn_n8", "sat_n11", "multiplier_n15"])
def test_public_circuits_match_statevector(shared, tmp_path, name):
    circuit = loaded(shared / f"qasm/QASMBench/{name}.qasm")
    circuit.remove_final_measurements()
    ours = qgibbs("simulate", saved(circuit, tmp_path / "bare.qasm"), "--probabilities")
    assert distance(ours["probabilities"], Statevector(circuit).probabilities_dict()) < 1e-9


@pytest.mark.parametrize("method", ["sparse", "dense"])
@pytest.mark.parametrize("seed", range(3))
def test_dynamic_circuits_match_aer(tmp_path, method, seed):
    rng = np.random.default_rng(seed)
    lines = ['OPENQASM 2.0; include "qelib1.inc"; qreg q[4]; creg c[2]; creg d[2];']
    for _ in range(6):
        a, b, c, d = rng.permutation(4)
        lines += [
            f"ry({rng.uniform(0, 3)}) q[{a}]; cx q[{a}],q[{b}]; h q[{c}]; cz q[{c}],q[{a}];",
            f"measure q[{b}] -> c[{rng.integers(2)}];",
            f"if (c == {rng.integers(4)}) rx(1.0) q[{d}];" if rng.integers(3) else f"reset q[{a}];",
        ]
    path = tmp_path / "dynamic.qasm"
    path.write_text("\n".join([*lines, "measure q[0] -> d[0]; measure q[3] -> d[1];"]))
    theirs = AerSimulator().run(loaded(path), shots=8000, seed_simulator=0).result().get_counts()
    exact = qgibbs("simulate", path, "--probabilities", "--method", method)["probabilities"]
    counts = qgibbs("simulate", path, "--shots", 10**6, "--method", method)["counts"]
    assert distance(exact, theirs) < 0.035
    assert distance(exact, counts) < 0.004


@pytest.mark.parametrize("level", [1, 3])
@pytest.mark.parametrize(
    "basis", [["cx", "u"], ["cz", "rz", "sx", "x"], ["ecr", "rz", "sx", "x"]], ids=lambda b: b[0]
)
def test_a_lookup_that_qiskit_lowered_stays_sparse(tmp_path, basis, level):
    lookup, expected = unary_lookup(6, 40)
    circuit = QuantumCircuit(lookup.num_qubits)
    circuit.h(range(6))
    circuit = transpile(circuit.compose(lookup), basis_gates=basis, optimization_level=level)
    # This much memory holds about 2,000 amplitudes.
    arguments = ["--probabilities", "--max-memory", 0.001]
    ours = qgibbs("simulate", saved(circuit, tmp_path / "lowered.qasm"), *arguments)
    assert distance(ours["probabilities"], dict.fromkeys(expected, 1)) < 1e-8


def test_device_errors_match_aer_with_the_same_channels(tmp_path):
    gate, pair, misread = 0.01, 0.04, 0.05
    device = tmp_path / "device.json"
    shape = {"version": 1, "name": "toy", "gates": "ibm-cz", "qubits": 3}
    errors = {"one_qubit_error": gate, "two_qubit_error": pair, "readout_error": misread}
    device.write_text(json.dumps(shape | errors))
    steps = "sx $0; sx $1; cz $0,$1; sx $1; rz(0.4) $1; x $2; cz $1,$2; sx $0; cz $0,$1; sx $1;"
    measures = "".join(f"c[{qubit}] = measure ${qubit};" for qubit in range(3))
    path = tmp_path / "native.qasm"
    path.write_text(f'OPENQASM 3.0; include "stdgates.inc"; bit[3] c; {steps * 2} {measures}')
    circuit = QuantumCircuit.from_qasm_str(
        'OPENQASM 2.0; include "qelib1.inc"; qreg q[3];' + re.sub(r"\$(\d)", r"q[\1]", steps * 2)
    ).measure_all(inplace=False)
    noise = NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(gate * 2, 1), ["sx", "x"])
    noise.add_all_qubit_quantum_error(depolarizing_error(pair * 4 / 3, 2), ["cz"])
    noise.add_all_qubit_readout_error(
        ReadoutError([[1 - misread, misread], [misread, 1 - misread]])
    )
    aer = AerSimulator(method="density_matrix", noise_model=noise)
    theirs = aer.run(circuit, shots=100_000, seed_simulator=0).result().get_counts()
    ours = qgibbs("simulate", path, "--device", device, "--shots", 100_000)["counts"]
    assert distance(ours, theirs) < 0.01
    assert distance(qgibbs("simulate", path, "--probabilities")["probabilities"], theirs) > 0.1


@pytest.mark.parametrize("seed", range(6))
def test_verdicts_match_operator(tmp_path, seed):
    first = transpile(random_circuit(5, 6, seed=seed), basis_gates=["u", "cx", "ccx", "swap"])
    second = transpile(first, basis_gates=["cz", "rz", "sx"], optimization_level=1)
    if seed % 2:
        del second.data[second.size() // 2]
    found = verify(saved(first, tmp_path / "a.qasm"), saved(second, tmp_path / "b.qasm"))
    assert found["exact"]
    assert (found["verdict"] == "equivalent") == Operator(first).equiv(second) == (seed % 2 == 0)


def test_a_wide_lookup_is_verified_against_its_lowering(tmp_path):
    lookup, _ = unary_lookup(5, 60)
    lookup = QuantumCircuit(131).compose(lookup, range(71)).compose(lookup, range(60, 131))
    lowered = transpile(lookup, basis_gates=["cx", "u"], optimization_level=1)
    original = saved(lookup, tmp_path / "a.qasm")
    found = verify(original, saved(lowered, tmp_path / "b.qasm"))
    assert (found["verdict"], found["method"]) == ("equivalent", "proof")
    del lowered.data[lowered.size() // 2]
    assert verify(original, saved(lowered, tmp_path / "b.qasm"))["verdict"] == "different"


def test_qiskits_routing_is_verified_under_its_layouts(tmp_path):
    lookup, _ = unary_lookup(3, 3)
    line = [[qubit, qubit + 1] for qubit in range(13)]
    routed = transpile(
        lookup,
        basis_gates=["cz", "u"],
        coupling_map=line,
        seed_transpiler=0,
        qubits_initially_zero=False,
        optimization_level=1,
    )
    files = saved(lookup, tmp_path / "a.qasm"), saved(routed, tmp_path / "b.qasm")
    starts = ",".join(map(str, routed.layout.initial_index_layout(filter_ancillas=True)))
    ends = ",".join(map(str, routed.layout.final_index_layout()))
    layouts = ["--initial-layout", starts, "--final-layout"]
    assert verify(*files, *layouts, ends)["verdict"] == "equivalent"
    assert verify(*files, *layouts, starts)["verdict"] == "different"
