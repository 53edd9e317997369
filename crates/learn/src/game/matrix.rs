//! A zero-sum game that is given by its payoffs. The row player maximizes.

use qgibbs_support::error::Result;
use qgibbs_table::Matrix;

use super::duel::Duel;
use super::guarantee::{FAILURE, GameSize, Guarantee};
use super::{ClassicalWork, Rules, Samplers, check_game_size};
use crate::game::payoff::Payoff;

/// The best strategy of each player so far, and what it secures on the unrounded payoffs.
#[derive(Clone, Debug)]
pub struct BestStrategies {
    pub row_strategy: Vec<f64>,
    pub column_strategy: Vec<f64>,
    pub lower_bound: f64,
    pub upper_bound: f64,
    pub iterations: u64,
    pub guarantee: Option<Guarantee>,
    pub work: ClassicalWork,
}

impl BestStrategies {
    /// Both players start from even odds.
    pub fn new(payoffs: &Matrix) -> Self {
        let even = |moves: usize| vec![1.0 / moves as f64; moves];
        let mut best = Self {
            row_strategy: Vec::new(),
            column_strategy: Vec::new(),
            lower_bound: f64::NEG_INFINITY,
            upper_bound: f64::INFINITY,
            iterations: 0,
            guarantee: None,
            work: ClassicalWork::default(),
        };
        best.offer(payoffs, even(payoffs.row_names.len()), even(payoffs.column_names.len()));
        best
    }

    pub fn gap(&self) -> f64 {
        (self.upper_bound - self.lower_bound).max(0.0)
    }

    /// Keeps each strategy that does better against its best reply.
    pub fn offer(&mut self, payoffs: &Matrix, rows: Vec<f64>, columns: Vec<f64>) {
        let (mut against_columns, mut upper) = (vec![0.0; columns.len()], f64::NEG_INFINITY);
        for (entries, weight) in payoffs.entries.rows().into_iter().zip(&rows) {
            against_columns.iter_mut().zip(entries).for_each(|(sum, entry)| *sum += weight * entry);
            upper = upper.max(entries.iter().zip(&columns).map(|(entry, y)| entry * y).sum());
        }
        let lower = against_columns.into_iter().fold(f64::INFINITY, f64::min);
        self.work.checkpoint_operations += 2 * payoffs.entries.len() as u128;
        if lower >= self.lower_bound {
            (self.lower_bound, self.row_strategy) = (lower, rows);
        }
        if upper <= self.upper_bound {
            (self.upper_bound, self.column_strategy) = (upper, columns);
        }
    }
}

pub fn play(payoffs: &Matrix, rules: &Rules, samplers: &dyn Samplers) -> Result<BestStrategies> {
    let (rows, columns) = (payoffs.row_names.len(), payoffs.column_names.len());
    check_game_size(rows, columns)?;
    let [least, greatest] = [f64::min, f64::max]
        .map(|extreme| payoffs.entries.iter().copied().reduce(extreme).unwrap_or(0.0));
    let middle = least.midpoint(greatest);
    let reach = (greatest - middle).max(f64::MIN_POSITIVE);
    let size = GameSize::of_game(rows, columns, rules.epsilon / reach);
    // Rounding moves both bounds, so it gets only a share of ε.
    let scale = GameSize::of_game(rows, columns, size.accuracy / 8.0).scale();
    let rounded = |entry: &f64| ((entry - middle) / reach * scale).round() as i32;
    let payoff = Payoff::new(rows, payoffs.entries.t().iter().map(rounded).collect(), false);

    let mut duel = Duel::open(&payoff, scale, samplers)?;
    let mut best = BestStrategies::new(payoffs);
    while best.gap() > rules.epsilon && !rules.is_over(best.iterations) {
        let gap = best.gap();
        duel.advance(&mut best.iterations, gap, rules)?;
        for mixture in duel.averages() {
            best.offer(payoffs, mixture.rows, mixture.columns);
        }
    }
    best.guarantee = size.guarantee(FAILURE).ok();
    best.work.replaced_operations = size.classical_operations(best.iterations);
    Ok(best)
}
