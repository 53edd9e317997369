//! Rounds angles, and charges for it.

use qgibbs_circuit::ir::{Angle, Gate, Kind};

use super::flat::{Flat, width};
use super::rewrite::Rewrite;
use super::synth::{Difference, IDENTITY};

/// Makes each angle that passes would take for a multiple of π/4 exactly that.
pub(super) fn round(gates: &[Flat]) -> Option<Rewrite> {
    let is_near = |angle: &Angle| angle.eighths().is_some() && angle.wrapped() != angle.tidied();
    let is_off = |gate: &&Gate| gate.angles().iter().any(is_near);
    gates.iter().filter_map(Flat::fixed).find(is_off)?;
    let mut rounded = Rewrite::with_capacity(gates.len());
    for flat in gates {
        let exact = flat.fixed().filter(is_off).map(|gate| {
            // An angle moves a gate by at most twice as much as it moves a rotation.
            let (before, is_rotation) =
                (rounded.error, matches!(gate.kind, Kind::Rx | Kind::Ry | Kind::Rz));
            let angles = Vec::from_iter(gate.angles().iter().map(|&angle| rounded.rounded(angle)));
            rounded.error += if is_rotation { 0.0 } else { rounded.error - before };
            Gate::new(gate.kind, gate.qubits(), &angles).into()
        });
        rounded.gates.push(exact.unwrap_or(*flat));
    }
    Some(rounded)
}

/// Drops the rotations by less than `radians`. One next to an unbound rotation stays, for it may be
/// a part of that one's angle.
pub(super) fn approximate(gates: &[Flat], radians: f64) -> Option<Rewrite> {
    let (mut stays, mut last) = (vec![false; gates.len()], vec![None; width(gates)]);
    for (position, gate) in gates.iter().enumerate() {
        for &qubit in gate.qubits() {
            if let Some(earlier) = last[qubit as usize].replace(position) {
                stays[earlier] |= gate.fixed().is_none();
                stays[position] |= gates[earlier].fixed().is_none();
            }
        }
    }
    let mut kept = Rewrite::with_capacity(gates.len());
    for (gate, stays) in gates.iter().zip(stays) {
        match gate.fixed().and_then(turn_and_phase).filter(|(turn, _)| *turn < radians && !stays) {
            Some((turn, phase)) => {
                kept.error += 2.0 * (turn / 4.0).sin();
                kept.add_phase(phase);
            }
            None => kept.gates.push(*gate),
        }
    }
    (kept.gates.len() < gates.len()).then_some(kept)
}

/// The radians, from 0 to π, by which a gate turns about its axis, and its phase beside that turn.
fn turn_and_phase(gate: &Gate) -> Option<(f64, Angle)> {
    if let (Kind::Rzz | Kind::Ms, &[.., angle]) = (gate.kind, gate.angles()) {
        return Some((angle.wrapped().radians().abs(), (angle - angle.wrapped()) * 0.5));
    }
    let matrix @ [[a, b], [_, d]] = gate.matrix2()?;
    let turn = 2.0 * ((a - d).norm() / 2.0).hypot(b.norm()).atan2((a + d).norm() / 2.0);
    Some((turn, Difference::between(matrix.as_flattened(), IDENTITY.as_flattened()).phase))
}
