//! Cuts a circuit into pieces of bounded width and length, in linear time.

use super::flat::{Flat, width};

/// Ends a list of positions.
const END: u32 = u32::MAX;

/// Positions that are linked through a table of each one's successor, so that lists join for free.
#[derive(Clone, Copy)]
pub(super) struct List {
    first: u32,
    last: u32,
}

impl List {
    pub(super) const EMPTY: Self = Self { first: END, last: END };

    /// The table for `positions` that are in no list yet.
    pub(super) fn table(positions: usize) -> Vec<u32> {
        vec![END; positions]
    }

    pub(super) fn of(position: usize) -> Self {
        Self { first: position as u32, last: position as u32 }
    }

    #[inline]
    pub(super) fn append(&mut self, other: Self, next: &mut [u32]) {
        if self.first == END {
            *self = other;
        } else if other.first != END {
            next[self.last as usize] = other.first;
            self.last = other.last;
        }
    }

    #[inline]
    pub(super) fn iter(self, next: &[u32]) -> impl Iterator<Item = usize> + Clone {
        let known = |position: u32| (position != END).then_some(position as usize);
        std::iter::successors(known(self.first), move |&position| known(next[position]))
    }
}

#[derive(Clone, Copy)]
struct Piece {
    qubits: List,
    gates: List,
    width: usize,
    multi_qubit_gates: usize,
    weight: usize,
}

/// Hands `emit` the positions of pieces that make up the circuit when run in that order. Each has at
/// most `max_qubits` qubits, unless one gate has more, and gates that `weigh` at most `max_weight`.
pub(crate) fn cut(
    gates: &[Flat],
    max_qubits: usize,
    max_weight: usize,
    weigh: impl Fn(&Flat) -> usize,
    mut emit: impl FnMut(&[u32]),
) {
    // The open pieces share no qubit. Each is stored at one of its own qubits, its home.
    let alone = |qubit| {
        let (qubits, gates) = (List::of(qubit), List::EMPTY);
        Piece { qubits, gates, width: 1, multi_qubit_gates: 0, weight: 0 }
    };
    let mut open: Vec<Piece> = (0..width(gates)).map(alone).collect();
    let mut home: Vec<usize> = (0..open.len()).collect();
    let (mut next_qubit, mut next_gate) = (List::table(open.len()), List::table(gates.len()));
    let (mut touched, mut positions) = (Vec::new(), Vec::new());
    let mut close = |piece: Piece, next_gate: &[u32]| {
        positions.clear();
        positions.extend(piece.gates.iter(next_gate).map(|position| position as u32));
        if !positions.is_empty() {
            emit(&positions);
        }
    };
    for (position, gate) in gates.iter().enumerate() {
        let weight = weigh(gate);
        let largest = loop {
            let first = home[gate.target() as usize];
            touched.clear();
            if gate.qubits().iter().all(|&qubit| home[qubit as usize] == first)
                && open[first].weight + weight <= max_weight
                && (open[first].width <= max_qubits || gate.qubits().len() == 1)
            {
                break first;
            }
            touched.extend(gate.qubits().iter().map(|&qubit| home[qubit as usize]));
            touched.sort_unstable_by_key(|&at| (open[at].multi_qubit_gates, open[at].weight, at));
            touched.dedup();
            let pieces = || touched.iter().map(|&piece| &open[piece]);
            let narrow = pieces().map(|piece| piece.width).sum::<usize>() <= max_qubits
                || pieces().all(|piece| piece.multi_qubit_gates == 0);
            let light = pieces().map(|piece| piece.weight).sum::<usize>() + weight <= max_weight;
            let largest = touched.pop().expect("a gate has a qubit");
            if narrow && light {
                break largest;
            }
            let full = open[largest];
            close(full, &next_gate);
            touched.clear();
            touched.extend(full.qubits.iter(&next_qubit));
            for &qubit in &touched {
                (open[qubit], home[qubit], next_qubit[qubit]) = (alone(qubit), qubit, END);
            }
        };
        for &other in &touched {
            let other = std::mem::replace(&mut open[other], alone(other));
            other.qubits.iter(&next_qubit).for_each(|qubit| home[qubit] = largest);
            let piece = &mut open[largest];
            piece.qubits.append(other.qubits, &mut next_qubit);
            piece.gates.append(other.gates, &mut next_gate);
            piece.width += other.width;
            piece.multi_qubit_gates += other.multi_qubit_gates;
            piece.weight += other.weight;
        }
        let piece = &mut open[largest];
        piece.gates.append(List::of(position), &mut next_gate);
        piece.multi_qubit_gates += usize::from(gate.qubits().len() > 1);
        piece.weight += weight;
    }
    open.into_iter().for_each(|piece| close(piece, &next_gate));
}

/// The gates at `positions`.
pub(crate) fn picked<'a>(
    gates: &'a [Flat],
    positions: &'a [u32],
) -> impl Iterator<Item = Flat> + Clone + 'a {
    positions.iter().map(|&position| gates[position as usize])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::testing::{any_flat_circuit, equal};

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn pieces_are_bounded_and_make_up_the_circuit(gates in any_flat_circuit(), length in 1..6usize) {
            let mut pieces: Vec<Vec<Flat>> = Vec::new();
            cut(&gates, 3, length, |_| 1, |piece| pieces.push(picked(&gates, piece).collect()));
            for piece in &pieces {
                let qubits: BTreeSet<_> = piece.iter().flat_map(Flat::qubits).collect();
                prop_assert!(qubits.len() <= 3);
                prop_assert!(piece.len() <= length);
            }
            prop_assert!(equal(&gates, Some(pieces.concat().into())));
        }
    }
}
