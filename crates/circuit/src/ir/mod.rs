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
mod role;
mod rotation;
mod tally;
mod unbound;
mod verify;
mod walk;

pub use angle::Angle;
pub(crate) use angle::decimal;
pub use block::phase_of;
pub use builder::Builder;
pub use classical::{Assignment, Bit, Formula, Operator, WIDEST_NUMBER};
pub use dialect::Dialect;
pub use duration::{Duration, TimeUnit};
pub use expression::{Expression, Function, Term};
pub use gate::{Gate, Kind, Qubit};
pub use matrix::{Matrix2, multiply};
pub(crate) use op::any_op;
pub use op::{Block, BlockRef, Branch, Call, Op, Register, Within, inverse_ops, touched_qubits};
pub(crate) use program::MOST_WIRES;
pub use program::{BitRegister, BitRole, Program};
pub use role::{Controlled, Role};
pub use tally::Tally;
pub use unbound::Unbound;
pub use walk::{Step, flatten, walk};
