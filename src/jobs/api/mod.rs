//! What Rust callers see of the jobs. Options are set by methods and results are read by methods,
//! so that both can grow without breaking a caller.

mod compiler;
mod device_run;
mod program;
mod selection;
mod table;
mod training;

pub use compiler::{Compiled, Compiler, Device};
pub use device_run::{DeviceCircuit, DeviceRun};
pub use program::{Program, count};
pub use qgibbs_anneal::bqm::BqmFormat;
pub use qgibbs_circuit::ir::Dialect;
pub use qgibbs_compile::opt::Objective;
pub use qgibbs_learn::game::Solver;
pub use qgibbs_learn::select::Criterion;
pub use selection::{FeatureSelector, SelectedFeatures};
pub use table::Table;
pub use training::{SparseSvm, TrainedSvm};

pub use crate::jobs::engine::Engine;
pub use crate::quantum::gibbs::Sampler;
