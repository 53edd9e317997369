//! Sums numbers with one full adder for each of their bits, and no carry chain.
//!
//! Every carry stays until the pass is undone, where measurement can clear it for nothing. If the
//! wires cannot hold all carries, the numbers go in batches: each but the last is summed, added to
//! a running total, and undone at once.

use std::ops::Range;

use qgibbs_circuit::ir::{BlockRef, Builder, Gate, Kind, Op, Qubit};

use super::adders::{Addend, Adders, Load, placed, signed_digits};
use super::bits::BitHeap;
use crate::quantum::blocks::{bit_length, xor_constant};
use crate::quantum::settings::Settings;

/// A batch costs about one AND more for each bit of the total. With this many times as many bits of
/// its own, that is no more than an accumulator's carries cost.
const LEAST_BATCH_IN_WIDTHS: usize = 3;

impl Addend {
    /// The factor as (position, negative). Where plain binary has as few digits as the signed form,
    /// it is taken: its digits lie lower.
    fn digits(&self) -> Vec<(usize, bool)> {
        let plain = (0..64).filter(|shift| self.factor.unsigned_abs() >> shift & 1 == 1);
        let plain = plain.map(|shift| (shift, self.factor < 0));
        std::cmp::min_by_key(plain.collect(), signed_digits(self.factor).collect(), Vec::len)
    }

    /// The shifted copies of the number that its product is the sum of.
    pub(crate) fn copies(&self) -> usize {
        self.digits().len()
    }

    /// What a heap makes of `value` times the factor, without the place values below 2^`dropped`.
    pub(crate) fn truncated_products(&self, dropped: usize) -> impl Fn(u64) -> i128 + use<> {
        let digits = self.digits();
        move |value| {
            let term = |&(shift, negative): &(usize, bool)| {
                (i128::from(value) << shift >> dropped) * if negative { -1 } else { 1 }
            };
            digits.iter().map(term).sum()
        }
    }
}

/// Numbers whose carries are held at once.
#[derive(Default)]
struct Batch {
    /// Each load, and the operations that follow it.
    steps: Vec<(Load, Vec<Op>)>,
    /// What the sum is too large by, since −x is written as ¬x, which is 1 − x.
    surplus: u64,
    heap: BitHeap,
}

fn flips(wires: &[Qubit]) -> impl Iterator<Item = Op> {
    wires.iter().map(|&wire| Gate::fixed(Kind::X, &[wire]).into())
}

impl Batch {
    fn owe(&mut self, place: usize, negative: bool) {
        let owed = u64::from(negative).checked_shl(place as u32).unwrap_or(0);
        self.surplus = self.surplus.wrapping_add(owed);
    }

    /// Loads each number onto wires of its own, which takes the fewest two-qubit gates.
    fn side_by_side(addends: &[Addend], dropped: usize, width: usize) -> Self {
        let mut batch = Self { heap: BitHeap::new(width, 0), ..Self::default() };
        for (number, addend) in addends.iter().enumerate() {
            let (digits, bits) = (addend.digits(), addend.bits());
            let Some(&(highest, is_negated)) = digits.last() else { continue };
            let first = dropped.saturating_sub(highest).min(bits);
            let data: Vec<Qubit> = (first..bits).map(|_| batch.heap.fresh()).collect();
            for (bit, &wire) in (first..).zip(&data) {
                for &(shift, negative) in &digits {
                    let Some(place) = (bit + shift).checked_sub(dropped) else { continue };
                    batch.owe(place, negative);
                    // The wire itself goes to the highest digit, with that one's sign.
                    if shift == highest {
                        batch.heap.push(place, wire);
                    } else {
                        batch.heap.push_copy(place, wire, negative != is_negated);
                    }
                }
            }
            let after = flips(if is_negated { &data } else { &[] }).collect();
            batch.steps.push((Load { number, over: None, data }, after));
        }
        batch
    }

    /// Loads the addends in `range` onto two registers in turn, which lie just past the `reserved`
    /// wires. That takes one wire for each bit, its carry.
    fn streamed(addends: &[Addend], range: Range<usize>, width: usize, reserved: usize) -> Self {
        let widest = addends[range.clone()].iter().map(Addend::bits).max().unwrap_or(0);
        let mut batch =
            Self { heap: BitHeap::new(width, reserved + 2 * widest), ..Self::default() };
        let mut before = Vec::new();
        for number in range.clone() {
            let first = (reserved + number % 2 * widest) as Qubit;
            let data: Vec<Qubit> = (first..).take(addends[number].bits()).collect();
            let (mut digits, mut after) = (addends[number].digits(), Vec::new());
            // Complemented bits are taken in at once, before any others of these wires are lent.
            digits.sort_by_key(|&(_, negative)| !negative);
            for (shift, negative) in digits {
                for (place, &wire) in (shift..).zip(&data) {
                    batch.owe(place, negative);
                    batch.heap.lend(place, wire);
                }
                if negative {
                    after
                        .extend(flips(&data).chain(batch.heap.taken_in(&data)).chain(flips(&data)));
                }
            }
            before.extend(data.iter().filter(|_| number + 1 == range.end));
            after.extend(batch.heap.taken_in(&std::mem::replace(&mut before, data.clone())));
            let over = (number >= range.start + 2).then(|| number - 2);
            batch.steps.push((Load { number, over, data }, after));
        }
        batch
    }
}

pub(crate) struct HeapSum {
    /// Each with the block that sums its heap, and the wires that then hold the sum.
    batches: Vec<(Batch, BlockRef, Vec<Qubit>)>,
    /// The width of the running total, on the first wires, and what it starts at.
    total: (usize, u64),
}

impl HeapSum {
    /// `constant` plus the addends, modulo 2^`width`, all held at once. Place values below
    /// 2^`dropped` are neither loaded nor added, and the sum starts at that place.
    pub(crate) fn whole(
        addends: &[Addend],
        dropped: usize,
        constant: u64,
        width: usize,
        settings: &Settings,
    ) -> Self {
        Self::of_batches(vec![Batch::side_by_side(addends, dropped, width)], 0, constant, settings)
    }

    /// The sum on at most `wires`, in the fewest batches, of which the last is the fullest. It is
    /// None where batches would be so small that adding them to the total costs more than they save.
    /// No addend has fewer bits than the one before.
    pub(crate) fn batched(
        addends: &[Addend],
        constant: u64,
        width: usize,
        wires: usize,
        settings: &Settings,
    ) -> Option<Self> {
        let plan = |ranges: &[Range<usize>]| {
            let total = if ranges.len() > 1 { width } else { 0 };
            let batch =
                |range: &Range<usize>| Batch::streamed(addends, range.clone(), width, total);
            Self::of_batches(ranges.iter().map(batch).collect(), total, constant, settings)
        };
        let bits = |range: Range<usize>| {
            addends[range].iter().map(|a| a.bits() * a.copies()).sum::<usize>()
        };
        let all = 0..addends.len();
        let whole = (bits(all.clone()) <= wires).then(|| plan(std::slice::from_ref(&all)));
        if let Some(whole) = whole.filter(|whole| whole.wires() <= wires) {
            return Some(whole);
        }
        let (mut ranges, mut end) = (Vec::new(), all.end);
        while end > 0 || ranges.is_empty() {
            // The same numbers take other wires in the last batch than in an earlier one.
            let overflows = |&start: &usize| {
                bits(start..end) > wires || plan(&[start..end, start..end]).wires() > wires
            };
            let start = Vec::from_iter(0..end).partition_point(overflows);
            if start > 0 && bits(start..end) < LEAST_BATCH_IN_WIDTHS * width {
                return None;
            }
            ranges.insert(0, start..end);
            end = start;
        }
        Some(plan(&ranges)).filter(|plan| plan.wires() <= wires)
    }

    fn of_batches(
        mut batches: Vec<Batch>,
        total: usize,
        constant: u64,
        settings: &Settings,
    ) -> Self {
        let constant = batches.iter().fold(constant, |sum, batch| sum.wrapping_sub(batch.surplus));
        let (last, earlier) = batches.split_last_mut().expect("there is a batch");
        for batch in earlier {
            batch.heap.narrow_to(bit_length(batch.heap.largest_sum()));
        }
        (0..total).for_each(|place| last.heap.push(place, place as Qubit));
        last.heap.push_constant(if total == 0 { constant } else { 0 });
        let summed = |mut batch: Batch| {
            let (block, sum) = std::mem::take(&mut batch.heap).sum(settings.metric);
            (batch, settings.polished(block), sum)
        };
        Self { batches: batches.into_iter().map(summed).collect(), total: (total, constant) }
    }

    pub(crate) fn wires(&self) -> usize {
        self.batches.iter().map(|(_, block, _)| block.width() as usize).max().unwrap_or(0)
    }

    /// Whether each number is loaded only once.
    pub(crate) fn is_whole(&self) -> bool {
        self.batches.len() == 1
    }

    /// Writes the sum onto `wires`, and returns those that hold it.
    pub(crate) fn write(
        &self,
        builder: &mut Builder,
        adders: &mut Adders,
        wires: &[Qubit],
        mut load: impl FnMut(&mut Builder, Load),
    ) -> Vec<Qubit> {
        let mut sum_batch = |builder: &mut Builder, batch: &Batch, block: &BlockRef| {
            for (step, after) in &batch.steps {
                load(builder, Load { data: placed(&step.data, wires), ..*step });
                builder.extend(after.iter().map(|op| op.renamed(|wire| wires[wire as usize])));
            }
            builder.call(block, &[&wires[..block.width() as usize]]);
        };
        let total = &wires[..self.total.0];
        xor_constant(builder, None, self.total.1, total);
        let ((last, block, sum), earlier) = self.batches.split_last().expect("there is a batch");
        for (batch, block, sum) in earlier {
            builder.within(
                |builder| sum_batch(builder, batch, block),
                |builder| {
                    builder.call(adders.of(sum.len(), total.len()), &[&placed(sum, wires), total])
                },
            );
        }
        sum_batch(builder, last, block);
        placed(sum, wires)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Program;
    use qgibbs_testing::cases;

    use super::*;
    use crate::quantum::blocks::testing::{block, image, number, with_measurement};
    use crate::quantum::metric::Metric;

    fn for_t() -> Settings {
        Settings { metric: Metric::TGates, ..Settings::default() }
    }

    /// The block that sums `values`, and the wires of the sum.
    fn summing(values: &[u64], plan: &HeapSum) -> (BlockRef, Vec<Qubit>) {
        let mut sum = Vec::new();
        let summing = block([plan.wires()], |builder, [wires]| {
            let load = |builder: &mut Builder, Load { number, over, data }| {
                xor_constant(
                    builder,
                    None,
                    values[number] ^ over.map_or(0, |over| values[over]),
                    &data,
                );
            };
            sum = plan.write(builder, &mut Adders::new(&for_t()), wires, load);
        });
        (summing, sum)
    }

    #[test]
    fn a_bit_takes_one_and_that_measurement_undoes() {
        let addends = [Addend { largest: 15, factor: 1 }; 50];
        let plan = HeapSum::batched(&addends, 0, 10, 512, &for_t()).unwrap();
        let (sum, _) = summing(&[9; 50], &plan);
        let undone = block([plan.wires()], |builder, [wires]| {
            builder.within(
                |builder| builder.call(&sum, &[wires]),
                |builder| builder.each(Kind::Z, wires),
            );
        });
        let t_gates = with_measurement(&Program::new(undone, Vec::new())).main.tally().t_gates;
        assert!((4 * 190..=4 * 200).contains(&t_gates), "{t_gates}");
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn sums_are_exact_in_any_batches(
            mut draws in prop::collection::vec((1..200u64, 0..400u64, prop_oneof![Just(8), -40..40i64]), 0..40),
            constant: u64,
            width in 1..18usize,
            wires in 40..300usize,
        ) {
            draws.sort_unstable();
            let values: Vec<u64> = draws.iter().map(|&(largest, value, _)| value.min(largest)).collect();
            let addends: Vec<Addend> = draws.iter().map(|&(largest, _, factor)| Addend { largest, factor }).collect();
            let Some(plan) = HeapSum::batched(&addends, constant, width, wires, &for_t()) else { return Ok(()) };
            prop_assert!(plan.wires() <= wires);
            let (block, sum) = summing(&values, &plan);
            let bits = &image(&block, 0)[0].0;
            let found: Vec<bool> = sum.iter().map(|&wire| bits[wire as usize]).collect();
            let terms = values.iter().zip(&addends).map(|(&value, addend)| value as i64 * addend.factor);
            prop_assert_eq!(number(&found), u128::from(constant.wrapping_add_signed(terms.sum()) % (1 << width)));
        }
    }
}
