//! Tables and the features made from them.
//!
//! A file becomes a [`Table`] of uninterpreted cells. [`Dataset::from_table`] decides what each
//! column holds and records that as an [`Encoding`], which a model applies to later tables.

mod columns;
mod dataset;
mod dates;
mod encoding;
mod features;
mod fit;
pub(crate) mod generate;
mod indices;
mod labels;
mod matrix;
pub(crate) mod model;
mod numbers;
mod read;
mod refit;
mod review;
mod sparse;
mod standardize;
mod target;
#[cfg(test)]
mod tests;
mod values;
mod weights;
mod write;

pub(crate) use columns::{Column, Table};
pub(crate) use dataset::Dataset;
pub(crate) use dates::DateOrder;
pub(crate) use encoding::Encoding;
pub(crate) use features::{FeatureView, Features};
pub(crate) use fit::Roles;
pub(crate) use matrix::Matrix;
pub(crate) use numbers::DecimalMark;
pub(crate) use read::{Purpose, ReadOptions, line_end};
pub(crate) use sparse::SparseCells;
pub(crate) use standardize::Standardizer;
pub(crate) use target::{Classes, Target};
pub(crate) use values::Conventions;
pub(crate) use write::to_csv;

use crate::support::error::{Error, Result};

/// The most cells in a table, before and after one-hot encoding: 1.6 GB as numbers.
const MAX_CELLS: usize = 200_000_000;
const MAX_COLUMNS: usize = 1_000_000;

/// Refuses a table past the stated limits before any memory is spent on it.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS || rows.saturating_mul(columns) > MAX_CELLS {
        return Err(Error::limit(format!(
            "{rows} rows by {columns} columns is past the limit of 200 million cells and a \
             million columns"
        )));
    }
    Ok(())
}
