"""Compile, optimize, count and simulate.

A circuit is OpenQASM text, a path, a Qiskit circuit or an earlier result.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from . import _native
from ._devices import Device, describe
from ._layouts import Origin, places
from ._messages import warn

if TYPE_CHECKING:
    from ._native.circuits import Circuit, Made


# The options with which `optimize` changes nothing.
_AS_IT_IS = {"level": 0, "approximate": 0.0, "seed": 0}
_AS_IT_IS |= dict.fromkeys(["dynamic", "zero_input", "allow_permutation"], False)


@dataclass(frozen=True)
class Compiled:
    """A circuit, and the keys that the command line's --json gives for it."""

    qasm: str
    report: dict[str, Any]
    _circuit: Circuit | None = field(default=None, repr=False, compare=False)
    _origin: Origin = field(default=Origin(), repr=False, compare=False)

    @property
    def cost(self) -> dict[str, Any]:
        return dict(self.report["cost"])

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters that have no value yet, in the order that `bind` takes."""
        # The text may spell a name of Qiskit's another way.
        names = [parameter.name for parameter in self._origin.parameters]
        return tuple(names or _read(self)[0].parameters())

    def bind(self, values: Mapping[Any, Any] | Sequence[float]) -> Compiled:
        """The same gates with numbers for angles, by order, name, Qiskit parameter or vector."""
        circuit, origin = _read(self)
        if isinstance(values, Mapping):
            own = dict(zip(self.parameters, circuit.parameters(), strict=True))
            values = circuit.values_by_name([(own.get(k, k), v) for k, v in _by_name(values)])
        bound, qasm = circuit.bound([float(value) for value in values])
        if origin.dialect is not None:
            (bound, written), _ = bound.optimize(_AS_IT_IS | {"format": origin.dialect})
            qasm = written["qasm"]
        counted = json.loads(bound.count())
        cost = self.cost | {key: counted[key] for key in ("t_gates", "rotations")}
        return Compiled(
            qasm, self.report | {"cost": cost}, bound, replace(origin, parameters=(), dialect=None)
        )

    def to_qiskit(self) -> Any:
        """The circuit, with the input's own bits and parameters; on a device, with its `layout`."""
        from .qiskit._building import build

        circuit, origin = _read(self)
        return build(circuit.listing(), origin)

    def __getstate__(self) -> dict[str, Any]:
        # The compiler's own form is read again from the text.
        origin = self._origin
        if self._circuit is not None:
            origin = replace(origin, dialect=_dialect_once_bound(self._circuit))
        return vars(self) | {"_circuit": None, "_origin": origin}


def _dialect_once_bound(circuit: Circuit) -> str | None:
    """The dialect of version 2, if any, that open angles keep the text from being in."""
    # An angle's expression need not be defined at every value.
    for value in (0.5, 2.5, -0.5) if circuit.parameters() else ():
        with suppress(ValueError):
            text = circuit.bound([value] * len(circuit.parameters()))[1]
            if "OPENQASM 2" not in text:
                return None
            return "quantinuum" if "hqslib1.inc" in text else "qasm2"
    return None


def _by_name(values: Mapping[Any, Any]) -> list[tuple[str, float]]:
    named = []
    for key, value in values.items():
        pairs = zip(key, value, strict=True) if hasattr(key, "params") else [(key, value)]
        named += [(str(getattr(each, "name", each)), float(number)) for each, number in pairs]
    return named


def _read(circuit: Any) -> tuple[Circuit, Origin]:
    parse = _native.circuits.Circuit.parse
    if isinstance(circuit, Compiled):
        return circuit._circuit or parse(circuit.qasm), circuit._origin
    if isinstance(circuit, str):
        return parse(circuit), Origin()
    if isinstance(circuit, os.PathLike):
        return _native.circuits.Circuit.read(os.fspath(circuit)), Origin()
    if not hasattr(circuit, "copy_empty_like"):
        kind = type(circuit).__name__
        raise TypeError(f"a circuit is OpenQASM text, a path or a Qiskit circuit, not {kind}")
    from .qiskit._walking import walk

    return _native.circuits.Circuit.from_listing(walk(circuit)), Origin.of(circuit)


def _widened(circuit: Circuit, origin: Origin) -> Circuit:
    """A device's text does not name idle qubits, which the layout still follows."""
    listing, width = circuit.listing(), max(origin.starts + origin.ends, default=-1) + 1
    if sum(size for _, size in listing["qubits"]) >= width:
        return circuit
    return _native.circuits.Circuit.from_listing(listing | {"qubits": [("q", width)]})


def _target(
    device: Device | None, initial_layout: Any, origin: Origin, **options: Any
) -> dict[str, Any]:
    if device is not None and device.branchless and options["dynamic"]:
        raise ValueError(f"dynamic needs `if`, which {device.branchless} does not have")
    return options | {
        "device": None if device is None else device.text,
        "initial_layout": None if initial_layout is None else places(initial_layout, origin.qubits),
    }


def _compiled(made: Made, origin: Origin, device: Device | None) -> Compiled:
    (circuit, written), notes = made
    qasm, report = written["qasm"], json.loads(written["report"])
    if device is not None and device.branchless and re.search(r"^\s*if\s*\(", qasm, re.MULTILINE):
        raise ValueError(f"the circuit has an `if`, which {device.branchless} does not run")
    warn(notes, stacklevel=4)
    moves = report.get("initial_layout"), written["permutation"], written["device_qubits"]
    return Compiled(qasm, report, circuit, origin.then(*moves))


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
    open_angles: bool = False,
    device: Any = None,
    format: str | None = None,
    dynamic: bool = False,
    level: int = 2,
    objective: str | None = None,
    approximate: float = 0.0,
    zero_input: bool = False,
    initial_layout: Any = None,
    allow_permutation: bool = False,
    seed: int = 0,
) -> Compiled:
    """Build a "lookup", "gibbs" or "grover" circuit from its spec, or "qaoa" from a dimod BQM."""
    plain = spec.to_serializable() if kind == "qaoa" else spec
    text = json.dumps(plain, default=lambda array: array.tolist())
    build = dict(method=method, sampler=sampler, tolerance=tolerance, max_qubits=max_qubits)
    build |= dict(iterations=iterations, layers=layers, k=k, open_angles=open_angles)
    origin = Origin()
    device = None if device is None else describe(device)
    target = _target(device, initial_layout, origin, format=format, dynamic=dynamic, level=level)
    target |= dict(objective=objective, approximate=approximate, zero_input=zero_input)
    target |= dict(allow_permutation=allow_permutation, seed=seed)
    return _compiled(_native.circuits.compile(kind, text, build, target), origin, device)


def optimize(
    circuit: Any,
    *,
    level: int = 2,
    device: Any = None,
    format: str | None = None,
    dynamic: bool = False,
    objective: str | None = None,
    approximate: float = 0.0,
    zero_input: bool = False,
    initial_layout: Any = None,
    allow_permutation: bool = False,
    seed: int = 0,
) -> Compiled:
    """The same unitary in fewer two-qubit gates; with a device, routed and in its own gates."""
    source, origin = _read(circuit)
    if origin.device_qubits is not None and circuit._circuit is None:
        source = _widened(source, origin)
    device = None if device is None else describe(device)
    target = _target(device, initial_layout, origin, format=format, dynamic=dynamic, level=level)
    target |= dict(objective=objective, approximate=approximate, zero_input=zero_input)
    target |= dict(allow_permutation=allow_permutation, seed=seed)
    return _compiled(source.optimize(target), origin, device)


def count(circuit: Any) -> dict[str, Any]:
    """The cost of the fully expanded circuit."""
    return dict(json.loads(_read(circuit)[0].count()))


def simulate(circuit: Any, shots: int | None = 1024, *, seed: int = 0) -> dict[str, float]:
    """Counts by bit string, bit 0 rightmost; with `shots=None`, exact probabilities."""
    result = json.loads(_read(circuit)[0].simulate(shots, seed))
    return dict(result["probabilities" if shots is None else "counts"])
