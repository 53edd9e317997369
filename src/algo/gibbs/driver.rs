//! The classical side of Gibbs sampling in a game. It never sees a score that was not measured.
//!
//! Maximum finding sets the ceiling when the step changes and when samples keep failing. In
//! between, the ceiling sinks a little with each sample; a circuit that measures a score above it
//! raises it, and that sample is drawn again.

use super::rounds::Rounds;
use super::{Ceiling, Job, Machine, Scheme};
use crate::algo::search;
use crate::error::Result;
use crate::payoff::Query;
use crate::random::Rng;

/// Failures may take this many times √N passes over the scores before the ceiling is sought anew.
const PATIENCE: f64 = 12.0;
/// Nats by which the ceiling sinks with each sample, so that it follows falling scores.
const SINK: f64 = 0.02;

pub(crate) struct Driver {
    scheme: Box<dyn Scheme>,
    rounds: Rounds,
    /// The ceiling, and the step that it was found for.
    ceiling: Option<(f64, f64)>,
}

impl Driver {
    /// The ceiling is set this many nats above the best score measured.
    pub(super) const MARGIN: f64 = 0.5;

    pub(crate) fn new(scheme: Box<dyn Scheme>) -> Self {
        Self { rounds: Rounds::new(scheme.outcomes()), scheme, ceiling: None }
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

    fn find_maximum(
        &mut self,
        query: &Query,
        machine: &mut dyn Machine,
        rng: &mut Rng,
    ) -> Result<i64> {
        search::maximum(self.scheme.outcomes(), rng, |threshold, rounds, rng| {
            let reading =
                machine.run(self.scheme.as_mut(), query, Job::Exceed { threshold, rounds }, rng)?;
            Ok(reading.score.expect("searching circuits measure the score"))
        })
    }
}
