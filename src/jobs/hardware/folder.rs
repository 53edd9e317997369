//! The run folder, which carries a training run from one command to the next.
//!
//! `state.json` holds what the run is and the counts of its finished jobs. Each job has a folder,
//! `job_001` and so on, with its record and its circuits, where the user saves its counts. Every
//! step is one rename, of a job's folder or of the state file, so a kill leaves no half of one.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use qgibbs_circuit::qasm;
use qgibbs_compile::export::Readout;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::files;
use qgibbs_support::{message, parameter};
use serde::{Deserialize, Serialize};

use super::design::JobCircuit;
use super::job::{Counts, FinishedJob, JobRecord, circuit_name};

const FORMAT_VERSION: u32 = 1;
const STATE: &str = "state.json";
const RECORD: &str = "job.json";
const LOCK: &str = ".lock";
const STAGING: &str = ".job";
/// Providers lose the odd shot, so counts may fall short by this share.
const LOST_SHOTS: f64 = 0.01;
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

/// What a run is. It can only go on while none of this changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RunIdentity {
    /// Each parameter's value, by name.
    pub(super) settings: IndexMap<String, String>,
    /// A checksum of the training rows as the solver sees them.
    pub(super) table: String,
}

#[derive(Serialize, Deserialize)]
struct State {
    format_version: u32,
    #[serde(flatten)]
    identity: RunIdentity,
    /// For each finished job, the counts of each of its circuits.
    counts: Vec<Vec<Counts>>,
}

pub(super) enum Answer {
    Counts(Vec<Counts>),
    Waiting(Vec<PendingCircuit>),
}

pub(super) struct RunFolder {
    path: PathBuf,
    state: State,
    /// Held once the folder has a state file.
    lock: Option<File>,
}

impl RunFolder {
    /// Nothing is written until the first job is, so a run that is refused leaves no trace.
    pub(super) fn open(path: &Path, identity: RunIdentity) -> Result<Self> {
        if !path.join(STATE).exists() {
            check_unused(path)?;
            let state = State { format_version: FORMAT_VERSION, identity, counts: Vec::new() };
            return Ok(Self { path: path.into(), state, lock: None });
        }
        let lock = Some(lock(path)?);
        let state = read_state(&path.join(STATE))?;
        state.identity.check_same(&identity, path)?;
        Ok(Self { path: path.into(), state, lock })
    }

    fn job_folder(&self, job: usize) -> PathBuf {
        self.path.join(format!("job_{:03}", job + 1))
    }

    fn counts_file(&self, job: usize, circuit: usize) -> PathBuf {
        self.job_folder(job).join(format!("counts_{:03}.json", circuit + 1))
    }

    /// The jobs whose counts have been taken, in order.
    pub(super) fn finished_jobs(&self) -> Result<Vec<FinishedJob>> {
        let finished = |(job, counts): (usize, &Vec<Counts>)| {
            let record = self.record(job)?;
            let is_whole = record.circuits.len() == counts.len()
                && record.circuits.iter().zip(counts).all(|(c, n)| shots_in(n) <= c.shots);
            let (folder, state) = (self.job_folder(job), self.path.join(STATE));
            ensure!(is_whole, "{} does not match {}", folder.display(), state.display());
            Ok(FinishedJob { record, counts: counts.clone() })
        };
        self.state.counts.iter().enumerate().map(finished).collect()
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
    /// Unless saving is `automated`, counts that were plainly saved twice are refused.
    pub(super) fn answer(&self, record: &JobRecord, automated: bool) -> Result<Answer> {
        let job = self.state.counts.len();
        let (mut saved, mut pending) = (Vec::<(usize, Counts)>::new(), Vec::new());
        for (number, shots) in record.circuits.iter().map(|circuit| circuit.shots).enumerate() {
            let circuit = self.job_folder(job).join(circuit_name(number));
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
            let counts = entry.read()?;
            if !automated {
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
        let counts: Counts = counts.filter(|c| c.1 > 0).map(|(bits, n)| (text(bits), n)).collect();
        let (found, asked) = (shots_in(&counts), self.shots);
        if found > asked || (found as f64) < (1.0 - LOST_SHOTS) * asked as f64 {
            let (file, circuit) = (self.counts.display(), self.circuit.display());
            return Err(Error::input(format!(
                "{file} holds {found} shots, not the {asked} asked for"
            ))
            .with_help(format!("save all the counts of one run of {circuit}, once")));
        }
        Ok(counts)
    }
}

impl RunIdentity {
    fn check_same(&self, now: &Self, folder: &Path) -> Result<()> {
        let changed = self.settings.iter().find_map(|(name, then)| {
            let now = now.settings.get(name).filter(|&now| now != then)?;
            Some(message!("began with ", parameter(name), " {then}, which is now {now}"))
        });
        let other_table = || "began on other training rows, columns, labels or weights".into();
        match changed.or((self.table != now.table).then(other_table)) {
            None => Ok(()),
            Some(change) => {
                Err(Error::input(message!(format!("the run in {} ", folder.display()), change))
                    .with_help(message!(
                        "go on with the table and options that it began with, or give ",
                        parameter("run"),
                        " a new folder"
                    )))
            }
        }
    }
}

fn shots_in(counts: &Counts) -> u64 {
    counts.values().fold(0, |sum, &count| sum.saturating_add(count))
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
        Err(TryLockError::WouldBlock) => Err(Error::io("use", folder, "another run is using it")),
        _ => Ok(file),
    }
}

fn read_state(path: &Path) -> Result<State> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }

    const WHAT: &str = "the state of a run";
    let Versioned { format_version } = files::read_json(path, WHAT)?;
    ensure!(
        format_version == FORMAT_VERSION,
        "{} has format version {format_version}, and this qgibbs reads version {FORMAT_VERSION}",
        path.display()
    );
    files::read_json(path, WHAT)
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write_with(path, |file| Ok(serde_json::to_writer_pretty(file, value)?))
}
