//! Reads a device's counts, in the forms that Qiskit, Braket and pytket save them.

use std::collections::BTreeMap;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::circuit::ir::{Bit, BitRegister, Qubit};
use crate::support::error::{Error, Result, bail, ensure};

/// A compressed array may unpack to no more than this.
const MAX_PACKED_BYTES: u64 = 1 << 24;

/// Which end of a plain bit string is bit 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum BitOrder {
    /// Bit 0 is rightmost
    Qiskit,
    /// Bit 0 is leftmost, as it is in pytket too
    Braket,
}

/// How often each outcome came up. An outcome lists the circuit's bits, bit 0 first.
pub(super) type Counts = BTreeMap<Vec<bool>, u64>;

/// What a file's outcomes are matched with.
pub(super) struct Readout<'a> {
    pub(super) registers: &'a [BitRegister],
    /// The qubit last measured into each bit that has one.
    pub(super) sources: BTreeMap<Bit, Qubit>,
    /// For bit strings that do not show their order.
    pub(super) order: BitOrder,
}

impl Readout<'_> {
    fn width(&self) -> usize {
        self.registers.iter().map(|register| register.size as usize).sum()
    }

    /// The counts in `json`, and the order in which they were read.
    pub(super) fn read(&self, json: &Value) -> Result<(Counts, BitOrder)> {
        if let Some(qubits) = json.get("measuredQubits").or(json.get("measured_qubits")) {
            return Ok((self.braket_task(json, qubits)?, BitOrder::Braket));
        }
        if let Some(results) = json.get("results") {
            let data = &only(results)?["data"];
            let counts = match data["counts"].as_object() {
                Some(counts) => self.strings(counts, BitOrder::Qiskit)?,
                None => {
                    self.by_register(|register| hex_samples(&data[&register.name], register))?
                }
            };
            return Ok((counts, BitOrder::Qiskit));
        }
        if json["__type__"] == "PrimitiveResult" {
            let fields = &only(&json["__value__"]["pub_results"])?["__value__"]["data"]["__value__"]
                ["fields"];
            let counts =
                self.by_register(|register| packed_samples(&fields[&register.name], register))?;
            return Ok((counts, BitOrder::Qiskit));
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

    /// Braket's `results.json`, whose columns are qubits, in any order.
    fn braket_task(&self, json: &Value, qubits: &Value) -> Result<Counts> {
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

    /// Joins the shots of each register, as IBM's sampler reports them.
    fn by_register(
        &self,
        shots_of: impl Fn(&BitRegister) -> Result<Vec<Vec<bool>>>,
    ) -> Result<Counts> {
        let registers = self.registers.iter().map(shots_of).collect::<Result<Vec<_>>>()?;
        let shots = registers.first().map_or(0, Vec::len);
        ensure!(registers.iter().all(|r| r.len() == shots), "the registers differ in their shots");
        let outcome =
            |shot: usize| registers.iter().flat_map(|r| r[shot].iter().copied()).collect();
        add_up((0..shots).map(|shot| Ok((outcome(shot), 1))))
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

fn missing(register: &BitRegister) -> Error {
    Error::input(format!("it has no samples for the register `{}`", register.name))
}

/// One register's shots as IBM's web API gives them.
fn hex_samples(field: &Value, register: &BitRegister) -> Result<Vec<Vec<bool>>> {
    let samples = field["samples"].as_array().ok_or_else(|| missing(register))?;
    samples
        .iter()
        .map(|s| hex_bits(s.as_str().unwrap_or_default(), register.size as usize))
        .collect()
}

/// One register's shots as `RuntimeEncoder` saves them: a compressed NumPy file, in which each
/// shot is a big-endian number of whole bytes.
fn packed_samples(field: &Value, register: &BitRegister) -> Result<Vec<Vec<bool>>> {
    let (field, size) = (&field["__value__"], register.size as usize);
    let encoded = field["array"]["__value__"].as_str().filter(|_| field["num_bits"] == size);
    let encoded = encoded.ok_or_else(|| missing(register))?;
    let damaged = || Error::input(format!("the samples of `{}` are damaged", register.name));
    let compressed = BASE64_STANDARD.decode(encoded).map_err(|_| damaged())?;
    let mut file = Vec::new();
    let mut inflated = ZlibDecoder::new(&compressed[..]).take(MAX_PACKED_BYTES + 1);
    if inflated.read_to_end(&mut file).map_err(|_| damaged())? as u64 > MAX_PACKED_BYTES {
        return Err(Error::limit(format!("the samples take over {MAX_PACKED_BYTES} bytes"))
            .with_help("save `result[0].join_data().get_counts()` as JSON"));
    }
    let [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _, low, high, ref rest @ ..] = file[..] else {
        return Err(damaged());
    };
    let header_length = u16::from_le_bytes([low, high]).into();
    let (header, bytes) = rest.split_at_checked(header_length).ok_or_else(damaged)?;
    let (header, width) = (String::from_utf8_lossy(header), size.div_ceil(8).max(1));
    let shots = bytes.len() / width;
    ensure!(
        header.contains(&format!("({shots}, {width})")),
        "the samples of `{}` are not those of one run",
        register.name
    );
    let by_column = header.contains("'fortran_order': True");
    let byte = |shot, k| bytes[if by_column { k * shots + shot } else { shot * width + k }];
    let bit = |shot, bit: usize| byte(shot, width - 1 - bit / 8) >> (bit % 8) & 1 == 1;
    Ok((0..shots).map(|shot| (0..size).map(|place| bit(shot, place)).collect()).collect())
}
