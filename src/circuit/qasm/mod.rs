//! OpenQASM in and out.

mod angle;
mod expression;
mod extract;
mod read;
mod spelling;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use super::ir::Dialect;
pub(crate) use read::{StandardGates, parse, read};
pub(crate) use write::{adapted, remarks, require_plain_conditions, size_bound, write};
