//! The samplers' names, and a request to one of them.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter};
use serde::Serialize;

use super::lanes::LANES;
use super::schedule::AnnealSchedule;
use crate::model::Bqm;

const MAX_READS: usize = 1_000_000;
/// Reads times variables: the bytes that the samples take.
const MAX_SAMPLED_VALUES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum SamplerName {
    /// Tabu search, annealing and subproblems side by side; sqa stands in for the QPU
    #[default]
    Hybrid,
    /// Simulated annealing
    Sa,
    /// Multi-start tabu search
    Tabu,
    /// Simulated quantum annealing, by path-integral Monte Carlo
    Sqa,
    /// Schrödinger evolution of up to 16 variables
    Adiabatic,
    /// Every state of up to 32 variables
    Exact,
}

impl SamplerName {
    pub(super) fn default_reads(self) -> usize {
        match self {
            Self::Hybrid | Self::Exact => 1,
            Self::Tabu => 8,
            Self::Sqa => LANES,
            Self::Sa => 4 * LANES,
            Self::Adiabatic => 1000,
        }
    }
}

/// What is left open takes the sampler's default, and what the sampler cannot use is refused.
#[derive(Clone, Debug, Default)]
pub struct AnnealOptions {
    pub sampler: SamplerName,
    /// Independent runs, measurements of the evolved state, or lowest states to list.
    pub reads: Option<usize>,
    /// Passes over the variables in one read.
    pub sweeps: Option<usize>,
    /// The first and last inverse temperature of simulated annealing.
    pub beta_range: Option<(f64, f64)>,
    pub schedule: Option<AnnealSchedule>,
    /// How long the Schrödinger evolution lasts, in ħ over the largest Ising bias.
    pub time: Option<f64>,
    pub seed: u64,
}

pub(super) fn check(model: &Bqm, options: &AnnealOptions, reads: usize) -> Result<()> {
    use SamplerName::{Adiabatic, Exact, Hybrid, Sa, Sqa};
    let sampler = options.sampler;
    for (name, is_given, applies) in [
        ("sweeps", options.sweeps.is_some(), !matches!(sampler, Adiabatic | Exact)),
        ("beta_range", options.beta_range.is_some(), matches!(sampler, Sa | Hybrid)),
        ("schedule", options.schedule.is_some(), matches!(sampler, Sqa | Adiabatic | Hybrid)),
        ("time", options.time.is_some(), sampler == Adiabatic),
    ] {
        ensure!(
            applies || !is_given,
            message!(parameter(name), " does not apply to the sampler {sampler}")
        );
    }
    ensure!(model.variables() > 0, "the model has no variables");
    ensure!(reads > 0, message!(parameter("reads"), " must be at least 1"));
    ensure!(options.sweeps != Some(0), message!(parameter("sweeps"), " must be at least 1"));
    if let Some((hot, cold)) = options.beta_range {
        ensure!(
            0.0 < hot && hot <= cold && cold.is_finite(),
            message!(parameter("beta_range"), " needs two positive numbers, the smaller first")
        );
    }
    let most = MAX_READS.min(MAX_SAMPLED_VALUES / model.variables());
    if reads > most {
        return Err(Error::limit(format!("{reads} reads are too many: this model allows {most}")));
    }
    Ok(())
}
