//! The weight of each row.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter};

use super::columns::quoted;
use super::values::{Scale, Values};
use super::{Dataset, Table};

/// The weights in `column` for the `rows` that have a target. `values` are its cells as numbers.
pub(super) fn read(
    table: &Table,
    column: usize,
    values: Option<Values>,
    rows: &[usize],
) -> Result<Vec<f64>> {
    let values = values.filter(|values| values.scale == Scale::Number);
    let weight = |&row: &usize| {
        let weight = values.as_ref().map_or(f64::NAN, |values| values.values[row]);
        if weight >= 0.0 {
            return Ok(weight);
        }
        let (place, cell) = (table.place(column, row), quoted(&table.columns[column].cell(row)));
        let fault = if weight < 0.0 { "negative" } else { "not a number" };
        Err(Error::input(format!("{place}: the weight {cell} is {fault}"))
            .with_help(message!(parameter("weight"), " needs a number of at least 0 in every row")))
    };
    rows.iter().map(weight).collect()
}

impl Dataset {
    /// Counts each row as often as its weight says, and leaves out those of weight 0.
    /// `source` names where the weights come from.
    pub fn weighted(&self, weights: Vec<f64>, source: &str) -> Result<Self> {
        let kept: Vec<usize> = (0..self.rows()).filter(|&row| weights[row] > 0.0).collect();
        ensure!(!kept.is_empty(), message!(parameter(source), " gives every row a weight of zero"));
        let all = Self { weights: Some(weights), ..self.clone() };
        if kept.len() == self.rows() {
            return Ok(all);
        }
        let first = self.target.label(kept[0]);
        ensure!(
            kept.iter().any(|&row| self.target.label(row) != first),
            message!(
                parameter(source),
                " leaves only one class with a weight above zero, and learning needs two"
            )
        );
        Ok(all.select_rows(&kept))
    }
}
