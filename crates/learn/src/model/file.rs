//! The model file: JSON with a format version.

use std::path::Path;

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::files;
use qgibbs_support::{message, parameter};
use serde::{Deserialize, Serialize};

use super::{Model, Predictor};

const FORMAT: &str = "qgibbs-model";
/// Each version only adds keys, whose defaults keep the meaning of the older files.
const VERSION: u64 = 3;

/// Read first and alone, since the rest of a newer file may have any shape.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct Stored<'a> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    model: &'a Model,
}

impl Model {
    pub fn save(&self, path: &Path) -> Result<()> {
        files::write(path, self.to_json()?)
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::from_json(&files::read_text(path)?).map_err(|error| error.within(path.display()))
    }

    pub fn to_json(&self) -> Result<String> {
        let header = Header { format: FORMAT.to_owned(), version: VERSION };
        serde_json::to_string(&Stored { header, model: &self.pruned() })
            .map(|json| json + "\n")
            .map_err(|cause| Error::internal(format!("cannot write the model: {cause}")))
    }

    /// The same model over only the features that have weight.
    fn pruned(&self) -> Self {
        let used = self.used_features();
        let mut pruned = Self { encoding: self.encoding.select_features(&used), ..self.clone() };
        if let Predictor::Linear(scorers) | Predictor::LinearPairs(scorers) = &mut pruned.predictor
        {
            for (feature, _) in scorers.iter_mut().flat_map(|scorer| &mut scorer.weights) {
                *feature = used.partition_point(|other| other < feature);
            }
        }
        pruned
    }

    pub fn from_json(text: &str) -> Result<Self> {
        let foreign = |cause: String| {
            Error::input(format!("this is not a qgibbs model: {cause}")).with_help(message!(
                "`train` and `svm` write one with ",
                parameter("model"),
                " FILE"
            ))
        };
        let Header { format, version } =
            serde_json::from_str(text).map_err(|cause| foreign(cause.to_string()))?;
        if format != FORMAT {
            return Err(foreign(format!("its format is '{format}'")));
        }
        if version > VERSION {
            return Err(Error::input(format!(
                "the model has format version {version}, which is newer than the version \
                 {VERSION} that this qgibbs reads"
            ))
            .with_help("upgrade qgibbs, or train the model again"));
        }
        let model: Self = serde_json::from_str(text)
            .map_err(|cause| Error::input(format!("the model is damaged: {cause}")))?;
        ensure!(model.is_consistent(), "the model is damaged: its parts do not fit each other");
        Ok(model)
    }

    fn is_consistent(&self) -> bool {
        let (features, classes) = (self.encoding.feature_count(), self.classes.len());
        let (scorers, inputs, fits) = match &self.predictor {
            Predictor::Linear(scorers) | Predictor::LinearPairs(scorers) => {
                (scorers, features, true)
            }
            Predictor::Kernel(machine) => {
                (&machine.scorers, machine.support_vectors.len(), machine.has_width(features))
            }
        };
        let pairs = (classes * classes.saturating_sub(1) / 2).max(1);
        let is_linear = matches!(self.predictor, Predictor::Linear(_));
        fits && classes != 1
            && self.calibration.as_ref().is_none_or(|it| is_linear && it.offsets.len() == classes)
            && scorers.len() == if self.is_against_the_rest() { classes } else { pairs }
            && scorers.iter().flat_map(|scorer| &scorer.weights).all(|&(input, _)| input < inputs)
            && self.encoding.is_consistent()
    }
}
