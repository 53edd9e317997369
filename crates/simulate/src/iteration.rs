//! Finds where a circuit applies one block many times over, as a quantum walk or a signal
//! processing sequence does, and runs that stretch in the block's [`Subspace`].

use num_complex::Complex64;
use qgibbs_circuit::ir::{Block, BlockRef, Call, Gate, Op, Qubit};
use qgibbs_support::error::Result;

use super::machine::{Caches, Machine};
use super::sparse::{Move, Subspace, Vectors};
use super::state::State;

/// Finding a subspace takes a few runs of the block, which fewer calls than this do not repay.
const LEAST_CALLS: u64 = 8;
/// A shorter block is as quick gate by gate.
const LEAST_STEPS: u128 = 32;
const BLOCKS_REMEMBERED: usize = 8;

/// Calls of one block on the same qubits, with nothing but diagonal one-qubit gates between them.
struct Iteration<'a> {
    call: &'a Call,
    calls: u64,
    /// The block's qubits that the diagonal gates act on.
    turned: Vec<usize>,
}

impl<'a> Iteration<'a> {
    fn starting_at(op: &'a Op) -> Option<Self> {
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
    fn admit(&mut self, op: &Op, inverse: bool) -> Option<Move> {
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

fn in_order(ops: &[Op], inverse: bool) -> impl Iterator<Item = &Op> {
    (0..ops.len()).map(move |at| &ops[if inverse { ops.len() - 1 - at } else { at }])
}

struct Iterated {
    block: BlockRef,
    turned: Vec<usize>,
    /// `None` once the block has proved to have no small subspace.
    subspace: Option<Subspace>,
}

/// The blocks that were iterated last, the latest last.
#[derive(Default)]
pub struct Subspaces(Vec<Iterated>);

impl Subspaces {
    /// Whether `block` has a small subspace, or is called by a block that has.
    fn is_promising(&self, block: &BlockRef) -> bool {
        let calls_it = |op: &Op| matches!(op, Op::Call(call) if call.block.id() == block.id());
        (self.0.iter().filter(|known| known.subspace.is_some()))
            .any(|known| known.block.id() == block.id() || known.block.ops().iter().any(calls_it))
    }

    fn take(&mut self, iteration: &Iteration) -> Option<Iterated> {
        let same = |known: &Iterated| {
            known.block.id() == iteration.call.block.id()
                && iteration.turned.iter().all(|qubit| known.turned.contains(qubit))
        };
        self.0.iter().position(same).map(|position| self.0.remove(position))
    }

    fn keep(&mut self, iterated: Iterated) {
        self.0.push(iterated);
        self.0.drain(..self.0.len().saturating_sub(BLOCKS_REMEMBERED));
    }
}

/// How many operations an iteration takes up, and whether they have been applied.
#[derive(Default)]
pub struct Stretch {
    pub length: usize,
    applied: bool,
}

impl Stretch {
    /// Moves past one operation, and returns whether it has been applied.
    pub fn take_one(&mut self) -> bool {
        self.length = self.length.saturating_sub(1);
        self.applied
    }
}

impl Machine<'_> {
    /// Runs the iteration that `ops` start with, or end with if `inverse`, where there is one and
    /// its block has a small subspace.
    #[inline]
    pub fn iterate(
        &mut self,
        caller: &Block,
        ops: &[Op],
        binding: &[Qubit],
        inverse: bool,
    ) -> Result<Stretch> {
        match in_order(ops, inverse).next().and_then(Iteration::starting_at) {
            Some(iteration) => self.run_iteration(iteration, caller, ops, binding, inverse),
            None => Ok(Stretch::default()),
        }
    }

    fn run_iteration(
        &mut self,
        mut iteration: Iteration,
        caller: &Block,
        ops: &[Op],
        binding: &[Qubit],
        inverse: bool,
    ) -> Result<Stretch> {
        let block = &iteration.call.block;
        if self.gate_by_gate
            || self.noise.is_some()
            || self.state.sparse().is_none()
            || self.caches.tapes.of(block).is_some()
        {
            return Ok(Stretch::default());
        }
        self.check_promises(caller)?;
        let moves: Vec<Move> =
            in_order(ops, inverse).map_while(|op| iteration.admit(op, inverse)).collect();
        let worthwhile = iteration.calls >= LEAST_CALLS
            || iteration.calls > 0 && self.caches.subspaces.is_promising(block);
        let applied = worthwhile && self.run_in_subspace(&iteration, &moves, binding)?;
        Ok(Stretch { length: moves.len(), applied })
    }

    fn run_in_subspace(
        &mut self,
        iteration: &Iteration,
        moves: &[Move],
        binding: &[Qubit],
    ) -> Result<bool> {
        let Call { block, qubits, .. } = iteration.call;
        let qubits: Vec<Qubit> = qubits.iter().map(|&qubit| binding[qubit as usize]).collect();
        qubits.iter().try_for_each(|&qubit| self.collapse_if_measured(qubit))?;
        let known = self.caches.subspaces.take(iteration);
        let is_new = known.is_none();
        let mut iterated = known.unwrap_or_else(|| Iterated {
            block: block.clone(),
            turned: iteration.turned.clone(),
            subspace: None,
        });
        let (limits, caches) = (self.state.limits(), &mut *self.caches);
        let mut propagate = |vectors: &Vectors| {
            simulate_gates(block, State::tagged(block.width(), vectors, limits), caches)
        };
        let Iterated { turned, subspace, .. } = &mut iterated;
        let applied = (is_new || subspace.is_some())
            && self.state.transform(&qubits, |vectors| {
                if is_new {
                    *subspace = Subspace::new(qubits.len(), turned, vectors, &mut propagate);
                }
                subspace.as_mut()?.evolve(vectors, moves, &mut propagate)
            })?;
        subspace.take_if(|_| !applied);
        self.caches.subspaces.keep(iterated);
        Ok(applied)
    }
}

/// Runs `block` gate by gate on tagged vectors. After a fault or past a limit it gives up, and the
/// run that takes its place reports that.
fn simulate_gates(block: &BlockRef, state: State, caches: &mut Caches) -> Option<Vectors> {
    let mut choose = |_| Ok(false);
    let mut machine = Machine::new(state, 0, caches, &mut choose);
    machine.gate_by_gate = true;
    machine.run(block, &(0..block.width()).collect::<Vec<_>>(), false).ok()?;
    machine.state.untagged(block.width())
}
