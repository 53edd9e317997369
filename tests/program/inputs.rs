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

/// Trains on `training`, and checks the predictions for each of the `tables`; `?` is any answer.
fn assert_predicted(training: &str, flags: &[&str], tables: &[(&str, &str)]) {
    let scratch = Scratch::new();
    let (data, model) = (scratch.file("train", training), scratch.path("model.json"));
    report(&[&["train", &data, "--solver", "exact", "--model", &model], flags].concat());
    for (table, expected) in tables {
        let found = report(&["predict", &model, &scratch.file("new", table)]);
        let (found, expected): (Vec<_>, Vec<_>) =
            (found.lines().skip(1).collect(), expected.split(' ').collect());
        let agree = found
            .iter()
            .zip(&expected)
            .all(|(found, expected)| *expected == "?" || found == expected);
        assert!(agree && found.len() == expected.len(), "{found:?} for\n{table}");
    }
}

const LOW_AND_HIGH: &str = "1,5,lo\n2,6,lo\n8,6,hi\n9,5,hi\n1,6,lo\n9,6,hi\n";

#[test]
fn no_row_to_predict_is_taken_for_a_heading_or_a_note() {
    let firsts = ["#DIV/0!,#DIV/0!", "unknown,unknown", "---,---", "kg,cm"]
        .map(|first| format!("x,z\n{first}\n1,5\n9,5\n2,6\n8,6\n"));
    let mut tables: Vec<_> = firsts.iter().map(|table| (&**table, "? lo hi lo hi")).collect();
    tables.extend([
        ("id,x,z\na,1,5\nb,9,5\n#,1,5\n", "lo hi lo"),
        ("id x z\na 1 5\nb 9 5\n# 1 5\n", "lo hi lo"),
        ("#,x,z\n#1,1,5\n#2,9,5\n3,1,5\n4,9,5\n5,9,5\n", "lo hi lo hi hi"),
        ("# x z\n1 5\n9 5\n# done\n", "lo hi"),
        ("| x | z |\n|---|---|\n| 1 | 5 |\n| 9 | 5 |\n| 9 | 6 |\n", "lo hi hi"),
        ("x,z\n1,5\n9,5\n\n\n", "lo hi"),
    ]);
    assert_predicted(&format!("x,z,y\n{LOW_AND_HIGH}"), &["--target", "y"], &tables);

    let tables = [
        ("z,x\ncm,kg\n5,1\n5,9\n6,2\n", "lo hi lo"),
        ("x,z\nunk,unk\n1,5\n9,5\n2,6\n", "? lo hi lo"),
    ];
    assert_predicted(
        &format!("x,z,y\nkg,cm,\n{LOW_AND_HIGH}"),
        &["--target", "y", "--missing", "unk"],
        &tables,
    );
    let tables =
        [("x\n1\n9\n\n", "lo hi ?"), ("x\r\n\r\n9\r\n\r\n\r\n", "? hi ? ?"), ("x\n9\n", "hi")];
    assert_predicted(
        &format!("x,z,y\n{LOW_AND_HIGH}"),
        &["--target", "y", "--ignore", "z"],
        &tables,
    );
    let tables = [("1:9\n\n# note\n1:8\n\n", "b a b a"), ("b 1:9\n\na\n", "b a")];
    assert_predicted("a\na 1:1\nb 1:8\nb 1:9\n", &[], &tables);
}

#[test]
fn a_first_row_of_missing_words_is_data() {
    let scratch = Scratch::new();
    let data = scratch.file("t.csv", format!("x,z,y\nunk,unk,other\n{LOW_AND_HIGH}"));
    let train = ["train", &data, "--target", "y", "--solver", "exact", "--missing", "unk"];
    assert_eq!(json(&train)["rows"], 7);
}

#[test]
fn libsvm_files_must_be_numbered_alike() {
    let scratch = Scratch::new();
    let model = scratch.path("model.json");
    let train = |rows: &str, flags: &[&str]| {
        report(
            &[
                &["train", &scratch.file("train", rows), "--solver", "exact", "--model", &model],
                flags,
            ]
            .concat(),
        )
    };
    let (from_0, from_1) = ("a 0:1 1:5\nb 0:9 1:6\n".repeat(3), "a 1:1 2:5\nb 1:9 2:6\n".repeat(3));
    let files = [scratch.file("0", &from_0), scratch.file("1", &from_1)];
    train(&from_1, &[]);
    assert!(failure(&["predict", &model, &files[0]]).contains("zero-based"));
    train(&from_0, &["--ignore", "0"]);
    assert_eq!(warnings(&["predict", &model, &files[0]]), "");
    assert!(
        warnings(&["predict", &model, &files[1]])
            .contains("unseen in training, whose last was 1: 2")
    );
}

#[test]
fn names_of_moves_are_told_from_payoffs_or_a_flag_is_named() {
    let scratch = Scratch::new();
    for (game, flags, value, warning) in [
        ("A/B,10,20\nup,3,-1\ndown,-2,1\n", &[][..], 1.0 / 7.0, "--header-row 0"),
        ("move,L,R\n1,3,4\n2,5,3\n", &[], 11.0 / 3.0, ""),
        ("row,0,1\n0,3,-1\n1,-2,1\n", &[], 1.0 / 7.0, ""),
        ("k,L,R\n1,3,4\n2,5,3\n", &[], 2.0, "--row-names"),
        ("k,L,R\n1,3,4\n2,5,3\n", &["--row-names"], 11.0 / 3.0, ""),
        ("move,L,R\n1,3,4\n2,5,3\n", &["--no-row-names"], 2.0, ""),
        ("7,3,4\n2,5,3\n", &["--row-names"], 11.0 / 3.0, ""),
        ("price,10,20\n10,3,4\n20,5,3\n", &["--row-names", "--header-row", "1"], 11.0 / 3.0, ""),
        ("Ann,10,20\nup,3,-1\ndown,-2,1\n", &[], 10.0, "--header-row 1"),
        (",-1\n-2,1\n4,5\n", &[], 5.0, "first cell is empty"),
    ] {
        let file = scratch.file("game.csv", game);
        let arguments = [&[&*file], flags].concat();
        assert_solved(&arguments, "value", value);
        let found = warnings(&[&["solve", "--solver", "exact"], &arguments[..]].concat());
        assert!(
            found.contains(warning) && found.is_empty() == warning.is_empty(),
            "{game}: {found}"
        );
    }
    for game in ["3,l\n-2,1\n0,0\n", "l,3\n-2,1\n0,0\n", "NA,?\n-2,1\n0,0\n"] {
        let message = failure(&["solve", &scratch.file("game.csv", game)]);
        assert!(
            message.contains("is not a number") && message.contains("--header-row"),
            "{message}"
        );
    }
}

#[test]
fn a_header_in_a_comment_may_have_any_mark_and_separator() {
    let scratch = Scratch::new();
    let rows = |separator: &str, has_index: bool| -> String {
        let row = |i: usize| {
            let index = if has_index { format!("{},", i * 7 % 12) } else { String::new() };
            format!(
                "{index}{}.5e+00{separator}{}.{i}5e+00{separator}{}\n",
                i / 2 % 3,
                i % 2 * 5,
                i % 2
            )
        };
        (0..12).map(row).collect()
    };
    for (head, separator, foot) in [
        ("# z x y", ",", ""),
        ("# z,x,y", " ", ""),
        ("% z x y", " ", "% the end\n"),
        ("% z,x,y", ",", ""),
        ("## z x y", " ", ""),
        ("# my data set\n# z x y", " ", ""),
        ("# it's \"new\n# z, x, y", "\t", ""),
        ("z,x,y", ",", ""),
    ] {
        let table = format!("{head}\n{}{foot}", rows(separator, head == "z,x,y"));
        let selected = json(&["select", &scratch.file("t", &table), "--target", "y", "-k", "2"]);
        let mut features: Vec<_> =
            selected["features"].as_array().unwrap().iter().map(Value::as_str).collect();
        features.sort();
        assert_eq!(features, [Some("x"), Some("z")], "{table}");
    }
}

#[test]
fn coo_headers_and_commas_are_never_misread() {
    let scratch = Scratch::new();
    let anneal = |terms: &str| {
        run(&["anneal", &scratch.file("m.coo", terms), "--vartype", "binary", "--json"])
    };
    let energy = |terms: &str| {
        serde_json::from_slice::<Value>(&anneal(terms).stdout).unwrap()["energy"].as_f64()
    };
    for terms in [
        "bias,i,j\n2,0,0\n-3,0,1\n",
        "u,w,v\n0,2,0\n0,-3,1\n",
        "0 1 2\n0 0 -1\n",
        "0;0;-1,000\n0;1;0,5\n",
    ] {
        assert_eq!(energy(terms), Some(-1.0), "{terms}");
    }
    for (terms, cause) in [
        ("0,1,2\n0,0,-1\n", "header"),
        ("0\t1\t2\n0\t0\t-1.0\n", "header"),
        ("0 0 -1,000\n1 1 -2.5\n", "line 2 a point"),
        ("0 0 -1,000\n", "thousands"),
    ] {
        assert!(text(&anneal(terms).stderr).contains(cause), "{terms}");
    }
}

#[test]
fn a_comment_that_may_be_a_misspelt_row_is_pointed_out() {
    let scratch = Scratch::new();
    let program = "NAME\nROWS\n N obj\n L $c2\nCOLUMNS\n x obj 1 $c3 1\nRHS\nENDATA\n";
    assert!(
        warnings(&["solve", &scratch.file("p.mps", program), "--solver", "exact"])
            .contains("'$c3'")
    );
}
