"""Amazon Braket and IBM's service as local stand-ins, made of the SDKs' own classes.

Nothing here has a client or a token. A service keeps what was bought, and calls `on_event` before
and after each purchase and before each poll, where a test may fail or stop the run.
"""

import re
from types import SimpleNamespace

import numpy as np
from braket.aws import AwsDevice, AwsQuantumTask
from braket.device_schema.ionq import IonqDeviceCapabilities
from braket.device_schema.iqm import IqmDeviceCapabilities
from braket.ir.openqasm import Program
from braket.task_result import GateModelTaskResult
from qgibbs import simulate
from qiskit.primitives import BaseSamplerV2, StatevectorSampler
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_ibm_runtime import SamplerV2


def table(classes=2, features=4):
    """Noise, with each class shifted along one feature."""
    X, y = np.random.default_rng(0).normal(size=(24, features)), np.arange(24) % classes
    X[np.arange(24), y] += 2
    return X, y


def _capabilities(gates, shots, price):
    kind = "braket.ir.openqasm.program"
    sample = {"name": "Sample", "observables": ["z"], "minShots": 1, "maxShots": 20000}
    action = {"actionType": kind, "version": ["1"], "supportedPragmas": ["verbatim"]}
    action |= {"supportedOperations": gates, "supportedResultTypes": [sample]}
    cost = {"price": price, "unit": "shot"}
    service = {"executionWindows": [], "shotsRange": shots, "deviceCost": cost}
    return {"service": service, "action": {kind: action}, "deviceParameters": {}}


def forte_capabilities():
    """Forte's gates, range of shots and price."""
    gates, wiring = ["GPI", "GPI2", "ZZ"], {"fullyConnected": True, "connectivityGraph": {}}
    paradigm = {"qubitCount": 36, "nativeGateSet": gates, "connectivity": wiring}
    return IonqDeviceCapabilities(**_capabilities(gates, [100, 5000], 0.08), paradigm=paradigm)


def line_capabilities():
    """Five of IQM's qubits in a line, numbered from 1, with a made-up calibration."""

    def fidelity(kind, value):
        return {"fidelityType": {"name": kind}, "fidelity": value}

    time, gates = {"value": 1e-4, "unit": "S"}, ["cz", "prx"]
    figures = [fidelity("RANDOMIZED_BENCHMARKING", 0.9995), fidelity("READOUT", 0.99)]
    pair = [{"gateName": "CZ", **fidelity("RANDOMIZED_BENCHMARKING", 0.996)}]
    graph = {str(q): [str(n) for n in (q - 1, q + 1) if 1 <= n <= 5] for q in range(1, 6)}
    wiring = {"fullyConnected": False, "connectivityGraph": graph}
    qubit = {"T1": time, "T2": time, "oneQubitFidelity": figures}
    return IqmDeviceCapabilities(
        **_capabilities(gates, [1, 20000], 0.0),
        paradigm={"qubitCount": 5, "nativeGateSet": gates, "connectivity": wiring},
        standardized={
            "oneQubitProperties": dict.fromkeys(graph, qubit),
            "twoQubitProperties": {
                f"{q}-{q + 1}": {"twoQubitGateFidelity": pair} for q in range(1, 5)
            },
        },
    )


class Service:
    def __init__(self):
        self.bought, self.failed, self.on_event = {}, set(), lambda event: None

    def buy(self, name, circuits, shots, tags):
        self.on_event("buying")
        self.bought[name] = SimpleNamespace(circuits=circuits, shots=shots, tags=tags)
        self.on_event("bought")

    def status(self, name):
        self.on_event("poll")
        return "failed" if name in self.failed else "done"


class BraketService(Service):
    """In place of an AwsSession."""

    region = "us-east-1"

    def __init__(self, can_search=True):
        super().__init__()
        pages = SimpleNamespace(paginate=self._pages)
        self.braket_client = SimpleNamespace(get_paginator=lambda _: pages) if can_search else None

    def _pages(self, filters):
        for arn, task in self.bought.items():
            yield {"quantumTasks": [{"quantumTaskArn": arn, "tags": task.tags}]}

    def dollars(self):
        return sum(0.30 + 0.08 * task.shots for task in self.bought.values())

    def get_quantum_task(self, arn):
        status = "FAILED" if self.status(arn) == "failed" else "COMPLETED"
        place = {"outputS3Bucket": "none", "outputS3Directory": arn}
        place["actionMetadata"] = {"actionType": "braket.ir.openqasm.program"}
        return {"quantumTaskArn": arn, "status": status, "shots": self.bought[arn].shots, **place}

    def retrieve_s3_object_body(self, _bucket, key):
        arn = key.removesuffix("/results.json")
        (source,), shots = self.bought[arn].circuits, self.bought[arn].shots
        found = re.findall(r"\[(\d+)\] = measure \$(\d+)", source)
        read = sorted((int(bit), int(qubit)) for bit, qubit in found)
        outcomes = (bits for bits, n in simulate(source, shots).items() for _ in range(n))
        return GateModelTaskResult(
            measurements=[[int(bits[-1 - bit]) for bit, _ in read] for bits in outcomes],
            measuredQubits=[qubit for _, qubit in read],
            taskMetadata={"id": arn, "shots": shots, "deviceId": "made-up"},
            additionalMetadata={"action": Program(source=source)},
        ).json()


class BraketQpu(AwsDevice):
    def __init__(self, service):
        self._name, self._type, self._arn = "Forte 1", "QPU", "arn:aws:braket:::device/qpu/made-up"
        self._properties, self._aws_session = forte_capabilities(), service

    def run(self, program, *, shots, tags):
        assert 100 <= shots <= 5000
        service = self._aws_session
        arn = f"arn:aws:braket:us-east-1:000000000000:quantum-task/{len(service.bought)}"
        service.buy(arn, [program.source], shots, tags)
        return AwsQuantumTask(arn, aws_session=service, quiet=True)


class IbmService(Service):
    """In place of a QiskitRuntimeService. It answers with at most 2,000 shots of a circuit."""

    def job(self, name):
        job = self.bought[name]

        def result():
            if self.status(name) == "failed":
                raise RuntimeError("the job failed")
            return StatevectorSampler(seed=0).run(job.circuits, shots=min(job.shots, 2000)).result()

        def status():
            return "ERROR" if name in self.failed else "DONE"

        return SimpleNamespace(job_id=lambda: name, result=result, status=status)

    def jobs(self, job_tags):
        return [self.job(name) for name, job in self.bought.items() if job_tags[0] in job.tags]


class IbmSampler(BaseSamplerV2):
    """On a machine that is not known to be a simulator."""

    def __init__(self, service):
        model = GenericBackendV2(3, ["rz", "sx", "x", "cz"], seed=0)
        self.options, self.service = SamplerV2(mode=model).options, service
        self.backend = SimpleNamespace(
            name="made-up", target=model.target, coupling_map=model.coupling_map, service=service
        )

    def run(self, pubs, *, shots=None):
        assert len(pubs) * shots <= 10**7
        name = f"job-{len(self.service.bought)}"
        self.service.buy(name, pubs, shots, self.options.environment.job_tags)
        return self.service.job(name)
