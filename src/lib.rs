//! A quantum circuit compiler for Sparse SVM training, with exact gate counts, OpenQASM export
//! and mutual-information feature selection for annealers.
//!
//! | To | Start from | Example |
//! |---|---|---|
//! | Train a [`Table`] and read its gate count | [`SparseSvm`] | `examples/train.rs` |
//! | Train with a machine of yours running the circuits | [`DeviceRun`] | `examples/device.rs` |
//! | Build, optimize and export a circuit for a [`Device`] | [`Compiler`], [`Program`] | `examples/export.rs` |
//! | Select features and write their BQM | [`FeatureSelector`] | `examples/select.rs` |
//!
//! Nothing here prints. An [`Error`] or a [`Warning`] names the parameter at fault, and a caller
//! may respell it for its own users.

mod cli;
mod jobs;
mod quantum;

#[doc(hidden)]
pub use cli::{Call, run_command_line};
pub use jobs::api::{
    BqmFormat, Compiled, Compiler, Criterion, Device, DeviceCircuit, DeviceRun, Dialect, Engine,
    FeatureSelector, Objective, Program, Sampler, SelectedFeatures, Solver, SparseSvm, Table,
    TrainedSvm, count,
};
#[doc(hidden)]
pub use jobs::binding;
pub use jobs::compile::Maximum;
pub use qgibbs_circuit::count::{Cost, Parts};
pub use qgibbs_compile::export::Proof;
pub use qgibbs_compile::pipeline::PassReport;
pub use qgibbs_support::error::{Error, ErrorKind, Result};
pub use qgibbs_support::message::{Parameter, Spelling};
pub use qgibbs_support::progress::Progress;
pub use qgibbs_support::warning::{Warning, WarningKind};
