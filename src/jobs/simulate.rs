//! Simulates a circuit, on a device if one is named.

use qgibbs_circuit::ir::Program;
use qgibbs_compile::device::Device;
use qgibbs_compile::export::{Pipeline, Placement};
use qgibbs_simulate::{self as sim, SimulateOptions, Simulation};
use qgibbs_support::error::Result;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use serde::Serialize;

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

/// A circuit that is not yet written for `device` is compiled for it first.
pub(crate) fn simulate(
    program: &Program,
    device: Option<&Device>,
    options: &SimulateOptions,
    progress: &dyn Progress,
) -> Result<PlacedSimulation> {
    let (mut program, mut placement, mut warnings) = (program.clone(), None, Warnings::default());
    if let Some(device) = device {
        program = sim::measured(&program);
        if !sim::runs_on(&program, device) {
            let (device, seed) = (Some(device.clone()), options.seed);
            let prepared = Pipeline { device, seed, no_proof: true, ..Pipeline::default() }
                .compile(&program)?;
            (program, placement, warnings) =
                (prepared.program, prepared.placement, prepared.warnings);
        }
    }
    let options = SimulateOptions { device: device.map(|device| device as _), ..*options };
    let simulation = sim::simulate(&program, &options, progress)?;
    Ok(PlacedSimulation { simulation, placement, warnings })
}
