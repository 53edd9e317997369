//! The passes of the optimizer. Each keeps the unitary with its global phase, and knows nothing of
//! the levels that list it.

pub(crate) mod borrow;
mod cancel;
pub(crate) mod clifford_t;
pub(crate) mod cost;
pub(crate) mod couplers;
pub(crate) mod dynamic;
pub(crate) mod flat;
mod fold;
mod frame;
mod fuse;
mod greedy;
pub(crate) mod inline;
mod matching;
mod options;
mod pairs;
pub(crate) mod parities;
pub(crate) mod passes;
pub(crate) mod permute;
mod pieces;
mod resynthesis;
mod reversible;
pub(crate) mod rewrite;
mod rotations;
mod round;
mod runs;
mod schedule;
mod search;
pub(crate) mod settings;
mod stabilizer;
pub(crate) mod stretches;
pub mod synth;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod unbound;
mod values;
pub(crate) mod zero_input;

pub use cost::Objective;
pub use dynamic::Uncomputer;
pub use options::{MAX_LEVEL, OptimizeOptions};
pub use reversible::reversible;
