//! Linear programs.

mod exact;
mod svm;

pub(crate) use exact::SvmSolution;
pub(crate) use svm::SvmProblem;
