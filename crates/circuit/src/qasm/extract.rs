//! Turns a run of operations into a block of its own.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Call, Op, Qubit, Register, Role};

/// A call that does what `ops` do, to a new block on just the qubits that they use.
pub(super) fn extract(name: &str, role: Role, mut ops: Vec<Op>) -> Call {
    let mut used = Vec::new();
    let mut places = FxHashMap::default();
    let mut place = |qubit| {
        *places.entry(qubit).or_insert_with(|| {
            used.push(qubit);
            used.len() as Qubit - 1
        })
    };
    ops.iter_mut().for_each(|op| op.rename(&mut place));
    let register = Register { name: "q".into(), size: used.len() as u32, clean: false };
    Call { block: Block::new(name, role, vec![register], ops), qubits: used.into(), inverse: false }
}
