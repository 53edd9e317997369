//! Optimizes a program block by block, without flattening it.

use std::convert::Infallible;
use std::slice;

use qgibbs_circuit::count::DepthCache;
use qgibbs_circuit::ir::{BlockRef, Call, Gate, Op, Program, Qubit, Role, Step, Tally, walk};
use rustc_hash::FxHashMap;

use super::OptimizeOptions;
use super::cancel::cancel_inverses;
use super::gates::two_qubit_gates;
use super::levels::{Settings, improve};
use super::objective::{Objective, Size};
use super::pairs::pair_toffolis;
use super::permute::rename_for_swaps;
use super::stages::{compactly, rewrite, rewrite_stages};

/// Calls and loops of up to this many gates are written out, so that they meet their neighbours.
const INLINED_STEPS: u128 = 48;

/// The same for [`reversible`], whose passes are quick enough to take in whole adders.
const INLINED_REVERSIBLE_STEPS: u128 = 1024;

/// Optimizes each block once, and moves `permutation` along with the main block's qubits. With
/// `keep_blocks`, gates change only where that is a gain.
pub(super) fn optimize_blocks(
    program: &Program,
    options: &OptimizeOptions,
    keeps_pairs: bool,
    permutation: &mut [Qubit],
) -> BlockRef {
    let blocks = program.blocks();
    let inlined: Vec<Vec<Op>> =
        blocks.iter().map(|block| inline(block, Role::Plain, INLINED_STEPS)).collect();
    let mut written = 0;
    for op in inlined.iter().flatten() {
        op.for_each_nested(&mut |op| {
            if let Op::Gate(gate) = op {
                written += two_qubit_gates(gate) as u128;
            }
        });
    }
    let outermost = options.settings(written, keeps_pairs);
    let inner = Settings { free_swaps: false, from_zero: false, ..outermost };
    let pass = |gates: &[Gate], settings: &Settings| {
        let improved = improve(gates, settings);
        let score = |gates| Size::of(gates).score(settings.depth_weight);
        let keeps = options.keep_blocks && score(&improved) >= score(gates);
        if keeps { gates.to_vec() } else { improved }
    };
    let (mut done, mut depths) = (FxHashMap::default(), DepthCache::default());
    for (block, ops) in blocks.into_iter().zip(inlined) {
        let own = if block.id() == program.main.id() { outermost } else { inner };
        let ops = rewrite_stages(relink(ops, &done), &|stage, gates| {
            let settings = Settings { from_zero: own.from_zero && stage == 0, ..own };
            compactly(gates, |gates| pass(gates, &settings))
        });
        let descend = |op: Op| op.map_bodies(|body| rewrite(body, &|gates| pass(gates, &inner)));
        let mut ops: Vec<Op> = ops.into_iter().map(descend).collect();
        let mut moved = Vec::new();
        if own.free_swaps {
            moved = permutation.to_vec();
            ops = rename_for_swaps(ops, &mut moved);
        }
        let (kept, rewritten) =
            (block.with_ops(relink(block.ops().to_vec(), &done)), block.with_ops(ops));
        let mut cost = |block: &BlockRef| match own.objective {
            Objective::Depth => {
                (depths.bound(block).two_qubit_layers, all_two_qubit(block.tally()))
            }
            Objective::Gates | Objective::Success => (all_two_qubit(block.tally()), 0),
        };
        let (before, after) = (cost(&kept), cost(&rewritten));
        let replace = after < before || (after == before && !options.keep_blocks);
        if replace && own.free_swaps {
            permutation.copy_from_slice(&moved);
        }
        done.insert(block.id(), if replace { rewritten } else { kept });
    }
    done[&program.main.id()].clone()
}

/// A quick pass that cancels gates and pairs Toffolis, across small callees of the block's own
/// role too. It keeps the exact unitary and brings in no gate but `Margolus`.
pub fn reversible(block: &BlockRef) -> BlockRef {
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
pub(super) fn relink(ops: Vec<Op>, done: &FxHashMap<u64, BlockRef>) -> Vec<Op> {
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
