//! Binary quadratic models, their samplers, and their way onto an annealer's qubits and back.

pub(crate) mod bqm;
pub(crate) mod embed;
pub(crate) mod samplers;
pub(crate) mod subset;
