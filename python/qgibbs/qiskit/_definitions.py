"""The circuit that stands for an operation which the native module has no name for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import pi
from typing import Any

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import library
from qiskit.transpiler import TranspilerError

_BASIS = ["u", "h", "s", "sdg", "x", "z", "rz", "cx", "cz", "swap", "ccx"]
# The library gates whose synthesis may differ from their definition.
_SYNTHESIZED = (
    library.FullAdderGate,
    library.HalfAdderGate,
    library.MCMTGate,
    library.ModularAdderGate,
    library.MultiplierGate,
)
# For each gate that is X in another basis, the Z and then the Y rotation that lead there.
_INTO_X = {
    library.XGate: (0, 0),
    library.YGate: (-pi / 2, 0),
    library.ZGate: (0, pi / 2),
    library.HGate: (0, pi / 4),
}
# Past this many qubits, a comparator's own definition is too long to try.
_WIDEST_LISTED = 7


def definition(operation: Any, cost: Callable[[QuantumCircuit], int]) -> QuantumCircuit:
    """The cheapest of the forms that act on the operation's own qubits alone."""
    forms = list(_forms(operation))
    if not forms:
        raise ValueError(f"the instruction '{operation.name}' has no definition")
    return forms[0] if len(forms) == 1 else min(forms, key=cost)


def _forms(operation: Any) -> Iterator[QuantumCircuit]:
    if isinstance(operation, library.IntegerComparatorGate):
        yield _comparator(operation.num_qubits - 1, operation.value, operation.geq)
        if operation.num_qubits > _WIDEST_LISTED:
            return
    if isinstance(operation, library.MCMTGate) and operation.base_gate.base_class in _INTO_X:
        yield _fanned_out(operation)
        return
    if (own := getattr(operation, "definition", None)) is not None:
        yield own
    if own is None or isinstance(operation, _SYNTHESIZED):
        alone = QuantumCircuit(operation.num_qubits, operation.num_clbits)
        alone.append(operation, alone.qubits, alone.clbits)
        with suppress(TranspilerError):
            made = transpile(
                alone, basis_gates=_BASIS, optimization_level=0, qubits_initially_zero=False
            )
            if all(step.name != operation.name for step in made.data):
                yield made


def _fanned_out(gate: Any) -> QuantumCircuit:
    """One controlled X for all the targets, where Qiskit spends one on each."""
    controls, (about_z, about_y) = gate.num_ctrl_qubits, _INTO_X[gate.base_gate.base_class]
    frame, targets = QuantumCircuit(gate.num_qubits), range(controls, gate.num_qubits)
    frame.rz(about_z, targets)
    frame.ry(about_y, targets)
    for other in targets[1:]:
        frame.cx(targets[0], other)
    circuit = frame.copy()
    circuit.mcx(list(range(controls)), targets[0], ctrl_state=gate.ctrl_state)
    return circuit.compose(frame.inverse())


def _comparator(width: int, value: int, at_least: bool) -> QuantumCircuit:
    """One controlled X for each bit at which a number can first differ from `value`.

    Without clean ancillas, Qiskit spends one on each number below `value`.
    """
    circuit = QuantumCircuit(width + 1)
    if not 0 < value < 2**width:
        if (value <= 0) == at_least:
            circuit.x(width)
        return circuit
    # A number below `value` first differs at a 1 of it, and one above `value - 1` at a 0 of that.
    ones = [at for at in range(width) if value >> at & 1]
    zeros = [at for at in range(width) if not value - 1 >> at & 1]
    marks_above = len(zeros) < len(ones)
    bound, differences = (value - 1, zeros) if marks_above else (value, ones)
    for at in differences:
        circuit.mcx(list(range(at, width)), width, ctrl_state=bound >> at ^ 1)
    if marks_above != at_least:
        circuit.x(width)
    return circuit
