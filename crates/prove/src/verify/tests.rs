//! Checks verdicts against whole unitaries, and on circuits whose answer is known by construction.

use proptest::prelude::*;
use qgibbs_circuit::ir::model::{same_up_to_phase, state_after, unitary};
use qgibbs_circuit::ir::{Angle, BitRegister, Branch, Formula, Gate, Kind, Op, Qubit};
use qgibbs_testing::any_gate;
use qgibbs_testing::cases;
use qgibbs_testing::{dynamic_op, gates, unpromised, with_two_bits};

use super::result::{Counterexample, Input};
use super::*;
use crate::layout::Layout;

fn lowered(gates: &[Gate]) -> Vec<Gate> {
    gates.iter().flat_map(|gate| gate.definition().unwrap_or(vec![*gate])).collect()
}

fn compare(qubits: u32, first: &[Gate], second: &[Gate], options: &VerifyOptions) -> Verification {
    let [first, second] = [first, second].map(|gates| Program::from_gates(qubits, gates.to_vec()));
    verify(&first, &second, options).unwrap()
}

fn quick() -> VerifyOptions {
    VerifyOptions { effort: 0.01, ..VerifyOptions::default() }
}

/// Toffolis along a line of qubits, both ways.
fn ladder(qubits: u32) -> Vec<Gate> {
    let up = (2..qubits).map(|target| Gate::fixed(Kind::Ccx, &[target - 2, target - 1, target]));
    up.clone().chain(up.map(|gate| gate.mapped(|qubit| qubits - 1 - qubit))).collect()
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn verdicts_agree_with_the_unitaries(
        first in gates(&unpromised(), 4, 12),
        extra in prop::option::of((any_gate(&unpromised(), 4), any::<prop::sample::Index>())),
    ) {
        let mut second = lowered(&first);
        if let Some((gate, place)) = extra {
            second.insert(place.index(second.len() + 1), gate);
        }
        let found = compare(4, &first, &second, &VerifyOptions::default());
        let same = same_up_to_phase(&unitary(4, &first), &unitary(4, &second));
        prop_assert!(found.exact);
        prop_assert_eq!(found.verdict == Verdict::Equivalent, same);
        if let Some(Counterexample::BasisState { input, .. }) = found.counterexample {
            let input = usize::from_str_radix(&input.to_string(), 2).unwrap();
            let outputs = [&first, &second].map(|gates| state_after(4, gates, input));
            prop_assert!(!same_up_to_phase(&outputs[0], &outputs[1]));
        }
    }
}

/// The plain model's probabilities of both bits, with each qubit prepared by U(θ, φ, 0).
fn outcomes_from(angles: &[[f64; 2]], ops: &[Op]) -> [f64; 4] {
    let turns = (0..).zip(angles).map(|(qubit, &[theta, phi])| {
        Op::Gate(Gate::new(Kind::U, &[qubit], &[theta, phi, 0.0].map(Angle::from_radians)))
    });
    with_two_bits(turns.chain(ops.iter().cloned()).collect()).1
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn verdicts_on_measured_circuits_agree_with_their_outcomes(
        first in prop::collection::vec(dynamic_op(), 0..8),
        extra in dynamic_op(),
        place: prop::sample::Index,
        probe in prop::array::uniform3([0.3..2.8, -3.0..3.0]),
    ) {
        let mut second = first.clone();
        second.insert(place.index(first.len() + 1), extra);
        let [a, b] = [&first, &second].map(|ops| with_two_bits(ops.clone()).0);
        let found = verify(&a, &b, &quick()).unwrap();
        let apart = |angles: &[[f64; 2]]| {
            let [a, b] = [&first, &second].map(|ops| outcomes_from(angles, ops));
            a.iter().zip(b).any(|(a, b)| (a - b).abs() > 1e-9)
        };
        match (found.verdict, found.counterexample) {
            (Verdict::Equivalent, _) => prop_assert!(!apart(&probe)),
            (_, Some(Counterexample::Outcome { input: Input::ProductState(angles), .. })) => {
                prop_assert!(apart(&angles));
            }
            (_, Some(Counterexample::Outcome { input: Input::BasisState(bits), .. })) => {
                let turn = |&set: &bool| [f64::from(set) * std::f64::consts::PI, 0.0];
                prop_assert!(apart(&bits.0.iter().map(turn).collect::<Vec<_>>()));
            }
            (Verdict::Different, _) => prop_assert!(apart(&probe)),
            // Only a reset at the start may hide a difference in the outcomes.
            (Verdict::Unknown, _) => {
                prop_assert!(!apart(&probe) || found.notes[0].contains("resets first"));
            }
        }
    }
}

#[test]
fn wide_circuits_are_proved_and_a_wrong_phase_is_found() {
    let first = ladder(120);
    let found = compare(120, &first, &lowered(&first), &quick());
    assert_eq!((found.verdict, found.method), (Verdict::Equivalent, Evidence::Proof));
    assert!(found.exact && found.distance.is_some_and(|distance| distance < 1e-11));

    let mut wrong = first.clone();
    wrong[60].kind = Kind::Margolus;
    let found = compare(120, &first, &lowered(&wrong), &quick()).counterexample;
    let Some(Counterexample::Superposition { relative_phase: Some(phase), .. }) = found else {
        panic!("{found:?}");
    };
    assert!((phase.abs() - std::f64::consts::PI).abs() < 1e-9);
}

#[test]
fn a_local_change_in_a_wide_dense_circuit_is_decided_exactly() {
    let layer: Vec<Gate> =
        (0..80).map(|qubit| Gate::fixed(Kind::H, &[qubit])).chain(ladder(80)).collect();
    let around = |middle: &[Gate]| [&layer, middle, &layer].concat();
    let swap = [Gate::fixed(Kind::Swap, &[3, 70])];
    let options = VerifyOptions { memory_gib: 0.01, ..quick() };
    let same = compare(80, &around(&swap), &around(&lowered(&swap)), &options);
    assert_eq!((same.verdict, same.exact), (Verdict::Equivalent, true));
    assert_eq!(compare(80, &around(&swap), &around(&[]), &options).verdict, Verdict::Different);
    let unknown = compare(80, &around(&[]), &lowered(&around(&[])), &options);
    assert_ne!(unknown.verdict, Verdict::Different);
}

#[test]
fn a_dense_circuit_takes_a_random_state() {
    let turns = (0..15).map(|qubit| Gate::rotation(Kind::Ry, Angle::from_radians(1.0), qubit));
    let first: Vec<Gate> = ladder(15).into_iter().chain(turns).chain(ladder(15)).collect();
    // A rotation that is too large for a rule to drop, and still within the tolerance.
    let mut second = lowered(&first);
    second.insert(200, Gate::rotation(Kind::Rz, Angle::from_radians(5e-9), 7));
    let options = VerifyOptions { tolerance: 1e-4, effort: 0.1, ..quick() };
    let found = compare(15, &first, &second, &options);
    assert_eq!((found.verdict, found.method), (Verdict::Equivalent, Evidence::RandomState));
    assert!(!found.exact && found.miss_chance.is_some_and(|chance| chance < 1e-9));
    let strict = compare(15, &first, &second, &VerifyOptions { tolerance: 1e-8, ..options });
    assert_eq!(strict.verdict, Verdict::Unknown);
    second.insert(200, Gate::rotation(Kind::Rz, Angle::from_radians(1e-5), 7));
    assert_eq!(compare(15, &first, &second, &quick()).verdict, Verdict::Different);
}

#[test]
fn layouts_are_followed_and_spare_qubits_must_return_to_zero() {
    let first = Program::from_gates(2, [Gate::fixed(Kind::H, &[0]), Gate::cx(0, 1)]);
    let routed = [Gate::fixed(Kind::H, &[4]), Gate::fixed(Kind::Swap, &[4, 2]), Gate::cx(2, 1)];
    let verdict = |ends: [Qubit; 2], extra: &[Gate]| {
        let layout = Layout { initial: vec![4, 1], r#final: ends.to_vec() };
        let second = Program::from_gates(5, [&routed, extra].concat());
        verify(&first, &second, &VerifyOptions { layout, ..quick() }).unwrap().verdict
    };
    assert_eq!(verdict([2, 1], &[]), Verdict::Equivalent);
    assert_eq!(verdict([4, 1], &[]), Verdict::Different);
    assert_eq!(verdict([2, 1], &[Gate::cx(1, 0)]), Verdict::Different);
}

#[test]
fn uncomputing_by_measurement_needs_its_correction() {
    let (and, copy) = (Gate::fixed(Kind::Ccx, &[0, 1, 3]), Gate::cx(3, 2));
    let first = Program::from_gates(4, [and, copy, and]);
    let verdict = |correction: &[Gate]| {
        let then = correction.iter().copied().chain([Gate::fixed(Kind::X, &[3])]).map(Op::Gate);
        let branch = Branch {
            condition: Formula::all_of([(0, true)]),
            then: then.collect(),
            otherwise: vec![],
        };
        let mut ops = [and, copy, Gate::fixed(Kind::H, &[3])].map(Op::Gate).to_vec();
        ops.extend([Op::Measure { qubit: 3, bit: 0 }, Op::If(Box::new(branch))]);
        let second = Program::new(first.main.with_ops(ops), vec![BitRegister::new("c", 1)]);
        let options = VerifyOptions { inputs: Some(3), ..quick() };
        [[&first, &second], [&second, &first]].map(|[a, b]| verify(a, b, &options).unwrap().verdict)
    };
    assert_eq!(verdict(&[Gate::fixed(Kind::Cz, &[0, 1])]), [Verdict::Equivalent; 2]);
    assert_eq!(verdict(&[]), [Verdict::Different; 2]);
}

fn verified(sources: [&str; 2], inputs: Option<u32>) -> Verification {
    let [a, b] = sources.map(|source| {
        let source = format!("OPENQASM 3; include \"stdgates.inc\"; {source}");
        qgibbs_circuit::qasm::parse("test", &source).unwrap()
    });
    verify(&a, &b, &VerifyOptions { inputs, effort: 0.3, ..quick() }).unwrap()
}

/// Negates one item of 24 bits, with the qubits from 24 on as ancillas.
fn oracle(item: u32) -> Vec<Gate> {
    let flips = (0..24).filter(|bit| item >> bit & 1 == 0).map(|bit| Gate::fixed(Kind::X, &[bit]));
    let and =
        |bit: u32| Gate::fixed(Kind::Ccx, &[bit, if bit == 1 { 0 } else { 22 + bit }, 23 + bit]);
    let compute: Vec<Gate> = flips.chain((1..24).map(and)).collect();
    let undo = compute.iter().rev().copied();
    compute.iter().copied().chain([Gate::fixed(Kind::Z, &[46])]).chain(undo).collect()
}

#[test]
fn oracles_that_mark_different_items_differ() {
    let options = VerifyOptions { inputs: Some(24), effort: 0.1, ..quick() };
    let found = compare(47, &oracle(0xAA_AAAA), &lowered(&oracle(0xAA_AAAB)), &options);
    let Some(Counterexample::Superposition { inputs, .. }) = found.counterexample else {
        panic!("{found:?}");
    };
    let items = inputs.map(|input| u64::from_str_radix(&input.to_string(), 2).unwrap());
    assert_eq!(items.iter().filter(|&&item| item | 1 == 0xAA_AAAB).count(), 1);
}

#[test]
fn a_gate_under_many_controls_is_not_the_identity() {
    let qubits = Vec::from_iter((0..25).map(|qubit| format!("q[{qubit}]"))).join(", ");
    for gate in ["x", "p(1e-4)"] {
        let gate = format!("qubit[25] q; negctrl(12) @ ctrl(12) @ {gate} {qubits};");
        assert_eq!(verified([&gate, "qubit[25] q;"], None).verdict, Verdict::Different);
    }
}

#[test]
fn every_measurement_record_is_listed() {
    let draws =
        Vec::from_iter((0..6).map(|bit| format!("h q[1]; m[{bit}] = measure q[1]; reset q[1];")));
    for (last, verdict) in [("x q[0];", Verdict::Different), ("gphase(1);", Verdict::Equivalent)] {
        let second =
            format!("qubit[2] q; bit[6] m; {} t q[0]; if (m == 21) {last}", draws.concat());
        assert_eq!(verified(["qubit[1] q; t q[0];", &second], None).verdict, verdict);
    }
}

#[test]
fn parameters_are_proved_for_all_values_or_not_at_all() {
    let first = "input float a; input float b; qubit[2] q; rz(a) q[0]; cx q[0], q[1]; rz(b) q[0];";
    let second = |angle: &str| {
        format!("input float b; input float a; qubit[2] q; cx q[0], q[1]; rz({angle}) q[0];")
    };
    for (angle, verdict) in [
        ("a + b", Verdict::Equivalent),
        ("2 * a", Verdict::Different),
        ("arcsin(sin(a / 99)) * 99 + b", Verdict::Unknown),
    ] {
        assert_eq!(verified([first, &second(angle)], None).verdict, verdict, "{angle}");
    }
}
