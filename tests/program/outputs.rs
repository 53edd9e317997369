//! Outputs replace only what they may, and leave nothing half-written.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::common::{Scratch, command, failure, report, text};

const COIN: &str = "fixtures/devices/coin.qasm";

fn mode(path: &str) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_replaced_file_keeps_its_mode_and_a_protected_one_stays() {
    let scratch = Scratch::new();
    let output = scratch.file("out.qasm", "old");
    fs::set_permissions(&output, Permissions::from_mode(0o440)).unwrap();
    assert!(failure(&["optimize", COIN, "-o", &output]).contains("write-protected"));
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");

    fs::set_permissions(&output, Permissions::from_mode(0o640)).unwrap();
    report(&["optimize", COIN, "-o", &output]);
    assert!(fs::read_to_string(&output).unwrap().starts_with("OPENQASM") && mode(&output) == 0o640);
}

#[test]
fn a_link_is_followed_even_to_a_new_file() {
    let scratch = Scratch::new();
    symlink("new.qasm", scratch.path("link")).unwrap();
    report(&["optimize", COIN, "-o", &scratch.path("link")]);
    assert!(
        fs::read_link(scratch.path("link")).is_ok()
            && fs::exists(scratch.path("new.qasm")).unwrap()
    );
}

#[test]
fn standard_output_is_written_through_wherever_it_points() {
    let arguments = ["optimize", COIN, "-o", "/dev/stdout"];
    let piped = report(&arguments);
    assert!(piped.starts_with("OPENQASM"));

    let scratch = Scratch::new();
    let log = scratch.file("log", "earlier\n");
    let appending = File::options().append(true).open(&log).unwrap();
    assert!(command(&arguments).stdout(appending).status().unwrap().success());
    assert_eq!(fs::read_to_string(log).unwrap(), format!("earlier\n{piped}"));
}

#[test]
fn no_output_replaces_a_file_that_is_read() {
    let scratch = Scratch::new();
    let (device, model, embedding) =
        (scratch.path("device.json"), scratch.path("model.json"), scratch.path("embedded.json"));
    report(&["devices", "line:4", "-o", &device]);
    report(&["select", "fixtures/iris.csv", "--target", "species", "-k", "2", "-o", &model]);
    fs::copy(crate::common::in_repository("fixtures/annealing/embedding_v1.json"), &embedding)
        .unwrap();
    let library = scratch.file("mine.inc", "gate flip a { U(pi, 0, pi) a; }\n");
    let circuit =
        scratch.file("in.qasm", "OPENQASM 3.0;\ninclude \"mine.inc\";\nqubit q;\nflip q;\n");
    let commands: [&[&str]; 7] = [
        &["optimize", &circuit, "-o", &library],
        &["draw", &circuit, "-o", &library],
        &["optimize", &circuit, "--device", &device, "-o", &device],
        &["compile", "grover", "circuits/grover.json", "--device", &device, "-o", &device],
        &["train", "fixtures/toy.csv", "--target", "y", "--device", &device, "--model", &device],
        &["devices", &device, "-o", &device],
        &["embed", &model, "--embedding", &embedding, "-o", &embedding],
    ];
    for arguments in commands {
        let output = arguments.last().unwrap();
        let before = fs::read(output).unwrap();
        assert!(failure(arguments).contains("already reads or writes"), "{arguments:?}");
        assert_eq!(fs::read(output).unwrap(), before);
    }
    report(&["optimize", &circuit, "-o", &circuit]);
    assert!(!fs::read_to_string(circuit).unwrap().contains("mine.inc"));
}

#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let scratch = Scratch::new();
    let output = scratch.file("table.csv", "old");
    let script = "ulimit -f 1; exec \"$0\" generate subgaussian --rows 2000 -o \"$1\"";
    let run = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_qgibbs"), &output])
        .output()
        .unwrap();
    assert!(text(&run.stderr).contains("cannot write"), "{run:?}");
    assert_eq!((scratch.entries().len(), fs::read_to_string(output).unwrap()), (1, "old".into()));
}

#[test]
fn termination_leaves_no_temporary_file() {
    let scratch = Scratch::new();
    let folder = scratch.path("circuits");
    let train = [
        "train",
        "fixtures/breast_cancer.csv",
        "--target",
        "diagnosis",
        "--emit-circuits",
        &folder,
    ];
    let mut child = command(&train).stdout(Stdio::null()).spawn().unwrap();
    while scratch.entries().is_empty() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it wrote anything");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_eq!(scratch.entries(), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_dash_is_standard_input_or_output_and_a_slash_makes_no_file() {
    let scratch = Scratch::new();
    let circuit = scratch.file("in.qasm", "OPENQASM 3.0;\nqubit q;\n");
    let before = fs::read(&circuit).unwrap();
    let redirected = command(&["draw", "-", "-o", &circuit])
        .stdin(File::open(&circuit).unwrap())
        .output()
        .unwrap();
    assert!(text(&redirected.stderr).contains("already reads or writes"), "{redirected:?}");
    assert_eq!(fs::read(&circuit).unwrap(), before);

    let piped = command(&["optimize", &circuit, "-o", "-"]).current_dir(scratch.path("")).output();
    assert!(piped.unwrap().stdout.starts_with(b"OPENQASM"));
    assert!(failure(&["optimize", &circuit, "-o", &scratch.path("new/")]).contains("folder"));
    assert_eq!(scratch.entries().len(), 1);
}
