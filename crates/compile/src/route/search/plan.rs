//! A way through a circuit: where its qubits start, and each move from there.

use super::problem::Problem;
use super::qubits::{Layout, Physical};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Move {
    Swap([Physical; 2]),
    /// Exchanges two qubits that nothing has touched yet, by changing the initial layout.
    Relabel([Physical; 2]),
    Run(u32),
    /// Runs a job across the qubit between its own.
    Bridge(u32, Physical),
    /// Runs a job by one of [`super::triple::networks`].
    Triple(u32, u8),
}

impl Move {
    pub(crate) fn job(self) -> Option<u32> {
        match self {
            Self::Swap(_) | Self::Relabel(_) => None,
            Self::Run(job) | Self::Bridge(job, _) | Self::Triple(job, _) => Some(job),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Plan {
    /// The two-qubit gates of the routed circuit and their depth, before it is optimized again.
    pub gates: i32,
    pub depth: i32,
    pub start: Layout,
    pub end: Layout,
    pub moves: Vec<Move>,
}

impl Plan {
    pub(crate) fn without_swaps(problem: &Problem, start: Layout) -> Self {
        let moves = (0..problem.jobs.len() as u32).map(Move::Run).collect();
        Self { gates: problem.gates, depth: problem.depth, end: start.clone(), start, moves }
    }

    /// The layout before the first gate. A relabelling exchanges qubits that no earlier move has
    /// touched, so all of them can come first.
    pub(crate) fn initial_layout(&self) -> Layout {
        let mut layout = self.start.clone();
        for step in &self.moves {
            if let &Move::Relabel(pair) = step {
                layout.exchange(pair);
            }
        }
        layout
    }

    /// Its cost in two-qubit gates, where a layer of them costs `layer_price` more.
    pub(crate) fn loss(&self, layer_price: f32) -> f32 {
        self.gates as f32 + layer_price * self.depth as f32
    }
}

/// The steps of all the states that a search has kept, each linked to the one before it.
pub(super) struct Trail<T>(Vec<(T, Option<u32>)>);

impl<T: Copy> Trail<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds a step after `last`, and makes it the last.
    #[inline]
    pub(super) fn extend(&mut self, last: &mut Option<u32>, step: T) {
        self.0.push((step, *last));
        *last = Some(self.0.len() as u32 - 1);
    }

    pub(super) fn up_to(&self, last: Option<u32>) -> Vec<T> {
        let positions = std::iter::successors(last, |&at| self.0[at as usize].1);
        let mut steps: Vec<T> = positions.map(|at| self.0[at as usize].0).collect();
        steps.reverse();
        steps
    }
}
