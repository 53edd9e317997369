//! Embeds a sparse model as a chip is laid out: place each variable on a qubit, route the
//! interactions until no qubit is shared, then shorten the chains.

mod hops;
mod layout;
mod place;
mod route;
mod search;

use hops::Hops;
use qgibbs_support::parallel;
use qgibbs_support::progress::Progress;
use qgibbs_support::random::{Rng, stream};
use route::ChainRouter;

use super::chains::{Chains, Interactions, longest, qubit_count};
use super::graph::WorkingGraph;
use crate::model::Bqm;

/// The share of the qubits that a placement aims to use where it is densest, in the order tried.
const FILLS: [f64; 3] = [0.7, 0.5, 0.35];

/// A small model is embedded up to this many times, as long as they have this many variables in all.
const MOST_RESTARTS: usize = 3;
const RESTARTED_VARIABLES: usize = 450;

/// A chain for each variable, or else about how many qubits the model would need.
pub(super) fn find(
    model: &Bqm,
    graph: &WorkingGraph,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Chains, usize> {
    let others = |row: Vec<(u32, f64)>| row.into_iter().map(|entry| entry.0 as usize).collect();
    let source: Interactions = model.neighbours().into_iter().map(others).collect();
    let needed = least_qubits(&source, graph);
    if needed > graph.size().0 {
        return Err(needed);
    }
    let hops = Hops::new(graph.lattice);
    let run =
        |index: usize| attempt(&source, graph, &hops, &mut stream(seed, index as u64), progress);
    let first = run(0).map_err(|estimate| estimate.max(needed))?;
    let runs = if longest(&first) == 1 {
        1
    } else {
        (RESTARTED_VARIABLES / source.len()).min(MOST_RESTARTS)
    };
    let others = parallel::map(1..runs, run).into_iter().flatten();
    let cost = |chains: &Chains| (longest(chains), qubit_count(chains));
    Ok(others.fold(first, |best, next| std::cmp::min_by_key(best, next, cost)))
}

/// Spreads the variables ever more thinly until their chains can be routed.
fn attempt(
    source: &Interactions,
    graph: &WorkingGraph,
    hops: &Hops,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> Result<Chains, usize> {
    let mut needed = 0;
    for fill in FILLS {
        progress.report(0.0, "placing variables");
        let start = layout::initial(source, graph, hops, rng);
        let placed = place::anneal(source, graph, hops, start, fill, rng);
        needed = placed.qubits_needed;
        if needed > graph.size().0 || progress.interrupted() {
            break;
        }
        let mut router = ChainRouter::new(source, graph, hops, &placed.qubit_of, rng);
        if router.negotiate(progress) {
            router.shorten(progress);
            return Ok(router.into_chains());
        }
        if placed.fills_chip {
            break;
        }
    }
    Err(needed)
}

/// A chain of L qubits has at most L·(d − 2) + 2 couplers to others, where d is a qubit's most.
fn least_qubits(source: &Interactions, graph: &WorkingGraph) -> usize {
    let most = graph.qubits().map(|qubit| graph.neighbours(qubit).len()).max().unwrap_or(0).max(3);
    source.iter().map(|others| others.len().saturating_sub(2).div_ceil(most - 2).max(1)).sum()
}
