//! What a rewrite leaves over: a global phase, and the distance that rounding moved a state.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Matrix2, Qubit};

use crate::opt::synth::{Matrix4, two_qubit_matrix};

/// A product of some hundred gates in floating point is off by less, so a smaller difference is
/// the noise of arithmetic and no rounded angle.
pub(super) const ARITHMETIC_NOISE: f64 = 1e-13;

/// The original is `phase` times the rewritten gates, to within `error`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Residue {
    phase: Complex64,
    /// Exact multiples of π/8 mostly, so they are kept apart from the noisy factor.
    angle: Angle,
    pub(super) error: f64,
}

impl Default for Residue {
    fn default() -> Self {
        Self { phase: Complex64::ONE, angle: Angle::ZERO, error: 0.0 }
    }
}

impl Residue {
    pub(super) fn phase(&self) -> Angle {
        (self.angle + Angle::from_radians(self.phase.arg())).tidied()
    }

    pub(super) fn add(&mut self, other: Self) {
        self.multiply(other.phase);
        self.turn(other.angle);
        self.error += other.error;
    }

    pub(super) fn turn(&mut self, angle: Angle) {
        self.angle = self.angle + angle;
    }

    pub(super) fn multiply(&mut self, factor: Complex64) {
        self.phase *= factor;
    }

    pub(super) fn charge(&mut self, distance: f64) {
        if distance > ARITHMETIC_NOISE {
            self.error += distance;
        }
    }

    /// Notes that `written` stands for `meant`.
    pub(super) fn replace(&mut self, meant: &Matrix2, written: &Matrix2) {
        let (meant, written) = (meant.as_flattened(), written.as_flattened());
        let factor = overlap(meant, written) / 2.0;
        let misses = meant.iter().zip(written).map(|(a, b)| (a - b * factor).norm_sqr());
        self.charge(misses.sum::<f64>().sqrt());
        self.multiply(factor);
    }

    /// Notes that `gates` stand for a two-qubit operator that takes |00⟩ to `image`.
    pub(super) fn replace_pair(&mut self, image: &Image, gates: &[Gate], pair: [Qubit; 2]) {
        self.multiply(overlap(image, &image_of(&two_qubit_matrix(gates, pair))));
    }
}

/// What a two-qubit operator makes of |00⟩, which is enough to fix its phase.
pub(super) type Image = [Complex64; 4];

pub(super) fn image_of(matrix: &Matrix4) -> Image {
    [0, 1, 2, 3].map(|row| matrix[(row, 0)])
}

/// ⟨written|meant⟩.
pub(super) fn overlap(meant: &[Complex64], written: &[Complex64]) -> Complex64 {
    meant.iter().zip(written).map(|(meant, written)| meant * written.conj()).sum()
}

/// exp(i(a·XX + b·YY + c·ZZ)) on a state of two qubits.
pub(super) fn interacted([a, b, c]: [f64; 3], state: Image) -> Image {
    let mix = |turn: f64, phase: f64, [x, y]: [Complex64; 2]| {
        let ((sin, cos), phase) = (turn.sin_cos(), Complex64::cis(phase));
        [(x * cos + Complex64::I * y * sin) * phase, (y * cos + Complex64::I * x * sin) * phase]
    };
    let [even, odd] = [mix(a - b, c, [state[0], state[3]]), mix(a + b, -c, [state[1], state[2]])];
    [even[0], odd[0], odd[1], even[1]]
}

/// A matrix on each qubit, on a state of two.
pub(super) fn turned([low, high]: &[Matrix2; 2], state: Image) -> Image {
    let entry = |row: usize, at: usize| low[row & 1][at & 1] * high[row >> 1][at >> 1];
    [0, 1, 2, 3].map(|row| (0..4).map(|at| entry(row, at) * state[at]).sum())
}

pub(super) const ZEROS: Image = [Complex64::ONE, Complex64::ZERO, Complex64::ZERO, Complex64::ZERO];
