"""The Qiskit bridge, pass manager and stage plugins, against Qiskit's own simulators."""

import pickle
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import qgibbs
import tomllib
from qgibbs.qiskit import pass_manager
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3, transpile
from qiskit.circuit import Clbit, Gate, Parameter, ParameterVector, Qubit, library
from qiskit.circuit.classical import expr, types
from qiskit.primitives import StatevectorEstimator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import (
    Operator,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from qiskit.transpiler import CouplingMap, Layout, Target, generate_preset_pass_manager
from qiskit.transpiler.preset_passmanagers.plugin import PassManagerStagePluginManager
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime import EstimatorV2
from qiskit_ibm_runtime.circuit import MidCircuitMeasure
from qiskit_ibm_runtime.fake_provider import FakeCairoV2, FakeFez
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def fez():
    return FakeFez()


@pytest.fixture(scope="module")
def line():
    gates = ["rz", "sx", "x", "cz"]
    return GenericBackendV2(5, gates, coupling_map=CouplingMap.from_line(5), seed=1)


def holding(operation):
    circuit = QuantumCircuit(operation.num_qubits)
    circuit.append(operation, circuit.qubits[::-1])
    return circuit


def standard_gates(angle):
    gates = library.get_standard_gate_name_mapping().values()
    gates = [gate for gate in gates if isinstance(gate, Gate) and gate.num_qubits]
    return [gate.base_class(*map(angle, range(len(gate.params)))) for gate in gates]


def test_every_standard_gate_crosses_with_numbers_parameters_and_controls():
    t, values = ParameterVector("t", 4), [0.3, -1.1, 0.7, 2.0]
    numeric = standard_gates(values.__getitem__)
    for known, open_ in zip(numeric, standard_gates(t.__getitem__), strict=True):
        forms = [lambda gate: gate]
        if known.num_qubits <= 2:
            forms += [lambda gate: gate.control(2, ctrl_state=1, annotated=False)]
        for form in forms:
            expected = Operator(holding(form(known)))
            assert Operator(qgibbs.optimize(holding(form(known)), level=0).to_qiskit()).equiv(
                expected
            ), known
            if known.params:
                back = qgibbs.optimize(holding(form(open_)), level=0).to_qiskit()
                assert Operator(back.assign_parameters(values[: len(known.params)])).equiv(
                    expected
                ), known


def test_library_objects_cross():
    impostor = QuantumCircuit(1, name="x")
    impostor.h(0)
    nested = QuantumCircuit(2)
    nested.append(impostor.to_gate(), [1])
    nested.cx(1, 0)
    reflections = [library.XGate(), library.YGate(), library.ZGate(), library.HGate()]
    operations = [
        random_clifford(3, seed=1),
        library.UnitaryGate(random_unitary(8, seed=2)),
        library.MCXGate(4, ctrl_state=6),
        *(library.MCMTGate(each, 2, 2, ctrl_state=1) for each in reflections),
        library.MCPhaseGate(0.4, 3),
        library.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
        library.RYGate(0.3).control(3, annotated=True),
        library.SGate().power(0.3, annotated=True),
        library.PermutationGate([2, 0, 1]),
        library.LinearFunction([[1, 1], [0, 1]]),
        library.QFTGate(3),
        library.DiagonalGate([1, 1j, -1, 1]),
        library.PauliEvolutionGate(SparsePauliOp(["XYZ"]), 0.4),
        nested.to_instruction(),
        nested.to_gate().control(1, annotated=False).inverse(),
    ]
    for operation in operations:
        circuit = holding(operation)
        assert Operator(qgibbs.optimize(circuit, level=1).to_qiskit()).equiv(Operator(circuit)), (
            operation
        )


def test_sub_circuits_and_initialize_are_simulated():
    pair, circuit = QuantumCircuit(2), QuantumCircuit(2)
    pair.h(0)
    pair.cx(0, 1)
    circuit.append(pair, [0, 1])
    assert qgibbs.simulate(circuit, shots=None) == pytest.approx({"00": 0.5, "11": 0.5})
    circuit.initialize([0.6, 0, 0.8j, 0])
    assert qgibbs.simulate(circuit, shots=None) == pytest.approx({"00": 0.36, "10": 0.64})


def test_loose_bits_keep_their_places_and_identity():
    circuit = QuantumCircuit(QuantumRegister(1, "q"))
    circuit.add_bits([Qubit(), Clbit()])
    circuit.add_register(ClassicalRegister(1, "Out"))
    circuit.x(0)
    assert Operator(qgibbs.optimize(circuit).to_qiskit()).equiv(Operator(circuit))
    circuit.measure([0, 1], [1, 0])
    back = qgibbs.optimize(circuit).to_qiskit()
    assert (back.qubits, back.clbits, back.cregs) == (circuit.qubits, circuit.clbits, circuit.cregs)
    assert qgibbs.simulate(back, shots=None) == {"10": 1.0}


def test_random_expressions_keep_their_values():
    rng, t = np.random.default_rng(0), ParameterVector("θ", 3)

    def expression(depth):
        if depth == 0:
            return t[rng.integers(3)]
        a, b, k = expression(depth - 1), expression(rng.integers(depth)), rng.uniform(0.5, 2)
        forms = [a + b, a - b, b - a, k - a, a * b, k * a, a / k, -a, a.sin(), a.arctan(), a**2]
        forms += [
            b / (a * a + 1),
            k / (a.cos() + 2),
            k ** a.sin(),
            (a.abs() + 1).log(),
            a.cos().exp(),
        ]
        return forms[rng.integers(len(forms))]

    circuit = QuantumCircuit(1)
    for _ in range(60):
        circuit.rx(expression(3), 0)
        circuit.t(0)
    values = dict(zip(t, [0.3, -0.8, 1.1], strict=True))
    compiled, expected = qgibbs.optimize(circuit), Operator(circuit.assign_parameters(values))
    assert Operator(compiled.to_qiskit().assign_parameters(values)).equiv(expected)
    assert Operator(compiled.bind(values).to_qiskit()).equiv(expected)
    assert Operator(compiled.bind({t: [0.3, -0.8, 1.1]}).to_qiskit()).equiv(expected)
    unpickled = pickle.loads(pickle.dumps(compiled))
    assert Operator(unpickled.bind(values).to_qiskit()).equiv(expected)


def test_a_parameter_that_cancels_still_binds():
    a, b, circuit = Parameter("a"), Parameter("b"), QuantumCircuit(1)
    for angle in [a, b, -a]:
        circuit.rz(angle, 0)
    assert list(qgibbs.optimize(circuit).to_qiskit().parameters) == [a, b]
    for angle in [a - a, a - a + 1, (a - a).cos() * b]:
        circuit.rx(angle, 0)
    back = qgibbs.optimize(circuit).to_qiskit().assign_parameters([0.3, 0.5])
    assert Operator(back) == Operator(circuit.assign_parameters([0.3, 0.5]))


def test_control_flow_gives_the_outcomes_of_aer():
    c, out = ClassicalRegister(3, "c"), ClassicalRegister(2, "out")
    circuit = QuantumCircuit(QuantumRegister(5, "q"), c, out)
    circuit.h([0, 1, 2])
    circuit.measure([0, 1, 2], c)
    word = expr.bit_xor(c, 5)
    with circuit.if_test(expr.logic_or(expr.less(word, 2), expr.bit_xor(c[0], c[1]))) as otherwise:
        circuit.x(3)
    with otherwise, circuit.if_test((c[2], 1)):
        circuit.x(4)
    with circuit.switch(c) as case:
        with case(1, 6):
            circuit.cx(3, 4)
        with case(case.DEFAULT):
            circuit.swap(3, 4)
    with circuit.for_loop(range(1, 3)) as turn:
        circuit.rx(turn * np.pi, 3)
    circuit.delay(100, 3)
    circuit.measure([3, 4], out)

    def seen(run):
        counts = AerSimulator().run(run, shots=200, seed_simulator=1).result().get_counts()
        return {key.replace(" ", "") for key in counts}

    expected = seen(circuit)
    assert len(expected) == 8
    assert set(qgibbs.simulate(circuit, shots=None)) == expected
    back = qgibbs.optimize(circuit).to_qiskit()
    assert seen(back) == expected and back.count_ops()["delay"] == 1


def test_variables_cross_and_stay_out_of_the_outcome():
    circuit = QuantumCircuit(3, 3)
    circuit.x(0)
    circuit.measure([0, 1], [0, 1])
    word = circuit.add_var("word", expr.shift_left(circuit.cregs[0], 1))
    flag = circuit.add_var("flag", expr.equal(expr.sub(word, 3), 7))
    with circuit.if_test(flag):
        circuit.x(2)
    circuit.measure(2, 2)
    back = qgibbs.optimize(circuit).to_qiskit()
    assert back.num_clbits == 3 and back.num_vars == 2
    assert qgibbs.simulate(circuit, shots=None) == qgibbs.simulate(back, shots=None) == {"101": 1.0}


def test_what_is_not_read_is_named():
    looping, opaque, timed = QuantumCircuit(1, 1), QuantumCircuit(1), QuantumCircuit(1)
    with looping.while_loop((0, 1)):
        looping.measure(0, 0)
    opaque.append(Gate("mystery", 1, []), [0])
    timed.add_input("steps", types.Uint(4))
    for circuit, name in [(looping, "while_loop"), (opaque, "mystery"), (timed, "input variables")]:
        with pytest.raises(ValueError, match=name):
            qgibbs.count(circuit)


def tangle():
    circuit = library.efficient_su2(4, reps=1, entanglement="full")
    circuit.swap(0, 3)
    circuit.ccx(0, 1, 3)
    return circuit.assign_parameters(np.linspace(0, 3, circuit.num_parameters))


def assert_same_state(routed, circuit):
    """The routed state is the input's, on the qubits that the layout names."""
    moved = QuantumCircuit(routed.num_qubits).compose(circuit, routed.layout.final_index_layout())
    assert Statevector(routed).equiv(Statevector(moved))


def test_layouts_are_true(line):
    circuit = tangle()
    assert_same_state(qgibbs.optimize(circuit, device=line).to_qiskit(), circuit)
    routed = pass_manager(line, initial_layout=[4, 0, 2, 1]).run(circuit)
    assert routed.layout.initial_index_layout(filter_ancillas=True) == [4, 0, 2, 1]
    assert_same_state(routed, circuit)
    permuted = qgibbs.optimize(circuit, allow_permutation=True).to_qiskit()
    assert Operator.from_circuit(permuted).equiv(Operator(circuit))


def assert_same_action(routed, circuit):
    """As `assert_same_state`, from an input that tells the qubits apart."""
    start = QuantumCircuit(circuit.num_qubits)
    for qubit in range(circuit.num_qubits):
        start.ry(0.3 + qubit, qubit)
    places = routed.layout.initial_index_layout(filter_ancillas=True)
    whole = routed.compose(start, places, front=True)
    assert_same_state(whole, start.compose(circuit))


def test_a_layout_is_followed_through_later_steps(line):
    circuit, optimize = tangle(), qgibbs.optimize
    routed = optimize(circuit, device=line, initial_layout=[4, 0, 2, 1])
    permuted = optimize(circuit, allow_permutation=True)
    assert permuted.report["permutation"] != [0, 1, 2, 3]
    earlier = [routed, permuted, routed.to_qiskit(), permuted.to_qiskit()]
    earlier += [pickle.loads(pickle.dumps(routed)), transpile(circuit, line, seed_transpiler=1)]
    for first in earlier:
        for options in [{}, {"allow_permutation": True}, {"device": line}, {"device": "line:7"}]:
            assert_same_action(optimize(first, level=1, **options).to_qiskit(), circuit)
    assert optimize(routed).to_qiskit().num_qubits == 5

    half_idle = QuantumCircuit(2)
    half_idle.h(0)
    copy = pickle.loads(pickle.dumps(optimize(half_idle, device=line, initial_layout=[0, 4])))
    assert_same_action(optimize(copy, device=line).to_qiskit(), half_idle)


def test_an_initial_layout_takes_qiskits_forms(line):
    circuit = QuantumCircuit(QuantumRegister(1, "d"), QuantumRegister(2, "ancilla"))
    circuit.ccx(0, 1, 2)
    by_qubit = dict(zip(circuit.qubits, [4, 0, 2], strict=True))
    forms = [by_qubit, Layout(by_qubit), {2: 2, 0: 4, 1: 0}, np.array([4, 0, 2])]
    for form in [*forms, {place: qubit for qubit, place in by_qubit.items()}]:
        routed = qgibbs.optimize(circuit, device=line, initial_layout=form).to_qiskit()
        assert routed.layout.initial_index_layout(filter_ancillas=True) == [4, 0, 2]
        assert_same_action(routed, circuit)
    for form, complaint in [({0: 1, 2: 0}, "no place to qubit 1"), ({Qubit(): 1}, "own qubits")]:
        with pytest.raises((ValueError, TypeError), match=complaint):
            qgibbs.optimize(circuit, device=line, initial_layout=form)


@pytest.mark.parametrize("device", [None, "quantinuum-h2", "iqm-garnet", "line:4"])
def test_a_pickled_result_binds_as_the_original_does(device):
    circuit = library.efficient_su2(3, reps=1)
    circuit.measure_all()
    compiled = qgibbs.optimize(circuit, device=device, format=None if device else "qasm2")
    values, copy = np.linspace(0.1, 1, 12), pickle.loads(pickle.dumps(compiled))
    assert copy.bind(values).qasm == compiled.bind(values).qasm


def test_a_pass_does_not_warn_of_names_that_it_keeps(line):
    circuit = QuantumCircuit(1)
    circuit.rx(Parameter("t"), 0)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert pass_manager(line).run(circuit).parameters == circuit.parameters


def test_library_gates_take_their_cheapest_form():
    for value in range(-1, 10):
        for at_least in (True, False):
            found = Operator(
                qgibbs.optimize(
                    holding(library.IntegerComparatorGate(3, value, at_least)).reverse_bits(),
                    level=0,
                ).to_qiskit()
            )
            images = [x ^ 8 * ((x % 8 >= value) == at_least) for x in range(16)]
            assert found.equiv(Operator(np.eye(16)[images]))
    for gate, width, most in [
        (library.IntegerComparatorGate(6, 21), 12, 70),
        (library.IntegerComparatorGate(6, 21), 7, 130),
        (library.MCMTGate(library.HGate(), 4, 3), 7, 30),
    ]:
        circuit, state = QuantumCircuit(width), random_statevector(2**width, seed=1)
        circuit.append(gate, range(7))
        shorter = qgibbs.optimize(circuit)
        assert shorter.cost["two_qubit_gates"] <= most
        assert state.evolve(shorter.to_qiskit()).equiv(state.evolve(circuit))


def test_a_target_with_reset_alone_refuses_only_if():
    gates = ["rz", "sx", "x", "cz", "measure", "reset"]
    target = Target.from_configuration(gates, coupling_map=CouplingMap.from_line(3))
    circuit = QuantumCircuit(2, 2)
    circuit.x(0)
    circuit.append(MidCircuitMeasure(), [0], [0])
    circuit.initialize([0.6, 0.8], 0)
    circuit.measure(0, 1)
    with pytest.warns(UserWarning, match="'measure_2' is read as a plain measure"):
        routed = pass_manager(target).run(circuit)
    assert qgibbs.simulate(routed, shots=None) == pytest.approx({"01": 0.36, "11": 0.64})
    with circuit.if_test((1, 1)):
        circuit.x(1)
    for options in [{}, {"dynamic": True}, {"format": "qasm2"}]:
        with pytest.raises(ValueError, match="`if`, which the target does not"):
            qgibbs.optimize(circuit, device=target, **options)


def test_a_backend_that_mixes_gates_keeps_all_its_qubits():
    cairo, chain = FakeCairoV2(), QuantumCircuit(12)
    chain.h(0)
    for qubit in range(11):
        chain.cx(qubit, qubit + 1)
    chain.measure_all()
    routed = pass_manager(cairo).run(chain)
    assert is_isa_circuit(routed, cairo.target) == ""
    assert qgibbs.simulate(routed, shots=None) == pytest.approx({"0" * 12: 0.5, "1" * 12: 0.5})
    assert is_isa_circuit(qgibbs.optimize(chain, device=cairo).to_qiskit(), cairo.target) == ""


def test_an_emulator_without_capabilities_says_what_to_give():
    class LocalEmulator:
        @property
        def properties(self):
            raise NotImplementedError

    with pytest.raises(ValueError, match="JSON text"):
        qgibbs.optimize(tangle(), device=LocalEmulator())


@pytest.fixture
def plugins(monkeypatch):
    """The entry points of pyproject.toml, whether or not the package is installed."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    usual = PassManagerStagePluginManager.get_passmanager_stage

    def stage(self, name, method, *arguments, **named):
        if method != "qgibbs":
            return usual(self, name, method, *arguments, **named)
        module, plugin = project["entry-points"][f"qiskit.transpiler.{name}"][method].split(":")
        return getattr(import_module(module), plugin)().pass_manager(*arguments, **named)

    monkeypatch.setattr(PassManagerStagePluginManager, "get_passmanager_stage", stage)


@pytest.mark.parametrize(
    "stages", ["init", "layout", "routing", "optimization", "init layout routing optimization"]
)
def test_transpile_calls_each_stage(plugins, line, stages):
    circuit, methods = tangle(), {f"{stage}_method": "qgibbs" for stage in stages.split()}
    routed = transpile(circuit, line, seed_transpiler=1, **methods)
    assert is_isa_circuit(routed, line.target) == ""
    assert_same_state(routed, circuit)
    for gates in (["u", "cx"], ["rz", "sx", "x", "iswap"]):
        bare = transpile(circuit, coupling_map=line.coupling_map, basis_gates=gates, **methods)
        assert set(bare.count_ops()) <= set(gates)
        assert_same_state(bare, circuit)


def test_a_block_is_not_taken_for_qiskits_gate_of_its_name(plugins):
    named = 'OPENQASM 2.0; include "qelib1.inc"; gate unitary a, b { h a; cx a, b; }'
    blocks = qgibbs.optimize(named + "qreg q[2]; unitary q[0], q[1];", level=0).to_qiskit()
    assert "unitary" not in blocks.count_ops()
    for gate in [library.XXPlusYYGate(0.3, 0.2), library.UnitaryGate(random_unitary(4, seed=1))]:
        circuit, options = holding(gate), {"optimization_level": 0, "init_method": "qgibbs"}
        plain = transpile(circuit, basis_gates=["u", "cx"], **options)
        assert Operator(plain).equiv(Operator(circuit))
        for_aer = transpile(circuit, AerSimulator(), **options)
        for_aer.save_statevector()
        assert AerSimulator().run(for_aer).result().get_statevector().equiv(Statevector(circuit))


@pytest.mark.parametrize("stage", ["layout", "routing"])
def test_a_given_layout_may_need_dead_couplers(plugins, stage):
    backend = GenericBackendV2(6, ["rz", "sx", "x", "cz"], coupling_map=CouplingMap.from_line(6))
    for pair in [(0, 1), (1, 0), (4, 5), (5, 4)]:
        backend.target["cz"][pair].error = 1.0
    options = {f"{stage}_method": "qgibbs", "initial_layout": [0, 3, 2, 1]}
    with pytest.warns(UserWarning, match=r"lists as dead \(0-1\)"):
        routed = transpile(tangle(), backend, optimization_level=1, **options)
    assert is_isa_circuit(routed, backend.target) == ""
    assert_same_action(routed, tangle())


def test_efficient_su2_is_compiled_once_for_the_estimator(fez):
    wide = library.efficient_su2(24)
    ours = pass_manager(fez).run(wide)
    theirs = generate_preset_pass_manager(3, fez, seed_transpiler=1).run(wide)
    assert is_isa_circuit(ours, fez.target) == ""
    assert ours.count_ops()["cz"] <= theirs.count_ops()["cz"]
    assert list(ours.parameters) == list(wide.parameters)

    # The runtime's estimator touches all 156 qubits, which a state vector cannot hold.
    estimator = EstimatorV2(AerSimulator(method="matrix_product_state", seed_simulator=1))
    rng = np.random.default_rng(0)
    last = SparsePauliOp("Z" + "I" * 23).apply_layout(ours.layout)
    flips = [np.pi * (place == len(wide.parameters) - 25) for place in range(len(wide.parameters))]
    found = estimator.run([(ours, last, [[0] * len(flips), flips])], precision=0.1).result()[0]
    assert found.data.evs == pytest.approx([1, -1], abs=0.05)

    small = library.efficient_su2(4, reps=2, entanglement="circular")
    observable = SparsePauliOp(["ZIXI", "IYYZ", "XIII"], [1.0, 0.5, -0.3])
    values = rng.uniform(-3, 3, (3, small.num_parameters))
    expected = StatevectorEstimator().run([(small, observable, values)]).result()[0].data.evs
    routed = pass_manager(fez).run(small)
    pub = (routed, observable.apply_layout(routed.layout), values)
    found = estimator.run([pub], precision=0.01).result()[0]
    assert found.data.evs == pytest.approx(expected, abs=0.06)


def test_each_device_gets_its_own_dialect():
    marks = {"iqm-garnet": "verbatim", "ionq-forte": "verbatim", "quantinuum-h2": "hqslib1"}
    for device, mark in (marks | {"ibm-fez": "stdgates.inc"}).items():
        search = qgibbs.compile("grover", {"size": 4, "marked": [1]}, device=device)
        assert [
            known for known in ["verbatim", "hqslib1", "stdgates.inc"] if known in search.qasm
        ] == [mark]
        assert qgibbs.simulate(search.to_qiskit(), shots=None)["01"] == pytest.approx(1)
    assert "qelib1" in qgibbs.optimize(tangle(), format="qasm2").qasm


def test_qiskit_reads_files_with_parameters_delays_and_conditions():
    files = Path(__file__).parents[1] / "fixtures" / "qasm"

    def written(name, **options):
        return qgibbs.optimize(files / f"{name}.qasm", device="ibm-fez", **options).qasm

    assert [each.name for each in qasm3.loads(written("qiskit_param")).parameters] == ["theta"]
    assert qasm3.loads(written("echo")).count_ops()["delay"] == 2
    assert qasm3.loads(written("ibm_and")).count_ops()["if_else"] == 1
    assert set(qasm2.loads(written("braket_u", format="qasm2")).count_ops()) == {
        "rz",
        "sx",
        "measure",
    }
