//! Warnings about a table that can be read but may not be what the user thinks.

use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter};
use rustc_hash::FxHashMap;

use super::columns::{counted, listed, quoted};
use super::encoding::{Kind, Source};
use super::identifiers::FEW_ROWS;
use super::labels::{fold, loose_key};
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

pub(super) fn describe_strays(table: &Table, column: usize, rows: &[usize]) -> Option<String> {
    let &first = rows.first()?;
    let others = match rows.len() {
        1 => String::new(),
        count => format!(", nor are {} below it", counted(count - 1, "more cell")),
    };
    Some(format!(
        "{}: {} is not a number like the rest{others}; such a cell counts as missing and takes \
         the column's median",
        table.place(column, first),
        quoted(&table.columns[column].cell(first))
    ))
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

/// Labels that differ only in case or in zeros are usually one label, typed twice.
pub(super) fn near_twins(name: &str, labels: &[String]) -> Option<String> {
    let mut seen = FxHashMap::default();
    let (a, b) = labels
        .iter()
        .find_map(|label| Some((seen.insert(fold(&loose_key(label)), label)?, label)))?;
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
