"""Compile, optimize, count and simulate circuits, and decode their results.

A circuit is OpenQASM text, a path, a Qiskit circuit or an earlier result.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._devices import Device, describe, resolve
from ._layouts import Origin, places
from ._messages import warn
from ._specs import as_json

if TYPE_CHECKING:
    from ._native.circuits import Circuit, Made


@dataclass(frozen=True)
class Compiled:
    """A circuit, and the keys that the command line's --json gives for it."""

    qasm: str
    report: dict[str, Any]
    # In a pickle, the text and the dialect that restore it.
    _circuit: Circuit | tuple[str, str] | None = field(default=None, repr=False, compare=False)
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
        counted = json.loads(bound.count())
        changed = ("t_gates", "t_depth", "rotations", "t_gates_after_synthesis")
        cost = self.cost | {key: counted[key] for key in changed}
        if "device" not in self.report:
            cost["t_by_part"] = counted["t_by_part"]
        return Compiled(qasm, self.report | {"cost": cost}, bound, replace(origin, parameters=()))

    def to_qiskit(self, *, as_gate: bool = False) -> Any:
        """The circuit, with the input's own bits and parameters; on a device, with its `layout`.

        With `as_gate`, a circuit that measures nothing comes as one `qgibbs.qiskit.Block`.
        """
        from .qiskit._building import build, build_gate

        circuit, origin = _read(self)
        return (build_gate if as_gate else build)(circuit.listing(), origin)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_circuit": _read(self)[0].stored()}


def _by_name(values: Mapping[Any, Any]) -> list[tuple[str, float]]:
    named = []
    for key, value in values.items():
        pairs = zip(key, value, strict=True) if hasattr(key, "params") else [(key, value)]
        named += [(str(getattr(each, "name", each)), float(number)) for each, number in pairs]
    return named


def _read(circuit: Any) -> tuple[Circuit, Origin]:
    parse = _native.circuits.Circuit.parse
    if isinstance(circuit, Compiled):
        if isinstance(held := circuit._circuit, tuple):
            held = _native.circuits.Circuit.restored(*held)
        return held or parse(circuit.qasm), circuit._origin
    if isinstance(circuit, str):
        return parse(circuit), Origin()
    if isinstance(circuit, os.PathLike):
        return _native.circuits.Circuit.read(os.fspath(circuit)), Origin()
    if not hasattr(circuit, "copy_empty_like"):
        kind = type(circuit).__name__
        raise TypeError(f"a circuit is OpenQASM text, a path or a Qiskit circuit, not {kind}")
    from .qiskit._walking import walk

    return _native.circuits.Circuit.from_listing(walk(circuit)), Origin.of(circuit)


def _target(
    device: Device | None, initial_layout: Any, origin: Origin, **options: Any
) -> dict[str, Any]:
    if device is not None and device.branchless and options["dynamic"]:
        raise ValueError(f"dynamic needs `if`, which {device.branchless} does not have")
    return options | {
        "device": None if device is None else device.text,
        "initial_layout": None if initial_layout is None else places(initial_layout, origin.qubits),
    }


def _passes(
    explain: bool,
    skip: str | Sequence[str],
    no_proof: bool,
    certificate: str | os.PathLike[str] | None,
) -> dict[str, Any]:
    names = [skip] if isinstance(skip, str) else list(skip)
    path = None if certificate is None else os.fspath(certificate)
    return dict(explain=explain, skip=names, no_proof=no_proof, certificate=path)


def _compiled(made: Made, origin: Origin, device: Device | None) -> Compiled:
    (circuit, written), notes = made
    qasm, report = written["qasm"], json.loads(written["report"])
    if (
        device is not None
        and device.branchless
        and re.search(r"^\s*(if\s*\(|br i1)", qasm, re.MULTILINE)
    ):
        raise ValueError(f"the circuit has an `if`, which {device.branchless} does not run")
    warn(notes, stacklevel=4)
    moves = report.get("initial_layout"), written["permutation"], written["device_qubits"]
    return Compiled(qasm, report, circuit, origin.then(*moves))


def _oracle_text(oracle: Any) -> str:
    if isinstance(oracle, str) and ";" not in oracle:
        oracle = Path(oracle)
    try:
        return _read(oracle)[0].stored()[0]
    except TypeError as error:
        raise ValueError(f"`oracle`: {error}") from None


def compile(
    kind: str,
    spec: Any,
    *,
    method: str = "auto",
    sampler: str = "oracle",
    tolerance: float = 0.01,
    max_qubits: int | None = None,
    iterations: int | None = None,
    controlled: bool = False,
    coherent: bool = False,
    layers: int = 1,
    k: int | None = None,
    open_angles: bool = False,
    device: Any = None,
    format: str | None = None,
    dynamic: bool = False,
    level: int = 2,
    objective: str | None = None,
    approximate: float = 0.0,
    synthesis_error: float | None = None,
    zero_input: bool = False,
    initial_layout: Any = None,
    allow_permutation: bool = False,
    explain: bool = False,
    skip: str | Sequence[str] = (),
    no_proof: bool = False,
    certificate: str | os.PathLike[str] | None = None,
    seed: int = 0,
) -> Compiled:
    """Build a "lookup", "gibbs" or "grover" circuit from its spec, or "qaoa" from a dimod BQM.

    In a "grover" spec, "oracle" may be any circuit, and "marked" a function of the index.
    """
    if isinstance(spec, Mapping) and spec.get("oracle") is not None:
        spec = {**spec, "oracle": _oracle_text(spec["oracle"])}
    text = as_json(spec.to_serializable() if kind == "qaoa" else spec)
    build = dict(method=method, sampler=sampler, tolerance=tolerance, max_qubits=max_qubits)
    build |= dict(iterations=iterations, layers=layers, k=k, open_angles=open_angles)
    build |= dict(controlled=controlled, coherent=coherent)
    origin = Origin()
    device = None if device is None else describe(device)
    target = _target(device, initial_layout, origin, format=format, dynamic=dynamic, level=level)
    target |= dict(objective=objective, approximate=approximate, zero_input=zero_input)
    target |= dict(allow_permutation=allow_permutation, synthesis_error=synthesis_error, seed=seed)
    target |= _passes(explain, skip, no_proof, certificate)
    return _compiled(_native.circuits.compile(kind, text, build, target), origin, device)


def maximum(
    values: Any,
    *,
    max_qubits: int | None = None,
    device: Any = None,
    dynamic: bool = False,
    objective: str | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """The `index` and `value` of the greatest, by Dürr–Høyer search on simulated circuits.

    `values` are numbers, or a spec {"values": [..]}. `cost` counts every circuit that ran.
    """
    text = as_json(values if isinstance(values, Mapping) else {"values": values})
    device = None if device is None else describe(device)
    target = _target(device, None, Origin(), dynamic=dynamic, objective=objective, seed=seed)
    return dict(json.loads(_native.circuits.maximum(text, max_qubits, target)))


def optimize(
    circuit: Any,
    *,
    level: int = 2,
    device: Any = None,
    format: str | None = None,
    dynamic: bool = False,
    objective: str | None = None,
    approximate: float = 0.0,
    synthesis_error: float | None = None,
    zero_input: bool = False,
    initial_layout: Any = None,
    allow_permutation: bool = False,
    explain: bool = False,
    skip: str | Sequence[str] = (),
    no_proof: bool = False,
    certificate: str | os.PathLike[str] | None = None,
    seed: int = 0,
) -> Compiled:
    """The same unitary in fewer two-qubit gates; with a device, routed and in its own gates.

    `report["proof"]` says whether the result is proved, and `certificate` names a file to save the
    proof in. With `explain`, `report["passes"]` lists the passes, whose names `skip` takes.
    """
    source, origin = _read(circuit)
    is_file = isinstance(circuit, os.PathLike)
    if (
        is_file
        and certificate is not None
        and Path(certificate).resolve() == Path(circuit).resolve()
    ):
        raise ValueError("certificate would overwrite the circuit's own file")
    device = None if device is None else describe(device)
    target = _target(device, initial_layout, origin, format=format, dynamic=dynamic, level=level)
    target |= dict(objective=objective, approximate=approximate, zero_input=zero_input)
    target |= dict(allow_permutation=allow_permutation, synthesis_error=synthesis_error, seed=seed)
    target |= _passes(explain, skip, no_proof, certificate)
    return _compiled(source.optimize(target), origin, device)


def count(circuit: Any) -> dict[str, Any]:
    """The cost of the fully expanded circuit."""
    return dict(json.loads(_read(circuit)[0].count()))


def simulate(
    circuit: Any, shots: int | None = 1024, *, seed: int = 0, device: Any = None
) -> dict[str, float]:
    """Counts by bit string, bit 0 rightmost; with `shots=None`, exact probabilities.

    With a `device`, the circuit is compiled for it if need be, and suffers its errors.
    """
    described = None if device is None else resolve(device)
    report, notes = _read(circuit)[0].simulate(shots, seed, described)
    warn(notes, stacklevel=3)
    return dict(json.loads(report)["probabilities" if shots is None else "counts"])


def results(
    circuit: Any,
    counts: Any,
    *,
    observable: str | Sequence[str] = (),
    bit_order: str | None = None,
) -> dict[str, Any]:
    """Decode counts and compare them with the ideal distribution, as `qgibbs results` does.

    `counts` is a mapping, an object that has `get_counts`, or the path of a file of counts.
    `observable` is one string of I and Z or several, with bit 0 rightmost.
    """
    observables = [observable] if isinstance(observable, str) else list(observable)
    measured: dict[str, Any] = {"observables": observables, "bit_order": bit_order, "path": ""}
    counts = counts.get_counts() if hasattr(counts, "get_counts") else counts
    if isinstance(counts, str | os.PathLike):
        measured["path"] = os.fspath(counts)
    elif isinstance(counts, Mapping):
        # pytket's outcomes are tuples of NumPy's integers.
        plain = {k if isinstance(k, str) else _as_tuple_text(k): n for k, n in counts.items()}
        measured["counts"] = json.dumps(plain, default=lambda array: array.tolist())
    else:
        raise TypeError(f"counts must be a mapping or a path, not {type(counts).__name__}")
    report, notes = _read(circuit)[0].results(measured)
    warn(notes, stacklevel=3)
    return dict(json.loads(report))


def _as_tuple_text(outcome: Any) -> str:
    if not isinstance(outcome, tuple):
        raise TypeError(f"an outcome must be a string or a tuple of bits, not {outcome!r}")
    return str(tuple(map(int, outcome)))
