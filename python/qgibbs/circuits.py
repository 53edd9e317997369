"""Compile, optimize, count and simulate. A circuit is OpenQASM text or a Qiskit circuit."""

import json
from dataclasses import dataclass
from typing import Any

from . import _native
from ._messages import Notes, warn


@dataclass(frozen=True)
class Compiled:
    """A circuit, and the keys that the command line's --json gives for it."""

    qasm: str
    report: dict[str, Any]

    @property
    def cost(self) -> dict[str, Any]:
        return dict(self.report["cost"])

    def to_qiskit(self) -> Any:
        from qiskit import qasm2, qasm3

        return (qasm2 if "OPENQASM 2" in self.qasm[:200] else qasm3).loads(self.qasm)


def _source(circuit: Any) -> str:
    if isinstance(circuit, Compiled):
        return circuit.qasm
    if isinstance(circuit, str):
        return circuit
    from qiskit import qasm3

    return str(qasm3.dumps(circuit))


def _compiled(written: tuple[str, str], notes: Notes) -> Compiled:
    warn(notes, stacklevel=4)
    report, qasm = written
    return Compiled(qasm, json.loads(report))


def compile(
    kind: str,
    spec: Any,
    *,
    method: str = "auto",
    sampler: str = "oracle",
    tolerance: float = 0.01,
    max_qubits: int | None = None,
    iterations: int | None = None,
    layers: int = 1,
    k: int | None = None,
    device: str | None = None,
    dynamic: bool = False,
    level: int = 2,
    seed: int = 0,
) -> Compiled:
    """Build a "lookup", "gibbs" or "grover" circuit from its spec, or "qaoa" from a dimod BQM."""
    plain = spec.to_serializable() if kind == "qaoa" else spec
    text = json.dumps(plain, default=lambda array: array.tolist())
    build = dict(method=method, sampler=sampler, tolerance=tolerance, max_qubits=max_qubits)
    build |= dict(iterations=iterations, layers=layers, k=k)
    target = dict(device=device, dynamic=dynamic, level=level, seed=seed)
    return _compiled(*_native.circuits.compile(kind, text, build, target))


def optimize(
    circuit: Any, *, level: int = 2, device: str | None = None, dynamic: bool = False, seed: int = 0
) -> Compiled:
    """The same unitary in fewer two-qubit gates; with a device, routed and in its own gates."""
    target = dict(device=device, dynamic=dynamic, level=level, seed=seed)
    return _compiled(*_native.circuits.optimize(_source(circuit), target))


def count(circuit: Any) -> dict[str, Any]:
    """The cost of the fully expanded circuit."""
    return dict(json.loads(_native.circuits.count(_source(circuit))))


def simulate(circuit: Any, shots: int | None = 1024, *, seed: int = 0) -> dict[str, float]:
    """Counts by bit string, bit 0 rightmost; with `shots=None`, exact probabilities."""
    result = json.loads(_native.circuits.simulate(_source(circuit), shots, seed))
    return dict(result["probabilities" if shots is None else "counts"])
