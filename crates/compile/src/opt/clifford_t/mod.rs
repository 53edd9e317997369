//! The passes for a machine whose cost is T gates.

mod cliffords;
mod commuting;
mod gate_runs;
mod grid;
mod reduce;
mod spell;
mod todd;

pub(crate) use reduce::reduce_t_count;
pub(crate) use spell::{spelled, synthesized};
