//! OpenQASM in and out.

mod angle;
mod expression;
mod extract;
mod read;
mod spelling;
mod write;

pub use read::{StandardGates, parse, read, read_with_includes};
pub use write::{adapted, remarks, require_plain_conditions, size_bound, write};

pub use super::ir::Dialect;
