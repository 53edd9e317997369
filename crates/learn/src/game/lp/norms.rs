//! The norms R and r of a solution, which set the cost of the paper's algorithm.

use serde::Serialize;

use super::{SvmProblem, SvmSolution};

/// The L1 norms of the primal and the dual solution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Norms {
    /// R = Σξ + ‖β‖₁.
    pub primal: f64,
    /// r = Σα, which is the optimum.
    pub dual: f64,
}

impl SvmProblem {
    /// R and r as the paper defines them.
    pub fn norms(&self, solution: &SvmSolution) -> Norms {
        self.norms_at_scale(solution, 1.0)
    }

    /// R and r once the entries are scaled into [−1, 1] for a game: R = Σξ + K‖β‖₁, K = max|Z|.
    pub fn game_norms(&self, solution: &SvmSolution) -> Norms {
        self.norms_at_scale(solution, self.largest_entry())
    }

    fn norms_at_scale(&self, SvmSolution { beta, alpha }: &SvmSolution, scale: f64) -> Norms {
        let weights: f64 = beta.iter().map(|weight| weight.abs()).sum();
        Norms {
            primal: self.total_loss(&self.margins(beta)) + scale * weights,
            dual: alpha.iter().sum(),
        }
    }
}

impl Norms {
    /// The bounds that the paper's Lemma 7 states for the subgaussian family of large p, to hold
    /// with probability 1 − `failure`. They promise nothing for other data.
    pub fn lemma_bounds(rows: f64, features: f64, lambda: f64, failure: f64) -> Self {
        let informative = 1.0 + 8.0 * features.ln();
        let total_loss = rows / (features * std::f64::consts::TAU.sqrt())
            + 4.0 * informative * (2.0 / failure).ln();
        let penalty = lambda * informative.sqrt();
        Self { primal: total_loss + penalty, dual: total_loss / rows + penalty }
    }
}
