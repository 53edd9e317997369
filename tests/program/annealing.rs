//! `select`, `anneal`, `embed` and `decode`, run as a user runs them.

use serde_json::{Value, json};

use crate::common::{Scratch, failure, json, report, run, text};

const CANCER: [&str; 4] = ["select", "fixtures/breast_cancer.csv", "--target", "diagnosis"];
const TRIANGLE: &str = "fixtures/annealing/qubo_chain_strength.bqm.json";

fn near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 1e-5
}

#[test]
fn a_pair_that_tells_only_together_is_found() {
    let select = ["select", "fixtures/annealing/xor_cmi.csv", "--target", "y", "-k", "2"];
    assert_eq!(json(&select)["features"], json!(["a", "b"]));
    let found = json(&[&select[..], &["--uncorrected"]].concat());
    assert_eq!(found["features"], json!(["a", "b"]));
    assert_eq!(found["mutual_information"], json!({"a": 0.0, "b": 0.0, "noise": 0.0}));
    assert!(near(&found["score"], 2.0) && found["proven_optimal"] == true);
}

#[test]
fn a_feature_is_not_paired_with_its_copy() {
    let arguments = ["select", "fixtures/annealing/duplicate_feature.csv", "--target", "y", "-k2"];
    let found = json(&arguments);
    assert_eq!([&found["features"], &found["ranking"]["features"]], [&json!(["a", "b"]); 2]);
    assert_eq!(json(&[&arguments[..], &["--paper"]].concat())["ranking"]["features"][1], "twin");
    assert!(text(&run(&arguments).stderr).contains("'a' and 'twin'"));
}

#[test]
fn a_dominant_value_keeps_its_neighbours_apart() {
    let table = ["select", "fixtures/annealing/mostly_zero_signed.csv", "--target=y", "-k1"];
    for flags in [&[][..], &["--binning=width"], &["--bins=4"], &["--method=jmi"]] {
        let found = json(&[&table[..], flags, &["--uncorrected"]].concat());
        assert_eq!(json(&[&table[..], flags].concat())["features"], found["features"]);
        assert!(
            found["features"] == json!(["gain"]) && near(&found["score"], 0.365924),
            "{flags:?}"
        );
    }
}

#[test]
fn integer_labels_are_classes_whatever_the_bins() {
    let table =
        ["select", "fixtures/annealing/int_classes.csv", "--target=y", "-k1", "--uncorrected"];
    for flags in [&[][..], &["--bins=10"], &["--paper"]] {
        let found = json(&[&table[..], flags].concat());
        assert!(found["features"] == json!(["parity"]) && near(&found["score"], 1.0), "{flags:?}");
    }
}

#[test]
fn bins_follow_the_rows_unless_the_published_method_is_asked_for() {
    let bins =
        |table: &[&str], flags: &[&str]| json(&[table, &["-k2"], flags].concat())["bins"].clone();
    let iris = ["select", "fixtures/iris.csv", "--target=species"];
    let found = [bins(&CANCER, &[]), bins(&iris, &["--bins=auto"]), bins(&iris, &["--paper"])];
    assert_eq!(found, [7, 3, 10]);
}

#[test]
fn every_criterion_is_proven_and_is_the_ground_state_of_every_export() {
    let scratch = Scratch::new();
    let table = ["select", "fixtures/iris.csv", "--target=species"];
    for (method, k, ending) in [
        ("jmi", 1, "json"),
        ("jmi", 3, "cqm"),
        ("mrmr", 2, "lp"),
        ("mrmr", 3, "coo"),
        ("miqubo", 2, "bqm"),
    ] {
        let (model, size) = (scratch.path(&format!("m.{ending}")), k.to_string());
        let chosen = json(&[&table[..], &["--method", method, "-k", &size, "-o", &model]].concat());
        let lowest = json(&["anneal", &model, "--sampler=exact"]);
        assert!(
            chosen["proven_optimal"] == true
                && near(&lowest["energy"], -chosen["score"].as_f64().unwrap())
        );
        let set = lowest["sample"].as_object().unwrap().values().filter(|&value| value == 1);
        assert_eq!(set.count(), k, "{method}");
    }
}

#[test]
fn an_unknown_ending_never_gets_another_format_in_silence() {
    let scratch = Scratch::new();
    let write = |name: &str| run(&[&CANCER[..], &["-k2", "-o", &scratch.path(name)]].concat());
    assert_eq!(write("m.mps").status.code(), Some(1));
    assert!(scratch.entries().is_empty());
    assert!(text(&write("m.model").stderr).contains("gets bqm-json"));
    assert!(write("m.CQM").status.success());
    assert!(std::fs::read(scratch.path("m.CQM")).unwrap().starts_with(b"DIMODCQM"));
}

#[test]
fn lp_and_qbsolv_files_and_a_constrained_solvers_samples_are_read() {
    let lp = json(&["anneal", "fixtures/annealing/dimod_qubo.lp"]);
    assert_eq!((&lp["energy"], &lp["sample"]), (&json!(-1.0), &json!({"a": 1, "b": 0, "c": 0})));
    let qbsolv = json(&["anneal", "fixtures/annealing/qbsolv.qubo"]);
    assert_eq!(
        (&qbsolv["energy"], &qbsolv["sample"]),
        (&json!(-1.0), &json!({"0": 1, "1": 0, "2": 0}))
    );
    let (model, samples) =
        ("fixtures/annealing/cqm_model.json", "fixtures/annealing/cqm_samples.json");
    let decoded = json(&["decode", model, samples]);
    assert_eq!((&decoded["energy"], &decoded["sample"]), (&json!(-2.0), &json!({"a": 1, "b": 1})));
    let scratch = Scratch::new();
    let constrained =
        std::fs::read_to_string(samples).unwrap().replace("true, true]", "true, false]");
    assert_eq!(json(&["decode", model, &scratch.file("s.json", constrained)])["energy"], -1.0);
}

#[test]
fn the_page_draws_accuracy_and_repeats_the_warnings() {
    let scratch = Scratch::new();
    let path = scratch.path("p.html");
    report(
        &[&CANCER[..], &["-k1..3", "--preselect=8", "--evaluate", "--splits=2", "--report", &path]]
            .concat(),
    );
    let page = std::fs::read_to_string(path).unwrap();
    for part in
        ["Test accuracy against k", "mRMR", "preselection kept the 8", "of the target's 0.95 bits"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn columns_that_fool_the_score_get_warnings() {
    let row = |i: u32| format!("{},7,{},{},{}\n", 500 + i * 37 % 101, i % 2 * 10, i % 3, i % 2);
    let scratch = Scratch::new();
    let table = scratch
        .file("t.csv", format!("user_id,flat,leak,x,y\n{}", (0..100).map(row).collect::<String>()));
    let warnings = text(&run(&["select", &table, "--target", "y", "-k", "1"]).stderr);
    for (fault, name) in
        [("row IDs", "'user_id'"), ("constant", "'flat'"), ("give the target away", "'leak'")]
    {
        assert!(warnings.lines().any(|it| it.contains(fault) && it.contains(name)), "{warnings}");
    }
}

#[test]
fn features_come_back_from_qubits_through_every_embedding_file() {
    let scratch = Scratch::new();
    let [model, embedded, saved, samples] =
        ["m.json", "e.json", "saved.json", "s.json"].map(|it| scratch.path(it));
    let chosen = json(&[&CANCER[..], &["-k", "3", "--preselect", "7", "-o", &model]].concat());
    let printed = json(&[
        "embed",
        &model,
        "--topology",
        "zephyr:2",
        "-o",
        &embedded,
        "--save-embedding",
        &saved,
    ]);
    report(&["anneal", &embedded, "--sampler", "exact", "--reads", "50", "-o", &samples]);
    let plain = scratch.file("plain.json", printed["embedding"].to_string());
    for embedding in [embedded, saved, plain, scratch.file("printed.json", printed.to_string())] {
        let decoded = json(&["decode", &model, &samples, "--embedding", &embedding]);
        assert!(near(&decoded["energy"], -chosen["score"].as_f64().unwrap()));
        let features = decoded["features"].as_array().unwrap();
        assert!(
            features.len() == 3
                && chosen["features"].as_array().unwrap().iter().all(|it| features.contains(it))
        );
    }
    assert!(failure(&["decode", &model, &samples]).contains("--embedding"));
}

#[test]
fn a_path_takes_a_qubit_a_variable_and_a_model_written_for_the_chip_keeps_its_qubits() {
    let scratch = Scratch::new();
    let embedded = |edges: Vec<[u64; 2]>| {
        let lines: String = edges.iter().map(|[a, b]| format!("{a} {b} 1\n")).collect();
        let model = scratch.file("model.coo", format!("# vartype=SPIN\n{lines}"));
        json(&["embed", &model, "--no-rehearsal"])["embedding"].take()
    };
    let chains = embedded((0..199).map(|a| [a, a + 1]).collect());
    let qubit = |variable: u64| match chains[variable.to_string()].as_array().unwrap().as_slice() {
        [only] => only.as_u64().unwrap(),
        chain => panic!("{chain:?}"),
    };
    let again = embedded((0..199).map(|a| [qubit(a), qubit(a + 1)]).collect());
    assert!((0..200).map(qubit).all(|own| again[own.to_string()][0] == own));
}

#[test]
fn copies_fill_the_chip_and_each_gives_a_read() {
    let scratch = Scratch::new();
    let [model, embedded, samples] = ["m.bqm", "e.json", "s.json"].map(|it| scratch.path(it));
    let chosen = json(&[&CANCER[..], &["-k3", "--preselect=9", "-o", &model]].concat());
    let embed = |threads| {
        json(&[
            "embed",
            &model,
            "-k3",
            "--topology=pegasus:4",
            "--copies=max",
            "-o",
            &embedded,
            "--threads",
            threads,
        ])
    };
    let printed = embed("1");
    assert_eq!(printed, embed("3"));
    let (copies, rehearsal) = (printed["copies"].as_u64().unwrap(), &printed["rehearsal"]);
    assert!(copies >= 6 && rehearsal["median"].as_f64() < rehearsal["guess"].as_f64(), "{printed}");
    report(&["anneal", &embedded, "--sampler=sa", "--reads=16", "-o", &samples]);
    let decoded = json(&["decode", &model, &samples, "-k3", "--embedding", &embedded, "--repair"]);
    assert!(decoded["reads"] == 16 * copies && decoded["feasible_reads"] == decoded["reads"]);
    assert!(near(&decoded["energy"], -chosen["score"].as_f64().unwrap()));
}

#[test]
fn chains_vote_and_breaks_are_counted_by_occurrence() {
    let scratch = Scratch::new();
    let samples = json!({
        "type": "SampleSet", "sample_packed": false, "variable_type": "SPIN",
        "variable_labels": [14, 13, 12, 11, 10],
        "sample_data": {"data": [[1, -1, 1, -1, -1], [1, 1, 1, -1, 1]]},
        "vectors": {"energy": {"data": [0, 0]}, "num_occurrences": {"data": [1, 3]}},
    });
    let samples = scratch.file("s.json", samples.to_string());
    let stored = "fixtures/annealing/embedding_v1.json";
    let decoded = json(&["decode", TRIANGLE, &samples, "--embedding", stored]);
    assert_eq!((&decoded["features"], &decoded["energy"]), (&json!(["c"]), &json!(-3.0)));
    assert!(near(&decoded["chain_break_fraction"], 1.0 / 12.0));
    let newer = std::fs::read_to_string(stored).unwrap().replace("\"version\":1", "\"version\":2");
    let newer = scratch.file("newer.json", newer);
    assert!(failure(&["decode", TRIANGLE, &samples, "--embedding", &newer]).contains("version 2"));
}

#[test]
fn chain_strength_comes_from_the_ising_form() {
    assert!(near(
        &json(&["embed", TRIANGLE, "--topology", "pegasus:2", "--no-rehearsal"])["chain_strength"],
        1.99970
    ));
    assert_eq!(json(&["anneal", TRIANGLE])["energy"], -3.0);
}

#[test]
fn threads_change_no_result() {
    let scratch = Scratch::new();
    let model = scratch.path("m.bqm");
    report(&[&CANCER[..], &["-k", "6", "-o", &model]].concat());
    let evaluate =
        ["select", "fixtures/iris.csv", "--target", "species", "-k", "1..2", "--evaluate"];
    let anneal =
        |sampler| vec!["anneal", &model, "--sampler", sampler, "--sweeps", "5", "--reads", "20"];
    for job in
        [anneal("sa"), anneal("sqa"), anneal("tabu"), vec!["anneal", &model], evaluate.to_vec()]
    {
        let with = |threads| json(&[&job[..], &["--threads", threads]].concat());
        assert_eq!(with("1"), with("3"), "{job:?}");
    }
}

#[test]
fn evaluation_tells_useful_features_from_chance() {
    let found = json(&[&CANCER[..], &["-k", "3", "--evaluate", "--splits", "3"]].concat());
    let mean = |scores: &Value| scores["mean"].as_f64().unwrap();
    assert!((mean(&found["evaluation"]["chance"]) - 357.0 / 569.0).abs() < 0.01);
    for method in ["miqubo", "mi", "jmi", "mrmr", "pca"] {
        assert!(mean(&found["evaluation"]["by_k"][0][method]) > 0.88, "{method}");
    }
}

#[test]
fn noise_is_not_called_optimal_and_its_choice_is_called_unstable() {
    let cell = |row: u64, column: u64| (row * 61 + column).pow(5) % 1009;
    let line = |row| (0..60).map(|it| format!("{},", cell(row, it))).collect::<String>();
    let header: String = (0..60).map(|column| format!("x{column},")).collect();
    let rows: String = (0..80).map(|row| format!("{}{}\n", line(row), cell(row, 60) % 2)).collect();
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", format!("{header}y\n{rows}"));
    let done = run(&["select", &table, "--target=y", "-k3", "--evaluate", "--splits=4"]);
    let (printed, warnings) = (text(&done.stdout), text(&done.stderr));
    assert!(printed.contains("3 of 3 chosen features cannot") && !printed.contains("optimal"));
    assert!(warnings.contains("told from chance") && warnings.contains("unstable"));
}

#[test]
fn another_models_samples_are_refused_over_variables_and_over_qubits() {
    let scratch = Scratch::new();
    let [own, other, embedded, samples] =
        ["a.json", "b.json", "e.json", "s.json"].map(|it| scratch.path(it));
    let select = [&CANCER[..], &["-k3", "--preselect=6", "-o"]].concat();
    report(&[&select[..], &[&own]].concat());
    report(&[&select[..], &[&other, "--method=mrmr"]].concat());
    report(&["embed", &own, "--topology=pegasus:3", "--no-rehearsal", "-o", &embedded]);
    for (sampled, flags) in [(&own, &[][..]), (&embedded, &["--embedding", &embedded])] {
        report(&["anneal", sampled, "-o", &samples]);
        report(&[&["decode", &own, &samples], flags].concat());
        let refusal = failure(&[&["decode", &other, &samples], flags].concat());
        assert!(refusal.contains("energies are not this model's"), "{refusal}");
    }
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let iris = ["fixtures/iris.csv", "--target=species"];
    for (job, flag) in [
        (vec!["anneal", TRIANGLE, "--sampler=exact"], "--sweeps=5"),
        (vec!["anneal", TRIANGLE], "--time=5"),
        (vec!["embed", TRIANGLE, "--topology=pegasus:2"], "--keep-penalty"),
        ([&["svm", "--kernel=linear"], &iris[..]].concat(), "--gamma=1"),
        ([&["svm", "--kind=hard-margin"], &iris[..]].concat(), "--c=2"),
        ([&["svm"], &iris[..]].concat(), "--nu=0.2"),
        ([&["svm"], &iris[..]].concat(), "--group=sepal_length"),
        ([&["select", "-k1"], &iris[..]].concat(), "--split-by=sepal_length"),
        ([&["select", "-k1", "--evaluate"], &iris[..]].concat(), "--tube=1"),
    ] {
        let refusal = failure(&[&job[..], &[flag]].concat());
        assert!(refusal.contains(flag.split('=').next().unwrap()), "{refusal}");
    }
}

#[test]
fn bad_input_gets_a_message_that_names_the_cause() {
    let scratch = Scratch::new();
    let good = std::fs::read_to_string(TRIANGLE).unwrap();
    let chain: String = (0..40).map(|i| format!("{i} {} 1\n", i + 1)).collect();
    let chain = scratch.file("chain.coo", format!("# vartype=SPIN\n{chain}"));
    let pairs = (0..20).flat_map(|i| (0..i).map(move |j| format!("{i} {j} 1\n")));
    let clique =
        scratch.file("clique.coo", format!("# vartype=SPIN\n{}", pairs.collect::<String>()));
    let mut messages = vec![
        failure(&[&CANCER[..], &["-k", "0"]].concat()),
        failure(&[&CANCER[..], &["-k", "31"]].concat()),
        failure(&["embed", &chain, "--topology", "pegasus:2"]),
        failure(&["embed", &clique, "--topology", "zephyr:1"]),
        failure(&["embed", &chain, "--topology", "zephyr:1", "--copies", "2"]),
        failure(&["embed", &chain, "--topology", "chimera:16"]),
        failure(&["anneal", &chain, "--sampler", "exact"]),
        failure(&["anneal", "fixtures/annealing/tuple_labels.sampleset.json"]),
    ];
    for contents in [
        good.replace("\"b\"", "\"a\""),
        good.replace("[1, 2, 2]", "[1, 2, 3]"),
        good.replace("[1, 2, 2]", "[1, 2, -1]"),
        good.replace("-2.0", "NaN"),
        good.replace("-2.0", "-Infinity"),
        good.replace("-2.0", "null"),
        good[..200].to_owned(),
        "# vartype=SPIN\n0 1 inf\n".into(),
        "0 1 2\n".into(),
    ] {
        messages.push(failure(&["anneal", &scratch.file("model", contents)]));
    }
    insta::assert_snapshot!(scratch.hide(&messages.concat()));
}
