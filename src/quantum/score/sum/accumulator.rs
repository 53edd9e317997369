//! Sums many short numbers, one after another, in an accumulator that stays narrow.
//!
//! Carrying into a wide total would cost more than adding the number itself. So the accumulator
//! reaches only a few bits past each addend. Before it could overflow, its top bits are set aside
//! in a [`BitHeap`], and fresh qubits take their place. The heap is summed once, at the end.

use qgibbs_circuit::ir::{BlockRef, Builder, Qubit};

use super::adders::{Addend, Adders, Load, placed, signed_digits};
use super::bits::BitHeap;
use crate::quantum::blocks::{bit_length, xor_constant};
use crate::quantum::metric::Metric;

/// With less, setting bits aside costs more than carrying into them.
const LEAST_HEADROOM: usize = 2;

/// Where each addition of a sum goes, on wires that start at 0 and are left with garbage and signs.
pub(crate) struct Accumulator {
    addends: Vec<Addend>,
    /// The value that the accumulator starts with, and its wires then.
    start: (u64, Vec<Qubit>),
    /// Its wires at each addend.
    targets: Vec<Vec<Qubit>>,
    sum_heap: BlockRef,
    sum: Vec<Qubit>,
}

impl Accumulator {
    /// The cheapest way to `constant` plus the addends, modulo 2^`width`, on at most `wires`.
    /// Where none fits, it takes the `width` wires of a plain accumulator. No factor is negative.
    pub(crate) fn plan(
        addends: &[Addend],
        constant: u64,
        width: usize,
        wires: usize,
        metric: Metric,
    ) -> Self {
        let most = bit_length(addends.len() as u128).max(LEAST_HEADROOM);
        // About one addend in 2^headroom sets a bit aside, which takes two wires.
        let least = bit_length((addends.len() / wires.max(1)) as u128).max(LEAST_HEADROOM);
        let mut plans =
            (least..=most).map(|headroom| Self::new(addends, constant, width, headroom, metric));
        let fitting = plans.find(|plan| plan.wires() <= wires);
        fitting.unwrap_or_else(|| Self::new(addends, constant, width, width + 1, metric))
    }

    fn new(
        addends: &[Addend],
        constant: u64,
        width: usize,
        headroom: usize,
        metric: Metric,
    ) -> Self {
        let most = |addend: &Addend| u128::from(addend.largest) * addend.factor as u128;
        let first = (addends.first().map_or(0, |a| bit_length(most(a))) + headroom - 1).min(width);
        let mut heap = BitHeap::new(width, 0);
        heap.push_constant(constant >> first << first);
        let mut wires: Vec<Qubit> = (0..first).map(|_| heap.fresh()).collect();
        let start = (constant % (1 << first), wires.clone());
        let (mut bound, mut targets) = (u128::from(start.0), Vec::new());
        for most in addends.iter().map(most) {
            let reach = bit_length(most) + headroom;
            if reach < width && bit_length(bound + most).max(wires.len()) > reach {
                (reach - 1..)
                    .zip(wires.split_off(reach - 1))
                    .for_each(|(at, wire)| heap.push(at, wire));
                bound = bound.min((1 << wires.len()) - 1);
            }
            bound += most;
            wires.extend((wires.len()..bit_length(bound).min(width)).map(|_| heap.fresh()));
            targets.push(wires.clone());
        }
        wires.into_iter().enumerate().for_each(|(place, wire)| heap.push(place, wire));
        let (sum_heap, sum) = heap.sum(metric);
        Self { addends: addends.to_vec(), start, targets, sum_heap, sum }
    }

    pub(crate) fn wires(&self) -> usize {
        self.sum_heap.width() as usize
    }

    /// Writes the sum onto `wires`, and returns those that hold it. Each number is loaded on `data`.
    pub(crate) fn write(
        &self,
        builder: &mut Builder,
        adders: &mut Adders,
        [data, wires]: [&[Qubit]; 2],
        mut load: impl FnMut(&mut Builder, Load),
    ) -> Vec<Qubit> {
        xor_constant(builder, None, self.start.0, &placed(&self.start.1, wires));
        for (number, (addend, target)) in self.addends.iter().zip(&self.targets).enumerate() {
            let value = &data[..addend.bits()];
            load(builder, Load { number, over: number.checked_sub(1), data: value.to_vec() });
            let digits = signed_digits(addend.factor);
            for (shift, negative) in digits.filter(|&(shift, _)| shift < target.len()) {
                let target = placed(&target[shift..], wires);
                let adder = adders.of(value.len(), target.len());
                let add = |builder: &mut Builder| builder.call(adder, &[value, &target]);
                if negative { builder.inverted(add) } else { add(builder) }
            }
        }
        builder.call(&self.sum_heap, &[wires]);
        placed(&self.sum, wires)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::quantum::blocks::testing::{block, image, number};
    use crate::quantum::settings::Settings;

    /// The block that sums `values`, and the wires of the sum.
    fn summing(terms: &[(u64, Addend)], plan: &Accumulator) -> (BlockRef, Vec<Qubit>) {
        let (mut sum, mut held) = (Vec::new(), 0);
        let summing = block([8, plan.wires()], |builder, [data, wires]| {
            sum = plan.write(
                builder,
                &mut Adders::new(&Settings { optimize: false, ..Settings::default() }),
                [data, wires],
                |builder, Load { number: i, .. }| {
                    xor_constant(
                        builder,
                        None,
                        std::mem::replace(&mut held, terms[i].0) ^ held,
                        data,
                    );
                },
            );
        });
        (summing, sum)
    }

    #[test]
    fn spare_wires_save_the_carries() {
        let addends = [Addend { largest: 15, factor: 1 }; 200];
        let terms = addends.map(|addend| (0, addend));
        let gates = |wires| {
            summing(&terms, &Accumulator::plan(&addends, 0, 12, wires, Metric::default()))
                .0
                .tally()
                .two_qubit
        };
        assert!(gates(250) < 200 * 46 && gates(0) > 200 * 75, "{} {}", gates(250), gates(0));
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn sums_are_exact_on_any_number_of_wires(
            draws in prop::collection::vec((1..200u64, 0..400u64, prop_oneof![Just(8), 1..40i64]), 0..40),
            constant: u64,
            width in 1..22usize,
            wires in 0..120usize,
        ) {
            let term = |&(largest, value, factor): &(u64, u64, i64)| (value.min(largest), Addend { largest, factor });
            let terms: Vec<(u64, Addend)> = draws.iter().map(term).collect();
            let addends: Vec<Addend> = terms.iter().map(|term| term.1).collect();
            let plan = Accumulator::plan(&addends, constant, width, wires, Metric::default());
            prop_assert!(plan.wires() <= wires.max(width));
            let (block, sum) = summing(&terms, &plan);
            let bits = &image(&block, 0)[0].0;
            let found: Vec<bool> = sum.iter().map(|&wire| bits[wire as usize]).collect();
            let model = terms.iter().fold(constant, |sum, (value, a)| sum.wrapping_add(value * a.factor as u64));
            prop_assert_eq!(number(&found), u128::from(model % (1 << width)));
        }
    }
}
