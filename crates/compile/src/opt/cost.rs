//! The one cost by which all passes and their results are ranked.

use qgibbs_circuit::ir::{Gate, Kind};

use super::flat::{Flat, width};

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
    /// T gates and other rotations, which are what a fault-tolerant machine pays for
    T,
}

/// How a target ranks circuits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub(crate) objective: Objective,
    /// What a layer of two-qubit gates costs, in gates. Only a device knows that.
    pub(crate) layer_price: f64,
    /// How many per cent of the gates one per cent of the depth is worth.
    pub(crate) depth_weight: f64,
    /// Whether `Swap` gates cost nothing, because they will become a renaming.
    pub(crate) free_swaps: bool,
}

/// The measures of a list of gates, with composite ones expanded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) two_qubit: usize,
    /// Layers of two-qubit gates.
    pub(crate) depth: usize,
    pub(crate) all: usize,
}

impl Cost {
    pub(crate) fn new(objective: Objective) -> Self {
        let depth_weight = match objective {
            // Twice the depth has to save 7% of the gates.
            Objective::Gates | Objective::T => 0.1,
            // On today's devices idling loses a little over half as much as the gates do.
            Objective::Success => 0.6,
            Objective::Depth => 8.0,
        };
        Self { objective, layer_price: 0.0, depth_weight, free_swaps: false }
    }

    pub(crate) fn size(&self, gates: &[Flat]) -> Size {
        let (mut size, mut busy_until) = (Size::default(), vec![0; width(gates)]);
        for gate in gates {
            match (gate.fixed(), gate.qubits()) {
                (None, _) | (_, [_]) => size.all += 1,
                (_, &[a, b]) if self.free_swaps && gate.is(Kind::Swap) => {
                    busy_until.swap(a as usize, b as usize);
                }
                (Some(gate), _) => gate.for_each_counted(|part: Gate| {
                    size.all += 1;
                    if let &[a, b] = part.qubits() {
                        let end = busy_until[a as usize].max(busy_until[b as usize]) + 1;
                        (busy_until[a as usize], busy_until[b as usize]) = (end, end);
                        (size.two_qubit, size.depth) = (size.two_qubit + 1, size.depth.max(end));
                    }
                }),
            }
        }
        size
    }

    /// The gates and their layers, in gates.
    pub(crate) fn price(&self, Size { two_qubit, depth, .. }: Size) -> f64 {
        two_qubit as f64 + self.layer_price * depth as f64
    }

    /// Lower is better. Shares count and not differences, so one weight suits circuits of any shape.
    pub(crate) fn score(&self, size: Size) -> f64 {
        libm::log1p(self.price(size)) + self.depth_weight * libm::log1p(size.depth as f64)
    }

    /// The same trade between gates and depth for circuits of about `size`, but in shares, which
    /// also hold for each piece of one.
    pub(crate) fn near(self, size: Size) -> Self {
        let share = self.layer_price * size.depth as f64 / size.two_qubit.max(1) as f64;
        Self { layer_price: 0.0, depth_weight: self.depth_weight + share, ..self }
    }

    /// The measure that no result may have more of than the input.
    pub(crate) fn capped(&self, size: Size) -> usize {
        match self.objective {
            Objective::Gates | Objective::Success | Objective::T => size.two_qubit,
            Objective::Depth => size.depth,
        }
    }

    /// The score of gates in layers.
    pub(crate) fn of(&self, two_qubit: usize, depth: usize) -> f64 {
        self.score(Size { two_qubit, depth, all: 0 })
    }

    /// What saving one per cent of the measure that counts most does to the score, in per cent.
    pub(crate) fn scale(&self) -> f64 {
        self.depth_weight.max(1.0)
    }
}
