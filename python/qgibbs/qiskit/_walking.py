"""A Qiskit circuit's instructions as the plain lists that the native module reads."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from qiskit import QuantumCircuit
from qiskit import circuit as kinds
from qiskit.circuit import (
    CASE_DEFAULT,
    AncillaRegister,
    AnnotatedOperation,
    Clbit,
    ControlledGate,
    ControlModifier,
    Gate,
    InverseModifier,
    Parameter,
    ParameterExpression,
)
from qiskit.circuit.classical import expr, types
from qiskit.circuit.library import UGate, get_standard_gate_name_mapping
from qiskit.circuit.parameterexpression import op_code_to_method

from ..circuits import optimize
from ._blocks import Block, Margolus, block_name
from ._definitions import definition

Instruction = dict[str, Any]
# The position of each qubit, bit and variable of the circuit or block that is being walked.
Places = Mapping[Any, Any]

# The native names of the standard gates that need not be taken apart.
_SAME_NAMES = """
    id x y z h s sdg t tdg sx sxdg r rx ry rz p u u1 u2 u3 cx cy cz ch cp cs csdg csx crx cry crz
    cu cu1 cu3 swap iswap dcx ecr rxx ryy rzz rzx ccx ccz cswap rccx
"""
_KNOWN = {name: name for name in _SAME_NAMES.split()} | {"rcccx": "rc3x", "c3sx": "c3sqrtx"}
_CLASSES = {name: gate.base_class for name, gate in get_standard_gate_name_mapping().items()}
# An instruction is known by its type, since a user's own may have any name.
_INSTRUCTIONS = {
    kinds.Measure: "measure",
    kinds.Reset: "reset",
    kinds.Barrier: "barrier",
    kinds.Delay: "delay",
    kinds.Store: "store",
    kinds.IfElseOp: "if_else",
    kinds.SwitchCaseOp: "switch_case",
    kinds.ForLoopOp: "for_loop",
    kinds.BoxOp: "box",
    kinds.WhileLoopOp: "while_loop",
    kinds.BreakLoopOp: "break_loop",
    kinds.ContinueLoopOp: "continue_loop",
}
# IBM's instructions that differ from plain ones in their calibration alone.
_IBM_VARIANTS = {"MidCircuitMeasure": "measure", "MidCircuitReset": "reset"}

OPERATORS = {
    "BIT_AND": "&",
    "BIT_OR": "|",
    "BIT_XOR": "^",
    "LOGIC_AND": "&&",
    "LOGIC_OR": "||",
    "EQUAL": "==",
    "NOT_EQUAL": "!=",
    "LESS": "<",
    "LESS_EQUAL": "<=",
    "GREATER": ">",
    "GREATER_EQUAL": ">=",
    "SHIFT_LEFT": "<<",
    "SHIFT_RIGHT": ">>",
    "ADD": "+",
    "SUB": "-",
    "MUL": "*",
    "DIV": "/",
}
_ARITHMETIC = {"add": "sum", "sub": "sum", "mul": "product", "truediv": "quotient", "pow": "power"}


def walk(circuit: QuantumCircuit) -> dict[str, Any]:
    if circuit.num_input_vars or circuit.num_stretches:
        raise ValueError("qgibbs does not read input variables or stretches")
    walker = _Walker(circuit)
    places = {bit: at for bits in (circuit.qubits, circuit.clbits) for at, bit in enumerate(bits)}
    body = walker.block(circuit, places)
    bits = _registers(circuit.cregs, circuit.clbits, "c")
    return {
        "qubits": [(*each, False) for each in _registers(circuit.qregs, circuit.qubits, "q")],
        "bits": [(name, size, False) for name, size in bits] + walker.variables,
        "parameters": [parameter.name for parameter in circuit.parameters],
        "physical": circuit.layout is not None,
        "definitions": walker.definitions,
        "body": body,
    }


def _registers(registers: Sequence[Any], bits: Sequence[Any], name: str) -> list[tuple[str, int]]:
    """Registers that lie end to end keep their names. With loose or shared bits, all are one."""
    if [bit for register in registers for bit in register] == list(bits):
        return [(register.name, register.size) for register in registers if register.size]
    return [(name, len(bits))]


def _native_name(operation: Any) -> str | None:
    """A user's gate may have a standard gate's name, so its class decides."""
    if type(operation) is Margolus:
        return "margolus"
    name = operation.name
    return (
        _KNOWN.get(name) if getattr(operation, "base_class", None) is _CLASSES.get(name) else None
    )


def _binary(operator: str, left: Any, right: Any) -> dict[str, Any]:
    return {"binary": (operator, left, right)}


class _Walker:
    def __init__(self, circuit: QuantumCircuit) -> None:
        self.parameters = {parameter: at for at, parameter in enumerate(circuit.parameters)}
        self.qubit_count, self.bit_count = circuit.num_qubits, circuit.num_clbits
        self.variables: list[tuple[str, int, bool]] = []
        self.variable_bits: dict[Any, list[int]] = {}
        self.definitions: list[dict[str, Any]] = []
        # Each gate, or block's body, by its id. Holding the object keeps that id its own.
        self.defined: dict[int, tuple[int, Any]] = {}

    def block(self, circuit: QuantumCircuit, places: Places) -> list[Instruction]:
        for variable in circuit.iter_declared_vars():
            self.declare(variable)
        phase = self.real(circuit.global_phase)
        out: list[Instruction] = [{"phase": phase}] if phase else []
        for step in circuit.data:
            qubits = [places[qubit] for qubit in step.qubits]
            if step.is_standard_gate() and (name := _KNOWN.get(step.name)):
                out.append({"gate": (name, qubits, [self.real(angle) for angle in step.params])})
            else:
                out += self.other(step.operation, qubits, [places[c] for c in step.clbits], places)
        return out

    def inner(self, block: QuantumCircuit, qubits: list[int], bits: list[int]) -> list[Instruction]:
        return self.block(block, dict(zip(block.qubits + block.clbits, qubits + bits, strict=True)))

    def declare(self, variable: Any) -> None:
        if variable.type.kind not in (types.Bool, types.Uint):
            raise ValueError(
                f"qgibbs does not read the variable '{variable.name}', a {variable.type}"
            )
        width = getattr(variable.type, "width", 1)
        self.variables.append((variable.name, width, True))
        self.variable_bits[variable] = list(range(self.bit_count, self.bit_count + width))
        self.bit_count += width

    def other(
        self, operation: Any, qubits: list[int], bits: list[int], places: Places
    ) -> list[Instruction]:
        if isinstance(operation, Gate | AnnotatedOperation):
            return self.gate(operation, qubits)
        if kind := _IBM_VARIANTS.get(type(operation).__name__):
            warnings.warn(f"'{operation.name}' is read as a plain {kind}", stacklevel=2)
        else:
            kind = next(filter(None, map(_INSTRUCTIONS.get, type(operation).__mro__)), None)
        match kind:
            case "measure":
                return [{"measure": (qubits[0], bits[0])}]
            case "reset":
                return [{"reset": qubits[0]}]
            case "barrier":
                return [{"barrier": qubits}]
            case "delay":
                return [_delay(operation, qubits[0])]
            case "store":
                target = self.bits_of(operation.lvalue, places)
                return [{"assign": (target, self.integer(operation.rvalue, places))}]
            case "if_else":
                arms = [self.inner(arm, qubits, bits) for arm in operation.blocks] + [[]]
                return [{"if": (self.condition(operation.condition, places), arms[0], arms[1])}]
            case "switch_case":
                return self.switch(operation, qubits, bits, places)
            case "for_loop":
                values, counter, body = operation.params
                return self.loop(values, counter, body, qubits, bits)
            case "box":
                warnings.warn(
                    "a box is opened, and its duration and annotations are left out", stacklevel=2
                )
                return self.inner(operation.body, qubits, bits)
            case "while_loop" | "break_loop" | "continue_loop" as name:
                raise ValueError(f"qgibbs does not read loops that depend on measurements ({name})")
        return self.inner(definition(operation, self.cost), qubits, bits)

    def gate(self, gate: Any, qubits: list[int]) -> list[Instruction]:
        if not qubits:
            body = getattr(gate, "definition", None)
            return [] if body is None else self.inner(body, [], [])
        base, controls, inverse = _unwrapped(gate)
        if not inverse and (name := _native_name(base)):
            angles = [self.real(angle) for angle in base.params]
            return [{"controlled": (controls, name, qubits, angles)}]
        # Qiskit's own controlled form has lost the blocks, so qgibbs adds the controls to those.
        if base is gate or not _holds_block(base):
            base, controls, inverse = gate, [], False
        inverse ^= _is_block(base) and base.inverted
        call = {"qubits": qubits, "inverse": inverse, "controls": controls}
        return [{"call": call | {"definition": self.define(base)}}]

    def define(self, gate: Any) -> int:
        key = gate.body if _is_block(gate) else gate
        if id(key) not in self.defined:
            if _is_block(gate):
                name, role, body = gate.title, gate.role, gate.body
                clean = {each.name for each in body.qregs if isinstance(each, AncillaRegister)}
                named = _registers(body.qregs, body.qubits, "")
                registers = [(each, size, each in clean) for each, size in named]
            else:
                name = (
                    gate.name if type(gate) is Gate and not gate.params else block_name(gate.name)
                )
                role, body = None, definition(gate, self.cost)
                registers = [("q", gate.num_qubits, False)]
            steps = self.inner(body, list(range(gate.num_qubits)), [])
            self.defined[id(key)] = (len(self.definitions), key)
            self.definitions.append(dict(name=name, role=role, registers=registers, body=steps))
        return self.defined[id(key)][0]

    def cost(self, form: QuantumCircuit) -> int:
        """Two-qubit gates once optimized, beside the other qubits, which the optimizer borrows."""
        wide = QuantumCircuit(min(self.qubit_count, 2 * form.num_qubits))
        wide.compose(form, range(form.num_qubits), inplace=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return int(optimize(wide, level=1).cost["two_qubit_gates"])

    def loop(
        self, values: Any, counter: Any, body: QuantumCircuit, qubits: list[int], bits: list[int]
    ) -> list[Instruction]:
        if counter is None or (isinstance(counter, Parameter) and counter not in body.parameters):
            return [{"repeat": (len(values), self.inner(body, qubits, bits))}]
        if not isinstance(counter, Parameter):
            raise ValueError("qgibbs does not read loops whose counter is a variable")
        rounds = (body.assign_parameters({counter: value}) for value in values)
        return [step for block in rounds for step in self.inner(block, qubits, bits)]

    def switch(
        self, operation: Any, qubits: list[int], bits: list[int], places: Places
    ) -> list[Instruction]:
        rest: list[Instruction] = []
        subject = operation.target
        for values, block in reversed(list(operation.cases_specifier())):
            body = self.inner(block, qubits, bits)
            if CASE_DEFAULT in values:
                rest = body
                continue
            for value in values:
                rest = [{"if": (self.condition((subject, value), places), body, rest)}]
        return rest

    def condition(self, condition: Any, places: Places) -> dict[str, Any]:
        if isinstance(condition, expr.Expr):
            return self.integer(condition, places)
        subject, value = condition[0], int(condition[1])
        if isinstance(subject, expr.Expr):
            return _binary("==", self.integer(subject, places), {"constant": value})
        bits = [subject] if isinstance(subject, Clbit) else list(subject)
        if value >> len(bits):
            return {"constant": 0}
        return {"all_of": [(places[bit], bool(value >> at & 1)) for at, bit in enumerate(bits)]}

    def bits_of(self, node: Any, places: Places) -> list[int]:
        """The bits that a variable, a register or one bit of either stands for."""
        if isinstance(node, expr.Index) and isinstance(node.index, expr.Value):
            return [self.bits_of(node.target, places)[node.index.value]]
        if not isinstance(node, expr.Var):
            raise ValueError(
                "qgibbs does not read a store to a place that is worked out at run time"
            )
        if node.standalone:
            return self.variable_bits[node]
        return [places[node.var]] if isinstance(node.var, Clbit) else [places[b] for b in node.var]

    def integer(self, node: Any, places: Places) -> dict[str, Any]:
        if node.type.kind not in (types.Bool, types.Uint):
            raise ValueError(f"qgibbs does not read classical expressions of type {node.type}")
        ones = {"constant": (1 << getattr(node.type, "width", 1)) - 1}
        if isinstance(node, expr.Value):
            return {"constant": int(node.value)}
        if isinstance(node, expr.Var):
            return {"bits": self.bits_of(node, places)}
        if isinstance(node, expr.Index):
            if isinstance(node.target, expr.Var) and isinstance(node.index, expr.Value):
                return {"bits": self.bits_of(node, places)}
            sides = self.integer(node.target, places), self.integer(node.index, places)
            return _binary("&", _binary(">>", *sides), ones)
        if isinstance(node, expr.Binary):
            operator = OPERATORS[node.op.name]
            value = _binary(
                operator, self.integer(node.left, places), self.integer(node.right, places)
            )
            return _binary("&", value, ones) if operator in ("<<", "+", "-", "*") else value
        operand = self.integer(node.operand, places)
        if isinstance(node, expr.Unary):
            return {"not": operand} if node.type.kind is types.Bool else _binary("^", operand, ones)
        if node.type.kind is types.Bool:
            return {"not": {"not": operand}}
        narrows = node.type.width < getattr(node.operand.type, "width", 1)
        return _binary("&", operand, ones) if narrows else operand

    def real(self, value: Any) -> Any:
        if not isinstance(value, ParameterExpression) or not value.parameters:
            return float(value)
        if isinstance(value, Parameter):
            return {"parameter": self.parameters[value]}
        # Qiskit's own record of the steps that built the expression. `None` is an earlier result.
        stack: list[Any] = []
        for step in value._qpy_replay:
            method = op_code_to_method(step.op)
            name = method.strip("_")
            if name == method:
                operand = stack.pop() if step.lhs is None else self.real(step.lhs)
                stack.append(operand if name == "conjugate" else (name, [operand]))
                continue
            right, left = (stack.pop() if x is None else self.real(x) for x in (step.rhs, step.lhs))
            if name not in _ARITHMETIC:
                name, left, right = name.removeprefix("r"), right, left
            if name == "sub":
                right = ("product", [-1.0, right])
            stack.append(_applied(_ARITHMETIC[name], left, right))
        if stack:
            return stack.pop()
        # Before Qiskit 2.4, what has cancelled down to one parameter or to a number has no steps.
        left = (each for each in value.parameters if each.name == str(value))
        return self.real(next(left) if value.is_symbol() else value.numeric(strict=False))


def _applied(function: str, left: Any, right: Any) -> tuple[str, list[Any]]:
    """A long sum, as a transpiled circuit's phase is, stays one list and does not nest."""
    for longer, other in [(left, right), (right, left)] if function == "sum" else []:
        if isinstance(longer, tuple) and longer[0] == "sum":
            longer[1].append(other)
            return longer
    return function, [left, right]


def _delay(delay: Any, qubit: int) -> Instruction:
    if isinstance(delay.duration, expr.Expr) or getattr(delay.duration, "parameters", None):
        raise ValueError("qgibbs does not read delays whose length is not a number")
    amount = float(delay.duration)
    return {
        "delay": (qubit, amount / 1000, "ns") if delay.unit == "ps" else (qubit, amount, delay.unit)
    }


def _is_block(gate: Any) -> bool:
    return isinstance(gate, Block) and gate.body is not None


def _holds_block(gate: Any) -> bool:
    """Whether it is a block, or a circuit without parameters that has one in it."""
    if type(gate) is not Gate or gate.params or gate.definition is None:
        return _is_block(gate)
    inner = (step.operation for step in gate.definition.data if not step.is_standard_gate())
    return any(_holds_block(_unwrapped(each)[0]) for each in inner)


def _unwrapped(gate: Any) -> tuple[Any, list[bool], bool]:
    """The gate that `gate` controls, the value that each control needs, and if it is inverted."""
    if isinstance(gate, AnnotatedOperation):
        if all(isinstance(each, ControlModifier | InverseModifier) for each in gate.modifiers):
            base, controls, inverse = _unwrapped(gate.base_op)
            for modifier in gate.modifiers:
                if isinstance(modifier, InverseModifier):
                    inverse = not inverse
                else:
                    controls = _control_values(modifier) + controls
            return base, controls, inverse
    elif isinstance(gate, ControlledGate):
        # Some have ancillas, and `cu` has a phase that its base gate lacks.
        base = gate.base_gate
        is_bare = gate.num_qubits == gate.num_ctrl_qubits + base.num_qubits
        if is_bare and not isinstance(base, UGate):
            return base, _control_values(gate), False
    return gate, [], False


def _control_values(controlled: Any) -> list[bool]:
    return [bool(controlled.ctrl_state >> at & 1) for at in range(controlled.num_ctrl_qubits)]
