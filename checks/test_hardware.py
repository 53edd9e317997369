"""Training runs whose jobs go to the vendors' local simulators."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import qiskit_aer.primitives
from braket.devices import LocalSimulator
from braket.ir.openqasm import Program
from harness import ROOT, qgibbs
from pytket import OpType
from pytket.backends.backendresult import BackendResult
from pytket.utils.outcomearray import OutcomeArray
from qgibbs import SparseSVC, simulate
from qgibbs.backends import JobPending
from qiskit import qasm3
from qiskit.primitives import StatevectorSampler
from qiskit_ibm_runtime.utils.utils import is_isa_circuit
from sklearn.base import clone
from sparse_svm import optimum, signed_features
from test_devices import noise_on

CANCER = ROOT / "fixtures/breast_cancer.csv"
EXAMPLE, _IBM, _BRAKET, NEXUS = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/hardware.md").read_text(), re.DOTALL
)


def table(name, target):
    rows = pd.read_csv(ROOT / "fixtures" / name)
    return rows.drop(columns=target), rows[target]


def perfect(circuits, shots):
    return [simulate(circuit, shots) for circuit in circuits]


def assert_certified(report, gap=0.001):
    best = optimum(signed_features(CANCER), report["lambda"])
    assert report["lower_bound"] - 1e-7 <= best <= report["objective"] + 1e-7
    assert report["gap"] <= gap


def assert_beats_guessing_twice(report):
    assert_certified(report)
    account = report["backend"]
    assert account["jobs"] <= 25 and account["hit_rate"] > 2 * account["guess_rate"]


class NoiseOfUsedQubits:
    """Aer's sampler for a fake backend, without the ten seconds a job of modelling idle qubits."""

    def __init__(self, backend, seed):
        self.target = backend.target

    def run(self, pubs, **options):
        (circuit,) = (pub.circuit for pub in pubs)
        assert is_isa_circuit(circuit, self.target) == ""
        used = {circuit.find_bit(qubit).index for gate in circuit.data for qubit in gate.qubits}
        noise = {"backend_options": {"noise_model": noise_on(used, self.target)}}
        return qiskit_aer.primitives.SamplerV2(seed=1, options=noise).run(pubs, **options)


def test_the_worked_example_runs_on_fezs_noise(tmp_path, monkeypatch):
    monkeypatch.setattr(qiskit_aer.primitives.SamplerV2, "from_backend", NoiseOfUsedQubits)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")
    exec(EXAMPLE, names := {})
    report = names["model"].report_
    assert_beats_guessing_twice(report)
    assert report["backend"]["hit_rate"] < 1
    gates = [qasm3.load(file).num_nonlocal_gates() for file in tmp_path.glob("*/job_*/*.qasm")]
    assert report["cost"]["two_qubit_gates"] == 500 * sum(gates)


def test_brakets_simulator_answers_through_files(tmp_path):
    flags = "--sampler", "direct", "--device", "iqm-garnet", "--shots", 200, "--engine", "external"
    command = "train", CANCER, "--target", "diagnosis", *flags, "--run", tmp_path
    while (report := qgibbs(*command))["status"] == "waiting":
        for entry in report["pending"]:
            program = Program(source=Path(entry["circuit"]).read_text())
            result = LocalSimulator().run(program, shots=entry["shots"]).result()
            Path(entry["counts"]).write_text(json.dumps(result.measurement_counts))
    assert_beats_guessing_twice(report)


@pytest.mark.parametrize(
    ("backend", "device"),
    [(LocalSimulator, None), (LocalSimulator, "iqm-garnet"), (StatevectorSampler, None)],
)
def test_the_oracle_sampler_runs_on_each_kind_of_backend(backend, device):
    model = clone(SparseSVC(backend=backend(), device=device)).fit(*table("toy.csv", "y"))
    assert model.converged_ and model.report_["backend"]["better_than_guessing"]


def test_the_nexus_lines_give_counts_that_are_read(monkeypatch):
    """Against a stand-in for the service, which answers with pytket's own result type."""

    def execute(programs, n_shots, backend_config, name, project, timeout):
        from pytket.qasm import circuit_to_qasm_str

        for circuit, shots in zip(programs, n_shots, strict=True):
            native = {OpType.PhasedX, OpType.Rz, OpType.ZZPhase, OpType.Barrier, OpType.Measure}
            assert {command.op.type for command in circuit.get_commands()} <= native
            counts = simulate(circuit_to_qasm_str(circuit, header="hqslib1"), shots)
            rows = [list(map(int, bits[::-1])) for bits, n in counts.items() for _ in range(n)]
            yield BackendResult(c_bits=circuit.bits, shots=OutcomeArray.from_readouts(rows))

    service = SimpleNamespace(
        projects=SimpleNamespace(get_or_create=str),
        circuits=SimpleNamespace(upload=lambda circuit, project, name: circuit),
        QuantinuumConfig=dict,
        execute=execute,
    )
    monkeypatch.setitem(sys.modules, "qnexus", service)
    exec(NEXUS, names := {})
    model = SparseSVC(device=names["device"], backend=names["backend"]).fit(*table("toy.csv", "y"))
    assert model.converged_ and model.report_["backend"]["better_than_guessing"]


def test_random_bits_get_the_warning_and_a_true_bound():
    rng = np.random.default_rng(0)

    def coins(circuits, shots):
        return [dict(enumerate(rng.multinomial(shots, [1 / 32] * 32))) for _ in circuits]

    with pytest.warns(UserWarning, match="no better than guessing"):
        model = SparseSVC(sampler="direct", backend=coins).fit(*table(CANCER, "diagnosis"))
    assert_certified(model.report_, gap=1)


@pytest.mark.parametrize("has_folder", [True, False])
@pytest.mark.parametrize("fault", [ConnectionError("lost"), [{"00000": 3}], []])
def test_a_failed_job_loses_no_finished_one(has_folder, fault, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    data, calls = table(CANCER, "diagnosis"), []

    def flaky(circuits, shots):
        calls.append(circuits)
        if len(calls) != 3:
            return perfect(circuits, shots)
        if isinstance(fault, Exception):
            raise fault
        return fault

    model = SparseSVC(sampler="direct", backend=flaky, run=tmp_path / "run" if has_folder else None)
    with pytest.raises((ConnectionError, ValueError)) as failure:
        model.fit(*data)
    (folder,) = tmp_path.iterdir()
    assert str(folder) in failure.value.__notes__[-1]
    model.set_params(run=folder).fit(*data)
    assert len(calls) == model.report_["backend"]["jobs"] + 1
    assert model.report_ == SparseSVC(sampler="direct", backend=perfect).fit(*data).report_
    assert list(tmp_path.iterdir()) == [folder]


def test_an_unseeded_run_goes_on_with_its_own_seed(tmp_path):
    data, calls = table(CANCER, "diagnosis"), []

    def flaky(circuits, shots):
        calls.append(shots)
        if len(calls) == 2:
            raise ConnectionError
        return perfect(circuits, shots)

    model = SparseSVC(sampler="direct", backend=flaky, run=tmp_path, shots=1e3, random_state=None)
    with pytest.raises(ConnectionError):
        model.fit(*data)
    assert calls == [1000] * 2
    assert model.fit(*data).report_["backend"]["jobs"] == len(calls) - 1


def test_a_backend_of_another_vendor_is_warned_of_in_the_estimators_terms():
    with pytest.warns(UserWarning, match="takes the .* dialect, not"):
        SparseSVC(backend=LocalSimulator(), device="line:12").fit(*table("toy.csv", "y"))


def test_a_fit_without_a_backend_waits_for_files(tmp_path):
    model, data = SparseSVC(engine="external", run=tmp_path), table("iris.csv", "species")
    for _ in range(20):
        try:
            model.fit(*data)
            break
        except JobPending as job:
            for entry in job.pending:
                counts = simulate(Path(entry["circuit"]).read_text(), entry["shots"])
                Path(entry["counts"]).write_text(json.dumps(counts))
    assert model.converged_ and model.coef_.shape == (3, 4)


def test_options_are_named_as_python_spells_them():
    data = table("toy.csv", "y")
    assert SparseSVC(engine="noisy", device="fez", shots=300).fit(*data).converged_
    for options, complaint in [
        (dict(engine="noisy"), "engine='noisy' needs device"),
        (dict(backend=perfect, engine="gates"), "engine cannot be 'gates'"),
        (dict(backend=perfect, solver="saddle"), "solver='corrective'"),
        (dict(backend="fez"), "backend must be"),
        (dict(backend=perfect, shots=2.5), "^shots must be a whole number, not 2.5"),
    ]:
        with pytest.raises((ValueError, TypeError), match=complaint):
            SparseSVC(**options).fit(*data)
