//! Clears the result of a lookup by measuring it.
//!
//! Measuring the data in the X basis, with outcome m, leaves the sign (−1)^(m·table[address]). That
//! is a product of signs on products of address bits, each owed or not by a parity of m. Every such
//! product is one of the low bits times one of the high bits, so about 2√N ANDs serve them all.

use qgibbs_circuit::ir::{Bit, BlockRef, Gate, Kind, Op, Program, Qubit};
use qgibbs_simulate as sim;

use super::measured::{clear_and, if_set};

/// Larger tables are left to their own inverse.
const MAX_ADDRESS_BITS: usize = 16;

/// Amplitudes that differ by less differ by the simulator's rounding alone.
const PHASE_NOISE: f64 = 1e-11;

/// What a lookup does with its qubits, in a call that finds all but the address at 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Layout {
    pub(super) address: Vec<Qubit>,
    pub(super) data: Vec<Qubit>,
}

/// A block that clears the data as `lookup` would, using the bits from `scratch` on: one more than
/// there are data qubits. It is `None` unless `lookup` is proved to load and clear with no phase.
pub(super) fn unloader(lookup: &BlockRef, layout: &Layout, scratch: Bit) -> Option<BlockRef> {
    let Layout { address, data } = layout;
    if address.len() > MAX_ADDRESS_BITS || data.len() > u64::BITS as usize {
        return None;
    }
    let mut terms = loaded(lookup, layout, 1)?;
    if loaded(lookup, layout, 2)?.iter().any(|&left| left != 0) {
        return None;
    }
    for bit in 0..address.len() {
        (0..terms.len())
            .filter(|term| term >> bit & 1 == 1)
            .for_each(|term| terms[term] ^= terms[term ^ 1 << bit]);
    }
    let mut spare: Vec<Qubit> =
        (0..lookup.width()).filter(|qubit| !address.contains(qubit)).collect();
    let parity = spare.pop()?;
    let products = |bits: usize| (1 << bits) - bits - 1;
    let fits =
        |low: &usize| products(*low) + (address.len() - low).saturating_sub(1) <= spare.len();
    let low_bits = (0..=address.len() / 2).rev().find(fits)?;
    let mut writer = Writer { ops: Vec::new(), terms, low: vec![None], parity, held: 0, scratch };
    for (bit, &qubit) in (scratch + 1..).zip(data) {
        let flip = Gate::fixed(Kind::X, &[qubit]);
        let turn = Gate::fixed(Kind::H, &[qubit]).into();
        writer.ops.extend([turn, Op::Measure { qubit, bit }, if_set(bit, vec![flip])]);
    }
    writer.fix_signs(address.split_at(low_bits), spare);
    Some(lookup.with_ops(writer.ops))
}

/// The data at each address after `times` calls, if the simulator finds nothing else changed.
fn loaded(lookup: &BlockRef, Layout { address, data }: &Layout, times: usize) -> Option<Vec<u64>> {
    // A copy of the address shows that each address comes out as itself.
    let (width, bits) = (lookup.width(), address.len() as Qubit);
    let copy: Vec<Qubit> = (width..width + bits).collect();
    let spread =
        |(&qubit, &copy)| [Gate::fixed(Kind::H, &[qubit]), Gate::cx(qubit, copy)].map(Op::Gate);
    let mut ops: Vec<Op> = address.iter().zip(&copy).flat_map(spread).collect();
    ops.extend(vec![Op::call(lookup, (0..width).collect::<Vec<_>>()); times]);
    let frame = Program::from_gates(width + bits, []);
    let states = sim::amplitudes(&frame.with_main(frame.main.with_ops(ops))).ok()?;
    let mut table = vec![0; 1 << bits];
    for (state, amplitude) in &states {
        let number = |qubits: &[Qubit]| {
            qubits
                .iter()
                .rev()
                .fold(0, |number, &qubit| number << 1 | u64::from(state[qubit as usize]))
        };
        let (index, value) = (number(address), number(data));
        let ones = state.iter().filter(|&&bit| bit).count() as u32;
        let in_phase = (amplitude - states[0].1).norm() < PHASE_NOISE;
        if index != number(&copy)
            || ones != 2 * index.count_ones() + value.count_ones()
            || !in_phase
        {
            return None;
        }
        table[index as usize] = value;
    }
    (states.len() == table.len()).then_some(table)
}

struct Writer {
    ops: Vec<Op>,
    /// For each product of address bits, the data bits whose outcomes decide its sign.
    terms: Vec<u64>,
    /// The wire of each product of low bits; `None` for the empty one.
    low: Vec<Option<Qubit>>,
    /// A qubit that adds up outcomes, since a condition cannot, and the set of those it holds.
    parity: Qubit,
    held: u64,
    scratch: Bit,
}

impl Writer {
    fn fix_signs(&mut self, (low, high): (&[Qubit], &[Qubit]), mut spare: Vec<Qubit>) {
        let mut ands = Vec::new();
        for &bit in low {
            for product in self.low.clone() {
                let and = product.zip(product.and_then(|_| spare.pop())).map(|(a, t)| [a, bit, t]);
                self.low.push(Some(and.map_or(bit, |and| and[2])));
                ands.extend(and);
            }
        }
        self.ops.extend(ands.iter().map(|and| Op::Gate(Gate::fixed(Kind::And, and))));
        self.visit(None, 0, (high, self.low.len()), &spare);
        self.hold(0);
        ands.iter().rev().for_each(|&and| self.ops.extend(clear_and(and, self.scratch)));
    }

    /// Fixes the terms from `first` on that have the high product `product`, and then those with
    /// more of the `high` bits, the lowest of which has the place value `weight`.
    fn visit(
        &mut self,
        product: Option<Qubit>,
        first: usize,
        (high, weight): (&[Qubit], usize),
        spare: &[Qubit],
    ) {
        for low in 0..self.low.len() {
            let sign = match (product, self.low[low]) {
                (Some(a), Some(b)) => Gate::fixed(Kind::Cz, &[a, b]),
                (Some(qubit), None) | (None, Some(qubit)) => Gate::fixed(Kind::Z, &[qubit]),
                (None, None) => continue,
            };
            let bit = match self.terms[first + low] {
                0 => continue,
                term if term.is_power_of_two() => self.scratch + 1 + term.ilog2(),
                term => {
                    self.hold(term);
                    self.ops.push(Op::Measure { qubit: self.parity, bit: self.scratch });
                    self.scratch
                }
            };
            self.ops.push(if_set(bit, vec![sign]));
        }
        for (place, &bit) in high.iter().enumerate() {
            let (first, rest) =
                (first + (weight << place), (&high[place + 1..], weight << (place + 1)));
            let Some(product) = product else {
                self.visit(Some(bit), first, rest, spare);
                continue;
            };
            let and = [product, bit, spare[0]];
            self.ops.push(Gate::fixed(Kind::And, &and).into());
            self.visit(Some(spare[0]), first, rest, &spare[1..]);
            self.ops.extend(clear_and(and, self.scratch));
        }
    }

    fn hold(&mut self, outcomes: u64) {
        for bit in (0..64).filter(|bit| (self.held ^ outcomes) >> bit & 1 == 1) {
            self.ops
                .push(if_set(self.scratch + 1 + bit, vec![Gate::fixed(Kind::X, &[self.parity])]));
        }
        self.held = outcomes;
    }
}
