//! Takes from the ends of chains the qubits that no interaction needs.

use std::cmp::Reverse;

use super::chains::owners;
use super::graph::WorkingGraph;
use crate::model::Bqm;

/// `chains` are paths, and stay paths. The longest lose their qubits first.
pub(super) fn trim(
    mut chains: Vec<Vec<usize>>,
    model: &Bqm,
    graph: &WorkingGraph,
) -> Vec<Vec<usize>> {
    let size = chains.len();
    let pair = |a: usize, b: usize| a.min(b) * size + a.max(b);
    let mut owners = owners(&chains);
    // The couplers between two chains, less the one that an interaction needs.
    let mut spare = vec![0i32; size * size];
    for (&qubit, &owner) in &owners {
        let others = graph.neighbours(qubit).iter().filter_map(|neighbour| owners.get(neighbour));
        others.filter(|&&other| other >= owner).for_each(|&other| spare[pair(owner, other)] += 1);
    }
    for &(a, b, _) in model.quadratic() {
        spare[pair(a as usize, b as usize)] -= 1;
    }
    // A qubit that is needed stays needed, so each end is tried until it first fails.
    let mut ends: Vec<(usize, bool)> =
        (0..size).flat_map(|chain| [(chain, false), (chain, true)]).collect();
    while let Some(next) = (0..ends.len()).min_by_key(|&end| Reverse(chains[ends[end].0].len())) {
        let (owner, back) = ends[next];
        let place = if back { chains[owner].len() - 1 } else { 0 };
        let qubit = chains[owner][place];
        let touched: Vec<usize> = graph
            .neighbours(qubit)
            .iter()
            .filter_map(|it| Some(pair(owner, *owners.get(it)?)))
            .collect();
        touched.iter().for_each(|&pair| spare[pair] -= 1);
        if chains[owner].len() > 1 && touched.iter().all(|&pair| spare[pair] >= 0) {
            owners.remove(&chains[owner].remove(place));
        } else {
            touched.iter().for_each(|&pair| spare[pair] += 1);
            ends.remove(next);
        }
    }
    chains
}
