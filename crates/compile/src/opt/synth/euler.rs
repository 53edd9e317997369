//! One-qubit unitaries as Euler angles and as the plainest gate that equals them.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Kind, Matrix2, Qubit};

pub const IDENTITY: Matrix2 =
    [[Complex64::ONE, Complex64::ZERO], [Complex64::ZERO, Complex64::ONE]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// The axis and angle of a gate that is a rotation about a Pauli axis.
    #[inline]
    pub fn of(gate: &Gate) -> Option<(Self, Angle)> {
        use Kind::*;
        let (axis, half_turns) = match gate.kind {
            X => (Self::X, 1.0),
            Sx => (Self::X, 0.5),
            Sxdg => (Self::X, -0.5),
            Y => (Self::Y, 1.0),
            Z => (Self::Z, 1.0),
            S => (Self::Z, 0.5),
            Sdg => (Self::Z, -0.5),
            T => (Self::Z, 0.25),
            Tdg => (Self::Z, -0.25),
            Rx => return Some((Self::X, gate.angles()[0])),
            Ry => return Some((Self::Y, gate.angles()[0])),
            Rz | Phase => return Some((Self::Z, gate.angles()[0])),
            _ => return None,
        };
        Some((axis, Angle::from_half_turns(half_turns)))
    }

    /// The rotation by `angle`, under its own name if it has one; `None` for a whole turn.
    pub fn gate(self, angle: Angle, qubit: Qubit) -> Option<Gate> {
        let named = match (self, angle.eighths()) {
            (_, Some(0)) => return None,
            (Self::X, Some(4)) => Kind::X,
            (Self::Y, Some(4)) => Kind::Y,
            (Self::Z, Some(1)) => Kind::T,
            (Self::Z, Some(2)) => Kind::S,
            (Self::Z, Some(4)) => Kind::Z,
            (Self::Z, Some(6)) => Kind::Sdg,
            (Self::Z, Some(7)) => Kind::Tdg,
            _ => {
                let kind = [Kind::Rx, Kind::Ry, Kind::Rz][self as usize];
                return Some(Gate::rotation(kind, angle.tidied(), qubit));
            }
        };
        Some(Gate::fixed(named, &[qubit]))
    }
}

/// Rz(φ)·Ry(θ)·Rz(λ), which is U(θ, φ, λ). θ lies in [0, π], and λ is 0 at either end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Euler {
    pub theta: Angle,
    pub phi: Angle,
    pub lambda: Angle,
}

impl Euler {
    pub fn of(matrix: &Matrix2) -> Self {
        let [[a, b], [c, d]] = *matrix;
        let angle = |radians| Angle::from_radians(radians).tidied();
        let theta = angle(2.0 * c.norm_sqr().sqrt().atan2(a.norm_sqr().sqrt()));
        let (phi, lambda) = match theta.eighths() {
            Some(0) => ((d * a.conj()).arg(), 0.0),
            Some(4) => ((-c * b.conj()).arg(), 0.0),
            _ => {
                // The small entries have noisy phases, so the large ones fix φ + λ or φ − λ.
                let phi = (c * a.conj()).arg();
                if theta < Angle::HALF_PI {
                    (phi, (d * a.conj()).arg() - phi)
                } else {
                    (phi, phi - (-c * b.conj()).arg())
                }
            }
        };
        Self { theta, phi: angle(phi), lambda: angle(lambda) }
    }
}

/// The plainest single gate with this matrix; `None` for the identity.
pub fn one_qubit_gate(matrix: &Matrix2, qubit: Qubit) -> Option<Gate> {
    let Euler { theta, phi, lambda } = Euler::of(matrix);
    match (theta.eighths(), phi.eighths(), lambda.eighths()) {
        (Some(0), ..) => Axis::Z.gate(phi, qubit),
        (Some(2), Some(0), Some(4)) => Some(Gate::fixed(Kind::H, &[qubit])),
        (Some(4), Some(4), _) | (_, Some(6), Some(2)) => Axis::X.gate(theta, qubit),
        (_, Some(2), Some(6)) => Axis::X.gate(-theta, qubit),
        (_, Some(0), Some(0)) => Axis::Y.gate(theta, qubit),
        (_, Some(4), Some(4)) => Axis::Y.gate(-theta, qubit),
        _ => Some(Gate::new(Kind::U, &[qubit], &[theta, phi, lambda])),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::model::same_up_to_phase;
    use qgibbs_circuit::ir::multiply;
    use qgibbs_testing::any_gate;
    use qgibbs_testing::cases;

    use super::*;

    #[test]
    fn a_tiny_rotation_is_kept() {
        let tiny = Gate::rotation(Kind::Ry, Angle::from_radians(7e-8), 0);
        let found = one_qubit_gate(&tiny.matrix2().unwrap(), 0).unwrap();
        assert_eq!(found.kind, Kind::Ry);
        assert!((found.angles()[0].radians() - 7e-8).abs() < 1e-20);
    }

    proptest! {
        #![proptest_config(cases(512))]

        #[test]
        fn one_gate_equals_a_product(gates in prop::collection::vec(any_gate(&Kind::ALL[..15], 3), 0..4)) {
            let product =
                gates.iter().fold(IDENTITY, |so_far, gate| multiply(&gate.matrix2().unwrap(), &so_far));
            let found = one_qubit_gate(&product, 0).map_or(IDENTITY, |gate| gate.matrix2().unwrap());
            prop_assert!(same_up_to_phase(&product.concat(), &found.concat()));
        }
    }
}
