//! Feature selection by mutual information, as a QUBO.
//!
//! In bits, aᵢ = I(Xᵢ;Y) and Wᵢⱼ = I(Xⱼ;Y|Xᵢ) + I(Xᵢ;Y|Xⱼ). MIQUBO gives a subset the score
//! Σaᵢ + Σ_{i<j} Wᵢⱼ. JMI and mRMR are sums over its pairs alone.

mod binning;
mod information;
mod review;
mod survey;
#[cfg(test)]
mod tests;

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use crate::anneal::bqm::{Bqm, BqmFormat, Label, Notes};
pub(crate) use crate::anneal::subset::Penalty;
use crate::anneal::subset::{Objective, SizePenalty};
use crate::support::error::{Error, Result, ensure};
use crate::support::memory::check_room;
use crate::support::progress::Progress;
use crate::support::warning::Warnings;
use crate::table::Dataset;
use binning::MAX_BINS;
pub(crate) use binning::{Binning, Bins};
pub(crate) use survey::Survey;

/// The matrix of this many candidates takes 800 MB.
const MAX_CANDIDATES: usize = 10_000;
/// The measured matrix, the one for a size, and the exported model.
const MATRIX_BYTES_A_CELL: usize = 32;

/// What makes one subset of features better than another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Criterion {
    /// The subset with the most mutual and conditional mutual information
    #[default]
    Miqubo,
    /// The features with the most mutual information, each on its own
    Mi,
    /// Joint mutual information: the subset whose pairs tell the most
    Jmi,
    /// Minimum redundancy, maximum relevance: features that tell much and share little
    Mrmr,
}

impl Criterion {
    /// As the literature writes it.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Miqubo => "MIQUBO",
            Self::Mi => "MI ranking",
            Self::Jmi => "JMI",
            Self::Mrmr => "mRMR",
        }
    }

    /// The objective for subsets of `k`, from the one that [`Survey::measure`] gave. A lone
    /// feature has no pairs, so every criterion goes by its own information.
    fn at_size(self, measured: &Objective, k: usize) -> Objective {
        match self {
            Self::Jmi | Self::Mrmr if k > 1 => measured.without_linear(),
            _ => measured.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SelectOptions {
    /// How many features to choose. Each size gets its own subset; the largest is the result.
    pub(crate) sizes: Vec<usize>,
    pub(crate) method: Criterion,
    pub(crate) bins: Bins,
    pub(crate) binning: Binning,
    pub(crate) miller_madow: bool,
    /// Of more features than this, only so many, with the most information, are candidates.
    pub(crate) preselect: usize,
    pub(crate) penalty: Penalty,
    /// The matrix entries that the proof for one size may read.
    pub(crate) budget: u64,
    pub(crate) seed: u64,
}

impl SelectOptions {
    pub(crate) const PRESELECT: usize = 2000;
    pub(crate) const BUDGET: u64 = 100_000_000;

    /// The defaults, for choosing `k` features.
    pub(crate) fn new(k: usize) -> Self {
        Self {
            sizes: vec![k],
            method: Criterion::default(),
            bins: Bins::default(),
            binning: Binning::default(),
            miller_madow: false,
            preselect: Self::PRESELECT,
            penalty: Penalty::default(),
            budget: Self::BUDGET,
            seed: 0,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Subset {
    /// Names, the one with the most mutual information first.
    pub(crate) features: Vec<String>,
    /// Their places in the data set.
    #[serde(skip)]
    pub(crate) indices: Vec<usize>,
    pub(crate) score: f64,
}

/// The features chosen at one size.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Choice {
    pub(crate) k: usize,
    #[serde(flatten)]
    pub(crate) subset: Subset,
    /// Whether no k of the table's features score more.
    pub(crate) proven_optimal: bool,
    /// No k of the candidates score more than this.
    pub(crate) upper_bound: f64,
    /// What plain ranking by mutual information picks.
    pub(crate) ranking: Subset,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Selection {
    /// The choice at the largest size.
    #[serde(flatten)]
    pub(crate) choice: Choice,
    pub(crate) method: Criterion,
    /// P in the model's P(|x| − k)².
    pub(crate) penalty: f64,
    /// The number of bins that was used, also where the table's rows decided it.
    pub(crate) bins: usize,
    pub(crate) binning: Binning,
    pub(crate) miller_madow: bool,
    pub(crate) target_entropy: f64,
    /// How many features were candidates, where preselection left some out.
    pub(crate) preselected: Option<usize>,
    pub(crate) by_k: Vec<Choice>,
    /// Every feature's name and I(X;Y), in the data set's order.
    pub(crate) mutual_information: IndexMap<String, f64>,
    /// The same values, by index.
    #[serde(skip)]
    pub(crate) information: Vec<f64>,
    /// The candidates' names, and below, the score that the QUBO stands for.
    #[serde(skip)]
    pub(crate) candidates: Vec<String>,
    #[serde(skip)]
    pub(crate) objective: Objective,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
    #[serde(skip)]
    size_penalty: SizePenalty,
}

/// The `info` of an exported model.
#[derive(Serialize)]
struct Provenance {
    k: usize,
    method: Criterion,
    bins: usize,
    binning: Binning,
    miller_madow: bool,
    penalty: f64,
    preselected: Option<usize>,
}

impl Selection {
    /// The model whose energy on every k-subset is minus its score. For [`Criterion::Mi`] that is
    /// the sum of mutual information alone.
    pub(crate) fn bqm(&self) -> Result<Bqm> {
        self.model(&self.size_penalty)
    }

    /// Writes the QUBO, or for [`BqmFormat::Cqm`] the bare score with k as a constraint.
    pub(crate) fn write(&self, path: &Path, format: BqmFormat) -> Result<()> {
        match format {
            BqmFormat::Cqm => self.model(&SizePenalty::none(self.choice.k))?,
            _ => self.bqm()?,
        }
        .write(path, format)
    }

    fn model(&self, size_penalty: &SizePenalty) -> Result<Bqm> {
        let Self { method, bins, binning, miller_madow, penalty, preselected, .. } = *self;
        let k = self.choice.k;
        let notes = Provenance { k, method, bins, binning, miller_madow, penalty, preselected };
        let labels = self.candidates.iter().cloned().map(Label::from).collect();
        Ok(size_penalty.model(&self.objective, labels)?.with_notes(Notes::of(&notes)))
    }
}

/// Chooses features of `data` at each of the sizes.
pub(crate) fn select(
    data: &Dataset,
    options: &SelectOptions,
    progress: &dyn Progress,
) -> Result<Selection> {
    let survey = Survey::new(data, options)?;
    let measured = survey.measure(options.method, progress);
    let by_k = survey.choose(options.method, &measured, progress)?;
    let choice = by_k[by_k.len() - 1].clone();
    let mut warnings = survey.review(&choice.subset);
    let objective = match options.method {
        Criterion::Mi => measured.without_pairs(),
        method => method.at_size(&measured, choice.k),
    };
    let size_penalty = SizePenalty::new(&objective, choice.k, options.penalty, &mut warnings);
    let names = data.feature_names();
    Ok(Selection {
        choice,
        method: options.method,
        penalty: size_penalty.strength,
        bins: survey.bins,
        binning: options.binning,
        miller_madow: options.miller_madow,
        target_entropy: survey.target_entropy(),
        preselected: survey.preselected(),
        by_k,
        mutual_information: names.iter().cloned().zip(survey.information.iter().copied()).collect(),
        candidates: survey.candidates.iter().map(|&feature| names[feature].clone()).collect(),
        information: survey.information,
        objective,
        warnings,
        size_penalty,
    })
}

fn check(options: &SelectOptions, features: usize) -> Result<()> {
    let largest = options.sizes.iter().copied().max().unwrap_or(0);
    ensure!(options.sizes.iter().min().is_some_and(|&k| k > 0), "k must be at least 1");
    ensure!(
        largest <= features,
        "k is {largest}, but the table has only {features} features, counting each category as one"
    );
    ensure!(
        largest <= options.preselect,
        "k is {largest}, but ⟦preselect⟧ keeps only {} features",
        options.preselect
    );
    if let Bins::Count(bins) = options.bins {
        ensure!((2..=MAX_BINS).contains(&bins), "⟦bins⟧ must be between 2 and {MAX_BINS}");
    }
    if let Penalty::Fixed(strength) = options.penalty {
        ensure!((0.0..1e50).contains(&strength), "⟦penalty⟧ must be 0 or more, and below 1e50");
    }
    if features.min(options.preselect) > MAX_CANDIDATES {
        let message = format!("the matrix of more than {MAX_CANDIDATES} features is too large");
        return Err(Error::limit(message).with_help("lower ⟦preselect⟧"));
    }
    let candidates = features.min(options.preselect);
    check_room(MATRIX_BYTES_A_CELL * candidates * candidates, || {
        format!("the matrix of {candidates} features")
    })
    .map_err(|error| error.with_help("lower ⟦preselect⟧"))
}
