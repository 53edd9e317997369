//! Turns a run of operations into a block of its own.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::circuit::ir::{Block, Call, Op, Qubit, Register, Role};

/// A call that does what `ops` do, to a new block on just the qubits that they use.
pub(super) fn extract(name: &str, role: Role, mut ops: Vec<Op>) -> Call {
    let mut used = Vec::new();
    let mut places = FxHashMap::default();
    rename(&mut ops, &mut |qubit| {
        *places.entry(qubit).or_insert_with(|| {
            used.push(qubit);
            used.len() as Qubit - 1
        })
    });
    let register = Register { name: "q".into(), size: used.len() as u32, clean: false };
    Call { block: Block::new(name, role, vec![register], ops), qubits: used.into(), inverse: false }
}

/// Renames every qubit in `ops`.
pub(super) fn rename(ops: &mut [Op], new_name: &mut impl FnMut(Qubit) -> Qubit) {
    for op in ops {
        match op {
            Op::Gate(gate) => *gate = gate.mapped(&mut *new_name),
            Op::Call(Call { qubits, .. }) | Op::Barrier(qubits) => {
                *qubits = qubits.iter().map(|&qubit| new_name(qubit)).collect::<Arc<_>>();
            }
            Op::Measure { qubit, .. } | Op::Reset(qubit) => *qubit = new_name(*qubit),
            Op::Repeat { body, .. } => rename(body, new_name),
            Op::Within(within) => {
                rename(&mut within.compute, new_name);
                rename(&mut within.act, new_name);
            }
            Op::If(branch) => {
                rename(&mut branch.then, new_name);
                rename(&mut branch.otherwise, new_name);
            }
        }
    }
}
