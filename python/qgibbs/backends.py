"""Runs the jobs of a training run on a Qiskit sampler, a Braket device or a function."""

import json
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from . import _native
from ._devices import resolve
from ._messages import warn
from ._providers import Provider, provider_of
from ._purchases import Buyer, LimitReached, Pending

__all__ = ["JobPending"]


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


class Run:
    """One fit: a loop around the native driver, which keeps its state in a folder."""

    def __init__(self, columns: Any, given: Mapping[str, Any], *, is_seeded: bool) -> None:
        self.columns, self.is_seeded, self.seen = columns, is_seeded, set[tuple[str, str]]()
        self.folder = None if given["run"] is None else Path(given["run"])
        self.is_temporary = self.folder is None
        backend, limits = given["backend"], (given["budget"], given["max_shots"])
        self.buyer = None if backend is None else Buyer(provider_of(backend), *limits)
        if backend is None and given["engine"] == "external" and limits != (None, None):
            raise ValueError("budget and max_shots limit what a backend is sent, so they need one")
        provider = self.buyer.provider if self.buyer else None
        self.settings = {**given, **_job_settings(given, provider)}

    def fit(self, left_over: Path | None) -> tuple[dict[str, Any], Any]:
        """The report, and the rest of the native module's fit. Without `run`, it goes on in the
        temporary folder `left_over` by the estimator's last fit, if that was the same fit."""
        if self.buyer is None:
            pending, fitted = self._step()
            if pending:
                raise JobPending(pending)
            return json.loads(fitted[0]), fitted[1:]
        if self.folder is None and left_over is not None and left_over.exists():
            self.folder = left_over
            try:
                self._step(warns=False)
            except ValueError:
                self.folder = None
        folder = self.folder = self.folder or Path(tempfile.mkdtemp(prefix="qgibbs-run-"))
        try:
            fitted, is_over = self._answer_jobs(self.buyer, folder)
        except BaseException as failure:
            if self.is_temporary and not any(folder.glob("job_*/purchase_*.json")):
                shutil.rmtree(folder)
            elif any(folder.glob("job_*")):
                # What `add_note` does, which Python 3.10 lacks.
                note = f"The finished jobs are kept: fit with run={str(folder)!r} to go on."
                vars(failure).setdefault("__notes__", []).append(note)
            raise
        report = json.loads(fitted[0])
        report["backend"]["spent"] = asdict(self.buyer.spent(folder))
        if self.is_temporary and is_over:
            shutil.rmtree(folder)
        return report, fitted[1:]

    def _answer_jobs(self, buyer: Buyer, folder: Path) -> tuple[Any, bool]:
        """The native module's fit, and whether the run is over and did not just reach a limit."""
        is_new = not (folder / "state.json").exists()
        pending, fitted = self._step()
        if not pending:
            return fitted, True
        with _held(folder):
            try:
                while pending:
                    buyer.answer(pending)
                    pending, fitted = self._step()
            except ValueError as failure:
                has_spent = buyer.spent(folder).submissions > 0
                if has_spent and isinstance(failure, LimitReached):
                    advice = f"To go on, fit with a higher limit and run={str(folder)!r}"
                    warnings.warn(f"{failure}. {advice}", ConvergenceWarning, stacklevel=5)
                    return self._step(stop=True)[1], False
                buyer.set_aside(pending, str(failure))
                if is_new and not has_spent:
                    # A fit that was refused at once may be tried with other shots.
                    shutil.rmtree(folder / "job_001")
                    (folder / "state.json").unlink()
                raise
        return fitted, True

    def _step(self, *, stop: bool = False, warns: bool = True) -> tuple[Pending, Any]:
        """Takes the counts that have been saved, and returns the circuits that need some."""
        settings = {**self.settings, "stop": stop, "run": self.folder and str(self.folder)}
        if not self.is_seeded and self.folder is not None:
            # The native module reports a bad file.
            with suppress(OSError, ValueError, LookupError, TypeError):
                state = json.loads((self.folder / "state.json").read_text(encoding="utf-8"))
                settings["random_state"] = int(state["settings"]["seed"])
        (pending, fitted), notes = _native.training.train(self.columns, settings)
        if warns:
            fresh = [note for note in notes if note not in self.seen]
            warn(fresh, stacklevel=6 if self.buyer is None else 7)
            self.seen.update(notes)
        return json.loads(pending), fitted


def _job_settings(given: Mapping[str, Any], provider: Provider | None) -> dict[str, Any]:
    """The native options that say where the circuits run."""
    device, engine = given["device"], given["engine"]
    if provider is not None:
        if engine not in ("auto", "external"):
            raise ValueError(f"backend runs the circuits, so engine cannot be '{engine}'")
        device, engine = provider.machine if device is None else device, "external"
    return {
        "device": None if device is None else resolve(device),
        "backend": None,
        "budget": None,
        "format": provider and provider.dialect,
        "engine": engine,
        "automated": provider is not None,
    }


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Keeps a second fit from buying the same jobs meanwhile."""
    if (lock := _native.training.lock(str(folder / ".buying"))) is None:
        raise OSError(f"cannot use {folder}: another run is using it")
    try:
        yield
    finally:
        lock.release()
