//! `compile` as a user runs it, and the examples in circuits/.

use crate::common::{Scratch, failure, json, report};

const EXAMPLES: [(&str, &[&str]); 5] = [
    ("lookup.qasm", &["lookup", "circuits/lookup.json"]),
    ("gibbs.qasm", &["gibbs", "circuits/gibbs.json"]),
    ("gibbs_qasm2.qasm", &["gibbs", "circuits/gibbs.json", "--format", "qasm2"]),
    ("grover.qasm", &["grover", "circuits/grover.json"]),
    ("search.qasm", &["search", "circuits/search.csv", "--target", "y"]),
];

/// `INSTA_UPDATE=always cargo test` rewrites the examples.
#[test]
fn the_examples_are_current() {
    let scratch = Scratch::new();
    for (name, arguments) in EXAMPLES {
        let kept = format!("{}/circuits/{name}", env!("CARGO_MANIFEST_DIR"));
        let update = crate::common::is_updating();
        let built = if update { kept.clone() } else { scratch.path(name) };
        report(&[&["compile"], arguments, &["-o", &built]].concat());
        assert_eq!(
            std::fs::read_to_string(built).unwrap(),
            std::fs::read_to_string(kept).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn a_narrower_limit_costs_gates_and_is_kept() {
    let scratch = Scratch::new();
    let values: Vec<u32> =
        (0..128u32).map(|i| i.wrapping_mul(0x9E37_79B9).rotate_left(i) >> 28).collect();
    let spec =
        scratch.file("spec.json", serde_json::json!({"bits": 4, "values": values}).to_string());
    let gates = [11, 16, 24, 64].map(|limit: u64| {
        let result = json(&["compile", "lookup", &spec, "--max-qubits", &limit.to_string()]);
        assert!(result["cost"]["qubits"].as_u64().unwrap() <= limit);
        result["cost"]["two_qubit_gates"].as_u64().unwrap()
    });
    assert!(gates.is_sorted_by(|narrow, wide| narrow >= wide) && gates[0] > gates[3], "{gates:?}");
}

#[test]
fn a_search_of_2_to_the_60_items_is_counted_and_written_without_flattening() {
    let scratch = Scratch::new();
    let spec = scratch.file("spec.json", r#"{"size": 1152921504606846976, "marked": [12345]}"#);
    let output = scratch.path("out.qasm");
    let cost = &json(&[
        "compile",
        "grover",
        &spec,
        "--iterations",
        "10000000000000",
        "-o",
        &output,
    ])["cost"];
    assert!(cost["two_qubit_gates"].as_u64().unwrap() > 10u64.pow(15));
    assert_eq!(json(&["count", &output])["cost"]["two_qubit_gates"], cost["two_qubit_gates"]);
}

#[test]
fn feature_search_takes_about_root_p_queries() {
    let scratch = Scratch::new();
    let (table, circuit) = (scratch.path("table.csv"), scratch.path("search.qasm"));
    for features in [16u32, 256, 4096] {
        report(&[
            "generate",
            "search",
            "--features",
            &features.to_string(),
            "--informative",
            "1",
            "-o",
            &table,
        ]);
        let result = json(&["compile", "search", &table, "--target", "y", "-o", &circuit]);
        let queries =
            result["cost"]["oracle_queries"].as_f64().unwrap() / f64::from(features).sqrt();
        assert!(
            (1.4..1.6).contains(&queries) && result["success_probability"].as_f64().unwrap() > 0.95
        );
    }
}

#[test]
fn feature_search_finds_the_one_feature_that_every_row_agrees_on() {
    let scratch = Scratch::new();
    let table = scratch.file(
        "table.csv",
        "a,b,c,d,e,y\n1,9,0,0,1,p\n0,8,1,1,1,p\n1,7,0,9,0,p\n0,1,1,8,1,q\n0,2,1,1,0,q\n",
    );
    let circuit = scratch.path("search.qasm");
    let result = json(&["compile", "search", &table, "--target", "y", "-o", &circuit]);
    assert_eq!(result["features"][1], "b");
    let found =
        json(&["simulate", &circuit, "--probabilities"])["probabilities"]["001"].as_f64().unwrap();
    assert!(found > 0.9 && (found - result["success_probability"].as_f64().unwrap()).abs() < 1e-9);
}

#[test]
fn an_oracle_is_read_beside_its_spec_and_never_written_over() {
    let scratch = Scratch::new();
    let oracle = scratch
        .file("oracle.qasm", "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[2]; cz q[0], q[1];");
    let spec = scratch.file("spec.json", r#"{"size": 4, "oracle": "oracle.qasm"}"#);
    let circuit = scratch.path("out.qasm");
    let result = json(&["compile", "grover", &spec, "-o", &circuit]);
    assert!(result["iterations"] == 1 && result["schedule"][0] == 0);
    assert!(
        json(&["simulate", &circuit, "--probabilities"])["probabilities"]["11"].as_f64().unwrap()
            > 0.999
    );
    assert!(failure(&["compile", "grover", &spec, "-o", &oracle]).contains("already reads"));
}

#[test]
fn the_maximum_comes_with_the_cost_of_its_circuits() {
    let found = json(&["maximum", "circuits/maximum.json"]);
    assert!(found["index"] == 6 && found["value"] == 97);
    assert!(found["cost"]["oracle_queries"].as_u64().unwrap() > 10);
}

#[test]
fn bad_specs_are_named_and_write_nothing() {
    let scratch = Scratch::new();
    let output = scratch.path("out.qasm");
    let cases: [(&str, &str, &[&str]); 23] = [
        ("lookup", r#"{"bits": 2, "values": [1, 4]}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1, -1]}"#, &[]),
        ("lookup", r#"{"bits": 0, "values": [0]}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": []}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1, 2, 3"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1, 2, 3]}"#, &["--max-qubits", "3"]),
        (
            "lookup",
            r#"{"bits": 2, "values": [1, 2, 3]}"#,
            &["--max-qubits", "4", "--method", "unary"],
        ),
        ("gibbs", r#"{"matrix": [[1, 2], [3]], "weights": [1, 1], "step": 1}"#, &[]),
        ("gibbs", r#"{"matrix": [[1], [3]], "weights": [1]}"#, &[]),
        ("gibbs", r#"{"matrix": [[1], [3]], "weights": [1], "step": 1}"#, &["--tolerance", "0"]),
        ("grover", r#"{"size": 4, "marked": [4]}"#, &[]),
        ("grover", r#"{"size": 4, "marked": []}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1, 2], "signed": true}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1, "2"]}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1.5]}"#, &[]),
        ("lookup", r#"{"bits": 2, "values": [1], "controlled": true}"#, &[]),
        ("lookup", "[2, [1, 2]]", &[]),
        ("gibbs", r#"{"matrix": [1, 3], "weights": [1], "step": 1}"#, &[]),
        (
            "gibbs",
            r#"{"matrix": [[1], [3]], "weights": [1], "step": 1}"#,
            &["--coherent", "--sampler", "qsvt"],
        ),
        ("gibbs", r#"{"matrix": [[0.5], [0.6], [1e12]], "weights": [1], "step": -1}"#, &[]),
        ("grover", r#"{"size": 4, "marked": 3}"#, &[]),
        ("grover", r#"{"values": [1, 2]}"#, &[]),
        ("grover", r#"{"size": 4, "marked": [1], "oracle": "oracle.qasm"}"#, &[]),
    ];
    let messages = cases.map(|(kind, spec, flags)| {
        failure(
            &[&["compile", kind, &scratch.file("spec.json", spec), "-o", &output], flags].concat(),
        )
    });
    assert_eq!(scratch.entries().len(), 1);
    insta::assert_snapshot!(scratch.hide(&messages.concat()));
}

#[test]
fn an_oracle_that_rotates_its_ancilla_is_compiled_for_clifford_t() {
    let scratch = Scratch::new();
    let gates =
        "h q[2]; cu1(0.3) q[0], q[2]; h q[2]; cz q[0], q[1]; h q[2]; cu1(-0.3) q[0], q[2]; h q[2];";
    scratch
        .file("oracle.qasm", format!("OPENQASM 2.0; include \"qelib1.inc\"; qreg q[3]; {gates}"));
    let spec = scratch.file("spec.json", r#"{"size": 4, "oracle": "oracle.qasm"}"#);
    let compile = ["compile", "grover", &spec, "--level", "0"];
    assert_eq!(json(&compile)["schedule_run"]["index"], 3);
    let result = json(&[&compile[..], &["--device", "clifford-t"]].concat());
    assert!(result["cost"]["rotations"] == 0 && result["schedule_run"].is_null(), "{result}");
}
