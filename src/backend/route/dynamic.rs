//! Measurements and `if`s, put in a form that routing cannot change the meaning of.

use rustc_hash::FxHashSet;

use crate::circuit::ir::{Bit, Branch, Op, Qubit};
use crate::support::error::{Result, ensure};

/// The qubits that a flat operation touches, in order.
pub(super) fn qubits_of(op: &Op) -> Vec<Qubit> {
    let mut qubits = Vec::new();
    op.for_each_nested(&mut |op| qubits.extend(op.own_qubits()));
    qubits.sort_unstable();
    qubits.dedup();
    qubits
}

/// `branch` with each of its arms rewritten.
pub(super) fn with_arms(branch: &Branch, rewrite: impl Fn(&[Op]) -> Vec<Op>) -> Op {
    let (then, otherwise) = (rewrite(&branch.then), rewrite(&branch.otherwise));
    Op::If(Box::new(Branch { condition: branch.condition.clone(), then, otherwise }))
}

/// A flat operation on other qubits.
pub(crate) fn renamed(op: &Op, rename: &impl Fn(Qubit) -> Qubit) -> Op {
    match op {
        Op::Gate(gate) => gate.mapped(rename).into(),
        &Op::Measure { qubit, bit } => Op::Measure { qubit: rename(qubit), bit },
        &Op::Reset(qubit) => Op::Reset(rename(qubit)),
        Op::Barrier(qubits) => Op::Barrier(qubits.iter().copied().map(rename).collect()),
        Op::If(branch) => {
            with_arms(branch, |arm| arm.iter().map(|op| renamed(op, rename)).collect())
        }
        Op::Call(_) | Op::Repeat { .. } | Op::Within(_) => unreachable!("the circuit is flat"),
    }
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
                match op {
                    Op::Measure { bit, .. } => bits_in_use.extend([*bit]),
                    Op::If(branch) => {
                        bits_in_use.extend(branch.condition.iter().map(|test| test.0))
                    }
                    _ => {}
                }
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
            Op::Barrier(qubits) if in_branch => {
                narrow.extend(qubits.iter().map(|&qubit| Op::Barrier([qubit].into())));
            }
            Op::If(branch) if qubits_of(op).len() > 2 => {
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
                            overwritten |= branch.condition.iter().any(|test| test.0 == *bit);
                        });
                        let (then, otherwise) =
                            if taken { (vec![part], Vec::new()) } else { (Vec::new(), vec![part]) };
                        let condition = branch.condition.clone();
                        narrow.push(Op::If(Box::new(Branch { condition, then, otherwise })));
                    }
                }
            }
            Op::If(_) | Op::Barrier(_) if qubits_of(op).is_empty() => {}
            _ => narrow.push(op.clone()),
        }
    }
    Ok(narrow)
}
