//! `count` and `draw`, and what the reader says of bad files.

mod language;

use crate::common::{Scratch, failure, json, report};

#[test]
fn files_that_broke_other_tools_give_their_distributions() {
    let known = [
        ("legacy_gates", "10", 1.0),
        ("name_prefix", "11", 0.25),
        ("reserved_names", "10", 1.0),
        ("braket_dialect", "11", 0.5),
        (
            "float_forms",
            "0000",
            [0.001f64, 0.02, 0.125, 15.0].map(|x| x.cos().powi(2)).iter().product(),
        ),
    ];
    let scratch = Scratch::new();
    for (name, outcome, probability) in known {
        let (file, copy) = (format!("fixtures/qasm/{name}.qasm"), scratch.path("copy.qasm"));
        report(&["optimize", &file, "--level", "0", "-o", &copy]);
        for file in [file, copy] {
            let found = &json(&["simulate", &file, "--probabilities"])["probabilities"][outcome];
            assert!((found.as_f64().unwrap() - probability).abs() < 1e-9, "{name}");
        }
    }
    let tiny = scratch.path("tiny.qasm");
    report(&["optimize", "fixtures/qasm/tiny_angle.qasm", "--level", "0", "-o", &tiny]);
    assert!(std::fs::read_to_string(tiny).unwrap().contains("ry(7.0e-8)"));
}

#[test]
fn includes_and_windows_files_are_read() {
    let scratch = Scratch::new();
    scratch.file("mine.inc", "gate twice a, b { cx a, b; cx b, a; } // no newline");
    let text =
        "\u{feff}OPENQASM 2.0;\r\ninclude \"mine.inc\";\r\nqreg a[3]; qreg b[3];\r\ntwice a, b;";
    assert_eq!(json(&["count", &scratch.file("main.qasm", text)])["cost"]["two_qubit_gates"], 6);
}

#[test]
fn a_fault_is_underlined() {
    let scratch = Scratch::new();
    let file = scratch.file("bad.qasm", "OPENQASM 2.0;\nqreg q[2];\nswop q[0], q[1];\n");
    insta::assert_snapshot!(scratch.hide(&failure(&["count", &file])));
}

#[test]
fn faults_and_limits_are_named() {
    let doubling: String = (1..60)
        .map(|at| format!("gate g{at}(t) a {{ g{0}(2*t) a; g{0}(2*t+1) a; }}\n", at - 1))
        .collect();
    let bodies = [
        "h q[2];",
        "h r;",
        "cx q[0], q[0];",
        "cx q[0];",
        "rz q[0];",
        "rz(1/0) q[0];",
        "rz(1e999) q[0];",
        "rz(2^2) q[0];",
        "h q[0]\nh q[1];",
        "/* open",
        "x $0;",
        "bit c; c = measure q;",
        "qubit[3] r; cx q, r;",
        "qubit q;",
        "gate g a { g a; }",
        "gate g(t) a { rz(u) a; }",
        "opaque g a; g q;",
        "include \"stdgates.inc\"; gpi(0.25) q;",
        "input int steps;",
        "input float t; pow(t) @ x q[0];",
        "bit c; for int i in [0:3] { c = measure q[0]; if (c) break; }",
        "bit c; float t = 1.0; if (c) t = 2.0;",
        "def f(qubit a) { f(a); } f(q[0]);",
        "bit c; def f() { c = 1; } f();",
        "gate g a { reset a; } inv @ g q[0];",
        "const int n = 1; n = 2;",
        "int n = 0; while (true) { n += 1; }",
        "stretch s;",
        "delay[-1ns] q;",
        "#pragma braket result expectation x(q[0]) @ z(q[0])",
        "#pragma braket unitary([[1, 1], [0, 1]]) q[0]",
        "bit c; while (c) { x q; }",
        "#pragma braket noise bit_flip(0.1) q[0]",
        "include \"cycle.inc\";",
        "include \"absent.inc\";",
        "qubit[4000000000] r;",
        "for int i in [0:1000000000000] { rz(i) q; }",
        &format!("rz({}1) q;", "(".repeat(100_000)),
        &"box {".repeat(100_000),
        &format!("gate g0(t) a {{ rz(t) a; }}\n{doubling}g59(1) q;"),
    ];
    let scratch = Scratch::new();
    scratch.file("cycle.inc", "include \"./cycle.inc\";");
    let messages = bodies.map(|body| {
        let file = scratch.file("bad.qasm", format!("qubit[2] q;\n{body}"));
        scratch.hide(failure(&["count", &file]).lines().next().unwrap())
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn blocks_are_drawn_as_boxes_or_opened() {
    let draw =
        |options: &[&str]| report(&[&["draw", "fixtures/qasm/adder.qasm"], options].concat());
    let drawings =
        [draw(&[]), draw(&["--expand", "1", "--max-operations", "9"]), draw(&["--block", "sum"])];
    insta::assert_snapshot!(drawings.join("\n"));
    assert!(failure(&["draw", "fixtures/qasm/adder.qasm", "--block", "cary"]).contains("`carry`"));
}

#[test]
fn wide_and_long_circuits_make_small_drawings() {
    let scratch = Scratch::new();
    let file = scratch.file("wide.qasm", "qubit[900] a; qubit[900] b; cx a, b;");
    let picture = scratch.path("wide.svg");
    report(&["draw", &file, "-o", &picture]);
    let svg = std::fs::read_to_string(picture).unwrap();
    assert!(svg.starts_with("<svg") && svg.contains("a[0:") && svg.len() < 200_000);
}
