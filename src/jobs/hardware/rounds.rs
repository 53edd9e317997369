//! The loop of jobs. A resumed run replays the counts that it has taken, and then goes on.

use flate2::Crc;
use qgibbs_compile::device::Device;
use qgibbs_support::error::{ErrorKind, Result};
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_support::random::{self, Rng};
use qgibbs_support::warning::{Warning, WarningKind, Warnings};
use qgibbs_support::{message, parameter};
use rand::RngExt;
use rayon::prelude::*;

use super::account::JobLedger;
use super::design::{self, Designer, JobCircuit};
use super::folder::{Answer, PendingCircuit, RunFolder, RunIdentity};
use super::job::{Counts, FinishedJob, JobRecord};
use super::search::FeatureSearch;
use super::{Finished, JobOptions, RunStatus, Waiting};
use crate::jobs::engine::emit::{self, Emitter};
use crate::jobs::engine::{Bill, Engine};
use crate::jobs::train::Training;

/// Unless the iterations are limited otherwise, a class is given up after so many idle jobs.
const MOST_MISSES: u32 = 10;
/// The first rounds tell little, as nearly every feature improves an empty model.
const JOBS_BEFORE_WARNING: u64 = 3;

pub(super) fn play(
    training: &Training,
    jobs: &JobOptions,
    progress: &dyn Progress,
) -> Result<RunStatus> {
    let mut run = DeviceRun::new(training, jobs)?;
    let folder = jobs.run.as_deref().map(|path| RunFolder::open(path, identity(training, jobs)));
    let mut folder = folder.transpose()?;
    if let Some(folder) = &folder {
        folder.finished_jobs()?.iter().try_for_each(|job| run.take(job))?;
    }
    let engine = &training.options().engine;
    match (engine.engine, &engine.export.device, &mut folder) {
        (Engine::External, _, Some(folder)) => {
            if let Some(pending) = run.exchange_files(folder, jobs.automated)? {
                return Ok(RunStatus::Waiting(run.waiting(pending)));
            }
        }
        (_, Some(device), folder) => run.rehearse(device, folder.as_mut(), progress)?,
        _ => {}
    }
    run.finish(progress).map(|finished| RunStatus::Done(Box::new(finished)))
}

struct DeviceRun<'a> {
    training: &'a Training,
    designer: Designer<'a>,
    searches: Vec<FeatureSearch<'a>>,
    ledger: JobLedger,
    warnings: Warnings,
}

impl<'a> DeviceRun<'a> {
    fn new(training: &'a Training, jobs: &JobOptions) -> Result<Self> {
        let runs = training.classes().iter().zip(training.runs()?);
        Ok(Self {
            training,
            designer: Designer::new(
                &training.options().engine,
                training.feature_names(),
                jobs.shots(),
            ),
            searches: runs.map(|(class, run)| FeatureSearch::new(class, run)).collect(),
            ledger: JobLedger::default(),
            warnings: Warnings::default(),
        })
    }

    fn has_given_up(&self, search: &FeatureSearch) -> bool {
        search.misses >= MOST_MISSES && self.training.options().max_iterations.is_none()
    }

    fn is_over(&self) -> bool {
        self.searches.iter().all(|search| search.round().is_none() || self.has_given_up(search))
    }

    fn gap(&self) -> f64 {
        self.searches.iter().map(FeatureSearch::gap).fold(0.0, f64::max)
    }

    /// Each job has its own stream, so a resumed run writes what an unbroken one would.
    fn next_rng(&self) -> Rng {
        random::stream(self.training.options().engine.seed, self.ledger.jobs() + 1)
    }

    fn next_job(&mut self, rng: &mut Rng) -> Result<(JobRecord, Vec<JobCircuit>)> {
        let mut circuits = Vec::new();
        for search in self.searches.iter().filter(|search| !self.has_given_up(search)) {
            if let Some(round) = search.round() {
                self.designer.add_circuits(
                    &mut circuits,
                    search.class,
                    &round,
                    search.misses,
                    rng,
                )?;
            }
        }
        for warning in circuits.iter().flat_map(|circuit| &circuit.prepared.warnings) {
            self.warnings.push_once(warning);
        }
        let records = circuits.iter().map(|circuit| circuit.record.clone());
        Ok((JobRecord { circuits: records.collect() }, circuits))
    }

    fn take(&mut self, job: &FinishedJob) -> Result<()> {
        self.ledger.bill(&job.record)?;
        let reads = design::reads(self.training.feature_names().len());
        self.searches.iter_mut().try_for_each(|search| search.take(job, reads, &mut self.ledger))
    }

    /// Takes the counts that have been saved and writes the next job, whose circuits it returns.
    fn exchange_files(
        &mut self,
        folder: &mut RunFolder,
        automated: bool,
    ) -> Result<Option<Vec<PendingCircuit>>> {
        while !self.is_over() {
            let record = match folder.open_job()? {
                Some(record) => record,
                None => {
                    let (record, circuits) = self.next_job(&mut self.next_rng())?;
                    folder.write_job(&record, &circuits)?;
                    record
                }
            };
            match folder.answer(&record, automated)? {
                Answer::Waiting(pending) => return Ok(Some(pending)),
                Answer::Counts(counts) => {
                    folder.finish_job(&counts)?;
                    self.take(&FinishedJob { record, counts })?;
                }
            }
        }
        Ok(None)
    }

    /// Runs every job on the simulator, with the errors of `device`.
    fn rehearse(
        &mut self,
        device: &Device,
        mut folder: Option<&mut RunFolder>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let emit = self.training.options().engine.emit.as_deref();
        emit.map(emit::check_folder).transpose()?;
        let mut emitter = emit.map(Emitter::new).transpose()?;
        while !self.is_over() && !progress.interrupted() {
            let mut rng = self.next_rng();
            let (record, circuits) = self.next_job(&mut rng)?;
            let status = format!("job {}, gap {:.4}", self.ledger.jobs() + 1, self.gap());
            let tasks = Tasks::new(circuits.len(), &status, progress);
            let counts = match simulate(&circuits, device, &mut rng, &tasks) {
                Err(error) if error.kind() == ErrorKind::Interrupted => break,
                counts => counts?,
            };
            if let Some(folder) = &mut folder {
                folder.write_job(&record, &circuits)?;
                folder.finish_job(&counts)?;
            }
            if let Some(emitter) = &mut emitter {
                for JobCircuit { prepared, record } in &circuits {
                    emitter.write(prepared, record.shots)?;
                }
            }
            self.take(&FinishedJob { record, counts })?;
        }
        emitter.map_or(Ok(()), Emitter::finish)
    }

    fn waiting(self, pending: Vec<PendingCircuit>) -> Waiting {
        let (job, gap) = (self.ledger.jobs() + 1, self.gap());
        let mut warnings = self.training.warnings().clone();
        warnings.extend(self.warnings);
        warnings.extend(self.ledger.warnings().filter(|_| job > JOBS_BEFORE_WARNING));
        Waiting { job, pending, gap, backend: self.ledger.account(), warnings }
    }

    fn finish(self, progress: &dyn Progress) -> Result<Finished> {
        let is_stuck =
            |search: &FeatureSearch| search.round().is_some() && self.has_given_up(search);
        let stall = self.searches.iter().any(is_stuck).then(|| {
            let text = message!(
                format!(
                    "not converged: {MOST_MISSES} jobs in a row found no improving feature. The \
             model is the best so far, with a certified gap of {:.4}; give ",
                    self.gap()
                ),
                parameter("max_iterations"),
                " to go on"
            );
            Warning::new(WarningKind::NotConverged, text)
        });
        let Self { training, searches, ledger, mut warnings, .. } = self;
        let (engine, backend) = (&training.options().engine, ledger.account());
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
        let mut trained = training.finish(certificates, Some(bill), progress)?;
        if let Some(stall) = stall {
            let restated =
                |old: Warning| if old.kind() == stall.kind() { stall.clone() } else { old };
            trained.warnings = trained.warnings.into_iter().map(restated).collect();
        }
        Ok(Finished { trained, backend: Some(backend) })
    }
}

fn simulate(
    circuits: &[JobCircuit],
    device: &Device,
    rng: &mut Rng,
    tasks: &Tasks,
) -> Result<Vec<Counts>> {
    let seeded: Vec<(&JobCircuit, u64)> = circuits.iter().map(|c| (c, rng.random())).collect();
    let run = |(JobCircuit { prepared, record }, seed): (&JobCircuit, u64)| {
        qgibbs_simulate::noisy_counts(device, &prepared.program, record.shots, seed, tasks)
            .inspect(|_| tasks.advance())
    };
    seeded.into_par_iter().map(run).collect()
}

/// A device's calibration may change from one job to the next, so only its name is held fixed.
fn identity(training: &Training, jobs: &JobOptions) -> RunIdentity {
    let options = training.options();
    let (engine, export) = (&options.engine, &options.engine.export);
    let or_unset = |value: Option<String>| value.unwrap_or_else(|| "unset".into());
    let flag = |is_set: bool| or_unset(is_set.then(|| "set".into()));
    let settings = [
        ("engine", engine.engine.to_string()),
        ("sampler", engine.circuits.sampler.to_string()),
        ("device", or_unset(export.device.as_ref().map(|device| device.name.clone()))),
        ("format", export.dialect.to_string()),
        ("shots", jobs.shots().to_string()),
        ("seed", engine.seed.to_string()),
        ("lambda", or_unset(training.problems().first().map(|first| first.lambda.to_string()))),
        ("epsilon", options.epsilon().to_string()),
        ("no_intercept", flag(!options.intercept)),
        ("no_standardize", flag(!options.standardize)),
        ("test_size", or_unset(options.test_size.map(|size| size.to_string()))),
        ("select", or_unset(options.select.map(|k| k.to_string()))),
    ];
    let settings = settings.into_iter().map(|(name, value)| (name.into(), value)).collect();
    RunIdentity { settings, table: format!("{:08x}", checksum(training)) }
}

/// The CRC-32 of the names, the features before they are standardized, the labels and the weights.
fn checksum(training: &Training) -> u32 {
    let (mut crc, features) = (Crc::new(), training.data().features());
    for name in training.feature_names().iter().chain(training.classes()) {
        crc.update(name.as_bytes());
        crc.update(&[0]);
    }
    let mut add = |values: &[f64]| {
        crc.update(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
    };
    (0..features.width()).for_each(|column| add(&features.view(column).to_dense(features.rows())));
    for problem in training.problems() {
        add(problem.signs());
        add(problem.weights());
    }
    crc.sum()
}
