//! Features and a target, ready for learning.

use std::borrow::Cow;
use std::sync::Arc;

use super::features::pick;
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
}

/// For each numeric feature that had gaps, the rows whose cell was filled, in ascending order.
pub(super) type FilledCells = Vec<(usize, Vec<usize>)>;

/// The filled cells that lie in `rows`, by their place among those.
pub(super) fn filled_among(filled: &FilledCells, rows: &[usize]) -> FilledCells {
    let among = |gaps: &[usize]| {
        (0..rows.len()).filter(|&place| gaps.binary_search(&rows[place]).is_ok()).collect()
    };
    filled.iter().map(|(feature, gaps)| (*feature, among(gaps))).collect()
}
