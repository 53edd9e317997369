//! The `paper` solver: the Sparse SVM as a linear program, solved by bisection over games.

use ndarray::Array2;
use qgibbs_support::error::Result;

use super::bisection::{Referee, StandardForm, bisect};
use super::rules::checkpoint_at;
use super::{Certificate, Rules, Samplers, check_game_size};
use crate::game::lp::SvmProblem;
use crate::game::payoff::{Payoff, SvmTables};

/// Most optimal prices sit at their cap of 1/m, so noisy ones are stretched before being cut off.
const STRETCHES: [f64; 3] = [1.0, 1.25, 1.6];

/// Without a `radius`, R is found by doubling.
pub fn play(
    problem: &SvmProblem,
    radius: Option<f64>,
    rules: &Rules,
    samplers: &dyn Samplers,
) -> Result<Certificate> {
    check_game_size(problem.rows + 3, problem.rows + 2 * problem.features + 2)?;
    let positive: Vec<bool> = problem.signs().iter().map(|&sign| sign > 0.0).collect();
    let mut svm = Svm::new(problem, &positive);
    let course = bisect(&svm.form(), &mut svm, radius, 1.0, rules, samplers)?;
    let mut certificate = svm.certificate;
    if certificate.iterations() < course.iterations {
        certificate.record(course.iterations);
    }
    certificate.work.add(&course.work);
    certificate.course = Some(course);
    certificate.thin(problem, rules.epsilon);
    Ok(certificate)
}

struct Svm<'a> {
    problem: &'a SvmProblem,
    positive: &'a [bool],
    /// K = max|Z|.
    largest: f64,
    certificate: Certificate,
}

impl<'a> Svm<'a> {
    fn new(problem: &'a SvmProblem, positive: &'a [bool]) -> Self {
        let largest = problem.largest_entry().max(f64::MIN_POSITIVE);
        Self { problem, positive, largest, certificate: Certificate::new(problem) }
    }

    /// The variables are Kβ⁺ and Kβ⁻ for each feature in turn, then ξ.
    fn form(&self) -> StandardForm {
        let SvmProblem { rows, features, lambda, .. } = *self.problem;
        let factor = |(row, variable): (usize, usize)| match variable.checked_sub(2 * features) {
            Some(loss) => -f64::from(loss == row),
            None => {
                [-1.0, 1.0][variable % 2] * self.problem.entry(row, variable / 2) / self.largest
            }
        };
        let losses = self.problem.caps().iter().map(|cap| -cap).collect();
        let gains = [vec![-lambda / self.largest; 2 * features], losses];
        StandardForm {
            matrix: Array2::from_shape_fn((rows, 2 * features + rows), factor),
            limits: vec![-1.0; rows],
            gains: gains.concat(),
        }
    }
}

impl Referee for Svm<'_> {
    fn offer(&mut self, primal: &[f64], dual: &[f64]) {
        let pairs = primal.chunks(2).take(self.problem.features);
        let beta = pairs.map(|pair| (pair[0] - pair[1]) / self.largest).collect();
        self.certificate.offer_weights(self.problem, beta);
        for stretch in STRETCHES {
            self.certificate.offer_dual(self.problem, dual.iter().map(|a| a * stretch).collect());
        }
    }

    fn bounds(&self) -> (f64, f64) {
        (-self.certificate.objective, -self.certificate.lower_bound)
    }

    /// The optimal prices add up to the optimum.
    fn dual_radius(&self) -> f64 {
        self.certificate.objective
    }

    fn record(&mut self, iterations: u64) {
        if iterations >= checkpoint_at(self.certificate.history.len()) {
            self.certificate.record(iterations);
        }
    }

    fn describe(&self, payoff: Payoff, scale: f64) -> Payoff {
        let rows = (0..self.problem.rows).map(|row| self.problem.row(row)).zip(self.positive);
        let x = rows.flat_map(|(row, &positive)| {
            let rounded = |z: f64| (z / self.largest * scale).round() as i32;
            row.into_iter().map(move |z| if positive { rounded(z) } else { -rounded(z) })
        });
        payoff.derived_from(SvmTables { x: x.collect(), positive: self.positive.to_vec() })
    }
}

/// The game that asks for an objective of `target`, with entries up to `scale`.
pub fn game(problem: &SvmProblem, positive: &[bool], target: f64, scale: f64) -> Payoff {
    let svm = Svm::new(problem, positive);
    svm.describe(svm.form().game(-target, 3.0, scale), scale)
}
