use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::anneal::bqm::testing::random_model;
use crate::anneal::bqm::{Label, SampleSet};
use crate::support::random::stream;
use crate::support::testing::cases;

#[test]
fn perfect_graphs_have_the_published_sizes() {
    assert_eq!(WorkingGraph::load("pegasus:16", &[]).unwrap().size(), (5640, 40484));
    assert_eq!(WorkingGraph::load("zephyr:12", &[]).unwrap().size(), (4800, 45864));
}

#[test]
fn cliques_take_no_more_qubits_than_published() {
    for (topology, size, qubits, chain) in [("pegasus:16", 25, 95, 4), ("zephyr:12", 67, 402, 6)] {
        let graph = WorkingGraph::load(topology, &[]).unwrap();
        let found = embed(&random_model(size, 1.0, 0), &graph, &EmbedOptions::default()).unwrap();
        let cost = (found.physical_qubits, found.longest_chain);
        assert!(cost.0 <= qubits && cost.1 <= chain, "{topology}: {cost:?}");
    }
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn unbroken_chains_keep_the_energy_and_decode_to_their_state(
        topology in prop::sample::select(&["pegasus:4", "zephyr:3"]),
        size in 1..20usize,
        density in 0.1..1.0,
        seed in 0..1000u64,
    ) {
        let mut rng = stream(seed, 1);
        let dead: Vec<usize> = (0..6).map(|_| rng.random_range(0..288)).collect();
        let (model, graph) = (random_model(size, density, seed), WorkingGraph::load(topology, &dead).unwrap());
        let embedded = embed(&model, &graph, &EmbedOptions { seed, ..Default::default() }).unwrap();
        let owners = embedding::owners(&embedded.embedding.chains(&model).unwrap());
        prop_assert!(dead.iter().all(|qubit| !owners.contains_key(qubit)));

        let state: Vec<bool> = (0..size).map(|_| rng.random()).collect();
        let value = |qubit: &Label| state[owners[&qubit.to_string().parse().unwrap()]];
        let answers = SampleSet::from_states(&embedded.model, vec![embedded.model.labels().iter().map(value).collect()]);
        prop_assert!((answers.lowest().energy / embedded.scale - model.energy(&state)).abs() < 1e-9);
        let decoded = decode(&model, &answers, Some(&embedded.embedding), false).unwrap();
        prop_assert_eq!((&decoded.samples.lowest().state, decoded.chain_break_fraction), (&state, 0.0));
    }
}
