//! The flags and the report of `select --evaluate`.

use std::cmp::Reverse;

use qgibbs_learn::evaluate::{EvaluateOptions, Evaluation, Scores, Stability};
use qgibbs_learn::svm::{KernelName, SvmRequest};

use super::Report;
use crate::cli::spelling::named;

/// More names than this would not fit a line; the JSON has all.
const OTHERS_SHOWN: usize = 3;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Evaluation options")]
pub(super) struct Args {
    /// Compare an SVM's test score on MIQUBO, MI ranking, JMI, mRMR, PCA and all features
    #[arg(long)]
    evaluate: bool,
    /// Splits into training and test rows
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
        let Self { kernel, c, gamma, tube, .. } = *self;
        let svm = SvmRequest { kernel, c, gamma, tube, ..SvmRequest::default() };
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
    report.line("\nWhat the splits chose, beside the printed features");
    let rows = evaluation.by_k.iter().map(|row| {
        let Stability { overlap, same_choice, times_chosen } = &row.stability;
        let mut others: Vec<_> = times_chosen.iter().skip(row.k).collect();
        others.sort_by_key(|(_, times)| Reverse(**times));
        let mut names: Vec<String> = others
            .iter()
            .take(OTHERS_SHOWN)
            .map(|(name, times)| format!("{name} ({times})"))
            .collect();
        names.extend((others.len() > OTHERS_SHOWN).then(|| "...".into()));
        let (splits, names) = (evaluation.splits, names.join(", "));
        format!("{}\t{:.0}%\t{same_choice} of {splits}\t{names}", row.k, 100.0 * overlap)
    });
    report.table("k\toverlap\tsame choice\tother features (splits)", rows);
}
