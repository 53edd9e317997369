//! Gates under many controls: their cost, and their effect with and without idle qubits.

use crate::common::{Scratch, json, report};

fn controlled(gate: &str, controls: u32) -> String {
    let operands: Vec<_> = (0..=controls).map(|qubit| format!("q[{qubit}]")).collect();
    format!("ctrl({controls}) @ {gate} {};", operands.join(","))
}

fn file(scratch: &Scratch, qubits: u32, body: &str) -> String {
    scratch.file("in.qasm", format!("include \"stdgates.inc\"; qubit[{qubits}] q; {body}"))
}

#[test]
fn many_controls_take_few_gates_without_an_ancilla() {
    let scratch = Scratch::new();
    for (controls, gates) in [(4, 28), (6, 76), (8, 168), (12, 452), (24, 1404)] {
        let input = file(&scratch, controls + 1, &controlled("x", controls));
        assert_eq!(json(&["optimize", &input, "--level", "0"])["after"]["two_qubit_gates"], gates);
    }
}

#[test]
fn many_gates_on_the_same_qubits_fold_into_one_set_of_parities() {
    let scratch = Scratch::new();
    let marked = (21..64u32).map(|value| {
        let zeros = (0..6).filter(|bit| value >> bit & 1 == 0);
        let flips: String = zeros.map(|bit| format!("x q[{bit}];")).collect();
        format!("{flips}{}{flips}", controlled("x", 6))
    });
    let comparator: String = marked.collect();
    let mixed = ["p(0.7)", "rz(2.1)", "z"].map(|gate| format!("x q[1];{}", controlled(gate, 4)));
    let output = scratch.path("out.qasm");
    for (qubits, body, most) in
        [(7, &comparator, 126), (9, &comparator, 126), (5, &mixed.concat(), 30)]
    {
        let input = file(&scratch, qubits, body);
        let found = json(&["optimize", &input, "-o", &output])["after"]["two_qubit_gates"].take();
        assert!(found.as_u64().unwrap() <= most, "{found} on {qubits} qubits");
        assert!(report(&["verify", &input, &output]).contains("equivalent (exact)"));
    }
}

/// The gate is undone by Toffolis on ancillas, so any wrong phase spoils the return to 0.
#[test]
fn many_controls_act_exactly_on_every_input() {
    let scratch = Scratch::new();
    for (gate, controls, idle) in [
        ("x", 7, 1),
        ("x", 7, 3),
        ("z", 5, 3),
        ("rz(2.1)", 10, 0),
        ("p(2.1)", 6, 0),
        ("p(2.1)", 11, 0),
        ("p(2.1)", 12, 0),
    ] {
        let qubits = controls + 1 + idle;
        let input = file(&scratch, qubits, &format!("ry(2.6) q; {}", controlled(gate, controls)));
        let output = scratch.path("out.qasm");
        report(&["optimize", &input, "--level", "1", "-o", &output]);
        let and = |level: u32| match level {
            0 => "ccx q[0], q[1], a[0];".to_owned(),
            _ => format!("ccx a[{}], q[{}], a[{level}];", level - 1, level + 1),
        };
        let top = controls - 2;
        let up: String = (0..=top).map(and).collect();
        let down: String = (0..=top).rev().map(and).collect();
        let undo = format!(
            "qubit[{}] a; {up} inv @ ctrl @ {gate} a[{top}], q[{controls}]; {down}
             ry(-2.6) q; bit[{qubits}] c = measure q;",
            top + 1
        );
        let whole = scratch.file("whole.qasm", std::fs::read_to_string(output).unwrap() + &undo);
        let counts = &json(&["simulate", &whole])["counts"];
        assert_eq!(counts["0".repeat(qubits as usize)], 1024, "{gate} under {controls}");
    }
}

#[test]
fn a_device_lends_its_unused_qubits() {
    let scratch = Scratch::new();
    let (input, output) = (file(&scratch, 7, &controlled("x", 6)), scratch.path("out.qasm"));
    for flags in [&[][..], &["--initial-layout", "1,2,3,4,5,6,7"]] {
        let command = ["optimize", &input, "--device", "quantinuum-h2", "-o", &output];
        let printed = json(&[&command, flags].concat());
        assert!(printed["after"]["two_qubit_gates"].as_u64().unwrap() <= 30);
        for layout in ["initial_layout", "final_layout"] {
            assert_eq!(printed[layout].as_array().unwrap().len(), 7);
        }
        let layout = scratch.file("layout.json", printed.to_string());
        report(&["verify", &input, &output, "--layout", &layout]);
    }
    let full = json(&["optimize", &input, "--device", "line:7", "--level", "1"]);
    assert_eq!(full["after"]["qubits"], 7);
}
