//! The hierarchical gate-level IR.
//!
//! A [`Program`] is a main [`Block`] that calls other blocks. Blocks are immutable and shared, so
//! a block can only call blocks made before it, and a loop stays a loop.

mod angle;
mod bind;
mod block;
mod builder;
mod classical;
mod dialect;
mod duration;
mod expression;
mod gate;
mod matrix;
pub mod model;
mod op;
mod program;
mod tally;
mod unbound;
mod verify;
mod walk;

pub use angle::Angle;
pub(crate) use angle::decimal;
pub use block::{Block, BlockRef, Controlled, Register, Role, phase_of};
pub use builder::Builder;
pub use classical::{Assignment, Formula, Operator, WIDEST_NUMBER};
pub use dialect::Dialect;
pub use duration::{Duration, TimeUnit};
pub use expression::{Expression, Function, Term};
pub use gate::{Gate, Kind, Qubit};
pub use matrix::{Matrix2, multiply};
pub(crate) use op::any_op;
pub use op::{Bit, Branch, Call, Op, Within, inverse_ops, touched_qubits};
pub(crate) use program::MOST_WIRES;
pub use program::{BitRegister, BitRole, Program};
pub use tally::Tally;
pub use unbound::Unbound;
pub use walk::{Step, flatten, walk};
