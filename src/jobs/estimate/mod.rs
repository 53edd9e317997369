//! What a whole training run would cost, and whether it would beat a classical computer.

mod circuits;
mod load;
mod model;
mod planner;
mod probe;
mod surface;
mod sweep;

pub(crate) use circuits::{CircuitEstimate, of_circuit, of_run, t_after_synthesis};
use load::Load;
pub(crate) use load::{Count, ProjectedCost};
use model::QuerySize;
use planner::{Planner, Plans};
use qgibbs_learn::game::lp::Norms;
use qgibbs_learn::game::{FAILURE, Solver, saddle};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;
use serde::Serialize;
pub(crate) use surface::{Hardware, Physical};
use sweep::{BreakEven, Growth, Race, TableSize};
pub(crate) use sweep::{Sweep, SweepPoint};

use crate::jobs::train;
use crate::quantum::gibbs::Sampler;

const LARGEST_SIZE: usize = 1_000_000_000_000;
/// The largest standardized entry that is assumed where there is no table.
const ASSUMED_LARGEST: f64 = 4.0;
/// Likewise λ, unless it is given. The default comes near this where the classes are well apart.
const ASSUMED_LAMBDA: f64 = 0.05;

/// The other gaps of a sweep over precision, as multiples of the run's own.
const GAP_FACTORS: [f64; 3] = [10.0, 0.1, 0.01];

/// Where a plan's figures come from.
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

/// The cost of one solver and sampler.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunEstimate {
    pub(crate) solver: Solver,
    pub(crate) sampler: Sampler,
    pub(crate) basis: Basis,
    /// The gap that the run certifies.
    pub(crate) epsilon: f64,
    pub(crate) iterations: Count,
    pub(crate) cost: ProjectedCost,
    pub(crate) t_gates_after_synthesis: Count,
    /// The circuits alone, with QRAM paid for in gates.
    #[serde(flatten)]
    pub(crate) physical: Physical,
    pub(crate) seconds_with_free_qram: f64,
    /// The circuits and the classical work that they still need.
    pub(crate) total_seconds: f64,
    pub(crate) total_seconds_with_free_qram: f64,
    /// `None` unless several seeds were played.
    pub(crate) range: Option<Range>,
    /// The same game with every sample drawn classically.
    pub(crate) classical_operations: Count,
    pub(crate) classical_seconds: f64,
    /// The quicker of that and a classical `corrective` run, if that certifies as small a gap.
    pub(crate) rival_seconds: f64,
    #[serde(skip)]
    rival: Schedule,
    #[serde(skip)]
    schedule: Schedule,
    #[serde(skip)]
    load: Load,
}

/// The least and the most of the runs with several seeds.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Range {
    pub(crate) seeds: usize,
    pub(crate) two_qubit_gates: [Count; 2],
    pub(crate) t_gates: [Count; 2],
    pub(crate) t_states: [Count; 2],
    pub(crate) physical_qubits: [Count; 2],
    pub(crate) seconds: [f64; 2],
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row_sweep: Option<Vec<SweepPoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) precision_sweep: Option<Vec<SweepPoint>>,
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

    /// Those beside the circuits. The direct sampler works out every score before it loads them.
    fn beside(&self, sampler: Sampler) -> f64 {
        if sampler == Sampler::Direct { self.classical() } else { self.retained }
    }
}

/// What is asked beside the table.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) options: &'a train::TrainOptions,
    pub(crate) hardware: &'a Hardware,
    /// Whether to work out every solver and sampler, and not only those of `options`.
    pub(crate) all_plans: bool,
    /// The runs to play; by default nine where they are quick, and else one.
    pub(crate) seeds: Option<u64>,
    pub(crate) sweeps: &'a [Sweep],
    pub(crate) progress: &'a dyn Progress,
}

pub(crate) fn from_data(data: &Dataset, request: Request) -> Result<Estimate> {
    request.check()?;
    let training = train::Training::new(data, request.options, request.progress)?;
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
    let size = [data.rows(), data.feature_names().len()];
    let mut estimate = request.estimate(size, training.problems()[0].lambda, |planner| {
        planner.add_short_run(Solver::Saddle, &training);
        planner.add_short_run(Solver::Paper, &training);
        planner.add_guaranteed(size, game_norms, games)?;
        planner.add_corrective(training.problems(), None)
    })?;
    estimate.norms = Some(norms);
    estimate.warnings.extend(training.warnings());
    Ok(estimate)
}

/// Builds no table. R and r are Lemma 7's bounds, so this stands for the paper's subgaussian family.
pub(crate) fn from_sizes(rows: usize, features: usize, request: Request) -> Result<Estimate> {
    request.check()?;
    for (flag, size) in [(parameter("rows"), rows), (parameter("features"), features)] {
        ensure!(
            (2..=LARGEST_SIZE).contains(&size),
            message!(flag, " must be from 2 to 10^12, not {size}")
        );
    }
    let lambda = request.options.lambda.fixed().unwrap_or(ASSUMED_LAMBDA);
    let norms = Norms::lemma_bounds(rows as f64, features as f64, lambda, FAILURE);
    let size = TableSize { rows: rows as f64, features: features as f64 };
    let (small, problem) = model::random_problem(size, request.options.intercept, lambda)?;
    let growth = Growth::between(Solver::Corrective, small, size);
    request.estimate([rows, features], lambda, |planner| {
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
            &[QuerySize {
                rows: features + 2,
                mirrored: true,
                columns: rows,
                bits: 8,
                moves,
                beta,
            }],
        );
        planner.add_guaranteed([rows, features], norms, 1)?;
        planner.add_corrective(std::slice::from_ref(&problem), Some(&growth))
    })
}

impl Request<'_> {
    fn check(&self) -> Result<()> {
        self.hardware.check()?;
        ensure!(
            self.options.solver != Solver::Exact,
            message!(
                setting("solver", "exact"),
                " runs no circuit, so there is nothing to estimate"
            )
        );
        ensure!(
            !self.options.engine.engine.runs_jobs(),
            message!(
                "estimate does not size circuits to a device; `train ",
                setting("engine", "noisy"),
                "` counts such a run"
            )
        );
        Ok(())
    }

    /// Sets the plans that `add_plans` makes against their classical rival.
    fn estimate(
        self,
        [rows, features]: [usize; 2],
        lambda: f64,
        add_plans: impl Fn(&mut Planner) -> Result<()>,
    ) -> Result<Estimate> {
        let size = TableSize { rows: rows as f64, features: features as f64 };
        let plan = |request: Request| {
            let mut planner = Planner::new(request);
            add_plans(&mut planner).and_then(|()| planner.finish())
        };
        let Plans { chosen, plans, mut warnings } = plan(self)?;
        let race = Race { quantum: &chosen, size, hardware: self.hardware };
        let sweep = race.over_features();
        let break_even = race.break_even(&sweep);
        let here = *sweep.first().ok_or_else(|| crate::Error::internal("the sweep is empty"))?;
        let finer = self.sweeps.contains(&Sweep::Precision).then(|| {
            let options = GAP_FACTORS.map(|factor| {
                // Printing drops the last bits that the product has gained.
                let epsilon = format!("{:.6e}", chosen.epsilon * factor).parse().ok();
                train::TrainOptions { epsilon, ..self.options.clone() }
            });
            let mut points = vec![here];
            for options in options.iter().filter(|options| options.epsilon < Some(1.0)) {
                match plan(Request { options, all_plans: false, ..self }) {
                    Ok(other) => points.extend(Race { quantum: &other.chosen, ..race }.at(size)),
                    Err(error) => warnings.push(message!("a gap is left out: ", error.message())),
                }
            }
            points.sort_by(|a, b| b.epsilon.total_cmp(&a.epsilon));
            points
        });
        Ok(Estimate {
            verdict: format!(
                "{} {}",
                here.verdict(chosen.sampler),
                break_even.describe(features, &sweep)
            ),
            row_sweep: self.sweeps.contains(&Sweep::Rows).then(|| race.over_rows()),
            precision_sweep: finer,
            chosen,
            rows,
            features,
            norms: None,
            lemma_7_bounds: Norms::lemma_bounds(size.rows, size.features, lambda, FAILURE),
            plans,
            sweep,
            break_even,
            assumptions: *self.hardware,
            device: self.options.engine.export.target().map(Into::into),
            warnings,
        })
    }
}
