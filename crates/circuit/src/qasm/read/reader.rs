//! What the reader keeps while it reads a file.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::definitions::Gates;
use super::fault::{Fault, Located};
use super::symbols::Symbols;
use super::syntax::Subroutine;
use super::types::Type;
use super::value::Value;
use super::wires::Wires;
use crate::ir::{Bit, BitRegister, BlockRef, Op, Qubit};

/// A file may take this many steps to expand, and `STEPS_PER_BYTE` more for each of its bytes.
pub(super) const FREE_STEPS: usize = 1 << 22;
pub(super) const STEPS_PER_BYTE: usize = 4;

pub(super) struct Source {
    pub(super) name: String,
    pub(super) text: String,
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    /// Room for the included files, which must outlive the names that point into them.
    pub(super) included: &'a [OnceCell<Source>],
    /// The files that are being included now.
    pub(super) open_files: Vec<PathBuf>,
    /// `None` until the header or a standard include settles it, and read as version 3 till then.
    pub(super) version_2: Option<bool>,
    pub(super) symbols: Symbols<'a>,
    pub(super) gates: Gates<'a>,
    pub(super) controlled_blocks: FxHashMap<(u64, usize), BlockRef>,
    pub(super) whole_gates: WholeGates,
    pub(super) subroutines: FxHashMap<&'a str, Rc<Routine<'a>>>,
    pub(super) variables: Vec<Variable<'a>>,
    pub(super) parameters: Vec<String>,
    /// The bits that something has measured into or assigned to.
    pub(super) written: FxHashSet<Bit>,
    /// The bits that hold a constant which the top level assigned.
    pub(super) known_bits: FxHashMap<Bit, bool>,
    /// Gives variables their first values.
    pub(super) prologue: Vec<Op>,
    /// What the calls in the current statement's expressions do.
    pub(super) effects: Body,
    /// The `break`, `continue` or `return` that is being followed, and its keyword.
    pub(super) jump: Option<(Jump<'a>, &'a str)>,
    /// How many branches on measured bits lie around the current statement.
    pub(super) branches: usize,
    /// How often a variable has changed in a way that the operations do not show.
    pub(super) changes: usize,
    /// The qubits that Braket's result pragmas name, each with its basis.
    pub(super) observed: IndexMap<Qubit, Basis>,
    pub(super) dropped: Vec<String>,
    /// The width that a note gives a circuit on physical qubits.
    pub(super) stated_qubits: u32,
    /// The registers that, by its notes, a Braket file's one register joins.
    pub(super) stated_bits: Vec<BitRegister>,
    pub(super) steps_left: usize,
    /// How many bodies are being run, one inside another.
    pub(super) nesting: usize,
    /// Whether a definition is only being checked, so that the gates in it are not expanded.
    pub(super) checking: bool,
    pub(super) stack: Vec<Value<'a>>,
    pub(super) scratch: Vec<Scratch<'a>>,
}

/// An observable on one qubit.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Basis {
    I,
    X,
    Y,
    Z,
    H,
}

pub(super) enum Jump<'a> {
    Break,
    Continue,
    Return(Option<Value<'a>>),
}

pub(super) struct Variable<'a> {
    pub(super) name: &'a str,
    pub(super) of_type: Type,
    /// How many branches on measured bits lie around its declaration.
    pub(super) branches: usize,
    /// Whether a gate's body has read it, so that it must not change.
    pub(super) is_captured: bool,
    pub(super) content: Content<'a>,
}

pub(super) enum Content<'a> {
    Unset,
    Known(Value<'a>),
    Stored(Wires),
}

pub(super) struct Routine<'a> {
    pub(super) definition: Subroutine<'a>,
    /// For each formal, whether the body changes it and so needs a copy of its own.
    pub(super) copies: Vec<bool>,
}

/// The blocks of multi-controlled gates, by their name, width and angle.
#[derive(Default)]
pub(super) struct WholeGates {
    pub(super) blocks: FxHashMap<(&'static str, usize, u64), BlockRef>,
    /// The operations in those that are not yet charged to the file's budget.
    pub(super) unpaid: usize,
}

/// Buffers that one statement after another reuses.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    pub(super) values: Vec<Value<'a>>,
    pub(super) operands: Vec<Wires>,
    pub(super) qubits: Vec<Qubit>,
}

impl<'a> Reader<'a> {
    pub(super) fn drop_with_remark(&mut self, what: &str) {
        if !self.dropped.iter().any(|known| known == what) {
            self.dropped.push(what.into());
        }
    }

    /// Charges work and memory to the budget that stops a short file from taking all of either.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize, at: &'a str) -> Located<'a> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(|| {
            let message = format!(
                "the file expands past its limit of {FREE_STEPS} steps and {STEPS_PER_BYTE} for each byte"
            );
            Fault::limit(at, message).with_help(
                "gates without parameters, and loops that do not read their counter, are not \
                 expanded and can be of any size",
            )
        })?;
        Ok(())
    }
}
