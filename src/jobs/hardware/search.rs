//! One class's search for features, from the counts of its circuits.

use std::collections::BTreeMap;

use qgibbs_learn::game::Certificate;
use qgibbs_learn::game::corrective::{CorrectiveRun, Round};
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_support::random::Rng;
use rand::seq::IteratorRandom;

use super::job::{CircuitRecord, Counts, Sign};
use crate::jobs::train::TrainOptions;

/// Unless the iterations are limited otherwise, a class is given up after so many idle jobs.
pub(super) const MOST_MISSES: u32 = 10;

#[derive(Clone)]
pub(super) struct FeatureSearch {
    pub(super) class: String,
    problem: SvmProblem,
    run: CorrectiveRun,
    /// The shots that named each feature under the current α, less those of the opposite sign.
    votes: BTreeMap<usize, f64>,
    /// The jobs in a row that added no feature.
    pub(super) misses: u32,
    may_give_up: bool,
}

impl FeatureSearch {
    pub(super) fn new(class: &str, problem: &SvmProblem, options: &TrainOptions) -> Self {
        let mut run =
            CorrectiveRun::new(problem, options.epsilon_for(problem), options.iteration_limit());
        // A job costs far more than a pass over the table, so none is asked for without one.
        run.update_bound();
        let (class, problem) = (class.into(), problem.clone());
        let may_give_up = options.max_iterations.is_none();
        Self { class, problem, run, votes: BTreeMap::new(), misses: 0, may_give_up }
    }

    /// The solver's round, even if the class has been given up: counts that were paid for under
    /// an earlier, higher limit are still taken.
    pub(super) fn open_round(&self) -> Option<Round<'_>> {
        self.run.ask(&self.problem)
    }

    /// `None` once the class gets no more jobs.
    pub(super) fn round(&self) -> Option<Round<'_>> {
        self.open_round().filter(|_| !self.is_given_up())
    }

    pub(super) fn is_given_up(&self) -> bool {
        self.may_give_up && self.misses >= MOST_MISSES && self.open_round().is_some()
    }

    pub(super) fn is_certified(&self) -> bool {
        self.run.is_certified()
    }

    pub(super) fn gap(&self) -> f64 {
        self.run.gap()
    }

    /// Prices the `reads` columns that the counts name most, of those not yet known.
    pub(super) fn take(&mut self, circuits: &[(&CircuitRecord, &Counts)], reads: usize) {
        let Some(round) = self.run.ask(&self.problem) else { return };
        for (proposal, shots) in circuits.iter().flat_map(|(it, counts)| it.proposals(counts)) {
            let vote = proposal.sign.map_or(1.0, Sign::factor) * shots as f64;
            *self.votes.entry(proposal.column).or_default() += vote;
        }
        self.votes.retain(|column, votes| *votes != 0.0 && is_unknown(column, &round));
        let mut ranked: Vec<usize> = self.votes.keys().copied().collect();
        ranked.sort_by(|a, b| self.votes[b].abs().total_cmp(&self.votes[a].abs()));
        ranked.truncate(reads);
        self.propose(&ranked);
    }

    /// Takes a job of random bits, which rank the unknown `features` in a random order.
    pub(super) fn guess(&mut self, features: usize, reads: usize, rng: &mut Rng) {
        let Some(round) = self.round() else { return };
        let guessed = (0..features).filter(|column| is_unknown(column, &round)).sample(rng, reads);
        self.propose(&guessed);
    }

    fn propose(&mut self, columns: &[usize]) {
        if self.run.tell(columns) == 0 {
            self.misses += 1;
        } else {
            (self.votes, self.misses) = (BTreeMap::new(), 0);
            self.run.update_bound();
        }
    }

    pub(super) fn finish(self) -> Certificate {
        self.run.finish()
    }
}

fn is_unknown(column: &usize, round: &Round) -> bool {
    !round.entered.contains(column) && !round.rejected.contains(column)
}
