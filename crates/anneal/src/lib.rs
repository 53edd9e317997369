//! Binary quadratic models, their samplers, and their way onto an annealer's qubits and back.

pub mod bqm;
pub mod embed;
pub mod samplers;
pub mod subset;
