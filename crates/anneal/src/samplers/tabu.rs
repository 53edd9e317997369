//! Multi-start tabu search over single flips.

use multiversion::multiversion;
use qgibbs_support::progress::Progress;
use qgibbs_support::random::Rng;
use rand::RngExt;

use super::ising::{FlipCosts, Ising};

pub(super) const SWEEPS: usize = 100;
/// Each move looks at every variable, so a sweep of a large model makes only this many looks.
const LOOKS_PER_SWEEP: usize = 4_000_000;
const MIN_MOVES_PER_SWEEP: usize = 50;
const WIDTH: usize = 8;

/// The best state found in `sweeps` moves a variable. A walk that stalls starts again from the
/// best state with some of its spins flipped.
pub(super) fn search(
    model: &Ising,
    start: Vec<bool>,
    sweeps: usize,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> Vec<bool> {
    let size = model.len();
    let mut moves =
        sweeps.saturating_mul(size.min(LOOKS_PER_SWEEP / size).max(MIN_MOVES_PER_SWEEP));
    let mut best = walk(model, &start, &mut moves, rng);
    while moves > 0 && !progress.interrupted() {
        let mut kicked = best.clone();
        for _ in 0..rng.random_range(size / 10..=size / 2) + 1 {
            kicked[rng.random_range(0..size)] ^= true;
        }
        best = model.lowest([walk(model, &kicked, &mut moves, rng), best]);
    }
    best
}

/// Takes the cheapest flip that is not tabu, until that stops finding better states.
fn walk(model: &Ising, start: &[bool], moves: &mut usize, rng: &mut Rng) -> Vec<bool> {
    let size = model.len();
    let mut walker = FlipCosts::new(model, start);
    walker.descend();
    let (mut best, mut best_energy) = (walker.state(), walker.energy);
    // Models differ in the tenure that suits them, so each walk draws its own.
    let tenure = size / 100 + rng.random_range(0..=size / 20);
    let mut free_from = vec![0.0; size];
    let (mut now, mut improved) = (0, 0);
    while *moves > 0 && now - improved < (5 * size).max(100) {
        (*moves, now) = (*moves - 1, now + 1);
        let record = best_energy - walker.energy - model.tolerance;
        let i = cheapest(&walker.costs, &free_from, now as f64, record, rng.random_range(0..size));
        walker.flip(i);
        free_from[i] = (now + 1 + (tenure + rng.random_range(1..=10)).min(size / 2)) as f64;
        if walker.energy < best_energy - model.tolerance {
            (best, best_energy, improved) = (walker.state(), walker.energy, now);
        }
    }
    best
}

/// The cheapest flip that is free or costs less than `record`; among equals, the next from `from`.
#[multiversion(targets = "simd")]
fn cheapest(costs: &[f64], free_from: &[f64], now: f64, record: f64, from: usize) -> usize {
    let price =
        |cost: f64, free: f64| if (free <= now) | (cost < record) { cost } else { f64::MAX };
    let ((cost_groups, _), (free_groups, _)) =
        (costs.as_chunks::<WIDTH>(), free_from.as_chunks::<WIDTH>());
    let mut least = [f64::MAX; WIDTH];
    for (costs, free) in cost_groups.iter().zip(free_groups) {
        for lane in 0..WIDTH {
            let price = price(costs[lane], free[lane]);
            least[lane] = if price < least[lane] { price } else { least[lane] };
        }
    }
    let price_at = |i: usize| price(costs[i], free_from[i]);
    let tail = cost_groups.len() * WIDTH..costs.len();
    let lowest = least.into_iter().chain(tail.clone().map(price_at)).fold(f64::MAX, f64::min);
    // Only a lane that holds the lowest price needs a second look.
    let Some(lane) = (from..from + WIDTH).map(|i| i % WIDTH).find(|&lane| least[lane] == lowest)
    else {
        return tail.into_iter().find(|&i| price_at(i) == lowest).unwrap_or(from);
    };
    let groups = (from / WIDTH..cost_groups.len()).chain(0..from / WIDTH);
    groups.map(|group| group * WIDTH + lane).find(|&i| price_at(i) == lowest).unwrap_or(from)
}
