//! Feature selection by mutual information, as a QUBO.
//!
//! In bits, aᵢ = I(Xᵢ;Y) and Wᵢⱼ = I(Xⱼ;Y|Xᵢ) + I(Xᵢ;Y|Xⱼ). MIQUBO gives a subset the score
//! Σaᵢ + Σ_{i<j} Wᵢⱼ. JMI and mRMR are sums over its pairs alone.

mod binning;
mod chance;
mod information;
mod options;
mod review;
mod survey;
#[cfg(test)]
mod tests;
mod variables;

use std::path::Path;

pub use binning::{Binning, Bins};
use indexmap::IndexMap;
use options::Correction;
pub use options::{Criterion, SelectOptions};
use qgibbs_anneal::bqm::{Bqm, BqmFormat, Label, Notes};
pub use qgibbs_anneal::subset::Penalty;
use qgibbs_anneal::subset::{Objective, SizePenalty};
use qgibbs_support::error::Result;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_table::Dataset;
use serde::Serialize;
pub(crate) use survey::Survey;
pub use survey::{Choice, Subset};

#[derive(Clone, Debug, Serialize)]
pub struct Selection {
    /// The choice at the largest size.
    #[serde(flatten)]
    pub choice: Choice,
    #[serde(flatten)]
    pub settings: Settings,
    pub target_entropy: f64,
    pub by_k: Vec<Choice>,
    /// Every feature's name and I(X;Y), in the data set's order.
    pub mutual_information: IndexMap<String, f64>,
    /// The same values, by index.
    #[serde(skip)]
    pub information: Vec<f64>,
    /// The table's column that each comes from.
    #[serde(skip)]
    pub columns: Vec<String>,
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

/// How a selection was made. With k, this is the `info` of an exported model.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    pub method: Criterion,
    /// The number of bins that was used, also where the table's rows decided it.
    pub bins: usize,
    pub binning: Binning,
    /// Whether each information is less its mean under shuffling.
    pub corrected: bool,
    pub miller_madow: bool,
    pub whole_columns: bool,
    /// P in the model's P(|x| − k)².
    pub penalty: f64,
    /// How many features were candidates, where preselection left some out.
    pub preselected: Option<usize>,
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
        let labels = self.candidates.iter().cloned().map(Label::from).collect();
        let model = size_penalty.model(&self.objective, labels)?;
        model.with_notes(Notes::of(&self.settings)).with_cardinality(self.choice.k)
    }
}

/// Chooses features of `data` at each of the sizes.
pub fn select(
    data: &Dataset,
    options: &SelectOptions,
    progress: &dyn Progress,
) -> Result<Selection> {
    let survey = Survey::new(data, options, data.rows())?;
    let measured = survey.measure(options.method, progress);
    let mut by_k = survey.choose(&measured, options.budget, progress)?;
    by_k.dedup_by_key(|choice| choice.k);
    let choice = by_k[by_k.len() - 1].clone();
    let mut warnings = review::review(data, &survey, &choice);
    let objective = match options.method {
        Criterion::Mi => measured.objective.without_pairs(),
        method => method.at_size(&measured.objective, choice.k),
    };
    let size_penalty = SizePenalty::new(&objective, choice.k, options.penalty, &mut warnings);
    let settings = Settings {
        method: options.method,
        bins: survey.bins,
        binning: options.binning(),
        corrected: options.correction() == Correction::Shuffled,
        miller_madow: options.miller_madow,
        whole_columns: options.whole_columns,
        penalty: size_penalty.strength,
        preselected: survey.preselected,
    };
    let variables = &survey.variables;
    let information: Vec<f64> = survey.singles.iter().map(|it| it.information).collect();
    let names = variables.iter().map(|it| it.name.clone());
    Ok(Selection {
        choice,
        settings,
        target_entropy: survey.estimator.target_entropy(),
        by_k,
        mutual_information: names.zip(information.iter().copied()).collect(),
        information,
        columns: variables.iter().map(|it| data.source_column(it.features.start).into()).collect(),
        candidates: survey.candidates.iter().map(|&it| variables[it].name.clone()).collect(),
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
    let survey = Survey::new(data, options, data.rows())?;
    let by_k =
        survey.choose(&survey.measure(options.method, progress), options.budget, progress)?;
    let mut chosen = survey.features_of(&by_k[by_k.len() - 1].subset);
    chosen.sort_unstable();
    Ok(chosen)
}
