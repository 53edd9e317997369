//! The pairs of qubits on which a pass may put two-qubit gates.

use qgibbs_circuit::ir::{Op, Qubit};
use rustc_hash::FxHashMap;

use super::flat::Flat;

/// Each qubit's neighbours, in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Couplers(Vec<Vec<Qubit>>);

impl Couplers {
    pub(crate) fn new(pairs: impl IntoIterator<Item = [Qubit; 2]>) -> Self {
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
    pub(crate) fn used_by(gates: &[Flat]) -> Self {
        Self::new(gates.iter().filter_map(|gate| gate.qubits().try_into().ok()))
    }

    /// The couplers among `qubits`, each qubit named by its position there.
    pub(crate) fn among(&self, qubits: &[Qubit]) -> Self {
        let positions: FxHashMap<Qubit, Qubit> = qubits.iter().copied().zip(0..).collect();
        Self::new(qubits.iter().zip(0..).flat_map(|(&qubit, position)| {
            let others = self.of(qubit as usize).iter().filter_map(|other| positions.get(other));
            others.map(move |&other| [position, other])
        }))
    }

    /// One more than the highest qubit that has a coupler.
    pub(crate) fn qubits(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn of(&self, qubit: usize) -> &[Qubit] {
        self.0.get(qubit).map_or(&[], Vec::as_slice)
    }

    /// Whether every gate on several qubits among the flat `ops` lies on a coupler.
    pub(crate) fn hold(&self, ops: &[Op]) -> bool {
        ops.iter().all(|op| match (op, op.own_qubits()) {
            (Op::Barrier(_), _) | (_, [_]) => true,
            (_, &[a, b]) => self.joins(a as usize, b as usize),
            (_, qubits) => qubits.is_empty() && op.bodies().into_iter().all(|body| self.hold(body)),
        })
    }

    pub(crate) fn joins(&self, a: usize, b: usize) -> bool {
        self.of(a).binary_search(&(b as Qubit)).is_ok()
    }
}
