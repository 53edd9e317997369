//! The search for a layout: a tournament of seeded starts.
//!
//! A sweep backwards from where a sweep forwards ended gives a better start, as in SABRE. Each
//! round drops the worse half of the starts and sweeps the rest with a beam twice as wide.

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::beam::{Plan, sweep, tune};
use super::embed::{self, Pattern};
use super::fabric::{Fabric, Site};
use super::net::Net;
use super::problem::{Problem, Shape};
use crate::device::Entangler;
use crate::random;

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
    fabric: &Fabric,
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
fn perfect(net: &Net, fabric: &Fabric, gate: Entangler) -> Option<(Plan, i32)> {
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
    fabric: &Fabric,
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
        2 => (tune("STARTS", 32.) as usize, 400_000),
        _ => (256, 4_000_000),
    };
    let starts = (most_steps / (jobs + 1)).clamp(nets.len().max(2), most_starts.max(nets.len()));
    let attempt = |net: usize, end: &[Site], width: usize| {
        let [forwards, backwards] = &problems[net];
        let plan = sweep(fabric, forwards, &sweep(fabric, backwards, end, width).end, width);
        Entry { net, total: forwards.base_cost + plan.cost, plan }
    };
    let mut width = tune("WIDTH", 1.) as usize;
    let mut field: Vec<Entry> = (0..starts)
        .into_par_iter()
        .map(|trial| {
            let net = trial % nets.len();
            let end =
                huddle(fabric, problems[net][0].wires, &mut random::stream(seed, trial as u64));
            attempt(net, &end, width)
        })
        .collect();
    let mut all = Vec::new();
    loop {
        field.sort_by_key(|entry| entry.total);
        width *= 2;
        let better = &field[..field.len() / 2];
        let next: Vec<Entry> =
            better.par_iter().map(|entry| attempt(entry.net, &entry.plan.end, width)).collect();
        all.append(&mut field);
        if next.is_empty() {
            return all;
        }
        field = next;
    }
}

/// The wires in a random order on the sites nearest to a random one.
fn huddle(fabric: &Fabric, wires: usize, rng: &mut random::Rng) -> Vec<Site> {
    let centre = rng.random_range(fabric.sites());
    let mut sites: Vec<Site> = fabric.sites().collect();
    sites.shuffle(rng);
    sites.sort_by_key(|&site| fabric.distance(centre, site));
    sites.truncate(wires);
    sites.shuffle(rng);
    sites
}
