//! The linear programs that a table poses.

use std::sync::Arc;

use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_support::error::Result;
use qgibbs_table::{Dataset, Standardizer};

use super::TrainOptions;

/// Weights in the features' own units, and an intercept.
pub(super) type OwnUnits = (Vec<f64>, f64);

/// The program of each class against the rest, or of the second of two against the first.
#[derive(Clone, Debug)]
pub(super) struct Problems {
    pub(super) each: Vec<SvmProblem>,
    scaler: Standardizer,
}

impl Problems {
    pub(super) fn new(data: &Dataset, options: &TrainOptions) -> Result<Self> {
        let data = options.class_weight.apply(data)?;
        let (features, weights) = (data.features(), data.row_weights());
        let (scaler, x) = if options.standardize {
            features.check_room_for_a_copy()?;
            let scaler = Standardizer::fit_weighted(features, &weights);
            let x = Arc::new(scaler.transform(features));
            (scaler, x)
        } else {
            (Standardizer::identity(features.width()), data.shared_features())
        };
        let (classes, indices) = (data.target().labels().len(), data.target().class_indices());
        let problem = |class: usize| {
            let positive: Vec<bool> = indices.iter().map(|&index| index == class).collect();
            let problem = SvmProblem::new(x.clone(), &positive, options.intercept, options.lambda)?;
            Ok(problem.weighted(&weights))
        };
        let each = (usize::from(classes == 2)..classes).map(problem).collect::<Result<_>>()?;
        Ok(Self { each, scaler })
    }

    /// The largest score of a column of the table, while no feature has weight.
    pub(super) fn first_lambda(&self) -> f64 {
        let columns = 0..self.scaler.scales.len();
        let scores = self.each.iter().flat_map(|it| it.scores(it.caps(), columns.clone()));
        scores.fold(0.0, |largest, score| score.abs().max(largest))
    }

    pub(super) fn to_own_units(&self, beta: &[f64]) -> OwnUnits {
        let (weights, constant) = beta.split_at(self.scaler.scales.len());
        self.scaler.to_own_units(weights, constant.first().copied().unwrap_or(0.0))
    }
}
