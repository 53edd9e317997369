//! The rule for passes that keep the order: both circuits have the same operations on several
//! qubits, once calls and loops are opened, and the gates on one qubit between those multiply out
//! to the same.

use std::borrow::Cow;

use qgibbs_circuit::ir::{
    Angle, Bit, Expression, Formula, Gate, Kind, Matrix2, Op, Qubit, Tally, inverse_ops, multiply,
    touched_qubits,
};
use rustc_hash::FxHashSet;

use super::claim::{Change, Outcome, Pair, ROUNDING, SLIGHT, Stuck, holds, is_inert};
use super::order::reordered;
use super::prover::Prover;

/// The operations that may be written out, beside a few for each that is written.
const MOST_OPENED: usize = 1 << 21;

/// The most bits, or else distinct conditions, whose values are all tried.
const MOST_CASE_BITS: usize = 10;

/// A list that is read from the front, where operations can be opened.
struct Cursor<'a> {
    rest: &'a [Op],
    /// What comes before `rest`, last first.
    opened: Vec<Op>,
}

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<&Op> {
        self.opened.last().or(self.rest.first())
    }

    fn take(&mut self) -> Option<Cow<'a, Op>> {
        self.opened.pop().map(Cow::Owned).or_else(|| self.rest.split_off_first().map(Cow::Borrowed))
    }

    /// Replaces the next operation by its parts, and returns their number.
    fn open(&mut self) -> Option<usize> {
        let parts = parts(self.peek()?)?;
        self.take();
        let count = parts.len();
        self.opened.extend(parts.into_iter().rev());
        Some(count)
    }
}

/// The operations that a call, a loop, a `within` or a gate with a definition comes to.
pub(super) fn parts(op: &Op) -> Option<Vec<Op>> {
    Some(match op {
        Op::Gate(gate) => gate.definition()?.into_iter().map(Op::Gate).collect(),
        Op::Call(call) => {
            let ops = call.block.ops();
            let mut parts = if call.inverse { inverse_ops(ops) } else { ops.to_vec() };
            parts.iter_mut().for_each(|op| op.rename(&mut |qubit| call.qubits[qubit as usize]));
            parts
        }
        Op::Repeat { times: 0, .. } => Vec::new(),
        Op::Repeat { times, body } => {
            [&body[..], &[Op::Repeat { times: times - 1, body: body.clone() }]].concat()
        }
        Op::Within(within) => {
            [&within.compute[..], &within.act, &inverse_ops(&within.compute)].concat()
        }
        _ => return None,
    })
}

/// The distance between two gates on one qubit, at the best relative phase.
fn distance_between(first: Option<Matrix2>, second: Option<Matrix2>) -> f64 {
    let undone = first.map(|[[a, b], [c, d]]| [[a, c], [b, d]].map(|row| row.map(|e| e.conj())));
    let [[a, b], [_, d]] = match (undone, second) {
        (Some(undone), Some(second)) => multiply(&undone, &second),
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) => return 0.0,
    };
    let sin = ((a - d).norm_sqr() / 4.0 + b.norm_sqr()).sqrt();
    2.0 * (sin.atan2((a + d).norm() / 2.0) / 2.0).sin()
}

/// The distance between two gates that differ in their angles alone, by `leeway` at most.
fn rounding_between(first: &Gate, second: &Gate, leeway: f64) -> Option<f64> {
    let plain = |kind| if matches!(kind, Kind::And | Kind::Unand) { Kind::Margolus } else { kind };
    let angles = first.angles().iter().zip(second.angles());
    let distance: f64 = angles.map(|(&a, &b)| (a - b).radians().abs()).sum();
    (plain(first.kind) == plain(second.kind) && first.qubits() == second.qubits())
        .then_some(distance)
        .filter(|&distance| distance <= leeway)
}

struct Walk<'a> {
    cursors: [Cursor<'a>; 2],
    start: &'a [Qubit],
    /// By wire and circuit, the product of the one-qubit gates that are not yet compared.
    pending: Vec<[Option<Matrix2>; 2]>,
    /// The wires that are at 0, in the first circuit.
    zero: Vec<bool>,
    /// The most by which one run of gates may differ.
    leeway: f64,
    distance: f64,
}

impl Walk<'_> {
    /// Compares the pending gates of a wire.
    fn settle(&mut self, wire: Qubit) -> Result<(), Stuck> {
        if let [first, second] = &mut self.pending[wire as usize]
            && (first.is_some() || second.is_some())
        {
            let distance = distance_between(first.take(), second.take());
            self.distance += distance;
            holds(distance <= self.leeway)?;
        }
        Ok(())
    }

    /// Moves past the next operation of one side, if it is inert or a gate on one qubit.
    fn absorb(&mut self, side: usize) -> bool {
        match self.cursors[side].peek() {
            Some(Op::Gate(gate)) => {
                let Some(matrix) = gate.matrix2() else { return false };
                let wire =
                    if side == 0 { self.start[gate.target() as usize] } else { gate.target() };
                let largest = gate.angles().iter().fold(1.0, |a, b| b.radians().abs().max(a));
                self.distance += ROUNDING * largest;
                self.zero[wire as usize] &= side == 1;
                let pending = &mut self.pending[wire as usize][side];
                *pending = Some(pending.map_or(matrix, |earlier| multiply(&matrix, &earlier)));
            }
            Some(op) if is_inert(op) => {}
            _ => return false,
        }
        self.cursors[side].take().is_some()
    }

    /// Moves past the same gate in both, and says whether there was one.
    fn same_gate(&mut self, keeps_promises: &mut bool) -> Result<bool, Stuck> {
        let wire_of = |qubit: Qubit| self.start[qubit as usize];
        let (first, second) = match self.cursors.each_ref().map(Cursor::peek) {
            [Some(Op::Gate(a)), Some(Op::Gate(b))] => (a.mapped(wire_of), *b),
            [Some(Op::Unbound(a)), Some(Op::Unbound(b))] if a.angle.terms() == b.angle.terms() => {
                let [a, b] = [a, b].map(|own| own.at(Expression::constant(&own.angle)));
                (a.mapped(wire_of), b)
            }
            _ => return Ok(false),
        };
        let is_numeric = matches!(self.cursors[0].peek(), Some(Op::Gate(_)));
        let leeway = if is_numeric { SLIGHT } else { self.leeway };
        let Some(distance) = rounding_between(&first, &second, leeway) else { return Ok(false) };
        if let (&[wire], true) = (first.qubits(), is_numeric)
            && self.pending[wire as usize] != [None; 2]
        {
            return Ok(false);
        }
        for &wire in first.qubits() {
            self.settle(wire)?;
            self.zero[wire as usize] = false;
        }
        *keeps_promises &= first.kind == second.kind || second.kind == Kind::Margolus;
        self.distance += distance;
        self.cursors.iter_mut().for_each(|cursor| _ = cursor.take());
        Ok(true)
    }

    /// Moves past an operation of the first circuit that the second may lack.
    fn skip(&mut self) -> bool {
        match self.cursors[0].peek() {
            Some(&Op::Reset(qubit)) if self.zero[self.start[qubit as usize] as usize] => {}
            Some(Op::Gate(gate)) if matches!(gate.kind, Kind::Rzz | Kind::Ms) => {
                let angle: Angle = gate.angles()[gate.angles().len() - 1].wrapped();
                let distance = 2.0 * (angle.radians().abs() / 4.0).sin();
                if distance > self.leeway {
                    return false;
                }
                self.distance += distance;
            }
            _ => return false,
        }
        self.cursors[0].take().is_some()
    }
}

impl Prover<'_> {
    /// The same where operations on separate qubits may have changed places.
    pub(super) fn by_any_order(&mut self, pair: &Pair) -> Outcome {
        holds(pair.start == pair.end && pair.start.is_sorted())?;
        self.spend(200 * (pair.width() + pair.ops[0].len() + pair.ops[1].len()) as u64)?;
        let first = reordered(pair.ops[0], pair.ops[1], pair.width());
        self.by_skeleton(&Pair::in_place([&first, pair.ops[1]], pair.zero.clone()))
    }

    pub(super) fn by_skeleton(&mut self, pair: &Pair) -> Outcome {
        holds(pair.start == pair.end)?;
        self.spend(20 * pair.width() as u64)?;
        let mut walk = Walk {
            cursors: pair.ops.map(|rest| Cursor { rest, opened: Vec::new() }),
            start: &pair.start,
            pending: vec![[None; 2]; pair.width()],
            zero: pair.zero.clone(),
            leeway: if self.change == Change::Approximation { f64::INFINITY } else { SLIGHT },
            distance: 0.0,
        };
        let mut room = MOST_OPENED + 8 * (pair.ops[0].len() + pair.ops[1].len());
        let mut keeps_promises = true;
        while walk.cursors.iter().any(|cursor| cursor.peek().is_some()) {
            self.spend(30)?;
            if walk.same_gate(&mut keeps_promises)?
                || walk.absorb(0)
                || walk.absorb(1)
                || self.same_fence(&mut walk)?
                || walk.skip()
            {
                continue;
            }
            // The larger is opened, so that the other may yet be found inside it.
            let size = |side: usize| {
                let op = walk.cursors[side].peek()?;
                let is_nested = !matches!(op, Op::Gate(_));
                Some((is_nested, Tally::of_ops(std::slice::from_ref(op)).steps))
            };
            let larger = usize::from(size(1) > size(0));
            let opened =
                [larger, 1 - larger].into_iter().find_map(|side| walk.cursors[side].open());
            let opened = 1 + opened.ok_or(Stuck::Open)?;
            room = room.checked_sub(opened).ok_or(Stuck::Open)?;
            self.spend(60 * opened as u64)?;
            // What a block of the second promises is checked only where it is called whole.
            keeps_promises &= walk.cursors[1].opened.is_empty();
        }
        (0..pair.width() as Qubit).try_for_each(|wire| walk.settle(wire))?;
        self.keeps_promises &= keeps_promises && walk.leeway == SLIGHT;
        Ok(walk.distance)
    }

    /// Moves past operations of both that are no gates and do the same, if there are any.
    fn same_fence(&mut self, walk: &mut Walk) -> Result<bool, Stuck> {
        let [Some(first), Some(second)] = walk.cursors.each_ref().map(Cursor::peek) else {
            return Ok(false);
        };
        if std::mem::discriminant(first) != std::mem::discriminant(second)
            || matches!(first, Op::Gate(_) | Op::Unbound(_))
        {
            return Ok(false);
        }
        let start = walk.start;
        let wire_of = |qubit: Qubit| start[qubit as usize];
        let mut wires: Vec<Qubit> = first.touched_qubits().into_iter().map(wire_of).collect();
        wires.sort_unstable();
        let is_zero = |wire| walk.zero[wire as usize] && wires.binary_search(&wire).is_err();
        let (is_reset, is_if) = (matches!(first, Op::Reset(_)), matches!(first, Op::If(_)));
        // Gates that are pending on a wire that only the second touches pass an identity.
        let unsettled = |wire: Qubit| walk.pending[wire as usize][1].is_some();
        let is_zero = |wire| is_zero(wire) && !unsettled(wire);
        match self.same_fences(first, second, &wire_of, &is_zero) {
            Ok(distance) => {
                walk.distance += distance;
                walk.cursors.iter_mut().for_each(|cursor| _ = cursor.take());
            }
            Err(Stuck::Open) if is_if => wires = self.same_cases(walk)?,
            Err(Stuck::Open) => return Ok(false),
            Err(stuck) => return Err(stuck),
        }
        for wire in wires {
            walk.settle(wire)?;
            walk.zero[wire as usize] = is_reset;
        }
        Ok(true)
    }

    /// Moves past the `if`s on some bits that both circuits have next, by trying all their cases.
    /// Returns the wires that they touch.
    fn same_cases(&mut self, walk: &mut Walk) -> Result<Vec<Qubit>, Stuck> {
        let [bits, _] = self.bits_of(walk.cursors[0].peek().ok_or(Stuck::Open)?);
        let mut lists = [Vec::new(), Vec::new()];
        for (list, cursor) in lists.iter_mut().zip(&mut walk.cursors) {
            while let Some(op @ Op::If(_)) = cursor.peek()
                && let [read, written] = self.bits_of(op)
                && read.iter().all(|bit| bits.binary_search(bit).is_ok())
            {
                holds(written.iter().all(|bit| bits.binary_search(bit).is_err()))?;
                list.extend(cursor.take().map(Cow::into_owned));
            }
        }
        let mut conditions: Vec<&Formula> = Vec::new();
        for op in lists.iter().flatten() {
            op.for_each_nested(&mut |op| match op {
                Op::If(branch) if !conditions.contains(&&branch.condition) => {
                    conditions.push(&branch.condition);
                }
                _ => {}
            });
        }
        // Taking conditions as unrelated adds cases that cannot be, and loses none.
        let by_bits = bits.len() <= MOST_CASE_BITS;
        let count = if by_bits { bits.len() } else { conditions.len() };
        holds(count <= MOST_CASE_BITS)?;
        let (start, mut seen, mut distance) = (walk.start, FxHashSet::default(), 0.0f64);
        let wire_of = |qubit: Qubit| start[qubit as usize];
        for case in 0..1usize << count {
            self.spend(50 * conditions.len() as u64)?;
            let is_set = |bit: Bit| bits.binary_search(&bit).is_ok_and(|at| case >> at & 1 == 1);
            let truth = |(at, condition): (usize, &&Formula)| match by_bits {
                true => condition.holds(&is_set),
                false => case >> at & 1 == 1,
            };
            let truths: Vec<bool> = conditions.iter().enumerate().map(truth).collect();
            let is_true = |condition: &Formula| {
                conditions.iter().zip(&truths).any(|(known, &truth)| truth && *known == condition)
            };
            if !seen.contains(&truths) {
                let taken = lists.each_ref().map(|list| resolved(list, &is_true));
                let found = self.same_bodies([&taken[0], &taken[1]], &wire_of, &|_| false)?;
                distance = distance.max(found);
                seen.insert(truths);
            }
        }
        walk.distance += distance;
        Ok(touched_qubits(&lists[0]).into_iter().map(wire_of).collect())
    }
}

/// The operations that run when it is known which conditions hold.
fn resolved(ops: &[Op], is_true: &dyn Fn(&Formula) -> bool) -> Vec<Op> {
    let taken = |op: &Op| match op {
        Op::If(branch) if is_true(&branch.condition) => resolved(&branch.then, is_true),
        Op::If(branch) => resolved(&branch.otherwise, is_true),
        op => vec![op.clone()],
    };
    ops.iter().flat_map(taken).collect()
}
