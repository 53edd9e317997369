//! Synthesis of unitaries on one, two and three qubits, each up to a global phase.

mod euler;
mod matrix;
mod three;
mod weyl;

pub use euler::{Axis, Euler, IDENTITY, one_qubit_gate};
pub use matrix::{Difference, Matrix4, Square, matrix_of, two_qubit_matrix};
pub use three::{THREE_QUBIT_CX, three_qubit_gates};
pub use weyl::Weyl;
