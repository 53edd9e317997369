//! Any linear program, and its exact solution.

use microlp::{ComparisonOp, OptimizationDirection, Problem, SolveOutcome};
use qgibbs_support::error::Result;

use super::exact::solved;

/// Which way an objective is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Sense {
    Min,
    Max,
}

/// Optimize `offset + Σ cost·x`. A side without a bound is infinite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinearProgram {
    pub maximize: bool,
    pub offset: f64,
    pub variables: Vec<Variable>,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub cost: f64,
    pub lower: f64,
    pub upper: f64,
}

/// `lower ≤ Σ coefficient·x ≤ upper`.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub name: String,
    /// Variables, each at most once, and their coefficients.
    pub terms: Vec<(usize, f64)>,
    pub lower: f64,
    pub upper: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LpVerdict {
    Optimal {
        objective: f64,
        values: Vec<f64>,
        /// How fast the objective moves with each constraint's bounds.
        duals: Vec<f64>,
    },
    Infeasible,
    Unbounded,
}

impl Variable {
    /// A variable of at least zero.
    pub fn new(name: impl Into<String>, cost: f64) -> Self {
        Self { name: name.into(), cost, lower: 0.0, upper: f64::INFINITY }
    }
}

impl LinearProgram {
    pub fn solve_exact(&self) -> Result<LpVerdict> {
        let variables = self.variables.iter().map(|v| (v.lower, v.upper));
        let mut ranges = variables.chain(self.constraints.iter().map(|c| (c.lower, c.upper)));
        if ranges.any(|(lower, upper)| {
            lower > upper || lower == f64::INFINITY || upper == -f64::INFINITY
        }) {
            return Ok(LpVerdict::Infeasible);
        }
        let (outcome, owners) = self.run_simplex(1.0);
        let solution = match outcome {
            Err(microlp::Error::Infeasible) => return Ok(LpVerdict::Infeasible),
            // An endless direction makes a program unbounded only if it has a feasible point.
            Err(microlp::Error::Unbounded) => {
                return match self.run_simplex(0.0).0 {
                    Err(microlp::Error::Infeasible) => Ok(LpVerdict::Infeasible),
                    outcome => solved(outcome).map(|_| LpVerdict::Unbounded),
                };
            }
            outcome => solved(outcome)?,
        };
        let mut duals = vec![0.0; self.constraints.len()];
        for (&owner, dual) in owners.iter().zip(solution.duals().unwrap_or_default()) {
            duals[owner] += dual;
        }
        let values = solution.iter().map(|(_, value)| value + 0.0).collect();
        Ok(LpVerdict::Optimal { objective: solution.objective() + self.offset, values, duals })
    }

    /// Solves with the costs times `weight`, and tells which constraint each of the solver's is.
    fn run_simplex(&self, weight: f64) -> (Result<SolveOutcome, microlp::Error>, Vec<usize>) {
        let mut problem = Problem::new(match self.maximize {
            true => OptimizationDirection::Maximize,
            false => OptimizationDirection::Minimize,
        });
        let add = |v: &Variable| problem.add_var(weight * v.cost, (v.lower, v.upper));
        let variables: Vec<_> = self.variables.iter().map(add).collect();
        let mut owners = Vec::new();
        for (index, Constraint { terms, lower, upper, .. }) in self.constraints.iter().enumerate() {
            let sides: &[_] = match lower == upper {
                true => &[(ComparisonOp::Eq, *lower)],
                false => &[(ComparisonOp::Ge, *lower), (ComparisonOp::Le, *upper)],
            };
            for &(comparison, bound) in sides.iter().filter(|(_, bound)| bound.is_finite()) {
                let terms = terms.iter().map(|&(variable, factor)| (variables[variable], factor));
                problem.add_constraint(terms, comparison, bound);
                owners.push(index);
            }
        }
        (problem.solve(), owners)
    }
}
