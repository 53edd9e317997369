//! Conditions, resets, delays and pulses in the form that each vendor takes.

use std::collections::BTreeSet;

use crate::common::{Scratch, failure, json, report, run, text};

fn file(scratch: &Scratch, body: &str) -> String {
    scratch.file("in.qasm", format!("OPENQASM 3.0; include \"stdgates.inc\"; {body}"))
}

fn written(scratch: &Scratch, input: &str, flags: &[&str]) -> String {
    let output = scratch.path("out.qasm");
    report(&[&["optimize", input, "-o", &output], flags].concat());
    std::fs::read_to_string(output).unwrap()
}

/// The outcomes that occur, cut to the first `bits` bits.
fn outcomes(file: &str, bits: usize) -> BTreeSet<String> {
    let counts = &json(&["simulate", file])["counts"];
    let keys = counts.as_object().unwrap().keys();
    keys.map(|key| key.chars().filter(|c| *c != ' ').rev().take(bits).collect()).collect()
}

#[test]
fn quantinuum_and_braket_get_any_condition_on_single_bits() {
    let scratch = Scratch::new();
    for body in [
        "if (a[0] ^ a[1] ^ a[2] ^ b[0] ^ b[1]) x q[5];",
        "if (a < b) x q[5];",
        "if (a >= b) x q[5]; else x q[6];",
        "if (int(a) * 3 - int(b) > 7) x q[5];",
        "if ((int(a) + int(b)) % 4 == 1 || a >> 1 == b) x q[5];",
        "if (!a[0] && b[1]) { x q[5]; if (a != b) x q[6]; else x q[5]; }",
        "if (a[0]) { x q[0]; a[0] = measure q[0]; x q[5]; } else { x q[6]; }",
    ] {
        let input = file(
            &scratch,
            &format!(
                "qubit[7] q; bit[3] a; bit[2] b; bit[2] c; h q[0:4];
                 a = measure q[0:2]; b = measure q[3:4]; {body} c = measure q[5:6];"
            ),
        );
        for flags in [["--device", "quantinuum-h2"], ["--format", "braket"]] {
            let text = written(&scratch, &input, &flags);
            assert_eq!(outcomes(&scratch.path("out.qasm"), 7), outcomes(&input, 7), "{text}");
            assert!(!text.contains("!b") && !text.contains(" < "), "{text}");
        }
    }
}

#[test]
fn a_parity_does_not_copy_its_body() {
    let scratch = Scratch::new();
    let body = "qubit[5] q; bit[4] c; h q; c = measure q[0:3]; if (c[0]^c[1]^c[2]^c[3]) x q[4];";
    let text = written(&scratch, &file(&scratch, body), &["--device", "quantinuum-h2"]);
    assert_eq!(text.matches("if (").count(), 1);
}

#[test]
fn braket_compares_each_bit() {
    let scratch = Scratch::new();
    let body = "qubit[3] q; bit[2] a; h q; a = measure q[0:1]; if (a == 1) x q[2];";
    let text = written(&scratch, &file(&scratch, body), &["--format", "braket"]);
    assert!(text.contains("if (a[0] == 1 && a[1] == 0) {"), "{text}");
}

#[test]
fn a_half_turn_is_one_pulse() {
    let scratch = Scratch::new();
    let input = file(&scratch, "qubit q; x q; t q;");
    for device in ["iqm-garnet", "quantinuum-h2", "ionq-forte"] {
        let output = scratch.path("out.qasm");
        let printed = json(&["optimize", &input, "--device", device, "-o", &output]);
        assert_eq!(printed["after"]["depth"], 1, "{device}");
        let layout = scratch.file("layout.json", printed.to_string());
        report(&["verify", &input, &output, "--layout", &layout]);
    }
}

#[test]
fn a_device_on_braket_skips_opening_resets_and_refuses_delays() {
    let scratch = Scratch::new();
    let input = file(&scratch, "qubit[2] q; reset q; h q[0]; cx q[0], q[1];");
    let ran = run(&["optimize", &input, "--device", "iqm-garnet"]);
    assert!(ran.status.success() && text(&ran.stderr).contains("opening resets"));
    let input = file(&scratch, "qubit q; h q; delay[1us] q;");
    assert!(failure(&["optimize", &input, "--device", "iqm-garnet"]).contains("no delay"));
}

#[test]
fn bits_are_numbers_until_they_are_measured() {
    let scratch = Scratch::new();
    let head = "qubit[4] q; bit[4] b = \"0011\";";
    let input = file(&scratch, &format!("{head} x q[uint[4](b)]; b = measure q;"));
    assert_eq!(json(&["simulate", &input])["counts"]["1000"], 1024);
    for (body, message) in [
        ("b = measure q; x q[uint[4](b)];", "a measurement"),
        ("for uint i in [0:9] { x q[uint[4](b)]; b = measure q; }", "a measurement"),
        ("b = measure q; rx(pi * b[0]) q;", "real numbers that depend on bits"),
    ] {
        assert!(failure(&["count", &file(&scratch, &format!("{head} {body}"))]).contains(message));
    }
}

#[test]
fn compile_takes_the_optimizer_s_flags() {
    let scratch = Scratch::new();
    let spec = scratch.file("spec.json", r#"{"size": 4, "marked": [1]}"#);
    let command = ["compile", "grover", &spec, "--device", "line:8", "--zero-input"];
    let flags = ["--level", "1", "--objective", "depth", "--approximate", "1e-6"];
    let free = json(&[&command[..], &flags].concat());
    assert_eq!(free["error_bound"], 0.0);
    let layout: Vec<_> = (0..free["initial_layout"].as_array().unwrap().len()).rev().collect();
    let listed = layout.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    let pinned = json(&[&command[..], &["--initial-layout", &listed]].concat());
    assert_eq!(pinned["initial_layout"], serde_json::json!(layout));
}
