//! The rule for reversible logic: one circuit and then the other's inverse are run on all basis
//! states at once, with the value of each wire as a binary decision diagram of the inputs.
//!
//! A few wires may be in superposition for a while, as the target of a Toffoli gate is between its
//! Hadamards. The inputs then fall into cases, each with its own amplitudes for those wires.

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};
use num_complex::Complex64;
use qgibbs_circuit::ir::{Bit, Controlled, Gate, Kind, Matrix2, Op, Qubit, Tally};
use rustc_hash::FxHashMap;

use super::claim::{Outcome, Pair, ROUNDING, SLIGHT, Stuck, holds, is_inert};
use super::prover::Prover;

/// Past any of these the rule gives up. They also bound its memory.
const MOST_VARIABLES: u128 = 20_000;
const MOST_NODES: usize = 1 << 17;
const MOST_OPEN_WIRES: usize = 6;
const MOST_CASES: usize = 600;

/// The work of a node that an operation reads or makes.
const NODE_WORK: u64 = 60;

/// Amplitudes that differ by less are rounded to each other.
const NOISE: f64 = 1e-12;

pub(crate) enum Logic {
    Within(f64),
    /// Inputs, by the first circuit's qubits, on or between which the circuits seem to differ.
    Suspects(Vec<Vec<bool>>),
}

impl Logic {
    pub(super) fn distance(self) -> Outcome {
        if let Self::Within(distance) = self { Ok(distance) } else { Err(Stuck::Open) }
    }
}

/// Inputs and measurement outcomes, and their amplitude for each value of the open wires.
type Case = (Bdd, Vec<Complex64>);

type Operator = fn(Option<bool>, Option<bool>) -> Option<bool>;

struct Runner<'a, 'b> {
    prover: &'a mut Prover<'b>,
    set: BddVariableSet,
    /// Variables are handed out as they are needed, which keeps neighbours together.
    unused: std::vec::IntoIter<BddVariable>,
    /// For each wire, the variable of its input once it has been read.
    inputs: Vec<Option<BddVariable>>,
    /// `None` until it is read, and of no meaning while the wire is open.
    values: Vec<Option<Bdd>>,
    bits: FxHashMap<Bit, Bdd>,
    open: Vec<Qubit>,
    /// Each outcome counts as if it were certain, since every measurement must have even odds.
    cases: Vec<Case>,
    /// Where the amplitudes are negated.
    sign: Bdd,
    has_measured: bool,
    distance: f64,
}

impl<'b> Prover<'b> {
    /// The first circuit must be unitary. The second may measure into scratch bits.
    pub(crate) fn by_logic(&mut self, pair: &Pair) -> Result<Logic, Stuck> {
        holds(Tally::of_ops(pair.ops[0]).is_unitary())?;
        let mut runner = self.runner(pair.ops[1], &pair.zero)?;
        let (always, wires) = (runner.set.mk_true(), Vec::from_iter(0..pair.width() as Qubit));
        runner.run(pair.ops[1], &wires, false, &always)?;
        runner.run(pair.ops[0], &pair.end, true, &always)?;
        runner.judge(pair)
    }

    /// Whether unitary `ops` turn every basis state with these zeros into one, up to a phase.
    pub(super) fn is_classical(&mut self, ops: &[Op], zero: &[bool]) -> Outcome {
        let mut runner = self.runner(&[], zero)?;
        let always = runner.set.mk_true();
        runner.run(ops, &Vec::from_iter(0..zero.len() as Qubit), false, &always)?;
        holds(runner.open.is_empty()).map(|()| runner.distance)
    }

    fn runner<'a>(&'a mut self, ops: &[Op], zero: &[bool]) -> Result<Runner<'a, 'b>, Stuck> {
        let variables = Tally::of_ops(ops).measurements.saturating_add(zero.len() as u128);
        holds(variables <= MOST_VARIABLES)?;
        self.spend(300 * variables as u64)?;
        let set = BddVariableSet::new_anonymous(variables as u16);
        Ok(Runner {
            prover: self,
            unused: set.variables().into_iter(),
            inputs: vec![None; zero.len()],
            values: zero.iter().map(|zero| zero.then(|| set.mk_false())).collect(),
            bits: FxHashMap::default(),
            open: Vec::new(),
            cases: vec![(set.mk_true(), vec![Complex64::ONE])],
            sign: set.mk_false(),
            has_measured: false,
            distance: 0.0,
            set,
        })
    }
}

fn apart(first: &[Complex64], second: &[Complex64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b).norm_sqr()).sum::<f64>().sqrt()
}

/// The amplitudes at which the open wire number `place` has `value`.
fn half(amplitudes: &[Complex64], place: usize, value: bool) -> Vec<Complex64> {
    let is_it = |(at, _): &(usize, &Complex64)| (at >> place & 1 == 1) == value;
    amplitudes.iter().enumerate().filter(is_it).map(|(_, &amplitude)| amplitude).collect()
}

fn norm(amplitudes: &[Complex64]) -> f64 {
    amplitudes.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt()
}

impl Runner<'_, '_> {
    fn join(&mut self, operator: Operator, first: &Bdd, second: &Bdd) -> Result<Bdd, Stuck> {
        let joined = Bdd::binary_op_with_limit(MOST_NODES, first, second, operator);
        let nodes = first.size() + second.size() + joined.as_ref().map_or(MOST_NODES, Bdd::size);
        self.prover.spend(NODE_WORK * (4 + nodes as u64))?;
        joined.ok_or(Stuck::Open)
    }

    fn value(&mut self, wire: Qubit) -> Result<Bdd, Stuck> {
        if let Some(value) = &self.values[wire as usize] {
            return Ok(value.clone());
        }
        let variable = self.unused.next().ok_or(Stuck::Open)?;
        self.inputs[wire as usize] = Some(variable);
        Ok(self.values[wire as usize].insert(self.set.mk_var(variable)).clone())
    }

    /// Adds an error of every input's amplitudes. As many inputs as there are amplitudes can
    /// share the values of the other wires, and so add up.
    fn charge(&mut self, error: f64) {
        self.distance += error * f64::from(1 << self.open.len());
    }

    /// Runs `ops` on the wires of `binding`, where `guard` holds.
    fn run(&mut self, ops: &[Op], binding: &[Qubit], back: bool, guard: &Bdd) -> Result<(), Stuck> {
        let wire = |qubit: Qubit| binding[qubit as usize];
        for count in 0..ops.len() {
            self.prover.spend(100)?;
            match &ops[if back { ops.len() - 1 - count } else { count }] {
                Op::Gate(gate) if back => {
                    let mut undoing = Vec::new();
                    gate.mapped(wire).for_each_inverse(|gate| undoing.push(gate));
                    undoing.iter().try_for_each(|gate| self.gate(gate, guard))?;
                }
                Op::Gate(gate) => self.gate(&gate.mapped(wire), guard)?,
                op if is_inert(op) => {}
                Op::Call(call) => {
                    let wires: Vec<Qubit> = call.qubits.iter().map(|&qubit| wire(qubit)).collect();
                    let back = back != call.inverse;
                    self.prover.keeps_promises &= call.block.ancillas().next().is_none();
                    match self.prover.meaning(&call.block) {
                        Some(action) => self.multi_controlled(action, &wires, back, guard)?,
                        None => self.run(call.block.ops(), &wires, back, guard)?,
                    }
                }
                Op::Repeat { times, body } => {
                    (0..*times).try_for_each(|_| self.run(body, binding, back, guard))?;
                }
                Op::Within(within) => {
                    self.run(&within.compute, binding, false, guard)?;
                    self.run(&within.act, binding, back, guard)?;
                    self.run(&within.compute, binding, true, guard)?;
                }
                &Op::Measure { qubit, bit } if guard.is_true() => self.measure(wire(qubit), bit)?,
                Op::Reset(qubit) if guard.is_true() => {
                    self.recorded(wire(*qubit))?;
                    self.values[wire(*qubit) as usize] = Some(self.set.mk_false());
                }
                Op::If(branch) => {
                    let mut taken = self.set.mk_true();
                    for (bit, wanted) in branch.condition.tests().ok_or(Stuck::Open)? {
                        let value = self.bits.get(bit).ok_or(Stuck::Open)?.clone();
                        let operator =
                            if *wanted { op_function::and } else { op_function::and_not };
                        taken = self.join(operator, &taken, &value)?;
                    }
                    let then = self.join(op_function::and, guard, &taken)?;
                    let otherwise = self.join(op_function::and_not, guard, &taken)?;
                    self.run(&branch.then, binding, false, &then)?;
                    self.run(&branch.otherwise, binding, false, &otherwise)?;
                }
                _ => return Err(Stuck::Open),
            }
        }
        Ok(())
    }

    fn multi_controlled(
        &mut self,
        action: Controlled,
        wires: &[Qubit],
        back: bool,
        guard: &Bdd,
    ) -> Result<(), Stuck> {
        let (&target, controls) = wires.split_last().ok_or(Stuck::Open)?;
        let gate = match action {
            Controlled::X => Gate::fixed(Kind::X, &[target]),
            Controlled::Phase(angle) => Gate::rotation(Kind::Phase, angle, target),
            Controlled::Rz(angle) => Gate::rotation(Kind::Rz, angle, target),
        };
        let gate = if back { gate.inverse().ok_or(Stuck::Open)? } else { gate };
        self.apply(&gate, &Vec::from_iter(controls.iter().map(|&wire| (wire, true))), guard)
    }

    fn gate(&mut self, gate: &Gate, guard: &Bdd) -> Result<(), Stuck> {
        use Kind::*;
        let on_target = |kind| Gate::fixed(kind, &[gate.target()]);
        match (gate.kind, gate.qubits()) {
            (_, [_]) => self.apply(gate, &[], guard),
            (Cx, &[a, _]) => self.apply(&on_target(X), &[(a, true)], guard),
            (Cz, &[a, _]) => self.apply(&on_target(Z), &[(a, true)], guard),
            (kind, &[a, b, _]) => {
                self.prover.keeps_promises &= matches!(kind, Ccx | Margolus);
                self.apply(&on_target(X), &[(a, true), (b, true)], guard)?;
                if kind != Ccx {
                    self.apply(&on_target(Z), &[(a, true), (b, false)], guard)?;
                }
                Ok(())
            }
            _ => {
                let parts = gate.definition().ok_or(Stuck::Open)?;
                parts.iter().try_for_each(|part| self.gate(part, guard))
            }
        }
    }

    /// Applies a gate on one qubit where each control has its value.
    fn apply(&mut self, gate: &Gate, controls: &[(Qubit, bool)], guard: &Bdd) -> Result<(), Stuck> {
        let (target, matrix) = (gate.target(), gate.matrix2().ok_or(Stuck::Open)?);
        // Among the open wires, those that are controls and those of them that must be 1.
        let (mut condition, mut mask, mut ones) = (guard.clone(), 0, 0);
        for &(wire, wanted) in controls {
            if let Some(place) = self.open.iter().position(|&open| open == wire) {
                (mask, ones) = (mask | 1 << place, ones | usize::from(wanted) << place);
            } else {
                let value = self.value(wire)?;
                let operator = if wanted { op_function::and } else { op_function::and_not };
                condition = self.join(operator, &condition, &value)?;
            }
        }
        if condition.is_false() {
            return Ok(());
        }
        let is_closed = !self.open.contains(&target);
        if is_closed && mask == 0 && matches!(gate.kind, Kind::X | Kind::Z) {
            let value = self.value(target)?;
            if gate.kind == Kind::X {
                self.values[target as usize] =
                    Some(self.join(op_function::xor, &value, &condition)?);
            } else {
                let (negated, sign) =
                    (self.join(op_function::and, &value, &condition)?, self.sign.clone());
                self.sign = self.join(op_function::xor, &sign, &negated)?;
            }
            return Ok(());
        }
        if is_closed {
            self.open_wire(target)?;
        }
        let bit = 1 << self.open.iter().position(|&open| open == target).ok_or(Stuck::Open)?;
        self.split(&condition, |amplitudes, applies| {
            for at in (0..amplitudes.len()).filter(|at| applies && at & (mask | bit) == ones) {
                [amplitudes[at], amplitudes[at | bit]] =
                    turned(&matrix, [amplitudes[at], amplitudes[at | bit]]);
            }
        })?;
        self.charge(ROUNDING * gate.angles().iter().fold(1.0, |a, b| b.radians().abs().max(a)));
        self.tidy()
    }

    /// Parts each case by `condition`, and lets `change` see on which side its amplitudes are.
    fn split(
        &mut self,
        condition: &Bdd,
        change: impl Fn(&mut Vec<Complex64>, bool),
    ) -> Result<(), Stuck> {
        for (case, amplitudes) in std::mem::take(&mut self.cases) {
            let parts = match condition.is_true() {
                true => [case, self.set.mk_false()],
                false => [
                    self.join(op_function::and, &case, condition)?,
                    self.join(op_function::and_not, &case, condition)?,
                ],
            };
            for (part, side) in parts.into_iter().zip([true, false]).filter(|own| !own.0.is_false())
            {
                let mut amplitudes = amplitudes.clone();
                change(&mut amplitudes, side);
                self.cases.push((part, amplitudes));
            }
        }
        holds(self.cases.len() <= MOST_CASES)
    }

    fn open_wire(&mut self, wire: Qubit) -> Result<(), Stuck> {
        holds(self.open.len() < MOST_OPEN_WIRES)?;
        let value = self.value(wire)?;
        self.split(&value, |amplitudes, is_one| {
            let size = amplitudes.len();
            amplitudes.resize(2 * size, Complex64::ZERO);
            amplitudes.rotate_right(if is_one { size } else { 0 });
        })?;
        self.open.push(wire);
        Ok(())
    }

    /// Closes each open wire that has one value in every case, and merges equal cases.
    fn tidy(&mut self) -> Result<(), Stuck> {
        for place in (0..self.open.len()).rev() {
            let norms = |case: &Case| [false, true].map(|value| norm(&half(&case.1, place, value)));
            let least = self.cases.iter().map(norms).map(|[zero, one]| zero.min(one));
            let error = least.fold(0.0, f64::max);
            if error > NOISE {
                continue;
            }
            self.charge(error);
            let mut value = self.set.mk_false();
            for mut case in std::mem::take(&mut self.cases) {
                let [zero, one] = norms(&case);
                if one > zero {
                    value = self.join(op_function::or, &value, &case.0)?;
                }
                case.1 = half(&case.1, place, one > zero);
                self.cases.push(case);
            }
            self.values[self.open.remove(place) as usize] = Some(value);
        }
        let (count, mut error) = (self.cases.len(), 0.0f64);
        self.prover.spend(((count * (count + 100)) << self.open.len()) as u64)?;
        for (case, amplitudes) in std::mem::take(&mut self.cases) {
            let gaps = self.cases.iter().map(|known| apart(&known.1, &amplitudes));
            let Some((at, gap)) = gaps.enumerate().find(|gap| gap.1 <= NOISE) else {
                self.cases.push((case, amplitudes));
                continue;
            };
            let known = std::mem::replace(&mut self.cases[at].0, self.set.mk_false());
            (self.cases[at].0, error) =
                (self.join(op_function::or, &known, &case)?, error.max(gap));
        }
        self.charge(error);
        Ok(())
    }

    fn reads_inputs(&self, function: &Bdd) -> bool {
        let support = function.support_set();
        self.inputs.iter().flatten().any(|input| support.contains(input))
    }

    /// The value of a wire that tells nothing of the inputs.
    fn recorded(&mut self, wire: Qubit) -> Result<Bdd, Stuck> {
        holds(!self.open.contains(&wire))?;
        let value = self.value(wire)?;
        holds(!self.reads_inputs(&value)).map(|()| value)
    }

    fn measure(&mut self, wire: Qubit, bit: Bit) -> Result<(), Stuck> {
        holds(bit >= self.prover.first_scratch)?;
        if let Some(place) = self.open.iter().position(|&open| open == wire) {
            let outcome = self.set.mk_var(self.unused.next().ok_or(Stuck::Open)?);
            self.split(&outcome, |amplitudes, is_one| {
                let kept = half(amplitudes, place, is_one).into_iter();
                *amplitudes = kept.map(|amplitude| amplitude * std::f64::consts::SQRT_2).collect();
            })?;
            let uneven =
                self.cases.iter().map(|case| (norm(&case.1) - 1.0).abs()).fold(0.0, f64::max);
            holds(uneven <= SLIGHT)?;
            self.charge(ROUNDING + uneven);
            self.open.remove(place);
            (self.values[wire as usize], self.has_measured) = (Some(outcome), true);
            self.tidy()?;
        }
        let value = self.recorded(wire)?;
        self.bits.insert(bit, value);
        Ok(())
    }

    /// Whether every input has come back, all with one phase for each record of outcomes.
    fn judge(mut self, pair: &Pair) -> Result<Logic, Stuck> {
        if !self.open.is_empty() {
            return Ok(self.suspects(pair, self.cases.iter().map(|case| &case.0)));
        }
        for (&start, &end) in pair.start.iter().zip(&pair.end) {
            if start == end && self.values[end as usize].is_none() {
                continue;
            }
            self.value(start)?;
            let input = self.inputs[start as usize].map(|input| self.set.mk_var(input));
            let (input, output) = (input.unwrap_or_else(|| self.set.mk_false()), self.value(end)?);
            let changed = self.join(op_function::xor, &input, &output)?;
            if !changed.is_false() {
                return Ok(self.suspects(pair, [&changed]));
            }
        }
        self.split(&self.sign.clone(), |amplitudes, is_negated| {
            amplitudes[0] *= if is_negated { -1.0 } else { 1.0 };
        })?;
        self.tidy()?;
        let phase = self.cases[0].1.clone();
        let gap = |case: &Case| apart(&case.1, &phase);
        let farthest = self.cases.iter().max_by(|a, b| gap(a).total_cmp(&gap(b)));
        let farthest = farthest.ok_or(Stuck::Open)?;
        Ok(match gap(farthest) {
            gap if gap <= SLIGHT => Logic::Within(self.distance + gap),
            _ if self.has_measured && !self.cases.iter().any(|case| self.reads_inputs(&case.0)) => {
                Logic::Within(self.distance)
            }
            _ => self.suspects(pair, [&self.cases[0].0, &farthest.0]),
        })
    }

    fn suspects<'c>(&self, pair: &Pair, sets: impl IntoIterator<Item = &'c Bdd>) -> Logic {
        let input = |set: &Bdd| {
            let witness = set.sat_witness()?;
            let is_one =
                |&wire: &Qubit| self.inputs[wire as usize].is_some_and(|v| witness.value(v));
            Some(pair.start.iter().map(is_one).collect())
        };
        Logic::Suspects(sets.into_iter().filter_map(input).take(64).collect())
    }
}

fn turned(matrix: &Matrix2, [zero, one]: [Complex64; 2]) -> [Complex64; 2] {
    matrix.map(|row| row[0] * zero + row[1] * one)
}
