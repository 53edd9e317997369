//! A circuit's measured bits, and the parts of which every form of counts is made.

use std::collections::BTreeMap;

use qgibbs_circuit::ir::{Bit, BitRegister, Dialect, Op, Program, Qubit, flatten};
use qgibbs_support::error::{Error, Result, ensure};
use serde::Serialize;
use serde_json::Value;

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
    pub(super) registers: Vec<&'a BitRegister>,
    /// The qubit last measured into each bit that has one.
    pub(super) sources: BTreeMap<Bit, Qubit>,
    /// For bit strings that do not show their order.
    pub(super) order: BitOrder,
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

    pub(crate) fn measured_bits(&self) -> usize {
        self.sources.len()
    }

    pub(super) fn width(&self) -> usize {
        self.registers.iter().map(|register| register.size as usize).sum()
    }

    /// An outcome from the value of each measured bit in turn.
    pub(super) fn scatter(&self, value: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut bits = vec![false; self.width()];
        self.sources.keys().enumerate().for_each(|(place, &bit)| bits[bit as usize] = value(place));
        bits
    }
}

pub(super) fn add_up(outcomes: impl Iterator<Item = Result<(Vec<bool>, u64)>>) -> Result<Counts> {
    let mut counts = Counts::new();
    for outcome in outcomes {
        let (bits, count) = outcome?;
        let total = counts.entry(bits).or_default();
        *total = total.saturating_add(count);
    }
    Ok(counts)
}

pub(super) fn whole_count(key: &str, count: &Value) -> Result<u64> {
    let whole = count.as_f64().filter(|count| (0.0..1e15).contains(count) && count.fract() == 0.0);
    let error = || Error::input(format!("the count of `{key}` is not a whole number of shots"));
    whole.map(|count| count as u64).ok_or_else(error)
}

/// The bits of `text` from left to right, whether it is a string, a tuple or a list.
pub(super) fn bit_string(text: &str) -> Result<Vec<bool>> {
    let digits = text.chars().filter(|c| !" ,()[]\"".contains(*c));
    let bits = digits.map(|digit| digit.to_digit(2).map(|bit| bit == 1)).collect::<Option<_>>();
    bits.ok_or_else(|| Error::input(format!("`{text}` is not a bit string")))
}

/// The `width` bits of a number written as `0x1f`, lowest first.
pub(super) fn hex_bits(text: &str, width: usize) -> Result<Vec<bool>> {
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
