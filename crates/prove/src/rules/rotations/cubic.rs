//! Commuting T rotations as a polynomial of degree three, in eighths of a turn. They are a Clifford
//! gate exactly if the odd part of that polynomial vanishes, however unlike the rotations are.

use std::f64::consts::FRAC_PI_2;

use super::machine::{Machine, SLIGHT_TURN};
use super::pauli::{Pauli, Word};
use super::stack::Kind;
use crate::rules::claim::{Stuck, holds};
use crate::rules::prover::Prover;

/// An operator that the rotations are products of.
struct Variable {
    operator: Pauli,
    /// A factor that no later one has.
    pivot: Word,
    /// The rotations that have it, 64 a word.
    holders: Vec<u64>,
}

fn has(pauli: &Pauli, factor: Word) -> bool {
    pauli
        .words
        .iter()
        .any(|word| word.at == factor.at && word.x & factor.x | word.z & factor.z != 0)
}

impl Prover<'_> {
    /// Moves all that is left on the stack into the frame, if it is such a Clifford gate.
    pub(super) fn absorb_cubic(&mut self, machine: &mut Machine) -> Result<(), Stuck> {
        let places = Vec::from_iter(machine.stack.places());
        let words = places.len().div_ceil(64);
        // The rotations whose number of eighths has each of its three bits.
        let (mut variables, mut bits) =
            (Vec::<Variable>::new(), [(); 3].map(|()| vec![0u64; words]));
        for (number, &place) in places.iter().enumerate() {
            let (term, (word, bit)) =
                (machine.stack.term(place), (number / 64, 1 << (number % 64)));
            let eighths = (4.0 * term.amount).round();
            let off = (term.amount - eighths / 4.0).abs();
            holds(term.kind == Kind::Number && off < SLIGHT_TURN)?;
            machine.distance += FRAC_PI_2 * off;
            let mut rest = Pauli::bare(machine.stack.string(place));
            self.spend(20 * (variables.len() * (1 + rest.words.len())) as u64)?;
            for variable in &mut variables {
                holds(!variable.operator.anticommutes(&rest))?;
                if has(&rest, variable.pivot) {
                    rest.multiply(&variable.operator, 0);
                    variable.holders[word] |= bit;
                }
            }
            let sign = if rest.words.is_empty() { rest.sign() } else { 1.0 };
            if let Some(&Word { at, x, z }) = rest.words.first() {
                let lowest = |word: u64| word & word.wrapping_neg();
                let pivot = Word { at, x: lowest(x), z: if x == 0 { lowest(z) } else { 0 } };
                let mut holders = vec![0; words];
                holders[word] = bit;
                variables.push(Variable { operator: rest, pivot, holders });
            }
            let eighths = (sign * eighths) as i32;
            (0..3).filter(|k| eighths >> k & 1 == 1).for_each(|k| bits[k][word] |= bit);
            machine.stack.set_live(place, false);
        }
        // The eighths of all rotations that have each of these variables.
        let sum = |of: &[&Variable]| -> u32 {
            let held =
                |word: usize| of.iter().fold(!0, |all, variable| all & variable.holders[word]);
            let part = |word: usize| {
                (0..3).map(|k| (held(word) & bits[k][word]).count_ones() << k).sum::<u32>()
            };
            (0..words).map(part).sum::<u32>() % 8
        };
        let wires = Vec::from_iter(0..machine.frame.0.len() as u32);
        for (at, a) in variables.iter().enumerate() {
            holds(sum(&[a]) % 2 == 0)?;
            let mut quarters = sum(&[a]) / 2;
            for (between, b) in variables[..at].iter().enumerate() {
                self.spend((4 * between * words + 20 * wires.len()) as u64)?;
                let even = |c: &Variable| sum(&[a, b, c]) % 2 == 0;
                holds(sum(&[a, b]) % 2 == 0 && variables[..between].iter().all(even))?;
                if sum(&[a, b]) % 4 != 0 {
                    // A controlled Z between the two.
                    machine.frame.absorb(&a.operator.times(&b.operator, 0), 3, &wires);
                    machine.frame.absorb(&b.operator, 1, &wires);
                    quarters += 1;
                }
            }
            machine.frame.absorb(&a.operator, (quarters % 4) as u8, &wires);
        }
        Ok(())
    }
}
