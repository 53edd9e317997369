//! Circuits: the gate-level IR, OpenQASM and QIR in and out, counting and drawing.
//!
//! It may use `qgibbs-support` and no other crate of the workspace. Everything here builds on
//! [`ir`], which knows no file format. [`qasm`] is the door to every dialect, QIR included.

pub mod controls;
pub mod count;
pub mod draw;
pub mod ir;
pub mod qasm;
mod qir;
