//! Equal rows, and whether chance explains them.
//!
//! A row that was entered twice leaks its label across a split. In a table of a few yes-or-no
//! columns rows repeat of themselves, as new rows will too, and keeping those together would
//! test a model only on combinations that it never saw.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use qgibbs_table::{Dataset, FeatureView};
use rustc_hash::FxHashMap;

/// Equal rows that are more than this share of the table are a kind of row, and no copies.
const COMMON_SHARE: f64 = 0.1;
/// Related columns make a combination up to about this much commoner than independent ones would.
const RELATED_COLUMNS: f64 = 4.0;

/// For each row, the first row of which it is a copy, or itself. Equal rows are no copies if
/// independent columns would give their values at least `by_chance` times.
pub(super) fn originals(data: &Dataset, by_chance: f64) -> Vec<usize> {
    let rows = data.rows();
    let mut hashes = vec![0_u64; rows];
    for feature in 0..data.features().width() {
        visit_cells(data, feature, |row, hash| hashes[row] = hashes[row].wrapping_add(hash));
    }
    let (mut first_with, mut counts) = (FxHashMap::default(), vec![0.0; rows]);
    let firsts: Vec<usize> =
        (0..rows).map(|row| *first_with.entry(hashes[row]).or_insert(row)).collect();
    if first_with.len() == rows {
        return firsts;
    }
    firsts.iter().for_each(|&first| counts[first] += 1.0);
    let expected = expected_counts(data);
    let original = |(row, first): (usize, usize)| {
        let (count, expected) = (counts[first], expected[first]);
        let explained = expected >= by_chance && count <= RELATED_COLUMNS * expected.max(1.0);
        if explained || count > COMMON_SHARE * rows as f64 { row } else { first }
    };
    firsts.into_iter().enumerate().map(original).collect()
}

/// How often each row would occur if the table's columns were independent.
fn expected_counts(data: &Dataset) -> Vec<f64> {
    let rows = data.rows();
    let log_share = |count: usize| (count as f64 / rows as f64).ln();
    // Each row starts as blank in every column, so that a sparse table costs only its cells.
    let (mut blank_row, mut beyond_blank) = (0.0, vec![0.0; rows]);
    let features: Vec<usize> = (0..data.features().width()).collect();
    for column in features.chunk_by(|&a, &b| data.source_column(a) == data.source_column(b)) {
        let (mut cells, mut counts) = (Vec::new(), FxHashMap::default());
        for &feature in column {
            visit_cells(data, feature, |row, hash| cells.push((row, hash)));
        }
        cells.iter().for_each(|cell| *counts.entry(cell.1).or_insert(0) += 1);
        let blank = log_share(rows.saturating_sub(cells.len()).max(1));
        blank_row += blank;
        cells.iter().for_each(|(row, hash)| beyond_blank[*row] += log_share(counts[hash]) - blank);
    }
    beyond_blank.iter().map(|log| rows as f64 * (blank_row + log).exp()).collect()
}

/// Visits each row in which `feature` is not blank, with a hash of the feature and its value.
fn visit_cells(data: &Dataset, feature: usize, mut visit: impl FnMut(usize, u64)) {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut cell = |row, value: f64| visit(row, hasher.hash_one((feature, value.to_bits())));
    match data.features().view(feature) {
        FeatureView::Dense(values) => {
            values.iter().enumerate().filter(|it| *it.1 != 0.0).for_each(|(row, &x)| cell(row, x));
        }
        FeatureView::Sparse { rows, values, .. } => {
            rows.iter().zip(values).for_each(|(&row, &x)| cell(row, x));
        }
    }
}
