//! Warnings about a table that can be read but may not be what the user thinks.

use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter};
use rustc_hash::FxHashMap;

use super::encoding::{Kind, Source};
use super::identifiers::FEW_ROWS;
use super::labels::{fold, loose_key};
use super::values::Values;
use super::wording::{counted, listed, quoted};
use super::{Table, numbers};

/// Adds the first few of `notes`, so that a wide table cannot flood the terminal.
pub(super) fn add_capped(warnings: &mut Warnings, notes: impl IntoIterator<Item: Into<Message>>) {
    let mut notes = notes.into_iter().map(Into::into);
    warnings.extend(notes.by_ref().take(8));
    match notes.count() {
        0 => {}
        more => warnings.push(format!("and {} of these kinds", counted(more, "more warning"))),
    }
}

/// Gathers the columns with gaps into one warning for each treatment.
#[derive(Default)]
pub(super) struct Gaps {
    filled: Vec<String>,
    without_level: Vec<String>,
}

impl Gaps {
    pub(super) fn add(&mut self, source: &Source, count: usize) {
        let list = match source.kind {
            Kind::Median(_) => &mut self.filled,
            Kind::Levels(_) => &mut self.without_level,
        };
        if count > 0 {
            list.push(format!("{} ({})", quoted(&source.name), counted(count, "row")));
        }
    }

    pub(super) fn report(self, warnings: &mut Warnings) {
        for (columns, treatment) in [
            (self.filled, "take the column's median in training"),
            (self.without_level, "count as none of the column's categories"),
        ] {
            if !columns.is_empty() {
                let columns = listed(columns.into_iter());
                warnings.push(format!("empty or missing cells {treatment}: {columns}"));
            }
        }
    }
}

/// Warnings of the cells among `values` that are words or bounds.
pub(super) fn odd_cells(table: &Table, column: usize, values: &Values) -> Vec<Message> {
    let describe = |rows: &[usize], fault: &str, treatment: &str| {
        let &first = rows.first()?;
        let more = if rows.len() > 1 {
            format!(" (and {} below it)", counted(rows.len() - 1, "more cell"))
        } else {
            String::new()
        };
        let (place, cell) =
            (table.place(column, first), quoted(&table.columns[column].cell(first)));
        Some(message!("{place}: {cell} is {fault}{more}; such a cell {treatment}"))
    };
    let unlike = format!("not a {} like the rest", values.scale);
    let strays =
        describe(&values.strays, &unlike, "counts as missing and takes the column's median");
    strays
        .into_iter()
        .chain(describe(&values.censored, "only a bound", "is read as that bound"))
        .collect()
}

/// A column that may only number the rows predicts the target whenever the table is sorted by it.
pub(super) fn row_counter(name: &str, values: &[f64]) -> Option<Message> {
    let rises = values.len() >= FEW_ROWS && values.is_sorted_by(|a, b| a < b && b.fract() == 0.0);
    rises.then(|| {
        message!(
            "column '{name}' rises in every row; pass ",
            parameter("ignore"),
            " '{name}' if it only counts the rows"
        )
    })
}

/// Labels that differ only in case, zeros, spacing or a stray mark are usually one label, typed twice.
pub(super) fn near_twins(name: &str, labels: &[String]) -> Option<String> {
    let mut seen = FxHashMap::default();
    let key = |label: &str| {
        let bare = label
            .trim_end_matches(['.', ',', ';', ':', '!', '*', '\'', '"'])
            .trim_start_matches(['\'', '"']);
        let folded = fold(&loose_key(if bare.is_empty() { label } else { bare }));
        // A dash beside a digit or at an end is a sign, as in the blood group A-.
        let is_words = !folded.contains(char::is_numeric) && !folded.ends_with('-');
        folded.replace(|c| is_words && (c == ' ' || c == '-'), "")
    };
    let (a, b) = labels.iter().find_map(|label| Some((seen.insert(key(label), label)?, label)))?;
    Some(format!(
        "column '{name}' has both {} and {}, which count as different",
        quoted(a),
        quoted(b)
    ))
}

/// Measurements with a unit, or with many slips, must not pass for categories unremarked.
pub(super) fn numbers_with_words(name: &str, labels: &[String]) -> Option<String> {
    let is_number = |text: &str| numbers::read(text.trim()) != [None; 2];
    let numeric = |label: &&String| {
        let label = label.trim_end_matches(|c: char| !c.is_numeric());
        // A short unit may also come first, as in `usd 12`; a code such as `c020` has no gap.
        let after_unit = label.split_once([' ', '$']).filter(|(unit, _)| unit.len() <= 4);
        is_number(label) || after_unit.is_some_and(|(_, rest)| is_number(rest))
    };
    let word = labels.iter().find(|label| !is_number(label))?;
    (labels.len() > 10 && 10 * labels.iter().filter(numeric).count() >= 9 * labels.len()).then(
        || {
            format!(
                "column '{name}' is read as text, not as numbers, for cells like {}",
                quoted(word)
            )
        },
    )
}
