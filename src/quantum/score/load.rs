//! Loads one table after another at the same address.

use std::sync::Arc;

use qgibbs_circuit::ir::{BlockRef, Builder, Op, Qubit, Role};
use qgibbs_support::error::Result;

use crate::quantum::blocks::address_bits;
use crate::quantum::blocks::lookup::{self, AddressDecoder, Method, Table};
use crate::quantum::metric::Metric;

pub(crate) struct Loader {
    size: usize,
    /// With its block. Where none fits, each lookup walks the addresses itself.
    decoder: Option<(AddressDecoder, BlockRef)>,
}

impl Loader {
    pub(crate) fn new(size: usize, decoder: Option<AddressDecoder>) -> Self {
        Self { size, decoder: decoder.map(|decoder| (decoder.clone(), decoder.block())) }
    }

    pub(crate) fn address_bits(&self) -> usize {
        address_bits(self.size)
    }

    /// The size of the `products` register, which holds the decoded address.
    pub(crate) fn products(&self) -> usize {
        self.decoder.as_ref().map_or(0, |(decoder, _)| decoder.qubits())
    }

    /// Whether a lookup takes no T gate.
    pub(crate) fn is_clifford(&self) -> bool {
        self.decoder.as_ref().is_some_and(|(decoder, _)| decoder.is_complete())
    }

    /// Comes before all lookups.
    pub(crate) fn decode(&self, builder: &mut Builder, address: &[Qubit], products: &[Qubit]) {
        if let Some((_, block)) = &self.decoder {
            builder.call(block, &[address, products]);
        }
    }

    /// The block on (address, products, data) that XORs `values[address]` into the data, up to a sign.
    pub(crate) fn lookup(&self, name: String, values: Vec<u64>, bits: usize) -> BlockRef {
        match &self.decoder {
            Some((decoder, _)) => decoder.lookup(name, values, bits),
            None => lookup::by_unary_iteration(&Table::new(&values, bits))
                .relabelled(name, Role::Lookup),
        }
    }

    /// A [`Self::lookup`] that is used often enough to try every method, on at most `ancillas`.
    pub(crate) fn best_lookup(
        &self,
        name: String,
        (values, bits): (Vec<u64>, usize),
        ancillas: usize,
        metric: Metric,
    ) -> Result<BlockRef> {
        if self.decoder.is_some() {
            return Ok(self.lookup(name, values, bits));
        }
        let (table, qubits) = (Table::new(&values, bits), self.address_bits() + bits + ancillas);
        Ok(lookup::cheapest(&table, Method::Auto, qubits, metric)?.relabelled(name, Role::Lookup))
    }
}

/// Calls `lookup`. Its arguments are hundreds of qubits long, so calls share them where they can.
pub(crate) fn call(builder: &mut Builder, lookup: &BlockRef, arguments: &Arc<[Qubit]>) {
    if lookup.width() as usize == arguments.len() {
        builder.push(Op::call(lookup, arguments.clone()));
    } else {
        builder.call(lookup, &[arguments]);
    }
}
