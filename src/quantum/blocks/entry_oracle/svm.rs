//! The entries of the Sparse SVM's game, derived from lookups of X and y.
//!
//! The game's rows are the samples, then the objective and two rows for the norm. Its columns
//! are β⁺ and β⁻ of each feature in turn, then ξ, the unused norm and the constant. Apart from
//! ∓yX and the diagonal of ξ, an entry depends only on the kinds of its row and its column.

use qgibbs_circuit::ir::{Builder, Kind, Qubit};
use qgibbs_learn::game::payoff::{Encoding, Payoff, SvmTables};
use qgibbs_support::error::Result;

use super::tables::{cheap_lookup, two_index_lookup};
use crate::quantum::blocks::comparator::less_than_constant;
use crate::quantum::blocks::{adder, address_bits, controlled, xor_constant};
use crate::quantum::metric::Metric;

/// The kind of index, in order, that each value of the two qubits of [`classify`] stands for.
const KINDS: [usize; 4] = [3, 2, 0, 1];
/// The kinds of the row and the column, the two kinds of varying entry, and the sign.
const FLAGS: usize = 7;

/// XORs the stored entry into `data`. With `opposed`, `payoff` is the minimizer's, −Aᵀ.
pub(super) fn write(
    builder: &mut Builder,
    payoff: &Payoff,
    (tables, opposed): (&SvmTables, bool),
    [first, second, data]: [&[Qubit]; 3],
    max_qubits: usize,
    metric: Metric,
) -> Result<()> {
    let (row, column) = if opposed { (second, first) } else { (first, second) };
    let Encoding { bits, offset } = payoff.encoding();
    let stored = |row: usize, column: usize| {
        let entry = if opposed { payoff.column(row)[column] } else { payoff.column(column)[row] };
        (i64::from(entry) - offset) as u64
    };
    let samples = tables.positive.len();
    let features = tables.x.len() / samples;
    let row_starts = [0, samples, samples + 1, samples + 2];
    let column_starts = [0, 2 * features, 2 * features + samples, 2 * features + samples + 1];
    let sample = &row[..address_bits(samples)];
    let feature = &column[1..=address_bits(features)];

    // The offset is −2^(bits − 1), so an entry is stored as its two's complement XOR a stored 0.
    let zero = stored(0, column_starts[2]);
    let constant = |code: usize| match (KINDS[code % 4], KINDS[code / 4]) {
        (0, 0 | 1) => zero,
        (row, column) => stored(row_starts[row], column_starts[column]),
    };
    let held = row.len() + column.len() + 2 * bits + FLAGS;
    let room = |arguments: usize| max_qubits.saturating_sub(held) + arguments;
    let constants: Vec<u64> = (0..16).map(constant).collect();
    let constants = cheap_lookup("lookup_constants", &constants, bits, room(4 + bits), metric)?;
    let labels: Vec<u64> = tables.positive.iter().map(|&positive| positive.into()).collect();
    let labels = cheap_lookup("lookup_y", &labels, 1, room(sample.len() + 1), metric)?;
    let entry = |sample, feature| tables.x[sample * features + feature] as u64 % (1 << bits);
    let x_qubits = room(sample.len() + feature.len() + bits);
    let x = two_index_lookup([samples, features], bits, x_qubits, metric, entry)?;

    builder.with_ancillas(FLAGS + bits, |builder, ancillas| {
        let (kinds, rest) = ancillas.split_at(4);
        let (&[weighs, diagonal, negated], value) = rest.split_first_chunk().expect("borrowed");
        let compute = |builder: &mut Builder| {
            classify(builder, row, row_starts, &kinds[..2]);
            classify(builder, column, column_starts, &kinds[2..]);
            builder.within(
                |builder| builder.each(Kind::X, &[kinds[0], kinds[2]]),
                |builder| {
                    controlled::flip_if_all(builder, kinds, weighs);
                    flip_if_shifted(builder, &kinds[..2], [row, column], 2 * features, diagonal);
                },
            );
            // The maximizer's entry is −yx under β⁺, and yx under β⁻.
            builder.call(&labels, &[sample, &[negated]]);
            builder.cx(column[0], negated);
            xor_constant(builder, None, opposed.into(), &[negated]);
            builder.call(&x, &[sample, feature, value]);
            xor_constant(builder, Some(negated), u64::MAX, value);
            adder::add(builder, metric, &[negated], value);
        };
        builder.within(compute, |builder| {
            builder.call(&constants, &[kinds, data]);
            xor_constant(builder, Some(diagonal), stored(0, column_starts[1]) ^ zero, data);
            for (&source, &target) in value.iter().zip(data) {
                builder.gate(Kind::Ccx, &[weighs, source, target]);
            }
        });
    });
    Ok(())
}

/// XORs into `kind` the Gray code of the range that `index` lies in.
fn classify(builder: &mut Builder, index: &[Qubit], starts: [usize; 4], kind: &[Qubit]) {
    for (&start, bit) in starts[1..].iter().zip([0, 1, 0]) {
        less_than_constant(builder, index, start as u64, kind[bit]);
    }
}

/// Flips `flag` where `controls` are all 1 and column = row + `shift`.
fn flip_if_shifted(
    builder: &mut Builder,
    controls: &[Qubit],
    [row, column]: [&[Qubit]; 2],
    shift: usize,
    flag: Qubit,
) {
    builder.within(
        |builder| {
            // This adder takes the fewest ancillas, and is a small part of a query.
            builder.inverted(|builder| adder::add(builder, Metric::TwoQubitGates, row, column));
            xor_constant(builder, None, !(shift as u64), column);
        },
        |builder| controlled::flip_if_all(builder, &[controls, column].concat(), flag),
    );
}
