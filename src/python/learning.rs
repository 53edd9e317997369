//! Training, selection and annealing for Python.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::{choice, detached, json};
use crate::algo::gibbs::Settings;
use crate::bqm::{Bqm, Format};
use crate::data::{Column, Conventions, Dataset, Roles, Table};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::{anneal as annealer, engine, select as selector, train as trainer};

#[derive(FromPyObject)]
pub(super) enum Cells {
    /// `f64`s in the machine's byte order.
    Numbers(PyBackedBytes),
    Text(Vec<String>),
}

type Columns = Vec<(String, Cells)>;

fn table(columns: Columns) -> Result<Table> {
    let column = |(name, cells)| match cells {
        Cells::Numbers(bytes) => Column::numbers(
            name,
            bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect(),
        ),
        Cells::Text(texts) => Column::text(name, texts),
    };
    Table::new("X", columns.into_iter().map(column).collect())
}

/// The last column is the target; with `classes`, its numbers are labels.
fn dataset(columns: Columns, classes: bool, warnings: &mut Vec<String>) -> Result<Dataset> {
    let target = columns.last().map(|(name, _)| name.clone());
    let categorical = target.iter().filter(|_| classes).cloned().collect();
    Dataset::from_table(
        &table(columns)?,
        &Roles { target, ignore: Vec::new(), categorical },
        Conventions::default(),
        warnings,
    )
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Training {
    alpha: f64,
    epsilon: f64,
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
#[pyfunction]
pub(super) fn train(
    py: Python,
    columns: Columns,
    given: Training,
) -> PyResult<(String, String, Vec<String>, Vec<String>)> {
    detached(py, move |progress| {
        let circuits =
            Settings { sampler: choice("sampler", &given.sampler)?, ..Settings::default() };
        let (engine, seed) = (choice("engine", &given.engine)?, given.random_state);
        let options = trainer::Options {
            lambda: given.alpha,
            epsilon: given.epsilon,
            solver: choice("solver", &given.solver)?,
            max_iterations: given.max_iter,
            intercept: given.fit_intercept,
            standardize: given.standardize,
            polish: given.polish,
            engine: engine::Options { engine, circuits, seed, ..engine::Options::default() },
            ..trainer::Options::default()
        };
        let mut warnings = Vec::new();
        let data = dataset(columns, true, &mut warnings)?;
        let trained = trainer::train(&data, &options, progress)?;
        warnings.extend(trained.warnings);
        Ok((
            json(&trained.summary)?,
            trained.model.to_json()?,
            data.feature_names().to_vec(),
            warnings,
        ))
    })
}

/// Returns each row's value of each decision function, and warnings.
#[pyfunction]
pub(super) fn scores(
    py: Python,
    model: String,
    columns: Columns,
) -> PyResult<(Vec<Vec<f64>>, Vec<String>)> {
    detached(py, move |_| {
        let (model, mut warnings) = (Model::from_json(&model)?, Vec::new());
        let features =
            model.encoding().encode(&table(columns)?, Conventions::default(), &mut warnings)?;
        Ok((model.map_scores(&features, <[f64]>::to_vec), warnings))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Selecting {
    k: usize,
    bins: usize,
    binning: String,
    method: String,
    random_state: u64,
}

/// Returns the selection, its BQM as dimod's JSON, and warnings. As in scikit-learn's selectors,
/// a `k` past the number of features keeps them all.
#[pyfunction]
pub(super) fn select(
    py: Python,
    columns: Columns,
    classes: bool,
    given: Selecting,
) -> PyResult<(String, String, Vec<String>)> {
    detached(py, move |progress| {
        let mut warnings = Vec::new();
        let data = dataset(columns, classes, &mut warnings)?;
        let features = data.feature_names().len();
        if given.k > features {
            warnings.push(format!(
                "k={} is more than the {features} features, so all are kept",
                given.k
            ));
        }
        let options = selector::Options {
            bins: given.bins,
            binning: choice("binning", &given.binning)?,
            method: choice("method", &given.method)?,
            seed: given.random_state,
            ..selector::Options::new(given.k.min(features))
        };
        let selection = selector::select(&data, &options, progress)?;
        let mut model = Vec::new();
        selection
            .bqm()?
            .write_to(&mut model, Format::BqmJson)
            .map_err(|cause| Error::internal(cause.to_string()))?;
        warnings.extend(selection.warnings.iter().cloned());
        Ok((json(&selection)?, String::from_utf8_lossy(&model).into_owned(), warnings))
    })
}

/// Takes and returns dimod's JSON.
#[pyfunction]
pub(super) fn anneal(
    py: Python,
    model: String,
    sampler: String,
    reads: Option<usize>,
    sweeps: Option<usize>,
    seed: u64,
) -> PyResult<String> {
    detached(py, move |progress| {
        let model = Bqm::from_bytes("the model".as_ref(), model.as_bytes(), None)?;
        let options = annealer::Options {
            sampler: choice("method", &sampler)?,
            reads,
            sweeps,
            seed,
            ..annealer::Options::default()
        };
        json(&annealer::sample(&model, &options, progress)?.samples.serializable(false))
    })
}
