//! Training on the features that MIQUBO selects, and the gates that this saves.

use serde::Serialize;

use super::{Solver, TrainOptions, Trained, fit};
use crate::jobs::engine::{self, Engine};
use crate::learn::select;
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::table::Dataset;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Selected {
    /// The one with the most mutual information first.
    pub(crate) features: Vec<String>,
    /// MIQUBO's score in bits, on the training rows.
    pub(crate) score: f64,
    pub(crate) proven_optimal: bool,
    /// Empty where no circuit ran or the run was interrupted.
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

impl TrainOptions {
    /// The `k` features that MIQUBO selects, in the table's order.
    pub(crate) fn choose_features(
        &self,
        k: usize,
        data: &Dataset,
        progress: &dyn Progress,
    ) -> Result<(Vec<usize>, select::Selection)> {
        let choosing =
            select::SelectOptions { seed: self.engine.seed, ..select::SelectOptions::new(k) };
        let selection =
            select::select(data, &choosing, progress).map_err(|e| e.within("⟦select⟧"))?;
        let mut kept = selection.choice.subset.indices.clone();
        kept.sort_unstable();
        Ok((kept, selection))
    }
}

/// Selects `k` features on the training rows alone, and trains on them.
pub(super) fn fit_selected(
    k: usize,
    data: &Dataset,
    test: Option<&Dataset>,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Trained> {
    let (kept, selection) = options.choose_features(k, data, progress)?;
    let select::Choice { subset, proven_optimal, .. } = selection.choice;
    let narrow_test = test.map(|test| test.select_features(&kept));
    let mut trained = fit(&data.select_features(&kept), narrow_test.as_ref(), options, progress)?;
    trained.warnings = selection.warnings.into_iter().chain(trained.warnings).collect();

    let gates = |run: &Trained| run.summary.bill.bill().map_or(0, |bill| bill.cost.two_qubit_gates);
    let mut all_features = None;
    if options.solver != Solver::Exact && !progress.interrupted() {
        let engine = engine::EngineOptions {
            engine: Engine::Emulated,
            emit: None,
            ..options.engine.clone()
        };
        match fit(data, test, &TrainOptions { engine, ..options.clone() }, progress) {
            Ok(_) if progress.interrupted() => {}
            Ok(whole) => {
                all_features = Some(Comparison {
                    features: whole.summary.features,
                    converged: whole.summary.converged,
                    objective: whole.summary.objective,
                    train_accuracy: whole.summary.train_accuracy,
                    test_accuracy: whole.summary.test_accuracy,
                    two_qubit_gates: gates(&whole),
                    two_qubit_gates_saved: gates(&whole).wrapping_sub(gates(&trained)) as i128,
                });
            }
            // Being too large without a selection is a reason to make one.
            Err(error) => trained
                .warnings
                .push(format!("no run on all features to compare: {}", error.template())),
        }
    }
    trained.summary.selection = Some(Selected {
        features: subset.features,
        score: subset.score,
        proven_optimal,
        all_features,
    });
    Ok(trained)
}
