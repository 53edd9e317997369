//! What the writer keeps while it writes a file.

use rustc_hash::FxHashMap;

use super::bits::Bits;
use super::names::Names;
use super::style::Style;
use crate::ir::{BlockRef, Call, Op};
use crate::qasm::spelling::HELPERS;

pub(super) struct Writer {
    pub(super) style: Style,
    pub(super) names: Names,
    pub(super) bits: Bits,
    pub(super) parameters: Vec<String>,
    pub(super) uses_delay_gate: bool,
    pub(super) definitions: String,
    /// The gate name of each block, by its id and whether it is inverted.
    pub(super) defined: FxHashMap<(u64, bool), String>,
    /// The body of each doubled loop as a call, by the body's address.
    pub(super) loops: FxHashMap<*const Op, Call>,
    /// For a block's id, the blocks that run it 2, 4, 8, … times.
    pub(super) doubled: FxHashMap<u64, Vec<BlockRef>>,
    pub(super) helpers_used: [bool; HELPERS.len()],
    pub(super) defers_measurements: bool,
    /// Whether a measurement has overwritten a bit that the current version 2 `if` tests.
    pub(super) condition_changed: bool,
}
