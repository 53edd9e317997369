//! Small dense unitaries: products of gates, and how far two are apart.

use nalgebra::SMatrix;
use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Kind, Qubit};

/// An operator on `N` basis states. The first qubit is the lowest index bit, as in [`Gate::matrix`].
pub type Square<const N: usize> = SMatrix<Complex64, N, N>;
pub type Matrix4 = Square<4>;

/// The product of `gates`, all of which act within `qubits`.
pub fn matrix_of<const N: usize>(gates: &[Gate], qubits: &[Qubit]) -> Square<N> {
    let mut product = Square::<N>::identity();
    let bit = |qubit: Qubit| 1usize << qubits.iter().take_while(|&&own| own != qubit).count();
    for gate in gates {
        let (columns, target) = (&mut product.data.0, bit(gate.target()));
        let lows = (0..N / 2).map(|low| (low & !(target - 1)) << 1 | low & (target - 1));
        if let Some([[a, b], [c, d]]) = gate.matrix2() {
            for low in lows {
                for column in columns.iter_mut() {
                    let (zero, one) = (column[low], column[low | target]);
                    (column[low], column[low | target]) = (a * zero + b * one, c * zero + d * one);
                }
            }
        } else if gate.kind == Kind::Cx {
            let control = bit(gate.qubits()[0]);
            for low in lows.filter(|low| low & control != 0) {
                columns.iter_mut().for_each(|column| column.swap(low, low | target));
            }
        } else {
            let (matrix, size) = (gate.matrix(), 1 << gate.qubits().len());
            let offset = |local: usize| -> usize {
                gate.qubits()
                    .iter()
                    .enumerate()
                    .map(|(slot, &qubit)| (local >> slot & 1) * bit(qubit))
                    .sum()
            };
            let offsets: [usize; N] = std::array::from_fn(offset);
            for column in columns.iter_mut() {
                let old = *column;
                for base in (0..N).filter(|base| base & offsets[size - 1] == 0) {
                    for (row, offset) in matrix.chunks(size).zip(offsets) {
                        column[base | offset] = row
                            .iter()
                            .zip(offsets)
                            .map(|(entry, from)| entry * old[base | from])
                            .sum();
                    }
                }
            }
        }
    }
    product
}

pub fn two_qubit_matrix(gates: &[Gate], qubits: [Qubit; 2]) -> Matrix4 {
    matrix_of(gates, &qubits)
}

/// A unitary is e^(i·`phase`) times another, to within `distance` in the Frobenius norm.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub phase: Angle,
    pub distance: f64,
}

impl Difference {
    /// Takes the entries of both in the same order.
    pub fn between(wanted: &[Complex64], found: &[Complex64]) -> Self {
        let pairs = || wanted.iter().zip(found);
        let overlap: Complex64 = pairs().map(|(wanted, found)| wanted * found.conj()).sum();
        let factor = overlap / overlap.norm_sqr().sqrt().max(f64::MIN_POSITIVE);
        let squares: f64 =
            pairs().map(|(wanted, found)| (wanted - factor * found).norm_sqr()).sum();
        // Clifford and T gates give multiples of π/8, which stay exact in sums.
        let phase = Angle::from_radians(overlap.arg());
        let exact = (phase * 2.0).eighths().map(|_| ((phase * 8.0).half_turns()).round() / 8.0);
        Self { phase: exact.map_or(phase, Angle::from_half_turns), distance: squares.sqrt() }
    }
}
