//! Training with a device drawing the samples.

use std::fs;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use serde_json::{Map, Value, json as value};

use crate::common::{Scratch, failure, json, report, run, text};

const CANCER: [&str; 4] = ["train", "fixtures/breast_cancer.csv", "--target", "diagnosis"];
const IRIS: [&str; 4] = ["train", "fixtures/iris.csv", "--target", "species"];
const TOY: [&str; 4] = ["train", "fixtures/toy.csv", "--target", "y"];
const DIRECT: [&str; 2] = ["--sampler", "direct"];

fn external<'a>(table: &[&'a str], folder: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [table, &["--engine", "external", "--run", folder], flags].concat()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn path<'a>(entry: &'a Value, key: &str) -> &'a str {
    entry[key].as_str().unwrap()
}

fn read(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

/// The counts of a perfect device.
fn simulated(entry: &Value) -> Value {
    let shots = entry["shots"].to_string();
    json(&["simulate", path(entry, "circuit"), "--shots", &shots])["counts"].take()
}

/// A device whose bits are each 1 with probability `ones`, whatever the circuit.
fn coins(width: usize, ones: f64) -> impl FnMut(&Value) -> Value {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    move |entry| {
        let mut counts = Map::new();
        for _ in 0..entry["shots"].as_u64().unwrap() {
            let bits: String =
                (0..width).map(|_| if rng.random_bool(ones) { '1' } else { '0' }).collect();
            let count = counts.entry(bits).or_insert(0.into());
            *count = (count.as_u64().unwrap() + 1).into();
        }
        counts.into()
    }
}

fn save(entry: &Value, counts: &Value) {
    fs::write(path(entry, "counts"), counts.to_string()).unwrap();
}

/// The last report and its warnings, with `device` answering every job.
fn finished(command: &[&str], mut device: impl FnMut(&Value) -> Value) -> (Value, String) {
    loop {
        let output = run(&[command, &["--json"]].concat());
        let report: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", text(&output.stderr)));
        let gave_up = report["converged"] == false && !command.contains(&"--max-iterations");
        assert_eq!(output.status.code(), Some(if gave_up { 3 } else { 0 }));
        if report["status"] == "done" {
            return (report, text(&output.stderr));
        }
        assert_eq!(report["status"], "waiting");
        report["pending"].as_array().unwrap().iter().for_each(|entry| save(entry, &device(entry)));
    }
}

fn assert_bounds_hold(run: &Value, table: &[&str]) {
    let optimum = number(&json(&[table, &["--solver", "exact"]].concat())["objective"]);
    assert!(number(&run["lower_bound"]) <= optimum + 1e-9, "{run}");
    assert!(optimum <= number(&run["objective"]) + 1e-9, "{run}");
}

#[test]
fn classes_share_jobs_and_the_bill_is_the_files_times_their_shots() {
    let scratch = Scratch::new();
    let (folder, model) = (scratch.path("run"), scratch.path("model.json"));
    let command = external(&IRIS, &folder, &["--device", "fez", "--model", &model]);
    let (mut gates, mut shots) = (0, 0);
    let (done, warnings) = finished(&command, |entry| {
        assert!(!Path::new(&model).exists());
        let circuit = fs::read_to_string(path(entry, "circuit")).unwrap();
        shots += entry["shots"].as_u64().unwrap();
        gates += entry["shots"].as_u64().unwrap() * circuit.matches("\ncz ").count() as u64;
        simulated(entry)
    });
    assert_eq!(
        (&done["cost"]["two_qubit_gates"], &done["backend"]["shots"]),
        (&gates.into(), &shots.into())
    );
    assert!(done["converged"] == true && !warnings.contains("guessing"), "{warnings}");
    assert!(Path::new(&model).exists());
    assert_bounds_hold(&done, &IRIS);

    let first = read(scratch.path("run/job_001/job.json"));
    let circuits = first["circuits"].as_array().unwrap();
    for class in ["setosa", "versicolor", "virginica"] {
        assert!(circuits.iter().any(|circuit| circuit["class"] == class));
    }
    for circuit in circuits {
        assert!(number(&circuit["estimated_success"]) >= 0.3);
        assert_eq!(circuit["outcomes"].as_object().unwrap().len(), 2 * 4);
    }
    assert_eq!(json(&command), done);
}

#[test]
fn a_device_that_ignores_its_circuits_is_told_on_and_falsifies_no_bound() {
    for ones in [0.5, 0.1, 0.0] {
        let scratch = Scratch::new();
        let folder = scratch.path("run");
        let (done, warnings) = finished(&external(&CANCER, &folder, &DIRECT), coins(5, ones));
        assert!(warnings.contains("no better than guessing"), "{warnings}");
        assert_eq!(done["backend"]["better_than_guessing"], false);
        assert_bounds_hold(&done, &CANCER);
    }
}

#[test]
fn a_stuck_device_is_told_on_even_when_its_one_outcome_is_lucky() {
    for seed in 0..12 {
        let (scratch, seed) = (Scratch::new(), seed.to_string());
        let folder = scratch.path("run");
        let flags = ["--seed", &seed, "--max-iterations", "1"];
        let (done, warnings) = finished(&external(&TOY, &folder, &flags), coins(3, 0.0));
        assert!(warnings.contains("one outcome far more often"), "{warnings}");
        assert_eq!(done["backend"]["better_than_guessing"], false);
    }
}

#[test]
fn bit_strings_saved_backwards_are_pointed_out() {
    let scratch = Scratch::new();
    let folder = scratch.path("run");
    let (_, warnings) = finished(&external(&CANCER, &folder, &DIRECT), |entry| {
        let Value::Object(counts) = simulated(entry) else { panic!("counts are an object") };
        counts.into_iter().map(|(bits, n)| (bits.chars().rev().collect::<String>(), n)).collect()
    });
    assert!(warnings.contains("check their order"), "{warnings}");
}

#[test]
fn a_run_that_finds_nothing_stops_and_can_be_told_to_go_on() {
    let scratch = Scratch::new();
    let folder = scratch.path("run");
    let (done, warnings) = finished(&external(&TOY, &folder, &[]), coins(3, 1.0));
    assert!(
        warnings.contains("10 jobs in a row") && warnings.contains("none of its shots"),
        "{warnings}"
    );
    assert_eq!((&done["converged"], &done["backend"]["jobs"]), (&false.into(), &10.into()));
    assert_bounds_hold(&done, &TOY);
    let longer = external(&TOY, &folder, &["--max-iterations", "20"]);
    assert_eq!(finished(&longer, simulated).0["converged"], true);
}

#[test]
fn faulty_counts_are_named_and_lose_nothing() {
    let scratch = Scratch::new();
    let folder = scratch.path("run");
    let command = external(&IRIS, &folder, &["--shots", "400"]);
    let pending = json(&command)["pending"].as_array().unwrap().clone();
    let first = simulated(&pending[0]);
    save(&pending[0], &first);
    assert_eq!(json(&command)["pending"].as_array().unwrap()[..], pending[1..]);

    let good = simulated(&pending[1]).to_string();
    let faults = [
        String::new(),
        good[..20].to_owned(),
        good.repeat(2),
        value!({"000": 150, "101": 50}).to_string(),
        value!({"000": 400, "101": 400}).to_string(),
        value!({"0000": 400}).to_string(),
        first.to_string(),
    ];
    let messages = faults.map(|fault| {
        fs::write(path(&pending[1], "counts"), fault).unwrap();
        scratch.hide(&failure(&command))
    });
    insta::assert_snapshot!(messages.concat());

    pending[1..].iter().for_each(|entry| save(entry, &simulated(entry)));
    let next = json(&command);
    assert_eq!((&next["job"], &next["backend"]["jobs"]), (&2.into(), &1.into()));
    save(&next["pending"][0], &first);
    assert!(failure(&command).contains("saved twice"));
}

#[test]
fn a_run_goes_on_only_as_it_began() {
    let scratch = Scratch::new();
    let (folder, rows) = (scratch.path("run"), fs::read_to_string(TOY[1]).unwrap());
    let table = scratch.file("toy.csv", &rows);
    let toy = ["train", &table, "--target", "y"];
    let waiting = json(&external(&toy, &folder, &[]));
    let changes: [&[&str]; 7] = [
        &["--lambda", "0.1"],
        &["--epsilon", "0.01"],
        &DIRECT,
        &["--shots", "10"],
        &["--seed", "1"],
        &["--device", "garnet"],
        &["--no-intercept"],
    ];
    let mut messages = changes.map(|flags| failure(&external(&toy, &folder, flags))).concat();
    for (old, new) in [("2.0,", "2.1,"), ("0,yes", "0,no"), ("a,b", "b,a")] {
        scratch.file("toy.csv", rows.replacen(old, new, 1));
        messages += &failure(&external(&toy, &folder, &[]));
    }
    insta::assert_snapshot!(scratch.hide(&messages));
    scratch.file("toy.csv", rows.replace('\n', "\r\n"));
    assert_eq!(json(&external(&toy, &folder, &[])), waiting);
}

#[test]
fn a_kill_between_any_two_steps_changes_nothing() {
    let scratch = Scratch::new();
    let (whole, broken) = (scratch.path("whole"), scratch.path("broken"));
    let expected = finished(&external(&CANCER, &whole, &DIRECT), simulated).0;
    let (command, state) = (external(&CANCER, &broken, &DIRECT), scratch.path("broken/state.json"));
    fs::create_dir(&broken).unwrap();
    scratch.file("broken/.tmp-half-a-state", "{");
    for job in 1..=expected["backend"]["jobs"].as_u64().unwrap() {
        let before = fs::read(&state);
        let waiting = json(&command);
        let written = scratch.path(&format!("broken/job_{job:03}"));
        // Killed while the job was being written, and then before the last one was closed.
        fs::rename(&written, scratch.path("broken/.job")).unwrap();
        assert_eq!(json(&command), waiting);
        if let Ok(before) = before {
            fs::remove_dir_all(&written).unwrap();
            fs::write(&state, before).unwrap();
            assert_eq!(json(&command), waiting);
        }
        save(&waiting["pending"][0], &simulated(&waiting["pending"][0]));
    }
    assert_eq!(json(&command), expected);
    // Counts that have been taken are not read again.
    scratch.file("broken/job_001/counts_001.json", "{}");
    assert_eq!(json(&command), expected);
}

/// A copy of a stored run, whose second job waits for counts.
fn stored_run(scratch: &Scratch, name: &str) -> String {
    for folder in ["", "job_001", "job_002"] {
        fs::create_dir_all(Path::new(&scratch.path(name)).join(folder)).unwrap();
        for entry in fs::read_dir(Path::new("fixtures").join(name).join(folder)).unwrap().flatten()
        {
            let name = format!("{name}/{folder}/{}", entry.file_name().display());
            entry.path().is_file().then(|| scratch.file(&name, fs::read(entry.path()).unwrap()));
        }
    }
    scratch.path(name)
}

#[test]
fn a_run_folder_of_version_1_goes_on() {
    let scratch = Scratch::new();
    let folder = stored_run(&scratch, "run_v1");
    let command = external(&TOY, &folder, &["--device", "line:3"]);
    let waiting = json(&command);
    assert_eq!((&waiting["job"], &waiting["backend"]["shots"]), (&2.into(), &1000.into()));
    let done = finished(&command, simulated).0;
    assert_eq!((&done["converged"], &done["lambda"]), (&true.into(), &0.05.into()));
    assert!(failure(&[&command[..], &["--lambda", "0.1"]].concat()).contains("--lambda 0.05"));

    let mut state = read(scratch.path("run_v1/state.json"));
    state["format_version"] = 99.into();
    scratch.file("run_v1/state.json", state.to_string());
    assert!(failure(&command).contains("format version 99"));
}

#[test]
fn a_run_folder_of_version_1_reads_its_table_as_it_did() {
    let scratch = Scratch::new();
    let folder = stored_run(&scratch, "run_v1_ids");
    let table = ["train", "fixtures/run_v1_ids/table.csv", "--target", "y"];
    let command = external(&table, &folder, &DIRECT);
    assert_eq!(json(&command)["job"], 2);
    let done = finished(&command, simulated).0;
    assert!(done["converged"] == true && done["features"] == 8, "{done}");
    // A new run leaves out the IDs, and tells the labels 3.1 and 3.10 apart.
    let fresh = json(&[&table[..], &["--solver", "exact"]].concat());
    assert!(fresh["features"] == 7 && fresh["fits"].as_array().unwrap().len() == 3, "{fresh}");
}

#[test]
fn a_stored_run_keeps_its_held_out_rows_its_features_and_its_lambda() {
    let flags = ["--sampler", "direct", "--test-size", "0.3", "--select", "3", "--lambda", "auto"];
    for name in ["run_v1_chosen", "run_v2"] {
        let scratch = Scratch::new();
        let folder = stored_run(&scratch, name);
        let state = read(Path::new(&folder).join("state.json"));
        let lambda = state["settings"]["lambda"].as_str().unwrap().parse::<f64>();
        let lambda = lambda.map_or_else(|_| state["choices"]["lambdas"][0].clone(), Value::from);
        let command = external(&IRIS, &folder, &flags);
        assert_eq!(json(&command)["job"], 2);
        let done = finished(&command, simulated).0;
        assert_eq!((&done["lambda"], &done["features"]), (&lambda, &3.into()));
        assert!(done["converged"] == true && done["test_rows"] == 45, "{done}");
    }
}

#[test]
fn shots_that_were_rounded_up_are_taken_and_billed_as_they_ran() {
    let scratch = Scratch::new();
    let folder = scratch.path("run");
    let command = external(&CANCER, &folder, &["--sampler", "direct", "--max-iterations", "1"]);
    let (done, _) = finished(&command, |entry| {
        simulated(&value!({"circuit": entry["circuit"], "shots": 1024}))
    });
    assert_eq!(
        (&done["backend"]["shots"], &done["cost"]["circuit_runs"]),
        (&1024.into(), &1024.into())
    );
}

#[test]
fn of_two_runs_on_a_new_folder_the_loser_says_that_it_is_in_use() {
    for _ in 0..20 {
        let scratch = Scratch::new();
        let folder = scratch.path("run");
        let start = || run(&external(&IRIS, &folder, &DIRECT));
        let outputs = std::thread::scope(|scope| {
            [scope.spawn(start), scope.spawn(start)].map(|it| it.join().unwrap())
        });
        assert!(outputs.iter().any(|output| output.status.success()));
        for loser in outputs.iter().filter(|output| !output.status.success()) {
            assert!(
                text(&loser.stderr).contains("another run is using it"),
                "{}",
                text(&loser.stderr)
            );
        }
    }
}

#[test]
fn a_rust_caller_makes_the_same_run_as_the_files() {
    let scratch = Scratch::new();
    let folder = scratch.path("run");
    let expected = finished(&external(&IRIS, &folder, &[]), simulated).0;
    let table = qgibbs::Table::read(IRIS[1], "species").unwrap();
    let mut run = qgibbs::DeviceRun::new(&qgibbs::SparseSvm::new(), &table).unwrap();
    assert!(run.tell(&[]).is_err());
    let state = read(scratch.path("run/state.json"));
    for (job, counts) in state["counts"].as_array().unwrap().iter().enumerate() {
        let circuits = run.ask().unwrap().unwrap();
        let written = scratch.path(&format!("run/job_{:03}/circuit_001.qasm", job + 1));
        assert_eq!(circuits[0].qasm, fs::read_to_string(written).unwrap());
        assert!(run.tell(&[]).is_err());
        assert!(run.tell(&vec![[("2".into(), 1)].into(); circuits.len()]).is_err());
        run.tell(&serde_json::from_value::<Vec<_>>(counts.clone()).unwrap()).unwrap();
    }
    assert!(run.ask().unwrap().is_none());
    let trained = run.finish().unwrap();
    assert!((trained.objective() - number(&expected["objective"])).abs() < 1e-12);
    assert_eq!(
        trained.cost().unwrap().two_qubit_gates as f64,
        number(&expected["cost"]["two_qubit_gates"])
    );
}

#[test]
fn the_jobs_of_random_bits_are_those_that_coins_take() {
    let scratch = Scratch::new();
    let (good, bad) = (scratch.path("good"), scratch.path("bad"));
    let flags = ["--sampler", "direct", "--max-iterations", "500", "--epsilon", "0.01"];
    let device = finished(&external(&CANCER, &good, &flags), simulated).0["backend"].take();
    let coins = finished(&external(&CANCER, &bad, &flags), coins(5, 0.5)).0["backend"].take();
    let (guessed, taken) = (number(&device["random_bits"]["jobs"]), number(&coins["jobs"]));
    assert!(
        number(&device["jobs"]) < guessed && (0.5..2.0).contains(&(guessed / taken)),
        "{device} {coins}"
    );
    assert_eq!(device["random_bits"]["converged"], true);
}

#[test]
fn the_harder_irises_train_under_a_trapped_ion_machines_noise() {
    let scratch = Scratch::new();
    let rows = fs::read_to_string(IRIS[1]).unwrap();
    let rows: String = rows.split_inclusive('\n').filter(|row| !row.contains("setosa")).collect();
    let (table, emitted) = (scratch.file("irises.csv", rows), scratch.path("circuits"));
    let table = ["train", &table, "--target", "species"];
    let flags = ["--engine", "noisy", "--device", "quantinuum-h2", "--epsilon", "0.05"];
    let done = json(&[&table[..], &flags, &["--emit-circuits", &emitted]].concat());
    let backend = &done["backend"];
    assert!(done["converged"] == true && backend["better_than_guessing"] == true, "{backend}");
    assert!(number(&backend["lowest_estimated_success"]) >= 0.3);
    assert_bounds_hold(&done, &table);
    let manifest = read(scratch.path("circuits/manifest.json"));
    let gates = |entry: &Value| number(&entry["runs"]) * number(&entry["two_qubit_gates"]);
    let gates: f64 = manifest["circuits"].as_array().unwrap().iter().map(gates).sum();
    assert_eq!(gates, number(&done["cost"]["two_qubit_gates"]));

    let folder = scratch.path("run");
    let recorded = [&table[..], &flags, &["--run", &folder, "--threads", "1"]].concat();
    json(&[&recorded[..], &["--max-iterations", "1"]].concat());
    assert_eq!(json(&recorded), done);
}

#[test]
fn the_direct_sampler_stays_labelled_and_selection_works() {
    let flags = ["--engine", "noisy", "--device", "garnet", "--select", "8", "--test-size", "0.2"];
    let report = report(&[&CANCER[..], &DIRECT, &flags].concat());
    for part in ["classically computed", "random bits would have", "test accuracy", "MIQUBO"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn what_cannot_run_is_refused_before_a_job_is_written() {
    let scratch = Scratch::new();
    let (folder, notes) = (scratch.path("run"), scratch.file("notes.txt", "mine"));
    let too_wide = failure(&external(&CANCER, &folder, &["--device", "rigetti-ankaa"]));
    assert!(
        too_wide.contains("does not fit") && too_wide.contains("--sampler direct"),
        "{too_wide}"
    );
    let here = scratch.path("");
    let commands = [
        [&TOY[..], &["--engine", "external"]].concat(),
        [&TOY[..], &["--engine", "noisy"]].concat(),
        [&TOY[..], &["--run", &folder]].concat(),
        [&TOY[..], &["--shots", "5"]].concat(),
        external(&TOY, &folder, &["--shots", "0"]),
        external(&TOY, &folder, &["--solver", "saddle"]),
        external(&TOY, &folder, &["--sampler", "qsvt"]),
        external(&TOY, &folder, &["--emit-circuits", &folder]),
        external(&TOY, &here, &[]),
        external(&TOY, &notes, &[]),
    ];
    insta::assert_snapshot!(scratch.hide(&commands.map(|command| failure(&command)).concat()));
    assert_eq!(scratch.entries().len(), 1);
}
