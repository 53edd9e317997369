//! Synthesis of one- and two-qubit unitaries, each up to a global phase.

mod euler;
mod weyl;

pub use euler::{Axis, Euler, IDENTITY, one_qubit_gate};
pub use weyl::{Matrix4, Weyl, two_qubit_matrix};
