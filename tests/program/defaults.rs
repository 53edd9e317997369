//! What `train` gives with no option set, what it holds out, and how it ends.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::common::{Scratch, failure, json, report, run, text};

const TOY: [&str; 4] = ["train", "fixtures/toy.csv", "--target", "y"];

/// Uniform noise, in which a row of class c has `shift` added to feature c.
fn table(scratch: &Scratch, classes: &[usize], features: usize, shift: f64, seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut lines: String = (0..features).map(|feature| format!("x{feature},")).collect();
    lines += "y\n";
    for &class in classes {
        for feature in 0..features {
            lines += &format!("{:.4},", rng.random::<f64>() + shift * f64::from(feature == class));
        }
        lines += &format!("c{class}\n");
    }
    scratch.file("table.csv", lines)
}

fn in_turn(rows: usize, classes: usize) -> Vec<usize> {
    (0..rows).map(|row| row % classes).collect()
}

fn exact<'a>(table: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [&["train", table, "--target", "y", "--solver", "exact"], flags].concat()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_default_lambda_is_a_share_of_each_class_s_largest_score() {
    // x is 1 in class a alone, whose share is 1/5: its means differ by 1/0.4 deviations.
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", "x,y\n".to_owned() + &"1,a\n0,b\n0,b\n0,c\n0,c\n".repeat(4));
    let expected = [0.2 / 0.4, 0.4 * (1.0 / 3.0) / 0.4, 0.4 * (1.0 / 3.0) / 0.4];
    let result = json(&exact(&table, &[]));
    for (fit, score) in result["fits"].as_array().unwrap().iter().zip(expected) {
        assert!((number(&fit["lambda"]) - 0.08 * score).abs() < 5e-4, "{fit}");
    }
}

#[test]
fn every_one_of_many_classes_is_predicted_and_a_missed_one_is_warned_of() {
    let scratch = Scratch::new();
    let table = table(&scratch, &in_turn(200, 20), 20, 1.0, 0);
    let output = run(&exact(&table, &["--json"]));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(result["recall"].as_object().unwrap().values().all(|recall| number(recall) > 0.5));
    assert!(output.stderr.is_empty() && result["baseline_accuracy"] == 0.05);
    assert!(text(&run(&exact(&table, &["--lambda", "0.5"])).stderr).contains("never predicted"));
}

#[test]
fn a_very_rare_class_is_not_lost_within_the_default_gap() {
    let scratch = Scratch::new();
    let classes: Vec<usize> = (0..5000).map(|row| usize::from(row < 2)).collect();
    let table = table(&scratch, &classes, 2, 40.0, 0);
    let result = json(&["train", &table, "--target", "y", "--sampler", "direct"]);
    assert!(result["recall"]["c1"] == 1.0 && number(&result["epsilon"]) < 1e-5, "{result}");
}

#[test]
fn on_noise_the_selection_leaks_into_no_held_out_figure() {
    const SEEDS: u64 = 6;
    let scratch = Scratch::new();
    let model = scratch.path("model.json");
    let (mut path, mut confidence) = (0.0, 0.0);
    for seed in 0..SEEDS {
        let table = table(&scratch, &in_turn(60, 2), 150, 0.0, seed);
        let points = json(&exact(&table, &["--select", "4", "--lambda", "auto"]))["path"].take();
        path += number(&points.as_array().unwrap().last().unwrap()["accuracy"]) / SEEDS as f64;
        report(&exact(&table, &["--select", "4", "--probability", "--model", &model]));
        let predicted = report(&["predict", &model, &table]);
        let chances = predicted.lines().skip(1).map(|line| line.rsplit(',').next().unwrap());
        let distances = chances.map(|chance| (chance.parse::<f64>().unwrap() - 0.5).abs());
        confidence += distances.sum::<f64>() / 60.0 / SEEDS as f64;
    }
    assert!(path < 0.58 && confidence < 0.1, "{path} {confidence}");
}

#[test]
fn without_class_weights_the_predicted_class_is_the_likeliest() {
    let scratch = Scratch::new();
    let classes: Vec<usize> = (0..90).map(|row| usize::from(row % 3 == 0)).collect();
    let (table, model) = (table(&scratch, &classes, 3, 0.25, 1), scratch.path("model.json"));
    let result = json(&exact(&table, &["--probability", "--model", &model]));
    let predicted = report(&["predict", &model, &table]);
    let mut right = 0;
    for (line, class) in predicted.lines().skip(1).zip(classes) {
        let is_second = line.rsplit(',').next().unwrap().parse::<f64>().unwrap() > 0.5;
        assert_eq!(line.starts_with("c1"), is_second, "{line}");
        right += u32::from(usize::from(is_second) == class);
    }
    assert!((number(&result["train_accuracy"]) - f64::from(right) / 90.0).abs() < 1e-12);
}

#[test]
fn a_run_that_ends_short_exits_with_3_unless_the_user_set_the_limit() {
    let scratch = Scratch::new();
    let table = table(&scratch, &in_turn(80, 2), 200, 0.3, 0);
    let limited = run(&exact(&table, &["--max-iterations", "1", "--json"]));
    let result: Value = serde_json::from_slice(&limited.stdout).unwrap();
    assert!(limited.status.success() && result["converged"] == false && result["iterations"] == 1);
    let rounded = run(&exact(&table, &["--epsilon", "1e-300"]));
    assert!(rounded.status.code() == Some(3) && text(&rounded.stderr).contains("rounding"));
}

#[test]
fn a_flag_that_would_have_no_effect_is_refused() {
    let exact: [&[&str]; 8] = [
        &["--engine", "gates"],
        &["--sampler", "direct"],
        &["--tolerance", "0.1"],
        &["--max-qubits", "30"],
        &["--no-optimize"],
        &["--device", "line:3"],
        &["--format", "qasm2"],
        &["--dynamic"],
    ];
    let solve = ["solve", "fixtures/paper/diet.mps"];
    let mut cases: Vec<Vec<&str>> = Vec::new();
    for command in [&TOY[..], &solve] {
        cases.extend(exact.map(|flags| [command, &["--solver", "exact"], flags].concat()));
    }
    let noisy = ["--engine", "noisy", "--device", "quantinuum-h2"];
    cases.extend([
        [&TOY[..], &["--format", "qasm2"]].concat(),
        [&TOY[..], &["--sampler", "direct", "--tolerance", "0.1"]].concat(),
        [&TOY[..], &noisy, &["--tolerance", "0.1"]].concat(),
        [&TOY[..], &noisy, &["--dynamic"]].concat(),
        [&TOY[..], &["--group", "a"]].concat(),
        [&TOY[..], &["--split-by", "a"]].concat(),
        [&solve[..], &["--solver", "exact", "--max-iterations", "5"]].concat(),
        [&solve[..], &["--row-names"]].concat(),
        [&solve[..], &["--sheet", "one"]].concat(),
    ]);
    for arguments in cases {
        let flag = arguments.iter().rfind(|word| word.starts_with("--")).unwrap();
        assert!(failure(&arguments).contains(flag), "{arguments:?}");
    }
}
