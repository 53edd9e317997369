//! Training with a device drawing the samples: one job of circuits a round.
//!
//! The outcomes that come up most are read classically, and kept only if they improve the model.
//! Both bounds come from the unrounded table. So noise costs jobs, and never correctness.

mod account;
mod design;
mod folder;
mod job;
mod rounds;
mod search;

use std::path::PathBuf;

pub(crate) use account::BackendAccount;
use folder::PendingCircuit;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;
use serde::Serialize;

use super::engine::Engine;
use super::train::{self, Solver, Summary, TrainOptions, Trained, Training};
use crate::quantum::gibbs::Sampler;

const DEFAULT_SHOTS: u64 = 1000;
const MOST_SHOTS: u64 = 1_000_000_000;

/// How the jobs of the `noisy` and `external` engines are run.
#[derive(Clone, Debug, Default)]
pub(crate) struct JobOptions {
    /// The folder that holds the run between one call and the next.
    pub(crate) run: Option<PathBuf>,
    /// Of each circuit.
    pub(crate) shots: Option<u64>,
    /// Whether a program saves the counts, which then need no check for a slip of the hand.
    pub(crate) automated: bool,
}

impl JobOptions {
    /// Fails on options that do not go together; it needs no data.
    pub(crate) fn check(&self, options: &TrainOptions) -> Result<()> {
        let settings = &options.engine;
        let engine = settings.engine;
        if !engine.runs_jobs() {
            ensure!(
                self.run.is_none(),
                message!(
                    parameter("run"),
                    " needs ",
                    setting("engine", "external"),
                    " or ",
                    setting("engine", "noisy")
                )
            );
            ensure!(
                self.shots.is_none(),
                message!(
                    parameter("shots"),
                    " needs ",
                    setting("engine", "external"),
                    " or ",
                    setting("engine", "noisy")
                )
            );
            return Ok(());
        }
        ensure!(
            options.solver == Solver::Corrective,
            message!(setting("engine", engine), " needs ", setting("solver", "corrective"))
        );
        ensure!(
            settings.circuits.sampler != Sampler::Qsvt,
            message!(
                "no device runs circuits as long as those of ",
                setting("sampler", "qsvt"),
                "; use ",
                setting("sampler", "oracle"),
                " or ",
                setting("sampler", "direct")
            )
        );
        ensure!(
            engine != Engine::External || self.run.is_some(),
            message!(
                setting("engine", "external"),
                " needs ",
                parameter("run"),
                ", a folder for its jobs"
            )
        );
        ensure!(
            engine != Engine::Noisy || settings.export.device.is_some(),
            message!(
                setting("engine", "noisy"),
                " needs ",
                parameter("device"),
                ", whose errors it adds"
            )
        );
        ensure!(
            self.run.is_none() || settings.emit.is_none(),
            message!(
                parameter("run"),
                " already holds every circuit; leave out ",
                parameter("emit_circuits")
            )
        );
        let shots = self.shots();
        ensure!(
            (1..=MOST_SHOTS).contains(&shots),
            message!(parameter("shots"), " must be from 1 to 10^9, not {shots}")
        );
        settings.circuits.check()
    }

    fn shots(&self) -> u64 {
        self.shots.unwrap_or(DEFAULT_SHOTS)
    }
}

/// How far one call took a run.
pub(crate) enum RunStatus {
    Done(Box<Finished>),
    Waiting(Waiting),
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

/// A run that goes on once its pending circuits have counts.
#[derive(Debug, Serialize)]
#[serde(tag = "status", rename = "waiting")]
pub(crate) struct Waiting {
    /// The number of the open job, from 1.
    pub(crate) job: u64,
    pub(crate) pending: Vec<PendingCircuit>,
    /// The widest certified gap of any class so far.
    pub(crate) gap: f64,
    pub(crate) backend: BackendAccount,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
}

/// Trains on `data` with any engine, as far as it can without waiting for a device.
pub(crate) fn train(
    data: &Dataset,
    options: &TrainOptions,
    jobs: &JobOptions,
    progress: &dyn Progress,
) -> Result<RunStatus> {
    jobs.check(options)?;
    if !options.engine.engine.runs_jobs() {
        let trained = train::train(data, options, progress)?;
        return Ok(RunStatus::Done(Box::new(Finished { trained, backend: None })));
    }
    rounds::play(&Training::new(data, options, progress)?, jobs, progress)
}
