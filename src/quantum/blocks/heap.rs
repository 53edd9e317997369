//! Sums a heap of bits with full adders, at 7 CX a bit and with no carry chain.
//!
//! The adders leave garbage and signs, so they belong inside a computation that is undone or measured.

use qgibbs_circuit::ir::{BlockRef, Builder, Gate, Kind, Op, Qubit, Role};

/// Bits by their place value, on wires that it numbers from 0. The sum wraps around at its width.
#[derive(Clone, Debug)]
pub(crate) struct BitHeap {
    columns: Vec<Vec<Qubit>>,
    wires: Qubit,
    gates: Vec<Gate>,
}

impl BitHeap {
    pub(crate) fn new(width: usize) -> Self {
        Self { columns: vec![Vec::new(); width], wires: 0, gates: Vec::new() }
    }

    /// A wire at 0 that nothing has used.
    pub(crate) fn fresh(&mut self) -> Qubit {
        self.wires += 1;
        self.wires - 1
    }

    /// Adds `wire` times 2^`place`, and gives the wire up.
    pub(crate) fn push(&mut self, place: usize, wire: Qubit) {
        if let Some(column) = self.columns.get_mut(place) {
            column.push(wire);
        }
    }

    /// Adds a copy of `wire`, or of its complement, times 2^`place`.
    pub(crate) fn push_copy(&mut self, place: usize, wire: Qubit, complement: bool) {
        if place < self.columns.len() {
            let copy = self.fresh();
            self.gates.push(Gate::cx(wire, copy));
            self.gates.extend(complement.then(|| Gate::fixed(Kind::X, &[copy])));
            self.push(place, copy);
        }
    }

    pub(crate) fn push_constant(&mut self, value: u64) {
        for place in (0..self.columns.len()).filter(|place| value >> place & 1 == 1) {
            let one = self.fresh();
            self.gates.push(Gate::fixed(Kind::X, &[one]));
            self.push(place, one);
        }
    }

    /// The block on all wires that sums the heap, and the wires that then hold the sum.
    pub(crate) fn sum(mut self) -> (BlockRef, Vec<Qubit>) {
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
                    Some(c) => self.full_adder(a, b, c),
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

    fn full_adder(&mut self, a: Qubit, b: Qubit, c: Qubit) -> (Qubit, Qubit) {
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

    use super::super::testing::{image, number};
    use super::*;

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn heaps_are_summed(
            places in prop::collection::vec(0..7usize, 1..30),
            width in 1..10usize,
            constant: u64,
            input: u32,
        ) {
            let mut heap = BitHeap::new(width);
            let wires: Vec<Qubit> = places.iter().map(|_| heap.fresh()).collect();
            heap.push_copy(1, wires[0], true);
            places.iter().zip(wires).for_each(|(&place, wire)| heap.push(place, wire));
            heap.push_constant(constant);
            let (block, sum) = heap.sum();
            let input = u128::from(input) % (1 << places.len());
            let bits = &image(&block, input)[0].0;
            let found: Vec<bool> = sum.iter().map(|&wire| bits[wire as usize]).collect();
            let terms = places.iter().enumerate().map(|(wire, place)| (input >> wire & 1) << place);
            let model = terms.sum::<u128>() + 2 * (!input & 1) + u128::from(constant);
            prop_assert_eq!(number(&found), model % (1 << width));
        }
    }
}
