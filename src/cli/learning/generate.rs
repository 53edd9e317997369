//! The `generate` command.

use std::path::PathBuf;

use qgibbs_support::error::Result;
use qgibbs_support::files;
use qgibbs_table::generate::{GenerateOptions, Kind, generate};
use qgibbs_table::to_csv;

use crate::cli::output::Report;
use crate::cli::spelling::named;
use crate::cli::{Output, Session};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[arg(value_parser = named::<Kind>())]
    kind: Kind,
    /// Samples, m [default: by kind]
    #[arg(long, value_name = "M")]
    rows: Option<usize>,
    /// Features, p [default: by kind]
    #[arg(long, value_name = "P")]
    features: Option<usize>,
    /// Features that tell the classes apart [default: subgaussian 1 + 8 ln p, search ln p]
    #[arg(long, value_name = "N")]
    informative: Option<usize>,
    /// Subgaussian: an informative feature has class means of ±C [default: 1.25]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    separation: Option<f64>,
    /// Subgaussian: the furthest that a sample lies on the wrong side [default: 8 ln p]
    #[arg(long, value_name = "DELTA", allow_negative_numbers = true)]
    truncation: Option<f64>,
    /// Majority: how many of the m/2 bits are ones [default: drawn from the seed]
    #[arg(long, value_name = "T")]
    ones: Option<usize>,
    /// Write the CSV here and print a summary
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        let Self { kind, rows, features, informative, separation, truncation, ones, output } = self;
        let seed = session.seed;
        let options =
            GenerateOptions { rows, features, informative, separation, truncation, ones, seed };
        let generated = generate(kind, &options)?;
        let csv = to_csv(generated.table.columns())?;
        let Some(path) = output.filter(|path| !files::is_standard(path)) else {
            return Output::new(csv, &generated).map(Output::data);
        };

        session.catch_interrupts();
        files::write(&path, csv)?;
        let mut report = Report::default();
        report.row("table", path.display());
        report.row("rows", generated.rows).row("features", generated.features);
        if !generated.informative.is_empty() {
            report.row("informative features", generated.informative.join(" "));
        }
        if let Some(ones) = generated.ones {
            report.row("ones", ones);
        }
        Output::new(report, &generated)
    }
}
