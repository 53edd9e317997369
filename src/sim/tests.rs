//! Checks the simulator against the plain model of the IR.

use proptest::prelude::*;

use super::*;
use crate::ir::testing::{any_gate, cases, gates_of, state_after};
use crate::ir::{Angle, BlockRef, Builder, Gate, Kind, Op, Qubit, Role};

const REVERSIBLE: [Kind; 11] = {
    use Kind::*;
    [X, Y, Z, S, T, Tdg, Cx, Cz, Swap, Ccx, Margolus]
};

pub(super) fn unpromised() -> Vec<Kind> {
    Kind::ALL.into_iter().filter(|kind| !matches!(kind, Kind::And | Kind::Unand)).collect()
}

pub(super) fn gates(
    kinds: &[Kind],
    qubits: u32,
    most: usize,
) -> impl Strategy<Value = Vec<Gate>> + use<> {
    prop::collection::vec(any_gate(kinds, qubits), 0..most)
}

fn assert_matches_model(program: &Program) {
    let model = state_after(program.qubits(), &gates_of(&program.main), 0);
    for method in [Method::Auto, Method::Sparse, Method::Dense] {
        let mut errors = model.clone();
        let plan = Plan::new(program, method, 1.0, None).unwrap();
        for (bits, amplitude) in amplitudes_by(&plan).unwrap() {
            errors[usize::from_str_radix(&bit_string(&bits), 2).unwrap()] -= amplitude;
        }
        assert!(errors.iter().all(|error| error.norm() < 1e-8), "{method:?}");
    }
}

fn block(qubits: u32, gates: &[Gate]) -> BlockRef {
    Program::from_gates(qubits, gates.to_vec()).main
}

fn program(qubits: usize, body: impl FnOnce(&mut Builder, &[Qubit])) -> Program {
    let mut builder = Builder::default();
    let register = builder.register("q", qubits);
    body(&mut builder, &register);
    Program::new(builder.finish("main", Role::Plain), Vec::new())
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn every_gate_matches_the_model(gates in gates(&unpromised(), 5, 40)) {
        assert_matches_model(&Program::from_gates(5, gates));
    }

    #[test]
    fn runs_that_multiply_out_match_the_model(
        gates in gates(&[Kind::H, Kind::Cx, Kind::Cx, Kind::Cz, Kind::T, Kind::X, Kind::Ccx], 7, 50),
    ) {
        assert_matches_model(&Program::from_gates(7, gates));
    }

    #[test]
    fn multiplexers_match_the_model(
        steps in prop::collection::vec((0..4u32, -2.0..2.0), 8..40),
        kind in prop::sample::select(vec![Kind::Ry, Kind::Rz, Kind::Rx, Kind::Phase]),
    ) {
        assert_matches_model(&program(5, |builder, q| {
            builder.each(Kind::H, q);
            for &(control, angle) in &steps {
                builder.cx(control, 4);
                builder.rotate(kind, Angle::from_half_turns(angle), 4);
            }
        }));
    }
}

proptest! {
    #![proptest_config(cases(24))]

    /// The repeats make `outer` long enough to be remembered, and `spread` sets the row width.
    #[test]
    fn nested_reversible_blocks_match_the_model(
        inner in gates(&REVERSIBLE, 4, 60),
        act in gates(&REVERSIBLE, 6, 10),
        between in gates(&unpromised(), 10, 6),
        spread in 0..=10usize,
        times in prop::sample::select(vec![1, 2, 41]),
    ) {
        let (inner, act) = (block(4, &inner), block(6, &act));
        let outer = program(6, |builder, q| builder.repeat(times, |builder| {
            builder.within(|b| b.call(&inner, &[&[5, 0, 3, 1]]), |b| b.call(&act, &[q]));
            builder.inverted(|b| b.call(&inner, &[&q[2..]]));
        })).main;
        let spread = if times > 2 { spread.min(5) } else { spread };
        assert_matches_model(&program(10, |builder, q| {
            builder.each(Kind::H, &q[..spread]);
            let others = |b: &mut Builder| b.extend(between.iter().copied().map(Op::Gate));
            builder.within(|b| b.call(&outer, &[&q[2..8]]), others);
            builder.call(&outer, &[&q[2..8]]);
        }));
    }
}

proptest! {
    #![proptest_config(cases(3))]

    #[test]
    fn states_of_several_cache_blocks_match_the_model(gates in gates(&unpromised(), 17, 40)) {
        assert_matches_model(&program(17, |builder, q| {
            q.windows(2).for_each(|pair| {
                builder.rotate(Kind::Rx, Angle::from_radians(1.0), pair[0]);
                builder.cx(pair[0], pair[1]);
            });
            builder.extend(gates.iter().copied().map(Op::Gate));
        }));
    }
}

#[test]
fn a_block_at_fault_is_named() {
    let message = |padding: u64, fault: &dyn Fn(&mut Builder, Qubit)| {
        let mut builder = Builder::default();
        builder.register("q", 2);
        builder.with_ancillas(1, |builder, ancilla| fault(builder, ancilla[0]));
        builder.repeat(padding, |builder| builder.cx(0, 1));
        let faulty = builder.finish("faulty", Role::Plain);
        let outer = program(2, |builder, q| builder.call(&faulty, &[q])).main;
        let whole = program(2, |builder, q| {
            builder.each(Kind::H, q);
            builder.call(&outer, &[q]);
        });
        amplitudes(&whole).unwrap_err().to_string()
    };
    for padding in [0, 20, 5000] {
        let dirty = message(padding, &|builder, ancilla| builder.cx(0, ancilla));
        assert_eq!(dirty, "block `faulty` leaves its ancilla, qubit 2, dirty");
        let broken = message(padding, &|builder, ancilla| {
            builder.gate(Kind::And, &[0, 1, ancilla]);
            builder.gate(Kind::And, &[0, 1, ancilla]);
        });
        assert!(broken.starts_with("block `faulty` has an AND"), "{broken}");
    }
}
