//! Solves a linear program by a series of games, each of which asks whether the objective can
//! reach a target with a solution of norm at most R (van Apeldoorn and Gilyén, arXiv:1904.03180).

use ndarray::Array2;
use qgibbs_support::error::Result;

pub use super::certificate::BisectionRecord;
use super::duel::{Duel, MixedStrategies};
use super::guarantee::{FAILURE, GameSize};
use super::{ClassicalWork, Rules, Samplers};
use crate::game::lp::Norms;
use crate::game::payoff::Payoff;

/// A solution that leaves less than this share of R unused is taken to be held back by it.
const ROOM: f64 = 1.0 / 16.0;

/// Maximize `gains`·y subject to `matrix`·y ≤ `limits` and y ≥ 0, with the entries of `matrix`
/// and `gains` in [−1, 1].
#[derive(Clone, Debug, Default)]
pub struct StandardForm {
    /// One row for each constraint.
    pub matrix: Array2<f64>,
    pub limits: Vec<f64>,
    pub gains: Vec<f64>,
}

impl StandardForm {
    /// The game of value 0 if `target` can be reached within `radius`, and of more if not.
    ///
    /// Its rows are (A, 0, −c/R), (−b, 0, target/R), (1, 1, −1) and (−1, −1, 1). The last column
    /// stands for R, and the one before for the share of R that is unused.
    pub(super) fn game(&self, target: f64, radius: f64, scale: f64) -> Payoff {
        let mut entries = Vec::with_capacity((self.limits.len() + 3) * (self.gains.len() + 2));
        let mut column = |constraints: &mut dyn Iterator<Item = f64>, objective: f64, norm: f64| {
            // Past −1, a row holds for every solution within R; past 1, a cost is never worth paying.
            let rounded = |entry: f64| (entry.clamp(-1.0, 1.0) * scale).round() as i32;
            entries.extend(constraints.chain([objective, norm, -norm]).map(rounded));
        };
        for (variable, gain) in self.gains.iter().enumerate() {
            column(&mut self.matrix.column(variable).into_iter().copied(), -gain, 1.0);
        }
        column(&mut self.limits.iter().map(|_| 0.0), 0.0, 1.0);
        column(&mut self.limits.iter().map(|limit| -limit / radius), target / radius, -1.0);
        Payoff::new(self.limits.len() + 3, entries, false)
    }

    /// No feasible point has a smaller norm, or, where 0 is feasible, no constraint binds sooner.
    fn first_radius(&self) -> f64 {
        let needed = self.limits.iter().map(|limit| -limit).filter(|&norm| norm > 0.0);
        let allowed = self.limits.iter().copied().filter(|&norm| norm > 0.0);
        needed.reduce(f64::max).or(allowed.reduce(f64::min)).unwrap_or(1.0)
    }
}

/// Turns what the games read out into sure bounds on the optimum.
pub trait Referee {
    /// Takes a nearly feasible solution, and nearly feasible prices of the constraints.
    fn offer(&mut self, primal: &[f64], dual: &[f64]);

    /// The optimum of the standard form lies between these.
    fn bounds(&self) -> (f64, f64);

    /// A bound on r, the norm of the optimal prices.
    fn dual_radius(&self) -> f64;

    /// Notes the bounds after `iterations` of all games.
    fn record(&mut self, _iterations: u64) {}

    /// Adds what it knows of how the game's entries derive from data.
    fn describe(&self, payoff: Payoff, _scale: f64) -> Payoff {
        payoff
    }
}

/// Bisects until the referee's bounds are within ε. One unit of the form's objective is `unit`
/// in the units of ε. Without a `given_radius`, R doubles whenever it holds a game back.
pub fn bisect(
    form: &StandardForm,
    referee: &mut dyn Referee,
    given_radius: Option<f64>,
    unit: f64,
    rules: &Rules,
    samplers: &dyn Samplers,
) -> Result<BisectionRecord> {
    let gap = |(lower, upper): (f64, f64)| (upper - lower) * unit;
    let (epsilon, range) = (rules.epsilon / unit, gap(referee.bounds()) / unit);
    let (constraints, variables) = (form.limits.len(), form.gains.len());
    let size = |primal, dual| {
        GameSize::of_program([constraints, variables], Norms { primal, dual }, epsilon, range)
    };
    let mut radius = given_radius.unwrap_or_else(|| form.first_radius());
    let (mut iterations, mut games, mut longest_game) = (0, 0, 0);
    let mut work = ClassicalWork::default();
    // No solution within a given R reaches this.
    let mut out_of_reach = f64::INFINITY;
    let exhausted = |referee: &dyn Referee, out_of_reach: f64| {
        let lower = referee.bounds().0;
        out_of_reach <= (lower + epsilon / 4.0).max(lower.next_up())
    };
    let is_open = |referee: &dyn Referee, iterations: u64| {
        gap(referee.bounds()) > rules.epsilon && !rules.is_over(iterations)
    };
    while is_open(referee, iterations) && !exhausted(referee, out_of_reach) {
        let (lower, upper) = referee.bounds();
        let upper = upper.min(out_of_reach);
        let target = lower.midpoint(upper);
        let mut widen = |radius: &mut f64| {
            if given_radius.is_some() { out_of_reach = target } else { *radius *= 2.0 }
        };
        // No entry is above 1, so this takes no game to decide.
        if target > radius || form.limits.iter().any(|limit| -limit > radius) {
            widen(&mut radius);
            continue;
        }
        let reached = target - epsilon.min(upper - lower) / 4.0;
        // Violations must stay within ε too, however small the objective's unit.
        let scale = size(radius, referee.dual_radius() + (1.0 / unit - 1.0).max(0.0)).scale();
        let payoff = referee.describe(form.game(target, radius, scale), scale);
        let mut duel = Duel::open(&payoff, scale, samplers)?;
        let mut cramped = false;
        let undecided = |(lower, upper): (f64, f64)| lower < reached && upper > target;
        while is_open(referee, iterations) && undecided(referee.bounds()) && !cramped {
            duel.advance(&mut iterations, gap(referee.bounds()), rules)?;
            for mixture in duel.averages() {
                let MixedStrategies { rows, columns } = &mixture;
                let shares = |weights: &[f64], whole: f64| -> Vec<f64> {
                    weights.iter().map(|weight| weight / whole.max(1e-12)).collect()
                };
                let primal = shares(&columns[..variables], columns[variables + 1] / radius);
                referee.offer(&primal, &shares(&rows[..constraints], rows[constraints]));
                if columns[variables] < ROOM * columns[variables + 1] {
                    cramped |= is_won_by(rows, &payoff);
                    work.checkpoint_operations += (rows.len() * columns.len()) as u128;
                }
            }
            referee.record(iterations);
        }
        (games, longest_game) = (games + 1, longest_game.max(duel.iterations()));
        if is_open(referee, iterations) && undecided(referee.bounds()) {
            widen(&mut radius);
        }
    }
    let size = size(radius, referee.dual_radius());
    work.replaced_operations = size.classical_operations(iterations);
    Ok(BisectionRecord {
        radius,
        dual_radius: referee.dual_radius(),
        games,
        longest_game,
        guarantee: size.guarantee(FAILURE).ok(),
        radius_too_small: is_open(referee, iterations) && exhausted(referee, out_of_reach),
        iterations,
        work,
    })
}

/// Whether `rows` gain against every column, which proves the target out of reach within R.
fn is_won_by(rows: &[f64], payoff: &Payoff) -> bool {
    (0..payoff.columns()).all(|column| {
        let gains = payoff.column(column).iter().zip(rows);
        gains.map(|(&entry, weight)| f64::from(entry) * weight).sum::<f64>() > 0.0
    })
}
