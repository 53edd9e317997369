//! Optimizes a program block by block, without flattening it.

use std::convert::Infallible;
use std::slice;

use rustc_hash::FxHashMap;

use super::cancel::cancel_inverses;
use super::gates::Size;
use super::levels::{Effort, improve};
use super::pairs::pair_toffolis;
use super::stages::rewrite;
use crate::circuit::ir::{BlockRef, Call, Gate, Op, Program, Qubit, Role, Step, Tally, walk};

/// Calls and loops of up to this many gates are written out, so that they meet their neighbours.
const INLINED_STEPS: u128 = 48;

/// The same for [`reversible`], whose passes are quick enough to take in whole adders.
const INLINED_REVERSIBLE_STEPS: u128 = 1024;

/// Optimizes each block once. With `keep_blocks`, gates change only where that saves two-qubit ones.
pub(super) fn optimize_blocks(
    program: &Program,
    level: u8,
    seed: u64,
    keep_blocks: bool,
) -> BlockRef {
    let blocks = program.blocks();
    let inlined: Vec<Vec<Op>> =
        blocks.iter().map(|block| inline(block, Role::Plain, INLINED_STEPS)).collect();
    let mut written = 0;
    for op in inlined.iter().flatten() {
        op.for_each_nested(&mut |op| {
            if let Op::Gate(gate) = op {
                written += Size::of(slice::from_ref(gate)).two_qubit as u128;
            }
        });
    }
    let effort = Effort::new(level, written, seed);
    let pass = |gates: &[Gate]| {
        let improved = improve(gates, effort);
        let saves = Size::of(&improved).two_qubit < Size::of(gates).two_qubit;
        if saves || !keep_blocks { improved } else { gates.to_vec() }
    };
    let mut done: FxHashMap<u64, BlockRef> = FxHashMap::default();
    for (block, ops) in blocks.into_iter().zip(inlined) {
        let kept = block.with_ops(relink(block.ops().to_vec(), &done));
        let rewritten = block.with_ops(rewrite(relink(ops, &done), &pass));
        let (before, after) = (all_two_qubit(kept.tally()), all_two_qubit(rewritten.tally()));
        let replace = after < before || (after == before && !keep_blocks);
        done.insert(block.id(), if replace { rewritten } else { kept });
    }
    done[&program.main.id()].clone()
}

/// A quick pass that cancels gates and pairs Toffolis, across small callees of the block's own
/// role too. It keeps the exact unitary and brings in no gate but `Margolus`.
pub(crate) fn reversible(block: &BlockRef) -> BlockRef {
    let ops = rewrite(inline(block, block.role(), INLINED_REVERSIBLE_STEPS), &|gates| {
        let cancelled = cancel_inverses(gates);
        let paired = pair_toffolis(&cancelled);
        if paired == cancelled { paired } else { cancel_inverses(&paired) }
    });
    let rewritten = block.with_ops(ops);
    if rewritten.tally().two_qubit < block.tally().two_qubit { rewritten } else { block.clone() }
}

fn all_two_qubit(tally: &Tally) -> u128 {
    tally.two_qubit.saturating_add(tally.conditional_two_qubit)
}

/// Points each call at the optimized form of its block.
fn relink(ops: Vec<Op>, done: &FxHashMap<u64, BlockRef>) -> Vec<Op> {
    let relinked = |op| match op {
        Op::Call(call) => Op::Call(Call { block: done[&call.block.id()].clone(), ..call }),
        op => op.map_bodies(|body| relink(body, done)),
    };
    ops.into_iter().map(relinked).collect()
}

/// The block's operations, with those of at most `most` gates written out, unless they call a
/// block whose role is neither `role` nor plain.
fn inline(block: &BlockRef, role: Role, most: u128) -> Vec<Op> {
    let binding: Vec<Qubit> = (0..block.width()).collect();
    Inliner { binding, role, most }.expand(block.ops().to_vec())
}

struct Inliner {
    binding: Vec<Qubit>,
    role: Role,
    most: u128,
}

impl Inliner {
    fn expand(&self, ops: Vec<Op>) -> Vec<Op> {
        let mut expanded = Vec::with_capacity(ops.len());
        for op in ops {
            if matches!(op, Op::Gate(_)) {
                expanded.push(op);
            } else if Tally::of_ops(slice::from_ref(&op)).steps <= self.most && self.is_plain(&op) {
                let Ok(()) = walk::<Infallible>(&[op], &self.binding, &mut |step| {
                    if let Step::Gate(gate) = step {
                        expanded.push(gate.into());
                    }
                    Ok(())
                });
            } else {
                expanded.push(op.map_bodies(|body| self.expand(body)));
            }
        }
        expanded
    }

    /// Whether `op` comes to nothing but gates, through blocks that need not stay.
    fn is_plain(&self, op: &Op) -> bool {
        let all_plain = |ops: &[Op]| ops.iter().all(|op| self.is_plain(op));
        match op {
            Op::Gate(_) => true,
            Op::Call(Call { block, .. }) => {
                let empty = block.tally().steps == 0 && block.tally().queries == 0;
                (matches!(block.role(), Role::Plain | Role::MultiControlled(_))
                    || block.role() == self.role)
                    && (empty || (block.tally().steps > 0 && all_plain(block.ops())))
            }
            Op::Repeat { times: 0, .. } => true,
            Op::Repeat { .. } | Op::Within(_) => op.bodies().into_iter().all(all_plain),
            _ => false,
        }
    }
}
