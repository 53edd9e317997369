//! Reads a program's bits off the state that it leaves.

use num_complex::Complex64;
use qgibbs_circuit::ir::Qubit;
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;
use rand::RngExt;
use rand_distr::Binomial;

use super::machine::Reading;
use super::state::{Listing, State};

pub struct Outcomes<'a> {
    listing: Listing<'a>,
    /// As in the machine, but with each qubit's place in the listing.
    bits: Vec<Reading>,
}

/// How many of `trials` succeed.
pub fn successes(trials: u64, probability: f64, rng: &mut Rng) -> u64 {
    let probability = if probability < 1.0 { probability.max(0.0) } else { 1.0 };
    match trials {
        0 => 0,
        1 => rng.random_bool(probability).into(),
        _ => rng.sample(Binomial::new(trials, probability).expect("it lies in [0, 1]")),
    }
}

/// The qubits that `bits` are still to be read from, in order.
pub fn awaited(bits: &[Reading]) -> Vec<Qubit> {
    let mut qubits: Vec<Qubit> = bits.iter().filter_map(|bit| bit.awaited()).collect();
    qubits.sort_unstable();
    qubits.dedup();
    qubits
}

/// Shows `visit` the outcomes that `bits` can take in `state`.
pub fn read<T>(
    state: &mut State,
    bits: &[Reading],
    visit: impl FnOnce(&Outcomes) -> T,
) -> Result<T> {
    let qubits = awaited(bits);
    let place = |qubit| Reading::Awaits(qubits.partition_point(|&other| other < qubit) as Qubit);
    let bits = bits.iter().map(|&bit| bit.awaited().map_or(bit, place)).collect();
    Ok(visit(&Outcomes { listing: state.listing(&qubits)?, bits }))
}

impl Outcomes<'_> {
    pub fn bits(&self, state: usize) -> impl Iterator<Item = bool> {
        self.bits.iter().map(move |reading| match *reading {
            Reading::Known(value) => value,
            Reading::Awaits(place) => self.listing.bit(state, place as usize),
        })
    }

    pub fn non_zero(&self) -> impl Iterator<Item = (usize, Complex64)> {
        self.listing.non_zero()
    }

    /// The states that `shots` land on, each with its count. The shots are the order statistics
    /// of uniform numbers, drawn as the sweep reaches them, so many cost no more than few.
    pub fn draw(&self, shots: u64, rng: &mut Rng) -> impl Iterator<Item = (usize, u64)> {
        let lowest_above = |floor: f64, shots: u64, rng: &mut Rng| {
            floor - (1.0 - floor) * ((1.0 - rng.random::<f64>()).ln() / shots as f64).exp_m1()
        };
        let (mut states, mut left, mut swept, mut last) = (self.non_zero(), shots, 0.0, 0);
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let next = lowest_above(swept, left, rng);
            let reached = states.any(|(state, amplitude)| {
                (swept, last) = (swept + amplitude.norm_sqr(), state);
                next < swept
            });
            // Rounding can leave the total just short of 1.
            let count = match reached {
                true => 1 + successes(left - 1, (swept - next) / (1.0 - next), rng),
                false => left,
            };
            left -= count;
            Some((last, count))
        })
    }
}
