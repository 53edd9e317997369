//! The run folder, which carries a training run from one command to the next.
//!
//! `state.json` holds what the run is and the counts of its finished jobs. Each job has a folder,
//! `job_001` and so on, with its record and its circuits, where the user saves its counts. Every
//! step is one rename, of a job's folder or of the state file, so a kill leaves no half of one.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use qgibbs_circuit::qasm;
use qgibbs_compile::export::Readout;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::{files, message, parameter};
use qgibbs_table::{Dataset, Table};
use serde::Serialize;

use super::design::JobCircuit;
use super::job::{Counts, JobRecord, circuit_name, shots_in};
use super::state::State;
use crate::jobs::train::{TrainOptions, Training};

const STATE: &str = "state.json";
const RECORD: &str = "job.json";
const LOCK: &str = ".lock";
const STAGING: &str = ".job";
/// Providers lose the odd shot, so counts may fall short by this share.
const LOST_SHOTS: f64 = 0.01;
/// IBM's sampler rounds the shots up to whole twirls. It makes at most this many, each of at least
/// so many shots.
const TWIRLS: u64 = 32;
const SHOTS_A_TWIRL: u64 = 64;
/// Counts are taken for a copy if they would equal any earlier ones this rarely by chance.
const COINCIDENCE: f64 = 1e-4;

/// A circuit that is yet to be run.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct PendingCircuit {
    pub(crate) circuit: PathBuf,
    pub(crate) shots: u64,
    /// Where its counts are to be saved.
    pub(crate) counts: PathBuf,
}

pub(super) enum Answer {
    Counts(Vec<Counts>),
    Waiting(Vec<PendingCircuit>),
}

/// `table`, to be read as it was when the run in `folder` began, if there is one.
pub(crate) fn as_the_run_read(table: Table, folder: Option<&Path>) -> Table {
    // A state that cannot be read is refused when the folder is opened.
    let state = folder.and_then(|folder| State::read(&folder.join(STATE)).ok());
    if state.is_some_and(|state| state.is_version_1()) { table.at_face_value() } else { table }
}

pub(super) struct RunFolder {
    path: PathBuf,
    state: State,
    /// Held once the folder has a state file.
    lock: Option<File>,
}

impl RunFolder {
    /// Nothing is written until the first job is, so a run that is refused leaves no trace.
    pub(super) fn open(
        path: &Path,
        data: &Dataset,
        options: &TrainOptions,
        progress: &dyn Progress,
    ) -> Result<(Self, Training)> {
        // The state is a run's first file, so looking for it last also finds a run just begun.
        let unused = check_unused(path);
        if !path.join(STATE).exists() {
            let training = unused.and_then(|()| Training::new(data, options, progress))?;
            return Ok((
                Self { path: path.into(), state: State::new(&training), lock: None },
                training,
            ));
        }
        let lock = Some(lock(path)?);
        let folder = Self { path: path.into(), state: State::read(&path.join(STATE))?, lock };
        let training = folder.state.resume(path, data, options, || folder.record(0))?;
        Ok((folder, training))
    }

    fn job_folder(&self, job: usize) -> PathBuf {
        self.path.join(format!("job_{:03}", job + 1))
    }

    fn counts_file(&self, job: usize, circuit: usize) -> PathBuf {
        self.job_folder(job).join(format!("counts_{:03}.json", circuit + 1))
    }

    /// Tells again, in order, the jobs whose counts have been taken.
    pub(super) fn replay(
        &self,
        mut tell: impl FnMut(&JobRecord, &[Counts]) -> Result<()>,
    ) -> Result<()> {
        for (job, counts) in self.state.counts.iter().enumerate() {
            let (record, folder, state) =
                (self.record(job)?, self.job_folder(job), self.path.join(STATE));
            let is_whole = record.circuits.len() == counts.len();
            ensure!(is_whole, "{} does not match {}", folder.display(), state.display());
            tell(&record, counts)?;
        }
        Ok(())
    }

    fn record(&self, job: usize) -> Result<JobRecord> {
        files::read_json(&self.job_folder(job).join(RECORD), "the record of a job")
    }

    /// The job after the finished ones, if it has been written.
    pub(super) fn open_job(&self) -> Result<Option<JobRecord>> {
        let job = self.state.counts.len();
        self.job_folder(job).exists().then(|| self.record(job)).transpose()
    }

    /// Writes the job after the finished ones, in place of any that is open.
    pub(super) fn write_job(&mut self, record: &JobRecord, circuits: &[JobCircuit]) -> Result<()> {
        let failed = |cause: std::io::Error| Error::io("write to", &self.path, cause.kind());
        if self.lock.is_none() {
            fs::create_dir_all(&self.path).map_err(failed)?;
            self.lock = Some(lock(&self.path)?);
            if self.path.join(STATE).exists() {
                return Err(in_use(&self.path));
            }
            check_unused(&self.path)?;
            write_json(&self.path.join(STATE), &self.state)?;
        }
        let staging = self.path.join(STAGING);
        let folder = self.job_folder(self.state.counts.len());
        for unfinished in [&staging, &folder].into_iter().filter(|path| path.exists()) {
            fs::remove_dir_all(unfinished).map_err(failed)?;
        }
        fs::create_dir(&staging).map_err(failed)?;
        for circuit in circuits {
            files::write(&staging.join(&circuit.record.file), circuit.prepared.text()?)?;
        }
        write_json(&staging.join(RECORD), record)?;
        fs::rename(staging, folder).map_err(failed)
    }

    /// The counts that the user has saved for the open job, or the circuits that still lack them.
    /// Unless saving is `automated`, counts that were plainly cut short or saved twice are refused.
    pub(super) fn answer(&self, record: &JobRecord, automated: bool) -> Result<Answer> {
        let job = self.state.counts.len();
        let (mut saved, mut pending) = (Vec::<(usize, Counts)>::new(), Vec::new());
        for (number, stored) in record.circuits.iter().enumerate() {
            let (shots, extension) =
                (stored.shots, if stored.file.ends_with(".ll") { "ll" } else { "qasm" });
            let circuit = self.job_folder(job).join(circuit_name(number, extension));
            let entry = PendingCircuit { circuit, shots, counts: self.counts_file(job, number) };
            if !entry.circuit.exists() {
                return Err(Error::input(format!("{} is missing", entry.circuit.display()))
                    .with_help(
                        "put it back, or delete its job's folder to have the job written again",
                    ));
            }
            if !entry.counts.exists() {
                pending.push(entry);
                continue;
            }
            // A program saves no counts at all for a task that it could not find again.
            let is_lost = automated && fs::read(&entry.counts).is_ok_and(|bytes| bytes == b"{}");
            let counts = if is_lost { Counts::new() } else { entry.read()? };
            if !automated {
                entry.check_shots(&counts)?;
                self.check_not_copied(&entry.counts, &counts, &saved)?;
            }
            saved.push((number, counts));
        }
        Ok(match pending.is_empty() {
            true => Answer::Counts(saved.into_iter().map(|(_, counts)| counts).collect()),
            false => Answer::Waiting(pending),
        })
    }

    fn check_not_copied(
        &self,
        file: &Path,
        counts: &Counts,
        saved: &[(usize, Counts)],
    ) -> Result<()> {
        let finished = self.state.counts.iter().enumerate().flat_map(|(job, all)| {
            all.iter().enumerate().map(move |(circuit, counts)| (job, circuit, counts))
        });
        let open =
            saved.iter().map(|(circuit, counts)| (self.state.counts.len(), *circuit, counts));
        let mut others = finished.chain(open);
        let chance = chance_of_repeating(counts) * others.clone().count() as f64;
        match others.find(|(.., earlier)| *earlier == counts) {
            Some((job, circuit, _)) if chance < COINCIDENCE => {
                let twin = self.counts_file(job, circuit);
                let (file, twin) = (file.display(), twin.display());
                Err(Error::input(format!("{file} holds the very counts of {twin}"))
                    .with_help("one circuit's counts were saved twice; save each circuit's own"))
            }
            _ => Ok(()),
        }
    }

    /// Closes the open job. Its counts files are not read again.
    pub(super) fn finish_job(&mut self, counts: &[Counts]) -> Result<()> {
        self.state.counts.push(counts.to_vec());
        write_json(&self.path.join(STATE), &self.state)
    }
}

impl PendingCircuit {
    fn read(&self) -> Result<Counts> {
        let text = |bits: Vec<bool>| {
            bits.iter().rev().map(|&bit| char::from(b'0' + u8::from(bit))).collect()
        };
        let program = qasm::read(&self.circuit)?;
        let readout = Readout::of(&program, None).map_err(|e| e.within(self.circuit.display()))?;
        let counts = readout.read_file(&self.counts)?.0.into_iter();
        Ok(counts.filter(|c| c.1 > 0).map(|(bits, n)| (text(bits), n)).collect())
    }

    /// Fails unless `counts` could be those of one run of the circuit.
    fn check_shots(&self, counts: &Counts) -> Result<()> {
        let (found, asked) = (shots_in(counts), self.shots);
        let most = asked + asked.div_ceil(TWIRLS).max(SHOTS_A_TWIRL) - 1;
        if found <= most && found as f64 >= (1.0 - LOST_SHOTS) * asked as f64 {
            return Ok(());
        }
        let (file, circuit) = (self.counts.display(), self.circuit.display());
        Err(Error::input(format!("{file} holds {found} shots, not the {asked} asked for"))
            .with_help(format!("save all the counts of one run of {circuit}, once")))
    }
}

/// The chance of drawing exactly `counts` from the distribution that makes them likeliest.
fn chance_of_repeating(counts: &Counts) -> f64 {
    let term = |count: u64| count as f64 * (count as f64).ln() - libm::lgamma(count as f64 + 1.0);
    (counts.values().copied().map(term).sum::<f64>() - term(shots_in(counts))).exp()
}

/// Hidden files do not count: a file manager or a killed first step may have left them.
fn check_unused(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let entries =
        fs::read_dir(path).map_err(|cause| Error::io("keep a run in", path, cause.kind()))?;
    if entries.flatten().all(|entry| entry.file_name().as_encoded_bytes().starts_with(b".")) {
        return Ok(());
    }
    Err(Error::io("start a run in", path, "it holds other files").with_help(message!(
        "give ",
        parameter("run"),
        " a new or empty folder"
    )))
}

fn lock(folder: &Path) -> Result<File> {
    let file =
        File::create(folder.join(LOCK)).map_err(|e| Error::io("write to", folder, e.kind()))?;
    // Some network file systems have no locks, and a run there goes on without one.
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(in_use(folder)),
        _ => Ok(file),
    }
}

fn in_use(folder: &Path) -> Error {
    Error::io("use", folder, "another run is using it")
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write_with(path, |file| Ok(serde_json::to_writer_pretty(file, value)?))
}
