//! Features and a target, ready for learning.

use std::borrow::Cow;
use std::sync::Arc;

use rand::seq::SliceRandom;

use super::{Encoding, Features, Target};
use crate::support::error::{Result, ensure};
use crate::support::random;

/// Features are one-hot expanded and in their own units; gaps are filled, constant columns kept.
/// Clones share their features.
#[derive(Clone, Debug)]
pub(crate) struct Dataset {
    features: Arc<Features>,
    names: Arc<[String]>,
    target: Target,
    encoding: Arc<Encoding>,
}

impl Dataset {
    pub(super) fn new(features: Features, target: Target, encoding: Encoding) -> Self {
        let names = encoding.feature_names().into();
        Self { features: features.into(), names, target, encoding: encoding.into() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.features.rows()
    }

    pub(crate) fn feature_names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn features(&self) -> &Features {
        &self.features
    }

    pub(crate) fn shared_features(&self) -> Arc<Features> {
        self.features.clone()
    }

    pub(crate) fn column(&self, feature: usize) -> Cow<'_, [f64]> {
        self.features.column(feature)
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    pub(crate) fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select_rows(rows).into(),
            names: self.names.clone(),
            target: self.target.select_rows(rows),
            encoding: self.encoding.clone(),
        }
    }

    /// Keeps `features`, in that order. The encoding then asks only for their columns.
    pub(crate) fn select_features(&self, features: &[usize]) -> Self {
        let encoding = self.encoding.select_features(features);
        Self::new(self.features.select_columns(features), self.target.clone(), encoding)
    }

    /// Training rows and test rows, each class or range of the target shared in proportion.
    pub(crate) fn split(&self, test_size: f64, seed: u64) -> Result<(Self, Self)> {
        ensure!(
            test_size > 0.0 && test_size < 1.0,
            "the test size must lie between 0 and 1, not {test_size}"
        );
        let mut order: Vec<usize> = (0..self.rows()).collect();
        let mut rng = random::stream(seed, 0);
        order.shuffle(&mut rng);
        let strata = self.target.strata();
        order.sort_by_key(|&row| strata[row]);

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
        Ok((self.select_rows(&train), self.select_rows(&test)))
    }
}
