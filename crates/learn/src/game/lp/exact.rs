//! The Sparse SVM's exact optimum: column generation, with every feature priced classically.

use microlp::{Solution, SolveOutcome};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::{Progress, Silent};

use super::kernels::largest;
use super::{RestrictedLp, SvmProblem};

/// How many features one pass over the table brings in, at the least.
const FEWEST_PROPOSALS: usize = 24;
/// A score within this share of λ does not pass it.
pub(crate) const SCORE_TOLERANCE: f64 = 1e-9;

/// Optimal weights, and the dual values that certify them.
#[derive(Clone, Debug)]
pub struct SvmSolution {
    pub beta: Vec<f64>,
    pub alpha: Vec<f64>,
}

pub(super) fn solved(outcome: Result<SolveOutcome, microlp::Error>) -> Result<Solution> {
    let solution = outcome.map_err(|cause| {
        Error::input(format!("the exact solver failed: {cause}"))
            .with_help("numbers of very different sizes cause this; rescale the columns")
    })?;
    solution.into_solution().map_err(|_| Error::interrupted())
}

impl SvmProblem {
    /// The optimum over all features, or with the weights outside `only_features` held at zero.
    pub fn solve_exact(&self, only_features: Option<&[usize]>) -> Result<SvmSolution> {
        let mut lp = RestrictedLp::new(self);
        match only_features {
            Some(features) => {
                features.iter().for_each(|&feature| lp.add(feature));
                lp.solve(&Silent);
            }
            None => lp.solve_whole(&Silent),
        }
        Ok(lp.solution())
    }
}

impl RestrictedLp {
    pub fn solution(&self) -> SvmSolution {
        SvmSolution { beta: self.beta(), alpha: self.alpha() }
    }

    /// Brings in features that pass λ until none is left, or until `progress` interrupts.
    pub fn solve_whole(&mut self, progress: &dyn Progress) {
        self.solve_with_intercept(progress);
        while self.generate_columns(progress) {}
    }

    pub(crate) fn solve_with_intercept(&mut self, progress: &dyn Progress) {
        self.problem().intercept().into_iter().for_each(|intercept| self.add(intercept));
        self.solve(progress);
    }

    /// Prices every feature, and solves again with the best. Returns whether any entered.
    pub(crate) fn generate_columns(&mut self, progress: &dyn Progress) -> bool {
        if progress.interrupted() {
            return false;
        }
        let (problem, alpha) = (self.problem(), self.alpha());
        let scores = problem.scores(&alpha, 0..problem.features);
        let objective: f64 = alpha.iter().sum();
        let bound = problem.lower_bound_given(&alpha, largest(&scores));
        let status = format!("gap {:.6} with {} features", objective - bound, self.basis_size());
        progress.report((bound / objective).clamp(0.0, 1.0), &status);

        let least = problem.lambda * (1.0 + SCORE_TOLERANCE);
        let passes = |&feature: &usize| scores[feature].abs() > least && !self.contains(feature);
        let mut proposals: Vec<usize> = (0..problem.features).filter(passes).collect();
        if proposals.is_empty() {
            return false;
        }
        let most = FEWEST_PROPOSALS.max(self.basis_size());
        if proposals.len() > most {
            let best_first = |&a: &usize, &b: &usize| {
                scores[b].abs().total_cmp(&scores[a].abs()).then(a.cmp(&b))
            };
            proposals.select_nth_unstable_by(most, best_first);
            proposals.truncate(most);
            proposals.sort_unstable();
        }
        proposals.into_iter().for_each(|feature| self.add(feature));
        self.solve(progress);
        true
    }
}
