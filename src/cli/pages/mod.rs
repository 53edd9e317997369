//! Self-contained HTML pages: inline SVG charts, no script and nothing fetched.

mod charts;
mod estimate;
mod page;
mod selection;
mod selection_charts;

use crate::jobs::train::Summary;
use crate::support::error::Result;
use charts::{Scale, Series};
pub(crate) use estimate::estimate;
use page::Page;
pub(crate) use selection::selection;

/// A chart shows at most this many bars or classes.
const MOST_BARS: usize = 25;
const MOST_CLASSES: usize = 12;

/// `text` is the command's plain report, which ends each page.
pub(crate) fn training(summary: &Summary, text: &str) -> Result<String> {
    let mut page = Page::new("Sparse SVM training");
    let state = if summary.converged { "Converged" } else { "Not converged" };
    let (gap, accuracy) = (summary.gap, 100.0 * summary.train_accuracy);
    page.lead(&format!(
        "{state}, with a certified gap of {gap:.4} and a training accuracy of {accuracy:.1}%."
    ));
    for fit in summary.fits.iter().take(MOST_CLASSES) {
        if fit.history.len() > 1 {
            let bound = |value: fn(&crate::game::Checkpoint) -> f64| {
                fit.history.iter().map(|c| (c.iteration as f64, value(c))).collect()
            };
            let series = [
                Series("objective", bound(|c| c.objective)),
                Series("lower bound", bound(|c| c.lower_bound)),
            ];
            page.figure(
                &format!("The gap over time, for {}", fit.class),
                &charts::lines(&series, "iterations", Scale::Logarithmic)?,
            );
        }
        let weights: Vec<_> =
            fit.weights.iter().take(MOST_BARS).map(|w| (w.name.as_str(), w.scaled)).collect();
        if !weights.is_empty() {
            let title = format!("The {} largest weights, for {}", weights.len(), fit.class);
            page.figure(
                &title,
                &charts::bars(&weights, "weight, as the objective sees it", Scale::Linear)?,
            );
        }
    }
    if let Some(bill) = summary.bill.bill() {
        let parts = bill.cost.by_part.named().map(|(name, gates)| (name, gates as f64));
        let parts: Vec<_> = parts.into_iter().filter(|(_, gates)| *gates > 0.0).collect();
        page.figure("The bill by part", &charts::bars(&parts, "two-qubit gates", Scale::Linear)?);
    }
    Ok(page.finish(text))
}
