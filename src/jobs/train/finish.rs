//! From the certificates to the model and its report.

use qgibbs_learn::game::{Certificate, Solver};
use qgibbs_learn::model::{Model, Outcome};
use qgibbs_support::error::{ErrorKind, Result};
use qgibbs_support::message;
use qgibbs_support::parallel;
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_support::warning::Warnings;

use super::calibrate::calibrate;
use super::class_weight::ClassWeight;
use super::options::Lambda;
use super::pipeline::{Choices, Training};
use super::problems::OwnUnits;
use super::solve::Solved;
use super::summary::{Comparison, Fit, Selected, Summary};
use super::warnings;
use crate::jobs::ending::Ending;
use crate::jobs::engine::Engine;

/// For the report's comparison, `exact` is followed for as many multiply-adds as the run stands
/// for, and for at least these, which take a second or two.
const LEAST_EXACT_OPERATIONS: u128 = 2_000_000_000;

pub(crate) struct Trained {
    pub(crate) model: Model,
    pub(crate) summary: Summary,
    pub(crate) ending: Ending,
    pub(crate) warnings: Warnings,
}

impl Training {
    /// Trains with no device. A run that is interrupted or out of iterations still returns its
    /// best model.
    pub(crate) fn run(&self, progress: &dyn Progress) -> Result<Trained> {
        self.finish(self.options.solve(self.problems(), progress)?, progress)
    }

    pub(crate) fn finish(&self, solved: Solved, progress: &dyn Progress) -> Result<Trained> {
        let Solved { mut certificates, bill, cut_short } = solved;
        let (options, data) = (&self.options, self.data());
        if options.polish && options.solver != Solver::Exact {
            for (certificate, problem) in certificates.iter_mut().zip(self.problems()) {
                certificate.polish(problem, progress);
            }
        }
        let scorers: Vec<OwnUnits> =
            certificates.iter().map(|found| self.problems.to_own_units(&found.beta)).collect();
        let fits = certificates.into_iter().zip(&scorers).enumerate();
        let fits: Vec<Fit> =
            fits.map(|(place, (found, own))| Fit::new(self, place, found, own)).collect();
        let ending = warnings::ending(&fits, options, cut_short, progress.interrupted());
        let gap = fits.iter().map(Fit::gap).reduce(f64::max);
        let outcome = Outcome { converged: ending == Ending::Converged, gap };
        let mut warnings = self.warnings.clone();
        let model = Model::linear(data, scorers).with_outcome(outcome);
        let model = self.calibrated(model, progress, &mut warnings)?;

        let mut summary = Summary::new(self, fits, bill, &model);
        summary.classical.exact_operations = self.exact_operations(&summary, progress);
        warnings.extend(warnings::of_result(&summary, ending, &model, self));
        if let Some(selection) = self.choices.selection.clone() {
            let all_features = self.on_all_features(&summary, progress, &mut warnings);
            summary.selection = Some(Selected { selection, all_features });
        }
        Ok(Trained { model, summary, ending, warnings })
    }

    fn calibrated(
        &self,
        model: Model,
        progress: &dyn Progress,
        warnings: &mut Warnings,
    ) -> Result<Model> {
        if !self.options.probability {
            return Ok(model);
        }
        let model = match calibrate(&self.whole.train, &self.options, progress) {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            Ok(calibration) if !progress.interrupted() => model.calibrated(calibration),
            _ => {
                warnings.push("the run was interrupted, so the model gives no probabilities");
                return Ok(model);
            }
        };
        // Class weights ask for another decision than the likeliest class.
        let is_weighted = self.options.class_weight != ClassWeight::Uniform;
        Ok(if is_weighted { model } else { model.predicting_likeliest() })
    }

    /// What `exact` takes for the same problems, unless that is far too much to find out.
    fn exact_operations(&self, run: &Summary, progress: &dyn Progress) -> Option<u128> {
        let work = &run.classical.work;
        if self.options.solver == Solver::Exact {
            return run.converged.then(|| work.done());
        }
        let most = LEAST_EXACT_OPERATIONS.max(work.done() + work.replaced_operations);
        let (each, quiet) = (most / self.problems().len() as u128, Tasks::new(1, "", progress));
        let operations = parallel::map(self.problems(), |problem| {
            let done = Certificate::exact_while(problem, |_, done| done < each, &quiet).work.done();
            (done < each && !progress.interrupted()).then_some(done)
        });
        operations.into_iter().sum()
    }

    /// Sets the run on the selected features, whose summary is `narrow`, beside one on all.
    fn on_all_features(
        &self,
        narrow: &Summary,
        progress: &dyn Progress,
        warnings: &mut Warnings,
    ) -> Option<Comparison> {
        let mut options = self.options.clone();
        // A device's jobs are other circuits than an emulated run's, so their gates do not compare.
        if options.solver == Solver::Exact
            || options.engine.engine.runs_jobs()
            || progress.interrupted()
        {
            return None;
        }
        (options.engine.engine, options.engine.emit) = (Engine::Emulated, None);
        (options.probability, options.select) = (false, None);
        if let Lambda::Search(_) = options.lambda {
            options.lambda = Lambda::Fixed(narrow.lambda);
        }
        let training = Self::on_rows(self.whole.clone(), options, Choices::default());
        match training.and_then(|training| training.run(progress)) {
            Ok(whole) => (!progress.interrupted()).then(|| Comparison::new(&whole.summary, narrow)),
            // Being too large without a selection is a reason to make one.
            Err(error) => {
                warnings.push(message!("no run on all features to compare: ", error.message()));
                None
            }
        }
    }
}
