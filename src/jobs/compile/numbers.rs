//! The numbers of a spec, as a circuit holds them.

use qgibbs_support::error::{Error, Result, ensure};
use serde_json::Number;

use crate::quantum::blocks::bit_length;

/// The most bits that the table of a lookup or a sampler may hold.
const MOST_TABLE_BITS: usize = 1 << 23;

pub(super) fn check_table(entries: usize, bits: usize) -> Result<()> {
    if entries.saturating_mul(bits) > MOST_TABLE_BITS {
        return Err(Error::limit(format!(
            "{entries} entries of {bits} bits are past the limit of {MOST_TABLE_BITS} bits a table"
        )));
    }
    Ok(())
}

pub(super) fn real(number: &Number) -> f64 {
    number.as_f64().expect("every JSON number has a nearest float")
}

/// The number, if it is whole and of at most 64 bits, however it is written.
pub(super) fn whole(number: &Number) -> Option<i128> {
    let float = || Some(real(number)).filter(|x| x.fract() == 0.0 && x.abs() < 64f64.exp2());
    number.as_i128().or_else(|| float().map(|x| x as i128))
}

/// Values as unsigned words in the same order, which a circuit can look up and compare.
pub(super) struct Ordered {
    pub(super) words: Vec<u64>,
    pub(super) bits: usize,
    /// Whether the values are read as floats, by the order of their bits.
    as_floats: bool,
    /// A word is the value's key less the least key, without the low zeros that all such have.
    least: i128,
    shift: u32,
}

/// Rises with the float, and is the same for both zeros.
fn float_key(number: &Number) -> i128 {
    let value = real(number);
    i128::from(value.abs().to_bits()) * if value < 0.0 { -1 } else { 1 }
}

impl Ordered {
    pub(super) fn new(values: &[Number]) -> Result<Self> {
        ensure!(!values.is_empty(), "`values` is empty");
        let wholes: Option<Vec<i128>> = values.iter().map(whole).collect();
        let as_floats = wholes.is_none();
        let keys = wholes.unwrap_or_else(|| values.iter().map(float_key).collect());
        let least = keys.iter().copied().min().unwrap_or(0);
        let used = keys.iter().fold(0, |used, key| used | key.abs_diff(least));
        let shift = used.trailing_zeros() % u128::BITS;
        let bits = bit_length(used >> shift).max(1);
        ensure!(bits <= 64, "`values` span more than 64 bits");
        check_table(values.len(), bits)?;
        let words = keys.iter().map(|key| (key.abs_diff(least) >> shift) as u64).collect();
        Ok(Self { words, bits, as_floats, least, shift })
    }

    /// The least word that stands for `threshold` or more.
    pub(super) fn bound(&self, threshold: &Number) -> u128 {
        let key = match self.as_floats {
            true => float_key(threshold),
            false => whole(threshold).unwrap_or_else(|| real(threshold).ceil() as i128),
        };
        (key.saturating_sub(self.least).max(0) as u128).div_ceil(1 << self.shift)
    }
}
