//! A quantum circuit compiler for Sparse SVM training, with exact gate counts, OpenQASM export
//! and mutual-information feature selection for annealers.
//!
//! | To | Start from | Example |
//! |---|---|---|
//! | Train a [`Table`] and read its bill | [`SparseSvm`] | `examples/train.rs` |
//! | Build, optimize and export a circuit for a [`Device`] | [`Compiler`], [`Program`] | `examples/export.rs` |
//! | Select features and write their BQM | [`FeatureSelector`] | `examples/select.rs` |
//!
//! Nothing here prints. An [`Error`] or a [`Warning`] names the parameter at fault, and a caller
//! may respell it for its own users.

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
pub use jobs::api::{
    BqmFormat, Compiled, Compiler, Criterion, Device, Dialect, Engine, FeatureSelector, Objective,
    Sampler, SelectedFeatures, Solver, SparseSvm, Table, TrainedSvm,
};
#[doc(hidden)]
pub use jobs::binding;
pub use support::error::{Error, ErrorKind, Result};
pub use support::message::{Parameter, Spelling};
pub use support::progress::Progress;
pub use support::warning::{Warning, WarningKind};
