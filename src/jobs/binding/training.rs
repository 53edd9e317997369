//! Training a Sparse SVM, and scoring rows with it.

use serde::Deserialize;

use super::tables::{Columns, dataset, table};
use super::{Warned, json};
use crate::jobs::{engine, train};
use crate::quantum::gibbs::Settings;
use crate::support::error::Result;
use crate::support::named::Named;
use crate::support::progress::Progress;
use crate::support::warning::Warnings;
use crate::table::Conventions;
use crate::table::model::Model;

#[derive(Deserialize)]
pub struct Training {
    alpha: f64,
    epsilon: Option<f64>,
    solver: String,
    sampler: String,
    engine: String,
    max_iter: Option<u64>,
    fit_intercept: bool,
    standardize: bool,
    polish: bool,
    random_state: u64,
}

/// Returns the summary, the model, the features' names and warnings.
pub fn train(
    columns: Columns,
    given: Training,
    progress: &dyn Progress,
) -> Result<Warned<(String, String, Vec<String>)>> {
    let circuits =
        Settings { sampler: Named::from_name("sampler", &given.sampler)?, ..Settings::default() };
    let (engine, seed) = (Named::from_name("engine", &given.engine)?, given.random_state);
    let options = train::TrainOptions {
        lambda: given.alpha,
        epsilon: given.epsilon,
        solver: Named::from_name("solver", &given.solver)?,
        max_iterations: given.max_iter,
        intercept: given.fit_intercept,
        standardize: given.standardize,
        polish: given.polish,
        engine: engine::EngineOptions {
            engine,
            circuits,
            seed,
            ..engine::EngineOptions::default()
        },
        ..train::TrainOptions::default()
    };
    let mut warnings = Warnings::default();
    let data = dataset(columns, true, &mut warnings)?;
    let trained = train::train(&data, &options, progress)?;
    warnings.extend(trained.warnings);
    let names = data.feature_names().to_vec();
    Ok(((json(&trained.summary)?, trained.model.to_json()?, names), warnings.to_vec()))
}

/// Returns each row's value of each decision function, and warnings.
pub fn scores(model: String, columns: Columns) -> Result<Warned<Vec<Vec<f64>>>> {
    let (model, mut warnings) = (Model::from_json(&model)?, Warnings::default());
    let features =
        model.encoding().encode(&table(columns)?, Conventions::default(), &mut warnings)?;
    Ok((model.map_scores(&features, <[f64]>::to_vec), warnings.to_vec()))
}
