//! The classical side of the `oracle` sampler in a game. It never sees a score that was not measured.
//!
//! Maximum finding sets the ceiling when the step changes and when samples keep failing. In
//! between, the ceiling sinks a little with each sample; a circuit that measures a score above it
//! raises it, and that sample is drawn again.

use qgibbs_learn::game::payoff::{Payoff, Query};
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;

use super::drivers::GibbsSampler;
use super::oracle::{Criterion, Oracle, margin};
use super::rounds::{PATIENCE, Rounds};
use crate::quantum::backend::Backend;
use crate::quantum::search;
use crate::quantum::settings::Settings;

/// Nats by which the ceiling sinks with each sample, so that it follows falling scores.
const SINK: f64 = 0.02;

pub(super) struct TrackedCeiling {
    oracle: Oracle,
    outcomes: usize,
    rounds: Rounds,
    /// The ceiling, and the step that it was found for.
    ceiling: Option<(f64, f64)>,
}

impl TrackedCeiling {
    pub(super) fn new(payoff: Payoff, settings: &Settings) -> Self {
        let (outcomes, oracle) = (payoff.outcomes(), Oracle::new(payoff, settings));
        Self { oracle, outcomes, rounds: Rounds::new(outcomes), ceiling: None }
    }
}

impl GibbsSampler for TrackedCeiling {
    fn sample(&mut self, query: &Query, backend: &mut dyn Backend, rng: &mut Rng) -> Result<usize> {
        let mut circuits = self.oracle.pose(query)?;
        self.rounds.drift();
        let margin = margin(query.step);
        let mut known = self
            .ceiling
            .filter(|&(_, step)| step == query.step)
            .map(|(ceiling, _)| ceiling - SINK / query.step);
        let mut passes = 0;
        loop {
            if passes as f64 > PATIENCE * (self.outcomes as f64).sqrt() {
                (known, passes) = (None, 0);
            }
            let mut ceiling = match known {
                Some(ceiling) => ceiling,
                None => {
                    let exceed = |threshold, rounds, rng: &mut Rng| {
                        Ok(circuits
                            .run(Criterion::Above { threshold }, rounds, backend, rng)?
                            .score)
                    };
                    search::maximum(self.outcomes, rng, exceed)? as f64 + margin
                }
            };
            let rounds = self.rounds.choose();
            let test = Criterion::Gibbs { ceiling: ceiling.floor() as i64 };
            let reading = circuits.run(test, rounds, backend, rng)?;
            self.rounds.observe(rounds, reading.success);
            passes += 2 * rounds + 1;
            if reading.score as f64 > ceiling {
                ceiling = reading.score as f64 + margin;
            } else if reading.success {
                self.ceiling = Some((ceiling, query.step));
                return Ok(reading.outcome);
            }
            known = Some(ceiling);
        }
    }
}
