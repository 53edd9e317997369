//! Held-out rows and folds that tell a model nothing about its test rows.
//!
//! A split moves whole units: the table's groups, or else each row with its copies. It shares each
//! class in proportion, unless the rows have an order, in which case it holds out the latest.

mod copies;
#[cfg(test)]
mod tests;
mod units;

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::random::stream;
use qgibbs_table::Dataset;
use rand::RngExt;
pub use units::Split;
use units::Units;

/// The training rows, and about the share `test_size` as test rows.
pub fn hold_out(data: &Dataset, test_size: f64, seed: u64) -> Result<(Dataset, Dataset)> {
    let (train, test) = hold_out_rows(data, test_size, seed)?;
    Ok(data.split_rows(&train, &test))
}

/// The same, as row numbers.
pub fn hold_out_rows(data: &Dataset, test_size: f64, seed: u64) -> Result<Split> {
    held_out(&Units::of(data), test_size, 1.0, seed)
}

/// `count` hold-outs. Ordered rows have only one latest part, so theirs end at evenly spaced
/// points in the later half of the table.
pub(crate) fn hold_outs(
    data: &Dataset,
    count: usize,
    test_size: f64,
    seed: u64,
) -> Result<Vec<Split>> {
    let units = Units::of(data);
    let split = |index: usize| {
        let end = 0.5 + 0.5 * (index + 1) as f64 / count as f64;
        held_out(&units, test_size, end, stream(seed, index as u64).random())
    };
    (0..count).map(split).collect()
}

/// `count` folds, or as many as the units allow. Ordered rows are cut into `count + 1` periods,
/// and each but the first is tested after training on those before it.
pub fn folds(data: &Dataset, count: usize, seed: u64) -> Result<Vec<Split>> {
    folded(&Units::of(data), count, seed)
}

fn held_out(units: &Units, test_size: f64, end: f64, seed: u64) -> Result<Split> {
    ensure!(
        test_size > 0.0 && test_size < 1.0,
        "the test size must lie between 0 and 1, not {test_size}"
    );
    let (train, test) = match units.is_ordered() {
        true => units.period(end * (1.0 - test_size), end),
        false => units.sample(test_size, seed),
    };
    ensure!(
        !test.is_empty() && !train.is_empty(),
        "a test size of {test_size} holds out {} of the {}",
        if test.is_empty() { "none" } else { "all" },
        units.describe()
    );
    Ok((train, test))
}

fn folded(units: &Units, count: usize, seed: u64) -> Result<Vec<Split>> {
    let count = count.min(units.count());
    let mut splits = if units.is_ordered() {
        let share = |periods: usize| periods as f64 / (count + 1) as f64;
        let mut splits: Vec<Split> =
            (1..=count).map(|fold| units.period(share(fold), share(fold + 1))).collect();
        // The earliest rows may all be of one class, from which nothing can be learnt.
        splits.retain(|(train, _)| units.is_varied(train));
        splits
    } else {
        units.folds(count, seed)
    };
    splits.retain(|(train, test)| !train.is_empty() && !test.is_empty());
    ensure!(!splits.is_empty(), "the {} cannot be cut into folds", units.describe());
    Ok(splits)
}
