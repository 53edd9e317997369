//! Simulates a circuit, on a device if one is named.

use serde::Serialize;

use crate::backend::export::{Pipeline, Placement};
use crate::backend::sim::{self, SimulateOptions, Simulation};
use crate::circuit::ir::Program;
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::support::warning::Warnings;

#[derive(Debug, Serialize)]
pub(crate) struct PlacedSimulation {
    #[serde(flatten)]
    pub(crate) simulation: Simulation,
    /// Where the circuit was put, if it had to be compiled for the device.
    #[serde(flatten)]
    pub(crate) placement: Option<Placement>,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
}

/// A circuit that is not yet written for the device of `options` is compiled for it first.
pub(crate) fn simulate(
    program: &Program,
    options: &SimulateOptions,
    progress: &dyn Progress,
) -> Result<PlacedSimulation> {
    let (mut program, mut placement, mut warnings) = (program.clone(), None, Warnings::default());
    if let Some(device) = &options.device {
        program = sim::measured(&program);
        if !sim::runs_on(&program, device) {
            let (device, seed) = (Some(device.clone()), options.seed);
            let prepared = Pipeline { device, seed, ..Pipeline::default() }.prepare(&program)?;
            (program, placement, warnings) =
                (prepared.program, prepared.placement, prepared.warnings);
        }
    }
    let simulation = sim::simulate(&program, options, progress)?;
    Ok(PlacedSimulation { simulation, placement, warnings })
}
