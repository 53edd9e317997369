//! Feature selection by mutual information, as a QUBO (MIQUBO).
//!
//! In bits, aᵢ = I(Xᵢ;Y) and Wᵢⱼ = I(Xⱼ;Y|Xᵢ) + I(Xᵢ;Y|Xⱼ). A subset scores Σaᵢ + Σ_{i<j} Wᵢⱼ.

mod binning;
mod bound;
mod information;
mod objective;
mod penalty;
mod review;
mod swap;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::anneal::bqm::{Bqm, Label};
use crate::support::error::{Error, Result, ensure};
use crate::support::progress::Progress;
use crate::support::warning::Warnings;
use crate::table::Dataset;
pub(crate) use binning::Binning;
use binning::{MAX_BINS, bin, bin_target};
use information::Estimator;
pub(crate) use objective::Objective;
use penalty::Constraint;
pub(crate) use penalty::Penalty;

/// The matrix of this many candidates takes 800 MB.
const MAX_CANDIDATES: usize = 10_000;
/// Scores closer than this many bits count as equal.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    /// The subset with the most mutual and conditional mutual information
    #[default]
    Miqubo,
    /// The features with the most mutual information, each on its own
    Mi,
}

#[derive(Clone, Debug)]
pub(crate) struct SelectOptions {
    /// How many features to choose. Each size gets its own subset; the largest is the result.
    pub(crate) sizes: Vec<usize>,
    pub(crate) method: Method,
    pub(crate) bins: usize,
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
    pub(crate) const BINS: usize = 10;
    pub(crate) const PRESELECT: usize = 2000;
    pub(crate) const BUDGET: u64 = 100_000_000;

    /// The defaults, for choosing `k` features.
    pub(crate) fn new(k: usize) -> Self {
        Self {
            sizes: vec![k],
            method: Method::default(),
            bins: Self::BINS,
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
    pub(crate) method: Method,
    /// P in the model's P(|x| − k)².
    pub(crate) penalty: f64,
    pub(crate) bins: usize,
    pub(crate) binning: Binning,
    pub(crate) miller_madow: bool,
    pub(crate) target_entropy: f64,
    /// How many features were candidates, where preselection left some out.
    pub(crate) preselected: Option<usize>,
    pub(crate) by_k: Vec<Choice>,
    /// Every feature's name and I(X;Y), in the data set's order.
    pub(crate) mutual_information: Map<String, Value>,
    /// The same values, by index.
    #[serde(skip)]
    pub(crate) information: Vec<f64>,
    /// The candidates' names, and below, their a and W.
    #[serde(skip)]
    pub(crate) candidates: Vec<String>,
    #[serde(skip)]
    pub(crate) objective: Objective,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
    #[serde(skip)]
    constraint: Constraint,
}

impl Selection {
    /// The model whose energy on every k-subset is minus its score. For [`Method::Mi`] that is
    /// the sum of mutual information alone.
    pub(crate) fn bqm(&self) -> Result<Bqm> {
        let labels = self.candidates.iter().cloned().map(Label::from).collect();
        let mut model = self.constraint.model(&self.objective, labels)?;
        let info = json!({
            "k": self.choice.k,
            "method": self.method,
            "bins": self.bins,
            "binning": self.binning,
            "miller_madow": self.miller_madow,
            "penalty": self.penalty,
            "preselected": self.preselected,
        });
        model.info = info.as_object().cloned().unwrap_or_default();
        Ok(model)
    }
}

/// Chooses features of `data` at each of the sizes.
pub(crate) fn select(
    data: &Dataset,
    options: &SelectOptions,
    progress: &dyn Progress,
) -> Result<Selection> {
    let names = data.feature_names();
    check(options, names.len())?;
    let target = bin_target(data.target(), options)?;
    let binned: Vec<_> = (0..names.len())
        .into_par_iter()
        .map(|feature| bin(&data.column(feature), options.bins, options.binning))
        .collect();
    let estimator = Estimator::new(&target, options.miller_madow);
    let information = estimator.with_target(&binned);
    let mut warnings =
        review::columns(data, &binned, &information, estimator.target_entropy(), options);

    let mut ranked: Vec<usize> = (0..names.len()).collect();
    ranked.sort_by(|&a, &b| information[b].total_cmp(&information[a]));
    ranked.truncate(options.preselect);
    let preselected = (ranked.len() < names.len()).then_some(ranked.len());
    if let Some(kept) = preselected {
        warnings.push(format!(
            "preselection kept the {kept} of {} features with the most mutual information, so a \
             feature that helps only beside another may be missed; ⟦preselect⟧ changes that",
            names.len()
        ));
    }
    let mut candidates = ranked.clone();
    candidates.sort_unstable();
    let ranking: Vec<usize> =
        ranked.iter().map(|&it| candidates.partition_point(|&c| c < it)).collect();
    let linear: Vec<f64> = candidates.iter().map(|&feature| information[feature]).collect();
    let columns: Vec<_> = candidates.iter().map(|&feature| &binned[feature]).collect();
    let mut objective = Objective::new(estimator.pairs(&columns, &linear, progress), linear);

    let subset = |places: &[usize]| {
        let mut indices: Vec<usize> = places.iter().map(|&place| candidates[place]).collect();
        indices.sort_by(|&a, &b| information[b].total_cmp(&information[a]).then(a.cmp(&b)));
        let features = indices.iter().map(|&feature| names[feature].clone()).collect();
        Subset { features, indices, score: objective.score(places) }
    };
    progress.report(1.0, "searching subsets");
    let choose = |&k: &usize| {
        let found = swap::search(&objective, &ranking[..k], options.seed, progress);
        let (best, upper_bound) = bound::prove(&objective, found, options.budget, progress);
        let chosen = subset(if options.method == Method::Mi { &ranking[..k] } else { &best });
        let proven_optimal = preselected.is_none() && upper_bound <= chosen.score + TOLERANCE;
        Choice { k, subset: chosen, proven_optimal, upper_bound, ranking: subset(&ranking[..k]) }
    };
    let mut by_k: Vec<Choice> = options.sizes.par_iter().map(choose).collect();
    by_k.sort_by_key(|choice| choice.k);
    if progress.interrupted() {
        return Err(Error::interrupted());
    }
    let choice = by_k[by_k.len() - 1].clone();
    warnings.extend(review::chosen(names, &binned, &choice.subset.indices));

    if options.method == Method::Mi {
        objective.drop_pairs();
    }
    let constraint = Constraint::new(&objective, choice.k, options.penalty, &mut warnings);
    Ok(Selection {
        choice,
        method: options.method,
        penalty: constraint.strength,
        bins: options.bins,
        binning: options.binning,
        miller_madow: options.miller_madow,
        target_entropy: estimator.target_entropy(),
        preselected,
        by_k,
        mutual_information: names
            .iter()
            .cloned()
            .zip(information.iter().map(|&it| it.into()))
            .collect(),
        information,
        candidates: candidates.iter().map(|&feature| names[feature].clone()).collect(),
        objective,
        warnings,
        constraint,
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
    ensure!((2..=MAX_BINS).contains(&options.bins), "⟦bins⟧ must be between 2 and {MAX_BINS}");
    if let Penalty::Fixed(strength) = options.penalty {
        ensure!((0.0..1e50).contains(&strength), "⟦penalty⟧ must be 0 or more, and below 1e50");
    }
    if features.min(options.preselect) > MAX_CANDIDATES {
        let message = format!("the matrix of more than {MAX_CANDIDATES} features is too large");
        return Err(Error::limit(message).with_help("lower ⟦preselect⟧"));
    }
    Ok(())
}
