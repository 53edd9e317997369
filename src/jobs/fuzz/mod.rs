//! Feeds each parser mutated fixtures. Any result or error will do; a panic or a hang will not.
//!
//! `QGIBBS_FUZZ_SECONDS` gives each parser that long, and `QGIBBS_FUZZ_SEED` other inputs.

mod mutate;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use qgibbs_anneal::bqm::{Bqm, BqmFormat, Vartype};
use qgibbs_circuit::count::count;
use qgibbs_circuit::qasm::{self, Dialect};
use qgibbs_compile::export::Readout;
use qgibbs_learn::game::lp::LinearProgram;
use qgibbs_support::error::Result;
use qgibbs_support::random::stream;
use qgibbs_support::warning::Warnings;
use qgibbs_table::{Column, Conventions, Dataset, Matrix, Purpose, ReadOptions, Roles, Table};
use rand::seq::IndexedRandom;

const QUICK_CASES: u64 = 1500;
/// Only a long run is timed: a busy machine must not fail the quick one.
const HANG: Duration = Duration::from_secs(10);

/// The fixtures in `folders` with one of the `endings`, cut to a size that parses at once.
fn fixtures(folders: &[&str], endings: &[&str]) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| endings.iter().any(|ending| path.to_string_lossy().ends_with(ending)));
    paths.sort();
    let texts = paths.iter().filter_map(|path| fs::read_to_string(path).ok());
    texts.map(|text| text.split_inclusive('\n').take(200).collect()).collect()
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect("a whole number"))
}

/// Ends the process if it waits too long for the next input, and shows the last one.
fn watch(inputs: &Receiver<String>) {
    let mut last = String::new();
    loop {
        match inputs.recv_timeout(HANG) {
            Ok(input) => last = input,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                // The test harness would swallow `eprintln!`.
                let _ = writeln!(io::stderr(), "this input hangs:\n{last}");
                process::exit(1);
            }
        }
    }
}

fn fuzz(seeds: &[String], parse: impl Fn(&str) -> Result<()>) {
    let budget = setting("QGIBBS_FUZZ_SECONDS").map(Duration::from_secs);
    let (seed, began) = (setting("QGIBBS_FUZZ_SEED").unwrap_or(0), Instant::now());
    let (watcher, inputs) = mpsc::channel();
    let _watching = budget.map(|_| thread::spawn(move || watch(&inputs)));
    let (mut cases, mut accepted) = (0, 0);
    while budget.map_or(cases < QUICK_CASES, |budget| began.elapsed() < budget) {
        let mut rng = stream(seed, cases);
        let input = mutate::mutated(seeds.choose(&mut rng).unwrap(), seeds, &mut rng);
        let _ = watcher.send(input.clone());
        let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| parse(&input))) else {
            panic!("case {cases} panics:\n{input}");
        };
        accepted += u64::from(outcome.is_ok());
        cases += 1;
    }
    println!("{cases} cases, {accepted} accepted");
    // Inputs that all pass, or all fail at the first byte, would reach little of the parser.
    assert!((cases / 100..cases).contains(&accepted), "{accepted} of {cases} were accepted");
}

#[test]
fn openqasm() {
    fuzz(&fixtures(&["qasm", "devices", "simulate"], &[".qasm"]), |text| {
        let program = qasm::parse("fuzzed", text)?;
        count(&program)?;
        for dialect in [Dialect::Qasm2, Dialect::Qasm3, Dialect::Braket, Dialect::Quantinuum] {
            if let Ok(written) = qasm::write(&program, dialect) {
                assert!(!written.is_empty());
            }
        }
        Ok(())
    });
}

#[test]
fn mps() {
    fuzz(&fixtures(&["paper", "programs"], &[".mps"]), |text| {
        LinearProgram::parse_mps(text, None, &mut Warnings::default()).map(drop)
    });
}

/// Reads `text` for each purpose, and learns its last column, or LIBSVM's label.
fn read_table(text: &str) -> Result<()> {
    let (warnings, conventions) = (&mut Warnings::default(), Conventions::default());
    let mut read = |purpose| {
        Table::parse("fuzzed", text, &ReadOptions { purpose, ..Default::default() }, warnings)
    };
    let _ = read(Purpose::Prediction);
    let _ = read(Purpose::Payoffs).and_then(|table| Matrix::from_table(&table, conventions));
    let table = read(Purpose::Learning)?;
    let mut names = table.columns().iter().map(Column::name);
    let target = names.clone().find(|&name| name == "label").or(names.next_back());
    let roles = Roles { target: target.map(Into::into), ..Roles::default() };
    Dataset::from_table(&table, &roles, conventions, warnings).map(drop)
}

#[test]
fn libsvm() {
    fuzz(&fixtures(&["tables"], &[".svm"]), read_table);
}

#[test]
fn cells() {
    fuzz(&fixtures(&["tables", "programs"], &[".csv", ".txt", ".arff"]), read_table);
}

/// Reads a model, and writes it in the text formats.
fn read_model(text: &str) -> Result<()> {
    let (path, bytes) = (Path::new("fuzzed"), text.as_bytes());
    let model = Bqm::from_bytes(path, bytes, None)
        .or_else(|_| Bqm::from_bytes(path, bytes, Some(Vartype::Binary)))?;
    for format in [BqmFormat::IsingJson, BqmFormat::Coo, BqmFormat::Lp] {
        let _ = model.write_to(&mut io::sink(), format);
    }
    Ok(())
}

#[test]
fn coo() {
    fuzz(&fixtures(&["annealing"], &[".coo", ".qubo", ".bqm.json"]), read_model);
}

#[test]
fn lp() {
    fuzz(&fixtures(&["annealing"], &[".lp"]), read_model);
}

#[test]
fn counts() {
    let programs = ["coin.qasm", "ghz6.qasm", "pytket_res.qasm", "tk_order.qasm"]
        .map(|name| qasm::parse(name, &fixtures(&["devices"], &[name])[0]).unwrap());
    let readouts = programs.each_ref().map(|program| Readout::of(program, None).unwrap());
    let mut seeds = fixtures(&["devices"], &["_counts.json", "_result.json", "_res.json"]);
    seeds.extend(fixtures(&["devices"], &["tk_order.json"]));
    seeds.push(r#"{"measuredQubits": [0, 1], "measurements": [[0, 1], [1, 1]]}"#.into());
    seeds.push(r#"{"results": [{"data": {"counts": {"0x0": 3, "0x3": 5}}}]}"#.into());
    fuzz(&seeds, |text| {
        let json = serde_json::from_str(text).unwrap_or_default();
        let outcomes = readouts.each_ref().map(|readout| readout.read(&json).map(drop));
        outcomes.into_iter().reduce(Result::or).unwrap()
    });
}
