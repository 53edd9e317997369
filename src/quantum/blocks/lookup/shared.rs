//! Many lookups at one address, which share all the work that does not depend on the table.
//!
//! The decoder computes the products of the low address bits, every XOR within small groups of
//! them, and the products of the high bits. A lookup then takes one CX for each group. Its
//! Margolus gates leave signs, so it belongs inside a computation that is undone or measured.
//!
//! In a long table, the top bits of the address can be kept apart from the other high bits. Each
//! lookup then makes the products of both kinds itself, on one wire.

use super::super::{address_bits, xor_constant};
use super::anf::{compute_product, moebius_transform};
use crate::circuit::ir::{BlockRef, Builder, Gate, Kind, Qubit, Role};

/// Games count on few lookups a pass; more of them repay larger groups.
const LARGEST_GROUP_IN_GAMES: usize = 4;
const LARGEST_GROUP: usize = 8;
/// A cofactor is one machine word.
const MOST_LOW_BITS: usize = 6;

#[derive(Clone, Debug)]
pub(crate) struct AddressDecoder {
    size: usize,
    low_bits: usize,
    /// The wire of each product, by the mask of its address bits; entry 0 is unused.
    low_products: Vec<Qubit>,
    /// A power of two of them, if there are top bits.
    high_products: Vec<Qubit>,
    top_products: Vec<Qubit>,
    /// For each group of low products, the wire of each XOR of them, by mask.
    groups: Vec<Vec<Qubit>>,
    group_size: usize,
    wires: Qubit,
}

impl AddressDecoder {
    /// The decoder expected to take the fewest CX for `lookups` tables of `size` × `bits`,
    /// among those that need at most `qubits` beyond the address.
    pub(crate) fn cheapest(
        size: usize,
        bits: usize,
        lookups: usize,
        qubits: usize,
    ) -> Option<Self> {
        Self::cheapest_among(size, bits, lookups, qubits, (LARGEST_GROUP_IN_GAMES, &[0]))
    }

    /// [`Self::cheapest`], with larger groups and with top bits on offer as well.
    pub(crate) fn cheapest_of_all(
        size: usize,
        bits: usize,
        lookups: usize,
        qubits: usize,
    ) -> Option<Self> {
        let top_bits: Vec<usize> = (0..=address_bits(size) / 2).collect();
        Self::cheapest_among(size, bits, lookups, qubits, (LARGEST_GROUP, &top_bits))
    }

    fn cheapest_among(
        size: usize,
        bits: usize,
        lookups: usize,
        qubits: usize,
        (largest_group, top_bits): (usize, &[usize]),
    ) -> Option<Self> {
        let all = address_bits(size);
        let splits = (1..=all.min(MOST_LOW_BITS))
            .flat_map(|low| top_bits.iter().map(move |&top| (low, top)));
        splits
            .filter(|&(low, top)| {
                (top == 0 || low + top < all) && size >> (low + top) <= qubits + all
            })
            .flat_map(|split| (1..=largest_group).map(move |group| Self::new(size, split, group)))
            .filter(|decoder| decoder.qubits() <= qubits)
            .map(|decoder| (decoder.expected_gates(bits, lookups), decoder))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, decoder)| decoder)
    }

    fn new(size: usize, (low_bits, top_bits): (usize, usize), group_size: usize) -> Self {
        let mut wires = address_bits(size) as Qubit;
        // Wires by mask: single bits are `given`, and every other mask takes a new wire.
        let mut assign = |count: usize, given: &dyn Fn(usize) -> Qubit| -> Vec<Qubit> {
            let wire = |mask: usize| match mask.count_ones() {
                0 => Qubit::MAX,
                1 => given(mask.ilog2() as usize),
                _ => (wires, wires += 1).0,
            };
            (0..count).map(wire).collect()
        };
        let low_products = assign(size.min(1 << low_bits), &|bit| bit as Qubit);
        let below_top = address_bits(size) - top_bits;
        let high = size.min(1 << below_top).div_ceil(1 << low_bits);
        let high_products = assign(high, &|bit| (low_bits + bit) as Qubit);
        let top_products = assign(size.div_ceil(1 << below_top), &|bit| (below_top + bit) as Qubit);
        let groups = low_products[1..].chunks(group_size);
        let groups = groups.map(|group| assign(1 << group.len(), &|bit| group[bit])).collect();
        // Cofactors of high products are summed in the last wire; the one before joins top to high.
        wires += Qubit::from(high_products.len() > 1) + Qubit::from(top_products.len() > 1);
        Self {
            size,
            low_bits,
            low_products,
            high_products,
            top_products,
            groups,
            group_size,
            wires,
        }
    }

    /// The size of the `products` register.
    pub(crate) fn qubits(&self) -> usize {
        self.wires as usize - address_bits(self.size)
    }

    /// Only ranks decoders, for random tables; bills are counted from the blocks.
    fn expected_gates(&self, bits: usize, lookups: usize) -> f64 {
        let terms: f64 = self.groups.iter().map(|xors| 1.0 - 1.0 / xors.len() as f64).sum();
        let high = self.size.div_ceil(1 << self.low_bits) as f64;
        let joined =
            (high + 1.0 - (self.high_products.len() + self.top_products.len()) as f64).max(0.0);
        let per_bit = high * terms + (high - 1.0) * 3.5;
        self.block().tally().two_qubit as f64
            + per_bit * (bits * lookups) as f64
            + 6.0 * joined * lookups as f64
    }

    fn builder(&self) -> Builder {
        let mut builder = Builder::default();
        builder.register("address", address_bits(self.size));
        builder.register("products", self.qubits());
        builder
    }

    /// The block on (address, products) that fills the products, which start at 0.
    pub(crate) fn block(&self) -> BlockRef {
        let mut builder = self.builder();
        let composite = |wires: &[Qubit]| (0..wires.len()).filter(|mask| mask.count_ones() > 1);
        for wires in [&self.low_products, &self.high_products, &self.top_products] {
            composite(wires).for_each(|product| compute_product(&mut builder, wires, product));
        }
        for xors in &self.groups {
            for mask in composite(xors) {
                let rest = mask & (mask - 1);
                builder.cx(xors[rest], xors[mask]);
                builder.cx(xors[mask - rest], xors[mask]);
            }
        }
        builder.finish("decode_address", Role::Addressing)
    }

    /// The block on (address, products, data) that XORs `values[address]` into the data, up to
    /// a sign. Addresses past the table read arbitrary values.
    pub(crate) fn lookup(&self, name: String, mut values: Vec<u64>, bits: usize) -> BlockRef {
        moebius_transform(&mut values);
        let mut builder = self.builder();
        let data = builder.register("data", bits);
        let (sum, mut held) = (self.wires - 1, 0);
        for (high, terms) in values.chunks(1 << self.low_bits).enumerate() {
            let (product, join) = self.high_product(high);
            builder.extend(join.map(|qubits| Gate::fixed(Kind::And, &qubits).into()));
            xor_constant(&mut builder, product, terms[0], &data);
            for (bit, &target) in data.iter().enumerate() {
                let cofactor =
                    terms[1..].iter().rev().fold(0, |mask, term| mask << 1 | term >> bit & 1);
                match product {
                    None => self.xor_products(&mut builder, cofactor, target),
                    Some(_) if cofactor == 0 => {}
                    Some(product) => {
                        self.xor_products(&mut builder, held ^ cofactor, sum);
                        held = cofactor;
                        builder.gate(Kind::Margolus, &[product, sum, target]);
                    }
                }
            }
            builder.extend(join.map(|qubits| Gate::fixed(Kind::Unand, &qubits).into()));
        }
        self.xor_products(&mut builder, held, sum);
        builder.finish(name, Role::Lookup)
    }

    /// The wire for the product of the bits in `mask`, and the AND that must first be put on it.
    fn high_product(&self, mask: usize) -> (Option<Qubit>, Option<[Qubit; 3]>) {
        match (mask / self.high_products.len(), mask % self.high_products.len()) {
            (0, 0) => (None, None),
            (0, high) => (Some(self.high_products[high]), None),
            (top, 0) => (Some(self.top_products[top]), None),
            (top, high) => {
                let joint = self.wires - 2;
                (Some(joint), Some([self.top_products[top], self.high_products[high], joint]))
            }
        }
    }

    /// XORs into `target` the low products that `mask` names, counting from product 1.
    fn xor_products(&self, builder: &mut Builder, mut mask: u64, target: Qubit) {
        for xors in &self.groups {
            let part = mask as usize % (1 << self.group_size);
            if part != 0 {
                builder.cx(xors[part], target);
            }
            mask >>= self.group_size;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::super::testing::{block, image, number};
    use super::*;
    use crate::support::testing::cases;

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn shared_lookups_load_each_entry(
            values in prop::collection::vec(0..32u64, 1..150),
            low_bits in 1..=MOST_LOW_BITS,
            group_size in 1..=LARGEST_GROUP,
            top_bits in 0..3usize,
        ) {
            let n = address_bits(values.len());
            let decoder = AddressDecoder::new(values.len(), (low_bits.min(n), top_bits.min(n.saturating_sub(low_bits + 1))), group_size);
            let lookup = decoder.lookup("lookup".into(), values.clone(), 5);
            let whole = block([n, 5, decoder.qubits()], |builder, [address, data, products]| {
                builder.within(
                    |builder| builder.call(&decoder.block(), &[address, products]),
                    |builder| builder.call(&lookup, &[address, products, data]),
                );
            });
            for (address, &value) in values.iter().enumerate().step_by(3) {
                let state = image(&whole, address as u128);
                prop_assert_eq!(number(&state[0].0), address as u128 | u128::from(value) << n);
            }
        }
    }
}
