//! The Sparse SVM on some of its features, solved again from the last basis whenever more come in.
//!
//! This is the dual simplex method on `max Σα` with `0 ≤ α ≤ caps` and `|Zⱼᵀα| ≤ λ`. Seen from the
//! weights, a vertex has k basic features and k rows on the margin, and a pivot slides down one edge
//! as far as the objective falls. Every variable is boxed, so any basis is a valid start.

mod inverse;
mod line_search;
mod pivot;
mod solve;
mod window;

use inverse::{Edge, combine, invert};
use qgibbs_support::random;
use qgibbs_table::FeatureView;
use rand::RngExt;

use super::SvmProblem;
use super::kernels::{RowFactors, add_columns, add_multiple, dot, largest};

/// Each row aims at a margin that differs from 1 by up to this much, so that none tie.
const PERTURBATION: f64 = 1e-7;
/// A row or a weight this close to its bend may count as on either side.
const ON_THE_BEND: f64 = 1e-11;
/// Margins that are off by more than this call for a new inverse.
const DRIFT: f64 = 1e-8;
/// A feature of the restricted problem. Its entries and its weight are in units of `1 / unit`.
#[derive(Clone, Debug)]
struct Member {
    feature: usize,
    /// The power of two that brings its usual entries near 1.
    unit: f64,
    /// Its score from the rows at their caps.
    capped_score: f64,
    is_basic: bool,
}

/// A member that may have weight.
#[derive(Clone, Debug)]
struct Basic {
    member: usize,
    sign: f64,
    weight: f64,
}

#[derive(Clone, Debug)]
pub struct RestrictedLp {
    problem: SvmProblem,
    members: Vec<Member>,
    is_member: Vec<bool>,
    basis: Vec<Basic>,
    edges: Vec<Edge>,
    /// The α of each edge's row, which is out of bounds until the end.
    prices: Vec<f64>,
    targets: Vec<f64>,
    /// Each row's target less its margin.
    shortfalls: Vec<f64>,
    /// 1 for a row whose α is at its cap, −1 for one at 0, and 0 for a row on the margin.
    sides: Vec<f64>,
    /// Slopes below this are rounding.
    noise: f64,
    /// The length of the last pivot, which bounds the first search of the next.
    stride: f64,
    factors: RowFactors,
    operations: u128,
}

impl RestrictedLp {
    /// The problem with no features.
    pub fn new(problem: &SvmProblem) -> Self {
        let mut rng = random::stream(0, 0);
        let target = |_| 1.0 + PERTURBATION * rng.random_range(-1.0..1.0);
        let targets: Vec<f64> = (0..problem.rows).map(target).collect();
        Self {
            problem: problem.clone(),
            members: Vec::new(),
            is_member: vec![false; problem.features],
            basis: Vec::new(),
            edges: Vec::new(),
            prices: Vec::new(),
            shortfalls: targets.clone(),
            targets,
            sides: vec![1.0; problem.rows],
            noise: 0.0,
            stride: f64::INFINITY,
            factors: RowFactors::new(problem.rows),
            operations: 0,
        }
    }

    pub fn problem(&self) -> &SvmProblem {
        &self.problem
    }

    pub fn contains(&self, feature: usize) -> bool {
        self.is_member[feature]
    }

    /// The number of features that may have weight at this vertex.
    pub(super) fn basis_size(&self) -> usize {
        self.basis.len()
    }

    /// The multiply-adds so far, counting sparse columns as dense.
    pub fn operations(&self) -> u128 {
        self.operations
    }

    /// Lets `feature` have weight from the next solve on.
    pub fn add(&mut self, feature: usize) {
        if !std::mem::replace(&mut self.is_member[feature], true) {
            let unit = unit_of(self.problem.view(feature), self.problem.rows);
            self.members.push(Member { feature, unit, capped_score: 0.0, is_basic: false });
        }
    }

    /// Moves along a path of penalties; the basis stays a good start.
    pub fn set_lambda(&mut self, lambda: f64) {
        self.problem.lambda = lambda;
    }

    /// The weights of the vertex, for every feature of the whole problem.
    pub fn beta(&self) -> Vec<f64> {
        let mut beta = vec![0.0; self.problem.features];
        for (basic, weight) in self.basis.iter().zip(self.weights_for(|_| 1.0).0) {
            let Member { feature, unit, .. } = self.members[basic.member];
            // Without the perturbation, some basic weights are 0 but for rounding.
            let reach = || unit * largest(&self.problem.column(feature));
            if weight.abs() > 1e-10 || weight.abs() * reach() > 1e-10 {
                beta[feature] = weight * unit;
            }
        }
        beta
    }

    /// The dual solution: 0 or the cap for every row that is not on the margin.
    pub fn alpha(&self) -> Vec<f64> {
        let caps = self.problem.caps();
        let at_bound = |(&side, &cap): (&f64, &f64)| if side > 0.0 { cap } else { 0.0 };
        let mut alpha: Vec<f64> = self.sides.iter().zip(caps).map(at_bound).collect();
        for (edge, price) in self.edges.iter().zip(&self.prices) {
            alpha[edge.row] = price.max(0.0).min(caps[edge.row]);
        }
        alpha
    }

    fn penalty(&self, member: &Member) -> f64 {
        self.problem.lambda * member.unit
    }

    fn basic_members(&self) -> impl Iterator<Item = &Member> {
        self.basis.iter().map(|basic| &self.members[basic.member])
    }

    /// A row's entries in the basic columns.
    fn basic_entries(&self, row: usize) -> Vec<f64> {
        self.basic_members().map(|m| m.unit * self.problem.entry(row, m.feature)).collect()
    }

    /// Each row's margin under these basic weights.
    fn margins_of(&self, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.problem.rows];
        let terms = self.basic_members().zip(weights);
        add_columns(&mut sums, terms.map(|(m, w)| (w * m.unit, self.problem.view(m.feature))));
        self.problem.signed(sums)
    }

    /// The basic weights that put the edges' rows on their `target`, and the error that one step
    /// of refinement took out.
    fn weights_for(&self, target: impl Fn(usize) -> f64) -> (Vec<f64>, f64) {
        let mut weights = combine(&self.edges, &target);
        let margins = self.margins_of(&weights);
        let error = |row: usize| target(row) - margins[row];
        add_multiple(&mut weights, 1.0, &combine(&self.edges, error));
        (weights, self.edges.iter().map(|edge| error(edge.row).abs()).sum())
    }

    /// Works the vertex out afresh from its basis, and returns its objective.
    fn refresh(&mut self) -> f64 {
        let (mut weights, error) = self.weights_for(|row| self.targets[row]);
        if error > DRIFT * self.edges.len() as f64 || error.is_nan() {
            self.reinvert();
            weights = self.weights_for(|row| self.targets[row]).0;
        }
        let margins = self.margins_of(&weights);
        let mut objective = 0.0;
        for (row, margin) in margins.iter().enumerate() {
            let (shortfall, side) = (self.targets[row] - margin, &mut self.sides[row]);
            if *side * shortfall < -ON_THE_BEND {
                *side = -*side;
            }
            self.shortfalls[row] = shortfall;
            objective += self.problem.caps()[row] * shortfall.max(0.0);
        }
        for (basic, weight) in self.basis.iter_mut().zip(weights) {
            if basic.sign * weight < -ON_THE_BEND {
                basic.sign = -basic.sign;
            }
            basic.weight = weight;
            objective += self.problem.lambda * self.members[basic.member].unit * weight.abs();
        }
        self.noise = 1e-13 * objective.min(1.0);

        self.members.iter_mut().for_each(|member| member.capped_score = 0.0);
        let capped = (0..self.problem.rows).filter(|&row| self.sides[row] > 0.0);
        self.shift_capped_scores(&capped.map(|row| (row, 1.0)).collect::<Vec<_>>());
        let slopes = self.basic_slopes();
        self.prices = self.edges.iter().map(|edge| dot(&edge.direction, &slopes)).collect();
        self.refine_prices(slopes);
        self.operations += (2 * self.problem.rows * self.basis.len()) as u128;
        objective
    }

    /// Starts again from no weights if the basis has become singular.
    fn reinvert(&mut self) {
        let rows: Vec<usize> = self.edges.drain(..).map(|edge| edge.row).collect();
        self.operations += 2 * (rows.len() as u128).pow(3);
        match invert(&rows, |row| self.basic_entries(row)) {
            Some(edges) => self.edges = edges,
            None => {
                self.basis.drain(..).for_each(|basic| self.members[basic.member].is_basic = false);
                self.sides.fill(1.0);
            }
        }
    }

    /// Accounts for rows whose α has reached its cap (1) or left it (−1).
    fn shift_capped_scores(&mut self, changes: &[(usize, f64)]) {
        let (caps, signs) = (self.problem.caps(), self.problem.signs());
        self.factors.assign(changes.iter().map(|&(row, way)| (row, way * caps[row] * signs[row])));
        for member in &mut self.members {
            member.capped_score +=
                member.unit * self.factors.dot(self.problem.view(member.feature));
        }
        self.operations += (self.factors.len() * self.members.len()) as u128;
    }

    /// The objective's slope in each basic weight, leaving out the rows on the margin.
    fn basic_slopes(&self) -> Vec<f64> {
        let slope = |(basic, member): (&Basic, &Member)| {
            basic.sign * self.penalty(member) - member.capped_score
        };
        self.basis.iter().zip(self.basic_members()).map(slope).collect()
    }

    /// Readies [`Self::margin_score`] for the present prices.
    fn load_prices(&mut self) {
        let signs = self.problem.signs();
        let prices = self.edges.iter().zip(&self.prices);
        self.factors.assign(prices.map(|(edge, price)| (edge.row, price * signs[edge.row])));
    }

    /// A member's score from the rows on the margin.
    fn margin_score(&self, member: &Member) -> f64 {
        member.unit * self.factors.dot(self.problem.view(member.feature))
    }

    fn refine_prices(&mut self, mut errors: Vec<f64>) {
        self.load_prices();
        errors.iter_mut().zip(self.basic_members()).for_each(|(e, m)| *e -= self.margin_score(m));
        for (edge, price) in self.edges.iter().zip(&mut self.prices) {
            *price += dot(&edge.direction, &errors);
        }
    }
}

/// One over a column's root mean square, to a power of two. Entries far above the geometric mean
/// are cut off, so that one huge cell does not shrink the others to nothing.
fn unit_of(column: FeatureView, rows: usize) -> f64 {
    let (values, rest, others) = column.parts(rows);
    let cells = || values.iter().map(|&x| (x, 1)).chain([(rest, others)]).filter(|c| c.0 != 0.0);
    let exponent = |x: f64| (x.abs().to_bits() >> 52) as i64 - 1023;
    let (sum, count) = cells().fold((0, 0), |(sum, count), (x, times)| {
        (sum + exponent(x) * times as i64, count + times as i64)
    });
    if count == 0 {
        return 1.0;
    }
    let unit = 2_f64.powi(-(sum / count).clamp(-900, 900) as i32);
    let square = |(x, times): (f64, usize)| (x * unit).powi(2).min(1e6) * times as f64;
    let mean_square = cells().map(square).sum::<f64>() / rows as f64;
    unit * (-mean_square.max(1e-12).log2() / 2.0).round().exp2()
}
