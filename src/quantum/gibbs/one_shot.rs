//! The `oracle` sampler for one query, where there are qubits enough to keep every column.
//!
//! Each column is looked up into wires of its own, and all bits go into one [`BitHeap`]. Bits too
//! fine to matter are neither looked up nor added.

use qgibbs_circuit::ir::{BlockRef, Builder, Kind, Program, Qubit, Role};
use qgibbs_learn::game::payoff::{Payoff, Query};

use super::Settings;
use super::oracle::Sampling;
use crate::quantum::blocks::heap::BitHeap;
use crate::quantum::blocks::lookup::AddressDecoder;
use crate::quantum::blocks::multiply::signed_digits;
use crate::quantum::blocks::{address_bits, bit_length};

/// Dropped bits may give scores a standard deviation of this many tolerances, in nats. Independent
/// errors move a distribution by about 0.4 times their standard deviation.
const NOISE_TOLERANCES: f64 = 1.5;

/// One shifted copy of a column in the deficit.
#[derive(Clone, Copy)]
struct Digit {
    shift: usize,
    negative: bool,
}

/// The digits of −`weight`. Where plain binary has as few, it is taken: its digits lie lower.
fn digits(weight: i64) -> Vec<Digit> {
    let signed = signed_digits(-weight).map(|(shift, negative)| Digit { shift, negative });
    let plain = (0..64).filter(|shift| weight.unsigned_abs() >> shift & 1 == 1);
    let plain = plain.map(|shift| Digit { shift, negative: weight > 0 });
    std::cmp::min_by_key(plain.collect(), signed.collect(), Vec::len)
}

/// The deficits with everything below the place value 2^`dropped` left out.
struct Truncated<'a> {
    payoff: &'a Payoff,
    /// Each column of the support, and its digits.
    columns: &'a [(usize, Vec<Digit>)],
    dropped: usize,
}

impl Truncated<'_> {
    fn stored(&self, column: usize) -> impl Iterator<Item = i64> {
        let offset = self.payoff.encoding().offset;
        self.payoff.column(column).iter().map(move |&entry| i64::from(entry) - offset)
    }

    /// Each outcome's deficit, up to a constant.
    fn sums(&self) -> Vec<i128> {
        let mut sums = vec![0; self.payoff.rows()];
        for (column, digits) in self.columns {
            for (sum, stored) in sums.iter_mut().zip(self.stored(*column)) {
                for &Digit { shift, negative } in digits {
                    let term = i128::from(stored) << shift >> self.dropped;
                    *sum += if negative { -term } else { term };
                }
            }
        }
        sums
    }

    /// The heap of the sums plus `constant`, and each column's wires for its highest bits.
    fn heap(&self, width: usize, mut constant: u64) -> (BitHeap, Vec<Vec<Qubit>>, Vec<Qubit>) {
        let (bits, mut heap) = (self.payoff.encoding().bits, BitHeap::new(width));
        let (mut loaded, mut complemented) = (Vec::new(), Vec::new());
        for (_, digits) in self.columns {
            let Some((highest, lower)) = digits.split_last() else { continue };
            let first = self.dropped.saturating_sub(highest.shift).min(bits);
            let wires: Vec<Qubit> = (first..bits).map(|_| heap.fresh()).collect();
            for (bit, &wire) in (first..).zip(&wires) {
                for digit in lower.iter().chain([highest]) {
                    let Some(place) = (bit + digit.shift).checked_sub(self.dropped) else {
                        continue;
                    };
                    // −x is ¬x − 1. The wire itself goes to the highest digit, with that one's sign.
                    if digit.negative && place < width {
                        constant = constant.wrapping_sub(1 << place);
                    }
                    if digit.shift == highest.shift {
                        heap.push(place, wire);
                    } else {
                        heap.push_copy(place, wire, digit.negative != highest.negative);
                    }
                }
            }
            complemented.extend(wires.iter().filter(|_| highest.negative));
            loaded.push(wires);
        }
        heap.push_constant(constant);
        (heap, loaded, complemented)
    }

    /// The block that computes `sums` − `least`, and its qubits that hold that; None if too wide.
    fn deficits(
        &self,
        sampling: &Sampling,
        (width, least): (usize, i128),
        settings: &Settings,
    ) -> Option<(BlockRef, Vec<Qubit>)> {
        let (rows, bits) = (self.payoff.rows(), self.payoff.encoding().bits);
        let (heap, loaded, complemented) = self.heap(width, -least as u64);
        let (sum_heap, sum) = heap.sum();
        let taken = sum_heap.width() as usize + sampling.qubits_beside_deficit(width);
        let spare = settings.qubit_limit().checked_sub(taken)?;
        let decoder = AddressDecoder::cheapest_of_all(rows, bits, loaded.len(), spare)?;

        let mut builder = Builder::default();
        let address = builder.register("q", address_bits(rows));
        let products = builder.register("products", decoder.qubits());
        let wires = builder.register("sum", sum_heap.width() as usize);
        let near = builder.register("near", sampling.near_qubits());
        let placed =
            |own: &[Qubit]| own.iter().map(|&wire| wires[wire as usize]).collect::<Vec<_>>();
        builder.call(&decoder.block(), &[&address, &products]);
        for (number, ((column, _), data)) in self.columns.iter().zip(&loaded).enumerate() {
            let values = self.stored(*column).map(|stored| stored as u64 >> (bits - data.len()));
            let lookup = decoder.lookup(format!("lookup_{number}"), values.collect(), data.len());
            builder.call(&settings.polish()(&lookup), &[&address, &products, &placed(data)]);
        }
        builder.each(Kind::X, &placed(&complemented));
        builder.call(&settings.polish()(&sum_heap), &[&wires]);
        sampling.test_window(&mut builder, &placed(&sum), &near);
        Some((builder.finish("compute_deficit", Role::Plain), placed(&sum)))
    }
}

/// The cheapest such circuit and its chance of success, if it fits. `ideal` are the Gibbs weights.
pub(super) fn circuit(
    payoff: &Payoff,
    query: &Query,
    ideal: &[f64],
    settings: &Settings,
) -> Option<(Program, f64)> {
    let weighted = query.strategy.support().iter().filter(|(_, weight)| *weight != 0);
    let columns: Vec<_> = weighted.map(|&(column, weight)| (column, digits(weight))).collect();
    let terms: usize = columns.iter().map(|(_, digits)| digits.len()).sum();
    if payoff.is_mirrored() || query.bonus != 0 || terms > settings.qubit_limit() {
        return None;
    }
    // What is dropped follows from the weights and the step, unless this table's errors line up.
    let unit = NOISE_TOLERANCES * settings.tolerance / query.step / (terms as f64 / 12.0).sqrt();
    let most_dropped = (unit.log2() as usize).min(62);
    let within_tolerance = |dropped: usize| {
        let truncated = Truncated { payoff, columns: &columns, dropped };
        let sums = truncated.sums();
        let (least, greatest) = (*sums.iter().min()?, *sums.iter().max()?);
        let width = bit_length(greatest.abs_diff(least)).max(1);
        let step = query.step * (dropped as f64).exp2();
        let sampling = Sampling::new(payoff, width, false, step, settings.tolerance);
        let chances: Vec<f64> =
            sums.iter().map(|sum| sampling.chance((sum - least) as i64)).collect();
        (total_variation(&chances, ideal) <= settings.tolerance)
            .then(|| (truncated, sampling, (width, least), chances.iter().sum::<f64>()))
    };
    let (truncated, sampling, range, total) =
        (0..=most_dropped).rev().find_map(within_tolerance)?;
    let (block, deficit) = truncated.deficits(&sampling, range, settings)?;
    Some(sampling.cheapest(&block, &deficit, total / ideal.len() as f64))
}

/// Between two distributions that are given by their weights.
fn total_variation(first: &[f64], second: &[f64]) -> f64 {
    let [first_total, second_total]: [f64; 2] = [first, second].map(|weights| weights.iter().sum());
    let gaps = first.iter().zip(second).map(|(a, b)| (a / first_total - b / second_total).abs());
    gaps.sum::<f64>() / 2.0
}
