"""Runs the jobs of a training run on a Qiskit sampler, a Braket device or a function."""

import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._devices import braket_capabilities, resolve
from ._messages import warn
from .circuits import Compiled

Pending = list[dict[str, Any]]


class JobPending(Exception):
    """A fit with engine="external" and no backend waits for counts.

    `pending` lists each circuit's file, its shots, and the file to save its counts in.
    """

    def __init__(self, pending: Pending) -> None:
        super().__init__(pending)
        self.pending = pending

    def __str__(self) -> str:
        folder = Path(self.pending[0]["circuit"]).parent
        return f"the job in {folder} waits for counts; save them, and fit again"


def _is_braket(backend: Any) -> bool:
    return any(kind.__module__.startswith("braket.") for kind in type(backend).__mro__)


def _is_sampler(backend: Any) -> bool:
    return any(kind.__name__ == "BaseSamplerV2" for kind in type(backend).__mro__)


def _own_device(backend: Any) -> Any:
    """The machine behind `backend`, or None for a simulator that takes any circuit."""
    if _is_braket(backend):
        paradigm = getattr(braket_capabilities(backend), "paradigm", None)
        return backend if hasattr(paradigm, "connectivity") else None
    machine = getattr(backend, "backend", None) if _is_sampler(backend) else None
    machine = machine() if callable(machine) else machine
    return None if getattr(machine, "coupling_map", None) is None else machine


def _job_settings(device: Any, backend: Any, engine: str) -> dict[str, Any]:
    """The native options that say where the circuits run."""
    dialect = "braket" if _is_braket(backend) else "qasm3" if _is_sampler(backend) else None
    if backend is not None:
        if dialect is None and not callable(backend):
            raise TypeError(
                "backend must be a Qiskit sampler primitive such as SamplerV2(mode=...), a Braket "
                f"device or a function, not {type(backend).__name__}"
            )
        if engine not in ("auto", "external"):
            raise ValueError(f"backend runs the circuits, so engine cannot be '{engine}'")
        engine = "external"
        device = _own_device(backend) if device is None else device
    return {
        "device": None if device is None else resolve(device),
        "backend": None,
        "format": dialect,
        "engine": engine,
        "automated": backend is not None,
    }


def _save(counts: Any, entry: Mapping[str, Any]) -> None:
    """Whole or not at all, as a kill must not leave half a file."""
    partial = Path(entry["counts"]).with_suffix(".partial")
    partial.write_text(json.dumps(counts, default=lambda number: number.item()))
    partial.replace(entry["counts"])


def _with_text_keys(counts: Any) -> Any:
    """pytket's tuples and plain integers as the text that `qgibbs results` reads."""
    if not isinstance(counts, Mapping):
        raise TypeError(f"backend must return a mapping of counts, not {type(counts).__name__}")

    def text(outcome: Any) -> str:
        if isinstance(outcome, tuple):
            return str(tuple(map(int, outcome)))
        return hex(outcome) if isinstance(outcome, int | np.integer) else str(outcome)

    return {text(outcome): count for outcome, count in counts.items()}


def _circuits(pending: Pending) -> list[Compiled]:
    """Each with its entry of the job's record as its report."""
    folder = Path(pending[0]["circuit"]).parent
    records = json.loads((folder / "job.json").read_text(encoding="utf-8"))["circuits"]
    by_file = {record["file"]: record for record in records}
    files = (Path(entry["circuit"]) for entry in pending)
    return [Compiled(file.read_text(encoding="utf-8"), by_file[file.name]) for file in files]


def _run_on_braket(device: Any, circuits: Sequence[Compiled], pending: Pending) -> None:
    """One task a circuit. Those that finish are saved even if others fail."""
    from braket.ir.openqasm import Program

    tasks, failures = [], []
    try:
        for circuit, entry in zip(circuits, pending, strict=True):
            tasks.append((device.run(Program(source=circuit.qasm), shots=entry["shots"]), entry))
    except Exception as failure:
        failures.append(failure)
    for task, entry in tasks:
        try:
            if (result := task.result()) is None:
                raise RuntimeError(f"the Braket task {task.id} gave no result")
            qubits, counts = list(result.measured_qubits), dict(result.measurement_counts)
            _save({"measured_qubits": qubits, "measurement_counts": counts}, entry)
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]


def _run_job(backend: Any, pending: Pending) -> None:
    circuits, shots = _circuits(pending), pending[0]["shots"]
    if _is_braket(backend):
        return _run_on_braket(backend, circuits, pending)
    if _is_sampler(backend):
        results = backend.run([circuit.to_qiskit() for circuit in circuits], shots=shots).result()
        answers = [result.join_data().get_counts() for result in results]
    else:
        returned = backend(circuits, shots)
        answers = [returned] if isinstance(returned, Mapping) else list(returned)
    if len(answers) != len(circuits):
        raise ValueError(f"backend returned {len(answers)} counts for {len(circuits)} circuits")
    for counts, entry in zip(answers, pending, strict=True):
        _save(_with_text_keys(counts), entry)


def _seed_of(run: Any) -> int | None:
    """The seed that the run in this folder began with. The native module reports a bad file."""
    try:
        state = json.loads(Path(run, "state.json").read_text(encoding="utf-8"))
        return int(state["settings"]["seed"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def train(columns: Any, given: Mapping[str, Any], *, is_seeded: bool = True) -> Any:
    """The native module's fit, once the estimator's backend has answered every job."""
    backend, run, seen = given["backend"], given["run"], set[tuple[str, str]]()
    settings = {**given, **_job_settings(given["device"], backend, given["engine"])}
    if not is_seeded and run is not None and (seed := _seed_of(run)) is not None:
        settings["random_state"] = seed

    def step(folder: Any) -> tuple[Pending, Any]:
        place = {"run": None if folder is None else str(folder)}
        (pending, fitted), notes = _native.training.train(columns, {**settings, **place})
        warn([note for note in notes if note not in seen], stacklevel=6)
        seen.update(notes)
        return json.loads(pending), fitted

    if backend is None:
        pending, fitted = step(run)
        if pending:
            raise JobPending(pending)
        return fitted
    folder = Path(tempfile.mkdtemp(prefix="qgibbs-run-") if run is None else run)
    pending = []
    try:
        pending, fitted = step(folder)
        while pending:
            _run_job(backend, pending)
            pending, fitted = step(folder)
    except BaseException as failure:
        _set_aside(pending, str(failure))
        if any(folder.glob("job_*")):
            # What `add_note` does, which Python 3.10 lacks.
            note = f"The finished jobs are kept: fit with run={str(folder)!r} to go on."
            vars(failure).setdefault("__notes__", []).append(note)
        elif run is None:
            shutil.rmtree(folder)
        raise
    if run is None:
        shutil.rmtree(folder)
    return fitted


def _set_aside(answered: Pending, complaint: str) -> None:
    """Renames the counts that were refused, so that the next fit runs their circuit again."""
    for counts in (Path(entry["counts"]) for entry in answered):
        if str(counts) in complaint and counts.exists():
            counts.replace(counts.with_suffix(".refused"))
