//! Zero-sum game solvers. They ask [`Samplers`] for Gibbs samples and know nothing of circuits.

mod certificate;
pub(crate) mod saddle;

use serde::Serialize;

use crate::error::Result;
use crate::payoff::{Payoff, Query};
use crate::progress::Progress;
pub(crate) use certificate::Certificate;

/// The two sides of a game, each of which may sample from its own payoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Player {
    Maximizer,
    Minimizer,
}

pub(crate) trait Samplers {
    /// Starts a new game for `player`, whose later queries extend one strategy.
    fn open(&mut self, player: Player, payoff: Payoff);

    fn sample(&mut self, player: Player, query: &Query) -> Result<usize>;
}

/// When a game ends, and who watches it.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    /// The certified gap at which it has converged.
    pub(crate) epsilon: f64,
    pub(crate) max_iterations: u64,
    pub(crate) seed: u64,
    pub(crate) progress: &'a dyn Progress,
}

impl Rules<'_> {
    /// Whether a game must end after `iterations`, converged or not.
    fn is_over(&self, iterations: u64) -> bool {
        iterations >= self.max_iterations || self.progress.interrupted()
    }

    /// Reports now and then; call it after each iteration.
    fn tick(&self, iterations: u64, gap: f64) {
        if !iterations.is_multiple_of(16) {
            return;
        }
        // The gap shrinks about as one over the root of the iterations.
        let fraction =
            (self.epsilon / gap).powi(2).max(iterations as f64 / self.max_iterations as f64);
        let status = format!("gap {gap:.4} (goal {}) after {iterations} iterations", self.epsilon);
        self.progress.report(fraction, &status);
    }
}

/// The bounds that were certified after some iterations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Checkpoint {
    pub(crate) iteration: u64,
    pub(crate) objective: f64,
    pub(crate) lower_bound: f64,
}

/// Classical work, in multiply-adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct ClassicalWork {
    /// Done beside the circuits, to certify the gap.
    pub(crate) checkpoint_operations: u128,
    /// Done beside the circuits, to sample rows.
    pub(crate) row_operations: u128,
    /// Not done: what drawing the circuits' samples on a classical computer would take.
    pub(crate) replaced_operations: u128,
}

impl ClassicalWork {
    pub(crate) fn add(&mut self, other: &Self) {
        self.checkpoint_operations += other.checkpoint_operations;
        self.row_operations += other.row_operations;
        self.replaced_operations += other.replaced_operations;
    }
}

/// Checkpoints fall at 16·2^(k/4) iterations, so the one four back is half as far in.
const CHECKPOINTS_A_DOUBLING: usize = 4;

fn checkpoint_at(number: usize) -> u64 {
    (16.0 * (number as f64 / CHECKPOINTS_A_DOUBLING as f64).exp2()).round() as u64
}
