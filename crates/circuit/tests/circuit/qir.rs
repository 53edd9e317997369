//! The form of QIR files, and reading them back.

use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::{BitRegister, Program};
use qgibbs_circuit::qasm::{Dialect, parse, write};

fn as_qir(statements: &str) -> String {
    let program =
        parse("source", &format!("qubit[3] q; bit[2] c; bit[2] d; {statements}")).unwrap();
    write(&program, Dialect::Qir).unwrap()
}

const FEEDBACK: &str = "h q[0]; c = measure q[0:1]; reset q[0];
    if (c == 1) { sx q[2]; if (c[0]) cz q[0], q[1]; } else { rz(1e-7) q[2]; } d[1] = measure q[2];";

#[test]
fn each_profile_keeps_its_form() {
    let base = as_qir("h q[0]; c[1] = measure q[0]; sdg q[1]; cx q[1], q[2]; c[0] = measure q[2];");
    insta::assert_snapshot!([base, as_qir(FEEDBACK)].join("\n"));
}

#[test]
fn branches_read_back_and_other_jumps_are_refused() {
    let text = as_qir(FEEDBACK);
    let again = parse("file", &text.replace('\n', "\r\n")).unwrap();
    assert_eq!(write(&again, Dialect::Qir).unwrap(), text);
    assert_eq!(count(&again).unwrap().conditional_two_qubit_gates, 1);
    let edits = [
        ("br label %end2", "br label %end1"),
        ("i64 2 to %Qubit", "i64 3 to %Qubit"),
        ("h__body", "sx__body"),
    ];
    let edited = edits.map(|(old, new)| text.replace(old, new));
    for text in edited.into_iter().chain([as_qir("c = measure q[0:1]; if (c > 1) x q[2];")]) {
        assert!(parse("file", &text).unwrap_err().to_string().contains("only as it writes it"));
    }
}

#[test]
fn names_cannot_leave_their_labels() {
    let program = parse("source", "qubit[2] q; bit[2] c = measure q;").unwrap();
    let bits = ["a\"\n}", "a\t\\é"].map(|name| BitRegister::new(name, 1)).into();
    let text = write(&Program { bits, ..program }, Dialect::Qir).unwrap();
    assert!(text.contains(r#"c"a___[0]\00""#) && text.contains(r#"c"a____1[0]\00""#), "{text}");
}

#[test]
fn what_qir_cannot_hold_is_refused() {
    let wide = "qubit[40] q; bit[40] c = measure q; if (uint[40](c) * uint[40](c) > 5) x q[0];";
    for (source, cause) in [(wide, "64-bit"), ("input float t; qubit q; rx(t) q;", "parameters")] {
        let error = write(&parse("source", source).unwrap(), Dialect::Qir).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
