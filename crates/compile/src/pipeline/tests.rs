//! Whole programs through the optimizer, checked on the plain model and on the simulator.

use std::collections::BTreeMap;

use proptest::prelude::*;
use qgibbs_circuit::ir::model::{gates_of, same, unitary_of};
use qgibbs_circuit::ir::{
    Angle, BitRegister, Block, BlockRef, Branch, Builder, Gate, Kind, Op, Qubit, Register, Role,
    inverse_ops,
};
use qgibbs_simulate as sim;
use qgibbs_support::progress::Silent;
use qgibbs_support::random::stream;
use qgibbs_testing::any_gate;
use qgibbs_testing::cases;

use qgibbs_prove::{Inputs, Lemma, prove, prove_piece};
use rand::seq::SliceRandom;

use super::*;
use crate::export::Pipeline;
use crate::opt::testing::{QUBITS, TOFFOLI_KINDS, any_circuit, circuits};
use crate::opt::{OptimizeOptions, reversible};

fn optimize(program: &Program, options: &OptimizeOptions) -> Result<Form> {
    super::optimize(program, &Job::new(*options))
}

fn with_ops(program: &Program, ops: Vec<Op>) -> Program {
    program.with_main(program.main.with_ops(ops))
}

fn equal(a: &Block, b: &Block) -> bool {
    same(&unitary_of(a), &unitary_of(b))
}

fn block(role: Role, gates: &[Gate]) -> BlockRef {
    let register = Register { name: "q".into(), size: QUBITS, clean: false };
    Block::new("part", role, vec![register], gates.iter().copied().map(Op::Gate).collect())
}

/// A block with a loop, a `within`, and calls to blocks of both roles in both directions.
fn nested(parts: &[Vec<Gate>; 3], role: Role) -> BlockRef {
    let (plain, named) = (block(Role::Plain, &parts[0]), block(Role::Arithmetic, &parts[1]));
    let mut builder = Builder::default();
    builder.register("q", QUBITS as usize);
    builder.repeat(2, |builder| {
        builder.call(&plain, &[&[1, 0, 3, 2]]);
        builder.within(
            |builder| builder.call(&named, &[&[3, 1, 0, 2]]),
            |builder| builder.extend(parts[2].iter().copied().map(Op::Gate)),
        );
    });
    builder.inverted(|builder| builder.call(&plain, &[&[1, 0, 3, 2]]));
    builder.finish("main", role)
}

fn bits(size: u32) -> Vec<BitRegister> {
    vec![BitRegister::new("c", size)]
}

/// The chance of each value of the first `bits` bits.
fn outcomes(program: &Program, bits: usize) -> BTreeMap<String, f64> {
    let mut chances = BTreeMap::new();
    for (outcome, chance) in sim::probabilities(program).unwrap() {
        *chances.entry(outcome[outcome.len() - bits..].to_owned()).or_insert(0.0) += chance;
    }
    chances
}

fn same_outcomes(a: &Program, b: &Program) -> bool {
    let [a, b] = [a, b].map(|program| outcomes(program, a.bit_count() as usize));
    let chance = |all: &BTreeMap<_, f64>, key| all.get(key).copied().unwrap_or(0.0);
    a.keys().chain(b.keys()).all(|key| (chance(&a, key) - chance(&b, key)).abs() < 1e-9)
}

fn any_op() -> impl Strategy<Value = Op> {
    let gate = || any_gate(TOFFOLI_KINDS, QUBITS).prop_map(Op::Gate);
    let branch = (0..2u32, prop::collection::vec(gate(), 1..4)).prop_map(|(bit, then)| {
        Op::If(Box::new(Branch {
            condition: qgibbs_circuit::ir::Formula::all_of([(bit, true)]),
            then,
            otherwise: Vec::new(),
        }))
    });
    prop_oneof![
        12 => gate(),
        1 => any_gate(&[Kind::Swap, Kind::Ry], QUBITS).prop_map(Op::Gate),
        1 => (0..QUBITS, 0..2u32).prop_map(|(qubit, bit)| Op::Measure { qubit, bit }),
        1 => (0..QUBITS).prop_map(Op::Reset),
        1 => branch,
    ]
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn kept_blocks_keep_their_roles_and_the_unitary(parts in prop::array::uniform3(any_circuit())) {
        let program = Program::new(nested(&parts, Role::Plain), Vec::new());
        let options = OptimizeOptions { level: 1, keep_blocks: true, ..OptimizeOptions::default() };
        let optimized = optimize(&program, &options).unwrap().program;
        prop_assert!(equal(&program.main, &optimized.main));
        prop_assert!(optimized.main.tally().two_qubit <= program.main.tally().two_qubit);
        let blocks = optimized.blocks();
        let named: Vec<_> = blocks.iter().filter(|block| block.role() == Role::Arithmetic).collect();
        prop_assert_eq!(named.len(), 1);
        let saved = named[0].tally().two_qubit < block(Role::Plain, &parts[1]).tally().two_qubit;
        prop_assert!(saved || gates_of(named[0]) == parts[1]);
    }

    #[test]
    fn the_reversible_pass_is_exact_and_stays_classical(
        parts in prop::array::uniform3(circuits(&[Kind::X, Kind::Cx, Kind::Cz, Kind::Ccx, Kind::Margolus])),
        role in prop::sample::select(vec![Role::Plain, Role::Arithmetic]),
    ) {
        let original = nested(&parts, role);
        let (before, after) = (gates_of(&original), gates_of(&reversible(&original)));
        prop_assert!(equal(&original, &reversible(&original)));
        let known = |gate: &Gate| gate.kind == Kind::Margolus || before.iter().any(|old| old.kind == gate.kind);
        prop_assert!(after.iter().all(known));
        prop_assert_eq!(reversible(&original).role(), role);
    }

    #[test]
    fn every_step_of_the_trail_is_the_same_operator(parts in prop::array::uniform3(any_circuit()), keep_blocks: bool) {
        let program = Program::new(nested(&parts, Role::Plain), Vec::new());
        let job = Job { keeps_trail: true, ..Job::new(OptimizeOptions { keep_blocks, ..OptimizeOptions::default() }) };
        let form = super::optimize(&program, &job).unwrap();
        let steps = Vec::from_iter(form.trail.steps().map(|step| step.program()));
        prop_assert!(steps.iter().all(|step| equal(&program.main, &step.main)));
        prop_assert_eq!(steps.last().unwrap_or(&program).main.id(), form.program.main.id());
    }

    #[test]
    fn the_permutation_says_where_each_qubit_ends(gates in any_circuit()) {
        let options = OptimizeOptions { level: 1, allow_permutation: true, ..OptimizeOptions::default() };
        let Form { program, mut permutation, .. } =
            optimize(&Program::from_gates(QUBITS, gates.clone()), &options).unwrap();
        let mut restored = gates_of(&program.main);
        for qubit in 0..QUBITS {
            let wire = permutation[qubit as usize];
            if wire != qubit {
                restored.push(Gate::fixed(Kind::Swap, &[qubit, wire]));
                permutation.iter_mut().filter(|other| **other == qubit).for_each(|other| *other = wire);
            }
        }
        prop_assert!(equal(&block(Role::Plain, &gates), &block(Role::Plain, &restored).with_added_phase(program.phase().clone())));
    }
}

proptest! {
    #![proptest_config(cases(128))]

    #[test]
    fn circuits_that_measure_keep_their_outcomes(
        mut ops in prop::collection::vec(any_op(), 0..40),
        dynamic: bool,
        allow_permutation: bool,
    ) {
        ops.extend((0..QUBITS).map(|qubit| Op::Measure { qubit, bit: qubit + 2 }));
        let program = Program::new(block(Role::Plain, &[]).with_ops(ops), bits(QUBITS + 2));
        let options = OptimizeOptions { level: 1, dynamic, allow_permutation, ..OptimizeOptions::default() };
        let optimized = optimize(&program, &options).unwrap().program;
        optimized.verify().unwrap();
        prop_assert!(same_outcomes(&program, &optimized));
    }
}

/// The dynamic form of `body` on `size` qubits. Its check is that the inverse of `body` then brings
/// a superposition back to 0 in every shot, which a wrong sign after any outcome would spoil.
fn dynamic(size: u32, body: impl FnOnce(&mut Builder, &[Qubit])) -> Program {
    let mut builder = Builder::default();
    let qubits = builder.register("q", size as usize);
    builder.each(Kind::H, &qubits);
    body(&mut builder, &qubits);
    let program = Program::new(builder.finish("main", Role::Plain), bits(size));
    let options = OptimizeOptions { level: 0, dynamic: true, ..OptimizeOptions::default() };
    let optimized = optimize(&program, &options).unwrap().program;
    optimized.verify().unwrap();
    let mut ops = [optimized.main.ops(), &inverse_ops(program.main.ops())].concat();
    ops.extend(qubits.iter().map(|&qubit| Op::Measure { qubit, bit: qubit }));
    let (round_trip, mut sampler) = (with_ops(&optimized, ops), sim::Sampler::default());
    for shot in 0..24 {
        let outcome = sampler.sample(&round_trip, &mut stream(0, shot), &Silent).unwrap();
        assert!(!outcome[..size as usize].contains(&true));
    }
    optimized
}

#[test]
fn ands_are_measured_away_in_loops_and_inverse_calls() {
    let mut builder = Builder::default();
    let q = builder.register("q", 3);
    builder.with_ancillas(1, |builder, and| {
        builder.within(|b| b.gate(Kind::Ccx, &[q[0], q[1], and[0]]), |b| b.cx(and[0], q[2]));
    });
    builder.gate(Kind::T, &[q[2]]);
    let toffoli = builder.finish("toffoli", Role::Arithmetic);
    let program = dynamic(3, |builder, q| {
        builder.repeat(2, |builder| {
            builder.within(|b| b.call(&toffoli, &[q]), |b| b.gate(Kind::H, &[q[0]]));
        });
    });
    let tally = *program.main.tally();
    assert_eq!((tally.two_qubit, tally.conditional_two_qubit, tally.in_arithmetic), (16, 4, 16));
}

#[test]
fn nothing_is_measured_on_a_qubit_that_is_not_known_to_be_clear() {
    let program = dynamic(4, |builder, q| {
        builder.within(|b| b.gate(Kind::Ccx, &q[..3]), |b| b.cx(q[2], q[3]));
    });
    assert_eq!(program.bits, bits(4));
}

#[test]
fn a_sign_between_hadamards_is_known_to_flip() {
    let program = dynamic(3, |builder, q| {
        builder.with_ancillas(1, |builder, and| {
            builder.gate(Kind::Ccx, &[q[0], q[1], and[0]]);
            let mut flip = Builder::default();
            let own = flip.register("q", 1);
            flip.within(|b| b.gate(Kind::H, &own), |b| b.gate(Kind::Z, &own));
            let flip = flip.finish("flip", Role::Plain);
            for _ in 0..2 {
                builder.call(&flip, &[&q[..1]]);
                builder.gate(Kind::Ccx, &[q[0], q[1], and[0]]);
            }
            builder.cx(q[1], and[0]);
            builder.gate(Kind::Ccx, &[q[0], q[1], and[0]]);
        });
    });
    assert_eq!(program.bits, bits(3));
}

#[test]
fn a_lookup_is_cleared_by_measurement_only_if_its_address_is_provably_left_alone() {
    let mut builder = Builder::default();
    let (address, data) = (builder.register("address", 4), builder.register("data", 2));
    builder.with_ancillas(3, |builder, and| {
        for entry in 0..16u32 {
            let select = |builder: &mut Builder| {
                let zeros = address.iter().filter(|&&bit| entry >> bit & 1 == 0);
                zeros.for_each(|&bit| builder.gate(Kind::X, &[bit]));
                builder.gate(Kind::And, &[0, 1, and[0]]);
                builder.gate(Kind::And, &[2, and[0], and[1]]);
                builder.gate(Kind::And, &[3, and[1], and[2]]);
            };
            let ones = data.iter().filter(|&&bit| (entry * entry * 37 + 11) >> bit & 1 == 1);
            builder.within(select, |builder| ones.for_each(|&bit| builder.cx(and[2], bit)));
        }
    });
    let lookup = builder.finish("lookup", Role::Lookup);
    let scratch_bits = |left_alone: bool| {
        let program = dynamic(5, |builder, q| {
            builder.with_ancillas(2, |builder, data| {
                let act = |builder: &mut Builder| {
                    builder.gate(Kind::Ccx, &[data[0], data[1], q[4]]);
                    builder.each(Kind::T, data);
                    if !left_alone {
                        builder.each(Kind::H, &[q[0], q[0]]);
                    }
                };
                builder.within(|builder| builder.call(&lookup, &[&q[..4], data]), act);
            });
        });
        assert_eq!(program.main.tally().queries, 2);
        program.bits[1].size
    };
    assert_eq!([true, false].map(scratch_bits), [3, 1]);
}

#[test]
fn a_pass_that_is_left_out_does_not_run() {
    let program = Program::from_gates(3, [Gate::cx(0, 1), Gate::cx(0, 2), Gate::cx(0, 1)]);
    let changes = |skip: &[String]| {
        let job = Job { skip, keeps_trail: true, ..Job::new(OptimizeOptions::default()) };
        let passes = super::optimize(&program, &job).unwrap().trail.explain(&program).unwrap();
        assert!(passes.iter().all(|pass| !skip.iter().any(|name| name == pass.name)));
        Vec::from_iter(
            passes.iter().filter(|pass| pass.changed).map(|pass| (pass.name, pass.two_qubit_gates)),
        )
    };
    assert_eq!(changes(&[]), [("cancel", 1)]);
    assert_eq!(changes(&Vec::from_iter(optional_passes().into_iter().map(String::from))), []);
}

#[test]
fn a_tiny_rotation_in_a_long_loop_stays_or_is_charged() {
    for radians in [1e-15, 1e-12, 9e-12, 1e-9] {
        let turn = Gate::rotation(Kind::Rz, Angle::from_radians(radians), 1);
        let body = [Gate::cx(0, 1), turn, Gate::cx(0, 1)].map(Op::Gate).to_vec();
        let program =
            with_ops(&Program::from_gates(2, []), vec![Op::Repeat { times: 1_000_000, body }]);
        let form = optimize(&program, &OptimizeOptions::default()).unwrap();
        let dropped =
            if form.program.main.tally().two_qubit == 0 { 1e6 * radians / 2.0 } else { 0.0 };
        assert!((form.error_bound() - dropped).abs() <= 1e-6 * dropped, "{radians}");
    }
}

#[test]
fn nothing_cancels_across_a_barrier() {
    let cx = Op::Gate(Gate::cx(0, 1));
    let around = |qubit| {
        let ops = vec![cx.clone(), Op::Barrier([qubit].into()), cx.clone()];
        let program = with_ops(&Program::from_gates(3, []), ops);
        optimize(&program, &OptimizeOptions::default()).unwrap().program.main.tally().two_qubit
    };
    assert_eq!([0, 2].map(around), [2, 0]);
}

#[test]
fn a_huge_program_is_optimized_without_being_expanded() {
    let ccx = Gate::fixed(Kind::Ccx, &[0, 1, 2]);
    let mut main = block(Role::Plain, &[ccx, Gate::cx(2, 3), ccx, Gate::fixed(Kind::H, &[0])]);
    for _ in 0..15 {
        main = main.with_ops(vec![Op::call(&main, [1, 2, 3, 0]); 10]);
    }
    let optimized = optimize(&Program::new(main, Vec::new()), &OptimizeOptions::default()).unwrap();
    assert!(optimized.program.main.tally().two_qubit <= 7 * 10u128.pow(15));
}

/// Seeded Toffoli, CX, T and Hadamard gates on 12 qubits.
fn scrambler(gates: usize) -> Program {
    let (mut rng, mut qubits) = (stream(0, 0), Vec::from_iter(0..12));
    let gate = |number: usize| {
        qubits.shuffle(&mut rng);
        let kind = [Kind::H, Kind::T, Kind::Cx, Kind::Cx, Kind::X, Kind::Ccx][number % 6];
        Gate::fixed(kind, &qubits[..kind.arity()])
    };
    Program::from_gates(12, Vec::from_iter((0..gates).map(gate)))
}

#[test]
fn a_very_long_circuit_is_proved_in_pieces() {
    let program = scrambler(120_000);
    let mut pipeline = Pipeline::default();
    (pipeline.optimize.level, pipeline.skip) = (1, ["fold", "schedule"].map(String::from).into());
    let prepared = pipeline.prepare(&program).unwrap();
    let proof = prepared.proof.unwrap();
    assert!(proof.proved && proof.certificate().is_none());
    assert!(prepared.cost.two_qubit_gates < program.main.tally().two_qubit);
}

#[test]
fn proofs_of_pieces_vouch_for_no_other_circuit() {
    let program = scrambler(300);
    let job =
        Job { keeps_trail: true, proves_pieces: true, ..Job::new(OptimizeOptions::default()) };
    let (levels::Stage(list, effort), mut form) = (LEVELS[1].all_to_all, Form::new(&program));
    let settings = job.settings(&program, effort);
    form.take(blocks::in_pieces(&program, 50, list, blocks::Mode::PIECES, &job, settings));
    let is_proved = |input: &Program, output: &Program| {
        let mut links = Vec::from_iter(form.trail.links());
        assert!(links[0].lemma.is_some());
        links[0].circuit = Box::new(|| output.clone());
        prove(input, Inputs::Any, &links, &Default::default(), form.error_bound()).proved
    };
    assert!(is_proved(&program, &form.program));
    let same = || prove_piece(&program, &[]).unwrap();
    let twice = with_ops(&program, [program.main.ops(); 2].concat());
    let joins = |pieces: &[Lemma], result: &Program| {
        Lemma::joined(pieces, [&twice.main, &result.main]).is_some()
    };
    assert!(joins(&[same(), same()], &twice) && !joins(&[same()], &twice));
    assert!(!joins(&[same(), same()], &scrambler(600)) && !joins(&[same(), same()], &program));
    for position in [0, 170, 300] {
        let spoiled = |program: &Program| {
            let mut ops = program.main.ops().to_vec();
            ops.insert(if position == 300 { ops.len() } else { position }, Gate::cx(0, 1).into());
            with_ops(program, ops)
        };
        assert!(!is_proved(&spoiled(&program), &form.program));
        assert!(!is_proved(&program, &spoiled(&form.program)));
    }
}

#[test]
fn pieces_that_merge_into_few_rotations_are_folded_again() {
    let turn = Gate::rotation(Kind::Rz, Angle::from_radians(0.1), 1);
    let step = [Gate::cx(0, 1), turn, Gate::cx(0, 1), Gate::fixed(Kind::T, &[1])];
    let program = Program::from_gates(2, step.repeat(5000));
    let form = Form::new(&program).gates(
        levels::MERGE,
        blocks::Mode::WHOLE,
        &Job::new(Default::default()),
    );
    assert_eq!(form.program.main.tally().two_qubit, 2);
}
