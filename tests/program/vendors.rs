//! Each vendor's rules for a file, and its forms of results.

use serde_json::{Value, json};

use crate::common::{Scratch, failure, json, run, text};

fn fixture(name: &str) -> String {
    format!("fixtures/devices/{name}")
}

#[test]
fn a_rule_of_ibm_that_cannot_be_met_is_named() {
    let scratch = Scratch::new();
    let nested = scratch.file(
        "nested.qasm",
        "OPENQASM 3.0; include \"stdgates.inc\"; qubit[3] q; bit a; bit b; h q;
         a = measure q[0]; b = measure q[1]; if (a) { x q[2]; if (b) { h q[2]; } }",
    );
    let files = [nested, fixture("ibm_measure_in_if.qasm"), fixture("ibm_wide_if.qasm")];
    let output = scratch.path("out.qasm");
    let refusal =
        |file: &String| failure(&["optimize", file, "--device", "ibm-fez", "-o", &output]);
    insta::assert_snapshot!(files.iter().map(refusal).collect::<String>(), @r"
    warning: ibm-fez: the error rates are nominal and no coupler is marked dead; for a real run give --device the machine's conf_*.json and props_*.json
    error: IBM allows no nested conditionals, and a condition of the circuit has no flat form that Qiskit's `qasm3.load` reads
      help: test one bit or one small register, or take the circuit from Python's `to_qiskit()`, which keeps the expression
    error: ibm-fez cannot run this circuit: IBM allows no measurement or reset inside a conditional
      help: measure before or after the `if`
    error: ibm-fez cannot run this circuit: IBM allows at most 32 bits in a condition, and one reads 40
      help: test only the bits that matter, or split the register
    ");
    assert_eq!(scratch.entries().len(), 1);

    let borrowed = run(&["optimize", &files[1], "--device", "line:2"]);
    assert!(borrowed.status.success() && text(&borrowed.stderr).contains("no IBM machine"));
}

#[test]
fn retired_machines_keep_their_names_and_warn() {
    for (device, is_retired) in [
        ("rigetti-ankaa", true),
        ("ionq-aria", true),
        ("ionq-forte", false),
        ("rigetti-cepheus", false),
    ] {
        let output = run(&["optimize", &fixture("ghz6.qasm"), "--device", device]);
        assert!(output.status.success());
        assert_eq!(text(&output.stderr).contains("retired"), is_retired, "{device}");
    }
}

#[test]
fn cepheus_is_twelve_rows_of_nine() {
    let scratch = Scratch::new();
    json(&["devices", "rigetti-cepheus", "-o", &scratch.path("device.json")]);
    let saved: Value =
        serde_json::from_slice(&std::fs::read(scratch.path("device.json")).unwrap()).unwrap();
    assert_eq!((&saved["qubits"], &saved["dead_qubits"]), (&json!(108), &json!([8])));
    for pair in saved["couplers"].as_array().unwrap() {
        let [a, b] = [0, 1].map(|end| pair[end].as_u64().unwrap());
        assert!(b == a + 9 || b == a + 1 && a / 9 == b / 9, "{pair}");
    }
}

/// The values and the count of the only outcome.
fn only_outcome(circuit: &str, counts: &str) -> (Value, Value) {
    let samples = json(&["results", &fixture(circuit), counts])["samples"].clone();
    assert_eq!(samples.as_array().unwrap().len(), 1, "{samples}");
    (samples[0]["values"].clone(), samples[0]["count"].clone())
}

#[test]
fn pytket_sorts_its_bits_by_register_name() {
    let scratch = Scratch::new();
    let numpy = scratch.file("numpy.json", r#"{"(np.uint8(1), np.uint8(1), np.uint8(0))": 100}"#);
    let tallies = json!({
        "bits": [["index", [1]], ["accept", [0]], ["index", [0]]],
        "counts": [{"outcome": {"width": 3, "array": [[0b0110_0000]]}, "count": 100}],
    });
    for counts in
        [fixture("tk_order.json"), numpy, scratch.file("tallies.json", tallies.to_string())]
    {
        assert_eq!(only_outcome("tk_order.qasm", &counts), (json!({"index": 1}), json!(100)));
    }
    let whole = only_outcome("pytket_res.qasm", &fixture("pytket_res.json"));
    assert_eq!(whole, (json!({"a": 0, "z": 1}), json!(8)));
}

#[test]
fn the_executor_s_result_is_read_and_its_twirling_undone() {
    let plain = only_outcome("ghz6.qasm", &fixture("ibm_executor_result.json"));
    assert_eq!(plain, (json!({"c": 63}), json!(10)));

    // Two randomizations of one shot each, uncompressed: 0b000011 and 0b000100 were read.
    let tensor = |data| json!({"data": data, "shape": [2, 1, 6], "dtype": "bool"});
    let results = json!({"c": tensor("AwE="), "measurement_flips.c": tensor("QgE=")});
    let twirled = json!({"schema_version": "v1.0", "data": [{"results": results}]});
    let scratch = Scratch::new();
    let found = only_outcome("ghz6.qasm", &scratch.file("twirled.json", twirled.to_string()));
    assert_eq!(found, (json!({"c": 1}), json!(2)));
}
