//! What a selection chooses among: a table's features, or its whole columns.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

use qgibbs_table::Dataset;
use rustc_hash::FxHashMap;

use super::binning::{Binned, Binner, MAX_BINS};
use qgibbs_support::parallel;

pub(super) struct Variable {
    pub(super) name: String,
    /// Its places among the table's features.
    pub(super) features: Range<usize>,
    pub(super) binned: Binned,
    /// The earliest variable of which this is a copy, a complement or a rescaling.
    pub(super) copy_of: Option<usize>,
}

pub(super) fn variables(data: &Dataset, binner: &Binner, whole_columns: bool) -> Vec<Variable> {
    let features: Vec<usize> = (0..data.feature_names().len()).collect();
    let together =
        |&a: &usize, &b: &usize| whole_columns && data.source_column(a) == data.source_column(b);
    let (mut variables, keys): (Vec<Variable>, Vec<u64>) =
        parallel::map(features.chunk_by(together), |part| {
            let (first, features) = (part[0], part[0]..part[0] + part.len());
            let (binned, key) = match part.len() {
                1 => measurement(&data.column(first), binner),
                _ => keyed(levels(data, features.clone())),
            };
            let name = if whole_columns {
                data.source_column(first)
            } else {
                &data.feature_names()[first]
            };
            (Variable { name: name.into(), features, binned, copy_of: None }, key)
        })
        .into_iter()
        .unzip();
    let mut first_with = FxHashMap::default();
    for (index, (variable, key)) in variables.iter_mut().zip(keys).enumerate() {
        variable.copy_of = Some(*first_with.entry(key).or_insert(index)).filter(|&it| it != index);
    }
    variables
}

/// A column's bins, and a key that its copies share. Two measurements may fall into the same few
/// bins and still differ, so those are copies only if they sort the rows alike or in reverse.
fn measurement(column: &[f64], binner: &Binner) -> (Binned, u64) {
    if let Some(binned) = binner.keep_apart(column) {
        return keyed(binned);
    }
    let mut sorted: Vec<(f64, usize)> = column.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut count) = (vec![0; column.len()], 0_usize);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        tied.iter().for_each(|&(_, row)| ranks[row] = count);
        count += 1;
    }
    let reversed: Vec<usize> = ranks.iter().map(|rank| count - 1 - rank).collect();
    let sorted: Vec<f64> = sorted.into_iter().map(|cell| cell.0).collect();
    (binner.cut(column, &sorted), key(&ranks.min(reversed)))
}

/// The level of each row among the one-hot `features`. The rarest share the last code.
fn levels(data: &Dataset, features: Range<usize>) -> Binned {
    let rows_of = |feature| {
        let column = data.column(feature);
        (0..column.len()).filter(|&row| column[row] != 0.0).collect::<Vec<_>>()
    };
    let mut levels: Vec<Vec<usize>> = features.map(rows_of).collect();
    levels.sort_by_key(|rows| Reverse(rows.len()));
    let mut codes = vec![MAX_BINS - 1; data.rows()];
    for (code, rows) in levels.iter().enumerate().take(MAX_BINS - 1) {
        rows.iter().for_each(|&row| codes[row] = code);
    }
    Binned::new(codes.into_iter())
}

fn keyed(binned: Binned) -> (Binned, u64) {
    let key = key(&binned);
    (binned, key)
}

fn key(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
