//! A column of numbers that are nearly all zero.

use super::FeatureView;
use super::readings::MAX_MAGNITUDE;

#[derive(Clone, Debug)]
pub struct SparseCells {
    length: usize,
    rows: Vec<usize>,
    values: Vec<f64>,
}

impl SparseCells {
    pub fn zeros(length: usize) -> Self {
        Self { length, rows: Vec::new(), values: Vec::new() }
    }

    /// `None` unless `rows` ascend below `length` and each has a value.
    pub fn new(length: usize, rows: Vec<usize>, values: Vec<f64>) -> Option<Self> {
        let ascend = rows.iter().chain([&length]).is_sorted_by(|a, b| a < b);
        (ascend && rows.len() == values.len()).then_some(Self { length, rows, values })
    }

    /// Sets a row below all that were set before.
    pub(super) fn push(&mut self, row: usize, value: f64) {
        self.rows.push(row);
        self.values.push(value);
    }

    pub(super) fn len(&self) -> usize {
        self.length
    }

    pub(super) fn view(&self) -> FeatureView<'_> {
        FeatureView::Sparse { rows: &self.rows, values: &self.values, rest: 0.0 }
    }

    pub(super) fn to_dense(&self) -> Vec<f64> {
        self.view().to_dense(self.length).into_owned()
    }

    /// Whether every value is one that a table may hold.
    pub(super) fn is_in_range(&self) -> bool {
        self.values.iter().all(|value| value.abs() <= MAX_MAGNITUDE)
    }
}
