//! Counts of nested programs, against those of their flat gates.

use proptest::prelude::*;
use qgibbs_circuit::count::*;
use qgibbs_circuit::ir::Program;
use qgibbs_circuit::ir::model::gates_of;
use qgibbs_circuit::ir::{Builder, Gate, Kind, Op, Role};
use qgibbs_testing::any_gate;
use qgibbs_testing::cases;

#[test]
fn a_quadrillion_gates_are_counted_from_their_blocks() {
    let mut block = Program::from_gates(2, [Gate::cx(0, 1)]).main;
    for _ in 0..15 {
        block = block.with_ops(vec![Op::call(&block, [1, 0]); 10]);
    }
    let cost = count(&Program::new(block, Vec::new())).unwrap();
    assert_eq!((cost.two_qubit_gates, cost.depth), (10u128.pow(15), 10u128.pow(15)));
    assert_eq!(cost.two_qubit_depth, cost.depth);
    assert!(cost.depth_is_bound);
}

#[test]
fn two_qubit_depth_leaves_out_one_qubit_gates() {
    let h = |qubit| Gate::fixed(Kind::H, &[qubit]);
    let gates = [h(0), h(0), Gate::cx(0, 1), Gate::cx(2, 3), h(2), Gate::cx(1, 2)];
    let cost = count(&Program::from_gates(4, gates)).unwrap();
    assert_eq!((cost.depth, cost.two_qubit_depth), (4, 2));
}

#[test]
fn overflow_is_refused() {
    let program = Program::from_gates(2, [Gate::cx(0, 1)]);
    let ops = (0..3)
        .fold(program.main.ops().to_vec(), |body, _| vec![Op::Repeat { times: u64::MAX, body }]);
    let error = count(&program.with_main(program.main.with_ops(ops))).unwrap_err();
    assert!(error.to_string().contains("2^128"));
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn nested_counts_equal_those_of_the_expanded_gates(
        inner in prop::collection::vec(any_gate(&Kind::ALL, 4), 1..12),
        outer in prop::collection::vec(any_gate(&Kind::ALL[..22], 5), 1..12),
        times in 0..4u64,
    ) {
        let callee = Program::from_gates(4, inner).main;
        let mut builder = Builder::default();
        builder.register("q", 5);
        builder.repeat(times, |builder| builder.within(
            |builder| builder.extend(outer.iter().copied().map(Op::Gate)),
            |builder| builder.call(&callee, &[&[4, 2, 0, 1]]),
        ));
        let program = Program::new(builder.finish("main", Role::Plain), Vec::new());
        let expanded: Vec<Gate> = gates_of(&program.main).into_iter().flat_map(|gate| {
            if gate.kind.is_composite() { gate.definition().unwrap() } else { vec![gate] }
        }).collect();
        let mut nested = count(&program).unwrap();
        let pairs = expanded.iter().filter(|gate| gate.qubits().len() == 2).count();
        prop_assert_eq!(nested.two_qubit_gates, pairs as u128);
        let flat = count(&Program::from_gates(5, expanded)).unwrap();
        nested.toffoli_gates = 0;
        prop_assert_eq!(nested, flat);
    }
}

#[test]
fn t_gates_have_a_depth_and_parts() {
    let text = "qubit[2] q; t q[0]; t q[1]; cx q[0], q[1]; rz(pi/4) q[1]; rz(0.3) q[1]; s q[0];";
    let part = qgibbs_circuit::qasm::parse("part", text).unwrap();
    let lookup = part.main.relabelled("lookup", qgibbs_circuit::ir::Role::Lookup);
    let ops =
        vec![Op::call(&lookup, [0, 1]), Op::call(&lookup, [0, 1]), Op::call(&part.main, [0, 1])];
    let cost = count(&part.with_main(part.main.with_ops(ops))).unwrap();
    assert_eq!((cost.t_gates, cost.t_depth), (9, 6));
    assert_eq!((cost.t_by_part.lookups, cost.t_by_part.other), (6, 3));
    assert_eq!(cost.times(2).unwrap().t_by_part.lookups, 12);
}
