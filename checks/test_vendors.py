"""Devices as their vendors describe them, and our files against the vendors' own validators."""

import itertools
import json
import random
import subprocess
from functools import cache
from types import SimpleNamespace

import pytest
from braket.circuits import Circuit
from braket.default_simulator.openqasm.interpreter import Interpreter
from braket.device_schema.iqm import IqmDeviceCapabilities
from braket.emulation.local_emulator import LocalEmulator
from braket.emulation.pass_manager import EmulatorValidationError
from harness import BINARY, ROOT, qgibbs
from ibm_files import fake_backend, folder_of
from pytket.backends.backendresult import BackendResult
from pytket.qasm import circuit_from_qasm_str
from pytket.utils.outcomearray import OutcomeArray
from qgibbs import optimize
from qgibbs._devices import resolve
from qiskit import qasm2, qasm3
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

GHZ = ROOT / "fixtures/devices/ghz6.qasm"
BUILT_IN = {
    "iqm_garnet": "iqm-garnet",
    "rigetti": "rigetti-cepheus",
    "ionq_forte_enterprise": "ionq-forte",
}


def capabilities(shared, name):
    return shared / "devices" / f"{name}_device_capabilities.json"


@pytest.mark.parametrize("name", BUILT_IN)
def test_brakets_emulator_accepts_our_files(name, shared, tmp_path):
    path, out = capabilities(shared, name), tmp_path / "out.qasm"
    emulator = LocalEmulator.from_json(path.read_text())
    commands = [("optimize", GHZ), ("compile", "gibbs", "circuits/devices/gibbs.json")]
    for device, command in itertools.product([path, BUILT_IN[name]], commands):
        qgibbs(*command, "--device", device, "-o", out)
        emulator.validate(Circuit.from_ir(out.read_text()))
    # The emulator does refuse gates that the device lacks.
    with pytest.raises(EmulatorValidationError, match="not a native gate"):
        emulator.validate(Circuit().add_verbatim_box(Circuit().h(1)))


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_devices_have_the_live_machines_couplers(name, shared, tmp_path):
    qgibbs("devices", BUILT_IN[name], "-o", tmp_path / "device.json")
    ours = json.loads((tmp_path / "device.json").read_text())
    graph = json.loads(capabilities(shared, name).read_text())["paradigm"]["connectivity"]
    listed = {
        frozenset((int(a), int(b)))
        for a in graph["connectivityGraph"]
        for b in graph["connectivityGraph"][a]
    }
    alive = [pair for pair in ours["couplers"] if set(pair).isdisjoint(ours["dead_qubits"])]
    assert set(map(frozenset, alive)) == listed


def test_a_braket_device_and_its_path_name_the_same_machine(shared):
    path = capabilities(shared, "iqm_garnet")
    device = SimpleNamespace(properties=IqmDeviceCapabilities.parse_raw(path.read_text()))
    assert (
        optimize(GHZ.read_text(), device=device).qasm == optimize(GHZ.read_text(), device=path).qasm
    )


def test_a_target_gives_what_ibms_files_give(tmp_path):
    (tmp_path / "target.json").write_text(resolve(fake_backend("fez")))
    from_target = qgibbs("devices", tmp_path / "target.json")
    from_files = qgibbs("devices", folder_of("fez"))
    for key in ["usable_qubits", "couplers", "dead_couplers", "gates", "two_qubit_error"]:
        assert from_target[key] == from_files[key]


def test_any_target_is_obeyed():
    one_way = [[1, 0], [1, 2], [3, 2], [3, 4], [5, 4]]
    target = GenericBackendV2(7, coupling_map=one_way + [[6, 5]], seed=0).target
    assert is_isa_circuit(optimize(GHZ.read_text(), device=target).to_qiskit(), target) == ""
    with pytest.raises(TypeError, match="device must be"):
        optimize(GHZ.read_text(), device=7)


def test_pytkets_own_forms_of_a_result_are_read(tmp_path):
    file = ROOT / "fixtures/devices/tk_order.qasm"
    bits = sorted(circuit_from_qasm_str(file.read_text()).bits, key=str, reverse=True)
    shot = [int(str(bit) != "index[0]") for bit in bits]
    result = BackendResult(c_bits=bits, shots=OutcomeArray.from_readouts([shot] * 5))
    tuples = {str(key): int(count) for key, count in result.get_counts().items()}
    for saved in [result.to_dict(), tuples]:
        (tmp_path / "result.json").write_text(json.dumps(saved))
        (sample,) = qgibbs("results", file, tmp_path / "result.json")["samples"]
        assert (sample["values"], sample["count"]) == ({"index": 2}, 5)


DEVICES = [None, "ibm-fez", "iqm-garnet", "rigetti-cepheus", "ionq-forte", "quantinuum-h2"]
FLAGS = {
    "--device": DEVICES,
    "--format": [None, "qasm2", "qasm3", "braket", "quantinuum"],
    "--dynamic": [None, True],
}
SAMPLERS = {"--sampler": ["oracle", "direct"]}
TINY_RUN = ["--max-iterations", 1, "--engine", "emulated", "--emit-circuits"]
COMMANDS = {
    "optimize": (["optimize", "@/in.qasm", "-o", "@/out.qasm"], {"--level": [0, 1, 2, 3]}),
    "lookup": (["compile", "lookup", "@/lookup.json", "-o", "@/out.qasm"], {}),
    "gibbs": (["compile", "gibbs", "circuits/devices/gibbs.json", "-o", "@/out.qasm"], SAMPLERS),
    "grover": (["compile", "grover", "@/grover.json", "-o", "@/out.qasm"], {}),
    "search": (
        ["compile", "search", "circuits/search.csv", "--target", "y", "-o", "@/out.qasm"],
        {},
    ),
    "qaoa": (["compile", "qaoa", "fixtures/annealing/small.coo", "-o", "@/out.qasm"], {}),
    "train": (["train", "@/table.csv", "--target", "y", *TINY_RUN, "@/run"], SAMPLERS),
    "solve": (["solve", "@/game.csv", "--sampler", "direct", *TINY_RUN, "@/run"], {}),
}
INPUTS = {
    "in.qasm": 'OPENQASM 3.0; include "stdgates.inc"; qubit[3] q; bit[2] c; h q[0:1];'
    "ccx q[0], q[1], q[2]; t q[2]; ccx q[0], q[1], q[2]; c = measure q[0:1];",
    "lookup.json": '{"bits": 1, "values": [0, 1, 1, 1]}',
    "grover.json": '{"size": 8, "marked": [5]}',
    "table.csv": "a,y\n1,0\n2,1\n",
    "game.csv": "3,-1\n-2,1\n",
}


def covering(flags, rng):
    """Settings of `flags` among which every value of one meets every value of each other."""
    settings = [
        tuple(zip(flags, values, strict=True)) for values in itertools.product(*flags.values())
    ]
    rng.shuffle(settings)
    unmet = {pair for setting in settings for pair in itertools.combinations(setting, 2)}
    while unmet:
        best = max(
            settings, key=lambda setting: len(unmet & set(itertools.combinations(setting, 2)))
        )
        unmet -= set(itertools.combinations(best, 2))
        yield dict(best)


@cache
def load(text):
    """Reads a file with the reader of its dialect's vendor."""
    if "hqslib1.inc" in text:
        circuit_from_qasm_str(text)
    elif "qelib1.inc" in text:
        qasm2.loads(text, strict=True)
    elif "stdgates.inc" in text:
        qasm3.loads(text)
    else:
        Interpreter().build_circuit(text)


@pytest.mark.parametrize("name", COMMANDS)
def test_all_pairs_of_flags_give_a_file_that_loads_or_a_reason(name, tmp_path):
    for file, text in INPUTS.items():
        (tmp_path / file).write_text(text)
    words, own_flags = COMMANDS[name]
    written = 0
    for setting in covering(FLAGS | own_flags, random.Random(0)):
        command = [str(word).replace("@", str(tmp_path)) for word in words]
        for flag, value in setting.items():
            command += [] if value is None else [flag] if value is True else [flag, str(value)]
        done = subprocess.run(
            [BINARY, *command], capture_output=True, text=True, cwd=ROOT, check=False
        )
        if done.returncode == 0:
            load(
                (
                    tmp_path / ("run/circuit_000000.qasm" if "@/run" in words else "out.qasm")
                ).read_text()
            )
            written += 1
        else:
            assert done.returncode == 1 and "error: " in done.stderr, (command, done.stderr)
            # Only a device or a dialect that lacks something may be refused.
            assert setting["--dynamic"] or setting["--device"] and setting["--format"], command
    assert written >= 10
