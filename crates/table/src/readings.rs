//! What a cell can be read as.

use serde::{Deserialize, Serialize};

/// Beyond this, sums of squares overflow.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;

/// A cell's value under each of two conventions: point and comma, or day first and month first.
pub(super) type Reading = [Option<f64>; 2];

/// What a column's values measure. Dates and durations count days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scale {
    Number,
    Date,
    Duration,
}

/// What cells say about their convention.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// The cells that only one side can read.
    pub(super) only: [usize; 2],
    /// The cells that the two sides read differently, and the row of the first.
    pub(super) open: usize,
    pub(super) first_open: Option<usize>,
}

impl Votes {
    pub(super) fn add(&mut self, row: usize, reading: Reading) {
        match reading {
            [Some(_), None] => self.only[0] += 1,
            [None, Some(_)] => self.only[1] += 1,
            [Some(a), Some(b)] if a != b && !a.is_nan() => {
                self.open += 1;
                self.first_open.get_or_insert(row);
            }
            _ => {}
        }
    }

    pub(super) fn proven(&self) -> Option<usize> {
        (self.only != [0, 0]).then_some(usize::from(self.only[1] > self.only[0]))
    }

    pub(super) fn is_open(&self) -> bool {
        self.open > 0
    }
}
