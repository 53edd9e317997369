//! Orders the gates that commute so that they take few layers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{Problem, Turn};
use super::qubits::{Numbered, PerQubit, Virtual};

/// The jobs in an order that is no deeper than the given one, and its depth. This is list
/// scheduling: of the jobs that can start first, the one with the most still to come after it.
pub(crate) fn shallow_order(problem: &Problem) -> (Vec<u32>, i32) {
    let (tails, lanes) = (tails(problem), problem.width + 1);
    let turns = |job: u32| problem.turns(&problem.jobs[job as usize]);
    let mut clocks = PerQubit::filled(lanes, 0);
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
                ready.push((Reverse(0), tails[queued.job as usize], Reverse(queued.job)));
            }
        }
    };
    Virtual::all(lanes).for_each(|lane| release(lane, 0, &mut ready));
    while let Some((Reverse(noted), tail, Reverse(job))) = ready.pop() {
        let start = turns(job).iter().map(|turn| clocks[turn.lane]).max().unwrap_or(0);
        if start > noted {
            ready.push((Reverse(start), tail, Reverse(job)));
            continue;
        }
        order.push(job);
        for turn in turns(job) {
            clocks[turn.lane] = start + problem.jobs[job as usize].gates;
            release(turn.lane, 1, &mut ready);
        }
    }
    match clocks.values().iter().max() {
        Some(&depth) if depth < problem.depth => (order, depth),
        _ => ((0..problem.jobs.len() as u32).collect(), problem.depth),
    }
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
