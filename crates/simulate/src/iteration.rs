//! Finds where a circuit applies one block many times over, as a quantum walk or a signal
//! processing sequence does, so that the stretch can run in the block's [`Subspace`].

use num_complex::Complex64;
use qgibbs_circuit::ir::{BlockRef, Call, Gate, Op};

use super::sparse::{Move, Subspace};

/// Finding a subspace takes a few runs of the block, which fewer calls than this do not repay.
pub(super) const LEAST_CALLS: u64 = 8;
/// A shorter block is as quick gate by gate.
const LEAST_STEPS: u128 = 32;
const BLOCKS_REMEMBERED: usize = 8;

/// Calls of one block on the same qubits, with nothing but diagonal one-qubit gates between them.
pub(super) struct Iteration<'a> {
    pub(super) call: &'a Call,
    pub(super) calls: u64,
    /// The block's qubits that the diagonal gates act on.
    pub(super) turned: Vec<usize>,
}

impl<'a> Iteration<'a> {
    pub(super) fn starting_at(op: &'a Op) -> Option<Self> {
        match op {
            Op::Call(call) => {
                let tally = call.block.tally();
                (tally.steps >= LEAST_STEPS && tally.is_unitary()).then(|| Self {
                    call,
                    calls: 0,
                    turned: Vec::new(),
                })
            }
            Op::Repeat { body, .. } => body.iter().take(2).find_map(Self::starting_at),
            _ => None,
        }
    }

    /// The move that `op`, or its inverse, makes, if it belongs to this iteration.
    pub(super) fn admit(&mut self, op: &Op, inverse: bool) -> Option<Move> {
        match op {
            Op::Call(call)
                if call.block.id() == self.call.block.id() && call.qubits == self.call.qubits =>
            {
                self.calls = self.calls.saturating_add(1);
                Some(Move::Call { inverse: inverse != call.inverse })
            }
            Op::Gate(gate) => {
                let entries =
                    diagonal(gate)?.map(|entry| if inverse { entry.conj() } else { entry });
                let qubit = self.call.qubits.iter().position(|&qubit| qubit == gate.target())?;
                if !self.turned.contains(&qubit) {
                    self.turned.push(qubit);
                }
                Some(Move::Diagonal { qubit, entries })
            }
            Op::Repeat { times, body } => {
                let mut inner = Self { call: self.call, calls: 0, turned: self.turned.clone() };
                let moves = in_order(body, inverse).map(|op| inner.admit(op, inverse));
                let body = moves.collect::<Option<_>>().filter(|_| inner.calls > 0)?;
                self.calls = self.calls.saturating_add(inner.calls.saturating_mul(*times));
                self.turned = inner.turned;
                Some(Move::Repeat { times: *times, body })
            }
            _ => None,
        }
    }
}

fn diagonal(gate: &Gate) -> Option<[Complex64; 2]> {
    let [[first, above], [below, second]] = gate.matrix2()?;
    (above == Complex64::ZERO && below == Complex64::ZERO).then_some([first, second])
}

pub(super) fn in_order(ops: &[Op], inverse: bool) -> impl Iterator<Item = &Op> {
    (0..ops.len()).map(move |at| &ops[if inverse { ops.len() - 1 - at } else { at }])
}

pub(super) struct Iterated {
    pub(super) block: BlockRef,
    pub(super) turned: Vec<usize>,
    /// `None` once the block has proved to have no small subspace.
    pub(super) subspace: Option<Subspace>,
}

/// The blocks that were iterated last, the latest last.
#[derive(Default)]
pub struct Subspaces(Vec<Iterated>);

impl Subspaces {
    /// Whether `block` has a small subspace, or is called by a block that has.
    pub(super) fn is_promising(&self, block: &BlockRef) -> bool {
        let calls_it = |op: &Op| matches!(op, Op::Call(call) if call.block.id() == block.id());
        (self.0.iter().filter(|known| known.subspace.is_some()))
            .any(|known| known.block.id() == block.id() || known.block.ops().iter().any(calls_it))
    }

    pub(super) fn take(&mut self, iteration: &Iteration) -> Option<Iterated> {
        let same = |known: &Iterated| {
            known.block.id() == iteration.call.block.id()
                && iteration.turned.iter().all(|qubit| known.turned.contains(qubit))
        };
        self.0.iter().position(same).map(|position| self.0.remove(position))
    }

    pub(super) fn keep(&mut self, iterated: Iterated) {
        self.0.push(iterated);
        self.0.drain(..self.0.len().saturating_sub(BLOCKS_REMEMBERED));
    }
}

/// How many operations an iteration takes up, and whether they have been applied.
#[derive(Default)]
pub struct Stretch {
    pub length: usize,
    pub(super) applied: bool,
}

impl Stretch {
    /// Moves past one operation, and returns whether it has been applied.
    pub(crate) fn take_one(&mut self) -> bool {
        self.length = self.length.saturating_sub(1);
        self.applied
    }
}
