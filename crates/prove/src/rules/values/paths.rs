//! Follows one circuit gate by gate, with a Boolean function on each wire.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Bit, Call, Gate, Kind, Op, Qubit, Role, Tally, touched_qubits};
use rustc_hash::FxHashMap;

use super::algebra::Value;
use super::sum::{Factor, Source, State, Sum};
use crate::rules::claim::{Outcome, ROUNDING, SLIGHT, Stuck, holds, is_inert};
use crate::rules::prover::{Effect, Prover};
use crate::rules::skeleton::parts;

/// An amplitude below this is a rounding error.
const NOISE: f64 = 1e-13;

/// What is made use of. More can hide that two values are equal, so each is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knowledge {
    Blind,
    /// Qubits that start at 0, resets, promises, and what calls and loops keep.
    Zeros,
    /// The state of each qubit that is entangled with nothing, up to the next operation on it that
    /// is no gate.
    States,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    First,
    Second,
    /// A part of the first, which is followed only for its effects.
    Alone,
}

/// By a lookup and the values that it left, the call and the values that it found.
type Loads = FxHashMap<(u64, Vec<Value>), (Call, Vec<Value>)>;

/// One circuit on its way through the sum.
pub(super) struct Paths<'a, 'b> {
    prover: &'a mut Prover<'b>,
    sum: &'a mut Sum,
    side: Side,
    knowledge: Knowledge,
    pub(super) values: Vec<Value>,
    /// Where there is one, the wire's value means nothing.
    states: Vec<Option<State>>,
    factors_on: FxHashMap<Option<Qubit>, u32>,
    classical: u32,
    pub(super) loads: Option<Loads>,
}

/// The Toffoli gate that `ops` start by undoing with a measurement, and the bit that it writes.
/// If the target holds the AND of the controls, either outcome leaves the state with it at 0.
fn measured_undoing(ops: &[Op]) -> Option<([Qubit; 3], Bit)> {
    let [Op::Gate(turn), Op::Measure { qubit, bit }, Op::If(branch), ..] = ops else { return None };
    let flip = Gate::fixed(Kind::X, &[*qubit]);
    let ([Op::Gate(sign), Op::Gate(last)], []) = (&branch.then[..], &branch.otherwise[..]) else {
        return None;
    };
    let is_it = *turn == Gate::fixed(Kind::H, &[*qubit])
        && branch.condition.tests() == Some(&[(*bit, true)])
        && sign.kind == Kind::Cz
        && !sign.qubits().contains(qubit)
        && *last == flip;
    is_it.then(|| ([sign.qubits()[0], sign.qubits()[1], *qubit], *bit))
}

impl<'a, 'b> Paths<'a, 'b> {
    pub(super) fn new(
        prover: &'a mut Prover<'b>,
        sum: &'a mut Sum,
        side: Side,
        knowledge: Knowledge,
        values: Vec<Value>,
    ) -> Self {
        let (states, factors_on) = (vec![None; values.len()], FxHashMap::default());
        Self { prover, sum, side, knowledge, values, states, factors_on, classical: 0, loads: None }
    }

    fn value(&self, wire: Qubit) -> &Value {
        &self.values[wire as usize]
    }

    fn constant(&self, wire: Qubit) -> Option<bool> {
        self.states[wire as usize].is_none().then(|| self.value(wire).as_constant())?
    }

    pub(super) fn follow(&mut self, mut ops: &[Op]) -> Result<(), Stuck> {
        while let [op, rest @ ..] = ops {
            if let Some(([a, b, target], bit)) = measured_undoing(ops)
                && self.side == Side::Second
                && bit >= self.prover.first_scratch
            {
                self.gate(&Gate::fixed(Kind::Ccx, &[a, b, target]))?;
                holds(self.states[target as usize].is_none() && self.is_promised(target))?;
                ops = &ops[3..];
                continue;
            }
            let forgets = self.knowledge == Knowledge::States;
            match op {
                Op::Gate(gate) => self.gate(gate)?,
                _ if is_inert(op) && (!forgets || op.own_qubits().is_empty()) => {}
                Op::Unbound(unbound) if !forgets && unbound.kind() == Kind::Rz => {
                    let value = self.value(unbound.qubits()[0]).clone();
                    self.phase(&value, None, unbound.angle.constant().half_turns());
                    for (term, factor) in unbound.angle.terms() {
                        let symbol = self.prover.symbols.number(term);
                        self.phase(&value, Some(symbol), *factor);
                    }
                }
                Op::Unbound(unbound) if !forgets => self.follow(&unbound.in_z_basis())?,
                Op::Within(within) if self.side == Side::Alone => {
                    let wires = touched_qubits(&within.compute);
                    let before = self.read(&wires);
                    self.follow(&within.compute)?;
                    let between = self.read(&wires);
                    self.follow(&within.act)?;
                    let is_undone =
                        self.read(&wires) == between && self.prover.is_monomial(&within.compute);
                    for (wire, before) in wires.into_iter().zip(before) {
                        let after = if is_undone { before } else { self.sum.algebra.fresh() };
                        self.values[wire as usize] = after;
                    }
                }
                Op::Within(_) if !forgets => self.follow(&parts(op).unwrap_or_default())?,
                &Op::Reset(wire) if self.constant(wire) == Some(false) && forgets => {}
                _ => self.fence(op)?,
            }
            ops = rest;
        }
        Ok(())
    }

    fn read(&self, wires: &[Qubit]) -> Vec<Value> {
        wires.iter().map(|&wire| self.value(wire).clone()).collect()
    }

    fn phase(&mut self, value: &Value, symbol: Option<u32>, amount: f64) {
        let (value, has_one) = value.split();
        let amount = if has_one == (self.side == Side::Second) { amount } else { -amount };
        match symbol {
            _ if value.is_zero() => {}
            Some(symbol) => {
                let [sum, largest] = self.sum.symbolic.entry((value, symbol)).or_default();
                (*sum, *largest) = (*sum + amount, largest.max(amount.abs()));
            }
            None => {
                let turn = (((amount % 2.0) * 2f64.powi(126)) as i128 as u128) << 1;
                let sum = self.sum.phases.entry(value).or_default();
                *sum = sum.wrapping_add(turn);
            }
        }
    }

    /// Whether a wire is at 0, by its value or by a promise of the first circuit.
    fn is_promised(&mut self, wire: Qubit) -> bool {
        let (value, relies) = (self.value(wire).clone(), self.knowledge != Knowledge::Blind);
        if value.is_zero() {
            return true;
        }
        match (self.side, self.sum.promises.get_mut(&value)) {
            (Side::Second, Some(is_one_sided)) => *is_one_sided = false,
            (Side::Second, None) => return false,
            _ if !self.prover.has_promises => return false,
            _ => _ = self.sum.promises.insert(value, relies),
        }
        if relies {
            self.values[wire as usize] = Value::default();
        }
        true
    }

    fn promise(&mut self, wire: Qubit) {
        if !self.is_promised(wire) && self.side == Side::Second {
            self.prover.keeps_promises = false;
        }
    }

    fn gate(&mut self, gate: &Gate) -> Result<(), Stuck> {
        use Kind::*;
        let (wires, target) = (gate.qubits(), gate.target());
        let size: usize = wires.iter().map(|&wire| self.value(wire).words().len()).sum();
        self.prover.spend(100 + (wires.len() * wires.len() * 8 * size) as u64)?;
        if self.knowledge == Knowledge::States && self.on_known_states(gate)? {
            return Ok(());
        }
        let (first, last) = (self.value(wires[0]).clone(), self.value(target).clone());
        let half_turns = |slot: usize| gate.angles()[slot].half_turns();
        match gate.kind {
            X => self.values[target as usize] = last.negated(),
            Y => {
                self.sum.negate(&last);
                self.values[target as usize] = last.negated();
            }
            Z => self.sum.negate(&last),
            S => self.phase(&last, None, 0.5),
            Sdg => self.phase(&last, None, -0.5),
            T => self.phase(&last, None, 0.25),
            Tdg => self.phase(&last, None, -0.25),
            Rz | Phase => self.phase(&last, None, half_turns(0)),
            Rzz => self.phase(&first.plus(&last), None, half_turns(0)),
            Cx => self.values[target as usize] = first.plus(&last),
            Cz => {
                let both = self.sum.algebra.product(&first, &last);
                self.sum.negate(&both);
            }
            Swap | ISwap => {
                self.phase(&first.plus(&last), None, if gate.kind == ISwap { 0.5 } else { 0.0 });
                self.values.swap(wires[0] as usize, target as usize);
            }
            Ccx | Margolus | And | Unand => self.toffoli(gate),
            Ecr | Ms => self.follow(&parts(&Op::Gate(*gate)).unwrap_or_default())?,
            H | Sx | Sxdg | Rx | Ry | U | Prx | Gpi | Gpi2 => {
                self.factor(Source::Operation(Op::Gate(*gate)), vec![target])?;
            }
        }
        Ok(())
    }

    fn toffoli(&mut self, gate: &Gate) {
        let target = gate.target();
        if gate.kind == Kind::And {
            self.promise(target);
        }
        let [a, b, before] = [0, 1, 2].map(|slot| self.value(gate.qubits()[slot]).clone());
        let after = before.plus(&self.sum.algebra.product(&a, &b));
        self.values[target as usize] = after;
        if gate.kind == Kind::Unand {
            self.promise(target);
        }
        // Where a is 1 and b is 0, the target is the same before and after.
        let kept = self.value(target).min(&before).clone();
        if gate.kind != Kind::Ccx && !kept.is_zero() {
            let only_a = self.sum.algebra.product(&a, &b.negated());
            let negated = self.sum.algebra.product(&only_a, &kept);
            self.sum.negate(&negated);
        }
    }

    /// Runs what a gate comes to on qubits whose state is known, and says whether that was all.
    fn on_known_states(&mut self, gate: &Gate) -> Result<bool, Stuck> {
        use Kind::*;
        let (wires, target) = (gate.qubits(), gate.target());
        if let Some(matrix) = gate.matrix2() {
            let basis = |is_one: bool| [!is_one, is_one].map(|share| f64::from(share).into());
            let known = self.states[target as usize].or(self.constant(target).map(basis));
            let Some([zero, one]) = known else { return Ok(false) };
            let state = matrix.map(|row| row[0] * zero + row[1] * one);
            let least = state[0].norm().min(state[1].norm());
            let largest = gate.angles().iter().fold(1.0, |a, b| b.radians().abs().max(a));
            self.sum.distance += ROUNDING * largest + if least < NOISE { 2.0 * least } else { 0.0 };
            self.states[target as usize] = (least >= NOISE).then_some(state);
            self.values[target as usize] = Value::constant(state[0].norm() < NOISE);
            return Ok(true);
        }
        let controls = match gate.kind {
            Cx | Ccx | Margolus | And | Unand => wires.len() - 1,
            Cz => 2,
            _ => 0,
        };
        let known = (0..controls).find_map(|slot| Some((slot, self.constant(wires[slot])?)));
        // How far the target is from |+⟩ and from |−⟩.
        let off = self.states[target as usize].map(|[zero, one]| [zero - one, zero + one]);
        let off = off.map_or([1.0; 2], |off| off.map(Complex64::norm));
        match (gate.kind, known) {
            (Swap, _) => {
                self.states.swap(wires[0] as usize, target as usize);
                return Ok(false);
            }
            (Margolus | And | Unand, Some(_)) => {
                self.prover.keeps_promises &= self.side != Side::Second || gate.kind == Margolus;
                self.follow(&parts(&Op::Gate(*gate)).unwrap_or_default())?;
            }
            (_, Some((_, false))) => {}
            (kind, Some((slot, true))) => {
                let rest = [&wires[..slot], &wires[slot + 1..]].concat();
                let kind = [(Ccx, Cx), (Cx, X)].into_iter().find(|own| own.0 == kind);
                self.gate(&Gate::fixed(kind.map_or(Z, |own| own.1), &rest))?;
            }
            (Cx | Ccx, _) if off[0] < NOISE => self.sum.distance += 2.0 * off[0],
            (Cx | Ccx, _) if off[1] < NOISE => {
                self.sum.distance += 2.0 * off[1];
                self.gate(&Gate::fixed(if controls == 1 { Z } else { Cz }, &wires[..controls]))?;
            }
            _ => {
                wires.iter().try_for_each(|&wire| self.entangle(wire))?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes the state of a wire, if it is known, a factor of the sum.
    pub(super) fn entangle(&mut self, wire: Qubit) -> Result<(), Stuck> {
        let Some(state) = self.states[wire as usize].take() else { return Ok(()) };
        self.values[wire as usize] = Value::default();
        self.factor(Source::State(state), vec![wire])
    }

    fn fence(&mut self, op: &Op) -> Result<(), Stuck> {
        let wires = op.touched_qubits();
        wires.iter().try_for_each(|&wire| self.entangle(wire))?;
        self.factor(Source::Operation(op.clone()), wires)
    }

    /// Adds a factor of the first circuit to the sum, or takes out the same one of the second.
    fn factor(&mut self, source: Source, wires: Vec<Qubit>) -> Result<(), Stuck> {
        self.prover.spend(200 + 60 * wires.len() as u64)?;
        let (inputs, count) = (self.read(&wires), self.factors_on.entry(wires.first().copied()));
        let key = (wires.first().copied(), *count.and_modify(|count| *count += 1).or_default());
        let factor = match self.side {
            Side::Second => {
                let factor = self.sum.factors.remove(&key).ok_or(Stuck::Open)?;
                holds(factor.wires == wires && factor.inputs == inputs)?;
                holds(factor.classical.is_none_or(|place| place == self.classical))?;
                self.sum.distance += self.same_source(&factor, &source)?;
                factor
            }
            _ => self.new_factor(source, wires, inputs)?,
        };
        self.classical += u32::from(factor.classical.is_some());
        for (&wire, output) in factor.wires.iter().zip(&factor.outputs) {
            self.values[wire as usize] = output.clone();
        }
        if self.side == Side::First {
            self.sum.factors.insert(key, factor);
        }
        Ok(())
    }

    fn new_factor(
        &mut self,
        source: Source,
        wires: Vec<Qubit>,
        inputs: Vec<Value>,
    ) -> Result<Factor, Stuck> {
        let op = if let Source::Operation(op) = &source { Some(op) } else { None };
        let effects = match (op, self.knowledge) {
            (Some(Op::Measure { .. }), Knowledge::Blind | Knowledge::Zeros) => vec![Effect::Kept],
            (Some(Op::Reset(_)), Knowledge::Zeros | Knowledge::States) => vec![Effect::Cleared],
            (Some(op @ (Op::Call(_) | Op::Repeat { .. } | Op::If(_))), Knowledge::Zeros) => {
                self.prover.effects(op, &wires)?
            }
            _ => vec![Effect::Unknown; wires.len()],
        };
        let may_not_run = matches!(op, Some(Op::Repeat { .. } | Op::If(_)));
        let output = |(effect, input): (Effect, &Value)| match effect {
            Effect::Kept => input.clone(),
            Effect::Cleared if input.is_zero() || !may_not_run => Value::default(),
            _ => self.sum.algebra.fresh(),
        };
        let mut outputs: Vec<Value> = effects.into_iter().zip(&inputs).map(output).collect();
        let mut undoes = None;
        if let (Some(Op::Call(call)), Some(loads)) = (op, &mut self.loads)
            && call.block.role() == Role::Lookup
            && call.block.tally().is_unitary()
        {
            let places: Vec<usize> =
                call.qubits.iter().map(|&wire| wires.partition_point(|&own| own < wire)).collect();
            let passed = |values: &[Value]| places.iter().map(|&at| values[at].clone()).collect();
            if let Some((load, found)) = loads.get(&(call.block.id(), passed(&inputs)))
                && let zero = Vec::from_iter(found.iter().map(Value::is_zero))
                && let Ok(distance) = self.prover.unloads(load, call, &zero)
            {
                self.sum.distance += distance;
                places.iter().zip(found).for_each(|(&at, value)| outputs[at] = value.clone());
                undoes = Some((load.clone(), zero));
            } else {
                loads.insert((call.block.id(), passed(&outputs)), (call.clone(), passed(&inputs)));
            }
        }
        let is_classical = |op: &&Op| {
            !matches!(op, Op::Gate(_) | Op::Reset(_))
                && !Tally::of_ops(std::slice::from_ref(op)).is_unitary()
        };
        let classical = op.filter(is_classical).map(|_| self.classical);
        Ok(Factor { source, wires, inputs, outputs, classical, undoes })
    }

    fn same_source(&mut self, factor: &Factor, second: &Source) -> Outcome {
        let (first, second) = match (&factor.source, second) {
            (Source::Operation(first), Source::Operation(second)) => (first, second),
            (Source::State([a, b]), Source::State([c, d])) => {
                let distance = 2.0 * (a * d - b * c).norm();
                return holds(distance <= SLIGHT).map(|()| distance);
            }
            _ => return Err(Stuck::Open),
        };
        match (first, second) {
            (Op::Gate(a), Op::Gate(b)) => return holds(a == b).map(|()| 0.0),
            (Op::Unbound(a), Op::Unbound(b)) => return holds(a == b).map(|()| 0.0),
            _ if is_inert(first) && is_inert(second) => return Ok(0.0),
            _ => {}
        }
        let stays_zero = |wire: Qubit| {
            let is_zero = |at: usize| factor.inputs[at].is_zero() && factor.outputs[at].is_zero();
            matches!(first, Op::Repeat { .. })
                && factor.wires.binary_search(&wire).is_ok_and(is_zero)
        };
        let outcome = self.prover.same_fences(first, second, &|wire| wire, &stays_zero);
        match (outcome, &factor.undoes, first, second) {
            (Err(Stuck::Open), Some((load, zero)), Op::Call(a), Op::Call(b))
                if a.qubits == b.qubits =>
            {
                self.prover.keeps_promises = false;
                self.prover.unloads(load, b, zero)
            }
            _ => outcome,
        }
    }
}
