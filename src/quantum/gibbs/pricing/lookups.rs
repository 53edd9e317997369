//! The lookups of a run's score circuits, at the address of a feature.
//!
//! Each loads the XOR of its row with the one before, so nothing is unloaded in between. It is kept
//! for as long as those two rows follow each other, whatever their weights.

use qgibbs_circuit::ir::{Block, BlockRef, Role};
use rustc_hash::FxHashMap;

use super::table::{RoundedRow, RoundedSum, RowKey};
use crate::quantum::blocks::lookup::{self, AddressDecoder};

/// A circuit is expected to look up one row in this many, and this many bits of each.
const PLANNED_ROWS_A_LOOKUP: usize = 3;
const PLANNED_BITS: usize = 6;

pub(super) struct RowLookups {
    features: usize,
    /// With its block. Where none fits, each lookup walks the addresses itself.
    decoder: Option<(AddressDecoder, BlockRef)>,
    /// By the row before and the row.
    built: FxHashMap<(Option<RowKey>, RowKey), BlockRef>,
}

impl RowLookups {
    /// The decoder takes at most `qubits` beyond the address.
    pub(super) fn new(rows: usize, features: usize, qubits: usize) -> Self {
        let lookups = rows.div_ceil(PLANNED_ROWS_A_LOOKUP);
        let decoder = AddressDecoder::cheapest_of_all(features, PLANNED_BITS, lookups, qubits);
        let decoder = decoder.map(|decoder| (decoder.clone(), decoder.block()));
        Self { features, decoder, built: FxHashMap::default() }
    }

    /// The size of the `products` register.
    pub(super) fn products(&self) -> usize {
        self.decoder.as_ref().map_or(0, |(decoder, _)| decoder.qubits())
    }

    /// The block on (address, products) that comes before all lookups.
    pub(super) fn decoding(&self) -> Option<&BlockRef> {
        self.decoder.as_ref().map(|(_, block)| block)
    }

    /// For each term of `sum`, the block on (address, products, data) that loads its row.
    pub(super) fn of(&mut self, sum: &RoundedSum) -> Vec<BlockRef> {
        let mut earlier = std::mem::take(&mut self.built);
        let (mut before, mut lookups): (Option<&RoundedRow>, _) = (None, Vec::new());
        for (row, _) in &sum.terms {
            let key = (before.map(|before| before.key), row.key);
            let lookup = earlier.remove(&key).unwrap_or_else(|| {
                let held = |feature| before.map_or(0, |before| before.values[feature]);
                let changes =
                    row.values.iter().enumerate().map(|(j, value)| u64::from(value ^ held(j)));
                self.lookup(format!("lookup_row_{}", row.key.0), changes.collect(), row.bits())
            });
            self.built.insert(key, lookup.clone());
            lookups.push(lookup);
            before = Some(row);
        }
        lookups
    }

    /// The block on (address, products, one qubit) that sets the qubit at each of `features`.
    pub(super) fn marking(&self, features: impl Iterator<Item = usize>) -> BlockRef {
        let mut values = vec![0; self.features];
        features.for_each(|feature| values[feature] = 1);
        self.lookup("lookup_known".into(), values, 1)
    }

    fn lookup(&self, name: String, values: Vec<u64>, bits: usize) -> BlockRef {
        if let Some((decoder, _)) = &self.decoder {
            return decoder.lookup(name, values, bits);
        }
        let block = lookup::by_unary_iteration(&values, bits);
        Block::new(name, Role::Lookup, block.registers().to_vec(), block.ops().to_vec())
    }
}
