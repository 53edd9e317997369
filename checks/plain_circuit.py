"""Qiskit's reading of an exported file, and a plain simulator that shares no code with qgibbs."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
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
    # Column j of `words` spells basis state j, 64 qubits to a row.
    shifts = range(0, circuit.num_qubits, 64)
    words = np.array([[basis >> shift & (2**64 - 1) for basis in state] for shift in shifts], "u8")
    amplitudes = np.array(list(state.values()), complex)
    for gate, qubits in expanded(circuit):
        first = (words[qubits[0] // 64] >> (qubits[0] % 64)) & 1
        row, place = divmod(qubits[-1], 64)
        if gate.name == "cx":
            words[row] ^= first << place
        elif gate.name == "cz":
            amplitudes[(first & (words[row] >> place)) == 1] *= -1
        else:
            # With the qubit cleared, the two states that the gate mixes have one key.
            words[row] ^= first << place
            words, pairs = summed(words, gate.to_matrix()[:, first] * amplitudes)
            value, column = np.nonzero(abs(pairs) > 1e-12)
            words, amplitudes = words[:, column], pairs[value, column]
            words[row] |= value.astype("u8") << place
    bases = (sum(map(int.__lshift__, column, shifts)) for column in words.T.tolist())
    return dict(zip(bases, amplitudes.tolist(), strict=True))


def summed(keys: NDArray[Any], values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The distinct columns of `keys`, each with the sum of its columns of `values`."""
    order = np.lexsort(keys)
    keys = keys[:, order]
    starts = np.flatnonzero(np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
    return keys[:, starts], np.add.reduceat(values[:, order], starts, axis=1)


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
