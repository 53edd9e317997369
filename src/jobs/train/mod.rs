//! From a table to a Sparse SVM, its certificate and its bill.

mod options;
mod problems;
mod selection;
mod solve;
mod summary;

use crate::game::Certificate;
pub(crate) use crate::game::Solver;
use crate::game::corrective::CorrectiveRun;
use crate::game::lp::SvmProblem;
use crate::jobs::engine::Bill;
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::support::warning::Warnings;
use crate::table::Dataset;
use crate::table::model::Model;
pub(crate) use options::TrainOptions;
use problems::{OwnUnits, Problems};
use selection::Narrowing;
pub(crate) use selection::Selected;
pub(crate) use summary::{Fit, Summary};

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
    problems: Problems,
    warnings: Warnings,
}

impl Training {
    /// Holds out the test rows, selects features and standardizes, as far as `options` ask.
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
            (data, test) = (kept, Some(held_out));
        }
        let (mut warnings, mut narrowing) = (Warnings::default(), None);
        if let Some(k) = options.select {
            let chosen = Narrowing::new(k, data, test, options, progress, &mut warnings)?;
            (data, test) = chosen.narrow();
            narrowing = Some(chosen);
        }
        Ok(Self { narrowing, warnings, ..Self::on_rows(data, test, options.clone())? })
    }

    fn on_rows(data: Dataset, test: Option<Dataset>, options: TrainOptions) -> Result<Self> {
        let problems = Problems::new(&data, &options)?;
        Ok(Self { options, data, test, narrowing: None, problems, warnings: Warnings::default() })
    }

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
            Fit::new(class, certificate, scorer, data, options.epsilon())
        });
        let fits: Vec<Fit> = fits.collect();
        let model =
            Model::linear(data.encoding().clone(), data.target().labels().to_vec(), scorers);
        let mut summary = Summary::new(options, fits, bill, &model, data, test.as_ref());
        let mut warnings = self.warnings.clone();
        warnings.extend(summary.warnings(options, progress.interrupted()));
        if let Some(narrowing) = &self.narrowing {
            summary.selection = Some(narrowing.report(&summary, options, progress, &mut warnings));
        }
        Ok(Trained { model, summary, warnings })
    }
}
