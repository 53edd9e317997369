//! The shots or the probability of each outcome, kept under packed keys.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter};

use super::sparse::{Numbering, bit, set_bit};

const MOST_OUTCOMES: usize = 1 << 22;
const MOST_OUTCOME_BITS: usize = 1 << 28;

pub(crate) struct Histogram<S> {
    bits: usize,
    outcomes: Numbering,
    shares: Vec<S>,
    key: Vec<u64>,
}

impl<S: Copy + Default + AddAssign> Histogram<S> {
    /// For outcomes of this many `bits`.
    pub(crate) fn new(bits: usize) -> Self {
        let key = vec![0; bits.div_ceil(64).max(1)];
        Self { bits, outcomes: Numbering::new(bits), shares: Vec::new(), key }
    }

    /// The most outcomes that are listed.
    pub(crate) fn capacity(&self) -> usize {
        MOST_OUTCOMES.min(MOST_OUTCOME_BITS / self.bits.max(1))
    }

    pub(crate) fn refusal(&self) -> Error {
        Error::limit(format!("there are over {} outcomes to list", self.capacity())).with_help(
            message!("measure fewer qubits, or draw a smaller sample with ", parameter("shots")),
        )
    }

    pub(crate) fn add(&mut self, bits: impl IntoIterator<Item = bool>, share: S) -> Result<()> {
        self.key.fill(0);
        bits.into_iter().enumerate().for_each(|(at, value)| set_bit(&mut self.key, at, value));
        self.add_key(share)
    }

    fn add_key(&mut self, share: S) -> Result<()> {
        let number = self.outcomes.number_one(&self.key);
        if number == self.shares.len() {
            if number == self.capacity() {
                return Err(self.refusal());
            }
            self.shares.push(S::default());
        }
        self.shares[number] += share;
        Ok(())
    }

    pub(crate) fn merge(&mut self, other: &Self) -> Result<()> {
        other.shares.iter().enumerate().try_for_each(|(number, &share)| {
            self.key.copy_from_slice(other.outcomes.key(number));
            self.add_key(share)
        })
    }

    /// By bit string, with bit 0 rightmost.
    pub(crate) fn into_map(self) -> BTreeMap<String, S> {
        let mut order: Vec<usize> = (0..self.shares.len()).collect();
        let words = |number: usize| self.outcomes.key(number).iter().rev();
        // Keys sort far quicker than their text, and the map is built fastest from sorted entries.
        order.sort_unstable_by(|&a, &b| words(a).cmp(words(b)));
        let text = |number: usize| -> String {
            let key = self.outcomes.key(number);
            (0..self.bits).rev().map(|at| if bit(key, at) { '1' } else { '0' }).collect()
        };
        order.into_iter().map(|number| (text(number), self.shares[number])).collect()
    }
}
