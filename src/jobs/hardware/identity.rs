//! What a run is. It can only go on while none of this changes.

use std::path::Path;

use flate2::Crc;
use indexmap::IndexMap;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{Message, message, parameter};

use crate::jobs::train::{Lambda, TrainOptions, Training};

/// Each parameter's value, by name.
pub(super) type Settings = IndexMap<String, String>;

/// A device's calibration may change from one job to the next, so only its name is held fixed.
pub(super) fn settings(options: &TrainOptions) -> Settings {
    let (engine, export) = (&options.engine, &options.engine.export);
    let or_unset = |value: Option<String>| value.unwrap_or_else(|| "unset".into());
    let flag = |is_set: bool| or_unset(is_set.then(|| "set".into()));
    let lambda = match options.lambda {
        Lambda::Relative => None,
        Lambda::Fixed(lambda) => Some(lambda.to_string()),
        Lambda::Search(_) => Some("auto".into()),
    };
    let settings = [
        ("engine", engine.engine.to_string()),
        ("sampler", engine.circuits.sampler.to_string()),
        ("device", or_unset(export.device.as_ref().map(|device| device.name.clone()))),
        ("format", export.dialect.to_string()),
        ("shots", options.jobs.shots().to_string()),
        ("seed", engine.seed.to_string()),
        ("lambda", or_unset(lambda)),
        ("epsilon", options.epsilon.unwrap_or(options.solver.default_epsilon()).to_string()),
        ("no_intercept", flag(!options.intercept)),
        ("no_standardize", flag(!options.standardize)),
        ("test_size", or_unset(options.test_size.map(|size| size.to_string()))),
        ("select", or_unset(options.select.map(|k| k.to_string()))),
    ];
    settings.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// The CRC-32 of the names, the features before they are standardized, the labels and the weights.
pub(super) fn checksum(training: &Training) -> String {
    let (mut crc, features) = (Crc::new(), training.data().features());
    for name in training.feature_names().iter().chain(training.classes()) {
        crc.update(name.as_bytes());
        crc.update(&[0]);
    }
    let mut add = |values: &[f64]| {
        crc.update(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
    };
    (0..features.width()).for_each(|column| add(&features.view(column).to_dense(features.rows())));
    for problem in training.problems() {
        add(problem.signs());
        add(problem.weights());
    }
    format!("{:08x}", crc.sum())
}

pub(super) fn check_settings(then: &Settings, options: &TrainOptions, folder: &Path) -> Result<()> {
    let now = settings(options);
    let changed = then.iter().find_map(|(name, then)| {
        let now = now.get(name).filter(|&now| now != then)?;
        Some(message!("began with ", parameter(name), " {then}, which is now {now}"))
    });
    changed.map_or(Ok(()), |change| Err(refusal(folder, change)))
}

pub(super) fn check_table(then: &str, training: &Training, folder: &Path) -> Result<()> {
    if checksum(training) == then {
        return Ok(());
    }
    Err(refusal(folder, "began on other training rows, columns, labels or weights".into()))
}

fn refusal(folder: &Path, change: Message) -> Error {
    Error::input(message!(format!("the run in {} ", folder.display()), change)).with_help(message!(
        "go on with the table and options that it began with, or give ",
        parameter("run"),
        " a new folder"
    ))
}
