//! Works out the plan of each solver and sampler, and sets the chosen one against its rival.

use qgibbs_circuit::ir::Program;
use qgibbs_learn::game::lp::{Norms, SvmProblem};
use qgibbs_learn::game::{FAILURE, GameSize, Player, Solver};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};

use super::load::{Count, Load};
use super::model::QuerySize;
use super::probe::Probing;
use super::sweep::{Race, SweepPoint, TableSize};
use super::{Basis, Estimate, Hardware, RunEstimate, Schedule};
use crate::jobs::train;
use crate::quantum::gibbs::{Sampler, Settings};

const SAMPLERS: [Sampler; 3] = [Sampler::Oracle, Sampler::Qsvt, Sampler::Direct];
/// A short run ends after about this many scores have been worked out classically.
const SHORT_RUN_SCORES: f64 = 3e7;
/// A table of up to this many cells is played with `SEEDS` seeds.
const SMALL_TABLE: usize = 100_000;
const SEEDS: u64 = 9;

/// The gates of a run, and a circuit like its own.
pub(super) struct Workload {
    pub(super) schedule: Schedule,
    pub(super) load: Load,
    pub(super) typical: Option<Program>,
}

pub(super) struct Planner<'a> {
    options: &'a train::TrainOptions,
    hardware: &'a Hardware,
    progress: &'a dyn Progress,
    settings: Settings,
    plans: Vec<RunEstimate>,
    pub(super) warnings: Warnings,
    /// Why the chosen solver and sampler have no plan, if they have none.
    failure: Option<crate::Error>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        options: &'a train::TrainOptions,
        hardware: &'a Hardware,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        hardware.check()?;
        ensure!(
            options.solver != Solver::Exact,
            message!(
                setting("solver", "exact"),
                " runs no circuit, so there is nothing to estimate"
            )
        );
        ensure!(
            !options.engine.export.optimize.dynamic,
            message!(
                "estimate counts unitary circuits; `train ",
                parameter("dynamic"),
                "` shows what measurement saves"
            )
        );
        ensure!(
            !options.engine.engine.runs_jobs(),
            message!(
                "estimate does not size circuits to a device; `train ",
                setting("engine", "noisy"),
                "` counts such a run"
            )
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

    pub(super) fn epsilon(&self, solver: Solver) -> f64 {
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
                .push(message!("no bill for {solver} with {sampler}: ", error.message())),
        }
    }

    /// Adds the plans of a run whose every iteration draws one sample for each of `players`.
    pub(super) fn add_modelled(&mut self, schedule: Schedule, players: &[QuerySize]) {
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
    pub(super) fn add_guaranteed(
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
                self.warnings.push(message!("no guaranteed bill: ", error.message()));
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
        seed: u64,
    ) -> Result<Vec<Result<Workload>>> {
        let max_iterations = Some(max_iterations);
        let mut options = train::TrainOptions { solver, max_iterations, ..self.options.clone() };
        options.engine.seed = seed;
        let probing = Probing::new(samplers, &self.settings, seed);
        let (mut epsilon, mut basis) = (0.0, Basis::Projected);
        let [mut played, mut iterations, mut replaced, mut retained] = [0.0; 4];
        for problem in problems {
            let goal = options.epsilon_for(problem);
            epsilon = goal.max(epsilon);
            let certificate = options.play(problem, self.progress, &probing)?;
            ensure!(
                !certificate.course.is_some_and(|course| course.radius_too_small),
                message!(
                    "no solution within ",
                    parameter("radius"),
                    " reaches the gap, so a run would never converge"
                )
            );
            let (work, own) = (certificate.work, certificate.iterations() as f64);
            let stretch = match solver {
                // It ends short of the gap only where the rest is rounding.
                Solver::Corrective => 1.0,
                // The gap shrinks about as one over the root of the iterations.
                _ => (certificate.gap() / goal).powi(2).max(1.0),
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
    pub(super) fn add_short_run(
        &mut self,
        solver: Solver,
        training: &train::Training,
    ) -> Result<()> {
        let data = training.data();
        let scores = 2 * data.feature_names().len()
            + if solver == Solver::Paper { 2 * data.rows() } else { 0 };
        let short = (SHORT_RUN_SCORES / scores as f64).clamp(1e3, 1e5) as u64;
        let limit = self.options.max_iterations.unwrap_or(short);
        let seed = self.options.engine.seed;
        let workloads = self.project(solver, &SAMPLERS, training.problems(), limit, seed)?;
        for (sampler, workload) in SAMPLERS.into_iter().zip(workloads) {
            self.add(solver, sampler, workload);
        }
        Ok(())
    }

    /// A whole `corrective` run. On a small table a few unlucky searches can double the `oracle`
    /// sampler's bill, so there it is the median of several seeds.
    fn median_run(
        &self,
        samplers: &[Sampler],
        problems: &[SvmProblem],
    ) -> Result<Vec<Result<Workload>>> {
        let cells: usize = problems.iter().map(|problem| problem.rows * problem.features).sum();
        let seeds = if samplers == [Sampler::Oracle] && cells <= SMALL_TABLE { SEEDS } else { 1 };
        let (solver, first) = (Solver::Corrective, self.options.engine.seed);
        let limit = solver.iteration_limit();
        let run =
            |later| self.project(solver, samplers, problems, limit, first.wrapping_add(later));
        let mut runs = (0..seeds).map(run).collect::<Result<Vec<_>>>()?;
        let bill = |run: &[Result<Workload>]| {
            run[0].as_ref().map_or(f64::INFINITY, |workload| workload.load.two_qubit_gates())
        };
        runs.sort_by(|a, b| bill(a).total_cmp(&bill(b)));
        Ok(runs.swap_remove(runs.len() / 2))
    }

    /// Adds the plans of whole `corrective` runs, each as `adjust` leaves it. Their course depends
    /// on the sampler, but building every `qsvt` circuit is slow, so unless that one is asked for
    /// it is only probed beside `direct`.
    pub(super) fn add_corrective(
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
            match self.median_run(samplers, problems) {
                Ok(workloads) => {
                    for (&sampler, workload) in samplers.iter().zip(workloads) {
                        self.add(solver, sampler, workload.map(|each| adjust(each, sampler)));
                    }
                }
                Err(error) => self.add(solver, samplers[0], Err(error)),
            }
        }
    }

    pub(super) fn finish(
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
            self.warnings.push(message!(
                "the short run ended before the gap, and its extrapolation can be far too \
             low; a larger ",
                parameter("max_iterations"),
                " plays on"
            ));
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
            verdict: format!(
                "{} {}",
                verdict(chosen.sampler, here),
                break_even.describe(features, &sweep)
            ),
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
