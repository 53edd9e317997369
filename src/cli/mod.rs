//! The command line: arguments in, a report or one JSON object out.

mod annealing;
mod call;
mod circuit_args;
mod circuits;
mod compiling;
mod devices;
mod estimating;
mod explaining;
mod game_args;
mod hardware;
mod learning;
mod manual;
mod optimizing;
mod output;
mod pages;
mod session;
mod signals;
mod simulating;
mod solving;
mod spelling;
mod table_args;
mod training;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

pub use call::Call;
use clap::{Parser, Subcommand};
use output::Output;
use qgibbs_support::error::{Error, Result};
use session::Session;

/// Compile Sparse SVM training to quantum circuits, count their gates, and select features on
/// annealers.
#[derive(Parser)]
#[command(name = "qgibbs", version, max_term_width = 100)]
#[command(after_help = "Example:\n  qgibbs train fixtures/breast_cancer.csv --target diagnosis")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object in place of the report
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// Fixes the result, whatever the number of threads
    #[arg(
        long,
        global = true,
        default_value_t = 0,
        value_name = "N",
        help_heading = "Common options"
    )]
    seed: u64,
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a run parses one command")]
enum Command {
    #[command(flatten)]
    Training(training::Command),
    #[command(flatten)]
    Estimating(estimating::Command),
    #[command(flatten)]
    Solving(solving::Command),
    #[command(flatten)]
    Learning(learning::Command),
    #[command(flatten)]
    Compiling(compiling::Command),
    #[command(flatten)]
    Circuits(circuits::Command),
    #[command(flatten)]
    Optimizing(optimizing::Command),
    #[command(flatten)]
    Simulating(simulating::Command),
    #[command(flatten)]
    Devices(devices::Command),
    #[command(flatten)]
    Annealing(annealing::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Training(command) => command.run(session),
            Self::Estimating(command) => command.run(session),
            Self::Solving(command) => command.run(session),
            Self::Manual(command) => command.run(),
            Self::Learning(command) => command.run(session),
            Self::Compiling(command) => command.run(session),
            Self::Circuits(command) => command.run(session),
            Self::Optimizing(command) => command.run(session),
            Self::Simulating(command) => command.run(session),
            Self::Devices(command) => command.run(session),
            Self::Annealing(command) => command.run(session),
        }
    }
}

/// More threads than this are never useful, and starting them all can exhaust the machine.
const MAX_THREADS: usize = 1024;

/// Runs the `qgibbs` program: 0 on success, 1 for bad input or a failed check, 2 for wrong usage,
/// 3 for a run that ended short of its gap at a limit that the user did not set, 130 after Ctrl-C.
pub fn run_command_line(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = Arguments::parse_from(arguments);
    signals::exit_on_interrupt();
    signals::clean_up_on_termination();
    let session = Session::new(arguments.seed);
    let threads = arguments.threads.map_or(0, |threads| threads.get().min(MAX_THREADS));
    let outcome = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()
        .map_err(|cause| Error::limit(format!("cannot start {threads} threads: {cause}")))
        .and_then(|()| arguments.command.run(&session));
    session.clear_progress();
    let code = outcome.and_then(|output| output.print(arguments.json)).unwrap_or_else(|error| {
        output::print_error(&error);
        ExitCode::FAILURE
    });
    if signals::is_interrupted() { signals::INTERRUPTED_CODE.into() } else { code }
}
