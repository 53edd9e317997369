//! The tests that draw random circuits from `qgibbs-testing`, which itself uses this crate.

mod count;
mod qasm;
mod qir;
