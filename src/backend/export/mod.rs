//! The back end: a program is optimized, fitted to a device if one is named, and written out.

mod counts;
mod fit;
mod lending;
mod parking;
mod place;
mod projection;
mod results;
mod rules;

use serde::Serialize;

use crate::backend::device::{Device, Vendor};
use crate::backend::opt;
use crate::circuit::count::{Cost, count};
use crate::circuit::ir::{Program, Qubit};
use crate::circuit::qasm::{self, Dialect};
use crate::support::error::{Result, ensure};
use crate::support::warning::Warnings;
pub(crate) use counts::{BitOrder, Readout};
pub(crate) use fit::Fit;
pub(crate) use results::{Results, read_results};

#[derive(Clone, Debug, Default)]
pub(crate) struct Pipeline {
    pub(crate) dialect: Dialect,
    pub(crate) device: Option<Device>,
    /// Its `seed` is not read. With a device, its `level` also sets how long routing searches.
    pub(crate) optimize: opt::OptimizeOptions,
    /// The device's qubit on which each of the circuit's must start; chosen freely if absent.
    pub(crate) initial_layout: Option<Vec<Qubit>>,
    pub(crate) seed: u64,
}

/// A program in the form in which it is written.
#[derive(Clone, Debug)]
pub(crate) struct Prepared {
    pub(crate) program: Program,
    pub(crate) cost: Cost,
    pub(crate) warnings: Warnings,
    /// Position `i` holds the qubit of `program` on which the input's qubit `i` ends.
    pub(crate) permutation: Vec<Qubit>,
    /// As in [`opt::Optimized`].
    pub(crate) error_bound: f64,
    pub(crate) placement: Option<Placement>,
    dialect: Dialect,
}

/// Where a circuit lies on a device. Position `i` of a layout holds the device's qubit for the
/// input's qubit `i`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Placement {
    pub(crate) device: String,
    pub(crate) initial_layout: Vec<Qubit>,
    pub(crate) final_layout: Vec<Qubit>,
    pub(crate) fit: Fit,
    /// Whether the cost's split by part is the unrouted circuit's, scaled to the routed total.
    pub(crate) parts_apportioned: bool,
}

impl Dialect {
    /// The dialect that the provider of `device` takes.
    pub(crate) fn of(device: &Device) -> Self {
        match device.gates.vendor() {
            Vendor::Ibm => Self::Qasm3,
            Vendor::Iqm | Vendor::Rigetti | Vendor::Ionq => Self::Braket,
            Vendor::Quantinuum => Self::Quantinuum,
        }
    }
}

impl Pipeline {
    /// Fails now if the options do not suit the device, so that a long job is not wasted.
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.device.is_some() || self.initial_layout.is_none(),
            "⟦initial_layout⟧ names qubits of a device, so it needs ⟦device⟧"
        );
        if let Some(device) = &self.device {
            ensure!(
                device.dynamic || !self.optimize.dynamic,
                "⟦dynamic⟧ needs mid-circuit measurement and `if`, which {} does not have",
                device.name
            );
        }
        Ok(())
    }

    pub(crate) fn prepare(&self, program: &Program) -> Result<Prepared> {
        self.check()?;
        if let Some(device) = &self.device {
            let mut placed = place::place(self, device, program)?;
            placed.warnings.extend(qasm::remarks(&placed.program, self.dialect));
            return Ok(placed);
        }
        let options = opt::OptimizeOptions { seed: self.seed, ..self.optimize };
        let opt::Optimized { program, permutation, error_bound } =
            opt::optimize(program, &options)?;
        let program = qasm::adapted(&program, self.dialect);
        let (cost, dialect) = (count(&program)?, self.dialect);
        let warnings = qasm::remarks(&program, dialect);
        Ok(Prepared { program, cost, warnings, permutation, error_bound, placement: None, dialect })
    }

    /// The device's two-qubit gates for each of those of `program`, which may be far too long to
    /// route; 1 without a device. It is measured by routing a part, and so is a projection, but on
    /// an all-to-all device it is the exact price of translating gate by gate.
    pub(crate) fn project(&self, program: &Program) -> Result<f64> {
        self.check()?;
        self.device.as_ref().map_or(Ok(1.0), |device| projection::ratio(program, device, self.seed))
    }
}

impl Prepared {
    pub(crate) fn text(&self) -> Result<String> {
        if self.placement.is_some() && self.dialect == Dialect::Qasm3 {
            qasm::require_plain_conditions(&self.program)?;
        }
        qasm::write(&self.program, self.dialect)
    }
}
