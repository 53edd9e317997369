//! The sum over paths of the first circuit, from which the second's is taken out.

use std::f64::consts::PI;

use num_complex::Complex64;
use qgibbs_circuit::ir::{Call, Op, Qubit};
use rustc_hash::FxHashMap;

use super::algebra::{Algebra, Value};
use crate::rules::claim::{Outcome, SLIGHT, Stuck, holds, symbolic_distance};

pub(super) type State = [Complex64; 2];

pub(super) enum Source {
    Operation(Op),
    /// The amplitudes of a qubit, where it is first entangled.
    State(State),
}

/// A factor of the amplitude of a path, which ties new values to old ones.
pub(super) struct Factor {
    pub(super) source: Source,
    pub(super) wires: Vec<Qubit>,
    pub(super) inputs: Vec<Value>,
    pub(super) outputs: Vec<Value>,
    /// Its place among the operations on bits, if it is one.
    pub(super) classical: Option<u32>,
    /// The lookup that it undoes, and which qubits that found at 0.
    pub(super) undoes: Option<(Call, Vec<bool>)>,
}

/// The first circuit's sum over paths, less the second's.
#[derive(Default)]
pub(super) struct Sum {
    pub(super) algebra: Algebra,
    /// By their first wire and their number on it.
    pub(super) factors: FxHashMap<(Option<Qubit>, u32), Factor>,
    /// The turn where a value is 1. A full turn is 2^128, so that sums are exact.
    pub(super) phases: FxHashMap<Value, u128>,
    /// The same for multiples of each unbound term, with the largest that was added.
    pub(super) symbolic: FxHashMap<(Value, u32), [f64; 2]>,
    /// The unknowns whose sum negates a path.
    sign: Vec<u64>,
    /// The values that are promised to be 0, and whether only the first has made use of that.
    pub(super) promises: FxHashMap<Value, bool>,
    pub(super) distance: f64,
}

impl Sum {
    pub(super) fn negate(&mut self, value: &Value) {
        for &(at, word) in value.words() {
            self.sign.resize(self.sign.len().max(at as usize + 1), 0);
            self.sign[at as usize] ^= word;
        }
    }

    /// The distance between the circuits, if no factor, promise, phase or sign is left over.
    pub(super) fn settled(mut self) -> Outcome {
        holds(self.factors.is_empty())?;
        holds(!self.promises.values().any(|&is_one_sided| is_one_sided))?;
        let mut gap = 0.0;
        for &[amount, largest] in self.symbolic.values() {
            gap += symbolic_distance(amount, largest).ok_or(Stuck::Open)?;
        }
        for (value, turn) in std::mem::take(&mut self.phases) {
            let rest = (turn << 1) as i128 / 2;
            if turn.wrapping_sub(rest as u128) != 0 {
                self.negate(&value);
            }
            let rest = PI * rest.unsigned_abs() as f64 / 2f64.powi(127);
            holds(rest <= SLIGHT)?;
            gap += rest;
        }
        // Phases that differ a little leave room for the promises to take a little.
        self.distance += gap + if self.promises.is_empty() { 0.0 } else { (2.0 * gap).sqrt() };
        // A constant sign is a global phase.
        holds(self.sign.iter().enumerate().all(|(at, &word)| word >> u8::from(at == 0) == 0))?;
        Ok(self.distance)
    }
}
