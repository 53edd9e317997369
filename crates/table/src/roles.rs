//! What the user says about the columns, and the columns that describe rows and are no features.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter};

use super::columns::{Levels, Role};
use super::readings::Scale;
use super::table::Origin;
use super::values::Values;
use super::wording::quoted;
use super::{Dataset, Table};

/// Each entry of a list may itself be a list with commas.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// A LIBSVM table needs none, nor does one that was joined with one column of labels.
    pub target: Option<String>,
    /// The column that says how often each row counts.
    pub weight: Option<String>,
    /// The column whose equal values mark rows that a split must keep together.
    pub group: Option<String>,
    /// The column of numbers or dates whose latest rows a split holds out.
    pub split_by: Option<String>,
    pub ignore: Vec<String>,
    /// Columns to one-hot encode whatever they hold; as the target, classes whatever it holds.
    pub categorical: Vec<String>,
    /// Columns to learn from though they look like row IDs, names or codes.
    pub keep: Vec<String>,
}

/// The places of the columns that [`Roles`] names.
pub(super) struct Assigned {
    pub(super) target: usize,
    pub(super) weight: Option<usize>,
    pub(super) group: Option<usize>,
    pub(super) split_by: Option<usize>,
    /// For every column; the three above are ignored as features.
    pub(super) roles: Vec<Role>,
}

impl Roles {
    pub(super) fn assign(&self, table: &Table) -> Result<Assigned> {
        let labels =
            || (0..table.columns.len()).filter(|&at| table.columns[at].role == Role::Ignored);
        let target = match &self.target {
            Some(name) => table.require(name, "target")?,
            None if table.origin == Origin::Libsvm => 0,
            None if labels().count() == 1 => labels().sum(),
            None => {
                let last = table.columns[table.columns.len() - 1].name();
                let help = message!("for the last column, pass ", parameter("target"), " '{last}'");
                let fault = message!(parameter("target"), " must name the column to predict");
                return Err(Error::input(fault).with_help(help));
            }
        };
        let mut roles: Vec<Role> = table.columns.iter().map(|column| column.role).collect();
        if roles[target] == Role::Ignored {
            roles[target] = Role::Inferred;
        }
        let mut give = |column: usize, option: &str, role: Role| {
            let name = table.columns[column].name();
            let is_left_out = role == Role::Ignored;
            ensure!(
                !is_left_out || column != target,
                message!("'{name}' cannot be both the target and in ", parameter(option))
            );
            ensure!(
                !is_left_out || roles[column] != Role::Kept,
                message!(
                    "'{name}' cannot be both in ",
                    parameter("keep"),
                    " and in ",
                    parameter(option)
                )
            );
            roles[column] = role;
            Ok(column)
        };
        for (names, option, role) in [
            (&self.keep, "keep", Role::Kept),
            (&self.categorical, "categorical", Role::Categorical),
            (&self.ignore, "ignore", Role::Ignored),
        ] {
            for list in names {
                // A list is split here, and not by the caller, as a name may hold a comma.
                let is_list = table.find(list).is_none();
                for name in list.split(|c| is_list && c == ',').filter(|it| !it.trim().is_empty()) {
                    give(table.require(name.trim(), option)?, option, role)?;
                }
            }
        }
        let mut single = |name: &Option<String>, option: &str| -> Result<Option<usize>> {
            let give = |name| give(table.require(name, option)?, option, Role::Ignored);
            name.as_deref().map(give).transpose()
        };
        let (weight, group) = (single(&self.weight, "weight")?, single(&self.group, "group")?);
        let split_by = single(&self.split_by, "split_by")?;
        Ok(Assigned { target, weight, group, split_by, roles })
    }
}

/// The weights in `column` for the `rows` that have a target. `values` are its cells as numbers.
pub(super) fn weights(
    table: &Table,
    column: usize,
    values: Option<&Values>,
    rows: &[usize],
) -> Result<Vec<f64>> {
    let values = values.filter(|values| values.scale == Scale::Number);
    let weight = |&row: &usize| {
        let weight = values.map_or(f64::NAN, |values| values.values[row]);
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

/// The same for the moments by which rows are split.
pub(super) fn order(
    table: &Table,
    column: usize,
    values: Option<&Values>,
    rows: &[usize],
) -> Result<Vec<f64>> {
    let moment = |&row: &usize| {
        values.map(|values| values.values[row]).filter(|value| !value.is_nan()).ok_or_else(|| {
            let (place, cell) =
                (table.place(column, row), quoted(&table.columns[column].cell(row)));
            Error::input(format!("{place}: {cell} does not say how late the row is")).with_help(
                message!(parameter("split_by"), " needs a number or a date in every row"),
            )
        })
    };
    rows.iter().map(moment).collect()
}

/// A code for the group of each of `rows`. A row without one is a group of its own.
pub(super) fn groups(table: &Table, column: usize, rows: &[usize]) -> Vec<usize> {
    let Levels { labels, codes } = Levels::of(&table.columns[column], &[]);
    rows.iter().map(|&row| codes[row].unwrap_or(labels.len() + row)).collect()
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
