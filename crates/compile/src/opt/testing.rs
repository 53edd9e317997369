//! What the property tests of the passes share.

use num_complex::Complex64;
use proptest::prelude::*;
use qgibbs_circuit::ir::model::{same, unitary};
use qgibbs_circuit::ir::{Gate, Kind};
use qgibbs_testing::any_gate;

use super::cost::{Cost, Objective};
use super::flat::Flat;
use super::rewrite::Rewrite;
use super::settings::{Effort, Settings};

/// Little work is enough to make every kind of move.
pub(crate) const BRIEF: Effort = Effort { sweeps: [24.0; 2], work: 0.1, gates_per_rotation: 0.0 };

pub(super) fn settings() -> Settings<'static> {
    Settings::new(Cost::new(Objective::Gates), BRIEF)
}

pub(crate) const QUBITS: u32 = 4;

/// Gates that cancel, fold and pair often.
pub(crate) const TOFFOLI_KINDS: &[Kind] = {
    use Kind::*;
    &[X, H, T, Tdg, S, Cx, Cx, Cx, Cz, Ccx, Ccx, Margolus]
};

/// Circuits of `kinds` in which a part is undone later, as it is in real ones.
pub(crate) fn circuits(kinds: &[Kind]) -> impl Strategy<Value = Vec<Gate>> + use<> {
    let part = |most| prop::collection::vec(any_gate(kinds, QUBITS), 0..most);
    (part(10), part(4), part(12)).prop_map(|(compute, act, rest)| {
        let mut gates = [&compute[..], &act].concat();
        compute.iter().rev().for_each(|gate| gate.for_each_inverse(|gate| gates.push(gate)));
        [gates, rest].concat()
    })
}

pub(crate) fn any_circuit() -> impl Strategy<Value = Vec<Gate>> {
    prop_oneof![circuits(&Kind::ALL), circuits(TOFFOLI_KINDS)]
}

pub(super) fn any_flat_circuit() -> impl Strategy<Value = Vec<Flat>> {
    any_circuit().prop_map(|gates| gates.into_iter().map(Flat::Fixed).collect())
}

/// Whether a rewrite, if there is one, has the unitary of `gates`, global phase included.
pub(super) fn equal(gates: &[Flat], rewrite: Option<Rewrite>) -> bool {
    let matrix = |gates: &[Flat]| {
        unitary(QUBITS, &Vec::from_iter(gates.iter().filter_map(Flat::fixed).copied()))
    };
    rewrite.is_none_or(|new| {
        let factor = Complex64::cis(new.phase.radians());
        same(
            &matrix(gates),
            &Vec::from_iter(matrix(&new.gates).into_iter().map(|entry| entry * factor)),
        )
    })
}
