//! A table's columns as Python hands them over.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use qgibbs::binding::tables;

#[derive(FromPyObject)]
pub(crate) enum Cells {
    /// `f64`s in the machine's byte order.
    Numbers(PyBackedBytes),
    Text(Vec<String>),
}

pub(crate) type Columns = Vec<(String, Cells)>;

pub(crate) fn owned(columns: Columns) -> tables::Columns {
    let cells = |cells| match cells {
        Cells::Numbers(bytes) => tables::Cells::Numbers(
            bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect(),
        ),
        Cells::Text(texts) => tables::Cells::Text(texts),
    };
    columns.into_iter().map(|(name, given)| (name, cells(given))).collect()
}
