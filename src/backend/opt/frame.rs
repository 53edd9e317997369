//! The Clifford frame: what each wire's Pauli operators are in terms of the input's.
//!
//! Seen from the input, a circuit is a list of rotations about Pauli strings and then one Clifford
//! gate. Two rotations about one string can merge however far apart they are written.

use std::ops::Mul;

use super::synth::{Axis, Euler};
use crate::circuit::ir::{Angle, Gate, Kind, Qubit};

/// The widest circuit that a frame holds.
pub(super) const MAX_QUBITS: usize = 64;

/// A Pauli string without its sign: X bits in the low half, Z bits in the high half.
pub(super) type Label = u128;

pub(super) fn anticommute(a: Label, b: Label) -> bool {
    (a & b.rotate_left(64)).count_ones() % 2 == 1
}

/// i^`power` times the X factors of `label` times its Z factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pauli {
    pub(super) label: Label,
    power: u32,
}

impl Pauli {
    fn times_i(self) -> Self {
        Self { power: (self.power + 1) % 4, ..self }
    }

    /// Turns an angle about this operator into one about its bare label, and back.
    pub(super) fn signed(self, angle: Angle) -> Angle {
        let y_factors = (self.label & self.label >> 64).count_ones();
        if self.power == y_factors % 4 { angle } else { -angle }
    }
}

impl Mul for Pauli {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let crossings = (self.label >> 64 & other.label).count_ones();
        Self {
            label: self.label ^ other.label,
            power: (self.power + other.power + 2 * crossings) % 4,
        }
    }
}

/// For the Clifford gates C so far, C†XC and C†ZC of each wire.
#[derive(Clone, Debug)]
pub(super) struct Frame(Vec<[Pauli; 2]>);

impl Frame {
    pub(super) fn new(qubits: usize) -> Self {
        let bare = |bit: usize| Pauli { label: 1 << bit, power: 0 };
        Self((0..qubits).map(|qubit| [bare(qubit), bare(qubit + 64)]).collect())
    }

    pub(super) fn pauli(&self, qubit: Qubit, axis: Axis) -> Pauli {
        let [x, z] = self.0[qubit as usize];
        match axis {
            Axis::X => x,
            Axis::Y => (x * z).times_i(),
            Axis::Z => z,
        }
    }

    /// The labels of each wire's X and Z.
    pub(super) fn planes(&self) -> Vec<[Label; 2]> {
        self.0.iter().map(|rows| rows.map(|row| row.label)).collect()
    }

    pub(super) fn cx(&mut self, control: Qubit, target: Qubit) {
        let (control, target) = (control as usize, target as usize);
        self.0[control][0] = self.0[control][0] * self.0[target][0];
        self.0[target][1] = self.0[target][1] * self.0[control][1];
    }

    /// Takes in a rotation about `pauli`, which acts on `qubits` only, if it is a Clifford gate.
    pub(super) fn absorb(&mut self, pauli: Pauli, angle: Angle, qubits: &[Qubit]) -> bool {
        let Some(eighths) = angle.eighths().filter(|eighths| eighths % 2 == 0) else {
            return false;
        };
        for &qubit in qubits {
            for row in &mut self.0[qubit as usize] {
                if anticommute(row.label, pauli.label) {
                    *row = (0..eighths / 2).fold(*row, |row, _| (pauli * row).times_i());
                }
            }
        }
        true
    }
}

/// A one-qubit gate as rotations about Pauli axes, in the order in which they act.
pub(super) fn rotations_of(gate: &Gate) -> impl Iterator<Item = (Axis, Angle)> + use<> {
    let rotations = match (Axis::of(gate), gate.kind) {
        (Some(rotation), _) => [Some(rotation), None, None],
        (_, Kind::H) => [Some((Axis::Z, Angle::PI)), Some((Axis::Y, Angle::HALF_PI)), None],
        _ => {
            let euler = Euler::of(&gate.matrix2().expect("the gate acts on one qubit"));
            [(Axis::Z, euler.lambda), (Axis::Y, euler.theta), (Axis::Z, euler.phi)].map(Some)
        }
    };
    rotations.into_iter().flatten()
}
