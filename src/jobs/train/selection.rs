//! The features that MIQUBO selects for training.

use qgibbs_learn::select::{self, SelectOptions};
use qgibbs_support::error::Result;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_table::Dataset;
use serde::{Deserialize, Serialize};

use super::options::TrainOptions;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Selection {
    /// The one with the most mutual information first.
    pub(crate) features: Vec<String>,
    /// MIQUBO's score in bits, on the training rows. A run folder of version 1 does not hold it.
    pub(crate) score: Option<f64>,
    pub(crate) proven_optimal: bool,
}

pub(super) fn selecting(k: usize, options: &TrainOptions) -> SelectOptions {
    SelectOptions { seed: options.engine.seed, ..SelectOptions::new(k) }
}

impl Selection {
    pub(super) fn new(
        k: usize,
        data: &Dataset,
        options: &TrainOptions,
        progress: &dyn Progress,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        data.features().check_dense_job(2, "selecting features")?;
        let selection = select::select(data, &selecting(k, options), progress)
            .map_err(|error| error.within_parameter("select"))?;
        warnings.extend(selection.warnings);
        let select::Choice { subset, proven_optimal, .. } = selection.choice;
        Ok(Self { features: subset.features, score: Some(subset.score), proven_optimal })
    }

    /// `data` with the selected features, in the table's order.
    pub(super) fn narrow(&self, data: &Dataset) -> Dataset {
        let names = data.feature_names();
        let is_kept = |&feature: &usize| self.features.contains(&names[feature]);
        data.select_features(&(0..names.len()).filter(is_kept).collect::<Vec<_>>())
    }
}
