//! A one-qubit gate by its eigenvectors and eigenvalues, to raise it to a power or control it.

use std::convert::Infallible;

use num_complex::Complex64;

use super::body::Body;
use crate::ir::{Angle, Gate, Kind, Matrix2, Qubit, Step, multiply, walk};

/// The gate V·diag(e^{i·low}, e^{i·high})·V†.
pub(super) struct Spectrum {
    /// θ and φ of V = U(θ, φ, 0), unless the gate is diagonal.
    axis: Option<[Angle; 2]>,
    pub(super) low: Angle,
    pub(super) high: Angle,
}

/// Rounding noise would otherwise hide that an angle is π/4, or turn π into −π.
fn snapped(radians: f64) -> Angle {
    const GRID: f64 = (1 << 16) as f64;
    let turns = Angle::from_radians(radians).half_turns();
    let nearest = (turns * GRID).round() / GRID;
    Angle::from_half_turns(if (turns - nearest).abs() < 1e-15 * 4.0 {
        nearest + 0.0
    } else {
        turns
    })
}

impl Spectrum {
    pub(super) fn of(matrix: &Matrix2) -> Self {
        let [[a, b], [c, d]] = *matrix;
        if b.norm() < 1e-15 {
            return Self {
                axis: None,
                low: snapped(a.arg()).wrapped(),
                high: snapped(d.arg()).wrapped(),
            };
        }
        // The matrix is e^{i·mean}·(cos h − i·sin h·(x·X + y·Y + z·Z)).
        let mean = (a * d - b * c).arg() / 2.0;
        let (top, bottom) = (a * Complex64::cis(-mean), c * Complex64::cis(-mean));
        let (x, y, z) = (-bottom.im, bottom.re, -top.im);
        let half = x.hypot(y).hypot(z).atan2(top.re);
        Self {
            axis: Some([snapped(x.hypot(y).atan2(z)), snapped(y.atan2(x))]),
            low: snapped(mean - half).wrapped(),
            high: snapped(mean + half).wrapped(),
        }
    }

    /// `body` acts on qubit 0 at most.
    pub(super) fn of_body(body: &Body) -> Self {
        let phase = Complex64::cis(body.phase.constant().radians());
        let mut matrix = [[phase, Complex64::ZERO], [Complex64::ZERO, phase]];
        let Ok(()) = walk::<Infallible>(&body.ops, &[0], &mut |step| {
            if let Step::Gate(gate) = step {
                matrix = gate.matrix2().map_or(matrix, |after| multiply(&after, &matrix));
            }
            Ok(())
        });
        Self::of(&matrix)
    }

    /// V† and V on `qubit`.
    pub(super) fn basis_change(&self, qubit: Qubit) -> [Option<Gate>; 2] {
        let back =
            self.axis.map(|[theta, phi]| Gate::new(Kind::U, &[qubit], &[theta, phi, Angle::ZERO]));
        [back.and_then(Gate::inverse), back]
    }

    /// The principal power. Without `has_qubit` the gate is a global phase.
    pub(super) fn to_the(&self, exponent: f64, has_qubit: bool) -> Body {
        let mut body = Body::default();
        body.turn(self.low * exponent);
        if has_qubit {
            let [into, back] = self.basis_change(0);
            let turn = Gate::rotation(Kind::Phase, (self.high - self.low) * exponent, 0);
            body.ops.extend([into, Some(turn), back].into_iter().flatten().map(Into::into));
        }
        body
    }
}
