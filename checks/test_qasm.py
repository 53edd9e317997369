"""The reader and the writer against Qiskit, Braket and pytket."""

import numpy as np
import pytest
from braket.devices import LocalSimulator
from braket.ir.openqasm import Program
from harness import qgibbs
from pytket.qasm import circuit_from_qasm_str
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit import ControlFlowOp
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Operator

# Every primitive, in Braket's names and the standard ones, within blocks, inverses and a loop.
EVERY_GATE = """OPENQASM 3.0;
gate m a, b, c {ry(pi/4) c; cx b,c; ry(pi/4) c; cx a,c; ry(-pi/4) c; cx b,c; ry(-pi/4) c;}
gate plain a, b, c { x a; y b; z c; h a; s a; si b; t c; ti a; v b; vi c; rx(0.1) a; ry(7.0e-8) b;
  rz(pi/3) c; p(0.4) a; U(0.5, 0.6, 0.7) b; cx a, b; cz b, c; swap a, c; ccx c, a, b; m b, c, a; }
gate native a, b { prx(0.3, 0.4) a; gpi(0.5) b; gpi2(0.6) a; ecr a, b; iswap b, a; zz(0.7) a, b;
  ms(0.1, 0.2, 0.3) b, a; }
qubit[3] q;
for int i in [1:5] { plain q[0], q[1], q[2]; h q[1]; }
inv @ plain q[2], q[0], q[1];
"""
NATIVE = "native q[2], q[0]; inv @ native q[1], q[2];\n"
# Counted once, as the public files hold thousands.
TOFFOLI_CX = get_standard_gate_name_mapping()["ccx"].definition.count_ops()["cx"]


def convert(text, folder, dialect="qasm3"):
    (folder / "in.qasm").write_text(text)
    out = folder / "out.qasm"
    result = qgibbs("optimize", folder / "in.qasm", "--level", 0, "--format", dialect, "-o", out)
    return out.read_text(), result["after"]


def cx_count(circuit):
    total = 0
    for instruction in circuit.data:
        operation = instruction.operation
        if operation.name == "cx":
            total += 1
        elif isinstance(operation, ControlFlowOp):
            rounds = len(operation.params[0]) if operation.name == "for_loop" else 1
            total += rounds * sum(map(cx_count, operation.blocks))
        elif operation.name == "ccx":
            total += TOFFOLI_CX
        elif operation.num_qubits > 1 and operation.name != "barrier":
            total += cx_count(operation.definition)
    return total


def test_public_files_get_qiskits_count_or_a_named_refusal(shared):
    compared = 0
    for path in sorted((shared / "qasm").glob("*/*.qasm")):
        load = qasm3.load if path.parent.name == "openqasm" else QuantumCircuit.from_qasm_file
        try:
            expected = cx_count(load(str(path)))
        except Exception:  # noqa: BLE001 - each of Qiskit's parsers has its own errors
            expected = None
        try:
            cost = qgibbs("count", path)["cost"]
        except RuntimeError as error:
            assert expected is None, error
            causes = "does not read", "is not declared", "is given no value"
            assert any(cause in str(error) for cause in causes)
            continue
        if expected is not None:
            assert cost["two_qubit_gates"] + cost["conditional_two_qubit_gates"] == expected, path
            compared += 1
    assert compared >= 60


@pytest.mark.parametrize("dialect", ["qasm2", "qasm3"])
def test_qiskit_recounts_exports(dialect, tmp_path):
    text, cost = convert(EVERY_GATE, tmp_path, dialect)
    circuit = qasm2.loads(text, strict=True) if dialect == "qasm2" else qasm3.loads(text)
    assert cx_count(circuit) == cost["two_qubit_gates"] == 6 * 14


def braket_unitary(text):
    """Column by column, with qubit 0 as the lowest index bit."""
    head, body = text.split("qubit[3] q;")
    columns = []
    for start in range(8):
        prepare = "".join(f"{'x' if start >> at & 1 else 'i'} q[{at}];" for at in range(3))
        source = f"{head}qubit[3] q;{prepare}{body}\n#pragma braket result state_vector"
        state = LocalSimulator().run(Program(source=source), shots=0).result().values[0]
        columns.append(np.reshape(state, (2, 2, 2)).transpose().flatten())
    return Operator(np.transpose(columns))


def test_every_dialect_gives_one_unitary(tmp_path):
    def written(dialect):
        return convert(EVERY_GATE + NATIVE, tmp_path, dialect)[0]

    expected = Operator(qasm3.loads(written("qasm3")))
    assert expected.equiv(Operator(qasm2.loads(written("qasm2"), strict=True)))
    assert expected.equiv(Operator(QuantumCircuit.from_qasm_str(written("qasm2"))))
    assert expected.equiv(braket_unitary(written("braket")))
    for dialect in ["qasm2", "quantinuum"]:
        unitary = circuit_from_qasm_str(written(dialect)).get_unitary()
        assert expected.equiv(Operator(unitary).reverse_qargs())


def test_brakets_own_gates_are_read(tmp_path):
    names = ["cphaseshift", "cphaseshift00", "cphaseshift01", "cphaseshift10", "xx", "yy", "xy"]
    body = "".join(f"{name}(0.{at + 1}) q[{at % 2}], q[2];" for at, name in enumerate(names))
    text = f"OPENQASM 3.0; qubit[3] q; {body} pswap(0.3) q[0], q[1]; cv q[1], q[2];"
    text += "pow(0.3) @ negctrl @ ctrl @ h q[0], q[2], q[1];"
    assert braket_unitary(text).equiv(Operator(qasm3.loads(convert(text, tmp_path)[0])))


def test_verbatim_bits_keep_their_order(tmp_path):
    text = "bit[2] a; bit b; prx(pi, 0) $2; b = measure $0; cz $2, $1; a[1] = measure $1;"
    text, _ = convert(text + "a[0] = measure $2;", tmp_path, "braket")
    assert "#pragma braket verbatim" in text
    counts = LocalSimulator().run(Program(source=text), shots=10).result().measurement_counts
    assert counts == {"100": 10}


def test_standard_gates_have_qiskits_counts_and_phases(tmp_path):
    gates = get_standard_gate_name_mapping()
    names = "u2 u3 sx sxdg cy ch cp cu1 cs csdg csx crx cry crz cu cu3 rzz rxx cswap rccx ecr"
    spelled = {name: name for name in names.split()} | {"rc3x": "rcccx", "c3sqrtx": "c3sx"}
    for name, key in spelled.items():
        angles = [0.3, -1.1, 0.7, 2.0][: len(gates[key].params)]
        gate = gates[key].base_class(*angles)
        call = f"{name}({', '.join(map(str, angles))})"
        operands = ", ".join(f"q[{at}]" for at in range(gate.num_qubits))
        head = f"qubit[{gate.num_qubits}] q;"
        circuit = QuantumCircuit(gate.num_qubits)
        circuit.append(gate, circuit.qubits)
        _, cost = convert(f"{head} {call} {operands};", tmp_path)
        assert cost["two_qubit_gates"] == cx_count(circuit), name
        text, _ = convert(f"{head} qubit c; ctrl @ {call} c, {operands};", tmp_path, "qasm2")
        expected = np.eye(2 << gate.num_qubits, dtype=complex)
        expected[1 << gate.num_qubits :, 1 << gate.num_qubits :] = Operator(gate).data
        assert Operator(qasm2.loads(text)).equiv(expected), name


def test_qiskits_control_flow_is_read(tmp_path):
    circuit = QuantumCircuit(3, 3)
    circuit.x(0)
    circuit.delay(10, 0)
    circuit.measure(0, 0)
    with circuit.switch(circuit.cregs[0]) as case:
        with case(1, 2), circuit.for_loop(range(3)):
            circuit.x(1)
        with case(case.DEFAULT):
            circuit.x(2)
    circuit.measure([1, 2], [1, 2])
    text, _ = convert(qasm3.dumps(circuit), tmp_path)
    qasm3.loads(text)
    assert qgibbs("simulate", tmp_path / "out.qasm", "--shots", 5)["counts"] == {"011": 5}
