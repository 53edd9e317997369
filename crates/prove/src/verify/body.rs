//! A circuit without its final measurements, and the gates that two circuits share.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use qgibbs_circuit::ir::{Bit, BlockRef, Gate, Kind, Op, Program, Qubit, flatten};
use rustc_hash::FxHashSet;

use crate::chain::opening_resets;

pub(super) struct Body {
    pub(super) block: BlockRef,
    /// The qubit that each bit is measured from at the end.
    pub(super) measured: BTreeMap<Bit, Qubit>,
    /// The bits that `block` may write.
    pub(super) written: BTreeSet<Bit>,
    /// Those of them that nothing reads, and that so can only be meant as outcomes.
    pub(super) unread: BTreeSet<Bit>,
    /// The qubits that are reset before anything else is done to them.
    pub(super) opening_resets: BTreeSet<Qubit>,
}

/// What the operations after some point of a circuit do.
struct Later {
    /// Whether each qubit's value may change.
    changed: Vec<bool>,
    read: BTreeSet<Bit>,
    written: BTreeSet<Bit>,
    /// The blocks whose bits are known.
    entered: FxHashSet<u64>,
}

impl Later {
    fn include(&mut self, op: &Op) {
        op.for_each_nested(&mut |op| {
            changed_qubits(op).iter().for_each(|&qubit| self.changed[qubit as usize] = true);
        });
        self.include_bits(op);
    }

    fn include_bits(&mut self, op: &Op) {
        op.for_each_nested(&mut |op| {
            self.read.extend(op.bits_read());
            self.written.extend(op.bits_written());
            if let Op::Call(call) = op
                && !call.block.tally().is_unitary()
                && self.entered.insert(call.block.id())
            {
                call.block.ops().iter().for_each(|op| self.include_bits(op));
            }
        });
    }
}

/// The qubits on which `op` itself does not commute with a measurement.
fn changed_qubits(op: &Op) -> &[Qubit] {
    use Kind::*;
    match op {
        Op::Gate(gate) => match gate.kind {
            Z | S | Sdg | T | Tdg | Rz | Phase | Cz | Rzz => &[],
            Cx | Ccx | Margolus | And | Unand => &gate.qubits()[gate.kind.arity() - 1..],
            _ => gate.qubits(),
        },
        Op::Measure { .. } | Op::Barrier(_) | Op::Delay { .. } => &[],
        _ => op.own_qubits(),
    }
}

impl Body {
    /// A measurement counts as final if it can be put off to the end, or if a final one repeats it.
    /// A program of more than `most_flat_steps` keeps its blocks.
    pub(super) fn of(program: &Program, most_flat_steps: usize) -> Self {
        let mut ops = flatten(program.main.ops(), program.qubits(), most_flat_steps)
            .unwrap_or_else(|_| program.main.ops().to_vec());
        let mut later = Later {
            changed: vec![false; program.qubits() as usize],
            read: BTreeSet::new(),
            written: BTreeSet::new(),
            entered: FxHashSet::default(),
        };
        let mut measured = BTreeMap::new();
        ops.reverse();
        ops.retain(|op| match *op {
            Op::Barrier(_) | Op::Delay { .. } => false,
            Op::Measure { qubit, bit }
                if !later.changed[qubit as usize]
                    && !later.read.contains(&bit)
                    && measured
                        .get(&bit)
                        .map_or(!later.written.contains(&bit), |&q| q == qubit) =>
            {
                measured.insert(bit, qubit);
                false
            }
            _ => {
                later.include(op);
                true
            }
        });
        ops.reverse();
        let opening_resets = opening_resets(&ops, program.qubits());
        let Later { read, written, .. } = later;
        let unread = &written - &read;
        Self { block: program.main.with_ops(ops), measured, written, unread, opening_resets }
    }

    pub(super) fn is_unitary(&self) -> bool {
        self.block.tally().is_unitary()
    }

    /// Its gates, if it has nothing else.
    pub(super) fn gates(&self) -> Option<Vec<Gate>> {
        let gate = |op: &Op| if let Op::Gate(gate) = op { Some(*gate) } else { None };
        self.block.ops().iter().map(gate).collect()
    }
}

/// Removes the gates that both `lists` can start with, and returns how many those are.
pub(super) fn drop_shared_start(lists: &mut [Vec<Gate>; 2], qubits: u32) -> usize {
    let mut wires = lists.each_ref().map(|gates| {
        let mut wires = vec![VecDeque::new(); qubits as usize];
        for (number, gate) in gates.iter().enumerate() {
            gate.qubits().iter().for_each(|&qubit| wires[qubit as usize].push_back(number));
        }
        wires
    });
    let mut kept = lists.each_ref().map(|gates| vec![true; gates.len()]);
    let (mut unchecked, mut dropped): (Vec<Qubit>, _) = ((0..qubits).collect(), 0);
    while let Some(qubit) = unchecked.pop() {
        let leading = [0, 1].map(|side| {
            let front = |qubit: &Qubit| wires[side][*qubit as usize].front().copied();
            let number = front(&qubit)?;
            lists[side][number].qubits().iter().all(|q| front(q) == Some(number)).then_some(number)
        });
        if let [Some(a), Some(b)] = leading
            && lists[0][a] == lists[1][b]
        {
            (kept[0][a], kept[1][b], dropped) = (false, false, dropped + 1);
            for &qubit in lists[0][a].qubits() {
                wires.iter_mut().for_each(|wires| _ = wires[qubit as usize].pop_front());
                unchecked.push(qubit);
            }
        }
    }
    for (gates, kept) in lists.iter_mut().zip(kept) {
        let mut kept = kept.into_iter();
        gates.retain(|_| kept.next() == Some(true));
    }
    dropped
}
