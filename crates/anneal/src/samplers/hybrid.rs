//! The Kerberos scheme: three searches race each round, and the best state goes on to the next.

use std::collections::VecDeque;

use qgibbs_support::parallel;
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;
use serde::Serialize;

use super::ising::{FlipCosts, Ising, spin};
use super::lanes::LaneModel;
use super::options::AnnealOptions;
use super::{quantum, tabu, thermal};

const MAX_ROUNDS: usize = 100;
/// HybridRounds without a better state that end the run.
const PATIENCE: usize = 3;
/// A clique of this size fits every current annealer.
const SUBPROBLEM_SIZE: usize = 50;
const SUBPROBLEM_SWEEPS: usize = 100;
/// Annealing takes as many sweeps as visit this many biases, within `SWEEP_RANGE`.
const BIAS_VISITS: usize = 1_000_000_000;
const SWEEP_RANGE: (usize, usize) = (200, 10_000);

/// How a hybrid run went.
#[derive(Clone, Debug, Serialize)]
pub struct HybridRounds {
    pub rounds: usize,
    /// HybridRounds in which each branch found the new best state.
    pub tabu_wins: usize,
    pub annealing_wins: usize,
    pub subproblem_wins: usize,
    /// What solved the subproblems in place of a QPU.
    pub qpu_stand_in: &'static str,
}

impl HybridRounds {
    fn new([rounds, tabu_wins, annealing_wins, subproblem_wins]: [usize; 4]) -> Self {
        let qpu_stand_in = "simulated quantum annealing";
        Self { rounds, tabu_wins, annealing_wins, subproblem_wins, qpu_stand_in }
    }

    pub(super) fn total<'a>(runs: impl Iterator<Item = &'a [usize; 4]>) -> Self {
        Self::new(runs.fold([0; 4], |sum, run| std::array::from_fn(|i| sum[i] + run[i])))
    }
}

/// The best state, and the count of rounds followed by each branch's wins.
pub(super) fn run(
    model: &Ising,
    lanes: &LaneModel,
    options: &AnnealOptions,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> (Vec<bool>, [usize; 4]) {
    let affordable = (BIAS_VISITS / model.biases().count()).min(50 * model.len());
    let sweeps = options.sweeps.unwrap_or(affordable.clamp(SWEEP_RANGE.0, SWEEP_RANGE.1));
    let quiet = Tasks::new(1, "", progress);
    let mut best = model.random_state(rng);
    let mut recently_solved = vec![false; model.len()];
    let (mut counts, mut stalled) = ([0; 4], 0);
    while stalled < PATIENCE && counts[0] < MAX_ROUNDS && !progress.interrupted() {
        let seed = rng.random();
        let chosen = choose_subproblem(model, &best, &mut recently_solved);
        let search =
            || tabu::search(model, best.clone(), tabu::SWEEPS, &mut stream(seed, 0), &quiet);
        let anneal = || model.lowest(thermal::anneal(lanes, sweeps, &mut stream(seed, 1), &quiet));
        let solve =
            || solve_subproblem(model, &best, &chosen, options, &mut stream(seed, 2), &quiet);
        let branches: [&(dyn Fn() -> Vec<bool> + Sync); 3] = [&search, &anneal, &solve];
        let branches = parallel::map(branches, |branch| branch());
        let winner = model.lowest(branches.clone());
        counts[0] += 1;
        stalled += 1;
        if model.energy(&winner) < model.energy(&best) - model.tolerance {
            counts[1 + branches.iter().take_while(|state| **state != winner).count()] += 1;
            (best, stalled) = (winner, 0);
        }
        progress.report(stalled as f64 / PATIENCE as f64, &format!("round {}", counts[0]));
    }
    (best, counts)
}

/// Variables in breadth-first order from those whose flip changes the energy most, passing over
/// the ones solved lately until 30% of the model has had its turn.
fn choose_subproblem(model: &Ising, state: &[bool], recently_solved: &mut [bool]) -> Vec<usize> {
    let solved = recently_solved.iter().filter(|&&solved| solved).count();
    if solved * 10 > model.len() * 3 || model.len() - solved < SUBPROBLEM_SIZE {
        recently_solved.fill(false);
    }
    let costs = FlipCosts::new(model, state).costs;
    let mut by_impact: Vec<usize> = (0..model.len()).collect();
    by_impact.sort_by(|&a, &b| costs[b].abs().total_cmp(&costs[a].abs()));
    let (mut roots, mut queue, mut chosen) = (by_impact.into_iter(), VecDeque::new(), Vec::new());
    while chosen.len() < SUBPROBLEM_SIZE
        && let Some(i) = queue.pop_front().or_else(|| roots.next())
    {
        if !std::mem::replace(&mut recently_solved[i], true) {
            chosen.push(i);
            queue.extend(model.neighbours[i].iter().map(|&(j, _)| j as usize));
        }
    }
    chosen.sort_unstable();
    chosen
}

/// `state` with the variables `chosen` solved afresh while the others stay fixed.
fn solve_subproblem(
    model: &Ising,
    state: &[bool],
    chosen: &[usize],
    options: &AnnealOptions,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> Vec<bool> {
    let clamp = |&i: &usize| {
        let (mut field, mut row) = (model.fields[i], Vec::new());
        for &(j, bias) in &model.neighbours[i] {
            match chosen.binary_search(&(j as usize)) {
                Ok(place) => row.push((place as u32, bias)),
                Err(_) => field += bias * spin(state[j as usize]),
            }
        }
        (field, row)
    };
    let (fields, rows) = chosen.iter().map(clamp).unzip();
    let part = Ising::from_rows(fields, rows);
    let lanes = LaneModel::new(&part, None);
    let schedule = options.schedule.clone().unwrap_or_default();
    let reads = quantum::anneal(&part, &lanes, &schedule, SUBPROBLEM_SWEEPS, rng, progress);
    let mut merged = state.to_vec();
    for (&i, up) in chosen.iter().zip(part.lowest(reads)) {
        merged[i] = up;
    }
    merged
}
