//! Many lookups at one address, which share all the work that does not depend on the table.
//!
//! The decoder computes the products of the low address bits, every XOR within small groups of
//! them, and the products of the high bits. A lookup then takes one CX for each group. Its
//! Margolus gates leave signs, so it belongs inside a computation that is undone or measured.
//!
//! A long table is decoded one-hot instead: a wire stands for one value of the bits, not for a
//! product of them, so a stretch of equal entries takes no gate. Its top bits can be kept apart from
//! the other high bits; each lookup then joins the two itself, on one wire.

use qgibbs_circuit::ir::{BlockRef, Builder, Gate, Kind, Qubit, Role};

use super::super::{address_bits, xor_constant};
use super::anf::{compute_product, moebius_transform};
use crate::quantum::metric::Metric;

/// Games count on few lookups a pass; more of them repay larger groups.
const LARGEST_GROUP_IN_GAMES: usize = 4;
const LARGEST_GROUP: usize = 8;
/// Groups of low products lie within one machine word.
const MOST_LOW_BITS: usize = 6;
/// For T gates, groups save nothing, and each low bit halves the Margolus gates of a lookup.
const MOST_LOW_BITS_UNGROUPED: usize = 8;
/// From here on, the few more wires of a one-hot decoder cost next to nothing.
const SHORTEST_ONE_HOT: usize = 256;

/// A set of low products, counting from the first that has a wire.
type Cofactor = [u64; (1 << MOST_LOW_BITS_UNGROUPED) / 64];

/// How a decoder splits the address, from its lowest bit: low, high and top.
#[derive(Clone, Copy, Debug)]
struct AddressSplit {
    low_bits: usize,
    top_bits: usize,
    one_hot: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AddressDecoder {
    size: usize,
    split: AddressSplit,
    /// The wire of each product, by the mask of its address bits; entry 0 is unused unless one-hot.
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
    /// The decoder expected to be cheapest for `lookups` tables of `size` × `bits`, among those that
    /// need at most `qubits` beyond the address. For a `game`, whose lookups are few, it has no large
    /// groups, top bits or one-hot wires.
    pub(crate) fn cheapest(
        [size, bits, lookups]: [usize; 3],
        qubits: usize,
        metric: Metric,
        game: bool,
    ) -> Option<Self> {
        let (all, one_hot) = (address_bits(size), !game && size >= SHORTEST_ONE_HOT);
        let (most_low_bits, largest_group) = match (metric, game) {
            (Metric::TGates, _) => (MOST_LOW_BITS_UNGROUPED, 1),
            (_, true) => (MOST_LOW_BITS, LARGEST_GROUP_IN_GAMES),
            (_, false) => (MOST_LOW_BITS, LARGEST_GROUP),
        };
        let splits = (1..=all.min(most_low_bits)).flat_map(|low_bits| {
            let most_top_bits = if game { 0 } else { (all - low_bits) / 2 };
            (0..=most_top_bits).map(move |top_bits| AddressSplit { low_bits, top_bits, one_hot })
        });
        splits
            .filter(|split| size >> (split.low_bits + split.top_bits) <= qubits + all)
            .flat_map(|split| (1..=largest_group).map(move |group| Self::new(size, split, group)))
            .filter(|decoder| decoder.qubits() <= qubits)
            .map(|decoder| (decoder.expected_cost(bits, lookups, metric), decoder))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, decoder)| decoder)
    }

    fn new(size: usize, split: AddressSplit, group_size: usize) -> Self {
        let AddressSplit { low_bits, top_bits, one_hot } = split;
        let mut wires = address_bits(size) as Qubit;
        // Wires by mask: single bits may be `given`, and every other mask takes a new wire.
        let mut assign = |count: usize, given: Option<&dyn Fn(usize) -> Qubit>| -> Vec<Qubit> {
            let wire = |mask: usize| match (mask.count_ones(), given) {
                (0, Some(_)) => Qubit::MAX,
                (1, Some(given)) => given(mask.ilog2() as usize),
                _ => (wires, wires += 1).0,
            };
            (0..count).map(wire).collect()
        };
        let mut decoded = |first: usize, end: usize| {
            let count = size.min(1 << end).div_ceil(1 << first);
            let address = |bit| (first + bit) as Qubit;
            assign(count, (!one_hot || first > 0 && count == 1).then_some(&address))
        };
        let below_top = address_bits(size) - top_bits;
        let (low_products, high_products) = (decoded(0, low_bits), decoded(low_bits, below_top));
        let top_products = decoded(below_top, address_bits(size));
        let groups = low_products[usize::from(!one_hot)..].chunks(group_size);
        let groups =
            groups.map(|group| assign(1 << group.len(), Some(&|bit| group[bit]))).collect();
        // Cofactors of high products are summed in the last wire; the one before joins top to high.
        wires += Qubit::from(high_products.len() > 1) + Qubit::from(top_products.len() > 1);
        Self { size, split, low_products, high_products, top_products, groups, group_size, wires }
    }

    /// The size of the `products` register.
    pub(crate) fn qubits(&self) -> usize {
        self.wires as usize - address_bits(self.size)
    }

    /// Whether its lookups are made of CX and X gates alone.
    pub(crate) fn is_complete(&self) -> bool {
        self.size <= 1 << self.split.low_bits
    }

    /// Only ranks decoders, for random tables; gate counts come from the blocks.
    fn expected_cost(&self, bits: usize, lookups: usize, metric: Metric) -> f64 {
        let terms: f64 = self.groups.iter().map(|xors| 1.0 - 1.0 / xors.len() as f64).sum();
        let high = self.size.div_ceil(1 << self.split.low_bits) as f64;
        let joined =
            (high + 1.0 - (self.high_products.len() + self.top_products.len()) as f64).max(0.0);
        let (per_bit, per_join) = match metric {
            Metric::TwoQubitGates => (high * terms + (high - 1.0) * 3.5, 6.0),
            Metric::TGates => ((high - 1.0) * 4.0, 4.0),
        };
        metric.of(&self.block()) as f64
            + per_bit * (bits * lookups) as f64
            + per_join * joined * lookups as f64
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
        let AddressSplit { low_bits, top_bits, one_hot } = self.split;
        let firsts = [0, low_bits, address_bits(self.size) - top_bits];
        for (wires, first) in
            [&self.low_products, &self.high_products, &self.top_products].into_iter().zip(firsts)
        {
            if !one_hot {
                composite(wires).for_each(|product| compute_product(&mut builder, wires, product));
            } else if first == 0 || wires.len() > 1 {
                decode_one_hot(&mut builder, first as Qubit, wires);
            }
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
        let mut builder = self.builder();
        let data = builder.register("data", bits);
        if self.split.one_hot {
            let usual = majority(&values);
            xor_constant(&mut builder, None, usual, &data);
            values.iter_mut().for_each(|value| *value ^= usual);
        } else {
            moebius_transform(&mut values);
        }
        let (sum, mut held) = (self.wires - 1, Cofactor::default());
        let stretches = values.chunks(1 << self.split.low_bits).enumerate();
        for (high, terms) in stretches.filter(|(_, terms)| terms.iter().any(|&term| term != 0)) {
            let (product, join) = self.high_product(high);
            builder.extend(join.map(|qubits| Gate::fixed(Kind::And, &qubits).into()));
            let (constant, terms) =
                if self.split.one_hot { (0, terms) } else { (terms[0], &terms[1..]) };
            xor_constant(&mut builder, product, constant, &data);
            for (bit, &target) in data.iter().enumerate() {
                let mut cofactor = Cofactor::default();
                for (word, terms) in cofactor.iter_mut().zip(terms.chunks(64)) {
                    *word = terms.iter().rev().fold(0, |mask, term| mask << 1 | term >> bit & 1);
                }
                match product {
                    None => self.xor_products(&mut builder, cofactor, target),
                    Some(_) if cofactor == Cofactor::default() => {}
                    Some(product) => {
                        let change = std::array::from_fn(|word| held[word] ^ cofactor[word]);
                        self.xor_products(&mut builder, change, sum);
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
        let (top, high) = (mask / self.high_products.len(), mask % self.high_products.len());
        let wires = [self.top_products[top], self.high_products[high]];
        match wires.map(|wire| (wire != Qubit::MAX).then_some(wire)) {
            [Some(top), Some(high)] => (Some(self.wires - 2), Some([top, high, self.wires - 2])),
            [top, high] => (top.or(high), None),
        }
    }

    fn xor_products(&self, builder: &mut Builder, cofactor: Cofactor, target: Qubit) {
        let words = self.groups.chunks(64usize.div_ceil(self.group_size));
        for (groups, mut mask) in words.zip(cofactor) {
            for xors in groups {
                let part = mask as usize % (1 << self.group_size);
                if part != 0 {
                    builder.cx(xors[part], target);
                }
                mask >>= self.group_size;
            }
        }
    }
}

/// Sets the one of `wires` that the address names in its bits from `first` up.
fn decode_one_hot(builder: &mut Builder, first: Qubit, wires: &[Qubit]) {
    builder.gate(Kind::X, &wires[..1]);
    for (value, &wire) in wires.iter().enumerate().skip(1) {
        let parent = wires[value - (1 << value.ilog2())];
        builder.gate(Kind::And, &[parent, first + value.ilog2(), wire]);
        builder.cx(wire, parent);
    }
}

/// The value that most entries have, if there is one (Boyer and Moore's vote).
fn majority(values: &[u64]) -> u64 {
    let vote = |(leader, lead): (u64, usize), &value: &u64| match lead {
        0 => (value, 1),
        _ => (leader, if value == leader { lead + 1 } else { lead - 1 }),
    };
    values.iter().fold((0, 0), vote).0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::super::super::testing::{block, image, number};
    use super::*;

    #[test]
    fn a_long_table_takes_gates_only_for_its_unusual_entries() {
        let decoder =
            AddressDecoder::cheapest([20_000, 4, 30], 400, Metric::TwoQubitGates, false).unwrap();
        let values = (0..20_000).map(|address| if address % 1000 == 7 { 12 } else { 5 });
        let lookup = decoder.lookup("lookup".into(), values.collect(), 4);
        assert!(lookup.tally().two_qubit <= 20 * 16, "{}", lookup.tally().two_qubit);
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn shared_lookups_load_each_entry(
            values in prop::collection::vec(prop_oneof![Just(9), 0..32u64], 1..150),
            low_bits in 1..=MOST_LOW_BITS_UNGROUPED,
            group_size in 1..=LARGEST_GROUP,
            top_bits in 0..3usize,
            one_hot: bool,
        ) {
            let n = address_bits(values.len());
            let low_bits = low_bits.min(n);
            let group_size = if low_bits > MOST_LOW_BITS { 1 } else { group_size };
            let split = AddressSplit { low_bits, top_bits: top_bits.min((n - low_bits) / 2), one_hot };
            let decoder = AddressDecoder::new(values.len(), split, group_size);
            let lookup = decoder.lookup("lookup".into(), values.clone(), 5);
            let whole = block([n, 5, decoder.qubits()], |builder, [address, data, products]| {
                builder.within(
                    |builder| builder.call(&decoder.block(), &[address, products]),
                    |builder| builder.call(&lookup, &[address, products, data]),
                );
            });
            for (address, &value) in values.iter().enumerate().step_by(3) {
                let state = image(&whole, address as u128);
                let (registers, ancillas) = state[0].0.split_at(n + 5);
                prop_assert_eq!(number(registers), address as u128 | u128::from(value) << n);
                prop_assert!(!ancillas.contains(&true));
            }
        }
    }
}
