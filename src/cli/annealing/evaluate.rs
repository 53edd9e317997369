//! The flags and the report of `select --evaluate`.

use qgibbs_learn::evaluate::{EvaluateOptions, Evaluation, Scores};
use qgibbs_learn::svm::{self, KernelName};

use super::Report;
use crate::cli::spelling::named;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Evaluation options")]
pub(super) struct Args {
    /// Compare an SVM's test score on MIQUBO, MI ranking, JMI, mRMR, PCA and all features
    #[arg(long)]
    evaluate: bool,
    /// The published settings: gamma = C = 1, tube 0.001 and ten bins of equal width
    #[arg(long)]
    pub(super) paper: bool,
    /// Random splits into training and test rows
    #[arg(long, default_value_t = EvaluateOptions::default().splits, value_name = "N", requires = "evaluate")]
    splits: usize,
    /// The share of the rows that each split holds out
    #[arg(long, default_value_t = EvaluateOptions::default().test_size, value_name = "F", requires = "evaluate")]
    test_size: f64,
    #[arg(long, default_value_t, requires = "evaluate", value_parser = named::<KernelName>())]
    kernel: KernelName,
    /// The cost of an error [default: 1]
    #[arg(long, requires = "evaluate")]
    c: Option<f64>,
    /// The kernel's gamma [default: one over the number of features]
    #[arg(long, value_name = "G", requires = "evaluate")]
    gamma: Option<f64>,
    /// The error that is free in a regression, in deviations of the target [default: 0.1]
    #[arg(long, value_name = "E", requires = "evaluate")]
    tube: Option<f64>,
}

impl Args {
    pub(super) fn options(&self) -> Option<EvaluateOptions> {
        let usual = svm::SvmOptions::default();
        let svm = svm::SvmOptions {
            kernel: self.kernel,
            c: self.c.unwrap_or(usual.c),
            gamma: self.gamma.or(self.paper.then_some(1.0)),
            tube: self.tube.unwrap_or(if self.paper { 0.001 } else { usual.tube }),
            ..usual
        };
        self.evaluate.then_some(EvaluateOptions {
            splits: self.splits,
            test_size: self.test_size,
            svm,
        })
    }
}

pub(super) fn add_to(report: &mut Report, evaluation: &Evaluation) {
    let spread = |scores: &Scores| format!("{:.3} ± {:.3}", scores.mean, scores.deviation);
    let metric = evaluation.metric;
    report.line(format!(
        "\nTest {metric} of an SVM over {} splits, mean ± deviation",
        evaluation.splits
    ));
    let rows = evaluation.by_k.iter().map(|row| {
        let pca = row.pca.as_ref().zip(row.explained_variance);
        let pca = pca.map(|(pca, share)| format!("{} ({:.0}%)", spread(pca), 100.0 * share));
        let gain = &row.miqubo_minus_mi;
        format!(
            "{}\t{}\t{}\t{}\t{}\t{}\t{:+.3} ± {:.3}, {} won, {} lost",
            row.k,
            spread(&row.miqubo),
            spread(&row.mi),
            spread(&row.jmi),
            spread(&row.mrmr),
            pca.unwrap_or_default(),
            gain.mean,
            gain.standard_error,
            gain.wins,
            gain.losses
        )
    });
    let header =
        "k\tMIQUBO\tMI ranking\tJMI\tmRMR\tPCA (variance)\tMIQUBO − ranking ± standard error";
    report.table(header, rows);
    report.row("all features", spread(&evaluation.all_features));
    report.row("chance", spread(&evaluation.chance));
    report.row("MI concentration (Gini)", format!("{:.3}", evaluation.mi_concentration));
}
