//! Products of rotations on one or two qubits, as real orthogonal matrices.
//!
//! Up to a phase, the gates on one qubit are SO(3) and those on two are SO(6). Each Pauli operator
//! is a plane of two coordinates, a rotation about it turns that plane, and the Clifford gates are
//! the signed permutations. So a product is simple where its matrix has many zeros.

use std::f64::consts::PI;

/// An entry below this is what rounding, ours or the compiler's, left of a zero.
const NOISE: f64 = 2e-11;

/// A turn by so many half-turns that takes the plane's first coordinate towards its second.
pub(super) type Turn = ([usize; 2], f64);

#[derive(Clone, Copy)]
pub(super) struct Orthogonal {
    size: usize,
    rows: [[f64; 6]; 6],
}

/// Turns that undo a matrix when they are applied in order.
pub(super) struct Undoing {
    /// Each by at most an eighth of a full turn. They leave a signed permutation.
    pub(super) rotations: Vec<Turn>,
    /// Each by whole quarter turns.
    pub(super) cliffords: Vec<([usize; 2], u8)>,
    /// A bound on the distance of what is left from the identity.
    pub(super) distance: f64,
}

fn entries(row: &[f64; 6]) -> usize {
    row.iter().filter(|entry| entry.abs() > NOISE).count()
}

fn turned(first: &[f64; 6], second: &[f64; 6], (sin, cos): (f64, f64)) -> [[f64; 6]; 2] {
    [
        std::array::from_fn(|at| cos * first[at] - sin * second[at]),
        std::array::from_fn(|at| sin * first[at] + cos * second[at]),
    ]
}

impl Orthogonal {
    pub(super) fn identity(size: usize) -> Self {
        let row = |row: usize| std::array::from_fn(|column| f64::from(row == column && row < size));
        Self { size, rows: std::array::from_fn(row) }
    }

    pub(super) fn turn(&mut self, (plane, half_turns): Turn) {
        self.turn_by(plane, (PI * half_turns).sin_cos());
    }

    fn turn_by(&mut self, [i, j]: [usize; 2], sin_cos: (f64, f64)) {
        [self.rows[i], self.rows[j]] = turned(&self.rows[i], &self.rows[j], sin_cos);
    }

    /// About how many rotations it takes, beside a Clifford gate.
    pub(super) fn rotations(&self) -> usize {
        (self.rows.iter().map(entries).sum::<usize>() - self.size) / 2
    }

    /// The turn that makes the most zeros, if any makes some.
    fn best_turn(&self) -> Option<Turn> {
        let (mut best, counts) = (None, self.rows.each_ref().map(entries));
        for (i, j) in (0..self.size).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let (first, second) = (&self.rows[i], &self.rows[j]);
            for (&a, &b) in first.iter().zip(second).filter(|(a, b)| a.abs().min(b.abs()) > NOISE) {
                let tangent = if a.abs() >= b.abs() { -b / a } else { a / b };
                let cos = (1.0 + tangent * tangent).sqrt().recip();
                let left: usize =
                    turned(first, second, (tangent * cos, cos)).iter().map(entries).sum();
                // Among equals, large entries give the most accurate angle.
                let merit = ((counts[i] + counts[j]).saturating_sub(left), a * a + b * b);
                if merit.0 > 0 && best.is_none_or(|(most, _, _)| merit > most) {
                    best = Some((merit, [i, j], tangent));
                }
            }
        }
        best.map(|(_, plane, tangent)| (plane, tangent.atan() / PI))
    }

    /// `None` if no way is found with fewer than `limit` rotations.
    pub(super) fn undoing(mut self, limit: usize) -> Option<Undoing> {
        let (mut rotations, mut cliffords) = (Vec::new(), Vec::new());
        while let Some(turn) = self.best_turn() {
            rotations.push(turn);
            (rotations.len() < limit).then_some(())?;
            self.turn(turn);
        }
        (self.rotations() == 0).then_some(())?;
        let last = self.size - 1;
        for column in 0..last {
            let row = (column..self.size).find(|&row| self.rows[row][column].abs() > 0.5)?;
            let (plane, quarters) = match (row == column, self.rows[row][column] > 0.0) {
                (true, true) => continue,
                (true, false) => ([column, last], 2),
                (false, is_positive) => ([column, row], if is_positive { 3 } else { 1 }),
            };
            self.turn_by(plane, [(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][quarters - 1]);
            cliffords.push((plane, quarters as u8));
        }
        // A turn by θ is θ/2 from the identity as a gate, and √2·θ in this norm.
        let identity = Self::identity(self.size).rows;
        let pairs = self.rows.as_flattened().iter().zip(identity.as_flattened());
        let distance = pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
        (distance < 36.0 * NOISE).then_some(Undoing { rotations, cliffords, distance })
    }
}
