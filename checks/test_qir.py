"""QIR files, read by PyQIR, run by the QIR Alliance's runner and validated by Quantinuum's tool."""

import json
from collections import Counter

import pyqir
import pytest
import qir_qis
import qirrunner
from harness import ROOT, qgibbs

SHOTS = 600
HEAD = 'OPENQASM 3; include "stdgates.inc"; qubit[4] q; bit[3] c; bit[3] d;'
START = "ry(1.1) q[0]; h q[1]; ry(2) q[2]; c = measure q[0:2];"
GATES = """U(1, 2, 3) q[0]; sx q[1]; ecr q[0], q[1]; swap q[1], q[2]; p(0.7) q[2]; y q[3]; t q[0];
    ccx q[2], q[0], q[3]; inv @ sx q[2]; sdg q[0]; h q[0]; c = measure q[0:2];"""
SOURCES = {
    "base": GATES + "d[1] = measure q[3];",
    "measured twice": GATES + "h q[1]; d = measure q[{3, 1, 0}];",
    "feedback": START + "reset q[0]; if (c == 5) x q[3]; else h q[0]; d = measure q[{0, 1, 3}];",
    "measured in an arm": START + "if (c[0]) { d[0] = measure q[1]; if (!c[2]) c[1] = 0; }",
    "logic": START + "if (c[0] ^ c[1] || !c[2]) x q[3]; d[2] = measure q[3]; d[0] = c[0] & c[1];",
    "sums": START + "int[8] v = int[3](c) * 3 - 2; d = v / uint[2](c[1:2]) + v % 3;",
    "shifts": START + "uint[8] v = 201; v = v >> uint[3](c); if (v < 40) d = v << uint[1](c[0]);",
}


def outcomes(path, widths):
    """The runner's frequencies, by the labels' registers and places, as qgibbs prints them."""
    handler, found = qirrunner.OutputHandler(), Counter()
    qirrunner.run(str(path), shots=SHOTS, rng_seed=1, output_fn=handler.handle)
    for shot in handler.get_output().split("START")[1:]:
        fields = [line.split("\t") for line in shot.splitlines() if line.startswith("OUTPUT")]
        ones = {row[3] for row in fields if row[1] != "ARRAY" and row[2] in ("1", "true")}
        labels = [f"{name}[{at}]" for name, size in widths.items() for at in range(size)]
        found["".join("01"[label in ones] for label in reversed(labels))] += 1
    return found


def assert_runs_like(path, source, widths):
    expected = qgibbs("simulate", source, "--probabilities")["probabilities"]
    found = outcomes(path, widths)
    assert all(expected.get(bits, 0) > 1e-9 for bits in found), found
    for bits, chance in expected.items():
        assert found[bits] / SHOTS == pytest.approx(chance, abs=4.5 * (chance / SHOTS) ** 0.5)
    return found


def profile_of(path):
    module = pyqir.Module.from_ir(pyqir.Context(), path.read_text())
    assert module.verify() is None
    entry = next(filter(pyqir.is_entry_point, module.functions))
    return entry.attributes.func["qir_profiles"].string_value


def assert_quantinuum_takes(path):
    bitcode = qir_qis.qir_ll_to_bc(path.read_text())
    qir_qis.validate_qir(bitcode)
    assert qir_qis.qir_to_qis(bitcode, opt_level=0, target="native")


@pytest.mark.parametrize("name", SOURCES)
def test_the_runner_gives_our_simulators_outcomes(name, tmp_path):
    source, path = tmp_path / "in.qasm", tmp_path / "out.ll"
    source.write_text(HEAD + SOURCES[name])
    qgibbs("optimize", source, "--level", 0, "--format", "qir", "-o", path)
    assert profile_of(path) == ("base_profile" if name == "base" else "adaptive_profile")
    assert_runs_like(path, source, {"c": 3, "d": 3})
    assert_quantinuum_takes(path)


@pytest.mark.parametrize("device", ["quantinuum-helios", "ionq-forte", "line:4:ibm-ecr"])
def test_a_file_for_a_device_has_the_gates_that_are_reported(device, tmp_path):
    source, path, counts = tmp_path / "in.qasm", tmp_path / "out.ll", tmp_path / "counts.json"
    source.write_text(HEAD + SOURCES["base"])
    as_qir = [] if "helios" in device else ["--format", "qir"]
    cost = qgibbs("optimize", source, "--device", device, *as_qir, "-o", path)["after"]
    calls = [line for line in path.read_text().splitlines() if line.startswith("  call")]
    assert sum(line.count("%Qubit* inttoptr") == 2 for line in calls) == cost["two_qubit_gates"]
    counts.write_text(json.dumps(assert_runs_like(path, source, {"c": 3, "d": 3})))
    assert qgibbs("results", path, counts)["hellinger_fidelity"] > 0.98
    assert_quantinuum_takes(path)


def test_a_dynamic_search_finds_its_item(tmp_path):
    spec, path = tmp_path / "spec.json", tmp_path / "out.ll"
    spec.write_text('{"size": 32, "marked": [19]}')
    qgibbs("compile", "grover", spec, "--dynamic", "--format", "qir", "-o", path)
    assert profile_of(path) == "adaptive_profile"
    assert outcomes(path, {"index": 5})["10011"] > 0.98 * SHOTS
    assert_quantinuum_takes(path)


def test_an_emitted_run_is_in_qir(tmp_path):
    table = ROOT / "circuits/search.csv"
    options = ["--target", "y", "--format", "qir", "--emit-circuits", tmp_path / "run"]
    qgibbs("train", table, *options)
    entries = json.loads((tmp_path / "run/manifest.json").read_text())["circuits"]
    path = tmp_path / "run" / entries[0]["file"]
    assert path.suffix == ".ll" and profile_of(path) == "base_profile"
    assert qgibbs("count", path)["cost"]["two_qubit_gates"] == entries[0]["two_qubit_gates"]
