//! Sums a heap of bits with full adders, at 7 CX or one AND a bit, and with no carry chain.
//!
//! The adders leave garbage and signs, so they belong inside a computation that is undone or measured.

use std::sync::LazyLock;

use qgibbs_circuit::ir::{BlockRef, Builder, Gate, Kind, Op, Qubit, Role};

use crate::quantum::blocks::adder::carry_out;
use crate::quantum::metric::Metric;

/// On three bits and a wire at 0. It keeps two of them, and leaves the sum and the carry on the others.
static FULL_ADDER: LazyLock<BlockRef> = LazyLock::new(|| {
    let mut builder = Builder::default();
    builder.register("bits", 4);
    builder.extend(carry_out([0, 1, 2], 3).map(Op::Gate));
    builder.cx(0, 1);
    builder.cx(1, 2);
    builder.finish("full_adder", Role::Arithmetic)
});

/// Bits by their place value, on wires that it numbers from 0. The sum wraps around at its width.
#[derive(Clone, Debug, Default)]
pub(super) struct BitHeap {
    columns: Vec<Vec<Qubit>>,
    /// Bits on wires that are not the heap's own, by their places.
    lent: Vec<(usize, Qubit)>,
    wires: Qubit,
    gates: Vec<Gate>,
}

impl BitHeap {
    /// The first `reserved` wires are the caller's.
    pub(super) fn new(width: usize, reserved: usize) -> Self {
        Self { columns: vec![Vec::new(); width], wires: reserved as Qubit, ..Self::default() }
    }

    pub(super) fn largest_sum(&self) -> u128 {
        self.columns.iter().enumerate().map(|(place, column)| (column.len() as u128) << place).sum()
    }

    pub(super) fn narrow_to(&mut self, width: usize) {
        self.columns.truncate(width.max(1));
    }

    /// A wire at 0 that nothing has used.
    pub(super) fn fresh(&mut self) -> Qubit {
        self.wires += 1;
        self.wires - 1
    }

    /// Adds `wire` times 2^`place`, and gives the wire up.
    pub(super) fn push(&mut self, place: usize, wire: Qubit) {
        if let Some(column) = self.columns.get_mut(place) {
            column.push(wire);
        }
    }

    /// Adds a copy of `wire`, or of its complement, times 2^`place`.
    pub(super) fn push_copy(&mut self, place: usize, wire: Qubit, complement: bool) {
        if place < self.columns.len() {
            let copy = self.fresh();
            self.gates.push(Gate::cx(wire, copy));
            self.gates.extend(complement.then(|| Gate::fixed(Kind::X, &[copy])));
            self.push(place, copy);
        }
    }

    /// Adds `wire` times 2^`place`, and keeps the wire's value. It must stay until it is [`Self::taken_in`].
    pub(super) fn lend(&mut self, place: usize, wire: Qubit) {
        if place < self.columns.len() {
            self.lent.push((place, wire));
        }
    }

    /// The operations after which the heap no longer needs the lent wires among `due`. Where it can,
    /// a full adder takes a second lent bit along, which saves copying it.
    pub(super) fn taken_in(&mut self, due: &[Qubit]) -> Vec<Op> {
        let mut ops = Vec::new();
        while let Some(at) = self.lent.iter().position(|(_, wire)| due.contains(wire)) {
            let (place, wire) = self.lent.remove(at);
            let (is_top, column) = (place + 1 == self.columns.len(), &mut self.columns[place]);
            let second = self.lent.iter().position(|&(other, _)| other == place);
            let (second, sum) = match (second, &column[..]) {
                (_, &[.., sum]) if is_top => {
                    ops.push(Gate::cx(wire, sum).into());
                    continue;
                }
                (Some(at), &[.., sum]) => (self.lent.remove(at).1, sum),
                (None, &[.., _, sum]) => (column.remove(column.len() - 2), sum),
                _ => {
                    let copy = self.fresh();
                    self.push(place, copy);
                    ops.push(Gate::cx(wire, copy).into());
                    continue;
                }
            };
            let carry = self.fresh();
            self.push(place + 1, carry);
            ops.push(Op::call(&FULL_ADDER, [wire, second, sum, carry]));
        }
        ops
    }

    pub(super) fn push_constant(&mut self, value: u64) {
        for place in (0..self.columns.len()).filter(|place| value >> place & 1 == 1) {
            let one = self.fresh();
            self.gates.push(Gate::fixed(Kind::X, &[one]));
            self.push(place, one);
        }
    }

    /// The block on all wires that sums the heap, and the wires that then hold the sum.
    pub(super) fn sum(mut self, metric: Metric) -> (BlockRef, Vec<Qubit>) {
        let (width, mut sum) = (self.columns.len(), Vec::new());
        for place in 0..width {
            // Taking from the front makes a tree, which is far shallower than a chain.
            let mut column =
                std::collections::VecDeque::from(std::mem::take(&mut self.columns[place]));
            sum.push(loop {
                let Some(a) = column.pop_front() else { break self.fresh() };
                let Some(b) = column.pop_front() else { break a };
                if place + 1 == width {
                    self.gates.push(Gate::cx(a, b));
                    column.push_back(b);
                    continue;
                }
                let (low, carry) = match column.pop_front() {
                    Some(c) => self.full_adder([a, b, c], metric),
                    None => self.half_adder(a, b),
                };
                column.push_back(low);
                self.push(place + 1, carry);
            });
        }
        let mut builder = Builder::default();
        builder.register("heap", self.wires as usize);
        builder.extend(self.gates.into_iter().map(Op::Gate));
        (builder.finish("sum_bits", Role::Arithmetic), sum)
    }

    fn half_adder(&mut self, a: Qubit, b: Qubit) -> (Qubit, Qubit) {
        let carry = self.fresh();
        self.gates.extend([Gate::fixed(Kind::And, &[a, b, carry]), Gate::cx(a, b)]);
        (b, carry)
    }

    fn full_adder(&mut self, [a, b, c]: [Qubit; 3], metric: Metric) -> (Qubit, Qubit) {
        if metric == Metric::TGates {
            let carry = self.fresh();
            self.gates.extend(carry_out([c, a, b], carry));
            self.gates.extend([Gate::cx(a, c), Gate::cx(b, c)]);
            return (c, carry);
        }
        let low = self.fresh();
        self.gates.extend([Gate::cx(a, b), Gate::cx(b, low), Gate::cx(c, low), Gate::cx(a, c)]);
        self.gates.push(Gate::fixed(Kind::Margolus, &[c, b, a]));
        (low, a)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::quantum::blocks::testing::{image, number};

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn heaps_are_summed(
            places in prop::collection::vec(0..7usize, 1..30),
            width in 1..10usize,
            constant: u64,
            input: u32,
            metric in prop::sample::select(&[Metric::TwoQubitGates, Metric::TGates]),
        ) {
            let mut heap = BitHeap::new(width, 0);
            let wires: Vec<Qubit> = places.iter().map(|_| heap.fresh()).collect();
            heap.push_copy(1, wires[0], true);
            places.iter().zip(wires).for_each(|(&place, wire)| heap.push(place, wire));
            heap.push_constant(constant);
            let (block, sum) = heap.sum(metric);
            let input = u128::from(input) % (1 << places.len());
            let bits = &image(&block, input)[0].0;
            let found: Vec<bool> = sum.iter().map(|&wire| bits[wire as usize]).collect();
            let terms = places.iter().enumerate().map(|(wire, place)| (input >> wire & 1) << place);
            let model = terms.sum::<u128>() + 2 * (!input & 1) + u128::from(constant);
            prop_assert_eq!(number(&found), model % (1 << width));
        }
    }
}
