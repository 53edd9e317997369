//! Writes out small calls and loops, so that their gates meet their neighbours.

use std::convert::Infallible;
use std::slice;

use qgibbs_circuit::ir::{
    BlockRef, Call, Expression, Op, Qubit, Role, Step, Tally, phase_of, walk,
};
use rustc_hash::FxHashMap;

/// Points each call of a block that has a new form at that form.
pub(crate) fn relink(ops: Vec<Op>, done: &FxHashMap<u64, BlockRef>) -> Vec<Op> {
    if done.is_empty() {
        return ops;
    }
    let relinked = |op| match op {
        Op::Gate(_) => op,
        Op::Call(call) => Op::Call(Call {
            block: done.get(&call.block.id()).unwrap_or(&call.block).clone(),
            ..call
        }),
        op => op.map_bodies(|body| relink(body, done)),
    };
    ops.into_iter().map(relinked).collect()
}

/// The block with its operations of at most `most` gates written out, unless they call a block
/// whose role is neither `role` nor plain.
pub(crate) fn inline(block: &BlockRef, role: Role, most: u128) -> BlockRef {
    let inliner = Inliner { binding: (0..block.width()).collect(), role, most };
    let mut has_any = false;
    block
        .ops()
        .iter()
        .for_each(|op| op.for_each_nested(&mut |op| has_any = has_any || inliner.opens(op)));
    if has_any { block.with_ops(inliner.expand(block.ops().to_vec())) } else { block.clone() }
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
            if !self.opens(&op) {
                expanded.push(op.map_bodies(|body| self.expand(body)));
                continue;
            }
            let phase = phase_of(slice::from_ref(&op));
            expanded.extend((phase != Expression::default()).then(|| Op::phase(phase)));
            let Ok(()) = walk::<Infallible>(&[op], &self.binding, &mut |step| {
                if let Step::Gate(gate) = step {
                    expanded.push(gate.into());
                }
                Ok(())
            });
        }
        expanded
    }

    fn opens(&self, op: &Op) -> bool {
        matches!(op, Op::Call(_) | Op::Repeat { .. } | Op::Within(_))
            && Tally::of_ops(slice::from_ref(op)).steps <= self.most
            && self.is_plain(op)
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
