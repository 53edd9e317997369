//! The page of `select`.

use super::MOST_BARS;
use super::charts::{self, Scale, Series};
use super::page::Page;
use crate::learn::select::Selection;
use crate::support::error::Result;

/// The heat map has at most this many cells a side.
const MOST_CELLS: usize = 24;

pub(crate) fn selection(selection: &Selection, text: &str) -> Result<String> {
    let (mut page, choice) = (Page::new("Feature selection"), &selection.choice);
    let proof = if choice.proven_optimal { "proven optimal" } else { "not proven optimal" };
    page.lead(&format!("{} features score {:.4} bits, {proof}.", choice.k, choice.subset.score));

    let names = selection.mutual_information.keys().map(String::as_str);
    let mut ranked: Vec<(&str, f64)> = names.zip(selection.information.iter().copied()).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(MOST_BARS);
    let title = format!("Mutual information with the target: the top {}", ranked.len());
    page.figure(&title, &charts::bars(&ranked, "bits", Scale::Linear)?);

    let objective = &selection.objective;
    let mut shown: Vec<usize> = (0..objective.len()).collect();
    shown.sort_by(|&a, &b| objective.linear[b].total_cmp(&objective.linear[a]));
    shown.truncate(MOST_CELLS);
    let labels: Vec<&str> = shown.iter().map(|&i| selection.candidates[i].as_str()).collect();
    let cell = |i: usize, j: usize| {
        if i == j { objective.linear[shown[i]] } else { objective.row(shown[i])[shown[j]] }
    };
    let title = format!("The QUBO's rewards before its penalty: the top {} features", shown.len());
    page.figure(&title, &charts::heat_map(&labels, cell, "bits")?);

    if selection.by_k.len() > 1 {
        let scores = |score: fn(&crate::learn::select::Choice) -> f64| {
            selection.by_k.iter().map(|c| (c.k as f64, score(c))).collect()
        };
        let series = [
            Series("chosen", scores(|c| c.subset.score)),
            Series("MI ranking", scores(|c| c.ranking.score)),
        ];
        page.figure("The score by k, in bits", &charts::lines(&series, "k", Scale::Linear)?);
    }
    let row = |c: &crate::learn::select::Choice| {
        vec![c.k.to_string(), format!("{:.4}", c.subset.score), c.subset.features.join(", ")]
    };
    page.table("The features by k", &["k", "score", "features"], selection.by_k.iter().map(row));
    Ok(page.finish(text))
}
