//! The search for a layout: a tournament of seeded starts.
//!
//! A sweep backwards from where a sweep forwards ended often gives a better start, as in SABRE. Each
//! round drops the worse half of the starts and sweeps the rest with a beam twice as wide.

use rayon::prelude::*;

use super::beam::{Plan, sweep};
use super::embed::{self, Pattern};
use super::fabric::{CouplingGraph, Site};
use super::net::Net;
use super::problem::{Problem, Shape};
use super::seeding::Ties;
use crate::backend::device::Entangler;
use crate::support::random;

/// Half the starts suit the whole circuit, and half mostly its beginning.
const FADINGS: [f32; 2] = [1.0, 0.8];

/// A way to route one of several equivalent nets.
pub(super) struct Entry {
    pub(super) net: usize,
    pub(super) plan: Plan,
    /// The two-qubit gates of the routed circuit, before it is optimized again.
    pub(super) total: i32,
}

/// The plans found for `nets`, best first. Only the first `searched` are tried with swaps.
pub(super) fn best_plans(
    nets: &[&Net],
    searched: usize,
    fabric: &CouplingGraph,
    gate: Entangler,
    effort: u8,
    seed: u64,
) -> Vec<Entry> {
    let without_swaps =
        |net| perfect(nets[net], fabric, gate).map(|(plan, total)| Entry { net, plan, total });
    let mut entries: Vec<Entry> =
        (0..nets.len()).into_par_iter().filter_map(without_swaps).collect();
    let shortest = (0..searched).min_by_key(|&net| nets[net].nodes.len());
    // With iSWAP, a CZ and a swap together are cheaper than the CZ alone.
    if gate == Entangler::ISwap || entries.iter().all(|entry| Some(entry.net) != shortest) {
        entries.extend(tournament(&nets[..searched], fabric, gate, effort, seed));
    }
    entries.sort_by_key(|entry| entry.total);
    entries
}

/// A plan without swaps, if one is found, and its gates.
fn perfect(net: &Net, fabric: &CouplingGraph, gate: Entangler) -> Option<(Plan, i32)> {
    let problem = Problem::of(net, net.nodes.iter(), gate);
    let mut pattern = Pattern::new(problem.wires, 0..problem.wires as Site);
    for job in &problem.jobs {
        match job.shape {
            Shape::Anywhere => {}
            Shape::Pair { .. } => pattern.join(job.wires[0].into(), job.wires[1].into(), 1.0),
            Shape::Triple => return None,
        }
    }
    let start = embed::any(&pattern, fabric)?;
    Some((Plan::without_swaps(start, problem.jobs.len()), problem.base_cost))
}

fn tournament(
    nets: &[&Net],
    fabric: &CouplingGraph,
    gate: Entangler,
    effort: u8,
    seed: u64,
) -> Vec<Entry> {
    let problems: Vec<[Problem; 2]> = nets
        .iter()
        .map(|net| {
            [
                Problem::of(net, net.nodes.iter(), gate),
                Problem::of(net, net.nodes.iter().rev(), gate),
            ]
        })
        .collect();
    let jobs = nets.iter().map(|net| net.nodes.len()).max().unwrap_or(0);
    let (most_starts, most_steps) = match effort {
        0 | 1 => (4, 50_000),
        2 => (14, 100_000),
        _ => (256, 2_000_000),
    };
    let starts = (most_steps / (jobs + 1)).min(most_starts).max(nets.len().max(2));
    let enter = |net: usize, start: &[Site], width: usize| {
        let [forwards, _] = &problems[net];
        let plan = sweep(fabric, forwards, start, width);
        Entry { net, total: forwards.base_cost + plan.cost, plan }
    };
    let improve = |entry: &Entry, width: usize| {
        let [_, backwards] = &problems[entry.net];
        let moved = enter(entry.net, &sweep(fabric, backwards, &entry.plan.end, width).end, width);
        if moved.total <= entry.total {
            return moved;
        }
        std::cmp::min_by_key(moved, enter(entry.net, &entry.plan.start, width), |entry| entry.total)
    };
    let ties: Vec<_> = problems
        .iter()
        .map(|[forwards, _]| FADINGS.map(|fading| Ties::of(forwards, fading)))
        .collect();
    let begin = |trial: usize| {
        let (net, fading) = (trial % nets.len(), trial / nets.len() % FADINGS.len());
        enter(net, &ties[net][fading].annealed(fabric, &mut random::stream(seed, trial as u64)), 1)
    };
    let mut field: Vec<Entry> = (0..starts).into_par_iter().map(begin).collect();
    let (mut all, mut width) = (Vec::new(), 1);
    while !field.is_empty() {
        field.sort_by_key(|entry| entry.total);
        width *= 2;
        let next = field[..field.len() / 2].par_iter().map(|entry| improve(entry, width)).collect();
        all.extend(std::mem::replace(&mut field, next));
    }
    all
}
