//! QIR 1.0 as LLVM's text, in the base profile where a circuit allows it and else the adaptive one.

mod classical;
mod names;
mod read;
mod write;

pub(crate) use read::{is_qir, parse};
pub(crate) use write::{size_bound, write};
