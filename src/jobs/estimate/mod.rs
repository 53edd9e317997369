//! What a whole training run would cost, and whether it would beat a classical computer.

mod load;
mod model;
mod probe;
mod surface;
mod sweep;

use serde::Serialize;

use crate::circuit::count::{Cost, count};
use crate::circuit::ir::Program;
use crate::game::lp::{Norms, SvmProblem};
use crate::game::{FAILURE, GameSize, Player, Solver, saddle};
use crate::jobs::train;
use crate::quantum::gibbs::{Sampler, Settings};
use crate::support::error::{Result, ensure};
use crate::support::progress::{Progress, Silent};
use crate::support::warning::Warnings;
use crate::table::Dataset;
use load::Load;
pub(crate) use load::{Count, ProjectedCost};
use model::QuerySize;
use probe::Probing;
pub(crate) use surface::{Hardware, Physical};
pub(crate) use sweep::SweepPoint;
use sweep::{BreakEven, Growth, Race, TableSize};

const SAMPLERS: [Sampler; 3] = [Sampler::Oracle, Sampler::Qsvt, Sampler::Direct];
/// A short run ends after about this many scores have been worked out classically.
const SHORT_RUN_SCORES: f64 = 3e7;
const LARGEST_SIZE: usize = 1_000_000_000_000;
/// The largest standardized entry that is assumed where there is no table.
const ASSUMED_LARGEST: f64 = 4.0;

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

/// The gates of a run, and a circuit like its own.
struct Workload {
    schedule: Schedule,
    load: Load,
    typical: Option<Program>,
}

struct Planner<'a> {
    options: &'a train::TrainOptions,
    hardware: &'a Hardware,
    progress: &'a dyn Progress,
    settings: Settings,
    plans: Vec<RunEstimate>,
    warnings: Warnings,
    /// Why the chosen solver and sampler have no plan, if they have none.
    failure: Option<crate::Error>,
}

impl<'a> Planner<'a> {
    fn new(
        options: &'a train::TrainOptions,
        hardware: &'a Hardware,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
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
            progress,
            settings,
            plans: Vec::new(),
            warnings: Warnings::default(),
            failure: None,
        })
    }

    fn epsilon(&self, solver: Solver) -> f64 {
        self.options.epsilon.unwrap_or(solver.default_epsilon())
    }

    /// Adds a plan, or a warning that says why there is none.
    fn add(&mut self, solver: Solver, sampler: Sampler, workload: Result<Workload>) {
        let plan = workload.and_then(|Workload { schedule, load, typical }| {
            let export = &self.options.engine.export;
            let overhead = typical.map_or(Ok(1.0), |circuit| export.project(&circuit))?;
            let (physical, seconds_with_free_qram) = self.hardware.paid_and_free(&load)?;
            Ok(RunEstimate {
                solver,
                sampler,
                basis: schedule.basis,
                epsilon: schedule.epsilon,
                iterations: Count(schedule.iterations),
                cost: load.cost(overhead),
                physical,
                seconds_with_free_qram,
                classical_operations: Count(schedule.classical()),
                classical_seconds: schedule.classical() / self.hardware.classical_rate,
                schedule,
                load,
            })
        });
        match plan {
            Ok(plan) => self.plans.push(plan),
            Err(error) if (solver, sampler) == (self.options.solver, self.settings.sampler) => {
                self.failure = Some(error)
            }
            Err(error) => self
                .warnings
                .push(format!("no bill for {solver} with {sampler}: {}", error.template())),
        }
    }

    /// Adds the plans of a run whose every iteration draws one sample for each of `players`.
    fn add_modelled(&mut self, schedule: Schedule, players: &[QuerySize]) {
        for sampler in SAMPLERS {
            let settings = Settings { sampler, ..self.settings };
            let nothing = Workload { schedule, load: Load::default(), typical: None };
            let workload = players.iter().try_fold(nothing, |sum, size| {
                let (load, circuit) = size.sample(&settings)?;
                let load = sum.load + load * schedule.iterations;
                Ok(Workload { schedule, load, typical: Some(circuit) })
            });
            self.add(schedule.solver, sampler, workload);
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
        let epsilon = self.epsilon(Solver::Paper);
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
        let sizes = |rows, columns| QuerySize {
            rows,
            mirrored: false,
            columns,
            bits: shape.entry_bits(),
            moves,
            beta: shape.step() * moves,
        };
        let replaced = 2.0 * (rows + columns) as f64 * iterations;
        let (solver, basis) = (Solver::Paper, Basis::Guaranteed);
        let schedule = Schedule { solver, basis, epsilon, iterations, replaced, retained: 0.0 };
        self.add_modelled(schedule, &[sizes(rows, columns), sizes(columns, rows)]);
        Ok(())
    }

    /// Plays `problems` for at most `max_iterations`, and meters the circuits of `samplers`.
    fn project(
        &self,
        solver: Solver,
        samplers: &[Sampler],
        problems: &[SvmProblem],
        max_iterations: u64,
    ) -> Result<Vec<Result<Workload>>> {
        let max_iterations = Some(max_iterations);
        let options = train::TrainOptions { solver, max_iterations, ..self.options.clone() };
        let probing = Probing::new(samplers, &self.settings, options.engine.seed);
        let (epsilon, mut basis) = (self.epsilon(solver), Basis::Projected);
        let [mut played, mut iterations, mut replaced, mut retained] = [0.0; 4];
        for problem in problems {
            let certificate = options.play(problem, self.progress, &probing)?;
            ensure!(
                !certificate.course.is_some_and(|course| course.radius_too_small),
                "no solution within ⟦radius⟧ reaches the gap, so a run would never converge"
            );
            let (work, own) = (certificate.work, certificate.iterations() as f64);
            let stretch = match solver {
                // It ends short of the gap only where the rest is rounding.
                Solver::Corrective => 1.0,
                // The gap shrinks about as one over the root of the iterations.
                _ => (certificate.gap() / epsilon).powi(2).max(1.0),
            };
            basis = if stretch > 1.0 { Basis::Extrapolated } else { basis };
            (played, iterations) = (played + own, iterations + own * stretch);
            replaced += work.replaced_operations as f64 * stretch;
            retained += work.row_operations as f64 * stretch + work.checkpoint_operations as f64;
        }
        let schedule = Schedule { solver, basis, epsilon, iterations, replaced, retained };
        let stretch = iterations / f64::max(played, 1.0);
        let workloads = samplers.iter().zip(probing.finish()).map(|(&sampler, probe)| {
            // The polynomial's degree follows η‖x‖₁, which grows as the root of the iterations.
            let factor = if sampler == Sampler::Qsvt { stretch.powf(1.5) } else { stretch };
            let (load, typical) = probe.finish()?;
            Ok(Workload {
                schedule,
                load: Load { runs: load.runs * stretch, ..load * factor },
                typical,
            })
        });
        Ok(workloads.collect())
    }

    /// Adds the plans of a short run of `saddle` or `paper`.
    fn add_short_run(&mut self, solver: Solver, training: &train::Training) -> Result<()> {
        let data = training.data();
        let scores = 2 * data.feature_names().len()
            + if solver == Solver::Paper { 2 * data.rows() } else { 0 };
        let short = (SHORT_RUN_SCORES / scores as f64).clamp(1e3, 1e5) as u64;
        let limit = self.options.max_iterations.unwrap_or(short);
        let workloads = self.project(solver, &SAMPLERS, training.problems(), limit)?;
        for (sampler, workload) in SAMPLERS.into_iter().zip(workloads) {
            self.add(solver, sampler, workload);
        }
        Ok(())
    }

    /// Adds the plans of whole `corrective` runs, each as `adjust` leaves it. Their course depends
    /// on the sampler, but building every `qsvt` circuit is slow, so unless that one is asked for
    /// it is only probed beside `direct`.
    fn add_corrective(
        &mut self,
        problems: &[SvmProblem],
        adjust: impl Fn(Workload, Sampler) -> Workload,
    ) {
        let solver = Solver::Corrective;
        let runs: &[&[Sampler]] = match (self.options.solver, self.settings.sampler) {
            (Solver::Corrective, Sampler::Qsvt) => {
                &[&[Sampler::Oracle], &[Sampler::Qsvt], &[Sampler::Direct]]
            }
            _ => &[&[Sampler::Oracle], &[Sampler::Direct, Sampler::Qsvt]],
        };
        for &samplers in runs {
            match self.project(solver, samplers, problems, solver.iteration_limit()) {
                Ok(workloads) => {
                    for (&sampler, workload) in samplers.iter().zip(workloads) {
                        self.add(solver, sampler, workload.map(|each| adjust(each, sampler)));
                    }
                }
                Err(error) => self.add(solver, samplers[0], Err(error)),
            }
        }
    }

    fn finish(
        mut self,
        [rows, features]: [usize; 2],
        lambda: f64,
        norms: Option<Norms>,
    ) -> Result<Estimate> {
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
        // A rival would not play a slow game, but must certify as small a gap.
        let rivals = self.plans.iter().filter(|plan| plan.epsilon <= chosen.epsilon);
        let rival = rivals.min_by(|a, b| a.classical_seconds.total_cmp(&b.classical_seconds));
        let rival = rival.unwrap_or(&chosen);
        let size = TableSize { rows: rows as f64, features: features as f64 };
        let race = Race { quantum: &chosen, rival: rival.schedule, size, hardware: self.hardware };
        let sweep = race.sweep();
        let break_even = race.break_even(&sweep);
        let here = sweep.first().ok_or_else(|| crate::Error::internal("the sweep is empty"))?;
        Ok(Estimate {
            verdict: format!("{} {}", verdict(chosen.sampler, here), break_even.describe(features)),
            chosen,
            rows,
            features,
            norms,
            lemma_7_bounds: Norms::lemma_bounds(size.rows, size.features, lambda, FAILURE),
            plans: self.plans,
            sweep,
            break_even,
            assumptions: *self.hardware,
            device: self.options.engine.export.device.as_ref().map(|device| device.name.clone()),
            warnings: self.warnings,
        })
    }
}

fn verdict(sampler: Sampler, times: &SweepPoint) -> String {
    let classical = times.classical_seconds.max(1e-9);
    let compare = |seconds: f64| match seconds / classical {
        ratio if ratio >= 1.0 => format!("{ratio:.1e} times slower"),
        ratio => format!("{:.1e} times faster", 1.0 / ratio),
    };
    let answer = match (times.seconds < classical, times.seconds_with_free_qram < classical) {
        _ if sampler == Sampler::Direct => {
            "No speed-up: the direct sampler does all the classical work too"
        }
        (true, _) => "Faster, under these assumptions",
        (false, true) => "Faster only if QRAM were free",
        (false, false) => "No speed-up",
    };
    format!(
        "{answer}. Beside a classical solver's {classical:.1e} s, the run is {} with QRAM paid for in gates, and {} with QRAM free.",
        compare(times.seconds),
        compare(times.seconds_with_free_qram)
    )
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
            planner.warnings.push(format!("no short run of the paper solver: {}", error.template()))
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
    for (flag, size) in [("⟦rows⟧", rows), ("⟦features⟧", features)] {
        ensure!((2..=LARGEST_SIZE).contains(&size), "{flag} must be from 2 to 10^12, not {size}");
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
    let norms = Norms::lemma_bounds(rows as f64, features as f64, options.lambda, FAILURE);
    planner.add_guaranteed([rows, features], norms, 1)?;
    let size = TableSize { rows: rows as f64, features: features as f64 };
    let (small, problem) = model::random_problem(size, options.intercept, options.lambda)?;
    let growth = Growth::between(Solver::Corrective, small, size);
    planner.add_corrective(&[problem], |Workload { schedule, load, typical }, sampler| {
        let schedule = Schedule { basis: Basis::Modelled, ..growth.schedule(schedule) };
        Workload { schedule, load: growth.load(load, sampler), typical }
    });
    planner.finish([rows, features], options.lambda, None)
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
