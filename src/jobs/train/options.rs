//! What to train, and how.

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};

use super::{ClassWeight, LambdaSearch, Solver};
use crate::jobs::engine::EngineOptions;

#[derive(Clone, Debug)]
pub(crate) struct TrainOptions {
    /// The weight of ‖β‖₁ in the objective.
    pub(crate) lambda: f64,
    /// Chooses λ by cross-validation, in place of `lambda`.
    pub(crate) lambda_search: Option<LambdaSearch>,
    /// The certified gap at which a game stops; by default, the solver's own.
    pub(crate) epsilon: Option<f64>,
    pub(crate) solver: Solver,
    /// For each class that is trained against the rest; by default, the solver's own limit.
    pub(crate) max_iterations: Option<u64>,
    /// R for the `paper` solver; by default it is found by doubling.
    pub(crate) radius: Option<f64>,
    pub(crate) intercept: bool,
    pub(crate) standardize: bool,
    /// Ends with an exact solve on the features that the game sampled.
    pub(crate) polish: bool,
    /// The share of rows held out for a test.
    pub(crate) test_size: Option<f64>,
    /// Trains on only this many features, which MIQUBO selects.
    pub(crate) select: Option<usize>,
    pub(crate) class_weight: ClassWeight,
    /// Calibrates the model, so that it gives probabilities.
    pub(crate) probability: bool,
    pub(crate) engine: EngineOptions,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            lambda: 0.05,
            lambda_search: None,
            epsilon: None,
            solver: Solver::default(),
            max_iterations: None,
            radius: None,
            intercept: true,
            standardize: true,
            polish: false,
            test_size: None,
            select: None,
            class_weight: ClassWeight::Uniform,
            probability: false,
            engine: EngineOptions::default(),
        }
    }
}

impl TrainOptions {
    pub(crate) fn epsilon(&self) -> f64 {
        self.epsilon.unwrap_or(self.solver.default_epsilon())
    }

    pub(crate) fn iteration_limit(&self) -> u64 {
        self.max_iterations.unwrap_or(self.solver.iteration_limit())
    }

    /// Fails on a wrong option; it needs no data, so it can come before reading any.
    pub(crate) fn check(&self) -> Result<()> {
        let lambda = self.lambda;
        ensure!(
            lambda > 0.0 && lambda.is_finite(),
            message!(parameter("lambda"), " must be a number above 0, not {lambda}")
        );
        self.lambda_search.as_ref().map_or(Ok(()), LambdaSearch::check)?;
        self.class_weight.check()?;
        self.solver.check(self.epsilon(), self.max_iterations, self.radius)?;
        self.engine.check_for(self.solver)
    }
}
