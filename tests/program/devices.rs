//! Devices, routing and reading counts back, through the command line.

use serde_json::{Value, json};

use crate::common::{Scratch, failure, json, report, run, text};

const COIN: &str = "fixtures/devices/coin.qasm";
const RING: &str = "fixtures/devices/version_1.json";

fn circuit(scratch: &Scratch, qubits: usize, body: &str) -> String {
    let head = format!("OPENQASM 3.0;\ninclude \"stdgates.inc\";\nqubit[{qubits}] q;\nbit[4] c;\n");
    scratch.file("in.qasm", head + body)
}

/// Toffolis among all of `qubits`, which no sparse device runs without swaps.
fn tangle(qubits: usize, toffolis: usize) -> String {
    let step = |k: usize| {
        let [a, b, c] = [0, 1 + k % 2, 3 + k % (qubits - 3)].map(|step| (3 * k + step) % qubits);
        format!("ccx q[{a}], q[{b}], q[{c}];\nry({}) q[{a}];\n", 0.3 + k as f64)
    };
    (0..toffolis).map(step).collect()
}

fn assert_same_distribution(first: &str, second: &str) {
    let [first, second] = [first, second]
        .map(|file| json(&["simulate", file, "--probabilities"])["probabilities"].clone());
    for key in [&first, &second].iter().flat_map(|side| side.as_object().unwrap().keys()) {
        let [a, b] = [&first, &second].map(|side| side[key].as_f64().unwrap_or(0.0));
        assert!((a - b).abs() < 1e-9, "{key}: {a} and {b}");
    }
}

#[test]
fn the_built_in_devices_are_listed() {
    insta::assert_snapshot!(report(&["devices"]));
}

#[test]
fn each_vendor_gets_its_own_gates_and_dialect() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, 2, "h q[0];\ncx q[0], q[1];\nc[0] = measure q[1];\n");
    let out = scratch.path("out.qasm");
    let mut files = String::new();
    for gates in ["ibm-ecr", "iqm", "rigetti-iswap", "ionq-ms", "quantinuum"] {
        report(&["optimize", &input, "--device", &format!("full:2:{gates}"), "-o", &out]);
        assert_same_distribution(&input, &out);
        files += &format!("=== {gates}\n{}", std::fs::read_to_string(&out).unwrap());
    }
    insta::assert_snapshot!(files);
}

#[test]
fn a_version_1_file_steers_the_layout_to_its_best_qubits() {
    let placed = json(&["optimize", COIN, "--device", RING]);
    assert_eq!(placed["initial_layout"][0], 4);
    assert_eq!(placed["fit"]["calibrated"], true);
    let success = placed["fit"]["estimated_success"].as_f64().unwrap();
    let gates_and_readout = 0.996f64.powi(2) * 0.995 * 0.99f64.powi(3);
    assert!(success < gates_and_readout && success > 0.99 * gates_and_readout, "{success}");
}

#[test]
fn a_version_2_file_is_obeyed_gate_by_gate() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, 4, &(tangle(4, 3) + "crz(0.3) q[0], q[1];\nc = measure q;\n"));
    let (out, saved) = (scratch.path("out.qasm"), scratch.path("saved.json"));
    report(&["devices", "fixtures/devices/version_2.json", "-o", &saved]);
    report(&["optimize", &input, "--device", &saved, "-o", &out]);
    assert_same_distribution(&input, &out);
    let file = std::fs::read_to_string(&out).unwrap();
    for offered in ["cz $1, $0;", "ecr $1, $2;", "cx $3, $2;"] {
        assert!(file.contains(offered), "{offered}");
    }
    for missing in ["cz $0", "ecr $2", "cx $2", "sx $0", "\nx $1", "$4"] {
        assert!(!file.contains(missing), "{missing}");
    }
}

#[test]
fn a_device_file_has_the_qubits_that_it_uses() {
    let scratch = Scratch::new();
    let out = scratch.path("out.qasm");
    let placed =
        json(&["optimize", COIN, "--device", "fez", "--initial-layout", "40,41,42", "-o", &out]);
    assert_eq!([&placed["after"]["qubits"], &json(&["count", &out])["cost"]["qubits"]], [3, 3]);
}

#[test]
fn mid_circuit_measurements_and_branches_keep_their_meaning() {
    let scratch = Scratch::new();
    let body = tangle(5, 4)
        + "c[0] = measure q[1];\nif (c[0]) { cx q[0], q[4]; ccx q[4], q[2], q[3]; } else { h q[3]; }\n\
           reset q[1];\nswap q[1], q[3];\nc[1] = measure q[0];\nbarrier q;\n"
        + &tangle(5, 3)
        + "c[2] = measure q[4];\nc[3] = measure q[1];\nc[0] = measure q[3];\n";
    let (input, out) = (circuit(&scratch, 5, &body), scratch.path("out.qasm"));
    for device in ["line:5:ibm-ecr", "fez", "quantinuum-h2"] {
        report(&["optimize", &input, "--device", device, "--format", "qasm3", "-o", &out]);
        assert_same_distribution(&input, &out);
    }
}

#[test]
fn uncomputing_by_measurement_keeps_its_scratch_register_on_a_device() {
    let scratch = Scratch::new();
    let and = "ccx q[0], q[1], q[2];\n";
    let body = format!("h q[0];\nh q[1];\nreset q[2];\n{and}cx q[2], q[3];\n{and}c = measure q;\n");
    let (input, out) = (circuit(&scratch, 4, &body), scratch.path("out.qasm"));
    report(&["optimize", &input, "--dynamic", "--device", "ibm-fez", "-o", &out]);
    assert!(std::fs::read_to_string(&out).unwrap().contains("scratch"));
    assert_eq!(json(&["count", &out])["cost"]["conditional_two_qubit_gates"], 1);
}

#[test]
fn a_given_layout_is_kept_or_refused_by_name() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, 4, &(tangle(4, 3) + "c = measure q;\n"));
    let out = scratch.path("out.qasm");
    let on = |layout| {
        ["optimize", &input, "--device", "iqm-garnet", "--initial-layout", layout, "-o", &out]
    };
    assert_eq!(json(&on("9,2,5,10"))["initial_layout"], json!([9, 2, 5, 10]));
    assert_same_distribution(&input, &out);
    for (layout, cause) in [
        ("1,2,3", "lists 3 qubits"),
        ("1,2,3,2", "2 twice"),
        ("1,2,3,21", "the last"),
        ("1,2,0,3", "dead"),
    ] {
        assert!(failure(&on(layout)).contains(cause), "{layout}");
    }
}

#[test]
fn the_seed_fixes_the_route_whatever_the_threads() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, 9, &tangle(9, 14));
    let routed = |threads| {
        let out = scratch.path("out.qasm");
        report(&["optimize", &input, "--device", "fez", "--threads", threads, "-o", &out]);
        std::fs::read_to_string(out).unwrap()
    };
    assert_eq!(routed("1"), routed("3"));
}

#[test]
fn idle_qubits_may_sit_behind_dead_couplers() {
    let scratch = Scratch::new();
    let device = json!({"version": 1, "name": "cut", "gates": "ibm-cz", "qubits": 4,
        "couplers": [[0, 1], [1, 2], [2, 3]], "two_qubit_error": [1, 0.01, 0.01]});
    let device = scratch.file("cut.json", device.to_string());
    let input = circuit(&scratch, 4, "ccx q[0], q[1], q[3];\n");
    let placed = json(&["optimize", &input, "--device", &device]);
    assert_eq!([&placed["initial_layout"][2], &placed["final_layout"][2]], [0, 0]);
    let input = circuit(&scratch, 4, "ccx q[0], q[1], q[3];\nx q[2];\n");
    assert!(failure(&["optimize", &input, "--device", &device]).contains("only 3 of the 4"));
}

#[test]
fn a_hopeless_circuit_is_written_with_a_warning() {
    let scratch = Scratch::new();
    let input = circuit(&scratch, 6, &tangle(6, 60));
    let warnings = |device| text(&run(&["optimize", &input, "--device", device]).stderr);
    assert!(warnings("iqm-garnet").contains("mostly noise"));
    assert_eq!(warnings("quantinuum-h2"), "");
    let simulated = run(&["simulate", &input, "--device", "quantinuum-h2", "--shots", "1"]);
    assert_eq!((simulated.status.success(), &*text(&simulated.stderr)), (true, ""));
}

#[test]
fn what_cannot_run_is_refused_clearly() {
    let scratch = Scratch::new();
    let resets = circuit(&scratch, 2, "h q[0];\nreset q[0];\ncx q[0], q[1];\n");
    let mut messages = [
        &["optimize", COIN, "--device", "line:2"][..],
        &["optimize", COIN, "--device", "sherbrooke"],
        &["optimize", COIN, "--device", "ionq-aria", "--dynamic"],
        &["optimize", &resets, "--device", "miami"],
        &["devices", "line:3:cnot"],
        &["devices", "grid:100x100"],
        &["devices", "missing.json"],
    ]
    .map(failure)
    .concat();
    let changes = [
        json!({"couplers": [[0, 1], [2, 3]]}),
        json!({"couplers": [[0, 4]]}),
        json!({"version": 3, "pulses": []}),
        json!({"two_qubit_error": 1.5}),
        json!({"readout_error": [0.1, 0.1]}),
        json!({"readout_error": "1%"}),
    ];
    for change in changes {
        let mut device = json!({"version": 1, "name": "lab", "gates": "iqm", "qubits": 4});
        device.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        messages += &failure(&["devices", &scratch.file("lab.json", device.to_string())]);
    }
    insta::assert_snapshot!(scratch.hide(&messages));
}

#[test]
fn ibms_files_are_found_from_either_of_them_or_their_folder() {
    let scratch = Scratch::new();
    let conf = json!({"backend_name": "ibm_toy", "n_qubits": 3, "basis_gates": ["ecr", "rz", "sx", "x"],
        "coupling_map": [[1, 0], [1, 2]]});
    let conf = scratch.file("conf_toy.json", conf.to_string());
    assert_eq!(json(&["devices", &conf])["calibrated"], false);
    let ecr = |qubits: [u32; 2], error: f64| json!({"gate": "ecr", "qubits": qubits, "parameters": [{"name": "gate_error", "value": error}]});
    let props = json!({"backend_name": "ibm_toy", "qubits": [[], [], []],
        "gates": [ecr([1, 0], 1.0), ecr([1, 2], 0.02)]});
    let props = scratch.file("props_toy.json", props.to_string());
    for given in [&conf, &props, &scratch.path("")] {
        let device = json(&["devices", given]);
        let figures = ["usable_qubits", "dead_couplers", "two_qubit_error"].map(|key| &device[key]);
        assert_eq!(figures, [&json!(2), &json!(1), &json!(0.02)]);
    }
}

#[test]
fn counts_are_decoded_and_compared() {
    insta::assert_snapshot!(report(&["results", COIN, "fixtures/devices/coin_counts.json"]));
}

#[test]
fn every_form_of_counts_gives_the_same_samples() {
    let scratch = Scratch::new();
    let samples = |counts: Value, flags: &[&str]| {
        let counts = scratch.file("counts.json", counts.to_string());
        json(&[&["results", COIN, &counts], flags].concat())["samples"].clone()
    };
    let expected = samples(json!({"101": 2, "111": 1, "001": 1}), &[]);
    assert_eq!((&expected[0]["values"], &expected[0]["count"]), (&json!({"index": 1}), &json!(2)));
    let web = json!({"index": {"samples": ["0x1", "0x3", "0x1", "0x1"]},
        "accept": {"samples": ["0x1", "0x1", "0x0", "0x1"]}});
    let forms = [
        json!({"counts": {"1 01": 2, "1 11": 1, "0 01": 1}}),
        json!({"results": [{"data": {"counts": {"0x5": 2, "0x7": 1, "0x1": 1}}}]}),
        json!({"results": [{"data": web}]}),
        json!({"(1, 1, 0)": 2, "(1, 1, 1)": 1, "(0, 1, 0)": 1}),
        json!({"measuredQubits": [2, 0, 1], "measurements": [[1, 1, 0], [1, 1, 1], [0, 1, 0], [1, 1, 0]]}),
        json!({"measuredQubits": [0, 1, 2], "taskMetadata": {"shots": 4},
            "measurementProbabilities": {"101": 0.5, "111": 0.25, "100": 0.25}}),
    ];
    forms.into_iter().for_each(|form| assert_eq!(samples(form, &[]), expected));
    assert_eq!(
        samples(json!({"101": 2, "111": 1, "100": 1}), &["--bit-order", "braket"]),
        expected
    );
}

#[test]
fn counts_that_do_not_match_the_circuit_are_refused() {
    let scratch = Scratch::new();
    let wrong = [
        json!({"01": 5}),
        json!({"0x9": 5}),
        json!({"101": 0.5}),
        json!({"yes": 5}),
        json!({}),
        json!([{"101": 1}, {"101": 1}]),
        json!({"measuredQubits": [7], "measurements": [[1]]}),
    ];
    let messages = wrong
        .map(|counts| failure(&["results", COIN, &scratch.file("c.json", counts.to_string())]));
    insta::assert_snapshot!(scratch.hide(&messages.concat()));
}

/// `INSTA_UPDATE=always cargo test --test devices` writes the files again.
#[test]
fn the_circuits_for_each_vendor_are_current_and_fit() {
    let scratch = Scratch::new();
    let sources = [
        &["compile", "gibbs", "circuits/devices/gibbs.json"][..],
        &["compile", "search", "circuits/search.csv", "--target", "y"],
    ];
    let (logical, fresh) = (scratch.path("logical.qasm"), scratch.path("fresh.qasm"));
    for source in sources {
        report(&[source, &["-o", &logical]].concat());
        for device in ["ibm-fez", "iqm-garnet", "rigetti-cepheus", "ionq-forte", "quantinuum-h2"] {
            let placed = json(&[source, &["--device", device, "-o", &fresh]].concat());
            assert!(placed["fit"]["estimated_success"].as_f64().unwrap() > 0.3, "{device}");
            assert_same_distribution(&logical, &fresh);
            let root = env!("CARGO_MANIFEST_DIR");
            let kept = format!("{root}/circuits/devices/{}_{device}.qasm", source[1]);
            if crate::common::is_updating() {
                std::fs::copy(&fresh, &kept).unwrap();
            }
            let is_current = std::fs::read(&kept).ok() == std::fs::read(&fresh).ok();
            assert!(is_current, "{kept} is stale: run this test with INSTA_UPDATE=always");
        }
    }
}
