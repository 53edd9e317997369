//! The decimal mark and date order of a column, as the user gives them or a model stores them.

use serde::{Deserialize, Serialize};

use super::readings::Scale;
use super::table::Origin;
use super::{DateOrder, DecimalMark};

/// What the user or a model says about cells that allow two readings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dates: Option<DateOrder>,
}

impl Conventions {
    /// The side of a [`Reading`] that holds on `scale`.
    pub(super) fn side(self, scale: Scale) -> Option<usize> {
        match scale {
            Scale::Number => self.decimal.map(|mark| mark as usize),
            _ => self.dates.map(|order| order as usize),
        }
    }
}

/// How training read a column of values. Models before version 3 say nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Form {
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<Scale>,
    #[serde(flatten)]
    pub(super) conventions: Conventions,
    /// The training file's, which the encoding stores once.
    #[serde(skip)]
    pub(super) origin: Option<Origin>,
}
