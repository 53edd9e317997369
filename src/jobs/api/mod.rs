//! What Rust callers see of the jobs. Options are set by methods and results are read by methods,
//! so that both can grow without breaking a caller.

mod choices;
mod compiler;
mod program;
mod selection;
mod table;
mod training;

pub use choices::{BqmFormat, Criterion, Dialect, Engine, Objective, Sampler, Solver};
pub use compiler::{Compiled, Compiler, Device};
pub use program::{Program, count};
pub use selection::{FeatureSelector, SelectedFeatures};
pub use table::Table;
pub use training::{SparseSvm, TrainedSvm};
