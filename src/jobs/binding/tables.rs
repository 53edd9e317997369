//! Tables as columns in memory.

use crate::support::error::Result;
use crate::support::warning::Warnings;
use crate::table::{Column, Conventions, Dataset, Roles, Table};

pub enum Cells {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

/// Each column's name and cells.
pub type Columns = Vec<(String, Cells)>;

pub(super) fn table(columns: Columns) -> Result<Table> {
    let column = |(name, cells)| match cells {
        Cells::Numbers(numbers) => Column::numbers(name, numbers),
        Cells::Text(texts) => Column::text(name, texts),
    };
    Table::new("X", columns.into_iter().map(column).collect())
}

/// The last column is the target; with `classes`, its numbers are labels.
pub(super) fn dataset(columns: Columns, classes: bool, warnings: &mut Warnings) -> Result<Dataset> {
    let target = columns.last().map(|(name, _)| name.clone());
    let categorical = target.iter().filter(|_| classes).cloned().collect();
    Dataset::from_table(
        &table(columns)?,
        &Roles { target, ignore: Vec::new(), categorical },
        Conventions::default(),
        warnings,
    )
}
