//! One class's search for features, from the counts of its circuits.

use std::collections::BTreeMap;

use qgibbs_learn::game::Certificate;
use qgibbs_learn::game::corrective::{CorrectiveRun, Round};
use qgibbs_support::error::Result;

use super::account::JobLedger;
use super::job::{FinishedJob, Sign};

pub(super) struct FeatureSearch<'a> {
    pub(super) class: &'a str,
    run: CorrectiveRun,
    /// The shots that named each feature under the current α, less those of the opposite sign.
    votes: BTreeMap<usize, f64>,
    /// The jobs in a row that added no feature.
    pub(super) misses: u32,
}

impl<'a> FeatureSearch<'a> {
    pub(super) fn new(class: &'a str, mut run: CorrectiveRun) -> Self {
        // A job costs far more than a pass over the table, so none is asked for without one.
        run.check_bound();
        Self { class, run, votes: BTreeMap::new(), misses: 0 }
    }

    /// `None` once the class needs no more jobs.
    pub(super) fn round(&self) -> Option<Round<'_>> {
        self.run.round()
    }

    pub(super) fn gap(&self) -> f64 {
        self.run.gap()
    }

    /// Reads the `reads` columns that `job` named most, of those not yet known.
    pub(super) fn take(
        &mut self,
        job: &FinishedJob,
        reads: usize,
        ledger: &mut JobLedger,
    ) -> Result<()> {
        let circuits = job.record.circuits.iter().zip(&job.counts);
        let own: Vec<_> = circuits.filter(|(circuit, _)| circuit.class == self.class).collect();
        let Some(round) = self.run.round().filter(|_| !own.is_empty()) else { return Ok(()) };
        ledger.grade(&own, &round);
        for (proposal, shots) in own.iter().flat_map(|(circuit, counts)| circuit.proposals(counts))
        {
            let vote = proposal.sign.map_or(1.0, Sign::factor) * shots as f64;
            *self.votes.entry(proposal.column).or_default() += vote;
        }
        self.votes.retain(|column, votes| {
            *votes != 0.0 && !round.entered.contains(column) && !round.rejected.contains(column)
        });
        let mut ranked: Vec<usize> = self.votes.keys().copied().collect();
        ranked.sort_by(|a, b| self.votes[b].abs().total_cmp(&self.votes[a].abs()));
        ranked.truncate(reads);
        if self.run.propose(&ranked)? == 0 {
            self.misses += 1;
        } else {
            (self.votes, self.misses) = (BTreeMap::new(), 0);
            self.run.check_bound();
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Certificate {
        self.run.finish()
    }
}
