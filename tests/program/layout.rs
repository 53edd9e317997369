//! The source keeps the shape that docs/architecture.md describes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{in_repository, report};

/// Each imports only from those before it.
const FOLDERS: [&str; 10] =
    ["support", "table", "circuit", "backend", "anneal", "learn", "game", "quantum", "jobs", "cli"];

/// Each Rust file below `folder`, without its comments.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            found.push((path, code.collect::<Vec<_>>().join("\n")));
        }
    }
    found
}

#[test]
fn imports_run_one_way() {
    for (place, folder) in FOLDERS.iter().enumerate() {
        for (path, code) in sources(&in_repository("src").join(folder)) {
            for later in &FOLDERS[place + 1..] {
                assert!(!code.contains(&format!("crate::{later}::")), "{path:?} imports {later}");
            }
        }
    }
}

#[test]
fn the_core_names_parameters_and_knows_no_front_end() {
    let reference = report(&["reference"]);
    let core = FOLDERS[..9].iter().flat_map(|folder| sources(&in_repository("src").join(folder)));
    for (path, code) in core.filter(|(path, _)| !path.ends_with("tests.rs")) {
        let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        assert!(!code.contains("clap::") && !code.contains("pyo3"), "{path:?}");
        let is_flag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_lowercase());
        assert!(!code.split(" --").skip(1).any(is_flag), "{path:?} names a flag");
        for placeholder in code.split('⟦').skip(1) {
            let name = placeholder.split(['⟧', '=']).next().unwrap_or_default().replace('_', "-");
            let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            assert!(
                !is_name || reference.contains(&format!("-{name}")),
                "{path:?}: no flag is {name}"
            );
        }
    }
}
