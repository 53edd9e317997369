//! Training on the features that MIQUBO selects, and the gates that this saves.

use qgibbs_learn::select;
use qgibbs_support::error::Result;
use qgibbs_support::message;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_table::Dataset;
use serde::Serialize;

use super::{Solver, Summary, TrainOptions, Training, check_room_for_circuits};
use crate::jobs::engine::Engine;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Selected {
    /// The one with the most mutual information first.
    pub(crate) features: Vec<String>,
    /// MIQUBO's score in bits, on the training rows.
    pub(crate) score: f64,
    pub(crate) proven_optimal: bool,
    /// Empty where no circuit ran, a device ran them, or the run was interrupted.
    pub(crate) all_features: Option<Comparison>,
}

/// The same training on every feature, emulated.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    pub(crate) features: usize,
    pub(crate) converged: bool,
    pub(crate) objective: f64,
    pub(crate) train_accuracy: f64,
    pub(crate) test_accuracy: Option<f64>,
    pub(crate) two_qubit_gates: u128,
    /// Negative where the selected features took more.
    pub(crate) two_qubit_gates_saved: i128,
}

/// A selection, and the rows with all their features.
pub(super) struct Narrowing {
    data: Dataset,
    test: Option<Dataset>,
    /// In the table's order.
    kept: Vec<usize>,
    selected: Selected,
}

impl Narrowing {
    /// Selects `k` features on the training rows alone.
    pub(super) fn new(
        k: usize,
        data: Dataset,
        test: Option<Dataset>,
        options: &TrainOptions,
        progress: &dyn Progress,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        data.features().check_dense_job(2, "selecting features")?;
        let choosing =
            select::SelectOptions { seed: options.engine.seed, ..select::SelectOptions::new(k) };
        let selection =
            select::select(&data, &choosing, progress).map_err(|e| e.within_parameter("select"))?;
        warnings.extend(selection.warnings);
        let select::Choice { subset, proven_optimal, .. } = selection.choice;
        let mut kept = subset.indices;
        kept.sort_unstable();
        let (features, score) = (subset.features, subset.score);
        let selected = Selected { features, score, proven_optimal, all_features: None };
        Ok(Self { data, test, kept, selected })
    }

    /// The training and the test rows, with the selected features.
    pub(super) fn narrow(&self) -> (Dataset, Option<Dataset>) {
        let narrow = |data: &Dataset| data.select_features(&self.kept);
        (narrow(&self.data), self.test.as_ref().map(narrow))
    }

    /// Sets the run on the selected features, whose summary is `narrow`, beside one on all.
    pub(super) fn report(
        &self,
        narrow: &Summary,
        options: &TrainOptions,
        progress: &dyn Progress,
        warnings: &mut Warnings,
    ) -> Selected {
        let mut selected = self.selected.clone();
        // A device's jobs are other circuits than an emulated run's, so their bills do not compare.
        if options.solver == Solver::Exact
            || options.engine.engine.runs_jobs()
            || progress.interrupted()
        {
            return selected;
        }
        let mut options = options.clone();
        (options.engine.engine, options.engine.emit) = (Engine::Emulated, None);
        options.probability = false;
        let training = check_room_for_circuits(&self.data, &options)
            .and_then(|()| Training::on_rows(self.data.clone(), self.test.clone(), options));
        match training.and_then(|training| training.run(progress)) {
            Ok(_) if progress.interrupted() => {}
            Ok(whole) => selected.all_features = Some(Comparison::new(&whole.summary, narrow)),
            // Being too large without a selection is a reason to make one.
            Err(error) => {
                warnings.push(message!("no run on all features to compare: ", error.message()));
            }
        }
        selected
    }
}

impl Comparison {
    fn new(whole: &Summary, narrow: &Summary) -> Self {
        let gates = |run: &Summary| run.bill.bill().map_or(0, |bill| bill.cost.two_qubit_gates);
        Self {
            features: whole.features,
            converged: whole.converged,
            objective: whole.objective,
            train_accuracy: whole.train_accuracy,
            test_accuracy: whole.test_accuracy,
            two_qubit_gates: gates(whole),
            two_qubit_gates_saved: gates(whole).wrapping_sub(gates(narrow)) as i128,
        }
    }
}
