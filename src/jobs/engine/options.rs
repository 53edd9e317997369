//! What runs the circuits, and what they are built and exported for.

use std::path::PathBuf;

use qgibbs_compile::export::Pipeline;
use serde::Serialize;

use crate::jobs::metric::metric;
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
    pub(crate) fn settings(&self) -> gibbs::Settings {
        let max_qubits = Some(qubit_limit(&self.export, self.circuits.max_qubits));
        gibbs::Settings { max_qubits, metric: metric(&self.export), ..self.circuits }
    }

    /// Whether exporting a circuit changes its gates.
    pub(super) fn changes_gates(&self) -> bool {
        self.export.target().is_some() || self.export.optimize.dynamic
    }
}

/// The widest circuit to build: as asked, and no wider than the device.
pub(crate) fn qubit_limit(pipeline: &Pipeline, asked: Option<usize>) -> usize {
    let asked = asked.unwrap_or(crate::quantum::blocks::DEFAULT_QUBITS);
    pipeline.device.as_ref().map_or(asked, |device| asked.min(device.usable_qubits().len()))
}
