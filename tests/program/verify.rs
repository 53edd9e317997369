//! Proofs and certificates, and how `verify` pairs two circuits' bits and parameters.

use serde_json::Value;

use crate::common::{Scratch, failure, in_repository, json, report, run};

/// The JSON of `verify`, which must have the same verdict with the circuits either way round.
fn verified(bodies: [&str; 2]) -> Value {
    let scratch = Scratch::new();
    let [a, b] = [0, 1].map(|side| {
        let source = format!("OPENQASM 3; include \"stdgates.inc\"; qubit[2] q; {}", bodies[side]);
        scratch.file(&format!("{side}.qasm"), source)
    });
    let [forth, back]: [Value; 2] = [[&a, &b], [&b, &a]].map(|[a, b]| {
        let output = run(&["verify", a, b, "--effort", "0.05", "--json"]);
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{bodies:?}: {output:?}"))
    });
    assert_eq!(forth["verdict"], back["verdict"], "{bodies:?}");
    forth
}

#[test]
fn registers_are_matched_by_name() {
    let plain = "bit a; bit b; x q[0]; a = measure q[0]; b = measure q[1];";
    for (verdict, first, second) in [
        // The outcomes agree, but only the first leaves q[0] measured.
        (
            "unknown",
            "bit t; bit c; h q[0]; t = measure q[0]; if (t) x q[1]; c = measure q[1];",
            "bit c; h q[0]; cx q[0], q[1]; c = measure q[1];",
        ),
        ("equivalent", plain, "bit b; bit a; x q[0]; a = measure q[0]; b = measure q[1];"),
        ("different", plain, "bit b; bit a; x q[0]; b = measure q[0]; a = measure q[1];"),
        (
            "equivalent",
            "bit[2] c; bit[2] meas; meas = measure q;",
            "bit[2] meas; meas = measure q;",
        ),
        ("equivalent", plain, "bit[2] a; x q[0]; a = measure q;"),
        ("equivalent", plain, "bit d; bit e; x q[0]; d = measure q[0]; e = measure q[1];"),
        (
            "equivalent",
            "bit C; bit c; bit _z; C = measure q[0]; c = measure q[1];",
            "bit c; bit c_v2; bit n_z; c = measure q[0]; c_v2 = measure q[1];",
        ),
        ("unknown", plain, "bit d; bit a; x q[0]; a = measure q[0]; d = measure q[1];"),
    ] {
        let found = verified([first, second]);
        assert_eq!(found["verdict"], verdict, "{first} and {second}: {found}");
    }
}

#[test]
fn measurements_lost_in_mid_circuit_qualify_the_verdict() {
    for second in ["x q; reset q;", "bit[2] c; x q; reset q;"] {
        let found = verified(["bit[2] c; h q; c = measure q; reset q;", second]);
        assert_eq!(found["method"], "unitaries-only", "{found}");
    }
}

#[test]
fn parameters_take_both_signs_and_more_than_a_turn() {
    let turn = |angle: &str| format!("input float a; input float b; rz({angle}) q[0];");
    for (verdict, first, second) in [
        ("different", "a + b", "sqrt(a * a) + b"),
        ("different", "a * b", "sqrt(a * a * b * b)"),
        ("different", "a + b", "arcsin(sin(a)) + b"),
        ("unknown", "sqrt(a) * 2 + b", "sqrt(4 * a) + b"),
    ] {
        assert_eq!(verified([&turn(first), &turn(second)])["verdict"], verdict, "{second}");
    }
}

fn with_certificate(first: &str, second: &str, certificate: &str) -> Value {
    let output = run(&["verify", first, second, "--certificate", certificate, "--json"]);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

const DYNAMIC: &str = "OPENQASM 3; include \"stdgates.inc\"; input float a; qubit[7] q; bit[2] c;
    h q; rz(a) q[1]; ctrl(4) @ x q[0], q[1], q[2], q[3], q[4]; c[0] = measure q[0]; reset q[0];
    ccx q[1], q[2], q[0]; cx q[0], q[5]; ccx q[1], q[2], q[0]; ry(0.0001) q[6];
    if (c[0]) { cx q[1], q[6]; t q[2]; } else { h q[3]; }
    for int i in [0:2] { cp(0.3) q[2], q[6]; rx(2 * a) q[2]; } c[1] = measure q[6];";

#[test]
fn each_result_is_proved_and_its_certificate_checks_the_files() {
    let scratch = Scratch::new();
    let [input, output, saved] =
        [scratch.file("in.qasm", DYNAMIC), scratch.path("out.qasm"), scratch.path("proof.json")];
    for flags in [
        &["--allow-permutation"][..],
        &["--zero-input", "--dynamic"],
        &["--device", "line:9", "--level", "1"],
        &["--approximate", "0.001"],
    ] {
        let command = ["optimize", &input, "-o", &output, "--certificate", &saved];
        let proof = &json(&[&command, flags].concat())["proof"];
        let is_exact = flags[0] != "--approximate";
        let distance = proof["distance"].as_f64().unwrap_or_else(|| panic!("{flags:?}: {proof}"));
        assert!((distance - if is_exact { 0.0 } else { 5e-5 }).abs() < 1e-9, "{flags:?}: {proof}");
        let mut found = with_certificate(&input, &output, &saved);
        if flags[0] == "--zero-input" {
            assert_eq!(found["verdict"], "unknown");
            found = json(&["verify", &input, &output, "--certificate", &saved, "--inputs", "0"]);
        }
        assert_eq!(found["verdict"] == "equivalent", is_exact, "{flags:?}: {found}");
        assert!(found["distance"].is_number(), "{flags:?}: {found}");
    }
    report(&["verify", &input, &output, "--certificate", &saved, "--tolerance", "1e-4"]);
    assert!(report(&["optimize", &input]).contains("proved, to a distance"));
    assert!(json(&["optimize", &input, "--no-proof"]).get("proof").is_none());
}

#[test]
fn a_certificate_of_version_1_proves_its_own_files_and_no_others() {
    let scratch = Scratch::new();
    let [input, output, saved] = ["input.qasm", "output.qasm", "certificate.json"].map(|name| {
        in_repository(&format!("fixtures/certificate_v1/{name}")).display().to_string()
    });
    let found = with_certificate(&input, &output, &saved);
    assert_eq!((&found["verdict"], &found["exact"]), (&"equivalent".into(), &true.into()));

    let [circuit, text] = [&output, &saved].map(|path| std::fs::read_to_string(path).unwrap());
    let wrong = scratch.file("wrong.qasm", circuit.replacen("\nsx ", "\nx ", 1));
    assert_eq!(with_certificate(&input, &wrong, &saved)["verdict"], "unknown");
    assert_eq!(with_certificate(&output, &output, &saved)["verdict"], "unknown");
    for (damaged, message) in [
        (text[..text.len() / 2].to_owned(), "is not a certificate"),
        (text.replace("\"version\":1", "\"version\":2"), "of version 2"),
        (text.replacen("\"main\":", "\"main\":9", 1), "is damaged"),
        (text.replacen("\"final\":[]", "\"final\":[9999999]", 1), "too many qubits"),
    ] {
        let path = scratch.file("damaged.json", damaged);
        let error = failure(&["verify", &input, &output, "--certificate", &path]);
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn parked_qubits_and_dropped_resets_are_proved_and_only_the_user_names_the_inputs() {
    let scratch = Scratch::new();
    // Qubit 0 is cut off, and the gates are those of a machine with no reset.
    let device = serde_json::json!({"version": 1, "name": "cut", "gates": "iqm", "qubits": 4,
        "couplers": [[0, 1], [1, 2], [2, 3]], "two_qubit_error": [1, 0.01, 0.01]});
    let device = scratch.file("cut.json", device.to_string());
    let [output, saved] = ["out.qasm", "proof.json"].map(|name| scratch.path(name));
    for (opening, verdict) in [("", "equivalent"), ("reset q[3];", "unknown")] {
        let head = "OPENQASM 3; include \"stdgates.inc\"; qubit[4] q;";
        let input = scratch.file("in.qasm", format!("{head} {opening} ccx q[0], q[1], q[3];"));
        let files = ["-o", &output, "--certificate", &saved, "--format", "qasm3"];
        let placed = json(&[&["optimize", &input, "--device", &device][..], &files].concat());
        assert_eq!(
            (&placed["proof"]["proved"], &placed["final_layout"][2]),
            (&true.into(), &0.into())
        );
        assert_eq!(with_certificate(&input, &output, &saved)["verdict"], verdict);
        let found = json(&["verify", &input, &output, "--certificate", &saved, "--inputs", "3"]);
        assert_eq!(found["layout"]["final"], placed["final_layout"]);
        let text = std::fs::read_to_string(&output).unwrap();
        let wrong = scratch.file("wrong.qasm", text + "x $0;");
        let checked = run(&["verify", &input, &wrong, "--certificate", &saved, "--inputs", "3"]);
        assert!(crate::common::text(&checked.stdout).contains("unknown"));
    }
}

#[test]
fn a_compiled_circuit_is_proved_against_its_file_at_level_0() {
    let scratch = Scratch::new();
    let [plain, output, saved] = ["plain.qasm", "out.qasm", "proof.json"].map(|n| scratch.path(n));
    for (kind, flag) in
        [("lookup", "--method=walsh"), ("gibbs", "--seed=0"), ("grover", "--seed=0")]
    {
        let spec = in_repository(&format!("circuits/{kind}.json")).display().to_string();
        report(&["compile", kind, &spec, flag, "--level", "0", "-o", &plain]);
        report(&["compile", kind, &spec, flag, "-o", &output, "--certificate", &saved]);
        let found = with_certificate(&plain, &output, &saved);
        assert_eq!(found["verdict"], "equivalent", "{kind}: {found}");
        let proof = &json(&["compile", kind, &spec, "--dynamic"])["proof"];
        assert_eq!(proof["proved"], true, "{kind}: {proof}");
    }
}
