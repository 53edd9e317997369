//! Selecting features, and sampling, embedding and decoding a BQM.

use std::fmt::Display;
use std::str::FromStr;

use ndarray::Array2;
use qgibbs_anneal::bqm::{Bqm, BqmFormat, Label, SampleSet};
use qgibbs_anneal::embed::{self, EmbedOptions, Embedding, WorkingGraph};
use qgibbs_anneal::samplers;
use qgibbs_anneal::subset::{Objective, SizePenalty};
use qgibbs_learn::select;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::named::Named;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use serde::Deserialize;

use super::tables::{Columns, dataset};
use super::{Warned, json};

#[derive(Deserialize)]
pub struct Selecting {
    k: usize,
    bins: Option<String>,
    binning: Option<String>,
    uncorrected: bool,
    paper: bool,
    whole_columns: bool,
    method: String,
    miller_madow: bool,
    preselect: usize,
    penalty: String,
    budget: u64,
    random_state: u64,
}

/// The selection's JSON, each feature's source column, the candidates' names, and their
/// [`Rewards`].
pub type Selected = (String, Vec<String>, Vec<String>, Rewards);

/// A square matrix of `f64` in the machine's byte order: what each candidate adds to the score on
/// the diagonal, and what each pair adds off it.
pub type Rewards = Vec<u8>;

fn parsed<T: FromStr<Err: Display>>(option: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|advice| Error::input(message!(parameter(option), " is '{text}': {advice}")))
}

/// As in scikit-learn's selectors, a `k` past the number of features keeps them all.
pub fn select(
    columns: Columns,
    classes: bool,
    given: Selecting,
    progress: &dyn Progress,
) -> Result<Warned<Selected>> {
    let mut warnings = Warnings::default();
    let data = dataset(columns, classes, &mut warnings)?;
    let mut sources =
        Vec::from_iter((0..data.feature_names().len()).map(|it| data.source_column(it)));
    sources.dedup_by(|a, b| given.whole_columns && a == b);
    let features = sources.len();
    if given.k > features {
        warnings
            .push(format!("k={} is more than the {features} features, so all are kept", given.k));
    }
    let options = select::SelectOptions {
        sizes: vec![given.k.min(features)],
        method: Named::from_name("method", &given.method)?,
        bins: given.bins.map(|it| parsed("bins", &it)).transpose()?,
        binning: given.binning.map(|it| Named::from_name("binning", &it)).transpose()?,
        uncorrected: given.uncorrected,
        paper: given.paper,
        whole_columns: given.whole_columns,
        miller_madow: given.miller_madow,
        preselect: given.preselect,
        penalty: parsed("penalty", &given.penalty)?,
        budget: given.budget,
        seed: given.random_state,
    };
    let selection = select::select(&data, &options, progress)?;
    warnings.extend(selection.warnings.iter().cloned());
    let (objective, mut rewards) = (&selection.objective, Vec::new());
    for (i, &alone) in objective.linear.iter().enumerate() {
        let row =
            objective.row(i).iter().enumerate().map(|(j, &pair)| if i == j { alone } else { pair });
        rewards.extend(row.flat_map(f64::to_ne_bytes));
    }
    Ok(((json(&selection)?, selection.columns, selection.candidates, rewards), warnings.to_vec()))
}

/// dimod's binary file of the QUBO that chooses `k` by these `rewards`.
pub fn penalized(rewards: &[u8], k: usize, penalty: &str) -> Result<Vec<u8>> {
    let entries: Vec<f64> =
        rewards.as_chunks().0.iter().map(|&it| f64::from_ne_bytes(it)).collect();
    let size = entries.len().isqrt();
    let mut pairs = Array2::from_shape_vec([size; 2], entries)
        .ok()
        .filter(|_| (1..=size).contains(&k))
        .ok_or_else(|| {
            Error::input("the rewards are not a square matrix with a side of k or more")
        })?;
    let linear = pairs.diag_mut().iter_mut().map(std::mem::take).collect();
    let objective = Objective::new(pairs, linear);
    let penalty =
        SizePenalty::new(&objective, k, parsed("penalty", penalty)?, &mut Warnings::default());
    bytes_of(&penalty.model(&objective, Label::range(size))?, BqmFormat::Bqm)
}

fn bytes_of(model: &Bqm, format: BqmFormat) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    model.write_to(&mut bytes, format).map_err(|cause| Error::internal(cause.to_string()))?;
    Ok(bytes)
}

fn model_of(bytes: &[u8], k: Option<usize>) -> Result<Bqm> {
    k.into_iter()
        .try_fold(Bqm::from_bytes("the model".as_ref(), bytes, None)?, Bqm::with_cardinality)
}

/// Takes any file of a model, and returns dimod's JSON of the samples.
pub fn anneal(
    model: &[u8],
    sampler: String,
    reads: Option<usize>,
    sweeps: Option<usize>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<String> {
    let model = model_of(model, None)?;
    let options = samplers::AnnealOptions {
        sampler: Named::from_name("method", &sampler)?,
        reads,
        sweeps,
        seed,
        ..samplers::AnnealOptions::default()
    };
    json(&samplers::sample(&model, &options, progress)?.samples.serializable(false))
}

#[derive(Deserialize)]
pub struct EmbeddingRequest {
    k: Option<usize>,
    copies: String,
    chain_strength: Option<f64>,
    rehearse: bool,
    keep_penalty: bool,
    extended_j: bool,
    precision: f64,
    seed: u64,
}

/// A name such as `pegasus:16`, a path, or the JSON of a solver's properties.
fn graph_of(topology: &str) -> Result<WorkingGraph> {
    if topology.starts_with('{') {
        WorkingGraph::parse(topology, &[])
    } else {
        WorkingGraph::load(topology, &[])
    }
}

/// The most variables that fit on `topology` however they interact.
pub fn largest_clique(topology: &str) -> Result<usize> {
    Ok(embed::largest_clique(&graph_of(topology)?))
}

/// dimod's JSON of the model over qubits, whose `info` is what `embed --json` prints.
pub fn embed(
    model: &[u8],
    topology: &str,
    given: EmbeddingRequest,
    progress: &dyn Progress,
) -> Result<Warned<Vec<u8>>> {
    let EmbeddingRequest {
        k,
        chain_strength,
        rehearse,
        keep_penalty,
        extended_j,
        precision,
        seed,
        ..
    } = given;
    let copies = parsed("copies", &given.copies)?;
    let options = EmbedOptions {
        copies,
        chain_strength,
        rehearse,
        keep_penalty,
        extended_j,
        precision,
        seed,
        ..Default::default()
    };
    let embedded = embed::embed(&model_of(model, k)?, &graph_of(topology)?, &options, progress)?;
    Ok((bytes_of(&embedded.model, BqmFormat::IsingJson)?, embedded.warnings.to_vec()))
}

/// What `decode --json` prints, and dimod's JSON of the samples over the model's variables.
pub fn decode(
    model: &[u8],
    k: Option<usize>,
    samples: &str,
    embedding: Option<&str>,
    mend: &str,
) -> Result<Warned<(String, String)>> {
    let (embedding, mending) =
        (embedding.map(Embedding::parse).transpose()?, Named::from_name("mend", mend)?);
    let decoded = embed::decode(
        &model_of(model, k)?,
        &SampleSet::parse(samples)?,
        embedding.as_ref(),
        mending,
    )?;
    Ok(((json(&decoded)?, json(&decoded.samples.serializable(false))?), decoded.warnings.to_vec()))
}
