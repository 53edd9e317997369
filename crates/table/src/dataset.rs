//! Features and a target, ready for learning.

use std::borrow::Cow;
use std::sync::Arc;

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::random;
use rand::seq::SliceRandom;

use super::features::pick;
use super::refit::{FilledCells, filled_among};
use super::{Encoding, Features, Target};

/// Features are one-hot expanded and in their own units; gaps are filled, constant columns kept.
/// Clones share their features.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(super) features: Arc<Features>,
    pub(super) names: Arc<[String]>,
    pub(super) target: Target,
    pub(super) encoding: Arc<Encoding>,
    pub(super) filled: FilledCells,
    /// All above 0; `None` where every row counts once.
    pub(super) weights: Option<Vec<f64>>,
    pub(super) groups: Option<Vec<usize>>,
    pub(super) order: Option<Vec<f64>>,
}

impl Dataset {
    pub(super) fn new(
        features: Features,
        target: Target,
        encoding: Encoding,
        filled: FilledCells,
    ) -> Self {
        let (features, names) = (features.into(), encoding.feature_names().into());
        let encoding = encoding.into();
        Self { features, names, target, encoding, filled, weights: None, groups: None, order: None }
    }

    pub fn rows(&self) -> usize {
        self.features.rows()
    }

    pub fn feature_names(&self) -> &[String] {
        &self.names
    }

    pub fn features(&self) -> &Features {
        &self.features
    }

    pub fn shared_features(&self) -> Arc<Features> {
        self.features.clone()
    }

    pub fn column(&self, feature: usize) -> Cow<'_, [f64]> {
        self.features.column(feature)
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The name of the table's column that `feature` comes from.
    pub fn source_column(&self, feature: usize) -> &str {
        self.encoding.source_column(feature)
    }

    pub(super) fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// A code for each row's group, where a split must keep groups together.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// `groups` has a code for each row.
    pub fn with_groups(self, groups: Vec<usize>) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// How late each row is, where a split must hold out the latest.
    pub fn order(&self) -> Option<&[f64]> {
        self.order.as_deref()
    }

    /// How often each row counts.
    pub fn row_weights(&self) -> Vec<f64> {
        self.weights.clone().unwrap_or_else(|| vec![1.0; self.rows()])
    }

    /// Each row's weight times that of its class.
    pub fn weights_by_class(&self, class_weights: &[f64]) -> Vec<f64> {
        let rows = self.row_weights().into_iter().zip(self.target.class_indices());
        rows.map(|(weight, &class)| weight * class_weights[class]).collect()
    }

    /// The weight of each class's rows.
    pub fn class_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.target.labels().len()];
        let rows = self.row_weights().into_iter().zip(self.target.class_indices());
        rows.for_each(|(weight, &class)| totals[class] += weight);
        totals
    }

    /// Keeps `rows` as they are; [`Self::split_rows`] also fits the encoding to them.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select_rows(rows).into(),
            names: self.names.clone(),
            target: self.target.select_rows(rows),
            encoding: self.encoding.clone(),
            filled: filled_among(&self.filled, rows),
            weights: self.weights().map(|weights| pick(weights, rows)),
            groups: self.groups().map(|groups| pick(groups, rows)),
            order: self.order().map(|order| pick(order, rows)),
        }
    }

    /// Keeps `features`, in that order. The encoding then asks only for their columns.
    pub fn select_features(&self, features: &[usize]) -> Self {
        let filled = features.iter().enumerate().filter_map(|(place, feature)| {
            let found = self.filled.binary_search_by_key(feature, |cells| cells.0).ok()?;
            Some((place, self.filled[found].1.clone()))
        });
        let (values, encoding) =
            (self.features.select_columns(features), self.encoding.select_features(features));
        let narrow = Self::new(values, self.target.clone(), encoding, filled.collect());
        let (groups, order) = (self.groups.clone(), self.order.clone());
        Self { weights: self.weights.clone(), groups, order, ..narrow }
    }

    /// Each row's stratum, and the rows in random order within ascending strata.
    fn shuffled_by_stratum(&self, seed: u64) -> (Vec<usize>, Vec<usize>) {
        let (strata, mut order) = (self.target.strata(), (0..self.rows()).collect::<Vec<_>>());
        order.shuffle(&mut random::stream(seed, 0));
        order.sort_by_key(|&row| strata[row]);
        (strata, order)
    }

    /// The training rows and test rows of `count` folds, or of one for each row if those are fewer.
    pub fn stratified_folds(&self, count: usize, seed: u64) -> Vec<(Vec<usize>, Vec<usize>)> {
        let (count, mut folds) = (count.min(self.rows()), vec![0; self.rows()]);
        let (_, order) = self.shuffled_by_stratum(seed);
        order.into_iter().enumerate().for_each(|(place, row)| folds[row] = place % count);
        (0..count).map(|fold| (0..self.rows()).partition(|&row| folds[row] != fold)).collect()
    }

    /// Training rows and test rows, each class or range of the target shared in proportion.
    pub fn split(&self, test_size: f64, seed: u64) -> Result<(Self, Self)> {
        ensure!(
            test_size > 0.0 && test_size < 1.0,
            "the test size must lie between 0 and 1, not {test_size}"
        );
        let (strata, order) = self.shuffled_by_stratum(seed);
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for stratum in order.chunk_by(|&a, &b| strata[a] == strata[b]) {
            // Rounding the running total keeps the whole test set at its size.
            let seen = train.len() + test.len() + stratum.len();
            let due = ((seen as f64 * test_size).round() as usize).saturating_sub(test.len());
            let (held_out, kept) = stratum.split_at(due.min(stratum.len() - 1));
            test.extend(held_out);
            train.extend(kept);
        }
        ensure!(
            !test.is_empty(),
            "a test size of {test_size} holds out none of the {} rows",
            self.rows()
        );
        train.sort_unstable();
        test.sort_unstable();
        Ok(self.split_rows(&train, &test))
    }
}
