//! What van Apeldoorn and Gilyén's theorems ask for, worked out from sizes alone.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter};
use serde::Serialize;

use crate::game::lp::Norms;

/// The two sides of a game, each of which may sample from its own payoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Maximizer,
    Minimizer,
}

/// The chance of failure δ that a run's own report allows each game.
pub const FAILURE: f64 = 0.01;
const FEWEST_BITS: u32 = 8;
/// Entries are 32-bit integers in a game that is played.
const MOST_PLAYED_BITS: u32 = 30;
const MOST_PLAYED_ENTRIES: usize = 1 << 25;

/// The games that solve one problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameSize {
    rows: usize,
    columns: usize,
    /// How closely each game must be solved, for entries in [−1, 1].
    pub accuracy: f64,
    /// How many games the bisection takes.
    pub steps: u32,
}

/// The iterations after which the published algorithm is within ε, whatever the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Guarantee {
    pub iterations_per_step: u128,
    pub steps: u32,
    pub iterations: u128,
}

impl GameSize {
    pub(super) fn of_game(rows: usize, columns: usize, accuracy: f64) -> Self {
        Self { rows, columns, accuracy, steps: 1 }
    }

    /// For a program in standard form whose optimum is known to within `range`.
    pub(super) fn of_program(
        [constraints, variables]: [usize; 2],
        norms: Norms,
        epsilon: f64,
        range: f64,
    ) -> Self {
        Self {
            rows: constraints + 3,
            columns: variables + 2,
            accuracy: epsilon / (6.0 * norms.primal * (norms.dual + 1.0)),
            steps: (2.0 * range / epsilon).log2().ceil().max(1.0) as u32,
        }
    }

    /// For a Sparse SVM, whose optimum lies in [0, 1]. `features` counts the intercept, and
    /// `norms` are those of [`SvmProblem::game_norms`](crate::game::lp::SvmProblem::game_norms).
    pub fn of_svm(rows: usize, features: usize, norms: Norms, epsilon: f64) -> Self {
        Self::of_program([rows, rows + 2 * features], norms, epsilon, 1.0)
    }

    /// The moves of `player`, which are the columns of the other player's payoff.
    pub fn outcomes(&self, player: Player) -> usize {
        [self.rows, self.columns][player as usize]
    }

    /// The width of an entry, sign included, at which one unit is within the accuracy.
    pub fn entry_bits(&self) -> u32 {
        ((1.0 / self.accuracy + 1.0).log2().ceil() as u32).saturating_add(1).max(FEWEST_BITS)
    }

    /// The published fixed step η, for entries in [−1, 1].
    pub fn step(&self) -> f64 {
        self.accuracy / 4.0
    }

    /// T = ⌈16 ln(nm/δ)/accuracy²⌉ for each game, where δ is `failure`.
    pub fn guarantee(&self, failure: f64) -> Result<Guarantee> {
        ensure!(
            failure > 0.0 && failure < 1.0,
            "the chance of failure must lie between 0 and 1, not {failure}"
        );
        let entries = self.rows as f64 * self.columns as f64;
        let each = ((entries / failure).ln() / self.step().powi(2)).ceil().max(1.0);
        if each * f64::from(self.steps) >= 2f64.powi(127) {
            return Err(Error::limit("the guaranteed iteration count is past 2^127"));
        }
        let (iterations_per_step, steps) = (each as u128, self.steps);
        let iterations = iterations_per_step * u128::from(steps);
        Ok(Guarantee { iterations_per_step, steps, iterations })
    }

    /// The integer that stands for 1 when the game is played.
    pub(super) fn scale(&self) -> f64 {
        f64::from((1 << (self.entry_bits().min(MOST_PLAYED_BITS) - 1)) - 1)
    }

    /// The multiply-adds that `iterations` take where a classical computer draws the samples.
    pub(super) fn classical_operations(&self, iterations: u64) -> u128 {
        let outcomes = self.outcomes(Player::Maximizer) + self.outcomes(Player::Minimizer);
        2 * outcomes as u128 * u128::from(iterations)
    }
}

/// Refuses a game too large to hold before any memory is spent on it.
pub fn check_game_size(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MOST_PLAYED_ENTRIES {
        return Err(Error::limit(format!(
            "a game of {rows} by {columns} is past the paper solver's limit of \
             {MOST_PLAYED_ENTRIES} entries"
        ))
        .with_help(message!("use another ", parameter("solver"))));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guarantee_follows_the_published_formula() {
        let shape = GameSize::of_svm(8, 4, Norms { primal: 4.0, dual: 0.25 }, 0.05);
        assert_eq!([Player::Maximizer, Player::Minimizer].map(|p| shape.outcomes(p)), [11, 18]);
        // The accuracy is 0.05/30, and 16 · ln(19800) · 600² is 56,986,198.
        let guarantee = shape.guarantee(0.01).unwrap();
        assert!(guarantee.iterations_per_step.abs_diff(56_986_198) < 10, "{guarantee:?}");
        assert_eq!((guarantee.steps, shape.entry_bits()), (6, 11));
        let huge = GameSize::of_svm(8, 4, Norms { primal: 1e20, dual: 1.0 }, 0.05);
        assert!(huge.guarantee(0.01).is_err());
    }
}
