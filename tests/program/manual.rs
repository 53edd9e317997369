//! The documented commands run, and the generated reference is current.

use crate::common::{Scratch, command, report, text};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_documented_commands_run_in_order() {
    let scratch = Scratch::new();
    let lines = [include_str!("../../README.md"), include_str!("../../docs/examples.md")]
        .into_iter()
        .flat_map(str::lines);
    let commands: Vec<&str> = lines
        .filter_map(|line| {
            line.strip_prefix("qgibbs ").or(line.strip_prefix("cargo run --release -- "))
        })
        .collect();
    assert!(commands.len() >= 10);
    for line in commands {
        let in_repository =
            |word: &str| word.starts_with("fixtures/") || word.starts_with("circuits/");
        let words = line
            .split_whitespace()
            .map(|word| if in_repository(word) { format!("{ROOT}/{word}") } else { word.into() });
        let output = command(&[]).args(words).current_dir(scratch.path("")).output().unwrap();
        assert!(output.status.success(), "{line}: {}", text(&output.stderr));
    }
}

/// `INSTA_UPDATE=always cargo test` rewrites it.
#[test]
fn the_reference_is_current_and_every_help_ends_with_an_example() {
    let (reference, path) = (report(&["reference"]), format!("{ROOT}/docs/commands.md"));
    if crate::common::is_updating() {
        std::fs::write(&path, &reference).unwrap();
    }
    assert!(reference == std::fs::read_to_string(path).unwrap(), "docs/commands.md is out of date");
    for section in reference.split("\n## ").skip(1) {
        assert!(section.contains("\nExample"), "{section}");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(report(&["completions", shell]).contains("emit-circuits"), "{shell}");
    }
}
