//! The rule for passes that follow the values of the wires: both circuits as one sum over paths.
//!
//! Along a path each wire holds a Boolean function of the inputs and of the outcomes of branching
//! gates. The two sums are equal if they have the same branching factors on the same values, the
//! same signs and phases, and the same values at the end.
//!
//! A promise of the first circuit is a factor too, which keeps the paths on which a value is 0. If
//! the second equals the first with such factors put in, they took nothing from its norm, and so
//! from it.

mod algebra;
mod effects;
mod paths;
mod sum;

use std::borrow::Cow;

use algebra::Value;
pub(super) use paths::Knowledge;
use paths::{Paths, Side};
use qgibbs_circuit::ir::{Op, Qubit};
use rustc_hash::FxHashMap;
use sum::Sum;

use super::claim::{Outcome, Pair, holds};
use super::prover::Prover;

impl Prover<'_> {
    pub(super) fn by_values(&mut self, pair: &Pair, knowledge: Knowledge) -> Outcome {
        holds(pair.start == pair.end)?;
        self.spend(30 * pair.width() as u64)?;
        let mut sum = Sum::default();
        let start = |&zero: &bool| match zero && knowledge != Knowledge::Blind {
            true => Value::default(),
            false => sum.algebra.fresh(),
        };
        let start: Vec<Value> = pair.zero.iter().map(start).collect();
        let first: Cow<[Op]> = match pair.start.is_sorted() {
            true => pair.ops[0].into(),
            false => pair.ops[0].iter().map(|op| op.renamed(|q| pair.start[q as usize])).collect(),
        };
        // A lookup that is undone by measurement takes more scratch bits than an AND.
        let last_written = self.bits_in(pair.ops[1])[1].last().copied();
        let has_unloads = knowledge == Knowledge::Zeros && last_written > Some(self.first_scratch);
        let mut ends = Vec::new();
        for (side, ops) in [(Side::First, &first[..]), (Side::Second, pair.ops[1])] {
            let mut paths = Paths::new(self, &mut sum, side, knowledge, start.clone());
            paths.loads = has_unloads.then(FxHashMap::default);
            paths.follow(ops)?;
            (0..pair.width() as Qubit).try_for_each(|wire| paths.entangle(wire))?;
            ends.push(paths.values);
        }
        holds(ends[0] == ends[1])?;
        sum.settled()
    }
}
