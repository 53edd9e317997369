//! Cancels inverse gates and merges rotations across the gates that they commute with.

use qgibbs_circuit::ir::{Gate, Kind};

use super::gates::width;
use super::synth::Axis;
use super::turn::Turn;

/// How many commuting gates a gate looks back over, which keeps the pass linear.
const LOOKBACK: usize = 64;

/// Removes pairs of inverse gates, which keeps even the global phase.
pub(super) fn cancel_inverses(gates: &[Gate]) -> Vec<Gate> {
    sweep(gates, false)
}

/// Also merges rotations about the same axis.
pub(super) fn cancel_and_merge(gates: &[Gate]) -> Vec<Gate> {
    sweep(gates, true)
}

/// A gate on a wire. Neighbours with one axis commute there, and form a run.
#[derive(Clone, Copy)]
struct Entry {
    gate: usize,
    axis: Option<Axis>,
    run_start: usize,
}

fn sweep(gates: &[Gate], merge: bool) -> Vec<Gate> {
    let mut kept: Vec<Option<Gate>> = Vec::with_capacity(gates.len());
    let mut wires: Vec<Vec<Entry>> = vec![Vec::new(); width(gates)];
    for gate in gates {
        if let Some((earlier, joined)) = find_partner(gate, &kept, &wires, merge) {
            kept[earlier] = joined;
            for &qubit in gate.qubits() {
                while wires[qubit as usize].pop_if(|top| kept[top.gate].is_none()).is_some() {}
            }
            continue;
        }
        for (slot, &qubit) in gate.qubits().iter().enumerate() {
            let (wire, axis) = (&mut wires[qubit as usize], commuting_axis(gate, slot));
            let run = wire.last().filter(|top| axis.is_some() && top.axis == axis);
            let run_start = run.map_or(kept.len(), |top| top.run_start);
            wire.push(Entry { gate: kept.len(), axis, run_start });
        }
        kept.push(Some(*gate));
    }
    kept.into_iter().flatten().collect()
}

/// An earlier gate that `gate` can reach and join, and what is left of the two.
fn find_partner(
    gate: &Gate,
    kept: &[Option<Gate>],
    wires: &[Vec<Entry>],
    merge: bool,
) -> Option<(usize, Option<Gate>)> {
    let (mut reach, mut newest_run) = (0, gate.target());
    for (slot, &qubit) in gate.qubits().iter().enumerate() {
        let top = wires[qubit as usize].last()?;
        if top.axis != commuting_axis(gate, slot) {
            return None;
        }
        if top.run_start >= reach {
            (reach, newest_run) = (top.run_start, qubit);
        }
    }
    let run = wires[newest_run as usize].iter().rev().take(LOOKBACK);
    run.take_while(|entry| entry.gate >= reach).find_map(|entry| {
        let earlier = kept[entry.gate].as_ref()?;
        if undoes(earlier, gate) {
            return Some((entry.gate, None));
        }
        let ((axis, first), (_, second)) = (Turn::of(earlier)?, Turn::of(gate)?);
        let sum = first.plus(second).filter(|_| merge)?;
        Some((entry.gate, sum.gate(axis, gate.target())))
    })
}

/// The Pauli operator on its qubit number `slot` that a gate commutes with.
pub(super) fn commuting_axis(gate: &Gate, slot: usize) -> Option<Axis> {
    use Kind::*;
    match (gate.kind, slot) {
        (Cx, 1) | (Ccx, 2) => Some(Axis::X),
        (Cx | Cz | Rzz | Ccx, _) | (Margolus | And | Unand, 0 | 1) => Some(Axis::Z),
        _ => Turn::of(gate).map(|(axis, _)| axis),
    }
}

fn undoes(a: &Gate, b: &Gate) -> bool {
    use Kind::*;
    let (p, q) = (a.qubits(), b.qubits());
    match (a.kind, b.kind) {
        (Cx, Cx) | (Margolus | And | Unand, Margolus | And | Unand) => p == q,
        (Cz, Cz) | (Swap, Swap) | (Ccx, Ccx) => {
            p[2..] == q[2..] && (p[..2] == q[..2] || p[..2] == [q[1], q[0]])
        }
        _ => a.inverse() == Some(*b),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::testing::{any_circuit, equivalent, exactly_equal};

    #[test]
    fn gates_meet_across_those_they_commute_with() {
        let on = |kind, qubit| Gate::fixed(kind, &[qubit]);
        let (cx, t) = (Gate::cx, on(Kind::T, 0));
        let gates = [cx(0, 1), t, cx(2, 1), cx(0, 2), on(Kind::X, 1), cx(0, 1), t];
        assert_eq!(cancel_and_merge(&gates), [on(Kind::S, 0), cx(2, 1), cx(0, 2), on(Kind::X, 1)]);
        let blocked = [cx(0, 1), cx(1, 2), cx(0, 1)];
        assert_eq!(cancel_and_merge(&blocked), blocked);
    }

    proptest! {
        #![proptest_config(cases(128))]

        #[test]
        fn the_unitary_is_kept(gates in any_circuit()) {
            prop_assert!(equivalent(&gates, &cancel_and_merge(&gates)));
            prop_assert!(exactly_equal(&gates, &cancel_inverses(&gates)));
        }
    }
}
