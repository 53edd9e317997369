//! The OpenQASM that toolkits write: parameters, delays, classical code and vendors' forms.

use std::collections::BTreeMap;

use qgibbs::Program;
use serde::Deserialize;

use crate::common::{Scratch, failure, json, report};

type Outcomes = BTreeMap<String, f64>;

fn outcomes(text: &str) -> Outcomes {
    let program = Program::from_qasm(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    program.probabilities().unwrap()
}

#[track_caller]
fn assert_close(found: &Outcomes, expected: &Outcomes, what: &str) {
    for key in found.keys().chain(expected.keys()) {
        let gap = found.get(key).unwrap_or(&0.0) - expected.get(key).unwrap_or(&0.0);
        assert!(gap.abs() < 1e-7, "{what}: {found:?} is not {expected:?}");
    }
}

/// The text has these outcomes as it is read, as it is written again, and once optimized.
#[track_caller]
fn assert_outcomes(text: &str, expected: &Outcomes, what: &str) {
    assert_close(&outcomes(text), expected, what);
    let program = Program::from_qasm(text).unwrap();
    for level in [0, 1] {
        let again = qgibbs::Compiler::new().level(level).optimize(&program).unwrap();
        assert_close(&outcomes(&again.to_qasm().unwrap()), expected, what);
    }
}

fn listed(pairs: &[(&str, f64)]) -> Outcomes {
    pairs.iter().map(|&(bits, chance)| (bits.to_owned(), chance)).collect()
}

fn fixture(name: &str) -> String {
    format!("fixtures/qasm/{name}.qasm")
}

/// What `optimize` writes of `file`.
fn optimized(file: &str, options: &[&str]) -> String {
    let scratch = Scratch::new();
    let out = scratch.path("out.qasm");
    report(&[&["optimize", file, "-o", &out], options].concat());
    std::fs::read_to_string(out).unwrap()
}

#[test]
fn small_files_of_each_toolkit_give_their_outcomes() {
    let third = 1.0 / 3.0;
    let known: [(&str, &[(&str, f64)]); 9] = [
        ("float_loop", &[("00", 0.5), ("01", 0.5)]),
        ("casts", &[("11", 1.0)]),
        ("subroutine", &[("00", 0.5), ("11", 0.5)]),
        ("qiskit_parity", &[("110", 1.0)]),
        ("pytket_setreg", &[("11", 1.0)]),
        ("qiskit_init", &[("00", 0.36), ("11", 0.64)]),
        ("pennylane_stateprep", &[("00", third), ("10", third), ("11", third)]),
        ("braket_sample_x", &[("0", 1.0)]),
        // XX and YY turn |00⟩ towards |11⟩ in opposite senses.
        ("rxxyyzz", &[("00", 0.05f64.cos().powi(2)), ("11", 0.05f64.sin().powi(2))]),
    ];
    for (name, expected) in known {
        assert_outcomes(&std::fs::read_to_string(fixture(name)).unwrap(), &listed(expected), name);
    }
}

#[test]
fn exports_of_five_toolkits_give_the_toolkits_outcomes() {
    #[derive(Deserialize)]
    struct Export {
        qasm: String,
        outcomes: Outcomes,
    }
    let text = std::fs::read_to_string("fixtures/qasm/exports.json").unwrap();
    let exports: BTreeMap<String, Export> = serde_json::from_str(&text).unwrap();
    assert_eq!(exports.len(), 19);
    for (name, export) in &exports {
        assert_outcomes(&export.qasm, &export.outcomes, name);
    }
    let scratch = Scratch::new();
    let logic = &exports["pytket_logic"];
    let again = optimized(&scratch.file("logic.qasm", &logic.qasm), &["--format", "quantinuum"]);
    assert_close(&outcomes(&again), &logic.outcomes, "written for Quantinuum");
}

#[test]
fn classical_code_follows_the_specification() {
    // `m` is measured as 5, and each piece of code must flip `r` an odd number of times.
    let head = "OPENQASM 3; qubit[3] q; qubit r; bit[3] m; bit out; x q[0]; x q[2]; m = measure q;";
    let pieces = [
        "angle[2] a = 3.0; rx(a) r;",
        "angle a = -pi; rx(a / 2) r; rx(pi / 2) r;",
        "angle[8] a = 3 * pi / 2; rx((a + a) / 2) r; rx(pi / 2) r;",
        "for int i in {1.9} rx(i * pi) r;",
        "for uint[2] i in [5:5] rx(pi / i) r;",
        "for angle a in {5 * pi} rx(a / 2 + pi / 2) r;",
        "uint[3] n = 7; n += 2; if (n == 1) x r;",
        "int[3] n = 5; if (n == -3 && int[3](m) == n) x r;",
        "rx(float(1) / 2 * tau) r;",
        "const bit[4] b = \"0110\"; if (b[1:2] == 3 && rotl(b, 2) == 9 && ~b == 9) x r;",
        "if (popcount(m) == 2 && mod(m, 3) == 2 && rotr(m, 1) == 6) x r;",
        "if (m[0:1] == 1 && m[{2, 1}] == 1 && (m << 1) == 2) x r;",
        "int n = 0; for int i in [1:3] n += 1; if (n == 3) x r;",
        "int n = 0; while (true) { n += 1; if (n == 2) continue; if (n > 4) break; x r; }",
        "uint[4] n = 6; for int i in [0:2] if (m[i]) n += 3; if (n == 12) x r;",
        "int n = 1; if (m[1]) n = 0; else n -= 3; if (n < 0) x r;",
        "bool odd = false; for int i in [1:3] odd ^= m[0]; if (odd) x r;",
        "uint[3] n = 0; n[1] = 1; n[0] = measure q[0]; if (n == 3) x r;",
        "switch (m) { case 4, 5 { x r; } default { } }",
        "def read(qubit a) -> bit { bit b; b = measure a; return b; } if (read(q[2])) x r;",
        "def half(float t) -> float { return t / 2; } rx(half(tau)) r;",
        "def flip(qubit a, int n) { if (n == 0) return; x a; flip(a, n - 1); } flip(r, 3);",
        "def clear(bit[3] b, qubit a) { b[0] = 0; if (b == 4) x a; } clear(m, r);",
        "def both(qubit[2] a) -> bit[2] { return measure a; } m[0:1] = both(q[0:1]); x r;",
        "duration d = 10ns; delay[2 * d + 1us] r; if (d / 5ns == 2) x r;",
    ];
    for piece in pieces {
        let text = format!("{head} {piece} out = measure r;");
        assert_outcomes(&text, &listed(&[("1101", 1.0)]), piece);
    }
}

#[test]
fn a_circuit_is_compiled_once_and_bound_later() {
    let scratch = Scratch::new();
    let text = optimized(&fixture("qiskit_param"), &[]);
    assert_eq!(text.matches("cx ").count(), 1, "{text}");
    assert!(text.contains("input float[64] theta;") && text.contains("rz(theta) "), "{text}");
    assert!(failure(&["simulate", &fixture("qiskit_param")]).contains("`theta`"));

    let gates = "gate g(t) u, v { rzz(t) u, v; U(t, 1 - t, t * t) v; } qubit[3] q; bit[3] c; h q;
        g(a) q[0], q[2]; ctrl @ inv @ g(sin(a) / b) q[1], q[2], q[0]; cp(2 * b) q[0], q[1];
        negctrl(2) @ gphase(b) q[0], q[2]; ry(a - b) q; c = measure q;";
    let open = scratch.file("open.qasm", format!("input float a; input angle b; {gates}"));
    let expected = outcomes(&format!("const float a = -0.7; const float b = 1.3; {gates}"));
    let devices = ["ibm-fez", "iqm-garnet", "ionq-forte", "rigetti-cepheus", "quantinuum-h2"];
    let targets = devices.map(|device| vec!["--device", device, "--level", "1"]);
    for mut options in targets.into_iter().chain([vec![], vec!["--format", "braket"]]) {
        if options.contains(&"quantinuum-h2") {
            options.extend(["--format", "qasm3"]);
        }
        let compiled = scratch.file("compiled.qasm", optimized(&open, &options));
        for values in ["b=1.3,a=-0.7", "-0.7,1.3"] {
            let bound = report(&["bind", &compiled, "--values", values]);
            assert_close(&outcomes(&bound), &expected, &options.join(" "));
        }
    }
    assert!(failure(&["bind", &open, "--values", "a=1"]).contains("`b` is given no value"));
    assert!(failure(&["bind", &open, "--values", "1,2,3"]).contains("2 parameters"));
}

#[test]
fn open_qaoa_angles_bind_to_the_tuned_circuit() {
    let scratch = Scratch::new();
    let (open, tuned) = (scratch.path("open.qasm"), scratch.path("tuned.qasm"));
    for ones in [&[][..], &["-k", "1"]] {
        let model = "fixtures/annealing/qubo_chain_strength.bqm.json";
        let command = [&["compile", "qaoa", model, "--layers", "2"], ones].concat();
        report(&[&command[..], &["-o", &tuned]].concat());
        let found = json(&[&command[..], &["--open-angles", "-o", &open]].concat());
        let value = |(name, layer): (&str, usize)| {
            format!("{name}_{}={}", layer + 1, found["angles"][layer][name])
        };
        let values = [("gamma", 0), ("beta", 0), ("gamma", 1), ("beta", 1)].map(value).join(",");
        let bound = outcomes(&report(&["bind", &open, "--values", &values]));
        assert_close(&bound, &outcomes(&std::fs::read_to_string(&tuned).unwrap()), "QAOA");
    }
}

#[test]
fn delays_are_kept() {
    for options in [&["--level", "0"][..], &[], &["--device", "ibm-fez"]] {
        let text = optimized(&fixture("echo"), options);
        let words: Vec<_> =
            text.lines().filter_map(|line| line.split_once(" $")).map(|(word, _)| word).collect();
        assert_eq!(words, ["sx", "delay[20us]", "x", "delay[20us]", "sx", "c[0] = measure"]);
    }
}

#[test]
fn files_have_only_the_gates_and_names_that_their_vendor_takes() {
    let braket = optimized(&fixture("braket_u"), &["--format", "braket"]);
    assert!(!braket.contains("U(") && braket.contains("ry(") && braket.contains("rz("), "{braket}");
    let version_2 = optimized(&fixture("braket_u"), &["--device", "ibm-fez", "--format", "qasm2"]);
    assert!(version_2.contains("\nsx ") && !version_2.contains("\nrx"), "{version_2}");
    let renamed = optimized(&fixture("keyword_reg"), &["--device", "ibm-fez"]);
    assert!(renamed.contains("bit[1] class_;") && renamed.contains("bit[1] shape_;"), "{renamed}");
}

#[test]
fn conditions_for_a_device_are_flat_tests_of_one_register() {
    let scratch = Scratch::new();
    let head = "qubit[3] q; bit[3] c; bit d; h q[0]; ry(1) q[1]; c[0:1] = measure q[0:1];";
    let bodies = [
        ("if (c[0] && c[1]) x q[2];", 1),
        ("if (c[0] || c[1]) x q[2]; else h q[2];", 1),
        ("if (c[0] ^ c[1]) x q[2];", 2),
        ("if (c[0]) { if (!c[1]) x q[2]; }", 1),
    ];
    for (body, branches) in bodies {
        let text = format!("{head} {body} d = measure q[2];");
        let written = optimized(&scratch.file("in.qasm", &text), &["--device", "ibm-fez"]);
        assert_eq!(written.matches("if (").count(), branches, "{written}");
        assert_eq!(written.matches("\nif (c == ").count(), branches, "{written}");
        assert_close(&outcomes(&written), &outcomes(&text), body);
    }
    let written = optimized(&fixture("ibm_and"), &["--device", "ibm-fez"]);
    assert!(
        written.contains("if (c == 3) {\n") && written.matches("if (").count() == 1,
        "{written}"
    );
}
