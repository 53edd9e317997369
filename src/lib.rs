//! A quantum circuit compiler for Sparse SVM training, with exact gate counts, OpenQASM export
//! and mutual-information feature selection for annealers.
//!
//! The library reads, optimizes, counts, simulates and writes a [`Program`].

// Each folder imports only from those above it; the blank lines keep rustfmt from sorting them.
mod support;

mod table;

mod circuit;

mod backend;

mod anneal;

mod learn;

mod game;

mod quantum;

mod jobs;

mod cli;

pub use circuit::count::{Cost, Parts, count};
pub use circuit::ir::Program;
#[doc(hidden)]
pub use cli::run_command_line;
#[doc(hidden)]
pub use jobs::binding;
pub use support::error::{Error, ErrorKind, Result};
pub use support::message::{Parameter, Spelling};
pub use support::progress::Progress;
pub use support::warning::{Warning, WarningKind};
