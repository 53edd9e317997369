//! Commands: simulate and verify.

use std::path::PathBuf;

use qgibbs_circuit::qasm;
use qgibbs_prove::{self as verify, Certificate, Layout, Verdict};
use qgibbs_simulate::{self as sim, Distribution, Method};
use qgibbs_support::error::Result;

use super::circuit_args::DeviceArgs;
use super::output::{Report, grouped};
use super::{Output, Session};
use crate::cli::spelling::named;
use crate::jobs::simulate::simulate;

/// The report lists this many outcomes, and the JSON all.
const OUTCOMES_SHOWN: usize = 32;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run an OpenQASM circuit and print its counts or probabilities
    #[command(
        after_help = "Example:\n  qgibbs simulate fixtures/simulate/teleport.qasm --shots 1000"
    )]
    Simulate(Simulate),
    /// Check that two OpenQASM circuits are equal up to a global phase
    #[command(
        after_help = "Exits with 1 unless the verdict is `equivalent`.\n\nExample:\n  qgibbs verify \
    fixtures/simulate/toffoli.qasm fixtures/simulate/toffoli_lowered.qasm"
    )]
    Verify(Verify),
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Simulate(command) => command.run(session),
            Self::Verify(command) => command.run(session),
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
    #[arg(long, default_value_t, value_parser = named::<Method>())]
    method: Method,
    /// The most memory that the state may take
    #[arg(long, default_value_t = sim::DEFAULT_MEMORY_GIB, value_name = "GIB")]
    max_memory: f64,
}

impl Simulate {
    fn run(self, session: &Session) -> Result<Output> {
        let program = qasm::read(&self.file)?;
        let options = sim::SimulateOptions {
            shots: (!self.probabilities).then_some(self.shots),
            method: self.method,
            memory_gib: self.max_memory,
            device: None,
            seed: session.seed,
        };
        let device = self.device.load()?;
        let result = simulate(&program, device.as_ref(), &options, session)?;
        session.warn_all(&result.warnings);
        let (mut report, simulation) = (Report::default(), &result.simulation);
        if let Some(device) = &device {
            match &result.placement {
                Some(placement) => _ = report.placement(Some(placement)),
                None => _ = report.row("device", &device.name),
            }
            let source = if device.calibrated { "from its calibration" } else { "nominal" };
            report.row("gate and readout errors", source);
        }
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
        Output::new(report, &result)
    }
}

#[derive(clap::Args)]
pub(super) struct Verify {
    /// An OpenQASM 2 or 3 file
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The circuit to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,
    /// What `optimize A -o B --certificate` saved; it holds the layouts, and nothing of it is trusted
    #[arg(long, value_name = "FILE", conflicts_with_all = ["layout", "initial_layout", "final_layout"])]
    certificate: Option<PathBuf>,
    /// What `optimize A -o B --json` printed, for its layouts or permutation
    #[arg(long, value_name = "FILE", conflicts_with_all = ["initial_layout", "final_layout"])]
    layout: Option<PathBuf>,
    /// The qubit of B on which each qubit of A starts
    #[arg(long, value_name = "Q,..", value_delimiter = ',')]
    initial_layout: Vec<u32>,
    /// The qubit of B on which each qubit of A ends [default: where it starts]
    #[arg(long, value_name = "Q,..", value_delimiter = ',')]
    final_layout: Vec<u32>,
    /// Only the first N qubits take any input; the others are ancillas that start at 0
    #[arg(long, value_name = "N")]
    inputs: Option<u32>,
    /// The distance between two output states above which they differ
    #[arg(long, default_value_t = verify::VerifyOptions::default().tolerance, value_name = "D")]
    tolerance: f64,
    /// Scales the work allowed, which is a few seconds at 1
    #[arg(long, default_value_t = verify::VerifyOptions::default().effort, value_name = "F")]
    effort: f64,
    /// The most memory that the state may take
    #[arg(long, default_value_t = sim::DEFAULT_MEMORY_GIB, value_name = "GIB")]
    max_memory: f64,
}

impl Verify {
    fn run(self, session: &Session) -> Result<Output> {
        let (first, second) = (qasm::read(&self.first)?, qasm::read(&self.second)?);
        let layout = match &self.layout {
            Some(path) => Layout::read(path)?,
            None => Layout { initial: self.initial_layout, r#final: self.final_layout },
        };
        let Self { inputs, tolerance, effort, max_memory: memory_gib, .. } = self;
        let seed = session.seed;
        let options = verify::VerifyOptions { layout, inputs, tolerance, effort, memory_gib, seed };
        let found = match &self.certificate {
            Some(path) => {
                verify::verify_certificate(&first, &second, &Certificate::read(path)?, &options)?
            }
            None => verify::verify(&first, &second, &options)?,
        };
        session.warn_all(&found.warnings);
        let mut report = Report::default();
        report.row("verdict", found.verdict_in_words()).row("method", found.method_in_words());
        if let Some(counterexample) = &found.counterexample {
            report.row("counter-example", counterexample);
        }
        if let Some(Layout { initial, r#final }) = &found.layout {
            let listed = |wires: &[u32]| Vec::from_iter(wires.iter().map(u32::to_string)).join(",");
            report.row("initial layout", listed(initial)).row("final layout", listed(r#final));
        }
        for note in &found.notes {
            report.row("note", note);
        }
        Ok(Output::new(report, &found)?.checked(found.verdict == Verdict::Equivalent))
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
        for &(bits, &value) in ranked.iter().take(OUTCOMES_SHOWN) {
            self.row(bits, show(value));
        }
        if ranked.len() > OUTCOMES_SHOWN {
            let rest = grouped((ranked.len() - OUTCOMES_SHOWN) as u128);
            self.line(format!("and {rest} more, which --json lists"));
        }
    }
}
