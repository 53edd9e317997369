//! `--device clifford-t` and `--objective t` as a user runs them.

use crate::common::{Scratch, failure, json, report};

const HEAD: &str = "OPENQASM 2.0;\ninclude \"qelib1.inc\";\nqreg q[6];\n";

#[test]
fn only_clifford_t_synthesizes_and_its_certificate_holds() {
    let scratch = Scratch::new();
    let gates = "ccx q[0],q[1],q[2];\nccx q[3],q[4],q[5];\nrz(0.3) q[0];\n";
    let input = scratch.file("in.qasm", format!("{HEAD}{gates}"));
    let exact = json(&["optimize", &input, "--objective", "t"]);
    assert!(exact["after"]["t_gates"].as_u64().unwrap() < 14);
    assert_eq!((&exact["after"]["rotations"], &exact["error_bound"]), (&1.into(), &0.0.into()));
    assert!(report(&["count", &input]).contains("T with rotations (estimate) 44"));
    assert_eq!(exact["before"]["t_gates_after_synthesis"], 44);

    let (output, proof) = (scratch.path("out.qasm"), scratch.path("proof.json"));
    let target = ["--device", "clifford-t", "--synthesis-error", "1e-6"];
    let files = ["optimize", &input, "-o", &output, "--certificate", &proof];
    let result = json(&[&files[..], &target].concat());
    assert_eq!(result["after"]["rotations"], 0);
    for distance in [&result["error_bound"], &result["proof"]["distance"]] {
        assert!((1e-9..1e-6).contains(&distance.as_f64().unwrap()), "{result}");
    }
    assert_eq!(json(&["count", &output])["cost"]["t_gates"], result["after"]["t_gates"]);
    report(&["verify", &input, &output, "--certificate", &proof, "--tolerance", "1e-6"]);
}

#[test]
fn flags_that_do_not_suit_the_target_are_refused() {
    let scratch = Scratch::new();
    let input = scratch.file("in.qasm", format!("{HEAD}rz(0.3) q[0];\n"));
    for (flags, cause) in [
        (&["--synthesis-error", "0.01"][..], "needs --device clifford-t"),
        (&["--device", "clifford-t", "--synthesis-error", "0"], "between 0 and 1"),
        (&["--device", "clifford-t", "--synthesis-error", "1e-15"], "larger --synthesis-error"),
        (&["--device", "clifford-t", "--objective", "depth"], "leave out --objective"),
        (&["--device", "ibm-fez", "--objective", "t"], "fault-tolerant"),
    ] {
        let message = failure(&[&["optimize", &input], flags].concat());
        assert!(message.contains(cause), "{message}");
    }
    assert!(failure(&["simulate", &input, "--device", "clifford-t"]).contains("logical machine"));
}

#[test]
fn a_run_is_simulated_in_clifford_t_gates() {
    let run = ["train", "fixtures/toy.csv", "--target", "y", "--device", "clifford-t", "--dynamic"];
    let result = json(&[&run[..], &["--engine", "gates"]].concat());
    assert_eq!((&result["converged"], &result["cost"]["toffoli_gates"]), (&true.into(), &0.into()));
}
