//! The page of `train`.

use std::path::Path;

use qgibbs_learn::game::Checkpoint;
use qgibbs_learn::metrics::ClassMetrics;
use qgibbs_support::error::Result;

use super::charts::{self, Scale, Series};
use super::page::Page;
use crate::jobs::train::{Fit, PathPoint, Summary};

const MOST_BARS: usize = 25;
const MOST_CLASSES: usize = 12;
/// A longer run is drawn on a logarithmic axis.
const SHORT_RUN: u64 = 500;

/// `text` is the command's plain report, which ends the page.
pub(crate) fn training(
    summary: &Summary,
    table: &Path,
    seed: u64,
    warnings: &[String],
    text: &str,
) -> Result<String> {
    let file = table.file_name().unwrap_or_default().to_string_lossy();
    let file = if file == "-" { "standard input".into() } else { file };
    let mut page = Page::new(&format!("Sparse SVM on {file}"));
    page.lead(&outcome(summary));
    let lambdas = summary.fits.iter().map(|fit| fit.lambda);
    let (least, most) = (lambdas.clone().fold(f64::MAX, f64::min), lambdas.fold(0.0, f64::max));
    let lambda =
        if least == most { most.to_string() } else { format!("{least} to {most} by class") };
    page.lead(&format!(
        "λ = {lambda}, ε = {}, solver {}, seed {seed}, qgibbs {}.",
        summary.epsilon,
        summary.solver,
        env!("CARGO_PKG_VERSION")
    ));
    page.warnings(warnings);
    confusion(&mut page, &summary.metrics);
    for fit in summary.fits.iter().take(MOST_CLASSES) {
        weights(&mut page, fit)?;
        bounds(&mut page, fit)?;
    }
    if let Some(points) = &summary.path {
        let title = format!("Held-out accuracy against λ; {} was chosen", summary.lambda);
        page.figure(&title, &path(points)?);
    }
    if let Some(bill) = summary.bill.bill().filter(|bill| bill.cost.two_qubit_gates > 0) {
        let parts = bill.cost.by_part.named().map(|(name, gates)| (name, gates as f64));
        let parts: Vec<_> = parts.into_iter().filter(|(_, gates)| *gates > 0.0).collect();
        page.figure(
            "The gate count by part",
            &charts::bars(&parts, "two-qubit gates", Scale::Linear)?,
        );
    }
    Ok(page.finish(text))
}

fn outcome(summary: &Summary) -> String {
    let training = format!("{:.1}% on {} rows", 100.0 * summary.train_accuracy, summary.rows);
    let accuracy = match summary.test_accuracy.zip(summary.test_rows) {
        Some((test, rows)) => format!(
            "Test accuracy {:.1}% on {rows} held-out rows (training: {training})",
            100.0 * test
        ),
        None => format!("Training accuracy {training}, with none held out"),
    };
    let state = if summary.converged { "Converged" } else { "Not converged" };
    let baseline = 100.0 * summary.metrics.baseline_accuracy;
    let auc = summary.metrics.auc.map(|auc| format!(" The AUC is {auc:.3}.")).unwrap_or_default();
    format!(
        "{accuracy}, from {} of {} features; the baseline, always the commonest class, scores \
         {baseline:.1}%.{auc} {state}: the objective is {:.6}, and the optimum is at least {:.6}.",
        summary.features_used, summary.features, summary.objective, summary.lower_bound
    )
}

/// With too many classes for a matrix, only their recall.
fn confusion(page: &mut Page, metrics: &ClassMetrics) {
    let shown = if metrics.recall.len() <= MOST_CLASSES { metrics.recall.len() } else { 0 };
    let predicted = metrics.recall.keys().take(shown).map(String::as_str);
    let header: Vec<&str> = ["true class"].into_iter().chain(predicted).chain(["recall"]).collect();
    let rows = metrics.recall.iter().zip(&metrics.confusion).map(|((label, recall), counts)| {
        let recall = recall.map_or("no rows".into(), |share| format!("{:.1}%", 100.0 * share));
        let counts = counts[..shown].iter().map(usize::to_string);
        [label.clone()].into_iter().chain(counts).chain([recall]).collect()
    });
    let what = if shown > 0 { "Confusion matrix and recall" } else { "Recall" };
    page.table(&format!("{what} on the {} rows", metrics.graded_on), &header, rows);
}

fn weights(page: &mut Page, fit: &Fit) -> Result<()> {
    let bars: Vec<_> = fit.weights.iter().map(|w| (w.name.as_str(), w.scaled)).collect();
    let title = match bars.len() {
        0 => return Ok(()),
        1..=MOST_BARS => format!("The weights for {}", fit.class),
        all => format!("The {MOST_BARS} largest of {all} weights for {}", fit.class),
    };
    let shown = &bars[..bars.len().min(MOST_BARS)];
    page.figure(&title, &charts::bars(shown, "weight, as the objective sees it", Scale::Linear)?);
    Ok(())
}

fn bounds(page: &mut Page, fit: &Fit) -> Result<()> {
    let scale = if fit.iterations <= SHORT_RUN { Scale::Linear } else { Scale::Logarithmic };
    let history = || fit.history.iter().filter(|at| scale == Scale::Linear || at.iteration > 0);
    if history().count() < 2 {
        return Ok(());
    }
    let bound = |value: fn(&Checkpoint) -> f64| {
        history().map(|at| (at.iteration as f64, value(at))).collect()
    };
    let series = [
        Series("objective", bound(|at| at.objective)),
        Series("lower bound", bound(|at| at.lower_bound)),
    ];
    let title = format!("The certificate for {}", fit.class);
    page.figure(&title, &charts::lines(&series, "iterations", scale)?);
    Ok(())
}

fn path(points: &[PathPoint]) -> Result<String> {
    let curve = |errors: f64| {
        let percent = |at: &PathPoint| 100.0 * (at.accuracy - errors * at.standard_error);
        points.iter().map(|at| (at.lambda, percent(at))).collect()
    };
    let series = [Series("accuracy, %", curve(0.0)), Series("less a standard error", curve(1.0))];
    charts::lines(&series, "λ", Scale::Logarithmic)
}
