//! When a game ends, and when its bounds are worked out.

use qgibbs_support::progress::Progress;

/// When a game ends, and who watches it.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The certified gap at which it has converged.
    pub epsilon: f64,
    pub max_iterations: u64,
    pub seed: u64,
    pub progress: &'a dyn Progress,
}

impl Rules<'_> {
    /// Whether a game must end after `iterations`, converged or not.
    pub(super) fn is_over(&self, iterations: u64) -> bool {
        iterations >= self.max_iterations || self.progress.interrupted()
    }

    /// Reports now and then; call it after each iteration.
    pub(super) fn tick(&self, iterations: u64, gap: f64) {
        if !iterations.is_multiple_of(16) {
            return;
        }
        // The gap shrinks about as one over the root of the iterations.
        let fraction =
            (self.epsilon / gap).powi(2).max(iterations as f64 / self.max_iterations as f64);
        let status = format!("gap {gap:.4} (goal {}) after {iterations} iterations", self.epsilon);
        self.progress.report(fraction, &status);
    }
}

/// Checkpoints fall at 16·2^(k/4) iterations, so the one four back is half as far in.
pub(super) const CHECKPOINTS_A_DOUBLING: usize = 4;

pub(super) fn checkpoint_at(number: usize) -> u64 {
    (16.0 * (number as f64 / CHECKPOINTS_A_DOUBLING as f64).exp2()).round() as u64
}
