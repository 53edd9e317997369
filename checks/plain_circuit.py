"""Qiskit's reading of an exported file, and a plain simulator that shares no code with qgibbs."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qiskit import qasm2, qasm3

State = dict[int, complex]


def load(path: Path) -> Any:
    text = path.read_text()
    return qasm2.loads(text, strict=True) if "OPENQASM 2" in text[:200] else qasm3.loads(text)


def is_basic(operation: Any) -> bool:
    return bool(operation.num_qubits == 1 and operation.name == "u") or operation.name in (
        *("cx", "cz", "measure", "x", "z", "h", "s", "sdg", "t", "tdg", "rx", "ry", "rz"),
    )


def expanded(circuit: Any, wires: list[int] | None = None) -> Iterator[tuple[Any, list[int]]]:
    """Each CX, CZ and one-qubit gate, by Qiskit's own definitions, with its qubits."""
    for step in circuit.data:
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        qubits = qubits if wires is None else [wires[qubit] for qubit in qubits]
        if not is_basic(step.operation):
            yield from expanded(step.operation.definition, qubits)
        elif step.operation.name != "measure":
            yield step.operation, qubits


def two_qubit_gates(circuit: Any, known: dict[str, int] | None = None) -> int:
    """The fully expanded count, visiting each definition once."""
    known = {} if known is None else known
    total = 0
    for step in circuit.data:
        operation = step.operation
        if operation.num_qubits > 1 and operation.name not in known:
            basic = is_basic(operation)
            known[operation.name] = 1 if basic else two_qubit_gates(operation.definition, known)
        total += known[operation.name] if operation.num_qubits > 1 else 0
    return total


def evolve(circuit: Any, state: State) -> State:
    """The non-zero amplitudes after `circuit`; qubit 0 is the lowest bit."""
    for gate, qubits in expanded(circuit):
        first, last = 1 << qubits[0], 1 << qubits[-1]
        if gate.name == "cx":
            state = {b ^ last if b & first else b: a for b, a in state.items()}
        elif gate.name == "cz":
            state = {b: -a if b & first and b & last else a for b, a in state.items()}
        else:
            upper, lower = gate.to_matrix().tolist()
            summed: State = defaultdict(complex)
            for basis, amplitude in state.items():
                column = 1 if basis & first else 0
                summed[basis & ~first] += upper[column] * amplitude
                summed[basis | first] += lower[column] * amplitude
            state = {b: a for b, a in summed.items() if abs(a) > 1e-12}
    return state


def measured(circuit: Any) -> dict[tuple[int, ...], float]:
    """The probability of each tuple of values of the bit registers, starting from 0."""
    steps = [step for step in circuit.data if step.operation.name == "measure"]
    source = {step.clbits[0]: circuit.find_bit(step.qubits[0]).index for step in steps}
    outcomes: dict[tuple[int, ...], float] = defaultdict(float)
    for basis, amplitude in evolve(circuit, {0: 1}).items():
        values = (
            sum((basis >> source[bit] & 1) << place for place, bit in enumerate(register))
            for register in circuit.cregs
        )
        outcomes[tuple(values)] += abs(amplitude) ** 2
    return outcomes
