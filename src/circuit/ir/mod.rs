//! The hierarchical gate-level IR.
//!
//! A [`Program`] is a main [`Block`] that calls other blocks. Blocks are immutable and shared, so
//! a block can only call blocks made before it, and a loop stays a loop.

mod angle;
mod block;
mod builder;
mod classical;
mod duration;
mod expression;
mod gate;
mod matrix;
mod op;
mod program;
mod tally;
#[cfg(test)]
pub(crate) mod testing;
mod unbound;
mod verify;
mod walk;

pub(crate) use angle::Angle;
pub(crate) use block::{Block, BlockRef, Controlled, Register, Role};
pub(crate) use builder::Builder;
pub(crate) use classical::{Assignment, Formula, Operator, WIDEST_NUMBER};
pub(crate) use duration::{Duration, TimeUnit};
pub(crate) use expression::{Expression, Function, Term};
pub(crate) use gate::{Gate, Kind, Qubit};
pub(crate) use matrix::{Matrix2, multiply};
pub(crate) use op::{Bit, Branch, Call, Op, Within, inverse_ops, touched_qubits};
pub use program::Program;
pub(crate) use program::{BitRegister, BitRole, Dialect};
pub(crate) use tally::Tally;
pub(crate) use unbound::Unbound;
pub(crate) use walk::{Step, flatten, walk};
