//! The `corrective` solver: column generation whose pricing step is left to the caller.
//!
//! The solver asks for features with a negative reduced cost, is told of some, and solves the
//! restricted master again. A feature enters only when it is proposed.

mod master;
#[cfg(test)]
mod tests;

use master::Master;
use qgibbs_support::error::Result;

use super::lp::SvmProblem;
use super::{Certificate, Rules};

/// A gap below this share of the objective is rounding, and no feature can close it.
const ROUNDING: f64 = 1e-8;

/// A pricing problem: find features whose score `|Zⱼᵀα|` passes `bar`.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    pub problem: &'a SvmProblem,
    /// Changes exactly when `alpha` does.
    pub number: u64,
    /// For each row, 0 or its cap, but for at most as many rows as features have entered.
    pub alpha: &'a [f64],
    /// P, the optimum of the restricted master.
    pub objective: f64,
    /// The threshold λ·P/(P − ε): the gap is certified once no score is above it.
    pub bar: f64,
    /// Their scores are at most λ. The intercept is no column of the table, and is in from the start.
    pub entered: &'a [usize],
    /// Read under this `alpha`, and no better than λ.
    pub rejected: &'a [usize],
    /// The best score among the features that entered last, under the `alpha` before this one.
    pub best_read: Option<f64>,
    /// How often pricing found nothing under this `alpha` although the gap was still open.
    pub failed_checks: u32,
}

/// One problem's run, stepped by its caller. The same answers always lead to the same rounds.
#[derive(Clone, Debug)]
pub struct CorrectiveRun {
    master: Master,
    epsilon: f64,
    max_iterations: u64,
    iterations: u64,
    number: u64,
    rejected: Vec<usize>,
    best_read: Option<f64>,
    failed_checks: u32,
}

impl CorrectiveRun {
    /// Each answer to a round is one of the `max_iterations`.
    pub fn new(problem: &SvmProblem, epsilon: f64, max_iterations: u64) -> Self {
        let mut master = Master::new(problem);
        master.record(0);
        Self {
            master,
            epsilon,
            max_iterations,
            iterations: 0,
            number: 0,
            rejected: Vec::new(),
            best_read: None,
            failed_checks: 0,
        }
    }

    pub fn gap(&self) -> f64 {
        self.master.gap()
    }

    pub fn is_certified(&self) -> bool {
        self.gap() <= self.epsilon.max(ROUNDING * self.master.objective())
    }

    /// The round to answer; `None` once the run is certified or out of iterations. The caller
    /// lends the `problem` that the run began with, as the run itself cannot reach the table.
    pub fn ask<'a>(&'a self, problem: &'a SvmProblem) -> Option<Round<'a>> {
        let (objective, entered) = (self.master.objective(), self.master.entered());
        let is_over = self.iterations >= self.max_iterations || entered.len() == problem.features;
        (!is_over && !self.is_certified()).then(|| Round {
            problem,
            number: self.number,
            alpha: self.master.alpha(),
            objective,
            bar: problem.lambda * objective / (objective - self.epsilon),
            entered,
            rejected: &self.rejected,
            best_read: self.best_read,
            failed_checks: self.failed_checks,
        })
    }

    /// Prices the proposed `features`, takes in those that pass λ, and returns how many did.
    /// A number that stands for no feature, as a noisy device may give, is ignored.
    pub fn tell(&mut self, features: &[usize]) -> usize {
        let mut unread: Vec<usize> = Vec::new();
        for &feature in features.iter().filter(|&&feature| feature < self.master.features()) {
            let is_known = self.master.contains(feature) || self.rejected.contains(&feature);
            if !is_known && !unread.contains(&feature) {
                unread.push(feature);
            }
        }
        let (improving, rejected) = self.master.price(&unread);
        self.rejected.extend(rejected);
        if let Some(best) = improving.iter().map(|feature| feature.score()).reduce(f64::max) {
            self.master.enter(&improving);
            (self.number, self.best_read, self.failed_checks) = (self.number + 1, Some(best), 0);
            self.rejected.clear();
        }
        self.count_iteration();
        improving.len()
    }

    /// Answers a round in which no feature was found, so the dual bound may now close the gap.
    pub(crate) fn tell_none_found(&mut self) {
        self.master.update_bound();
        self.failed_checks += 1;
        self.count_iteration();
    }

    /// Brings the dual bound up to date, which counts as no iteration.
    pub fn update_bound(&mut self) {
        if !self.is_certified() {
            self.master.update_bound();
            self.master.record(self.iterations);
        }
    }

    /// The best weights so far, with a bound that is up to date.
    pub fn finish(mut self) -> Certificate {
        self.update_bound();
        self.master.finish()
    }

    fn count_iteration(&mut self) {
        self.iterations += 1;
        self.master.record(self.iterations);
    }
}

/// Asks and tells until the run ends. An empty `answer` says that no feature was found.
pub fn play(
    problem: &SvmProblem,
    rules: &Rules,
    mut answer: impl FnMut(&Round) -> Result<Vec<usize>>,
) -> Result<Certificate> {
    let mut run = CorrectiveRun::new(problem, rules.epsilon, rules.max_iterations);
    while let Some(round) = run.ask(problem).filter(|_| !rules.progress.interrupted()) {
        let (objective, features) = (round.objective, round.entered.len());
        let status = format!("objective {objective:.4} with {features} features found");
        // The best score sinks towards the threshold as the run goes on.
        let fraction = round.best_read.map_or(0.0, |best| (round.bar / best).min(1.0).powi(4));
        rules.progress.report(fraction, &status);
        let proposals = answer(&round)?;
        // An interrupted circuit has measured nothing.
        if rules.progress.interrupted() {
            break;
        } else if proposals.is_empty() {
            run.tell_none_found();
        } else {
            run.tell(&proposals);
        }
    }
    Ok(run.finish())
}
