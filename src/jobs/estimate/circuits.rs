//! Given circuits on the surface code: one file, or the run that `train` emitted.

use std::path::Path;

use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::ir::Program;
use qgibbs_circuit::qasm;
use qgibbs_support::error::Result;
use qgibbs_support::parallel;
use qgibbs_support::progress::{Progress, Tasks};
use serde::Serialize;

use super::load::Load;
use super::surface::{Hardware, Physical, rotation_depth};
use crate::jobs::engine::emit::read_manifest;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct CircuitEstimate {
    pub(crate) cost: Cost,
    t_gates_after_synthesis: u128,
    #[serde(flatten)]
    pub(crate) physical: Physical,
    assumptions: Hardware,
}

/// The runs of one circuit.
struct Runs {
    cost: Cost,
    load: Load,
    rotation_depth: f64,
}

impl Runs {
    fn of(program: &Program, runs: u64) -> Result<Self> {
        program.require_bound()?;
        let (cost, times) = (count(program)?, runs as f64);
        let depth = (cost.rotations > 0).then(|| rotation_depth(program)).flatten();
        let rotation_depth = depth.unwrap_or(cost.rotations as f64) * times;
        Ok(Self { cost: cost.times(runs.into())?, load: Load::of(program) * times, rotation_depth })
    }
}

fn in_turn(circuits: &[Runs], hardware: &Hardware) -> Result<CircuitEstimate> {
    let mut cost = Cost::default();
    circuits.iter().try_for_each(|runs| cost.add_run(&runs.cost, false))?;
    let load = circuits.iter().fold(Load::default(), |sum, runs| sum + runs.load);
    let mut logical = load.logical(load.inside + load.outside, 0.0);
    logical.rotation_depth = circuits.iter().map(|runs| runs.rotation_depth).sum();
    Ok(CircuitEstimate {
        t_gates_after_synthesis: cost.t_gates_after_synthesis(),
        cost,
        physical: hardware.estimate(&logical)?,
        assumptions: *hardware,
    })
}

pub(crate) fn of_circuit(program: &Program, hardware: &Hardware) -> Result<CircuitEstimate> {
    hardware.check()?;
    in_turn(&[Runs::of(program, 1)?], hardware)
}

/// The circuits in `folder`, each as often as its manifest says.
pub(crate) fn of_run(
    folder: &Path,
    hardware: &Hardware,
    progress: &dyn Progress,
) -> Result<CircuitEstimate> {
    hardware.check()?;
    let listed = read_manifest(folder)?;
    let tasks = Tasks::new(listed.len(), "reading circuits", progress);
    let counted = parallel::map(&listed, |(path, runs)| {
        let counted = Runs::of(&qasm::read(path)?, *runs);
        tasks.advance();
        counted
    });
    let counted: Result<Vec<Runs>> = counted.into_iter().collect();
    in_turn(&counted?, hardware)
}
