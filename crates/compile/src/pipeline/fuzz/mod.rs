//! A seeded differential fuzzer: small circuits go through each pass alone, through the optimizer
//! with any options, and onto each family of devices, and a plain simulator compares the results,
//! global phase included. Each result must be proved too.
//!
//! `QGIBBS_FUZZ_CASES` sets the number of circuits, and `QGIBBS_FUZZ_FIRST` that of the first.

mod circuits;
mod faults;
mod model;

use std::panic::{AssertUnwindSafe, catch_unwind};

use circuits::Drawer;
use model::{Outcomes, random_state};
use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::{Angle, Op, Qubit};
use qgibbs_prove::{Inputs, Layout, prove};
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use strum::VariantArray;

use super::blocks::{Mode, in_pieces, rewrite};
use super::device::on_couplers;
use super::levels::Stage;
use super::list::Entry;
use super::*;
use crate::device::Device;
use crate::export::Pipeline;
use crate::opt::couplers::Couplers;
use crate::opt::settings::Settings;
use crate::opt::testing::BRIEF;
use crate::opt::{Objective, OptimizeOptions};

const BRIEF_RUN: u64 = 3000;

const LATTICES: [&str; 4] = ["line:7", "grid:2x4", "heavy-hex:2x5", "full:7"];
const GATE_SETS: [&str; 9] = [
    "ibm-cz",
    "ibm-ecr",
    "ibm-cx",
    "iqm",
    "rigetti-cz",
    "rigetti-iswap",
    "ionq-ms",
    "ionq-zz",
    "quantinuum",
];

fn devices() -> Vec<Device> {
    let names =
        LATTICES.iter().flat_map(|lattice| GATE_SETS.map(|gates| format!("{lattice}:{gates}")));
    names.map(|name| Device::load(&name).unwrap()).collect()
}

/// A job whose result can be proved.
fn traced(options: OptimizeOptions) -> Job<'static> {
    Job { keeps_trail: true, ..Job::new(options) }
}

#[test]
fn no_circuit_is_miscompiled() {
    run_cases(false);
}

/// Apart from the last, so that a result which the rules cannot decide hides no wrong one.
#[test]
fn every_result_is_proved() {
    run_cases(true);
}

fn run_cases(needs_proof: bool) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("QGIBBS_FUZZ_FIRST", 0);
    let devices = devices();
    let cases = (first..first + setting("QGIBBS_FUZZ_CASES", BRIEF_RUN)).into_par_iter();
    let fails = |&number: &u64| {
        catch_unwind(AssertUnwindSafe(|| run_case(number, &devices, needs_proof))).is_err()
    };
    let failed: Vec<u64> = cases.filter(fails).take_any(5).collect();
    assert!(failed.is_empty(), "these cases fail: {failed:?}");
}

#[test]
#[should_panic(expected = "apart")]
fn a_wrong_phase_is_noticed() {
    let mut rng = stream(0, 0);
    let program = Drawer::new(&mut rng).flat();
    let wrong = program.with_added_phase(Angle::from_radians(1e-6));
    Case { program, options: OptimizeOptions::default(), rng, needs_proof: false }
        .check(&wrong, None, None, 0.0);
}

struct Case {
    program: Program,
    options: OptimizeOptions,
    rng: Rng,
    needs_proof: bool,
}

/// Single passes are much the quickest to run, and so take most of the cases, and the searching
/// levels few. The first cases visit each device in turn, so that a brief run misses none.
fn run_case(number: u64, devices: &[Device], needs_proof: bool) {
    let mut rng = stream(0, number);
    let trial = if number < devices.len() as u64 { 0 } else { number % 200 };
    let searches = rng.random_bool(if trial < 3 { 0.2 } else { 0.1 });
    let options = OptimizeOptions {
        level: if searches {
            2 + u8::from(rng.random_bool(0.02))
        } else {
            u8::from(rng.random_bool(0.8))
        },
        // `T` takes no device, and has property tests of its own.
        objective: [Objective::Gates, Objective::Depth, Objective::Success]
            .choose(&mut rng)
            .copied(),
        synthesis_error: None,
        approximate: if rng.random_bool(0.1) { 0.03 } else { 0.0 },
        zero_input: rng.random_bool(0.2),
        allow_permutation: rng.random_bool(0.3),
        dynamic: rng.random_bool(0.2),
        keep_blocks: rng.random_bool(0.15),
        seed: rng.random(),
    };
    let device = devices.get(number as usize).or(devices.choose(&mut rng)).unwrap();
    let program = match trial {
        0..3 => Drawer::new(&mut rng).structured(device.dynamic),
        3..43 => Drawer::new(&mut rng).structured(true),
        _ => Drawer::new(&mut rng).flat(),
    };
    let mut case = Case { program, options, rng, needs_proof };
    match trial {
        0..3 => case.on_device(device),
        3..43 => case.whole(),
        43 => case.on_a_tree(),
        44..50 => case.in_pieces(),
        _ => case.one_pass(),
    }
}

impl Case {
    fn one_pass(&mut self) {
        let pass = *Pass::VARIANTS.choose(&mut self.rng).unwrap();
        // Any result is let through.
        let job = traced(self.options);
        let keeps_pairs = self.rng.random_bool(0.3);
        let settings =
            Settings { keeps_pairs, wanted_gain: -2.0, ..job.settings(&self.program, BRIEF) };
        // The levels never approximate a circuit that is not restated.
        let list = &[Pass::Restate, pass].map(Entry::Run)[usize::from(pass != Pass::Approximate)..];
        let form = rewrite(Form::new(&self.program), list, Mode::ALWAYS, &job, settings);
        self.check(&form.program, None, None, form.error_bound());
        self.prove(&form);
    }

    fn whole(&mut self) {
        let result = optimize(&self.program, &traced(self.options)).unwrap();
        self.prove(&result);
        self.check(&result.program, None, Some(&result.permutation), result.error_bound());
        let [before, after] =
            [&self.program, &result.program].map(|program| count(program).unwrap());
        let gates = |cost: &qgibbs_circuit::count::Cost| {
            cost.two_qubit_gates + cost.conditional_two_qubit_gates
        };
        let lowers_gates = self.options.objective != Some(Objective::Depth)
            && self.program.main.tally().unbound == 0;
        assert!(!lowers_gates || gates(&after) <= gates(&before), "the gates grew");
    }

    /// As a very long circuit is rewritten.
    fn in_pieces(&mut self) {
        let job = Job { proves_pieces: self.rng.random(), ..traced(self.options) };
        let Stage(list, effort) = LEVELS[usize::from(self.options.level.max(1))].all_to_all;
        let (length, mut form) = (self.rng.random_range(4..16), Form::new(&self.program));
        let settings = job.settings(&self.program, effort);
        form.take(in_pieces(&self.program, length, list, Mode::PIECES, &job, settings));
        self.check(&form.program, None, None, form.error_bound());
        self.prove(&form);
    }

    fn on_a_tree(&mut self) {
        let qubits = self.program.qubits();
        let couplers: Vec<_> =
            (1..qubits).map(|qubit| [self.rng.random_range(0..qubit), qubit]).collect();
        let options = OptimizeOptions {
            level: 2,
            dynamic: false,
            allow_permutation: true,
            keep_blocks: false,
            ..self.options
        };
        let (job, couplers) = (traced(options), Couplers::new(couplers));
        let result =
            on_couplers(simplify(&self.program, &job).unwrap(), &couplers, 1000, &LEVELS[2], &job);
        self.check(&result.program, None, Some(&result.permutation), result.error_bound());
        self.prove(&result);
    }

    fn on_device(&mut self, device: &Device) {
        let pipeline = Pipeline {
            dialect: device.dialect(),
            device: Some(device.clone()),
            optimize: OptimizeOptions {
                dynamic: self.options.dynamic && device.dynamic,
                ..self.options
            },
            seed: self.options.seed,
            ..Pipeline::default()
        };
        let prepared = match pipeline.prepare(&self.program) {
            Ok(prepared) => prepared,
            // A vendor's rules may forbid a branch or a delay, but never plain gates.
            Err(error) if self.program.main.ops().iter().all(|op| matches!(op, Op::Gate(_))) => {
                panic!("{error}")
            }
            Err(error) => {
                return assert_ne!(
                    error.kind(),
                    qgibbs_support::error::ErrorKind::Internal,
                    "{error}"
                );
            }
        };
        let is_clean = !prepared.warnings.iter().any(|warning| warning.to_string().contains("bug"));
        assert!(is_clean, "{:?}", prepared.warnings);
        self.require(prepared.proof.as_ref().unwrap(), prepared.error_bound);
        let layouts = prepared.placement.as_ref().unwrap();
        self.check(
            &prepared.program,
            Some(&layouts.initial_layout),
            Some(&layouts.final_layout),
            prepared.error_bound,
        );
        let joins = |a, b| device.coupler(a, b).is_some();
        assert_coupled(&prepared.program, joins);
    }

    fn prove(&self, form: &Form) {
        if !self.needs_proof {
            return;
        }
        let inputs = if self.options.zero_input { Inputs::AllZero } else { Inputs::Any };
        let layout = Layout { initial: Vec::new(), r#final: form.permutation.clone() };
        let links = Vec::from_iter(form.trail.links());
        let proof = prove(&self.program, inputs, &links, &layout, form.error_bound());
        self.require(&proof, form.error_bound());
    }

    fn require(&self, proof: &qgibbs_prove::Proof, error_bound: f64) {
        let (options, ops) = (self.options, self.program.main.ops());
        let is_close = proof.distance.is_some_and(|distance| distance <= error_bound + 1e-9);
        assert!(is_close || !self.needs_proof, "{proof} with {options:?} on {ops:?}");
    }

    /// Compares `result`, whose qubits start and end on the given wires, with the case's circuit.
    fn check(
        &mut self,
        result: &Program,
        starts: Option<&[Qubit]>,
        ends: Option<&[Qubit]>,
        error_bound: f64,
    ) {
        let own: Vec<Qubit> = (0..self.program.qubits()).collect();
        let input = random_state(own.len(), self.options.zero_input, &mut self.rng);
        let outcomes =
            |program, layouts| Outcomes::of(program, &input, layouts, self.program.bit_count());
        let layouts = [starts, ends].map(|layout| layout.unwrap_or(&own));
        let distance = outcomes(&self.program, [&own, &own]).distance(outcomes(result, layouts));
        let (options, ops) = (self.options, self.program.main.ops());
        assert!(
            distance <= 2.0 * error_bound + 1e-8,
            "{distance} apart with {options:?} on {ops:?}"
        );
    }
}

fn assert_coupled(program: &Program, joins: impl Fn(Qubit, Qubit) -> bool) {
    for op in program.main.ops() {
        op.for_each_nested(&mut |op| match (op, op.own_qubits()) {
            (Op::Barrier(_), _) | (_, [] | [_]) => {}
            (_, qubits) => {
                assert!(qubits.len() == 2 && joins(qubits[0], qubits[1]), "{op:?} is on no coupler")
            }
        });
    }
}
