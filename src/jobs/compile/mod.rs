//! From a spec to a circuit that is ready to write.

mod build;
mod choose;
mod compiled;
mod grover;
mod maximum;
mod numbers;
mod oracle;
mod qaoa;
mod rounding;
mod runner;
mod search;
mod spec;
#[cfg(test)]
mod tests;

pub(crate) use build::{BuildOptions, gibbs, lookup};
pub(crate) use compiled::{Compiled, Qaoa};
pub(crate) use grover::grover;
pub use maximum::Maximum;
pub(crate) use maximum::maximum;
pub(crate) use qaoa::{QaoaOptions, qaoa};
pub(crate) use search::search;
pub(crate) use spec::{GibbsSpec, GroverSpec, LookupSpec, Marks, Spec, ValuesSpec};
