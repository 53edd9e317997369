//! `simulate` and `verify`, as a user runs them.

use crate::common::{Scratch, failure, json, report, run, text};

const TELEPORT: &str = "fixtures/simulate/teleport.qasm";
const TOFFOLI: &str = "fixtures/simulate/toffoli.qasm";

fn circuit(scratch: &Scratch, name: &str, body: &str) -> String {
    scratch.file(name, format!("OPENQASM 3.0;\ninclude \"stdgates.inc\";\n{body}\n"))
}

#[test]
fn teleporting_keeps_the_probability() {
    insta::assert_snapshot!(report(&["simulate", TELEPORT, "--probabilities"]), @r"
    state                       sparse
    outcomes                    8

    000                         0.187500
    001                         0.187500
    010                         0.187500
    011                         0.187500
    100                         0.062500
    101                         0.062500
    110                         0.062500
    111                         0.062500
    ");
}

#[test]
fn the_seed_fixes_the_counts_whatever_the_threads() {
    let counts = |seed, threads| {
        let noisy = ["simulate", TELEPORT, "--device", "quantinuum-h2"];
        json(&[&noisy[..], &["--seed", seed, "--threads", threads]].concat())["counts"].clone()
    };
    assert_eq!(counts("1", "1"), counts("1", "3"));
    assert_ne!(counts("1", "1"), counts("2", "1"));
}

#[test]
fn without_measurements_every_qubit_is_shown_and_idle_ones_cost_nothing() {
    let scratch = Scratch::new();
    let file = circuit(&scratch, "idle.qasm", "qubit[70] q; x q[0]; cx q[0], q[68];");
    let expected = format!("01{}1", "0".repeat(67));
    for method in ["sparse", "dense"] {
        let counts = &json(&["simulate", &file, "--method", method])["counts"];
        assert_eq!(*counts, serde_json::json!({ &expected: 1024 }));
    }
}

#[test]
fn a_device_adds_errors_and_keeps_the_bit_order() {
    let scratch = Scratch::new();
    let file = circuit(&scratch, "far.qasm", "qubit[4] q; x q[0]; x q[1]; ccx q[0], q[1], q[3];");
    let result = json(&["simulate", &file, "--device", "line:6", "--shots", "4000"]);
    let right = result["counts"]["1011"].as_u64().unwrap();
    assert!((3000..3900).contains(&right), "{result}");
    assert_eq!(result["initial_layout"].as_array().unwrap().len(), 4);
}

#[test]
fn the_qsvt_sampler_certifies_a_run_with_every_circuit_simulated() {
    let flags = ["--target", "y", "--sampler", "qsvt", "--engine", "gates"];
    let result = json(&[&["train", "fixtures/toy.csv"], &flags[..]].concat());
    assert_eq!((&result["converged"], &result["engine"]), (&true.into(), &"gates".into()));
    assert!(result["gap"].as_f64().unwrap() <= 0.001);
    assert!(result["cost"]["oracle_queries"].as_u64().unwrap() > 100);
}

#[test]
fn jobs_past_a_limit_are_refused() {
    let scratch = Scratch::new();
    let refusal = |body: &str, flags: &[&str]| {
        failure(&[&["simulate", &circuit(&scratch, "large.qasm", body)], flags].concat())
    };
    let coins = "qubit q; bit c; for int i in [1:5000] { h q; c = measure q; }";
    let messages = [
        refusal("qubit[40] q; h q;", &["--max-memory", "1"]),
        refusal("qubit[28] q; h q;", &["--probabilities"]),
        refusal("qubit[100000] q; h q[0:11];", &["--shots", "100000"]),
        refusal("qubit[20] q; h q;", &["--method", "dense", "--max-memory", "0.01"]),
        refusal("qubit q; for int i in [1:100000000000] { h q; }", &[]),
        refusal(coins, &["--probabilities"]),
        refusal("qubit q; h q;", &["--shots", "0"]),
    ];
    insta::assert_snapshot!(messages.concat(), @r"
    error: the state is too large for 1 GiB of memory: it has over 2440322 non-zero amplitudes, and all amplitudes of its 40 qubits take 16384 GiB
      help: --max-memory sets the limit, in GiB
    error: there are over 4194304 outcomes to list
      help: measure fewer qubits, or draw a smaller sample with --shots
    error: there are over 2684 outcomes to list
      help: measure fewer qubits, or draw a smaller sample with --shots
    error: the state is too large for 0.01 GiB of memory: all amplitudes of its 20 qubits take 0.015625 GiB
      help: --max-memory sets the limit, in GiB
    error: the circuit expands to 100000000000 operations, and the simulator's limit is 10000000000
    error: the circuit's mid-circuit measurements have too many outcomes to follow each
      help: draw a sample with --shots
    error: the number of shots must be at least 1
    ");
}

#[test]
fn verify_says_how_it_knows_and_fails_on_a_difference() {
    let lowered = "fixtures/simulate/toffoli_lowered.qasm";
    let scratch = Scratch::new();
    let differences = [
        "qubit[3] q; ccx q[0], q[2], q[1];",
        "qubit[3] q; s q[1]; ccx q[0], q[1], q[2];",
        "qubit[4] q; ccx q[0], q[1], q[3]; cx q[3], q[2];",
    ];
    let reports = differences.map(|body| {
        let output = run(&["verify", lowered, &circuit(&scratch, "other.qasm", body)]);
        assert_eq!(output.status.code(), Some(1));
        text(&output.stdout)
    });
    insta::assert_snapshot!(report(&["verify", TOFFOLI, lowered]) + &reports.concat(), @r"
    verdict                     equivalent (exact)
    method                      a proof, to a distance of 2.0e-15
    verdict                     different
    method                      decision diagrams of the wires, confirmed by simulation
    counter-example             input 101 gives 101 and 111
    verdict                     different
    method                      decision diagrams of the wires, confirmed by simulation
    counter-example             input 000 + 010 gives relative phases 1.571e0 rad apart
    verdict                     different
    method                      decision diagrams of the wires, confirmed by simulation
    counter-example             input 011 gives 111 and 1111
    note                        3 qubits take any input; the others start at 0
    ");
}

#[test]
fn verify_compares_the_final_measurements() {
    let scratch = Scratch::new();
    let [first, second] = [0, 1].map(|qubit| {
        let body = format!("qubit[2] q; bit c; h q[0]; c = measure q[{qubit}];");
        circuit(&scratch, &format!("{qubit}.qasm"), &body)
    });
    assert!(text(&run(&["verify", &first, &second]).stdout).contains("bit 0 is not measured"));
}

/// The JSON of `verify`, which must have the same verdict with the circuits either way round.
fn verified(declarations: &str, bodies: [&str; 2]) -> serde_json::Value {
    let scratch = Scratch::new();
    let [a, b] = [0, 1]
        .map(|i| circuit(&scratch, &format!("{i}.qasm"), &format!("{declarations} {}", bodies[i])));
    let [forth, back] = [[&a, &b], [&b, &a]].map(|[a, b]| {
        let output = run(&["verify", a, b, "--effort", "0.05", "--json"]);
        let found: serde_json::Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{bodies:?}: {}", text(&output.stderr)));
        assert_eq!(output.status.success(), found["verdict"] == "equivalent");
        found
    });
    assert_eq!(forth["verdict"], back["verdict"], "{bodies:?}");
    forth
}

fn assert_verdicts(declarations: &str, verdict: &str, pairs: &[[&str; 2]]) {
    for &pair in pairs {
        let found = verified(declarations, pair);
        assert_eq!(found["verdict"], verdict, "{pair:?}: {found}");
    }
}

const TWO: &str = "qubit[2] q; bit[2] c;";

#[test]
fn deferred_and_repeated_measurements_are_equivalent() {
    assert_verdicts(
        TWO,
        "equivalent",
        &[
            ["c[0] = measure q[0]; if (c[0]) x q[1];", "cx q[0], q[1]; c[0] = measure q[0];"],
            [
                "c[0] = measure q[0]; if (c[0]) h q[1]; c[1] = measure q[1];",
                "ch q[0], q[1]; c = measure q;",
            ],
            ["c[0] = measure q[0]; cx q[0], q[1];", "cx q[0], q[1]; c[0] = measure q[0];"],
            ["h q; c = measure q; c = measure q;", "h q; c = measure q;"],
            ["c[0] = measure q[0]; x q[0]; x q[0]; c[0] = measure q[0];", "c[0] = measure q[0];"],
            ["reset q; h q; c = measure q;", "reset q; z q; h q; c = measure q;"],
            ["reset q; reset q;", "x q; reset q;"],
        ],
    );
}

#[test]
fn circuits_with_the_same_outcomes_are_never_different() {
    assert_verdicts(
        TWO,
        "unknown",
        &[
            ["h q; t q[0]; c = measure q;", "h q; c = measure q;"],
            ["swap q[0], q[1]; c = measure q;", "c[0] = measure q[1]; c[1] = measure q[0];"],
            ["x q[1]; c[0] = measure q[0];", "c[0] = measure q[0];"],
            ["c = measure q; reset q;", "c = measure q;"],
            ["reset q; h q; c = measure q;", "h q; c = measure q;"],
            ["c[0] = measure q[1]; c[0] = measure q[0];", "c[0] = measure q[0];"],
        ],
    );
}

#[test]
fn different_outcomes_are_found_on_any_input() {
    assert_verdicts(
        TWO,
        "different",
        &[
            ["cx q[0], q[1]; c = measure q;", "c = measure q;"],
            ["cz q[0], q[1]; h q; c = measure q;", "h q; c = measure q;"],
            ["c = measure q; h q; c = measure q;", "h q; c = measure q;"],
            ["c = measure q;", "c[0] = measure q[0];"],
            ["c[0] = measure q[0]; h q[0]; c[1] = measure q[1];", "h q[0]; c[1] = measure q[1];"],
            [
                "c[0] = measure q[0]; c[0] = measure q[1]; x q[1];",
                "c[0] = measure q[1]; x q[1]; c[0] = measure q[0];",
            ],
            ["reset q;", "reset q; x q[0];"],
        ],
    );
    let wide = ["ccx q[0], q[1], q[79]; x q; c = measure q;", "x q; c = measure q;"];
    assert_verdicts("qubit[80] q; bit[80] c;", "different", &[wide]);
}

#[test]
fn lost_measurements_qualify_the_verdict() {
    for measured in ["h q[0]; c = measure q;", "h q[0]; c[1] = measure q[1]; c[1] = measure q[1];"]
    {
        let found = verified(TWO, [measured, "h q[0];"]);
        assert_eq!(
            [&found["verdict"], &found["method"], &found["exact"]].map(ToString::to_string),
            ["\"equivalent\"", "\"unitaries-only\"", "false"]
        );
    }
}

#[test]
fn angles_too_small_to_see_count_once_they_add_up() {
    let often = |times: u32, gates: &str| format!("for int i in [1:{times}] {{ {gates} }}");
    let fence = "cx q[0], q[1]; cx q[0], q[1];";
    let sums = [
        often(3000, "ry(1e-10) q[0]; cz q[0], q[1]; cz q[0], q[1];"),
        often(3000, &format!("rx(1.5e-10) q[0]; {fence}")),
        often(48_000, "p(pi / 4 + 3e-12) q[0];"),
    ];
    for sum in &sums {
        assert_verdicts(TWO, "different", &[[sum, ""]]);
    }
    let cancelling = often(3000, &format!("ry(1e-10) q[0]; {fence} ry(-1e-10) q[0]; {fence}"));
    assert_verdicts(TWO, "equivalent", &[[&cancelling, ""]]);
    // No dense state can settle this one.
    let wide = format!("cx q[0], r; {} cx q[0], r;", sums[0]);
    assert_verdicts("qubit[2] q; qubit[40] r;", "unknown", &[[&wide, "cz q[0], r; cz q[0], r;"]]);
}

#[test]
fn verify_takes_the_layouts_that_optimize_printed() {
    let scratch = Scratch::new();
    let body = "qubit[4] q; ccx q[0], q[2], q[3]; swap q[1], q[3]; ry(0.3) q[1]; cx q[1], q[2];";
    let (input, output) = (circuit(&scratch, "in.qasm", body), scratch.path("out.qasm"));
    for flag in ["--device=line:7", "--allow-permutation"] {
        let printed = json(&["optimize", &input, flag, "-o", &output]).to_string();
        let layout = scratch.file("printed.json", printed);
        assert_eq!(json(&["verify", &input, &output, "--layout", &layout])["exact"], true);
        assert_eq!(run(&["verify", &input, &output]).status.code(), Some(1));
    }
    let short = failure(&["verify", &input, &output, "--initial-layout", "0,1"]);
    assert!(short.contains("lists 2 qubits, and the first circuit has 4"), "{short}");
}

#[test]
fn circuits_too_long_to_run_are_compared_block_by_block() {
    let scratch = Scratch::new();
    let long = |name, gate| {
        let body = format!(
            "gate g a {{ h a; {gate} a; }} qubit q; for int i in [1:100000000000] {{ g q; }}"
        );
        circuit(&scratch, name, &body)
    };
    assert_eq!(json(&["verify", &long("a", "t"), &long("b", "t")])["verdict"], "equivalent");
    assert!(!run(&["verify", &long("a", "t"), &long("b", "s")]).status.success());
}
