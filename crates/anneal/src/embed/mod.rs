//! A model's way onto an annealer's qubits, and its samples' way back.

mod chains;
mod clique;
mod decode;
mod embedding;
mod energies;
mod graph;
mod lattice;
mod minor;
mod options;
mod placement;
mod program;
mod rehearsal;
mod staircase;
#[cfg(test)]
mod tests;
mod track;
mod trim;
mod tune;
mod wiring;

pub use clique::largest_size as largest_clique;
pub use decode::{Mending, decode};
pub use embedding::Embedding;
pub use graph::WorkingGraph;
pub use options::{Copies, EmbedOptions};
pub use program::{Embedded, embed};
pub use rehearsal::Rehearsal;
