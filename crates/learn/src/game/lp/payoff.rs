//! The exact value of a zero-sum game.

use qgibbs_support::error::{Error, Result};
use qgibbs_table::Matrix;

use super::{Constraint, LinearProgram, LpVerdict, Variable};

/// Each player's best mixed strategy, where the row player maximizes.
#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub row_strategy: Vec<f64>,
    pub column_strategy: Vec<f64>,
}

pub fn solve_game(payoffs: &Matrix) -> Result<Equilibrium> {
    // With payoffs moved into [1, 2], max Σy subject to Ay ≤ 1 is one over the value.
    let lowest = payoffs.entries.iter().copied().fold(f64::INFINITY, f64::min);
    let spread =
        payoffs.entries.iter().fold(f64::MIN_POSITIVE, |spread, a| (a - lowest).max(spread));
    let rows = payoffs.entries.rows().into_iter().zip(&payoffs.row_names);
    let constraints = rows.map(|(row, name)| Constraint {
        name: name.clone(),
        terms: row.iter().map(|a| 1.0 + (a - lowest) / spread).enumerate().collect(),
        lower: f64::NEG_INFINITY,
        upper: 1.0,
    });
    let program = LinearProgram {
        maximize: true,
        offset: 0.0,
        variables: payoffs.column_names.iter().map(|name| Variable::new(name, 1.0)).collect(),
        constraints: constraints.collect(),
    };
    let LpVerdict::Optimal { objective, values, duals } = program.solve_exact()? else {
        return Err(Error::internal("the exact solver found no value for the game"));
    };
    let strategy = |weights: Vec<f64>| weights.iter().map(|w| w.max(0.0) / objective).collect();
    Ok(Equilibrium { row_strategy: strategy(duals), column_strategy: strategy(values) })
}
