//! The `direct` sampler: the scores are worked out classically and only loaded into a state.

use super::{Ceiling, Job, Reading, Scheme};
use crate::circuit::ir::{Builder, Kind, Program};
use crate::game::payoff::{ExactScores, Payoff, Query};
use crate::quantum::blocks::{address_bits, prepare};
use crate::quantum::{measured, number};
use crate::support::error::Result;
use crate::support::random::{Rng, weighted_index};

pub(super) struct Direct {
    payoff: Payoff,
    exact: ExactScores,
    weights: Vec<f64>,
}

impl Direct {
    pub(super) fn new(payoff: Payoff) -> Self {
        Self { payoff, exact: ExactScores::default(), weights: Vec::new() }
    }
}

impl Scheme for Direct {
    fn outcomes(&self) -> usize {
        self.payoff.outcomes()
    }

    fn ceiling(&self) -> Ceiling {
        Ceiling::Unused
    }

    fn load(&mut self, query: &Query) -> Result<()> {
        self.exact.update(&self.payoff, query);
        self.weights = self.exact.gibbs_weights(query.step);
        Ok(())
    }

    fn circuit(&mut self, _: Job) -> Result<Program> {
        let mut builder = Builder::default();
        let index = builder.register("q", address_bits(self.weights.len()));
        let accept = builder.register("flag", 1);
        prepare::weighted(&mut builder, &index, &self.weights);
        builder.gate(Kind::X, &accept);
        Ok(measured(builder, &[("index", &index), ("accept", &accept)]))
    }

    fn simulation_effort(&self, _: Job, steps: f64) -> f64 {
        steps * (100.0 + self.outcomes() as f64)
    }

    fn decode(&self, _: Job, bits: &[bool]) -> Reading {
        let outcome = number(&bits[..bits.len() - 1]) as usize;
        Reading { outcome, success: outcome < self.weights.len(), score: None }
    }

    fn emulate(&mut self, _: &Query, _: Job, rng: &mut Rng) -> Reading {
        let outcome = weighted_index(self.weights.iter().copied(), self.weights.iter().sum(), rng);
        Reading { outcome, success: true, score: None }
    }
}
