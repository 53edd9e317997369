//! Selecting features, and writing their model for an annealer.

use std::path::Path;

use qgibbs_learn::select::{self, Bins, SelectOptions, Selection};
use qgibbs_support::error::Result;
use qgibbs_support::progress::Silent;
use qgibbs_support::warning::Warning;

use super::{BqmFormat, Criterion, Table};

/// How to choose `k` features by mutual information. The defaults are those of `qgibbs select`.
///
/// ```
/// let table = qgibbs::Table::read("fixtures/iris.csv", "species")?;
/// let selected = qgibbs::FeatureSelector::new(2).select(&table)?;
/// assert!(selected.features().len() == 2 && selected.is_proven_optimal());
/// # Ok::<(), qgibbs::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct FeatureSelector(SelectOptions);

impl FeatureSelector {
    /// The defaults, for choosing `k` features.
    pub fn new(k: usize) -> Self {
        Self(SelectOptions::new(k))
    }

    /// What makes one subset better than another.
    pub fn method(mut self, method: Criterion) -> Self {
        self.0.method = method;
        self
    }

    /// The bins for each measurement, in place of a number that follows the rows.
    pub fn bins(mut self, bins: usize) -> Self {
        self.0.bins = Some(Bins::Count(bins));
        self
    }

    /// Whether to leave information as it is measured, with no correction for chance.
    pub fn uncorrected(mut self, uncorrected: bool) -> Self {
        self.0.uncorrected = uncorrected;
        self
    }

    /// Whether to follow the published method: uncorrected, with ten bins of equal width.
    pub fn paper(mut self, paper: bool) -> Self {
        self.0.paper = paper;
        self
    }

    /// Whether to choose `k` columns, where otherwise each level of a category is a feature.
    pub fn whole_columns(mut self, whole_columns: bool) -> Self {
        self.0.whole_columns = whole_columns;
        self
    }

    /// Fixes the result, whatever the number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// Finds the best subset of `table`'s features.
    pub fn select(&self, table: &Table) -> Result<SelectedFeatures> {
        select::select(&table.data, &self.0, &Silent).map(SelectedFeatures)
    }
}

/// The best subset that was found, and the model whose minimum it is.
#[derive(Clone, Debug)]
pub struct SelectedFeatures(Selection);

impl SelectedFeatures {
    /// Their names, the one with the most mutual information first.
    pub fn features(&self) -> &[String] {
        &self.0.choice.subset.features
    }

    /// Those of them that cannot be told from noise, alone or beside another.
    pub fn at_chance(&self) -> &[String] {
        &self.0.choice.at_chance
    }

    /// The subset's score, which is minus its energy in the model.
    pub fn score(&self) -> f64 {
        self.0.choice.subset.score
    }

    /// Whether no other subset of this size scores more.
    pub fn is_proven_optimal(&self) -> bool {
        self.0.choice.proven_optimal
    }

    /// Doubts about the data or the selection.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// Writes the model, with a penalty or a constraint that keeps its minimum at `k` features.
    pub fn write_bqm(&self, path: impl AsRef<Path>, format: BqmFormat) -> Result<()> {
        self.0.write(path.as_ref(), format)
    }
}
