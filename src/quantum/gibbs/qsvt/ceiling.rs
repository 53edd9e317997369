//! The classical side of the `qsvt` sampler in a game. Its samples measure no score, so the ceiling
//! rises by the most that any score can have, and is sought anew once that has added too much.

use qgibbs_learn::game::payoff::{Payoff, Query};
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;

use super::super::drivers::GibbsSampler;
use super::super::rounds::{PATIENCE, Rounds};
use super::circuits::{Qsvt, QsvtCircuits, chance_at_ceiling};
use crate::quantum::backend::Backend;
use crate::quantum::search;
use crate::quantum::settings::Settings;

/// Nats that the ceiling may gain from bounds before it is sought anew.
const MOST_SLACK: f64 = 2.0;
/// The ceiling is typically this many nats too high.
const USUAL_EXCESS: f64 = 3.0;
/// Up to this many outcomes, estimating each once takes far fewer passes than a search.
const MOST_SCANNED: usize = 32;

pub(in crate::quantum::gibbs) struct EstimatedCeiling {
    qsvt: Qsvt,
    /// A sample is as hard to find as one item among this many.
    rarity: f64,
    rounds: Rounds,
    /// The ceiling, and what bounds have added to it.
    ceiling: Option<(f64, f64)>,
}

impl EstimatedCeiling {
    pub(in crate::quantum::gibbs) fn new(payoff: Payoff, settings: &Settings) -> Result<Self> {
        let rarity =
            payoff.outcomes() as f64 / chance_at_ceiling(settings.tolerance) * USUAL_EXCESS.exp();
        let rounds = Rounds::new(rarity as usize);
        Ok(Self { qsvt: Qsvt::new(payoff, settings)?, rarity, rounds, ceiling: None })
    }
}

impl GibbsSampler for EstimatedCeiling {
    fn sample(&mut self, query: &Query, backend: &mut dyn Backend, rng: &mut Rng) -> Result<usize> {
        let mut circuits = self.qsvt.pose(query)?;
        if self.ceiling.is_some() {
            self.rounds.drift();
        }
        let mut known = (self.ceiling)
            .map(|(ceiling, slack)| (ceiling + circuits.moved, slack + circuits.moved))
            .filter(|(_, slack)| slack * query.step <= MOST_SLACK);
        loop {
            let (ceiling, slack) = match known.take() {
                Some(known) => known,
                None => {
                    let best = find_maximum(&mut circuits, backend, rng)?;
                    (best as f64 + circuits.estimator.margin(), 0.0)
                }
            };
            let mut passes = 0;
            while passes as f64 <= PATIENCE * self.rarity.sqrt() {
                let rounds = self.rounds.choose();
                let (outcome, accepted) =
                    circuits.sample(ceiling.ceil() as i64, rounds, backend, rng)?;
                self.rounds.observe(rounds, accepted);
                passes += 2 * rounds + 1;
                if accepted {
                    self.ceiling = Some((ceiling, slack));
                    return Ok(outcome);
                }
            }
        }
    }
}

fn find_maximum(
    circuits: &mut QsvtCircuits,
    backend: &mut dyn Backend,
    rng: &mut Rng,
) -> Result<i64> {
    // No later measurement would show a miss.
    let (outcomes, miss) = (circuits.qsvt.payoff.outcomes(), circuits.qsvt.settings.tolerance);
    if outcomes <= MOST_SCANNED {
        return (0..outcomes).try_fold(i64::MIN, |best, outcome| {
            Ok(best.max(circuits.estimate(outcome, backend, rng)?))
        });
    }
    search::maximum_missing(miss, outcomes, rng, |threshold, rounds, rng| {
        Ok(circuits.exceed(threshold, rounds, backend, rng)?.1)
    })
}
