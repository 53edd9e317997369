//! `qgibbs optimize`, as a user runs it.

use crate::common::{Scratch, failure, json, report, run};

const HEADER: &str = "OPENQASM 2.0;\ninclude \"qelib1.inc\";\n";

/// An X with four controls, on ancillas in any state.
const LADDER: &str = "qreg q[7];
ccx q[0],q[1],q[4]; ccx q[2],q[4],q[5]; ccx q[3],q[5],q[6]; ccx q[2],q[4],q[5]; ccx q[0],q[1],q[4];";

fn circuit(scratch: &Scratch, body: &str) -> String {
    scratch.file("in.qasm", format!("{HEADER}{body}\n"))
}

#[test]
fn the_report_compares_the_input_with_the_file_that_is_written() {
    let scratch = Scratch::new();
    let (input, output) = (circuit(&scratch, LADDER), scratch.path("out.qasm"));
    insta::assert_snapshot!(scratch.hide(&report(&["optimize", &input, "--level", "1", "-o", &output])), @r"
                                before   after
    qubits                           7       7
    two-qubit gates                 30      18
    T gates                         35      23
    depth                           51      33
    two-qubit depth                 26      17
    T depth                         20      17
    proof                       proved, to a distance below 1e-12
    written to                  out.qasm
    ");
    let result = json(&["optimize", &input, "-o", &output]);
    assert_eq!(result["before"], json(&["count", &input])["cost"]);
    assert_eq!(result["after"], json(&["count", &output])["cost"]);
    assert_eq!(json(&["verify", &input, &output])["verdict"], "equivalent");
}

#[test]
fn level_0_changes_nothing_and_level_4_is_wrong_usage() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, LADDER);
    let result = json(&["optimize", &input, "--level", "0"]);
    assert_eq!(result["before"], result["after"]);
    assert_eq!(run(&["optimize", &input, "--level", "4"]).status.code(), Some(2));
}

#[test]
fn the_seed_fixes_the_circuit_on_any_number_of_threads() {
    let scratch = Scratch::new();
    // Two halves that share no qubit are searched side by side.
    let half = |name: &str| LADDER.replace("q[", &format!("{name}["));
    let input = circuit(&scratch, &(half("a") + &half("b")));
    let [one, four] = ["1", "4"].map(|threads| {
        let output = scratch.path("out.qasm");
        report(&["optimize", &input, "--seed", "7", "--threads", threads, "-o", &output]);
        std::fs::read(output).unwrap()
    });
    assert_eq!(one, four);
}

#[test]
fn swaps_are_free_only_when_qubits_may_move() {
    let scratch = Scratch::new();
    let body =
        "qreg q[3]; creg c[3]; x q[0]; cx q[0],q[2]; cx q[2],q[0]; cx q[0],q[2]; measure q -> c;";
    let (input, output) = (circuit(&scratch, body), scratch.path("out.qasm"));
    let fixed = json(&["optimize", &input]);
    assert_eq!((&fixed["after"]["two_qubit_gates"], fixed.get("permutation")), (&3.into(), None));
    let moved = json(&["optimize", &input, "--allow-permutation", "-o", &output]);
    assert_eq!(moved["after"]["two_qubit_gates"], 0);
    assert_eq!(moved["permutation"], serde_json::json!([2, 1, 0]));
    assert_eq!(json(&["simulate", &output])["counts"]["100"], 1024);
}

#[test]
fn only_a_reset_lets_a_read_circuit_uncompute_by_measurement() {
    let scratch = Scratch::new();
    let counts = |start: &str| {
        let body = "ccx q[0],q[1],q[2]; cx q[2],q[3]; ccx q[0],q[1],q[2];";
        let input = circuit(&scratch, &format!("qreg q[4]; {start} {body}"));
        let after = &json(&["optimize", &input, "--dynamic"])["after"];
        ["two_qubit_gates", "conditional_two_qubit_gates"].map(|key| after[key].as_u64().unwrap())
    };
    assert_eq!(counts("reset q[2];"), [4, 1]);
    assert_eq!(counts("")[1], 0);
    let unchanged = run(&["optimize", &circuit(&scratch, LADDER), "--dynamic"]);
    assert!(crate::common::text(&unchanged.stderr).contains("nothing to measure"));
}

#[test]
fn a_huge_angle_does_not_swallow_a_small_one() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, "qreg q[1]; rx(1e15) q[0]; rx(0.01) q[0]; rx(-1e15) q[0];");
    report(&["optimize", &input, "-o", &input]);
    let one = json(&["simulate", &input, "--probabilities"])["probabilities"]["1"].as_f64();
    assert!((one.unwrap() - 0.005f64.sin().powi(2)).abs() < 1e-12);
}

#[test]
fn gates_do_not_cancel_across_those_they_fail_to_commute_with() {
    let scratch = Scratch::new();
    let body = "qreg q[3]; x q[1]; h q[2]; cz q[2],q[0]; h q[0]; cz q[1],q[0]; h q[0]; cz q[2],q[0]; h q[2];";
    let (input, output) = (circuit(&scratch, body), scratch.path("out.qasm"));
    report(&["optimize", &input, "-o", &output]);
    assert_eq!(json(&["simulate", &output])["counts"]["111"], 1024);
}

#[test]
fn a_bad_input_leaves_no_output() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, "qreg q[2]; cx q[0],q[2];");
    assert!(failure(&["optimize", &input, "-o", &scratch.path("out.qasm")]).contains("in.qasm"));
    assert_eq!(scratch.entries().len(), 1);
}

fn after(arguments: &[&str]) -> [u64; 2] {
    let result = json(&[&["optimize"], arguments].concat());
    ["two_qubit_gates", "two_qubit_depth"].map(|key| result["after"][key].as_u64().unwrap())
}

/// Gates on pairs that a fixed pseudo-random sequence draws from the first `qubits` qubits.
fn scrambled(qubits: u64, count: u64, gates: impl Fn(u64, u64) -> String) -> String {
    let mut state = 1u64;
    let mut draw = |below: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % below
    };
    let pair = |_| {
        let first = draw(qubits);
        gates(first, (first + 1 + draw(qubits - 1)) % qubits)
    };
    (0..count).map(pair).collect()
}

#[test]
fn the_depth_objective_may_spend_gates_and_the_default_never_does() {
    let scratch = Scratch::new();
    let chain: String = (0..15).map(|qubit| format!("cx q[{qubit}],q[{}];", qubit + 1)).collect();
    let (input, output) =
        (circuit(&scratch, &format!("qreg q[16]; {chain}")), scratch.path("out.qasm"));
    assert_eq!(after(&[&input])[0], 15);
    assert!(after(&[&input, "--objective", "depth", "-o", &output])[1] <= 10);
    assert_eq!(json(&["verify", &input, &output])["verdict"], "equivalent");
}

#[test]
fn a_deep_clifford_block_shrinks_between_rotations() {
    let scratch = Scratch::new();
    let block = scrambled(6, 150, |a, b| format!("h q[{a}]; s q[{b}]; cx q[{a}],q[{b}];"));
    let input = circuit(&scratch, &format!("qreg q[6]; {block} rx(0.3) q; t q; {block}"));
    let output = scratch.path("out.qasm");
    assert!(after(&[&input, "-o", &output])[0] <= 36);
    assert_eq!(json(&["verify", &input, &output])["verdict"], "equivalent");
}

#[test]
fn rotations_merge_across_more_than_64_qubits() {
    let scratch = Scratch::new();
    let rung = |qubit: u32| format!("cx q[{qubit}],q[{}];", qubit + 1);
    let (up, down): (String, String) =
        ((0..99).map(rung).collect(), (0..99).rev().map(rung).collect());
    // The same parity of all 100 qubits, gathered once on the last and once on the first.
    let fan: String = (1..100).map(|qubit| format!("cx q[{qubit}],q[0];")).collect();
    let body = format!("qreg q[100]; {up} rz(0.3) q[99]; {down} {fan} rz(-0.3) q[0]; {fan}");
    assert_eq!(after(&[&circuit(&scratch, &body), "--level", "1"]), [0, 0]);
}

#[test]
fn small_rotations_go_only_on_request_and_their_error_is_bounded() {
    let scratch = Scratch::new();
    let zz = "cx q[0],q[1]; rz(0.0006) q[1]; cx q[0],q[1];";
    let input = circuit(&scratch, &format!("qreg q[3]; {zz} rx(0.0006) q[2]; rx(0.0006) q[2];"));
    let exact = json(&["optimize", &input]);
    assert_eq!(
        (&exact["after"]["two_qubit_gates"], &exact["error_bound"]),
        (&2.into(), &0.0.into())
    );
    let rough = json(&["optimize", &input, "--approximate", "1e-3"]);
    assert_eq!(
        (&rough["after"]["two_qubit_gates"], &rough["after"]["rotations"]),
        (&0.into(), &1.into())
    );
    assert!((rough["error_bound"].as_f64().unwrap() - 0.0003).abs() < 1e-9);
    for angle in ["-1", "nan", "inf"] {
        assert!(failure(&["optimize", &input, "--approximate", angle]).contains("--approximate"));
    }
}

#[test]
fn a_zero_input_is_assumed_only_on_request() {
    let scratch = Scratch::new();
    let body = "qreg q[4]; x q[3]; h q; cx q[0],q[3]; cx q[2],q[3]; h q;";
    let (input, output) = (circuit(&scratch, body), scratch.path("out.qasm"));
    assert_eq!(after(&[&input])[0], 2);
    assert_eq!(after(&[&input, "--zero-input", "-o", &output])[0], 0);
    assert_eq!(json(&["simulate", &output])["counts"]["1101"], 1024);
}

#[test]
fn a_gate_with_many_controls_borrows_idle_qubits() {
    let scratch = Scratch::new();
    let gates = |qubits: u32, flags: &[&str]| {
        let operands: Vec<_> = (0..13).map(|qubit| format!("q[{qubit}]")).collect();
        let text = format!(
            "include \"stdgates.inc\"; qubit[{qubits}] q; h q[0:12]; t q[12]; ctrl(12) @ x {};",
            operands.join(",")
        );
        after(&[&[scratch.file("in.qasm", text).as_str(), "--level", "1"], flags].concat())[0]
    };
    assert!(gates(24, &[]) <= 90);
    assert!(gates(14, &[]) <= 126);
    assert!(gates(14, &["--zero-input"]) <= 66);
}

#[test]
fn unbound_rotations_merge_like_any_others() {
    let scratch = Scratch::new();
    let body = "include \"stdgates.inc\"; input float a; input float b; qubit[2] q;
        cx q[0],q[1]; rz(a + b) q[1]; cx q[0],q[1]; cx q[1],q[0]; rz(-a) q[0]; rz(-b) q[0]; cx q[1],q[0];";
    assert_eq!(after(&[&scratch.file("in.qasm", body), "--level", "1"]), [0, 0]);
}
