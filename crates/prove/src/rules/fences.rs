//! Compares two operations that are no gates: measurements, conditions, loops and calls.

use std::slice;

use qgibbs_circuit::ir::{Bit, Block, Call, Controlled, Op, Qubit, Role, inverse_ops};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Outcome, Pair, Stuck, holds};
use super::prover::Prover;

impl Prover<'_> {
    /// The bits that an operation may read and those that it may write, through calls too.
    pub(super) fn bits_of(&mut self, op: &Op) -> [Vec<Bit>; 2] {
        self.bits_in(slice::from_ref(op))
    }

    pub(super) fn bits_in(&mut self, ops: &[Op]) -> [Vec<Bit>; 2] {
        let mut bits = [Vec::new(), Vec::new()];
        for op in ops {
            op.for_each_nested(&mut |op| match op {
                Op::Gate(_) => {}
                Op::Call(Call { block, .. }) if !block.tally().is_unitary() => {
                    if !self.block_bits.contains_key(&block.id()) {
                        let inner = self.bits_in(block.ops());
                        self.block_bits.insert(block.id(), inner);
                    }
                    let inner = &self.block_bits[&block.id()];
                    bits.iter_mut().zip(inner).for_each(|(all, inner)| all.extend(inner));
                }
                op => {
                    bits[0].extend(op.bits_read());
                    bits[1].extend(op.bits_written());
                }
            });
        }
        for list in &mut bits {
            list.sort_unstable();
            list.dedup();
        }
        bits
    }

    /// The gate that a block stands for, if it is one of the user's own multi-controlled gates.
    pub(super) fn meaning(&self, block: &Block) -> Option<Controlled> {
        let Role::MultiControlled(action) = block.role() else { return None };
        let is_it = |given: &Block| {
            given.id() == block.id()
                || (given.role(), given.width()) == (block.role(), block.width())
                    && same_ops(given.ops(), block.ops(), &mut Default::default())
        };
        self.given.multi_controlled.iter().any(|given| is_it(given)).then_some(action)
    }

    /// Whether `second` does what `first` does on the wires `wire_of` its qubits, and nothing to
    /// any other. `is_zero` names wires that are at 0 before and after each run of a body.
    pub(super) fn same_fences(
        &mut self,
        first: &Op,
        second: &Op,
        wire_of: &dyn Fn(Qubit) -> Qubit,
        is_zero: &dyn Fn(Qubit) -> bool,
    ) -> Outcome {
        let exactly = |same: bool| holds(same).map(|()| 0.0);
        let mut body = |at: usize| {
            self.same_bodies([first.bodies()[at], second.bodies()[at]], wire_of, is_zero)
        };
        match (first, second) {
            (&Op::Measure { qubit, bit }, &Op::Measure { qubit: wire, bit: other }) => {
                exactly((wire_of(qubit), bit) == (wire, other))
            }
            (&Op::Reset(qubit), &Op::Reset(wire)) => exactly(wire_of(qubit) == wire),
            (Op::Assign(a), Op::Assign(b)) => exactly(a == b),
            (Op::If(a), Op::If(b)) if a.condition == b.condition => Ok(body(0)?.max(body(1)?)),
            (Op::Repeat { times, .. }, Op::Repeat { times: other, .. }) if times == other => {
                Ok(*times as f64 * body(0)?)
            }
            (Op::Within(_), Op::Within(_)) => Ok(2.0 * body(0)? + body(1)?),
            (Op::Call(a), Op::Call(b)) => {
                let (own, more) = b.qubits.split_at_checked(a.qubits.len()).ok_or(Stuck::Open)?;
                holds(a.qubits.iter().map(|&qubit| wire_of(qubit)).eq(own.iter().copied()))?;
                self.same_calls([a, b], more.iter().map(|&wire| is_zero(wire)))
            }
            _ => Err(Stuck::Open),
        }
    }

    /// The distance from the identity of an `if` whose arms come to nothing.
    pub(super) fn void(&mut self, op: &Op) -> Option<f64> {
        let Op::If(branch) = op else { return None };
        let is_hasty = std::mem::replace(&mut self.is_hasty, true);
        let arms = [&branch.then, &branch.otherwise]
            .map(|arm| self.same_bodies([&[], arm], &|qubit| qubit, &|_| false).ok());
        self.is_hasty = is_hasty;
        Some(arms[0]?.max(arms[1]?))
    }

    /// Compares two lists on just the wires that they touch.
    pub(super) fn same_bodies(
        &mut self,
        [first, second]: [&[Op]; 2],
        wire_of: &dyn Fn(Qubit) -> Qubit,
        is_zero: &dyn Fn(Qubit) -> bool,
    ) -> Outcome {
        let mut wires: FxHashMap<Qubit, Qubit> = FxHashMap::default();
        let (mut zero, mut renamed) = (Vec::new(), 0);
        let mut number = |wire: Qubit| {
            renamed += 1;
            *wires.entry(wire).or_insert_with(|| {
                zero.push(is_zero(wire));
                zero.len() as Qubit - 1
            })
        };
        let first: Vec<Op> = first.iter().map(|op| op.renamed(|at| number(wire_of(at)))).collect();
        let second: Vec<Op> = second.iter().map(|op| op.renamed(&mut number)).collect();
        self.spend(500 + 50 * renamed)?;
        self.equal(&Pair::in_place([&first, &second], zero))
    }

    /// The second may take more qubits than the first, of which `spare` says whether each is at 0.
    fn same_calls(&mut self, [a, b]: [&Call; 2], spare: impl Iterator<Item = bool>) -> Outcome {
        let (blocks, inverse) = ([&a.block, &b.block], [a.inverse, b.inverse]);
        if blocks[0].id() == blocks[1].id() && inverse[0] == inverse[1] {
            return Ok(0.0);
        }
        let mut zero = vec![false; a.qubits.len()];
        a.block.ancillas().for_each(|ancilla| zero[ancilla as usize] = self.has_promises);
        zero.extend(spare);
        let key = (blocks.map(|block| block.id()), inverse, zero.clone());
        if let Some(&known) = self.calls.get(&key) {
            return known;
        }
        let keeps_promises = b.block.ancillas().all(|ancilla| zero[ancilla as usize]);
        let whole = [a, b].map(|call| [on_own_qubits(call)]);
        let by_meaning = |prover: &mut Self, zero| {
            holds(prover.meaning(&a.block).is_some())?;
            prover.by_logic(&Pair::in_place([&whole[0], &whole[1]], zero))?.distance()
        };
        let outcome = if a.qubits.len() < b.qubits.len() {
            by_meaning(self, zero)
        } else {
            // Promises are about the direction in which a block runs.
            let undone = [a, b].map(|call| call.inverse.then(|| inverse_ops(call.block.ops())));
            let ops = [0, 1].map(|side| undone[side].as_deref().unwrap_or(blocks[side].ops()));
            match self.equal(&Pair::in_place(ops, zero.clone())) {
                Err(Stuck::Open) if !self.is_hasty => by_meaning(self, zero),
                decided => decided,
            }
        };
        self.keeps_promises &= keeps_promises || outcome.is_err();
        self.calls.insert(key, outcome);
        outcome
    }
}

/// The same call on the qubits from 0 up.
pub(super) fn on_own_qubits(call: &Call) -> Op {
    Op::Call(Call { qubits: (0..call.block.width()).collect(), ..call.clone() })
}

/// Whether two lists hold the same operations in the same order. `same_blocks` keeps the pairs of
/// blocks that were found to.
pub(crate) fn same_ops(first: &[Op], second: &[Op], same_blocks: &mut FxHashSet<[u64; 2]>) -> bool {
    first.len() == second.len()
        && first.iter().zip(second).all(|(first, second)| {
            let same_head = match (first, second) {
                (Op::Gate(a), Op::Gate(b)) => a == b,
                (Op::Unbound(a), Op::Unbound(b)) => a == b,
                (Op::Assign(a), Op::Assign(b)) => a == b,
                (Op::Delay { .. }, Op::Delay { .. }) => true,
                (Op::Reset(a), Op::Reset(b)) => a == b,
                (Op::Measure { qubit, bit }, Op::Measure { qubit: other, bit: other_bit }) => {
                    (qubit, bit) == (other, other_bit)
                }
                (Op::If(a), Op::If(b)) => a.condition == b.condition,
                (Op::Repeat { times, .. }, Op::Repeat { times: other, .. }) => times == other,
                (Op::Within(_), Op::Within(_)) | (Op::Barrier(_), Op::Barrier(_)) => true,
                // A pair that differs ends the whole comparison, so it can be noted beforehand.
                (Op::Call(a), Op::Call(b)) => {
                    (&a.qubits, a.inverse) == (&b.qubits, b.inverse)
                        && (!same_blocks.insert([a.block.id(), b.block.id()])
                            || same_ops(a.block.ops(), b.block.ops(), same_blocks))
                }
                _ => false,
            };
            let mut bodies = first.bodies().into_iter().zip(second.bodies());
            same_head && bodies.all(|(a, b)| same_ops(a, b, same_blocks))
        })
}
