//! A model's way onto an annealer's qubits, and its samples' way back.

mod chains;
mod clique;
mod decode;
mod embedding;
mod graph;
mod lattice;
mod minor;
mod program;
mod rehearsal;
mod staircase;
#[cfg(test)]
mod tests;
mod trim;
mod tune;
mod wiring;

pub(crate) use chains::Copies;
pub(crate) use clique::largest_size as largest_clique;
pub(crate) use decode::{Mending, decode};
pub(crate) use embedding::Embedding;
pub(crate) use graph::WorkingGraph;
pub(crate) use program::{EmbedOptions, Embedded, embed};
pub(crate) use rehearsal::Rehearsal;
