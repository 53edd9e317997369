//! The pairs of qubits on which a pass may put two-qubit gates.

use qgibbs_circuit::ir::{Gate, Qubit};
use rustc_hash::FxHashMap;

/// Each qubit's neighbours, in ascending order.
#[derive(Clone, Debug)]
pub(super) struct Couplers(Vec<Vec<Qubit>>);

impl Couplers {
    pub(super) fn new(pairs: impl IntoIterator<Item = [Qubit; 2]>) -> Self {
        let mut neighbours: Vec<Vec<Qubit>> = Vec::new();
        for [a, b] in pairs {
            neighbours.resize(neighbours.len().max(a.max(b) as usize + 1), Vec::new());
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self(neighbours)
    }

    /// The pairs on which `gates` have a two-qubit gate.
    pub(super) fn used_by(gates: &[Gate]) -> Self {
        Self::new(gates.iter().filter_map(|gate| gate.qubits().try_into().ok()))
    }

    /// The couplers among `qubits`, each qubit named by its position there.
    pub(super) fn among(&self, qubits: &[Qubit]) -> Self {
        let positions: FxHashMap<Qubit, Qubit> = qubits.iter().copied().zip(0..).collect();
        Self::new(qubits.iter().zip(0..).flat_map(|(&qubit, position)| {
            let others = self.of(qubit as usize).iter().filter_map(|other| positions.get(other));
            others.map(move |&other| [position, other])
        }))
    }

    /// One more than the highest qubit that has a coupler.
    pub(super) fn qubits(&self) -> usize {
        self.0.len()
    }

    pub(super) fn of(&self, qubit: usize) -> &[Qubit] {
        self.0.get(qubit).map_or(&[], Vec::as_slice)
    }

    pub(super) fn joins(&self, a: usize, b: usize) -> bool {
        self.of(a).binary_search(&(b as Qubit)).is_ok()
    }
}
