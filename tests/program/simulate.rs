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
fn jobs_past_a_limit_are_refused() {
    let scratch = Scratch::new();
    let refusal = |body: &str, flags: &[&str]| {
        failure(&[&["simulate", &circuit(&scratch, "large.qasm", body)], flags].concat())
    };
    let coins = "qubit q; bit c; for int i in [1:5000] { h q; c = measure q; }";
    let messages = [
        refusal("qubit[40] q; h q;", &[]),
        refusal("qubit[20] q; h q;", &["--method", "dense", "--max-memory", "0.01"]),
        refusal("qubit q; for int i in [1:100000000000] { h q; }", &[]),
        refusal(coins, &["--probabilities"]),
        refusal("qubit q; h q;", &["--shots", "0"]),
    ];
    insta::assert_snapshot!(messages.concat(), @r"
    error: the state is too large for 4 GiB of memory: it has over 9761289 non-zero amplitudes, and all amplitudes of its 40 qubits take 16384 GiB
      help: --max-memory sets the limit, in GiB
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
    method                      all 8 basis states, with their phases
    verdict                     different
    method                      the first 8 basis states, with their phases
    counter-example             input 011 gives 111 and 011
    verdict                     different
    method                      the first 8 basis states, with their phases
    counter-example             input 000 + 010 gives relative phases 1.571e0 rad apart
    verdict                     different
    method                      the first 8 basis states, with their phases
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
