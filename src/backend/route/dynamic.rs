//! Measurements and `if`s, put in a form that routing cannot change the meaning of.

use rustc_hash::FxHashSet;

use crate::circuit::ir::{Bit, Branch, Op};
use crate::support::error::{Error, Result, ensure};

/// `branch` with each of its arms rewritten.
pub(super) fn with_arms(branch: &Branch, rewrite: impl Fn(&[Op]) -> Vec<Op>) -> Op {
    let (then, otherwise) = (rewrite(&branch.then), rewrite(&branch.otherwise));
    Op::If(Box::new(Branch { condition: branch.condition.clone(), then, otherwise }))
}

/// Parts `ops` from the measurements that nothing depends on. Those are made last of all, since a
/// swap after one would turn it into a mid-circuit measurement.
pub(super) fn split_final_measurements(ops: Vec<Op>) -> (Vec<Op>, Vec<Op>) {
    let (mut qubits_in_use, mut bits_in_use) = (FxHashSet::default(), FxHashSet::<Bit>::default());
    let (mut last, mut body): (Vec<Op>, Vec<Op>) = ops.into_iter().rev().partition(|op| match op {
        Op::Measure { qubit, bit }
            if !qubits_in_use.contains(qubit) && !bits_in_use.contains(bit) =>
        {
            true
        }
        Op::Barrier(_) => false,
        _ => {
            op.for_each_nested(&mut |op| {
                qubits_in_use.extend(op.own_qubits().iter().copied());
                bits_in_use.extend(op.bits_read().iter().chain(op.bits_written()));
            });
            false
        }
    });
    body.reverse();
    last.reverse();
    (body, last)
}

/// Cuts each `if` into several that touch two qubits at most, so that swaps can go in between.
pub(super) fn narrowed(ops: &[Op], in_branch: bool) -> Result<Vec<Op>> {
    let mut narrow = Vec::with_capacity(ops.len());
    for op in ops {
        match op {
            Op::Gate(gate) if in_branch && gate.kind.arity() == 3 => {
                narrow.extend(gate.definition().into_iter().flatten().map(Op::Gate));
            }
            Op::Unbound(unbound) => narrow.extend(unbound.in_z_basis()),
            Op::Assign(_) => return Err(Error::input("a classical assignment cannot be routed")),
            Op::Barrier(qubits) if in_branch => {
                narrow.extend(qubits.iter().map(|&qubit| Op::Barrier([qubit].into())));
            }
            Op::If(branch) if op.touched_qubits().len() > 2 => {
                let mut overwritten = false;
                for (arm, taken) in [(&branch.then, true), (&branch.otherwise, false)] {
                    for part in narrowed(arm, true)? {
                        ensure!(
                            !overwritten,
                            "an `if` on more than two qubits measures into a bit of its own \
                             condition, so it cannot be routed; measure into another bit"
                        );
                        part.for_each_nested(&mut |op| {
                            let Op::Measure { bit, .. } = op else { return };
                            overwritten |= branch.condition.bits().contains(bit);
                        });
                        let (then, otherwise) =
                            if taken { (vec![part], Vec::new()) } else { (Vec::new(), vec![part]) };
                        let condition = branch.condition.clone();
                        narrow.push(Op::If(Box::new(Branch { condition, then, otherwise })));
                    }
                }
            }
            Op::If(_) | Op::Barrier(_) if op.touched_qubits().is_empty() => {}
            _ => narrow.push(op.clone()),
        }
    }
    Ok(narrow)
}
