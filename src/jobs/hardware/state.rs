//! The state file of a run folder, and how each of its versions is resumed.

use std::collections::BTreeSet;
use std::path::Path;

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{files, random};
use qgibbs_table::Dataset;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::identity::{self, Settings};
use super::job::{Counts, JobRecord};
use crate::jobs::train::{Choices, Lambda, Selection, TrainOptions, Training};

/// Version 2 adds `choices`, and its `lambda` setting is the one that was asked for.
const FORMAT_VERSION: u32 = 2;
const WHAT: &str = "the state of a run";

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    format_version: u32,
    settings: Settings,
    /// A checksum of the training rows as the solver sees them.
    table: String,
    /// A run that began in version 1 has none, and stays in that version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    choices: Option<Choices>,
    /// For each finished job, the counts of each of its circuits.
    pub(super) counts: Vec<Vec<Counts>>,
}

impl State {
    pub(super) fn new(training: &Training) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            settings: identity::settings(training.options()),
            table: identity::checksum(training),
            choices: Some(training.choices().clone()),
            counts: Vec::new(),
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }

        let Versioned { format_version } = files::read_json(path, WHAT)?;
        ensure!(
            (1..=FORMAT_VERSION).contains(&format_version),
            "{} has format version {format_version}, and this qgibbs reads up to version {FORMAT_VERSION}",
            path.display()
        );
        files::read_json(path, WHAT)
    }

    pub(super) fn is_version_1(&self) -> bool {
        self.choices.is_none()
    }

    /// The training that the run in `folder` began with, if `data` and `options` are still its own.
    pub(super) fn resume(
        &self,
        folder: &Path,
        data: &Dataset,
        options: &TrainOptions,
        first_job: impl FnOnce() -> Result<JobRecord>,
    ) -> Result<Training> {
        let mut options = options.clone();
        // Version 1 holds only the λ that was used, be it the default of its day or a chosen one.
        if self.is_version_1() && options.lambda.fixed().is_none() {
            let lambda = self.settings.get("lambda").and_then(|lambda| lambda.parse().ok());
            options.lambda = Lambda::Fixed(lambda.unwrap_or(f64::NAN));
        }
        identity::check_settings(&self.settings, &options, folder)?;
        let choices = match &self.choices {
            Some(choices) => choices.clone(),
            None => choices_of_version_1(data, &options, first_job)?,
        };
        let is_valid = |lambda: &f64| *lambda > 0.0 && lambda.is_finite();
        if choices.lambdas.is_empty() || !choices.lambdas.iter().all(is_valid) {
            return Err(Error::io("resume", folder, "its state holds no λ above 0"));
        }
        let training = Training::resumed(data, options, choices)?;
        identity::check_table(&self.table, &training, folder).map(|()| training)
    }
}

/// Version 1 held out rows by a shuffle within each class. Its jobs name the selected features.
fn choices_of_version_1(
    data: &Dataset,
    options: &TrainOptions,
    first_job: impl FnOnce() -> Result<JobRecord>,
) -> Result<Choices> {
    let mut choices =
        Choices { lambdas: Vec::from_iter(options.lambda.fixed()), ..Choices::default() };
    if let Some(size) = options.test_size {
        let (classes, mut order) = (data.target().class_indices(), Vec::from_iter(0..data.rows()));
        order.shuffle(&mut random::stream(options.engine.seed, 0));
        order.sort_by_key(|&row| classes[row]);
        let mut seen = 0;
        for class in order.chunk_by(|&a, &b| classes[a] == classes[b]) {
            seen += class.len();
            let due =
                ((seen as f64 * size).round() as usize).saturating_sub(choices.test_rows.len());
            choices.test_rows.extend(&class[..due.min(class.len() - 1)]);
        }
        choices.test_rows.sort_unstable();
    }
    if options.select.is_some() {
        let outcomes = first_job()?.circuits.into_iter().flat_map(|it| it.outcomes.into_values());
        let features: BTreeSet<String> = outcomes.map(|proposal| proposal.feature).collect();
        let features = features.into_iter().collect();
        choices.selection = Some(Selection { features, score: None, proven_optimal: false });
    }
    Ok(choices)
}
