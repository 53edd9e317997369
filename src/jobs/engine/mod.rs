//! Plays a game with its Gibbs samples drawn from circuits, and counts their gates.

mod circuits;
pub(crate) mod emit;
mod ledger;
mod request;

use std::path::PathBuf;

use circuits::Circuits;
pub(crate) use ledger::{Bill, Billing};
use ledger::{Ledger, Stage};
use qgibbs_compile::export::Pipeline;
use qgibbs_learn::game::Samplers;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::{message, setting};
pub(crate) use request::EngineRequest;
use serde::Serialize;

use crate::quantum::gibbs;

/// What runs the circuits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// `gates` where an emulated run shows that to be quick, else `emulated`
    #[default]
    Auto,
    /// Run every circuit on the simulator
    Gates,
    /// Draw each circuit's outcome from its exact distribution, and count the same circuits
    Emulated,
    /// Run jobs of device-sized circuits on the simulator, with the errors of the device
    Noisy,
    /// Write each job to the run folder, and go on from the counts saved there
    External,
}

impl Engine {
    /// Whether it runs jobs of circuits that are sized to a device.
    pub(crate) fn runs_jobs(self) -> bool {
        matches!(self, Self::Noisy | Self::External)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EngineOptions {
    pub(crate) engine: Engine,
    pub(crate) circuits: gibbs::Settings,
    /// The dialect, device and uncomputation of the circuits that are billed.
    pub(crate) export: Pipeline,
    /// A folder for every circuit of the run and their manifest.
    pub(crate) emit: Option<PathBuf>,
    pub(crate) seed: u64,
}

impl EngineOptions {
    /// Plays `game`, which must give the same result for the same samples.
    ///
    /// Where the engine or the size of the files is in question, it is first rehearsed on the
    /// emulated engine. A rehearsal that is interrupted is kept as the result.
    pub(crate) fn play<T>(
        &self,
        game: impl Fn(&dyn Samplers) -> Result<T>,
        progress: &dyn Progress,
    ) -> Result<(T, Bill)> {
        ensure!(
            !self.engine.runs_jobs(),
            message!(
                setting("engine", self.engine),
                " is only for training with ",
                setting("solver", "corrective")
            )
        );
        let run = |engine, stage| -> Result<(T, Ledger)> {
            let circuits = Circuits::new(self, engine, stage, progress)?;
            Ok((game(&circuits)?, circuits.into_ledger()))
        };
        let (mut engine, mut stage) = (self.engine, Stage::Logical);
        if engine == Engine::Auto || self.emit.is_some() || self.changes_gates() {
            self.emit.as_deref().map(emit::check_folder).transpose()?;
            let (result, rehearsal) = run(Engine::Emulated, Stage::Rehearsal)?;
            if self.emit.is_some() || self.changes_gates() && rehearsal.is_small() {
                stage = Stage::Exported;
            }
            if engine == Engine::Auto {
                let quick = rehearsal.is_quick(stage == Stage::Exported);
                engine = if quick { Engine::Gates } else { Engine::Emulated };
            }
            if progress.interrupted() || engine == Engine::Emulated && stage == Stage::Logical {
                return Ok((result, rehearsal.close(Engine::Emulated)?));
            }
        }
        let (result, ledger) = run(engine, stage)?;
        Ok((result, ledger.close(engine)?))
    }

    pub(crate) fn settings(&self) -> gibbs::Settings {
        let max_qubits = Some(qubit_limit(&self.export, self.circuits.max_qubits));
        gibbs::Settings { max_qubits, metric: super::metric::metric(&self.export), ..self.circuits }
    }

    /// Whether exporting a circuit changes its gates.
    fn changes_gates(&self) -> bool {
        self.export.device.is_some() || self.export.optimize.dynamic
    }
}

/// The widest circuit to build: as asked, and no wider than the device.
pub(crate) fn qubit_limit(pipeline: &Pipeline, asked: Option<usize>) -> usize {
    let asked = asked.unwrap_or(crate::quantum::blocks::DEFAULT_QUBITS);
    pipeline.device.as_ref().map_or(asked, |device| asked.min(device.usable_qubits().len()))
}
