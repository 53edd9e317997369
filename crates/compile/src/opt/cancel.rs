//! Cancels inverse gates and merges rotations across the gates that they commute with.

use qgibbs_circuit::ir::{Gate, Kind};

use super::flat::{Flat, Turn, width};
use super::rewrite::Rewrite;
use super::synth::Axis;

/// How many commuting gates a gate looks back over, which keeps the pass linear.
const LOOKBACK: usize = 64;

/// Removes pairs of inverse gates, and so writes no new gate.
pub(super) fn cancel_inverses(gates: &[Flat]) -> Option<Rewrite> {
    sweep(gates, false)
}

/// Also merges rotations about the same axis.
pub(super) fn cancel_and_merge(gates: &[Flat]) -> Option<Rewrite> {
    sweep(gates, true)
}

/// A gate on a wire. Neighbours with one axis commute there, and form a run.
#[derive(Clone, Copy)]
struct Entry {
    gate: u32,
    axis: Option<Axis>,
    run_start: u32,
}

fn sweep(gates: &[Flat], merge: bool) -> Option<Rewrite> {
    let mut kept: Vec<Option<Flat>> = Vec::with_capacity(gates.len());
    let mut wires: Vec<Vec<Entry>> = vec![Vec::new(); width(gates)];
    let mut rewrite = Rewrite::default();
    for gate in gates {
        let axes = commuting_axes(gate);
        if let Some((earlier, sum)) = find_partner(gate, axes, &kept, &wires, merge) {
            kept[earlier] = sum.zip(kept[earlier]).and_then(|((axis, turn), first)| {
                rewrite.add_phase(first.rotations().phase + gate.rotations().phase);
                rewrite.spell(axis, turn, gate.target())
            });
            for &qubit in gate.qubits() {
                while wires[qubit as usize]
                    .pop_if(|top| kept[top.gate as usize].is_none())
                    .is_some()
                {}
            }
            continue;
        }
        let position = kept.len() as u32;
        for (&qubit, axis) in gate.qubits().iter().zip(axes) {
            let wire = &mut wires[qubit as usize];
            let run = wire.last().filter(|top| axis.is_some() && top.axis == axis);
            wire.push(Entry {
                gate: position,
                axis,
                run_start: run.map_or(position, |top| top.run_start),
            });
        }
        kept.push(Some(*gate));
    }
    (kept.len() < gates.len())
        .then(|| Rewrite { gates: kept.into_iter().flatten().collect(), ..rewrite })
}

/// An earlier gate that `gate` can reach, and either undoes or joins into the given rotation.
#[inline]
fn find_partner(
    gate: &Flat,
    axes: [Option<Axis>; 3],
    kept: &[Option<Flat>],
    wires: &[Vec<Entry>],
    merge: bool,
) -> Option<(usize, Option<(Axis, Turn)>)> {
    let (mut reach, mut newest_run) = (0, gate.target());
    for (&qubit, axis) in gate.qubits().iter().zip(axes) {
        let top = wires[qubit as usize].last().filter(|top| top.axis == axis)?;
        if top.run_start >= reach {
            (reach, newest_run) = (top.run_start, qubit);
        }
    }
    let (run, rotation) = (wires[newest_run as usize].iter().rev().take(LOOKBACK), gate.rotation());
    run.take_while(|entry| entry.gate >= reach).find_map(|entry| {
        let earlier = kept[entry.gate as usize].as_ref()?;
        if let Some((axis, second)) = rotation.filter(|_| merge) {
            return Some((entry.gate as usize, Some((axis, earlier.rotation()?.1.plus(second)?))));
        }
        undoes(earlier.fixed()?, gate.fixed()?).then_some((entry.gate as usize, None))
    })
}

/// The Pauli operator on each of its qubits that a gate commutes with.
#[inline]
pub(super) fn commuting_axes(gate: &Flat) -> [Option<Axis>; 3] {
    use Kind::*;
    let (x, z) = (Some(Axis::X), Some(Axis::Z));
    match gate.fixed().map(|gate| gate.kind) {
        Some(Cx) => [z, x, None],
        Some(Ccx) => [z, z, x],
        Some(Cz | Rzz | Margolus | And | Unand) => [z, z, None],
        _ => [gate.rotation().map(|(axis, _)| axis), None, None],
    }
}

#[inline]
fn undoes(a: &Gate, b: &Gate) -> bool {
    use Kind::*;
    let (p, q) = (a.qubits(), b.qubits());
    match (a.kind, b.kind) {
        (Cx, Cx) | (Margolus | And | Unand, Margolus | And | Unand) => p.iter().eq(q),
        (Cz, Cz) | (Swap, Swap) | (Ccx, Ccx) => {
            p.get(2) == q.get(2) && [[q[0], q[1]], [q[1], q[0]]].contains(&[p[0], p[1]])
        }
        _ => p.len() == q.len() && a.inverse() == Some(*b),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::testing::{any_flat_circuit, equal};

    #[test]
    fn gates_meet_across_those_they_commute_with() {
        let on = |kind, qubit| Flat::of(kind, &[qubit]);
        let (cx, t) = (Flat::cx, on(Kind::T, 0));
        let gates = [cx(0, 1), t, cx(2, 1), cx(0, 2), on(Kind::X, 1), cx(0, 1), t];
        let merged = cancel_and_merge(&gates).unwrap().gates;
        assert_eq!(merged, [on(Kind::S, 0), cx(2, 1), cx(0, 2), on(Kind::X, 1)]);
        assert!(cancel_and_merge(&[cx(0, 1), cx(1, 2), cx(0, 1)]).is_none());
    }

    proptest! {
        #![proptest_config(cases(128))]

        #[test]
        fn the_unitary_is_kept(gates in any_flat_circuit()) {
            prop_assert!(equal(&gates, cancel_and_merge(&gates)));
            prop_assert!(equal(&gates, cancel_inverses(&gates)));
        }
    }
}
