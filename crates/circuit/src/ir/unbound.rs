//! Rotations by angles that are not yet numbers.

use super::{Angle, Expression, Gate, Kind, Op, Qubit};

/// A gate whose first angle is an expression, and whose other angle, if it has one, is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Unbound {
    /// `Rx`, `Ry`, `Rz` or `Rzz`, or a device's own `Prx` or `Gpi`, with angles of 0.
    gate: Gate,
    pub angle: Expression,
}

impl Op {
    /// A rotation of a kind that [`Unbound`] takes; a plain gate if `angle` is a number.
    pub fn rotation(kind: Kind, qubits: &[Qubit], angle: Expression) -> Self {
        use Kind::*;
        assert!(matches!(kind, Rx | Ry | Rz | Rzz | Prx | Gpi), "{kind:?} takes no expression");
        let gate = Gate::new(kind, qubits, &[Angle::ZERO; 2][..kind.angle_count()]);
        let unbound = Unbound { gate, angle };
        match unbound.angle.as_constant() {
            Some(angle) => Self::Gate(unbound.at(angle)),
            None => Self::Unbound(Box::new(unbound)),
        }
    }
}

impl Kind {
    /// The gate with these angles, and the global phase that the operations lack.
    pub fn with_expressions(
        self,
        qubits: &[Qubit],
        angles: &[Expression],
    ) -> (Vec<Op>, Expression) {
        use Kind::*;
        let angle = |slot: usize| angles[slot].clone();
        let (first, last) = (&qubits[..1], &qubits[qubits.len() - 1..]);
        let z = |qubit, angle| (Rz, qubit, angle);
        let mut phase = Expression::default();
        let turns = match self {
            Phase => {
                phase = angle(0) * 0.5;
                vec![z(first, angle(0))]
            }
            U => {
                phase = (angle(1) + angle(2)) * 0.5;
                vec![z(first, angle(2)), (Ry, first, angle(0)), z(first, angle(1))]
            }
            Prx if angles[1] != Expression::default() => {
                vec![z(first, -angle(1)), (Rx, first, angle(0)), z(first, angle(1))]
            }
            Gpi2 => {
                vec![z(first, -angle(0)), (Rx, first, Angle::HALF_PI.into()), z(first, angle(0))]
            }
            Ms => {
                let quarter = |qubit, sign: f64| (Ry, qubit, (Angle::HALF_PI * sign).into());
                vec![
                    z(first, -angle(0)),
                    z(last, -angle(1)),
                    quarter(first, -1.0),
                    quarter(last, -1.0),
                    (Rzz, qubits, angle(2)),
                    quarter(first, 1.0),
                    quarter(last, 1.0),
                    z(first, angle(0)),
                    z(last, angle(1)),
                ]
            }
            _ => vec![(self, qubits, angle(0))],
        };
        let turns = turns.into_iter().filter(|turn| turn.2 != Expression::default());
        (turns.map(|(kind, qubits, angle)| Op::rotation(kind, qubits, angle)).collect(), phase)
    }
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
        Gate::new(self.kind(), self.qubits(), &[angle, Angle::ZERO][..self.kind().angle_count()])
    }

    pub(super) fn rename(&mut self, new_name: impl FnMut(Qubit) -> Qubit) {
        self.gate = self.gate.mapped(new_name);
    }

    pub fn inverse(&self) -> Self {
        let sign = if self.kind() == Kind::Gpi { 1.0 } else { -1.0 };
        Self { gate: self.gate, angle: self.angle.clone() * sign }
    }

    /// The same operator, phase included, as Clifford gates around one unbound `Rz`.
    pub fn in_z_basis(&self) -> Vec<Op> {
        let target = self.gate.target();
        let on = |kind| Op::Gate(Gate::fixed(kind, &[target]));
        let turn = |scale| Op::rotation(Kind::Rz, &[target], self.angle.clone() * scale);
        match self.kind() {
            Kind::Rx | Kind::Prx => vec![on(Kind::H), turn(1.0), on(Kind::H)],
            Kind::Ry => vec![on(Kind::Sx), turn(1.0), on(Kind::Sxdg)],
            Kind::Gpi => vec![on(Kind::X), turn(2.0)],
            Kind::Rzz => {
                let cx = Op::Gate(Gate::cx(self.qubits()[0], target));
                vec![cx.clone(), turn(1.0), cx]
            }
            _ => vec![turn(1.0)],
        }
    }
}
