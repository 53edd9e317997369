//! The flags and the report of a training run on a device.

use std::path::PathBuf;

use qgibbs_compile::export::Fit;
use qgibbs_support::error::Result;

use super::output::{Report, grouped};
use super::{Output, Session};
use crate::jobs::hardware::{BackendAccount, Waiting};
use crate::jobs::train::JobOptions;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct JobArgs {
    /// The folder that holds the jobs of `--engine external` or `noisy`, and lets the run go on
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// The shots of each circuit of a job [default: 1000]
    #[arg(long, value_name = "N")]
    shots: Option<u64>,
}

impl JobArgs {
    pub(super) fn options(self) -> JobOptions {
        JobOptions { run: self.run, shots: self.shots, ..JobOptions::default() }
    }
}

pub(super) fn waiting(run: &Waiting, session: &Session) -> Result<Output> {
    session.warn_all(&run.warnings);
    let mut report = Report::default();
    report.line(format!("Job {} is waiting for counts; the gap so far is {:.6}", run.job, run.gap));
    report.line("Run each circuit, save its counts as JSON, and give the same command again.");
    report.line("");
    for entry in &run.pending {
        let (circuit, counts) = (entry.circuit.display(), entry.counts.display());
        report.line(format!("{circuit}  {} shots  ->  {counts}", entry.shots));
    }
    report.jobs(Some(&run.backend).filter(|account| account.jobs > 0));
    Output::new(report, run)
}

impl Report {
    /// What the finished jobs took, and how the device did beside random bits.
    pub(super) fn jobs(&mut self, account: Option<&BackendAccount>) -> &mut Self {
        let Some(account) = account else { return self };
        self.line("").line("Finished jobs");
        self.row("jobs", account.jobs);
        if let Some(guessing) = account.random_bits {
            let state = if guessing.converged { "" } else { ", and NOT converged" };
            self.row(
                "  with random bits",
                format!("{}{state} (median of simulated runs)", guessing.jobs),
            );
        }
        self.row("circuits", grouped(account.circuits.into()));
        self.row("shots", grouped(account.shots.into()));
        self.row("  accepted", grouped(account.accepted_shots.into()));
        self.row("two-qubit gates run", grouped(account.two_qubit_gates));
        if let Some(success) = account.lowest_estimated_success {
            self.row("lowest estimated success", Fit::chance(success));
        }
        if let Some((hits, guesses)) = account.hit_rate.zip(account.guess_rate) {
            self.row(
                "named an improving feature",
                format!("{:.1}% of accepted shots", 100.0 * hits),
            );
            self.row("random bits would have", format!("{:.1}%", 100.0 * guesses));
        }
        self.line(format!("{}.", account.description))
    }
}
