//! The optimizer. It lowers the number of two-qubit gates and keeps the unitary up to a phase.

mod cancel;
mod fuse;
mod gates;
mod levels;
mod pieces;
mod stages;
pub(crate) mod synth;
#[cfg(test)]
mod testing;
mod two_qubit;

use crate::error::Result;
use crate::ir::{BlockRef, Program, Qubit, flatten};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    /// 0 changes nothing, 1 runs the quick passes, 2 adds a search and 3 searches for longer.
    pub(crate) level: u8,
    /// Lets qubits end on other wires than they began on, which makes swaps free.
    pub(crate) allow_permutation: bool,
    /// Uncomputes by measurement where the result is known to be 0.
    pub(crate) dynamic: bool,
    /// Keeps every block that has a role as a block, and moves no gate across its boundary.
    pub(crate) keep_blocks: bool,
    pub(crate) seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { level: 2, allow_permutation: false, dynamic: false, keep_blocks: false, seed: 0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Optimized {
    pub(crate) program: Program,
    /// Position `i` holds the wire on which the input's qubit `i` ends. Measurements follow it.
    pub(crate) permutation: Vec<Qubit>,
}

pub(crate) fn optimize(program: &Program, options: &Options) -> Result<Optimized> {
    let mut program = program.clone();
    if options.level > 0
        && !options.keep_blocks
        && let Ok(flat) = flatten(program.main.ops(), program.qubits(), 1 << 20)
    {
        program = program.with_main(program.main.with_ops(stages::rewrite(flat, levels::improve)));
    }
    Ok(Optimized { permutation: (0..program.qubits()).collect(), program })
}

pub(crate) fn reversible(block: &BlockRef) -> BlockRef {
    block.with_ops(stages::rewrite(block.ops().to_vec(), cancel::cancel_inverses))
}
