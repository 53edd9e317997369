//! Trained models and their file.

mod file;

use serde::{Deserialize, Serialize};

use crate::data::{Column, Dataset, Encoding, Features, Target};

/// All that is needed to predict from a new table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Model {
    /// Sorted as [`crate::data::Classes`] sorts them; none for a regression.
    classes: Vec<String>,
    encoding: Encoding,
    predictor: Predictor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Predictor {
    /// A scorer for each class against the rest, or one that is positive for the second of two.
    Linear(Vec<Scorer>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Scorer {
    /// The features whose weight is not zero, and those weights in the data's own units.
    weights: Vec<(usize, f64)>,
    intercept: f64,
}

impl Scorer {
    fn scores(&self, features: &Features) -> Vec<f64> {
        let mut scores = vec![self.intercept; features.rows()];
        for &(feature, weight) in &self.weights {
            let column = &features.columns()[feature];
            scores.iter_mut().zip(column).for_each(|(score, x)| *score += weight * x);
        }
        scores
    }
}

/// A prediction for each row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Predictions {
    /// Places in [`Model::classes`].
    Classes(Vec<usize>),
    Numbers(Vec<f64>),
}

impl Model {
    /// `scorers` holds weights in the data's own units and an intercept for each class against
    /// the rest, or just one, positive for the second class, where there are two.
    pub(crate) fn linear(
        encoding: Encoding,
        classes: Vec<String>,
        scorers: Vec<(Vec<f64>, f64)>,
    ) -> Self {
        let scorers = scorers.into_iter().map(|(weights, intercept)| {
            let weights = weights.into_iter().enumerate().filter(|(_, weight)| *weight != 0.0);
            Scorer { weights: weights.collect(), intercept }
        });
        Self { classes, encoding, predictor: Predictor::Linear(scorers.collect()) }
    }

    pub(crate) fn classes(&self) -> &[String] {
        &self.classes
    }

    pub(crate) fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// Each decision function's value for each row.
    pub(crate) fn scores(&self, features: &Features) -> Vec<Vec<f64>> {
        match &self.predictor {
            Predictor::Linear(scorers) => scorers.iter().map(|s| s.scores(features)).collect(),
        }
    }

    /// `features` come from the training set or from [`Encoding::encode`].
    pub(crate) fn predict(&self, features: &Features) -> Predictions {
        let mut scores = self.scores(features);
        if self.classes.is_empty() {
            return Predictions::Numbers(scores.swap_remove(0));
        }
        let class = |row: usize| match &scores[..] {
            [only] => usize::from(only[row] > 0.0),
            _ => first_largest(scores.iter().map(|scores| scores[row])),
        };
        Predictions::Classes((0..features.rows()).map(class).collect())
    }

    /// The share of rows classified correctly or, for a regression, R².
    pub(crate) fn accuracy(&self, data: &Dataset) -> f64 {
        self.grade(&self.predict(data.features()), data.target()).unwrap_or(f64::NAN)
    }

    /// Accuracy or R²; `None` where a regression meets a target that is not numbers.
    pub(crate) fn grade(&self, predictions: &Predictions, target: &Target) -> Option<f64> {
        match predictions {
            Predictions::Classes(predicted) => Some(target.accuracy(&self.classes, predicted)),
            Predictions::Numbers(predicted) => Some(r_squared(target.numbers()?, predicted)),
        }
    }

    /// The predictions in the data's own labels or units.
    pub(crate) fn to_column(&self, predictions: Predictions) -> Column {
        match predictions {
            Predictions::Numbers(values) => Column::numbers("prediction", values),
            Predictions::Classes(places) => {
                Column::text("prediction", places.iter().map(|&place| &self.classes[place]))
            }
        }
    }
}

fn first_largest(values: impl Iterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.enumerate().reduce(better).map_or(0, |(place, _)| place)
}

/// As in scikit-learn, a constant truth scores 1 if it is met exactly and 0 if not.
fn r_squared(truth: &[f64], predicted: &[f64]) -> f64 {
    let mean = truth.iter().sum::<f64>() / truth.len() as f64;
    let spread: f64 = truth.iter().map(|y| (y - mean).powi(2)).sum();
    let error: f64 = truth.iter().zip(predicted).map(|(y, guess)| (y - guess).powi(2)).sum();
    if spread > 0.0 { 1.0 - error / spread } else { f64::from(error == 0.0) }
}
