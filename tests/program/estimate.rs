//! `estimate` and `--report` as a user runs them.

use crate::common::{Scratch, failure, json, report};

#[test]
fn a_million_by_a_million_needs_no_table_and_no_count_overflows() {
    let arguments = ["estimate", "--rows", "1000000", "--features", "1000000"];
    let arguments = [&arguments[..], &["--seeds", "1"]].concat();
    let (result, all) = (json(&arguments), json(&[&arguments[..], &["--all-plans"]].concat()));
    assert_eq!([&result, &all].map(|own| own["plans"].as_array().unwrap().len()), [1, 9]);
    assert_eq!((&result["verdict"], &result["cost"]), (&all["verdict"], &all["cost"]));
    for plan in all["plans"].as_array().unwrap() {
        assert!(number(&plan["total_seconds"]) > number(&plan["rival_seconds"]), "{plan}");
    }
    assert!(result["verdict"].as_str().unwrap().starts_with("No speed-up"));
    let text =
        report(&[&arguments[..], &["--solver", "paper", "--sampler", "qsvt", "--json"]].concat());
    let gates =
        text.lines().find_map(|line| line.trim().strip_prefix("\"two_qubit_gates\": ")).unwrap();
    assert!(
        gates.len() > 30 && gates.trim_end_matches(',').bytes().all(|byte| byte.is_ascii_digit()),
        "{gates}"
    );
}

#[test]
fn a_table_gets_every_plan_labelled_and_its_assumptions_matter() {
    let arguments = ["estimate", "fixtures/toy.csv", "--target", "y", "--max-iterations", "40"];
    let result = json(&[&arguments[..], &["--all-plans"]].concat());
    let bases: Vec<&str> = result["plans"]
        .as_array()
        .unwrap()
        .iter()
        .map(|plan| plan["basis"].as_str().unwrap())
        .collect();
    assert_eq!(
        bases[3..9],
        ["extrapolated", "extrapolated", "extrapolated", "guaranteed", "guaranteed", "guaranteed"]
    );
    let exact = json(&["train", "fixtures/toy.csv", "--target", "y", "--solver", "exact"]);
    assert!(
        (result["norms"]["dual"].as_f64().unwrap() - exact["objective"].as_f64().unwrap()).abs()
            < 1e-9
    );
    let slower = json(&[&arguments[..], &["--round-ns", "800"]].concat());
    assert_eq!(slower["seconds"].as_f64().unwrap(), 2.0 * result["seconds"].as_f64().unwrap());
    assert!(failure(&[&arguments[..], &["--error-rate", "0.5"]].concat()).contains("threshold"));
}

fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn free_qram_is_never_slower_and_break_even_is_where_the_curves_cross() {
    let sizes = ["estimate", "--rows", "208", "--features", "60"];
    let result = json(&[&sizes[..], &["--round-ns", "4", "--solver", "saddle"]].concat());
    let sweep = result["sweep"].as_array().unwrap();
    for run in result["plans"].as_array().unwrap().iter().chain(sweep) {
        assert!(number(&run["seconds_with_free_qram"]) <= number(&run["seconds"]), "{run}");
    }
    assert_eq!((number(&sweep[0]["features"]), number(&sweep[1]["features"])), (60.0, 100.0));
    let break_even = number(&result["break_even"]["features_with_free_qram"]);
    for point in sweep {
        let wins = number(&point["seconds_with_free_qram"]) < number(&point["classical_seconds"]);
        assert_eq!(wins, number(&point["features"]) >= break_even, "{point}");
    }
    assert!(result["break_even"]["features"].is_null());
    assert!(result["verdict"].as_str().unwrap().contains("with QRAM paid for there is none"));
}

#[test]
fn the_bill_of_corrective_is_the_median_of_nine_emulated_runs() {
    let table = ["fixtures/iris.csv", "--target", "species"];
    let estimate =
        json(&[&["estimate", "--max-iterations", "5", "--seed", "3"], &table[..]].concat());
    let emulated = |seed: u64| {
        json(
            &[&["train", "--engine", "emulated", "--seed", &seed.to_string()], &table[..]].concat(),
        )
    };
    let mut runs: Vec<_> = (3..12).map(emulated).collect();
    runs.sort_by_key(|run| run["cost"]["two_qubit_gates"].as_u64());
    let run = &runs[4];
    assert_eq!((&estimate["solver"], &estimate["epsilon"]), (&"corrective".into(), &0.001.into()));
    for key in ["two_qubit_gates", "t_gates", "oracle_queries", "circuit_runs"] {
        assert_eq!(estimate["cost"][key], run["cost"][key], "{key}");
    }
    let ends = [0, 8].map(|place| runs[place]["cost"]["two_qubit_gates"].clone());
    assert_eq!(estimate["range"]["two_qubit_gates"], serde_json::json!(ends));
}

#[test]
fn names_stay_text_in_every_html_report() {
    let scratch = Scratch::new();
    let rows =
        include_str!("../../fixtures/toy.csv").split_once('\n').unwrap().1.replace("yes", "<i>yes");
    let table =
        scratch.file("table.csv", format!("<script>x</script>,\"a&b\n\"\"c\"\"\",=1+1,y\n{rows}"));
    let page = scratch.path("report.html");
    for command in
        [&["train"][..], &["select", "-k", "1..3"], &["estimate", "--max-iterations", "20"]]
    {
        report(&[command, &[&table, "--target", "y", "--report", &page]].concat());
        let html = std::fs::read_to_string(&page).unwrap();
        assert!(
            html.matches("<svg").count() >= 3 && !html.contains("<script") && !html.contains("<i>"),
            "{command:?}"
        );
        assert!(command[0] == "estimate" || html.contains("&lt;script&gt;"));
    }
}

#[test]
fn a_run_that_cannot_be_planned_is_refused_and_one_that_was_not_asked_for_is_left_out() {
    let toy = ["estimate", "fixtures/toy.csv", "--target", "y", "--solver", "paper"];
    assert!(failure(&[&toy[..], &["--radius", "0.01"]].concat()).contains("never converge"));
    let tiny_gap = ["estimate", "--rows", "1000", "--features", "1000", "--epsilon", "1e-16"];
    assert_eq!(json(&[&tiny_gap[..], &["--sampler", "direct"]].concat())["basis"], "modelled");
    failure(&[&tiny_gap[..], &["--solver", "paper"]].concat());
    failure(&[&tiny_gap[..], &["--solver", "saddle", "--sampler", "qsvt"]].concat());
}

#[test]
fn the_flags_of_train_narrow_the_table_to_the_same_program() {
    let table = ["fixtures/breast_cancer.csv", "--target", "diagnosis"];
    let narrow = ["--test-size", "0.9", "--select", "3", "--polish"];
    let estimate = json(&[&["estimate", "--max-iterations", "20"], &table[..], &narrow].concat());
    let exact = json(&[&["train", "--solver", "exact"], &table[..], &narrow].concat());
    assert_eq!((&estimate["rows"], &estimate["features"]), (&exact["rows"], &3.into()));
    let optimum = exact["objective"].as_f64().unwrap();
    assert!((estimate["norms"]["dual"].as_f64().unwrap() - optimum).abs() < 1e-9);
    let sizes = ["estimate", "--rows", "100", "--features", "100", "--select", "3"];
    assert!(failure(&sizes).contains("need a table"));
}

#[test]
fn the_width_is_the_circuits_own_or_the_plan_is_refused() {
    for (solver, sampler) in [("paper", "qsvt"), ("saddle", "oracle"), ("corrective", "oracle")] {
        let sizes = ["estimate", "--rows", "1000000", "--features", "1000000"];
        let plan =
            [&sizes[..], &["--solver", solver, "--sampler", sampler, "--seeds", "1"]].concat();
        assert!(failure(&[&plan[..], &["--max-qubits", "16"]].concat()).contains("qubits"));
        let roomy = json(&[&plan[..], &["--max-qubits", "20000"]].concat());
        assert!((40.0..20000.0).contains(&number(&roomy["cost"]["qubits"])), "{solver}");
    }
}

#[test]
fn rows_and_precision_are_swept() {
    let sizes = ["estimate", "--rows", "300", "--features", "50", "--solver", "saddle"];
    let result = json(&[&sizes[..], &["--sweep", "rows,precision"]].concat());
    for key in ["row_sweep", "precision_sweep"] {
        let states = result[key].as_array().unwrap().iter().map(|at| number(&at["t_states"]));
        assert!(states.len() >= 3 && states.is_sorted_by(|a, b| a < b), "{key}");
    }
    let finest = result["precision_sweep"].as_array().unwrap().last().unwrap();
    let alone = json(&[&sizes[..], &["--epsilon", &finest["epsilon"].to_string()]].concat());
    assert_eq!(finest["t_states"], alone["t_states"]);
    assert!(failure(&[&sizes[..], &["--seeds", "3"]].concat()).contains("plays no run"));
}

#[test]
fn a_clifford_t_run_costs_the_same_counted_emitted_and_estimated() {
    let scratch = Scratch::new();
    let folder = scratch.path("run");
    for more in [&["--dynamic"][..], &["--sampler", "direct"]] {
        let run = [&["fixtures/toy.csv", "--target", "y", "--device", "clifford-t"], more].concat();
        let train = [&["train", "--engine", "emulated"], &run[..]].concat();
        let counted = json(&train);
        let others = [
            json(&[&train[..], &["--emit-circuits", &folder]].concat()),
            json(&["estimate", &folder]),
            json(&[&["estimate", "--seeds", "1"], &run[..]].concat()),
        ];
        assert_eq!(
            (&counted["device"], &counted["cost"]["rotations"]),
            (&"clifford-t".into(), &0.into())
        );
        for (other, key) in
            others.iter().flat_map(|other| ["t_gates", "circuit_runs"].map(|key| (other, key)))
        {
            assert_eq!(other["cost"][key], counted["cost"][key], "{key}");
        }
        assert_eq!(others[1]["t_states"], counted["cost"]["t_gates"]);
    }
    assert!(failure(&["estimate", &folder, "--dynamic"]).contains("as it is"));
    assert!(failure(&["estimate", "fixtures"]).contains("no manifest.json"));
}
