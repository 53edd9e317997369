"""`--device clifford-t` against Qiskit's matrices, its synthesis and its counts."""

import json
from collections import Counter

import numpy as np
import pytest
import qgibbs as package
from harness import qgibbs
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator
from qiskit.synthesis import gridsynth_rz

GATES = {"h", "s", "sdg", "t", "tdg", "x", "y", "z", "cx", "cz"}
TARGET = ["--device", "clifford-t"]


def expanded(circuit):
    """The count of each operation, with every gate of the file's own opened."""
    counts = Counter()
    for operation in (instruction.operation for instruction in circuit.data):
        if operation.name in GATES | {"measure", "reset"}:
            counts[operation.name] += 1
        elif operation.name == "if_else":
            counts += sum(map(expanded, operation.blocks), Counter())
        elif operation.name == "for_loop":
            indices, _, body = operation.params
            counts += Counter({name: n * len(indices) for name, n in expanded(body).items()})
        else:
            counts += expanded(operation.definition)
    return counts


def t_count(circuit):
    counts = expanded(circuit)
    return counts["t"] + counts["tdg"]


def compiled(folder, circuit, *flags):
    given, made = folder / "given.qasm", folder / "made.qasm"
    given.write_text(qasm2.dumps(circuit))
    result = qgibbs("optimize", given, *TARGET, "-o", made, *flags)
    assert result["proof"]["proved"]
    return qasm3.loads(made.read_text()), result


@pytest.mark.parametrize("seed", range(3))
def test_random_circuits_are_within_the_error_bound(tmp_path, seed):
    circuit = random_circuit(4, 4, max_operands=3, seed=seed)
    made, result = compiled(tmp_path, circuit, "--synthesis-error", 0.01)
    assert set(made.count_ops()) <= GATES
    assert t_count(made) == result["after"]["t_gates"]
    # OpenQASM 2 has no global phase, so the distance is taken at the best one.
    phases = np.angle(np.linalg.eigvals(Operator(circuit).adjoint().dot(Operator(made)).data))
    spread = np.ptp(np.angle(np.exp(1j * (phases - phases[0]))))
    assert 2 * np.sin(spread / 4) <= result["proof"]["distance"] + 1e-9
    assert result["proof"]["distance"] <= result["error_bound"] + 1e-9 <= 0.01


@pytest.mark.parametrize("error", [1e-3, 1e-6, 1e-10])
def test_a_rotation_takes_no_more_t_gates_than_qiskits(tmp_path, error):
    for angle in [0.1, 1.0, -2.5, np.pi / 128]:
        circuit = QuantumCircuit(1)
        circuit.rz(angle, 0)
        made, _ = compiled(tmp_path, circuit, "--synthesis-error", error)
        assert np.linalg.norm(Operator(made).data - Operator(circuit).data, 2) <= error
        assert t_count(made) <= t_count(gridsynth_rz(angle, error))


def test_python_compiles_for_clifford_t():
    circuit = random_circuit(3, 3, max_operands=3, seed=4)
    fine, coarse = (
        package.optimize(circuit, device="clifford-t", synthesis_error=error)
        for error in [1e-6, None]
    )
    made = fine.to_qiskit()
    assert t_count(made) == fine.cost["t_gates"] == fine.cost["t_gates_after_synthesis"]
    assert coarse.cost["t_gates"] < fine.cost["t_gates"] and fine.report["proof"]["proved"]
    assert np.linalg.norm(Operator(made).data - Operator(circuit).data, 2) <= 1e-6
    spec = {"bits": 3, "values": [0, 5, 3, 6, 1, 7, 2, 4]}
    plain, measured = (
        package.compile("lookup", spec, device="clifford-t", dynamic=dynamic)
        for dynamic in [False, True]
    )
    assert t_count(qasm3.loads(measured.qasm)) == measured.cost["t_gates"] < plain.cost["t_gates"]
    with pytest.raises(ValueError, match="synthesis_error needs device"):
        package.optimize(circuit, synthesis_error=0.01)


def test_the_classifier_is_billed_in_t_gates():
    features = np.random.default_rng(0).normal(size=(24, 6))
    labels = features[:, 2] > 0

    def cost(**options):
        model = package.SparseSVC(engine="emulated", device="clifford-t", **options)
        assert model.fit(features, labels).score(features, labels) > 0.9
        return model.cost_

    plain, measured = cost(), cost(dynamic=True)
    assert plain["rotations"] == measured["rotations"] == 0
    assert measured["t_gates"] < plain["t_gates"]
    # Only the direct sampler has rotations.
    coarse, fine = (cost(sampler="direct", synthesis_error=error) for error in [0.1, 0.001])
    assert coarse["t_gates"] < fine["t_gates"]


def test_toffoli_circuits_lose_t_gates_past_folding_and_are_proved(shared):
    for name in ["gf2^4_mult", "mod_mult_55", "csla_mux_3"]:
        command = ["optimize", shared / "qasm/feynman" / f"{name}.qasm", *TARGET]
        folded, result = qgibbs(*command, "--level", 1), qgibbs(*command)
        assert result["proof"]["proved"] and result["error_bound"] == 0
        assert result["after"]["t_gates"] < 0.9 * folded["after"]["t_gates"]


def test_qiskit_recounts_an_emitted_run(tmp_path):
    folder = tmp_path / "run"
    table = ["fixtures/toy.csv", "--target", "y", "--engine", "emulated"]
    cost = qgibbs("train", *table, *TARGET, "--dynamic", "--emit-circuits", folder)["cost"]
    listed = json.loads((folder / "manifest.json").read_text())["circuits"]
    counts = (own["runs"] * t_count(qasm3.load(str(folder / own["file"]))) for own in listed)
    assert sum(counts) == cost["t_gates"] > 0
