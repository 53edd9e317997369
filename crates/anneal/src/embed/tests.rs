use proptest::prelude::*;
use qgibbs_support::progress::Silent;
use qgibbs_support::random::stream;
use qgibbs_testing::cases;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::*;
use crate::bqm::testing::{all_states, random_model};
use crate::bqm::{Bqm, Label, SampleSet, Vartype};
use crate::subset::{Objective, Penalty, SizePenalty};

fn unrehearsed() -> EmbedOptions {
    EmbedOptions { rehearse: false, ..Default::default() }
}

fn model_of(size: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Bqm {
    let couplings = pairs.map(|(a, b)| (a as u32, b as u32, 1.0)).collect();
    Bqm::new(Label::range(size), Vartype::Spin, vec![0.0; size], couplings, 0.0).unwrap()
}

/// The qubits and the longest chain of a model that `embed` has checked chain by chain.
fn cost(model: &Bqm, topology: &str) -> (usize, usize) {
    let found =
        embed(model, &WorkingGraph::load(topology, &[]).unwrap(), &unrehearsed(), &Silent).unwrap();
    (found.physical_qubits, found.longest_chain)
}

/// The answer in which the chains of each copy stand unbroken for its state.
fn unbroken(model: &Bqm, embedded: &Embedded, states: &[Vec<bool>]) -> SampleSet {
    let owners = chains::owners(&embedded.embedding.copies(model).unwrap().concat());
    let values = states.concat();
    let value = |qubit: &Label| values[owners[&qubit.to_string().parse().unwrap()]];
    SampleSet::from_states(
        &embedded.model,
        vec![embedded.model.labels().iter().map(value).collect()],
    )
}

#[test]
fn perfect_graphs_have_the_published_sizes() {
    assert_eq!(WorkingGraph::load("pegasus:16", &[]).unwrap().size(), (5640, 40484));
    assert_eq!(WorkingGraph::load("zephyr:12", &[]).unwrap().size(), (4800, 45864));
}

#[test]
fn cliques_take_no_more_qubits_than_published() {
    for (topology, size, qubits, chain) in [("pegasus:16", 25, 95, 4), ("zephyr:12", 67, 402, 6)] {
        let cost = cost(&random_model(size, 1.0, 0), topology);
        assert!(cost.0 <= qubits && cost.1 <= chain, "{topology}: {cost:?}");
    }
}

#[test]
fn pegasus_holds_oceans_largest_clique() {
    assert_eq!(largest_clique(&WorkingGraph::load("pegasus:6", &[]).unwrap()), 60);
    assert!(cost(&random_model(60, 1.0, 0), "pegasus:6").1 <= 7);
}

#[test]
fn paths_rings_trees_grids_and_loose_parts_need_hardly_any_chains() {
    let grid = (0..64)
        .flat_map(|it| [(it, it + 8), (it, it + 1)])
        .filter(|&(a, b)| b < 64 && (b - a == 8 || b % 8 > 0));
    for (model, topology, spare) in [
        (model_of(200, (1..200).map(|it| (it - 1, it))), "pegasus:16", 0),
        (model_of(60, (0..60).map(|it| (it, (it + 1) % 60))), "zephyr:4", 0),
        (model_of(63, (1..63).map(|it| ((it - 1) / 2, it))), "pegasus:6", 1),
        (model_of(50, (0..20).map(|it| (it, it + 25))), "zephyr:3", 0),
        (model_of(64, grid), "pegasus:6", 3),
    ] {
        let qubits = cost(&model, topology).0;
        assert!(
            qubits <= model.variables() + spare,
            "{} variables took {qubits}",
            model.variables()
        );
    }
}

#[test]
fn a_softened_selection_keeps_every_subsets_energy_and_beats_guessing() {
    let objective = Objective::of_model(&random_model(10, 1.0, 0));
    let penalty = SizePenalty::new(&objective, 3, Penalty::Dwave, &mut Default::default());
    let model = SizePenalty::soft(3, 50.0 * penalty.strength, 0.0)
        .model(&objective, Label::range(10))
        .unwrap();
    let graph = WorkingGraph::load("pegasus:3", &[]).unwrap();
    let embedded = embed(&model, &graph, &EmbedOptions::default(), &Silent).unwrap();
    let rehearsal = embedded.rehearsal.as_ref().unwrap();
    assert!(embedded.softened_penalty.is_some() && embedded.warnings.is_empty());
    assert!(rehearsal.feasible_share > 0.1 && rehearsal.gain(rehearsal.median.unwrap()) > 0.5);
    for state in all_states(10).filter(|state| state.iter().filter(|&&set| set).count() == 3) {
        let energy = unbroken(&model, &embedded, std::slice::from_ref(&state)).lowest().energy;
        assert!((energy / embedded.scale - model.energy(&state)).abs() < 1e-8);
    }
    let kept =
        embed(&model, &graph, &EmbedOptions { keep_penalty: true, ..Default::default() }, &Silent)
            .unwrap();
    assert!(kept.warnings.to_string().contains("in rehearsal"), "{:?}", kept.rehearsal);
}

#[test]
fn mending_gives_k_features_and_polish_leaves_no_better_swap() {
    let (model, mut rng) = (random_model(9, 1.0, 0).with_cardinality(4).unwrap(), stream(0, 0));
    let answers = SampleSet::from_states(
        &model,
        (0..20).map(|_| rng.random::<[bool; 9]>().to_vec()).collect(),
    );
    assert_eq!(decode(&model, &answers, None, Mending::Repair).unwrap().feasible_reads, Some(20));
    for sample in decode(&model, &answers, None, Mending::Polish).unwrap().samples.samples {
        for (a, b) in (0..9).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let mut swapped = sample.state.clone();
            swapped.swap(a, b);
            assert!(model.energy(&swapped) > sample.energy - 1e-9);
        }
    }
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn unbroken_chains_keep_the_energy_and_decode_to_their_state(
        topology in prop::sample::select(&["pegasus:5", "zephyr:4"]),
        size in 1..16usize,
        density in 0.1..1.0,
        copies in 1..3usize,
        spread in prop::sample::select(&[Vartype::Binary, Vartype::Spin]),
        seed in 0..1000u64,
    ) {
        let mut rng = stream(seed, 1);
        let mut dead: Vec<usize> = (0..480).collect();
        dead.shuffle(&mut rng);
        let (model, graph) = (random_model(size, density, seed), WorkingGraph::load(topology, &dead[..10]).unwrap());
        let options = EmbedOptions { seed, copies: Copies::Count(copies), spread: Some(spread), ..unrehearsed() };
        let embedded = embed(&model, &graph, &options, &Silent).unwrap();
        for chains in embedded.embedding.copies(&model).unwrap() {
            embedding::check_chains(&model, &chains, &graph).unwrap();
        }

        let states: Vec<Vec<bool>> = (0..copies).map(|_| (0..size).map(|_| rng.random()).collect()).collect();
        let answers = unbroken(&model, &embedded, &states);
        let energy: f64 = states.iter().map(|state| model.energy(state)).sum();
        prop_assert!((answers.lowest().energy / embedded.scale - energy).abs() < 1e-9);
        let decoded = decode(&model, &answers, Some(&embedded.embedding), Mending::None).unwrap();
        prop_assert_eq!((decoded.reads, decoded.chain_break_fraction), (copies as u64, 0.0));
        prop_assert!(states.iter().all(|state| decoded.samples.samples.iter().any(|it| it.state == *state)));
    }
}
