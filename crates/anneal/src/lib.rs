//! Binary quadratic models: their files, samplers that run on this computer, the best subset of a
//! given size, and a model's way onto an annealer's qubits and back.
//!
//! It uses only `qgibbs-support`, and knows neither tables nor circuits.

pub mod bqm;
pub mod embed;
mod model;
pub mod samplers;
pub mod subset;
