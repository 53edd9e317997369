//! The best k of n variables under a quadratic score: search, proof, and the QUBO's penalty.

mod bound;
mod objective;
mod penalty;
mod swap;
#[cfg(test)]
mod tests;

pub use bound::prove;
pub use objective::{Objective, TOLERANCE};
pub use penalty::{Penalty, SizePenalty};
pub use swap::search;
