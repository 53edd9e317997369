//! The Clifford frame: what each wire's Pauli operators are in terms of the input's.
//!
//! Seen from the input, a circuit is a list of rotations about Pauli strings and then one Clifford
//! gate. Two rotations about one string can merge however far apart they are written.

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::numbers::ones;
use qgibbs_support::random::stream;
use rand::RngExt;
use smallvec::{SmallVec, smallvec};

use super::flat::Turn;
use super::synth::Axis;

/// A fingerprint of a Pauli string without its sign, one word at any width. That of a product is
/// the XOR of its factors'. Whatever is decided by labels is confirmed on the strings themselves.
pub(super) type Label = u64;

/// i^`power` times a string's X factors times its Z factors.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Pauli {
    pub(super) label: Label,
    power: u32,
    /// The X bits and the Z bits of 64 qubits at a time.
    words: SmallVec<[[u64; 2]; 3]>,
}

impl Clone for Pauli {
    /// The derived one would copy word by word.
    #[inline]
    fn clone(&self) -> Self {
        Self { words: SmallVec::from_slice(&self.words), ..*self }
    }
}

impl Pauli {
    pub(super) fn anticommutes(&self, other: &Self) -> bool {
        let words = self.words.iter().zip(&other.words);
        words.fold(0, |odd, (a, b)| odd ^ a[0] & b[1] ^ a[1] & b[0]).count_ones() % 2 == 1
    }

    /// Whether the two differ in their sign at most.
    pub(super) fn same_string(&self, other: &Self) -> bool {
        self.words == other.words
    }

    /// Bit `k` is set if the string acts on a qubit that is `k` modulo 64.
    pub(super) fn footprint(&self) -> u64 {
        self.words.iter().fold(0, |footprint, [x, z]| footprint | x | z)
    }

    /// Each X factor as `(qubit, 0)` and each Z factor as `(qubit, 1)`.
    pub(super) fn factors(&self) -> impl Iterator<Item = (usize, usize)> {
        self.words.iter().enumerate().flat_map(|(word, halves)| {
            (0..2).flat_map(move |half| ones(halves[half]).map(move |bit| (64 * word + bit, half)))
        })
    }

    /// Turns an angle about this operator into one about its bare string, and back.
    pub(super) fn signed(&self, turn: Turn) -> Turn {
        let y_factors: u32 = self.words.iter().map(|[x, z]| (x & z).count_ones()).sum();
        if self.power == y_factors % 4 { turn } else { -turn }
    }

    /// Becomes i^`power` times itself times `other`.
    pub(super) fn multiply(&mut self, other: &Self, power: u32) {
        let mut crossings = 0;
        for (own, other) in self.words.iter_mut().zip(&other.words) {
            crossings ^= own[1] & other[0];
            *own = [own[0] ^ other[0], own[1] ^ other[1]];
        }
        self.label ^= other.label;
        self.power = (self.power + other.power + power + 2 * crossings.count_ones()) % 4;
    }

    pub(super) fn times(mut self, other: &Self) -> Self {
        self.multiply(other, 0);
        self
    }

    /// Becomes what `quarters` quarter turns about `axis`, with which it anticommutes, make of it.
    fn turn_about(&mut self, axis: &Self, quarters: u8) {
        match quarters {
            0 => {}
            2 => self.power ^= 2,
            _ => self.multiply(axis, 4 - u32::from(quarters)),
        }
    }
}

/// For the Clifford gates C so far, C†XC and C†ZC of each wire.
#[derive(Clone, Debug)]
pub(super) struct Frame(Vec<[Pauli; 2]>);

impl Frame {
    pub(super) fn new(qubits: usize) -> Self {
        let mut rng = stream(0, 0);
        let mut bare = |qubit: usize, half: usize| {
            let mut words: SmallVec<[_; 3]> = smallvec![[0; 2]; qubits.div_ceil(64)];
            words[qubit / 64][half] = 1 << (qubit % 64);
            Pauli { label: rng.random(), power: 0, words }
        };
        Self((0..qubits).map(|qubit| [bare(qubit, 0), bare(qubit, 1)]).collect())
    }

    /// Each wire's X and Z.
    pub(super) fn wires(&self) -> &[[Pauli; 2]] {
        &self.0
    }

    pub(super) fn pauli(&self, qubit: Qubit, axis: Axis) -> Pauli {
        let [x, z] = &self.0[qubit as usize];
        let mut pauli = if axis == Axis::Z { z.clone() } else { x.clone() };
        if axis == Axis::Y {
            pauli.multiply(z, 1);
        }
        pauli
    }

    pub(super) fn label(&self, qubit: Qubit, axis: Axis) -> Label {
        let [x, z] = &self.0[qubit as usize];
        [x.label, x.label ^ z.label, z.label][axis as usize]
    }

    /// The labels of each wire's X and Z.
    pub(super) fn planes(&self) -> Vec<[Label; 2]> {
        self.0.iter().map(|[x, z]| [x.label, z.label]).collect()
    }

    pub(super) fn cx(&mut self, control: Qubit, target: Qubit) {
        let wires = self.0.get_disjoint_mut([control as usize, target as usize]);
        let [control, target] = wires.expect("a gate's qubits differ");
        control[0].multiply(&target[0], 0);
        target[1].multiply(&control[1], 0);
    }

    /// Takes in `quarters` quarter turns of one wire.
    pub(super) fn turn(&mut self, qubit: Qubit, axis: Axis, quarters: u8) {
        let wire = &mut self.0[qubit as usize];
        for _ in 0..if axis == Axis::Y { quarters } else { 0 } {
            wire.swap(0, 1);
            wire[1].power ^= 2;
        }
        let [x, z] = wire;
        match axis {
            Axis::X => z.turn_about(x, quarters),
            Axis::Y => {}
            Axis::Z => x.turn_about(z, quarters),
        }
    }

    /// Takes in `quarters` quarter turns about `pauli`, which acts on `qubits` only.
    pub(super) fn absorb(&mut self, pauli: &Pauli, quarters: u8, qubits: &[Qubit]) {
        for &qubit in qubits {
            for row in self.0[qubit as usize].iter_mut().filter(|row| row.anticommutes(pauli)) {
                row.turn_about(pauli, quarters);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_of_one_wire_is_a_turn_about_its_string() {
        let mut start = Frame::new(130);
        [(0, 129), (129, 70), (70, 0)].into_iter().for_each(|(a, b)| start.cx(a, b));
        for (axis, quarters) in
            Axis::ALL.into_iter().flat_map(|axis| (0..4).map(move |n| (axis, n)))
        {
            let (mut quick, mut general) = (start.clone(), start.clone());
            quick.turn(70, axis, quarters);
            general.absorb(&start.pauli(70, axis), quarters, &[70]);
            assert_eq!(quick.0, general.0, "{axis:?} {quarters}");
        }
    }
}
