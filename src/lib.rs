//! A quantum circuit compiler for Sparse SVM training, with exact gate counts, OpenQASM export
//! and mutual-information feature selection for annealers.
//!
//! The library reads, optimizes, counts, simulates and writes a [`Program`]. Training and selection
//! are in the `qgibbs` program and the Python package.
//!
//! Modules are listed in layers; each imports only from the layers above it.

// Layer 0: plumbing.
mod error;
mod files;
mod progress;
mod random;

// Layer 1: circuits.
mod ir;

// Layer 2: the other things that are worked on.
mod bqm;
mod data;
mod device;
mod payoff;

// Layer 3: tools for one of them.
mod anneal;
mod blocks;
mod count;
mod draw;
mod lp;
mod model;
mod qasm;
mod sim;

// Layer 4: algorithms.
mod game;
mod opt;
mod select;
mod svm;

// Layer 5: algorithms that build on others.
mod algo;
mod evaluate;
mod route;

// Layer 6: the back end.
mod export;

// Layer 7: playing a game on circuits.
mod engine;

// Layer 8: pipelines.
mod compile;
mod solve;
mod train;

// Layer 9: studies of a pipeline.
mod estimate;

// Layer 10: pages.
mod report;

// Layer 11: front ends.
mod api;
mod cli;
#[cfg(feature = "python")]
mod python;

#[doc(hidden)]
pub use cli::run_command_line;
pub use count::{Cost, Parts, count};
pub use error::{Error, ErrorKind, Result};
pub use ir::Program;
