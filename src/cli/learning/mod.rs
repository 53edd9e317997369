//! Commands: predict, svm and generate.

mod class_metrics;
mod generate;
mod predict;
mod svm;

use qgibbs_support::error::Result;

use super::{Output, Session};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Apply a saved model to a table, and write its predictions as CSV
    #[command(
        after_help = "Example:\n  qgibbs predict model.json fixtures/iris.csv -o predictions.csv"
    )]
    Predict(predict::Arguments),
    /// Train a classical kernel SVM for classes or numbers, exactly or as a QUBO
    #[command(
        after_help = "Example:\n  qgibbs svm fixtures/iris.csv --target species --model model.json"
    )]
    Svm(Box<svm::Arguments>),
    /// Write one of the paper's synthetic problems as CSV, with the target y
    #[command(
        after_help = "Example:\n  qgibbs generate subgaussian --rows 100 --features 256 -o table.csv"
    )]
    Generate(generate::Arguments),
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Predict(arguments) => arguments.run(session),
            Self::Svm(arguments) => arguments.run(session),
            Self::Generate(arguments) => arguments.run(session),
        }
    }
}
