//! Sums over dense and sparse columns. The lanes are explicit, so every CPU rounds alike.

use multiversion::multiversion;
use qgibbs_table::FeatureView;

pub(super) const LANES: usize = 8;

/// The largest magnitude.
pub(super) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn add_multiple(sums: &mut [f64], factor: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Four columns in one pass over `sums`, rounded as if they were added in turn.
#[multiversion(targets("x86_64+avx2"))]
fn add_four(sums: &mut [f64], terms: &[(f64, &[f64]); 4]) {
    let [(a, first), (b, second), (c, third), (d, fourth)] = *terms;
    let columns = first.iter().zip(second).zip(third).zip(fourth);
    for (sum, (((w, x), y), z)) in sums.iter_mut().zip(columns) {
        *sum = *sum + a * w + b * x + c * y + d * z;
    }
}

/// Adds each column, times its factor, to `sums`.
pub(super) fn add_columns<'a>(
    sums: &mut [f64],
    terms: impl Iterator<Item = (f64, FeatureView<'a>)>,
) {
    let (mut dense, mut shift) = (Vec::new(), 0.0);
    for (factor, column) in terms.filter(|&(factor, _)| factor != 0.0) {
        match column {
            FeatureView::Dense(values) => dense.push((factor, values)),
            FeatureView::Sparse { rows, values, rest } => {
                shift += factor * rest;
                rows.iter().zip(values).for_each(|(&row, x)| sums[row] += factor * (x - rest));
            }
        }
    }
    let (fours, others) = dense.as_chunks::<4>();
    fours.iter().for_each(|four| add_four(sums, four));
    others.iter().for_each(|&(factor, values)| add_multiple(sums, factor, values));
    if shift != 0.0 {
        sums.iter_mut().for_each(|sum| *sum += shift);
    }
}

/// A factor for each row, few of which need be set, in the forms that both kinds of column take.
#[derive(Clone, Debug)]
pub(super) struct RowFactors {
    all: Vec<f64>,
    set: Vec<(usize, f64)>,
    total: f64,
}

impl RowFactors {
    pub(super) fn new(rows: usize) -> Self {
        Self { all: vec![0.0; rows], set: Vec::new(), total: 0.0 }
    }

    /// Replaces the factors; each row comes at most once.
    pub(super) fn assign(&mut self, factors: impl Iterator<Item = (usize, f64)>) {
        self.set.drain(..).for_each(|(row, _)| self.all[row] = 0.0);
        self.set.extend(factors.filter(|&(_, factor)| factor != 0.0));
        self.set.iter().for_each(|&(row, factor)| self.all[row] = factor);
        self.total = self.set.iter().map(|(_, factor)| factor).sum();
    }

    pub(super) fn len(&self) -> usize {
        self.set.len()
    }

    /// The product with `column`, by the quickest route.
    pub(super) fn dot(&self, column: FeatureView) -> f64 {
        match column {
            FeatureView::Dense(values) if 6 * self.set.len() > values.len() => {
                dot(values, &self.all)
            }
            _ => self.dot_in_order(column),
        }
    }

    /// The product with `column`, added up row after row.
    pub(super) fn dot_in_order(&self, column: FeatureView) -> f64 {
        match column {
            FeatureView::Dense(values) => {
                self.set.iter().fold(0.0, |sum, &(row, factor)| sum + factor * values[row])
            }
            FeatureView::Sparse { rows, values, rest } => {
                let cells = rows.iter().zip(values);
                cells.fold(rest * self.total, |sum, (&row, x)| sum + self.all[row] * (x - rest))
            }
        }
    }
}
