//! Replaces swaps by a renaming of the qubits of everything that follows them.

use qgibbs_circuit::ir::{BlockRef, Kind, Op, Qubit};

use super::flat::{Flat, width};

/// The block without its swaps, and the wire on which each qubit then ends; `None` if it has none.
/// Swaps inside calls, loops and branches stay.
pub(crate) fn without_swaps(block: &BlockRef) -> Option<(BlockRef, Vec<Qubit>)> {
    block.ops().iter().find(|op| matches!(op, Op::Gate(gate) if gate.kind == Kind::Swap))?;
    let (mut ops, mut wire_of) = (block.ops().to_vec(), Vec::from_iter(0..block.width()));
    ops.retain_mut(|op| match op {
        Op::Gate(gate) if gate.kind == Kind::Swap => {
            wire_of.swap(gate.qubits()[0] as usize, gate.target() as usize);
            false
        }
        op => {
            op.rename(&mut |qubit| wire_of[qubit as usize]);
            true
        }
    });
    Some((block.with_ops(ops), wire_of))
}

/// The same circuit as its other gates, and then its swaps.
pub(super) fn swaps_last(gates: &[Flat]) -> Vec<Flat> {
    let mut wire_of: Vec<Qubit> = (0..width(gates) as Qubit).collect();
    let mut moved = Vec::with_capacity(gates.len());
    for gate in gates {
        match gate.is(Kind::Swap) {
            true => wire_of.swap(gate.qubits()[0] as usize, gate.target() as usize),
            false => moved.push(gate.mapped(|qubit| wire_of[qubit as usize])),
        }
    }
    moved.extend(swaps_home(wire_of));
    moved
}

/// Swaps that bring each qubit `i` back from `wire_of[i]`.
pub(super) fn swaps_home(mut wire_of: Vec<Qubit>) -> Vec<Flat> {
    let mut swaps = Vec::new();
    for start in 0..wire_of.len() as Qubit {
        // Each swap brings one qubit home, and moves the one from `start` on along its cycle.
        let mut qubit = start;
        while wire_of[qubit as usize] != start {
            let wire = std::mem::replace(&mut wire_of[qubit as usize], qubit);
            if wire == qubit {
                break;
            }
            swaps.push(Flat::of(Kind::Swap, &[qubit, wire]));
            qubit = wire;
        }
        wire_of[qubit as usize] = qubit;
    }
    swaps
}
