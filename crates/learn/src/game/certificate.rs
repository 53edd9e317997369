//! The best weights and the best lower bound seen so far, both worked out on the unrounded data.

use qgibbs_support::progress::Progress;
use serde::Serialize;

use super::guarantee::Guarantee;
use super::work::ClassicalWork;
use crate::game::lp::{RestrictedLp, SvmProblem};

/// The bounds that were certified after some iterations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Checkpoint {
    pub iteration: u64,
    pub objective: f64,
    pub lower_bound: f64,
}

/// How a bisection went, beside what the theorems ask for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BisectionRecord {
    /// R, as given or as doubled by the end.
    pub radius: f64,
    /// The bound on r.
    pub dual_radius: f64,
    pub games: u32,
    pub longest_game: u64,
    /// At this R and r; empty where it is too large to count.
    pub guarantee: Option<Guarantee>,
    /// Whether the run ended because nothing better lies within the given R.
    pub radius_too_small: bool,
    #[serde(skip)]
    pub iterations: u64,
    #[serde(skip)]
    pub work: ClassicalWork,
}

#[derive(Clone, Debug)]
pub struct Certificate {
    pub beta: Vec<f64>,
    pub objective: f64,
    pub lower_bound: f64,
    pub history: Vec<Checkpoint>,
    pub work: ClassicalWork,
    /// How the `paper` solver's bisection went.
    pub course: Option<BisectionRecord>,
    /// Whether each feature had weight in any candidate.
    sampled: Vec<bool>,
}

impl Certificate {
    /// No weights lose 1 on every row, and no loss is below 0.
    pub fn new(problem: &SvmProblem) -> Self {
        Self {
            beta: vec![0.0; problem.features],
            objective: 1.0,
            lower_bound: 0.0,
            history: Vec::new(),
            work: ClassicalWork::default(),
            course: None,
            sampled: vec![false; problem.features],
        }
    }

    pub fn gap(&self) -> f64 {
        self.objective - self.lower_bound
    }

    pub fn iterations(&self) -> u64 {
        self.history.last().map_or(0, |checkpoint| checkpoint.iteration)
    }

    pub(super) fn record(&mut self, iteration: u64) {
        let (objective, lower_bound) = (self.objective, self.lower_bound);
        self.history.push(Checkpoint { iteration, objective, lower_bound });
    }

    /// Keeps `beta`, rescaled and pruned, if it is the best so far.
    pub(super) fn offer_weights(&mut self, problem: &SvmProblem, beta: Vec<f64>) {
        self.note_sampled(&beta);
        let mut candidate = Candidate::new(problem, beta);
        candidate.rescale();
        candidate.prune();
        self.work.checkpoint_operations += candidate.operations as u128;
        self.keep_if_better(problem, candidate.beta);
    }

    /// Drops the weights that the others, stretched, can stand in for. That may cost a tenth of
    /// `epsilon`, but never a certificate that has been won.
    pub(super) fn thin(&mut self, problem: &SvmProblem, epsilon: f64) {
        let slack = (epsilon - self.gap()).clamp(0.0, epsilon / 10.0) * (1.0 - 1e-6);
        let allowed = self.objective + slack;
        let mut kept = Candidate::new(problem, self.beta.clone());
        for feature in kept.smallest_first() {
            let mut thinner = Candidate {
                margins: kept.margins_without(feature),
                beta: kept.beta.clone(),
                ..kept
            };
            thinner.beta[feature] = 0.0;
            thinner.rescale();
            if thinner.loss(&thinner.margins) + thinner.penalty() <= allowed {
                kept = thinner;
            }
        }
        self.work.checkpoint_operations += kept.operations as u128;
        self.objective = problem.objective(&kept.beta);
        self.beta = kept.beta;
    }

    /// Keeps `beta`, the optimum on some features, if it is the best so far.
    pub(super) fn offer_optimum(&mut self, problem: &SvmProblem, beta: Vec<f64>) {
        self.note_sampled(&beta);
        self.keep_if_better(problem, beta);
    }

    fn note_sampled(&mut self, beta: &[f64]) {
        self.sampled.iter_mut().zip(beta).for_each(|(sampled, weight)| *sampled |= *weight != 0.0);
    }

    fn keep_if_better(&mut self, problem: &SvmProblem, beta: Vec<f64>) {
        let objective = problem.objective(&beta);
        if objective < self.objective {
            (self.beta, self.objective) = (beta, objective);
            self.lower_bound = self.lower_bound.min(objective);
        }
    }

    /// Keeps the bound of `alpha`, cut off at its caps and rescaled to be feasible, if it is the best.
    pub(super) fn offer_dual(&mut self, problem: &SvmProblem, mut alpha: Vec<f64>) {
        alpha.iter_mut().zip(problem.caps()).for_each(|(alpha, &cap)| *alpha = alpha.min(cap));
        self.count_pass(problem, &alpha);
        // Rounding must not leave the bound above the objective.
        self.lower_bound = problem.lower_bound(&alpha).max(self.lower_bound).min(self.objective);
    }

    /// The optimum, or the best weights so far if `progress` interrupts.
    pub fn exact(problem: &SvmProblem, progress: &dyn Progress) -> Self {
        Self::exact_while(problem, |_, _| true, progress)
    }

    /// The same, but it also stops unless `goes_on` holds for its iterations and multiply-adds so
    /// far. An iteration is a pass over the table that brings features in.
    pub fn exact_while(
        problem: &SvmProblem,
        goes_on: impl Fn(u64, u128) -> bool,
        progress: &dyn Progress,
    ) -> Self {
        let (mut certificate, mut lp) = (Self::new(problem), RestrictedLp::new(problem));
        lp.solve_with_intercept(progress);
        let mut iterations = 0;
        while goes_on(iterations, certificate.work.done() + lp.operations()) {
            let alpha = lp.alpha();
            if !lp.generate_columns(progress) {
                // That last pass is counted as the one for the dual bound.
                break;
            }
            certificate.count_pass(problem, &alpha);
            iterations += 1;
        }
        certificate.offer_vertex(&lp);
        certificate.record(iterations);
        certificate
    }

    fn count_pass(&mut self, problem: &SvmProblem, alpha: &[f64]) {
        let used = alpha.iter().filter(|&&alpha| alpha > 0.0).count();
        self.work.full_checks += 1;
        self.work.checkpoint_operations += (used * problem.features) as u128;
    }

    /// Solves the LP exactly on the features that the game sampled.
    pub fn polish(&mut self, problem: &SvmProblem, progress: &dyn Progress) {
        let mut lp = RestrictedLp::new(problem);
        (0..problem.features).filter(|&j| self.sampled[j]).for_each(|feature| lp.add(feature));
        lp.solve(progress);
        self.offer_vertex(&lp);
    }

    fn offer_vertex(&mut self, lp: &RestrictedLp) {
        self.keep_if_better(lp.problem(), lp.beta());
        self.offer_dual(lp.problem(), lp.alpha());
        self.work.add_pivots(lp);
    }
}

/// Weights with their margins, so that trying a change takes one pass over the rows.
struct Candidate<'a> {
    problem: &'a SvmProblem,
    beta: Vec<f64>,
    margins: Vec<f64>,
    operations: usize,
}

impl<'a> Candidate<'a> {
    fn new(problem: &'a SvmProblem, beta: Vec<f64>) -> Self {
        // The margins, then a trial for each weight, then the objective.
        let operations = 3 * problem.rows * beta.iter().filter(|&&weight| weight != 0.0).count();
        Self { problem, margins: problem.margins(&beta), beta, operations }
    }

    fn penalty(&self) -> f64 {
        self.problem.lambda * self.beta.iter().map(|weight| weight.abs()).sum::<f64>()
    }

    /// Stretches the weights by the best factor. The objective's slope in that factor rises each
    /// time a margin reaches 1, the largest first.
    fn rescale(&mut self) {
        let rows = self.margins.len() as f64;
        let weighted = self.margins.iter().zip(self.problem.weights()).map(|(&m, w)| (m, m * w));
        let mut slope = self.penalty() - weighted.clone().map(|row| row.1).sum::<f64>() / rows;
        let mut positive: Vec<(f64, f64)> = weighted.filter(|row| row.0 > 0.0).collect();
        positive.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut factor = 0.0;
        for (margin, share) in positive {
            if slope >= 0.0 {
                break;
            }
            (factor, slope) = (1.0 / margin, slope + share / rows);
        }
        self.beta.iter_mut().chain(&mut self.margins).for_each(|value| *value *= factor);
    }

    fn smallest_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.beta.len()).filter(|&j| self.beta[j] != 0.0).collect();
        order.sort_by(|&a, &b| self.beta[a].abs().total_cmp(&self.beta[b].abs()));
        order
    }

    fn margins_without(&self, feature: usize) -> Vec<f64> {
        let entries = self.margins.iter().zip(self.problem.column(feature));
        entries.map(|(margin, entry)| margin - self.beta[feature] * entry).collect()
    }

    /// Zeroes each weight that costs more in penalty than it saves in loss.
    fn prune(&mut self) {
        for feature in self.smallest_first() {
            let margins = self.margins_without(feature);
            if self.loss(&margins)
                <= self.loss(&self.margins) + self.problem.lambda * self.beta[feature].abs()
            {
                (self.beta[feature], self.margins) = (0.0, margins);
            }
        }
    }

    fn loss(&self, margins: &[f64]) -> f64 {
        self.problem.total_loss(margins) / margins.len() as f64
    }
}
