//! Linear programs: the Sparse SVM's, general ones from MPS files, and zero-sum games.

mod exact;
mod general;
mod kernels;
mod mps;
mod norms;
mod payoff;
mod restricted;
mod svm;
#[cfg(test)]
mod tests;

pub(crate) use exact::SCORE_TOLERANCE;
pub use exact::SvmSolution;
pub use general::{Constraint, LinearProgram, LpVerdict, Sense, Variable};
pub use norms::Norms;
pub use payoff::solve_game;
pub use restricted::RestrictedLp;
pub use svm::SvmProblem;
