//! What a user asks of the back end.

use qgibbs_circuit::ir::Qubit;
use qgibbs_circuit::qasm::Dialect;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter, setting};

use crate::device::{CLIFFORD_T, Device};
use crate::opt;
use crate::pipeline::Job;

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub dialect: Dialect,
    pub device: Option<Device>,
    /// Its `seed` is not read. With a device, its `level` also sets how long routing searches.
    pub optimize: opt::OptimizeOptions,
    /// The device's qubit on which each of the circuit's must start; chosen freely if absent.
    pub initial_layout: Option<Vec<Qubit>>,
    pub seed: u64,
    /// The names of passes to leave out.
    pub skip: Vec<String>,
    /// Whether to report each pass with the cost after it.
    pub explain: bool,
    /// Whether to leave out the proof that the result does what the input does.
    pub no_proof: bool,
    /// Whether the proof must be able to give its certificate, even for a very long circuit.
    pub certificate: bool,
}

impl Pipeline {
    /// The name of the device, or of the logical Clifford+T machine.
    pub fn target(&self) -> Option<&str> {
        let logical = self.optimize.synthesis_error.map(|_| CLIFFORD_T);
        self.device.as_ref().map(|device| device.name.as_str()).or(logical)
    }

    /// Fails now if the options do not suit the device, so that a long job is not wasted.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.device.is_some() || self.initial_layout.is_none(),
            message!(
                parameter("initial_layout"),
                " names qubits of a device, so it needs ",
                parameter("device")
            )
        );
        if let Some(device) = &self.device {
            ensure!(
                self.optimize.objective != Some(opt::Objective::T),
                message!(
                    setting("objective", "t"),
                    format!(" is for fault-tolerant machines, which {} is not; use ", device.name),
                    setting("device", CLIFFORD_T)
                )
            );
            ensure!(
                device.dynamic || !self.optimize.dynamic,
                message!(
                    parameter("dynamic"),
                    format!(
                        " needs mid-circuit measurement and `if`, which {} does not have",
                        device.name
                    )
                )
            );
        }
        Ok(())
    }

    pub(super) fn job(&self) -> Job<'_> {
        let options = opt::OptimizeOptions { seed: self.seed, ..self.optimize };
        let keeps_trail = self.explain || !self.no_proof;
        let proves_pieces = keeps_trail && !self.explain && !self.certificate;
        Job { options, skip: &self.skip, keeps_trail, proves_pieces }
    }
}
