//! The two-index oracle O_A|i⟩|j⟩|z⟩ = |i⟩|j⟩|z ⊕ A_ij⟩ of a game's payoff.

mod svm;
mod tables;
#[cfg(test)]
mod tests;

use qgibbs_circuit::ir::{BlockRef, Builder, Role};
use qgibbs_learn::game::payoff::{Encoding, Payoff};
use qgibbs_support::error::Result;
use tables::two_index_lookup;

use super::address_bits;
use crate::quantum::metric::Metric;

#[derive(Clone, Debug)]
pub(crate) struct EntryOracle {
    /// One query on (row, column, data, ancillas): XORs entry − `offset` into the data, with no
    /// relative phase. Indices past the payoff read arbitrary values, and mirroring is ignored.
    pub(crate) block: BlockRef,
    pub(crate) bits: usize,
    pub(crate) offset: i64,
}

/// The oracle of `payoff` on at most `max_qubits` qubits, where its arithmetic fits in them.
pub(crate) fn for_payoff(
    payoff: &Payoff,
    max_qubits: usize,
    metric: Metric,
) -> Result<EntryOracle> {
    let Encoding { bits, offset } = payoff.encoding();
    let mut builder = Builder::default();
    let row = builder.register("row", address_bits(payoff.rows()));
    let column = builder.register("column", address_bits(payoff.columns()));
    let data = builder.register("data", bits);
    if let Some(source) = payoff.svm() {
        svm::write(&mut builder, payoff, source, [&row, &column, &data], max_qubits, metric)?;
    } else {
        let stored = |row, column| (i64::from(payoff.column(column)[row]) - offset) as u64;
        let table =
            two_index_lookup([payoff.rows(), payoff.columns()], bits, max_qubits, metric, stored)?;
        builder.call(&table, &[&row, &column, &data]);
    }
    Ok(EntryOracle { block: builder.finish("entry_oracle", Role::Lookup), bits, offset })
}
