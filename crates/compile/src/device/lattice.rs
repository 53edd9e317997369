//! Coupling maps made by rule. Qubits are numbered row by row.

use std::ops::Range;

/// A lattice as the catalogue describes it. A row is its first column, and one past its last.
#[derive(serde::Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Shape {
    Complete(u32),
    Grid([u32; 2]),
    Square(Vec<Range<u32>>),
    HeavyHex {
        rows: Vec<Range<u32>>,
        #[serde(default)]
        offset: u32,
        #[serde(default)]
        bridges_below_last: bool,
    },
}

impl Shape {
    pub(super) fn lattice(&self) -> Lattice {
        match self {
            &Self::Complete(qubits) => Lattice::complete(qubits),
            &Self::Grid([rows, columns]) => Lattice::grid(rows, columns),
            Self::Square(rows) => Lattice::square(rows.clone()),
            Self::HeavyHex { rows, offset, bridges_below_last } => {
                Lattice::heavy_hex(rows, *offset, *bridges_below_last)
            }
        }
    }
}

pub(super) struct Lattice {
    pub(super) qubits: u32,
    pub(super) pairs: Vec<[u32; 2]>,
}

impl Lattice {
    pub(super) fn complete(qubits: u32) -> Self {
        Self { qubits, pairs: (0..qubits).flat_map(|b| (0..b).map(move |a| [a, b])).collect() }
    }

    pub(super) fn grid(rows: u32, columns: u32) -> Self {
        Self::square((0..rows).map(|_| 0..columns))
    }

    /// Part of a square lattice, given as the columns that each row spans.
    pub(super) fn square(rows: impl IntoIterator<Item = Range<u32>>) -> Self {
        Self::of_cells(rows.into_iter().map(Vec::from_iter))
    }

    /// Rows of qubits, joined at every fourth column by a bridge qubit. The bridges under the
    /// first row start at column `offset`, and each later layer is shifted by two columns.
    pub(super) fn heavy_hex(rows: &[Range<u32>], offset: u32, bridges_below_last: bool) -> Self {
        let layers = rows.iter().zip(0..).flat_map(|(span, row)| {
            let bridges = span.clone().filter(|column| column % 4 == (offset + 2 * row) % 4);
            [span.clone().collect(), bridges.collect()]
        });
        Self::of_cells(layers.take(2 * rows.len() - usize::from(!bridges_below_last)))
    }

    /// Joins the cells of a square lattice that touch, given the columns filled in each row.
    fn of_cells(rows: impl Iterator<Item = Vec<u32>>) -> Self {
        let (mut qubits, mut pairs, mut above) = (0, Vec::new(), Vec::new());
        for row in rows {
            for (place, column) in row.iter().enumerate() {
                let qubit = qubits + place as u32;
                if let Ok(upper) = above.binary_search(column) {
                    pairs.push([qubits - (above.len() - upper) as u32, qubit]);
                }
                if place > 0 && row[place - 1] + 1 == *column {
                    pairs.push([qubit - 1, qubit]);
                }
            }
            qubits += row.len() as u32;
            above = row;
        }
        Self { qubits, pairs }
    }
}
