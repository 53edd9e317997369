//! What a training run reports.

use indexmap::IndexMap;
use qgibbs_learn::game::bisection::BisectionRecord;
use qgibbs_learn::game::{Certificate, Checkpoint, ClassicalWork};
use qgibbs_learn::model::Model;
use qgibbs_support::warning::{Warning, WarningKind, Warnings};
use qgibbs_support::{Message, message, parameter, setting};
use qgibbs_table::Dataset;
use serde::Serialize;

use super::{ClassWeight, PathPoint, Selected, Solver, TrainOptions};
use crate::jobs::engine::{Bill, Billing};

/// A gap this small is all rounding.
const ROUNDING: f64 = 1e-6;

/// The gap at which a run has converged.
fn goal(options: &TrainOptions) -> f64 {
    if options.solver == Solver::Exact {
        options.epsilon().min(ROUNDING)
    } else {
        options.epsilon()
    }
}

/// A value for the only fit, or one for each class.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum ByClass<T> {
    Only(T),
    Each(IndexMap<String, T>),
}

impl<T> ByClass<T> {
    fn of(fits: &[Fit], value: impl Fn(&Fit) -> T) -> Self {
        match fits {
            [only] => Self::Only(value(only)),
            _ => Self::Each(fits.iter().map(|fit| (fit.class.clone(), value(fit))).collect()),
        }
    }
}

/// The result for one class against the rest.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Fit {
    pub(crate) class: String,
    pub(crate) converged: bool,
    pub(crate) iterations: u64,
    pub(crate) objective: f64,
    pub(crate) lower_bound: f64,
    /// The features with weight, the most influential first.
    #[serde(skip)]
    pub(crate) weights: Vec<Weight>,
    #[serde(skip)]
    pub(crate) intercept: f64,
    pub(crate) history: Vec<Checkpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) bisection: Option<BisectionRecord>,
    #[serde(skip)]
    work: ClassicalWork,
}

#[derive(Clone, Debug)]
pub(crate) struct Weight {
    pub(crate) feature: usize,
    pub(crate) name: String,
    pub(crate) in_own_units: f64,
    /// As the objective sees it: for one standard deviation, if the features are standardized.
    pub(crate) scaled: f64,
}

impl Fit {
    pub(super) fn new(
        class: &str,
        certificate: Certificate,
        (own_units, intercept): &(Vec<f64>, f64),
        data: &Dataset,
        options: &TrainOptions,
    ) -> Self {
        let features = data.feature_names().iter().zip(own_units).zip(&certificate.beta).zip(0..);
        let mut weights: Vec<Weight> = features
            .filter(|((_, scaled), _)| **scaled != 0.0)
            .map(|(((name, &in_own_units), &scaled), feature)| Weight {
                feature,
                name: name.clone(),
                in_own_units,
                scaled,
            })
            .collect();
        weights.sort_by(|a, b| b.scaled.abs().total_cmp(&a.scaled.abs()));
        Self {
            class: class.into(),
            converged: certificate.gap() <= goal(options),
            iterations: certificate.iterations(),
            objective: certificate.objective,
            lower_bound: certificate.lower_bound,
            weights,
            intercept: *intercept + 0.0,
            history: certificate.history,
            bisection: certificate.course,
            work: certificate.work,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub(crate) solver: Solver,
    pub(crate) lambda: f64,
    /// The gap that was asked for.
    pub(crate) epsilon: f64,
    #[serde(flatten)]
    pub(crate) bill: Billing,
    pub(crate) converged: bool,
    pub(crate) iterations: u64,
    /// For the `paper` solver, the iterations that its theorems ask for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) guaranteed_iterations: Option<u128>,
    /// With several fits, this and the next two are their means.
    pub(crate) objective: f64,
    pub(crate) lower_bound: f64,
    pub(crate) gap: f64,
    pub(crate) rows: usize,
    pub(crate) features: usize,
    /// The features with weight for some class.
    pub(crate) features_used: usize,
    pub(crate) classes: Vec<String>,
    weights: ByClass<IndexMap<String, f64>>,
    intercept: ByClass<f64>,
    /// This and the test accuracy count rows by their own weights, and not by their class's.
    pub(crate) train_accuracy: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) test_accuracy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) test_rows: Option<usize>,
    pub(crate) classical: ClassicalWork,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) selection: Option<Selected>,
    /// The cross-validation that chose `lambda`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<Vec<PathPoint>>,
    pub(crate) fits: Vec<Fit>,
}

impl Summary {
    pub(super) fn new(
        options: &TrainOptions,
        fits: Vec<Fit>,
        bill: Option<Bill>,
        model: &Model,
        data: &Dataset,
        test: Option<&Dataset>,
    ) -> Self {
        let mean = |value: fn(&Fit) -> f64| fits.iter().map(value).sum::<f64>() / fits.len() as f64;
        let uniform = vec![1.0; model.classes().len()];
        let accuracy = |rows: &Dataset| model.weighted_accuracy(rows, &uniform);
        let mut classical = ClassicalWork::default();
        fits.iter().for_each(|fit| classical.add(&fit.work));
        Self {
            solver: options.solver,
            lambda: options.lambda,
            epsilon: goal(options),
            bill: Billing::new(bill),
            converged: fits.iter().all(|fit| fit.converged),
            iterations: fits.iter().map(|fit| fit.iterations).sum(),
            guaranteed_iterations: fits.iter().try_fold(0, |sum: u128, fit| {
                sum.checked_add(fit.bisection?.guarantee?.iterations)
            }),
            objective: mean(|fit| fit.objective),
            lower_bound: mean(|fit| fit.lower_bound),
            gap: mean(|fit| fit.objective - fit.lower_bound),
            rows: data.rows(),
            features: data.feature_names().len(),
            features_used: model.features_used(),
            classes: model.classes().to_vec(),
            weights: ByClass::of(&fits, |fit| {
                fit.weights.iter().map(|w| (w.name.clone(), w.in_own_units)).collect()
            }),
            intercept: ByClass::of(&fits, |fit| fit.intercept),
            train_accuracy: accuracy(data),
            test_accuracy: test.map(accuracy),
            test_rows: test.map(Dataset::rows),
            classical,
            selection: None,
            path: None,
            fits,
        }
    }

    pub(super) fn warnings(
        &self,
        options: &TrainOptions,
        data: &Dataset,
        interrupted: bool,
    ) -> Warnings {
        let mut warnings = self.bill.bill().map(|bill| bill.warnings.clone()).unwrap_or_default();
        let unfinished = self.fits.iter().filter(|fit| !fit.converged);
        if let Some(gap) = unfinished.map(|fit| fit.objective - fit.lower_bound).reduce(f64::max) {
            let cramped = |fit: &Fit| fit.bisection.is_some_and(|course| course.radius_too_small);
            let cause = match (interrupted, options.standardize) {
                (true, _) => "the run was interrupted".into(),
                _ if self.solver == Solver::Exact || gap < ROUNDING => {
                    "rounding limits the solver".into()
                }
                _ if self.fits.iter().any(cramped) => {
                    message!("nothing better lies within ", parameter("radius"))
                }
                (false, true) => message!("the run reached ", parameter("max_iterations")),
                (false, false) => {
                    message!(
                        "the run reached ",
                        parameter("max_iterations"),
                        ", and features of unequal scale slow it"
                    )
                }
            };
            let (epsilon, gap) =
                (self.epsilon, if gap < 1e-4 { format!("{gap:.1e}") } else { format!("{gap:.4}") });
            warnings.push(Warning::new(
                WarningKind::NotConverged,
                message!(
                    "not converged: ",
                    cause,
                    ". The model is the best so far, with a certified gap of {gap} where \
                     {epsilon:?} was asked for"
                ),
            ));
        } else if self.fits.iter().all(|fit| fit.weights.is_empty()) {
            let totals = data.class_totals();
            let is_rare =
                |&total: &f64| total > 0.0 && totals.iter().any(|&other| other > 2.0 * total);
            let is_skewed =
                options.class_weight == ClassWeight::Uniform && totals.iter().any(is_rare);
            let coarse = if self.gap > ROUNDING {
                message!(" or ", parameter("epsilon"))
            } else {
                Message::default()
            };
            let balance = if is_skewed {
                message!(", or ", setting("class_weight", "balanced"))
            } else {
                Message::default()
            };
            warnings.push(message!(
                "no feature has weight, so every row gets the same class; try a smaller ",
                parameter("lambda"),
                coarse,
                balance
            ));
        }
        warnings
    }
}
