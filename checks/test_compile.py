"""Exported lookups, samplers and searches, as Qiskit reads them."""

import json
import math
import random
import re

import pytest
from harness import qgibbs
from plain_circuit import evolve, expanded, load, measured, two_qubit_gates
from qiskit import QuantumCircuit

# CX of the best earlier constructions of each shape, and of a Qiskit-built sampler.
LOOKUP_BARS = {
    "16x4": 74,
    "64x4": 251,
    "64x8": 445,
    "256x1": 302,
    "256x8": 1480,
    "1024x1": 938,
    "1024x8": 4978,
}
# The optimizer interleaves a large lookup's Toffolis, which spreads the plain simulator's state
# too far. So that is simulated as it is built, and the proof covers the rest.
MOST_SIMULATED_BITS = 512
SAMPLER_BARS = {"gibbs_small": 8063, "gibbs_medium": 66844}


def compiled(tmp_path, kind, spec, *flags, dialect="qasm2"):
    source, output = tmp_path / "spec.json", tmp_path / "out.qasm"
    source.write_text(json.dumps(spec))
    result = qgibbs("compile", kind, source, "--format", dialect, "-o", output, *flags)
    circuit = load(output)
    assert two_qubit_gates(circuit) == result["cost"]["two_qubit_gates"]
    assert circuit.num_qubits == result["cost"]["qubits"]
    return result, circuit


def assert_looks_up(circuit, spec):
    """Many addresses at once, each with its own amplitude and starting data."""
    bits, values, rng = spec["bits"], spec["values"], random.Random(0)
    width = max(1, (len(values) - 1).bit_length())
    # Each address spreads over all values of the data on its way, so wide tables get a sample.
    addresses = rng.sample(range(len(values)), min(len(values), 2048 >> bits))
    start = {i | rng.getrandbits(bits) << width: 1 + i for i in addresses}
    wanted = {b ^ values[b % (1 << width)] << width: a for b, a in start.items()}
    found = {b: a for b, a in evolve(circuit, start).items() if abs(a) > 1e-6}
    assert found.keys() == wanted.keys()
    phases = [found[basis] / wanted[basis] for basis in wanted]
    assert max(abs(phase - phases[0]) for phase in phases) < 1e-7


def distance_from_gibbs(circuit, spec):
    """The total variation of accepted samples, and the chance of acceptance."""
    assert [register.name for register in circuit.cregs] == ["index", "accept"]
    accepted = {index: p for (index, accept), p in measured(circuit).items() if accept}
    scores = [sum(map(int.__mul__, row, spec["weights"])) * spec["step"] for row in spec["matrix"]]
    ideal = dict(enumerate(math.exp(score - max(scores)) for score in scores))
    success, total = sum(accepted.values()), sum(ideal.values())
    errors = (accepted.get(i, 0) / success - ideal.get(i, 0) / total for i in {*ideal, *accepted})
    return sum(map(abs, errors)) / 2, success


@pytest.mark.parametrize("shape", LOOKUP_BARS)
def test_lookups_beat_the_best_earlier_construction(shared, tmp_path, shape):
    spec = json.loads((shared / f"specs/lookup_{shape}.json").read_text())
    result, circuit = compiled(tmp_path, "lookup", spec)
    assert result["cost"]["two_qubit_gates"] <= LOOKUP_BARS[shape]
    assert result["proof"]["proved"]
    if len(spec["values"]) * spec["bits"] > MOST_SIMULATED_BITS:
        _, circuit = compiled(tmp_path, "lookup", spec, "--level=0", "--method", result["method"])
    assert_looks_up(circuit, spec)


@pytest.mark.parametrize("method", ["unary", "anf", "walsh", "select-swap", "bucket-brigade"])
def test_each_method_looks_up_a_table_of_odd_size(tmp_path, method):
    spec = {"bits": 3, "values": [random.Random(i).getrandbits(3) for i in range(21)]}
    result, circuit = compiled(tmp_path, "lookup", spec, "--method", method, dialect="qasm3")
    assert result["method"] == method
    assert_looks_up(circuit, spec)
    flat = QuantumCircuit(circuit.num_qubits)
    for gate, qubits in expanded(circuit):
        flat.append(gate, qubits)
    assert flat.depth() == result["cost"]["depth"]


@pytest.mark.parametrize("name", SAMPLER_BARS)
def test_samplers_take_a_third_of_the_baseline(shared, tmp_path, name):
    spec = json.loads((shared / f"specs/{name}.json").read_text())
    result, circuit = compiled(tmp_path, "gibbs", spec)
    distance, success = distance_from_gibbs(circuit, spec)
    assert distance <= 0.01 and success == pytest.approx(result["success_probability"])
    assert result["cost"]["two_qubit_gates"] / success <= min(SAMPLER_BARS[name] / 3, 6000)


def random_game(seed, rows):
    rng = random.Random(seed)
    matrix = [[rng.randint(-8, 7) for _ in range(3)] for _ in range(rows)]
    return {"matrix": matrix, "weights": [-3, 5, -2], "step": 0.06}


@pytest.mark.parametrize("flags", [[], ["--sampler", "direct"], ["--max-qubits", "24"]])
@pytest.mark.parametrize("rows", [3, 13])
def test_negative_weights_and_odd_sizes(tmp_path, rows, flags):
    spec = random_game(rows, rows)
    result, circuit = compiled(tmp_path, "gibbs", spec, *flags, dialect="qasm3")
    distance, success = distance_from_gibbs(circuit, spec)
    assert distance <= 0.01 and success == pytest.approx(result["success_probability"])


def test_swapping_the_lookups_in_the_file_swaps_the_distribution(tmp_path):
    first, second = random_game(1, 13), random_game(2, 13)
    # The ceiling and the score's width stay the first table's, so it must span the second's scores.
    first["matrix"][:2] = [[-8, 7, -8], [7, -8, 7]]
    texts = []
    for spec in (first, second):
        compiled(tmp_path, "gibbs", spec)
        texts.append((tmp_path / "out.qasm").read_text())
    definition = re.compile(r"gate (lookup_\d+\w*) [^{]*\{[^}]*\}")
    donors = {match[1]: match[0] for match in definition.finditer(texts[1])}
    grafted, swaps = definition.subn(lambda match: donors[match[1]], texts[0])
    assert swaps >= 3
    (tmp_path / "grafted.qasm").write_text(grafted)
    circuit = load(tmp_path / "grafted.qasm")
    assert distance_from_gibbs(circuit, second)[0] <= 0.01
    assert distance_from_gibbs(circuit, first)[0] > 0.2


@pytest.mark.parametrize(("size", "marked"), [(256, [200]), (50, [0, 7, 49]), (9, [1, 2, 3, 5, 8])])
def test_grover_succeeds_as_often_as_it_says(tmp_path, size, marked):
    result, circuit = compiled(tmp_path, "grover", {"size": size, "marked": marked})
    outcomes = measured(circuit)
    success = sum(outcomes[(item,)] for item in marked)
    assert success > 0.5 and success == pytest.approx(result["success_probability"])
