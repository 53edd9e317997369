//! The best k of n variables under a quadratic score: search, proof, and the QUBO's penalty.

mod bound;
mod objective;
mod penalty;
mod swap;
#[cfg(test)]
mod tests;

pub(crate) use bound::prove;
pub(crate) use objective::Objective;
pub(crate) use penalty::{Penalty, SizePenalty};
pub(crate) use swap::search;

/// Scores closer than this count as equal.
pub(crate) const TOLERANCE: f64 = 1e-9;
