//! What a block or a loop is proved to do to the value of each of its qubits.

use std::rc::Rc;

use qgibbs_circuit::ir::{BlockRef, Call, Gate, Kind, Op, Qubit, touched_qubits};
use rustc_hash::FxHashMap;

use crate::opt::values::{Value, Values, branches};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Kept,
    Cleared,
    Unknown,
}

#[derive(Default)]
pub(super) struct Effects {
    of_blocks: FxHashMap<u64, Rc<[Effect]>>,
    branching_blocks: FxHashMap<u64, bool>,
}

/// The values with which a block starts: its ancillas at 0, and nothing else known.
pub(super) fn entry_values(block: &BlockRef) -> Values {
    let mut values = Values::unknown(block.width() as usize);
    block.ancillas().for_each(|ancilla| values.set(ancilla, 0));
    values
}

/// Follows a gate, and takes `And` and `Unand` at their word.
pub(super) fn follow_gate(gate: &Gate, values: &mut Values) {
    if gate.kind == Kind::And {
        values.set(gate.target(), 0);
    }
    values.apply(gate);
    if gate.kind == Kind::Unand {
        values.set(gate.target(), 0);
    }
}

impl Effects {
    /// The effect of running `block` forwards.
    pub(super) fn of(&mut self, block: &BlockRef) -> Rc<[Effect]> {
        if let Some(known) = self.of_blocks.get(&block.id()) {
            return known.clone();
        }
        let qubits: Vec<Qubit> = (0..block.width()).collect();
        let mut effects = self.observe(block.ops(), &qubits, &mut entry_values(block));
        block.ancillas().for_each(|ancilla| effects[ancilla as usize] = Effect::Kept);
        self.of_blocks.entry(block.id()).or_insert(effects.into()).clone()
    }

    /// Moves `values` past `op`.
    pub(super) fn follow(&mut self, op: &Op, values: &mut Values) {
        match op {
            Op::Gate(gate) => follow_gate(gate, values),
            Op::Call(call) => self.follow_call(call, values),
            Op::Repeat { body, .. } => self.enter_loop(body, values),
            Op::Within(within) => {
                let qubits = touched_qubits(&within.compute);
                let before = values.read(&qubits);
                within.compute.iter().for_each(|op| self.follow(op, values));
                let effects = self.observe(&within.act, &qubits, values);
                // Between Hadamards a sign is a flip, so there it is not enough to keep the values.
                let undone = effects.iter().all(|&effect| effect == Effect::Kept)
                    && !self.branches(&within.compute);
                for (qubit, before) in qubits.into_iter().zip(before) {
                    let after = if undone { before } else { values.fresh() };
                    values.set(qubit, after);
                }
            }
            Op::Reset(qubit) => values.set(*qubit, 0),
            Op::Measure { .. } | Op::Barrier(_) | Op::Delay { .. } | Op::Assign(_) => {}
            Op::Unbound(unbound) if matches!(unbound.kind(), Kind::Rz | Kind::Rzz) => {}
            Op::Unbound(unbound) => values.forget(unbound.qubits()[0]),
            Op::If(branch) => {
                self.enter_loop(&branch.then, values);
                self.enter_loop(&branch.otherwise, values);
            }
        }
    }

    /// Leaves in `values` what holds after any number of runs of `body`, none included.
    pub(super) fn enter_loop(&mut self, body: &[Op], values: &mut Values) {
        let qubits = touched_qubits(body);
        let before = values.read(&qubits);
        qubits.iter().for_each(|&qubit| values.forget(qubit));
        let effects = self.observe(body, &qubits, values);
        for ((qubit, before), effect) in qubits.into_iter().zip(before).zip(effects) {
            match (effect, before) {
                (Effect::Kept, _) | (Effect::Cleared, 0) => values.set(qubit, before),
                _ => values.forget(qubit),
            }
        }
    }

    /// Whether `ops` may turn a basis state into a superposition.
    fn branches(&mut self, ops: &[Op]) -> bool {
        ops.iter().any(|op| match op {
            Op::Gate(gate) => branches(gate),
            Op::Unbound(unbound) => !matches!(unbound.kind(), Kind::Rz | Kind::Rzz),
            Op::Call(Call { block, .. }) => {
                self.branching_blocks.get(&block.id()).copied().unwrap_or_else(|| {
                    let found = self.branches(block.ops());
                    *self.branching_blocks.entry(block.id()).or_insert(found)
                })
            }
            _ => op.bodies().into_iter().any(|body| self.branches(body)),
        })
    }

    fn follow_call(&mut self, call: &Call, values: &mut Values) {
        for (&qubit, effect) in call.qubits.iter().zip(self.of(&call.block).iter()) {
            match effect {
                Effect::Kept => {}
                Effect::Cleared if !call.inverse => values.set(qubit, 0),
                _ => values.forget(qubit),
            }
        }
    }

    fn observe(&mut self, ops: &[Op], qubits: &[Qubit], values: &mut Values) -> Vec<Effect> {
        let before = values.read(qubits);
        ops.iter().for_each(|op| self.follow(op, values));
        let effect = |(before, after): (Value, Value)| match after {
            _ if after == before => Effect::Kept,
            0 => Effect::Cleared,
            _ => Effect::Unknown,
        };
        before.into_iter().zip(values.read(qubits)).map(effect).collect()
    }
}
