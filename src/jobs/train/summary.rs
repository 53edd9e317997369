//! What a training run reports.

use indexmap::IndexMap;
use qgibbs_learn::game::bisection::BisectionRecord;
use qgibbs_learn::game::{Certificate, Checkpoint, ClassicalWork, Solver};
use qgibbs_learn::metrics::ClassMetrics;
use qgibbs_learn::model::Model;
use qgibbs_table::Dataset;
use serde::Serialize;

use super::path::PathPoint;
use super::pipeline::{Rows, Training};
use super::problems::OwnUnits;
use super::selection::Selection;
use crate::jobs::engine::{Bill, Billing};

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
    pub(crate) lambda: f64,
    /// The gap that was asked for.
    pub(crate) epsilon: f64,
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
    /// The fit of the problem at `place`.
    pub(super) fn new(
        training: &Training,
        place: usize,
        certificate: Certificate,
        (own_units, intercept): &OwnUnits,
    ) -> Self {
        let problem = &training.problems()[place];
        let epsilon = training.options.epsilon_for(problem);
        let features =
            training.feature_names().iter().zip(own_units).zip(&certificate.beta).zip(0..);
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
            class: training.classes()[place].clone(),
            lambda: problem.lambda,
            epsilon,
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

    pub(crate) fn gap(&self) -> f64 {
        self.objective - self.lower_bound
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub(crate) solver: Solver,
    /// Where the fits differ, their mean.
    pub(crate) lambda: f64,
    /// The widest gap that was asked of any fit.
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
    #[serde(flatten)]
    pub(crate) metrics: ClassMetrics,
    pub(crate) classical: Classical,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) selection: Option<Selected>,
    /// The cross-validation that chose `lambda`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<Vec<PathPoint>>,
    pub(crate) fits: Vec<Fit>,
}

impl Summary {
    pub(super) fn new(
        training: &Training,
        fits: Vec<Fit>,
        bill: Option<Bill>,
        model: &Model,
    ) -> Self {
        let Rows { train: data, test } = &training.rows;
        let (test, lambda) = (test.as_ref(), fits[0].lambda);
        let mean = |value: fn(&Fit) -> f64| fits.iter().map(value).sum::<f64>() / fits.len() as f64;
        let uniform = vec![1.0; model.classes().len()];
        let accuracy = |rows: &Dataset| model.weighted_accuracy(rows, &uniform);
        let mut work = ClassicalWork::default();
        fits.iter().for_each(|fit| work.add(&fit.work));
        let has_one_lambda = fits.iter().all(|fit| fit.lambda == lambda);
        Self {
            solver: training.options.solver,
            lambda: if has_one_lambda { lambda } else { mean(|fit| fit.lambda) },
            epsilon: fits.iter().map(|fit| fit.epsilon).fold(0.0, f64::max),
            bill: Billing::new(bill),
            converged: fits.iter().all(|fit| fit.converged),
            iterations: fits.iter().map(|fit| fit.iterations).sum(),
            guaranteed_iterations: fits.iter().try_fold(0, |sum: u128, fit| {
                sum.checked_add(fit.bisection?.guarantee?.iterations)
            }),
            objective: mean(|fit| fit.objective),
            lower_bound: mean(|fit| fit.lower_bound),
            gap: mean(Fit::gap),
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
            metrics: ClassMetrics::new(model, data, test),
            classical: Classical { work, exact_operations: None },
            selection: None,
            path: training.choices.path.clone(),
            fits,
        }
    }
}

/// The classical work of a run, beside that of the `exact` solver.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Classical {
    #[serde(flatten)]
    pub(crate) work: ClassicalWork,
    /// The multiply-adds in which `exact` solves the whole problem; `None` if it was not followed
    /// to its end.
    pub(crate) exact_operations: Option<u128>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Selected {
    #[serde(flatten)]
    pub(crate) selection: Selection,
    /// Empty where no circuit ran, a device ran them, or the run was interrupted.
    pub(crate) all_features: Option<Comparison>,
}

/// The same training on every feature, emulated.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    pub(crate) features: usize,
    pub(crate) converged: bool,
    pub(crate) lambda: f64,
    pub(crate) objective: f64,
    pub(crate) train_accuracy: f64,
    pub(crate) test_accuracy: Option<f64>,
    pub(crate) two_qubit_gates: u128,
    /// Negative where the selected features took more.
    pub(crate) two_qubit_gates_saved: i128,
}

impl Comparison {
    pub(super) fn new(whole: &Summary, narrow: &Summary) -> Self {
        let gates = |run: &Summary| run.bill.bill().map_or(0, |bill| bill.cost.two_qubit_gates);
        Self {
            features: whole.features,
            converged: whole.converged,
            lambda: whole.lambda,
            objective: whole.objective,
            train_accuracy: whole.train_accuracy,
            test_accuracy: whole.test_accuracy,
            two_qubit_gates: gates(whole),
            two_qubit_gates_saved: gates(whole).wrapping_sub(gates(narrow)) as i128,
        }
    }
}
