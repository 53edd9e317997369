//! The jobs that users run, each from plain options to a typed result.

pub(crate) mod api;
pub mod binding;
pub(crate) mod compile;
pub(crate) mod ending;
pub(crate) mod engine;
pub(crate) mod estimate;
#[cfg(test)]
mod fuzz;
pub(crate) mod hardware;
mod metric;
pub(crate) mod request;
pub(crate) mod simulate;
pub(crate) mod solve;
pub(crate) mod svm;
pub(crate) mod train;
