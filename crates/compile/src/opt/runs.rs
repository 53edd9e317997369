//! Multiplies out each run of gates on two or three qubits, and writes it with the fewest CX.

use qgibbs_circuit::ir::{Gate, Kind, Qubit};

use super::couplers::Couplers;
use super::flat::Flat;
use super::pieces::{cut, picked};
use super::rewrite::Rewrite;
use super::synth::{
    Difference, THREE_QUBIT_CX, Weyl, matrix_of, three_qubit_gates, two_qubit_matrix,
};

/// Nearly equal eigenvalues can cost a decomposition its accuracy. One that is further off is not used.
const MOST_ERROR: f64 = 1e-11;

/// Where a run may end in a `Swap`, which the caller then turns into a renaming.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Swaps {
    Kept,
    /// Only where the run is a swap. Nothing else changes, so later passes still see T gates.
    Whole,
    /// Wherever that saves a CX.
    Any,
}

type Replacement = (Vec<Gate>, Difference);

pub(super) fn two_qubit_runs(gates: &[Flat], swaps: Swaps) -> Option<Rewrite> {
    let least = if swaps == Swaps::Whole { 3 } else { 2 };
    replace_runs(gates, 2, least, |run, cost| {
        let pair = run[0].qubits().try_into().ok()?;
        let mut matrix = two_qubit_matrix(run, pair);
        let with_fewer = |matrix: &_, cost: usize| {
            let weyl = (Weyl::cx_bound(matrix) < cost).then(|| Weyl::of(matrix))?;
            let gates = (weyl.cx_count() < cost).then(|| weyl.gates(pair))?;
            let found = two_qubit_matrix(&gates, pair);
            Some((
                weyl.cx_count(),
                (gates, Difference::between(matrix.as_slice(), found.as_slice())),
            ))
        };
        let plain = (swaps != Swaps::Whole).then(|| with_fewer(&matrix, cost)).flatten();
        let to_beat = match swaps {
            Swaps::Kept => return plain.map(|plain| plain.1),
            Swaps::Whole => 1,
            Swaps::Any => plain.as_ref().map_or(cost, |plain| plain.0),
        };
        matrix.swap_rows(1, 2);
        let mut swapped = with_fewer(&matrix, to_beat);
        swapped.iter_mut().for_each(|(_, (gates, _))| gates.push(Gate::fixed(Kind::Swap, &pair)));
        swapped.or(plain).map(|found| found.1)
    })
}

/// With `keeps_pairs`, only runs on three qubits that are all coupled already.
pub(super) fn three_qubit_runs(gates: &[Flat], keeps_pairs: bool) -> Option<Rewrite> {
    replace_runs(gates, 3, THREE_QUBIT_CX + 1, |run, cost| {
        // With fewer rotations than that, the search finds a shorter circuit, and keeps its T gates.
        let rotations: usize = run.iter().map(|&gate| Flat::Fixed(gate).hard_rotations()).sum();
        let mut qubits: Vec<Qubit> = run.iter().flat_map(Gate::qubits).copied().collect();
        qubits.sort_unstable();
        qubits.dedup();
        let qubits: [Qubit; 3] = qubits.try_into().ok().filter(|_| rotations > THREE_QUBIT_CX)?;
        if keeps_pairs {
            let used = Couplers::new(run.iter().filter_map(|gate| gate.qubits().try_into().ok()));
            qubits.iter().all(|&qubit| used.of(qubit as usize).len() == 2).then_some(())?;
        }
        let matrix = matrix_of::<8>(run, &qubits);
        let gates = three_qubit_gates(&matrix, qubits);
        let difference =
            Difference::between(matrix.as_slice(), matrix_of::<8>(&gates, &qubits).as_slice());
        (gates.iter().filter(|gate| gate.kind == Kind::Cx).count() < cost)
            .then_some((gates, difference))
    })
}

/// Offers `cheaper` each run on at most `qubits` qubits that has `least` two-qubit gates or more,
/// and their number. It begins and ends with a gate on several qubits.
fn replace_runs(
    gates: &[Flat],
    qubits: usize,
    least: usize,
    cheaper: impl Fn(&[Gate], usize) -> Option<Replacement>,
) -> Option<Rewrite> {
    // Most runs stay, so gates are copied only once it is known that some do not.
    let (mut order, mut replaced, mut run) =
        (Vec::with_capacity(gates.len()), Vec::new(), Vec::new());
    cut(
        gates,
        qubits,
        usize::MAX,
        |_| 0,
        |piece| {
            let is_wide = |&position: &u32| gates[position as usize].qubits().len() > 1;
            for part in
                piece.split_inclusive(|&position| gates[position as usize].fixed().is_none())
            {
                let first = part.iter().position(is_wide).unwrap_or(0);
                let core = &part[first..part.iter().rposition(is_wide).map_or(0, |last| last + 1)];
                let cost = picked(gates, core).map(|gate| gate.two_qubit_gates()).sum();
                if cost >= least {
                    run.clear();
                    run.extend(picked(gates, core).filter_map(|gate| gate.fixed().copied()));
                    let found = cheaper(&run, cost).filter(|found| found.1.distance < MOST_ERROR);
                    let start = order.len() + first;
                    replaced.extend(
                        found
                            .filter(|found| found.0 != run)
                            .map(|found| (start..start + core.len(), found)),
                    );
                }
                order.extend_from_slice(part);
            }
        },
    );
    if replaced.is_empty() {
        return None;
    }
    let (mut rewrite, mut done) = (Rewrite::with_capacity(gates.len()), 0);
    for (span, (new, difference)) in replaced {
        rewrite.gates.extend(picked(gates, &order[done..span.start]));
        rewrite.gates.extend(new.into_iter().map(Flat::Fixed));
        done = span.end;
        rewrite.note(difference);
    }
    rewrite.gates.extend(picked(gates, &order[done..]));
    Some(rewrite)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Angle;
    use qgibbs_testing::{any_gate, cases};

    use super::*;
    use crate::opt::flat::two_qubit_count;
    use crate::opt::testing::{any_flat_circuit, equal};

    fn trotter_steps(qubits: u32, steps: usize, radians: f64) -> Vec<Flat> {
        let turn = |kind, qubit| Gate::rotation(kind, Angle::from_radians(radians), qubit).into();
        let zz = |a| [Flat::cx(a, a + 1), turn(Kind::Rz, a + 1), Flat::cx(a, a + 1)];
        let field = (0..qubits).map(|qubit| turn(Kind::Rx, qubit));
        Vec::from_iter((0..qubits - 1).flat_map(zz).chain(field)).repeat(steps)
    }

    #[test]
    fn long_runs_collapse() {
        let two = two_qubit_runs(&trotter_steps(2, 9, 0.3), Swaps::Kept).unwrap();
        assert_eq!(two_qubit_count(&two.gates), 2);
        for radians in [1e-4, 0.1, 0.25 * std::f64::consts::PI] {
            let gates = trotter_steps(3, 250, radians);
            let three = three_qubit_runs(&gates, false).unwrap();
            assert!(two_qubit_count(&three.gates) <= 22 && equal(&gates, Some(three)));
            assert!(three_qubit_runs(&gates, true).is_none());
        }
    }

    #[test]
    fn a_tiny_rotation_keeps_its_gates() {
        assert!(two_qubit_runs(&trotter_steps(2, 1, 9e-12), Swaps::Kept).is_none());
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn runs_on_two_qubits_keep_the_unitary(gates in any_flat_circuit()) {
            for swaps in [Swaps::Kept, Swaps::Whole, Swaps::Any] {
                let rewrite = two_qubit_runs(&gates, swaps);
                let grew = rewrite.iter().any(|new| two_qubit_count(&new.gates) > two_qubit_count(&gates));
                prop_assert!(equal(&gates, rewrite) && (swaps != Swaps::Kept || !grew));
            }
        }

        #[test]
        fn any_long_run_on_three_qubits_collapses(
            gates in prop_oneof![
                prop::collection::vec(any_gate(&Kind::ALL, 3), 150),
                prop::collection::vec(any_gate(&[Kind::T, Kind::Cx, Kind::X], 3), 200),
            ],
        ) {
            let gates = Vec::from_iter(gates.into_iter().map(Flat::Fixed));
            let rewrite = three_qubit_runs(&gates, false).unwrap();
            prop_assert!(two_qubit_count(&rewrite.gates) <= 22 && equal(&gates, Some(rewrite)));
        }
    }
}
