//! The matrix of each gate.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4};

use num_complex::Complex64;

use super::{Angle, Gate, Kind};

/// A one-qubit operator, indexed by row and then column.
pub type Matrix2 = [[Complex64; 2]; 2];

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;
const I: Complex64 = Complex64::I;

/// The product `after · before`.
#[inline]
pub fn multiply(after: &Matrix2, before: &Matrix2) -> Matrix2 {
    after.map(|row| [0, 1].map(|column| row[0] * before[0][column] + row[1] * before[1][column]))
}

/// exp(−iθσ(φ)/2).
fn equatorial_rotation(theta: f64, phi: f64) -> Matrix2 {
    let (sin, cos) = (theta / 2.0).sin_cos();
    [[cos.into(), -I * Complex64::cis(-phi) * sin], [-I * Complex64::cis(phi) * sin, cos.into()]]
}

fn sigma(phi: f64) -> Matrix2 {
    [[ZERO, Complex64::cis(-phi)], [Complex64::cis(phi), ZERO]]
}

impl Gate {
    fn radians(&self) -> [f64; 3] {
        [0, 1, 2].map(|slot| self.angles().get(slot).copied().map_or(0.0, Angle::radians))
    }

    /// The matrix of a one-qubit gate, with Qiskit's phase; `None` for wider gates.
    pub fn matrix2(&self) -> Option<Matrix2> {
        use Kind::*;
        let [a, b, c] = self.radians();
        let phase = |value| [[ONE, ZERO], [ZERO, value]];
        let (plus, minus) = (Complex64::new(0.5, 0.5), Complex64::new(0.5, -0.5));
        let root = Complex64::from(FRAC_1_SQRT_2);
        Some(match self.kind {
            X => [[ZERO, ONE], [ONE, ZERO]],
            Y => [[ZERO, -I], [I, ZERO]],
            Z => phase(-ONE),
            H => [[root, root], [root, -root]],
            S => phase(I),
            Sdg => phase(-I),
            T => phase(Complex64::cis(FRAC_PI_4)),
            Tdg => phase(Complex64::cis(-FRAC_PI_4)),
            Sx => [[plus, minus], [minus, plus]],
            Sxdg => [[minus, plus], [plus, minus]],
            Rx | Prx => equatorial_rotation(a, b),
            Rz => [[Complex64::cis(-a / 2.0), ZERO], [ZERO, Complex64::cis(a / 2.0)]],
            Phase => phase(Complex64::cis(a)),
            Ry | U => {
                let (sin, cos) = (a / 2.0).sin_cos();
                [
                    [cos.into(), -Complex64::cis(c) * sin],
                    [Complex64::cis(b) * sin, Complex64::cis(b + c) * cos],
                ]
            }
            Gpi => sigma(a),
            Gpi2 => equatorial_rotation(FRAC_PI_2, a),
            Cx | Cz | Swap | Ccx | Margolus | And | Unand | Ecr | ISwap | Rzz | Ms => return None,
        })
    }

    /// The full matrix in row-major order. The gate's first qubit is the lowest index bit.
    pub fn matrix(&self) -> Vec<Complex64> {
        if let Some(matrix) = self.matrix2() {
            return matrix.concat();
        }
        let size = 1 << self.kind.arity();
        let mut matrix = vec![ZERO; size * size];
        for column in 0..size {
            for (row, value) in self.image(column) {
                matrix[row * size + column] += value;
            }
        }
        matrix
    }

    /// Where a gate on two or three qubits sends one basis state.
    fn image(&self, state: usize) -> Vec<(usize, Complex64)> {
        use Kind::*;
        let [a, b, c] = self.radians();
        let sign = |negative: bool| if negative { -ONE } else { ONE };
        let differ = state == 1 || state == 2;
        let toffoli = if state & 3 == 3 { state ^ 4 } else { state };
        match self.kind {
            Cx => vec![(state ^ (state & 1) << 1, ONE)],
            Cz => vec![(state, sign(state == 3))],
            Swap | ISwap if !differ => vec![(state, ONE)],
            Swap => vec![(state ^ 3, ONE)],
            ISwap => vec![(state ^ 3, I)],
            Ccx => vec![(toffoli, ONE)],
            Margolus | And | Unand => vec![(toffoli, sign(state == 0b101))],
            Ecr => vec![
                (state ^ 1, FRAC_1_SQRT_2.into()),
                (state ^ 3, I * sign(state & 1 == 0) * FRAC_1_SQRT_2),
            ],
            Rzz => vec![(state, Complex64::cis(if differ { a / 2.0 } else { -a / 2.0 }))],
            Ms => {
                let (sin, cos) = (c / 2.0).sin_cos();
                let flip = |phi: f64, bit: usize| sigma(phi)[1 - bit][bit];
                let both = flip(a, state & 1) * flip(b, state >> 1);
                vec![(state, cos.into()), (state ^ 3, -I * sin * both)]
            }
            _ => unreachable!("one-qubit gates have a matrix2"),
        }
    }
}
