//! The flags of commands that play a game on circuits, and the rows that report its cost.

use std::path::PathBuf;

use qgibbs_learn::game::bisection::BisectionRecord;
use qgibbs_learn::game::{ClassicalWork, FAILURE, Guarantee, Solver};

use super::Session;
use super::circuit_args::CircuitArgs;
use super::output::{Report, grouped};
use crate::cli::spelling::named;
use crate::jobs::engine::{Bill, Engine, EngineRequest};
use crate::quantum::gibbs::{Sampler, Settings};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct SamplerArgs {
    /// How a circuit draws a Gibbs sample
    #[arg(long, default_value_t, value_parser = named::<Sampler>())]
    sampler: Sampler,
    /// The total variation allowed between an accepted sample and the Gibbs distribution
    #[arg(long, default_value_t = Settings::default().tolerance, value_name = "T", allow_negative_numbers = true)]
    tolerance: f64,
    /// The most qubits that a circuit may take [default: 512, or the device's]
    #[arg(long, value_name = "N")]
    max_qubits: Option<usize>,
    /// Leave the circuits as they are built, to see what the optimizer saves
    #[arg(long)]
    no_optimize: bool,
}

impl SamplerArgs {
    pub(super) fn settings(&self) -> Settings {
        let Self { sampler, tolerance, max_qubits, no_optimize } = *self;
        Settings { sampler, tolerance, max_qubits, optimize: !no_optimize, ..Settings::default() }
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct EngineArgs {
    /// What runs the circuits
    #[arg(long, default_value_t, value_parser = named::<Engine>())]
    engine: Engine,
    #[command(flatten)]
    sampler: SamplerArgs,
    /// Write every circuit of the run to this folder, with manifest.json
    #[arg(long, value_name = "DIR")]
    emit_circuits: Option<PathBuf>,
    #[command(flatten)]
    pub(super) export: CircuitArgs,
}

impl EngineArgs {
    pub(super) fn request(self, session: &Session) -> EngineRequest {
        EngineRequest {
            engine: self.engine,
            circuits: self.sampler.settings(),
            target: self.export.request(session),
            emit: self.emit_circuits,
        }
    }
}

/// A number with six decimals, or in scientific notation where those would not show it.
pub(super) fn decimal(number: f64) -> String {
    let plain = number == 0.0 || (1e-3..1e6).contains(&number.abs());
    if plain { format!("{number:.6}") } else { format!("{number:.4e}") }
}

impl Report {
    pub(super) fn solver(&mut self, solver: Solver, converged: bool, iterations: u64) -> &mut Self {
        if solver == Solver::Exact && converged {
            return self.row("solver", "exact");
        }
        let state = if converged { "converged" } else { "NOT converged" };
        let iterations = grouped(iterations.into());
        self.row("solver", format!("{}, {state} after {iterations} iterations", solver))
    }

    pub(super) fn course(&mut self, course: &BisectionRecord) -> &mut Self {
        let longest = grouped(course.longest_game.into());
        self.row("games", format!("{}, the longest of {longest} iterations", course.games));
        self.row(
            "R and r",
            format!("{} and {}", decimal(course.radius), decimal(course.dual_radius)),
        );
        match &course.guarantee {
            Some(guarantee) => self.guarantee(guarantee, course.iterations),
            None => self.row("guaranteed iterations", "past 2^127"),
        }
    }

    /// The iterations that the theorems ask for, against those that were `played`.
    pub(super) fn guarantee(&mut self, guarantee: &Guarantee, played: u64) -> &mut Self {
        let (steps, each) = (guarantee.steps, grouped(guarantee.iterations_per_step));
        self.row("guaranteed iterations", format!("{steps} × {each} (a bound, at δ = {FAILURE})"));
        self.row("share of them played", decimal(played as f64 / guarantee.iterations as f64))
    }

    /// A run's gates with QRAM paid for and with QRAM free, and the classical work beside them.
    /// `exact` is the work of the `exact` solver on the same problem, where that is known.
    pub(super) fn gate_count(
        &mut self,
        bill: &Bill,
        classical: &ClassicalWork,
        exact: Option<u128>,
    ) -> &mut Self {
        let source = match bill.engine {
            Engine::Gates => "every sample from a simulated circuit",
            Engine::Noisy => "every shot simulated with the errors of the device",
            Engine::External => "every shot from counts that were handed in",
            Engine::Auto | Engine::Emulated => {
                "circuits counted, outcomes drawn from their exact distributions"
            }
        };
        self.line("").line("Gate count");
        self.row("engine", format!("{} ({source})", bill.engine));
        self.row("sampler", bill.sampler);
        if let Some(device) = &bill.device {
            self.row("device", device);
        }
        self.row("Gibbs samples", grouped(bill.gibbs_samples.into())).cost(&bill.cost);
        if bill.cost_is_projected {
            self.line("Two-qubit gates are projected from the longest circuit, not counted.");
        }
        let (queries, rest) = (bill.cost.oracle_queries, bill.cost.two_qubit_gates_outside_oracles);
        self.row(
            "if QRAM were free",
            format!("{} queries and {} two-qubit gates", grouped(queries), grouped(rest)),
        );
        self.classical_work(classical);
        let replaced = grouped(classical.replaced_operations);
        self.row("in place of the circuits", format!("{replaced} would draw the same samples"));
        if let Some(exact) = exact {
            self.row("--solver exact", format!("{} solve the whole problem", grouped(exact)));
        }
        self.caveat(bill.sampler)
    }

    pub(super) fn classical_work(&mut self, work: &ClassicalWork) -> &mut Self {
        self.line("").line("Classical work, in multiply-adds").row("done", grouped(work.done()));
        let parts = [
            ("  simplex pivots", work.simplex_operations),
            ("  pricing and bounds", work.checkpoint_operations - work.simplex_operations),
            ("  sampling rows", work.row_operations),
        ];
        for (label, operations) in parts.into_iter().filter(|(_, operations)| *operations > 0) {
            self.row(label, grouped(operations));
        }
        self
    }

    pub(super) fn caveat(&mut self, sampler: Sampler) -> &mut Self {
        match sampler.caveat() {
            Some(caveat) => self.line("").line(format!("Note: {caveat}.")),
            None => self,
        }
    }
}
