//! Any linear program in the standard form that the games take, and the way back.

use ndarray::{Array2, ArrayView1};
use qgibbs_learn::game::bisection::StandardForm;
use qgibbs_learn::game::check_game_size;
use qgibbs_learn::game::lp::{Constraint, LinearProgram, LpVerdict, Variable};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};

pub(super) struct Standardized {
    pub(super) form: StandardForm,
    /// The program's objective is `offset + unit · gains·y`; `unit` is negative if it minimizes.
    pub(super) unit: f64,
    pub(super) offset: f64,
    /// For each variable, its value at y = 0: the one nearest 0 that its bounds allow.
    origins: Vec<f64>,
    /// For each entry of y, the variable that it moves and the direction.
    moves: Vec<(usize, f64)>,
}

impl Standardized {
    /// `program` must be feasible.
    pub(super) fn new(program: &LinearProgram) -> Result<Self> {
        let variables = &program.variables;
        let origins: Vec<f64> = variables.iter().map(|v| 0f64.max(v.lower).min(v.upper)).collect();
        let room = |&(variable, direction): &(usize, f64)| {
            let Variable { lower, upper, .. } = variables[variable];
            direction * (if direction > 0.0 { upper } else { lower } - origins[variable])
        };
        let moves = (0..variables.len()).flat_map(|variable| [(variable, 1.0), (variable, -1.0)]);
        let moves: Vec<(usize, f64)> = moves.filter(|way| room(way) > 0.0).collect();
        let bounded = moves.iter().map(room).enumerate().filter(|(_, room)| room.is_finite());
        let sides = program.constraints.iter().flat_map(|constraint| {
            let Constraint { terms, lower, upper, .. } = constraint;
            [(terms, 1.0, upper), (terms, -1.0, lower)].into_iter().filter(|s| s.2.is_finite())
        });
        check_game_size(sides.clone().count() + bounded.clone().count() + 3, moves.len() + 2)?;

        let (mut entries, mut limits) = (Vec::new(), Vec::new());
        for (terms, sign, bound) in sides {
            let mut factors = vec![0.0; variables.len()];
            terms.iter().for_each(|&(variable, factor)| factors[variable] = sign * factor);
            let (row, largest) = normalized(moves.iter().map(|&(at, way)| way * factors[at]));
            if largest > 0.0 {
                entries.extend(row);
                limits.push((sign * bound - dot(&factors, &origins)) / largest);
            }
        }
        for (place, room) in bounded {
            entries.extend((0..moves.len()).map(|other| f64::from(other == place)));
            limits.push(room);
        }
        let sense = if program.maximize { 1.0 } else { -1.0 };
        let costs: Vec<f64> = variables.iter().map(|variable| variable.cost).collect();
        let (gains, largest) = normalized(moves.iter().map(|&(at, way)| sense * way * costs[at]));
        let matrix = Array2::from_shape_vec((limits.len(), moves.len()), entries);
        let form = StandardForm { matrix: matrix.expect("each limit has a row"), limits, gains };
        let unit = sense * if largest > 0.0 { largest } else { 1.0 };
        Ok(Self { form, unit, offset: program.offset + dot(&costs, &origins), origins, moves })
    }

    /// The program's own variables at the point `y`.
    pub(super) fn values(&self, y: &[f64]) -> Vec<f64> {
        let mut values = self.origins.clone();
        self.moves.iter().zip(y).for_each(|(&(at, way), distance)| values[at] += way * distance);
        values
    }

    /// The optimal point and prices with only the `allowed` entries of y, if there are any.
    pub(super) fn solve_exact(&self, allowed: &[bool]) -> Result<Option<[Vec<f64>; 2]>> {
        let StandardForm { matrix, limits, gains } = &self.form;
        let variable = |(&gain, &allowed): (&f64, &bool)| Variable {
            upper: if allowed { f64::INFINITY } else { 0.0 },
            ..Variable::new("", gain)
        };
        let constraint = |(row, &upper): (ArrayView1<f64>, &f64)| Constraint {
            name: String::new(),
            terms: row.iter().copied().enumerate().filter(|(_, factor)| *factor != 0.0).collect(),
            lower: f64::NEG_INFINITY,
            upper,
        };
        let program = LinearProgram {
            maximize: true,
            offset: 0.0,
            variables: gains.iter().zip(allowed).map(variable).collect(),
            constraints: matrix.outer_iter().zip(limits).map(constraint).collect(),
        };
        match program.solve_exact()? {
            LpVerdict::Optimal { values, duals, .. } => Ok(Some(
                [values, duals].map(|point| point.iter().map(|value| value.max(0.0)).collect()),
            )),
            LpVerdict::Infeasible => Ok(None),
            LpVerdict::Unbounded => Err(badly_scaled()),
        }
    }
}

pub(super) fn badly_scaled() -> Error {
    Error::input("the program loses its optimum when its rows are scaled").with_help(message!(
        "numbers of very different sizes cause this; use ",
        setting("solver", "exact")
    ))
}

/// `entries` over their largest magnitude, and that magnitude.
fn normalized(entries: impl Iterator<Item = f64> + Clone) -> (Vec<f64>, f64) {
    let largest = entries.clone().fold(0.0, |largest, entry| entry.abs().max(largest));
    (entries.map(|entry| if largest > 0.0 { entry / largest } else { 0.0 }).collect(), largest)
}

pub(super) fn dot<'a>(a: impl IntoIterator<Item = &'a f64>, b: &[f64]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}
