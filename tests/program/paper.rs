//! The `paper` solver, `solve` and `train --select`, as a user runs them.

use serde_json::Value;

use crate::common::{Scratch, failure, json, report, run, text};

const TOY: &str = "a,b,y\n2,1,p\n1,-1,p\n1.5,0.5,p\n-1,0.5,n\n-2,-1,n\n0.5,1,n\n";
const DIET: &str = "fixtures/paper/diet.mps";

fn number(object: &Value, key: &str) -> f64 {
    object[key].as_f64().unwrap()
}

fn train_toy(flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    json(&[&["train", &scratch.file("toy.csv", TOY), "--target", "y"], flags].concat())
}

#[test]
fn the_optimum_lies_between_the_bounds_under_both_engines() {
    let optimum = number(&train_toy(&["--solver", "exact"]), "objective");
    for (engine, epsilon) in [("emulated", "0.05"), ("gates", "0.2")] {
        let found = train_toy(&["--solver", "paper", "--engine", engine, "--epsilon", epsilon]);
        assert!(found["converged"] == true && found["engine"] == engine);
        assert!(number(&found, "lower_bound") <= optimum + 1e-9);
        assert!(number(&found, "objective") >= optimum - 1e-9);
        assert!(number(&found, "guaranteed_iterations") > 10.0 * number(&found, "iterations"));
        assert!(number(&found["cost"], "circuit_runs") >= 2.0 * number(&found, "iterations"));
    }
}

#[test]
fn a_radius_that_is_too_small_is_named() {
    let output = run(&["solve", DIET, "--radius", "0.5", "--engine", "emulated"]);
    assert!(output.status.success() && text(&output.stdout).contains("NOT converged"));
    assert!(text(&output.stderr).contains("within --radius"));
}

#[test]
fn a_program_is_solved_within_epsilon_and_polished_exactly() {
    // 4/3 of beans and 1/3 of oats meet both needs exactly.
    let optimum = 0.6 * 4.0 / 3.0 + 0.5 / 3.0;
    let found = json(&["solve", DIET, "--engine", "emulated"]);
    assert_eq!(found["status"], "optimal");
    assert!((number(&found, "objective") - optimum).abs() <= 0.05);
    assert!(number(&found, "lower_bound") <= optimum + 1e-9);
    assert!(number(&found, "upper_bound") >= optimum - 1e-9);
    let [beans, oats, eggs] =
        ["beans", "oats", "eggs"].map(|food| number(&found["solution"], food));
    let shortfall = (3.0 - 2.0 * beans - oats - 3.0 * eggs).max(2.0 - beans - 2.0 * oats).max(0.0);
    assert!((number(&found, "max_violation") - shortfall).abs() < 1e-9);
    for flags in [&["--polish", "--engine", "emulated"][..], &["--solver", "exact"]] {
        let found = json(&[&["solve", DIET], flags].concat());
        assert!((number(&found, "objective") - optimum).abs() < 1e-6, "{flags:?}");
    }
}

#[test]
fn programs_without_an_optimum_say_which_kind_they_are() {
    let scratch = Scratch::new();
    for (row, limit, status) in [("L", -1, "infeasible"), ("G", 1, "unbounded")] {
        let mps = format!(
            "NAME\nROWS\n N cost\n {row} c\nCOLUMNS\n x cost -1 c 1\nRHS\n r c {limit}\nENDATA\n"
        );
        let path = scratch.file("lp.mps", mps);
        let found = json(&["solve", &path]);
        assert!(found["status"] == status && found["objective"].is_null());
        assert!(report(&["solve", &path]).contains(status));
    }
}

#[test]
fn the_row_player_maximizes() {
    let scratch = Scratch::new();
    // The value is 1/7; with a minimizing row player the third row would make it −5.
    let path = scratch.file("game.csv", ",left,right\nup,3,-1\ndown,-2,1\nbad,-5,-5\n");
    for flags in [["--engine", "gates"], ["--engine", "emulated"], ["--solver", "exact"]] {
        let found = json(&[&["solve", &path, "--epsilon", "0.2"][..], &flags].concat());
        assert!((number(&found, "value") - 1.0 / 7.0).abs() <= 0.1, "{flags:?}");
        assert!((number(&found["row_strategy"], "up") - 3.0 / 7.0).abs() < 0.1, "{flags:?}");
    }
}

#[test]
fn wrong_options_name_their_flag() {
    assert!(failure(&["solve", DIET, "--solver", "saddle"]).contains("--solver paper"));
    assert!(failure(&["solve", DIET, "--radius", "-1"]).contains("--radius must"));
    assert!(failure(&["solve", "Cargo.toml"]).contains("--kind"));
    let iris = ["train", "fixtures/iris.csv", "--target", "species"];
    assert!(failure(&[&iris[..], &["--radius", "4"]].concat()).contains("--solver paper"));
}

#[test]
fn selected_features_save_gates_and_predict_from_the_whole_table() {
    let (scratch, table) = (Scratch::new(), "fixtures/breast_cancer.csv");
    let model = scratch.path("model.json");
    let train = ["train", table, "--target", "diagnosis", "--engine", "emulated"];
    let found = json(&[&train[..], &["--select", "3", "--model", &model]].concat());
    let (selection, whole) = (&found["selection"], json(&train));
    let chosen = selection["features"].as_array().unwrap();
    assert_eq!(chosen.len(), 3);
    let weights = found["weights"].as_object().unwrap();
    assert!(weights.keys().all(|name| chosen.contains(&name.as_str().into())));
    let [narrow, whole] = [&found, &whole].map(|run| number(&run["cost"], "two_qubit_gates"));
    assert_eq!(number(&selection["all_features"], "two_qubit_gates_saved"), whole - narrow);
    assert!(narrow < whole);
    let predictions = scratch.path("predictions.csv");
    report(&["predict", &model, table, "-o", &predictions]);
    assert_eq!(std::fs::read_to_string(predictions).unwrap().lines().count(), 570);
}
