//! The linear programs that a table poses.

use std::sync::Arc;

use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_support::error::Result;
use qgibbs_table::{Dataset, Standardizer};

use super::options::{TrainOptions, two_digits};

/// The default λ, as a share of a class's largest score. Cross-validated accuracy on seven data
/// sets is level from 0.05 to 0.1, and a larger λ takes fewer gates.
const SHARE_OF_LARGEST_SCORE: f64 = 0.08;
/// Class means are taken to lie at least this many deviations apart. Where no feature tells, λ
/// would otherwise sink to 0, and circuits would need ever more bits to price nothing but noise.
const LEAST_SEPARATION: f64 = 0.1;

/// Weights in the features' own units, and an intercept.
pub(super) type OwnUnits = (Vec<f64>, f64);

/// The program of each class against the rest, or of the second of two against the first.
#[derive(Clone, Debug)]
pub(super) struct Problems {
    pub(super) each: Vec<SvmProblem>,
    scaler: Standardizer,
}

impl Problems {
    /// Unless `options` fix λ, each class gets its own default.
    pub(super) fn new(data: &Dataset, options: &TrainOptions) -> Result<Self> {
        let data = options.class_weight.apply(data)?;
        let (features, weights) = (data.features(), data.row_weights());
        let (own, identity) = (
            Standardizer::fit_weighted(features, &weights),
            Standardizer::identity(features.width()),
        );
        let (scaler, deviations, x) = if options.standardize {
            features.check_room_for_a_copy()?;
            let x = Arc::new(own.transform(features));
            (own, identity.scales, x)
        } else {
            (identity, own.scales, data.shared_features())
        };
        let (classes, indices) = (data.target().labels().len(), data.target().class_indices());
        let problem = |class: usize| {
            let positive: Vec<bool> = indices.iter().map(|&index| index == class).collect();
            let mut problem =
                SvmProblem::new(x.clone(), &positive, options.intercept, 1.0)?.weighted(&weights);
            problem.lambda =
                options.lambda.fixed().unwrap_or_else(|| default_lambda(&problem, &deviations));
            Ok(problem)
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

/// A share of min(π, 1 − π)·maxⱼ|mean₊ − mean₋|, the score of the first feature to enter once the
/// intercept has settled. `deviations` are those of the problem's columns.
///
/// Means are compared in deviations, since a λ in large units would also forbid the intercept. It
/// shrinks only if every column is in small units.
fn default_lambda(problem: &SvmProblem, deviations: &[f64]) -> f64 {
    let share = problem.positive_share();
    let rows = problem.caps().iter().zip(problem.signs());
    let in_class: Vec<f64> =
        rows.map(|(cap, &sign)| cap / if sign > 0.0 { share } else { 1.0 - share }).collect();
    let differences = problem.scores(&in_class, 0..deviations.len());
    let separations = differences.iter().zip(deviations).map(|(gap, scale)| gap.abs() / scale);
    let unit = deviations.iter().copied().fold(0.0, f64::max).min(1.0);
    let largest = problem.rarer_share() * separations.fold(LEAST_SEPARATION, f64::max) * unit;
    // A class without rows, as a fold may have, is rejected at any λ below 1.
    two_digits(SHARE_OF_LARGEST_SCORE * if largest > f64::EPSILON * unit { largest } else { 1.0 })
}
