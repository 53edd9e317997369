//! Finds the stretches of plain gates between the operations that no gate may cross.

use rustc_hash::FxHashMap;

use super::gates::{on_used_qubits, width};
use crate::circuit::ir::{Gate, Op, Qubit, Tally};

/// Rewrites the gates of `ops` with `pass`, those in loops and branches too.
pub(super) fn rewrite(ops: Vec<Op>, pass: &impl Fn(&[Gate]) -> Vec<Gate>) -> Vec<Op> {
    let outer = rewrite_outermost(ops, pass).into_iter();
    outer.map(|op| op.map_bodies(|body| rewrite(body, pass))).collect()
}

/// Rewrites the gates among `ops` a stage at a time. A gate joins the earliest stage that its own
/// qubits allow, so a measurement or a call splits only the wires that it is on.
pub(super) fn rewrite_outermost(ops: Vec<Op>, pass: &impl Fn(&[Gate]) -> Vec<Gate>) -> Vec<Op> {
    let mut rewritten = Vec::with_capacity(ops.len());
    for (gates, fences) in split(ops) {
        let gates = match gates.len() {
            0 => gates,
            length if length < width(&gates) => on_used_qubits(&gates, pass),
            _ => pass(&gates),
        };
        rewritten.extend(gates.into_iter().map(Op::Gate));
        rewritten.extend(fences);
    }
    rewritten
}

/// Each stage's gates, and the other operations that follow them.
fn split(ops: Vec<Op>) -> Vec<(Vec<Gate>, Vec<Op>)> {
    let mut stages = vec![(Vec::new(), Vec::new())];
    let mut earliest: FxHashMap<Qubit, usize> = FxHashMap::default();
    // Operations on classical bits keep their order.
    let mut classical = 0;
    let mut qubits = Vec::new();
    for op in ops {
        if let (Op::Gate(gate), 1) = (&op, stages.len()) {
            stages[0].0.push(*gate);
            continue;
        }
        qubits.clear();
        op.for_each_nested(&mut |op| qubits.extend_from_slice(op.own_qubits()));
        let mut stage = qubits.iter().filter_map(|q| earliest.get(q)).copied().max().unwrap_or(0);
        if let Op::Gate(gate) = op {
            stages[stage].0.push(gate);
        } else {
            if !Tally::of_ops(std::slice::from_ref(&op)).is_unitary() {
                classical = classical.max(stage);
                stage = classical;
            }
            stages[stage].1.push(op);
            stage += 1;
            stages.resize_with(stages.len().max(stage + 1), Default::default);
        }
        earliest.extend(qubits.iter().map(|&qubit| (qubit, stage)));
    }
    stages
}
