//! What a whole training run would cost, and whether it would beat a classical computer.

mod load;
mod model;
mod probe;
mod surface;

use serde::Serialize;

use crate::circuit::count::{Cost, count};
use crate::circuit::ir::Program;
use crate::game::lp::Norms;
use crate::game::{FAILURE, GameSize, Player, Solver, saddle};
use crate::jobs::train;
use crate::quantum::gibbs::{Sampler, Settings};
use crate::support::error::{Result, ensure};
use crate::support::progress::Progress;
use crate::support::warning::Warnings;
use crate::table::Dataset;
use load::Load;
pub(crate) use load::{Count, ProjectedCost};
use model::Sizes;
use probe::Probing;
pub(crate) use surface::{Hardware, Physical};

const SAMPLERS: [Sampler; 3] = [Sampler::Oracle, Sampler::Qsvt, Sampler::Direct];
/// A short run ends after about this many scores have been worked out classically.
const SHORT_RUN_SCORES: f64 = 3e7;
const LARGEST_SIZE: usize = 1_000_000_000_000;
/// The largest standardized entry that is assumed where there is no table.
const ASSUMED_LARGEST: f64 = 4.0;

/// Where a bill's figures come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Basis {
    Projected,
    Extrapolated,
    Guaranteed,
    Modelled,
}

impl Basis {
    pub(crate) const ALL: [Self; 4] =
        [Self::Projected, Self::Extrapolated, Self::Guaranteed, Self::Modelled];

    pub(crate) fn name(self) -> &'static str {
        ["projected", "extrapolated", "guaranteed", "modelled"][self as usize]
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Projected => {
                "a classical run reached the gap, and some of its samples went through real circuits"
            }
            Self::Extrapolated => {
                "a short run ended before the gap, and its iterations are scaled by (gap/ε)²"
            }
            Self::Guaranteed => {
                "the iterations of the published theorem, on circuits scaled from small ones"
            }
            Self::Modelled => {
                "ln(2p + 1)/ε² iterations, a rule of thumb, on circuits scaled from small ones"
            }
        }
    }
}

/// The bill of one solver and sampler.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Plan {
    pub(crate) solver: Solver,
    pub(crate) sampler: Sampler,
    pub(crate) basis: Basis,
    pub(crate) iterations: Count,
    pub(crate) cost: ProjectedCost,
    /// With QRAM paid for in gates.
    #[serde(flatten)]
    pub(crate) physical: Physical,
    pub(crate) seconds_with_free_qram: f64,
    /// The same game with every sample drawn classically.
    pub(crate) classical_operations: Count,
    pub(crate) classical_seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Estimate {
    /// The plan of the solver and sampler that were asked for.
    #[serde(flatten)]
    pub(crate) chosen: Plan,
    pub(crate) rows: usize,
    pub(crate) features: usize,
    /// R and r from the exact LP, for the class with the largest R.
    pub(crate) norms: Option<Norms>,
    pub(crate) lemma_7_bounds: Norms,
    pub(crate) plans: Vec<Plan>,
    pub(crate) assumptions: Hardware,
    pub(crate) device: Option<String>,
    pub(crate) verdict: String,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
}

/// A run that is planned: its iterations, and the multiply-adds of playing it classically.
#[derive(Clone, Copy)]
struct Run {
    solver: Solver,
    basis: Basis,
    iterations: f64,
    classical: f64,
}

struct Planner<'a> {
    options: &'a train::TrainOptions,
    hardware: &'a Hardware,
    settings: Settings,
    plans: Vec<Plan>,
    warnings: Warnings,
    /// Why the chosen solver and sampler have no plan, if they have none.
    failure: Option<crate::Error>,
}

impl<'a> Planner<'a> {
    fn new(options: &'a train::TrainOptions, hardware: &'a Hardware) -> Result<Self> {
        options.check()?;
        hardware.check()?;
        options.engine.circuits.check()?;
        ensure!(
            options.solver != Solver::Exact,
            "⟦solver=exact⟧ runs no circuit, so there is nothing to estimate"
        );
        ensure!(
            !options.engine.export.optimize.dynamic,
            "estimate counts unitary circuits; `train ⟦dynamic⟧` shows what measurement saves"
        );
        let settings = options.engine.settings();
        Ok(Self {
            options,
            hardware,
            settings,
            plans: Vec::new(),
            warnings: Warnings::default(),
            failure: None,
        })
    }

    /// Adds a plan, or a warning that says why there is none.
    fn add(&mut self, run: Run, sampler: Sampler, load: Result<(Load, Option<Program>)>) {
        let plan = load.and_then(|(load, circuit)| {
            let export = &self.options.engine.export;
            let overhead = circuit.map_or(Ok(1.0), |circuit| export.project(&circuit))?;
            Ok(Plan {
                solver: run.solver,
                sampler,
                basis: run.basis,
                iterations: Count(run.iterations),
                cost: load.cost(overhead),
                physical: self.hardware.estimate(&load.logical(false))?,
                seconds_with_free_qram: self.hardware.estimate(&load.logical(true))?.seconds,
                classical_operations: Count(run.classical),
                classical_seconds: run.classical / self.hardware.classical_rate,
            })
        });
        match plan {
            Ok(plan) => self.plans.push(plan),
            Err(error) if (run.solver, sampler) == (self.options.solver, self.settings.sampler) => {
                self.failure = Some(error)
            }
            Err(error) => self.warnings.push(
                format!("no bill for {:?} with {sampler:?}: {}", run.solver, error.template())
                    .to_lowercase(),
            ),
        }
    }

    /// Adds the plans of a run whose every iteration draws one sample for each of `players`.
    fn add_modelled(&mut self, run: Run, players: &[Sizes]) {
        for sampler in SAMPLERS {
            let settings = Settings { sampler, ..self.settings };
            let load = players.iter().try_fold((Load::default(), None), |(sum, _), sizes| {
                let (load, circuit) = sizes.sample(&settings)?;
                Ok((sum + load * run.iterations, Some(circuit)))
            });
            self.add(run, sampler, load);
        }
    }

    /// Adds the theorem's plans for `games` of this size, with the given R in place of the least.
    fn add_guaranteed(
        &mut self,
        [rows, features]: [usize; 2],
        norms: Norms,
        games: usize,
    ) -> Result<()> {
        let train::TrainOptions { intercept, radius, solver, .. } = *self.options;
        let epsilon = self.options.epsilon();
        let norms = Norms { primal: radius.unwrap_or(norms.primal), ..norms };
        let shape = GameSize::of_svm(rows, features + usize::from(intercept), norms, epsilon);
        let guarantee = match shape.guarantee(FAILURE) {
            Err(error) if solver != Solver::Paper => {
                self.warnings.push(format!("no guaranteed bill: {}", error.template()));
                return Ok(());
            }
            guarantee => guarantee?,
        };
        let (iterations, moves) = (
            guarantee.iterations as f64 * games as f64,
            guarantee.iterations_per_step as f64 / 2.0,
        );
        let [rows, columns] =
            [Player::Maximizer, Player::Minimizer].map(|player| shape.outcomes(player));
        let sizes = |rows, columns| Sizes {
            rows,
            mirrored: false,
            columns,
            bits: shape.entry_bits(),
            moves,
            beta: shape.step() * moves,
        };
        let classical = 2.0 * (rows + columns) as f64 * iterations;
        let run = Run { solver: Solver::Paper, basis: Basis::Guaranteed, iterations, classical };
        self.add_modelled(run, &[sizes(rows, columns), sizes(columns, rows)]);
        Ok(())
    }

    fn add_projected(
        &mut self,
        solver: Solver,
        training: &train::Training,
        progress: &dyn Progress,
    ) -> Result<()> {
        let data = training.data();
        let scores = 2 * data.feature_names().len()
            + if solver == Solver::Paper { 2 * data.rows() } else { 0 };
        let short = (SHORT_RUN_SCORES / scores as f64).clamp(1e3, 1e5) as u64;
        let max_iterations = Some(self.options.max_iterations.unwrap_or(short));
        let options = train::TrainOptions { solver, max_iterations, ..self.options.clone() };
        let probing = Probing::new(&SAMPLERS, &self.settings, options.engine.seed);
        let (mut played, mut needed, mut classical) = (0.0, 0.0, 0.0);
        for problem in training.problems() {
            let certificate = options.play(problem, progress, &probing)?;
            ensure!(
                !certificate.course.is_some_and(|course| course.radius_too_small),
                "no solution within ⟦radius⟧ reaches the gap, so a run would never converge"
            );
            let (work, iterations) = (certificate.work, certificate.iterations() as f64);
            // The gap shrinks about as one over the root of the iterations.
            let stretch = (certificate.gap() / options.epsilon()).powi(2).max(1.0);
            (played, needed) = (played + iterations, needed + iterations * stretch);
            classical += (work.replaced_operations + work.row_operations) as f64 * stretch
                + work.checkpoint_operations as f64;
        }
        let stretch = needed / played.max(1.0);
        let basis = if stretch > 1.0 { Basis::Extrapolated } else { Basis::Projected };
        for (sampler, probe) in SAMPLERS.into_iter().zip(probing.finish()) {
            // The polynomial's degree follows η‖x‖₁, which grows as the root of the iterations.
            let factor = if sampler == Sampler::Qsvt { stretch.powf(1.5) } else { stretch };
            let load = probe.finish().map(|(load, circuit)| {
                (Load { runs: load.runs * stretch, ..load * factor }, circuit)
            });
            self.add(Run { solver, basis, iterations: needed, classical }, sampler, load);
        }
        Ok(())
    }

    fn finish(mut self, rows: usize, features: usize, norms: Option<Norms>) -> Result<Estimate> {
        let asked = (self.options.solver, self.settings.sampler);
        let Some(chosen) =
            self.plans.iter().find(|plan| (plan.solver, plan.sampler) == asked).cloned()
        else {
            return Err(self
                .failure
                .unwrap_or_else(|| crate::Error::internal("the chosen solver has no plan")));
        };
        if chosen.basis == Basis::Extrapolated {
            self.warnings.push("the short run ended before the gap, and its extrapolation can be far too low; a larger ⟦max_iterations⟧ plays on");
        }
        Ok(Estimate {
            verdict: verdict(&chosen, &self.plans),
            chosen,
            rows,
            features,
            norms,
            lemma_7_bounds: Norms::lemma_bounds(
                rows as f64,
                features as f64,
                self.options.lambda,
                FAILURE,
            ),
            plans: self.plans,
            assumptions: *self.hardware,
            device: self.options.engine.export.device.as_ref().map(|device| device.name.clone()),
            warnings: self.warnings,
        })
    }
}

/// Compares `chosen` with the quickest classical game, since a rival would not play a slow one.
fn verdict(chosen: &Plan, plans: &[Plan]) -> String {
    let classical =
        plans.iter().map(|plan| plan.classical_seconds).fold(f64::INFINITY, f64::min).max(1e-9);
    let compare = |seconds: f64| match seconds / classical {
        ratio if ratio >= 1.0 => format!("{ratio:.1e} times slower"),
        ratio => format!("{:.1e} times faster", 1.0 / ratio),
    };
    let answer =
        match (chosen.physical.seconds < classical, chosen.seconds_with_free_qram < classical) {
            _ if chosen.sampler == Sampler::Direct => {
                "No speed-up: the direct sampler does all the classical work too"
            }
            (true, _) => "Faster, under these assumptions",
            (false, true) => "Faster only if QRAM were free",
            (false, false) => "No speed-up",
        };
    format!(
        "{answer}. Beside a classical solver's {classical:.1e} s, the circuits are {} with QRAM paid for in gates, and {} with QRAM free.",
        compare(chosen.physical.seconds),
        compare(chosen.seconds_with_free_qram)
    )
}

pub(crate) fn from_data(
    data: &Dataset,
    options: &train::TrainOptions,
    hardware: &Hardware,
    progress: &dyn Progress,
) -> Result<Estimate> {
    let mut planner = Planner::new(options, hardware)?;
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
    planner.add_projected(Solver::Saddle, &training, progress)?;
    match planner.add_projected(Solver::Paper, &training, progress) {
        Err(error) if options.radius.is_none() => {
            planner.warnings.push(format!("no short run of the paper solver: {}", error.template()))
        }
        played => played?,
    }
    planner.add_guaranteed([rows, features], game_norms, games)?;
    planner.finish(rows, features, Some(norms))
}

/// Builds no table. R and r are Lemma 7's bounds, so this stands for the paper's subgaussian family.
pub(crate) fn from_sizes(
    rows: usize,
    features: usize,
    options: &train::TrainOptions,
    hardware: &Hardware,
) -> Result<Estimate> {
    let mut planner = Planner::new(options, hardware)?;
    for (flag, size) in [("⟦rows⟧", rows), ("⟦features⟧", features)] {
        ensure!((2..=LARGEST_SIZE).contains(&size), "{flag} must be from 2 to 10^12, not {size}");
    }
    let iterations = ((2.0 * features as f64 + 1.0).ln() / options.epsilon().powi(2)).ceil();
    let (moves, beta) = (
        iterations / 2.0 * saddle::ROWS_A_SAMPLE as f64,
        saddle::FEATURE_STEP * iterations.sqrt() / 2.0 * ASSUMED_LARGEST,
    );
    let classical = iterations * ((saddle::ROWS_A_SAMPLE + 2) * features) as f64;
    let run = Run { solver: Solver::Saddle, basis: Basis::Modelled, iterations, classical };
    planner.add_modelled(
        run,
        &[Sizes { rows: features + 2, mirrored: true, columns: rows, bits: 8, moves, beta }],
    );
    let norms = Norms::lemma_bounds(rows as f64, features as f64, options.lambda, FAILURE);
    planner.add_guaranteed([rows, features], norms, 1)?;
    planner.finish(rows, features, None)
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
    let (cost, mut logical) = (count(program)?, Load::of(program).logical(false));
    logical.rotation_depth = surface::rotation_depth(program).unwrap_or(logical.rotations);
    Ok(CircuitEstimate { cost, physical: hardware.estimate(&logical)?, assumptions: *hardware })
}
