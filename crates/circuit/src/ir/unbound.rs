//! Rotations by angles that are not yet numbers.

use super::{Angle, Expression, Gate, Kind, Qubit};

/// A gate whose first angle is an expression, and whose other angles are 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Unbound {
    /// `Rx`, `Ry`, `Rz` or `Rzz`, or a device's own `Prx`, `Gpi` or `U`, with angles of 0.
    pub(super) gate: Gate,
    pub angle: Expression,
}

impl Unbound {
    pub fn kind(&self) -> Kind {
        self.gate.kind
    }

    pub fn qubits(&self) -> &[Qubit] {
        self.gate.qubits()
    }

    /// The gate that it is when its expression comes to `angle`.
    pub fn at(&self, angle: Angle) -> Gate {
        let angles = [angle, Angle::ZERO, Angle::ZERO];
        Gate::new(self.kind(), self.qubits(), &angles[..self.kind().angle_count()])
    }

    pub(super) fn rename(&mut self, new_name: impl FnMut(Qubit) -> Qubit) {
        self.gate = self.gate.mapped(new_name);
    }

    pub fn inverse(&self) -> Self {
        let sign = if self.kind() == Kind::Gpi { 1.0 } else { -1.0 };
        Self { gate: self.gate, angle: self.angle.clone() * sign }
    }
}
