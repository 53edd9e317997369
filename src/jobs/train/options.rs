//! What to train and how, once a request has been checked.

use std::path::PathBuf;

use qgibbs_learn::game::Solver;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::split::Split;
use serde::Deserialize;

use super::class_weight::ClassWeight;
use crate::jobs::engine::EngineOptions;

/// The objective of a class that is rarer than this shrinks with its share, and so does its gap.
const COMMON_SHARE: f64 = 0.25;
/// The `exact` solver has converged at this gap, which is all rounding.
pub(super) const ROUNDING: f64 = 1e-6;

/// The fields are those of [`TrainRequest`](super::TrainRequest).
#[derive(Clone, Debug)]
pub(crate) struct TrainOptions {
    pub(crate) lambda: Lambda,
    pub(crate) epsilon: Option<f64>,
    pub(crate) solver: Solver,
    pub(crate) max_iterations: Option<u64>,
    pub(crate) radius: Option<f64>,
    pub(crate) intercept: bool,
    pub(crate) standardize: bool,
    pub(crate) polish: bool,
    pub(crate) test_size: Option<f64>,
    pub(crate) select: Option<usize>,
    pub(crate) class_weight: ClassWeight,
    pub(crate) probability: bool,
    pub(crate) engine: EngineOptions,
    pub(crate) jobs: JobOptions,
}

/// The weight of ‖β‖₁ in the objective.
#[derive(Clone, Debug, Default)]
pub(crate) enum Lambda {
    /// A share of each class's largest score.
    #[default]
    Relative,
    Fixed(f64),
    Search(LambdaSearch),
}

/// Cross-validation, which chooses one λ for all classes.
#[derive(Clone, Debug, Default)]
pub(crate) struct LambdaSearch {
    /// The values to try; by default round ones, from where the first feature comes in.
    pub(crate) lambdas: Option<Vec<f64>>,
    pub(crate) folds: Folds,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Folds {
    /// This many, shuffled by the seed, with each class shared evenly.
    Stratified(usize),
    Given(Vec<Split>),
}

impl Default for Folds {
    fn default() -> Self {
        Self::Stratified(5)
    }
}

/// How the jobs of the `noisy` and `external` engines are run.
#[derive(Clone, Debug, Default)]
pub(crate) struct JobOptions {
    /// The folder that holds the run between one call and the next.
    pub(crate) run: Option<PathBuf>,
    /// Of each circuit.
    pub(crate) shots: Option<u64>,
    /// Whether a program saves the counts, which then need no check for a slip of the hand.
    pub(crate) automated: bool,
    /// Ends with the best model so far instead of waiting for counts. The run can still go on.
    pub(crate) stop: bool,
}

impl JobOptions {
    pub(crate) fn shots(&self) -> u64 {
        self.shots.unwrap_or(1000)
    }
}

impl Lambda {
    pub(crate) fn fixed(&self) -> Option<f64> {
        if let Self::Fixed(lambda) = *self { Some(lambda) } else { None }
    }
}

impl TrainOptions {
    /// The gap at which `problem` has converged.
    pub(crate) fn epsilon_for(&self, problem: &SvmProblem) -> f64 {
        let default = self.solver.default_epsilon();
        match (self.epsilon, &self.lambda) {
            (epsilon, _) if self.solver == Solver::Exact => {
                epsilon.unwrap_or(default).min(ROUNDING)
            }
            (Some(epsilon), _) => epsilon,
            (None, Lambda::Relative) if problem.rarer_share() > 0.0 => {
                two_digits(default * (problem.rarer_share() / COMMON_SHARE).min(1.0))
            }
            (None, _) => default,
        }
    }

    pub(crate) fn iteration_limit(&self) -> u64 {
        self.max_iterations.unwrap_or(self.solver.iteration_limit())
    }
}

/// A number that a user can read and type again, and that the order of the rows does not move.
pub(super) fn two_digits(number: f64) -> f64 {
    // The nudge keeps round shares of the rows off the ties, where the last bit would decide.
    format!("{:.1e}", number * (1.0 + 1e-9)).parse().unwrap_or(number)
}
