//! Any unitary on three qubits, by the block-ZXZ decomposition (Krol and Al-Ars, arXiv:2403.13692):
//! four unitaries on the first two qubits, and between them rotations of the third under those two.

use std::array::from_fn;

use nalgebra::Vector4;
use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Kind, Qubit};

use super::euler::Axis;
use super::matrix::{Matrix4, Square};
use super::weyl::{Weyl, blends, gamma};

/// The CX that it takes. Rounding can cost each of three unitaries one more.
pub const THREE_QUBIT_CX: usize = 19;

pub fn three_qubit_gates(unitary: &Square<8>, [a, b, top]: [Qubit; 3]) -> Vec<Gate> {
    let block =
        |row: usize, column: usize| Matrix4::from_fn(|i, j| unitary[(4 * row + i, 4 * column + j)]);
    let (x, y, one) = (block(0, 0), block(0, 1), Matrix4::identity());
    // The unitary is (A₁ ⊕ A₂)·H·(1 ⊕ B)·H·(1 ⊕ C), with the Hadamards on the third qubit.
    let undo_c = nearest_unitary(&y).adjoint() * nearest_unitary(&x) * Complex64::I;
    let (a1, a2) = (x + y * undo_c, block(1, 0) + block(1, 1) * undo_c);
    let middle = a1.adjoint() * x * Complex64::from(2.0) - one;
    let (early, late) = (Demultiplexed::of(&one, &undo_c.adjoint()), Demultiplexed::of(&a1, &a2));
    // The CX beside each Hadamard is a CZ on its other side, and joins the middle.
    let z = Matrix4::from_diagonal(&Vector4::new(1.0, 1.0, -1.0, -1.0).map(Complex64::from));
    let middle = Demultiplexed::of(
        &(late.before * early.after),
        &(z * late.before * middle * early.after * z),
    );
    let (hadamard, mut gates, mut owed) = (Gate::fixed(Kind::H, &[top]), Vec::new(), one);
    let mut turns = [&early, &middle, &late].map(|part| part.rotation([a, b, top]));
    turns[0].pop();
    turns[0].push(hadamard);
    turns[2].pop();
    turns[2].push(hadamard);
    turns[2].reverse();
    for (unitary, turns) in [early.before, middle.before, middle.after].into_iter().zip(turns) {
        // A diagonal passes the rotations, and the right one saves a CX (Shende et al., quant-ph/0406176).
        let unitary = unitary * owed;
        let gamma = gamma(&unitary);
        let twist =
            (gamma[(0, 0)] + gamma[(3, 3)] - (gamma[(1, 1)] + gamma[(2, 2)]).conj()).arg() / 2.0;
        owed =
            Matrix4::from_diagonal(&Vector4::new(twist, -twist, -twist, twist).map(Complex64::cis));
        gates.extend(Weyl::of(&(owed.adjoint() * unitary)).gates([a, b]));
        gates.extend(turns);
    }
    gates.extend(Weyl::of(&(late.after * owed)).gates([a, b]));
    gates
}

/// Two unitaries, of which the third qubit picks one, as `before`, a Z rotation of that qubit by
/// one of `radians`, and `after`.
struct Demultiplexed {
    before: Matrix4,
    radians: [f64; 4],
    after: Matrix4,
}

impl Demultiplexed {
    fn of(low: &Matrix4, high: &Matrix4) -> Self {
        let ratio = low * high.adjoint();
        let (after, values) = blends(&ratio, |blend| {
            // The shift makes it positive definite, so its singular vectors are its eigenvectors.
            let shifted = ratio * blend + Matrix4::identity() * Complex64::from(2.0);
            orthogonalized(shifted + shifted.adjoint()).1
        });
        let roots = Matrix4::from_diagonal(&values.map(|value| Complex64::cis(value.arg() / 2.0)));
        Self {
            before: roots * after.adjoint() * high,
            radians: from_fn(|j| -values[j].arg()),
            after,
        }
    }

    /// The rotation as a turn on each parity of the first two qubits. It ends in a CX from the second.
    fn rotation(&self, [a, b, top]: [Qubit; 3]) -> Vec<Gate> {
        let step = |(parity, control): (usize, Qubit)| {
            let signed = |j: usize| {
                self.radians[j] * if (j & parity).count_ones() == 1 { -0.25 } else { 0.25 }
            };
            let turn = Axis::Z.gate(Angle::from_radians((0..4).map(signed).sum()), top);
            turn.into_iter().chain([Gate::cx(control, top)])
        };
        [(0, a), (1, b), (3, a), (2, b)].into_iter().flat_map(step).collect()
    }
}

/// The unitary factor of the polar decomposition.
fn nearest_unitary(matrix: &Matrix4) -> Matrix4 {
    let (mut columns, rotation) = orthogonalized(*matrix);
    let mut order = [0, 1, 2, 3];
    order.sort_by(|&a, &b| {
        columns.column(b).norm_squared().total_cmp(&columns.column(a).norm_squared())
    });
    for (place, &own) in order.iter().enumerate() {
        let rest = |vector: Vector4<Complex64>| {
            let earlier = order[..place].iter().map(|&other| columns.column(other));
            earlier.fold(vector, |left, unit| left - unit * unit.dotc(&left))
        };
        // A column of zeros takes the axis that has most left beside the others.
        let axes = (0..4).map(|axis| rest(Vector4::ith(axis, Complex64::ONE)));
        let free =
            axes.max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared())).unwrap_or_default();
        let column =
            Some(rest(columns.column(own).into())).filter(|column| column.norm() > f64::EPSILON);
        columns.set_column(own, &rest(column.unwrap_or(free).normalize()).normalize());
    }
    columns * rotation.adjoint()
}

/// The matrix times a unitary that makes its columns orthogonal, and that unitary, by Jacobi's method.
fn orthogonalized(mut matrix: Matrix4) -> (Matrix4, Matrix4) {
    /// It converges quadratically, and four columns take five or six.
    const SWEEPS: usize = 12;
    let mut rotation = Matrix4::identity();
    for (p, q) in [(0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2)].repeat(SWEEPS) {
        let [first, second] = [p, q].map(|column| matrix.column(column).norm_squared());
        let overlap = matrix.column(p).dotc(&matrix.column(q));
        if overlap.norm() <= f64::EPSILON * (first * second).sqrt()
            || first.min(second) < f64::EPSILON.powi(4)
        {
            continue;
        }
        let (sin, cos) = ((2.0 * overlap.norm() / (second - first)).atan() / 2.0).sin_cos();
        let twist = overlap.conj() / overlap.norm();
        for target in [&mut matrix, &mut rotation] {
            for row in 0..4 {
                let (u, v) = (target[(row, p)], target[(row, q)] * twist);
                (target[(row, p)], target[(row, q)]) = (u * cos - v * sin, u * sin + v * cos);
            }
        }
    }
    (matrix, rotation)
}
