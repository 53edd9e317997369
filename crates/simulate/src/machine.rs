//! Walks a program's blocks and applies them to a state.

use qgibbs_circuit::ir::{Bit, Block, BlockRef, Call, Formula, Gate, Kind, Op, Qubit, Tally};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::{Progress, Silent};

use super::iteration::{Iterated, Iteration, LEAST_CALLS, Stretch, Subspaces, in_order};
use super::noise::{Choose, Noise};
use super::sparse::{Memos, Move, NEGLIGIBLE, Subspace, Tapes, Vectors};
use super::state::State;

/// The binding of a qubit that nothing touches, which is not simulated.
pub const IDLE: Qubit = Qubit::MAX;

/// Blocks of up to this many steps run gate by gate, which lets their gates join a run.
const SHORT_BLOCK: u128 = 8;

/// What is worth keeping from one program to the next.
#[derive(Default)]
pub struct Caches {
    pub tapes: Tapes,
    memos: Memos,
    pub subspaces: Subspaces,
}

/// What a classical bit holds. A measurement is only carried out once something depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Known(bool),
    Awaits(Qubit),
}

impl Reading {
    pub fn awaited(self) -> Option<Qubit> {
        if let Self::Awaits(qubit) = self { Some(qubit) } else { None }
    }
}

pub struct Machine<'a> {
    pub state: State,
    pub bits: Vec<Reading>,
    /// The qubits that have been measured and not yet collapsed.
    measured: Vec<bool>,
    pub caches: &'a mut Caches,
    choose: &'a mut Choose<'a>,
    pub noise: Option<Noise<'a>>,
    /// Whether iterated blocks are kept out of their subspaces.
    pub gate_by_gate: bool,
    /// Asked at each call of a block whether to stop.
    pub progress: &'a dyn Progress,
}

impl<'a> Machine<'a> {
    pub fn new(
        state: State,
        bits: u32,
        caches: &'a mut Caches,
        choose: &'a mut Choose<'a>,
    ) -> Self {
        let (bits, measured) =
            (vec![Reading::Known(false); bits as usize], vec![false; state.qubits() as usize]);
        Self {
            state,
            bits,
            measured,
            caches,
            choose,
            noise: None,
            gate_by_gate: false,
            progress: &Silent,
        }
    }

    /// Runs `block`, or its inverse, with its qubit `i` on `binding[i]`.
    fn call(&mut self, block: &BlockRef, binding: &[Qubit], inverse: bool) -> Result<()> {
        if self.progress.interrupted() {
            return Err(Error::interrupted());
        }
        if block.tally().steps > SHORT_BLOCK
            && self.noise.is_none()
            && self.state.sparse().is_some()
            && let Some(tape) = self.caches.tapes.of(block)
        {
            let qubits: Vec<Qubit> = tape.qubits.iter().map(|&q| binding[q as usize]).collect();
            qubits.iter().try_for_each(|&qubit| self.collapse_if_measured(qubit))?;
            if self.state.run_tape(&tape, &qubits, inverse, &mut self.caches.memos)? {
                return Ok(());
            }
        }
        // A tape that raised the alarm also comes here, where the block at fault can be named.
        self.run(block, binding, inverse)
    }

    /// Runs `block` operation by operation, and checks its promises and ancillas.
    pub fn run(&mut self, block: &Block, binding: &[Qubit], inverse: bool) -> Result<()> {
        let own: Vec<Qubit> = block.ancillas().filter(|&q| binding[q as usize] != IDLE).collect();
        let ancillas: Vec<Qubit> = own.iter().map(|&qubit| binding[qubit as usize]).collect();
        let found_clean = self.state.first_set(&ancillas)?.is_none();
        self.run_ops(block, block.ops(), binding, inverse)?;
        self.check_promises(block)?;
        if found_clean && let Some(dirty) = self.state.first_set(&ancillas)? {
            return Err(Error::internal(format!(
                "block `{}` leaves its ancilla, qubit {}, dirty",
                block.name(),
                own[dirty]
            )));
        }
        Ok(())
    }

    /// Runs `block` on any input, its ancillas included, and carries out all its measurements.
    pub fn run_unchecked(&mut self, block: &Block, binding: &[Qubit], inverse: bool) -> Result<()> {
        self.run_ops(block, block.ops(), binding, inverse)?;
        (0..self.state.qubits()).try_for_each(|qubit| self.collapse_if_measured(qubit))
    }

    pub(crate) fn check_promises(&mut self, block: &Block) -> Result<()> {
        if self.state.promises_kept()? {
            return Ok(());
        }
        Err(Error::internal(format!(
            "block `{}` has an AND whose target does not start at 0, or an un-AND whose target \
             does not end at 0",
            block.name()
        )))
    }

    pub fn run_ops(
        &mut self,
        block: &Block,
        ops: &[Op],
        binding: &[Qubit],
        inverse: bool,
    ) -> Result<()> {
        let bind = |qubit: Qubit| binding[qubit as usize];
        let mut stretch = Stretch::default();
        for position in 0..ops.len() {
            if stretch.length == 0 {
                let left = if inverse { &ops[..ops.len() - position] } else { &ops[position..] };
                stretch = self.iterate(block, left, binding, inverse)?;
            }
            if stretch.take_one() {
                continue;
            }
            match &ops[if inverse { ops.len() - 1 - position } else { position }] {
                Op::Gate(gate) if inverse => {
                    let mut outcome = Ok(());
                    gate.mapped(bind).for_each_inverse(|gate| {
                        if outcome.is_ok() {
                            outcome = self.gate(&gate);
                        }
                    });
                    outcome?;
                }
                Op::Gate(gate) => self.gate(&gate.mapped(bind))?,
                Op::Call(call) if call.block.tally().steps == 0 => {}
                Op::Call(call) => {
                    self.check_promises(block)?;
                    let callee: Vec<Qubit> = call.qubits.iter().copied().map(bind).collect();
                    self.call(&call.block, &callee, inverse != call.inverse)?;
                }
                Op::Repeat { body, .. } if Tally::of_ops(body).steps == 0 => {}
                Op::Repeat { times, body } => {
                    (0..*times).try_for_each(|_| self.run_ops(block, body, binding, inverse))?;
                }
                Op::Within(within) => {
                    self.run_ops(block, &within.compute, binding, false)?;
                    self.run_ops(block, &within.act, binding, inverse)?;
                    self.run_ops(block, &within.compute, binding, true)?;
                }
                Op::Measure { qubit, bit } => {
                    self.bits[*bit as usize] = Reading::Awaits(bind(*qubit));
                    self.measured[bind(*qubit) as usize] = true;
                }
                Op::Reset(qubit) => {
                    if self.collapse(bind(*qubit))? {
                        self.apply(&Gate::fixed(Kind::X, &[bind(*qubit)]))?;
                    }
                }
                Op::Barrier(_) | Op::Delay { .. } => {}
                Op::Unbound(_) => return Err(Error::input("an angle has no value")),
                Op::Assign(assignment) => {
                    self.settle(&assignment.value)?;
                    for (bit, value) in assignment.results(&|bit| self.is_set(bit)) {
                        self.bits[bit as usize] = Reading::Known(value);
                    }
                }
                Op::If(branch) => {
                    self.settle(&branch.condition)?;
                    let holds = branch.condition.holds(&|bit| self.is_set(bit));
                    let arm = if holds { &branch.then } else { &branch.otherwise };
                    self.run_ops(block, arm, binding, false)?;
                }
            }
        }
        Ok(())
    }

    fn gate(&mut self, gate: &Gate) -> Result<()> {
        self.apply(gate)?;
        match self.noise {
            Some(noise) => noise.after(gate, self.choose)?.iter().try_for_each(|e| self.apply(e)),
            None => Ok(()),
        }
    }

    fn apply(&mut self, gate: &Gate) -> Result<()> {
        use Kind::*;
        match gate.kind {
            Ecr | ISwap | Rzz | Ms => {
                return gate.definition().iter().flatten().try_for_each(|part| self.apply(part));
            }
            Z | S | Sdg | T | Tdg | Rz | Phase | Cz => {}
            Swap => gate.qubits().iter().try_for_each(|&qubit| self.collapse_if_measured(qubit))?,
            _ => self.collapse_if_measured(gate.target())?,
        }
        self.state.gate(gate)
    }

    /// Carries out the measurements that `formula` reads.
    fn settle(&mut self, formula: &Formula) -> Result<()> {
        for bit in formula.bits() {
            if let Some(qubit) = self.bits[bit as usize].awaited() {
                self.collapse(qubit)?;
            }
        }
        Ok(())
    }

    fn is_set(&self, bit: Bit) -> bool {
        self.bits[bit as usize] == Reading::Known(true)
    }

    #[inline]
    pub fn collapse_if_measured(&mut self, qubit: Qubit) -> Result<()> {
        if self.measured[qubit as usize] { self.collapse(qubit).map(drop) } else { Ok(()) }
    }

    fn collapse(&mut self, qubit: Qubit) -> Result<bool> {
        let [zero, one] = self.state.odds(qubit)?;
        let certain = zero.min(one) < NEGLIGIBLE;
        if certain {
            self.state.note_dropped(zero.min(one).sqrt());
        }
        let value = if certain { one > zero } else { (self.choose)(one / (zero + one))? };
        self.state.project(qubit, value, if value { one } else { zero }.sqrt().recip());
        if std::mem::take(&mut self.measured[qubit as usize]) {
            for bit in self.bits.iter_mut().filter(|bit| **bit == Reading::Awaits(qubit)) {
                let misread = self.noise.map_or(0.0, |noise| noise.misread(qubit, value));
                *bit = Reading::Known(value != (misread > 0.0 && (self.choose)(misread)?));
            }
        }
        Ok(value)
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
