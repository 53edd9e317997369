//! A device's qubits and couplers, each with its calibration.

use super::gate_set::Entangler;
use super::instruction::{Instruction, Instructions};

/// One qubit's calibration. Gate errors are average infidelities, as vendors quote them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The error of one pulse. Z rotations are done in software and have none.
    pub gate_error: f64,
    /// The chance of reading 1 from |0⟩, and of reading 0 from |1⟩.
    pub readout_error: [f64; 2],
    pub t2_seconds: f64,
    /// Whether the qubit is out of order, or its number is not in use.
    pub dead: bool,
    pub(super) instructions: Instructions,
}

impl Site {
    pub(crate) fn offers(&self, instruction: Instruction) -> bool {
        self.instructions.contains(instruction)
    }

    pub fn mean_readout_error(&self) -> f64 {
        (self.readout_error[0] + self.readout_error[1]) / 2.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coupler {
    /// In the order in which `gate` takes them.
    pub qubits: [u32; 2],
    pub gate: Entangler,
    /// 1 marks a dead coupler.
    pub error: f64,
    /// The order of the qubits for a Z⊗Z rotation by up to a quarter turn, if it runs one.
    pub rzz: Option<[u32; 2]>,
}

impl Coupler {
    pub(super) fn new(qubits: [u32; 2], gate: Entangler, error: f64) -> Self {
        Self { qubits, gate, error, rzz: (gate == Entangler::Zz).then_some(qubits) }
    }

    /// Takes in another gate or direction on the same pair. The best one like a CZ leads.
    pub(super) fn merge(&mut self, other: Self) {
        let rank = |c: &Self| (c.error >= 1.0, !c.gate.is_like_cz(), c.error);
        let [best, worse] = if rank(&other) < rank(self) { [other, *self] } else { [*self, other] };
        *self = Self { rzz: best.rzz.or(worse.rzz.filter(|_| worse.error < 1.0)), ..best };
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Durations {
    pub one_qubit: f64,
    pub two_qubit: f64,
    pub readout: f64,
}

/// A time in `unit` as seconds; a figure with any other unit stays as it is.
pub(super) fn in_seconds(value: f64, unit: &str) -> f64 {
    match unit.to_lowercase().as_str() {
        "ns" => value * 1e-9,
        "us" | "µs" => value * 1e-6,
        "ms" => value * 1e-3,
        _ => value,
    }
}
