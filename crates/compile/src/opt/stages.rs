//! Finds the stretches of plain gates between the operations that no gate may cross.

use qgibbs_circuit::ir::{Gate, Op, Qubit, Tally};
use rustc_hash::FxHashMap;

use super::gates::{on_used_qubits, width};
use super::unbound::Terms;

/// Rewrites the gates of `ops` with `pass`, those in loops and branches too.
pub(super) fn rewrite(ops: Vec<Op>, pass: &impl Fn(&[Gate]) -> Vec<Gate>) -> Vec<Op> {
    let outer = rewrite_outermost(ops, pass).into_iter();
    outer.map(|op| op.map_bodies(|body| rewrite(body, pass))).collect()
}

/// Rewrites the gates among `ops`, each stage on as few wires as it needs.
pub(super) fn rewrite_outermost(ops: Vec<Op>, pass: &impl Fn(&[Gate]) -> Vec<Gate>) -> Vec<Op> {
    rewrite_stages(ops, &|_, gates| compactly(gates, pass))
}

/// Runs `pass` with the qubits renumbered, if they are far more than the gates.
pub(super) fn compactly(gates: &[Gate], pass: impl FnOnce(&[Gate]) -> Vec<Gate>) -> Vec<Gate> {
    if gates.len() < width(gates) {
        on_used_qubits(gates, |gates, _| pass(gates))
    } else {
        pass(gates)
    }
}

/// Rewrites the gates among `ops`, unbound rotations included, a numbered stage at a time. A gate
/// joins the earliest stage that its own qubits allow, so a measurement or a call splits only the
/// wires that it is on.
pub(super) fn rewrite_stages(ops: Vec<Op>, pass: &dyn Fn(usize, &[Gate]) -> Vec<Gate>) -> Vec<Op> {
    let mut rewritten = Vec::with_capacity(ops.len());
    let terms = Terms::of(&ops);
    let stages = split(if let Some(terms) = &terms { terms.as_gates(ops) } else { ops });
    for (stage, (gates, fences)) in stages.into_iter().enumerate() {
        let gates = if gates.is_empty() { gates } else { pass(stage, &gates) };
        match &terms {
            Some(terms) => rewritten.extend(terms.as_ops(gates)),
            None => rewritten.extend(gates.into_iter().map(Op::Gate)),
        }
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
