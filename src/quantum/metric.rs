//! The cost by which constructions are chosen.

use qgibbs_circuit::ir::{Block, Tally};

/// About 3·log₂(1/ε) at ε = 1e-5, a rotation's share of a circuit's synthesis error.
const T_GATES_A_ROTATION: u128 = 50;

/// What a construction keeps low.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Metric {
    #[default]
    TwoQubitGates,
    /// Products are written as `And` and `Unand`, so that measurement can undo them for nothing,
    /// and rotations are avoided.
    TGates,
}

impl Metric {
    pub(crate) fn of_counts(self, two_qubit: u128, t_gates: u128, rotations: u128) -> u128 {
        match self {
            Self::TwoQubitGates => two_qubit,
            Self::TGates => t_gates.saturating_add(rotations.saturating_mul(T_GATES_A_ROTATION)),
        }
    }

    pub(crate) fn of(self, block: &Block) -> u128 {
        let Tally { two_qubit, t_gates, rotations, .. } = *block.tally();
        self.of_counts(two_qubit, t_gates, rotations)
    }

    /// Orders blocks from the cheapest. Two-qubit gates and then qubits settle a tie.
    pub(crate) fn rank(self, block: &Block) -> (u128, u128, u32) {
        (self.of(block), block.tally().two_qubit, block.width())
    }
}
