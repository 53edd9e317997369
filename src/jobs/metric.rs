//! Which cost the circuits for a pipeline are built to lower.

use qgibbs_compile::export::Pipeline;

use crate::quantum::metric::Metric;

pub(crate) fn metric(_pipeline: &Pipeline) -> Metric {
    Metric::TwoQubitGates
}
