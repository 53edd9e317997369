//! Weights, the λ path, probabilities, sparse tables and the page of `train`.

use std::fs;

use serde_json::Value;

use crate::common::{Scratch, failure, json, report, run, text};

const CANCER: [&str; 4] = ["train", "fixtures/breast_cancer.csv", "--target", "diagnosis"];

fn train(table: &str, flags: &[&str]) -> Value {
    json(&[&["train", table, "--target", "y"], flags].concat())
}

fn case(name: &str) -> String {
    format!("fixtures/training/{name}.csv")
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((number(found) - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// Forty rows of two overlapping classes, each with a weight from 0 to 3.
fn rows() -> impl Iterator<Item = (String, usize)> {
    (0..40).map(|row: usize| {
        let (class, noise) = (row % 2, |step: usize| (row * step % 17) as f64 / 4.0);
        (format!("{},{},{},{class}", class as f64 + noise(5), noise(3), noise(7)), row / 3 % 4)
    })
}

fn weighted_table(scratch: &Scratch, weight: impl Fn(usize) -> String) -> String {
    let lines = rows().map(|(cells, copies)| format!("{cells},{}\n", weight(copies)));
    scratch.file("weighted.csv", format!("a,b,c,y,w\n{}", lines.collect::<String>()))
}

#[test]
fn a_rare_class_gets_a_model() {
    let result = train(&case("rare_class"), &["--lambda", "0.05"]);
    assert_near(&result["objective"], 0.0803, 1e-3);
    assert_eq!(result["train_accuracy"], 1.0);
}

#[test]
fn one_huge_cell_does_not_spoil_the_exact_solver() {
    let result = train(
        &case("exact_outlier"),
        &["--solver", "exact", "--no-standardize", "--lambda", "0.05"],
    );
    assert_near(&result["objective"], 0.061788, 1e-6);
    assert_eq!(result["converged"], true);
}

#[test]
fn with_nothing_to_sample_every_solver_gives_the_zero_model() {
    for solver in ["corrective", "exact", "saddle", "paper"] {
        let result = train(&case("constant_features"), &["--no-intercept", "--solver", solver]);
        assert!(result["objective"] == 1.0 && result["features_used"] == 0, "{result}");
    }
}

#[test]
fn a_row_of_weight_three_equals_three_rows_in_any_order() {
    let scratch = Scratch::new();
    let weighted = weighted_table(&scratch, |copies| copies.to_string());
    let mut lines: Vec<_> = rows().flat_map(|(cells, copies)| vec![cells; copies]).collect();
    lines.reverse();
    let repeated = scratch.file("repeated.csv", format!("a,b,c,y\n{}\n", lines.join("\n")));
    for solver in ["corrective", "exact"] {
        let once = train(&weighted, &["--weight", "w", "--solver", solver]);
        let often = train(&repeated, &["--solver", solver]);
        for key in ["/objective", "/weights/a", "/intercept", "/train_accuracy"] {
            assert_near(once.pointer(key).unwrap(), number(often.pointer(key).unwrap()), 1e-9);
        }
        assert_eq!(once["cost"], often["cost"]);
    }
}

#[test]
fn class_weights_equal_the_same_row_weights() {
    let scratch = Scratch::new();
    let lines = rows().map(|(cells, _)| {
        let weight = if cells.ends_with('1') { 3 } else { 1 };
        format!("{cells},{weight}\n")
    });
    let table = scratch.file("table.csv", format!("a,b,c,y,w\n{}", lines.collect::<String>()));
    let by_row = train(&table, &["--solver", "exact", "--weight", "w", "--lambda", "0.05"]);
    let plain = ["--solver", "exact", "--ignore", "w", "--lambda", "0.05"];
    let by_class = train(&table, &[&plain[..], &["--class-weight", "1=3"]].concat());
    assert_near(&by_class["objective"], number(&by_row["objective"]), 1e-9);
    assert!(number(&by_class["objective"]) < number(&train(&table, &plain)["objective"]) - 0.01);
}

#[test]
fn weights_that_mean_nothing_are_refused() {
    let scratch = Scratch::new();
    let refusal = |weight: fn(usize) -> String, flags: &[&str]| {
        let table = weighted_table(&scratch, weight);
        scratch
            .hide(&failure(&[&["train", &table, "--target", "y", "--weight", "w"], flags].concat()))
    };
    insta::assert_snapshot!(
        [
            refusal(|copies| (copies as i32 - 1).to_string(), &[]),
            refusal(|_| "0".into(), &[]),
            refusal(|copies| if copies == 2 { String::new() } else { "1".into() }, &[]),
            refusal(|_| "1".into(), &["--class-weight", "1=0"]),
            refusal(|_| "1".into(), &["--class-weight", "yes=2"]),
        ]
        .concat()
    );
}

#[test]
fn lambda_auto_takes_the_largest_of_the_best_on_its_path() {
    let result = json(&[&CANCER[..], &["--lambda", "auto", "--solver", "exact"]].concat());
    let path = result["path"].as_array().unwrap();
    let best = path.iter().map(|point| number(&point["accuracy"])).fold(0.0, f64::max);
    let first = path.iter().find(|point| number(&point["accuracy"]) == best).unwrap();
    assert!(best > 0.96 && first["lambda"] == result["lambda"], "{result}");
    let lambda = result["lambda"].to_string();
    let fixed = json(&[&CANCER[..], &["--lambda", &lambda, "--solver", "exact"]].concat());
    assert_near(&fixed["objective"], number(&result["objective"]), 1e-9);
}

#[test]
fn lambda_auto_goes_on_past_a_column_in_large_units_and_warns_when_nothing_predicts() {
    let scratch = Scratch::new();
    let table = |signal: usize| {
        let row = |row: usize| {
            let class = usize::from(row.is_multiple_of(3));
            format!("{},{},{},{class}\n", 50_000 + row * 7919 % 9000, class * signal, row / 3 % 2)
        };
        scratch
            .file("table.csv", "income,a,b,y\n".to_owned() + &(0..90).map(row).collect::<String>())
    };
    let flags = ["--lambda", "auto", "--solver", "exact", "--no-standardize"];
    assert_eq!(train(&table(1), &flags)["train_accuracy"], 1.0);
    let useless = run(&[&["train", &table(0), "--target", "y"], &flags[..]].concat());
    assert!(
        text(&useless.stderr).contains("always naming the commonest class, which scores 66.7%")
    );
}

#[test]
fn a_sparse_file_gives_the_dense_table_s_model() {
    let scratch = Scratch::new();
    let cell = |row: usize, column: usize| match (row * 7 + column * 3) % 5 {
        0 => 1 + row % 2 * column,
        _ => 0,
    };
    let (mut sparse, mut dense) = (String::new(), "y,1,2,3,4,5,6\n".to_owned());
    for row in 0..60 {
        let stored = (1..=6).filter(|&column| cell(row, column) > 0);
        let stored: String =
            stored.map(|column| format!(" {column}:{}", cell(row, column))).collect();
        let all: String = (1..=6).map(|column| format!(",{}", cell(row, column))).collect();
        sparse += &format!("{}{stored}\n", row % 2);
        dense += &format!("{}{all}\n", row % 2);
    }
    let expected = train(&scratch.file("dense.csv", dense), &["--solver", "exact"]);
    assert!(number(&expected["features_used"]) > 0.0);
    for solver in ["exact", "corrective"] {
        let found = json(&["train", &scratch.file("sparse.svm", &sparse), "--solver", solver]);
        assert_near(&found["objective"], number(&expected["objective"]), 1e-3);
    }
}

#[test]
fn the_page_says_how_it_was_made_and_leads_with_the_test_accuracy() {
    let scratch = Scratch::new();
    let page = scratch.path("page.html");
    let flags = ["--test-size", "0.2", "--seed", "7", "--max-iterations", "3", "--report", &page];
    report(&[&CANCER[..], &flags, &["--lambda", "0.05"]].concat());
    let html = fs::read_to_string(&page).unwrap();
    let (head, body) = html.split_once("<main>").unwrap();
    assert!(head.contains("<h1>Sparse SVM on breast_cancer.csv</h1>\n<p>Test accuracy "), "{head}");
    assert!(head.contains("commonest class, scores 6") && head.contains("The AUC is 0."), "{head}");
    assert!(body.contains("Confusion matrix and recall on the test rows"));
    let version = env!("CARGO_PKG_VERSION");
    let settings = format!("λ = 0.05, ε = 0.001, solver corrective, seed 7, qgibbs {version}.");
    assert!(head.contains(&settings) && body.contains("<td>not converged: "), "{head}");
}
