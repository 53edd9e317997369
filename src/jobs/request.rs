//! How a circuit is to be compiled and written. The command line, Rust and Python each fill in a
//! [`CircuitRequest`], and only this file gives it defaults and checks it.

use std::path::PathBuf;

use qgibbs_circuit::count::SYNTHESIS_ERROR;
use qgibbs_circuit::ir::{Dialect, Qubit};
use qgibbs_compile::device::{CLIFFORD_T, Device};
use qgibbs_compile::export::{Pipeline, Prepared};
use qgibbs_compile::opt::{MAX_LEVEL, Objective, OptimizeOptions};
use qgibbs_compile::pipeline::optional_passes;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;
use qgibbs_support::named::Named;
use qgibbs_support::{message, parameter, setting};
use serde::{Deserialize, Deserializer};

/// An option as the user named it, or as a value that a front end already holds.
#[derive(Clone, Debug)]
pub(crate) enum Given<T> {
    Name(String),
    Value(T),
}

impl<'de, T> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(source).map(Self::Name)
    }
}

fn resolved<T>(given: Option<Given<T>>, find: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    match given {
        None => Ok(None),
        Some(Given::Name(name)) => find(&name).map(Some),
        Some(Given::Value(value)) => Ok(Some(value)),
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CircuitRequest {
    pub(crate) device: Option<Given<Device>>,
    /// By default the device's own, or else OpenQASM 3.
    pub(crate) format: Option<Given<Dialect>>,
    pub(crate) dynamic: bool,
    pub(crate) level: Option<u8>,
    pub(crate) objective: Option<Given<Objective>>,
    pub(crate) approximate: f64,
    /// For a whole circuit, on `clifford-t`.
    pub(crate) synthesis_error: Option<f64>,
    pub(crate) zero_input: bool,
    pub(crate) allow_permutation: bool,
    pub(crate) initial_layout: Option<Vec<Qubit>>,
    pub(crate) seed: u64,
    /// Whether to report each pass with the cost after it.
    pub(crate) explain: bool,
    /// The names of passes to leave out.
    pub(crate) skip: Vec<String>,
    pub(crate) no_proof: bool,
    /// Where to save the proof.
    pub(crate) certificate: Option<PathBuf>,
}

impl CircuitRequest {
    pub(crate) fn is_clifford_t(&self) -> bool {
        matches!(&self.device, Some(Given::Name(name)) if name == CLIFFORD_T)
    }

    /// Loads the device, and refuses options that do not go together.
    pub(crate) fn pipeline(self) -> Result<Pipeline> {
        let usual = OptimizeOptions::default();
        let level = self.level.unwrap_or(usual.level);
        ensure!(
            level <= MAX_LEVEL,
            message!(parameter("level"), format!(" must be from 0 to {MAX_LEVEL}"))
        );
        ensure!(
            !self.no_proof || self.certificate.is_none(),
            message!(
                parameter("certificate"),
                " saves the proof that ",
                parameter("no_proof"),
                " leaves out"
            )
        );
        let passes = optional_passes();
        for name in &self.skip {
            ensure!(
                passes.contains(&name.as_str()),
                message!(
                    parameter("skip"),
                    format!(" takes {}, not '{}'", passes.join(", "), name.escape_debug())
                )
            );
        }
        let is_logical = self.is_clifford_t();
        let objective = resolved(self.objective, |name| Named::from_name("objective", name))?;
        ensure!(
            is_logical || self.synthesis_error.is_none(),
            message!(parameter("synthesis_error"), " needs ", setting("device", CLIFFORD_T))
        );
        for (name, is_given) in [
            ("objective", objective.is_some_and(|objective| objective != Objective::T)),
            ("initial_layout", self.initial_layout.is_some()),
        ] {
            ensure!(
                !(is_logical && is_given),
                message!(
                    setting("device", CLIFFORD_T),
                    " joins all qubits, and its cost is T gates; leave out ",
                    parameter(name)
                )
            );
        }
        let device = resolved(self.device.filter(|_| !is_logical), Device::load)?;
        let format = resolved(self.format, |name| Named::from_name("format", name))?;
        let pipeline = Pipeline {
            dialect: format.or(device.as_ref().map(Device::dialect)).unwrap_or_default(),
            device,
            optimize: OptimizeOptions {
                level,
                objective: objective.or(is_logical.then_some(Objective::T)),
                synthesis_error: is_logical
                    .then(|| self.synthesis_error.unwrap_or(SYNTHESIS_ERROR)),
                approximate: self.approximate,
                zero_input: self.zero_input,
                allow_permutation: self.allow_permutation,
                dynamic: self.dynamic,
                ..usual
            },
            initial_layout: self.initial_layout,
            seed: self.seed,
            skip: self.skip,
            explain: self.explain,
            no_proof: self.no_proof,
            certificate: self.certificate.is_some(),
        };
        pipeline.optimize.check()?;
        pipeline.check()?;
        Ok(pipeline)
    }

    /// Writes the certificate of `prepared`, if one is asked for.
    pub(crate) fn save_certificate(&self, prepared: &Prepared) -> Result<()> {
        self.certificate.iter().try_for_each(|path| files::write(path, prepared.certificate()?))
    }
}
