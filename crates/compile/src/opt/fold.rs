//! Phase folding: merges rotations about the same Pauli string, and lowers Toffolis on the way.
//!
//! A Toffoli is seven commuting rotations whose signs can all be flipped. Each takes the signs that
//! cancel most with earlier rotations, and then the circuit that needs the fewest CX for the rest.

use qgibbs_circuit::ir::{Angle, Kind, Qubit};
use rustc_hash::FxHashMap;

use super::flat::{Flat, Turn, lower, width};
use super::frame::{Frame, Label, Pauli};
use super::rewrite::Rewrite;
use super::synth::Axis;

/// Returns CX and one-qubit gates.
pub(super) fn fold(gates: &[Flat]) -> Option<Rewrite> {
    let mut folder = Folder {
        frame: Frame::new(width(gates)),
        turns: Vec::new(),
        terms: Vec::new(),
        latest: FxHashMap::with_capacity_and_hasher(gates.len(), Default::default()),
    };
    let (lowered, mut folded) =
        (lower(gates, Some(Kind::Ccx)), Rewrite::with_capacity(gates.len()));
    for gate in &lowered {
        match *gate.qubits() {
            [qubit] => {
                for &(axis, turn) in gate.rotations().turns() {
                    match turn.quarters() {
                        Some(quarters) => {
                            folder.frame.turn(qubit, axis, quarters);
                            folder.turns.push(turn);
                        }
                        None => folder.rotate(folder.frame.pauli(qubit, axis), turn, &[qubit]),
                    }
                }
            }
            [control, target] => folder.frame.cx(control, target),
            _ => folded.add_phase(folder.toffoli(gate.qubits())),
        }
    }
    let mut turns = &folder.turns[..];
    for gate in &lowered {
        match *gate.qubits() {
            [_, _] => folded.gates.push(*gate),
            [a, b, target] => {
                write_toffoli(
                    [a, b, target],
                    std::array::from_fn(|mask| turns[mask].angle),
                    &mut folded,
                );
                turns = &turns[7..];
            }
            _ => {
                let parts = gate.rotations();
                let own = || parts.turns().iter().zip(turns);
                if own().all(|((_, old), new)| old == new) {
                    folded.gates.push(*gate);
                } else {
                    folded.add_phase(parts.phase);
                    own().for_each(|(&(axis, _), &turn)| folded.turn(axis, turn, gate.target()));
                }
                turns = &turns[parts.turns().len()..];
            }
        }
    }
    (folded.gates != gates).then_some(folded)
}

/// A rotation that is no Clifford gate.
struct Term {
    pauli: Pauli,
    /// That of `pauli`, or 0 once the rotation has merged into a later one.
    footprint: u64,
    /// Its position in `Folder::turns`.
    turn: usize,
    /// The term before it with the same key in `Folder::latest`.
    earlier: Option<u32>,
}

struct Folder {
    frame: Frame,
    /// The turn of every rotation so far, in order.
    turns: Vec<Turn>,
    terms: Vec<Term>,
    /// The last term about each string and by each unbound term that is still there.
    latest: FxHashMap<(Label, Option<u32>), Option<u32>>,
}

impl Folder {
    /// An earlier term about `pauli` that can move here and join `turn`, and the sum of the two.
    fn partner(&self, pauli: &Pauli, turn: Turn) -> Option<(usize, Turn)> {
        let earlier = (*self.latest.get(&(pauli.label, turn.term))?)? as usize;
        let (term, footprint) = (&self.terms[earlier], pauli.footprint());
        let blocks =
            |term: &Term| term.footprint & footprint != 0 && term.pauli.anticommutes(pauli);
        if !term.pauli.same_string(pauli) || self.terms[earlier..].iter().any(blocks) {
            return None;
        }
        Some((earlier, turn.plus(pauli.signed(term.pauli.signed(self.turns[term.turn])))?))
    }

    fn rotate(&mut self, pauli: Pauli, mut turn: Turn, qubits: &[Qubit]) {
        let key = (pauli.label, turn.term);
        if let Some((earlier, sum)) = self.partner(&pauli, turn) {
            self.terms[earlier].footprint = 0;
            self.turns[self.terms[earlier].turn] = Turn::default();
            self.latest.insert(key, self.terms[earlier].earlier);
            turn = sum;
        }
        if let Some(quarters) = turn.quarters() {
            self.frame.absorb(&pauli, quarters, qubits);
        } else {
            let earlier = self.latest.insert(key, Some(self.terms.len() as u32)).flatten();
            let (footprint, turn) = (pauli.footprint(), self.turns.len());
            self.terms.push(Term { footprint, pauli, turn, earlier });
        }
        self.turns.push(turn);
    }

    /// Adds a term for each non-empty subset of the three qubits, in the order of their bit masks,
    /// and returns the phase that the gate has beside them.
    fn toffoli(&mut self, qubits: &[Qubit]) -> Angle {
        let [a, b, c] = [(0, Axis::Z), (1, Axis::Z), (2, Axis::X)]
            .map(|(slot, axis)| self.frame.pauli(qubits[slot], axis));
        let [ab, ac, bc] = [(&a, &b), (&a, &c), (&b, &c)].map(|(p, q)| p.clone().times(q));
        let abc = ab.clone().times(&c);
        let (t, tdg) = (Angle::QUARTER_PI, -Angle::QUARTER_PI);
        let terms = [(a, t), (b, t), (ab, tdg), (c, t), (ac, tdg), (bc, tdg), (abc, t)];
        // Terms on one wire cost no CX, so only the others have a say.
        let cancelled = |sign: f64| {
            let cancels = |(pauli, angle): &(Pauli, Angle)| {
                self.partner(pauli, (*angle * sign).into()).is_some_and(|(_, sum)| sum.is_zero())
            };
            [2, 4, 5, 6].into_iter().filter(|&term| cancels(&terms[term])).count()
        };
        let sign = if cancelled(-1.0) > cancelled(1.0) { -1.0 } else { 1.0 };
        for (pauli, angle) in terms {
            self.rotate(pauli, (angle * sign).into(), qubits);
        }
        t * (sign / 2.0)
    }
}

/// Writes rotations by `angles[mask − 1]` about the parities of two controls and a target.
fn write_toffoli(qubits: [Qubit; 3], angles: [Angle; 7], folded: &mut Rewrite) {
    let used = |mask: usize| usize::from(!angles[mask - 1].is_zero());
    // Wire w collects the parities that hold it, and wire v the one that is left.
    let cost = |&[u, v, w]: &[usize; 3]| {
        used(1 << u | 1 << v) + (used(1 << u | 1 << w) + used(1 << v | 1 << w)).max(2 * used(7))
    };
    let [u, v, w] =
        [[0, 1, 2], [0, 2, 1], [1, 2, 0]].into_iter().min_by_key(cost).unwrap_or([0, 1, 2]);
    let walk: &[_] = if used(7) == 1 {
        &[(v, w), (u, w), (v, w), (u, w), (u, v), (u, v)]
    } else {
        &[(v, w), (v, w), (u, w), (u, w), (u, v), (u, v)]
    };
    let hadamard = Flat::of(Kind::H, &qubits[2..]);
    // A parity that the walk passes by has no gate, but a whole turn about it is still a sign.
    let mut angles = angles.map(Some);
    let mut turn = |mask: usize, slot: usize, folded: &mut Rewrite| {
        angles[mask - 1]
            .take()
            .into_iter()
            .for_each(|angle| folded.turn(Axis::Z, angle.into(), qubits[slot]));
    };
    folded.gates.push(hadamard);
    (0..3).for_each(|slot| turn(1 << slot, slot, folded));
    let mut masks = [1, 2, 4];
    for &(control, target) in walk {
        folded.gates.push(Flat::cx(qubits[control], qubits[target]));
        masks[target] ^= masks[control];
        turn(masks[target], target, folded);
    }
    turn(7, 0, folded);
    folded.gates.push(hadamard);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::cancel::cancel_and_merge;
    use crate::opt::flat::two_qubit_count;
    use crate::opt::testing::{any_flat_circuit, equal};

    #[test]
    fn toffolis_that_share_two_wires_lose_two_cx_each() {
        for second in [[0, 1, 3], [0, 3, 2], [3, 1, 2]] {
            let folded = fold(&[[0, 1, 2], second].map(|qubits| Flat::of(Kind::Ccx, &qubits)));
            assert!(two_qubit_count(&cancel_and_merge(&folded.unwrap().gates).unwrap().gates) <= 8);
        }
    }

    proptest! {
        #![proptest_config(cases(256))]

        #[test]
        fn the_unitary_is_kept(gates in any_flat_circuit()) {
            prop_assert!(equal(&gates, fold(&gates)));
        }
    }
}
