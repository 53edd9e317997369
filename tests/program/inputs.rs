//! Tables and programs as R, NumPy, pandas, Excel, Weka and PuLP write them.

use serde_json::{Value, json};

use crate::common::{Scratch, failure, json, report, run, text};

fn table(name: &str) -> String {
    format!("fixtures/tables/{name}")
}

fn warnings(arguments: &[&str]) -> String {
    text(&run(arguments).stderr)
}

/// The predictions for `data` of a model trained on `training`, each with its own flags.
fn predictions(training: &[&str], data: &[&str]) -> Value {
    let scratch = Scratch::new();
    let model = scratch.path("model.json");
    report(&[&["train", "--solver", "exact", "--model", &model], training].concat());
    json(&[&["predict", &model], data].concat())["predictions"].clone()
}

#[test]
fn every_row_gets_its_own_prediction() {
    let training = [&table("predict_train.csv"), "--target", "y"];
    let found = predictions(&training, &[&table("predict_missing_row.csv")]);
    assert_eq!((&found[0], &found[2], &found[3]), (&json!("hi"), &json!("lo"), &Value::Null));

    let training = [&table("one_column_train.csv"), "--target", "y"];
    let found = predictions(&training, &[&table("one_column_comma.csv"), "--decimal", "comma"]);
    assert_eq!(found, json!(["lo", "hi"]));

    let found = predictions(&[&table("train.svm")], &[&table("nolabel.svm")]);
    assert_eq!(found, json!(["+1", "-1"]));
}

#[test]
fn a_class_named_na_can_be_kept() {
    let train = ["train", &table("region_na.csv"), "--target", "region", "--solver", "exact"];
    assert!(warnings(&train).contains("--missing"));
    let kept = json(&[&train[..], &["--missing", ""]].concat());
    assert_eq!((&kept["rows"], &kept["classes"]), (&json!(40), &json!(["AS", "EU", "NA"])));
}

#[test]
fn a_model_remembers_the_words_that_mean_missing() {
    let scratch = Scratch::new();
    let training =
        scratch.file("train.csv", format!("region,y\n{}", "NA,a\nEU,b\nAS,b\n".repeat(4)));
    let data = scratch.file("new.csv", "region\nNA\nEU\n");
    assert_eq!(
        predictions(&[&training, "--target", "y", "--missing", ""], &[&data]),
        json!(["a", "b"])
    );
}

#[test]
fn merged_cells_count_for_each_of_their_rows() {
    let trained =
        json(&["train", &table("merged_labels.xlsx"), "--target", "group", "--solver", "exact"]);
    assert_eq!(trained["rows"], 40);
}

#[test]
fn other_programs_tables_give_the_planted_feature() {
    for name in [
        "r_write_table.txt",
        "savetxt_space.txt",
        "savetxt_nan.csv",
        "weka_quotes.csv",
        "weka.arff",
    ] {
        let selected = json(&["select", &table(name), "--target", "y", "-k", "1"]);
        assert_eq!(selected["features"], json!(["x"]), "{name}");
    }
    assert!(
        warnings(&["select", &table("savetxt_nan.csv"), "--target", "y", "-k", "1"])
            .contains("'z' (2 rows)")
    );
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    let select = ["select", &table("excel_cp1252.csv"), "--target", "Urteil", "-k", "1"];
    let with = |label| [&select[..], &["--encoding", label]].concat();
    assert_eq!(json(&with("windows-1252"))["features"], json!(["Größe"]));
    insta::assert_snapshot!([failure(&select), failure(&with("klingon"))].concat(), @r"
    error: fixtures/tables/excel_cp1252.csv is not UTF-8 text
      help: name the file's encoding with --encoding, such as windows-1252 or shift_jis
    error: there is no encoding called 'klingon'
      help: name the file's encoding with --encoding, such as windows-1252 or shift_jis
    ");
}

fn assert_solved(arguments: &[&str], key: &str, expected: f64) {
    let found = json(&[&["solve", "--solver", "exact"], arguments].concat())[key].as_f64().unwrap();
    assert!((found - expected).abs() < 1e-9, "{arguments:?}: {found}");
}

#[test]
fn a_numbered_header_above_payoffs_is_pointed_out() {
    let game = "fixtures/programs/game_pandas_header.csv";
    assert!(warnings(&["solve", game, "--solver", "exact"]).contains("--header-row 1"));
    assert_solved(&[game, "--header-row", "1"], "value", 1.0 / 7.0);
}

#[test]
fn the_sense_can_be_set() {
    let program = "fixtures/programs/pulp_max.mps";
    assert!(warnings(&["solve", program, "--solver", "exact"]).contains("--sense max"));
    assert_solved(&[program, "--sense", "max"], "objective", 10.5);
    // The first row is the cheaper one whatever the column, and the second pays more.
    let scratch = Scratch::new();
    let game = scratch.file("game.csv", "1,2\n3,4\n");
    assert_solved(&[&game], "value", 3.0);
    assert_solved(&[&game, "--sense", "min"], "value", 2.0);
}

#[test]
fn a_dollar_sign_starts_a_name_or_a_comment() {
    let program = "fixtures/programs/dollar_row.mps";
    assert_solved(&[program], "objective", -2.0);
    let scratch = Scratch::new();
    let source = std::fs::read_to_string(crate::common::in_repository(program)).unwrap();
    let changed =
        source.replace(" x ", " $x ").replace("ENDATA", "BOUNDS\n UP b $x 1.5 $ at most\nENDATA");
    assert_solved(&[&scratch.file("bound.mps", changed)], "objective", -1.5);
}
