//! Cross-validation with the exact solver. It runs no circuit and adds nothing to the bill.

use qgibbs_learn::game::lp::RestrictedLp;
use qgibbs_learn::model::Model;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_table::Dataset;
use serde::Deserialize;

use super::TrainOptions;
use super::problems::Problems;

/// Training rows and test rows.
pub(crate) type Split = (Vec<usize>, Vec<usize>);

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Folds {
    /// This many, shuffled by the seed, with each class shared evenly.
    Stratified(usize),
    Given(Vec<Split>),
}

impl Default for Folds {
    fn default() -> Self {
        Self::Stratified(5)
    }
}

impl Folds {
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Stratified(count) => {
                ensure!(*count >= 2, "cross-validation needs at least 2 folds")
            }
            Self::Given(splits) => {
                ensure!(!splits.is_empty(), "cross-validation is given no split")
            }
        }
        Ok(())
    }

    pub(super) fn count(&self) -> usize {
        match self {
            Self::Stratified(count) => *count,
            Self::Given(splits) => splits.len(),
        }
    }

    pub(super) fn splits(&self, data: &Dataset, seed: u64) -> Result<Vec<Split>> {
        match self {
            Self::Stratified(count) => Ok(data.stratified_folds(*count, seed)),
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
    pub(super) test: Dataset,
}

impl Fold {
    pub(super) fn new(
        data: &Dataset,
        (train, test): &Split,
        options: &TrainOptions,
    ) -> Result<Self> {
        let (train, test) = data.split_rows(train, test);
        let problems = Problems::new(&train, options)?;
        let programs = problems.each.iter().map(RestrictedLp::new).collect();
        Ok(Self { problems, programs, test })
    }

    /// The optimal model at `lambda`, or the best so far if `progress` interrupts.
    pub(super) fn solve(&mut self, lambda: f64, progress: &dyn Progress) -> Model {
        let solve = |program: &mut RestrictedLp| {
            program.set_lambda(lambda);
            program.solve_whole(&Tasks::new(1, "", progress));
            self.problems.to_own_units(&program.beta())
        };
        Model::linear(&self.test, self.programs.iter_mut().map(solve).collect())
    }
}
