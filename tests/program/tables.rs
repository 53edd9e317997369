//! `svm`, `predict` and `generate` on files, as a user runs them.

use std::fs::{self, File};

use crate::common::{Scratch, command, failure, json, report, run, text};

const STAFF: &str = "fixtures/tables/staff.csv";
const LINEAR: [&str; 4] = ["--target", "stays", "--kernel", "linear"];

fn staff() -> String {
    fs::read_to_string(format!("{}/{STAFF}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn workbooks_marks_and_standard_input_give_the_clean_result() {
    let scratch = Scratch::new();
    let fit = |path: &str| report(&[&["svm", path, "--json"], &LINEAR[..]].concat());
    let utf16: Vec<u8> =
        format!("\u{feff}{}", staff()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = fit(STAFF);
    assert_eq!(fit("fixtures/tables/staff.xlsx"), clean);
    assert_eq!(fit(&scratch.file("marked.csv", format!("\u{feff}{}", staff()))), clean);
    assert_eq!(fit(&scratch.file("wide.txt", utf16)), clean);
    let input = File::open(scratch.file("piped", staff())).unwrap();
    let piped = command(&["svm", "-", "--json"]).args(LINEAR).stdin(input).output().unwrap();
    assert_eq!(text(&piped.stdout), clean);
}

#[test]
fn models_of_version_1_still_predict() {
    for name in ["linear", "pairs", "kernel"] {
        let model = format!("fixtures/tables/model_v1_{name}.json");
        assert_eq!(report(&["predict", &model, STAFF]), "prediction\nno\nyes\nno\nyes\nyes\nno\n");
    }
}

#[test]
fn newer_damaged_and_foreign_models_are_refused() {
    let scratch = Scratch::new();
    let model = scratch.path("model.json");
    report(&["svm", STAFF, "--target", "stays", "--model", &model]);
    let saved = fs::read_to_string(&model).unwrap();
    for (contents, cause) in [
        (saved.replace("\"version\":3", "\"version\":4"), "format version 4, which is newer"),
        (saved.replace("\"features\":[[0,", "\"features\":[[99,"), "damaged"),
        (saved.replace("\"means\":[", "\"means\":[0,"), "damaged"),
        (staff(), "not a qgibbs model"),
    ] {
        assert!(failure(&["predict", &scratch.file("bad.json", contents), STAFF]).contains(cause));
    }
}

#[test]
fn a_failure_names_its_cause_and_touches_no_output() {
    let scratch = Scratch::new();
    let output = scratch.file("output", "old");
    let model = "fixtures/tables/model_v1_kernel.json";
    let renamed = scratch.file("renamed.csv", staff().replace("town", "home town"));
    let cancer = "fixtures/breast_cancer.csv";
    let messages = [
        &["svm", "absent.csv", "--target", "stays", "--model", &output][..],
        &["svm", STAFF, "--target", "stay", "--model", &output],
        &["svm", STAFF, "--target", "stays", "--c", "-1", "--model", &output],
        &["svm", STAFF, "--target", "stays", "--kind", "nu-svr", "--model", &output],
        &["svm", cancer, "--target", "diagnosis", "--bits", "8", "--qubo", &output],
        &["predict", model, &renamed, "-o", &output],
        &["generate", "xor", "--rows", "6", "-o", &output],
        &["generate", "paired", "--rows", "1000000", "--features", "1000", "-o", &output],
    ]
    .map(|arguments| {
        let message = scratch.hide(&failure(arguments));
        message[message.find("error:").unwrap()..].to_owned()
    });
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");
    assert_eq!(scratch.entries().len(), 2);
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn labels_with_formulas_and_quotes_stay_text() {
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", "x,y\n0,=SUM(A1)\n9,\"a \"\"b\"\"\n<c>\"\n");
    let model = scratch.path("model.json");
    report(&["svm", &table, "--target", "y", "--model", &model]);
    assert_eq!(
        report(&["predict", &model, &table]),
        "prediction\n'=SUM(A1)\n\"a \"\"b\"\"\n<c>\"\n"
    );
    assert_eq!(json(&["predict", &model, &table])["predictions"][0], "=SUM(A1)");
}

#[test]
fn an_unseen_category_gets_a_warning() {
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", staff().replace("Oslo", "Rome"));
    let output = run(&["predict", "fixtures/tables/model_v1_linear.json", &table]);
    assert!(output.status.success() && text(&output.stderr).contains("first in row 5: 'Rome'"));
}

#[test]
fn a_thin_hard_margin_is_found() {
    let arguments = ["--target", "diagnosis", "--kind", "hard-margin", "--kernel", "linear"];
    let fitted = json(&[&["svm", "fixtures/breast_cancer.csv"], &arguments[..]].concat());
    assert_eq!(fitted["train_accuracy"], 1.0);
    let iris =
        failure(&[&["svm", "fixtures/iris.csv", "--target", "species"], &arguments[2..]].concat());
    assert!(iris.contains("'versicolor' and 'virginica' cannot be separated"));
}

#[test]
fn exported_samples_decode_into_a_model_as_good_as_the_exact_one() {
    let scratch = Scratch::new();
    let (qubo, samples) = (scratch.path("qubo.json"), scratch.path("samples.json"));
    let accuracy = |more: &[&str]| {
        let forty_rows =
            ["svm", "fixtures/breast_cancer.csv", "--target", "diagnosis", "--test-size", "0.93"];
        json(&[&forty_rows[..], more].concat())["test_accuracy"].as_f64().unwrap()
    };
    let exact = accuracy(&[]);
    assert!((accuracy(&["--qubo", &qubo]) - exact).abs() <= 0.05);
    report(&["anneal", &qubo, "--sampler", "sa", "-o", &samples]);
    assert!((accuracy(&["--samples", &samples]) - exact).abs() <= 0.05);
    let is_refused = |seed| {
        let table =
            ["svm", "fixtures/breast_cancer.csv", "--target", "diagnosis", "--test-size", "0.93"];
        let run =
            crate::common::run(&[&table[..], &["--samples", &samples, "--seed", seed]].concat());
        crate::common::text(&run.stderr).contains("energ") && !run.status.success()
    };
    assert_eq!([is_refused("0"), is_refused("1")], [false, true]);
    assert!(
        failure(&["svm", STAFF, "--target", "stays", "--samples", &samples])
            .contains("the samples have 120 variables")
    );
}

#[test]
fn the_seed_fixes_a_generated_table() {
    assert_eq!(report(&["generate", "xor"]), "x1,x2,y\n1,1,1\n1,-1,-1\n-1,-1,1\n-1,1,-1\n");
    let table = |seed| report(&["generate", "subgaussian", "--features", "8", "--seed", seed]);
    assert_eq!(table("1"), table("1"));
    assert_ne!(table("1"), table("2"));
}

#[test]
fn a_model_of_version_3_reads_as_it_was_trained_and_needs_only_its_columns() {
    let scratch = Scratch::new();
    let table = scratch.file("new.tsv", "lot\tmass\n007\t1,120\n008\t5,480\n");
    let output = run(&["predict", "fixtures/tables/model_v3_linear.json", &table, "--id", "lot"]);
    let rows: Vec<String> = text(&output.stdout).lines().map(|line| line[..9].into()).collect();
    assert_eq!(rows, ["lot,predi", "007,small", "008,large"]);
    assert_eq!(text(&output.stderr), "");
}

#[test]
fn predict_follows_the_probabilities_and_tells_of_a_poor_model() {
    let scratch = Scratch::new();
    let saved =
        fs::read_to_string(crate::common::in_repository("fixtures/tables/model_v3_linear.json"));
    let mut model: serde_json::Value = serde_json::from_str(&saved.unwrap()).unwrap();
    let table = scratch.file("new.csv", "mass\n0.5\n9\n");
    let predict = |model: &serde_json::Value| {
        run(&["predict", &scratch.file("m.json", model.to_string()), &table])
    };
    model["calibration"]["offsets"][0] = 1000.into();
    model["converged"] = false.into();
    let output = predict(&model);
    assert!(text(&output.stdout).ends_with("\nlarge,1,0\nlarge,1,0\n"));
    assert!(text(&output.stderr).contains("stopped before it converged"));
    model["predictor"]["linear"][0]["weights"][0][1] = 1e308.into();
    assert!(text(&predict(&model).stderr).contains("error: the model's score overflows"));
}

#[test]
fn control_characters_reach_a_file_but_no_report() {
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", "x\x07,y\n1,a\x1b[2J\n2,a\x1b[2J\n,b\u{9b}\n4,b\u{9b}\n");
    let model = scratch.path("model.json");
    let svm = ["svm", &table, "--target", "y", "--kernel", "linear", "--model", &model];
    for arguments in
        [&svm[..], &[&svm[..], &["--json"]].concat(), &["svm", &table, "--target", "\x1b"]]
    {
        let output = run(arguments);
        let printed = text(&output.stdout) + &text(&output.stderr);
        assert!(
            printed.contains("\\u001b") && !printed.contains(['\x1b', '\x07', '\u{9b}']),
            "{printed}"
        );
    }
    assert!(report(&["predict", &model, &table]).contains("a\x1b[2J"));
}

#[test]
fn a_gzipped_table_is_read_whole_or_refused() {
    use std::io::Write;
    let scratch = Scratch::new();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(staff().as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    let fit = |path: &str| report(&[&["svm", path, "--json"], &LINEAR[..]].concat());
    assert_eq!(fit(&scratch.file("t.csv.gz", &packed)), fit(STAFF));
    let cut = scratch.file("cut.csv.gz", &packed[..packed.len() - 9]);
    assert!(failure(&["svm", &cut, "--target", "stays"]).contains("gzip file is damaged"));
}
