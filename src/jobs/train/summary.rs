//! What a training run reports.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Selected, Solver, TrainOptions};
use crate::game::bisection::BisectionRecord;
use crate::game::{Certificate, Checkpoint, ClassicalWork};
use crate::jobs::engine::{Bill, Billing};
use crate::support::warning::{Warning, WarningKind, Warnings};
use crate::table::Dataset;
use crate::table::model::Model;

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
        epsilon: f64,
    ) -> Self {
        let features = data.feature_names().iter().zip(own_units).zip(&certificate.beta);
        let mut weights: Vec<Weight> = features
            .filter(|(_, scaled)| **scaled != 0.0)
            .map(|((name, &in_own_units), &scaled)| Weight {
                name: name.clone(),
                in_own_units,
                scaled,
            })
            .collect();
        weights.sort_by(|a, b| b.scaled.abs().total_cmp(&a.scaled.abs()));
        Self {
            class: class.into(),
            converged: certificate.gap() <= epsilon,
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
    pub(crate) classes: Vec<String>,
    /// Name to weight; with several fits, class to such an object. `intercept` goes likewise.
    weights: Value,
    intercept: Value,
    pub(crate) train_accuracy: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) test_accuracy: Option<f64>,
    pub(crate) classical: ClassicalWork,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) selection: Option<Selected>,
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
        let by_class = |value: fn(&Fit) -> Value| match &fits[..] {
            [only] => value(only),
            _ => {
                fits.iter().map(|fit| (fit.class.clone(), value(fit))).collect::<Map<_, _>>().into()
            }
        };
        let mut classical = ClassicalWork::default();
        fits.iter().for_each(|fit| classical.add(&fit.work));
        Self {
            solver: options.solver,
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
            classes: model.classes().to_vec(),
            weights: by_class(|fit| {
                fit.weights.iter().map(|w| (w.name.clone(), w.in_own_units)).collect()
            }),
            intercept: by_class(|fit| fit.intercept.into()),
            train_accuracy: model.accuracy(data),
            test_accuracy: test.map(|test| model.accuracy(test)),
            classical,
            selection: None,
            fits,
        }
    }

    pub(super) fn warnings(&self, options: &TrainOptions, interrupted: bool) -> Warnings {
        let mut warnings = self.bill.bill().map(|bill| bill.warnings.clone()).unwrap_or_default();
        let unfinished = self.fits.iter().filter(|fit| !fit.converged);
        if let Some(gap) = unfinished.map(|fit| fit.objective - fit.lower_bound).reduce(f64::max) {
            let cramped = |fit: &Fit| fit.bisection.is_some_and(|course| course.radius_too_small);
            let cause = match (interrupted, options.standardize) {
                (true, _) => "the run was interrupted",
                _ if self.solver == Solver::Exact => "rounding limits the exact solver",
                _ if self.fits.iter().any(cramped) => "nothing better lies within ⟦radius⟧",
                (false, true) => "the run reached ⟦max_iterations⟧",
                (false, false) => {
                    "the run reached ⟦max_iterations⟧, and features of unequal scale slow it"
                }
            };
            let epsilon = options.epsilon();
            warnings.push(Warning::new(WarningKind::NotConverged, format!("not converged: {cause}. The model is the best so far, with a certified gap of {gap:.4} where {epsilon:?} was asked for")));
        } else if self.fits.iter().all(|fit| fit.weights.is_empty()) {
            warnings.push("no feature has weight, so every row gets the same class; try a smaller ⟦lambda⟧ or ⟦epsilon⟧");
        }
        warnings
    }
}
