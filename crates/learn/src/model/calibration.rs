//! From a row's scores to the probability of each class.

use serde::{Deserialize, Serialize};

/// A class's probability goes as `exp(slope · score + offset)`. Of two classes, the first scores 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub slope: f64,
    /// One for each class.
    pub offsets: Vec<f64>,
}

impl Calibration {
    /// A score for each class, from the model's `scores`.
    pub fn class_scores(scores: &[f64]) -> Vec<f64> {
        if let [only] = *scores { vec![0.0, only] } else { scores.to_vec() }
    }

    /// The logarithm of each class's probability, from [`Self::class_scores`].
    pub fn log_probabilities(&self, class_scores: &[f64]) -> Vec<f64> {
        let logits = class_scores.iter().zip(&self.offsets).map(|(s, b)| self.slope * s + b);
        let top = logits.clone().fold(f64::MIN, f64::max);
        let log_total = logits.clone().map(|logit| (logit - top).exp()).sum::<f64>().ln();
        logits.map(|logit| logit - top - log_total).collect()
    }

    pub(super) fn probabilities(&self, scores: &[f64]) -> Vec<f64> {
        self.log_probabilities(&Self::class_scores(scores)).into_iter().map(f64::exp).collect()
    }
}
