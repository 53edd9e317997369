//! Pauli strings, and the Clifford frame that turns each wire's operators into such strings.

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::numbers::ones;
use smallvec::{SmallVec, smallvec};

/// The X and Z factors of the 64 qubits from `64 * at` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub(super) at: u32,
    pub(super) x: u64,
    pub(super) z: u64,
}

/// i^`power` times the X factors times the Z factors. Its words are in order, and none is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pauli {
    pub(super) words: SmallVec<[Word; 3]>,
    power: u32,
}

/// An axis, as its X factor in bit 0 and its Z factor in bit 1.
pub(super) type Axis = u8;
pub(super) const X: Axis = 1;
pub(super) const Z: Axis = 2;
pub(super) const Y: Axis = 3;

pub(super) fn anticommute(mut first: &[Word], mut second: &[Word]) -> bool {
    let mut odd = 0;
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (first, second) {
        if a.at == b.at {
            odd ^= a.x & b.z ^ a.z & b.x;
        }
        if a.at <= b.at {
            first = after_a;
        }
        if b.at <= a.at {
            second = after_b;
        }
    }
    odd.count_ones() % 2 == 1
}

fn y_factors(words: &[Word]) -> u32 {
    words.iter().map(|word| (word.x & word.z).count_ones()).sum()
}

impl Pauli {
    /// X or Z on one qubit.
    pub(super) fn single(qubit: usize, axis: Axis) -> Self {
        let [x, z] = [X, Z].map(|own| u64::from(own == axis) << (qubit % 64));
        Self { words: smallvec![Word { at: (qubit / 64) as u32, x, z }], power: 0 }
    }

    /// The Hermitian operator with these factors and no sign.
    pub(super) fn bare(words: &[Word]) -> Self {
        Self { words: SmallVec::from_slice(words), power: y_factors(words) % 4 }
    }

    pub(super) fn anticommutes(&self, other: &Self) -> bool {
        anticommute(&self.words, &other.words)
    }

    /// For a Hermitian operator, 1 if it is its bare string and −1 if it is the negative.
    pub(super) fn sign(&self) -> f64 {
        if self.power == y_factors(&self.words) % 4 { 1.0 } else { -1.0 }
    }

    /// Becomes i^`power` times itself times `other`.
    #[inline]
    pub(super) fn multiply(&mut self, other: &Self, power: u32) {
        let (mut crossings, mut place, mut emptied) = (0, 0, false);
        for word in other.words.iter() {
            let own = &mut self.words[..];
            while place < own.len() && own[place].at < word.at {
                place += 1;
            }
            match own.get_mut(place) {
                Some(own) if own.at == word.at => {
                    crossings ^= own.z & word.x;
                    (own.x, own.z) = (own.x ^ word.x, own.z ^ word.z);
                    emptied |= own.x | own.z == 0;
                }
                _ => self.words.insert(place, *word),
            }
            place += 1;
        }
        if emptied {
            self.words.retain(|word| word.x | word.z != 0);
        }
        self.power = (self.power + other.power + power + 2 * crossings.count_ones()) % 4;
    }

    pub(super) fn times(&self, other: &Self, power: u32) -> Self {
        let mut product = Self { words: SmallVec::from_slice(&self.words), power: self.power };
        product.multiply(other, power);
        product
    }

    /// Becomes R†·itself·R, where R is `quarters` quarter turns about `axis`, with which it
    /// anticommutes.
    fn turn_about(&mut self, axis: &Self, quarters: u8) {
        match quarters {
            0 => {}
            2 => self.power ^= 2,
            _ => self.multiply(axis, 4 - u32::from(quarters)),
        }
    }
}

/// The qubits that are known to be at 0, 64 a word. Z does nothing there.
#[derive(Clone, Default)]
pub(super) struct Zeros(Vec<u64>);

impl Zeros {
    pub(super) fn of(qubits: impl Iterator<Item = usize>) -> Self {
        let mut words = Vec::new();
        for qubit in qubits {
            words.resize(words.len().max(qubit / 64 + 1), 0);
            words[qubit / 64] |= 1 << (qubit % 64);
        }
        Self(words)
    }

    fn word(&self, at: u32) -> u64 {
        self.0.get(at as usize).copied().unwrap_or(0)
    }

    pub(super) fn holds(&self, qubit: usize) -> bool {
        self.word((qubit / 64) as u32) >> (qubit % 64) & 1 == 1
    }

    /// The first of these qubits that `pauli` flips.
    pub(super) fn first_flipped(&self, pauli: &Pauli) -> Option<usize> {
        let first = |word: &Word| {
            ones(word.x & self.word(word.at)).next().map(|bit| 64 * word.at as usize + bit)
        };
        pauli.words.iter().find_map(first)
    }

    /// Takes out the Z factors on these qubits, none of which `pauli` may flip.
    pub(super) fn strip(&self, pauli: &mut Pauli) {
        if !self.0.is_empty() {
            pauli.words.iter_mut().for_each(|word| word.z &= !self.word(word.at));
            pauli.words.retain(|word| word.x | word.z != 0);
        }
    }

    /// Forgets the qubits that `pauli` flips, and takes the others out of it.
    pub(super) fn pass(&mut self, pauli: &mut Pauli) {
        for word in pauli.words.iter() {
            if let Some(zeros) = self.0.get_mut(word.at as usize) {
                *zeros &= !word.x;
            }
        }
        self.strip(pauli);
    }
}

/// For the Clifford gates C so far, C†XC and C†ZC of each wire.
pub(super) struct Frame(pub(super) Vec<[Pauli; 2]>);

impl Frame {
    /// Wire `i` starts as qubit number `qubits[i]` of the strings.
    pub(super) fn new(qubits: impl Iterator<Item = Qubit>) -> Self {
        Self(qubits.map(|qubit| [X, Z].map(|axis| Pauli::single(qubit as usize, axis))).collect())
    }

    pub(super) fn pauli(&self, wire: Qubit, axis: Axis) -> Pauli {
        let [x, z] = &self.0[wire as usize];
        match axis {
            Y => x.times(z, 1),
            _ => {
                let row = if axis == X { x } else { z };
                Pauli { words: SmallVec::from_slice(&row.words), power: row.power }
            }
        }
    }

    fn both(&mut self, wires: [Qubit; 2]) -> [&mut [Pauli; 2]; 2] {
        self.0.get_disjoint_mut(wires.map(|wire| wire as usize)).expect("a gate's qubits differ")
    }

    pub(super) fn hadamard(&mut self, wire: Qubit) {
        self.0[wire as usize].swap(0, 1);
    }

    pub(super) fn cx(&mut self, wires: [Qubit; 2]) {
        let [control, target] = self.both(wires);
        control[0].multiply(&target[0], 0);
        target[1].multiply(&control[1], 0);
    }

    pub(super) fn cz(&mut self, wires: [Qubit; 2]) {
        let [first, second] = self.both(wires);
        first[0].multiply(&second[1], 0);
        second[0].multiply(&first[1], 0);
    }

    /// Takes in `quarters` quarter turns of one wire.
    pub(super) fn turn(&mut self, wire: Qubit, axis: Axis, quarters: u8) {
        let [x, z] = &mut self.0[wire as usize];
        match axis {
            X => z.turn_about(x, quarters),
            Z => x.turn_about(z, quarters),
            _ => (0..quarters).for_each(|_| {
                std::mem::swap(x, z);
                z.power ^= 2;
            }),
        }
    }

    /// Takes in `quarters` quarter turns about `pauli`, a product of the operators of `wires`.
    pub(super) fn absorb(&mut self, pauli: &Pauli, quarters: u8, wires: &[Qubit]) {
        for &wire in wires {
            for row in self.0[wire as usize].iter_mut().filter(|row| row.anticommutes(pauli)) {
                row.turn_about(pauli, quarters);
            }
        }
    }
}
