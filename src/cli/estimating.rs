//! The `estimate` command.

use std::path::{Path, PathBuf};

use qgibbs_circuit::qasm;
use qgibbs_compile::device::CLIFFORD_T;
use qgibbs_compile::export::Pipeline;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;
use strum::VariantArray;

use super::game_args::EngineArgs;
use super::output::{AFTER_SYNTHESIS, PageArgs, Report, grouped};
use super::spelling::named;
use super::table_args::ColumnArgs;
use super::training::ProblemArgs;
use super::{Output, Session};
use crate::jobs::estimate::{
    self, Basis, CircuitEstimate, Count, Estimate, Hardware, Physical, Request, RunEstimate, Sweep,
    SweepPoint,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Project the gates, qubits and time of a whole run, beside a classical solver's
    #[command(after_help = "Example:\n  qgibbs estimate --rows 1000000 --features 1000000")]
    Estimate(Box<Arguments>),
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A table as for `train`, one circuit in a .qasm file, or a folder from `train --emit-circuits`
    #[arg(required_unless_present = "rows", conflicts_with_all = ["rows", "features"])]
    data: Option<PathBuf>,
    /// In place of a table, its number of rows
    #[arg(long, value_name = "M", requires = "features")]
    rows: Option<usize>,
    /// In place of a table, its number of features
    #[arg(long, value_name = "P", requires = "rows")]
    features: Option<usize>,
    /// Work out every solver with every sampler, and not only the one that is asked for
    #[arg(long)]
    all_plans: bool,
    /// The runs to play for the median and the range [default: 9 where they are quick, or else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: Option<u64>,
    /// What else to vary
    #[arg(long, value_name = "WHAT,..", value_delimiter = ',', value_parser = named::<Sweep>())]
    sweep: Vec<Sweep>,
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
        let Arguments {
            data,
            rows,
            features,
            all_plans,
            seeds,
            sweep,
            problem,
            page,
            engine,
            columns,
            hardware,
        } = *arguments;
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
        let circuits = data.as_ref().filter(|path| is_circuit(path) || path.is_dir());
        ensure!(
            (data.is_some() && circuits.is_none())
                || (options.test_size, options.select) == (None, None),
            "--test-size and --select need a table"
        );
        if let Some(path) = circuits {
            let given = [
                ("report", page.report.is_some()),
                ("all-plans", all_plans),
                ("seeds", seeds.is_some()),
                ("sweep", !sweep.is_empty()),
            ];
            for (flag, is_given) in given {
                ensure!(!is_given, "--{flag} is for a table or its sizes, not for given circuits");
            }
            let estimate = of_circuits(path, &options.engine.export, &hardware, session)?;
            let mut report = Report::default();
            report.cost(&estimate.cost).surface_code(&estimate.physical).assumptions(&hardware);
            return Output::new(report, &estimate);
        }
        let (options, hardware) = (&options, &hardware);
        let request =
            Request { options, hardware, all_plans, seeds, sweeps: &sweep, progress: session };
        let estimate = match data {
            Some(path) => estimate::from_data(&columns.load(&path, session)?, request)?,
            None => estimate::from_sizes(rows.unwrap_or(0), features.unwrap_or(0), request)?,
        };
        session.warn_all(&estimate.warnings);
        let report = report(&estimate);
        page.write(&report, |text| {
            crate::cli::pages::estimate(&estimate, &session.warnings(), text)
        })?;
        Output::new(report, &estimate)
    }
}

/// An emitted run as it is, or one file as `export` compiles it.
fn of_circuits(
    path: &Path,
    export: &Pipeline,
    hardware: &Hardware,
    session: &Session,
) -> Result<CircuitEstimate> {
    let compiles = export.target().is_some() || export.optimize.dynamic;
    if path.is_dir() {
        ensure!(!compiles, "an emitted run is counted as it is; leave out --device and --dynamic");
        return estimate::of_run(path, hardware, session);
    }
    ensure!(export.device.is_none(), "for one circuit on a device, use `count --device`");
    let mut program = qasm::read(path)?;
    if compiles {
        let prepared = export.prepare(&program)?;
        session.warn_all(&prepared.warnings);
        program = prepared.program;
    }
    estimate::of_circuit(&program, hardware)
}

/// A count in full, or to three digits where the others would mean nothing.
fn rounded(Count(count): Count) -> String {
    if count < 1e12 { grouped(count.round() as u128) } else { format!("{count:.2e}") }
}

impl Report {
    fn surface_code(&mut self, physical: &Physical) -> &mut Self {
        let Physical { code_distance, tiles, factories, qubits_per_factory, .. } = *physical;
        self.line("").line("On the surface code (estimate)");
        self.row("magic states", rounded(physical.t_states));
        self.row("physical qubits", rounded(physical.physical_qubits));
        self.row("  tiles", format!("{} of distance {code_distance}", rounded(tiles)));
        self.row(
            "  factories",
            format!("{} of {} qubits", rounded(factories), rounded(qubits_per_factory)),
        );
        self.row("seconds", format!("{:.2e}", physical.seconds))
    }

    fn assumptions(&mut self, hardware: &Hardware) -> &mut Self {
        self.line("").line("Assumptions");
        self.row("--error-rate", hardware.error_rate).row("--threshold", hardware.threshold);
        self.row("--prefactor", hardware.prefactor).row("--round-ns", hardware.round_ns);
        self.row("--error-budget", hardware.error_budget)
            .row("--classical-rate", hardware.classical_rate)
    }

    fn plan(&mut self, plan: &RunEstimate) -> &mut Self {
        let (cost, parts) = (&plan.cost, &plan.cost.t_by_part);
        self.row("chosen", format!("{} with {}, {}", plan.solver, plan.sampler, plan.basis));
        self.row("logical qubits", cost.qubits);
        let rows = [
            ("two-qubit gates", cost.two_qubit_gates),
            ("T gates", cost.t_gates),
            ("  lookups", parts.lookups),
            ("  arithmetic", parts.arithmetic),
            ("  reflections", parts.reflections),
            ("  other", parts.other),
            ("T depth (upper bound)", cost.t_depth),
            ("other rotations", cost.rotations),
        ];
        for (label, count) in rows.into_iter().filter(|(_, count)| count.0 >= 0.5) {
            self.row(label, rounded(count));
        }
        if cost.rotations.0 >= 0.5 {
            self.row(AFTER_SYNTHESIS, rounded(plan.t_gates_after_synthesis));
        }
        self.surface_code(&plan.physical);
        let Some(range) = &plan.range else { return self };
        self.line("")
            .line(format!("The figures above are the median run's. Over {} seeds:", range.seeds));
        let rows = [
            ("two-qubit gates", range.two_qubit_gates),
            ("T gates", range.t_gates),
            ("magic states", range.t_states),
            ("physical qubits", range.physical_qubits),
        ];
        for (label, ends) in rows {
            self.row(label, ends.map(rounded).join(" to "));
        }
        self.row("seconds", format!("{:.2e} to {:.2e}", range.seconds[0], range.seconds[1]))
    }

    /// The first point, and those at each power of ten whose exponent is a multiple of `stride`.
    fn sweep(&mut self, title: &str, axis: Axis, stride: f64, points: &[SweepPoint]) -> &mut Self {
        let is_shown = |(place, point): &(usize, &SweepPoint)| {
            *place == 0 || stride == 1.0 || axis.1(point).log10().round() % stride == 0.0
        };
        let rows = points.iter().enumerate().filter(is_shown).map(|(_, at)| {
            let times = [at.seconds, at.seconds_with_free_qram, at.classical_seconds];
            cells(&[[axis.1(at), at.t_states.0, at.physical_qubits.0], times].concat())
        });
        let header = format!("{}\tmagic states\tqubits\tseconds\tQRAM free\tclassical", axis.0);
        self.line("").line(title).table(&header, rows)
    }
}

type Axis = (&'static str, fn(&SweepPoint) -> f64);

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
    if let Some(device) = estimate.device.as_ref().filter(|&name| name != CLIFFORD_T) {
        report
            .line(format!("Two-qubit gates are those of {device}, projected from routing a part."));
    }
    let header = "solver\tsampler\tbasis\tgap\titerations\tqueries\t2q gates\t2q outside\tmagic states\tseconds\tQRAM free\tclassical";
    let plans = estimate.plans.iter().map(|plan| {
        let figures = [
            plan.iterations.0,
            plan.cost.oracle_queries.0,
            plan.cost.two_qubit_gates.0,
            plan.cost.two_qubit_gates_outside_oracles.0,
            plan.physical.t_states.0,
            plan.total_seconds,
            plan.total_seconds_with_free_qram,
            plan.rival_seconds,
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
    report.line("Seconds are of the whole run, its classical work included.");
    report.line("Only paper has a proved iteration count, and direct has no quantum speed-up.");
    report.line("").plan(&estimate.chosen).assumptions(&estimate.assumptions);
    let title = "The whole run with more features (extrapolated)";
    report.sweep(title, ("features", |at| at.features.0), 3.0, &estimate.sweep);
    if let Some(points) = &estimate.row_sweep {
        report.sweep("With more rows (extrapolated)", ("rows", |at| at.rows.0), 3.0, points);
    }
    if let Some(points) = &estimate.precision_sweep {
        report.sweep("At other gaps", ("gap", |at| at.epsilon), 1.0, points);
    }
    report.line("").line(&estimate.verdict);
    report
}
