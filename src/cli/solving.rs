//! The `solve` command.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use qgibbs_learn::game::Solver;
use qgibbs_learn::game::lp::{LinearProgram, Sense};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use qgibbs_table::{Matrix, ReadOptions};

use super::game_args::{EngineArgs, decimal};
use super::output::Report;
use super::table_args::LayoutArgs;
use super::{Output, Session};
use crate::cli::spelling::named;
use crate::jobs::solve::{self, GameSummary, ProgramSummary, Run, SolveOptions, Status};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Solve a linear program or a zero-sum game with the paper's algorithm, and count its gates
    #[command(after_help = "Example:\n  qgibbs solve fixtures/paper/diet.mps --epsilon 0.1")]
    Solve(Box<Solve>),
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Solve(command) => command.run(session),
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProblemKind {
    /// A linear program in MPS form
    Lp,
    /// A table of what the row player wins
    Game,
}

impl ProblemKind {
    fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("mps") => Ok(Self::Lp),
            Some("csv" | "tsv" | "txt" | "xlsx" | "xls" | "ods") => Ok(Self::Game),
            _ => Err(Error::input(format!("cannot tell what {} holds", path.display())).with_help(
                "give an LP in MPS form (.mps, or --kind lp) or payoffs (.csv, or --kind game)",
            )),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Solve {
    /// A linear program (.mps), or a payoff matrix (.csv) whose row player maximizes
    file: PathBuf,
    /// What the file holds [default: by its extension]
    #[arg(long, value_enum)]
    kind: Option<ProblemKind>,
    /// Whether the objective, or the row player, minimizes or maximizes [default: the file's; max in a game]
    #[arg(long, ignore_case = true, value_parser = named::<Sense>())]
    sense: Option<Sense>,
    /// Stop once the answer is certified to be this close to the optimum, in its own units
    #[arg(long, default_value_t = SolveOptions::default().epsilon, value_name = "E", allow_negative_numbers = true)]
    epsilon: f64,
    /// `paper` plays games on circuits; `exact` is the simplex method
    #[arg(long, default_value_t = SolveOptions::default().solver, hide_possible_values = true, value_parser = named::<Solver>())]
    solver: Solver,
    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<u64>,
    /// A bound on the L1 norm of an LP's solution [default: found by doubling]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// End with an exact solve on the variables or moves that were sampled
    #[arg(long)]
    polish: bool,
    /// The first column of the payoffs names the rows, even with numbers
    #[arg(long, help_heading = "Table options")]
    row_names: bool,
    /// The first column holds payoffs, even if it looks like an index
    #[arg(long, conflicts_with = "row_names", help_heading = "Table options")]
    no_row_names: bool,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    layout: LayoutArgs,
}

impl Solve {
    fn run(self, session: &Session) -> Result<Output> {
        let Self {
            file,
            kind,
            sense,
            epsilon,
            solver,
            max_iterations,
            radius,
            polish,
            row_names,
            no_row_names,
            engine,
            layout,
        } = self;
        let engine = engine.request(session).resolve(solver, false)?;
        let options = SolveOptions { epsilon, solver, max_iterations, radius, polish, engine };
        options.check()?;
        let mut warnings = Warnings::default();
        let begin = |warnings: Warnings| {
            session.warn_all(warnings);
            if solver != Solver::Exact {
                session.catch_interrupts();
            }
        };
        match kind.map_or_else(|| ProblemKind::of(&file), Ok)? {
            ProblemKind::Lp => {
                let ReadOptions { encoding, sheet, header_row, decimal, .. } = layout.options();
                let table_flags = [
                    ("sheet", sheet.is_some()),
                    ("header_row", header_row.is_some()),
                    ("decimal", decimal.is_some()),
                    ("row_names", row_names),
                    ("no_row_names", no_row_names),
                ];
                for (name, is_given) in table_flags {
                    ensure!(
                        !is_given,
                        message!(parameter(name), " is for a table of payoffs, not an MPS file")
                    );
                }
                let program =
                    LinearProgram::read_mps(&file, encoding.as_deref(), sense, &mut warnings)?;
                begin(warnings);
                let summary = solve::solve_program(&program, &options, session)?;
                session.warn_all(&summary.run.warnings);
                let output = Output::new(program_report(&program, &summary), &summary)?;
                Ok(output.unfinished(summary.run.ending.is_unforeseen()))
            }
            ProblemKind::Game => {
                let row_names = (row_names || no_row_names).then_some(row_names);
                let payoffs = Matrix::read(
                    &file,
                    ReadOptions { row_names, ..layout.options() },
                    &mut warnings,
                )?;
                begin(warnings);
                let sense = sense.unwrap_or(Sense::Max);
                let summary = solve::solve_game_for(sense, payoffs, &options, session)?;
                session.warn_all(&summary.run.warnings);
                let output = Output::new(game_report(&summary, sense), &summary)?;
                Ok(output.unfinished(summary.run.ending.is_unforeseen()))
            }
        }
    }
}

fn program_report(program: &LinearProgram, summary: &ProgramSummary) -> Report {
    let (mut report, run) = (Report::default(), &summary.run);
    report.line(format!(
        "Linear program that {} over {} variables and {} constraints",
        if program.maximize { "maximizes" } else { "minimizes" },
        program.variables.len(),
        program.constraints.len()
    ));
    match summary.status {
        Status::Infeasible => report.row("status", "infeasible: no point meets every constraint"),
        Status::Unbounded => report.row("status", "unbounded: the objective improves without end"),
        _ => report.solver(run.solver, run.converged, run.iterations),
    };
    let numbers = [
        ("objective", summary.objective),
        ("lower bound", summary.lower_bound),
        ("upper bound", summary.upper_bound),
    ];
    for (label, number) in numbers {
        if let Some(number) = number {
            report.row(label, decimal(number));
        }
    }
    if let Some(violation) = summary.max_violation {
        let place =
            summary.most_violated.as_ref().map(|name| format!(" in {}", name.escape_debug()));
        report.row("largest violation", decimal(violation) + &place.unwrap_or_default());
    }
    if let Some(solution) = &summary.solution {
        report.non_zero("Solution", solution);
    }
    if let Some(course) = &summary.bisection {
        report.line("").line("Bisection").course(course);
    }
    report.effort(run);
    report
}

fn game_report(summary: &GameSummary, sense: Sense) -> Report {
    let (mut report, run) = (Report::default(), &summary.run);
    let (rows, columns) = (summary.row_strategy.len(), summary.column_strategy.len());
    report.line(format!("Zero-sum game of {rows} by {columns}; the row player {sense}imizes"));
    report.solver(run.solver, run.converged, run.iterations).row("value", decimal(summary.value));
    report.row("lower bound", decimal(summary.lower_bound));
    report.row("upper bound", decimal(summary.upper_bound));
    if let Some(guarantee) = &summary.guarantee {
        report.guarantee(guarantee, run.iterations);
    }
    report.non_zero("Row strategy", &summary.row_strategy);
    report.non_zero("Column strategy", &summary.column_strategy).effort(run);
    report
}

impl Report {
    fn non_zero(&mut self, title: &str, values: &IndexMap<String, f64>) -> &mut Self {
        self.line("").line(format!("{title}, zeros left out"));
        for (name, &value) in values.iter().filter(|(_, value)| **value != 0.0) {
            self.row(name.escape_debug(), decimal(value));
        }
        self
    }

    fn effort(&mut self, run: &Run) {
        if let Some(bill) = run.bill.bill() {
            self.gate_count(bill, &run.classical, None);
        }
        if !run.classical_help.is_empty() {
            self.line("").line("Classical help, which no count above includes: the simplex method");
        }
        for help in &run.classical_help {
            self.line(format!("  {help}"));
        }
    }
}
