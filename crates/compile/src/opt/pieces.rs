//! Cuts a circuit into pieces of bounded width and length, in linear time.

use qgibbs_circuit::ir::{Gate, Qubit};

use super::gates::width;

#[derive(Default)]
struct Piece {
    qubits: Vec<Qubit>,
    gates: Vec<Gate>,
    multi_qubit_gates: usize,
    weight: usize,
}

/// Hands `emit` pieces that make up the circuit when run in that order. Each has at most
/// `max_qubits` qubits, unless one gate has more, and gates that `weigh` at most `max_weight`.
pub(super) fn cut(
    gates: &[Gate],
    max_qubits: usize,
    max_weight: usize,
    weigh: impl Fn(&Gate) -> usize,
    mut emit: impl FnMut(Vec<Gate>),
) {
    // The open pieces share no qubit. Each is stored at one of its own qubits, its home.
    let alone = |qubit| Piece { qubits: vec![qubit], ..Piece::default() };
    let mut open: Vec<Piece> = (0..width(gates) as Qubit).map(alone).collect();
    let mut home: Vec<usize> = (0..open.len()).collect();
    let mut touched = Vec::new();
    for gate in gates {
        let weight = weigh(gate);
        loop {
            touched.clear();
            touched.extend(gate.qubits().iter().map(|&qubit| home[qubit as usize]));
            touched
                .sort_by_key(|&piece| (open[piece].multi_qubit_gates, open[piece].weight, piece));
            touched.dedup();
            let pieces = || touched.iter().map(|&piece| &open[piece]);
            let qubits: usize = pieces().map(|piece| piece.qubits.len()).sum();
            let narrow = qubits <= max_qubits || pieces().all(|piece| piece.multi_qubit_gates == 0);
            if narrow && pieces().map(|piece| piece.weight).sum::<usize>() + weight <= max_weight {
                break;
            }
            let full = std::mem::take(&mut open[touched[touched.len() - 1]]);
            for &qubit in &full.qubits {
                (open[qubit as usize], home[qubit as usize]) = (alone(qubit), qubit as usize);
            }
            emit(full.gates);
        }
        let (&largest, others) = touched.split_last().expect("a gate has a qubit");
        for &other in others {
            let other = std::mem::take(&mut open[other]);
            other.qubits.iter().for_each(|&qubit| home[qubit as usize] = largest);
            open[largest].qubits.extend(other.qubits);
            open[largest].gates.extend(other.gates);
            open[largest].multi_qubit_gates += other.multi_qubit_gates;
            open[largest].weight += other.weight;
        }
        open[largest].gates.push(*gate);
        open[largest].multi_qubit_gates += usize::from(gate.qubits().len() > 1);
        open[largest].weight += weight;
    }
    open.into_iter().filter(|piece| !piece.gates.is_empty()).for_each(|piece| emit(piece.gates));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::testing::{any_circuit, equivalent};

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn pieces_are_bounded_and_make_up_the_circuit(gates in any_circuit(), length in 1..6usize) {
            let mut pieces = Vec::new();
            cut(&gates, 3, length, |_| 1, |piece| pieces.push(piece));
            for piece in &pieces {
                let qubits: BTreeSet<_> = piece.iter().flat_map(Gate::qubits).collect();
                prop_assert!(qubits.len() <= 3);
                prop_assert!(piece.len() <= length);
            }
            prop_assert!(equivalent(&gates, &pieces.concat()));
        }
    }
}
