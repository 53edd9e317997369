//! Grover search for a feature that tells two classes apart.
//!
//! Each distinct row is a table of one bit a feature. The oracle looks the rows up and marks the
//! features on which all of one class agree, and all of the other take the opposite value.

use qgibbs_circuit::ir::{BlockRef, Builder, Role};
use qgibbs_support::error::Result;

use super::grover::phase_oracle;
use super::metric::Metric;
use crate::quantum::blocks::lookup::{self, Method, Table};
use crate::quantum::blocks::{address_bits, controlled};

/// A lookup loads one bit of every row, and holds at most this many.
pub(crate) const MOST_ROWS: usize = 64;

/// A row's bit for each feature, and whether it is of the positive class.
pub(crate) type Row = (Vec<bool>, bool);

/// The block on (index, ancillas) that negates the discriminative features. `rows` has both classes.
pub(crate) fn oracle(rows: &[Row], max_qubits: usize, metric: Metric) -> Result<BlockRef> {
    let features = rows[0].0.len();
    let mut builder = Builder::default();
    let index = builder.register("index", address_bits(features));
    if let [_, _] = rows {
        // Two signs multiply to −1 just where the rows differ, so no bit need be kept.
        for (bits, _) in rows {
            let ones: Vec<usize> = (0..features).filter(|&feature| bits[feature]).collect();
            builder.call(&phase_oracle(features, &ones, max_qubits, metric)?, &[&index]);
        }
    } else {
        let word = |bit: &dyn Fn(&Row) -> bool| {
            rows.iter().rev().fold(0, |word, row| word << 1 | u64::from(bit(row)))
        };
        let columns: Vec<u64> = (0..features).map(|feature| word(&|row| row.0[feature])).collect();
        let table = Table::new(&columns, rows.len());
        let lookup = lookup::cheapest(&table, Method::Auto, max_qubits, metric)?;
        builder.with_ancillas(rows.len(), |builder, column| {
            builder.within(
                |builder| {
                    builder.call(&lookup, &[&index, column]);
                    column[1..].iter().for_each(|&other| builder.cx(column[0], other));
                },
                |builder| {
                    controlled::negate_value(
                        builder,
                        &column[1..],
                        word(&|row| row.1 != rows[0].1) >> 1,
                    )
                },
            );
        });
    }
    Ok(builder.finish("mark_discriminative", Role::Plain))
}
