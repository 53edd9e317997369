//! QRAM lookups: |i⟩|z⟩ → |i⟩|z ⊕ values[i]⟩, with no phase.
//!
//! Addresses past the end of the table read 0.

mod anf;
mod bucket;
mod forms;
mod select_swap;
mod shared;
mod table;
mod unary;
mod walsh;

use qgibbs_circuit::ir::BlockRef;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter, setting};
use serde::Serialize;
pub(crate) use shared::AddressDecoder;
pub(crate) use table::Table;

use crate::quantum::metric::Metric;

/// How a lookup is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// Whichever is cheapest by the target's cost, within the qubit limit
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

impl Method {
    /// The methods that this one may come to.
    pub(crate) fn constructions(self) -> Vec<Self> {
        match self {
            Self::Auto => {
                vec![Self::Anf, Self::Walsh, Self::Unary, Self::SelectSwap, Self::BucketBrigade]
            }
            chosen => vec![chosen],
        }
    }
}

/// Variants of `method` that may fit in `ancillas`.
fn variants(table: &Table, method: Method, ancillas: usize, metric: Metric) -> Vec<BlockRef> {
    match method {
        Method::Unary => vec![by_unary_iteration(table)],
        Method::Auto | Method::Anf => anf::cheapest(table, ancillas, metric).into_iter().collect(),
        Method::Walsh => walsh::variants(table, ancillas),
        Method::SelectSwap => select_swap::variants(table, ancillas),
        Method::BucketBrigade => {
            Vec::from_iter((table.entries() <= ancillas).then(|| bucket::block(table)))
        }
    }
}

/// The lookup that is quickest to build, on (address, data, an ancilla for each address bit).
pub(crate) fn by_unary_iteration(table: &Table) -> BlockRef {
    table.block(|builder, address, data| unary::write(builder, &table.values, address, data))
}

/// The lookup that is cheapest as built, by `method` and on at most `max_qubits` qubits. It acts on
/// (control, address, data, ancillas).
pub(crate) fn cheapest(
    table: &Table,
    method: Method,
    max_qubits: usize,
    metric: Metric,
) -> Result<BlockRef> {
    let bare = table.bare_qubits();
    let ancillas = max_qubits.checked_sub(bare).ok_or_else(|| {
        let parts = if table.controlled { "control, address" } else { "address" };
        Error::input(format!(
            "the {parts} and data alone take {bare} qubits, past the limit of {max_qubits}"
        ))
        .with_help(message!("raise ", parameter("max_qubits")))
    })?;
    let built = method
        .constructions()
        .into_iter()
        .flat_map(|method| variants(table, method, ancillas, metric));
    let fitting = built.filter(|block| block.width() as usize <= max_qubits);
    fitting.min_by_key(|block| metric.rank(block)).ok_or_else(|| {
        Error::input(format!("this method does not fit in {max_qubits} qubits")).with_help(
            message!(
                "raise ",
                parameter("max_qubits"),
                ", or use ",
                setting("method", "walsh"),
                ", which takes {bare}"
            ),
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::count::DepthCache;
    use qgibbs_support::named::Named;
    use qgibbs_testing::cases;

    use super::super::address_bits;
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
            controls in 0..2usize,
            metric in prop::sample::select(&[Metric::TwoQubitGates, Metric::TGates]),
        ) {
            let values: Vec<u64> = entries.iter().map(|entry| entry % (1 << bits)).collect();
            let n = controls + address_bits(values.len());
            let table = Table::new(&values, bits).with_control(controls == 1);
            let limits = Method::all()[1..].iter().map(|&method| (method, 200));
            for (method, limit) in limits.chain([(Method::Auto, n + bits + spare)]) {
                let block = &cheapest(&table, method, limit, metric).unwrap();
                prop_assert!(block.width() as usize <= limit);
                let data = |address: u64| start.rotate_left(address as u32) % (1 << bits);
                let inputs = (0..1 << n).map(|address| u128::from(address | data(address) << n));
                assert_permutes(block, inputs, |input| {
                    let value = values.get((input as usize % (1 << n)) >> controls).copied().unwrap_or(0);
                    if controls == 1 && input & 1 == 0 { input } else { input ^ u128::from(value) << n }
                });
            }
        }
    }

    #[test]
    fn bucket_brigade_depth_grows_with_the_address_not_the_table() {
        let depth = |n: u32| {
            let values: Vec<u64> =
                (0..1u64 << n).map(|i| i.wrapping_mul(0x9E37_79B9) >> 13 & 3).collect();
            let block = &bucket::block(&Table::new(&values, 2));
            DepthCache::default().of(block).layers
        };
        assert!(depth(10) < 3 * depth(5), "{} and {}", depth(5), depth(10));
    }
}
