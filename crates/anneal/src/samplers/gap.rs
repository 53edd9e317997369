//! The least spectral gap of H(s) = −s·ΣX + (1 − s)·diag(energies), by Lanczos iteration.

use nalgebra::{DMatrix, DVector};
use qgibbs_support::parallel;
use qgibbs_support::progress::Progress;
use qgibbs_support::random::stream;
use rand::RngExt;

const GRID: usize = 24;
const REFINEMENTS: usize = 20;
const KRYLOV_SIZE: usize = 30;
const MAX_RESTARTS: usize = 30;
const RESIDUAL: f64 = 1e-6;

/// The least distance between level 0 and level `level`, and the s where it lies: the best point
/// of a grid, refined by golden-section search.
pub(super) fn least_gap(energies: &[f64], level: usize, progress: &dyn Progress) -> (f64, f64) {
    progress.report(1.0, "finding the least gap");
    let gap_at = |s: f64| (if progress.interrupted() { 0.0 } else { gap(energies, s, level) }, s);
    let narrower = |a: (f64, f64), b: (f64, f64)| if b.0 < a.0 { b } else { a };
    // Gaps close most often near the end, so the grid is finest there.
    let point = |index: usize| (index.min(GRID) as f64 / GRID as f64).powi(2);
    let grid = parallel::map(0..=GRID, |index| gap_at(point(index)));
    let best = (0..=GRID).min_by(|&a, &b| grid[a].0.total_cmp(&grid[b].0)).unwrap_or(0);
    let (mut low, mut high) = (point(best.saturating_sub(1)), point(best + 1));
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    let mut kept = gap_at(low + golden * (high - low));
    for _ in 0..REFINEMENTS {
        let mirrored = gap_at(low + high - kept.1);
        let (better, worse) = if mirrored.0 < kept.0 { (mirrored, kept) } else { (kept, mirrored) };
        *(if worse.1 < better.1 { &mut low } else { &mut high }) = worse.1;
        kept = better;
    }
    narrower(grid[best], kept)
}

fn gap(energies: &[f64], s: f64, level: usize) -> f64 {
    let mut levels = Vec::new();
    if s == 0.0 {
        levels.extend(energies);
    } else {
        let mut found = Vec::new();
        for _ in 0..=level {
            let (value, vector) = lowest_level(energies, s, &found);
            levels.push(value);
            found.push(vector);
        }
    }
    levels.sort_by(f64::total_cmp);
    levels[level] - levels[0]
}

fn apply(energies: &[f64], s: f64, vector: &[f64]) -> DVector<f64> {
    let mut image: Vec<f64> = vector.iter().zip(energies).map(|(x, e)| (1.0 - s) * e * x).collect();
    for half in (0..vector.len().ilog2()).map(|bit| 1 << bit) {
        for (image, vector) in image.chunks_exact_mut(2 * half).zip(vector.chunks_exact(2 * half)) {
            let (down, up) = image.split_at_mut(half);
            down.iter_mut().zip(&vector[half..]).for_each(|(sum, x)| *sum -= s * x);
            up.iter_mut().zip(vector).for_each(|(sum, x)| *sum -= s * x);
        }
    }
    image.into()
}

/// The lowest eigenpair orthogonal to `found`. Taking levels one at a time keeps close ones apart.
fn lowest_level(energies: &[f64], s: f64, found: &[DVector<f64>]) -> (f64, DVector<f64>) {
    let remove = |vector: &mut DVector<f64>, others: &[DVector<f64>]| {
        others.iter().for_each(|other| vector.axpy(-other.dot(vector), other, 1.0));
    };
    let mut rng = stream(0, found.len() as u64);
    let mut vector = DVector::from_fn(energies.len(), |_, _| rng.random_range(-1.0..1.0));
    let mut value = 0.0;
    for _ in 0..MAX_RESTARTS {
        let (mut basis, mut diagonal, mut links) = (Vec::new(), Vec::new(), Vec::new());
        remove(&mut vector, found);
        let mut next = vector.normalize();
        while basis.len() < KRYLOV_SIZE.min(energies.len() - found.len()) {
            let mut image = apply(energies, s, next.as_slice());
            diagonal.push(image.dot(&next));
            basis.push(next);
            remove(&mut image, &basis[basis.len().saturating_sub(2)..]);
            remove(&mut image, found);
            links.push(image.norm());
            if image.norm() < RESIDUAL {
                break;
            }
            next = image.normalize();
        }
        let entry = |i: usize, j: usize| match i.abs_diff(j) {
            0 => diagonal[i],
            1 => links[i.min(j)],
            _ => 0.0,
        };
        let small = DMatrix::from_fn(basis.len(), basis.len(), entry).symmetric_eigen();
        let lowest = small.eigenvalues.imin();
        let weights = small.eigenvectors.column(lowest);
        value = small.eigenvalues[lowest];
        vector.fill(0.0);
        basis.iter().zip(&weights).for_each(|(part, &weight)| vector.axpy(weight, part, 1.0));
        if (links[basis.len() - 1] * weights[basis.len() - 1]).abs() < RESIDUAL {
            break;
        }
    }
    (value, vector.normalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_equal_those_of_the_dense_matrix() {
        let mut rng = stream(0, 0);
        for (size, s, level) in [(2, 0.5, 1), (8, 0.9, 2), (8, 1.0, 1), (64, 0.05, 1), (64, 0.4, 3)]
        {
            let energies: Vec<f64> = (0..size).map(|_| rng.random_range(-3.0..3.0)).collect();
            let entry = |i: usize, j: usize| match (i ^ j).count_ones() {
                0 => (1.0 - s) * energies[i],
                1 => -s,
                _ => 0.0,
            };
            let dense = DMatrix::from_fn(size, size, entry).symmetric_eigen();
            let mut levels = dense.eigenvalues.as_slice().to_vec();
            levels.sort_by(f64::total_cmp);
            assert!((gap(&energies, s, level) - (levels[level] - levels[0])).abs() < 1e-7);
        }
    }
}
