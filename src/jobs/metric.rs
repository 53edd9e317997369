//! Which cost the circuits for a pipeline are built to lower.

use qgibbs_compile::export::Pipeline;
use qgibbs_compile::opt::Objective;

use crate::quantum::metric::Metric;

pub(crate) fn metric(pipeline: &Pipeline) -> Metric {
    match pipeline.optimize.objective {
        Some(Objective::T) => Metric::TGates,
        _ => Metric::TwoQubitGates,
    }
}
