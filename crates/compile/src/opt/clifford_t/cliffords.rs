//! The 24 Clifford gates on one qubit, each as its shortest word in H, S, S† and the Paulis.

use std::array::from_fn;
use std::sync::LazyLock;

use qgibbs_circuit::ir::{Angle, Gate, Kind, Matrix2, multiply};

use crate::opt::synth::{Axis, Difference, IDENTITY};

const COUNT: usize = 24;
const LETTERS: [Kind; 6] = [Kind::H, Kind::S, Kind::Sdg, Kind::X, Kind::Y, Kind::Z];

/// Two Clifford gates are the same up to a phase if they are nearer than this.
const SAME: f64 = 1e-9;

/// A position in the tables, where shorter words come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Clifford(usize);

/// A matrix that is e^(i·phase) times a word's.
type Phased = (Clifford, Angle);

struct Tables {
    words: Vec<(Vec<Kind>, Matrix2)>,
    /// By the earlier gate and the later.
    products: [[Phased; COUNT]; COUNT],
    inverses: [Clifford; COUNT],
    /// By axis and number of quarter turns.
    turns: [[Phased; 8]; 3],
    /// For each C and σ, the axis of C†σC and whether it is negated.
    images: [[(Axis, bool); 3]; COUNT],
}

pub(super) fn matrix(gate: Gate) -> Matrix2 {
    gate.matrix2().expect("the gate is on one qubit")
}

pub(super) fn rotation(axis: Axis, angle: Angle) -> Matrix2 {
    matrix(Gate::rotation([Kind::Rx, Kind::Ry, Kind::Rz][axis as usize], angle, 0))
}

fn nearest(words: &[(Vec<Kind>, Matrix2)], wanted: &Matrix2) -> (Clifford, Difference) {
    let apart =
        words.iter().map(|word| Difference::between(wanted.as_flattened(), word.1.as_flattened()));
    let all = (0..).map(Clifford).zip(apart);
    all.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)).expect("the empty word is there")
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mut words = vec![(Vec::new(), IDENTITY)];
    for shorter in 0..COUNT {
        for letter in LETTERS {
            let product = multiply(&matrix(Gate::fixed(letter, &[0])), &words[shorter].1);
            if nearest(&words, &product).1.distance > SAME {
                words.push(([&words[shorter].0[..], &[letter]].concat(), product));
            }
        }
    }
    let find = |wanted: Matrix2| {
        let (found, difference) = nearest(&words, &wanted);
        (found, difference.phase)
    };
    let undone = |own: usize| from_fn(|row| from_fn(|column| words[own].1[column][row].conj()));
    let paulis = [Kind::X, Kind::Y, Kind::Z].map(|kind| matrix(Gate::fixed(kind, &[0])));
    let image = |own: usize, pauli: &Matrix2| {
        let (found, phase) = find(multiply(&undone(own), &multiply(pauli, &words[own].1)));
        let axis = paulis.iter().position(|&pauli| find(pauli).0 == found);
        (Axis::ALL[axis.expect("a Clifford gate permutes the Paulis")], !phase.is_zero())
    };
    Tables {
        products: from_fn(|a| from_fn(|b| find(multiply(&words[b].1, &words[a].1)))),
        inverses: from_fn(|own| find(undone(own)).0),
        turns: Axis::ALL
            .map(|axis| from_fn(|quarters| find(rotation(axis, Angle::HALF_PI * quarters as f64)))),
        images: from_fn(|own| paulis.each_ref().map(|pauli| image(own, pauli))),
        words,
    }
});

impl Clifford {
    /// The rotation by `angle`, a multiple of π/2.
    pub(super) fn turn(axis: Axis, angle: Angle) -> Phased {
        TABLES.turns[axis as usize][(2.0 * angle.half_turns()).round().rem_euclid(8.0) as usize]
    }

    pub(super) fn word(self) -> &'static [Kind] {
        &TABLES.words[self.0].0
    }

    pub(super) fn then(self, later: Self) -> Phased {
        TABLES.products[self.0][later.0]
    }

    /// Splits the gate into the shortest start and a rest R for which `fits` R†σR, where σ is the
    /// Pauli of `axis`. The gate is the two, in that order, times the phase.
    pub(super) fn split(self, axis: Axis, fits: impl Fn((Axis, bool)) -> bool) -> (Self, Phased) {
        let with_start = |start: Self| {
            let rest = TABLES.inverses[start.0].then(self).0;
            fits(rest.image(axis)).then(|| (start, (rest, -start.then(rest).1)))
        };
        (0..COUNT).map(Self).find_map(with_start).expect("any Pauli can be turned into any other")
    }

    /// The axis of C†σC, and whether it is negated.
    pub(super) fn image(self, axis: Axis) -> (Axis, bool) {
        TABLES.images[self.0][axis as usize]
    }
}
