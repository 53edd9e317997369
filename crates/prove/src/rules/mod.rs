//! The exact rules by which one circuit is shown to equal another, and the order to try them in.
//!
//! Each rule either bounds the distance between the two, or is stuck. Being stuck says nothing.

mod fences;
mod logic;
mod order;
mod rotations;
mod skeleton;
mod slices;
mod values;
mod windows;

use std::collections::BTreeMap;
use std::f64::consts::PI;

pub(crate) use fences::same_ops;
pub(crate) use logic::Logic;
use qgibbs_circuit::ir::{Bit, BlockRef, Op, Program, Qubit, Role, Term};
use rotations::Style;
use rustc_hash::FxHashMap;
use values::Knowledge;

use crate::layout::Moves;

/// A rule drops nothing that is further than this from the identity, unless it is told that the
/// step approximates. What it drops is added to the distance.
pub(crate) const SLIGHT: f64 = 1e-9;

/// What is added to the distance for each sum of two angles and each product of small matrices.
const ROUNDING: f64 = 5e-16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stuck {
    /// The rule does not apply, or the circuits differ.
    Open,
    /// The work allowed is used up.
    Effort,
}

/// A bound on the distance in the operator norm, up to a phase for each measurement record.
pub(crate) type Outcome = Result<f64, Stuck>;

fn holds(condition: bool) -> Result<(), Stuck> {
    if condition { Ok(()) } else { Err(Stuck::Open) }
}

/// Whether an operation does nothing to the state but for a global phase.
fn is_inert(op: &Op) -> bool {
    match op {
        Op::Barrier(_) | Op::Delay { .. } | Op::Repeat { times: 0, .. } => true,
        Op::Call(call) => call.block.tally().steps == 0,
        Op::Repeat { .. } | Op::Within(_) | Op::If(_) => {
            op.bodies().into_iter().flatten().all(is_inert)
        }
        _ => false,
    }
}

/// If `sum` is what rounding left of multiples like `part` of an unbound term, the distance that it
/// makes for values of up to 2π.
fn symbolic_distance(sum: f64, part: f64) -> Option<f64> {
    (sum.abs() <= 1e-13 * part.abs().min(1e3)).then(|| PI * sum.abs())
}

/// The claim that the second list does what the first does.
pub(crate) struct Pair<'a> {
    pub(crate) ops: [&'a [Op]; 2],
    /// The wire of the second on which each qubit of the first starts and ends. Both name every
    /// wire, for the first is given idle qubits until it has as many.
    pub(crate) start: Vec<Qubit>,
    pub(crate) end: Vec<Qubit>,
    /// Whether each wire starts at 0.
    pub(crate) zero: Vec<bool>,
}

impl<'a> Pair<'a> {
    /// With every qubit on the wire of its own number.
    fn in_place(ops: [&'a [Op]; 2], zero: Vec<bool>) -> Self {
        let start: Vec<Qubit> = (0..zero.len() as Qubit).collect();
        Self { ops, end: start.clone(), start, zero }
    }

    /// For a second circuit on `width` wires, where `zero` is by the first circuit's qubits and
    /// holds for all that it does not list.
    pub(crate) fn new(ops: [&'a [Op]; 2], width: u32, moves: &Moves, zero: &[bool]) -> Self {
        let width = (width as usize).max(zero.len()).max(moves.len());
        let [start, end] = moves.widened(width);
        let mut on_wires = vec![true; width];
        zero.iter().zip(&start).for_each(|(&zero, &wire)| on_wires[wire as usize] = zero);
        Self { ops, start, end, zero: on_wires }
    }

    /// The same claim, made of the first circuit.
    pub(crate) fn swapped(&self) -> Self {
        let [start, end] = [&self.start, &self.end].map(|wires| {
            let mut qubits = vec![0; wires.len()];
            (0..).zip(wires).for_each(|(qubit, &wire)| qubits[wire as usize] = qubit);
            qubits
        });
        let zero = self.start.iter().map(|&wire| self.zero[wire as usize]).collect();
        Self { ops: [self.ops[1], self.ops[0]], start, end, zero }
    }

    fn width(&self) -> usize {
        self.zero.len()
    }
}

/// What kind of change a pass makes. It only decides which rule is tried first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Gates are moved, merged or synthesized anew, and qubits may move.
    #[default]
    Gates,
    /// Runs on a few wires are replaced, and all else stays.
    Runs,
    /// One stretch of commuting T rotations is replaced by another.
    Cubic,
    /// Calls and loops are opened or replaced, or conditions restated.
    Structure,
    /// Gates are replaced because of the values that their qubits hold.
    Values,
    /// Gates are dropped, or those on one qubit replaced, at a cost in distance.
    Approximation,
}

#[derive(Clone, Copy)]
enum Rule {
    Identities,
    Skeleton,
    Slices,
    Rotations(Style),
    Values(Knowledge),
    Runs,
    Cubic,
    Logic,
}

/// Numbers the unbound terms of expressions.
#[derive(Default)]
struct Symbols {
    parameters: FxHashMap<u32, u32>,
    /// By their debug text, which shows every number in full.
    functions: BTreeMap<String, u32>,
}

impl Symbols {
    fn number(&mut self, term: &Term) -> u32 {
        let next = (self.parameters.len() + self.functions.len()) as u32;
        match term {
            Term::Parameter(index) => *self.parameters.entry(*index).or_insert(next),
            function => *self.functions.entry(format!("{function:?}")).or_insert(next),
        }
    }
}

/// What is taken at its word, because it comes from the circuit that the user gave.
pub(crate) struct Given {
    multi_controlled: Vec<BlockRef>,
}

impl Given {
    pub(crate) fn of<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Self {
        let blocks = programs.into_iter().flat_map(Program::blocks);
        let whole = blocks.filter(|block| matches!(block.role(), Role::MultiControlled(_)));
        Self { multi_controlled: whole.cloned().collect() }
    }
}

/// Two blocks, whether each is inverted, and which of the second's qubits start at 0.
type CallPair = ([u64; 2], [bool; 2], Vec<bool>);

/// Compares one pair of circuits, with all that they call.
pub(crate) struct Prover<'a> {
    given: &'a Given,
    change: Change,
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
    first_scratch: Bit,
    symbols: Symbols,
    calls: FxHashMap<CallPair, Outcome>,
    block_bits: FxHashMap<u64, [Vec<Bit>; 2]>,
    effects: FxHashMap<u64, Vec<values::Effect>>,
    is_monomial: FxHashMap<u64, bool>,
    unloads: FxHashMap<CallPair, Outcome>,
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

    fn spend(&mut self, work: u64) -> Result<(), Stuck> {
        let left = self.work.checked_sub(work);
        self.work = left.unwrap_or(0);
        left.map(drop).ok_or(Stuck::Effort)
    }

    /// Tries each rule that may apply.
    pub(crate) fn equal(&mut self, pair: &Pair) -> Outcome {
        use Knowledge::{Blind, States, Zeros};
        use Rule::{Cubic, Identities, Logic, Rotations, Runs, Skeleton, Slices, Values};
        use Style::{Backward, BothWindows, Plain, Windows};
        let gates = [Windows, BothWindows, Backward, Plain].map(Rotations);
        let values = [Blind, Zeros, States].map(Values);
        let rules = match self.change {
            _ if self.is_hasty => vec![Skeleton, Slices, Rotations(Windows)],
            Change::Values => [&[Skeleton, Slices][..], &values, &gates, &[Logic]].concat(),
            Change::Runs => [&[Runs][..], &gates].concat(),
            Change::Cubic => [&[Identities, Skeleton][..], &gates, &[Cubic]].concat(),
            _ => [&[Skeleton, Slices][..], &gates, &[Runs, Cubic], &values, &[Logic]].concat(),
        };
        let has_zeros = pair.zero.contains(&true);
        for rule in rules {
            let outcome = match rule {
                Skeleton if self.change == Change::Approximation => self.by_any_order(pair),
                Skeleton => self.by_skeleton(pair),
                Slices => self.by_slices(pair),
                Rotations(Backward) if !has_zeros => continue,
                Rotations(style) => self.by_rotations(pair, style),
                Values(knowledge) => self.by_values(pair, knowledge),
                Runs => self.by_windows(pair),
                Cubic => self.by_cubic_form(pair),
                Identities => self.by_identities(pair),
                Logic if self.change == Change::Gates => continue,
                Logic => self.by_logic(pair).and_then(|found| found.distance()),
            };
            if outcome != Err(Stuck::Open) {
                return outcome;
            }
        }
        Err(Stuck::Open)
    }
}
