//! Each form of circuit against a plain model, after the optimizer.

use proptest::prelude::*;
use qgibbs_circuit::ir::Program;
use qgibbs_circuit::ir::model::{same, unitary_of};
use qgibbs_circuit::qasm;
use qgibbs_compile::export::Pipeline;
use qgibbs_simulate as sim;
use qgibbs_support::named::Named;
use qgibbs_support::progress::Silent;
use qgibbs_support::random;
use qgibbs_testing::cases;
use rand::RngExt;
use serde_json::{Number, json};

use super::*;
use crate::quantum::blocks::address_bits;
use crate::quantum::blocks::lookup::Method;
use crate::quantum::blocks::testing::{image, number};
use crate::quantum::gibbs::{Sampler, Settings, total_variation};

fn spec<S: Spec>(value: serde_json::Value) -> S {
    S::parse(&value.to_string()).unwrap()
}

fn within(max_qubits: usize) -> BuildOptions {
    let settings = Settings { max_qubits: Some(max_qubits), ..Settings::default() };
    BuildOptions { settings, ..BuildOptions::default() }
}

fn random_table(entries: usize, bits: usize, seed: u64) -> LookupSpec {
    let mut rng = random::stream(seed, 0);
    let values = (0..entries).map(|_| rng.random_range(0..1u64 << bits).into()).collect();
    LookupSpec { bits, values, signed: false }
}

/// The chance that `program` measures an index that `is_answer`.
fn chance_of(program: &Program, is_answer: impl Fn(usize) -> bool) -> f64 {
    let chances = sim::probabilities(program).unwrap().into_iter();
    chances
        .filter(|(bits, p)| *p > 1e-12 && is_answer(usize::from_str_radix(bits, 2).unwrap()))
        .map(|(_, p)| p)
        .sum()
}

fn any_values() -> impl Strategy<Value = Vec<f64>> {
    let of = |value: BoxedStrategy<f64>| prop::collection::vec(value, 1..24);
    prop_oneof![
        3 => of((-40..40).prop_map(f64::from).boxed()),
        2 => of((-40..40).prop_map(|quarters| f64::from(quarters) / 4.0).boxed()),
        1 => of((-1e3..1e3).boxed()),
    ]
}

fn numbers(values: &[f64]) -> Vec<Number> {
    values.iter().map(|&value| Number::from_f64(value).unwrap()).collect()
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn a_signed_lookup_is_exact_on_every_input(
        values in prop::collection::vec(-4..4i64, 1..9),
        method in prop::sample::select(Method::all()),
        controlled: bool,
    ) {
        let table = spec(json!({"bits": 3, "values": values, "signed": true}));
        let options = BuildOptions { method, controlled, ..BuildOptions::default() };
        let main = lookup(&table, &options, &Pipeline::default()).unwrap().circuit.program.main;
        let (first, n) = (usize::from(controlled), address_bits(values.len()));
        for input in 0..1usize << (first + n + 3) {
            let value = values.get((input >> first) % (1 << n)).filter(|_| !controlled || input % 2 == 1);
            let output = input ^ (value.map_or(0, |value| value & 7) as usize) << (first + n);
            let [(bits, amplitude)] = &image(&main, input as u128)[..] else { panic!("superposition") };
            prop_assert!(number(bits) == output as u128 && (amplitude - 1.0).norm() < 1e-8, "{input}: {amplitude}");
        }
    }

    #[test]
    fn auto_never_loses_to_a_named_method_or_a_tighter_limit(
        (entries, bits, seed) in (2..100usize, 1..9usize, any::<u64>()),
        method in prop::sample::select(Method::all()),
        (spare, more) in (0..40usize, 0..30usize),
        controlled: bool,
    ) {
        let table = random_table(entries, bits, seed);
        let limit = usize::from(controlled) + address_bits(entries) + bits + spare;
        let gates = |method, limit| {
            let options = BuildOptions { method, controlled, ..within(limit) };
            let pipeline = Pipeline { no_proof: true, ..Pipeline::default() };
            lookup(&table, &options, &pipeline).map_or(u128::MAX, |built| built.cost.two_qubit_gates)
        };
        let auto = gates(Method::Auto, limit + more);
        prop_assert!(auto < u128::MAX && auto <= gates(method, limit) && auto <= gates(Method::Auto, limit));
    }

    #[test]
    fn a_threshold_search_succeeds_as_a_plain_comparison_predicts(
        values in any_values(),
        pick: prop::sample::Index,
        nudge in prop::sample::select(&[0.0, -0.3]),
    ) {
        let threshold = pick.get(&values) + nudge;
        let marks = spec::<GroverSpec>(json!({"values": values, "at_least": threshold})).marks(|_| unreachable!());
        let mut pipeline = Pipeline::default();
        pipeline.optimize.level = 1;
        let built = grover(&marks.unwrap(), &BuildOptions::default(), &pipeline).unwrap();
        let found = chance_of(&built.circuit.program, |index| values[index] >= threshold);
        prop_assert!(built.schedule_run.unwrap().index.is_none_or(|index| values[index] >= threshold));
        prop_assert!(found > 0.499 && (found - built.success_probability.unwrap()).abs() < 1e-8);
    }

    #[test]
    fn the_maximum_is_found(values in any_values(), seed: u64, dynamic: bool) {
        let mut pipeline = Pipeline { seed, ..Pipeline::default() };
        pipeline.optimize.dynamic = dynamic && values.iter().all(|value| value.fract() == 0.0);
        let found = maximum(&numbers(&values), None, &pipeline, &Silent).unwrap();
        prop_assert_eq!(values[found.index], values.iter().copied().fold(f64::MIN, f64::max));
        prop_assert!(found.value() == values[found.index] && found.cost.circuit_runs > 2);
    }

    #[test]
    fn real_scores_give_the_gibbs_state_within_tolerance(
        matrix in prop::collection::vec(prop::array::uniform2(-3.0..3.0f64), 1..12),
        weights in prop::array::uniform2(-2.0..2.0f64),
        (step, is_whole) in (-1.5..1.5f64, any::<bool>()),
        tolerance in prop::sample::select(&[0.01, 0.1, 1e-4]),
        sampler in prop::sample::select(&[Sampler::Oracle, Sampler::Oracle, Sampler::Direct]),
    ) {
        let matrix: Vec<_> = matrix.iter().map(|row| row.map(|entry| if is_whole { entry.round() } else { entry })).collect();
        let scores = spec(json!({"matrix": matrix, "weights": weights, "step": step}));
        let settings = Settings { tolerance, sampler, optimize: false, ..Settings::default() };
        let options = BuildOptions { settings, coherent: true, ..BuildOptions::default() };
        let program = gibbs(&scores, &options, &Pipeline::default()).unwrap().circuit.program;
        let (mut found, n) = (vec![0.0; matrix.len()], address_bits(matrix.len()));
        for (bits, amplitude) in sim::amplitudes(&program).unwrap().iter().filter(|(_, a)| a.norm() > 1e-7) {
            prop_assert!(bits[n] && !bits[n + 1..].contains(&true) && (amplitude - amplitude.norm()).norm() < 1e-8);
            found[number(&bits[..n]) as usize] = amplitude.norm_sqr();
        }
        let ideal = matrix.iter().map(|row| (step * (row[0] * weights[0] + row[1] * weights[1])).exp());
        prop_assert!(total_variation(&found, &ideal.collect::<Vec<_>>()) <= tolerance);
    }
}

#[test]
fn a_lookup_without_ancillas_has_the_plain_matrix() {
    let table = spec(json!({"bits": 2, "values": [0, 3, 3, 1, 2, 3, 0, 3]}));
    let main = lookup(&table, &within(5), &Pipeline::default()).unwrap().circuit.program.main;
    let column = |input: usize| {
        let output = input ^ [0, 3, 3, 1, 2, 3, 0, 3][input % 8] << 3;
        (0..32).map(move |row| f64::from(row == output).into())
    };
    assert!(same(&unitary_of(&main), &(0..32).flat_map(column).collect::<Vec<_>>()));
}

#[test]
fn a_control_adds_at_most_half() {
    let mut pipeline = Pipeline::default();
    pipeline.optimize.level = 1;
    let sizes = [(32, 1), (32, 6), (100, 3)].into_iter();
    for ((entries, bits), method) in
        sizes.flat_map(|size| Method::all().iter().map(move |&method| (size, method)))
    {
        let [plain, controlled] = [false, true].map(|controlled| {
            let options = BuildOptions { method, controlled, ..BuildOptions::default() };
            lookup(&random_table(entries, bits, 1), &options, &pipeline)
                .unwrap()
                .cost
                .two_qubit_gates
        });
        assert!(2 * controlled <= 3 * plain, "{method} {entries}×{bits}: {controlled} and {plain}");
    }
}

fn searching(
    size: usize,
    body: &str,
    iterations: Option<u64>,
) -> qgibbs_support::error::Result<Compiled> {
    let text = format!("OPENQASM 3.0; include \"stdgates.inc\"; qubit[6] q; {body}");
    let marks = Marks::Oracle { size, circuit: qasm::parse("oracle", &text)? };
    grover(&marks, &BuildOptions { iterations, ..BuildOptions::default() }, &Pipeline::default())
}

#[test]
fn a_users_oracle_is_searched_with_or_without_a_count_of_its_answers() {
    let oracle = "ccx q[0], q[1], q[5]; cz q[5], q[4]; ccx q[0], q[1], q[5];";
    let is_answer = |index: usize| index & 0b10011 == 0b10011;
    for phase in ["", "gphase(0.3);"] {
        let built = searching(28, &format!("{oracle} {phase}"), None).unwrap();
        let found = chance_of(&built.circuit.program, is_answer);
        assert!(found > 0.9 && (found - built.success_probability.unwrap()).abs() < 1e-8);
        assert_eq!(built.cost.oracle_queries, built.iterations.unwrap().into());
    }
    let schedule = searching(28, oracle, None).unwrap().schedule;
    let miss = |&rounds: &u64| {
        1.0 - chance_of(&searching(28, oracle, Some(rounds)).unwrap().circuit.program, is_answer)
    };
    assert!(schedule.iter().map(miss).product::<f64>() < 0.1);
}

#[test]
fn the_schedule_finds_a_lone_answer_in_about_root_n_queries() {
    let values = Vec::from_iter((0..64).map(|item| u64::from(item == 41)));
    let marks = spec::<GroverSpec>(json!({"values": values, "at_least": 1}))
        .marks(|_| unreachable!())
        .unwrap();
    let (mut hits, mut lookups) = (0, 0);
    for seed in 0..20 {
        let mut pipeline = Pipeline { seed, ..Pipeline::default() };
        pipeline.optimize.level = 0;
        let run = grover(&marks, &within(16), &pipeline).unwrap().schedule_run.unwrap();
        (hits, lookups) =
            (hits + u32::from(run.index == Some(41)), lookups + run.cost.oracle_queries);
    }
    // An iteration looks the value up and undoes that. Trying the items in turn takes 32 lookups.
    assert!(hits >= 17 && lookups / 20 < 2 * 12, "{hits} hits, {lookups} lookups");
}

#[test]
fn what_is_no_phase_oracle_is_refused() {
    for body in [
        "ccx q[0], q[1], q[5];",
        "x q[0];",
        "swap q[0], q[1];",
        "s q[2];",
        "reset q[5];",
        "z q[5];",
    ] {
        let message = searching(32, body, None).unwrap_err().to_string();
        assert!(
            message.contains(if body == "z q[5];" { "nothing is marked" } else { "`oracle`" }),
            "{message}"
        );
    }
}
