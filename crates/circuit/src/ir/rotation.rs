//! The operations for rotations whose angles are expressions.

use super::unbound::Unbound;
use super::{Angle, Expression, Gate, Kind, Op, Qubit};

impl Op {
    /// A rotation of a kind that [`Unbound`] takes; a plain gate if `angle` is a number.
    pub fn rotation(kind: Kind, qubits: &[Qubit], angle: Expression) -> Self {
        use Kind::*;
        assert!(matches!(kind, Rx | Ry | Rz | Rzz | Prx | Gpi | U), "{kind:?} takes no expression");
        let gate = Gate::new(kind, qubits, &[Angle::ZERO; 3][..kind.angle_count()]);
        let unbound = Unbound { gate, angle };
        match unbound.angle.as_constant() {
            Some(angle) => Self::Gate(unbound.at(angle)),
            None => Self::Unbound(Box::new(unbound)),
        }
    }
}

impl Kind {
    /// The gate with these angles, and the global phase that the operations lack.
    pub(crate) fn with_expressions(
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
    /// The same operator, phase included, as Clifford gates around one unbound `Rz`.
    pub fn in_z_basis(&self) -> Vec<Op> {
        let target = self.gate.target();
        let on = |kind| Op::Gate(Gate::fixed(kind, &[target]));
        let turn = |scale| Op::rotation(Kind::Rz, &[target], self.angle.clone() * scale);
        match self.kind() {
            Kind::Rx | Kind::Prx => vec![on(Kind::H), turn(1.0), on(Kind::H)],
            Kind::Ry | Kind::U => vec![on(Kind::Sx), turn(1.0), on(Kind::Sxdg)],
            Kind::Gpi => vec![on(Kind::X), turn(2.0)],
            Kind::Rzz => {
                let cx = Op::Gate(Gate::cx(self.qubits()[0], target));
                vec![cx.clone(), turn(1.0), cx]
            }
            _ => vec![turn(1.0)],
        }
    }
}
