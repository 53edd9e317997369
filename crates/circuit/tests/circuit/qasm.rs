//! Round trips, modifiers and fuzzing, against the plain matrix model.

use num_complex::Complex64;
use proptest::prelude::*;
use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::model::{gates_of, same, same_up_to_phase, state_after, unitary_of};
use qgibbs_circuit::ir::{Angle, Builder, Call, Gate, Kind, Op, Program, Role};
use qgibbs_circuit::qasm::*;
use qgibbs_testing::any_gate;
use qgibbs_testing::cases;

const DIALECTS: [Dialect; 4] =
    [Dialect::Qasm3, Dialect::Qasm2, Dialect::Braket, Dialect::Quantinuum];

fn matrix(program: &Program) -> Vec<Complex64> {
    unitary_of(&program.main)
}

fn round_trip(program: &Program, dialect: Dialect) -> Program {
    let text = write(program, dialect).unwrap();
    assert!(text.len() as u128 <= size_bound(program, dialect));
    parse("export", &text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn nested(inner: &[Gate], outer: &[Gate], times: u64, name: &str) -> Program {
    let mut builder = Builder::default();
    builder.register(name, 3);
    builder.extend(inner.iter().copied().map(Op::Gate));
    let lookup = builder.finish(name, Role::Lookup);
    let mut builder = Builder::default();
    builder.register(name, 1);
    builder.register(name, 3);
    builder.repeat(times, |builder| {
        builder.within(
            |builder| builder.call(&lookup, &[&[3, 0, 2]]),
            |builder| builder.extend(outer.iter().copied().map(Op::Gate)),
        );
    });
    Program::new(builder.finish("main", Role::Plain), Vec::new())
}

/// Whatever the text, reading ends in an error or in a sound program that can be written again.
fn survives(text: &str) {
    if let Ok(program) = parse("fuzz", text) {
        program.verify().unwrap();
        if size_bound(&program, Dialect::Qasm3) < 1 << 20 {
            let again = round_trip(&program, Dialect::Qasm3);
            let written = adapted(&program, Dialect::Qasm3);
            assert_eq!(again.main.tally().two_qubit, written.main.tally().two_qubit, "{text}");
        }
    }
}

fn any_statement() -> impl Strategy<Value = String> {
    let pick = |options: &'static str| prop::sample::select(Vec::from_iter(options.split('~')));
    let modifier = pick("~~~inv @~pow(3) @~pow(-2) @~pow(0.5) @~pow(0) @");
    let gate = pick(
        "h q~g(n) q[n], q[2]~ctrl @ g(pi/3) q[0], q[1], q[2]~negctrl(2) @ f q[2], q[1], q[0]\
         ~f q[n]~gphase(n)~ctrl @ gphase(1) q[0]~rz(2**n/3.0) q[0:n]~cx q[{0, 1}], q[2]~ecr q[1], q[0]",
    );
    let other = pick(
        "c = measure q;~measure q[n];~reset q[-1];~barrier;~// qgibbs: begin lookup\n\
         ~// qgibbs: end\n~// qgibbs: margolus\n~delay[1ns] q;~c[n] = c[0] ^ c[2];~v += c;~c = v;~v[0] = sub(q[n], c[1]);\
         ~ctrl @ g(w*w - 1) q[0], q[1], q[2];~if (true) { let r = q[2] ++ q[0:1]; x r; }",
    );
    let leaf = prop_oneof![
        3 => (modifier.clone(), modifier, gate).prop_map(|(a, b, gate)| format!("{a} {b} {gate};")),
        1 => other.prop_map(String::from),
    ];
    leaf.prop_recursive(4, 12, 3, move |inner| {
        let head = pick(
            "for int n in [0:1]~for int k in [1:99]~for int n in {1}~if (c == 5)~if (!c[n])\
             ~if (c[0] || c[1])~if (c[0] && !c[2]) x q; else~if (n > 0)~box~if (int[3](c) < -1)~if (v[n] ^ c[0])",
        );
        (head, prop::collection::vec(inner, 0..3))
            .prop_map(|(head, body)| format!("{head} {{ {} }}", body.join(" ")))
    })
}

fn any_file() -> impl Strategy<Value = String> {
    prop::collection::vec(any_statement(), 1..5).prop_map(|body| {
        "OPENQASM 3; include \"stdgates.inc\"; const int n = 1; qubit[3] q; bit[3] c;
         gate f a { sx a; gphase(0.3); } gate g(t) a, b { f a; crx(t/2) a, b; }
         input float w; uint[2] v = 1; def sub(qubit a, bit b) -> bit { if (b) h a; return measure a; }\n"
            .to_owned()
            + &body.join("\n")
    })
}

/// More cases can be asked for through `QGIBBS_FUZZ_CASES`.
fn fuzz_cases() -> ProptestConfig {
    cases(std::env::var("QGIBBS_FUZZ_CASES").map_or(400, |count| count.parse().unwrap()))
}

#[test]
fn the_phase_is_read_from_loops_subroutines_and_modifiers() {
    let text = "qubit[2] q; bit c; gate g a { gphase(pi/8); } def turn() { gphase(pi/64); }
        g q; for int k in [1:3] { pow(2) @ inv @ g q[0]; } turn(); if (true) gphase(pi/32);
        c = measure q[0]; if (c) gphase(1);";
    let expected = Angle::PI * (2.0 / 8.0 - 6.0 / 8.0 + 1.0 / 64.0 + 1.0 / 32.0);
    assert_eq!(parse("test", text).unwrap().phase().as_constant(), Some(expected));
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn exports_read_back_with_their_cost_and_unitary(
        inner in prop::collection::vec(any_gate(&Kind::ALL, 3), 1..8),
        outer in prop::collection::vec(any_gate(&Kind::ALL, 4), 0..8),
        times in 0..7u64,
        name in "x|index|q_1|Gate|[ -~é\n]{0,6}",
        physical: bool,
        phase in -4.0..4.0,
    ) {
        let phase = Angle::from_radians(phase);
        let program = Program { physical, ..nested(&inner, &outer, times, &name) };
        let part = program.main.with_added_phase(phase);
        let undone = Op::Call(Call { block: part.clone(), qubits: [1, 0, 2, 3].into(), inverse: true });
        let idle = Op::call(&part.with_ops(Vec::new()), [0, 1, 2, 3]);
        let ops = vec![undone, Op::Repeat { times, body: vec![idle] }, Op::phase(phase)];
        let phased = program.with_main(part.with_ops(ops));
        prop_assert!(same(&matrix(&round_trip(&phased, Dialect::Qasm3)), &matrix(&phased)));
        prop_assert!(same(&matrix(&adapted(&phased, Dialect::Qir)), &matrix(&phased)));
        prop_assert!(same_up_to_phase(&matrix(&round_trip(&phased, Dialect::Qir)), &matrix(&phased)));
        for dialect in DIALECTS {
            let again = round_trip(&program, dialect);
            let [mut found, wanted] = [&again, &adapted(&program, dialect)].map(|it| count(it).unwrap());
            // A device's idle qubits do not count, and only some dialects can name a device's qubits.
            if physical {
                found.qubits = wanted.qubits;
            }
            prop_assert_eq!(found, wanted);
            prop_assert!(same_up_to_phase(&matrix(&again), &matrix(&program)));
        }
    }

    #[test]
    fn angles_read_back_bit_for_bit(
        turns in prop::collection::vec(prop_oneof![-4.0..4.0, -1e-9..1e-9, -300.0..300.0], 50),
    ) {
        let turn = |&turns: &f64| Gate::rotation(Kind::Rz, Angle::from_half_turns(turns), 0);
        let gates: Vec<Gate> = turns.iter().map(turn).collect();
        let again = round_trip(&Program::from_gates(1, gates.clone()), Dialect::Qasm2);
        prop_assert_eq!(gates_of(&again.main), gates);
    }

    #[test]
    fn controls_act_with_exact_phases(
        gates in prop::collection::vec(any_gate(&Kind::ALL, 3), 1..6),
        controls in prop_oneof![4 => 1..4u32, 1 => 8..10u32],
        start: usize,
    ) {
        let gates = &gates[..if controls > 4 { 1 } else { gates.len() }];
        let mut builder = Builder::default();
        builder.register("q", 3);
        builder.call(&Program::from_gates(3, gates.iter().copied()).main, &[&[0, 1, 2]]);
        let text = write(&Program::new(builder.finish("", Role::Plain), vec![]), Dialect::Qasm3);
        let operands: Vec<String> = (0..controls).map(|at| format!("c[{at}]")).collect();
        let call = format!("qubit[{controls}] c; ctrl({controls}) @ main {},", operands.join(", "));
        let program = parse("test", &text.unwrap().replace("\nmain", &call)).unwrap();
        let (width, all) = (3 + controls, (1 << controls) - 1);
        for pattern in [all, start >> 3 & all, all ^ 1 << (start % controls as usize)] {
            let start = start & 7 | pattern << 3;
            let acts = pattern == all;
            let expected = state_after(width, if acts { gates } else { &[] }, start);
            let found = state_after(width, &gates_of(&program.main), start);
            prop_assert!(found.iter().zip(expected).all(|(a, b)| (a - b).norm() < 1e-9));
        }
    }
}

proptest! {
    #![proptest_config(fuzz_cases())]

    #[test]
    fn generated_files_are_read(text in any_file()) {
        if let Err(error) = parse("fuzz", &text) {
            prop_assert!(error.to_string().contains("fractional powers"), "{}", error);
        }
        survives(&text);
    }

    #[test]
    fn mutated_files_never_panic(
        text in prop_oneof![any_file(), Just(include_str!("../../../../fixtures/qasm/reserved_names.qasm").into())],
        edits in prop::collection::vec(
            (any::<usize>(), 0..3usize, "[ -~πé]?|[0-9]{1,3}|1e400|9{40}|\\$0|/\\*|\\*\\*|-"),
            1..3,
        ),
    ) {
        let mut text: String = text;
        for (place, length, insert) in edits {
            let start = text.floor_char_boundary(place % text.len());
            text.replace_range(start..text.ceil_char_boundary(start + length), &insert);
        }
        survives(&text);
    }
}

#[test]
fn a_quadrillion_rounds_make_a_small_file() {
    let program = nested(&[Gate::cx(0, 1)], &[Gate::cx(1, 3)], 10u64.pow(15), "table");
    for dialect in [Dialect::Qasm3, Dialect::Qasm2] {
        assert!(write(&program, dialect).unwrap().len() < 10_000);
        let cost = |program: &Program| {
            let mut cost = count(program).unwrap();
            cost.depth = 0;
            cost
        };
        assert_eq!(cost(&round_trip(&program, dialect)), cost(&program));
    }
    assert_eq!(
        write(&program, Dialect::Braket).unwrap_err().kind(),
        qgibbs_support::error::ErrorKind::Limit
    );
}

#[test]
fn each_dialect_keeps_its_form() {
    let text = "gate lookup_3 a, b, c { ccx a, b, c; t c; }
           qubit[3] index; bit[2] Index; bit accept; inv @ lookup_3 index[2], index[0], index[1];
           sx index[0]; swap index[0], index[1]; Index = measure index[0:1]; accept = measure index[2];";
    let program = parse("test", text).unwrap();
    let physical = Program { physical: true, ..program.clone() };
    let files = DIALECTS.map(|dialect| write(&program, dialect).unwrap());
    let native =
        [Dialect::Qasm3, Dialect::Braket].map(|dialect| write(&physical, dialect).unwrap());
    insta::assert_snapshot!([&files[..], &native].concat().join("\n"));
    for dialect in DIALECTS {
        let names: Vec<String> =
            round_trip(&physical, dialect).bits.into_iter().map(|bits| bits.name).collect();
        assert_eq!(names, ["index", "accept"]);
    }
}

#[test]
fn conditions_survive_version_2() {
    let wide = "1427247692705959881058285969449495136382746624";
    let text = format!(
        "qubit[2] q; bit[2] c; bit[151] w; c = measure q;
         if (c[1]) cx q[0], q[1]; else z q[0]; if (w == {wide}) x q[0];"
    );
    let written = write(&parse("test", &text).unwrap(), Dialect::Qasm2).unwrap();
    let tail =
        format!("if (c_1 == 1) cx q[0], q[1];\nif (c_1 == 0) z q[0];\nif (w == {wide}) x q[0];\n");
    assert!(written.ends_with(&tail), "{written}");
}

#[test]
fn numbers_follow_their_version() {
    let radians = |version: u8, expression: &str| {
        let text = format!("OPENQASM {version}.0; qreg q[1]; rz({expression}) q[0];");
        gates_of(&parse("test", &text).unwrap().main)[0].angles()[0].radians()
    };
    #[rustfmt::skip]
    let known = [
        (2, "1/2", 0.5), (3, "1/2", 0.0), (2, "-2^2", -4.0), (2, "2^3^2", 512.0), (3, "2**-1", 0.5),
        (2, "2.e-3", 0.002), (2, "1.e-05", 1e-5), (2, ".25", 0.25), (2, "3.0E+1", 30.0),
        (3, "1_000", 1000.0), (2, "1-2-3", -4.0), (3, "τ/π", 2.0), (2, "ln(exp(2))*sqrt(4)", 4.0),
    ];
    for (version, expression, value) in known {
        assert!((radians(version, expression) - value).abs() < 1e-12, "{expression}");
    }
}

#[test]
fn the_deepest_definitions_fit_a_thread_stack() {
    let chain = |depth: usize| {
        let links = (1..depth).map(|at| format!("gate g{at}(t) a {{ g{}(t) a; }}", at - 1));
        let links: String = links.collect();
        format!(
            "gate g0(t) a {{ rz(t) a; }} {links} qubit[2] q; ctrl @ g{}(1) q[0], q[1];",
            depth - 1
        )
    };
    let on_small_stack = std::thread::Builder::new().stack_size(2 << 20).spawn(move || {
        let again = round_trip(&parse("test", &chain(256)).unwrap(), Dialect::Qasm2);
        assert_eq!(count(&again).unwrap().two_qubit_gates, 2);
        assert_eq!(
            parse("test", &chain(5000)).unwrap_err().kind(),
            qgibbs_support::error::ErrorKind::Limit
        );
    });
    on_small_stack.unwrap().join().unwrap();
}
