//! Reads a device's counts, in the forms that Qiskit, Braket and pytket save them.

mod braket;
mod ibm;
mod pytket;
mod readout;

use std::path::Path;

use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
pub use readout::{BitOrder, Counts, Readout};
use readout::{add_up, bit_string, hex_bits, whole_count};
use serde_json::{Map, Value};

impl Readout<'_> {
    /// The counts in the file `path`, and the order in which they were read.
    pub fn read_file(&self, path: &Path) -> Result<(Counts, BitOrder)> {
        let json = files::read_json(path, "a JSON file of counts")?;
        let (counts, order) = self.read(&json).map_err(|error| error.within(path.display()))?;
        ensure!(counts.values().any(|&count| count > 0), "{} holds no shots", path.display());
        Ok((counts, order))
    }

    /// The counts in `json`, and the order in which they were read.
    pub fn read(&self, json: &Value) -> Result<(Counts, BitOrder)> {
        if let Some(qubits) = json.get("measuredQubits").or(json.get("measured_qubits")) {
            return Ok((self.braket_task(json, qubits)?, BitOrder::Braket));
        }
        if let Some(results) = json.get("results") {
            let data = &only(results)?["data"];
            let counts = match data["counts"].as_object() {
                Some(counts) => self.strings(counts, BitOrder::Qiskit)?,
                None => self.by_register(data, ibm::hex_shots)?,
            };
            return Ok((counts, BitOrder::Qiskit));
        }
        if json["__type__"] == "PrimitiveResult" {
            let fields = &only(&json["__value__"]["pub_results"])?["__value__"]["data"]["__value__"]
                ["fields"];
            return Ok((self.by_register(fields, ibm::numpy_shots)?, BitOrder::Qiskit));
        }
        if json.get("schema_version").is_some() {
            let fields = &only(&json["data"])?["results"];
            return Ok((self.by_register(fields, ibm::executor_shots)?, BitOrder::Qiskit));
        }
        if json.get("bits").is_some() {
            return Ok((self.pytket_result(json)?, BitOrder::Braket));
        }
        if json.is_array() {
            return self.read(only(json)?);
        }
        let (counts, order) = match (json.get("counts"), json.get("measurement_counts")) {
            (Some(counts), _) => (counts, self.order),
            (_, Some(counts)) => (counts, BitOrder::Braket),
            _ => (json, self.order),
        };
        let counts = counts.as_object().ok_or_else(|| Error::input("there are no counts in it"))?;
        let order = match counts.keys().next() {
            Some(key) if key.starts_with('(') => BitOrder::Braket,
            Some(key) if key.starts_with("0x") || key.contains(' ') => BitOrder::Qiskit,
            _ => order,
        };
        Ok((self.strings(counts, order)?, order))
    }

    fn strings(&self, counts: &Map<String, Value>, order: BitOrder) -> Result<Counts> {
        let outcome = |key: &str| {
            if key.starts_with("0x") {
                return hex_bits(key, self.width());
            }
            if key.starts_with('(') {
                return self.tuple(key);
            }
            let mut bits = bit_string(key)?;
            if order == BitOrder::Qiskit {
                bits.reverse();
            } else if bits.len() == self.sources.len() {
                // Braket leaves out the bits that nothing is measured into.
                return Ok(self.scatter(|place| bits[place]));
            }
            let (found, width) = (bits.len(), self.width());
            if found != width {
                return Err(Error::input(format!(
                    "`{key}` has {found} bits, and the circuit {width}"
                ))
                .with_help("save all registers together: `result[0].join_data().get_counts()`"));
            }
            Ok(bits)
        };
        add_up(counts.iter().map(|(key, count)| Ok((outcome(key)?, whole_count(key, count)?))))
    }
}

fn only(results: &Value) -> Result<&Value> {
    match results.as_array().map_or(&[][..], Vec::as_slice) {
        [result] => Ok(result),
        results => bail!("it holds the results of {} circuits, and must hold one", results.len()),
    }
}
