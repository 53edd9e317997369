//! Why a solver stopped.

use qgibbs_support::warning::{Warning, WarningKind};
use qgibbs_support::{Message, message, parameter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Converged,
    Interrupted,
    /// The gap that is left is too small for floating point to close.
    Rounding,
    /// Nothing better lies within the radius that was given.
    Radius,
    IterationLimit {
        is_given: bool,
    },
    /// This many of a device's jobs in a row found no feature.
    IdleJobs(u32),
    /// The caller ran no more jobs.
    Stopped,
}

impl Ending {
    /// Whether the run fell short of its gap at a limit that the user did not set.
    pub(crate) fn is_unforeseen(self) -> bool {
        matches!(
            self,
            Self::Rounding | Self::IterationLimit { is_given: false } | Self::IdleJobs(_)
        )
    }

    /// Says that `result`, such as "model", has a wider `gap` than `epsilon`, and why.
    pub(crate) fn warning(
        self,
        result: &str,
        gap: f64,
        epsilon: f64,
        advice: Message,
    ) -> Option<Warning> {
        let cause = match self {
            Self::Converged => return None,
            Self::Interrupted => "the run was interrupted".into(),
            Self::Stopped => "the run was stopped before its next job".into(),
            Self::Rounding => "rounding limits the solver".into(),
            Self::Radius => message!("nothing better lies within ", parameter("radius")),
            Self::IterationLimit { is_given: true } => {
                message!("the run reached ", parameter("max_iterations"))
            }
            Self::IterationLimit { is_given: false } => {
                message!("the run reached the default of ", parameter("max_iterations"))
            }
            Self::IdleJobs(jobs) => message!("{jobs} jobs in a row found no improving feature"),
        };
        let gap = if gap < 1e-4 { format!("{gap:.1e}") } else { format!("{gap:.4}") };
        let text = message!(
            "not converged: ",
            cause,
            ". The {result} is the best so far, with a certified gap of {gap} where {epsilon:?} was asked for",
            advice
        );
        Some(Warning::new(WarningKind::NotConverged, text))
    }
}
