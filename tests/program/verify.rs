//! How `verify` pairs two circuits' bits and parameters.

use serde_json::Value;

use crate::common::{Scratch, run};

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
