//! The result of a Braket task.

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::error::{Error, Result, bail, ensure};
use serde_json::Value;

use super::readout::{Counts, Readout, add_up, bit_string, whole_count};

impl Readout<'_> {
    /// Braket's `results.json`, whose columns are qubits, in any order.
    pub(super) fn braket_task(&self, json: &Value, qubits: &Value) -> Result<Counts> {
        let qubits = qubits.as_array().map_or(&[][..], Vec::as_slice);
        let column = |&qubit: &Qubit| {
            qubits.iter().position(|listed| *listed == qubit).ok_or_else(|| {
                Error::input(format!("the circuit measures qubit {qubit}, and the task does not"))
                    .with_help("give the very file that was submitted")
            })
        };
        let columns = self.sources.values().map(column).collect::<Result<Vec<_>>>()?;
        let outcome = |text: &str| {
            let row = bit_string(text)?;
            ensure!(row.len() == qubits.len(), "`{text}` is not one bit for each measured qubit");
            Ok(self.scatter(|place| row[columns[place]]))
        };
        if let Some(rows) = json["measurements"].as_array() {
            return add_up(rows.iter().map(|row| Ok((outcome(&row.to_string())?, 1))));
        }
        if let Some(counts) = json["measurement_counts"].as_object() {
            return add_up(counts.iter().map(|(key, n)| Ok((outcome(key)?, whole_count(key, n)?))));
        }
        let (Some(shares), Some(shots)) =
            (json["measurementProbabilities"].as_object(), json["taskMetadata"]["shots"].as_f64())
        else {
            bail!("the task has neither `measurements` nor `measurementProbabilities` and `shots`");
        };
        add_up(shares.iter().map(|(key, share)| {
            let count = Value::from(share.as_f64().map(|share| (share * shots).round()));
            Ok((outcome(key)?, whole_count(key, &count)?))
        }))
    }
}
