//! A training job as the command line, Rust and Python ask for it.

use qgibbs_learn::game::Solver;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter, setting};

use super::class_weight::ClassWeight;
use super::options::{Folds, JobOptions, Lambda, LambdaSearch, TrainOptions};
use crate::jobs::engine::{Engine, EngineRequest};
use crate::quantum::gibbs::Sampler;

const MOST_SHOTS: u64 = 1_000_000_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct TrainRequest {
    pub(crate) lambda: Lambda,
    /// The certified gap at which a run stops; by default, the solver's own.
    pub(crate) epsilon: Option<f64>,
    pub(crate) solver: Solver,
    /// For each class that is trained against the rest; by default, the solver's own limit.
    pub(crate) max_iterations: Option<u64>,
    /// R for the `paper` solver; by default it is found by doubling.
    pub(crate) radius: Option<f64>,
    pub(crate) no_intercept: bool,
    pub(crate) no_standardize: bool,
    /// Ends with an exact solve on the features that were sampled.
    pub(crate) polish: bool,
    /// The share of rows held out for a test.
    pub(crate) test_size: Option<f64>,
    /// Trains on only this many features, which MIQUBO selects.
    pub(crate) select: Option<usize>,
    pub(crate) class_weight: ClassWeight,
    /// Calibrates the model, so that it gives probabilities.
    pub(crate) probability: bool,
    pub(crate) engine: EngineRequest,
    pub(crate) jobs: JobOptions,
}

impl TrainRequest {
    /// Fails on an option that is wrong or would have no effect. It needs no data, so it can come
    /// before reading any.
    pub(crate) fn resolve(self) -> Result<TrainOptions> {
        check_lambda(&self.lambda)?;
        self.class_weight.check()?;
        let epsilon = self.epsilon.unwrap_or(self.solver.default_epsilon());
        self.solver.check(epsilon, self.max_iterations, self.radius)?;
        self.check_jobs()?;
        Ok(TrainOptions {
            engine: self.engine.resolve(self.solver, self.jobs.run.is_some())?,
            lambda: self.lambda,
            epsilon: self.epsilon,
            solver: self.solver,
            max_iterations: self.max_iterations,
            radius: self.radius,
            intercept: !self.no_intercept,
            standardize: !self.no_standardize,
            polish: self.polish,
            test_size: self.test_size,
            select: self.select,
            class_weight: self.class_weight,
            probability: self.probability,
            jobs: self.jobs,
        })
    }

    fn check_jobs(&self) -> Result<()> {
        let (jobs, engine) = (&self.jobs, self.engine.engine);
        if !engine.runs_jobs() {
            let engines =
                message!(setting("engine", "external"), " or ", setting("engine", "noisy"));
            for (name, is_given) in [("run", jobs.run.is_some()), ("shots", jobs.shots.is_some())] {
                ensure!(!is_given, message!(parameter(name), " needs ", engines));
            }
            return Ok(());
        }
        ensure!(
            self.solver == Solver::Corrective,
            message!(setting("engine", engine), " needs ", setting("solver", "corrective"))
        );
        ensure!(
            self.engine.circuits.sampler != Sampler::Qsvt,
            message!(
                "no device runs circuits as long as those of ",
                setting("sampler", "qsvt"),
                "; use ",
                setting("sampler", "oracle"),
                " or ",
                setting("sampler", "direct")
            )
        );
        ensure!(
            engine != Engine::Noisy || self.engine.target.device.is_some(),
            message!(
                setting("engine", "noisy"),
                " needs ",
                parameter("device"),
                ", whose errors it adds"
            )
        );
        ensure!(
            jobs.run.is_none() || self.engine.emit.is_none(),
            message!(
                parameter("run"),
                " already holds every circuit; leave out ",
                parameter("emit_circuits")
            )
        );
        let shots = jobs.shots();
        ensure!(
            (1..=MOST_SHOTS).contains(&shots),
            message!(parameter("shots"), " must be from 1 to 10^9, not {shots}")
        );
        Ok(())
    }
}

fn check_lambda(lambda: &Lambda) -> Result<()> {
    let is_valid = |lambda: &f64| *lambda > 0.0 && lambda.is_finite();
    match lambda {
        Lambda::Relative => {}
        Lambda::Fixed(lambda) => ensure!(
            is_valid(lambda),
            message!(parameter("lambda"), " must be a number above 0, not {lambda}")
        ),
        Lambda::Search(LambdaSearch { lambdas, folds }) => {
            ensure!(
                lambdas.as_ref().is_none_or(|all| !all.is_empty() && all.iter().all(is_valid)),
                message!("each ", parameter("lambda"), " to try must be above 0")
            );
            match folds {
                Folds::Stratified(count) => {
                    ensure!(*count >= 2, "cross-validation needs at least 2 folds");
                }
                Folds::Given(splits) => {
                    ensure!(!splits.is_empty(), "cross-validation is given no split");
                }
            }
        }
    }
    Ok(())
}
