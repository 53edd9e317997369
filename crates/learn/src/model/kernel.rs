//! Kernels, evaluated from one point to many at once.

use multiversion::multiversion;
use qgibbs_table::{Features, Standardizer};
use serde::{Deserialize, Serialize};

use super::Scorer;
use qgibbs_support::parallel;

const LANES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Kernel {
    /// x·y
    Linear,
    /// (γ x·y + coef0)^degree
    Poly { gamma: f64, degree: u8, coef0: f64 },
    /// exp(−γ‖x − y‖²)
    Rbf { gamma: f64 },
}

impl Kernel {
    /// `sum` is the squared distance for RBF, and else the dot product.
    fn of_sum(self, sum: f64) -> f64 {
        match self {
            Self::Linear => sum,
            Self::Poly { gamma, degree, coef0 } => (gamma * sum + coef0).powi(degree.into()),
            Self::Rbf { gamma } => (-gamma * sum).exp(),
        }
    }

    fn is_radial(self) -> bool {
        matches!(self, Self::Rbf { .. })
    }

    pub(crate) fn with_itself(self, point: &[f64]) -> f64 {
        self.of_sum(if self.is_radial() { 0.0 } else { point.iter().map(|x| x * x).sum() })
    }

    /// The kernel from `point` to the `points` from `start` on, as many as fit `values`.
    pub fn row(self, point: &[f64], points: &Points, start: usize, values: &mut [f64]) {
        let (mut next, mut values) = (start, values);
        while !values.is_empty() {
            let panel = &points.panels[next / LANES * points.width..][..points.width];
            let sums = panel_sums(point, panel, self.is_radial());
            let sums = &sums[next % LANES..];
            let (filled, rest) = values.split_at_mut(sums.len().min(values.len()));
            filled.iter_mut().zip(sums).for_each(|(value, &sum)| *value = self.of_sum(sum));
            (next, values) = (next + filled.len(), rest);
        }
    }
}

#[multiversion(targets = "simd")]
fn panel_sums(point: &[f64], panel: &[[f64; LANES]], radial: bool) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    if radial {
        for (x, others) in point.iter().zip(panel) {
            for lane in 0..LANES {
                sums[lane] += (x - others[lane]) * (x - others[lane]);
            }
        }
    } else {
        for (x, others) in point.iter().zip(panel) {
            for lane in 0..LANES {
                sums[lane] += x * others[lane];
            }
        }
    }
    sums
}

/// Points in panels of sixteen, feature by feature, so that one pass serves sixteen of them.
pub struct Points {
    panels: Vec<[f64; LANES]>,
    width: usize,
}

impl Points {
    pub fn new(width: usize, points: impl ExactSizeIterator<Item = impl AsRef<[f64]>>) -> Self {
        let mut panels = vec![[0.0; LANES]; points.len().div_ceil(LANES) * width];
        for (index, point) in points.enumerate() {
            let panel = &mut panels[index / LANES * width..];
            panel.iter_mut().zip(point.as_ref()).for_each(|(lanes, &x)| lanes[index % LANES] = x);
        }
        Self { panels, width }
    }

    pub fn get(&self, index: usize) -> Vec<f64> {
        let panel = &self.panels[index / LANES * self.width..][..self.width];
        panel.iter().map(|lanes| lanes[index % LANES]).collect()
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        let place = |index: usize| index / LANES * self.width * LANES + index % LANES;
        let (a, b, values) = (place(a), place(b), self.panels.as_flattened_mut());
        (0..self.width).for_each(|feature| values.swap(a + feature * LANES, b + feature * LANES));
    }
}

/// Scorers whose inputs are the kernel's values at the support vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelMachine {
    pub kernel: Kernel,
    pub standardizer: Standardizer,
    /// Standardized.
    pub support_vectors: Vec<Vec<f64>>,
    pub scorers: Vec<Scorer>,
}

impl KernelMachine {
    /// Applies `decide` to each row's scores.
    pub(super) fn map_scores<T: Send>(
        &self,
        features: &Features,
        decide: impl Fn(&[f64]) -> T + Sync,
    ) -> Vec<T> {
        let features = self.standardizer.transform(features);
        let vectors = Points::new(features.width(), self.support_vectors.iter());
        let score = |row| {
            let mut values = vec![0.0; self.support_vectors.len()];
            self.kernel.row(&features.row(row), &vectors, 0, &mut values);
            decide(
                &self.scorers.iter().map(|s| s.score(|vector| values[vector])).collect::<Vec<_>>(),
            )
        };
        parallel::map(0..features.rows(), score)
    }

    pub(super) fn has_width(&self, features: usize) -> bool {
        let Standardizer { means, scales } = &self.standardizer;
        self.support_vectors.iter().chain([means, scales]).all(|row| row.len() == features)
            && scales.iter().all(|&scale| scale > 0.0)
    }
}
