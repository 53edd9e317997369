//! The Sparse SVM's exact optimum.
//!
//! The dual, `max Σα` with `0 ≤ α ≤ 1/m` and `|Zⱼᵀα| ≤ λ`, has few tight constraints: one for each
//! feature in the model. They are added as they are violated, and the simplex resumes each time.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, SolveOutcome};

use super::SvmProblem;
use super::svm::largest;
use crate::support::error::{Error, Result};

/// How many violated constraints one pass over the table proposes.
const PROPOSALS: usize = 8;
const TOLERANCE: f64 = 1e-9;

/// Optimal weights, and the dual values that certify them.
#[derive(Clone, Debug)]
pub(crate) struct SvmSolution {
    pub(crate) beta: Vec<f64>,
    pub(crate) alpha: Vec<f64>,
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
    pub(crate) fn solve_exact(&self, only_features: Option<&[usize]>) -> Result<SvmSolution> {
        let allowed = only_features.map_or_else(|| (0..self.features).collect(), <[_]>::to_vec);
        // The variables are mα, which lie in [0, 1].
        let bound = self.lambda * self.rows as f64;
        let mut dual = Problem::new(OptimizationDirection::Maximize);
        let variables: Vec<_> = (0..self.rows).map(|_| dual.add_var(1.0, (0.0, 1.0))).collect();
        let mut solution = solved(dual.solve())?;
        let values = |solution: &Solution| solution.iter().map(|(_, a)| a).collect::<Vec<f64>>();
        let mut added = vec![[false; 2]; self.features];
        let mut constraints = Vec::new();
        loop {
            let correlations = self.correlations(&values(&solution));
            let side = |j: usize| usize::from(correlations[j] < 0.0);
            let violated = |&j: &usize| {
                correlations[j].abs() > bound * (1.0 + TOLERANCE) && !added[j][side(j)]
            };
            let mut proposals: Vec<usize> = allowed.iter().copied().filter(violated).collect();
            if proposals.is_empty() {
                break;
            }
            proposals.sort_by(|&a, &b| correlations[b].abs().total_cmp(&correlations[a].abs()));
            for (rank, &j) in proposals.iter().take(PROPOSALS).enumerate() {
                let column: Vec<f64> = (0..self.rows).map(|row| self.row(row)[j]).collect();
                let scale = correlations[j].signum() / largest(&column);
                let activity: f64 = column.iter().zip(values(&solution)).map(|(z, a)| z * a).sum();
                if rank > 0 && activity * scale <= bound * scale.abs() {
                    continue;
                }
                let terms = variables.iter().zip(&column).filter(|(_, z)| **z != 0.0);
                let terms = terms.map(|(&variable, z)| (variable, z * scale));
                let edit = solution.add_constraint(terms, ComparisonOp::Le, bound * scale.abs());
                solution = solved(edit.map(|(outcome, _)| outcome))?;
                added[j][side(j)] = true;
                constraints.push((j, scale));
            }
        }
        let mut beta = vec![0.0; self.features];
        for (&(j, scale), &price) in constraints.iter().zip(solution.duals().unwrap_or_default()) {
            if price > TOLERANCE {
                beta[j] += price * scale;
            }
        }
        let alpha =
            values(&solution).iter().map(|a| a.clamp(0.0, 1.0) / self.rows as f64).collect();
        Ok(SvmSolution { beta, alpha })
    }
}
