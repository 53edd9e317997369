"""`MIQUBOSelector` and `qgibbs.ocean` with dimod's and Ocean's samplers."""

import dimod
import numpy as np
import pandas as pd
import pytest
from dwave.embedding import is_valid_embedding
from dwave.graphs import zephyr_graph
from dwave.samplers import (
    SimulatedAnnealingSampler,
    TreeDecompositionSampler,
    TreeDecompositionSolver,
)
from dwave.system import EmbeddingComposite, LazyFixedEmbeddingComposite
from dwave.system.coupling_groups import coupling_groups
from dwave.system.testing import MockDWaveSampler
from qgibbs import MIQUBOSelector, SparseSVC, ocean
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.pipeline import make_pipeline

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
X, Y = load_breast_cancer(return_X_y=True, as_frame=True)


def mock(family="pegasus", shape=(3,)):
    return MockDWaveSampler(topology_type=family, topology_shape=list(shape))


@pytest.mark.parametrize(
    ("sampler", "in_pieces"),
    [
        (SimulatedAnnealingSampler, False),
        (dimod.ExactSolver, True),
        (dimod.ExactCQMSolver, True),
        (TreeDecompositionSolver, True),
        (TreeDecompositionSampler, True),
        (lambda: ocean.Annealer("adiabatic"), True),
        (lambda: mock(shape=[2]), True),
        (lambda: EmbeddingComposite(mock(shape=[2])), True),
        (lambda: mock("chimera", [2, 2, 4]), True),
    ],
)
def test_any_sampler_selects_in_pieces_where_it_must(sampler, in_pieces):
    selector = clone(MIQUBOSelector(k=4, preselect=18, sampler=sampler())).fit(X, Y)
    run, ranking = selector.report_["sampler"], selector.report_["ranking"]["score"]
    assert (run["largest_piece"] < 18 and run["calls"] > 1) == in_pieces
    chosen = {name: int(name in selector.features_) for name in selector.to_bqm().variables}
    assert sum(chosen.values()) == selector.get_support().sum() == 4
    assert selector.to_bqm().energy(chosen) == pytest.approx(-selector.score_)
    assert selector.score_ > ranking + 0.7 * (run["classical"]["score"] - ranking) > ranking


def test_a_lazy_embedding_serves_one_fit_after_another():
    selector = MIQUBOSelector(
        k=2, preselect=12, sampler=LazyFixedEmbeddingComposite(mock(shape=[2]))
    )
    first, second = (clone(selector).fit(X, Y).report_["sampler"] for _ in range(2))
    assert first["largest_piece"] == second["largest_piece"] < 12


@pytest.mark.parametrize("k", [1, 2, 3])
def test_transform_takes_sparse_columns(k):
    dense = X.iloc[:, :3]
    table = dense.astype(dict.fromkeys(dense.columns[::2], pd.SparseDtype(float, 0.0)))
    selector = MIQUBOSelector(k=k).fit(table, Y)
    assert np.array_equal(selector.transform(table), dense.loc[:, selector.get_support()])


def test_the_features_are_the_samplers_and_not_this_computers():
    first = {"initial_states": (np.array([np.arange(30) >= 27], int), range(30)), "num_reads": 1}
    selector = MIQUBOSelector(k=3, sampler=dimod.IdentitySampler(), sampler_parameters=first)
    assert set(selector.fit(X, Y).features_) == set(X.columns[np.argsort(selector.scores_)[:3]])
    assert not selector.proven_optimal_


def test_a_chip_gets_copies_in_range_and_without_auto_scale():
    chip, bqm = mock("zephyr", [3, 4]), MIQUBOSelector(k=3, preselect=10).fit(X, Y).to_bqm()
    tracked = dimod.TrackingComposite(chip)
    samples = ocean.RehearsedComposite(tracked, copies=3).sample(bqm, k=3, num_reads=20)
    assert tracked.input["auto_scale"] is False
    assert max(map(abs, tracked.input["bqm"].quadratic.values())) <= 1
    report = samples.info["embedding_context"]
    for chains in [report["embedding"], *report["other_copies"]]:
        assert is_valid_embedding(chains, list(bqm.quadratic), chip.edgelist)
    assert samples.record.num_occurrences.sum() == 60
    assert samples.record.energy == pytest.approx(bqm.energies(samples))


@pytest.mark.parametrize("method", ["miqubo", "jmi", "mrmr"])
def test_the_constrained_models_optimum_is_the_selection(method):
    selector = MIQUBOSelector(k=3, method=method).fit(X.iloc[:, :9], Y)
    samples = dimod.ExactCQMSolver().sample_cqm(selector.to_cqm())
    best = samples.filter(lambda row: row.is_feasible).first
    assert {name for name, value in best.sample.items() if value} == set(selector.features_)
    assert best.energy == pytest.approx(-selector.score_)


@pytest.mark.parametrize("where", ["other column", "chosen column", "later rows", "text"])
def test_transform_takes_the_gaps_and_text_that_fit_does(where):
    x = np.linspace(-1, 1, 40)
    table = pd.DataFrame({"x=1": x, "x": np.cos(37 * x)})
    if where == "text":
        table["x=1"] = np.where(x > 0, "high", "low")
    gapped = table.copy()
    gapped.loc[5, "x" if where == "other column" else "x=1"] = None
    pipeline = make_pipeline(MIQUBOSelector(k=1), SparseSVC(solver="exact"))
    assert (
        pipeline.fit(table if where == "later rows" else gapped, x > 0).score(gapped, x > 0) > 0.9
    )
    assert list(pipeline[0].get_support()) == [True, False]


def test_an_annealer_repeats_itself_only_with_a_seed():
    flat = dimod.BQM(dict.fromkeys(range(60), 0.0), {}, 0, "SPIN")

    def first(**seed):
        return ocean.Annealer("sa").sample(flat, num_reads=1, **seed).first.sample

    assert first() != first() and first(seed=0) == first(seed=0)


def test_decode_refuses_another_models_samples():
    model = dimod.BQM({1: -1.0, 2: 1.0, 3: 0.5}, {(1, 2): 2.0}, 4, "BINARY")
    with pytest.raises(ValueError, match="no variable 1"):
        ocean.decode(model, dimod.SampleSet.from_samples({0: 1, 2: 0, 3: 0}, "BINARY", energy=0))
    with pytest.raises(ValueError, match="energies"):
        ocean.decode(model, dimod.ExactSolver().sample(2 * model))
    without_offset = dimod.ExactSolver().sample_ising(*model.to_ising()[:2])
    assert ocean.decode(model, without_offset).first.energy == 3
    embedded, report = ocean.embed(model, "pegasus:2", rehearse=False)
    with pytest.raises(ValueError, match="energies"):
        ocean.decode(2 * model, dimod.ExactSolver().sample(embedded), report)


def test_zephyrs_summed_limit_holds_for_each_of_oceans_groups():
    chip, rng = zephyr_graph(2), np.random.default_rng(0)
    model = dimod.BQM.from_ising({}, {edge: rng.uniform(0.2, 1) for edge in chip.edges})
    solver = {"topology": {"type": "zephyr", "shape": [2, 4]}, "per_group_coupling_range": [-3, 2]}
    embedded, _ = ocean.embed(model, solver, rehearse=False)
    sums = [sum(embedded.quadratic[pair] for pair in group) for group in coupling_groups(chip)]
    assert max(sums) == pytest.approx(2)


def test_whole_columns_count_once_and_copies_never():
    table = X.iloc[:, :2].assign(size=pd.qcut(X.iloc[:, 20], 4, labels=list("abcd")).astype(str))
    table["mirror"] = -table.iloc[:, 0]
    selector = MIQUBOSelector(k=3, whole_columns=True).fit(table, Y)
    assert (
        set(selector.features_) == set(selector.get_feature_names_out()) == set(table.columns[:3])
    )
    assert MIQUBOSelector(k=99).fit(table, Y).get_support().all()
