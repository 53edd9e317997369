//! The Sparse SVM as a linear program, and the two bounds that certify an answer to it.

use multiversion::multiversion;

use crate::support::error::{Result, ensure};
use crate::table::Features;

/// Minimize `mean(max(0, 1 − Zβ)) + λ‖β‖₁`.
#[derive(Clone, Debug)]
pub(crate) struct SvmProblem {
    pub(crate) rows: usize,
    pub(crate) features: usize,
    /// Row-major `y·X`.
    pub(crate) z: Vec<f64>,
    pub(crate) lambda: f64,
}

impl SvmProblem {
    /// With `intercept`, a constant feature comes last.
    pub(crate) fn new(
        x: &Features,
        positive: &[bool],
        intercept: bool,
        lambda: f64,
    ) -> Result<Self> {
        ensure!(lambda > 0.0 && lambda.is_finite(), "⟦lambda⟧ must be above 0, not {lambda}");
        let (rows, features) = (x.rows(), x.columns().len() + usize::from(intercept));
        let mut z = Vec::with_capacity(rows * features);
        for (row, &positive) in positive.iter().enumerate() {
            let sign = if positive { 1.0 } else { -1.0 };
            z.extend(x.columns().iter().map(|column| sign * column[row]));
            z.extend(intercept.then_some(sign));
        }
        Ok(Self { rows, features, z, lambda })
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.z[row * self.features..][..self.features]
    }

    /// `Zβ`.
    pub(crate) fn margins(&self, beta: &[f64]) -> Vec<f64> {
        let support: Vec<usize> = (0..self.features).filter(|&j| beta[j] != 0.0).collect();
        let rows = (0..self.rows).map(|row| self.row(row));
        if 8 * support.len() < self.features {
            rows.map(|row| support.iter().map(|&j| row[j] * beta[j]).sum()).collect()
        } else {
            dots(&self.z, beta)
        }
    }

    /// `Zᵀα`.
    pub(crate) fn correlations(&self, alpha: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.features];
        add_rows(&self.z, alpha, &mut sums);
        sums
    }

    /// The hinge losses, summed.
    pub(super) fn total_loss(&self, beta: &[f64]) -> f64 {
        self.margins(beta).iter().map(|margin| (1.0 - margin).max(0.0)).sum()
    }

    pub(crate) fn objective(&self, beta: &[f64]) -> f64 {
        let weights: f64 = beta.iter().map(|weight| weight.abs()).sum();
        self.total_loss(beta) / self.rows as f64 + self.lambda * weights
    }

    /// The bound `Σα` of any `alpha` ≥ 0, once rescaled so that it just meets `α ≤ 1/m` and
    /// `‖Zᵀα‖∞ ≤ λ`.
    pub(crate) fn lower_bound(&self, alpha: &[f64]) -> f64 {
        let excess = (largest(alpha) * self.rows as f64)
            .max(largest(&self.correlations(alpha)) / self.lambda);
        if excess > 0.0 { alpha.iter().sum::<f64>() / excess } else { 0.0 }
    }
}

/// The largest magnitude.
pub(super) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// Each row of `matrix` times `vector`. The lanes are explicit, so every CPU rounds alike.
#[multiversion(targets = "simd")]
fn dots(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    const LANES: usize = 8;
    let (chunks, rest) = vector.as_chunks::<LANES>();
    let mut products = Vec::with_capacity(matrix.len() / vector.len().max(1));
    for row in matrix.chunks_exact(vector.len().max(1)) {
        let (row_chunks, row_rest) = row.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for (a, b) in row_chunks.iter().zip(chunks) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane];
            }
        }
        let tail: f64 = row_rest.iter().zip(rest).map(|(a, b)| a * b).sum();
        products.push(sums.iter().sum::<f64>() + tail);
    }
    products
}

#[multiversion(targets = "simd")]
fn add_rows(matrix: &[f64], weights: &[f64], sums: &mut [f64]) {
    for (row, &weight) in matrix.chunks_exact(sums.len().max(1)).zip(weights) {
        if weight != 0.0 {
            for (sum, entry) in sums.iter_mut().zip(row) {
                *sum += weight * entry;
            }
        }
    }
}
