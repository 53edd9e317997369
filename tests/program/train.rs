//! `train` as a user runs it.

use serde_json::Value;

use crate::common::{Scratch, failure, json, report, run, text};

const CANCER: [&str; 4] = ["train", "fixtures/breast_cancer.csv", "--target", "diagnosis"];
const TOY: [&str; 4] = ["train", "fixtures/toy.csv", "--target", "y"];

fn with(command: [&str; 4], flags: &[&str]) -> Value {
    json(&[&command, flags].concat())
}

fn number(result: &Value, pointer: &str) -> f64 {
    result
        .pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("{pointer} in {result}"))
}

#[test]
fn saddle_simulates_every_circuit_and_brackets_the_optimum() {
    let [game, exact] =
        ["saddle", "exact"].map(|solver| with(CANCER, &["--solver", solver, "--lambda", "0.05"]));
    assert_eq!((&game["engine"], &game["converged"]), (&"gates".into(), &true.into()));
    let (lower, upper) = (number(&game, "/lower_bound"), number(&game, "/objective"));
    assert!(upper - lower <= 0.05 && (lower..=upper).contains(&number(&exact, "/objective")));
    let parts =
        game["cost"]["by_part"].as_object().unwrap().values().map(|part| part.as_u64().unwrap());
    assert!(parts.clone().all(|part| part > 0));
    assert_eq!(parts.sum::<u64>(), game["cost"]["two_qubit_gates"]);
    assert_eq!(game["cost"]["two_qubit_gates"], 931_468_333);
    assert_eq!(exact["cost"]["two_qubit_gates"], 0);
    let features = |result: &Value| result["weights"].as_object().unwrap().len();
    assert!(features(&game) <= features(&exact) + 2);
}

#[test]
fn test_accuracy_is_within_two_points_of_the_exact_solvers() {
    for seed in ["0", "1", "2"] {
        let accuracy = |flags: &[&str]| {
            number(
                &with(CANCER, &[flags, &["--test-size", "0.3", "--seed", seed]].concat()),
                "/test_accuracy",
            )
        };
        let (game, exact) = (accuracy(&["--engine", "emulated"]), accuracy(&["--solver", "exact"]));
        assert!((game - exact).abs() <= 0.02, "seed {seed}: {game} and {exact}");
    }
}

#[test]
fn polishing_reaches_the_optimum() {
    let polished = with(CANCER, &["--solver", "saddle", "--engine", "emulated", "--polish"]);
    let exact = with(CANCER, &["--solver", "exact"]);
    assert!((number(&polished, "/objective") - number(&exact, "/objective")).abs() < 1e-4);
}

#[test]
fn the_engines_agree_in_gates_and_in_results_over_many_seeds() {
    let runs = |engine: &str| -> Vec<Value> {
        let flags = ["--engine", engine, "--epsilon", "1e-9", "--max-iterations", "24"];
        (0..48)
            .map(|seed| {
                with(
                    TOY,
                    &[&flags[..], &["--solver", "saddle", "--seed", &seed.to_string()]].concat(),
                )
            })
            .collect()
    };
    let (gates, emulated) = (runs("gates"), runs("emulated"));
    for key in [
        "/cost/two_qubit_gates",
        "/cost/circuit_runs",
        "/cost/oracle_queries",
        "/objective",
        "/lower_bound",
    ] {
        let [(first, first_error), (second, second_error)] = [&gates, &emulated].map(|runs| {
            // Gate totals have a long tail, so their logarithms are compared.
            let values = runs.iter().map(|run| number(run, key).ln());
            let mean = values.clone().sum::<f64>() / 48.0;
            (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / 48.0)
        });
        let error = first_error.hypot(second_error);
        assert!(
            (first - second).abs() < 3.5 * error && error < 0.12,
            "{key}: {first} {second} ± {error}"
        );
    }
}

#[test]
fn the_seed_fixes_the_result_whatever_the_threads() {
    let trained = |flags: &[&str]| with(TOY, flags);
    assert_eq!(trained(&["--threads", "1"]), trained(&["--threads", "3"]));
    assert_ne!(trained(&[]), trained(&["--seed", "1"]));
}

#[test]
fn three_classes_train_one_against_the_rest_and_predict() {
    let scratch = Scratch::new();
    let model = scratch.path("model.json");
    let result = with(
        ["train", "fixtures/iris.csv", "--target", "species"],
        &["--engine", "emulated", "--model", &model],
    );
    assert_eq!(result["fits"].as_array().unwrap().len(), 3);
    let (predicted, table) = (
        report(&["predict", &model, "fixtures/iris.csv"]),
        include_str!("../../fixtures/iris.csv"),
    );
    let right =
        predicted.lines().zip(table.lines()).filter(|(guess, row)| row.ends_with(guess)).count();
    assert!(right >= 105 && right as f64 / 150.0 == number(&result, "/train_accuracy"), "{right}");
}

#[test]
fn a_run_out_of_iterations_keeps_its_best_model() {
    let output = run(&[&CANCER[..], &["--max-iterations", "5", "--json"]].concat());
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && text(&output.stderr).contains("not converged"));
    assert_eq!((&result["converged"], &result["iterations"]), (&false.into(), &5.into()));
    assert!(number(&result, "/objective") < 0.6);
}

#[cfg(unix)]
#[test]
fn ctrl_c_returns_the_best_model_so_far_and_replaces_no_other() {
    use std::process::{Command, Stdio};

    let scratch = Scratch::new();
    let (new, old) = (scratch.path("new.json"), scratch.file("old.json", "kept"));
    let flags =
        ["--solver", "saddle", "--epsilon", "1e-9", "--engine", "gates", "--sampler", "direct"];
    let children = [&new, &old].map(|model| {
        let arguments = [&CANCER[..], &flags, &["--json", "--model", model]].concat();
        let mut command = crate::common::command(&arguments);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    std::thread::sleep(std::time::Duration::from_secs(2));
    for child in children {
        let kill = Command::new("kill").args(["-INT", &child.id().to_string()]).status();
        assert!(kill.unwrap().success());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.code() == Some(130) && text(&output.stderr).contains("interrupted"));
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["converged"], false);
    }
    let predicted = run(&["predict", &new, "fixtures/breast_cancer.csv"]);
    assert!(text(&predicted.stdout).contains("malignant"));
    assert!(text(&predicted.stderr).contains("converge"), "{}", text(&predicted.stderr));
    assert_eq!(std::fs::read_to_string(old).unwrap(), "kept");
}

#[test]
fn the_manifest_keeps_its_first_format_and_adds_up_to_the_bill() {
    let scratch = Scratch::new();
    let folder = scratch.path("new/run");
    with(TOY, &["--max-iterations", "9", "--emit-circuits", &folder]);
    // A second, shorter run replaces the first.
    let result = with(TOY, &["--max-iterations", "2", "--emit-circuits", &folder]);
    let manifest: Value =
        serde_json::from_slice(&std::fs::read(format!("{folder}/manifest.json")).unwrap()).unwrap();
    let entries = manifest["circuits"].as_array().unwrap();
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), entries.len() + 1);
    let recount = |entry: &Value| {
        let counted = json(&["count", &format!("{folder}/{}", entry["file"].as_str().unwrap())]);
        number(entry, "/runs") * number(&counted, "/cost/two_qubit_gates")
    };
    assert_eq!(entries.iter().map(recount).sum::<f64>(), number(&result, "/cost/two_qubit_gates"));

    let first: Value =
        serde_json::from_str(include_str!("../../fixtures/manifest_v1.json")).unwrap();
    assert_eq!(manifest["format_version"], first["format_version"]);
    assert!(
        first["circuits"][0].as_object().unwrap().keys().all(|key| entries[0].get(key).is_some())
    );
}

#[test]
fn huge_output_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    let flags =
        ["--solver", "saddle", "--epsilon", "0.001", "--emit-circuits", &scratch.path("run")];
    assert!(failure(&[&CANCER[..], &flags].concat()).contains("--max-iterations"));
    assert!(scratch.entries().is_empty());
}

#[test]
fn bad_input_is_named_and_touches_no_output() {
    let scratch = Scratch::new();
    let model = scratch.file("model.json", "kept");
    let table =
        |name, contents: &str| scratch.file(name, format!("a,b,y\n1,2,p\n{contents}\n5,1,p\n"));
    let good = table("good.csv", "3,4,q");
    let cases: [(String, &[&str]); _] = [
        (scratch.path("missing.csv"), &["--target", "y"]),
        ("fixtures/iris.csv".into(), &["--target", "speces"]),
        (table("one_class.csv", "3,4,p"), &["--target", "y"]),
        (table("ragged.csv", "3,q"), &["--target", "y"]),
        (table("infinite.csv", "3,inf,q"), &["--target", "y"]),
        (good.clone(), &["--target", "y", "--lambda", "0"]),
        (good.clone(), &["--target", "y", "--lambda", "-1"]),
        (good.clone(), &["--target", "y", "--epsilon", "nan"]),
        (good, &["--target", "y", "--solver", "saddle", "--max-qubits", "9"]),
    ];
    let messages =
        cases.map(|(data, flags)| failure(&[&["train", &data, "--model", &model], flags].concat()));
    assert_eq!(std::fs::read_to_string(&model).unwrap(), "kept");
    insta::assert_snapshot!(scratch.hide(&messages.concat()));
}

#[test]
fn every_report_of_the_direct_sampler_says_that_it_has_no_speed_up() {
    assert!(report(&[&TOY[..], &["--sampler", "direct"]].concat()).contains("no quantum speed-up"));
    assert!(
        report(&["compile", "gibbs", "circuits/gibbs.json", "--sampler", "direct"])
            .contains("no quantum speed-up")
    );
}

#[test]
fn no_output_replaces_a_file_that_is_not_its_own() {
    let scratch = Scratch::new();
    let contents = include_str!("../../fixtures/toy.csv");
    let (table, new) = (scratch.file("toy.csv", contents), scratch.path("new"));
    let manifest = scratch.file("manifest.json", "{}");
    let refusal = |flags: &[&str]| failure(&[&["train", &table, "--target", "y"], flags].concat());
    assert!(refusal(&["--model", &scratch.path("./toy.csv")]).contains("already reads or writes"));
    assert!(refusal(&["--model", &new, "--report", &new]).contains("already reads or writes"));
    assert!(refusal(&["--emit-circuits", &scratch.path("")]).contains("holds other files"));
    assert_eq!(
        [table, manifest].map(|path| std::fs::read_to_string(path).unwrap()),
        [contents, "{}"]
    );
}
