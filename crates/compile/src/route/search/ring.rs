//! The quietest ring of couplers of about a given length, by simulated annealing.
//!
//! A step walks from the ring over free qubits until it meets the ring again, and that detour takes
//! the place of the arc which it cuts off.

use qgibbs_support::random::Rng;
use rand::RngExt;

use super::graph::CouplingGraph;
use super::lines::{Lines, misfit};
use super::losses::LinkLosses;
use super::qubits::{PerQubit, Physical};

/// The temperature at the start and at the end, in the usual loss of one link. A step changes about
/// six links at once.
const HEAT: [f64; 2] = [8.0, 0.3];
/// Each qubit of the ring earns a reward, which rises by this much in each step while the ring is
/// too short and falls while it is too long. The length then swings about the one that is wanted.
const PUSH: f64 = 0.0005;
/// Dead couplers part the rings into families between which no detour leads, so several are tried.
const STARTS: usize = 4;
/// Enough to go round two hexagons of a heavy-hex lattice, as it must beside a dead coupler.
const LONGEST_DETOUR: usize = 20;

/// A ring that fits `wanted` qubits better than `start`, or else as well and loses no more.
pub(super) fn quietest_ring(
    start: &[Physical],
    wanted: usize,
    graph: &CouplingGraph,
    losses: &LinkLosses,
    steps: usize,
    rng: &mut Rng,
) -> Vec<Physical> {
    let mut best = annealed(start, wanted, graph, losses, steps / STARTS, rng);
    for _ in 1..STARTS {
        let other = Lines::find(graph, wanted, true, rng).ring;
        if !other.is_empty() {
            let found = annealed(&other, wanted, graph, losses, steps / STARTS, rng);
            best = if found.0 < best.0 { found } else { best };
        }
    }
    best.1
}

/// The best ring on the way from `start`, with its misfit and its loss.
fn annealed(
    start: &[Physical],
    wanted: usize,
    graph: &CouplingGraph,
    losses: &LinkLosses,
    steps: usize,
    rng: &mut Rng,
) -> ((usize, f64), Vec<Physical>) {
    let along = |path: &[Physical]| -> f64 { losses.along(path, graph).sum() };
    let (mut ring, usual) = (start.to_vec(), losses.usual(start, graph));
    let (mut ranks, mut detour, mut arc) = (ranks_in(&ring, graph), Vec::new(), Vec::new());
    let mut loss = along(&[start, &start[..1]].concat());
    let mut best = ((misfit(ring.len(), wanted), loss), ring.clone());
    let cooling = libm::pow(HEAT[1] / HEAT[0], 1.0 / steps as f64);
    let (mut temperature, mut reward) = (HEAT[0] * usual, usual);
    for _ in 0..steps {
        temperature *= cooling;
        let (length, first) = (ring.len(), rng.random_range(0..ring.len()));
        reward += PUSH * usual * f64::from(wanted.cmp(&length) as i8);
        let Some(last) = walk(&mut detour, ring[first], &ranks, graph, rng) else { continue };
        // The shorter arc runs from `from` to `from + span`, and so does the detour.
        let ahead = (last + length - first) % length;
        let (from, span) =
            if 2 * ahead <= length { (first, ahead) } else { (last, length - ahead) };
        if span == 0 || span + detour.len() == 3 {
            continue;
        }
        if from != first {
            detour.reverse();
        }
        arc.clear();
        arc.extend((from..=from + span).map(|rank| ring[rank % length]));
        let (change, next) = (along(&detour) - along(&arc), length + detour.len() - arc.len());
        if change - reward * (next as f64 - length as f64) > -temperature * libm::log(rng.random())
        {
            continue;
        }
        ring.rotate_left(from);
        ring.splice(..=span, detour.drain(..));
        (loss, ranks) = (loss + change, ranks_in(&ring, graph));
        if (misfit(next, wanted), loss) < best.0 {
            best = ((misfit(next, wanted), loss), ring.clone());
        }
    }
    best
}

fn ranks_in(ring: &[Physical], graph: &CouplingGraph) -> PerQubit<Physical, Option<usize>> {
    let mut ranks = PerQubit::filled(graph.len(), None);
    ring.iter().enumerate().for_each(|(rank, &qubit)| ranks[qubit] = Some(rank));
    ranks
}

/// A random walk from `start` that never turns back. Returns the rank at which it meets the ring.
fn walk(
    path: &mut Vec<Physical>,
    start: Physical,
    ranks: &PerQubit<Physical, Option<usize>>,
    graph: &CouplingGraph,
    rng: &mut Rng,
) -> Option<usize> {
    path.clear();
    path.push(start);
    while path.len() <= LONGEST_DETOUR {
        let onwards = || graph.neighbours(path[path.len() - 1]).filter(|next| !path.contains(next));
        let next = onwards().nth(rng.random_range(0..onwards().count().max(1)))?;
        path.push(next);
        if ranks[next].is_some() {
            return ranks[next];
        }
    }
    None
}
