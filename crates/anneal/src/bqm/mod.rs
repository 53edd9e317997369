//! Binary quadratic models and their samples, in the files that D-Wave's dimod reads and writes.

mod binary;
mod constrained;
mod coo;
mod file;
mod json;
mod lp;
mod qbsolv;
mod samples;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use file::BqmFormat;
pub(crate) use json::parse_json;
pub(crate) use lp::lp_names;
pub use samples::{Sample, SampleSet};

pub use crate::model::{Bqm, Interaction, Label, Notes, Vartype, keys_of};
