//! A table's columns as Python hands them over.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use qgibbs::binding::tables;

#[derive(FromPyObject)]
pub(crate) enum Cells {
    /// `f64`s in the machine's byte order.
    Numbers(PyBackedBytes),
    /// The number of rows, then the `u64` rows that are not zero and their values.
    Sparse(usize, PyBackedBytes, PyBackedBytes),
    Text(Vec<String>),
}

pub(crate) type Columns = Vec<(String, Cells)>;

fn numbers(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect()
}

pub(crate) fn owned(columns: Columns) -> tables::Columns {
    let cells = |cells| match cells {
        Cells::Numbers(bytes) => tables::Cells::Numbers(numbers(&bytes)),
        Cells::Sparse(length, rows, values) => {
            let rows = rows.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes) as usize);
            tables::Cells::Sparse { length, rows: rows.collect(), values: numbers(&values) }
        }
        Cells::Text(texts) => tables::Cells::Text(texts),
    };
    columns.into_iter().map(|(name, given)| (name, cells(given))).collect()
}
