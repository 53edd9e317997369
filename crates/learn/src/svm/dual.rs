//! Each kind of SVM as the quadratic program that LIBSVM's solver takes.

use std::cell::Cell;

use libsvm_rs::qmatrix::QMatrix;
use libsvm_rs::solver::{Solver, SolverVariant};

use super::gram::{Doubled, Gram};
use crate::model::{Kernel, Scorer};

/// A scorer over the kernel's values at the training rows.
pub(super) struct Solved {
    pub(super) scorer: Scorer,
    pub(super) converged: bool,
}

/// The solver gives up after this many steps.
const MAX_STEPS: usize = 10_000_000;

/// The dual problem over some rows of the training set.
pub(super) struct Dual<'a> {
    rows: Vec<usize>,
    pub(super) points: Vec<&'a [f64]>,
    pub(super) kernel: Kernel,
    tolerance: f64,
    requests: Cell<usize>,
}

impl<'a> Dual<'a> {
    pub(super) fn new(
        all: &'a [Vec<f64>],
        rows: Vec<usize>,
        kernel: Kernel,
        tolerance: f64,
    ) -> Self {
        // Otherwise the crate prints its progress.
        libsvm_rs::set_quiet(true);
        let points = rows.iter().map(|&row| all[row].as_slice()).collect();
        Self { rows, points, kernel, tolerance, requests: Cell::new(0) }
    }

    /// The kernel's mean on the diagonal; multipliers are of the order of one over this.
    pub(super) fn kernel_size(&self) -> f64 {
        let total: f64 = self.points.iter().map(|point| self.kernel.with_itself(point).abs()).sum();
        if total > 0.0 { total / self.points.len() as f64 } else { 1.0 }
    }

    /// The scorer over the whole training set that gives these rows `weights`.
    pub(super) fn scorer(&self, weights: Vec<f64>, intercept: f64) -> Scorer {
        Scorer::new(self.rows.iter().copied().zip(weights), intercept)
    }

    /// Starts from the feasible `multipliers` and leaves the optimal ones there.
    pub(super) fn classify(&self, signs: &[i8], c: f64, multipliers: &mut [f64]) -> Solved {
        let gram = Gram::new(&self.points, signs, self.kernel, &self.requests);
        self.solve(SolverVariant::Standard, gram, &vec![-1.0; signs.len()], signs, c, multipliers)
    }

    pub(super) fn regress_by_tube(&self, values: &[f64], c: f64, tube: f64) -> Solved {
        self.regress(SolverVariant::Standard, values, c, tube, vec![0.0; values.len()])
    }

    pub(super) fn regress_by_share(&self, values: &[f64], c: f64, nu: f64) -> Solved {
        // The solver keeps the sum of the multipliers that it starts from.
        let full_rows = nu * values.len() as f64 / 2.0;
        let start = (0..values.len()).map(|row| c * (full_rows - row as f64).clamp(0.0, 1.0));
        self.regress(SolverVariant::Nu, values, c, 0.0, start.collect())
    }

    fn regress(
        &self,
        variant: SolverVariant,
        values: &[f64],
        c: f64,
        tube: f64,
        start: Vec<f64>,
    ) -> Solved {
        let rows = values.len();
        let signs = [vec![1; rows], vec![-1; rows]].concat();
        let costs = signs.iter().zip(values.iter().cycle()).map(|(&s, y)| tube - f64::from(s) * y);
        let gram =
            Doubled::new(Gram::new(&self.points, &signs[..rows], self.kernel, &self.requests));
        self.solve(variant, gram, &costs.collect::<Vec<_>>(), &signs, c, &mut start.repeat(2))
    }

    fn solve(
        &self,
        variant: SolverVariant,
        matrix: impl QMatrix,
        costs: &[f64],
        signs: &[i8],
        c: f64,
        multipliers: &mut [f64],
    ) -> Solved {
        let (size, matrix, tolerance) = (signs.len(), Box::new(matrix), self.tolerance);
        let solution =
            Solver::solve(variant, size, matrix, costs, signs, multipliers, c, c, tolerance, true);
        let mut weights = vec![0.0; self.rows.len()];
        for (variable, (multiplier, &sign)) in multipliers.iter().zip(signs).enumerate() {
            weights[variable % self.rows.len()] += multiplier * f64::from(sign);
        }
        let requests_a_step = if variant == SolverVariant::Nu { 4 } else { 3 };
        Solved {
            scorer: self.scorer(weights, -solution.rho),
            converged: self.requests.take() < requests_a_step * MAX_STEPS,
        }
    }
}
