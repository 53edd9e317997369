//! Tables as columns in memory.

use qgibbs_support::error::{Result, bail};
use qgibbs_support::warning::Warnings;
use qgibbs_table::{Column, Conventions, Dataset, Roles, SparseCells, Table};
pub use qgibbs_table::{Role, Scale};

/// As the constructors of [`Column`] take them.
pub enum Cells {
    Seconds(Scale, Vec<f64>),
    Categories(Vec<String>, Vec<usize>),
    Numbers(Vec<f64>),
    /// `values` in the ascending `rows`, and zeros in the others.
    Sparse {
        length: usize,
        rows: Vec<usize>,
        values: Vec<f64>,
    },
    Text(Vec<String>),
}

/// Each column's name, cells and role.
pub type Columns = Vec<(String, Cells, Role)>;

pub(super) fn table(columns: Columns) -> Result<Table> {
    let column = |name: String, cells| match cells {
        Cells::Seconds(scale, seconds) => Ok(Column::seconds(name, scale, seconds)),
        Cells::Categories(labels, codes) => Ok(Column::categories(name, labels, &codes)),
        Cells::Numbers(numbers) => Ok(Column::numbers(name, numbers)),
        Cells::Sparse { length, rows, values } => match SparseCells::new(length, rows, values) {
            Some(cells) => Ok(Column::sparse(name, cells)),
            None => bail!("the sparse column '{name}' has rows that are out of order or range"),
        },
        Cells::Text(texts) => Ok(Column::strings(name, texts)),
    };
    let columns =
        columns.into_iter().map(|(name, cells, role)| Ok(column(name, cells)?.with_role(role)));
    Table::new("X", columns.collect::<Result<_>>()?)
}

/// The last column is the target; with `classes`, its numbers are labels.
pub(super) fn dataset(columns: Columns, classes: bool, warnings: &mut Warnings) -> Result<Dataset> {
    let target = columns.last().map(|(name, ..)| name.clone());
    let categorical = target.iter().filter(|_| classes).cloned().collect();
    Dataset::from_table(
        &table(columns)?,
        &Roles { target, categorical, ..Roles::default() },
        Conventions::default(),
        warnings,
    )
}
