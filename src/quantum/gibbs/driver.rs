//! The classical side of Gibbs sampling in a game. It never sees a score that was not measured.
//!
//! Maximum finding sets the ceiling when the step changes and when samples keep failing. In
//! between, the ceiling sinks a little with each sample; a circuit that measures a score above it
//! raises it, and that sample is drawn again.
//!
//! Where samples measure no score, the ceiling instead rises by the most that any score can have,
//! and is sought anew once that has added too much.

use super::rounds::Rounds;
use super::{Ceiling, Job, Machine, Scheme};
use crate::game::payoff::Query;
use crate::quantum::search;
use crate::support::error::Result;
use crate::support::random::Rng;

/// Failures may take this many times √N passes over the scores before the ceiling is sought anew.
const PATIENCE: f64 = 12.0;
/// Nats by which the ceiling sinks with each sample, so that it follows falling scores.
const SINK: f64 = 0.02;
/// Nats that an estimated ceiling may gain from bounds before it is sought anew.
const MOST_SLACK: f64 = 2.0;
/// An estimated ceiling is typically this many nats too high.
const USUAL_EXCESS: f64 = 3.0;
/// Up to this many outcomes, estimating each once takes far fewer passes than a search.
const MOST_SCANNED: usize = 32;

pub(crate) struct Driver {
    scheme: Box<dyn Scheme>,
    rounds: Rounds,
    /// The ceiling, and the step that it was found for.
    ceiling: Option<(f64, f64)>,
    /// What bounds have added to an estimated ceiling; None before the first.
    slack: Option<f64>,
}

impl Driver {
    /// The ceiling is set this many nats above the best score measured.
    pub(super) const MARGIN: f64 = 0.5;

    pub(crate) fn new(scheme: Box<dyn Scheme>) -> Self {
        Self { rounds: Rounds::new(scheme.outcomes()), scheme, ceiling: None, slack: None }
    }

    /// Runs circuits until one gives an accepted sample.
    pub(crate) fn sample(
        &mut self,
        query: &Query,
        machine: &mut dyn Machine,
        rng: &mut Rng,
    ) -> Result<usize> {
        self.scheme.load(query)?;
        self.rounds.drift();
        if let Ceiling::Estimated { .. } = self.scheme.ceiling() {
            return self.sample_under_estimate(query, machine, rng);
        }
        let amplified = self.scheme.ceiling() != Ceiling::Unused;
        let margin = (Self::MARGIN / query.step).min(1e15);
        let mut known = self
            .ceiling
            .filter(|&(_, step)| step == query.step)
            .map(|(ceiling, _)| ceiling - SINK / query.step);
        let mut passes = 0;
        loop {
            if passes as f64 > PATIENCE * (self.scheme.outcomes() as f64).sqrt() {
                (known, passes) = (None, 0);
            }
            let mut ceiling = match known {
                Some(ceiling) => ceiling,
                None if amplified => self.find_maximum(query, machine, rng)? as f64 + margin,
                None => 0.0,
            };
            let rounds = if amplified { self.rounds.choose() } else { 0 };
            let job = Job::Sample { ceiling: ceiling.floor() as i64, rounds };
            let reading = machine.run(self.scheme.as_mut(), query, job, rng)?;
            self.rounds.observe(rounds, reading.success);
            passes += 2 * rounds + 1;
            if let Some(score) = reading.score.filter(|&score| score as f64 > ceiling) {
                ceiling = score as f64 + margin;
            } else if reading.success {
                self.ceiling = Some((ceiling, query.step));
                return Ok(reading.outcome);
            }
            known = Some(ceiling);
        }
    }

    fn sample_under_estimate(
        &mut self,
        query: &Query,
        machine: &mut dyn Machine,
        rng: &mut Rng,
    ) -> Result<usize> {
        let Ceiling::Estimated { margin, moved, chance, .. } = self.scheme.ceiling() else {
            unreachable!("the caller has checked")
        };
        // A sample is as hard to find as one item among this many.
        let rarity = self.scheme.outcomes() as f64 / chance * USUAL_EXCESS.exp();
        if self.slack.is_none() {
            self.rounds = Rounds::new(rarity as usize);
        }
        let mut slack = self.slack.unwrap_or(0.0) + moved;
        let mut known = (self.ceiling.map(|(ceiling, _)| ceiling + moved))
            .filter(|_| slack * query.step <= MOST_SLACK);
        loop {
            let ceiling = match known.take() {
                Some(ceiling) => ceiling,
                None => {
                    slack = 0.0;
                    self.find_maximum(query, machine, rng)? as f64 + margin
                }
            };
            let mut passes = 0;
            while passes as f64 <= PATIENCE * rarity.sqrt() {
                let rounds = self.rounds.choose();
                let job = Job::Sample { ceiling: ceiling.ceil() as i64, rounds };
                let reading = machine.run(self.scheme.as_mut(), query, job, rng)?;
                self.rounds.observe(rounds, reading.success);
                passes += 2 * rounds + 1;
                if reading.success {
                    (self.ceiling, self.slack) = (Some((ceiling, query.step)), Some(slack));
                    return Ok(reading.outcome);
                }
            }
        }
    }

    fn find_maximum(
        &mut self,
        query: &Query,
        machine: &mut dyn Machine,
        rng: &mut Rng,
    ) -> Result<i64> {
        let (outcomes, ceiling) = (self.scheme.outcomes(), self.scheme.ceiling());
        let mut score = |job, rng: &mut Rng| -> Result<i64> {
            let reading = machine.run(self.scheme.as_mut(), query, job, rng)?;
            Ok(reading.score.expect("searching circuits measure the score"))
        };
        if matches!(ceiling, Ceiling::Estimated { .. }) && outcomes <= MOST_SCANNED {
            return (0..outcomes).try_fold(i64::MIN, |best, outcome| {
                Ok(best.max(score(Job::Estimate { outcome }, rng)?))
            });
        }
        let exceed =
            |threshold, rounds, rng: &mut Rng| score(Job::Exceed { threshold, rounds }, rng);
        match ceiling {
            // No later measurement would show a miss.
            Ceiling::Estimated { miss, .. } => search::maximum_missing(miss, outcomes, rng, exceed),
            _ => search::maximum(outcomes, rng, exceed),
        }
    }
}
