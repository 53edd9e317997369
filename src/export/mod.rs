//! The back end: a program is optimized, fitted to a device if one is named, and written out.

use serde::Serialize;

use crate::count::{Cost, count};
use crate::device::Device;
use crate::error::{Result, ensure};
use crate::ir::{Program, Qubit};
use crate::opt;
use crate::qasm::{self, Dialect};

#[derive(Clone, Debug, Default)]
pub(crate) struct Pipeline {
    pub(crate) dialect: Dialect,
    pub(crate) device: Option<Device>,
    /// Its `seed` is not read.
    pub(crate) optimize: opt::Options,
    pub(crate) seed: u64,
}

/// A program in the form in which it is written.
#[derive(Clone, Debug)]
pub(crate) struct Prepared {
    pub(crate) program: Program,
    pub(crate) cost: Cost,
    pub(crate) warnings: Vec<String>,
    /// Position `i` holds the qubit of `program` on which the input's qubit `i` ends.
    pub(crate) permutation: Vec<Qubit>,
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
}

impl Pipeline {
    pub(crate) fn prepare(&self, program: &Program) -> Result<Prepared> {
        ensure!(self.device.is_none(), "routing is not built yet");
        let options = opt::Options { seed: self.seed, ..self.optimize };
        let opt::Optimized { program, permutation, .. } = opt::optimize(program, &options)?;
        let (cost, dialect) = (count(&program)?, self.dialect);
        Ok(Prepared { program, cost, warnings: Vec::new(), permutation, placement: None, dialect })
    }
}

impl Prepared {
    pub(crate) fn text(&self) -> Result<String> {
        qasm::write(&self.program, self.dialect)
    }
}
