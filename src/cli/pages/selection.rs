//! The page of `select`.

use qgibbs_learn::evaluate::{Evaluation, Scores, ScoresAtSize};
use qgibbs_learn::select::{Choice, Criterion, Selection};
use qgibbs_learn::svm::Metric;
use qgibbs_support::error::Result;
use qgibbs_support::named::Named;

use super::page::Page;
use super::selection_charts::{self as charts, Curve, Feature};

/// A chart shows the chosen features, and the best of the others until it has this many.
const FEATURES_SHOWN: usize = 24;
/// More rows than this cannot be read.
const MOST_SHOWN: usize = 40;

pub(crate) fn selection(
    selection: &Selection,
    evaluation: Option<&Evaluation>,
    warnings: &[String],
    text: &str,
) -> Result<String> {
    let (mut page, choice) = (Page::new("Feature selection"), &selection.choice);
    page.lead(&summary(selection));
    page.lead(&evaluation.map_or_else(
        || "Add --evaluate, with a range such as -k 1..10, to draw how well they predict.".into(),
        |evaluation| verdict(selection, evaluation),
    ));
    page.warnings(warnings);
    if let Some(evaluation) = evaluation {
        let title =
            format!("Test {} against k, over {} splits", evaluation.metric, evaluation.splits);
        let curves = accuracy_curves(evaluation, selection.settings.method);
        let levels =
            [("all features", evaluation.all_features.mean), ("chance", evaluation.chance.mean)];
        page.figure(&title, &charts::against_k(&curves, &levels)?);
    }
    if selection.by_k.len() > 1 {
        let curve = |name, score: fn(&Choice) -> f64| Curve {
            name,
            points: selection.by_k.iter().map(|it| (it.k, score(it))).collect(),
        };
        let curves =
            [curve("chosen", |it| it.subset.score), curve("MI ranking", |it| it.ranking.score)];
        page.figure("The score against k: a sum over pairs", &charts::against_k(&curves, &[])?);
    }

    let shown = shown_features(selection);
    let features: Vec<Feature> = shown.iter().map(|&(_, feature)| feature).collect();
    page.figure("Mutual information with the target", &charts::information(&features)?);
    let pair = |i: usize, j: usize| selection.objective.row(shown[i].0)[shown[j].0];
    if selection.settings.method != Criterion::Mi && choice.k > 1 {
        let title = format!("What each pair adds to {}'s score", selection.settings.method.title());
        page.figure(&title, &charts::pairs(&features, &pair)?);
    }
    let row = |it: &Choice| {
        vec![it.k.to_string(), format!("{:.4}", it.subset.score), it.subset.features.join(", ")]
    };
    page.table("The features by k", &["k", "score", "features"], selection.by_k.iter().map(row));
    Ok(page.finish(text))
}

fn summary(selection: &Selection) -> String {
    let Choice { k, subset, proven_optimal, at_chance, .. } = &selection.choice;
    let proof = if *proven_optimal { "proven" } else { "not proven" };
    let standing = match at_chance.len() {
        0 => format!("{proof} the best by its score"),
        count => format!("of which {count} cannot be told from chance"),
    };
    format!(
        "{} chose {k} of {} features, {standing}. The strongest, {}, alone \
         tells {:.2} of the target's {:.2} bits.",
        selection.settings.method.title(),
        selection.information.len(),
        subset.features[0],
        selection.information[subset.indices[0]],
        selection.target_entropy,
    )
}

fn verdict(selection: &Selection, evaluation: &Evaluation) -> String {
    let shown = |scores: &Scores| match evaluation.metric {
        Metric::Accuracy => format!("{:.1}%", 100.0 * scores.mean),
        Metric::R2 => format!("{:.3}", scores.mean),
    };
    let largest = &evaluation.by_k[evaluation.by_k.len() - 1];
    format!(
        "On held-out rows, an SVM's {} is {} with {} features chosen this way, {} with all of \
         them and {} by chance. On average a split chose {:.0}% of the features shown here.",
        evaluation.metric,
        shown(largest.of(selection.settings.method)),
        largest.k,
        shown(&evaluation.all_features),
        shown(&evaluation.chance),
        100.0 * largest.stability.overlap,
    )
}

/// The curve of the `chosen` criterion comes first.
fn accuracy_curves(evaluation: &Evaluation, chosen: Criterion) -> Vec<Curve> {
    let curve = |name, scores: &dyn Fn(&ScoresAtSize) -> Option<f64>| Curve {
        name,
        points: evaluation.by_k.iter().filter_map(|it| Some((it.k, scores(it)?))).collect(),
    };
    let others = Criterion::all().iter().copied().filter(|&it| it != chosen);
    let criteria = [chosen].into_iter().chain(others);
    let mut curves: Vec<Curve> =
        criteria.map(|way| curve(way.title(), &|it| Some(it.of(way).mean))).collect();
    curves.push(curve("PCA", &|it| Some(it.pca.as_ref()?.mean)));
    curves
}

/// Each with its place among the candidates, the most informative first.
fn shown_features(selection: &Selection) -> Vec<(usize, Feature<'_>)> {
    let Choice { subset, k, .. } = &selection.choice;
    let mut features: Vec<(usize, Feature)> = (selection.candidates.iter())
        .map(|name| Feature {
            name,
            information: selection.mutual_information[name],
            is_chosen: subset.features.contains(name),
        })
        .enumerate()
        .collect();
    let by_information =
        |a: &(usize, Feature), b: &(usize, Feature)| b.1.information.total_cmp(&a.1.information);
    features.sort_by(|a, b| b.1.is_chosen.cmp(&a.1.is_chosen).then(by_information(a, b)));
    features.truncate((k + 4).clamp(FEATURES_SHOWN, MOST_SHOWN));
    features.sort_by(by_information);
    features
}
