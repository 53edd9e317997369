//! Turns a sampler's answers back into the model's variables.

use indexmap::IndexMap;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parallel, parameter};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::chains::{Chains, vote};
use super::embedding::{self, Embedding};
use super::energies;
use crate::bqm::{Sample, SampleSet, lp_names};
use crate::model::{Bqm, Label, Vartype};
use crate::samplers::ising::{FlipCosts, Ising};

/// More broken chains than this share mean that the chains were too weak.
pub(super) const MANY_BREAKS: f64 = 0.1;

#[derive(Clone, Debug, Serialize)]
pub struct Decoded {
    /// The variables that are set, where all of them have names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<String>>,
    /// The best sample: the lowest in energy of those with k features, if the model names a k.
    pub sample: IndexMap<String, i8>,
    /// Its energy, computed afresh on the model.
    pub energy: f64,
    /// Broken chains as a share of all chains in all reads.
    pub chain_break_fraction: f64,
    pub reads: u64,
    /// The reads that gave the best sample.
    pub hits: u64,
    /// The reads with exactly k features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feasible_reads: Option<u64>,
    pub polished: bool,
    /// Whether samples of another size were brought to k features.
    pub repaired: bool,
    /// Every sample, over the model's variables.
    #[serde(skip)]
    pub samples: SampleSet,
    #[serde(skip)]
    pub warnings: Warnings,
}

/// What this computer does to each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Mending {
    None,
    /// Brings a selection to k features by the cheapest flips.
    Repair,
    /// Takes it to a local minimum: by single flips, or for a selection by repair and swaps.
    Polish,
}

impl Mending {
    pub(super) fn apply(self, ising: &Ising, state: &[bool], k: Option<usize>) -> Vec<bool> {
        let mut costs = FlipCosts::new(ising, state);
        if let Some(k) = k {
            costs.resize(k);
        }
        match (self, k) {
            (Self::Polish, Some(_)) => costs.descend_by_swaps(),
            (Self::Polish, None) => costs.descend(),
            _ => {}
        }
        costs.state()
    }
}

/// Each copy of the model in each of the `answers` counts as a read.
pub fn decode(
    model: &Bqm,
    answers: &SampleSet,
    embedding: Option<&Embedding>,
    mending: Mending,
) -> Result<Decoded> {
    if mending == Mending::Repair && model.cardinality().is_none() {
        return Err(Error::input(
            "a repair brings samples to k variables, and this model has no k",
        )
        .with_help(message!(parameter("k"), " gives one")));
    }
    let mut warnings = Warnings::default();
    let (copies, embedding) = columns(model, answers, embedding, &mut warnings)?;
    energies::check(model, answers, &copies, embedding)?;
    let ising = (mending != Mending::None).then(|| Ising::new(model));
    let k = model.cardinality();
    let read = |answer: &Sample, chains: &Chains| {
        let (voted, broken) = vote(chains, &answer.state);
        let state = ising.as_ref().map_or(voted.clone(), |ising| mending.apply(ising, &voted, k));
        Sample {
            energy: model.energy(&state),
            occurrences: answer.occurrences,
            chain_break_fraction: Some(broken.max(answer.chain_break_fraction.unwrap_or(0.0))),
            is_feasible: answer.is_feasible.filter(|_| k.is_none() || state == voted),
            state,
        }
    };
    let reads =
        answers.samples.iter().flat_map(|answer| copies.iter().map(move |chains| (answer, chains)));
    let mut samples = parallel::map(reads, |(answer, chains)| read(answer, chains));
    samples.sort_by(|a, b| a.energy.total_cmp(&b.energy));
    let reads_where = |test: &dyn Fn(&Sample) -> bool| {
        samples
            .iter()
            .filter(|it| test(it))
            .fold(0, |sum: u64, it| sum.saturating_add(it.occurrences))
    };
    let reads = reads_where(&|_| true);
    let breaks =
        samples.iter().map(|it| it.chain_break_fraction.unwrap_or(0.0) * it.occurrences as f64);
    let chain_break_fraction = breaks.sum::<f64>() / reads as f64;
    if chain_break_fraction > MANY_BREAKS {
        warnings.push(message!(
            format!(
                "{:.0}% of the chains are broken; embed again with a larger ",
                100.0 * chain_break_fraction
            ),
            parameter("chain_strength")
        ));
    }

    let size = |sample: &Sample| sample.state.iter().filter(|&&set| set).count();
    let feasible =
        |sample: &Sample| sample.is_feasible != Some(false) && k.is_none_or(|k| size(sample) == k);
    let best = samples.iter().find(|sample| feasible(sample)).unwrap_or(&samples[0]);
    match k {
        _ if feasible(best) => {}
        Some(k) if size(best) != k => warnings.push(message!(
            format!("no sample has {k} features, and the best has {}; ", size(best)),
            parameter("repair"),
            " or ",
            parameter("polish"),
            " mends that"
        )),
        _ => warnings.push("the solver marked no sample as meeting its constraints"),
    }
    let named = model.labels().iter().all(|label| matches!(label, Label::Text(_)));
    let set = model.labels().iter().zip(&best.state).filter(|pair| *pair.1);
    Ok(Decoded {
        features: (named && (k.is_some() || model.vartype() == Vartype::Binary))
            .then(|| set.map(|pair| pair.0.to_string()).collect()),
        sample: model.named_values(&best.state),
        energy: best.energy,
        chain_break_fraction,
        reads,
        hits: reads_where(&|sample| sample.state == best.state),
        feasible_reads: k.map(|_| reads_where(&feasible)),
        polished: mending == Mending::Polish,
        repaired: mending != Mending::None && k.is_some(),
        samples: SampleSet {
            labels: model.labels().to_vec(),
            vartype: model.vartype(),
            samples,
            notes: answers.notes.clone(),
        },
        warnings,
    })
}

/// For each copy and variable, the columns of `answers` that stand for it. Then the embedding, if
/// they are over its qubits.
fn columns<'a>(
    model: &Bqm,
    answers: &SampleSet,
    embedding: Option<&'a Embedding>,
    warnings: &mut Warnings,
) -> Result<(Vec<Chains>, Option<&'a Embedding>)> {
    let column_of: FxHashMap<&Label, usize> = answers.labels.iter().zip(0..).collect();
    let find = |labels: &[Label]| -> Result<Vec<usize>, Label> {
        labels
            .iter()
            .map(|label| column_of.get(label).copied().ok_or_else(|| label.clone()))
            .collect()
    };
    // COO files number the variables and LP files respell them, and samples come back that way.
    let respelt = lp_names(model.labels()).into_iter().map(Label::from).collect();
    let numbered = model.labels().iter().any(|label| !matches!(label, Label::Number(_)));
    let other_names = [Some(respelt), numbered.then(|| Label::range(model.variables()))];
    let direct = find(model.labels())
        .or_else(|missing| {
            other_names.iter().flatten().find_map(|names| find(names).ok()).ok_or(missing)
        })
        .map(|columns| vec![columns.into_iter().map(|column| vec![column]).collect()]);
    let same_size = answers.labels.len() == model.variables();
    if model.notes().get::<String>("format").is_some_and(|format| format == embedding::FORMAT) {
        return Err(Error::input("this is the embedded model, whose variables are qubits")
            .with_help(message!(
                "name the model from before `embed` first, and this file after ",
                parameter("embedding")
            )));
    }
    let Some(embedding) = embedding else {
        let message = match direct {
            Ok(columns) if same_size => return Ok((columns, None)),
            Ok(_) => format!(
                "the samples have {} variables and the model {}",
                answers.labels.len(),
                model.variables()
            ),
            Err(missing) => format!("the samples have no variable `{missing}`"),
        };
        return Err(Error::input(message).with_help(message!(
            "if they are over qubits, pass ",
            parameter("embedding"),
            " FILE"
        )));
    };
    let qubits = |chain: Vec<usize>| find(&chain.into_iter().map(Label::from).collect::<Vec<_>>());
    let copy = |chains: Chains| chains.into_iter().map(qubits).collect::<Result<Chains, Label>>();
    match (embedding.copies(model)?.into_iter().map(copy).collect(), direct) {
        (Ok(columns), _) => Ok((columns, Some(embedding))),
        (Err(_), Ok(columns)) if same_size => {
            warnings.push(
                "the samples are already over the model's variables, so the embedding is not used",
            );
            Ok((columns, None))
        }
        (Err(qubit), _) => Err(Error::input(format!(
            "the samples have no qubit {qubit}, so they come from another embedding"
        ))),
    }
}
