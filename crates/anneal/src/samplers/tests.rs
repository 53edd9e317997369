use std::path::Path;

use proptest::prelude::*;
use qgibbs_support::named::Named;
use qgibbs_support::progress::Silent;
use qgibbs_testing::cases;

use super::*;
use crate::bqm::testing::{random_model, spectrum};
use crate::bqm::{Label, Vartype};

fn run(model: &Bqm, sampler: SamplerName) -> Annealed {
    let sweeps =
        matches!(sampler, SamplerName::Sa | SamplerName::Sqa | SamplerName::Hybrid).then_some(60);
    sample(model, &AnnealOptions { sampler, sweeps, ..AnnealOptions::default() }, &Silent).unwrap()
}

fn evolve(model: &Bqm, time: f64, schedule: &str) -> Evolution {
    let schedule = Some(schedule.parse().unwrap());
    let options = AnnealOptions {
        sampler: SamplerName::Adiabatic,
        time: Some(time),
        schedule,
        ..AnnealOptions::default()
    };
    sample(model, &options, &Silent).unwrap().evolution.unwrap()
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn every_search_finds_the_ground_state(variables in 1..14usize, seed in 0..1000u64) {
        let model = random_model(variables, 0.7, seed);
        let ground = spectrum(&model)[0];
        for sampler in [SamplerName::Sa, SamplerName::Tabu, SamplerName::Sqa, SamplerName::Hybrid, SamplerName::Exact] {
            prop_assert!((run(&model, sampler).energy - ground).abs() < 1e-9, "{sampler:?}");
        }
    }

    #[test]
    fn exact_search_lists_the_lowest_states(variables in 1..15usize, seed in 0..1000u64) {
        let model = random_model(variables, 0.5, seed);
        let options = AnnealOptions { sampler: SamplerName::Exact, reads: Some(20), ..AnnealOptions::default() };
        let listed = sample(&model, &options, &Silent).unwrap().samples.samples;
        prop_assert_eq!(listed.len(), 20.min(1 << variables));
        for (sample, energy) in listed.iter().zip(spectrum(&model)) {
            prop_assert!((sample.energy - energy).abs() < 1e-9);
        }
    }
}

#[test]
fn no_sampler_loses_a_difference_that_single_precision_would() {
    let model = Bqm::read(Path::new("../../fixtures/annealing/precision.bqm.json"), None).unwrap();
    for &sampler in SamplerName::all() {
        let best = run(&model, sampler).samples.lowest().clone();
        assert_eq!((best.state, best.energy), (vec![false, true], -1.0), "{sampler:?}");
    }
}

#[test]
fn a_model_with_no_biases_is_sampled_too() {
    let model = Bqm::new(Label::range(3), Vartype::Spin, vec![0.0; 3], vec![], 2.0).unwrap();
    for &sampler in SamplerName::all() {
        assert_eq!(run(&model, sampler).energy, 2.0, "{sampler:?}");
    }
}

#[test]
fn one_spin_has_the_gap_of_the_formula() {
    // The gap 2√(s² + (1 − s)²) is least at s = ½.
    let model = Bqm::new(Label::range(1), Vartype::Spin, vec![3.0], vec![], 0.0).unwrap();
    let evolution = evolve(&model, 0.0, "0:1,1:0");
    assert!((evolution.least_gap.unwrap() - 2f64.sqrt()).abs() < 1e-8);
    assert!((evolution.least_gap_at.unwrap() - 0.5).abs() < 1e-4);
    assert!((evolution.ground_state_probability - 0.5).abs() < 1e-12);
}

#[test]
fn slower_evolution_stays_nearer_the_ground_state() {
    let model = random_model(4, 1.0, 3);
    let chance = |time, schedule| evolve(&model, time, schedule).ground_state_probability;
    let (fast, slow) = (chance(1.0, "0:1,1:0"), chance(300.0, "0:1,1:0"));
    assert!(fast < 0.4 && slow > 0.99, "{fast} {slow}");
    assert!(chance(300.0, "0:1,299:1,300:0") < 0.4, "a quench wastes the time before it");
}

#[test]
fn a_schedule_must_run_from_the_driver_to_the_problem() {
    for text in ["", "0:1", "0:0,20:1", "0:1,5:2,9:0", "0:1,5:0.5,5:0", "0:1,inf:0", "0:1,nan:0"] {
        assert!(text.parse::<AnnealSchedule>().is_err(), "{text}");
    }
}
