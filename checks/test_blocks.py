"""Global phases and blocks on their way to Qiskit and back, and the functions of the Python API."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import qgibbs
from harness import ROOT
from harness import qgibbs as command
from qiskit import QuantumCircuit, qasm3, transpile
from qiskit.circuit import Gate, Parameter, ParameterVector, library
from qiskit.quantum_info import Operator, SparsePauliOp, Statevector, random_unitary

VALUES = [0, 5, 3, 6, 1, 7, 2, 4]


def holding(operation):
    circuit = QuantumCircuit(operation.num_qubits)
    circuit.append(operation, circuit.qubits)
    return circuit


def unchanged(circuit):
    return qgibbs.optimize(circuit, level=0)


def phased():
    inner = QuantumCircuit(2, global_phase=0.4)
    inner.ecr(0, 1)
    inner.sxdg(0)
    circuit = QuantumCircuit(3, global_phase=-1.3)
    circuit.append(inner.to_gate(), [2, 0])
    circuit.append(inner.to_gate().inverse().control(1, annotated=False), [1, 0, 2])
    circuit.append(inner.to_instruction(), [0, 1])
    circuit.append(library.GlobalPhaseGate(0.25), [])
    circuit.unitary(random_unitary(4, seed=3), [1, 2])
    return circuit


def test_the_phase_crosses_in_objects_text_and_pickles():
    result, expected = unchanged(phased()), Operator(phased())
    assert Operator(result.to_qiskit()) == expected
    assert Operator(qasm3.loads(result.qasm)) == expected
    assert Operator(unchanged(result.qasm).to_qiskit()) == expected
    in_version_2 = qgibbs.optimize(phased(), level=0, format="qasm2")
    assert Operator(pickle.loads(pickle.dumps(in_version_2)).to_qiskit()) == expected


@pytest.mark.parametrize("device", [None, "line:3:ibm-ecr", "full:3:ionq-ms"])
def test_the_phase_survives_compiling(device):
    compiled = qgibbs.optimize(phased(), device=device)
    assert Operator.from_circuit(compiled.to_qiskit()) == Operator(phased())


@pytest.mark.parametrize("method", ["unary", "walsh"])
def test_a_compiled_lookup_has_no_phase(method):
    lookup = qgibbs.compile("lookup", {"bits": 3, "values": VALUES}, method=method)
    assert Statevector(lookup.to_qiskit())[0] == pytest.approx(1)


def test_a_phase_may_have_parameters():
    a, b = Parameter("a"), Parameter("b")
    circuit = QuantumCircuit(2, global_phase=2 * b)
    circuit.p(a, 0)
    circuit.cp(a - b, 0, 1)
    circuit.u(a, b, 0.3, 1)
    result, expected = unchanged(circuit), Operator(circuit.assign_parameters([0.7, -2.1]))
    for back in (result.to_qiskit(), qasm3.loads(result.qasm)):
        assert Operator(back.assign_parameters([0.7, -2.1])) == expected
    assert Operator(result.bind([0.7, -2.1]).to_qiskit()) == expected


def test_a_phase_of_many_parameters_crosses_both_ways():
    angles, circuit = ParameterVector("t", 1500), QuantumCircuit(1)
    for angle in angles:
        circuit.p(angle, 0)
    back = unchanged(unchanged(unchanged(circuit).to_qiskit()).qasm)
    found = Operator(back.bind([0.001] * len(angles)).to_qiskit())
    assert found == Operator(library.PhaseGate(1.5))


def test_native_gates_have_their_phases():
    text = "qubit[2] q; gpi(0.3) q[0]; gpi2(1) q[1]; ms(1, 2, 0.5) q[0], q[1]; prx(1, 2) q[0];"
    result = unchanged(text + "iswap q[0], q[1]; zz(0.2) q[1], q[0]; ecr q[1], q[0];")
    assert Operator(result.to_qiskit()) == Operator(qasm3.loads(result.qasm))


@pytest.mark.parametrize("name", ["measure", "reset", "barrier", "delay", "if_else", "box"])
def test_an_instruction_is_known_by_its_type(name):
    part = QuantumCircuit(2, 2, name=name)
    part.x(1)
    part.measure([0, 1], [0, 1])
    circuit = QuantumCircuit(2, 2)
    circuit.append(part, [0, 1], [0, 1])
    assert qgibbs.simulate(circuit, shots=None) == {"10": 1}


@pytest.fixture(scope="module")
def lookup():
    return qgibbs.compile("lookup", {"bits": 3, "values": VALUES}, method="unary", level=0)


def test_a_composed_lookup_keeps_its_cost(lookup):
    circuit = lookup.to_qiskit()
    assert qgibbs.count(circuit) == lookup.cost
    twice = circuit.compose(circuit.inverse())
    for form in (
        twice,
        holding(twice.to_gate()),
        copy.deepcopy(twice),
        pickle.loads(pickle.dumps(twice)),
    ):
        cost = qgibbs.count(form)
        assert cost["oracle_queries"] == 2
        assert cost["toffoli_gates"] == 2 * lookup.cost["toffoli_gates"] > 0
        assert cost["by_part"]["lookups"] == cost["two_qubit_gates"]


@pytest.mark.parametrize("device", [None, "clifford-t"])
def test_optimizing_keeps_the_parts_of_a_composed_circuit(lookup, device):
    circuit = lookup.to_qiskit()
    mine = circuit.copy()
    mine.z(3)
    mine.compose(circuit.inverse(), inplace=True)
    mine.append(library.MCXGate(3), [0, 1, 2, 4])
    result = qgibbs.optimize(mine, device=device)
    assert result.report["proof"]["proved"] and result.cost["oracle_queries"] == 2
    assert 0 < result.cost["by_part"]["lookups"] <= 2 * lookup.cost["two_qubit_gates"]
    assert Statevector.from_int(7, 2**mine.num_qubits).evolve(result.to_qiskit()).equiv(
        Statevector.from_int(7, 2**mine.num_qubits).evolve(mine), atol=1e-3
    )
    assert qgibbs.optimize(mine.decompose(reps=2)).cost["oracle_queries"] == 0


def test_a_gate_has_named_registers_and_survives_control(lookup):
    gate = lookup.to_qiskit(as_gate=True)
    assert isinstance(gate, qgibbs.qiskit.Block) and isinstance(gate, Gate)
    assert list(gate.registers.values())[:2] == [range(3), range(3, 6)]
    assert gate.definition.num_ancillas == gate.num_qubits - 6 > 0
    forms = [gate.control(1, annotated=False), gate.inverse().control(1, annotated=True)]
    forms += [lookup.to_qiskit().to_gate().control(1, annotated=False).inverse()]
    for form in forms:
        circuit = QuantumCircuit(form.num_qubits)
        circuit.h(range(4))
        circuit.append(form, circuit.qubits)
        assert qgibbs.count(circuit)["oracle_queries"] == 1
        expected = np.zeros(2**circuit.num_qubits)
        for address, value in enumerate(VALUES):
            expected[[address << 1, value << 4 | address << 1 | 1]] = 0.25
        assert Statevector(unchanged(circuit).to_qiskit()).equiv(expected)
        assert Statevector(qgibbs.optimize(circuit, level=1).to_qiskit()).equiv(expected)
        assert Statevector(transpile(circuit, basis_gates=["u", "cx"], optimization_level=0)).equiv(
            expected
        )


def test_a_block_keeps_its_clean_ancillas_and_follows_a_new_definition(lookup):
    gate = lookup.to_qiskit(as_gate=True)
    back = unchanged(holding(gate.inverse())).to_qiskit().data[0].operation
    assert (back.registers, back.inverted) == (gate.registers, True)
    assert back.body.num_ancillas == gate.body.num_ancillas > 0
    gate.definition = holding(library.MCXGate(gate.num_qubits - 1))
    assert qgibbs.count(holding(gate))["oracle_queries"] == 0
    with pytest.raises(ValueError, match="measures"):
        qgibbs.compile("grover", {"size": 4, "marked": [1]}).to_qiskit(as_gate=True)


def test_results_gives_expectations_as_the_command_does(tmp_path):
    circuit = QuantumCircuit(3)
    circuit.ry(1.0, 0)
    circuit.cx(0, 1)
    circuit.ry(2.5, 2)
    state, names = Statevector(circuit), ["IZZ", "IIZ", "ZZI"]
    circuit.measure_all()
    counts = qgibbs.simulate(circuit, shots=4000)
    found = qgibbs.results(circuit, counts, observable=names)
    for name, each in zip(names, found["expectations"], strict=True):
        places = [at for at, letter in enumerate(name) if letter == "Z"]
        signs = [(-1) ** sum(bits[at] == "1" for at in places) for bits in counts]
        signs = np.repeat(signs, list(counts.values()))
        assert each["value"] == pytest.approx(signs.mean())
        assert each["standard_error"] == pytest.approx(signs.std() / 4000**0.5, abs=1e-9)
        assert each["ideal"] == pytest.approx(state.expectation_value(SparsePauliOp(name)).real)
    (file := tmp_path / "run.qasm").write_text(unchanged(circuit).qasm)
    (saved := tmp_path / "counts.json").write_text(json.dumps(counts))
    printed = command("results", file, saved, "--observable", "IZZ,IIZ", "--observable", "ZZI")
    assert printed == qgibbs.results(file, saved, observable=names)
    for name, complaint in [("ZZ", "2 letters"), ("XZZ", "other than I and Z")]:
        with pytest.raises(ValueError, match=complaint):
            qgibbs.results(circuit, counts, observable=name)


def test_simulate_on_a_device_is_the_commands():
    file = ROOT / "fixtures/devices/ghz6.qasm"
    counts = qgibbs.simulate(file, 500, device="iqm-garnet", seed=3)
    options = ["--shots", 500, "--device", "iqm-garnet", "--seed", 3]
    assert counts == command("simulate", file, *options)["counts"] and len(counts) > 2
    with pytest.raises(ValueError, match="shots"):
        qgibbs.simulate(file, None, device="iqm-garnet")


def test_verify_follows_layouts_and_is_the_commands():
    files = [ROOT / "fixtures/simulate" / name for name in ("toffoli.qasm", "toffoli_lowered.qasm")]
    assert qgibbs.verify(*files, effort=0.5) == command("verify", *files, "--effort", 0.5)
    circuit = holding(library.QFTGate(4))
    routed = qgibbs.optimize(circuit, device="line:5", level=1)
    for form in (routed, routed.to_qiskit()):
        assert qgibbs.verify(circuit, form)["verdict"] == "equivalent"
    again = qgibbs.optimize(routed, device="grid:2x3", level=1)
    assert qgibbs.verify(routed, again)["verdict"] == "equivalent"
    circuit.t(0)
    assert qgibbs.verify(circuit, routed)["verdict"] != "equivalent"
    with pytest.raises(TypeError, match="'efort'.*effort"):
        qgibbs.verify(*files, efort=2)


def test_estimate_is_the_commands(lookup, tmp_path):
    (file := tmp_path / "lookup.qasm").write_text(lookup.qasm)
    printed = command("estimate", file, "--error-rate", 1e-4)
    for form in (file, str(file), lookup, lookup.qasm, lookup.to_qiskit()):
        assert qgibbs.estimate(form, error_rate=1e-4) == printed
    table = ROOT / "circuits/search.csv"
    printed = command("estimate", table, "--target", "y", "--lambda", 0.1, "--seed", 2)
    assert qgibbs.estimate(pd.read_csv(table), target="y", alpha=0.1, seed=2) == printed
    with pytest.raises(TypeError, match="features"):
        qgibbs.estimate(rows=100)
