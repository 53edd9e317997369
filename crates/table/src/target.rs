//! The column to be predicted.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter, setting};

use super::Table;
use super::columns::{Cells, Levels};
use super::features::pick;
use super::labels::{match_up, spelling};
use super::values::Values;
use super::wording::quoted;

const MAX_CLASSES: usize = 1000;
/// A numeric target with more values than this may be a measurement.
const FEW_VALUES: usize = 20;

/// A label for each row and, where every label is a number, its value.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) name: String,
    pub(super) classes: Classes,
    pub(super) numbers: Option<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub struct Classes {
    /// As the table spells them, sorted: numbers by value, then text. Selecting rows keeps all.
    pub labels: Vec<String>,
    /// Each row's place in `labels`.
    pub indices: Vec<usize>,
}

impl Target {
    /// The target over the rows that have one, and those rows.
    pub(super) fn read(
        table: &Table,
        column: usize,
        values: Option<Values>,
    ) -> Result<(Self, Vec<usize>)> {
        let cells = &table.columns[column];
        let name = cells.name.clone();
        let (classes, numbers, rows): (_, _, Vec<usize>) = if let Some(values) = values {
            if let Some(&row) = values.strays.first() {
                return Err(Error::input(format!(
                    "{}: {} is not a number, though most of the target is",
                    table.place(column, row),
                    quoted(&cells.cell(row))
                ))
                .with_help(message!(
                    "mend the cell, or pass ",
                    parameter("categorical"),
                    " '{name}' if it is a class"
                )));
            }
            let values = values.values;
            let rows: Vec<usize> = (0..values.len()).filter(|&r| !values[r].is_nan()).collect();
            let is_text = matches!(cells.cells, Cells::Text(_)) && !table.is_at_face_value;
            let texts = is_text.then(|| cells.texts());
            let spellings: Vec<&str> =
                texts.iter().flat_map(|texts| texts.iter().map(spelling)).collect();
            let spelt = |row: usize| spellings.get(row);
            let order = |&a: &usize, &b: &usize| {
                (values[a] + 0.0)
                    .total_cmp(&(values[b] + 0.0))
                    .then_with(|| spelt(a).cmp(&spelt(b)))
            };
            let mut firsts = rows.clone();
            firsts.sort_by(order);
            firsts.dedup_by(|a, b| order(a, b).is_eq());
            let rank = |row: &usize| firsts.partition_point(|first| order(first, row).is_lt());
            let classes = Classes {
                labels: firsts.iter().map(|&row| cells.cell(row).into_owned()).collect(),
                indices: rows.iter().map(rank).collect(),
            };
            (classes, Some(rows.iter().map(|&row| values[row]).collect()), rows)
        } else {
            let Levels { labels, codes } = Levels::of(cells, &[]);
            let rows = (0..codes.len()).filter(|&row| codes[row].is_some()).collect();
            (Classes { labels, indices: codes.into_iter().flatten().collect() }, None, rows)
        };
        ensure!(!rows.is_empty(), "the target '{name}' has no values");
        Ok((Self { name, classes, numbers }, rows))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values, unless the target holds text or was declared categorical.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.numbers.as_deref()
    }

    /// Whether the target looks like a measurement, to be regressed on, and not like classes.
    pub fn is_continuous(&self) -> bool {
        let values = self.classes.labels.len();
        self.numbers().is_some_and(|numbers| {
            let fractional = numbers.iter().any(|value| value.fract() != 0.0);
            values > FEW_VALUES && (fractional || values > 100 || 2 * values > numbers.len())
        })
    }

    /// The classes; an error if there is only one, or if the target is a measurement.
    pub fn classes(&self) -> Result<&Classes> {
        let (name, Classes { labels, indices }) = (&self.name, &self.classes);
        if self.is_continuous() {
            let count = labels.len();
            return Err(Error::input(format!(
                "the target '{name}' holds {count} different numbers, which look like \
                 measurements and not like classes"
            ))
            .with_help(message!(
                "regress on it with `svm ",
                setting("kind", "epsilon-svr"),
                "`, or pass ",
                parameter("categorical"),
                " '{name}' if they are classes"
            )));
        }
        if labels.len() > MAX_CLASSES {
            return Err(Error::limit(format!(
                "the target '{name}' has {} classes, past the limit of {MAX_CLASSES}",
                labels.len()
            )));
        }
        ensure!(
            indices.iter().any(|&class| class != indices[0]),
            "the target '{name}' has only one class, '{}', and learning needs at least two",
            self.label(0)
        );
        Ok(&self.classes)
    }

    /// Every class's label, sorted.
    pub fn labels(&self) -> &[String] {
        &self.classes.labels
    }

    /// Each row's place in [`Self::labels`].
    pub fn class_indices(&self) -> &[usize] {
        &self.classes.indices
    }

    /// The class that `label` spells, as 1 spells +1.
    pub fn class_of(&self, label: &str) -> Option<usize> {
        match_up(&[label.to_owned()], self.labels())[0]
    }

    pub fn label(&self, row: usize) -> &str {
        &self.classes.labels[self.classes.indices[row]]
    }

    /// The share of rows whose label is the predicted one.
    pub fn accuracy(&self, labels: &[String], predicted: &[usize]) -> f64 {
        let places = match_up(&self.classes.labels, labels);
        let rows = self.classes.indices.iter().zip(predicted);
        let right = rows.filter(|&(&truth, &guess)| places[truth] == Some(guess)).count();
        right as f64 / predicted.len() as f64
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        let Classes { labels, indices } = &self.classes;
        Self {
            name: self.name.clone(),
            classes: Classes { labels: labels.clone(), indices: pick(indices, rows) },
            numbers: self.numbers().map(|numbers| pick(numbers, rows)),
        }
    }
}
