//! The solvers by name, and their defaults.

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter, setting};
use serde::Serialize;

/// How a Sparse SVM's linear program is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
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
