//! The KAK decomposition of a two-qubit unitary, and its circuit with the fewest CX.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4};

use nalgebra::Vector4;
use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Kind, Matrix2, Qubit, multiply};

use super::euler::{IDENTITY, one_qubit_gate};
use super::matrix::Matrix4;

/// Radians within which a coordinate is taken to be 0 or π/4: the noise of a long product.
const TOLERANCE: f64 = 1e-13;

/// A unitary as `before` on each qubit, then exp(i(a·XX + b·YY + c·ZZ)), then `after`.
#[derive(Clone, Copy, Debug)]
pub struct Weyl {
    pub before: [Matrix2; 2],
    /// (a, b, c) in radians, with π/4 ≥ a ≥ b ≥ |c|, and c ≥ 0 where a is π/4.
    /// Those within rounding noise of 0 or ±π/4 are exactly that.
    pub coordinates: [f64; 3],
    pub after: [Matrix2; 2],
}

impl Weyl {
    pub fn of(unitary: &Matrix4) -> Self {
        let magic = magic_basis();
        let special = in_magic_basis(unitary);
        let (basis, squares) = diagonalize(&(special.transpose() * special));
        let mut phases = squares.map(|square| square.arg() / 2.0);
        phases[2] = -(phases[0] + phases[1] + phases[3]);
        let undo = Matrix4::from_diagonal(&phases.map(|phase| Complex64::cis(-phase)));
        let mut weyl = Self {
            before: factor(&(magic * basis.transpose() * magic.adjoint())),
            coordinates: [(0, 1), (1, 3), (0, 3)].map(|(j, k)| (phases[j] + phases[k]) / 2.0),
            after: factor(&(magic * special * basis * undo * magic.adjoint())),
        };
        weyl.move_into_chamber();
        weyl
    }

    /// A lower bound on [`Weyl::cx_count`] that is nearly always exact and much quicker, from the
    /// invariants of Shende, Bullock and Markov.
    pub fn cx_bound(unitary: &Matrix4) -> usize {
        /// Erring towards too few CX costs only time, so this is far above the noise.
        const NEAR: f64 = 1e-10;
        let entry =
            |i: usize, j: usize| unitary[(i, j)] * unitary[(3 - i, 3 - j)] * (YY[i] * YY[j]);
        let half_trace: Complex64 = (0..8).map(|at| entry(at / 4, at % 4)).sum();
        // The square of the trace of γ, over 4.
        let square = half_trace * half_trace * determinant(unitary).conj();
        match half_trace.norm_sqr() {
            size if size - square.re > NEAR => 3,
            size if size > 4.0 - NEAR => 0,
            size if size > NEAR => 2,
            _ => {
                let gamma = gamma(unitary);
                1 + usize::from(gamma.dot(&gamma.transpose()).re > NEAR - 4.0)
            }
        }
    }

    /// The fewest CX that make this unitary.
    pub fn cx_count(&self) -> usize {
        match self.coordinates {
            [0.0, 0.0, 0.0] => 0,
            [FRAC_PI_4, 0.0, 0.0] => 1,
            [_, _, 0.0] => 2,
            _ => 3,
        }
    }

    /// The circuit with [`Weyl::cx_count`] CX, and at most one gate a qubit around each.
    pub fn gates(&self, qubits: [Qubit; 2]) -> Vec<Gate> {
        use Kind::*;
        let fixed = |kind| local_matrix(Gate::fixed(kind, &[0]));
        let turn =
            |kind, radians| local_matrix(Gate::rotation(kind, Angle::from_radians(radians), 0));
        let [a, b, c] = self.coordinates;
        // The one-qubit layers of the interaction, with a CX between each and the next.
        let mut layers = match self.cx_count() {
            0 => vec![[IDENTITY; 2]],
            1 => vec![[multiply(&fixed(Sdg), &fixed(H)), fixed(Sxdg)], [fixed(H), IDENTITY]],
            2 => {
                let exchange = [exchanger(1, 2); 2];
                vec![exchange, [turn(Rx, -2.0 * a), turn(Rz, -2.0 * b)], exchange]
            }
            _ => vec![
                [IDENTITY, fixed(Sdg)],
                [multiply(&turn(Rx, 2.0 * b), &fixed(S)), multiply(&fixed(H), &fixed(S))],
                [turn(Rx, -2.0 * a), multiply(&turn(Rz, -2.0 * c), &fixed(H))],
                [IDENTITY; 2],
            ],
        };
        let last = layers.len() - 1;
        layers[0] = [0, 1].map(|side| multiply(&layers[0][side], &self.before[side]));
        layers[last] = [0, 1].map(|side| multiply(&self.after[side], &layers[last][side]));
        let mut gates = Vec::new();
        for (position, layer) in layers.iter().enumerate() {
            gates.extend((position > 0).then(|| Gate::cx(qubits[0], qubits[1])));
            gates.extend((0..2).filter_map(|side| one_qubit_gate(&layer[side], qubits[side])));
        }
        gates
    }

    fn move_into_chamber(&mut self) {
        for axis in 0..3 {
            self.shift(axis, (self.coordinates[axis] / FRAC_PI_2).round());
            let value = &mut self.coordinates[axis];
            let nearest = (*value / FRAC_PI_4).round() * FRAC_PI_4;
            if (*value - nearest).abs() < TOLERANCE {
                *value = nearest;
            }
        }
        for (j, k) in [(0, 1), (1, 2), (0, 1)] {
            if self.coordinates[j].abs() < self.coordinates[k].abs() {
                self.coordinates.swap(j, k);
                (0..2).for_each(|side| self.conjugate(side, &exchanger(j, k)));
            }
        }
        for axis in 0..2 {
            if self.coordinates[axis] < 0.0 {
                self.negate_with_last(axis);
            }
        }
        if self.coordinates[0] == FRAC_PI_4 && self.coordinates[2] < 0.0 {
            self.shift(0, 1.0);
            self.negate_with_last(0);
        }
    }

    /// Takes `steps` times π/2 off a coordinate.
    fn shift(&mut self, axis: usize, steps: f64) {
        self.coordinates[axis] -= steps * FRAC_PI_2;
        if steps % 2.0 != 0.0 {
            self.before = self.before.map(|factor| multiply(&pauli(axis), &factor));
        }
    }

    fn negate_with_last(&mut self, axis: usize) {
        self.coordinates[axis] *= -1.0;
        self.coordinates[2] *= -1.0;
        self.conjugate(0, &pauli(1 - axis));
    }

    fn conjugate(&mut self, side: usize, involution: &Matrix2) {
        self.before[side] = multiply(involution, &self.before[side]);
        self.after[side] = multiply(&self.after[side], involution);
    }
}

fn local_matrix(gate: Gate) -> Matrix2 {
    gate.matrix2().expect("the gate acts on one qubit")
}

fn pauli(axis: usize) -> Matrix2 {
    local_matrix(Gate::fixed([Kind::X, Kind::Y, Kind::Z][axis], &[0]))
}

/// The half turn that exchanges two Pauli axes.
fn exchanger(j: usize, k: usize) -> Matrix2 {
    let (j, k) = (pauli(j), pauli(k));
    [0, 1].map(|row| [0, 1].map(|column| (j[row][column] + k[row][column]) * FRAC_1_SQRT_2))
}

/// The Bell basis in which products of one-qubit gates are real.
fn magic_basis() -> Matrix4 {
    let (o, r, i) = (Complex64::ZERO, FRAC_1_SQRT_2.into(), Complex64::I * FRAC_1_SQRT_2);
    Matrix4::new(r, o, o, i, o, i, r, o, o, i, -r, o, r, o, o, -i)
}

/// The unitary in the magic basis, scaled to determinant 1.
fn in_magic_basis(unitary: &Matrix4) -> Matrix4 {
    let magic = magic_basis();
    magic.adjoint() * unitary * magic * Complex64::cis(-determinant(unitary).arg() / 4.0)
}

/// Y⊗Y has these on its antidiagonal.
const YY: [f64; 4] = [-1.0, 1.0, 1.0, -1.0];

/// U·(Y⊗Y)·Uᵀ·(Y⊗Y) with U scaled to determinant 1. One-qubit gates do not change its eigenvalues.
pub(super) fn gamma(unitary: &Matrix4) -> Matrix4 {
    let flipped = Matrix4::from_fn(|i, j| unitary[(3 - j, 3 - i)] * (YY[i] * YY[j]));
    unitary * flipped * determinant(unitary).conj().sqrt()
}

/// By the minors of the upper and the lower two rows.
fn determinant(matrix: &Matrix4) -> Complex64 {
    let minor = |row: usize, a: usize, b: usize| {
        matrix[(row, a)] * matrix[(row + 1, b)] - matrix[(row, b)] * matrix[(row + 1, a)]
    };
    let splits = [[0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2]];
    splits
        .map(|[a, b, c, d]| minor(0, a, b) * minor(2, c, d) + minor(0, c, d) * minor(2, a, b))
        .iter()
        .sum()
}

/// In the magic basis, a Clifford gate on each qubit has the columns of one of these six
/// rotations, in some order and up to their signs. Each multiplies by a unit quaternion.
fn clifford_bases() -> impl Iterator<Item = Matrix4> {
    const R: f64 = FRAC_1_SQRT_2;
    let quaternions = [
        [1.0, 0.0, 0.0, 0.0],
        [R, R, 0.0, 0.0],
        [R, 0.0, R, 0.0],
        [R, 0.0, 0.0, R],
        [0.5, 0.5, 0.5, 0.5],
        [-0.5, 0.5, 0.5, 0.5],
    ];
    quaternions.into_iter().map(|quaternion| {
        let [w, x, y, z] = quaternion.map(Complex64::from);
        Matrix4::new(w, -x, -y, -z, x, w, -z, y, y, z, w, -x, z, -y, x, w)
    })
}

/// The eigenvalue of each column of a real `basis`, if all are eigenvectors.
fn eigenvalues_in(basis: &Matrix4, symmetric: &Matrix4) -> Option<Vector4<Complex64>> {
    let mut values = Vector4::zeros();
    for (value, vector) in values.iter_mut().zip(basis.column_iter()) {
        let image = symmetric * vector;
        *value = vector.dot(&image);
        ((image - vector * *value).norm_squared() < 1e-27).then_some(())?;
    }
    Some(values)
}

/// A real rotation whose columns are eigenvectors of a symmetric unitary, and their eigenvalues.
fn diagonalize(symmetric: &Matrix4) -> (Matrix4, Vector4<Complex64>) {
    // Equal eigenvalues leave a choice, and any but these would give a Clifford gate odd angles.
    let plain = |basis| Some((basis, eigenvalues_in(&basis, symmetric)?));
    if let Some(found) = clifford_bases().find_map(plain) {
        return found;
    }
    blends(symmetric, |blend| {
        let mut basis = symmetric.map(|entry| (entry * blend).re).symmetric_eigen().eigenvectors;
        if basis.determinant() < 0.0 {
            basis.column_mut(0).neg_mut();
        }
        basis.map(Complex64::from)
    })
}

/// The eigenvectors and eigenvalues of a unitary. Its Hermitian and anti-Hermitian parts commute, so
/// all but a few blends of them have its eigenvectors, which `basis_of` finds for a given blend.
pub(super) fn blends(
    unitary: &Matrix4,
    basis_of: impl Fn(Complex64) -> Matrix4,
) -> (Matrix4, Vector4<Complex64>) {
    /// At most six blends are bad, so this leaves room for those that are nearly so.
    const ATTEMPTS: u8 = 16;
    let mut best = (f64::INFINITY, Matrix4::identity(), unitary.diagonal());
    for attempt in 0..ATTEMPTS {
        let basis = basis_of(Complex64::cis(0.4 + f64::from(attempt)));
        let diagonal = basis.adjoint() * unitary * basis;
        let error = (diagonal - Matrix4::from_diagonal(&diagonal.diagonal())).norm();
        if error < best.0 {
            best = (error, basis, diagonal.diagonal());
        }
        if error < TOLERANCE / 4.0 {
            break;
        }
    }
    (best.1, best.2)
}

/// The two factors of a product of one-qubit gates.
fn factor(product: &Matrix4) -> [Matrix2; 2] {
    let size = |entry: &usize| product[(entry / 4, entry % 4)].norm_sqr();
    let largest = (0..16).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0);
    [1, 2].map(|bit| {
        let (row, column) = ((largest / 4) & !bit, (largest % 4) & !bit);
        let slice = [0, bit].map(|r| [0, bit].map(|c| product[(row | r, column | c)]));
        let scale = (slice[0][0] * slice[1][1] - slice[0][1] * slice[1][0]).sqrt();
        slice.map(|row| row.map(|entry| entry / scale))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::model::{same_up_to_phase, unitary};
    use qgibbs_testing::any_gate;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::synth::two_qubit_matrix;

    #[test]
    fn known_gates_take_their_known_counts() {
        let count = |kind: Kind| {
            let gate = Gate::new(kind, &[0, 1], &[Angle::from_radians(1e-7)][..kind.angle_count()]);
            Weyl::of(&two_qubit_matrix(&[gate], [0, 1])).cx_count()
        };
        let kinds = [Kind::Cz, Kind::Ecr, Kind::ISwap, Kind::Rzz, Kind::Swap];
        assert_eq!(kinds.map(count), [1, 1, 2, 2, 3]);
    }

    proptest! {
        #![proptest_config(cases(512))]

        #[test]
        fn a_clifford_gate_gets_only_clifford_gates(
            gates in prop::collection::vec(any_gate(&[Kind::H, Kind::S, Kind::Sx, Kind::Cx], 2), 0..30),
        ) {
            for gate in Weyl::of(&two_qubit_matrix(&gates, [0, 1])).gates([0, 1]) {
                let quarters = gate.angles().iter().map(|angle| angle.radians() / FRAC_PI_2);
                prop_assert!(quarters.fold(0.0, |off, q| (q - q.round()).abs().max(off)) < 1e-9, "{gate:?}");
                prop_assert!(![Kind::T, Kind::Tdg].contains(&gate.kind));
            }
        }

        #[test]
        fn the_circuit_equals_the_matrix(gates in prop::collection::vec(any_gate(&Kind::ALL, 3), 0..50)) {
            let gates: Vec<Gate> = gates.into_iter().filter(|gate| !gate.qubits().contains(&2)).collect();
            let matrix = two_qubit_matrix(&gates, [1, 0]);
            let weyl = Weyl::of(&matrix);
            let [a, b, c] = weyl.coordinates;
            prop_assert!(FRAC_PI_4 >= a && a >= b && b >= c.abs());
            prop_assert!(Weyl::cx_bound(&matrix) <= weyl.cx_count());
            prop_assert!(same_up_to_phase(&unitary(2, &gates), &unitary(2, &weyl.gates([1, 0]))));
        }
    }
}
