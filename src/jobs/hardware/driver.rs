//! The driver of a run on a device: it asks for circuits to be run, and is told their counts.

use qgibbs_support::error::Result;
use qgibbs_support::parallel;
use qgibbs_support::progress::Progress;
use qgibbs_support::random::{self, Rng};
use qgibbs_support::warning::Warnings;
use serde::Serialize;

use super::account::{BackendAccount, Guessing, JobLedger};
use super::design::{self, Designer, JobCircuit};
use super::job::{Counts, JobRecord};
use super::search::{FeatureSearch, MOST_MISSES};
use crate::jobs::ending::Ending;
use crate::jobs::engine::Bill;
use crate::jobs::train::{Solved, Summary, Trained, Training};

/// The first rounds tell little, as nearly every feature improves an empty model.
const JOBS_BEFORE_WARNING: u64 = 3;
/// The runs on random bits whose median is set beside the device's run.
const GUESSING_RUNS: u64 = 5;

/// The circuits that are to be run together.
pub(crate) struct Job {
    pub(crate) record: JobRecord,
    pub(crate) circuits: Vec<JobCircuit>,
    /// What is left of the job's random stream, for a simulator to go on with.
    pub(super) rng: Rng,
}

pub(crate) struct Finished {
    pub(crate) trained: Trained,
    /// `None` for an engine that runs no jobs.
    pub(crate) backend: Option<BackendAccount>,
}

impl Finished {
    /// The summary, and for a run of jobs its `status` and `backend`.
    pub(crate) fn report(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Report<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            status: Option<&'static str>,
            #[serde(flatten)]
            summary: &'a Summary,
            #[serde(skip_serializing_if = "Option::is_none")]
            backend: Option<&'a BackendAccount>,
        }
        let backend = self.backend.as_ref();
        Report { status: backend.map(|_| "done"), summary: &self.trained.summary, backend }
    }
}

/// The same counts always lead to the same jobs, so a run is resumed by telling it its old ones.
pub(crate) struct Driver {
    training: Training,
    designer: Designer,
    searches: Vec<FeatureSearch>,
    ledger: JobLedger,
    warnings: Warnings,
}

impl Driver {
    pub(crate) fn new(training: Training) -> Self {
        let options = training.options();
        Self {
            designer: Designer::new(
                &options.engine,
                training.feature_names(),
                options.jobs.shots(),
            ),
            searches: searches(&training),
            ledger: JobLedger::new(options.engine.circuits.sampler),
            warnings: Warnings::default(),
            training,
        }
    }

    pub(super) fn training(&self) -> &Training {
        &self.training
    }

    /// Of each circuit.
    pub(crate) fn shots(&self) -> u64 {
        self.training.options().jobs.shots()
    }

    pub(super) fn is_over(&self) -> bool {
        self.searches.iter().all(|search| search.round().is_none())
    }

    /// The widest certified gap of any class so far.
    pub(crate) fn gap(&self) -> f64 {
        self.searches.iter().map(FeatureSearch::gap).fold(0.0, f64::max)
    }

    /// The number of the job that is asked for next, from 1.
    pub(super) fn job_number(&self) -> u64 {
        self.ledger.jobs() + 1
    }

    /// One round of every class that is still open, or `None` once the run is over. Until it is
    /// told the counts, the driver asks for the same job.
    pub(crate) fn ask(&mut self) -> Result<Option<Job>> {
        if self.is_over() {
            return Ok(None);
        }
        let mut rng = random::stream(self.training.options().engine.seed, self.job_number());
        let mut circuits = Vec::new();
        for search in &self.searches {
            if let Some(round) = search.round() {
                let (class, misses) = (&search.class, search.misses);
                self.designer.add_circuits(&mut circuits, class, &round, misses, &mut rng)?;
            }
        }
        for warning in circuits.iter().flat_map(|circuit| &circuit.prepared.warnings) {
            self.warnings.push_once(warning);
        }
        let record = JobRecord { circuits: circuits.iter().map(|it| it.record.clone()).collect() };
        Ok(Some(Job { record, circuits, rng }))
    }

    /// Takes the `counts` of each circuit of `job`.
    pub(crate) fn tell(&mut self, job: &JobRecord, counts: &[Counts]) -> Result<()> {
        self.ledger.bill(job, counts)?;
        let reads = design::reads(self.training.feature_names().len());
        for search in &mut self.searches {
            let circuits = job.circuits.iter().zip(counts);
            let own: Vec<_> = circuits.filter(|(it, _)| it.class == search.class).collect();
            if !own.is_empty() {
                search.open_round().inspect(|round| self.ledger.grade(&own, round));
                search.take(&own, reads);
            }
        }
        Ok(())
    }

    pub(super) fn account(&self) -> BackendAccount {
        self.ledger.account()
    }

    /// The warnings of a run that is not over.
    pub(super) fn warnings(&self) -> Warnings {
        let mut warnings = self.training.warnings().clone();
        warnings.extend(&self.warnings);
        warnings.extend(self.ledger.warnings().filter(|_| self.job_number() > JOBS_BEFORE_WARNING));
        warnings
    }

    /// The best model so far, whether or not the run is over.
    pub(crate) fn finish(self, progress: &dyn Progress) -> Result<Finished> {
        let backend = BackendAccount { random_bits: self.guessing(progress), ..self.account() };
        let is_idle = self.searches.iter().any(FeatureSearch::is_given_up);
        let cut_short = match self.is_over() {
            true => is_idle.then_some(Ending::IdleJobs(MOST_MISSES)),
            false => Some(Ending::Stopped),
        };
        let Self { training, searches, ledger, mut warnings, .. } = self;
        let engine = &training.options().engine;
        warnings.extend(ledger.warnings());
        let bill = Bill {
            engine: engine.engine,
            sampler: engine.circuits.sampler,
            cost: ledger.into_cost(),
            cost_is_projected: false,
            device: engine.export.device.as_ref().map(|device| device.name.clone()),
            gibbs_samples: backend.accepted_shots,
            warnings,
        };
        let certificates = searches.into_iter().map(FeatureSearch::finish).collect();
        let trained =
            training.finish(Solved { certificates, bill: Some(bill), cut_short }, progress)?;
        Ok(Finished { trained, backend: Some(backend) })
    }

    /// The median of some runs on the same problems and under the same limits, in which every
    /// circuit gives random bits.
    fn guessing(&self, progress: &dyn Progress) -> Option<Guessing> {
        let (start, features) = (searches(&self.training), self.training.feature_names().len());
        let seed = self.training.options().engine.seed;
        let run = |number: u64| {
            let (mut searches, mut jobs) = (start.clone(), 0);
            // The jobs' own streams count up from 1.
            let mut rng = random::stream(seed, u64::MAX - number);
            while searches.iter().any(|it| it.round().is_some()) && !progress.interrupted() {
                searches
                    .iter_mut()
                    .for_each(|it| it.guess(features, design::reads(features), &mut rng));
                jobs += 1;
            }
            Guessing { jobs, converged: searches.iter().all(FeatureSearch::is_certified) }
        };
        let mut runs = parallel::map(0..GUESSING_RUNS, run);
        runs.sort_by_key(|run| (!run.converged, run.jobs));
        (!progress.interrupted()).then(|| runs[runs.len() / 2])
    }
}

fn searches(training: &Training) -> Vec<FeatureSearch> {
    let problems = training.classes().iter().zip(training.problems());
    problems
        .map(|(class, problem)| FeatureSearch::new(class, problem, training.options()))
        .collect()
}
