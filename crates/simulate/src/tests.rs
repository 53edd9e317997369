//! Checks the simulator against the plain model of the IR.

use proptest::prelude::*;
use qgibbs_circuit::ir::model::{gates_of, state_after};
use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Gate, Kind, Op, Qubit, Role};
use qgibbs_support::progress::Silent;
use qgibbs_support::random::stream;
use qgibbs_testing::{cases, dynamic_op, gates, unpromised, with_two_bits};

use super::*;

const REVERSIBLE: [Kind; 11] = {
    use Kind::*;
    [X, Y, Z, S, T, Tdg, Cx, Cz, Swap, Ccx, Margolus]
};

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

/// A walk on qubits 0 to 3 that only reads qubit 4: a reflection about |0000⟩ and another about a
/// state that depends on qubit 4. It keeps a plane for each value of that.
fn walk(preparation: &[Gate]) -> BlockRef {
    let reflect = |builder: &mut Builder| {
        builder.with_ancillas(1, |builder, both| {
            builder.within(
                |builder| {
                    builder.each(Kind::X, &[0, 1, 2, 3]);
                    builder.gate(Kind::And, &[0, 1, both[0]]);
                    builder.each(Kind::H, &[3]);
                },
                |builder| builder.gate(Kind::Ccx, &[both[0], 2, 3]),
            );
        });
    };
    let prepare = |builder: &mut Builder| {
        (0..4).for_each(|qubit| builder.rotate(Kind::Ry, Angle::from_radians(0.7), qubit));
        builder.cx(4, 1);
        builder.extend(preparation.iter().copied().map(Op::Gate));
    };
    let walk = program(5, |builder, _| {
        reflect(builder);
        builder.within(|builder| builder.inverted(prepare), reflect);
    });
    walk.main
}

fn iterated(block: &BlockRef, start: &[Gate], turned: Qubit, times: u64) -> Program {
    program(6, |builder, q| {
        builder.each(Kind::H, &q[4..]);
        builder.extend(start.iter().copied().map(Op::Gate));
        let step = |builder: &mut Builder, radians: f64| {
            builder.call(block, &[&q[..5]]);
            builder.rotate(Kind::Rz, Angle::from_radians(radians), turned);
        };
        builder.within(
            |builder| (0..9).for_each(|number| step(builder, f64::from(number))),
            |builder| builder.cx(5, 4),
        );
        builder.repeat(times, |builder| builder.inverted(|builder| step(builder, 0.3)));
    })
}

proptest! {
    #![proptest_config(cases(12))]

    /// A turn of qubit 4 keeps the subspace small. One of qubit 0, or a scrambled start, may not.
    #[test]
    fn iterated_blocks_match_the_model(
        preparation in gates(&unpromised(), 4, 8),
        start in prop_oneof![Just(Vec::new()), gates(&unpromised(), 6, 6)],
        turned in prop::sample::select(vec![4, 4, 0]),
        times in 0..12u64,
    ) {
        assert_matches_model(&iterated(&walk(&preparation), &start, turned, times));
    }
}

#[test]
fn a_long_walk_costs_little_more_than_a_short_one() {
    let work = |times| {
        let program = iterated(&walk(&[]), &[], 4, times);
        let plan = Plan::new(&program, Method::Sparse, 1.0, None).unwrap();
        let (state, _) = plan.run(&mut Caches::default(), &mut |_| Ok(false)).unwrap();
        state.sparse().unwrap().work
    };
    assert!(work(10_000) < 2 * work(10));
}

proptest! {
    #![proptest_config(cases(80))]

    #[test]
    fn dynamic_circuits_match_the_model(ops in prop::collection::vec(dynamic_op(), 0..24)) {
        let (program, model) = with_two_bits(ops);
        for method in [Method::Sparse, Method::Dense] {
            let run = |shots| {
                let options = SimulateOptions { shots, method, ..SimulateOptions::default() };
                simulate(&program, &options, &Silent).unwrap().distribution
            };
            let (Distribution::Probabilities(exact), Distribution::Counts(counts)) =
                (run(None), run(Some(1_000_000))) else { panic!("the wrong kind of result") };
            prop_assert_eq!(counts.values().sum::<u64>(), 1_000_000);
            for (bits, expected) in ["00", "01", "10", "11"].into_iter().zip(model) {
                prop_assert!((exact.get(bits).unwrap_or(&0.0) - expected).abs() < 1e-9);
                prop_assert!((*counts.get(bits).unwrap_or(&0) as f64 / 1e6 - expected).abs() < 3e-3);
            }
        }
    }
}

#[test]
fn single_shots_follow_the_probabilities() {
    let turn =
        |radians, qubit| Gate::rotation(Kind::Ry, Angle::from_radians(radians), qubit).into();
    let measure = Op::Measure { qubit: 0, bit: 1 };
    let ops = vec![turn(1.0, 0), measure, turn(0.7, 0), Gate::cx(0, 1).into()];
    let (program, model) = with_two_bits(ops);
    let (mut sampler, mut rng, mut seen) = (Sampler::default(), stream(0, 0), [0.0; 4]);
    for _ in 0..4000 {
        let bits = sampler.sample(&program, &mut rng, &Silent).unwrap();
        seen[usize::from(bits[0]) + 2 * usize::from(bits[1])] += 1.0 / 4000.0;
    }
    assert!(seen.iter().zip(model).all(|(seen, model)| f64::abs(seen - model) < 0.025), "{seen:?}");
}

/// Forty ANDs of the same four qubits, lowered, with all but their last gates coming first.
#[test]
fn interleaved_toffolis_stay_sparse() {
    let pair = |target: Qubit| [target % 4, (target + 1) % 4];
    let copy = |target: Qubit| [40 + target, 80 + target];
    let mut gates: Vec<Gate> = (0..4).map(|qubit| Gate::fixed(Kind::H, &[qubit])).collect();
    let copies =
        (4..44).flat_map(|t| pair(t).into_iter().zip(copy(t)).map(|(a, b)| Gate::cx(a, b)));
    gates.extend(copies.clone());
    let parts = |t| Gate::fixed(Kind::Margolus, &[copy(t)[0], copy(t)[1], t]).definition().unwrap();
    gates.extend((4..44).flat_map(|target| parts(target)[..4].to_vec()));
    gates.extend(copies.clone().step_by(2));
    gates.extend((4..44).flat_map(|target| parts(target)[4..].to_vec()));
    let program = Program::from_gates(124, gates);
    let states = amplitudes_by(&Plan::new(&program, Method::Auto, 1e-4, None).unwrap()).unwrap();
    assert_eq!(states.len(), 16);
    for (bits, _) in states {
        assert!((4..44).all(|t| bits[t as usize] == pair(t).iter().all(|&q| bits[q as usize])));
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
