"""Buys the circuits of a job within the fit's limits, and none of them twice.

Each submission has a file in its job's folder. That is written before anything is sent, again as
soon as the provider names the submission, and again with its counts.
"""

import json
import os
import signal
import threading
import uuid
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from ._providers import Counts, Provider, Untraceable, shots_in, tally
from .circuits import Compiled

# Each circuit's file, its shots, and the file to save its counts in.
Pending = list[dict[str, Any]]


class LimitReached(ValueError):
    """The next job would pass `budget` or `max_shots`."""


@dataclass
class Purchase:
    # Their files in the job's folder.
    circuits: list[str]
    # Asked of each circuit.
    shots: int
    # Of all circuits: as they ran, or until then as they are expected to.
    shots_run: int
    dollars: float | None
    # Also given to the provider, to find a submission whose id never arrived.
    tag: str
    status: Literal["sending", "refused", "sent", "done", "failed", "lost"] = "sending"
    id: str | None = None
    counts: list[Counts] | None = None

    def path(self, job: Path) -> Path:
        return job / f"purchase_{self.tag}.json"

    def save(self, job: Path, **changes: Any) -> None:
        vars(self).update(changes)
        _write(self.path(job), asdict(self))


def _write(path: Path, value: Any) -> None:
    """Whole or not at all, even if the machine loses power."""
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as file:
        json.dump(value, file, default=lambda number: number.item())
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _purchases(job: Path) -> list[Purchase]:
    return [Purchase(**_read(path)) for path in sorted(job.glob("purchase_*.json"))]


@dataclass(frozen=True)
class Spending:
    submissions: int
    shots: int
    # None where the machine states no price.
    dollars: float | None

    @classmethod
    def of(cls, purchases: Sequence[Purchase]) -> "Spending":
        prices = [each.dollars for each in purchases if each.dollars is not None]
        dollars = round(sum(prices), 6) if prices else None
        return cls(len(purchases), sum(each.shots_run for each in purchases), dollars)

    def __str__(self) -> str:
        price = "" if self.dollars is None else f" for ${self.dollars:,.2f}"
        return f"{self.shots:,} shots{price}"


class Buyer:
    """Answers the jobs of one run."""

    def __init__(self, provider: Provider, budget: Any, max_shots: int | None) -> None:
        if budget is not None and not (isinstance(budget, Real) and float(budget) >= 0):
            raise ValueError(f"budget must be a number of dollars, at least 0, not {budget!r}")
        self.provider, self.budget, self.max_shots = provider, budget, max_shots
        self.is_priced = provider.dollars(1, 1) is not None
        if budget is not None and not self.is_priced and not provider.is_simulator:
            fault = "this backend states no price, so budget cannot limit it"
            if max_shots is None:
                raise ValueError(f"{fault}; give max_shots")
            warnings.warn(f"{fault}; only max_shots does", stacklevel=5)

    def spent(self, run: Path) -> Spending:
        return Spending.of(self._bought(run))

    def _bought(self, run: Path) -> list[Purchase]:
        """Counts that were saved by hand, or by an earlier release, are taken to be bought too."""
        bought = []
        for job in sorted(run.glob("job_*")):
            bought += (purchases := _purchases(job))
            covered = {file for each in purchases for file in each.circuits}
            for circuit in _read(job / "job.json")["circuits"]:
                file = circuit["file"]
                counts = (job / file.replace("circuit", "counts")).with_suffix(".json")
                if file not in covered and counts.exists():
                    bought.append(self._purchase([file], circuit["shots"]))
        return bought

    def _purchase(self, files: list[str], shots: int) -> Purchase:
        run = self.provider.shots_run(shots)
        price = self.provider.dollars(len(files), run)
        return Purchase(files, shots, len(files) * run, price, f"qgibbs-{uuid.uuid4().hex}")

    def answer(self, pending: Pending) -> None:
        """Saves the counts of `pending`. Whatever finishes is kept, even if the rest fails."""
        job = Path(pending[0]["circuit"]).parent
        entries = {Path(entry["circuit"]).name: entry for entry in pending}
        circuits = {
            record["file"]: Compiled((job / record["file"]).read_text(encoding="utf-8"), record)
            for record in _read(job / "job.json")["circuits"]
            if record["file"] in entries
        }
        unsettled = [it for it in _purchases(job) if it.status in ("sending", "refused", "sent")]
        traced = [(each, self._trace(each, job)) for each in unsettled]
        handles = [(each, handle) for each, handle in traced if handle is not None]
        planned = self._plan(job, entries, next(iter(circuits.values())))
        self._check_limits(job.parent, planned)

        failures: list[Exception] = []
        try:
            for purchase in planned:
                converted = [self.provider.convert(circuits[file]) for file in purchase.circuits]
                handles.append((purchase, self._submit(purchase, converted, job)))
        except Exception as failure:
            failures.append(failure)
        for purchase, handle in handles:
            try:
                self._collect(purchase, handle, job)
            except Exception as failure:
                failures.append(failure)
        _save_counts(job, entries)
        if failures:
            raise failures[0]

    def _trace(self, purchase: Purchase, job: Path) -> Any:
        """The handle of a submission that an earlier fit left open, if it can be had."""
        try:
            if purchase.id is not None:
                return self.provider.reopen(purchase.id)
            if (handle := self.provider.find(purchase.tag)) is not None:
                purchase.save(job, status="sent", id=self.provider.id_of(handle))
                return handle
        except Untraceable:
            if self.provider.is_real and purchase.status != "refused":
                purchase.save(job, status="lost")
                warnings.warn(
                    f"the submission {purchase.id or purchase.tag} may have been paid for, and "
                    "this backend cannot look it up; the run counts it as spent, and goes on "
                    "without its counts",
                    stacklevel=2,
                )
                return None
        purchase.path(job).unlink()
        return None

    def _plan(self, job: Path, entries: dict[str, Any], sample: Compiled) -> list[Purchase]:
        """The shots that are not yet bought, in submissions that keep to the provider's limits."""
        limits, wanted = self.provider.limits(sample), defaultdict(list)
        standing = [each for each in _purchases(job) if each.status != "failed"]
        for file, entry in entries.items():
            if entry["shots"] < limits.least_shots:
                raise ValueError(
                    f"this machine runs at least {limits.least_shots} shots of a circuit, and "
                    f"shots is {entry['shots']}"
                )
            if (lacking := entry["shots"] - _shots_of(file, standing)) > 0:
                wanted[lacking].append(file)
        planned = []
        for lacking, files in wanted.items():
            most = min(limits.most_shots, limits.most_executions)
            parts = -(-lacking // most)
            # Rounding to whole twirls may take a part past the limit.
            while parts < lacking and self.provider.shots_run(-(-lacking // parts)) > most:
                parts += 1
            for part in range(parts):
                shots = max((lacking + part) // parts, limits.least_shots)
                size = limits.most_executions // self.provider.shots_run(shots)
                size = max(1, min(size, limits.most_circuits))
                batches = (files[start : start + size] for start in range(0, len(files), size))
                planned += [self._purchase(batch, shots) for batch in batches]
        return planned

    def _check_limits(self, run: Path, planned: list[Purchase]) -> None:
        """A job is bought whole or not at all, as part of one cannot be used."""
        if not planned:
            return
        bought = self._bought(run)
        job, total = Spending.of(planned), Spending.of(bought + planned)
        circuits = len({file for each in planned for file in each.circuits})
        size = f"The {'next' if bought else 'first'} job is {circuits} circuits, {job} in all"
        if self.provider.is_real and (self.budget if self.is_priced else self.max_shots) is None:
            needed = "budget, in dollars" if self.is_priced else "max_shots, in shots"
            raise ValueError(f"a real machine needs {needed} for the whole fit. {size}")
        for name, limit, used in [
            ("budget", self.budget, total.dollars),
            ("max_shots", self.max_shots, total.shots),
        ]:
            if limit is not None and used is not None and used > limit:
                spent = Spending.of(bought) if bought else "nothing"
                raise LimitReached(f"{name}={limit} allows no more, with {spent} spent. {size}")

    def _submit(self, purchase: Purchase, circuits: list[Any], job: Path) -> Any:
        with _ctrl_c_put_off(self.provider.is_real):
            purchase.save(job)
            try:
                handle = self.provider.submit(circuits, purchase.shots, purchase.tag)
            except Exception as failure:
                if not _may_have_arrived(failure):
                    purchase.save(job, status="refused")
                raise
            purchase.save(job, status="sent", id=self.provider.id_of(handle))
        if purchase.id is None:
            # Nothing could find it again, so its counts are saved before any other is sent.
            self._collect(purchase, handle, job)
        return handle

    def _collect(self, purchase: Purchase, handle: Any, job: Path) -> None:
        if purchase.status == "done":
            return
        try:
            counts = self.provider.collect(handle)
        except Exception:
            if self.provider.is_simulator:
                purchase.path(job).unlink()
            elif self.provider.has_failed(handle):
                purchase.save(job, status="failed")
            raise
        ran = sum(max(shots_in(each), purchase.shots) for each in counts)
        price = self.provider.dollars(len(counts), -(-ran // len(counts)))
        purchase.save(job, status="done", counts=counts, shots_run=ran, dollars=price)

    def set_aside(self, answered: Pending, complaint: str) -> None:
        """Has the next fit repeat a circuit whose counts were refused, unless it costs money."""
        for entry in [] if self.provider.is_real else answered:
            circuit, counts = Path(entry["circuit"]), Path(entry["counts"])
            if str(counts) in complaint and counts.exists():
                counts.replace(counts.with_suffix(".refused"))
                for purchase in _purchases(circuit.parent):
                    if circuit.name in purchase.circuits:
                        purchase.path(circuit.parent).unlink()


def _shots_of(file: str, purchases: Sequence[Purchase]) -> int:
    return sum(each.shots for each in purchases if file in each.circuits)


def _save_counts(job: Path, entries: dict[str, Any]) -> None:
    """Of each circuit whose shots are all in. Those that were lost leave their counts empty."""
    settled = [each for each in _purchases(job) if each.status in ("done", "lost")]
    for file, entry in entries.items():
        if _shots_of(file, settled) < entry["shots"]:
            continue
        own = (each for each in settled if file in each.circuits)
        parts = [each.counts[each.circuits.index(file)] for each in own if each.counts]
        total: Counts = dict(sum((Counter(tally(part)) for part in parts), Counter()))
        if total and tally(parts[0]) is not parts[0]:
            total = parts[0] | {"measurement_counts": total}
        _write(Path(entry["counts"]), total)


def _may_have_arrived(failure: BaseException | None) -> bool:
    """Whether the connection failed, so that the provider may have taken what was sent."""
    if failure is None:
        return False
    names = " ".join(kind.__name__ for kind in type(failure).__mro__)
    return "Connection" in names or "Timeout" in names or _may_have_arrived(failure.__cause__)


@contextmanager
def _ctrl_c_put_off(is_wanted: bool) -> Iterator[None]:
    """The first Ctrl-C takes effect after the block, and a second at once."""
    handler, pressed = signal.getsignal(signal.SIGINT), list[Any]()
    if not (
        is_wanted and callable(handler) and threading.current_thread() is threading.main_thread()
    ):
        yield
        return

    def note(number: int, frame: Any) -> None:
        pressed.append(frame)
        signal.signal(signal.SIGINT, handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            handler(signal.SIGINT, pressed[0])
