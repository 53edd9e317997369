"""What a fit buys from a real machine, against stand-ins for the vendors' services."""

import pickle
import signal
import ssl
from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np
import pytest
import qiskit_aer
from braket.emulation.local_emulator import LocalEmulator
from qgibbs import SparseSVC, _purchases, simulate
from qiskit.primitives import BackendSamplerV2
from qiskit_ibm_runtime import SamplerV2
from qiskit_ibm_runtime.fake_provider import FakeManilaV2
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from stand_ins import BraketQpu, BraketService, IbmSampler, IbmService, line_capabilities, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ONE_JOB = {"sampler": "direct", "shots": 100, "max_iter": 1}


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def temporary_runs(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("runs")))


def machine(vendor):
    """A service, and the options that spend freely on it."""
    if vendor == "ibm":
        return (service := IbmService()), {"backend": IbmSampler(service), "max_shots": 10**9}
    service = BraketService(can_search=vendor == "braket")
    return service, {"backend": BraketQpu(service), "budget": 1e9}


def perfect(circuits, shots, token=None):
    return [simulate(circuit, shots) for circuit in circuits]


@pytest.mark.parametrize(
    ("vendor", "limit", "complaint"),
    [
        ("braket", {}, r"needs budget.*3 circuits, 300 shots for \$24\.90"),
        ("braket", {"max_shots": 10**6}, "needs budget"),
        ("braket", {"budget": 24.89}, r"budget=24\.89 allows no more, with nothing spent"),
        ("braket", {"budget": float("nan")}, "budget must be"),
        ("braket", {"budget": 99, "shots": 50}, "at least 100 shots"),
        ("ibm", {}, "needs max_shots.*3 circuits, 300 shots"),
        ("ibm", {"budget": 100}, "states no price"),
    ],
)
def test_nothing_is_bought_without_a_limit_that_allows_it(vendor, limit, complaint, tmp_path):
    service, free = machine(vendor)
    with pytest.raises(ValueError, match=complaint):
        SparseSVC(backend=free["backend"], run=tmp_path, **ONE_JOB | limit).fit(*table(3))
    assert not service.bought
    # The refusal has not tied the folder to its options.
    SparseSVC(run=tmp_path, **ONE_JOB | free | {"shots": 200}).fit(*table(3))


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_run_stops_at_its_budget_and_goes_on_with_a_higher_one(has_folder, tmp_path):
    (service, free), (unbroken, other) = machine("braket"), machine("braket")
    options = {"sampler": "direct", "shots": 100}
    model = SparseSVC(**options, **free | {"budget": 30}, run=tmp_path if has_folder else None)
    with pytest.warns(ConvergenceWarning, match="budget=30 allows no more"):
        model.fit(*table(3))
    assert not model.converged_ and 0 < service.dollars() <= 30
    assert model.report_["backend"]["spent"]["dollars"] == pytest.approx(service.dollars())
    model.set_params(budget=1000).fit(*table(3))
    assert (
        model.converged_ and model.report_ == SparseSVC(**options, **other).fit(*table(3)).report_
    )
    assert service.dollars() == unbroken.dollars()


@pytest.mark.parametrize("vendor", ["braket", "braket without search", "ibm"])
def test_a_run_killed_at_any_point_buys_nothing_twice(vendor, tmp_path, monkeypatch):
    write, (needed, free) = _purchases._write, machine(vendor)
    expected = SparseSVC(**ONE_JOB, **free).fit(*table(3)).report_
    for point in count():
        (service, free), steps = machine(vendor), count()

        def step(event=None, steps=steps, point=point):
            if next(steps) == point:
                raise Killed

        service.on_event = step
        monkeypatch.setattr(_purchases, "_write", lambda *to, at=step: (at(), write(*to), at()))
        options = {**ONE_JOB, **free, "run": tmp_path / str(point)}
        with suppress(Killed):
            SparseSVC(**options).fit(*table(3))
            break
        report = SparseSVC(**options).fit(*table(3)).report_
        if vendor == "braket without search":
            sources = [task.circuits for task in needed.bought.values()]
            for task in service.bought.values():
                sources.remove(task.circuits)
            assert report["backend"]["spent"] == expected["backend"]["spent"]
        else:
            assert len(service.bought) == len(needed.bought) and report == expected
    assert point > 12


@pytest.mark.parametrize("vendor", ["braket", "braket without search", "ibm"])
def test_ctrl_c_during_a_purchase_waits_for_its_id(vendor):
    service, free = machine(vendor)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    service.on_event = lambda event: event == "bought" and signal.raise_signal(signal.SIGINT)
    model = SparseSVC(**ONE_JOB, **free)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*table())
    assert model.fit(*table()).report_["backend"]["accepted_shots"] == 100
    assert len(service.bought) == 1


@pytest.mark.parametrize("vendor", ["braket", "ibm"])
@pytest.mark.parametrize("fault", ["buying", "bought", "poll", "failed"])
def test_after_an_error_only_what_is_missing_is_bought(vendor, fault):
    service, free = machine(vendor)

    def fail(event):
        if event == fault:
            raise ConnectionError
        if fault == "failed":
            service.failed |= set(service.bought)

    service.on_event, model = fail, SparseSVC(**ONE_JOB, **free)
    with pytest.raises((ConnectionError, RuntimeError)):
        model.fit(*table())
    service.on_event = lambda event: None
    account = model.fit(*table()).report_["backend"]
    assert account["accepted_shots"] == 100
    assert len(service.bought) == account["spent"]["submissions"] == 1 + (fault == "failed")


def test_a_second_fit_in_the_same_folder_buys_nothing(tmp_path):
    service, free = machine("braket")
    options = {**ONE_JOB, **free, "run": tmp_path}

    def intrude(event):
        with pytest.raises(OSError, match="another run is using it"):
            SparseSVC(**options).fit(*table())

    service.on_event = intrude
    SparseSVC(**options).fit(*table())
    assert len(service.bought) == 1


def test_jobs_are_split_to_the_vendors_limits():
    service, free = machine("braket")
    model = SparseSVC(**ONE_JOB | free | {"shots": 5001}).fit(*table())
    assert sorted(task.shots for task in service.bought.values()) == [2500, 2501]
    assert model.report_["backend"]["accepted_shots"] == 5001

    service, free = machine("ibm")
    SparseSVC(**ONE_JOB | free | {"shots": 4_000_000}).fit(*table(3))
    assert sorted(len(job.circuits) for job in service.bought.values()) == [1, 2]

    calls = []

    def nexus(circuits, shots):
        calls.append((len(circuits), shots))
        return [{0: shots}] * len(circuits)

    on_h2 = partial(SparseSVC, backend=nexus, device="quantinuum-h2", max_iter=1)
    on_h2(sampler="direct", shots=20_000).fit(*table())
    assert calls == [(1, 10_000)] * 2
    X = np.repeat(np.random.default_rng(0).normal(size=(310, 2)), 3, axis=0)
    on_h2(sampler="direct", alpha=1e-6, epsilon=1e-6).fit(X, np.arange(930) // 3)
    assert max(circuits for circuits, _ in calls) == 300


def test_twirled_shots_are_accepted_and_count_towards_the_limit():
    sampler = SamplerV2(mode=FakeManilaV2())
    sampler.options.twirling.enable_measure = True
    model = SparseSVC(backend=sampler, **ONE_JOB | {"shots": 1000})
    account = model.fit(*table()).report_["backend"]
    assert account["shots"] == account["spent"]["shots"] == 1024
    with pytest.raises(ValueError, match="1,024 shots"):
        model.set_params(max_shots=1000).fit(*table())


def test_aer_and_brakets_emulator_are_backends():
    aer, line = qiskit_aer.AerSimulator(), line_capabilities()
    for options in [
        {"backend": qiskit_aer.primitives.SamplerV2()},
        {"backend": BackendSamplerV2(backend=aer)},
        {"backend": SamplerV2(mode=aer)},
        {"backend": LocalEmulator.from_device_properties(line)},
        {"backend": LocalEmulator.from_json(line.json()), "device": line.json()},
    ]:
        account = SparseSVC(max_iter=1, **options).fit(*table()).report_["backend"]
        assert account["better_than_guessing"] and "no amplification" in account["description"]


def test_a_live_backend_is_shared_by_clones_and_left_out_of_pickles():
    (service, free), (X, y) = machine("braket"), table()
    service.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    live = clone(SparseSVC(device=free["backend"], **free, **ONE_JOB))
    assert live.backend is free["backend"]
    for model in live, SparseSVC(backend=partial(perfect, token="made-up-token"), **ONE_JOB):
        stored = pickle.dumps(model.fit(X, y))
        loaded = pickle.loads(stored)
        assert b"made-up-token" not in stored and loaded.backend is None
        assert list(loaded.predict(X)) == list(model.predict(X))
        with pytest.raises(ValueError, match="holds no backend"):
            clone(loaded).fit(X, y)
        assert loaded.set_params(backend=model.backend).fit(X, y).report_ == model.report_
