//! Why a training run ended, and what in its result deserves a warning.

use qgibbs_learn::game::Solver;
use qgibbs_learn::metrics::ClassMetrics;
use qgibbs_learn::model::Model;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter, setting};

use super::class_weight::ClassWeight;
use super::options::{ROUNDING, TrainOptions};
use super::pipeline::Training;
use super::summary::{Fit, Summary};
use crate::jobs::ending::Ending;

/// The most labels that a warning lists.
const CLASSES_NAMED: usize = 8;

pub(super) fn ending(
    fits: &[Fit],
    options: &TrainOptions,
    cut_short: Option<Ending>,
    interrupted: bool,
) -> Ending {
    let unfinished = || fits.iter().filter(|fit| !fit.converged);
    let is_rounding = |fit: &Fit| {
        fit.iterations < options.iteration_limit()
            && (options.solver == Solver::Exact || fit.gap() < ROUNDING)
    };
    if unfinished().next().is_none() {
        Ending::Converged
    } else if interrupted {
        Ending::Interrupted
    } else if let Some(ending) = cut_short {
        ending
    } else if unfinished().all(is_rounding) {
        Ending::Rounding
    } else if unfinished().any(|fit| fit.bisection.is_some_and(|course| course.radius_too_small)) {
        Ending::Radius
    } else {
        Ending::IterationLimit { is_given: options.max_iterations.is_some() }
    }
}

pub(super) fn of_result(
    summary: &Summary,
    ending: Ending,
    model: &Model,
    training: &Training,
) -> Warnings {
    let mut warnings = summary.bill.bill().map(|bill| bill.warnings.clone()).unwrap_or_default();
    let unfinished = summary.fits.iter().filter(|fit| !fit.converged);
    if let Some(worst) = unfinished.max_by(|a, b| a.gap().total_cmp(&b.gap())) {
        let advice = match ending {
            Ending::IdleJobs(_) => message!("; give ", parameter("max_iterations"), " to go on"),
            Ending::IterationLimit { .. } if !training.options.standardize => {
                "; features of unequal scale slow the solver".into()
            }
            _ => Message::default(),
        };
        warnings.extend(ending.warning("model", worst.gap(), worst.epsilon, advice));
    }
    warnings.extend(never_predicted(summary, model, training));
    warnings
}

fn never_predicted(summary: &Summary, model: &Model, training: &Training) -> Option<Message> {
    let on_training_rows = ClassMetrics::new(model, training.data(), None);
    let missed = on_training_rows.never_predicted();
    let named = missed[..missed.len().min(CLASSES_NAMED)].join("', '");
    let classes = match missed.len() {
        0 => return None,
        1 => format!("the class '{named}' is"),
        2..=CLASSES_NAMED => format!("the classes '{named}' are"),
        all => format!("the classes '{named}' and {} more are", all - CLASSES_NAMED),
    };
    let mut text = match summary.features_used {
        0 => message!(
            "no feature has weight, so every row gets the same class, and {classes} never predicted"
        ),
        _ => message!("{classes} never predicted on the training rows"),
    };
    if summary.converged {
        text = message!(text, "; try a smaller ", parameter("lambda"));
        if summary.gap > ROUNDING {
            text = message!(text, " or ", parameter("epsilon"));
        }
        let totals = training.data().class_totals();
        let is_rare = |&total: &f64| total > 0.0 && totals.iter().any(|&other| other > 2.0 * total);
        if training.options.class_weight == ClassWeight::Uniform && totals.iter().any(is_rare) {
            text = message!(text, ", or ", setting("class_weight", "balanced"));
        }
    }
    Some(text)
}
