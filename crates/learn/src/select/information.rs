//! Entropies from counts, and the mutual information that follows from them.
//!
//! With t(c) = c·log₂c, an entropy over N rows is log₂N − Σt(count)/N. Rows are sorted by class
//! first, so a joint count with the target is a count over one stretch of rows.

use std::f64::consts::LN_2;
use std::ops::Range;
use std::sync::OnceLock;

use multiversion::multiversion;
use ndarray::Array2;
use qgibbs_support::parallel;
use qgibbs_support::progress::{Progress, Tasks};
use rustc_hash::FxHashMap;

use super::binning::Binned;
use super::chance::{Evidence, Hypergeometric, Significance};
use super::options::Correction;

pub(super) struct InformationEstimator {
    /// The rows, class by class.
    order: Vec<usize>,
    /// Each class's stretch of `order`.
    classes: Vec<Range<usize>>,
    /// t(c) for each count.
    terms: Vec<f64>,
    /// Σt(count) over the classes.
    by_target: f64,
    /// For a cell of each size, the mean of Σt(count) over its classes if the target is shuffled.
    /// It depends on nothing else, so the exact correction costs a look-up for each cell.
    by_chance: Vec<OnceLock<f64>>,
    correction: Correction,
}

/// A feature in the estimator's order of rows.
struct Sorted {
    codes: Vec<u8>,
    /// The rows at each level.
    sizes: Vec<usize>,
    /// For a feature of at most two levels: its bits and how many are set, class by class.
    bits: Option<(Vec<u64>, Vec<u32>)>,
}

/// Sums over the cells into which one or two features sort the rows.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// Σt(count) and the counts above zero, for each class apart and for all together.
    by_class: (f64, u32),
    by_cell: (f64, u32),
    /// The mean of `by_class.0` if the target is shuffled.
    by_chance: f64,
}

/// What one feature tells of the target.
#[derive(Clone, Copy)]
pub(super) struct Single {
    /// I(X;Y), corrected.
    pub(super) information: f64,
    pub(super) evidence: Evidence,
    sums: Sums,
}

/// Counts by cell, within one class and over all of them. Both are zero between uses.
#[derive(Default)]
struct Counts {
    in_class: Vec<u32>,
    overall: Vec<u32>,
}

impl InformationEstimator {
    pub(super) fn new(target: &[usize], correction: Correction) -> Self {
        let mut order: Vec<usize> = (0..target.len()).collect();
        order.sort_by_key(|&row| target[row]);
        let mut end = 0;
        let stretch = |rows: &[usize]| {
            end += rows.len();
            end - rows.len()..end
        };
        let classes: Vec<_> =
            order.chunk_by(|&a, &b| target[a] == target[b]).map(stretch).collect();
        let term = |count: usize| count as f64 * (count as f64).log2();
        let terms: Vec<f64> = [0.0].into_iter().chain((1..=target.len()).map(term)).collect();
        let by_target = classes.iter().map(|class| terms[class.len()]).sum();
        let by_chance = vec![OnceLock::new(); terms.len()];
        Self { order, classes, terms, by_target, by_chance, correction }
    }

    pub(super) fn target_entropy(&self) -> f64 {
        let rows = self.order.len();
        (self.terms[rows] - self.by_target) / rows as f64
            + self.miller_madow(self.classes.len() as f64 - 1.0)
    }

    pub(super) fn singles(&self, features: &[&Binned]) -> Vec<Single> {
        let single = |feature: &&Binned| {
            let cell = |row: usize| usize::from(feature.codes[self.order[row]]);
            let sums = self.after(&mut Counts::default(), feature.levels, cell);
            Single { information: self.information(sums), evidence: self.evidence(sums), sums }
        };
        parallel::map(features, single)
    }

    /// Below the diagonal I(Xᵢ,Xⱼ;Y), or I(Xᵢ;Xⱼ) if `shared`. Then, for each feature that is not
    /// `informative` alone, the others beside which it tells more than chance.
    pub(super) fn pairs(
        &self,
        features: &[(&Binned, Single)],
        informative: &[bool],
        shared: bool,
        progress: &dyn Progress,
    ) -> (Array2<f64>, Vec<Vec<usize>>) {
        let size = features.len();
        let test = Significance::new((size * (size - 1)) as f64);
        let sorted = parallel::map(features, |it| self.sort(it.0));
        let tally = Tasks::new(size, "measuring pairs", progress);
        let mut entries = vec![0.0; size * size];
        let fill = |(i, row): (usize, &mut [f64])| {
            let counts = &mut Counts::default();
            let (mut helped, mut means) = (Vec::new(), FxHashMap::default());
            for j in (0..i).take_while(|_| !progress.interrupted()) {
                let both = self.after_pair(counts, &sorted[i], &sorted[j]);
                row[j] = if shared {
                    let chance = self.overlap_by_chance(&sorted[i], &sorted[j], &mut means);
                    self.shared(features[i].1.sums, features[j].1.sums, both, chance)
                } else {
                    self.information(both)
                };
                for (feature, known) in [(i, j), (j, i)] {
                    let added = self.evidence(both).beyond(features[known].1.evidence);
                    if !informative[feature] && test.passes(added) {
                        helped.push((feature, known));
                    }
                }
            }
            tally.advance();
            helped
        };
        let helped = parallel::map(entries.chunks_mut(size).enumerate(), fill);
        let mut partners = vec![Vec::new(); size];
        helped.into_iter().flatten().for_each(|(feature, known)| partners[feature].push(known));
        (Array2::from_shape_vec([size; 2], entries).expect("the size is its own"), partners)
    }

    /// Rounding must not make a feature that says nothing look as if it said a little. Only a
    /// correction takes information below zero.
    pub(super) fn rounded(&self, bits: f64) -> f64 {
        let is_noise = bits.abs() < 1e-13 || bits < 0.0 && self.correction == Correction::None;
        if is_noise { 0.0 } else { bits }
    }

    fn evidence(&self, sums: Sums) -> Evidence {
        let entropy = self.terms[self.order.len()] - self.by_target;
        let told = |by_class: f64| entropy - (sums.by_cell.0 - by_class);
        Evidence { observed: told(sums.by_class.0), expected: told(sums.by_chance) }
    }

    /// What the cells tell of the target.
    fn information(&self, sums: Sums) -> f64 {
        if self.correction == Correction::Shuffled {
            return self.rounded((sums.by_class.0 - sums.by_chance) / self.order.len() as f64);
        }
        let cells = f64::from(sums.by_cell.1) - f64::from(sums.by_class.1);
        let correction = self.miller_madow(cells + self.classes.len() as f64 - 1.0);
        let rows = self.order.len();
        let entropy = (self.terms[rows] - self.by_target) / rows as f64;
        self.rounded(entropy - (sums.by_cell.0 - sums.by_class.0) / rows as f64 + correction)
    }

    /// I(Xᵢ;Xⱼ), given the mean of `both.by_cell.0` under shuffling if that is the correction.
    fn shared(&self, first: Sums, second: Sums, both: Sums, by_chance: Option<f64>) -> f64 {
        let (rows, [first, second, both]) =
            (self.order.len(), [first, second, both].map(|it| it.by_cell));
        let unrelated = by_chance.unwrap_or(first.0 + second.0 - self.terms[rows]);
        let cells = f64::from(first.1 + second.1) - f64::from(both.1) - 1.0;
        self.rounded((both.0 - unrelated) / rows as f64 + self.miller_madow(cells))
    }

    /// `means` holds `first`'s sums for the sizes of a level that were met before.
    fn overlap_by_chance(
        &self,
        first: &Sorted,
        second: &Sorted,
        means: &mut FxHashMap<usize, f64>,
    ) -> Option<f64> {
        let rows = self.order.len();
        let of_level = |&drawn: &usize| {
            let mean = |&marked| Hypergeometric { rows, marked, drawn }.quick_mean(&self.terms);
            *means.entry(drawn).or_insert_with(|| first.sizes.iter().map(mean).sum())
        };
        (self.correction == Correction::Shuffled).then(|| second.sizes.iter().map(of_level).sum())
    }

    /// What Miller and Madow add to an entropy for so many filled `cells`, if they are asked.
    fn miller_madow(&self, cells: f64) -> f64 {
        match self.correction {
            Correction::MillerMadow => cells / (2.0 * LN_2 * self.order.len() as f64),
            _ => 0.0,
        }
    }

    /// Adds one class's `count` in a cell to `sums`.
    #[inline(always)]
    fn add_part(&self, sums: &mut Sums, count: usize) {
        sums.by_class.0 += self.terms[count];
        sums.by_class.1 += u32::from(count > 0);
    }

    /// Adds a cell of `count` rows to `sums`.
    #[inline(always)]
    fn add_cell(&self, sums: &mut Sums, count: usize) {
        sums.by_cell.0 += self.terms[count];
        sums.by_cell.1 += u32::from(count > 0);
        sums.by_chance += self.by_chance[count].get_or_init(|| {
            let (rows, drawn) = (self.order.len(), count);
            let marked = self.classes.iter().map(Range::len);
            marked.map(|marked| Hypergeometric { rows, marked, drawn }.mean(&self.terms)).sum()
        });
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
        let mut sizes = vec![0; feature.levels];
        codes.iter().for_each(|&code| sizes[usize::from(code)] += 1);
        Sorted { codes, sizes, bits }
    }

    fn after_pair(&self, counts: &mut Counts, first: &Sorted, second: &Sorted) -> Sums {
        if let (Some(first), Some(second)) = (&first.bits, &second.bits) {
            return after_bits(self, first, second);
        }
        let (high, low, levels) = (&first.codes[..], &second.codes[..], second.sizes.len());
        let cell = |row: usize| usize::from(high[row]) * levels + usize::from(low[row]);
        self.after(counts, first.sizes.len() * levels, cell)
    }

    /// The sums once each row's `cell` is known.
    fn after(&self, counts: &mut Counts, cells: usize, cell: impl Fn(usize) -> usize) -> Sums {
        let Counts { in_class, overall } = counts;
        if in_class.len() < cells {
            in_class.resize(cells, 0);
            overall.resize(cells, 0);
        }
        let mut sums = Sums::default();
        for rows in &self.classes {
            rows.clone().for_each(|row| in_class[cell(row)] += 1);
            visit_filled(rows.clone(), cells, &cell, |cell| {
                let count = std::mem::take(&mut in_class[cell]);
                overall[cell] += count;
                self.add_part(&mut sums, count as usize);
            });
        }
        visit_filled(0..self.order.len(), cells, &cell, |cell| {
            self.add_cell(&mut sums, std::mem::take(&mut overall[cell]) as usize);
        });
        sums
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
) -> Sums {
    let (mut sums, mut overall, mut start) = (Sums::default(), [0; 4], 0);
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
            estimator.add_part(&mut sums, count);
            overall[cell] += count;
        }
        start = end;
    }
    overall.into_iter().for_each(|count| estimator.add_cell(&mut sums, count));
    sums
}
