//! Tables as columns in memory.

use qgibbs_support::error::{Result, bail};
use qgibbs_support::warning::Warnings;
use qgibbs_table::{Column, Conventions, Dataset, Roles, SparseCells, Table};

pub enum Cells {
    Numbers(Vec<f64>),
    /// `values` in the ascending `rows`, and zeros in the others.
    Sparse {
        length: usize,
        rows: Vec<usize>,
        values: Vec<f64>,
    },
    Text(Vec<String>),
}

/// Each column's name and cells.
pub type Columns = Vec<(String, Cells)>;

pub(super) fn table(columns: Columns) -> Result<Table> {
    let column = |(name, cells)| match cells {
        Cells::Numbers(numbers) => Ok(Column::numbers(name, numbers)),
        Cells::Sparse { length, rows, values } => match SparseCells::new(length, rows, values) {
            Some(cells) => Ok(Column::sparse(name, cells)),
            None => bail!("the sparse column '{name}' has rows that are out of order or range"),
        },
        Cells::Text(texts) => Ok(Column::text(name, texts)),
    };
    Table::new("X", columns.into_iter().map(column).collect::<Result<_>>()?)
}

/// The last column is the target; with `classes`, its numbers are labels.
pub(super) fn dataset(columns: Columns, classes: bool, warnings: &mut Warnings) -> Result<Dataset> {
    let target = columns.last().map(|(name, _)| name.clone());
    let categorical = target.iter().filter(|_| classes).cloned().collect();
    Dataset::from_table(
        &table(columns)?,
        &Roles { target, categorical, ..Roles::default() },
        Conventions::default(),
        warnings,
    )
}
