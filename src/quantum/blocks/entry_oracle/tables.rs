//! The lookups that an entry oracle is made of.

use qgibbs_circuit::ir::{BlockRef, Role};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};

use crate::quantum::blocks::address_bits;
use crate::quantum::blocks::lookup::{self, Method, Table};
use crate::quantum::metric::Metric;

/// The most entries in one lookup, once both indices are padded to powers of two.
const MOST_ENTRIES: usize = 1 << 22;
/// Larger tables are not worth building by every method.
const MOST_COMPARED_ENTRIES: usize = 1 << 12;

/// The lookup on (first index, second index, data, ancillas) of a table of these `sizes`.
pub(super) fn two_index_lookup(
    sizes: [usize; 2],
    bits: usize,
    max_qubits: usize,
    metric: Metric,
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
    cheap_lookup("lookup_entries", &values, bits, max_qubits, metric)
}

pub(super) fn cheap_lookup(
    name: &str,
    values: &[u64],
    bits: usize,
    max_qubits: usize,
    metric: Metric,
) -> Result<BlockRef> {
    let table = Table::new(values, bits);
    let build = |method| lookup::cheapest(&table, method, max_qubits, metric);
    let quick = (values.len() > MOST_COMPARED_ENTRIES).then(|| build(Method::Anf).ok());
    Ok(quick.flatten().map_or_else(|| build(Method::Auto), Ok)?.relabelled(name, Role::Lookup))
}
