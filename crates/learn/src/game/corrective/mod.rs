//! The `corrective` solver. It answers each sampled feature with the best weights on all that were
//! found so far, and poses their dual α as the next round.
//!
//! A feature comes in only when it is proposed, and only proposed columns are read. A full check
//! reads the whole table, but gives back nothing except a bound.

#[cfg(test)]
mod tests;

use qgibbs_support::error::Result;
use qgibbs_support::progress::Silent;

use super::lp::{RestrictedLp, SCORE_TOLERANCE, SvmProblem};
use super::{Certificate, Rules};

/// A gap below this share of the objective is rounding, and no feature can close it.
const ROUNDING: f64 = 1e-8;

/// A request for features whose score `|Zⱼᵀα|` passes the bar.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    pub problem: &'a SvmProblem,
    /// Changes exactly when `alpha` does.
    pub number: u64,
    /// For each row, 0 or its cap, but for at most as many rows as features have entered.
    pub alpha: &'a [f64],
    /// P, the optimum over the features that have entered.
    pub objective: f64,
    /// λ·P/(P − ε): the gap is certified once no score is above it.
    pub bar: f64,
    /// Their scores are at most λ. The intercept is no column of the table, and is in from the start.
    pub entered: &'a [usize],
    /// Read under this `alpha`, and no better than λ.
    pub rejected: &'a [usize],
    /// The best score among the features that entered last, under the `alpha` before this one.
    pub best_read: Option<f64>,
    /// The full checks that failed under this `alpha`.
    pub failed_checks: u32,
}

/// One problem's run, stepped by its caller. The same answers always lead to the same rounds.
#[derive(Clone, Debug)]
pub struct CorrectiveRun {
    lp: RestrictedLp,
    certificate: Certificate,
    epsilon: f64,
    max_iterations: u64,
    iterations: u64,
    number: u64,
    alpha: Vec<f64>,
    entered: Vec<usize>,
    rejected: Vec<usize>,
    was_read: Vec<bool>,
    best_read: Option<f64>,
    failed_checks: u32,
    is_checked: bool,
}

impl CorrectiveRun {
    /// Each proposal and each full check is one of the `max_iterations`.
    pub fn new(problem: &SvmProblem, epsilon: f64, max_iterations: u64) -> Result<Self> {
        let mut run = Self {
            lp: RestrictedLp::new(problem),
            certificate: Certificate::new(problem),
            epsilon,
            max_iterations,
            iterations: 0,
            number: 0,
            alpha: Vec::new(),
            entered: Vec::new(),
            rejected: Vec::new(),
            was_read: vec![false; problem.features],
            best_read: None,
            failed_checks: 0,
            is_checked: false,
        };
        run.enter(problem.intercept().as_slice());
        if problem.is_blank() {
            run.check();
        }
        run.certificate.record(0);
        Ok(run)
    }

    pub fn gap(&self) -> f64 {
        self.certificate.gap()
    }

    fn is_certified(&self) -> bool {
        self.gap() <= self.epsilon.max(ROUNDING * self.certificate.objective)
    }

    fn has_every_feature(&self) -> bool {
        self.entered.len() == self.lp.problem().features
    }

    /// The round to answer; `None` once the run is certified or out of iterations.
    pub fn round(&self) -> Option<Round<'_>> {
        let (problem, objective) = (self.lp.problem(), self.certificate.objective);
        let is_over = self.iterations >= self.max_iterations || self.has_every_feature();
        (!is_over && !self.is_certified()).then(|| Round {
            problem,
            number: self.number,
            alpha: &self.alpha,
            objective,
            bar: problem.lambda * objective / (objective - self.epsilon),
            entered: &self.entered,
            rejected: &self.rejected,
            best_read: self.best_read,
            failed_checks: self.failed_checks,
        })
    }

    /// Reads the columns of `features`, takes in those that pass λ, and returns how many did.
    /// A number that stands for no feature, as a noisy device may give, is ignored.
    pub fn propose(&mut self, features: &[usize]) -> Result<usize> {
        let problem = self.lp.problem();
        let mut unread: Vec<usize> = Vec::new();
        for &feature in features.iter().filter(|&&feature| feature < problem.features) {
            let is_known = self.lp.contains(feature) || self.rejected.contains(&feature);
            if !is_known && !unread.contains(&feature) {
                unread.push(feature);
            }
        }
        let scores = problem.scores(&self.alpha, unread.iter().copied());
        let work = &mut self.certificate.work;
        work.checkpoint_operations += (unread.len() * support(&self.alpha)) as u128;
        let (mut passed, mut best) = (Vec::new(), 0.0);
        for (feature, score) in unread.into_iter().zip(scores) {
            work.columns_read += u64::from(!std::mem::replace(&mut self.was_read[feature], true));
            if score.abs() > problem.lambda * (1.0 + SCORE_TOLERANCE) {
                passed.push(feature);
                best = score.abs().max(best);
            } else {
                self.rejected.push(feature);
            }
        }
        if !passed.is_empty() {
            (self.number, self.best_read) = (self.number + 1, Some(best));
            self.enter(&passed);
        }
        self.count_iteration();
        Ok(passed.len())
    }

    /// Answers a round in which no feature was found: whether the gap holds on the whole table.
    pub fn full_check(&mut self) -> bool {
        self.check();
        self.failed_checks += 1;
        self.count_iteration();
        self.is_certified()
    }

    /// Brings the bound up to date with a full check, which counts as no iteration.
    pub fn check_bound(&mut self) {
        if !self.is_certified() {
            self.check();
            self.certificate.history.pop();
            self.certificate.record(self.iterations);
        }
    }

    /// The best weights so far, with a bound that is up to date.
    pub fn finish(mut self) -> Certificate {
        self.check_bound();
        self.certificate.work.checkpoint_operations += self.lp.operations();
        self.certificate
    }

    fn enter(&mut self, features: &[usize]) {
        features.iter().for_each(|&feature| self.lp.add(feature));
        self.entered.extend(features);
        self.lp.solve(&Silent);
        self.certificate.offer_optimum(self.lp.problem(), self.lp.beta());
        (self.alpha, self.failed_checks, self.is_checked) = (self.lp.alpha(), 0, false);
        self.rejected.clear();
        let cells = support(&self.alpha) * self.lp.problem().features;
        self.certificate.work.replaced_operations += cells as u128;
    }

    /// A second check of one α could tell nothing new, so it is not made.
    fn check(&mut self) {
        if !std::mem::replace(&mut self.is_checked, true) {
            self.certificate.offer_dual(self.lp.problem(), self.alpha.clone());
        }
    }

    fn count_iteration(&mut self) {
        self.iterations += 1;
        self.certificate.record(self.iterations);
    }
}

fn support(alpha: &[f64]) -> usize {
    alpha.iter().filter(|&&alpha| alpha > 0.0).count()
}

/// Plays a run to its end. An empty `answer` says that no feature was found.
pub fn play(
    problem: &SvmProblem,
    rules: &Rules,
    mut answer: impl FnMut(&Round) -> Result<Vec<usize>>,
) -> Result<Certificate> {
    let mut run = CorrectiveRun::new(problem, rules.epsilon, rules.max_iterations)?;
    while let Some(round) = run.round().filter(|_| !rules.progress.interrupted()) {
        let (objective, features) = (round.objective, round.entered.len());
        let status = format!("objective {objective:.4} with {features} features found");
        // The best score sinks towards the bar as the run goes on.
        let fraction = round.best_read.map_or(0.0, |best| (round.bar / best).min(1.0).powi(4));
        rules.progress.report(fraction, &status);
        let proposals = answer(&round)?;
        // An interrupted circuit has measured nothing.
        if rules.progress.interrupted() {
            break;
        } else if proposals.is_empty() {
            run.full_check();
        } else {
            run.propose(&proposals)?;
        }
    }
    Ok(run.finish())
}
