//! A table to learn from.

use std::path::Path;

use qgibbs_support::error::Result;
use qgibbs_support::warning::{Warning, Warnings};
use qgibbs_table::{self as table, Column, Conventions, Dataset, ReadOptions, Roles};

/// Features and the column to predict, with categories one-hot encoded and gaps filled.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) data: Dataset,
    warnings: Warnings,
}

impl Table {
    /// Reads a CSV, TSV, Excel, Parquet, ARFF or LIBSVM file, whose column `target` is to be predicted.
    /// A LIBSVM file calls that column `label`.
    pub fn read(path: impl AsRef<Path>, target: &str) -> Result<Self> {
        let mut warnings = Warnings::default();
        let cells = table::Table::read(path.as_ref(), &ReadOptions::default(), &mut warnings)?;
        Self::encoded(&cells, target, warnings)
    }

    /// A table of named columns of numbers, with NaN for a gap, and each row's label.
    ///
    /// ```
    /// let columns = [("height", vec![1.0, 2.0, 8.0, 9.0])];
    /// let table = qgibbs::Table::from_columns(columns, &["low", "low", "high", "high"])?;
    /// assert_eq!(table.rows(), 4);
    /// # Ok::<(), qgibbs::Error>(())
    /// ```
    pub fn from_columns<'a>(
        features: impl IntoIterator<Item = (&'a str, Vec<f64>)>,
        labels: &[impl AsRef<str>],
    ) -> Result<Self> {
        const TARGET: &str = "(target)";
        let features = features.into_iter().map(|(name, values)| Column::numbers(name, values));
        let columns = features.chain([Column::text(TARGET, labels)]).collect();
        Self::encoded(&table::Table::new("the table", columns)?, TARGET, Warnings::default())
    }

    fn encoded(cells: &table::Table, target: &str, mut warnings: Warnings) -> Result<Self> {
        let roles = Roles { target: Some(target.into()), ..Roles::default() };
        let data = Dataset::from_table(cells, &roles, Conventions::default(), &mut warnings)?;
        Ok(Self { data, warnings })
    }

    /// The number of rows that have a target.
    pub fn rows(&self) -> usize {
        self.data.rows()
    }

    /// The features' names; a category's levels are `column=level`.
    pub fn feature_names(&self) -> &[String] {
        self.data.feature_names()
    }

    /// All that was filled in, left out or doubted while reading.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
