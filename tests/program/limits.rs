//! Inputs that do not fit in memory are refused before they are built, and never abort.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::common::{Scratch, failure, text};

/// The refusal to train on `data` within `megabytes` of address space.
fn refusal(megabytes: u32, data: &str, flags: &[&str]) -> String {
    let script = format!("ulimit -v {megabytes}000; exec \"$0\" --threads 1 train \"$@\"");
    let program = ["-c", &script, env!("CARGO_BIN_EXE_qgibbs"), data];
    let run = Command::new("sh").args(program).args(flags).output().unwrap();
    assert_eq!(run.status.code(), Some(1), "{run:?}");
    text(&run.stderr)
}

#[test]
fn a_table_without_room_is_refused_at_the_first_step_that_shows_it() {
    let scratch = Scratch::new();
    let large = scratch.path("large");
    std::fs::File::create(&large).unwrap().set_len(300 << 20).unwrap();
    assert!(refusal(600, &large, &[]).contains("more than is free"));

    let names: String = (0..99).map(|column| format!("x{column},")).collect();
    let bits = format!("{names}y\n{}", format!("{}1\n", "0,".repeat(99)).repeat(500_000));
    assert!(
        refusal(800, &scratch.file("bits", bits), &["--target", "y"])
            .contains("lines by 100 columns")
    );

    let levels: String = (0..50_000).map(|row| format!("c{},{}\n", row % 1000, row % 2)).collect();
    let one_hot = scratch.file("levels", format!("x,y\n{levels}"));
    assert!(refusal(600, &one_hot, &["--target", "y"]).contains("learning from 50000 rows"));

    let wide = scratch.file("wide", "1 1:1 1000000:1\n".repeat(201));
    assert!(refusal(600, &wide, &[]).contains("limit of 200 million cells"));
}

#[test]
fn a_libsvm_file_is_no_payoff_matrix_however_wide() {
    let scratch = Scratch::new();
    let game = scratch.file("game.svm", "1 1:1 999999:1\n".repeat(198));
    assert!(failure(&["solve", &game, "--kind", "game"]).contains("is not a number"));
}
