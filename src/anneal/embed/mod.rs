//! A model's way onto an annealer's qubits, and its samples' way back.

mod clique;
mod decode;
mod embedding;
mod graph;
mod lattice;
mod program;
#[cfg(test)]
mod tests;
mod trim;

pub(crate) use decode::decode;
pub(crate) use embedding::Embedding;
pub(crate) use graph::WorkingGraph;
pub(crate) use program::{EmbedOptions, embed};
