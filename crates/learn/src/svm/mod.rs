//! Kernel SVMs for classes and for numbers, on LIBSVM's solver.

mod dual;
mod fitted;
mod gram;
mod hard_margin;
mod hulls;
mod options;
mod problem;
mod qubo;
#[cfg(test)]
mod tests;

pub use fitted::{FittedSvm, Hyperplane, Metric};
pub use options::{KernelName, SvmKind, SvmOptions, SvmRequest};
use problem::KernelProblem;
use qgibbs_support::error::Result;
use qgibbs_support::progress::Progress;
use qgibbs_table::Dataset;
pub use qubo::{Coding, Qubo, SampledQubo};

pub fn fit(data: &Dataset, options: &SvmOptions, progress: &dyn Progress) -> Result<FittedSvm> {
    let training = KernelProblem::new(data, options)?;
    let machines = match options.kind {
        SvmKind::CSvc | SvmKind::HardMargin => training.classify(progress)?,
        SvmKind::EpsilonSvr | SvmKind::NuSvr => vec![training.regress()?],
    };
    FittedSvm::new(&training, machines)
}
