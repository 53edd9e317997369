//! Commands: count and draw.

use std::path::PathBuf;

use serde::Serialize;

use super::circuit_args::DeviceArgs;
use super::output::Report;
use super::{Output, Session};
use crate::count::{Cost, count};
use crate::error::Result;
use crate::export::{Pipeline, Placement};
use crate::qasm;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Count the gates of an OpenQASM file, without expanding its definitions and loops
    #[command(after_help = "Example:\n  qgibbs count fixtures/qasm/adder.qasm")]
    Count(CountArgs),
}

#[derive(clap::Args)]
pub(super) struct CountArgs {
    /// OpenQASM 2 or 3, or - for standard input. With --device it is counted as `optimize` would
    /// write it for that device
    file: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Serialize)]
struct Counted {
    cost: Cost,
    #[serde(flatten)]
    placement: Option<Placement>,
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Count(arguments) => arguments.run(session),
        }
    }
}

impl CountArgs {
    fn run(self, session: &Session) -> Result<Output> {
        let device = self.device.load()?;
        let program = qasm::read(&self.file)?;
        let counted = if device.is_some() {
            let pipeline = Pipeline { device, seed: session.seed, ..Pipeline::default() };
            let prepared = pipeline.prepare(&program)?;
            session.warn_all(&prepared.warnings);
            Counted { cost: prepared.cost, placement: prepared.placement }
        } else {
            Counted { cost: count(&program)?, placement: None }
        };
        let mut report = Report::default();
        report.cost(&counted.cost).placement(counted.placement.as_ref());
        Output::new(report, &counted)
    }
}
