//! What a pass makes of a list of gates, with the phase and the rounding that go with it.

use std::f64::consts::FRAC_PI_2;

use qgibbs_circuit::ir::{Angle, Qubit};

use super::flat::{Flat, Turn};
use super::synth::{Axis, Difference};

/// An angle that moves by less than this share of itself has only lost its last digits.
const LAST_DIGITS: f64 = 8.0 * f64::EPSILON;

/// Two products of matrices that are closer than this differ by floating-point noise alone.
const MATRIX_NOISE: f64 = 1e-13;

/// The old gates equal e^(i·`phase`) times `gates`, to within `error` in the operator norm.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rewrite {
    pub(crate) gates: Vec<Flat>,
    pub(crate) phase: Angle,
    pub(crate) error: f64,
}

impl From<Vec<Flat>> for Rewrite {
    fn from(gates: Vec<Flat>) -> Self {
        Self { gates, ..Self::default() }
    }
}

impl Rewrite {
    pub(crate) fn with_capacity(gates: usize) -> Self {
        Vec::with_capacity(gates).into()
    }

    #[inline]
    pub(crate) fn add_phase(&mut self, phase: Angle) {
        self.phase = (self.phase + phase).wrapped();
    }

    /// The gate, if any, that stands for exactly this rotation once its phase is noted.
    #[inline]
    pub(crate) fn spell(&mut self, axis: Axis, turn: Turn, qubit: Qubit) -> Option<Flat> {
        let gate = turn.gate(axis, qubit);
        if turn.term.is_none() {
            let spelt = self.rounded(turn.angle);
            let (own_phase, own_angle) = gate.map_or((Angle::ZERO, Angle::ZERO), |gate| {
                let parts = gate.rotations();
                (parts.phase, parts.turns()[0].1.angle)
            });
            // Each whole turn of the difference is a sign.
            self.add_phase((spelt - own_angle) * 0.5 - own_phase);
        }
        gate
    }

    /// Appends exactly this rotation.
    #[inline]
    pub(crate) fn turn(&mut self, axis: Axis, turn: Turn, qubit: Qubit) {
        if let Some(gate) = self.spell(axis, turn, qubit) {
            self.gates.push(gate);
        }
    }

    /// The multiple of π/4 that a rotation's angle is taken for, or else the angle itself.
    #[inline]
    pub(crate) fn rounded(&mut self, angle: Angle) -> Angle {
        if angle.eighths().is_none() {
            return angle;
        }
        let off = (angle - angle.tidied()).wrapped().half_turns();
        if off.abs() > LAST_DIGITS * angle.half_turns().abs() {
            self.error += FRAC_PI_2 * off.abs();
        }
        angle - Angle::from_half_turns(off)
    }

    /// Notes how some of the old gates differ from those that were written for them.
    pub(crate) fn note(&mut self, difference: Difference) {
        self.add_phase(difference.phase);
        if difference.distance > MATRIX_NOISE {
            self.error += difference.distance;
        }
    }

    /// This rewrite of the gates of `earlier`, as one of the gates that `earlier` replaced.
    pub(crate) fn after(self, earlier: &Self) -> Self {
        Self {
            phase: (self.phase + earlier.phase).wrapped(),
            error: self.error + earlier.error,
            ..self
        }
    }

    /// Appends the rewrite of a piece whose qubit `i` is `qubits[i]`.
    pub(crate) fn append(&mut self, piece: Self, qubits: &[Qubit]) {
        self.gates.extend(piece.gates.iter().map(|gate| gate.mapped(|own| qubits[own as usize])));
        self.add_phase(piece.phase);
        self.error += piece.error;
    }
}
