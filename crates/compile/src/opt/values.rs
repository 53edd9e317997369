//! Numbers the value that each wire holds along a path of basis states.
//!
//! Equal numbers mean equal functions of the inputs and of the outcomes of branching gates. Each
//! unknown gets 127 random bits and XOR acts on the numbers, so a false match has odds of 2^−127.

use qgibbs_circuit::ir::{Gate, Kind, Qubit};
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::synth::Axis;

/// The lowest bit is the constant term, so 0 and 1 are themselves.
pub(super) type Value = u128;

/// Whether a gate is neither diagonal nor one of those that permute basis states.
pub(super) fn branches(gate: &Gate) -> bool {
    use Kind::*;
    !matches!(gate.kind, X | Y | Cx | Ccx | Margolus | And | Unand | Swap | ISwap | Cz | Rzz)
        && !matches!(Axis::of(gate), Some((Axis::Z, _)))
}

pub(super) struct Values {
    wires: Vec<Value>,
    products: FxHashMap<[Value; 2], Value>,
    rng: Rng,
}

impl Values {
    pub(super) fn unknown(qubits: usize) -> Self {
        let mut values =
            Self { wires: vec![0; qubits], products: FxHashMap::default(), rng: stream(0, 0) };
        (0..qubits).for_each(|qubit| values.forget(qubit as Qubit));
        values
    }

    pub(super) fn of(&self, qubit: Qubit) -> Value {
        self.wires[qubit as usize]
    }

    pub(super) fn read(&self, qubits: &[Qubit]) -> Vec<Value> {
        qubits.iter().map(|&qubit| self.of(qubit)).collect()
    }

    pub(super) fn set(&mut self, qubit: Qubit, value: Value) {
        self.wires[qubit as usize] = value;
    }

    pub(super) fn fresh(&mut self) -> Value {
        self.rng.random::<Value>() << 1
    }

    pub(super) fn forget(&mut self, qubit: Qubit) {
        self.wires[qubit as usize] = self.fresh();
    }

    pub(super) fn apply(&mut self, gate: &Gate) {
        use Kind::*;
        let (qubits, target) = (gate.qubits(), gate.target());
        let flip = match gate.kind {
            X | Y => 1,
            Cx => self.of(qubits[0]),
            Ccx | Margolus | And | Unand => self.product(self.of(qubits[0]), self.of(qubits[1])),
            Swap | ISwap => return self.wires.swap(qubits[0] as usize, target as usize),
            _ if branches(gate) => return qubits.iter().for_each(|&qubit| self.forget(qubit)),
            _ => return,
        };
        self.wires[target as usize] ^= flip;
    }

    fn product(&mut self, a: Value, b: Value) -> Value {
        let (p, q) = (a & !1, b & !1);
        let linear = ((a & 1) * q) ^ ((b & 1) * p) ^ (a & b & 1);
        // Any two of p, q and p ⊕ q have the same product, up to the term that they share.
        let mut plane = [p, q, p ^ q];
        plane.sort_unstable();
        if plane[0] == 0 {
            return linear ^ (p & q);
        }
        let shared = if p.max(q) == plane[2] { p.min(q) } else { 0 };
        let fresh = self.fresh();
        linear ^ shared ^ *self.products.entry([plane[0], plane[1]]).or_insert(fresh)
    }
}
