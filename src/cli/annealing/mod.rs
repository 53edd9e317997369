//! Commands: select, anneal, embed and decode.

mod anneal;
mod evaluate;
mod hardware;
mod select;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use qgibbs_anneal::bqm::{Bqm, BqmFormat, Vartype};
use qgibbs_support::error::Result;
use qgibbs_support::files;
use qgibbs_support::warning::Warnings;

use super::output::Report;
use super::{Output, Session};
use crate::cli::spelling::named;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Choose k features by mutual information, and export the QUBO for an annealer
    #[command(after_help = "Example:\n  \
        qgibbs select fixtures/breast_cancer.csv --target diagnosis -k 5 -o model.json")]
    Select(Box<select::Args>),
    /// Find the lowest-energy states of a binary quadratic model on this computer
    #[command(
        after_help = "Example:\n  qgibbs anneal model.json --sampler sa --reads 100 -o samples.json"
    )]
    Anneal(anneal::Args),
    /// Map a binary quadratic model onto the qubits of a D-Wave annealer
    #[command(
        after_help = "Example:\n  qgibbs embed model.json --topology pegasus:16 -o embedded.json"
    )]
    Embed(hardware::EmbedArgs),
    /// Turn a sampler's answers back into features
    #[command(
        after_help = "Example:\n  qgibbs decode model.json samples.json --embedding embedded.json"
    )]
    Decode(hardware::DecodeArgs),
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Select(arguments) => arguments.run(session),
            Self::Anneal(arguments) => arguments.run(session),
            Self::Embed(arguments) => arguments.run(session),
            Self::Decode(arguments) => arguments.run(session),
        }
    }
}

#[derive(clap::Args)]
#[group(skip)]
struct ModelArgs {
    /// A binary quadratic model: dimod's JSON, BQM or CQM file, or COO, LP or qbsolv text
    bqm: PathBuf,
    /// The variables of a COO file that has no `# vartype=` line
    #[arg(long, ignore_case = true, value_parser = named::<Vartype>())]
    vartype: Option<Vartype>,
}

impl ModelArgs {
    fn load(&self) -> Result<Bqm> {
        Bqm::read(&self.bqm, self.vartype)
    }
}

/// Where a model is to be written, and in which format: the one `asked` for, or else its ending's.
pub(super) fn model_output<'a>(
    path: &'a Option<PathBuf>,
    asked: Option<BqmFormat>,
    json: BqmFormat,
    session: &Session,
) -> Result<Option<(&'a Path, BqmFormat)>> {
    let Some(file) = path else { return Ok(None) };
    let mut warnings = Warnings::default();
    let format = asked.map_or_else(|| BqmFormat::of_path(file, json, &mut warnings), Ok)?;
    // COO and LP text may well be called .txt, and be written again.
    if !matches!(format, BqmFormat::Coo | BqmFormat::Lp)
        || file.extension().is_none_or(|it| it != "txt")
    {
        files::check_not_a_table(&[path])?;
    }
    session.warn_all(warnings);
    Ok(Some((file, format)))
}

/// Samples and embeddings have one format, whatever their file's ending promises.
fn warn_unless_json(path: &Option<PathBuf>, session: &Session) {
    if let Some(path) = path
        && path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("json"))
    {
        session.warn(format!("{} is written as JSON, whatever its ending", path.display()));
    }
}

/// More names than this are left to the JSON.
const NAMES_SHOWN: usize = 40;

/// A row with the variables of `sample` that are 1.
fn report_sample(report: &mut Report, sample: &IndexMap<String, i8>) {
    let set: Vec<&str> =
        sample.iter().filter(|entry| *entry.1 == 1).map(|entry| entry.0.as_str()).collect();
    let more = if set.len() > NAMES_SHOWN { ", ... (--json lists all)" } else { "" };
    let names = set[..set.len().min(NAMES_SHOWN)].join(", ");
    report.row(format!("set to 1 ({} of {})", set.len(), sample.len()), format!("{names}{more}"));
}

/// Twelve significant digits, which hides the rounding of a long sum.
fn rounded(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}
