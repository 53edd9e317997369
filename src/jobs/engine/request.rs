//! How the circuits of a run are to be built and run, as a front end asks for it.

use std::path::PathBuf;

use qgibbs_compile::opt::Objective;
use qgibbs_learn::game::Solver;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter, setting};

use super::options::{Engine, EngineOptions};
use crate::jobs::request::CircuitRequest;
use crate::quantum::gibbs::{Sampler, Settings};

#[derive(Clone, Debug, Default)]
pub(crate) struct EngineRequest {
    pub(crate) engine: Engine,
    pub(crate) circuits: Settings,
    /// What the circuits are compiled for. Its seed is that of the whole run.
    pub(crate) target: CircuitRequest,
    /// A folder for every circuit of the run and their manifest.
    pub(crate) emit: Option<PathBuf>,
}

impl EngineRequest {
    /// Fails on an option that is wrong, or that would have no effect with `solver`.
    /// `keeps_jobs` says that the circuits are written to a run folder.
    pub(crate) fn resolve(self, solver: Solver, keeps_jobs: bool) -> Result<EngineOptions> {
        self.circuits.check()?;
        self.check_honoured(solver, keeps_jobs)?;
        let Self { engine, circuits, target, emit } = self;
        let (seed, export) = (target.seed, target.pipeline()?);
        ensure!(
            export.device.is_some()
                || matches!(
                    export.optimize.objective,
                    None | Some(Objective::Gates | Objective::T)
                ),
            message!(
                "a run's circuits are built for few two-qubit gates or T gates; another ",
                parameter("objective"),
                " needs ",
                parameter("device")
            )
        );
        Ok(EngineOptions { engine, circuits, export, emit, seed })
    }

    fn check_honoured(&self, solver: Solver, keeps_jobs: bool) -> Result<()> {
        let Self { engine, circuits, target, emit } = self;
        let has_tolerance = circuits.tolerance != Settings::default().tolerance;
        let given = [
            ("emit_circuits", emit.is_some()),
            ("engine", *engine != Engine::default()),
            ("sampler", circuits.sampler != Sampler::default()),
            ("tolerance", has_tolerance),
            ("max_qubits", circuits.max_qubits.is_some()),
            ("no_optimize", !circuits.optimize),
            ("device", target.device.is_some()),
            ("format", target.format.is_some()),
            ("dynamic", target.dynamic),
            ("objective", target.objective.is_some()),
        ];
        for (name, is_given) in given {
            ensure!(
                !is_given || solver != Solver::Exact,
                message!(
                    setting("solver", "exact"),
                    " runs no circuit; leave out ",
                    parameter(name)
                )
            );
        }
        for (name, is_given) in [("tolerance", has_tolerance), ("dynamic", target.dynamic)] {
            ensure!(
                !is_given || !engine.runs_jobs(),
                message!(
                    "the circuits of ",
                    setting("engine", engine),
                    " add angles and have no arithmetic; leave out ",
                    parameter(name)
                )
            );
        }
        ensure!(
            !(engine.runs_jobs() && target.is_clifford_t()),
            message!(
                setting("engine", engine),
                " runs jobs on a physical device, which clifford-t is not"
            )
        );
        ensure!(
            !has_tolerance || circuits.sampler != Sampler::Direct,
            message!(
                setting("sampler", "direct"),
                " loads the distribution itself; leave out ",
                parameter("tolerance")
            )
        );
        ensure!(
            target.format.is_none() || emit.is_some() || keeps_jobs || *engine == Engine::External,
            message!(
                "this run writes no circuit, so ",
                parameter("format"),
                " needs ",
                parameter("emit_circuits")
            )
        );
        Ok(())
    }
}
