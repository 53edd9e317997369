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

use binning::MAX_BINS;
pub use binning::{Binning, Bins};
use indexmap::IndexMap;
use qgibbs_anneal::bqm::{Bqm, BqmFormat, Label, Notes};
pub use qgibbs_anneal::subset::Penalty;
use qgibbs_anneal::subset::{Objective, SizePenalty};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use qgibbs_table::Dataset;
use serde::Serialize;
pub use survey::Survey;

/// The matrix of this many candidates takes 800 MB.
const MAX_CANDIDATES: usize = 10_000;
/// The measured matrix, the one for a size, and the exported model.
const MATRIX_BYTES_A_CELL: usize = 32;

/// What makes one subset of features better than another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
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
    pub fn title(self) -> &'static str {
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
pub struct SelectOptions {
    /// How many features to choose. Each size gets its own subset; the largest is the result.
    pub sizes: Vec<usize>,
    pub method: Criterion,
    pub bins: Bins,
    pub binning: Binning,
    pub miller_madow: bool,
    /// Of more features than this, only so many, with the most information, are candidates.
    pub preselect: usize,
    pub penalty: Penalty,
    /// The matrix entries that the proof for one size may read.
    pub budget: u64,
    pub seed: u64,
}

impl SelectOptions {
    pub const PRESELECT: usize = 2000;
    pub const BUDGET: u64 = 100_000_000;

    /// The defaults, for choosing `k` features.
    pub fn new(k: usize) -> Self {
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
pub struct Subset {
    /// Names, the one with the most mutual information first.
    pub features: Vec<String>,
    /// Their places in the data set.
    #[serde(skip)]
    pub indices: Vec<usize>,
    pub score: f64,
}

/// The features chosen at one size.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub k: usize,
    #[serde(flatten)]
    pub subset: Subset,
    /// Whether no k of the table's features score more.
    pub proven_optimal: bool,
    /// No k of the candidates score more than this.
    pub upper_bound: f64,
    /// What plain ranking by mutual information picks.
    pub ranking: Subset,
}

#[derive(Clone, Debug, Serialize)]
pub struct Selection {
    /// The choice at the largest size.
    #[serde(flatten)]
    pub choice: Choice,
    pub method: Criterion,
    /// P in the model's P(|x| − k)².
    pub penalty: f64,
    /// The number of bins that was used, also where the table's rows decided it.
    pub bins: usize,
    pub binning: Binning,
    pub miller_madow: bool,
    pub target_entropy: f64,
    /// How many features were candidates, where preselection left some out.
    pub preselected: Option<usize>,
    pub by_k: Vec<Choice>,
    /// Every feature's name and I(X;Y), in the data set's order.
    pub mutual_information: IndexMap<String, f64>,
    /// The same values, by index.
    #[serde(skip)]
    pub information: Vec<f64>,
    /// The candidates' names, and below, the score that the QUBO stands for.
    #[serde(skip)]
    pub candidates: Vec<String>,
    #[serde(skip)]
    pub objective: Objective,
    #[serde(skip)]
    pub warnings: Warnings,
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
    pub fn bqm(&self) -> Result<Bqm> {
        self.model(&self.size_penalty)
    }

    /// Writes the QUBO, or for [`BqmFormat::Cqm`] the bare score with k as a constraint.
    pub fn write(&self, path: &Path, format: BqmFormat) -> Result<()> {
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
pub fn select(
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

/// The places of the features that [`select`] would choose, ascending, for use inside a fold.
pub fn choose(
    data: &Dataset,
    options: &SelectOptions,
    progress: &dyn Progress,
) -> Result<Vec<usize>> {
    let survey = Survey::new(data, options)?;
    let mut by_k =
        survey.choose(options.method, &survey.measure(options.method, progress), progress)?;
    let mut chosen = by_k.pop().map(|choice| choice.subset.indices).unwrap_or_default();
    chosen.sort_unstable();
    Ok(chosen)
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
        message!(
            "k is {largest}, but ",
            parameter("preselect"),
            format!(" keeps only {} features", options.preselect)
        )
    );
    if let Bins::Count(bins) = options.bins {
        ensure!(
            (2..=MAX_BINS).contains(&bins),
            message!(parameter("bins"), " must be between 2 and {MAX_BINS}")
        );
    }
    if let Penalty::Fixed(strength) = options.penalty {
        ensure!(
            (0.0..1e50).contains(&strength),
            message!(parameter("penalty"), " must be 0 or more, and below 1e50")
        );
    }
    if features.min(options.preselect) > MAX_CANDIDATES {
        let message = format!("the matrix of more than {MAX_CANDIDATES} features is too large");
        return Err(Error::limit(message).with_help(message!("lower ", parameter("preselect"))));
    }
    let candidates = features.min(options.preselect);
    check_room(MATRIX_BYTES_A_CELL * candidates * candidates, || {
        format!("the matrix of {candidates} features")
    })
    .map_err(|error| error.with_help(message!("lower ", parameter("preselect"))))
}
