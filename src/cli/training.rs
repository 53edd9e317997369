//! The `train` command.

use std::path::PathBuf;

use qgibbs_learn::game::Solver;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;

use super::game_args::{EngineArgs, decimal};
use super::hardware::{JobArgs, waiting};
use super::output::{PageArgs, Report, grouped};
use super::table_args::TableArgs;
use super::{Output, Session};
use crate::cli::spelling::named;
use crate::jobs::engine::{self, EngineRequest};
use crate::jobs::hardware::{self, RunStatus};
use crate::jobs::train::{
    ClassWeight, Lambda, LambdaSearch, PathPoint, Selected, Summary, TrainRequest,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Train a Sparse SVM on Gibbs samples from circuits, and count their gates
    #[command(
        after_help = "Example:\n  qgibbs train fixtures/breast_cancer.csv --target diagnosis --model model.json"
    )]
    Train(Box<Train>),
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Train(command) => command.run(session),
        }
    }
}

fn lambda(text: &str) -> Result<Lambda, &'static str> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Lambda::Search(LambdaSearch::default()));
    }
    text.parse().map(Lambda::Fixed).map_err(|_| "expected a number or 'auto'")
}

/// The flags that state the problem and how far to solve it.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct ProblemArgs {
    /// The weight of the L1 penalty; more gives fewer features, and `auto` chooses by cross-validation
    /// [default: 0.08 of each class's largest score]
    #[arg(long, value_name = "L", value_parser = lambda, allow_negative_numbers = true)]
    lambda: Option<Lambda>,
    /// How much each class counts: `balanced`, or weights by label, such as yes=3,no=1
    #[arg(long, value_name = "balanced|LABEL=W,..", allow_hyphen_values = true)]
    class_weight: Option<ClassWeight>,
    /// Stop once the objective is certified to be this close to the optimum [default: 0.001 for
    /// `corrective`, else 0.05; with the default λ, less for a rare class]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// How the linear program is solved
    #[arg(long, default_value_t, value_parser = named::<Solver>())]
    solver: Solver,
    /// Stop after this many iterations for each class, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<u64>,
    /// The paper solver's R, a bound on Σξ + max|X|·‖β‖₁ [default: found by doubling]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// Leave out the constant feature
    #[arg(long)]
    no_intercept: bool,
    /// Use the features in their own units
    #[arg(long)]
    no_standardize: bool,
    /// End with an exact solve on the features that the game sampled; it takes no gates
    #[arg(long)]
    polish: bool,
    /// Hold out this share of the rows; `train` reports the accuracy on them
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    test_size: Option<f64>,
    /// Use only the K features that MIQUBO selects; `train` compares with an emulated run on all
    #[arg(long, value_name = "K")]
    select: Option<usize>,
}

impl ProblemArgs {
    pub(super) fn request(self, engine: EngineRequest) -> TrainRequest {
        TrainRequest {
            lambda: self.lambda.unwrap_or_default(),
            class_weight: self.class_weight.unwrap_or_default(),
            epsilon: self.epsilon,
            solver: self.solver,
            max_iterations: self.max_iterations,
            radius: self.radius,
            no_intercept: self.no_intercept,
            no_standardize: self.no_standardize,
            polish: self.polish,
            test_size: self.test_size,
            select: self.select,
            engine,
            ..TrainRequest::default()
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Train {
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    /// The column that says how often each row counts
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Calibrate the model, so that `predict` also gives each class's probability
    #[arg(long)]
    probability: bool,
    /// Save the model for `predict`
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    jobs: JobArgs,
}

impl Train {
    fn run(self, session: &Session) -> Result<Output> {
        let devices = self.engine.export.device.files();
        let request = self.problem.request(self.engine.request(session));
        let (probability, jobs) = (self.probability, self.jobs.options());
        let options = TrainRequest { probability, jobs, ..request }.resolve()?;
        let inputs = self.table.files().chain(&devices);
        files::check_outputs(&[&self.model, &self.page.report], inputs)?;
        files::check_not_a_table(&[&self.model, &self.page.report])?;
        let manifest =
            options.engine.emit.as_ref().map(|folder| folder.join(engine::emit::MANIFEST));
        ensure!(
            manifest.is_none() || manifest != self.model && manifest != self.page.report,
            "--emit-circuits writes its own manifest there; give the other output another name"
        );
        let is_dense = options.solver != Solver::Exact;
        let (weight, run) = (self.weight.as_deref(), options.jobs.run.as_deref());
        let data = self.table.load_weighted(weight, is_dense, run, session)?;
        session.catch_interrupts();
        let finished = match hardware::train(&data, &options, session)? {
            RunStatus::Done(finished) => finished,
            RunStatus::Waiting(run) => return waiting(&run, session),
        };
        let trained = &finished.trained;
        session.warn_all(&trained.warnings);
        if let Some(path) = self.model.filter(|path| session.may_replace(path)) {
            trained.model.save(&path)?;
        }
        let mut report = report(&trained.summary);
        report.jobs(finished.backend.as_ref());
        self.page.write(&report, |text| {
            let (table, warnings) = (&self.table.data, session.warnings());
            crate::cli::pages::training(&trained.summary, table, session.seed, &warnings, text)
        })?;
        Ok(Output::new(report, &finished.report())?.unfinished(trained.ending.is_unforeseen()))
    }
}

fn report(summary: &Summary) -> Report {
    let mut report = Report::default();
    report.line(format!("Sparse SVM on {} rows and {} features", summary.rows, summary.features));
    report.solver(summary.solver, summary.converged, summary.iterations);
    let mean = if summary.fits.len() > 1 { " (mean over the classes)" } else { "" };
    let is_shared = summary.fits.iter().all(|fit| fit.lambda == summary.lambda);
    report
        .row("λ", if is_shared { summary.lambda.to_string() } else { "one for each class".into() });
    report.row("objective", format!("{:.6}{mean}", summary.objective));
    report.row("lower bound", format!("{:.6}", summary.lower_bound));
    report.row("certified gap", format!("{:.6}", summary.gap));
    report.row("training accuracy", format!("{:.2}%", 100.0 * summary.train_accuracy));
    if let Some(accuracy) = summary.test_accuracy {
        report.row("test accuracy", format!("{:.2}%", 100.0 * accuracy));
    }
    report.class_metrics(&summary.metrics);
    for fit in &summary.fits {
        let lambda = if is_shared { String::new() } else { format!(" at λ = {}", fit.lambda) };
        let rest = if summary.fits.len() == 1 { &summary.classes[0] } else { "the rest" };
        report.line("").line(format!(
            "Features for {} against {rest}{lambda}: {}, weights in their own units",
            fit.class,
            fit.weights.len()
        ));
        let weights = fit.weights.iter().map(|weight| (weight.name.as_str(), weight.in_own_units));
        for (name, weight) in weights.chain([("(intercept)", fit.intercept)]) {
            let sign = if weight < 0.0 { "" } else { "+" };
            report.row(name.escape_debug(), format!("{sign}{}", decimal(weight)));
        }
        if let Some(course) = &fit.bisection {
            report.line("").line(format!("Bisection for {}", fit.class)).course(course);
        }
    }
    if let Some(points) = &summary.path {
        path(&mut report, points, summary.lambda);
    }
    if let Some(selected) = &summary.selection {
        selection(&mut report, selected);
    }
    let classical = &summary.classical;
    match summary.bill.bill() {
        Some(bill) => report.gate_count(bill, &classical.work, classical.exact_operations),
        None => report.classical_work(&classical.work),
    };
    report
}

fn path(report: &mut Report, points: &[PathPoint], chosen: f64) {
    report
        .line("")
        .line(format!("λ = {chosen}, by cross-validation with the exact solver and no circuit"));
    report.row("λ", "held-out accuracy   features");
    for point in points {
        let (accuracy, error) = (100.0 * point.accuracy, 100.0 * point.standard_error);
        let mark = if point.lambda == chosen { "  chosen" } else { "" };
        report.row(
            point.lambda,
            format!("{accuracy:6.2}% ± {error:5.2}     {:8.1}{mark}", point.features),
        );
    }
    report.line(
        "The best of these is optimistic, having been picked; --test-size gives a fair figure.",
    );
}

fn selection(report: &mut Report, selected: &Selected) {
    let names = selected.selection.features.iter().map(|name| name.escape_debug().to_string());
    report.line("").line("Selected by MIQUBO on the training rows");
    report.row("features", names.collect::<Vec<_>>().join(", "));
    if let Some(score) = selected.selection.score {
        report.row("score", format!("{score:.4} bits"));
    }
    let Some(all) = &selected.all_features else { return };
    let state = if all.converged { "" } else { ", NOT converged" };
    report.line("").line(format!("An emulated run on all {} features{state}", all.features));
    report.row("objective", format!("{} at λ = {}", decimal(all.objective), decimal(all.lambda)));
    for (rows, accuracy) in [("training", Some(all.train_accuracy)), ("test", all.test_accuracy)] {
        if let Some(accuracy) = accuracy {
            report.row(format!("{rows} accuracy"), format!("{:.2}%", 100.0 * accuracy));
        }
    }
    report.row("two-qubit gates", grouped(all.two_qubit_gates));
    let label =
        if all.two_qubit_gates_saved < 0 { "added by selecting" } else { "saved by selecting" };
    report.row(label, grouped(all.two_qubit_gates_saved.unsigned_abs()));
}
