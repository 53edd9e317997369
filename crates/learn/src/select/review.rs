//! Warnings about columns that fool the score.

use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binning::Binned;
use super::{Bins, SelectOptions};

const NAMES_SHOWN: usize = 6;
/// The share of the target's entropy past which one feature is suspect. A measurement's bins
/// blur even a close copy of it, so its share is lower.
const LEAK_OF_CLASSES: f64 = 0.95;
const LEAK_OF_MEASUREMENT: f64 = 0.7;

pub(super) fn columns(
    data: &Dataset,
    binned: &[Binned],
    information: &[f64],
    target_entropy: f64,
    options: &SelectOptions,
) -> Warnings {
    let names = data.feature_names();
    let having = |test: &dyn Fn(usize) -> bool| {
        (0..names.len()).filter(|&i| test(i)).map(|i| format!("'{}'", names[i])).collect()
    };
    let leak = if data.target().is_continuous() { LEAK_OF_MEASUREMENT } else { LEAK_OF_CLASSES };
    // With about a row to a bin, any column seems to tell everything.
    let leaks =
        |i: usize| information[i] >= leak * target_entropy && 2 * binned[i].levels <= data.rows();
    // The two levels of a yes-or-no column mirror each other by design.
    let unexpected = |&(a, b): &(usize, usize)| data.source_column(a) != data.source_column(b);
    let copies = copies(binned, 0..names.len()).filter(unexpected);
    let mut warnings: Warnings = [
        ("constant features tell nothing", having(&|i| binned[i].levels == 1)),
        (
            "features that look like row IDs score well without predicting anything",
            having(&|i| looks_like_id(&names[i], &data.column(i))),
        ),
        ("features that nearly determine the target may give it away", having(&leaks)),
        (
            "duplicate features group the rows alike, and the score may count both",
            copies.map(|(a, b)| format!("'{}' and '{}'", names[a], names[b])).collect(),
        ),
    ]
    .into_iter()
    .filter_map(|(fault, found)| {
        Some(message!("{fault}; consider ", parameter("ignore"), format!(": {}", list(found)?)))
    })
    .collect();
    let most_levels = binned.iter().map(|feature| feature.levels).max().unwrap_or(0);
    let unguarded = options.bins != Bins::Auto && !options.miller_madow;
    if unguarded && most_levels > 2 && most_levels.pow(2) > data.rows() {
        warnings.push(message!(
            format!(
                "{} rows are few for pairs of {most_levels} bins, so scores are inflated and \
             favour many-valued features; consider ",
                data.rows()
            ),
            setting("bins", "auto"),
            " or ",
            parameter("miller_madow")
        ));
    }
    warnings
}

/// The score is a sum over pairs, so it can pay for a feature that adds nothing to the others.
pub(super) fn chosen(names: &[String], binned: &[Binned], chosen: &[usize]) -> Option<String> {
    let constant = chosen.iter().filter(|&&i| binned[i].levels == 1);
    let idle = (constant.map(|&i| format!("'{}' is constant", names[i]))).chain(
        copies(binned, chosen.iter().copied())
            .map(|(a, b)| format!("'{}' repeats '{}'", names[b], names[a])),
    );
    Some(format!("some chosen features add nothing to the others: {}", list(idle.collect())?))
}

/// Each feature that groups the rows as an earlier one does, after that earlier one.
fn copies(
    binned: &[Binned],
    features: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (usize, usize)> {
    let mut first_with = FxHashMap::default();
    features.filter(|&i| binned[i].levels > 1).filter_map(move |i| {
        let first = *first_with.entry(&binned[i]).or_insert(i);
        (first != i).then_some((first, i))
    })
}

/// Distinct whole numbers that are sorted, nearly consecutive or called an ID. Plain counting is
/// left out, because reading the table already warns of it.
fn looks_like_id(name: &str, values: &[f64]) -> bool {
    let mut seen = FxHashSet::default();
    if values.len() < 10
        || values.is_sorted_by(|a, b| a + 1.0 == *b)
        || !values.iter().all(|value| value.fract() == 0.0 && seen.insert(value.to_bits()))
    {
        return false;
    }
    let spread = values.iter().map(|value| (value - values[0]).abs()).fold(0.0, f64::max);
    let named = name.to_lowercase().rsplit(|c: char| !c.is_alphabetic()).next() == Some("id");
    named || name.ends_with("Id") || values.is_sorted() || spread < 1.5 * values.len() as f64
}

fn list(mut items: Vec<String>) -> Option<String> {
    if items.len() > NAMES_SHOWN {
        let more = format!("and {} more", items.len() - NAMES_SHOWN);
        items.splice(NAMES_SHOWN.., [more]);
    }
    (!items.is_empty()).then(|| items.join(", "))
}
