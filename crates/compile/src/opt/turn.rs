//! Rotations about Pauli axes, by a number or by a multiple of an unbound parameter.

use std::ops::Neg;

use qgibbs_circuit::ir::{Angle, Gate, Kind, Qubit};

use super::synth::{Axis, Euler};

/// Marks a `U` gate that carries an unbound rotation through the passes. It is no number, so a
/// pass that took it for one would fail the verifier and not miscompile.
const UNBOUND: Angle = Angle::from_half_turns(f64::INFINITY);

/// A multiple of a parameter below this is what rounding left of a sum.
const NOISE: f64 = 1e-14;

/// An angle, times the value of `parameter` if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Turn {
    pub(super) angle: Angle,
    pub(super) parameter: Option<u32>,
}

impl From<Angle> for Turn {
    fn from(angle: Angle) -> Self {
        Self { angle, parameter: None }
    }
}

impl Neg for Turn {
    type Output = Self;
    fn neg(self) -> Self {
        Self { angle: -self.angle, ..self }
    }
}

impl Turn {
    /// The axis and turn of a gate that is a rotation about a Pauli axis.
    pub(super) fn of(gate: &Gate) -> Option<(Axis, Self)> {
        match *gate.angles() {
            [angle, code, UNBOUND] => {
                let code = code.half_turns() as usize;
                Some((Axis::ALL[code % 3], Self { angle, parameter: Some((code / 3) as u32) }))
            }
            _ => Axis::of(gate).map(|(axis, angle)| (axis, angle.into())),
        }
    }

    /// The rotation by this turn; `None` if it does nothing.
    pub(super) fn gate(self, axis: Axis, qubit: Qubit) -> Option<Gate> {
        let Some(parameter) = self.parameter else { return axis.gate(self.angle, qubit) };
        let code = Angle::from_half_turns(3.0 * f64::from(parameter) + f64::from(axis as u8));
        (!self.is_zero()).then(|| Gate::new(Kind::U, &[qubit], &[self.angle, code, UNBOUND]))
    }

    /// The sum, unless the two differ in their parameter.
    pub(super) fn plus(self, other: Self) -> Option<Self> {
        (self.parameter == other.parameter)
            .then_some(Self { angle: self.angle + other.angle, ..self })
    }

    /// The number of quarter turns, if the rotation is a Clifford gate.
    pub(super) fn quarters(self) -> Option<u8> {
        match self.parameter {
            Some(_) => (self.angle.half_turns().abs() < NOISE).then_some(0),
            None => self.angle.eighths().filter(|eighths| eighths % 2 == 0).map(|even| even / 2),
        }
    }

    pub(super) fn is_zero(self) -> bool {
        self.quarters() == Some(0)
    }
}

/// Whether the gate has no matrix until a parameter is bound.
pub(super) fn is_unbound(gate: &Gate) -> bool {
    matches!(*gate.angles(), [_, _, UNBOUND])
}

/// The inverse of a CX or one-qubit gate, up to a phase; `None` if it does nothing.
pub(super) fn inverse(gate: &Gate) -> Option<Gate> {
    Turn::of(gate).map_or_else(|| gate.inverse(), |(axis, turn)| (-turn).gate(axis, gate.target()))
}

/// A one-qubit gate as rotations about Pauli axes, in the order in which they act.
pub(super) fn rotations_of(gate: &Gate) -> impl Iterator<Item = (Axis, Turn)> + use<> {
    let by = |axis, angle: Angle| Some((axis, angle.into()));
    let rotations = match (Turn::of(gate), gate.kind) {
        (Some(rotation), _) => [Some(rotation), None, None],
        (_, Kind::H) => [by(Axis::Z, Angle::PI), by(Axis::Y, Angle::HALF_PI), None],
        _ => {
            let euler = Euler::of(&gate.matrix2().expect("the gate acts on one qubit"));
            [by(Axis::Z, euler.lambda), by(Axis::Y, euler.theta), by(Axis::Z, euler.phi)]
        }
    };
    rotations.into_iter().flatten()
}

/// Whether a CX or one-qubit gate is a Clifford gate.
pub(super) fn is_clifford(gate: &Gate) -> bool {
    match gate.kind {
        Kind::Cx | Kind::H => true,
        // Euler angles are slow to find, and a gate with such a θ is none whatever they are.
        Kind::U if gate.angles()[0].eighths().is_none() => false,
        _ => rotations_of(gate).all(|(_, turn)| turn.quarters().is_some()),
    }
}
