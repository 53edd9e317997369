//! The quick passes that keep a block reversible logic, which the sparse simulator runs quickly.

use qgibbs_circuit::ir::BlockRef;

use super::cancel::cancel_inverses;
use super::inline::inline;
use super::pairs::pair_toffolis;
use super::stretches::rewritten;

/// Callees of up to this many gates are written out, which takes in whole adders.
const INLINED_STEPS: u128 = 1024;

/// Cancels gates and pairs Toffolis, across small callees of the block's own role too. It keeps the
/// exact unitary and brings in no gate but `Margolus`.
pub fn reversible(block: &BlockRef) -> BlockRef {
    let inlined = inline(block, block.role(), INLINED_STEPS);
    let ops = rewritten(inlined.ops(), |gates| {
        let cancelled = cancel_inverses(gates);
        let paired = pair_toffolis(cancelled.as_ref().map_or(gates, |new| &new.gates));
        paired.map(|paired| cancel_inverses(&paired.gates).unwrap_or(paired)).or(cancelled)
    });
    let shorter = inlined.with_ops(ops);
    if shorter.tally().two_qubit < block.tally().two_qubit { shorter } else { block.clone() }
}
