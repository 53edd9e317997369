//! Tables and the features made from them.
//!
//! A file becomes a [`Table`] of text or typed cells. [`Dataset::from_table`] settles how each
//! column is read and records that as an [`Encoding`], which a model applies to later tables.
//! Of the workspace, this crate uses only `qgibbs-support`.

mod columns;
mod conventions;
mod dataset;
mod dates;
mod encode;
mod encoding;
mod evidence;
mod features;
mod fit;
pub mod generate;
mod identifiers;
mod indices;
mod labels;
mod leaks;
mod levels;
mod matrix;
mod numbers;
mod read;
mod readings;
mod refit;
mod review;
mod roles;
mod samples;
mod sparse;
mod standardize;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod values;
mod wording;
mod write;

pub use columns::{Column, Role};
pub use conventions::Conventions;
pub use dataset::Dataset;
pub use dates::DateOrder;
pub use encoding::Encoding;
pub use features::{FeatureView, Features};
pub use matrix::Matrix;
pub use numbers::DecimalMark;
use qgibbs_support::error::{Error, Result};
pub use read::{Purpose, ReadOptions, line_end};
pub use readings::Scale;
pub use roles::Roles;
pub use sparse::SparseCells;
pub use standardize::Standardizer;
pub use table::Table;
pub use target::{Classes, Target};
pub use write::to_csv;

/// The most cells in a table, before and after one-hot encoding: 1.6 GB as numbers.
const MAX_CELLS: usize = 200_000_000;
const MAX_COLUMNS: usize = 1_000_000;

/// Refuses a table past the stated limits before any memory is spent on it.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS || rows.saturating_mul(columns) > MAX_CELLS {
        return Err(Error::limit(format!(
            "{rows} rows by {columns} columns is past the limit of 200 million cells and a \
             million columns"
        )));
    }
    Ok(())
}
