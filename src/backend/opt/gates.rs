//! Measures of a list of gates, and its lowering.

use rustc_hash::FxHashMap;

use crate::circuit::ir::{Gate, Kind, Qubit};

/// One more than the highest qubit in use.
pub(super) fn width(gates: &[Gate]) -> usize {
    gates.iter().flat_map(Gate::qubits).max().map_or(0, |&highest| highest as usize + 1)
}

/// What the optimizer lowers: two-qubit gates first, then all gates, with composite ones expanded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size {
    pub(super) two_qubit: usize,
    all: usize,
}

impl Size {
    pub(super) fn of(gates: &[Gate]) -> Self {
        gates.iter().fold(Self::default(), |total, gate| {
            let (two_qubit, all) = match gate.kind {
                Kind::Ccx => (6, 15),
                Kind::Margolus | Kind::And | Kind::Unand => (3, 7),
                Kind::Swap => (3, 3),
                kind => (kind.arity() - 1, 1),
            };
            Self { two_qubit: total.two_qubit + two_qubit, all: total.all + all }
        })
    }
}

/// The gates as CX and one-qubit gates, apart from those of the kinds to `keep`.
pub(super) fn lower(gates: &[Gate], keep: &[Kind]) -> Vec<Gate> {
    let mut lowered = Vec::with_capacity(gates.len());
    for gate in gates {
        match gate.definition().filter(|_| !keep.contains(&gate.kind)) {
            Some(parts) => lowered.extend(parts),
            None => lowered.push(*gate),
        }
    }
    lowered
}

/// Runs `pass` with the qubits in use numbered from 0, so that its tables stay small.
pub(super) fn on_used_qubits(gates: &[Gate], pass: impl FnOnce(&[Gate]) -> Vec<Gate>) -> Vec<Gate> {
    let (mut numbers, mut used) = (FxHashMap::default(), Vec::new());
    let mut number = |qubit: Qubit| {
        *numbers.entry(qubit).or_insert_with(|| {
            used.push(qubit);
            used.len() as Qubit - 1
        })
    };
    let compact: Vec<Gate> = gates.iter().map(|gate| gate.mapped(&mut number)).collect();
    pass(&compact).into_iter().map(|gate| gate.mapped(|number| used[number as usize])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn composite_gates_have_the_size_of_their_definitions() {
        for kind in Kind::ALL.into_iter().filter(|kind| kind.is_composite()) {
            let gate = [Gate::fixed(kind, &[0, 1, 2][..kind.arity()])];
            assert_eq!(Size::of(&gate), Size::of(&lower(&gate, &[])), "{kind:?}");
        }
    }
}
