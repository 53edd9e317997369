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

pub(crate) use exact::{SCORE_TOLERANCE, SvmSolution};
pub(crate) use general::{Constraint, LinearProgram, LpVerdict, Sense, Variable};
pub(crate) use norms::Norms;
pub(crate) use payoff::solve_game;
pub(crate) use restricted::RestrictedLp;
pub(crate) use svm::SvmProblem;
