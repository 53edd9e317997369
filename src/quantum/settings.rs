//! What a user chooses about the circuits of a sampler.

use qgibbs_circuit::ir::{BlockRef, Program};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter, setting};
use serde::Serialize;

use super::blocks::DEFAULT_QUBITS;
use super::metric::Metric;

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
    pub(crate) metric: Metric,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sampler: Sampler::Oracle,
            tolerance: 0.01,
            max_qubits: None,
            optimize: true,
            metric: Metric::default(),
        }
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

    /// A shared block after the optimizer's quick pass, which only lowers two-qubit gates.
    pub(super) fn polished(&self, block: BlockRef) -> BlockRef {
        match (self.optimize, self.metric) {
            (true, Metric::TwoQubitGates) => qgibbs_compile::opt::reversible(&block),
            _ => block,
        }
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
