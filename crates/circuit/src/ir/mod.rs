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
pub mod model;
mod op;
mod program;
mod tally;
mod unbound;
mod verify;
mod walk;

pub use angle::Angle;
pub use block::{Block, BlockRef, Controlled, Register, Role, phase_of};
pub use builder::Builder;
pub use classical::{Assignment, Formula, Operator, WIDEST_NUMBER};
pub use duration::{Duration, TimeUnit};
pub use expression::{Expression, Function, Term};
pub use gate::{Gate, Kind, Qubit};
pub use matrix::{Matrix2, multiply};
pub use op::{Bit, Branch, Call, Op, Within, inverse_ops, touched_qubits};
pub use program::Program;
pub use program::{BitRegister, BitRole, Dialect};
pub use tally::Tally;
pub use unbound::Unbound;
pub use walk::{Step, flatten, walk};
