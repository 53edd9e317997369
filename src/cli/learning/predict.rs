//! The `predict` command.

use std::path::PathBuf;

use qgibbs_learn::model::{Model, Predictions};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use qgibbs_table::{Column, to_csv};
use serde::Serialize;

use crate::cli::output::{Report, grouped};
use crate::cli::table_args::FormArgs;
use crate::cli::{Output, Session};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A model saved by `train` or `svm`
    model: PathBuf,
    /// A table with the model's columns in any order, or - for standard input
    data: PathBuf,
    /// Write the CSV here and print a summary
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Fail unless the model gives probabilities; a calibrated model always adds them
    #[arg(long)]
    probability: bool,
    /// Copy this column to the output, before the predictions
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    ids: Option<Vec<String>>,
    predictions: Predicted,
    #[serde(flatten)]
    calibrated: Option<Probabilities>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Predicted {
    Numbers(Vec<f64>),
    Labels(Vec<String>),
}

#[derive(Serialize)]
struct Probabilities {
    classes: Vec<String>,
    /// For each row, in the order of `classes`.
    probabilities: Vec<Vec<f64>>,
}

impl Probabilities {
    fn columns(&self) -> impl Iterator<Item = Column> {
        self.classes.iter().enumerate().map(|(class, label)| {
            let values = self.probabilities.iter().map(|row| row[class]).collect();
            Column::numbers(format!("probability_{label}"), values)
        })
    }
}

impl Arguments {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(
            &[&self.output],
            [&self.model, &self.data].into_iter().chain(&self.form.labels),
        )?;
        let model = Model::load(&self.model)?;
        session.warn_all(model.convergence_warning());
        let (conventions, mut warnings) = (self.form.conventions(), Warnings::default());
        let read =
            model.encoding().read_table(&self.data, self.form.options(), &mut warnings).and_then(
                |table| Ok((model.encoding().encode(&table, conventions, &mut warnings)?, table)),
            );
        session.warn_all(warnings);
        let (features, table) = read?;
        let predictions = model.checked_predict(&features)?;
        let calibrated = model.probabilities(&features).map(|probabilities| Probabilities {
            classes: model.classes().to_vec(),
            probabilities,
        });
        ensure!(
            calibrated.is_some() || !self.probability,
            message!(
                "the model gives no probabilities, as it was not made by `train ",
                parameter("probability"),
                "`"
            )
        );

        let truth = model.encoding().target_of(&table, conventions);
        let grade = truth.and_then(|truth| model.grade(&predictions, &truth));
        let (accuracy, r2, values) = match &predictions {
            Predictions::Numbers(values) => (None, grade, Predicted::Numbers(values.clone())),
            Predictions::Classes(places) => {
                let labels = places.iter().map(|&class| model.classes()[class].clone());
                (grade, None, Predicted::Labels(labels.collect()))
            }
        };
        let id = self.id.as_deref().map(|name| table.identifiers(name)).transpose()?;
        let ids = id.as_ref().map(|id| (0..table.rows()).map(|row| id.cell(row).into()).collect());
        let mut columns: Vec<Column> =
            id.into_iter().chain([model.to_column(predictions)]).collect();
        columns.extend(calibrated.iter().flat_map(Probabilities::columns));
        let csv = to_csv(&columns)?;
        let summary =
            Summary { rows: table.rows(), accuracy, r2, ids, predictions: values, calibrated };
        let Some(path) = self.output.as_deref().filter(|path| !files::is_standard(path)) else {
            return Output::new(csv, &summary).map(Output::data);
        };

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
