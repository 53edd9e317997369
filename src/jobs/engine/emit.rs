//! Writes the circuits of a run and their manifest. Files gather in a temporary folder, and move
//! to their own only once the run has ended.

use std::fs;
use std::path::{Path, PathBuf};

use qgibbs_circuit::ir::Program;
use qgibbs_circuit::qasm;
use qgibbs_compile::export::{Pipeline, Placement, Prepared};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::files;
use qgibbs_support::{message, parameter};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

const FORMAT_VERSION: u32 = 1;
pub(crate) const MANIFEST: &str = "manifest.json";
const MOST_BYTES: u128 = 1 << 30;
const MOST_FILES: u128 = 50_000;
/// About what one step of a circuit takes in a file once it is flattened and routed.
const ROUTED_BYTES_A_STEP: u128 = 300;
/// The same once it is only flattened, as a block that measures is.
const FLAT_BYTES_A_STEP: u128 = 40;

#[derive(Serialize)]
struct Manifest {
    format_version: u32,
    circuits: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    file: String,
    runs: u64,
    two_qubit_gates: u128,
    #[serde(flatten)]
    placement: Option<Placement>,
}

pub(super) fn expected_bytes(program: &Program, export: &Pipeline) -> u128 {
    let steps = program.main.tally().steps;
    match (&export.device, export.optimize.dynamic) {
        (Some(_), _) => steps.saturating_mul(ROUTED_BYTES_A_STEP),
        (None, true) => steps.saturating_mul(FLAT_BYTES_A_STEP),
        (None, false) => qasm::size_bound(program, export.dialect),
    }
}

/// Each circuit of the run in `folder`, and how often it ran.
pub(crate) fn read_manifest(folder: &Path) -> Result<Vec<(PathBuf, u64)>> {
    #[derive(Deserialize)]
    struct Listing {
        format_version: u32,
        circuits: Vec<Listed>,
    }
    #[derive(Deserialize)]
    struct Listed {
        file: String,
        runs: u64,
    }
    let path = folder.join(MANIFEST);
    if !path.is_file() {
        return Err(Error::input(format!("{} is a folder with no {MANIFEST}", folder.display()))
            .with_help(message!(
                "`train ",
                parameter("emit_circuits"),
                "` writes a run's circuits"
            )));
    }
    let Listing { format_version, circuits } = files::read_json(&path, "a manifest")?;
    ensure!(
        format_version <= FORMAT_VERSION,
        "{} is from a later version of qgibbs",
        path.display()
    );
    ensure!(!circuits.is_empty(), "{} lists no circuit", path.display());
    Ok(circuits.into_iter().map(|own| (folder.join(own.file), own.runs)).collect())
}

pub(super) fn check_size(bytes: u128, files: u128, samples: u64) -> Result<()> {
    if bytes <= MOST_BYTES && files <= MOST_FILES {
        return Ok(());
    }
    Err(Error::limit(message!(
        parameter("emit_circuits"),
        format!(
            " would pass its limit of {} GiB or {MOST_FILES} files by Gibbs sample \
             {samples}; nothing was written",
            MOST_BYTES >> 30
        )
    ))
    .with_help(message!(
        "shorten the run, as with ",
        parameter("max_iterations"),
        format!(" {}, or use a smaller table", (samples / 4).max(1))
    )))
}

/// Fails unless `folder` is new, empty, or holds an earlier run, which will be replaced.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let mut entries = fs::read_dir(folder).map_err(|cause| Error::io("write to", folder, cause))?;
    let is_ours = |manifest: serde_json::Value| {
        manifest["format_version"].is_u64() && manifest["circuits"].is_array()
    };
    if entries.next().is_some()
        && !files::read_json(&folder.join(MANIFEST), "a manifest").is_ok_and(is_ours)
    {
        return Err(Error::io("write circuits to", folder, "it holds other files")
            .with_help("name a new or empty folder"));
    }
    Ok(())
}

fn is_circuit_file(name: &str) -> bool {
    let number = name
        .strip_prefix("circuit_")
        .and_then(|rest| rest.strip_suffix(".qasm").or(rest.strip_suffix(".ll")));
    number.is_some_and(|number| number.len() == 6 && number.bytes().all(|b| b.is_ascii_digit()))
}

pub(crate) struct Emitter {
    folder: PathBuf,
    staging: files::Temporary<TempDir>,
    circuits: Vec<Entry>,
}

impl Emitter {
    pub(crate) fn new(folder: &Path) -> Result<Self> {
        let beside = folder.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
        let staging = files::Temporary::folder_in(beside)
            .map_err(|e| Error::io("write to", folder, e.kind()))?;
        Ok(Self { folder: folder.to_owned(), staging, circuits: Vec::new() })
    }

    /// Writes a circuit that has run `runs` times, and returns its number.
    pub(crate) fn write(&mut self, circuit: &Prepared, runs: u64) -> Result<usize> {
        let file = format!("circuit_{:06}.{}", self.circuits.len(), circuit.dialect.extension());
        fs::write(self.staging.path().join(&file), circuit.text()?)
            .map_err(|cause| Error::io("write", &self.folder.join(&file), cause))?;
        let (two_qubit_gates, placement) =
            (circuit.cost.two_qubit_gates, circuit.placement.clone());
        self.circuits.push(Entry { file, runs, two_qubit_gates, placement });
        Ok(self.circuits.len() - 1)
    }

    pub(super) fn run_again(&mut self, number: usize) {
        self.circuits[number].runs += 1;
    }

    pub(crate) fn finish(self) -> Result<()> {
        let Self { folder, staging, circuits } = self;
        let manifest = Manifest { format_version: FORMAT_VERSION, circuits };
        files::write_with(&staging.path().join(MANIFEST), |file| {
            Ok(serde_json::to_writer_pretty(file, &manifest)?)
        })?;
        let publish = || -> std::io::Result<()> {
            fs::create_dir_all(&folder)?;
            for entry in fs::read_dir(&folder)? {
                let entry = entry?;
                if entry.file_name().to_str().is_some_and(is_circuit_file) {
                    fs::remove_file(entry.path())?;
                }
            }
            let mut names =
                manifest.circuits.iter().map(|entry| entry.file.as_str()).chain([MANIFEST]);
            names.try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))
        };
        publish().map_err(|cause| Error::io("write to", &folder, cause))
    }
}
