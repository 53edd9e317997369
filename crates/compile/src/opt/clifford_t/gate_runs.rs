//! Replaces the unbroken runs of gates in a program. Nothing moves, and each block is done once.

use qgibbs_circuit::ir::{BlockRef, Call, Gate, Op, Program};
use rustc_hash::FxHashMap;

use crate::opt::rewrite::Rewrite;

/// `replace` sees the runs in the same order each time, and gives `None` to keep one. The result
/// is `None` if it keeps them all.
pub(super) fn with_runs_replaced(
    program: &Program,
    mut replace: impl FnMut(&[Gate]) -> Option<Vec<Op>>,
) -> Option<Program> {
    let mut done = FxHashMap::default();
    for block in program.blocks() {
        let new = replaced(block.ops(), &done, &mut replace);
        done.extend(new.map(|ops| (block.id(), block.with_ops(ops))));
    }
    done.remove(&program.main.id()).map(|main| program.with_main(main))
}

fn replaced(
    ops: &[Op],
    done: &FxHashMap<u64, BlockRef>,
    replace: &mut impl FnMut(&[Gate]) -> Option<Vec<Op>>,
) -> Option<Vec<Op>> {
    let gate = |op: &Op| if let Op::Gate(gate) = op { Some(*gate) } else { None };
    let (mut all, mut has_changed) = (Vec::with_capacity(ops.len()), false);
    for run in ops.chunk_by(|a, b| matches!((a, b), (Op::Gate(_), Op::Gate(_)))) {
        let new = match &run[0] {
            Op::Gate(_) => replace(&Vec::from_iter(run.iter().filter_map(gate))),
            Op::Call(call) => (done.get(&call.block.id()).cloned())
                .map(|block| vec![Op::Call(Call { block, ..call.clone() })]),
            op => {
                let bodies = op.bodies().map(|body| replaced(body, done, replace));
                bodies.iter().any(Option::is_some).then(|| {
                    let mut bodies = bodies.into_iter();
                    vec![op.clone().map_bodies(|old| bodies.next().flatten().unwrap_or(old))]
                })
            }
        };
        has_changed |= new.is_some();
        match new {
            Some(new) => all.extend(new),
            None => all.extend_from_slice(run),
        }
    }
    has_changed.then_some(all)
}

impl Rewrite {
    /// Its phase and its gates, none of which may be unbound.
    pub(in crate::opt) fn ops(&self) -> Vec<Op> {
        let gates = self.gates.iter().filter_map(|gate| gate.fixed().copied()).map(Op::Gate);
        gates.chain((self.phase != Default::default()).then(|| Op::phase(self.phase))).collect()
    }
}
