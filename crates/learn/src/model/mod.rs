//! Trained models and their file.

mod calibration;
mod file;
mod kernel;

pub use calibration::Calibration;
pub use kernel::{Kernel, KernelMachine, Points};
use qgibbs_table::{Column, Dataset, Encoding, Features, Target};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// All that is needed to predict from a new table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// Sorted as [`qgibbs_table::Classes`] sorts them; none for a regression.
    classes: Vec<String>,
    encoding: Encoding,
    predictor: Predictor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    calibration: Option<Calibration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Predictor {
    /// A scorer for each class against the rest, or one that is positive for the second of two.
    Linear(Vec<Scorer>),
    /// A scorer for each of [`class_pairs`], positive for the second class; one for a regression.
    LinearPairs(Vec<Scorer>),
    /// Scorers as in `LinearPairs`.
    Kernel(KernelMachine),
}

/// A linear function of features in their own units, or of a kernel's values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorer {
    /// The inputs whose weight is not zero, and those weights.
    pub weights: Vec<(usize, f64)>,
    pub intercept: f64,
}

impl Scorer {
    pub fn new(weights: impl IntoIterator<Item = (usize, f64)>, intercept: f64) -> Self {
        Self {
            weights: weights.into_iter().filter(|(_, weight)| *weight != 0.0).collect(),
            intercept,
        }
    }

    fn score(&self, input: impl Fn(usize) -> f64) -> f64 {
        self.weights.iter().map(|&(index, weight)| weight * input(index)).sum::<f64>()
            + self.intercept
    }
}

/// Every two of `classes` classes, in the order of one-against-one scorers.
pub fn class_pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// A prediction for each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Predictions {
    /// Places in [`Model::classes`].
    Classes(Vec<usize>),
    Numbers(Vec<f64>),
}

impl Model {
    /// `scorers` holds weights in the data's own units and an intercept for each class against
    /// the rest, or just one, positive for the second class, where there are two.
    pub fn linear(data: &Dataset, scorers: Vec<(Vec<f64>, f64)>) -> Self {
        let (encoding, classes) = (data.encoding().clone(), data.target().labels().to_vec());
        let scorers = scorers
            .into_iter()
            .map(|(weights, intercept)| Scorer::new(weights.into_iter().enumerate(), intercept));
        Self::new(encoding, classes, Predictor::Linear(scorers.collect()))
    }

    pub fn new(encoding: Encoding, classes: Vec<String>, predictor: Predictor) -> Self {
        Self { classes, encoding, predictor, calibration: None }
    }

    /// For a model made by [`Self::linear`].
    pub fn calibrated(self, calibration: Calibration) -> Self {
        Self { calibration: Some(calibration), ..self }
    }

    /// Each row's probability of each class, if the model is calibrated.
    pub fn probabilities(&self, features: &Features) -> Option<Vec<Vec<f64>>> {
        let calibration = self.calibration.as_ref()?;
        Some(self.map_scores(features, |scores| calibration.probabilities(scores)))
    }

    /// How many features bear on a prediction.
    pub fn features_used(&self) -> usize {
        match &self.predictor {
            Predictor::Linear(scorers) | Predictor::LinearPairs(scorers) => {
                let weights = scorers.iter().flat_map(|scorer| &scorer.weights);
                weights.map(|&(feature, _)| feature).collect::<FxHashSet<_>>().len()
            }
            Predictor::Kernel(_) => self.encoding.feature_count(),
        }
    }

    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// Applies `decide` to the values that the scorers give each row.
    pub fn map_scores<T: Send>(
        &self,
        features: &Features,
        decide: impl Fn(&[f64]) -> T + Sync,
    ) -> Vec<T> {
        let scorers = match &self.predictor {
            Predictor::Linear(scorers) | Predictor::LinearPairs(scorers) => scorers,
            Predictor::Kernel(machine) => return machine.map_scores(features, decide),
        };
        let scores = |row: usize| {
            scorers.iter().map(move |s| s.score(|feature| features.view(feature).get(row)))
        };
        (0..features.rows()).map(|row| decide(&scores(row).collect::<Vec<_>>())).collect()
    }

    /// `features` come from the training set or from [`Encoding::encode`].
    pub fn predict(&self, features: &Features) -> Predictions {
        if self.classes.is_empty() {
            return Predictions::Numbers(self.map_scores(features, |scores| scores[0]));
        }
        Predictions::Classes(self.map_scores(features, |scores| {
            if self.is_against_the_rest() {
                return first_largest(scores);
            }
            let mut votes = vec![0.0; self.classes.len()];
            for ((first, second), &score) in class_pairs(votes.len()).zip(scores) {
                votes[if score > 0.0 { second } else { first }] += 1.0;
            }
            first_largest(&votes)
        }))
    }

    fn is_against_the_rest(&self) -> bool {
        matches!(self.predictor, Predictor::Linear(_)) && self.classes.len() > 2
    }

    /// The share of rows classified correctly or, for a regression, R².
    pub fn accuracy(&self, data: &Dataset) -> f64 {
        self.grade(&self.predict(data.features()), data.target()).unwrap_or(f64::NAN)
    }

    /// The share of the weight that is classified correctly, where each row's weight is multiplied
    /// by its class's. `data` has this model's classes.
    pub fn weighted_accuracy(&self, data: &Dataset, class_weights: &[f64]) -> f64 {
        let Predictions::Classes(predicted) = self.predict(data.features()) else {
            return f64::NAN;
        };
        let weights = data.weights_by_class(class_weights);
        let hits =
            predicted.iter().zip(data.target().class_indices()).map(|(a, b)| f64::from(a == b));
        hits.zip(&weights).map(|(hit, weight)| hit * weight).sum::<f64>()
            / weights.iter().sum::<f64>()
    }

    /// Accuracy or R²; `None` where a regression meets a target that is not numbers.
    pub fn grade(&self, predictions: &Predictions, target: &Target) -> Option<f64> {
        match predictions {
            Predictions::Classes(predicted) => Some(target.accuracy(&self.classes, predicted)),
            Predictions::Numbers(predicted) => Some(r_squared(target.numbers()?, predicted)),
        }
    }

    /// The predictions in the data's own labels or units.
    pub fn to_column(&self, predictions: Predictions) -> Column {
        match predictions {
            Predictions::Numbers(values) => Column::numbers("prediction", values),
            Predictions::Classes(places) => {
                Column::text("prediction", places.iter().map(|&place| &self.classes[place]))
            }
        }
    }
}

fn first_largest(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, next| if values[next] > values[best] { next } else { best })
}

/// As in scikit-learn, a constant truth scores 1 if it is met exactly and 0 if not.
fn r_squared(truth: &[f64], predicted: &[f64]) -> f64 {
    let mean = truth.iter().sum::<f64>() / truth.len() as f64;
    let spread: f64 = truth.iter().map(|y| (y - mean).powi(2)).sum();
    let error: f64 = truth.iter().zip(predicted).map(|(y, guess)| (y - guess).powi(2)).sum();
    if spread > 0.0 { 1.0 - error / spread } else { f64::from(error == 0.0) }
}
