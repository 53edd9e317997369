//! Cross-validation with the exact solver. It runs no circuit and adds no gates.
//!
//! A fold takes the table with all its features, and fits again whatever looks at the target.

use qgibbs_learn::game::lp::RestrictedLp;
use qgibbs_learn::model::Model;
use qgibbs_learn::select;
use qgibbs_learn::split::{self, Split};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_table::Dataset;

use super::options::{Folds, TrainOptions};
use super::problems::Problems;
use super::selection::selecting;

impl Folds {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Stratified(count) => *count,
            Self::Given(splits) => splits.len(),
        }
    }

    pub(super) fn splits(&self, data: &Dataset, seed: u64) -> Result<Vec<Split>> {
        match self {
            Self::Stratified(count) => split::folds(data, *count, seed),
            Self::Given(splits) => {
                for rows in splits.iter().flat_map(|(train, test)| [train, test]) {
                    let fits = !rows.is_empty() && rows.iter().all(|&row| row < data.rows());
                    ensure!(
                        fits,
                        "cross-validation is given a split with no rows, or with a row past the last"
                    );
                }
                Ok(splits.clone())
            }
        }
    }
}

/// One split's programs, each of which starts from its last optimum.
pub(super) struct Fold {
    problems: Problems,
    programs: Vec<RestrictedLp>,
    /// With the features that this fold selected.
    pub(super) test: Dataset,
}

impl Fold {
    /// Selects features, standardizes and sets the default λ, from the training rows alone.
    pub(super) fn new(
        (mut train, mut test): (Dataset, Dataset),
        options: &TrainOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        if let Some(k) = options.select {
            let kept = select::choose(&train, &selecting(k, options), &Tasks::new(1, "", progress))
                .map_err(|error| error.within("in a fold").within_parameter("select"))?;
            (train, test) = (train.select_features(&kept), test.select_features(&kept));
        }
        let problems = Problems::new(&train, options)?;
        let programs = problems.each.iter().map(RestrictedLp::new).collect();
        Ok(Self { problems, programs, test })
    }

    pub(super) fn set_lambda(&mut self, lambda: f64) {
        self.programs.iter_mut().for_each(|program| program.set_lambda(lambda));
    }

    /// The optimal model, or the best so far if `progress` interrupts.
    pub(super) fn solve(&mut self, progress: &dyn Progress) -> Model {
        let solve = |program: &mut RestrictedLp| {
            program.solve_whole(&Tasks::new(1, "", progress));
            self.problems.to_own_units(&program.beta())
        };
        Model::linear(&self.test, self.programs.iter_mut().map(solve).collect())
    }
}
