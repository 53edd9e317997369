//! What routing must know of measurements and `if`s.

use qgibbs_circuit::ir::{Bit, Op, Qubit};
use rustc_hash::FxHashSet;

/// Parts `ops` from the measurements that nothing depends on. Those are made last of all, since a
/// swap after one would turn it into a mid-circuit measurement.
pub(super) fn split_final_measurements(ops: &[Op]) -> (Vec<Op>, Vec<Op>) {
    let (mut qubits_in_use, mut bits_in_use) = (FxHashSet::default(), FxHashSet::<Bit>::default());
    let (mut last, mut body): (Vec<Op>, Vec<Op>) =
        ops.iter().rev().cloned().partition(|op| match op {
            Op::Measure { qubit, bit }
                if !qubits_in_use.contains(qubit) && !bits_in_use.contains(bit) =>
            {
                true
            }
            Op::Barrier(_) => false,
            Op::Gate(gate) => {
                qubits_in_use.extend(gate.qubits().iter().copied());
                false
            }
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

/// The qubits of the first gate within `op` that has two or more.
pub(super) fn first_pair(op: &Op) -> Option<[Qubit; 2]> {
    let mut found = None;
    op.for_each_nested(&mut |op| {
        if matches!(op, Op::Gate(_) | Op::Unbound(_)) {
            found = found.or(op.own_qubits().last_chunk().copied());
        }
    });
    found
}
