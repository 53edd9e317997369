//! Training a Sparse SVM, and scoring rows with it.

use std::path::PathBuf;

use indexmap::IndexMap;
use qgibbs_circuit::ir::Dialect;
use qgibbs_compile::device::Device;
use qgibbs_learn::model::Model;
use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::named::Named;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use qgibbs_table::{Conventions, Dataset, Features, Roles};
use serde::Deserialize;

use super::tables::{Columns, table};
use super::{Warned, json};
use crate::jobs::engine::EngineRequest;
use crate::jobs::hardware::{self, RunStatus};
use crate::jobs::request::{CircuitRequest, Given};
use crate::jobs::train::{
    self, ClassWeight, Folds, JobOptions, Lambda, LambdaSearch, TrainRequest,
};
use crate::quantum::gibbs::Settings;

/// An estimator's parameters, and the columns that are not features.
#[derive(Deserialize)]
pub struct Training {
    target_column: String,
    weight_column: Option<String>,
    alpha: Option<f64>,
    /// With `cv`, the values to choose `alpha` from.
    alphas: Option<Vec<f64>>,
    cv: Option<Folds>,
    /// A code for each row that has weight.
    groups: Option<Vec<usize>>,
    epsilon: Option<f64>,
    solver: String,
    sampler: String,
    engine: String,
    max_iter: Option<u64>,
    fit_intercept: bool,
    standardize: bool,
    polish: bool,
    class_weight: Option<GivenClassWeight>,
    probability: bool,
    random_state: u64,
    device: Option<Given<Device>>,
    format: Option<Given<Dialect>>,
    dynamic: bool,
    synthesis_error: Option<f64>,
    shots: Option<u64>,
    run: Option<PathBuf>,
    /// Whether a backend answers the jobs.
    automated: bool,
    /// Ends with the best model so far, instead of waiting for counts.
    stop: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum GivenClassWeight {
    Rule(String),
    ByLabel(IndexMap<String, f64>),
}

impl Training {
    fn request(&self) -> Result<TrainRequest> {
        let circuits = Settings {
            sampler: Named::from_name("sampler", &self.sampler)?,
            ..Settings::default()
        };
        let (engine, seed) = (Named::from_name("engine", &self.engine)?, self.random_state);
        let class_weight = match &self.class_weight {
            None => ClassWeight::Uniform,
            Some(GivenClassWeight::Rule(rule)) if rule == "balanced" => ClassWeight::Balanced,
            Some(GivenClassWeight::Rule(rule)) => {
                bail!(message!(
                    parameter("class_weight"),
                    " must be 'balanced', a dict or None, not '{rule}'"
                ))
            }
            Some(GivenClassWeight::ByLabel(pairs)) => {
                ClassWeight::Given(pairs.clone().into_iter().collect())
            }
        };
        let lambda = match self.cv.clone() {
            Some(folds) => Lambda::Search(LambdaSearch { lambdas: self.alphas.clone(), folds }),
            None => self.alpha.map_or(Lambda::Relative, Lambda::Fixed),
        };
        let target = CircuitRequest {
            device: self.device.clone(),
            format: self.format.clone(),
            dynamic: self.dynamic,
            synthesis_error: self.synthesis_error,
            seed,
            ..CircuitRequest::default()
        };
        let Self { shots, automated, stop, .. } = *self;
        Ok(TrainRequest {
            lambda,
            epsilon: self.epsilon,
            solver: Named::from_name("solver", &self.solver)?,
            max_iterations: self.max_iter,
            no_intercept: !self.fit_intercept,
            no_standardize: !self.standardize,
            polish: self.polish,
            class_weight,
            probability: self.probability,
            engine: EngineRequest { engine, circuits, target, emit: None },
            jobs: JobOptions { run: self.run.clone(), shots, automated, stop },
            ..TrainRequest::default()
        })
    }

    fn dataset(&self, columns: Columns, warnings: &mut Warnings) -> Result<Dataset> {
        let roles = Roles {
            target: Some(self.target_column.clone()),
            weight: self.weight_column.clone(),
            categorical: vec![self.target_column.clone()],
            ..Roles::default()
        };
        let table = hardware::as_the_run_read(table(columns)?, self.run.as_deref());
        let data = Dataset::from_table(&table, &roles, Conventions::default(), warnings)?;
        let Some(groups) = &self.groups else { return Ok(data) };
        let (found, rows) = (groups.len(), data.rows());
        ensure!(found == rows, "there are {found} groups for {rows} training rows");
        Ok(data.with_groups(groups.clone()))
    }
}

/// The summary and the model as JSON, each feature's name, each feature's column, and for each
/// decision function the features that have weight, with that weight in their own units and as
/// the objective sees it.
pub type Fitted = (String, String, Vec<String>, Vec<String>, Vec<Vec<(usize, f64, f64)>>);

/// The circuits that wait for counts, as JSON, and the fit once there are none.
pub type Step = (String, Option<Fitted>);

pub fn train(columns: Columns, given: Training, progress: &dyn Progress) -> Result<Warned<Step>> {
    let (options, mut warnings) = (given.request()?.resolve()?, Warnings::default());
    let data = given.dataset(columns, &mut warnings)?;
    let finished = match hardware::train(&data, &options, progress)? {
        RunStatus::Done(finished) => finished,
        RunStatus::Waiting(run) => {
            warnings.extend(run.warnings);
            return Ok(((json(&run.pending)?, None), warnings.to_vec()));
        }
    };
    let train::Trained { model, summary, warnings: later, .. } = &finished.trained;
    warnings.extend(later);
    let (encoding, names) = (model.encoding(), model.encoding().feature_names());
    let sources = (0..names.len()).map(|feature| encoding.source_column(feature).into()).collect();
    let weights = summary
        .fits
        .iter()
        .map(|fit| fit.weights.iter().map(|w| (w.feature, w.in_own_units, w.scaled)).collect());
    let fitted = (json(&finished.report())?, model.to_json()?, names, sources, weights.collect());
    Ok((("[]".into(), Some(fitted)), warnings.to_vec()))
}

fn encoded(model: &str, columns: Columns) -> Result<Warned<(Model, Features)>> {
    let (model, mut warnings) = (Model::from_json(model)?, Warnings::default());
    let features =
        model.encoding().encode(&table(columns)?, Conventions::default(), &mut warnings)?;
    Ok(((model, features), warnings.to_vec()))
}

/// Returns each row's value of each decision function, and warnings.
pub fn scores(model: String, columns: Columns) -> Result<Warned<Vec<Vec<f64>>>> {
    let ((model, features), warnings) = encoded(&model, columns)?;
    Ok((model.map_finite_scores(&features, |scores| model.decision_values(scores))?, warnings))
}

/// Returns each row's probability of each class, and warnings.
pub fn probabilities(model: String, columns: Columns) -> Result<Warned<Vec<Vec<f64>>>> {
    let ((model, features), warnings) = encoded(&model, columns)?;
    let lacking =
        || Error::input(message!("the model was fitted without ", parameter("probability")));
    Ok((model.probabilities(&features).ok_or_else(lacking)?, warnings))
}
