//! The two-index oracle O_A|i⟩|j⟩|z⟩ = |i⟩|j⟩|z ⊕ A_ij⟩ of a game's payoff.

mod svm;
#[cfg(test)]
mod tests;

use qgibbs_circuit::ir::{Block, BlockRef, Builder, Role};
use qgibbs_learn::game::payoff::{Encoding, Payoff};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};

use super::address_bits;
use super::lookup::{self, Method};

/// The most entries in one lookup, once both indices are padded to powers of two.
const MOST_ENTRIES: usize = 1 << 22;
/// Larger tables are not worth building by every method.
const MOST_COMPARED_ENTRIES: usize = 1 << 12;

#[derive(Clone, Debug)]
pub(crate) struct EntryOracle {
    /// One query on (row, column, data, ancillas): XORs entry − `offset` into the data, with no
    /// relative phase. Indices past the payoff read arbitrary values, and mirroring is ignored.
    pub(crate) block: BlockRef,
    pub(crate) bits: usize,
    pub(crate) offset: i64,
}

/// The oracle of `payoff` on at most `max_qubits` qubits, where its arithmetic fits in them.
pub(crate) fn for_payoff(payoff: &Payoff, max_qubits: usize) -> Result<EntryOracle> {
    let Encoding { bits, offset } = payoff.encoding();
    let mut builder = Builder::default();
    let row = builder.register("row", address_bits(payoff.rows()));
    let column = builder.register("column", address_bits(payoff.columns()));
    let data = builder.register("data", bits);
    if let Some(source) = payoff.svm() {
        svm::write(&mut builder, payoff, source, [&row, &column, &data], max_qubits)?;
    } else {
        let stored = |row, column| (i64::from(payoff.column(column)[row]) - offset) as u64;
        let table = two_index_lookup([payoff.rows(), payoff.columns()], bits, max_qubits, stored)?;
        builder.call(&table, &[&row, &column, &data]);
    }
    Ok(EntryOracle { block: builder.finish("entry_oracle", Role::Lookup), bits, offset })
}

/// The lookup on (first index, second index, data, ancillas) of a table of these `sizes`.
fn two_index_lookup(
    sizes: [usize; 2],
    bits: usize,
    max_qubits: usize,
    entry: impl Fn(usize, usize) -> u64,
) -> Result<BlockRef> {
    let [low, high] = sizes.map(address_bits);
    if low + high > MOST_ENTRIES.ilog2() as usize {
        return Err(Error::limit(format!(
            "an oracle for {} by {} entries is past the limit of {MOST_ENTRIES}",
            sizes[0], sizes[1]
        ))
        .with_help(message!(
            "use ",
            setting("sampler", "oracle"),
            ", which looks up one column at a time"
        )));
    }
    let mut values = vec![0; 1 << (low + high)];
    for (second, run) in values.chunks_mut(1 << low).take(sizes[1]).enumerate() {
        (0..sizes[0]).for_each(|first| run[first] = entry(first, second));
    }
    cheap_lookup("lookup_entries", &values, bits, max_qubits)
}

fn cheap_lookup(name: &str, values: &[u64], bits: usize, max_qubits: usize) -> Result<BlockRef> {
    let build = |method| lookup::candidates(values, bits, method, max_qubits);
    let quick = (values.len() > MOST_COMPARED_ENTRIES).then(|| build(Method::Anf).ok());
    let (_, block) = quick.flatten().map_or_else(|| build(Method::Auto), Ok)?.swap_remove(0);
    Ok(Block::new(name, Role::Lookup, block.registers().to_vec(), block.ops().to_vec()))
}
