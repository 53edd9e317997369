//! What calls, loops and conditions do to the values of their qubits, worked out once for a block.

use qgibbs_circuit::ir::{Call, Kind, Op, Qubit};

use super::algebra::Value;
use super::paths::{Knowledge, Paths, Side};
use super::sum::Sum;
use crate::rules::claim::{Outcome, Pair, Stuck};
use crate::rules::fences::on_own_qubits;
use crate::rules::prover::{Effect, Prover};

impl Prover<'_> {
    /// The effect of `ops` on each of their qubits, of which those in `zero` start at 0.
    fn effects_of(&mut self, ops: &[Op], zero: &[bool]) -> Result<Vec<Effect>, Stuck> {
        self.spend(30 * zero.len() as u64)?;
        let mut sum = Sum::default();
        let start = |&zero: &bool| if zero { Value::default() } else { sum.algebra.fresh() };
        let start: Vec<Value> = zero.iter().map(start).collect();
        let mut paths = Paths::new(self, &mut sum, Side::Alone, Knowledge::Zeros, start.clone());
        paths.follow(ops)?;
        let effect = |(before, after): (&Value, &Value)| match after {
            _ if after == before => Effect::Kept,
            _ if after.is_zero() => Effect::Cleared,
            _ => Effect::Unknown,
        };
        Ok(start.iter().zip(&paths.values).map(effect).collect())
    }

    /// The effect of a call or a loop or the like on each of `wires`, which are those it touches.
    pub(super) fn effects(&mut self, op: &Op, wires: &[Qubit]) -> Result<Vec<Effect>, Stuck> {
        let place = |wire: Qubit| wires.partition_point(|&own| own < wire);
        let mut effects = vec![Effect::Kept; wires.len()];
        if let Op::Call(Call { block, qubits, inverse }) = op {
            if !self.effects.contains_key(&block.id()) {
                let mut clean = vec![false; qubits.len()];
                block.ancillas().for_each(|ancilla| clean[ancilla as usize] = self.has_promises);
                let mut own = self.effects_of(block.ops(), &clean)?;
                own.iter_mut().zip(clean).filter(|own| own.1).for_each(|own| *own.0 = Effect::Kept);
                self.effects.insert(block.id(), own);
            }
            for (&wire, &effect) in qubits.iter().zip(&self.effects[&block.id()]) {
                let is_lost = *inverse && effect == Effect::Cleared;
                effects[place(wire)] = if is_lost { Effect::Unknown } else { effect };
            }
            return Ok(effects);
        }
        for body in op.bodies() {
            let body: Vec<Op> = body.iter().map(|op| op.renamed(|q| place(q) as Qubit)).collect();
            let own = self.effects_of(&body, &vec![false; wires.len()])?;
            for (all, own) in effects.iter_mut().zip(own).filter(|pair| pair.1 != Effect::Kept) {
                *all = if *all == Effect::Unknown { Effect::Unknown } else { own };
            }
        }
        Ok(effects)
    }

    /// Whether `ops` plainly turn each basis state into one.
    pub(super) fn is_monomial(&mut self, ops: &[Op]) -> bool {
        use Kind::*;
        ops.iter().all(|op| match op {
            Op::Gate(gate) => {
                !matches!(gate.kind, H | Sx | Sxdg | Rx | Ry | U | Prx | Gpi2 | Ecr | Ms)
            }
            Op::Unbound(_) => false,
            Op::Call(Call { block, .. }) => match self.is_monomial.get(&block.id()) {
                Some(&known) => known,
                None => {
                    let found = self.is_monomial(block.ops());
                    *self.is_monomial.entry(block.id()).or_insert(found)
                }
            },
            _ => op.bodies().into_iter().all(|body| self.is_monomial(body)),
        })
    }

    /// Whether `second` undoes the lookup `load`, which turns basis states into basis states if it
    /// finds the qubits of `zero` at 0.
    pub(super) fn unloads(&mut self, load: &Call, second: &Call, zero: &[bool]) -> Outcome {
        let calls = [load, second];
        let key =
            (calls.map(|call| call.block.id()), calls.map(|call| call.inverse), zero.to_vec());
        if let Some(&known) = self.unloads.get(&key) {
            return known;
        }
        let both = calls.map(on_own_qubits);
        let outcome = self.is_classical(&both[..1], zero).and_then(|first| {
            Ok(first + self.by_logic(&Pair::in_place([&[], &both], zero.to_vec()))?.distance()?)
        });
        self.unloads.insert(key, outcome);
        outcome
    }
}
