//! The flags of commands that read a table.

use std::path::{Path, PathBuf};

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_table::{Conventions, Dataset, DateOrder, DecimalMark, ReadOptions, Roles, Table};

use super::Session;
use crate::cli::spelling::named;
use crate::jobs::hardware::as_the_run_read;

/// Commands other than `train` work on about two dense copies of a table.
const BYTES_A_CELL: usize = 16;

/// A table to learn from.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct TableArgs {
    /// A CSV, TSV, Excel, Parquet, ARFF or LIBSVM file, also gzipped, or - for standard input
    pub(super) data: PathBuf,
    #[command(flatten)]
    pub(super) columns: ColumnArgs,
}

impl TableArgs {
    /// The files that no output may replace.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.data].into_iter().chain(&self.columns.form.labels)
    }

    /// Reads the table and prints its warnings.
    pub(super) fn load(&self, session: &Session) -> Result<Dataset> {
        self.columns.load(&self.data, session)
    }

    /// The same for a command that never splits the rows.
    pub(super) fn load_whole(&self, session: &Session) -> Result<Dataset> {
        ensure!(
            self.columns.group.is_none() && self.columns.split_by.is_none(),
            "--group and --split-by shape a split, and this command makes none"
        );
        self.load(session)
    }

    /// The same for training, which takes row weights, keeps a sparse table sparse unless it
    /// `is_dense`, and may go on with the `run` in a folder.
    pub(super) fn load_weighted(
        &self,
        weight: Option<&str>,
        is_dense: bool,
        run: Option<&Path>,
        session: &Session,
    ) -> Result<Dataset> {
        self.columns.read(&self.data, weight, is_dense.then_some(BYTES_A_CELL), run, session)
    }
}

/// All of [`TableArgs`] but the file, for a command where that is optional.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct ColumnArgs {
    /// The column to predict (a LIBSVM file needs none)
    #[arg(long, value_name = "COLUMN", help_heading = "Table options")]
    target: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", help_heading = "Table options")]
    ignore: Vec<String>,
    /// Columns that hold categories, even if they look like numbers or names
    #[arg(long, value_name = "A,B", help_heading = "Table options")]
    categorical: Vec<String>,
    /// Columns to learn from though they look like row IDs, names or codes
    #[arg(long, value_name = "A,B", help_heading = "Table options")]
    keep: Vec<String>,
    /// Keep the rows that share this column's value on one side of every split
    #[arg(long, value_name = "COLUMN", help_heading = "Table options")]
    group: Option<String>,
    /// Hold out the rows that are latest in this column of dates or numbers
    #[arg(long, value_name = "COLUMN", help_heading = "Table options")]
    split_by: Option<String>,
    #[command(flatten)]
    form: FormArgs,
}

impl ColumnArgs {
    pub(super) fn load(&self, path: &Path, session: &Session) -> Result<Dataset> {
        let data = self.read(path, None, Some(BYTES_A_CELL), None, session)?;
        data.features().check_dense_job(BYTES_A_CELL, "this command")?;
        Ok(data)
    }

    fn read(
        &self,
        path: &Path,
        weight: Option<&str>,
        bytes_a_cell: Option<usize>,
        run: Option<&Path>,
        session: &Session,
    ) -> Result<Dataset> {
        let roles = Roles {
            target: self.target.clone(),
            weight: weight.map(str::to_owned),
            ignore: self.ignore.clone(),
            categorical: self.categorical.clone(),
            keep: self.keep.clone(),
            group: self.group.clone(),
            split_by: self.split_by.clone(),
        };
        let options = ReadOptions { bytes_a_cell, ..self.form.options() };
        let conventions = self.form.conventions();
        let mut warnings = Warnings::default();
        let data = Table::read(path, &options, &mut warnings)
            .map(|table| as_the_run_read(table, run))
            .and_then(|table| Dataset::from_table(&table, &roles, conventions, &mut warnings));
        session.warn_all(warnings);
        data
    }
}

/// How a table is laid out and spelled, where it does not show that itself.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct FormArgs {
    #[command(flatten)]
    layout: LayoutArgs,
    /// The order, for columns of dates like 01/02/2024 that could have either
    #[arg(long, value_name = "ORDER", help_heading = "Table options", value_parser = named::<DateOrder>())]
    dates: Option<DateOrder>,
    /// The words that mean missing, in place of NA, null, ? and the like; '' leaves only empty cells
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "Table options"
    )]
    missing: Option<Vec<String>>,
    /// The features are in rows, named in the first column, and the header names the samples
    #[arg(long, help_heading = "Table options")]
    transpose: bool,
    /// A table of sample names and the target, joined by name
    #[arg(long, value_name = "FILE", help_heading = "Table options")]
    pub(super) labels: Option<PathBuf>,
}

impl FormArgs {
    pub(super) fn conventions(&self) -> Conventions {
        Conventions { decimal: self.layout.decimal, dates: self.dates }
    }

    pub(super) fn options(&self) -> ReadOptions {
        ReadOptions {
            missing: self.missing.clone(),
            transpose: self.transpose,
            labels: self.labels.clone(),
            ..self.layout.options()
        }
    }
}

/// The part of [`FormArgs`] that a table of nothing but numbers needs too.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct LayoutArgs {
    /// The decimal mark, for columns like 44.900 that could have either
    #[arg(long, value_name = "MARK", help_heading = "Table options", value_parser = named::<DecimalMark>())]
    decimal: Option<DecimalMark>,
    /// The row of the column names, or 0 to name the columns 1, 2, 3, ... [default: found]
    #[arg(long, value_name = "N", help_heading = "Table options")]
    header_row: Option<usize>,
    /// The sheet of a workbook [default: the first with data]
    #[arg(long, value_name = "NAME", help_heading = "Table options")]
    sheet: Option<String>,
    /// The encoding of a text file, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL", help_heading = "Table options")]
    encoding: Option<String>,
}

impl LayoutArgs {
    pub(super) fn options(&self) -> ReadOptions {
        ReadOptions {
            sheet: self.sheet.clone(),
            header_row: self.header_row,
            encoding: self.encoding.clone(),
            decimal: self.decimal,
            ..ReadOptions::default()
        }
    }
}
