//! Columns of numbers, and standardizing them.

use serde::{Deserialize, Serialize};

/// A matrix stored column by column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Features {
    rows: usize,
    columns: Vec<Vec<f64>>,
}

impl Features {
    pub(crate) fn new(rows: usize, columns: Vec<Vec<f64>>) -> Self {
        assert!(columns.iter().all(|column| column.len() == rows));
        Self { rows, columns }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    pub(crate) fn row(&self, row: usize) -> Vec<f64> {
        self.columns.iter().map(|column| column[row]).collect()
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        Self::new(rows.len(), self.columns.iter().map(|column| pick(column, rows)).collect())
    }
}

/// The items at `indices`, in that order.
pub(super) fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}

/// Maps each feature to `(x − mean) / scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standardizer {
    pub(crate) means: Vec<f64>,
    /// Population deviations, and 1 for a constant column, which becomes exactly zero.
    pub(crate) scales: Vec<f64>,
}

impl Standardizer {
    pub(crate) fn fit(features: &Features) -> Self {
        let (means, scales) = features.columns.iter().map(|column| mean_and_scale(column)).unzip();
        Self { means, scales }
    }

    /// Leaves `count` features as they are.
    pub(crate) fn identity(count: usize) -> Self {
        Self { means: vec![0.0; count], scales: vec![1.0; count] }
    }

    pub(crate) fn transform(&self, features: &Features) -> Features {
        let columns = features.columns.iter().zip(&self.means).zip(&self.scales);
        let columns = columns
            .map(|((column, mean), scale)| column.iter().map(|x| (x - mean) / scale).collect());
        Features::new(features.rows, columns.collect())
    }

    /// Rewrites a linear score of standardized features as one of the original features.
    pub(crate) fn to_own_units(&self, weights: &[f64], intercept: f64) -> (Vec<f64>, f64) {
        let weights: Vec<f64> = weights.iter().zip(&self.scales).map(|(w, s)| w / s).collect();
        let shift: f64 = weights.iter().zip(&self.means).map(|(w, mean)| w * mean).sum();
        (weights, intercept - shift)
    }
}

fn mean_and_scale(column: &[f64]) -> (f64, f64) {
    let first = column.first().copied().unwrap_or(0.0);
    let spread = column.iter().fold(0.0, |spread, x| (x - first).abs().max(spread));
    if spread == 0.0 {
        return (first, 1.0);
    }
    let count = column.len() as f64;
    let mean = first + column.iter().map(|x| x - first).sum::<f64>() / count;
    // Dividing before squaring keeps very large and very small units in range.
    let squares: f64 = column.iter().map(|x| ((x - mean) / spread).powi(2)).sum();
    (mean, spread * (squares / count).sqrt())
}
