//! What the property tests of the passes share.

use proptest::prelude::*;
use qgibbs_circuit::ir::model::{same_up_to_phase, unitary};
use qgibbs_circuit::ir::{Gate, Kind, Program};
use qgibbs_testing::any_gate;

use super::gates::width;
use super::passes::Pass;
use super::turn::is_unbound;

/// Runs the verifier on what a pass wrote, so that a broken invariant names that pass.
pub(super) fn verify_after(pass: Pass, before: &[Gate], after: &[Gate]) {
    let numeric = after.iter().copied().filter(|gate| !is_unbound(gate));
    let verdict = Program::from_gates(width(before) as u32, numeric).verify();
    verdict.unwrap_or_else(|fault| panic!("after {pass:?}: {fault}"));
}

pub(super) const QUBITS: u32 = 4;

/// Gates that cancel, fold and pair often.
pub(super) const TOFFOLI_KINDS: &[Kind] = {
    use Kind::*;
    &[X, H, T, Tdg, S, Cx, Cx, Cx, Cz, Ccx, Ccx, Margolus]
};

/// Circuits of `kinds` in which a part is undone later, as it is in real ones.
pub(super) fn circuits(kinds: &[Kind]) -> impl Strategy<Value = Vec<Gate>> + use<> {
    let part = |most| prop::collection::vec(any_gate(kinds, QUBITS), 0..most);
    (part(10), part(4), part(12)).prop_map(|(compute, act, rest)| {
        let mut gates = [&compute[..], &act].concat();
        compute.iter().rev().for_each(|gate| gate.for_each_inverse(|gate| gates.push(gate)));
        [gates, rest].concat()
    })
}

pub(super) fn any_circuit() -> impl Strategy<Value = Vec<Gate>> {
    prop_oneof![circuits(&Kind::ALL), circuits(TOFFOLI_KINDS)]
}

pub(super) fn equivalent(a: &[Gate], b: &[Gate]) -> bool {
    same_up_to_phase(&unitary(QUBITS, a), &unitary(QUBITS, b))
}

/// Whether the unitaries agree in their global phase too.
pub(super) fn exactly_equal(a: &[Gate], b: &[Gate]) -> bool {
    unitary(QUBITS, a).iter().zip(unitary(QUBITS, b)).all(|(a, b)| (a - b).norm() < 1e-9)
}
