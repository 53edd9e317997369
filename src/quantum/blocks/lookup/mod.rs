//! QRAM lookups: |i⟩|z⟩ → |i⟩|z ⊕ values[i]⟩, with no relative phase.
//!
//! Addresses past the end of the table read 0.

mod anf;
mod bucket;
mod forms;
mod select_swap;
mod shared;
mod unary;
mod walsh;

use qgibbs_circuit::ir::{BlockRef, Builder, Qubit, Role};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter, setting};
use serde::Serialize;
pub(crate) use shared::AddressDecoder;

use super::address_bits;

/// How a lookup is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// Whichever takes the fewest CX within the qubit limit
    #[default]
    Auto,
    /// Visit the entries one by one; one ancilla an address bit
    Unary,
    /// XORs of products of address bits; usually the fewest CX
    Anf,
    /// Multiplexed rotations; no ancilla
    Walsh,
    /// Load several entries at once and swap one forward; few Toffolis
    SelectSwap,
    /// Decode the address on a tree; logarithmic depth on about 2N ancillas
    BucketBrigade,
}

/// The entries, padded with zeros to a power of two.
struct PaddedTable {
    values: Vec<u64>,
    bits: usize,
}

impl PaddedTable {
    fn new(values: &[u64], bits: usize) -> Self {
        let mut values = values.to_vec();
        values.resize(1 << address_bits(values.len()), 0);
        Self { values, bits }
    }

    fn address_bits(&self) -> usize {
        self.values.len().ilog2() as usize
    }

    fn block(&self, body: impl FnOnce(&mut Builder, &[Qubit], &[Qubit])) -> BlockRef {
        let mut builder = Builder::default();
        let address = builder.register("address", self.address_bits());
        let data = builder.register("data", self.bits);
        body(&mut builder, &address, &data);
        builder.finish("lookup", Role::Lookup)
    }

    /// Variants of `method` that may fit in `ancillas`.
    fn variants(&self, method: Method, ancillas: usize) -> Vec<BlockRef> {
        match method {
            Method::Unary => vec![by_unary_iteration(&self.values, self.bits)],
            Method::Auto | Method::Anf => anf::cheapest(self, ancillas).into_iter().collect(),
            Method::Walsh => {
                vec![self.block(|b, address, data| walsh::write(b, &self.values, address, data))]
            }
            Method::SelectSwap => select_swap::variants(self, ancillas),
            Method::BucketBrigade => {
                vec![self.block(|b, address, data| bucket::write(b, &self.values, address, data))]
            }
        }
    }
}

/// The lookup that is quickest to build, on (address, data, an ancilla for each address bit).
pub(crate) fn by_unary_iteration(values: &[u64], bits: usize) -> BlockRef {
    let table = PaddedTable::new(values, bits);
    table.block(|builder, address, data| unary::write(builder, &table.values, address, data))
}

/// For each method that `method` allows, its cheapest lookup on at most `max_qubits` qubits.
/// The blocks act on (address, data, ancillas). There is at least one, and the cheapest is first.
pub(crate) fn candidates(
    values: &[u64],
    bits: usize,
    method: Method,
    max_qubits: usize,
) -> Result<Vec<(Method, BlockRef)>> {
    let table = PaddedTable::new(values, bits);
    let bare = table.address_bits() + bits;
    let ancillas = max_qubits.checked_sub(bare).ok_or_else(|| {
        Error::input(format!(
            "the address and data alone take {bare} qubits, past the limit of {max_qubits}"
        ))
        .with_help(message!("raise ", parameter("max_qubits")))
    })?;
    let methods = match method {
        Method::Auto => vec![Method::Anf, Method::Walsh, Method::Unary, Method::SelectSwap],
        chosen => vec![chosen],
    };
    let price = |block: &BlockRef| (block.tally().two_qubit, block.width());
    let cheapest = |method| {
        let fitting = table.variants(method, ancillas).into_iter();
        Some((
            method,
            fitting.filter(|block| block.width() as usize <= max_qubits).min_by_key(price)?,
        ))
    };
    let mut found: Vec<_> = methods.into_iter().filter_map(cheapest).collect();
    found.sort_by_key(|(_, block)| price(block));
    if found.is_empty() {
        return Err(Error::input(format!("this method does not fit in {max_qubits} qubits"))
            .with_help(message!(
                "raise ",
                parameter("max_qubits"),
                ", or use ",
                setting("method", "walsh"),
                ", which takes {bare}"
            )));
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::count::DepthCache;
    use qgibbs_support::named::Named;
    use qgibbs_testing::cases;

    use super::super::testing::assert_permutes;
    use super::*;

    proptest! {
        #![proptest_config(cases(24))]

        #[test]
        fn every_method_xors_each_entry_with_no_phase(
            entries in prop::collection::vec(prop_oneof![Just(0), any::<u64>()], 1..40),
            bits in 1..6usize,
            start: u64,
            spare in 0..40usize,
        ) {
            let values: Vec<u64> = entries.iter().map(|entry| entry % (1 << bits)).collect();
            let n = address_bits(values.len());
            let limits = Method::all()[1..].iter().map(|&method| (method, 200));
            for (method, limit) in limits.chain([(Method::Auto, n + bits + spare)]) {
                let (_, block) = &candidates(&values, bits, method, limit).unwrap()[0];
                prop_assert!(block.width() as usize <= limit);
                let data = |address: u64| start.rotate_left(address as u32) % (1 << bits);
                let inputs = (0..1 << n).map(|address| u128::from(address | data(address) << n));
                assert_permutes(block, inputs, |input| {
                    let value = values.get(input as usize % (1 << n)).copied().unwrap_or(0);
                    input ^ u128::from(value) << n
                });
            }
        }
    }

    #[test]
    fn bucket_brigade_depth_grows_with_the_address_not_the_table() {
        let depth = |n: u32| {
            let values: Vec<u64> =
                (0..1u64 << n).map(|i| i.wrapping_mul(0x9E37_79B9) >> 13 & 3).collect();
            let (_, block) = &candidates(&values, 2, Method::BucketBrigade, usize::MAX).unwrap()[0];
            DepthCache::default().of(block).layers
        };
        assert!(depth(10) < 3 * depth(5), "{} and {}", depth(5), depth(10));
    }
}
