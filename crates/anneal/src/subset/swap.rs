//! Tabu search that swaps one feature for another, so that every state has k of them.

use qgibbs_support::parallel;
use qgibbs_support::progress::Progress;
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;

use super::objective::{Objective, TOLERANCE};

/// Swaps without a better subset that end a walk.
const PATIENCE: usize = 40;
/// One move of every walk together looks at about this many swaps.
const SWAPS_PER_MOVE: usize = 500_000;
const WALK_RANGE: (usize, usize) = (3, 32);

/// The best subset of as many features as `ranking` has, and never one worse than it.
pub fn search(
    objective: &Objective,
    ranking: &[usize],
    seed: u64,
    progress: &dyn Progress,
) -> Vec<usize> {
    let k = ranking.len();
    let walks = (SWAPS_PER_MOVE / (k * objective.len())).clamp(WALK_RANGE.0, WALK_RANGE.1);
    let run = |index: usize| {
        let mut rng = stream(seed, index as u64);
        let start = match index {
            0 => ranking.to_vec(),
            1 => vec![ranking[0]],
            _ => vec![rng.random_range(0..objective.len())],
        };
        walk(objective, &start, k, &mut rng, progress)
    };
    let found = parallel::map(0..walks, run);
    let better =
        |best: (f64, _), next: (f64, _)| if next.0 > best.0 + TOLERANCE { next } else { best };
    found.into_iter().reduce(better).expect("there are several walks").1
}

/// Fills `start` up greedily, then takes the best swap that is not tabu, again and again.
fn walk(
    objective: &Objective,
    start: &[usize],
    k: usize,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> (f64, Vec<usize>) {
    let size = objective.len();
    // What each feature adds to the score of the members other than itself.
    let mut gains = objective.linear.clone();
    let shift = |gains: &mut [f64], feature: usize, sign: f64| {
        gains.iter_mut().zip(objective.row(feature)).for_each(|(gain, pair)| *gain += sign * pair);
    };
    let (mut members, mut inside) = (Vec::new(), vec![false; size]);
    for place in 0..k {
        let outside = (0..size).filter(|&i| !inside[i]);
        let greedy = || outside.min_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        let next = start.get(place).copied().or_else(greedy).expect("k features exist");
        members.push(next);
        inside[next] = true;
        shift(&mut gains, next, 1.0);
    }
    let mut score = objective.score(&members);
    let mut best = (score, members.clone());
    let (mut free_from, mut now, mut improved) = (vec![0; size], 0, 0);
    while now - improved < PATIENCE && !progress.interrupted() {
        now += 1;
        let open =
            |i: usize| if inside[i] || free_from[i] > now { f64::NEG_INFINITY } else { gains[i] };
        let offers: Vec<f64> = (0..size).map(open).collect();
        let (mut change, mut swap) = (f64::NEG_INFINITY, None);
        for (place, &out) in members.iter().enumerate().filter(|(_, out)| free_from[**out] <= now) {
            for (entering, (offer, pair)) in offers.iter().zip(objective.row(out)).enumerate() {
                if offer - pair - gains[out] > change {
                    (change, swap) = (offer - pair - gains[out], Some((place, entering)));
                }
            }
        }
        let Some((place, entering)) = swap else { continue };
        let out = std::mem::replace(&mut members[place], entering);
        (inside[out], inside[entering], score) = (false, true, score + change);
        shift(&mut gains, out, -1.0);
        shift(&mut gains, entering, 1.0);
        free_from[out] = now + 1 + rng.random_range(1..=8);
        free_from[entering] = now + 1 + rng.random_range(0..=(k / 2).min(4));
        if score > best.0 + TOLERANCE {
            (best, improved) = ((score, members.clone()), now);
        }
    }
    best
}
