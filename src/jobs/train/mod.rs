//! From a table to a Sparse SVM, its certificate and its bill.

mod calibrate;
mod class_weight;
mod folds;
mod options;
mod path;
mod problems;
mod selection;
mod solve;
mod summary;

pub(crate) use class_weight::ClassWeight;
pub(crate) use folds::Folds;
pub(crate) use options::TrainOptions;
pub(crate) use path::{LambdaSearch, PathPoint};
use problems::{OwnUnits, Problems};
use qgibbs_learn::game::Certificate;
pub(crate) use qgibbs_learn::game::Solver;
use qgibbs_learn::game::corrective::CorrectiveRun;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::model::Model;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::memory::check_room;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, setting};
use qgibbs_table::Dataset;
use selection::Narrowing;
pub(crate) use selection::Selected;
pub(crate) use summary::{Fit, Summary};

use crate::jobs::engine::Bill;

/// What the tables and circuits of a game take for each cell of the data, zero or not.
const CIRCUIT_BYTES_A_CELL: usize = 150;
const MOST_CORRECTIVE_CELLS: usize = 20_000_000;
/// What each class's problem, certificate and weights take, however sparse the table.
const BYTES_A_CLASS_AND_FEATURE: usize = 24;
const BYTES_A_CLASS_AND_ROW: usize = 64;

pub(crate) struct Trained {
    pub(crate) model: Model,
    pub(crate) summary: Summary,
    pub(crate) warnings: Warnings,
}

/// Trains on `data`. A run that is interrupted or out of iterations still returns its best model.
pub(crate) fn train(
    data: &Dataset,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Trained> {
    Training::new(data, options, progress)?.run(progress)
}

/// A table that is ready for a solver. It follows from the data, the options and the seed alone.
pub(crate) struct Training {
    options: TrainOptions,
    data: Dataset,
    test: Option<Dataset>,
    narrowing: Option<Narrowing>,
    path: Option<Vec<PathPoint>>,
    problems: Problems,
    warnings: Warnings,
}

impl Training {
    /// Holds out the test rows, selects features, chooses λ and standardizes, as far as `options` ask.
    pub(crate) fn new(
        data: &Dataset,
        options: &TrainOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        options.check()?;
        data.target().classes()?;
        let (mut data, mut test) = (data.clone(), None);
        if let Some(size) = options.test_size {
            let (kept, held_out) = data.split(size, options.engine.seed)?;
            (data, test) = kept.without_unseen_levels(Some(held_out));
        }
        let (mut warnings, mut narrowing) = (Warnings::default(), None);
        if let Some(k) = options.select {
            let chosen = Narrowing::new(k, data, test, options, progress, &mut warnings)?;
            (data, test) = chosen.narrow();
            narrowing = Some(chosen);
        }
        check_room_for_circuits(&data, options)?;
        check_room_for_classes(&data, options)?;
        let (mut options, mut path) = (options.clone(), None);
        if let Some(search) = options.lambda_search.take() {
            let (lambda, points) = search.run(&data, &options, progress, &mut warnings)?;
            (options.lambda, path) = (lambda, Some(points));
        }
        Ok(Self { narrowing, path, warnings, ..Self::on_rows(data, test, options)? })
    }

    fn on_rows(data: Dataset, test: Option<Dataset>, options: TrainOptions) -> Result<Self> {
        let problems = Problems::new(&data, &options)?;
        let warnings = Warnings::default();
        Ok(Self { options, data, test, narrowing: None, path: None, problems, warnings })
    }

    /// The options, with the λ that was chosen.
    pub(crate) fn options(&self) -> &TrainOptions {
        &self.options
    }

    /// The training rows, with the features that were selected.
    pub(crate) fn data(&self) -> &Dataset {
        &self.data
    }

    /// What preparing the table gave cause for; [`Self::finish`] passes these on.
    pub(crate) fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    /// One for each class against the rest, or one for the second of two classes.
    pub(crate) fn problems(&self) -> &[SvmProblem] {
        &self.problems.each
    }

    /// The positive class of each problem.
    pub(crate) fn classes(&self) -> &[String] {
        let labels = self.data.target().labels();
        &labels[labels.len() - self.problems().len()..]
    }

    pub(crate) fn feature_names(&self) -> &[String] {
        self.data.feature_names()
    }

    /// A run for each problem, for a caller who answers their rounds side by side.
    pub(crate) fn runs(&self) -> Result<Vec<CorrectiveRun>> {
        let (epsilon, limit) = (self.options.epsilon(), self.options.iteration_limit());
        self.problems().iter().map(|problem| CorrectiveRun::new(problem, epsilon, limit)).collect()
    }

    fn run(&self, progress: &dyn Progress) -> Result<Trained> {
        let (certificates, bill) = self.solve(progress)?;
        self.finish(certificates, bill, progress)
    }

    /// The model and the report, from a certificate for each problem.
    pub(crate) fn finish(
        &self,
        mut certificates: Vec<Certificate>,
        bill: Option<Bill>,
        progress: &dyn Progress,
    ) -> Result<Trained> {
        let Self { options, data, test, .. } = self;
        if options.polish && options.solver != Solver::Exact {
            for (certificate, problem) in certificates.iter_mut().zip(self.problems()) {
                certificate.polish(problem, progress);
            }
        }
        let scorers: Vec<OwnUnits> =
            certificates.iter().map(|found| self.problems.to_own_units(&found.beta)).collect();
        let fits = self.classes().iter().zip(certificates).zip(&scorers);
        let fits = fits.map(|((class, certificate), scorer)| {
            Fit::new(class, certificate, scorer, data, options)
        });
        let fits: Vec<Fit> = fits.collect();
        let mut model = Model::linear(data, scorers);
        let mut summary = Summary::new(options, fits, bill, &model, data, test.as_ref());
        let mut warnings = self.warnings.clone();
        summary.path.clone_from(&self.path);
        warnings.extend(summary.warnings(options, data, progress.interrupted()));
        if options.probability {
            let calibration = calibrate::calibrate(data, options, progress)?;
            if progress.interrupted() {
                warnings.push("the run was interrupted, so the model gives no probabilities");
            } else {
                model = model.calibrated(calibration);
            }
        }
        if let Some(narrowing) = &self.narrowing {
            summary.selection = Some(narrowing.report(&summary, options, progress, &mut warnings));
        }
        Ok(Trained { model, summary, warnings })
    }
}

fn check_room_for_classes(data: &Dataset, options: &TrainOptions) -> Result<()> {
    let (classes, features) = (data.target().labels().len(), data.features().width());
    let fits = if classes == 2 { 1 } else { classes };
    let copies = options.lambda_search.as_ref().map_or(1, |search| search.folds.count());
    let bytes = BYTES_A_CLASS_AND_FEATURE * features + BYTES_A_CLASS_AND_ROW * data.rows();
    check_room(bytes.saturating_mul(fits * copies), || {
        format!("training {classes} classes on {} rows by {features} features", data.rows())
    })
}

fn check_room_for_circuits(data: &Dataset, options: &TrainOptions) -> Result<()> {
    let (rows, features) = (data.rows(), data.features().width());
    let verdict = match options.solver {
        Solver::Exact => Ok(()),
        Solver::Corrective if rows.saturating_mul(features) > MOST_CORRECTIVE_CELLS => {
            Err(Error::limit(format!(
                "{rows} rows by {features} features is too large for circuits, past the limit of \
                 20 million cells that keeps them within memory"
            )))
        }
        _ => data.features().check_dense_job(CIRCUIT_BYTES_A_CELL, "building circuits"),
    };
    verdict.map_err(|error| {
        error.with_help(message!(
            "circuits look up every cell; ",
            setting("solver", "exact"),
            " needs only those that are stored"
        ))
    })
}
