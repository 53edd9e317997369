"""The native module's plain lists as a Qiskit circuit."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from math import pi
from typing import Any

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import AncillaRegister, CircuitInstruction, Gate, Parameter
from qiskit.circuit.classical import expr, types
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.transpiler import Layout, TranspileLayout

from .._layouts import Origin
from ._blocks import Block, Margolus
from ._walking import OPERATORS, Instruction

_STANDARD = get_standard_gate_name_mapping() | {"margolus": Margolus()}
_OPERATORS = {sign: getattr(expr, name.lower()) for name, sign in OPERATORS.items()}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "sum": operator.add,
    "product": operator.mul,
    "quotient": operator.truediv,
    "power": operator.pow,
}
# Sums and shifts are worked out in a type that they do not overflow.
_WORD = types.Uint(64)


def build(listing: dict[str, Any], origin: Origin) -> QuantumCircuit:
    builder = _Builder(listing, origin)
    circuit = builder.circuit
    builder.add(listing["body"], circuit)
    # A parameter that has cancelled still takes its place among the values that bind the circuit.
    present = set(circuit.parameters)
    circuit.global_phase += sum(0 * each for each in builder.parameters if each not in present)
    starts, ends = list(origin.starts), list(origin.ends)
    if circuit.layout is not None:
        # The input's own layout holds while nothing has moved.
        if ends and ends != circuit.layout.final_index_layout():
            circuit._layout = _layout(circuit, origin.inputs, starts, ends)
    elif origin.device_qubits is not None:
        circuit._layout = _layout(circuit, origin.inputs, starts, ends)
    elif ends != starts:
        circuit._layout = _layout(circuit, circuit.qubits, starts, ends)
    elif listing["physical"]:
        circuit._layout = unmoved_layout(circuit)
    return circuit


def build_gate(listing: dict[str, Any], origin: Origin) -> Block:
    if origin.device_qubits is not None or origin.starts != origin.ends or listing["physical"]:
        raise ValueError("a circuit with a layout cannot be a gate")
    if listing["parameters"]:
        raise ValueError("a circuit with parameters cannot be a gate: bind them first")
    if any(step.keys().isdisjoint(["gate", "call", "phase"]) for step in listing["body"]):
        raise ValueError("a circuit that measures, resets, waits or has barriers cannot be a gate")
    whole = {"name": "main", "role": None, "registers": listing["qubits"], "body": listing["body"]}
    return _Builder(listing, Origin()).block(whole)


def unmoved_layout(circuit: QuantumCircuit) -> TranspileLayout:
    """The layout of a circuit that is written on a device's own qubits."""
    places = list(range(circuit.num_qubits))
    return _layout(circuit, circuit.qubits, places, places)


def _layout(
    circuit: QuantumCircuit, inputs: Sequence[Any], starts: list[int], ends: list[int]
) -> TranspileLayout:
    """The device's other qubits hold 0 at both ends, so any pairing of them is true."""
    virtual = list(inputs or QuantumRegister(len(starts), "q"))
    everything = set(range(circuit.num_qubits))
    vacant_first, vacant_last = everything - set(starts), everything - set(ends)
    unmoved = sorted(vacant_first & vacant_last)
    starts = starts + unmoved + sorted(vacant_first - vacant_last)
    ends = ends + unmoved + sorted(vacant_last - vacant_first)
    taken = {getattr(qubit._register, "name", None) for qubit in virtual}
    spare = next(name for n in count() if (name := f"ancilla{n or ''}") not in taken)
    qubits = virtual + list(QuantumRegister(len(vacant_first), spare))
    return TranspileLayout(
        Layout(dict(zip(qubits, starts, strict=True))),
        {qubit: at for at, qubit in enumerate(qubits)},
        Layout({circuit.qubits[start]: end for start, end in zip(starts, ends, strict=True)}),
        len(virtual),
        list(circuit.qubits),
    )


def _measured(body: list[Instruction]) -> set[int]:
    found = set()
    for step in body:
        found |= {step["measure"][1]} if "measure" in step else set()
        for inner in (step.get("if") or step.get("repeat") or ())[1:]:
            found |= _measured(inner)
    return found


def _free_name(name: str, circuit: QuantumCircuit) -> str:
    taken = {each.name for each in [*circuit.qregs, *circuit.cregs, *circuit.iter_vars()]}
    while name in taken:
        name += "_"
    return name


def _device_gate(name: str, angles: list[Any]) -> Gate:
    """A gate that Qiskit lacks."""
    body = QuantumCircuit(2 if name == "ms" else 1, global_phase=pi / 2 if name == "gpi" else 0)
    if name == "ms":
        body.rz(-angles[0], 0)
        body.rz(-angles[1], 1)
        body.rxx(angles[2], 0, 1)
        body.rz(angles[0], 0)
        body.rz(angles[1], 1)
    else:
        body.r(pi if name == "gpi" else pi / 2, angles[0], 0)
    gate = Gate(name, body.num_qubits, angles)
    gate.definition = body
    return gate


class _Builder:
    def __init__(self, listing: dict[str, Any], origin: Origin) -> None:
        self.parameters = origin.parameters or [Parameter(name) for name in listing["parameters"]]
        self.circuit = _empty(listing, origin)
        # Each bit as an expression, and each variable and register by its bits.
        self.bits = [expr.lift(bit) for bit in self.circuit.clbits]
        self.words: dict[tuple[int, ...], Any] = {}
        for register in filter(len, self.circuit.cregs):
            places = tuple(self.circuit.find_bit(bit).index for bit in register)
            self.words[places] = expr.lift(register)
        self.declare_bits(listing)
        self.blocks: list[Block] = []
        for definition in listing["definitions"]:
            self.blocks.append(self.block(definition))

    def block(self, definition: dict[str, Any]) -> Block:
        body = QuantumCircuit()
        for name, size, clean in definition["registers"]:
            kind = AncillaRegister if clean else QuantumRegister
            body.add_register(kind(size, _free_name(name, body)))
        self.add(definition["body"], body)
        return Block(definition["name"], body, definition["role"])

    def declare_bits(self, listing: dict[str, Any]) -> None:
        """Adds the registers that the input did not have. Qiskit cannot measure into a variable."""
        has_variables = any(is_variable for _, _, is_variable in listing["bits"])
        measured, end = _measured(listing["body"]) if has_variables else set(), 0
        for name, size, is_variable in listing["bits"]:
            places, end = tuple(range(end, end + size)), end + size
            if end <= len(self.bits):
                continue
            name = _free_name(name, self.circuit)
            if is_variable and measured.isdisjoint(places):
                word = self.circuit.add_var(name, expr.lift(0, types.Uint(size)))
                self.bits += [expr.index(word, at) for at in range(size)]
            else:
                self.circuit.add_register(register := ClassicalRegister(size, name))
                word = expr.lift(register)
                self.bits += [expr.lift(bit) for bit in register]
            self.words[places] = word

    def add(self, body: list[Instruction], circuit: QuantumCircuit, nested: bool = False) -> None:
        wires, phases = circuit.qubits, []
        # The quick way to append skips the checks, and the scopes of control flow with them.
        append = circuit.append if nested else circuit._append
        for step in body:
            ((kind, fields),) = step.items()
            match kind:
                case "gate":
                    name, qubits, angles = fields
                    append(CircuitInstruction(self.gate(name, angles), [wires[q] for q in qubits]))
                case "call":
                    block = self.blocks[fields["definition"]]
                    block = block.inverse() if fields["inverse"] else block
                    append(CircuitInstruction(block, [wires[q] for q in fields["qubits"]]))
                case "phase":
                    phases.append(self.real(fields))
                case "measure":
                    circuit.measure(fields[0], self.bits[fields[1]].var)
                case "reset":
                    circuit.reset(fields)
                case "barrier":
                    circuit.barrier(fields)
                case "delay":
                    qubit, amount, unit = fields
                    circuit.delay(round(amount) if unit == "dt" else amount, qubit, unit)
                case "assign":
                    self.assign(circuit, *fields)
                case "repeat":
                    with circuit.for_loop(range(fields[0])):
                        self.add(fields[1], circuit, nested=True)
                case "if":
                    with circuit.if_test(self.condition(fields[0])) as otherwise:
                        self.add(fields[1], circuit, nested=True)
                    if fields[2]:
                        with otherwise:
                            self.add(fields[2], circuit, nested=True)
        if phases:
            # Term by term: Qiskit takes minutes to add two long expressions.
            circuit.global_phase += sum(phases)

    def gate(self, name: str, angles: list[Any]) -> Any:
        standard = _STANDARD.get(name)
        if standard is not None and not angles:
            return standard
        angles = [angle if isinstance(angle, float) else self.real(angle) for angle in angles]
        return _device_gate(name, angles) if standard is None else standard.base_class(*angles)

    def real(self, tree: Any) -> Any:
        if isinstance(tree, float):
            return tree
        if isinstance(tree, dict):
            return self.parameters[tree["parameter"]]
        name, arguments = tree[0], [self.real(argument) for argument in tree[1]]
        if name in _ARITHMETIC:
            return reduce(_ARITHMETIC[name], arguments)
        return getattr(arguments[0], name)()

    def condition(self, tree: dict[str, Any]) -> Any:
        """A bit or register and its value where that says it, as every backend takes."""
        tests = sorted(tree.get("all_of", []))
        places = tuple(bit for bit, _ in tests)
        subject = self.bits[places[0]] if len(places) == 1 else self.words.get(places)
        if isinstance(subject, expr.Var) and not subject.standalone:
            return subject.var, sum(is_set << at for at, (_, is_set) in enumerate(tests))
        return _as(self.integer(tree), types.Bool())

    def assign(self, circuit: QuantumCircuit, places: list[int], tree: dict[str, Any]) -> None:
        value = self.integer(tree)
        if (word := self.words.get(tuple(places))) is not None:
            circuit.store(word, _as(value, word.type))
            return
        if len(places) > 1 and "constant" not in tree:
            raise ValueError("Qiskit cannot store to a part of a register")
        for at, place in enumerate(places):
            bit = (
                value
                if value.type == types.Bool() and at == 0
                else expr.index(_as(value, _WORD), at)
            )
            circuit.store(self.bits[place], bit)

    def integer(self, tree: dict[str, Any]) -> Any:
        ((kind, fields),) = tree.items()
        if kind == "constant":
            return expr.lift(fields % 2**64)
        if kind == "not":
            return expr.logic_not(self.integer(fields))
        if kind == "all_of":
            tests = (self.bits[at] if on else expr.logic_not(self.bits[at]) for at, on in fields)
            return reduce(expr.logic_and, tests)
        if kind == "bits":
            if len(fields) == 1 or tuple(fields) in self.words:
                return self.bits[fields[0]] if len(fields) == 1 else self.words[tuple(fields)]
            parts = (
                expr.shift_left(_as(self.bits[bit], _WORD), at) for at, bit in enumerate(fields)
            )
            return reduce(expr.bit_or, parts)
        sign, *sides = fields
        if sign == "%" or (
            sign in ("<", "<=", ">", ">=", ">>", "/") and any(map(_is_signed, sides))
        ):
            raise ValueError(f"Qiskit's unsigned expressions cannot say this circuit's '{sign}'")
        left, right = map(self.integer, sides)
        if sign in ("<<", "+", "-", "*"):
            common = _WORD
        elif sign in ("&&", "||") or (
            left.type == right.type and sign in ("&", "|", "^", "==", "!=")
        ):
            return _OPERATORS[sign](left, right)
        else:
            common = types.Uint(max(getattr(side.type, "width", 1) for side in (left, right)))
        return _OPERATORS[sign](_as(left, common), _as(right, common))


def _is_signed(tree: dict[str, Any]) -> bool:
    """Whether its value may be negative."""
    if "binary" not in tree:
        return bool(tree.get("constant", 0) < 0)
    sign, *sides = tree["binary"]
    if sign == "&":
        return all(map(_is_signed, sides))
    return sign == "-" or (sign in ("|", "^", "+", "*", "<<") and any(map(_is_signed, sides)))


def _as(value: Any, wanted: Any) -> Any:
    if isinstance(value, expr.Value) and wanted.kind is types.Uint:
        return expr.lift(int(value.value) % 2**wanted.width, wanted)
    return value if value.type == wanted else expr.cast(value, wanted)


def _empty(listing: dict[str, Any], origin: Origin) -> QuantumCircuit:
    template = origin.template
    if template is not None and origin.device_qubits is None:
        circuit = template.copy_empty_like()
        circuit.global_phase = 0
        return circuit
    sizes = [(name, size) for name, size, _ in listing["qubits"]]
    if origin.device_qubits is not None:
        sizes = [("q", origin.device_qubits)]
    circuit = QuantumCircuit()
    if template is not None:
        circuit = QuantumCircuit(template.clbits, *template.cregs, name=template.name)
        circuit.metadata = dict(template.metadata)
    for name, size in sizes:
        circuit.add_register(QuantumRegister(size, _free_name(name, circuit)))
    return circuit
