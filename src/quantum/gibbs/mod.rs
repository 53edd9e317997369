//! Gibbs samplers: circuits that draw outcome i with probability ∝ exp(η · score i).
//!
//! A [`Scheme`] builds the circuits and knows the exact distribution of what they measure.
//! A [`Driver`] decides which to run from earlier measurements alone, on some [`Machine`].

mod acceptance;
mod direct;
mod driver;
mod oracle;
mod qsvt;
mod rounds;
mod scores;
#[cfg(test)]
mod tests;

use serde::Serialize;

use crate::circuit::ir::Program;
use crate::game::payoff::{Payoff, Query};
use crate::quantum::blocks::DEFAULT_QUBITS;
use crate::support::error::{Error, Result, ensure};
use crate::support::random::Rng;
pub(crate) use driver::Driver;
pub(crate) use qsvt::Sizes as QsvtSizes;

/// How a circuit draws Gibbs samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sampler {
    /// The circuit sums the scores from lookups and amplifies a flag
    #[default]
    Oracle,
    /// The paper's: a polynomial of the block-encoded scores, amplified
    Qsvt,
    /// Load classically computed amplitudes: small, and no speed-up
    Direct,
}

impl Sampler {
    /// What every report of this sampler must say.
    pub(crate) fn caveat(self) -> Option<&'static str> {
        (self == Self::Direct).then_some(
            "the direct sampler loads classically computed amplitudes, so it has no quantum speed-up",
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) sampler: Sampler,
    /// The total variation allowed between an accepted sample and the Gibbs distribution.
    pub(crate) tolerance: f64,
    /// By default, [`DEFAULT_QUBITS`].
    pub(crate) max_qubits: Option<usize>,
    /// Whether shared blocks go through the optimizer when they are made.
    pub(crate) optimize: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { sampler: Sampler::Oracle, tolerance: 0.01, max_qubits: None, optimize: true }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        let tolerance = self.tolerance;
        ensure!(
            (1e-9..1.0).contains(&tolerance),
            "⟦tolerance⟧ must be at least 1e-9 and below 1, not {tolerance:?}"
        );
        Ok(())
    }

    pub(crate) fn qubit_limit(&self) -> usize {
        self.max_qubits.unwrap_or(DEFAULT_QUBITS)
    }

    pub(crate) fn check_width(&self, program: &Program) -> Result<()> {
        let (qubits, limit) = (program.qubits(), self.qubit_limit());
        if qubits as usize > limit {
            return Err(Error::input(format!(
                "the sampler takes {qubits} qubits, past the limit of {limit}"
            ))
            .with_help(match self.sampler {
                Sampler::Direct => "allow more qubits, or use fewer outcomes",
                _ => "allow more qubits, or use entries of fewer bits or ⟦sampler=direct⟧",
            }));
        }
        Ok(())
    }
}

/// One circuit to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Job {
    /// Draw a Gibbs sample, taking no score to be above `ceiling`.
    Sample { ceiling: i64, rounds: u64 },
    /// Look for a score above `threshold`.
    Exceed { threshold: i64, rounds: u64 },
    /// Estimate one outcome's score. Only schemes with a [`Ceiling::Estimated`] are asked to.
    Estimate { outcome: usize },
}

impl Job {
    pub(crate) fn rounds(self) -> u64 {
        match self {
            Self::Sample { rounds, .. } | Self::Exceed { rounds, .. } => rounds,
            Self::Estimate { .. } => 0,
        }
    }
}

/// What a circuit measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reading {
    pub(crate) outcome: usize,
    /// Whether the sample is accepted, or the score is above the threshold.
    pub(crate) success: bool,
    /// The outcome's score, where the circuit measures it. `Exceed` circuits always do.
    pub(crate) score: Option<i64>,
}

/// How a scheme's driver comes by its ceiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ceiling {
    /// Every sample is accepted, so there is none.
    Unused,
    /// Sampling circuits measure their score, so a ceiling can be kept and corrected.
    Tracked,
    /// Samples measure no score and searches only estimate one, so a ceiling is kept by bounds.
    Estimated {
        /// The most that an estimate is taken to be too low.
        margin: f64,
        /// The most that any score can have moved since the query before.
        moved: f64,
        /// The chance that a score at the ceiling is accepted.
        chance: f64,
        /// The chance allowed that a search misses the maximum.
        miss: f64,
    },
}

pub(crate) trait Scheme: Send {
    fn outcomes(&self) -> usize;

    fn ceiling(&self) -> Ceiling;

    /// Makes `query` the one that the calls below are about.
    fn load(&mut self, query: &Query) -> Result<()>;

    fn circuit(&mut self, job: Job) -> Result<Program>;

    /// What a report must say if the circuit just built can be counted but not run.
    fn stand_in(&self) -> Option<&'static str> {
        None
    }

    /// Roughly the nanoseconds that simulating `job`'s circuit, of `steps` steps, takes.
    fn simulation_effort(&self, job: Job, steps: f64) -> f64;

    /// Reads the bits that `job`'s circuit measured.
    fn decode(&self, job: Job, bits: &[bool]) -> Reading;

    /// Draws what `job`'s circuit would measure, rounding and failures included.
    fn emulate(&mut self, query: &Query, job: Job, rng: &mut Rng) -> Reading;
}

/// Runs circuits, or stands in for running them, and keeps their bill.
pub(crate) trait Machine {
    fn run(
        &mut self,
        scheme: &mut dyn Scheme,
        query: &Query,
        job: Job,
        rng: &mut Rng,
    ) -> Result<Reading>;
}

/// The scheme for a game over `payoff`.
pub(crate) fn scheme(payoff: Payoff, settings: &Settings) -> Box<dyn Scheme> {
    match settings.sampler {
        Sampler::Oracle => Box::new(oracle::Oracle::new(payoff, settings)),
        Sampler::Qsvt => Box::new(qsvt::Qsvt::new(payoff, settings)),
        Sampler::Direct => Box::new(direct::Direct::new(payoff)),
    }
}

/// One circuit for one query, with its ceiling and rounds worked out beforehand. It measures
/// `index` and `accept`, and comes with the chance that `accept` is 1.
pub(crate) fn standalone(
    payoff: Payoff,
    query: &Query,
    settings: &Settings,
) -> Result<(Program, f64)> {
    match settings.sampler {
        Sampler::Oracle => oracle::standalone(payoff, query, settings),
        Sampler::Qsvt => qsvt::standalone(&payoff, query, settings),
        Sampler::Direct => {
            let mut direct = direct::Direct::new(payoff);
            direct.load(query)?;
            Ok((direct.circuit(Job::Sample { ceiling: 0, rounds: 0 })?, 1.0))
        }
    }
}
