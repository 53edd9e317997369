//! Measures of a list of gates, and its lowering.

use qgibbs_circuit::ir::{Gate, Kind, Qubit};
use rustc_hash::FxHashMap;

/// One more than the highest qubit in use.
pub(super) fn width(gates: &[Gate]) -> usize {
    gates.iter().flat_map(Gate::qubits).max().map_or(0, |&highest| highest as usize + 1)
}

pub(super) fn two_qubit_gates(gate: &Gate) -> usize {
    let mut count = 0;
    gate.for_each_counted(|part| count += part.qubits().len() - 1);
    count
}

pub(super) fn two_qubit_count(gates: &[Gate]) -> usize {
    gates.iter().map(two_qubit_gates).sum()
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

/// Runs `pass` with the qubits in use numbered from 0, so that its tables stay small. It is also
/// told which qubit each number stands for.
pub(super) fn on_used_qubits(
    gates: &[Gate],
    pass: impl FnOnce(&[Gate], &[Qubit]) -> Vec<Gate>,
) -> Vec<Gate> {
    let (mut numbers, mut used) = (FxHashMap::default(), Vec::new());
    let mut number = |qubit: Qubit| {
        *numbers.entry(qubit).or_insert_with(|| {
            used.push(qubit);
            used.len() as Qubit - 1
        })
    };
    let compact: Vec<Gate> = gates.iter().map(|gate| gate.mapped(&mut number)).collect();
    let rewritten = pass(&compact, &used).into_iter();
    rewritten.map(|gate| gate.mapped(|number| used[number as usize])).collect()
}
