//! Commands: simulate and verify.

use std::path::PathBuf;

use serde::Serialize;

use super::circuit_args::DeviceArgs;
use super::output::{Report, grouped};
use super::{Output, Session};
use crate::error::Result;
use crate::export::{Pipeline, Placement};
use crate::qasm;
use crate::sim::{self, Distribution, Method};

/// The report lists this many outcomes, and the JSON all.
const OUTCOMES_SHOWN: usize = 32;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run an OpenQASM circuit and print its counts or probabilities
    #[command(
        after_help = "Example:\n  qgibbs simulate fixtures/simulate/teleport.qasm --shots 1000"
    )]
    Simulate(Simulate),
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Simulate(command) => command.run(session),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Simulate {
    /// An OpenQASM 2 or 3 file, or - for standard input
    file: PathBuf,
    /// The number of runs to sample
    #[arg(long, default_value_t = 1024, value_name = "N")]
    shots: u64,
    /// Print exact probabilities in place of counts
    #[arg(long, conflicts_with_all = ["shots", "device"])]
    probabilities: bool,
    #[command(flatten)]
    device: DeviceArgs,
    /// How the state is kept
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The most memory that the state may take
    #[arg(long, default_value_t = sim::DEFAULT_MEMORY_GIB, value_name = "GIB")]
    max_memory: f64,
}

#[derive(Serialize)]
struct Simulated {
    #[serde(flatten)]
    simulation: sim::Simulation,
    #[serde(flatten)]
    placement: Option<Placement>,
}

impl Simulate {
    fn run(self, session: &Session) -> Result<Output> {
        let (mut program, device) = (qasm::read(&self.file)?, self.device.load()?);
        let mut report = Report::default();
        let mut placement = None;
        if let Some(device) = &device {
            program = sim::measured(&program);
            if sim::runs_on(&program, device) {
                report.row("device", &device.name);
            } else {
                let (device, seed) = (Some(device.clone()), session.seed);
                let prepared =
                    Pipeline { device, seed, ..Pipeline::default() }.prepare(&program)?;
                session.warn_all(&prepared.warnings);
                (program, placement) = (prepared.program, prepared.placement);
                report.placement(placement.as_ref());
            }
            let source = if device.calibrated { "from its calibration" } else { "nominal" };
            report.row("gate and readout errors", source);
        }
        let options = sim::Options {
            shots: (!self.probabilities).then_some(self.shots),
            method: self.method,
            memory_gib: self.max_memory,
            device,
            seed: session.seed,
        };
        let simulation = sim::simulate(&program, &options, session)?;
        report.row("state", if simulation.method == Method::Dense { "dense" } else { "sparse" });
        match &simulation.distribution {
            Distribution::Counts(counts) => {
                report.row("shots", grouped(self.shots.into()));
                report.outcomes(counts, |count| grouped(count.into()));
            }
            Distribution::Probabilities(all) => report.outcomes(all, |probability| {
                if probability < 1e-4 {
                    format!("{probability:.2e}")
                } else {
                    format!("{probability:.6}")
                }
            }),
        }
        Output::new(report, &Simulated { simulation, placement })
    }
}

impl Report {
    /// The likeliest outcomes first.
    fn outcomes<T: Copy + PartialOrd>(
        &mut self,
        outcomes: &std::collections::BTreeMap<String, T>,
        show: impl Fn(T) -> String,
    ) {
        let mut ranked: Vec<_> = outcomes.iter().collect();
        ranked.sort_by(|a, b| b.1.partial_cmp(a.1).unwrap_or(std::cmp::Ordering::Equal));
        self.row("outcomes", grouped(ranked.len() as u128)).line("");
        for (bits, &value) in ranked.iter().take(OUTCOMES_SHOWN) {
            self.row(bits, show(value));
        }
        if ranked.len() > OUTCOMES_SHOWN {
            let rest = grouped((ranked.len() - OUTCOMES_SHOWN) as u128);
            self.line(format!("and {rest} more, which --json lists"));
        }
    }
}
