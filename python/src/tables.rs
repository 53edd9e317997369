//! A table's columns as Python hands them over.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use qgibbs::binding::tables::{self, Role, Scale};

/// Bytes hold `f64` values or `u64` places, in the machine's byte order.
#[derive(FromPyObject)]
pub(crate) enum Cells {
    Numbers(PyBackedBytes),
    /// The number of rows, then the rows that are not zero and their values.
    Sparse(usize, PyBackedBytes, PyBackedBytes),
    /// "date" or "duration", and seconds.
    Times(String, PyBackedBytes),
    Categories(Vec<String>, PyBackedBytes),
    Text(Vec<String>),
}

/// A name and cells, and the estimator's parameter that lists the column, if one does.
#[derive(FromPyObject)]
pub(crate) enum Column {
    Plain(String, Cells),
    Listed(String, Cells, String),
}

pub(crate) type Columns = Vec<Column>;

fn numbers(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect()
}

fn places(bytes: &[u8]) -> Vec<usize> {
    bytes.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes) as usize).collect()
}

pub(crate) fn owned(columns: Columns) -> tables::Columns {
    let cells = |cells| match cells {
        Cells::Numbers(bytes) => tables::Cells::Numbers(numbers(&bytes)),
        Cells::Sparse(length, rows, values) => {
            tables::Cells::Sparse { length, rows: places(&rows), values: numbers(&values) }
        }
        Cells::Times(kind, seconds) => {
            let scale = if kind == "date" { Scale::Date } else { Scale::Duration };
            tables::Cells::Seconds(scale, numbers(&seconds))
        }
        Cells::Categories(labels, codes) => tables::Cells::Categories(labels, places(&codes)),
        Cells::Text(texts) => tables::Cells::Text(texts),
    };
    let role = |parameter: &str| match parameter {
        "ignore" => Role::Ignored,
        "categorical" => Role::Categorical,
        _ => Role::Kept,
    };
    let column = |column| match column {
        Column::Plain(name, given) => (name, cells(given), Role::Inferred),
        Column::Listed(name, given, parameter) => (name, cells(given), role(&parameter)),
    };
    columns.into_iter().map(column).collect()
}
