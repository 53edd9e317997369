//! The options of `solve`, and what every answer says of the run behind it.

use indexmap::IndexMap;
use qgibbs_learn::game::{ClassicalWork, Rules, Solver};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter, setting};
use serde::Serialize;

use crate::jobs::ending::Ending;
use crate::jobs::engine::{self, Bill, Billing};

#[derive(Clone, Debug)]
pub(crate) struct SolveOptions {
    /// The certified gap at which a run stops, in the units of the objective or the payoffs.
    pub(crate) epsilon: f64,
    pub(crate) solver: Solver,
    /// For all games together; by default, the solver's own limit.
    pub(crate) max_iterations: Option<u64>,
    /// R for a linear program; by default it is found by doubling.
    pub(crate) radius: Option<f64>,
    /// Ends with an exact solve on the variables or moves that the games sampled.
    pub(crate) polish: bool,
    pub(crate) engine: engine::EngineOptions,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            epsilon: 0.05,
            solver: Solver::Paper,
            max_iterations: None,
            radius: None,
            polish: false,
            engine: engine::EngineOptions::default(),
        }
    }
}

impl SolveOptions {
    /// Fails on a wrong option; it needs no problem, so it can come before reading one.
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            matches!(self.solver, Solver::Paper | Solver::Exact),
            message!(
                setting("solver", self.solver),
                " only trains Sparse SVMs; use ",
                setting("solver", "paper"),
                " or ",
                setting("solver", "exact")
            )
        );
        ensure!(
            self.solver != Solver::Exact || self.max_iterations.is_none(),
            message!(
                setting("solver", "exact"),
                " has no answer until its last pivot; leave out ",
                parameter("max_iterations")
            )
        );
        self.solver.check(self.epsilon, self.max_iterations, self.radius)
    }

    pub(super) fn rules<'a>(&self, progress: &'a dyn Progress) -> Rules<'a> {
        let max_iterations = self.max_iterations.unwrap_or(self.solver.iteration_limit());
        Rules { epsilon: self.epsilon, max_iterations, seed: self.engine.seed, progress }
    }
}

/// What every answer says of the run behind it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Run {
    pub(crate) solver: Solver,
    #[serde(flatten)]
    pub(crate) bill: Billing,
    pub(crate) converged: bool,
    pub(crate) iterations: u64,
    pub(crate) classical: ClassicalWork,
    /// What the simplex method contributed to an answer of the paper's solver.
    pub(crate) classical_help: Vec<&'static str>,
    #[serde(skip)]
    pub(crate) ending: Ending,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
}

impl Run {
    /// A run that has reached its answer, so far with no iteration.
    pub(super) fn new(options: &SolveOptions, bill: Option<Bill>) -> Self {
        Self {
            solver: options.solver,
            warnings: bill.iter().flat_map(|bill| bill.warnings.clone()).collect(),
            bill: Billing::new(bill),
            converged: true,
            ending: Ending::Converged,
            iterations: 0,
            classical: ClassicalWork::default(),
            classical_help: Vec::new(),
        }
    }

    /// Judges the final `gap`. `cause` is why the run ended, unless it ran out of iterations.
    pub(super) fn conclude(&mut self, gap: f64, options: &SolveOptions, cause: Option<Ending>) {
        self.converged = gap <= options.epsilon;
        if self.converged {
            return;
        }
        let is_given = options.max_iterations.is_some();
        self.ending = cause.unwrap_or(Ending::IterationLimit { is_given });
        let advice = match options.polish || options.solver == Solver::Exact {
            true => Message::default(),
            false => message!("; ", parameter("polish"), " finishes it classically"),
        };
        self.warnings.extend(self.ending.warning("answer", gap, options.epsilon, advice));
    }
}

pub(super) fn named<'a>(
    names: impl IntoIterator<Item = &'a String>,
    values: &[f64],
) -> IndexMap<String, f64> {
    names.into_iter().zip(values).map(|(name, value)| (name.clone(), value + 0.0)).collect()
}
