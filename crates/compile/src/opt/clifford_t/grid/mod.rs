//! One rotation in Clifford+T gates, by Ross and Selinger's method (arXiv:1403.2975).
//!
//! Floats and 128-bit integers are enough down to [`FINEST`], so no big numbers are needed.

mod lattice;
mod norm;
mod ring;

use std::array::from_fn;
use std::f64::consts::FRAC_PI_4;

use lattice::Lattice;
use ring::Cyclotomic;

/// The least error that a rotation is synthesized to. Floats could not check a smaller one.
pub(super) const FINEST: f64 = 1e-12;

/// What multiplying the gates out in floats may add to the error.
const ROUNDING: f64 = 3e-14;

/// Some Clifford+T gate with at most one T is always this near.
const COARSEST: f64 = 0.25;

/// The worst angles take a denominator of √2 to the power 2·log₂(1/error), and a little more.
const LARGEST_EXPONENT: u32 = 96;

/// The solutions of one denominator whose T counts are compared. They differ by 2 at most.
const COMPARED: usize = 3;

/// The axes (0 for X, 1 for Y, 2 for Z) of turns by π/4, in the order in which they act. After some
/// Clifford gate, they are within `error` of Rz(`radians`), up to a phase.
pub(super) fn eighth_turns(radians: f64, error: f64) -> Option<Vec<usize>> {
    let error = (error - ROUNDING).min(COARSEST);
    // The method gives an even number of T gates. One more, taken off again, gives the odd numbers.
    let lattices = [0.0, FRAC_PI_4].map(|more| Lattice::new(radians + more, error));
    (0..=LARGEST_EXPONENT).find_map(|exponent| {
        let mut found = Vec::new();
        for (lattice, is_odd) in lattices.iter().zip([false, true]) {
            let completed = |u: Cyclotomic| {
                Some((u, norm::solve(Cyclotomic::real(1 << exponent, 0) - u * u.conj())?))
            };
            for (u, t) in
                lattice.candidates(exponent).into_iter().filter_map(completed).take(COMPARED)
            {
                let spheres = [t, t * Cyclotomic::OMEGA].map(|t| Bloch::of(u, t));
                found.extend(
                    spheres.map(|own| if is_odd { own.turned_back(2) } else { own }.turns()),
                );
            }
        }
        found.into_iter().flatten().min_by_key(Vec::len)
    })
}

/// A unitary as a rotation of the Bloch sphere, times the least power of √2 that makes it whole.
/// That power is its T count (Giles and Selinger, arXiv:1312.6584).
#[derive(Clone, Copy)]
struct Bloch([[Cyclotomic; 3]; 3]);

impl Bloch {
    /// For the unitary of determinant 1 whose first column is a multiple of (`u`, `t`).
    fn of(u: Cyclotomic, t: Cyclotomic) -> Self {
        let i = Cyclotomic::I;
        let (w, v) = (u + u.conj(), [i * (t - t.conj()), t + t.conj(), i * (u - u.conj())]);
        let diagonal = v.iter().fold(w * w, |sum, &part| sum - part * part);
        let entry = |row: usize, column: usize| {
            let both = v[row] * v[column];
            match (3 + column - row) % 3 {
                0 => both + both + diagonal,
                1 => both + both - (w + w) * v[3 - row - column],
                _ => both + both + (w + w) * v[3 - row - column],
            }
        };
        Self(from_fn(|row| from_fn(|column| entry(row, column)))).reduced()
    }

    fn is_even(&self, row: usize) -> bool {
        self.0[row].iter().all(|entry| entry.over_root_two().is_some())
    }

    fn reduced(mut self) -> Self {
        while (0..3).all(|row| self.is_even(row)) {
            self.0 = self.0.map(|row| row.map(|entry| entry.over_root_two().unwrap_or(entry)));
        }
        self
    }

    /// Followed by a turn of −π/4 about `axis`.
    fn turned_back(mut self, axis: usize) -> Self {
        let (next, last, old) = ((axis + 1) % 3, (axis + 2) % 3, self.0);
        self.0[axis] = old[axis].map(|entry| entry * Cyclotomic::ROOT_TWO);
        self.0[next] = from_fn(|column| old[next][column] + old[last][column]);
        self.0[last] = from_fn(|column| old[last][column] - old[next][column]);
        self.reduced()
    }

    /// The one even row names the axis of the last turn, and a Clifford gate has none.
    fn turns(mut self) -> Option<Vec<usize>> {
        let mut turns = Vec::new();
        while let Some(axis) = (0..3).find(|&row| self.is_even(row)) {
            (turns.len() <= 2 * LARGEST_EXPONENT as usize).then_some(())?;
            turns.push(axis);
            self = self.turned_back(axis);
        }
        turns.reverse();
        Some(turns)
    }
}
