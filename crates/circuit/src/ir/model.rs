//! A plain, slow model of the IR to test against: dense matrices with no shortcut.

use num_complex::Complex64;

use super::{Block, Gate, Op, flatten};

pub fn apply(state: &[Complex64], gate: &Gate) -> Vec<Complex64> {
    let (matrix, size) = (gate.matrix(), 1 << gate.kind.arity());
    let spread = |local: usize| -> usize {
        gate.qubits().iter().enumerate().map(|(bit, qubit)| (local >> bit & 1) << qubit).sum()
    };
    let offsets: Vec<usize> = (0..size).map(spread).collect();
    let mut next = vec![Complex64::ZERO; state.len()];
    for base in (0..state.len()).filter(|base| base & offsets[size - 1] == 0) {
        for (entry, value) in matrix.iter().enumerate() {
            next[base | offsets[entry / size]] += value * state[base | offsets[entry % size]];
        }
    }
    next
}

/// The state that `gates` make of basis state `start`. Qubit 0 is the lowest index bit.
pub fn state_after(qubits: u32, gates: &[Gate], start: usize) -> Vec<Complex64> {
    let mut state = vec![Complex64::ZERO; 1 << qubits];
    state[start] = Complex64::ONE;
    gates.iter().fold(state, |state, gate| apply(&state, gate))
}

/// The unitary of `gates`, column after column.
pub fn unitary(qubits: u32, gates: &[Gate]) -> Vec<Complex64> {
    (0..1 << qubits).flat_map(|start| state_after(qubits, gates, start)).collect()
}

/// The gates of a block in order, without its measurements and barriers.
pub fn gates_of(block: &Block) -> Vec<Gate> {
    let flat = flatten(block.ops(), block.width(), 1 << 24).unwrap();
    flat.iter().filter_map(|op| if let Op::Gate(gate) = op { Some(*gate) } else { None }).collect()
}

/// The unitary of a block without parameters, phase included.
pub fn unitary_of(block: &Block) -> Vec<Complex64> {
    let factor = Complex64::cis(block.total_phase().at(&[]).radians());
    unitary(block.width(), &gates_of(block)).into_iter().map(|entry| entry * factor).collect()
}

pub fn same(a: &[Complex64], b: &[Complex64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).norm() < 1e-8)
}

pub fn same_up_to_phase(a: &[Complex64], b: &[Complex64]) -> bool {
    let overlap: Complex64 = a.iter().zip(b).map(|(a, b)| a.conj() * b).sum();
    let phase = Complex64::cis(overlap.arg());
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a * phase - b).norm() < 1e-8)
}
