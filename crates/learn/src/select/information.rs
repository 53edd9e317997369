//! Entropies from counts, and the mutual information that follows from them.
//!
//! With t(c) = c·log₂c, an entropy over N rows is log₂N − Σt(count)/N. Rows are sorted by class
//! first, so a joint count with the target is a count over one stretch of rows.

use std::f64::consts::LN_2;
use std::ops::Range;

use multiversion::multiversion;
use ndarray::Array2;
use qgibbs_support::progress::{Progress, Tasks};
use rayon::prelude::*;

use super::Criterion;
use super::binning::Binned;

pub(super) struct InformationEstimator {
    /// The rows, class by class.
    order: Vec<usize>,
    /// Each class's stretch of `order`.
    classes: Vec<Range<usize>>,
    /// t(c) for each count. Miller and Madow's correction is a constant off every filled cell.
    terms: Vec<f64>,
    /// The least that information can be: only the correction takes it below zero.
    floor: f64,
}

/// A feature in the estimator's order of rows.
struct Sorted {
    codes: Vec<u8>,
    levels: usize,
    /// For a feature of at most two levels: its bits and how many are set, class by class.
    bits: Option<(Vec<u64>, Vec<u32>)>,
}

/// What is left to learn of the target once some features are known, and their own entropy.
#[derive(Clone, Copy)]
struct Entropies {
    remaining: f64,
    own: f64,
}

/// Counts by cell, within one class and over all of them. Both are zero between uses.
#[derive(Default)]
struct Counts {
    in_class: Vec<u32>,
    overall: Vec<u32>,
}

impl InformationEstimator {
    pub(super) fn new(target: &[usize], miller_madow: bool) -> Self {
        let mut order: Vec<usize> = (0..target.len()).collect();
        order.sort_by_key(|&row| target[row]);
        let mut end = 0;
        let stretch = |rows: &[usize]| {
            end += rows.len();
            end - rows.len()..end
        };
        let classes = order.chunk_by(|&a, &b| target[a] == target[b]).map(stretch).collect();
        let (correction, floor) = if miller_madow { (0.5 / LN_2, f64::MIN) } else { (0.0, 0.0) };
        let term = |count: usize| count as f64 * (count as f64).log2() - correction;
        let terms = [0.0].into_iter().chain((1..=target.len()).map(term)).collect();
        Self { order, classes, terms, floor }
    }

    pub(super) fn target_entropy(&self) -> f64 {
        let rows = self.order.len();
        let by_class: f64 = self.classes.iter().map(|class| self.terms[class.len()]).sum();
        (self.terms[rows] - by_class) / rows as f64
    }

    /// I(X;Y) for each feature.
    pub(super) fn with_target(&self, features: &[Binned]) -> Vec<f64> {
        let entropy = self.target_entropy();
        let information = |counts: &mut Counts, feature: &Binned| {
            self.rounded(entropy - self.after_one(counts, feature).remaining)
        };
        features.par_iter().map_init(Counts::default, information).collect()
    }

    /// What `criterion` gives each pair of features.
    pub(super) fn pairs(
        &self,
        features: &[&Binned],
        criterion: Criterion,
        progress: &dyn Progress,
    ) -> Array2<f64> {
        let size = features.len();
        let prepare =
            |counts: &mut Counts, it: &&Binned| (self.sort(it), self.after_one(counts, it));
        let (sorted, singles): (Vec<Sorted>, Vec<Entropies>) =
            features.par_iter().map_init(Counts::default, prepare).unzip();
        let (entropy, tally) =
            (self.target_entropy(), Tasks::new(size, "measuring pairs", progress));
        let alone: Vec<f64> =
            singles.iter().map(|it| self.rounded(entropy - it.remaining)).collect();
        let mut entries = vec![0.0; size * size];
        let fill = |counts: &mut Counts, (i, row): (usize, &mut [f64])| {
            for j in (0..i).take_while(|_| !progress.interrupted()) {
                let both = self.after_pair(counts, &sorted[i], &sorted[j]);
                let together = entropy - both.remaining;
                row[j] = match criterion {
                    // By the chain rule, I(Xⱼ;Y|Xᵢ) = I(Xᵢ,Xⱼ;Y) − I(Xᵢ;Y).
                    Criterion::Miqubo | Criterion::Mi => {
                        self.rounded(2.0 * together - alone[i] - alone[j])
                    }
                    Criterion::Jmi => self.rounded(together),
                    Criterion::Mrmr => {
                        let shared = self.rounded(singles[i].own + singles[j].own - both.own);
                        alone[i] + alone[j] - shared
                    }
                };
            }
            tally.advance();
        };
        entries.par_chunks_mut(size).enumerate().for_each_init(Counts::default, fill);
        let mut matrix = Array2::from_shape_vec([size; 2], entries).expect("the size is its own");
        for i in 0..size {
            for j in 0..i {
                matrix[[j, i]] = matrix[[i, j]];
            }
        }
        matrix
    }

    /// Rounding must not make a feature that says nothing look as if it said a little.
    fn rounded(&self, bits: f64) -> f64 {
        if bits.abs() < 1e-13 { 0.0 } else { bits.max(self.floor) }
    }

    fn sort(&self, feature: &Binned) -> Sorted {
        let codes: Vec<u8> = self.order.iter().map(|&row| feature.codes[row]).collect();
        let bits = (feature.levels <= 2).then(|| {
            let word =
                |codes: &[u8]| codes.iter().fold(0, |word, &code| word << 1 | u64::from(code));
            let classes = self.classes.iter().map(|class| &codes[class.clone()]);
            let ones = |class: &[u8]| class.iter().map(|&code| u32::from(code)).sum();
            let words = classes.clone().flat_map(|class| class.chunks(64).map(word));
            (words.collect(), classes.map(ones).collect())
        });
        Sorted { codes, levels: feature.levels, bits }
    }

    fn after_one(&self, counts: &mut Counts, feature: &Binned) -> Entropies {
        self.after(counts, feature.levels, |row| usize::from(feature.codes[self.order[row]]))
    }

    fn after_pair(&self, counts: &mut Counts, first: &Sorted, second: &Sorted) -> Entropies {
        if let (Some(first), Some(second)) = (&first.bits, &second.bits) {
            return after_bits(self, first, second);
        }
        let (high, low, levels) = (&first.codes[..], &second.codes[..], second.levels);
        let cell = |row: usize| usize::from(high[row]) * levels + usize::from(low[row]);
        self.after(counts, first.levels * levels, cell)
    }

    /// The entropies once each row's `cell` is known.
    fn after(&self, counts: &mut Counts, cells: usize, cell: impl Fn(usize) -> usize) -> Entropies {
        let Counts { in_class, overall } = counts;
        if in_class.len() < cells {
            in_class.resize(cells, 0);
            overall.resize(cells, 0);
        }
        let (mut by_class, mut by_cell) = (0.0, 0.0);
        for rows in &self.classes {
            rows.clone().for_each(|row| in_class[cell(row)] += 1);
            visit_filled(rows.clone(), cells, &cell, |cell| {
                let count = std::mem::take(&mut in_class[cell]);
                overall[cell] += count;
                by_class += self.terms[count as usize];
            });
        }
        visit_filled(0..self.order.len(), cells, &cell, |cell| {
            by_cell += self.terms[std::mem::take(&mut overall[cell]) as usize];
        });
        self.entropies(by_class, by_cell)
    }

    /// From Σt(count) over the cells of each class, and over the cells of all rows.
    #[inline]
    fn entropies(&self, by_class: f64, by_cell: f64) -> Entropies {
        let rows = self.order.len();
        Entropies {
            remaining: (by_cell - by_class) / rows as f64,
            own: (self.terms[rows] - by_cell) / rows as f64,
        }
    }
}

/// Visits every cell that `rows` fill at least once, by way of the rows or the cells: the fewer.
#[inline(always)]
fn visit_filled(
    rows: Range<usize>,
    cells: usize,
    cell: impl Fn(usize) -> usize,
    visit: impl FnMut(usize),
) {
    if rows.len() < cells { rows.map(cell).for_each(visit) } else { (0..cells).for_each(visit) }
}

/// For two binary features, one count of common bits gives a class's four cells.
#[multiversion(targets = "simd")]
fn after_bits(
    estimator: &InformationEstimator,
    first: &(Vec<u64>, Vec<u32>),
    second: &(Vec<u64>, Vec<u32>),
) -> Entropies {
    let (mut by_class, mut overall, mut start) = (0.0, [0; 4], 0);
    for (class, rows) in estimator.classes.iter().enumerate() {
        let end = start + rows.len().div_ceil(64);
        let mut both = 0;
        for (a, b) in first.0[start..end].iter().zip(&second.0[start..end]) {
            both += (a & b).count_ones() as usize;
        }
        let (a, b) = (first.1[class] as usize, second.1[class] as usize);
        for (cell, count) in
            [both, a - both, b - both, rows.len() + both - a - b].into_iter().enumerate()
        {
            by_class += estimator.terms[count];
            overall[cell] += count;
        }
        start = end;
    }
    estimator.entropies(by_class, overall.iter().map(|&count| estimator.terms[count]).sum())
}
