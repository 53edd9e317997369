//! What a whole training run would cost, and whether it would beat a classical computer.

mod load;
mod model;
mod planner;
mod probe;
mod surface;
mod sweep;

use load::Load;
pub(crate) use load::{Count, ProjectedCost};
use model::QuerySize;
use planner::{Planner, Workload};
use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::ir::Program;
use qgibbs_learn::game::lp::Norms;
use qgibbs_learn::game::{FAILURE, Solver, saddle};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::{Progress, Silent};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use qgibbs_table::Dataset;
use serde::Serialize;
pub(crate) use surface::{Hardware, Physical};
pub(crate) use sweep::SweepPoint;
use sweep::{BreakEven, Growth, TableSize};

use crate::jobs::train;
use crate::quantum::gibbs::Sampler;

const LARGEST_SIZE: usize = 1_000_000_000_000;
/// The largest standardized entry that is assumed where there is no table.
const ASSUMED_LARGEST: f64 = 4.0;
/// Likewise λ, unless it is given. The default comes near this where the classes are well apart.
const ASSUMED_LAMBDA: f64 = 0.05;

/// Where a bill's figures come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Basis {
    Projected,
    Extrapolated,
    Guaranteed,
    Modelled,
}

impl Basis {
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Projected => {
                "a run reached the gap, and some or all of its samples went through real circuits"
            }
            Self::Extrapolated => {
                "a short run ended before the gap, and its iterations are scaled by (gap/ε)²"
            }
            Self::Guaranteed => {
                "the iterations of the published theorem, on circuits scaled from small ones"
            }
            Self::Modelled => {
                "a run on a small random table, or ln(2p + 1)/ε² iterations for saddle, scaled up"
            }
        }
    }
}

/// The bill of one solver and sampler.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunEstimate {
    pub(crate) solver: Solver,
    pub(crate) sampler: Sampler,
    pub(crate) basis: Basis,
    /// The gap that the run certifies.
    pub(crate) epsilon: f64,
    pub(crate) iterations: Count,
    pub(crate) cost: ProjectedCost,
    /// With QRAM paid for in gates.
    #[serde(flatten)]
    pub(crate) physical: Physical,
    pub(crate) seconds_with_free_qram: f64,
    /// The same game with every sample drawn classically.
    pub(crate) classical_operations: Count,
    pub(crate) classical_seconds: f64,
    #[serde(skip)]
    schedule: Schedule,
    #[serde(skip)]
    load: Load,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Estimate {
    /// The plan of the solver and sampler that were asked for.
    #[serde(flatten)]
    pub(crate) chosen: RunEstimate,
    pub(crate) rows: usize,
    pub(crate) features: usize,
    /// R and r from the exact LP, for the class with the largest R.
    pub(crate) norms: Option<Norms>,
    pub(crate) lemma_7_bounds: Norms,
    pub(crate) plans: Vec<RunEstimate>,
    /// The chosen plan on tables with these rows and ever more features.
    pub(crate) sweep: Vec<SweepPoint>,
    pub(crate) break_even: BreakEven,
    pub(crate) assumptions: Hardware,
    pub(crate) device: Option<String>,
    pub(crate) verdict: String,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
}

/// A run's course, whatever draws its samples.
#[derive(Clone, Copy, Debug)]
struct Schedule {
    solver: Solver,
    basis: Basis,
    epsilon: f64,
    iterations: f64,
    /// The multiply-adds that circuits stand in for, and those that every run makes.
    replaced: f64,
    retained: f64,
}

impl Schedule {
    /// The multiply-adds of the run with its samples drawn classically.
    fn classical(&self) -> f64 {
        self.replaced + self.retained
    }
}

pub(crate) fn from_data(
    data: &Dataset,
    options: &train::TrainOptions,
    hardware: &Hardware,
    progress: &dyn Progress,
) -> Result<Estimate> {
    let mut planner = Planner::new(options, hardware, progress)?;
    let training = train::Training::new(data, options, progress)?;
    planner.warnings.extend(training.warnings());
    let (data, mut solved) = (training.data(), Vec::new());
    for problem in training.problems() {
        let solution = problem.solve_exact(None)?;
        solved.push((problem.norms(&solution), problem.game_norms(&solution)));
    }
    let games = solved.len();
    let (norms, game_norms) = solved
        .into_iter()
        .max_by(|a, b| a.1.primal.total_cmp(&b.1.primal))
        .expect("there are two classes");
    let (rows, features) = (data.rows(), data.feature_names().len());
    planner.add_short_run(Solver::Saddle, &training)?;
    match planner.add_short_run(Solver::Paper, &training) {
        Err(error) if options.radius.is_none() => {
            planner.warnings.push(message!("no short run of the paper solver: ", error.message()))
        }
        played => played?,
    }
    planner.add_guaranteed([rows, features], game_norms, games)?;
    planner.add_corrective(training.problems(), |workload, _| workload);
    planner.finish([rows, features], training.problems()[0].lambda, Some(norms))
}

/// Builds no table. R and r are Lemma 7's bounds, so this stands for the paper's subgaussian family.
pub(crate) fn from_sizes(
    rows: usize,
    features: usize,
    options: &train::TrainOptions,
    hardware: &Hardware,
) -> Result<Estimate> {
    let mut planner = Planner::new(options, hardware, &Silent)?;
    for (flag, size) in [(parameter("rows"), rows), (parameter("features"), features)] {
        ensure!(
            (2..=LARGEST_SIZE).contains(&size),
            message!(flag, " must be from 2 to 10^12, not {size}")
        );
    }
    let epsilon = planner.epsilon(Solver::Saddle);
    let iterations = ((2.0 * features as f64 + 1.0).ln() / epsilon.powi(2)).ceil();
    let (moves, beta) = (
        iterations / 2.0 * saddle::ROWS_A_SAMPLE as f64,
        saddle::FEATURE_STEP * iterations.sqrt() / 2.0 * ASSUMED_LARGEST,
    );
    let replaced = iterations * ((saddle::ROWS_A_SAMPLE + 2) * features) as f64;
    let (solver, basis) = (Solver::Saddle, Basis::Modelled);
    planner.add_modelled(
        Schedule { solver, basis, epsilon, iterations, replaced, retained: 0.0 },
        &[QuerySize { rows: features + 2, mirrored: true, columns: rows, bits: 8, moves, beta }],
    );
    let lambda = options.lambda.fixed().unwrap_or(ASSUMED_LAMBDA);
    let norms = Norms::lemma_bounds(rows as f64, features as f64, lambda, FAILURE);
    planner.add_guaranteed([rows, features], norms, 1)?;
    let size = TableSize { rows: rows as f64, features: features as f64 };
    let (small, problem) = model::random_problem(size, options.intercept, lambda)?;
    let growth = Growth::between(Solver::Corrective, small, size);
    planner.add_corrective(&[problem], |Workload { schedule, load, typical }, sampler| {
        let schedule = Schedule { basis: Basis::Modelled, ..growth.schedule(schedule) };
        Workload { schedule, load: growth.load(load, sampler), typical }
    });
    planner.finish([rows, features], lambda, None)
}

/// One circuit on the surface code.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CircuitEstimate {
    pub(crate) cost: Cost,
    #[serde(flatten)]
    pub(crate) physical: Physical,
    pub(crate) assumptions: Hardware,
}

pub(crate) fn of_circuit(program: &Program, hardware: &Hardware) -> Result<CircuitEstimate> {
    hardware.check()?;
    program.require_bound()?;
    let (cost, load) = (count(program)?, Load::of(program));
    let mut logical = load.logical(load.inside + load.outside, 0.0);
    logical.rotation_depth = surface::rotation_depth(program).unwrap_or(logical.rotations);
    Ok(CircuitEstimate { cost, physical: hardware.estimate(&logical)?, assumptions: *hardware })
}
