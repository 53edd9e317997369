//! The `predict` command.

use std::path::PathBuf;

use serde::Serialize;

use crate::cli::output::{Report, grouped};
use crate::cli::table_args::FormArgs;
use crate::cli::{Output, Session};
use crate::support::error::Result;
use crate::support::files;
use crate::support::warning::Warnings;
use crate::table::model::{Model, Predictions};
use crate::table::{Purpose, ReadOptions, Table, to_csv};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A model saved by `train` or `svm`
    model: PathBuf,
    /// A table with the model's columns in any order, or - for standard input
    data: PathBuf,
    /// Write the CSV here and print a summary
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    // Scripts pass the same table flags to every command, but the model already knows its columns.
    #[arg(long, hide = true)]
    target: Option<String>,
    #[arg(long, hide = true)]
    ignore: Vec<String>,
    #[arg(long, hide = true)]
    categorical: Vec<String>,
    #[command(flatten)]
    form: FormArgs,
}

#[derive(Serialize)]
struct Summary {
    rows: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r2: Option<f64>,
    predictions: Vec<serde_json::Value>,
}

impl Arguments {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(&[&self.output], &[&self.model, &self.data])?;
        let model = Model::load(&self.model)?;
        let (conventions, mut warnings) = (self.form.conventions(), Warnings::default());
        let options = ReadOptions { purpose: Purpose::Prediction, ..self.form.options() };
        let read = Table::read(&self.data, &options, &mut warnings).and_then(|table| {
            Ok((model.encoding().encode(&table, conventions, &mut warnings)?, table))
        });
        session.warn_all(warnings);
        let (features, table) = read?;
        let predictions = model.predict(&features);

        let truth = model.encoding().target_of(&table, self.target.as_deref(), conventions);
        let grade = truth.and_then(|truth| model.grade(&predictions, &truth));
        let (accuracy, r2, values) = match &predictions {
            Predictions::Numbers(values) => {
                (None, grade, values.iter().map(|&v| v.into()).collect())
            }
            Predictions::Classes(places) => {
                (grade, None, places.iter().map(|&c| model.classes()[c].as_str().into()).collect())
            }
        };
        let summary = Summary { rows: table.rows(), accuracy, r2, predictions: values };
        let csv = to_csv(&[model.to_column(predictions)])?;
        let Some(path) = &self.output else { return Output::new(csv, &summary) };

        session.catch_interrupts();
        files::write(path, csv)?;
        let mut report = Report::default();
        report
            .row("predictions", format!("{} in {}", grouped(summary.rows as u128), path.display()));
        if let Some(accuracy) = accuracy {
            report.row("accuracy", format!("{:.1}%", 100.0 * accuracy));
        }
        if let Some(r2) = r2 {
            report.row("R²", format!("{r2:.4}"));
        }
        Output::new(report, &summary)
    }
}
