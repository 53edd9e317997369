//! Replaces swaps by a renaming of the qubits of everything that follows them.

use qgibbs_circuit::ir::{Gate, Kind, Op, Qubit};

use super::gates::width;

/// Takes the swaps out of `ops`, and moves `permutation` along with the qubits. Swaps inside
/// calls, loops and branches stay.
pub(super) fn rename_for_swaps(mut ops: Vec<Op>, permutation: &mut [Qubit]) -> Vec<Op> {
    let mut wire_of: Vec<Qubit> = (0..permutation.len() as Qubit).collect();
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
    permutation.iter_mut().for_each(|wire| *wire = wire_of[*wire as usize]);
    ops
}

/// The same circuit as its other gates, and then its swaps.
pub(super) fn swaps_last(gates: Vec<Gate>) -> (Vec<Gate>, Vec<Gate>) {
    let mut wire_of: Vec<Qubit> = (0..width(&gates) as Qubit).collect();
    let mut others = Vec::with_capacity(gates.len());
    for gate in gates {
        match gate.kind {
            Kind::Swap => wire_of.swap(gate.qubits()[0] as usize, gate.target() as usize),
            _ => others.push(gate.mapped(|qubit| wire_of[qubit as usize])),
        }
    }
    (others, swaps_home(wire_of))
}

/// Swaps that bring each qubit `i` back from `wire_of[i]`.
pub(super) fn swaps_home(mut wire_of: Vec<Qubit>) -> Vec<Gate> {
    let mut swaps = Vec::new();
    for start in 0..wire_of.len() as Qubit {
        // Each swap brings one qubit home, and moves the one from `start` on along its cycle.
        let mut qubit = start;
        while wire_of[qubit as usize] != start {
            let wire = std::mem::replace(&mut wire_of[qubit as usize], qubit);
            if wire == qubit {
                break;
            }
            swaps.push(Gate::fixed(Kind::Swap, &[qubit, wire]));
            qubit = wire;
        }
        wire_of[qubit as usize] = qubit;
    }
    swaps
}
