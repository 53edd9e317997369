"""Gates that Qiskit sees as their definitions, and that qgibbs knows again by their type."""

from __future__ import annotations

import copy
from math import pi
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import Gate


def block_name(name: str) -> str:
    """Qiskit and Aer know gates by name, and would take a block for one that has parameters."""
    return "qgibbs_" + name.removeprefix("qgibbs_")


class Block(Gate):
    """A subroutine with named registers. Its `AncillaRegister`s must start at 0, and end there.

    `role` is the part of the gate count that it goes to, such as "lookup", or `None`.
    """

    def __init__(self, name: str, body: QuantumCircuit, role: str | None = None) -> None:
        super().__init__(block_name(name), body.num_qubits, [])
        self.role, self.title, self.inverted = role, name, False
        # Copies and inverses share it. It is `None` once another definition has been set.
        self.body: QuantumCircuit | None = body
        self._definition = body

    @property
    def registers(self) -> dict[str, range]:
        """The positions of each register among the gate's qubits."""
        circuit, found, end = self.definition, {}, 0
        for register in circuit.qregs:
            found[register.name] = range(end, end := end + register.size)
        return found

    @property
    def definition(self) -> Any:
        if self._definition is None and self.body is not None:
            self._definition = self.body.inverse() if self.inverted else self.body
        return self._definition

    @definition.setter
    def definition(self, circuit: QuantumCircuit) -> None:
        self._definition, self.body = circuit, None

    def inverse(self, annotated: bool = False) -> Any:
        if self.body is None:
            return super().inverse(annotated=annotated)
        inverse = self.copy()
        inverse.inverted, inverse._definition = not self.inverted, None
        inverse.name = block_name(self.title) + ("_dg" if inverse.inverted else "")
        return inverse

    def __deepcopy__(self, memo: Any = None) -> Block:
        return copy.copy(self)


class Margolus(Gate):
    """A Toffoli in 3 CX, which also negates the state in which only its middle qubit is 0."""

    def __init__(self) -> None:
        super().__init__("margolus", 3, [])

    def _define(self) -> None:
        self.definition = body = QuantumCircuit(3)
        for turn, control in [(pi / 4, 1), (pi / 4, 0), (-pi / 4, 1)]:
            body.ry(turn, 2)
            body.cx(control, 2)
        body.ry(-pi / 4, 2)

    def inverse(self, annotated: bool = False) -> Margolus:
        return Margolus()
