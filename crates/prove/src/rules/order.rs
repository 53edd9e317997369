//! Puts a circuit's operations in the order of their likes in another, as far as its wires allow.

use std::mem::discriminant;

use qgibbs_circuit::ir::{Op, Qubit, Tally};

use super::claim::is_inert;

/// How far along a wire an operation's like is looked for, past gates that the other has dropped.
const REACH: usize = 4096;

/// The operations of `first`, in an order that does the same. Both are on `width` wires.
pub(super) fn reordered(first: &[Op], second: &[Op], width: usize) -> Vec<Op> {
    // What is not unitary keeps its order, as if it were all on one more wire.
    let wires_of = |op: &Op| {
        let is_classical = !Tally::of_ops(std::slice::from_ref(op)).is_unitary();
        Vec::from_iter(
            op.touched_qubits().into_iter().chain(is_classical.then_some(width as Qubit)),
        )
    };
    let wires: Vec<Vec<Qubit>> = first.iter().map(wires_of).collect();
    // For each wire, the operations that are left on it, last first.
    let mut left = vec![Vec::new(); width + 1];
    for (at, own) in wires.iter().enumerate().rev() {
        own.iter().for_each(|&wire| left[wire as usize].push(at));
    }
    let (mut order, mut is_placed) = (Vec::with_capacity(first.len()), vec![false; first.len()]);
    let is_local = |op: &Op| matches!(op, Op::Gate(gate) if gate.qubits().len() == 1);
    for op in second.iter().filter(|op| !is_local(op) && !is_inert(op)) {
        let own = wires_of(op);
        let is_like = |&&at: &&usize| match (&first[at], op) {
            (Op::Gate(a), Op::Gate(b)) => a == b,
            (like, _) => discriminant(like) == discriminant(op) && !is_inert(like),
        };
        let ahead = own.last().into_iter().flat_map(|&wire| left[wire as usize].iter().rev());
        let mut due = Vec::from_iter(ahead.take(REACH).find(is_like).copied());
        while let Some(&at) = due.last() {
            let mut fronts = wires[at].iter().filter_map(|&wire| left[wire as usize].last());
            if let Some(&earlier) = fronts.find(|&&front| front != at) {
                due.push(earlier);
                continue;
            }
            wires[at].iter().for_each(|&wire| _ = left[wire as usize].pop());
            order.extend(due.pop());
            is_placed[at] = true;
        }
    }
    order.extend((0..first.len()).filter(|&at| !is_placed[at]));
    order.into_iter().map(|at| first[at].clone()).collect()
}
