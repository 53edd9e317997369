//! The `estimate` command.

use std::path::PathBuf;

use qgibbs_circuit::qasm;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;
use strum::VariantArray;

use super::game_args::EngineArgs;
use super::output::{PageArgs, Report};
use super::table_args::ColumnArgs;
use super::training::ProblemArgs;
use super::{Output, Session};
use crate::jobs::estimate::{self, Basis, Estimate, Hardware, Physical, RunEstimate};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Project the gates, qubits and time of a whole run, beside a classical solver's
    #[command(after_help = "Example:\n  qgibbs estimate --rows 1000000 --features 1000000")]
    Estimate(Box<Arguments>),
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A table as for `train`, or one circuit in a .qasm file
    #[arg(required_unless_present = "rows", conflicts_with_all = ["rows", "features"])]
    data: Option<PathBuf>,
    /// In place of a table, its number of rows
    #[arg(long, value_name = "M", requires = "features")]
    rows: Option<usize>,
    /// In place of a table, its number of features
    #[arg(long, value_name = "P", requires = "rows")]
    features: Option<usize>,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    hardware: HardwareArgs,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Hardware assumptions")]
struct HardwareArgs {
    /// The error rate of a physical gate, measurement or T state
    #[arg(long, default_value_t = Hardware::default().error_rate, value_name = "P")]
    error_rate: f64,
    /// The error rate at which the code stops helping
    #[arg(long, default_value_t = Hardware::default().threshold, value_name = "P")]
    threshold: f64,
    /// A tile of distance d fails a cycle with chance PREFACTOR·(rate/threshold)^((d+1)/2)
    #[arg(long, default_value_t = Hardware::default().prefactor)]
    prefactor: f64,
    /// Nanoseconds for one round of syndrome measurement; a logical cycle takes d rounds
    #[arg(long, default_value_t = Hardware::default().round_ns, value_name = "NS")]
    round_ns: f64,
    /// The chance of any fault in the whole run, shared by logic, distillation and synthesis
    #[arg(long, default_value_t = Hardware::default().error_budget, value_name = "P")]
    error_budget: f64,
    /// Multiply-adds a second on the classical computer
    #[arg(long, default_value_t = Hardware::default().classical_rate, value_name = "N")]
    classical_rate: f64,
}

impl HardwareArgs {
    fn assumptions(&self) -> Hardware {
        let Self { error_rate, threshold, prefactor, round_ns, error_budget, classical_rate } =
            *self;
        Hardware { error_rate, threshold, prefactor, round_ns, error_budget, classical_rate }
    }
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        let Self::Estimate(arguments) = self;
        let Arguments { data, rows, features, problem, page, engine, columns, hardware } =
            *arguments;
        let hardware = hardware.assumptions();
        let devices = engine.export.device.files();
        let options = problem.request(engine.request(session)).resolve()?;
        ensure!(
            options.engine.emit.is_none(),
            "estimate runs no whole game; use `train --emit-circuits`"
        );
        files::check_outputs(&[&page.report], data.iter().chain(&devices))?;
        files::check_not_a_table(&[&page.report])?;
        let is_circuit = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("qasm"))
        };
        ensure!(
            data.as_ref().is_some_and(|path| !is_circuit(path))
                || (options.test_size, options.select) == (None, None),
            "--test-size and --select need a table"
        );
        let estimate = match data {
            Some(path) if is_circuit(&path) => {
                ensure!(
                    options.engine.export.device.is_none(),
                    "for one circuit on a device, use `count --device`"
                );
                ensure!(page.report.is_none(), "--report charts a training run, not one circuit");
                let estimate = estimate::of_circuit(&qasm::read(&path)?, &hardware)?;
                let mut report = Report::default();
                report.cost(&estimate.cost).surface_code(&estimate.physical, &hardware);
                return Output::new(report, &estimate);
            }
            Some(path) => {
                estimate::from_data(&columns.load(&path, session)?, &options, &hardware, session)?
            }
            None => {
                estimate::from_sizes(rows.unwrap_or(0), features.unwrap_or(0), &options, &hardware)?
            }
        };
        session.warn_all(&estimate.warnings);
        let report = report(&estimate);
        page.write(&report, |text| {
            crate::cli::pages::estimate(&estimate, &session.warnings(), text)
        })?;
        Output::new(report, &estimate)
    }
}

impl Report {
    fn surface_code(&mut self, physical: &Physical, hardware: &Hardware) -> &mut Self {
        let Physical {
            physical_qubits,
            seconds,
            code_distance,
            tiles,
            factories,
            qubits_per_factory,
            ..
        } = physical;
        self.line("").line("On the surface code (estimate)");
        self.row("physical qubits", format!("{:.0}", physical_qubits.0));
        self.row("  tiles", format!("{:.0} of distance {code_distance}", tiles.0));
        self.row(
            "  factories",
            format!("{:.0} of {:.0} qubits", factories.0, qubits_per_factory.0),
        );
        self.row("seconds", format!("{seconds:.2e}"));
        self.line("").line("Assumptions");
        self.row("--error-rate", hardware.error_rate).row("--threshold", hardware.threshold);
        self.row("--prefactor", hardware.prefactor).row("--round-ns", hardware.round_ns);
        self.row("--error-budget", hardware.error_budget)
            .row("--classical-rate", hardware.classical_rate)
    }
}

fn cells(figures: &[f64]) -> String {
    figures.iter().map(|figure| format!("{figure:.1e}")).collect::<Vec<_>>().join("\t")
}

fn report(estimate: &Estimate) -> Report {
    let mut report = Report::default();
    report.line(format!("Sparse SVM on {} rows and {} features", estimate.rows, estimate.features));
    let norms = estimate.norms.map(|norms| ("R, r from the exact LP", norms));
    for (label, norms) in
        norms.into_iter().chain([("R, r bounds of Lemma 7", estimate.lemma_7_bounds)])
    {
        report.row(label, format!("{:.3}, {:.3}", norms.primal, norms.dual));
    }
    report.line("Lemma 7 holds for the paper's subgaussian family only.").line("");
    if let Some(device) = &estimate.device {
        report
            .line(format!("Two-qubit gates are those of {device}, projected from routing a part."));
    }
    let header = "solver\tsampler\tbasis\tgap\titerations\tqueries\t2q gates\t2q outside\tseconds\tQRAM free\tclassical";
    let plans = estimate.plans.iter().map(|plan| {
        let figures = [
            plan.iterations.0,
            plan.cost.oracle_queries.0,
            plan.cost.two_qubit_gates.0,
            plan.cost.two_qubit_gates_outside_oracles.0,
            plan.physical.seconds,
            plan.seconds_with_free_qram,
            plan.classical_seconds,
        ];
        let RunEstimate { solver, sampler, basis, epsilon, .. } = plan;
        format!("{solver}\t{sampler}\t{basis}\t{epsilon:?}\t{}", cells(&figures))
    });
    report.table(header, plans).line("");
    for &basis in Basis::VARIANTS
        .iter()
        .filter(|&&basis| estimate.plans.iter().any(|plan| plan.basis == basis))
    {
        report.line(format!("{}: {}.", basis, basis.meaning()));
    }
    report
        .line("Only paper has a proved iteration count, and direct has no quantum speed-up.")
        .line("");
    let chosen = &estimate.chosen;
    report.row("chosen", format!("{} with {}, {}", chosen.solver, chosen.sampler, chosen.basis));
    report
        .row("logical qubits", chosen.cost.qubits)
        .surface_code(&chosen.physical, &estimate.assumptions);
    let thousandfold = |power: f64| (power / 3.0 - (power / 3.0).round()).abs() < 1e-9;
    let shown = (estimate.sweep.iter().enumerate())
        .filter(|(place, point)| *place == 0 || thousandfold(point.features.0.log10()))
        .map(|(_, at)| {
            cells(&[at.features.0, at.seconds, at.seconds_with_free_qram, at.classical_seconds])
        });
    report.line("").line("Seconds of the whole run with more features (extrapolated)");
    report.table("features\tQRAM paid\tQRAM free\tclassical", shown);
    report.line("").line(&estimate.verdict);
    report
}
