//! The `train` command.

use std::path::PathBuf;

use super::game_args::{EngineArgs, spelled};
use super::output::{Report, grouped};
use super::table_args::TableArgs;
use super::{Output, Session};
use crate::error::Result;
use crate::train::{self, Options, Solver, Summary};
use crate::{engine, files};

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

/// The flags that state the problem and how far to solve it.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct ProblemArgs {
    /// The weight of the L1 penalty; more gives fewer features
    #[arg(long, default_value_t = Options::default().lambda, value_name = "L", allow_negative_numbers = true)]
    lambda: f64,
    /// Stop once the objective is certified to be this close to the optimum
    #[arg(long, default_value_t = Options::default().epsilon, value_name = "E", allow_negative_numbers = true)]
    epsilon: f64,
    /// How the linear program is solved
    #[arg(long, value_enum, default_value_t)]
    solver: Solver,
    /// Stop after this many iterations for each class, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<u64>,
    /// Leave out the constant feature
    #[arg(long)]
    no_intercept: bool,
    /// Use the features in their own units
    #[arg(long)]
    no_standardize: bool,
}

impl ProblemArgs {
    pub(super) fn options(&self, engine: engine::Options) -> Options {
        Options {
            lambda: self.lambda,
            epsilon: self.epsilon,
            solver: self.solver,
            max_iterations: self.max_iterations,
            intercept: !self.no_intercept,
            standardize: !self.no_standardize,
            engine,
            ..Options::default()
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Train {
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    /// End with an exact solve on the features that the game sampled
    #[arg(long)]
    polish: bool,
    /// Hold out this share of the rows, and report the accuracy on them
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    test_size: Option<f64>,
    /// Save the model for `predict`
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Train {
    fn run(self, session: &Session) -> Result<Output> {
        let options = self.problem.options(self.engine.options(session)?);
        let options = Options { polish: self.polish, test_size: self.test_size, ..options };
        options.check()?;
        self.model.as_deref().map(files::check_writable).transpose()?;
        let data = self.table.load(session)?;
        if options.solver != Solver::Exact {
            session.catch_interrupts();
        }
        let trained = train::train(&data, &options, session)?;
        session.warn_all(&trained.warnings);
        session.catch_interrupts();
        self.model.map(|path| trained.model.save(&path)).transpose()?;
        Output::new(report(&trained.summary), &trained.summary)
    }
}

fn report(summary: &Summary) -> Report {
    let mut report = Report::default();
    report.line(format!("Sparse SVM on {} rows and {} features", summary.rows, summary.features));
    let state = if summary.converged { "converged" } else { "NOT converged" };
    let solver = match summary.solver {
        Solver::Exact => "exact".into(),
        solver => format!(
            "{}, {state} after {} iterations",
            spelled(solver),
            grouped(summary.iterations.into())
        ),
    };
    let mean = if summary.fits.len() > 1 { " (mean over the classes)" } else { "" };
    report.row("solver", solver).row("objective", format!("{:.6}{mean}", summary.objective));
    report.row("lower bound", format!("{:.6}", summary.lower_bound));
    report.row("certified gap", format!("{:.6}", summary.gap));
    report.row("training accuracy", format!("{:.2}%", 100.0 * summary.train_accuracy));
    if let Some(accuracy) = summary.test_accuracy {
        report.row("test accuracy", format!("{:.2}%", 100.0 * accuracy));
    }
    for fit in &summary.fits {
        let rest = if summary.fits.len() == 1 { &summary.classes[0] } else { "the rest" };
        report.line("").line(format!(
            "Features for {} against {rest}: {}, weights in their own units",
            fit.class,
            fit.weights.len()
        ));
        let weights = fit.weights.iter().map(|weight| (weight.name.as_str(), weight.in_own_units));
        for (name, weight) in weights.chain([("(intercept)", fit.intercept)]) {
            let plain = weight == 0.0 || (1e-3..1e6).contains(&weight.abs());
            report.row(
                name.escape_debug(),
                if plain { format!("{weight:+.6}") } else { format!("{weight:+.4e}") },
            );
        }
    }
    if let Some(bill) = summary.bill.bill() {
        report.bill(bill, &summary.classical);
    }
    report
}
