//! Rewrites each run of gates on one pair of qubits with the fewest CX.

use qgibbs_circuit::ir::{Gate, Kind, Qubit};

use super::gates::two_qubit_count;
use super::pieces::cut;
use super::synth::{Matrix4, Weyl, two_qubit_matrix};
use super::turn::is_unbound;

/// Where a run may end in a `Swap`, which the caller then turns into a renaming.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Swaps {
    Kept,
    /// Only where the run is a swap. Nothing else changes, so later passes still see T gates.
    Whole,
    /// Wherever that saves a CX.
    Any,
}

pub(super) fn resynthesize(gates: &[Gate], swaps: Swaps) -> Vec<Gate> {
    let mut rewritten = Vec::with_capacity(gates.len());
    cut(
        gates,
        2,
        usize::MAX,
        |_| 0,
        |run| {
            for part in run.split_inclusive(is_unbound) {
                let unbound = part.last().filter(|gate| is_unbound(gate));
                let numeric = &part[..part.len() - usize::from(unbound.is_some())];
                rewritten.extend_from_slice(cheaper(numeric, swaps).as_deref().unwrap_or(numeric));
                rewritten.extend(unbound);
            }
        },
    );
    rewritten
}

fn cheaper(run: &[Gate], swaps: Swaps) -> Option<Vec<Gate>> {
    let widest = run.iter().map(Gate::qubits).max_by_key(|qubits| qubits.len())?;
    let pair: [Qubit; 2] = widest.try_into().ok()?;
    let cost = Some(two_qubit_count(run)).filter(|&cost| cost > 1)?;
    let mut matrix = two_qubit_matrix(run, pair);
    let plain = (swaps != Swaps::Whole).then(|| with_fewer_cx(&matrix, pair, cost)).flatten();
    let to_beat = match swaps {
        Swaps::Kept => return plain,
        Swaps::Whole => 1,
        Swaps::Any => plain.as_deref().map_or(cost, two_qubit_count),
    };
    matrix.swap_rows(1, 2);
    let swap = Gate::fixed(Kind::Swap, &pair);
    with_fewer_cx(&matrix, pair, to_beat).map(|gates| [gates, vec![swap]].concat()).or(plain)
}

fn with_fewer_cx(matrix: &Matrix4, pair: [Qubit; 2], cost: usize) -> Option<Vec<Gate>> {
    let weyl = (Weyl::cx_bound(matrix) < cost).then(|| Weyl::of(matrix))?;
    let gates = (weyl.cx_count() < cost).then(|| weyl.gates(pair))?;
    // Nearly equal eigenvalues can cost the decomposition its accuracy.
    let residue = two_qubit_matrix(&gates, pair).adjoint() * matrix;
    ((residue - Matrix4::identity() * residue[(0, 0)]).norm() < 1e-10).then_some(gates)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Angle;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::testing::{any_circuit, equivalent};

    #[test]
    fn a_long_run_takes_three_cx() {
        let turn = |step: u32| Gate::rotation(Kind::Ry, Angle::from_radians(step.into()), step % 2);
        let run: Vec<Gate> = (0..9)
            .flat_map(|step| {
                [Gate::cx(step % 2, 1 - step % 2), turn(step), Gate::fixed(Kind::T, &[0])]
            })
            .collect();
        assert_eq!(two_qubit_count(&resynthesize(&run, Swaps::Kept)), 3);
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn the_unitary_is_kept(gates in any_circuit()) {
            for swaps in [Swaps::Kept, Swaps::Whole, Swaps::Any] {
                let rewritten = resynthesize(&gates, swaps);
                prop_assert!(equivalent(&gates, &rewritten));
                let grew = two_qubit_count(&rewritten) > two_qubit_count(&gates);
                prop_assert!(swaps != Swaps::Kept || !grew);
            }
        }
    }
}
