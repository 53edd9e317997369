//! Replaces swaps by a renaming of the qubits of everything that follows them.

use super::stages::rewrite_outermost;
use super::two_qubit::{Swaps, resynthesize};
use crate::circuit::ir::{Kind, Op, Qubit};

/// Takes the swaps out of the gates among `ops`, and moves `permutation` along with the qubits.
/// Swaps inside calls, loops and branches stay.
pub(super) fn rename_for_swaps(ops: Vec<Op>, swaps: Swaps, permutation: &mut [Qubit]) -> Vec<Op> {
    let mut wire_of: Vec<Qubit> = (0..permutation.len() as Qubit).collect();
    let mut renamed = Vec::with_capacity(ops.len());
    for op in rewrite_outermost(ops, &|gates| resynthesize(gates, swaps)) {
        match op {
            Op::Gate(gate) if gate.kind == Kind::Swap => {
                wire_of.swap(gate.qubits()[0] as usize, gate.target() as usize);
            }
            op => renamed.push(op.renamed(|qubit| wire_of[qubit as usize])),
        }
    }
    permutation.iter_mut().for_each(|wire| *wire = wire_of[*wire as usize]);
    renamed
}
