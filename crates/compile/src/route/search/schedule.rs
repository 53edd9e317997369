//! Orders the gates that commute so that they take few layers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{Problem, Turn};
use super::qubits::{Numbered, PerQubit, Virtual};

pub(crate) struct Schedule {
    pub order: Vec<u32>,
    pub depth: i32,
    /// Whether a job comes straight after one on the same pair, and the two have more gates than
    /// any gate on two qubits takes.
    pub joins: bool,
}

impl Schedule {
    /// This, or the order given if that is no deeper.
    pub(crate) fn or_given(self, problem: &Problem) -> (Vec<u32>, i32) {
        match self.depth < problem.depth {
            true => (self.order, self.depth),
            false => ((0..problem.jobs.len() as u32).collect(), problem.depth),
        }
    }
}

/// List scheduling: of the jobs that can start first, one that joins the job before it, and else
/// the one with the most still to come after it.
pub(crate) fn shallow_order(problem: &Problem) -> Schedule {
    let (tails, lanes) = (tails(problem), problem.width + 1);
    let turns = |job: u32| problem.turns(&problem.jobs[job as usize]);
    let (mut clocks, mut lasts) = (PerQubit::filled(lanes, 0), PerQubit::filled(lanes, None));
    let gates = |job: u32| problem.jobs[job as usize].gates;
    // For each lane, how many of its jobs are scheduled, and how many it has let go.
    let mut progress = PerQubit::filled(lanes, (0, 0));
    let mut holding: Vec<usize> = problem.jobs.iter().map(|job| problem.turns(job).len()).collect();
    let (mut ready, mut order) = (BinaryHeap::new(), Vec::with_capacity(problem.jobs.len()));
    let mut release = |lane: Virtual, scheduled: u32, ready: &mut BinaryHeap<_>| {
        let (finished, released) = &mut progress[lane];
        *finished += scheduled;
        for queued in
            problem.lanes[lane][*released..].iter().take_while(|q| q.era_start <= *finished)
        {
            *released += 1;
            holding[queued.job as usize] -= 1;
            if holding[queued.job as usize] == 0 {
                ready.push((Reverse(0), false, tails[queued.job as usize], Reverse(queued.job)));
            }
        }
    };
    Virtual::all(lanes).for_each(|lane| release(lane, 0, &mut ready));
    let mut joins = false;
    while let Some((Reverse(noted), is_joined, tail, Reverse(job))) = ready.pop() {
        let start = turns(job).iter().map(|turn| clocks[turn.lane]).max().unwrap_or(0);
        if start > noted {
            let before = match turns(job) {
                [a, b] if lasts[a.lane] == lasts[b.lane] => lasts[a.lane],
                _ => None,
            };
            let is_joined = before.is_some_and(|before| {
                turns(before).len() == 2 && gates(before) + gates(job) > problem.prices.swap
            });
            ready.push((Reverse(start), is_joined, tail, Reverse(job)));
            continue;
        }
        order.push(job);
        joins |= is_joined;
        for turn in turns(job) {
            (clocks[turn.lane], lasts[turn.lane]) = (start + gates(job), Some(job));
            release(turn.lane, 1, &mut ready);
        }
    }
    Schedule { order, depth: clocks.values().iter().copied().max().unwrap_or(0), joins }
}

/// What lies after one era of a lane, and what that era holds so far.
#[derive(Clone, Copy, Default)]
struct Era {
    start: u32,
    after: i32,
    gates: i32,
    longest: i32,
}

/// For each job, a lower bound on the time from its start to the circuit's end.
fn tails(problem: &Problem) -> Vec<i32> {
    let mut eras = PerQubit::filled(problem.width + 1, Era::default());
    let mut tails = vec![0; problem.jobs.len()];
    for (job, tail) in problem.jobs.iter().zip(&mut tails).rev() {
        for &Turn { lane, era_start, .. } in problem.turns(job) {
            let era = &mut eras[lane];
            if era.start != era_start {
                let after = era.longest.max(era.after + era.gates);
                *era = Era { start: era_start, after, gates: 0, longest: 0 };
            }
            *tail = (era.after + job.gates).max(*tail);
        }
        for turn in problem.turns(job) {
            let era = &mut eras[turn.lane];
            (era.gates, era.longest) = (era.gates + job.gates, era.longest.max(*tail));
        }
    }
    tails
}
