//! Swap networks on a line, for circuits in which most pairs of qubits meet.
//!
//! Reversing a line by swaps of neighbours makes every pair neighbours once, and each swap merges
//! into that pair's gate. No search by distances finds this, since all layouts are equally far.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Move, Plan};
use super::problem::{Adjacency, Problem};
use super::qubits::{Layout, PerQubit, Physical, Virtual};

#[derive(Clone, Copy)]
pub(super) enum Reversal {
    /// Even and odd pairs in turn: the shallowest, where the gates commute.
    Brick,
    /// One qubit after another crosses the line, as a Fourier transform needs.
    Bubble,
}

impl Reversal {
    /// The first position of each swap, in order.
    fn swaps(self, length: usize) -> impl Iterator<Item = usize> {
        (0..length).flat_map(move |round| match self {
            Self::Brick => (round % 2..length - 1).step_by(2),
            Self::Bubble => (0..length - 1 - round).step_by(1),
        })
    }
}

/// Reverses `line` until all is done. `start` must have every qubit that meets another on it, and
/// no gaps. It gives up after a reversal in which few swaps had a gate.
pub(super) fn sweep(
    problem: &Problem,
    start: &Layout,
    line: &[Physical],
    reversal: Reversal,
) -> Option<Plan> {
    let mut waiting: FxHashMap<Option<[Virtual; 2]>, VecDeque<u32>> = FxHashMap::default();
    let key = |a: Virtual, b: Virtual| Some([a.min(b), a.max(b)]);
    for (index, job) in (0..).zip(&problem.jobs) {
        let pair = if let &[a, b] = job.meeting() { key(a, b) } else { None };
        waiting.entry(pair).or_default().push_back(index);
    }
    let mut finished = PerQubit::filled(problem.width + 1, 0);
    let mut run_all = |pair: Option<[Virtual; 2]>, moves: &mut Vec<Move>| {
        let (Some(queue), before) = (waiting.get_mut(&pair), moves.len()) else { return 0 };
        while let Some(&index) = queue.front() {
            let turns = problem.turns(&problem.jobs[index as usize]);
            if turns.iter().any(|turn| turn.era_start > finished[turn.lane]) {
                break;
            }
            turns.iter().for_each(|turn| finished[turn.lane] += 1);
            moves.extend(queue.pop_front().map(Move::Run));
        }
        moves.len() - before
    };
    let (mut layout, mut moves, mut left) = (start.clone(), Vec::new(), problem.jobs.len());
    while left > 0 {
        let left_before = left;
        for position in reversal.swaps(line.len()) {
            let pair = [line[position], line[position + 1]];
            left -= run_all(None, &mut moves);
            left -= run_all(key(layout.holder(pair[0])?, layout.holder(pair[1])?), &mut moves);
            moves.push(Move::Swap(pair));
            layout.exchange(pair);
        }
        left -= run_all(None, &mut moves);
        if left > 0 && 8 * (left_before - left) < line.len().pow(2) {
            return None;
        }
    }
    Some(priced(problem, start, without_idle_swaps(problem, layout, moves)))
}

/// Drops the swaps that bring no later gate together. `layout` is the one after the last move.
fn without_idle_swaps(problem: &Problem, mut layout: Layout, mut moves: Vec<Move>) -> Vec<Move> {
    let mut needed = FxHashSet::default();
    moves.reverse();
    moves.retain(|step| match *step {
        Move::Swap(pair) => {
            layout.exchange(pair);
            let is_needed = pair.iter().any(|place| needed.contains(place));
            needed.extend(pair.into_iter().filter(|_| is_needed));
            is_needed
        }
        _ => {
            let jobs = step.job().map(|job| problem.jobs[job as usize].meeting());
            needed.extend(jobs.into_iter().flatten().map(|&qubit| layout.place(qubit)));
            true
        }
    });
    moves.reverse();
    moves
}

fn priced(problem: &Problem, start: &Layout, moves: Vec<Move>) -> Plan {
    let mut plan = Plan { gates: 0, depth: 0, start: start.clone(), end: start.clone(), moves };
    let mut clocks = FxHashMap::<Physical, i32>::default();
    // The pair of the last gate, and what a swap would add to it.
    let mut merging: Option<([Physical; 2], i32)> = None;
    for step in &plan.moves {
        let (pair, gates) = match (*step, step.job().map(|job| &problem.jobs[job as usize])) {
            (Move::Swap(pair), _) => {
                plan.end.exchange(pair);
                let merged = merging.take().filter(|&([p, q], _)| pair == [p, q] || pair == [q, p]);
                (pair, merged.map_or(problem.prices.swap, |(_, price)| price))
            }
            (_, Some(job)) => {
                let Adjacency::Pair { with_swap, .. } = job.adjacency else { continue };
                let pair = [0, 1].map(|side| plan.end.place(job.qubits[side]));
                merging = Some((pair, with_swap));
                (pair, job.gates)
            }
            _ => continue,
        };
        let end = gates + pair.iter().filter_map(|place| clocks.get(place)).max().unwrap_or(&0);
        clocks.extend(pair.map(|place| (place, end)));
        (plan.gates, plan.depth) = (plan.gates + gates, plan.depth.max(end));
    }
    plan
}
