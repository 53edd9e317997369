//! What a whole training run would cost, and whether it would beat a classical computer.

mod circuits;
mod load;
mod model;
mod plan;
mod planner;
mod probe;
mod surface;
mod sweep;

pub(crate) use circuits::{CircuitEstimate, of_circuit, of_run};
pub(crate) use load::Count;
use model::QuerySize;
use plan::Schedule;
pub(crate) use plan::{Basis, RunEstimate};
pub(crate) use planner::Request;
use planner::{Planner, Plans};
use qgibbs_learn::game::lp::Norms;
use qgibbs_learn::game::{FAILURE, Solver, saddle};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;
use serde::Serialize;
pub(crate) use surface::{Hardware, Physical};
use sweep::{BreakEven, Growth, Race, TableSize};
pub(crate) use sweep::{Sweep, SweepPoint};

use crate::jobs::train;

const LARGEST_SIZE: usize = 1_000_000_000_000;
/// The largest standardized entry that is assumed where there is no table.
const ASSUMED_LARGEST: f64 = 4.0;
/// Likewise λ, unless it is given. The default comes near this where the classes are well apart.
const ASSUMED_LAMBDA: f64 = 0.05;

/// The other gaps of a sweep over precision, as multiples of the run's own.
const GAP_FACTORS: [f64; 3] = [10.0, 0.1, 0.01];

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
        let here = *sweep.first().ok_or_else(|| Error::internal("the sweep is empty"))?;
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
