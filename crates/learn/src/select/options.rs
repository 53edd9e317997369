//! A request for a selection, as every front end makes it, and what its open choices come to.

use qgibbs_anneal::subset::{Objective, Penalty};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::{message, parameter};
use serde::Serialize;

use super::binning::{Binning, Bins, MAX_BINS};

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

    /// The objective for subsets of `k`, from the one that was measured. A lone
    /// feature has no pairs, so every criterion goes by its own information.
    pub(super) fn at_size(self, measured: &Objective, k: usize) -> Objective {
        match self {
            Self::Jmi | Self::Mrmr if k > 1 => measured.without_linear(),
            _ => measured.clone(),
        }
    }
}

/// How information is corrected for the bias of a finite sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Correction {
    /// Less its mean over all shuffles of the target.
    Shuffled,
    MillerMadow,
    None,
}

#[derive(Clone, Debug)]
pub struct SelectOptions {
    /// How many features to choose. Each size gets its own subset; the largest is the result.
    pub sizes: Vec<usize>,
    pub method: Criterion,
    pub bins: Option<Bins>,
    pub binning: Option<Binning>,
    /// Takes the plug-in estimate of information as it is.
    pub uncorrected: bool,
    /// Corrects it by Miller and Madow's rule, in place of its mean under shuffling.
    pub miller_madow: bool,
    /// The published method: uncorrected, ten bins of equal width, and copies are candidates.
    pub paper: bool,
    /// Chooses among columns, where otherwise each level of a category is a feature.
    pub whole_columns: bool,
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
            bins: None,
            binning: None,
            uncorrected: false,
            miller_madow: false,
            paper: false,
            whole_columns: false,
            preselect: Self::PRESELECT,
            penalty: Penalty::default(),
            budget: Self::BUDGET,
            seed: 0,
        }
    }

    pub(super) fn bins(&self) -> Bins {
        self.bins.unwrap_or(if self.paper { Bins::Count(Bins::PUBLISHED) } else { Bins::Auto })
    }

    pub(super) fn binning(&self) -> Binning {
        self.binning.unwrap_or(if self.paper { Binning::Width } else { Binning::Quantile })
    }

    pub(super) fn correction(&self) -> Correction {
        match (self.miller_madow, self.uncorrected || self.paper) {
            (true, _) => Correction::MillerMadow,
            (false, true) => Correction::None,
            (false, false) => Correction::Shuffled,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.sizes.iter().min().is_some_and(|&k| k > 0), "k must be at least 1");
        ensure!(
            !(self.uncorrected && self.miller_madow),
            message!(parameter("uncorrected"), " cannot go with ", parameter("miller_madow"))
        );
        if let Bins::Count(bins) = self.bins() {
            ensure!(
                (2..=MAX_BINS).contains(&bins),
                message!(parameter("bins"), " must be between 2 and {MAX_BINS}")
            );
        }
        if let Penalty::Fixed(strength) = self.penalty {
            ensure!(
                (0.0..1e50).contains(&strength),
                message!(parameter("penalty"), " must be 0 or more, and below 1e50")
            );
        }
        Ok(())
    }

    /// Checks the request against a table that offers `count` features or columns.
    pub(super) fn check_sizes(&self, count: usize) -> Result<()> {
        let (largest, kept) = (self.sizes.iter().copied().max().unwrap_or(0), self.preselect);
        let unit =
            if self.whole_columns { "columns" } else { "features, counting each category as one" };
        ensure!(largest <= count, "k is {largest}, but the table has only {count} {unit}");
        ensure!(
            largest <= kept,
            message!("k is {largest}, but ", parameter("preselect"), " keeps only {kept} features")
        );
        let (candidates, advice) = (count.min(kept), message!("lower ", parameter("preselect")));
        if candidates > MAX_CANDIDATES {
            let message = format!("the matrix of more than {MAX_CANDIDATES} features is too large");
            return Err(Error::limit(message).with_help(advice));
        }
        check_room(MATRIX_BYTES_A_CELL * candidates * candidates, || {
            format!("the matrix of {candidates} features")
        })
        .map_err(|error| error.with_help(advice))
    }
}
