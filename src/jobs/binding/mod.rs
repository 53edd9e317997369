//! The jobs as calls on plain values, for bindings to other languages. Options arrive through
//! serde, and reports leave as the JSON that the command line prints.
//!
//! This is the private contract with the crate in `python/`, and changes without notice.

pub mod circuits;
pub mod selection;
pub mod tables;
pub mod training;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warning;
use serde::Serialize;

/// A result and the warnings that go with it.
pub type Warned<T> = (T, Vec<Warning>);

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|cause| Error::internal(format!("cannot write JSON: {cause}")))
}
