//! Centring features and scaling them to unit variance.

use serde::{Deserialize, Serialize};

use super::features::{FeatureView, Features, SparseBuilder};

/// Maps each feature to `(x − mean) / scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standardizer {
    pub means: Vec<f64>,
    /// Population deviations, and 1 for a column that is constant up to rounding.
    pub scales: Vec<f64>,
}

impl Standardizer {
    pub fn fit(features: &Features) -> Self {
        Self::fit_weighted(features, &vec![1.0; features.rows()])
    }

    /// Counts each row as often as its weight says; all are above 0.
    pub fn fit_weighted(features: &Features, weights: &[f64]) -> Self {
        let total: f64 = weights.iter().sum();
        let moments = |view| match view {
            FeatureView::Dense(values) => {
                mean_and_scale(values.iter().copied().zip(weights.iter().copied()), total)
            }
            FeatureView::Sparse { rows, values, rest } => {
                let stored = values.iter().copied().zip(rows.iter().map(|&row| weights[row]));
                let left = total - stored.clone().map(|(_, weight)| weight).sum::<f64>();
                let others = (rows.len() < weights.len()).then_some((rest, left.max(0.0)));
                mean_and_scale(others.into_iter().chain(stored), total)
            }
        };
        let (means, scales) = features.views().map(moments).unzip();
        Self { means, scales }
    }

    /// Leaves `count` features as they are.
    pub fn identity(count: usize) -> Self {
        Self { means: vec![0.0; count], scales: vec![1.0; count] }
    }

    /// Sparse features stay sparse.
    pub fn transform(&self, features: &Features) -> Features {
        let length = features.rows();
        let maps = self.means.iter().zip(&self.scales);
        let maps = maps.map(|(&mean, &scale)| move |x: &f64| (x - mean) / scale);
        let columns = features.views().zip(maps);
        if !features.is_sparse() {
            let columns = columns.map(|(view, map)| view.parts(length).0.iter().map(map));
            return Features::dense(length, features.width(), columns);
        }
        let mut scaled = SparseBuilder::new(length);
        for (view, map) in columns {
            match view {
                // In a fuller column the rest may lie far out, where sums over it would cancel.
                FeatureView::Sparse { rows, values, rest } if 2 * rows.len() <= length => {
                    scaled.push(rows.iter().copied().zip(values.iter().map(map)), map(&rest));
                }
                _ => scaled.push(view.to_dense(length).iter().map(map).enumerate(), 0.0),
            }
        }
        scaled.finish()
    }

    /// Rewrites a linear score of standardized features as one of the original features.
    pub fn to_own_units(&self, weights: &[f64], intercept: f64) -> (Vec<f64>, f64) {
        let weights: Vec<f64> = weights.iter().zip(&self.scales).map(|(w, s)| w / s).collect();
        let shift: f64 = weights.iter().zip(&self.means).map(|(w, mean)| w * mean).sum();
        (weights, intercept - shift)
    }
}

/// Whether values that differ by `difference` from `value` are one number, computed in other ways.
pub(super) fn is_rounding(difference: f64, value: f64) -> bool {
    // A sum of some thousand terms gathers this much.
    const LAST_BITS: f64 = 256.0 * f64::EPSILON;
    difference.abs() <= LAST_BITS * value.abs()
}

/// `cells` are values and their weights, which add up to `total`.
fn mean_and_scale(cells: impl Iterator<Item = (f64, f64)> + Clone, total: f64) -> (f64, f64) {
    let first = cells.clone().next().map_or(0.0, |(x, _)| x);
    let (mut spread, mut sum) = (0.0, 0.0);
    for (x, weight) in cells.clone() {
        spread = if (x - first).abs() > spread { (x - first).abs() } else { spread };
        sum += weight * (x - first);
    }
    if spread == 0.0 {
        return (first, 1.0);
    }
    let mean = first + sum / total;
    // Dividing before squaring keeps very large and very small units in range.
    let squares: f64 = cells.map(|(x, weight)| weight * ((x - mean) / spread).powi(2)).sum();
    let scale = spread * (squares / total).sqrt();
    (mean, if is_rounding(scale, mean) { 1.0 } else { scale })
}
