//! The record of a job: its circuits, and what their outcomes mean.

use std::collections::BTreeMap;

use qgibbs_circuit::count::Cost;
use serde::{Deserialize, Serialize};

/// How often each outcome came up, by bit string with bit 0 rightmost.
pub(super) type Counts = BTreeMap<String, u64>;

/// The circuits that are submitted together: one round of every class that is still open.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct JobRecord {
    pub(super) circuits: Vec<CircuitRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CircuitRecord {
    /// Its name in the job's folder.
    pub(super) file: String,
    /// The class that is trained against the rest.
    pub(super) class: String,
    pub(super) shots: u64,
    /// The training rows that it sums, counted from 0; none for the direct sampler.
    pub(super) rows: Vec<usize>,
    /// Of one shot.
    pub(super) cost: Cost,
    /// `None` without a device.
    pub(super) estimated_success: Option<f64>,
    /// By bit string with bit 0 rightmost. A shot with any other outcome is not accepted.
    pub(super) outcomes: BTreeMap<String, Proposal>,
}

/// What one outcome stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Proposal {
    pub(super) feature: String,
    /// The feature's place among the encoded features, from 0.
    pub(super) column: usize,
    /// The sign of its weight, where the circuit names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) sign: Option<Sign>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Sign {
    #[serde(rename = "+")]
    Plus,
    #[serde(rename = "-")]
    Minus,
}

impl Sign {
    pub(super) fn factor(self) -> f64 {
        if self == Self::Plus { 1.0 } else { -1.0 }
    }

    pub(super) fn opposite(self) -> Self {
        if self == Self::Plus { Self::Minus } else { Self::Plus }
    }
}

/// The file of a job's circuit, whose `number` counts from 0.
pub(super) fn circuit_name(number: usize) -> String {
    format!("circuit_{:03}.qasm", number + 1)
}

impl CircuitRecord {
    /// Every proposal that the circuit can make, with the shots that made it.
    pub(super) fn proposals<'a>(
        &'a self,
        counts: &'a Counts,
    ) -> impl Iterator<Item = (&'a Proposal, u64)> {
        let shots = |bits: &String| counts.get(bits).copied().unwrap_or(0);
        self.outcomes.iter().map(move |(bits, proposal)| (proposal, shots(bits)))
    }
}

/// A job with the counts of each of its circuits.
#[derive(Clone, Debug)]
pub(super) struct FinishedJob {
    pub(super) record: JobRecord,
    pub(super) counts: Vec<Counts>,
}
