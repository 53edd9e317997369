//! Chooses the precision, ceiling and rounds of each circuit, from earlier samples and from whether
//! checks of the dual bound failed. It never sees the score of a feature that no circuit has measured.

use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;

use super::super::drivers::FeatureSampler;
use super::super::rounds::Rounds;
use super::circuits::{ScoreBuilder, SummedScores, Weighting};
use super::table::RoundedTable;
use crate::quantum::backend::Backend;
use crate::quantum::settings::Settings;

// The *lead* is how far above λ the next feature is expected to score.

/// The first lead, as a share of what a feature could score.
const FIRST_LEAD: f64 = 0.2;
/// The lead moves this share of the way to each feature's that enters, on a logarithmic scale.
const FOLLOW: f64 = 0.4;
/// A feature that barely enters counts as having at least this share of the lead.
const LEAST_SHARE: f64 = 0.1;
/// What is left of the lead after a sample that did not enter, or a search that found none.
const SINK: f64 = 0.6;
/// The rounding noise allowed in a score, in leads. Each failed check halves it, up to a limit.
const NOISE: f64 = 1.1;
const MOST_HALVINGS: f64 = 3.0;
/// The noise, as a share of λ, that a qubit limit may force. With more, a sample would say little.
const MOST_FORCED_NOISE: f64 = 0.25;
/// Each failed check lowers the bar by this many standard deviations of the noise, so that rounding
/// cannot hide a feature for ever.
const LOWERING: f64 = 0.7;
/// The ceiling is this many leads above the bar.
const WINDOW: f64 = 1.0;
/// Times √p, the passes for a sample under the ceiling, and then for one with the ceiling at the bar.
const SHARP_PATIENCE: f64 = 1.0;
const FLAT_PATIENCE: f64 = 2.3;
/// Rounds are chosen for chances down to this many nats below one in p.
const REACH_NATS: f64 = 0.5;

pub(crate) struct OraclePricing {
    table: RoundedTable,
    builder: ScoreBuilder,
    rounds: Rounds,
    /// The scores last built, by the round's number and their level.
    scores: Option<((u64, i32), SummedScores)>,
    /// About how far above λ the next feature will score, and the round that this is for.
    lead: Option<(f64, u64)>,
}

impl OraclePricing {
    pub(crate) fn new(problem: &SvmProblem, settings: &Settings) -> Self {
        Self {
            table: RoundedTable::new(problem),
            builder: ScoreBuilder::new(problem, settings),
            rounds: Rounds::reaching(problem.features, REACH_NATS),
            scores: None,
            lead: None,
        }
    }

    /// The scores at `level`, or at a coarser one if that is what the qubits allow.
    fn fitting_scores(&mut self, round: &Round, mut level: i32) -> Result<SummedScores> {
        loop {
            let sum = self.table.sum(round, level)?;
            if self.builder.fits(&sum) || 2.0 * sum.noise > MOST_FORCED_NOISE * round.problem.lambda
            {
                return Ok(self.builder.scores(sum));
            }
            level += 1;
        }
    }

    /// Follows the features that entered, and sinks when a sample was rejected or none was found.
    fn update_lead(&mut self, round: &Round) -> Result<f64> {
        let lambda = round.problem.lambda;
        let lead = match (self.lead, round.best_read) {
            (None, _) => FIRST_LEAD * self.table.reach(round)?,
            (Some((lead, number)), Some(read)) if number != round.number => {
                let read = (read - lambda).max(lead * LEAST_SHARE);
                lead * (read / lead).powf(FOLLOW)
            }
            (Some((lead, _)), _) => lead * SINK,
        };
        let lead = lead.max(round.bar - lambda);
        self.lead = Some((lead, round.number));
        Ok(lead)
    }
}

impl FeatureSampler for OraclePricing {
    fn propose(
        &mut self,
        round: &Round,
        backend: &mut dyn Backend,
        rng: &mut Rng,
    ) -> Result<Option<usize>> {
        let lead = self.update_lead(round)?;
        let failed = f64::from(round.failed_checks);
        let noise = NOISE * lead / failed.min(MOST_HALVINGS).exp2();
        let level = self.table.level(round, noise);
        let scores = match self.scores.take() {
            Some((built_for, scores)) if built_for == (round.number, level) => scores,
            _ => self.fitting_scores(round, level)?,
        };
        let (_, scores) = self.scores.insert(((round.number, level), scores));
        let bar = round.bar - scores.noise() * failed * LOWERING;
        let known = &[round.entered, round.rejected].concat();
        let root = (round.problem.features as f64).sqrt();
        self.rounds.drift();
        // After a failed check, whatever is left lies close to the bar.
        let sharp = (round.failed_checks == 0).then_some((WINDOW * lead, SHARP_PATIENCE));
        let (mut passes, mut allowed) = (0, 0.0);
        for (window, patience) in sharp.into_iter().chain([(0.0, FLAT_PATIENCE)]) {
            let mut circuits = self.builder.circuits(scores, &Weighting { bar, window, known });
            allowed += patience * root;
            while (passes as f64) < allowed {
                let rounds = self.rounds.choose();
                let feature = circuits.run(rounds, backend, rng)?;
                self.rounds.observe(rounds, feature.is_some());
                if feature.is_some() {
                    return Ok(feature);
                }
                passes += 2 * rounds + 1;
            }
        }
        Ok(None)
    }
}
