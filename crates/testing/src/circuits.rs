//! Random gates and operations, and what the plain model makes of them.

use num_complex::Complex64;
use proptest::prelude::*;
use qgibbs_circuit::ir::model::{apply, state_after};
use qgibbs_circuit::ir::{Angle, BitRegister, Branch, Formula, Gate, Kind, Op, Program, Qubit};

/// A gate of one of `kinds` on `qubits` qubits (at least 3), with exact or arbitrary angles.
pub fn any_gate(kinds: &[Kind], qubits: u32) -> impl Strategy<Value = Gate> + use<> {
    let angle = prop_oneof![(-8..=8).prop_map(|k| f64::from(k) / 4.0), -2.0..2.0];
    (
        prop::sample::select(kinds.to_vec()),
        Just((0..qubits).collect::<Vec<_>>()).prop_shuffle(),
        prop::array::uniform3(angle.prop_map(Angle::from_half_turns)),
    )
        .prop_map(|(kind, order, angles)| {
            Gate::new(kind, &order[..kind.arity()], &angles[..kind.angle_count()])
        })
}

pub fn unpromised() -> Vec<Kind> {
    Kind::ALL.into_iter().filter(|kind| !matches!(kind, Kind::And | Kind::Unand)).collect()
}

pub fn gates(kinds: &[Kind], qubits: u32, most: usize) -> impl Strategy<Value = Vec<Gate>> + use<> {
    prop::collection::vec(any_gate(kinds, qubits), 0..most)
}

pub fn dynamic_op() -> impl Strategy<Value = Op> {
    let gate = || any_gate(&unpromised(), 3).prop_map(Op::Gate);
    prop_oneof![
        8 => gate(),
        2 => (0..3u32, 0..2u32).prop_map(|(qubit, bit)| Op::Measure { qubit, bit }),
        1 => (0..3u32).prop_map(Op::Reset),
        2 => (0..2u32, any::<bool>(), gate(), gate()).prop_map(|(bit, value, then, otherwise)| {
            let (then, otherwise) = (vec![then], vec![otherwise]);
            Op::If(Box::new(Branch { condition: Formula::all_of([(bit, value)]), then, otherwise }))
        }),
    ]
}

/// The probability of each value of two bits, by following every outcome of every measurement.
fn model_outcomes(ops: &[Op], state: Vec<Complex64>, bits: usize, totals: &mut [f64; 4]) {
    let Some((op, rest)) = ops.split_first() else {
        totals[bits] += state.iter().map(Complex64::norm_sqr).sum::<f64>();
        return;
    };
    let part = |qubit: Qubit, value: usize| -> Vec<Complex64> {
        (0..state.len())
            .map(|index| state[index] * f64::from(index >> qubit & 1 == value))
            .collect()
    };
    match op {
        Op::Gate(gate) => model_outcomes(rest, apply(&state, gate), bits, totals),
        Op::Measure { qubit, bit } => (0..2).for_each(|value| {
            model_outcomes(rest, part(*qubit, value), bits & !(1 << bit) | value << bit, totals);
        }),
        Op::Reset(qubit) => {
            model_outcomes(rest, part(*qubit, 0), bits, totals);
            let flipped = apply(&part(*qubit, 1), &Gate::fixed(Kind::X, &[*qubit]));
            model_outcomes(rest, flipped, bits, totals);
        }
        Op::If(branch) => {
            let holds = branch.condition.holds(&|bit| bits >> bit & 1 == 1);
            let arm = if holds { &branch.then } else { &branch.otherwise };
            model_outcomes(&[arm, rest].concat(), state, bits, totals);
        }
        _ => unreachable!(),
    }
}

pub fn with_two_bits(mut ops: Vec<Op>) -> (Program, [f64; 4]) {
    ops.push(Op::Measure { qubit: 1, bit: 0 });
    let mut model = [0.0; 4];
    model_outcomes(&ops, state_after(3, &[], 0), 0, &mut model);
    let bits = vec![BitRegister::new("c", 2)];
    (Program::new(Program::from_gates(3, []).main.with_ops(ops), bits), model)
}
