//! Circuits: the IR, OpenQASM in and out, counting and drawing.

pub mod controls;
pub mod count;
pub mod draw;
pub mod ir;
pub mod qasm;
