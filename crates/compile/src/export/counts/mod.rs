//! Reads a device's counts, in the forms that Qiskit, Braket and pytket save them.

mod braket;
mod ibm;
mod pytket;

use std::collections::BTreeMap;
use std::path::Path;

use qgibbs_circuit::ir::{Bit, BitRegister, Dialect, Op, Program, Qubit, flatten};
use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
use serde::Serialize;
use serde_json::{Map, Value};

const MAX_STEPS: usize = 1 << 23;

/// Which end of a plain bit string is bit 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum BitOrder {
    /// Bit 0 is rightmost
    Qiskit,
    /// Bit 0 is leftmost, as it is in pytket too
    Braket,
}

/// How often each outcome came up. An outcome lists the circuit's bits, bit 0 first.
pub type Counts = BTreeMap<Vec<bool>, u64>;

/// What a file's outcomes are matched with.
pub struct Readout<'a> {
    registers: Vec<&'a BitRegister>,
    /// The qubit last measured into each bit that has one.
    sources: BTreeMap<Bit, Qubit>,
    /// For bit strings that do not show their order.
    order: BitOrder,
}

impl<'a> Readout<'a> {
    /// Without `order`, plain bit strings are read as the vendor of the program's dialect writes them.
    pub fn of(program: &'a Program, order: Option<BitOrder>) -> Result<Self> {
        let for_braket = program.source == Some(Dialect::Braket);
        let order = order.unwrap_or(if for_braket { BitOrder::Braket } else { BitOrder::Qiskit });
        let mut next = 0..;
        let places: Vec<Option<Bit>> =
            program.outcome_bits().into_iter().map(|shown| shown.then(|| next.next())?).collect();
        let mut sources = BTreeMap::new();
        for op in flatten(program.main.ops(), program.qubits(), MAX_STEPS)? {
            op.for_each_nested(&mut |op| {
                if let &Op::Measure { qubit, bit } = op {
                    sources.extend(places[bit as usize].map(|place| (place, qubit)));
                }
            });
        }
        ensure!(!sources.is_empty(), "the circuit measures nothing, so it has no counts");
        Ok(Self { registers: program.outcome_registers().collect(), sources, order })
    }

    pub(super) fn measured_bits(&self) -> usize {
        self.sources.len()
    }

    /// The counts in the file `path`, and the order in which they were read.
    pub fn read_file(&self, path: &Path) -> Result<(Counts, BitOrder)> {
        let json = files::read_json(path, "a JSON file of counts")?;
        let (counts, order) = self.read(&json).map_err(|error| error.within(path.display()))?;
        ensure!(counts.values().any(|&count| count > 0), "{} holds no shots", path.display());
        Ok((counts, order))
    }

    fn width(&self) -> usize {
        self.registers.iter().map(|register| register.size as usize).sum()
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

    /// An outcome from the value of each measured bit in turn.
    fn scatter(&self, value: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut bits = vec![false; self.width()];
        self.sources.keys().enumerate().for_each(|(place, &bit)| bits[bit as usize] = value(place));
        bits
    }
}

fn only(results: &Value) -> Result<&Value> {
    match results.as_array().map_or(&[][..], Vec::as_slice) {
        [result] => Ok(result),
        results => bail!("it holds the results of {} circuits, and must hold one", results.len()),
    }
}

fn add_up(outcomes: impl Iterator<Item = Result<(Vec<bool>, u64)>>) -> Result<Counts> {
    let mut counts = Counts::new();
    for outcome in outcomes {
        let (bits, count) = outcome?;
        let total = counts.entry(bits).or_default();
        *total = total.saturating_add(count);
    }
    Ok(counts)
}

fn whole_count(key: &str, count: &Value) -> Result<u64> {
    let whole = count.as_f64().filter(|count| (0.0..1e15).contains(count) && count.fract() == 0.0);
    let error = || Error::input(format!("the count of `{key}` is not a whole number of shots"));
    whole.map(|count| count as u64).ok_or_else(error)
}

/// The bits of `text` from left to right, whether it is a string, a tuple or a list.
fn bit_string(text: &str) -> Result<Vec<bool>> {
    let digits = text.chars().filter(|c| !" ,()[]\"".contains(*c));
    let bits = digits.map(|digit| digit.to_digit(2).map(|bit| bit == 1)).collect::<Option<_>>();
    bits.ok_or_else(|| Error::input(format!("`{text}` is not a bit string")))
}

/// The `width` bits of a number written as `0x1f`, lowest first.
fn hex_bits(text: &str, width: usize) -> Result<Vec<bool>> {
    let digits = text.strip_prefix("0x").and_then(|digits| {
        digits.chars().rev().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>()
    });
    let digits =
        digits.ok_or_else(|| Error::input(format!("`{text}` is not a hexadecimal number")))?;
    let mut bits: Vec<bool> =
        digits.iter().flat_map(|d| (0..4).map(move |k| d >> k & 1 == 1)).collect();
    ensure!(!bits.iter().skip(width).any(|&bit| bit), "`{text}` does not fit in {width} bits");
    bits.resize(width, false);
    Ok(bits)
}
