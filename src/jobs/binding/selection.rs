//! Selecting features, and sampling a BQM.

use serde::Deserialize;

use super::tables::{Columns, dataset};
use super::{Warned, json};
use crate::anneal::bqm::{Bqm, BqmFormat};
use crate::anneal::samplers;
use crate::learn::select;
use crate::support::error::{Error, Result};
use crate::support::named::Named;
use crate::support::progress::Progress;
use crate::support::warning::Warnings;

#[derive(Deserialize)]
pub struct Selecting {
    k: usize,
    bins: usize,
    binning: String,
    method: String,
    random_state: u64,
}

/// Returns the selection, its BQM as dimod's JSON, and warnings. As in scikit-learn's selectors,
/// a `k` past the number of features keeps them all.
pub fn select(
    columns: Columns,
    classes: bool,
    given: Selecting,
    progress: &dyn Progress,
) -> Result<Warned<(String, String)>> {
    let mut warnings = Warnings::default();
    let data = dataset(columns, classes, &mut warnings)?;
    let features = data.feature_names().len();
    if given.k > features {
        warnings
            .push(format!("k={} is more than the {features} features, so all are kept", given.k));
    }
    let options = select::SelectOptions {
        bins: select::Bins::Count(given.bins),
        binning: Named::from_name("binning", &given.binning)?,
        method: Named::from_name("method", &given.method)?,
        seed: given.random_state,
        ..select::SelectOptions::new(given.k.min(features))
    };
    let selection = select::select(&data, &options, progress)?;
    let mut model = Vec::new();
    selection
        .bqm()?
        .write_to(&mut model, BqmFormat::BqmJson)
        .map_err(|cause| Error::internal(cause.to_string()))?;
    warnings.extend(selection.warnings.iter().cloned());
    Ok(((json(&selection)?, String::from_utf8_lossy(&model).into_owned()), warnings.to_vec()))
}

/// Takes and returns dimod's JSON.
pub fn anneal(
    model: String,
    sampler: String,
    reads: Option<usize>,
    sweeps: Option<usize>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<String> {
    let model = Bqm::from_bytes("the model".as_ref(), model.as_bytes(), None)?;
    let options = samplers::AnnealOptions {
        sampler: Named::from_name("method", &sampler)?,
        reads,
        sweeps,
        seed,
        ..samplers::AnnealOptions::default()
    };
    json(&samplers::sample(&model, &options, progress)?.samples.serializable(false))
}
