"""Where the qubits of a circuit start and end, through every step that has moved them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any


@dataclass(frozen=True)
class Origin:
    """What a Qiskit circuit needs beside the instructions."""

    # An empty copy of the input, and its parameters, if that was a Qiskit circuit.
    template: Any = None
    parameters: tuple[Any, ...] = ()
    # The qubits of the first circuit, before any layout, and where each now starts and ends.
    inputs: tuple[Any, ...] = ()
    starts: tuple[int, ...] = ()
    ends: tuple[int, ...] = ()
    device_qubits: int | None = None

    @classmethod
    def of(cls, circuit: Any) -> Origin:
        template, layout = circuit.copy_empty_like(vars_mode="drop"), circuit.layout
        if layout is None:
            return cls(template, tuple(circuit.parameters), tuple(circuit.qubits))
        ends = tuple(layout.final_index_layout())
        order = layout.input_qubit_mapping
        inputs = tuple(sorted(order, key=order.get))[: len(ends)]
        starts = tuple(layout.initial_layout[qubit] for qubit in inputs)
        return cls(template, tuple(circuit.parameters), inputs, starts, ends)

    def then(
        self, starts: Sequence[int] | None, ends: Sequence[int], device_qubits: int | None
    ) -> Origin:
        """After one more step, which starts and ends each present qubit as given."""
        every = range(len(ends))
        starts = starts or every
        return replace(
            self,
            starts=tuple(starts[qubit] for qubit in self.starts or every),
            ends=tuple(ends[qubit] for qubit in self.ends or every),
            device_qubits=device_qubits or self.device_qubits,
        )

    @property
    def qubits(self) -> Sequence[Any]:
        """Qiskit's objects for the present qubits, if there are any."""
        return () if self.template is None or self.device_qubits else self.template.qubits


def places(layout: Any, qubits: Sequence[Any] = ()) -> list[int]:
    """An `initial_layout` in any of Qiskit's forms, as the device's qubit for each of `qubits`."""
    layout = layout.get_virtual_bits() if hasattr(layout, "get_virtual_bits") else layout
    pairs = list(layout.items() if isinstance(layout, Mapping) else enumerate(layout))
    numbers = {qubit: at for at, qubit in enumerate(qubits)}
    found: dict[int, int] = {}
    for qubit, place in pairs:
        if place is None:
            continue
        if place in numbers:
            qubit, place = place, qubit
        qubit = numbers.get(qubit, qubit)
        if not isinstance(qubit, Integral) or not isinstance(place, Integral):
            raise TypeError(
                "initial_layout must pair the circuit's own qubits, or their numbers, with "
                f"numbers of the device's qubits, not {qubit!r} with {place!r}"
            )
        found[int(qubit)] = int(place)
    if missing := [at for at in range(len(found)) if at not in found]:
        raise ValueError(f"initial_layout gives no place to qubit {missing[0]}")
    return [found[at] for at in range(len(found))]
