//! What the rules share while they compare two circuits: the work left, and what is known of blocks.

use std::collections::BTreeMap;

use qgibbs_circuit::ir::{Bit, BlockRef, Program, Role, Term};
use rustc_hash::FxHashMap;

use super::claim::{Change, Outcome, Stuck};

/// Numbers the unbound terms of expressions.
#[derive(Default)]
pub(super) struct Symbols {
    parameters: FxHashMap<u32, u32>,
    /// By their debug text, which shows every number in full.
    functions: BTreeMap<String, u32>,
}

impl Symbols {
    pub(super) fn number(&mut self, term: &Term) -> u32 {
        let next = (self.parameters.len() + self.functions.len()) as u32;
        match term {
            Term::Parameter(index) => *self.parameters.entry(*index).or_insert(next),
            function => *self.functions.entry(format!("{function:?}")).or_insert(next),
        }
    }
}

/// What is taken at its word, because it comes from the circuit that the user gave.
pub(crate) struct Given {
    pub(super) multi_controlled: Vec<BlockRef>,
}

impl Given {
    pub(crate) fn of<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Self {
        let blocks = programs.into_iter().flat_map(Program::blocks);
        let whole = blocks.filter(|block| matches!(block.role(), Role::MultiControlled(_)));
        Self { multi_controlled: whole.cloned().collect() }
    }
}

/// What some operations do to the value of a qubit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Kept,
    Cleared,
    Unknown,
}

/// Two blocks, whether each is inverted, and which of the second's qubits start at 0.
type CallPair = ([u64; 2], [bool; 2], Vec<bool>);

/// Compares one pair of circuits, with all that they call.
pub(crate) struct Prover<'a> {
    pub(super) given: &'a Given,
    pub(super) change: Change,
    /// The work that is left, in about a nanosecond.
    pub(crate) work: u64,
    /// Whether to try the likeliest rule alone, and give up early.
    pub(crate) is_hasty: bool,
    /// Whether the first circuit's `And` and `Unand` gates and clean registers are known to keep
    /// their promises.
    pub(crate) has_promises: bool,
    /// Whether it follows that the second's do too.
    pub(crate) keeps_promises: bool,
    /// The bits from this one on are the second circuit's alone.
    pub(super) first_scratch: Bit,
    pub(super) symbols: Symbols,
    pub(super) calls: FxHashMap<CallPair, Outcome>,
    pub(super) block_bits: FxHashMap<u64, [Vec<Bit>; 2]>,
    pub(super) effects: FxHashMap<u64, Vec<Effect>>,
    pub(super) is_monomial: FxHashMap<u64, bool>,
    pub(super) unloads: FxHashMap<CallPair, Outcome>,
}

impl<'a> Prover<'a> {
    pub(crate) fn new(given: &'a Given, change: Change, first_scratch: Bit, work: u64) -> Self {
        Self {
            given,
            change,
            work,
            is_hasty: false,
            has_promises: false,
            keeps_promises: true,
            first_scratch,
            symbols: Symbols::default(),
            calls: FxHashMap::default(),
            block_bits: FxHashMap::default(),
            effects: FxHashMap::default(),
            is_monomial: FxHashMap::default(),
            unloads: FxHashMap::default(),
        }
    }

    pub(super) fn spend(&mut self, work: u64) -> Result<(), Stuck> {
        let left = self.work.checked_sub(work);
        self.work = left.unwrap_or(0);
        left.map(drop).ok_or(Stuck::Effort)
    }
}
