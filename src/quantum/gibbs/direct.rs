//! The `direct` sampler: the scores are worked out classically and only loaded into a state.

use qgibbs_circuit::ir::{Kind, Program};
use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::payoff::{ExactScores, Payoff, Query};
use qgibbs_support::error::Result;
use qgibbs_support::random::{Rng, weighted_index};

use super::drivers::{FeatureSampler, GibbsSampler};
use crate::quantum::backend::{Backend, Circuit, Execution, Purpose};
use crate::quantum::blocks::address_bits;
use crate::quantum::{measured, number, shallow};

/// From λ to the best score, the weight of a feature rises by this many nats.
const PRICING_NATS: f64 = 6.0;

pub(super) struct Direct {
    payoff: Payoff,
    exact: ExactScores,
}

impl Direct {
    pub(super) fn new(payoff: Payoff) -> Self {
        Self { payoff, exact: ExactScores::default() }
    }

    pub(super) fn weights(&mut self, query: &Query) -> Vec<f64> {
        self.exact.update(&self.payoff, query);
        self.exact.gibbs_weights(query.step)
    }
}

impl GibbsSampler for Direct {
    fn sample(&mut self, query: &Query, backend: &mut dyn Backend, rng: &mut Rng) -> Result<usize> {
        draw(&self.weights(query), backend, rng)
    }
}

/// Answers the rounds of the `corrective` solver. Where no feature passes, no circuit is needed.
pub(super) struct DirectPricing;

impl FeatureSampler for DirectPricing {
    fn propose(
        &mut self,
        round: &Round,
        backend: &mut dyn Backend,
        rng: &mut Rng,
    ) -> Result<Option<usize>> {
        let mut scores = round.problem.correlations(round.alpha);
        round.entered.iter().chain(round.rejected).for_each(|&feature| scores[feature] = 0.0);
        let best = scores.iter().fold(0.0, |best, score| score.abs().max(best));
        if best <= round.bar {
            return Ok(None);
        }
        let step = PRICING_NATS / (best - round.problem.lambda);
        let weight =
            |score: &f64| f64::from(score.abs() > round.bar) * (step * (score.abs() - best)).exp();
        draw(&scores.iter().map(weight).collect::<Vec<_>>(), backend, rng).map(Some)
    }
}

/// Loads outcome i with probability ∝ `weights[i]`, and always accepts it.
pub(super) fn program(weights: &[f64], coherent: bool) -> Program {
    let (mut builder, index) = shallow::loaded(weights, 0, address_bits(weights.len()));
    let accept = builder.register("flag", 1);
    builder.gate(Kind::X, &accept);
    measured(
        builder,
        &[("index", &index[..]), ("accept", &accept[..])][..if coherent { 0 } else { 2 }],
    )
}

fn draw(weights: &[f64], backend: &mut dyn Backend, rng: &mut Rng) -> Result<usize> {
    let program = program(weights, false);
    let effort = program.main.tally().steps as f64 * (100.0 + weights.len() as f64);
    let circuit = Circuit { program, purpose: Purpose::Sampling, stand_in: None, effort };
    loop {
        let outcome = match backend.run(&circuit, rng)? {
            Execution::Measured(bits) => number(&bits[..bits.len() - 1]) as usize,
            Execution::Counted => {
                weighted_index(weights.iter().copied(), weights.iter().sum(), rng)
            }
        };
        if outcome < weights.len() {
            return Ok(outcome);
        }
    }
}
