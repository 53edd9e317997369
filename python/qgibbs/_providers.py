"""A Qiskit sampler, a Braket device and a function, behind one way to submit and collect."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from .circuits import Compiled

# The counts of one circuit, in a form that `qgibbs results` reads.
Counts = dict[str, Any]


@dataclass(frozen=True)
class Limits:
    """Of one submission. Executions are its circuits times their shots."""

    least_shots: int = 1
    most_shots: int = 10**18
    most_circuits: int = 10**18
    most_executions: int = 10**18


# https://quantum.cloud.ibm.com/docs/guides/job-limits
_IBM = Limits(most_executions=10**7)
# Nexus takes 300 programs in a job, and the H2 machines 10,000 shots of a program.
_QUANTINUUM = Limits(most_shots=10_000, most_circuits=300)
# The same for every QPU, and not among a device's capabilities: https://aws.amazon.com/braket/pricing/
_BRAKET_DOLLARS_A_TASK = 0.30
# A function's counts may fall short by this share, as providers lose the odd shot.
_LOST_SHOTS = 0.01


class Untraceable(Exception):
    """The provider offers no way to look up what was submitted."""


class Provider:
    """What runs the circuits. A handle is the provider's own object for a submission."""

    dialect: str | None = None
    # What to compile for, unless the estimator names a device.
    machine: Any = None
    # A real machine is paid for, so it needs a limit, and nothing may be submitted to it twice.
    is_real = False
    # Whether it is known to be a simulator, for which a budget is beside the point.
    is_simulator = False

    def limits(self, circuit: Compiled) -> Limits:
        return Limits()

    def dollars(self, circuits: int, shots: int) -> float | None:
        """The price of one submission, where the machine states one."""
        return None

    def shots_run(self, shots: int) -> int:
        """What it runs when it is asked for `shots`."""
        return shots

    def convert(self, circuit: Compiled) -> Any:
        return circuit

    def submit(self, circuits: Sequence[Any], shots: int, tag: str) -> Any:
        raise NotImplementedError

    def id_of(self, handle: Any) -> str | None:
        return None

    def reopen(self, id: str) -> Any:
        raise Untraceable

    def find(self, tag: str) -> Any:
        """The submission with this tag, or None if there was none."""
        raise Untraceable

    def collect(self, handle: Any) -> list[Counts]:
        """Waits for the counts of each circuit."""
        raise NotImplementedError

    def has_failed(self, handle: Any) -> bool:
        """Whether it has ended without a result, as opposed to being out of reach."""
        return True


def provider_of(backend: Any) -> Provider:
    if _comes_from(backend, "braket."):
        return _Braket(backend)
    if _is_a(backend, "BaseSamplerV2"):
        return _Sampler(backend)
    if callable(backend):
        return _Function(backend)
    raise TypeError(
        "backend must be a Qiskit sampler primitive such as SamplerV2(mode=...), a Braket "
        f"device or a function, not {type(backend).__name__}"
    )


def _comes_from(thing: Any, *packages: str) -> bool:
    """By name, so that no vendor's package is imported for a user of another's."""
    return any(kind.__module__.startswith(packages) for kind in type(thing).__mro__)


def _is_a(thing: Any, *names: str) -> bool:
    return any(kind.__name__ in names for kind in type(thing).__mro__)


class _Function(Provider):
    def __init__(self, function: Any) -> None:
        self.function = function

    def limits(self, circuit: Compiled) -> Limits:
        return _QUANTINUUM if "hqslib1.inc" in circuit.qasm else _IBM

    def submit(self, circuits: Sequence[Any], shots: int, tag: str) -> list[Counts]:
        returned = self.function(list(circuits), shots)
        answers = [returned] if isinstance(returned, Mapping) else list(returned)
        if len(answers) != len(circuits):
            raise ValueError(f"backend returned {len(answers)} counts for {len(circuits)} circuits")
        counts = [_with_text_keys(answer) for answer in answers]
        if (found := min(map(shots_in, counts))) < (1 - _LOST_SHOTS) * shots:
            raise ValueError(f"backend returned {found} shots, not the {shots} asked for")
        return counts

    def collect(self, handle: Any) -> list[Counts]:
        return list(handle)


def _with_text_keys(counts: Any) -> Counts:
    """pytket's tuples and plain integers as the text that `qgibbs results` reads."""
    if not isinstance(counts, Mapping):
        raise TypeError(f"backend must return a mapping of counts, not {type(counts).__name__}")

    def text(outcome: Any) -> str:
        if isinstance(outcome, tuple):
            return str(tuple(map(int, outcome)))
        return hex(outcome) if isinstance(outcome, int | np.integer) else str(outcome)

    return {text(outcome): count for outcome, count in counts.items()}


def tally(counts: Counts) -> Any:
    """The shots by outcome. Braket's counts have them beside the qubits that were measured."""
    return counts.get("measurement_counts", counts)


def shots_in(counts: Counts) -> int:
    return int(sum(tally(counts).values()))


class _Sampler(Provider):
    dialect = "qasm3"

    def __init__(self, sampler: Any) -> None:
        machine = getattr(sampler, "backend", None)
        machine = machine() if callable(machine) else machine
        self.sampler = sampler
        self.service: Any = getattr(machine, "service", None) or getattr(sampler, "_service", None)
        self.machine = None if getattr(machine, "coupling_map", None) is None else machine
        self.is_simulator = (
            machine is None
            or _comes_from(machine, "qiskit_aer.", "qiskit.providers.basic_provider.")
            or _is_a(machine, "FakeBackendV2", "GenericBackendV2", "BraketLocalBackend")
            or getattr(machine, "simulator", False) is True
        )
        self.is_real = not self.is_simulator

    def limits(self, circuit: Compiled) -> Limits:
        return _IBM

    def shots_run(self, shots: int) -> int:
        """IBM's sampler runs a whole number of twirls, each with the same shots."""
        twirling = getattr(getattr(self.sampler, "options", None), "twirling", None)
        if twirling is None or True not in (twirling.enable_gates, twirling.enable_measure):
            return shots
        twirls, each = twirling.num_randomizations, twirling.shots_per_randomization
        if not isinstance(each, int):
            by_default = max(64, math.ceil(shots / 32))
            each = math.ceil(shots / twirls) if isinstance(twirls, int) else by_default
        return int(each * (twirls if isinstance(twirls, int) else math.ceil(shots / each)))

    def convert(self, circuit: Compiled) -> Any:
        """With its named blocks opened, since a simulator may know only the standard gates."""
        from qiskit.circuit.library import get_standard_gate_name_mapping

        known = {*get_standard_gate_name_mapping(), "barrier"}
        known |= set(getattr(self.machine, "operation_names", ()))
        converted = circuit.to_qiskit()
        while blocks := [
            step.name
            for step in converted.data
            if step.name not in known and step.operation.definition is not None
        ]:
            converted = converted.decompose(list(set(blocks)))
        return converted

    def submit(self, circuits: Sequence[Any], shots: int, tag: str) -> Any:
        with self._tagged(tag):
            return self.sampler.run(list(circuits), shots=shots)

    def _environment(self) -> Any:
        """The options that hold a job's tags, if this is a sampler of IBM's for a real machine."""
        options = getattr(self.sampler, "options", None)
        return getattr(options, "environment", None) if self.is_real else None

    @contextmanager
    def _tagged(self, tag: str) -> Iterator[None]:
        if (environment := self._environment()) is None:
            yield
            return
        own = environment.job_tags
        environment.job_tags = [*(own or []), tag]
        try:
            yield
        finally:
            environment.job_tags = own

    def id_of(self, handle: Any) -> str | None:
        return str(handle.job_id()) if hasattr(handle, "job_id") else None

    def reopen(self, id: str) -> Any:
        if not hasattr(self.service, "job") or getattr(self.service, "is_local", False):
            raise Untraceable
        return self.service.job(id)

    def find(self, tag: str) -> Any:
        if self._environment() is None or not hasattr(self.service, "jobs"):
            raise Untraceable
        return next(iter(self.service.jobs(job_tags=[tag])), None)

    def collect(self, handle: Any) -> list[Counts]:
        return [result.join_data().get_counts() for result in handle.result()]

    def has_failed(self, handle: Any) -> bool:
        status = handle.status()
        return getattr(status, "name", status) in ("ERROR", "CANCELLED")


class _Braket(Provider):
    """Each circuit is one task."""

    dialect = "braket"

    def __init__(self, device: Any) -> None:
        self.device, self.is_remote = device, _is_a(device, "AwsDevice")
        try:
            capabilities = device.properties
        except NotImplementedError:
            # An emulator that was made from JSON does not keep it.
            capabilities = None
        is_wired = hasattr(getattr(capabilities, "paradigm", None), "connectivity")
        self.machine = device if is_wired or capabilities is None else None
        self.is_real = self.is_remote and device.type == "QPU"
        self.is_simulator = not self.is_remote
        self.service = getattr(capabilities, "service", None) if self.is_remote else None

    def limits(self, circuit: Compiled) -> Limits:
        least, most = getattr(self.service, "shotsRange", (1, Limits.most_shots))
        return Limits(least_shots=least, most_shots=most, most_circuits=1)

    def dollars(self, circuits: int, shots: int) -> float | None:
        cost = getattr(self.service, "deviceCost", None)
        if not self.is_real or cost is None or cost.unit != "shot":
            return None
        return float(circuits * (_BRAKET_DOLLARS_A_TASK + cost.price * shots))

    def convert(self, circuit: Compiled) -> Any:
        from braket.circuits import Circuit
        from braket.ir.openqasm import Program

        program = Program(source=circuit.qasm)
        return Circuit.from_ir(program) if _is_a(self.device, "Emulator") else program

    def submit(self, circuits: Sequence[Any], shots: int, tag: str) -> Any:
        tags = {"tags": {"qgibbs": tag}} if self.is_remote else {}
        return self.device.run(circuits[0], shots=shots, **tags)

    def id_of(self, handle: Any) -> str:
        return str(handle.id)

    def reopen(self, id: str) -> Any:
        if not self.is_remote:
            raise Untraceable
        from braket.aws import AwsQuantumTask

        return AwsQuantumTask(id, aws_session=self.device.aws_session)

    def find(self, tag: str) -> Any:
        client = getattr(getattr(self.device, "aws_session", None), "braket_client", None)
        if client is None:
            raise Untraceable
        here = {"name": "deviceArn", "operator": "EQUAL", "values": [self.device.arn]}
        for page in client.get_paginator("search_quantum_tasks").paginate(filters=[here]):
            for task in page["quantumTasks"]:
                if task.get("tags", {}).get("qgibbs") == tag:
                    return self.reopen(task["quantumTaskArn"])
        return None

    def collect(self, handle: Any) -> list[Counts]:
        if (result := handle.result()) is None:
            raise RuntimeError(f"the Braket task {handle.id} gave no result")
        qubits, counts = list(result.measured_qubits), dict(result.measurement_counts)
        return [{"measured_qubits": qubits, "measurement_counts": counts}]

    def has_failed(self, handle: Any) -> bool:
        return handle.metadata()["status"] in ("FAILED", "CANCELLED")
