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

pub use chains::Copies;
pub use clique::largest_size as largest_clique;
pub use decode::{Mending, decode};
pub use embedding::Embedding;
pub use graph::WorkingGraph;
pub use program::{EmbedOptions, Embedded, embed};
pub use rehearsal::Rehearsal;
