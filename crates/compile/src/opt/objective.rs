//! What the optimizer lowers, and how it weighs gates against depth.

use qgibbs_circuit::ir::Gate;

use super::gates::width;

/// What the optimizer and the router lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Objective {
    /// Two-qubit gates, though not at any price in depth
    Gates,
    /// Layers of two-qubit gates
    Depth,
    /// The chance of a run without error, from the gates' errors and the time that qubits idle
    Success,
}

impl Objective {
    /// How many per cent of the gates one per cent of the depth is worth.
    pub(super) fn depth_weight(self) -> f64 {
        match self {
            Self::Gates => 0.1,
            Self::Success => 0.6,
            Self::Depth => 8.0,
        }
    }
}

/// The size of a list of gates, with composite ones expanded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Size {
    pub(super) two_qubit: usize,
    /// Layers of two-qubit gates.
    pub(super) depth: usize,
    pub(super) all: usize,
}

impl Size {
    pub(super) fn of(gates: &[Gate]) -> Self {
        let (mut size, mut busy_until) = (Self::default(), vec![0; width(gates)]);
        let mut add = |gate: Gate| {
            size.all += 1;
            if let &[a, b] = gate.qubits() {
                let end = busy_until[a as usize].max(busy_until[b as usize]) + 1;
                (busy_until[a as usize], busy_until[b as usize]) = (end, end);
                (size.two_qubit, size.depth) = (size.two_qubit + 1, size.depth.max(end));
            }
        };
        gates.iter().for_each(|gate| gate.for_each_counted(&mut add));
        size
    }

    pub(super) fn score(self, depth_weight: f64) -> f64 {
        score(self.two_qubit, self.depth, depth_weight)
    }
}

/// Lower is better. Shares count and not differences, so one weight suits circuits of any shape.
pub(super) fn score(gates: usize, depth: usize, depth_weight: f64) -> f64 {
    libm::log1p(gates as f64) + depth_weight * libm::log1p(depth as f64)
}
