//! The `compile` and `maximum` commands.

use std::path::{Path, PathBuf};

use qgibbs_anneal::bqm::Bqm;
use qgibbs_circuit::qasm;
use qgibbs_compile::export::{Pipeline, Proof};
use qgibbs_compile::opt::Objective;
use qgibbs_compile::pipeline::PassReport;
use qgibbs_support::error::Result;
use qgibbs_support::files;
use serde::Serialize;

use super::circuit_args::{CircuitArgs, DeviceArgs, OptimizerArgs};
use super::explaining::PassArgs;
use super::game_args::SamplerArgs;
use super::output::Report;
use super::table_args::TableArgs;
use super::{Output, Session};
use crate::cli::spelling::named;
use crate::jobs::compile::{
    self, BuildOptions, Compiled, GroverSpec, Qaoa, QaoaOptions, Spec, ValuesSpec,
};
use crate::jobs::request::{CircuitRequest, Given};
use crate::quantum::blocks::lookup::Method;
use crate::quantum::gibbs::Settings;

#[derive(clap::Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a run parses one command")]
pub(super) enum Command {
    /// Build one circuit from a spec, and write it as OpenQASM
    #[command(
        subcommand,
        after_help = "Example:\n  qgibbs compile gibbs circuits/gibbs.json -o gibbs.qasm"
    )]
    Compile(Circuit),
    /// Find the greatest of some values by Dürr–Høyer search on simulated circuits, and count their gates
    #[command(after_help = "Example:\n  qgibbs maximum circuits/maximum.json")]
    Maximum {
        /// JSON: {"values": [..]}
        spec: PathBuf,
        #[command(flatten)]
        width: WidthArgs,
        #[command(flatten)]
        device: DeviceArgs,
        /// Allow uncomputation by mid-circuit measurement, which takes fewer gates
        #[arg(long)]
        dynamic: bool,
        /// What to lower [default: success with a device, or else gates]
        #[arg(long, value_parser = named::<Objective>())]
        objective: Option<Objective>,
    },
}

#[derive(clap::Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a run parses one command")]
pub(super) enum Circuit {
    /// A QRAM lookup, which XORs values[address] into a data register
    #[command(
        after_help = "Example:\n  qgibbs compile lookup circuits/lookup.json --max-qubits 20 -o lookup.qasm"
    )]
    Lookup {
        /// JSON: {"bits": b, "values": [..]}, with "signed": true for two's complement
        spec: PathBuf,
        /// How the lookup is built
        #[arg(long, default_value_t, value_parser = named::<Method>())]
        method: Method,
        /// Load only where qubit 0 is 1; the address then starts at qubit 1
        #[arg(long)]
        controlled: bool,
        #[command(flatten)]
        width: WidthArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// A Gibbs sampler, which measures `index` and `accept`
    #[command(
        after_help = "Example:\n  qgibbs compile gibbs circuits/gibbs.json --format qasm2 -o gibbs.qasm"
    )]
    Gibbs {
        /// JSON: {"matrix": N rows of K numbers, "weights": K numbers, "step": number}
        spec: PathBuf,
        #[command(flatten)]
        sampler: SamplerArgs,
        /// Measure nothing, and leave the state Σ√pᵢ|i⟩, then one qubit at 1, and the rest at 0
        #[arg(long)]
        coherent: bool,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// A Grover search, which measures `index`
    #[command(after_help = "Example:\n  qgibbs compile grover circuits/grover.json -o grover.qasm")]
    Grover {
        /// JSON: {"size": N, "marked": [..]}, {"size": N, "oracle": "FILE.qasm"} or {"values": [..], "at_least": t}
        spec: PathBuf,
        /// Grover iterations [default: those of the first peak of success]
        #[arg(long, value_name = "N")]
        iterations: Option<u64>,
        #[command(flatten)]
        width: WidthArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// QAOA for a binary quadratic model, which measures variable i into bit i of `sample`
    #[command(
        after_help = "Example:\n  qgibbs compile qaoa features.json -k 4 --layers 3 -o qaoa.qasm"
    )]
    Qaoa {
        /// A model as `select -o` or dimod writes it
        bqm: PathBuf,
        /// Pairs of a cost layer and a mixer
        #[arg(long, default_value_t = 1, value_name = "N")]
        layers: usize,
        /// Keep exactly K variables set, by a Dicke start and an XY mixer
        #[arg(short)]
        k: Option<usize>,
        /// Leave the angles as the inputs beta_1, …, gamma_1, …, to be bound later
        #[arg(long)]
        open_angles: bool,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// A Grover search of a table for a feature that tells its two classes apart
    #[command(
        after_help = "Example:\n  qgibbs compile search circuits/search.csv --target y -o search.qasm"
    )]
    Search {
        #[command(flatten)]
        table: TableArgs,
        /// Grover iterations [default: those of the first peak of success]
        #[arg(long, value_name = "N")]
        iterations: Option<u64>,
        #[command(flatten)]
        width: WidthArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(clap::Args)]
pub(super) struct WidthArgs {
    /// The most qubits that the circuit may take [default: 512, or the device's]
    #[arg(long, value_name = "N")]
    max_qubits: Option<usize>,
}

impl WidthArgs {
    fn options(&self) -> BuildOptions {
        let settings = Settings { max_qubits: self.max_qubits, ..Settings::default() };
        BuildOptions { settings, ..BuildOptions::default() }
    }
}

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// Write the circuit to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    export: CircuitArgs,
    #[command(flatten)]
    optimizer: OptimizerArgs,
    #[command(flatten)]
    passes: PassArgs,
}

#[derive(Serialize)]
struct Delivered<'a> {
    #[serde(flatten)]
    compiled: &'a Compiled,
    /// With `--approximate`, or if an angle was rounded, how far that can have moved the final state.
    #[serde(skip_serializing_if = "Option::is_none")]
    error_bound: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    passes: Option<&'a [PassReport]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<&'a Proof>,
}

impl OutputArgs {
    fn deliver(
        self,
        session: &Session,
        input: &Path,
        build: impl FnOnce(&Pipeline) -> Result<Compiled>,
    ) -> Result<Output> {
        files::check_outputs(
            &[&self.output, &self.passes.certificate],
            [vec![input.into()], self.export.device.files()].concat(),
        )?;
        let request = self.optimizer.applied(self.export.request(session));
        let pipeline = self.passes.applied(request).pipeline()?;
        let compiled = build(&pipeline)?;
        session.warn_all(&compiled.circuit.warnings);
        self.passes.save(&compiled.circuit, self.output.as_ref(), session)?;
        let error_bound = Some(compiled.circuit.error_bound)
            .filter(|&bound| bound > 0.0 || pipeline.optimize.approximate > 0.0);
        let (mut report, passes) = (report(&compiled), compiled.circuit.passes.as_deref());
        let proof = compiled.circuit.proof.as_ref();
        report.proof(proof).passes(passes);
        Output::new(report, &Delivered { compiled: &compiled, error_bound, passes, proof })
    }
}

/// Runs `job` on the spec at `path`, which its errors then name.
fn with_spec<S: Spec, T>(path: &Path, job: impl FnOnce(S) -> Result<T>) -> Result<T> {
    S::parse(&files::read_text(path)?).and_then(job).map_err(|error| error.within(path.display()))
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Compile(circuit) => circuit.run(session),
            Self::Maximum { spec, width, device, dynamic, objective } => {
                let objective = objective.map(Given::Value);
                let pipeline =
                    CircuitRequest { dynamic, objective, ..device.request(session) }.pipeline()?;
                let found = with_spec(&spec, |ValuesSpec { values }| {
                    compile::maximum(&values, width.max_qubits, &pipeline, session)
                })?;
                let mut report = Report::default();
                report.row("index", found.index).row("value", &found.value).cost(&found.cost);
                Output::new(report, &found)
            }
        }
    }
}

impl Circuit {
    fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Qaoa { bqm, layers, k, open_angles, output } => {
                output.deliver(session, &bqm, |pipeline| {
                    let options = QaoaOptions { layers, ones: k, open_angles };
                    compile::qaoa(&Bqm::read(&bqm, None)?, options, pipeline, session)
                })
            }
            Self::Search { table, iterations, width, output } => {
                let options = BuildOptions { iterations, ..width.options() };
                output.deliver(session, &table.data, |pipeline| {
                    compile::search(&table.load_whole(session)?, &options, pipeline)
                })
            }
            Self::Lookup { spec, method, controlled, width, output } => {
                let options = BuildOptions { method, controlled, ..width.options() };
                output.deliver(session, &spec, |pipeline| {
                    with_spec(&spec, |table| compile::lookup(&table, &options, pipeline))
                })
            }
            Self::Gibbs { spec, sampler, coherent, output } => {
                let options = BuildOptions {
                    settings: sampler.settings(),
                    coherent,
                    ..BuildOptions::default()
                };
                output.deliver(session, &spec, |pipeline| {
                    with_spec(&spec, |scores| compile::gibbs(&scores, &options, pipeline))
                })
            }
            Self::Grover { spec, iterations, width, output } => {
                let (options, written) =
                    (BuildOptions { iterations, ..width.options() }, output.output.clone());
                let read_oracle = |name: &str| {
                    let path = spec.with_file_name("").join(name);
                    files::check_outputs(&[&written], [&path])?;
                    qasm::read(&path)
                };
                output.deliver(session, &spec, |pipeline| {
                    with_spec(&spec, |search: GroverSpec| {
                        compile::grover(&search.marks(read_oracle)?, &options, pipeline)
                    })
                })
            }
        }
    }
}

fn report(compiled: &Compiled) -> Report {
    let mut report = Report::default();
    if let Some(method) = compiled.method {
        report.row("method", method);
    }
    if let Some(sampler) = compiled.sampler {
        report.row("sampler", sampler);
    }
    if let Some(iterations) = compiled.iterations {
        report.row("iterations", iterations);
    }
    if !compiled.schedule.is_empty() {
        report.row(
            "randomized schedule",
            Vec::from_iter(compiled.schedule.iter().map(u64::to_string)).join(" "),
        );
    }
    if let Some(run) = &compiled.schedule_run {
        let found = run.index.map_or("no answer".into(), |index| format!("index {index}"));
        let (circuits, gates) = (run.cost.circuit_runs, run.cost.two_qubit_gates);
        report.row(
            "schedule, simulated",
            format!("{found} after {circuits} of its circuits, with {gates} two-qubit gates"),
        );
    }
    if let Some(success) = compiled.success_probability {
        report.row("success probability", format!("{success:.4} without noise"));
    }
    if let [first, .., last] = &compiled.features[..] {
        let (first, last, count) =
            (first.escape_debug(), last.escape_debug(), compiled.features.len());
        report.row(
            "index",
            format!("the features in order, from 0 for {first} to {} for {last}", count - 1),
        );
    }
    if let Some(Qaoa { outcome, variables, swap_network, parameters }) = &compiled.qaoa {
        for (number, layer) in (1..).zip(&outcome.angles) {
            report.row(
                format!("layer {number}"),
                format!("gamma {:.5}, beta {:.5}", layer.gamma, layer.beta),
            );
        }
        report.row("tuned on", format!("{} of {} variables", outcome.tuned_on, variables.len()));
        if let (Some(energy), Some(found), Some(guessed)) =
            (outcome.energy, outcome.optimum_probability, outcome.guessing_probability)
        {
            report.row("mean energy", format!("{energy:.6} without noise"));
            report.row(
                "chance of the optimum",
                format!("{found:.4}, against {guessed:.4} by guessing"),
            );
        }
        if !parameters.is_empty() {
            report.row("open angles", parameters.join(" "));
        }
        if *swap_network {
            report.row("routing", "swap network");
        }
    }
    if compiled.circuit.error_bound > 0.0 {
        report.row("error bound", format!("{:.2e}", compiled.circuit.error_bound));
    }
    report.cost(&compiled.cost).placement(compiled.placement.as_ref());
    if let Some(note) = compiled.note {
        report.line("").line(format!("Note: {note}."));
    }
    report
}
