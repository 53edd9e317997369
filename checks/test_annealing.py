"""Model files, samplers and embeddings against dimod and Ocean."""

import json

import dimod
import networkx as nx
import numpy as np
import pytest
from dimod.serialization import coo
from dwave.embedding import is_valid_embedding, unembed_sampleset, verify_embedding
from dwave.embedding.chain_strength import uniform_torque_compensation
from dwave.graphs import pegasus_graph, zephyr_graph
from dwave.system.testing import MockDWaveSampler
from harness import qgibbs
from scipy.integrate import solve_ivp

CANCER = ("select", "fixtures/breast_cancer.csv", "--target", "diagnosis")


def save(thing, path, **options):
    path.write_text(json.dumps(thing.to_serializable(**options)))
    return path


def load(path, kind=dimod.BQM):
    return kind.from_serializable(json.loads(path.read_text()))


def test_dimod_loads_every_format_with_the_same_energies(tmp_path):
    for form in ["bqm-json", "ising-json", "bqm", "coo", "lp"]:
        qgibbs(*CANCER, "-k", 4, "--format", form, "-o", tmp_path / form)
    model = load(tmp_path / "bqm-json")
    names = list(model.variables)
    states = np.random.default_rng(0).integers(0, 2, (50, len(names)))
    plain = coo.loads((tmp_path / "coo").read_text())
    lp = dimod.lp.load(str(tmp_path / "lp")).objective
    for energies in [
        load(tmp_path / "ising-json").energies((2 * states - 1, names)),
        dimod.BQM.from_file((tmp_path / "bqm").read_bytes()).energies((states, names)),
        plain.energies((states, range(len(names)))) + model.offset,
        lp.energies((states, list(lp.variables))),
    ]:
        assert energies == pytest.approx(model.energies((states, names)), abs=1e-9)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_our_energies_are_dimods_in_both_directions(tmp_path, vartype):
    model = dimod.generators.gnp_random_bqm(40, 0.3, vartype, random_state=1)
    model.relabel_variables({0: "größe", 1: (4, "k")})
    (tmp_path / "m.bqm").write_bytes(model.to_file().read())
    out = tmp_path / "out.json"
    for path, packed in [(save(model, tmp_path / "m.json"), True), (tmp_path / "m.bqm", False)]:
        theirs = dimod.RandomSampler().sample(model, num_reads=30, seed=0)
        qgibbs("decode", path, save(theirs, tmp_path / "s.json", pack_samples=packed), "-o", out)
        assert load(out, dimod.SampleSet).record.energy == pytest.approx(
            sorted(theirs.record.energy)
        )
        flags = [] if packed else ["--unpacked"]
        qgibbs("anneal", path, "--sampler", "sa", "--sweeps", 3, "-o", out, *flags)
        ours = load(out, dimod.SampleSet)
        assert ours.record.energy == pytest.approx(model.energies(ours))


def test_evolution_and_gap_match_dense_linear_algebra(tmp_path):
    model = dimod.generators.uniform(5, "SPIN", low=-1, high=1, seed=3)
    found = qgibbs("anneal", save(model, tmp_path / "m.json"), "--sampler", "adiabatic")
    index = np.arange(32)
    spins = 2 * (index[:, None] >> np.arange(5) & 1) - 1
    final = np.diag(model.energies((spins, range(5)))) / found["energy_unit"]
    driver = -1.0 * (np.bitwise_count(index[:, None] ^ index) == 1)

    def hamiltonian(s):
        return s * driver + (1 - s) * final

    start = np.full(32, 32**-0.5, complex)
    path = solve_ivp(
        lambda t, y: -1j * hamiltonian(1 - t / 20) @ y, (0, 20), start, rtol=1e-9, atol=1e-11
    )
    chance = abs(path.y[np.diag(final).argmin(), -1]) ** 2
    gaps = [np.diff(np.linalg.eigvalsh(hamiltonian(s)))[0] for s in np.linspace(0, 1, 2001)]
    assert found["ground_state_probability"] == pytest.approx(chance, abs=1e-4)
    assert found["least_gap"] == pytest.approx(min(gaps), abs=1e-4)


@pytest.mark.parametrize("dead_share", [0, 0.02])
@pytest.mark.parametrize(
    ("family", "shape", "size", "qubits", "chain"),
    [("pegasus", 16, 25, 95, 4), ("zephyr", 12, 67, 402, 6)],
)
def test_ocean_verifies_embeddings(tmp_path, family, shape, size, qubits, chain, dead_share):
    graph = {"pegasus": pegasus_graph, "zephyr": zephyr_graph}[family](shape)
    topology, rng = f"{family}:{shape}", np.random.default_rng(0)
    if dead_share:
        graph.remove_nodes_from([q for q in list(graph) if rng.random() < dead_share])
        graph.remove_edges_from([e for e in list(graph.edges) if rng.random() < 0.001])
        topology = tmp_path / "solver.json"
        topology.write_text(json.dumps({"qubits": list(graph), "couplers": list(graph.edges)}))
    model = dimod.generators.uniform(size, "BINARY", low=-9, high=9, seed=0)
    path, out = save(model, tmp_path / "m.json"), tmp_path / "e.json"
    found = qgibbs("embed", path, "--topology", topology, "-o", out, "--no-rehearsal")
    chains = {int(label): qubits for label, qubits in found["embedding"].items()}
    assert verify_embedding(chains, list(model.quadratic), graph)
    assert found["working_couplers"] == graph.number_of_edges()
    assert found["chain_strength"] == pytest.approx(uniform_torque_compensation(model.spin))
    assert max(map(abs, load(out).quadratic.values())) <= 1
    assert dead_share or (found["physical_qubits"] <= qubits and found["longest_chain"] <= chain)


@pytest.mark.filterwarnings("ignore:.auto_scale")
def test_round_trip_through_the_mock_annealer(tmp_path):
    path, embedded = tmp_path / "m.json", tmp_path / "e.json"
    chosen = qgibbs(*CANCER, "-k", 3, "--preselect", 10, "-o", path)
    chains = qgibbs("embed", path, "--topology", "pegasus:4", "-o", embedded)["embedding"]
    sampler = MockDWaveSampler(topology_type="pegasus", topology_shape=[4])
    answers = sampler.sample(load(embedded), num_reads=500, auto_scale=False)
    decode = ("decode", path, save(answers, tmp_path / "s.json"), "--embedding", embedded)
    found = qgibbs(*decode, "-o", tmp_path / "d.json")
    oceans = unembed_sampleset(answers, chains, load(path).spin, chain_break_fraction=True).record
    ours = load(tmp_path / "d.json", dimod.SampleSet).record
    assert ours.energy == pytest.approx(sorted(oceans.energy))
    breaks = np.average(oceans.chain_break_fraction, weights=oceans.num_occurrences)
    assert found["chain_break_fraction"] == pytest.approx(breaks)
    polished = qgibbs(*decode, "--polish")
    assert len(polished["features"]) == 3
    assert -polished["energy"] == pytest.approx(chosen["score"], rel=0.03)


@pytest.mark.parametrize(
    ("chip", "minorminers"), [(pegasus_graph(16), 144), (zephyr_graph(12), 115)]
)
def test_a_sparse_model_takes_fewer_qubits_than_minorminer_gives(tmp_path, chip, minorminers):
    rng, source = np.random.default_rng(0), nx.random_regular_graph(3, 100, seed=0)
    chip.remove_nodes_from([q for q in list(chip) if rng.random() < 0.025])
    chip.remove_edges_from([e for e in list(chip.edges) if rng.random() < 0.005])
    solver = tmp_path / "solver.json"
    solver.write_text(json.dumps({"qubits": list(chip), "couplers": list(chip.edges)}))
    path = save(dimod.generators.ran_r(1, source, seed=0), tmp_path / "m.json")
    found = qgibbs("embed", path, "--topology", solver)
    chains = {int(label): qubits for label, qubits in found["embedding"].items()}
    assert is_valid_embedding(chains, source, chip) and found["physical_qubits"] <= minorminers


def test_oceans_largest_clique_fits(tmp_path):
    found = qgibbs("embed", save(dimod.generators.ran_r(1, 180), tmp_path / "m"), "--no-rehearsal")
    chains = {int(label): qubits for label, qubits in found["embedding"].items()}
    assert is_valid_embedding(chains, nx.complete_graph(180), pegasus_graph(16))


def test_dimod_solves_the_constrained_model_and_its_files_come_back(tmp_path):
    path = tmp_path / "m.cqm"
    chosen = qgibbs(*CANCER, "-k", 3, "--preselect", 9, "-o", path)
    model = dimod.CQM.from_file(path.read_bytes())
    samples = dimod.ExactCQMSolver().sample_cqm(model)
    best = samples.filter(lambda row: row.is_feasible).first
    assert best.energy == pytest.approx(-chosen["score"])
    assert len(model.constraints) == 1 and samples.first.energy < best.energy
    decoded = qgibbs("decode", path, save(samples, tmp_path / "s.json"))
    assert set(decoded["features"]) == set(chosen["features"])
    model.relabel_variables({name: name.replace(" ", "_") for name in model.variables})
    for contents in [model.to_file(compress=True).read(), dimod.lp.dumps(model).encode()]:
        path.write_bytes(contents)
        assert qgibbs("anneal", path, "--sampler=exact")["energy"] == pytest.approx(best.energy)
