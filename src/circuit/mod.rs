//! Circuits: the IR, OpenQASM in and out, counting and drawing.

pub(crate) mod controls;
pub(crate) mod count;
pub(crate) mod draw;
pub(crate) mod ir;
pub(crate) mod qasm;
