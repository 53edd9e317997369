//! What has been released keeps working: flags, JSON keys and Rust exports.
//!
//! `fixtures/released` lists those of commit d1956c2. Add to the lists at a release, and never take
//! from them. `checks/test_released.py` does the same for Python, and each stored format has a test
//! that opens its fixtures.

use std::collections::BTreeMap;

use qgibbs::{Cost, Error, ErrorKind, Parts, Program, Result};
use serde_json::Value;

use crate::common::{Scratch, json, report};

/// A line is a command, then its flags, and each named value as `--flag=value`.
#[test]
fn every_flag_and_named_value_is_still_offered() {
    for line in include_str!("../../fixtures/released/flags.txt").lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let help = report(&command.split(' ').chain(["-h"]).collect::<Vec<_>>());
        // Each entry starts with its flags, and runs on in lines that are indented further.
        let mut entries: Vec<String> = Vec::new();
        for text in help.lines() {
            match entries.last_mut() {
                Some(entry) if text.starts_with("       ") => *entry += text,
                _ => entries.push(text.into()),
            }
        }
        let words = |text: &str| text.split([' ', ',', ']']).map(String::from).collect::<Vec<_>>();
        for item in flags.split_whitespace().chain(["--json", "--seed", "--threads"]) {
            let (flag, value) = item.split_once('=').unwrap_or((item, ""));
            let offers = |entry: &String| {
                let names = entry.trim_start().split("  ").next().unwrap_or_default();
                let values = entry.split_once("values:").map_or("", |(_, values)| values);
                (flag.is_empty() || words(names).contains(&flag.into()))
                    && (value.is_empty() || words(values).contains(&value.into()))
            };
            assert!(entries.iter().any(offers), "`{command}` has lost {item}");
        }
    }
}

fn has_path(json: &Value, path: &str) -> bool {
    match (json, path.split_once('.')) {
        (Value::Array(items), _) => items.iter().any(|item| has_path(item, path)),
        (_, Some((key, rest))) => json.get(key).is_some_and(|inner| has_path(inner, rest)),
        (_, None) => json.get(path).is_some(),
    }
}

/// A paragraph is a command, where `@` stands for a scratch folder, then the paths of its keys.
#[test]
fn every_json_key_is_still_printed() {
    let (scratch, mut lost) = (Scratch::new(), Vec::new());
    for paragraph in include_str!("../../fixtures/released/keys.txt").split("\n\n") {
        let (command, keys) = paragraph.split_once('\n').unwrap();
        let words: Vec<String> =
            command.split(' ').map(|word| word.replace('@', &scratch.path(""))).collect();
        let printed = json(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let missing = keys.split_whitespace().filter(|path| !has_path(&printed, path));
        lost.extend(missing.map(|path| format!("{command}: {path}")));
    }
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
fn every_rust_export_keeps_its_type() {
    fn is_error<T: miette::Diagnostic + Send + Sync>() {}
    fn is_value<T: Clone + std::fmt::Debug + Default + Eq + serde::Serialize>() {}
    fn is_shareable<T: Clone + std::fmt::Debug + Send + Sync>() {}
    let _ = (is_error::<Error>, is_value::<Cost>, is_value::<Parts>, is_shareable::<Program>);
    let _: fn(Vec<std::ffi::OsString>) -> std::process::ExitCode = qgibbs::run_command_line;
    let _: fn(&Error) -> Option<&str> = Error::advice;
    let _: [fn(&Program) -> Result<String>; 2] = [Program::to_qasm2, Program::to_qasm3];
    let _: fn(&Program) -> Result<BTreeMap<String, f64>> = Program::probabilities;
    let _: fn(&Program) -> u32 = Program::qubits;
    let _ = [ErrorKind::Limit, ErrorKind::Io, ErrorKind::Interrupted, ErrorKind::Internal];

    let program = Program::from_qasm("OPENQASM 2.0; qreg q[2]; CX q[0], q[1];").unwrap();
    assert_eq!(program.optimized(9_u8).unwrap_err().kind(), ErrorKind::Input);
    let cost: Cost = qgibbs::count(&program).unwrap();
    let Parts { lookups, arithmetic, reflections, maximum_finding, other, .. } = cost.by_part;
    let ones: [u128; 5] = [
        other,
        cost.two_qubit_gates,
        cost.two_qubit_gates_outside_oracles,
        cost.depth,
        cost.circuit_runs,
    ];
    let zeros: [u128; 9] = [
        lookups,
        arithmetic,
        reflections,
        maximum_finding,
        cost.conditional_two_qubit_gates,
        cost.oracle_queries,
        cost.toffoli_gates,
        cost.t_gates,
        cost.rotations,
    ];
    assert_eq!((cost.qubits, cost.depth_is_bound, ones, zeros), (2_u32, false, [1; 5], [0; 9]));
}

#[test]
fn the_saddle_solver_keeps_its_bill() {
    let train =
        ["train", "fixtures/breast_cancer.csv", "--target", "diagnosis", "--solver", "saddle"];
    assert_eq!(json(&train)["cost"]["two_qubit_gates"], 931_484_458);
}
