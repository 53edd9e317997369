//! Gibbs samplers: circuits that draw outcome i with probability ∝ exp(η · score i).
//!
//! A [`GibbsSampler`] builds the circuits, hands them to a [`Backend`], and decides which to run
//! next from earlier measurements alone.

mod acceptance;
mod backend;
mod ceiling;
mod direct;
mod one_shot;
mod oracle;
mod pricing;
mod qsvt;
mod rounds;
mod scores;
#[cfg(test)]
mod tests;

pub(crate) use backend::{Backend, Circuit, Execution, Purpose};
use qgibbs_circuit::ir::{BlockRef, Program};
use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::payoff::{Payoff, Query};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::random::Rng;
use qgibbs_support::{message, parameter, setting};
pub(crate) use qsvt::Sizes as QsvtSizes;
use serde::Serialize;

use crate::quantum::blocks::DEFAULT_QUBITS;

/// How a circuit draws Gibbs samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sampler {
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
            message!(
                parameter("tolerance"),
                " must be at least 1e-9 and below 1, not {tolerance:?}"
            )
        );
        Ok(())
    }

    pub(crate) fn qubit_limit(&self) -> usize {
        self.max_qubits.unwrap_or(DEFAULT_QUBITS)
    }

    /// What a shared block goes through when it is made.
    fn polish(&self) -> fn(&BlockRef) -> BlockRef {
        if self.optimize { qgibbs_compile::opt::reversible } else { BlockRef::clone }
    }

    pub(crate) fn check_width(&self, program: &Program) -> Result<()> {
        let (qubits, limit) = (program.qubits(), self.qubit_limit());
        if qubits as usize > limit {
            return Err(Error::input(format!(
                "the sampler takes {qubits} qubits, past the limit of {limit}"
            ))
            .with_help(match self.sampler {
                Sampler::Direct => "allow more qubits, or use fewer outcomes".into(),
                _ => message!(
                    "allow more qubits, or use a smaller table or ",
                    setting("sampler", "direct")
                ),
            }));
        }
        Ok(())
    }
}

/// Draws the Gibbs samples of one game.
pub(crate) trait GibbsSampler {
    /// Runs circuits until one gives an accepted sample.
    fn sample(&mut self, query: &Query, backend: &mut dyn Backend, rng: &mut Rng) -> Result<usize>;
}

/// The sampler for a game over `payoff`.
pub(crate) fn sampler(payoff: Payoff, settings: &Settings) -> Result<Box<dyn GibbsSampler>> {
    Ok(match settings.sampler {
        Sampler::Oracle => Box::new(ceiling::TrackedCeiling::new(payoff, settings)),
        Sampler::Qsvt => Box::new(qsvt::EstimatedCeiling::new(payoff, settings)?),
        Sampler::Direct => Box::new(direct::Direct::new(payoff)),
    })
}

/// Answers the rounds of one `corrective` run.
pub(crate) trait FeatureSampler {
    /// A feature that a circuit measured and accepted, or None once the search is given up.
    fn propose(
        &mut self,
        round: &Round,
        backend: &mut dyn Backend,
        rng: &mut Rng,
    ) -> Result<Option<usize>>;
}

pub(crate) fn feature_sampler(
    problem: &SvmProblem,
    settings: &Settings,
) -> Box<dyn FeatureSampler> {
    match settings.sampler {
        Sampler::Oracle => Box::new(pricing::OraclePricing::new(problem, settings)),
        Sampler::Qsvt => Box::new(qsvt::QsvtPricing(*settings)),
        Sampler::Direct => Box::new(direct::DirectPricing),
    }
}

/// The `oracle` sampler's circuit in a game, with one round of amplification, to be priced.
pub(crate) fn one_round(payoff: Payoff, query: &Query, settings: &Settings) -> Result<Program> {
    let mut oracle = oracle::Oracle::new(payoff, settings);
    Ok(oracle.pose(query)?.circuit(oracle::Criterion::Gibbs { ceiling: 0 }, 1).program.clone())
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
            Ok((direct::circuit(&direct::Direct::new(payoff).weights(query)).program, 1.0))
        }
    }
}
