//! The optimizer. It lowers the number of two-qubit gates and keeps the unitary up to a phase.

mod blocks;
mod cancel;
mod dynamic;
mod fold;
mod frame;
mod fuse;
mod gates;
mod levels;
mod pairs;
mod permute;
mod pieces;
mod search;
mod stages;
pub(crate) mod synth;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod two_qubit;
mod values;

use crate::circuit::ir::{Op, Program, Qubit, flatten};
use crate::support::error::{Result, ensure};
use blocks::optimize_blocks;
pub(crate) use blocks::reversible;
use permute::rename_for_swaps;
use two_qubit::Swaps;

pub(crate) const MAX_LEVEL: u8 = 3;

/// A program of up to this many operations, once expanded, is optimized as a whole.
const FLATTENED_STEPS: usize = 50_000;

/// What the optimizer and the router lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Objective {
    /// Two-qubit gates, though not at any price in depth
    Gates,
    /// Layers of two-qubit gates
    Depth,
    /// The chance of a run without error, from the gates' errors and the time that qubits idle
    Success,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OptimizeOptions {
    /// 0 changes nothing, 1 runs the quick passes, 2 adds a search and 3 searches for longer.
    pub(crate) level: u8,
    /// `None` stands for `Success` on a device and for `Gates` without one.
    pub(crate) objective: Option<Objective>,
    /// Rotations by fewer radians than this are dropped.
    pub(crate) approximate: f64,
    /// Assumes that every qubit starts at 0.
    pub(crate) zero_input: bool,
    /// Lets qubits end on other wires than they began on, which makes swaps free.
    pub(crate) allow_permutation: bool,
    /// Uncomputes by measurement where the result is known to be 0.
    pub(crate) dynamic: bool,
    /// Keeps every block that has a role as a block, and moves no gate across its boundary.
    pub(crate) keep_blocks: bool,
    pub(crate) seed: u64,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self {
            level: 2,
            objective: None,
            approximate: 0.0,
            zero_input: false,
            allow_permutation: false,
            dynamic: false,
            keep_blocks: false,
            seed: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Optimized {
    pub(crate) program: Program,
    /// Position `i` holds the wire on which the input's qubit `i` ends. Measurements follow it.
    pub(crate) permutation: Vec<Qubit>,
    /// The most by which `approximate` moved any final state, as a distance between unit vectors.
    pub(crate) error_bound: f64,
}

/// An equivalent program with no more two-qubit gates.
pub(crate) fn optimize(program: &Program, options: &OptimizeOptions) -> Result<Optimized> {
    ensure!(options.level <= MAX_LEVEL, "the level must be from 0 to {MAX_LEVEL}");
    // A circuit on a device's own qubits must keep to its couplers, and the search knows none.
    let level = if program.physical { options.level.min(1) } else { options.level };
    let mut permutation: Vec<Qubit> = (0..program.qubits()).collect();
    let mut permute = |program: Program, swaps| match options.allow_permutation && !program.physical
    {
        true => with_ops(
            &program,
            rename_for_swaps(program.main.ops().to_vec(), swaps, &mut permutation),
        ),
        false => program,
    };
    let flat = (level > 0 && !options.keep_blocks).then(|| flattened(program)).flatten();
    let mut program = permute(flat.unwrap_or_else(|| program.clone()), Swaps::Whole);
    if options.dynamic {
        program = dynamic::uncompute_by_measurement(&program);
    }
    if level > 0 {
        let main = optimize_blocks(&program, level, options.seed, options.keep_blocks);
        program = permute(program.with_main(main), Swaps::Any);
    }
    Ok(Optimized { program, permutation, error_bound: 0.0 })
}

/// The program as one list of gates, unless that is both long and much longer than its text.
fn flattened(program: &Program) -> Option<Program> {
    let mut written = 0;
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |_| written += 1);
    }
    let flat = flatten(program.main.ops(), program.qubits(), FLATTENED_STEPS.max(4 * written));
    flat.ok().map(|ops| with_ops(program, ops))
}

fn with_ops(program: &Program, ops: Vec<Op>) -> Program {
    program.with_main(program.main.with_ops(ops))
}
