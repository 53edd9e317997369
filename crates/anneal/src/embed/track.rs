//! Lines of working qubits, and the L-shaped chains that run along two of them.

use super::graph::WorkingGraph;
use super::lattice::QubitLine;

/// A line with, at each coordinate, its qubit and the first qubit of the unbroken run there.
#[derive(Clone)]
pub(super) struct Track {
    pub(super) position: usize,
    pub(super) offset: usize,
    pub(super) at: Vec<Option<(u32, u32)>>,
}

impl Track {
    pub(super) fn new(
        line: &QubitLine,
        coordinates: usize,
        usable: &[bool],
        graph: &WorkingGraph,
    ) -> Self {
        let at = |coordinate: usize| {
            let qubit = line.qubit_at(coordinate).filter(|&qubit| usable[qubit])?;
            let joined = |&next: &usize| usable[next - 1] && graph.coupled(next - 1, next);
            let behind = (line.qubits.start + 1..=qubit).rev().take_while(joined).count();
            Some((qubit as u32, (qubit - behind) as u32))
        };
        Self {
            position: line.position,
            offset: line.offset,
            at: (0..coordinates).map(at).collect(),
        }
    }

    /// The qubits at the two coordinates, if an unbroken run joins them.
    #[inline]
    pub(super) fn arm(&self, from: usize, to: usize) -> Option<(u32, u32)> {
        let (from, to) = (self.at[from]?, self.at[to]?);
        (from.1 == to.1).then_some((from.0, to.0))
    }
}

/// A vertical arm from the corner's edge to the bend, and a horizontal one from there on.
pub(super) type Ell = [(u32, u32); 2];
