//! Zero-sum game solvers. They ask [`Samplers`] for Gibbs samples and know nothing of circuits.

pub mod bisection;
mod certificate;
pub mod corrective;
mod duel;
mod guarantee;
pub mod lp;
pub mod matrix;
pub mod paper;
pub mod payoff;
pub mod saddle;

pub use certificate::Certificate;
pub use guarantee::{FAILURE, GameSize, Guarantee, check_game_size};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::{message, parameter, setting};
use serde::Serialize;

use crate::game::payoff::{Payoff, Query};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Solver {
    /// Column generation, in which circuits do the pricing
    #[default]
    Corrective,
    /// Many small steps, in which circuits sample features and rows are classical
    Saddle,
    /// The published algorithm: bisection over games in which circuits sample for both players
    Paper,
    /// Column generation with classical pricing, and no circuit
    Exact,
}

impl Solver {
    /// Where a run ends unless it is given another limit.
    pub fn iteration_limit(self) -> u64 {
        match self {
            Self::Corrective => 10_000,
            Self::Paper => 2_000_000,
            Self::Saddle | Self::Exact => 1_000_000,
        }
    }

    /// The gap that a run certifies unless it is given another.
    pub fn default_epsilon(self) -> f64 {
        if self == Self::Corrective { 0.001 } else { 0.05 }
    }

    pub fn check(
        self,
        epsilon: f64,
        max_iterations: Option<u64>,
        radius: Option<f64>,
    ) -> Result<()> {
        for (flag, value) in
            [(parameter("epsilon"), epsilon), (parameter("radius"), radius.unwrap_or(1.0))]
        {
            ensure!(
                value > 0.0 && value.is_finite(),
                message!(flag, " must be a number above 0, not {value}")
            );
        }
        ensure!(
            max_iterations != Some(0),
            message!(parameter("max_iterations"), " must be at least 1")
        );
        ensure!(
            radius.is_none() || self == Self::Paper,
            message!(parameter("radius"), " needs ", setting("solver", "paper"))
        );
        Ok(())
    }
}

/// The two sides of a game, each of which may sample from its own payoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Maximizer,
    Minimizer,
}

/// Draws one player's samples. Its queries extend one strategy.
pub type PlayerSampler<'a> = Box<dyn FnMut(&Query) -> Result<usize> + 'a>;

/// Answers the rounds of one `corrective` run with a feature, or with none if it finds none.
pub type RoundSampler<'a> = Box<dyn FnMut(&corrective::Round) -> Result<Option<usize>> + 'a>;

/// Where a solver's samples come from.
pub trait Samplers {
    fn open(&self, payoff: Payoff) -> Result<PlayerSampler<'_>>;

    fn open_rounds(&self, problem: &lp::SvmProblem) -> RoundSampler<'_>;
}

/// When a game ends, and who watches it.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The certified gap at which it has converged.
    pub epsilon: f64,
    pub max_iterations: u64,
    pub seed: u64,
    pub progress: &'a dyn Progress,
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
pub struct Checkpoint {
    pub iteration: u64,
    pub objective: f64,
    pub lower_bound: f64,
}

/// Classical work, in multiply-adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ClassicalWork {
    /// Done to solve the restricted master, to price columns and to bound the gap.
    pub checkpoint_operations: u128,
    /// The part of `checkpoint_operations` that is simplex pivots.
    pub simplex_operations: u128,
    /// Done beside the circuits, to sample rows.
    pub row_operations: u128,
    /// Not done: what drawing the circuits' samples on a classical computer would take.
    pub replaced_operations: u128,
    /// The different columns that `corrective` read because they were proposed.
    pub columns_read: u64,
    /// The passes over the whole table, for a dual bound or for classical pricing.
    pub full_checks: u64,
}

impl ClassicalWork {
    pub fn add(&mut self, other: &Self) {
        self.checkpoint_operations += other.checkpoint_operations;
        self.simplex_operations += other.simplex_operations;
        self.row_operations += other.row_operations;
        self.replaced_operations += other.replaced_operations;
        self.columns_read += other.columns_read;
        self.full_checks += other.full_checks;
    }

    /// The multiply-adds that were done.
    pub fn done(&self) -> u128 {
        self.checkpoint_operations + self.row_operations
    }

    /// Adds the work of `lp`, which is finished with.
    fn add_pivots(&mut self, lp: &lp::RestrictedLp) {
        self.simplex_operations += lp.operations();
        self.checkpoint_operations += lp.operations();
    }
}

/// Checkpoints fall at 16·2^(k/4) iterations, so the one four back is half as far in.
const CHECKPOINTS_A_DOUBLING: usize = 4;

fn checkpoint_at(number: usize) -> u64 {
    (16.0 * (number as f64 / CHECKPOINTS_A_DOUBLING as f64).exp2()).round() as u64
}
