//! The rule for most passes: both circuits as rotations about Pauli strings and one Clifford gate.
//!
//! The first circuit's rotations are stacked up inverted, and the second's are put on top. Each
//! merges with its like across all that commute with it. Where a run on one or two wires leaves
//! some over, they are multiplied out. Nothing may be left, and the Clifford gates must agree.

mod cubic;
mod machine;
mod pauli;
mod runs;
mod stack;
mod window;

use std::f64::consts::FRAC_PI_2;
use std::mem::discriminant;
use std::slice;

use machine::{Machine, SLIGHT_TURN};
use pauli::{Frame, Pauli, X, Z, Zeros};
use qgibbs_circuit::ir::{Op, Qubit};
use runs::{Runs, Step};
use rustc_hash::FxHashMap;
use stack::{Kind, Place, Stack};

use super::claim::{Outcome, Pair, Stuck, holds};
use super::fences::same_ops;
use super::prover::Prover;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Runs of the second circuit are multiplied out.
    Windows,
    /// So are those of the first, which may have vanished from the second, as an `if` may.
    BothWindows,
    /// None is, so that no rotation is lost sight of.
    Plain,
    /// What is left over must be commuting T rotations that make a Clifford gate.
    Cubic,
    /// From the end, where two ways to prepare one state have the same rotations.
    Backward,
}

/// The rotations that may be left over at one time, beside a few for each wire, before a try that
/// can be made again in smaller steps is given up.
const MOST_LEFT_OVER: usize = 2048;

/// The words of all strings on the stack, which bounds its memory to about 800 MB.
const MOST_WORDS: usize = 1 << 25;

/// The work of a wire's two strings in a frame, which is also about their bytes.
const WIRE_WORK: u64 = 400;

/// The work of a step, in about a nanosecond.
const STEP_WORK: u64 = 60;

/// An operation of the first circuit that is no gate. It commutes with what commutes with all its
/// operators: Z for a measurement, X and Z of each qubit otherwise, and the same for its bits.
struct Fence<'a> {
    op: &'a Op,
    qubits: Vec<Qubit>,
    /// Those of the qubits come first, in their order.
    terms: Vec<Place>,
}

fn axes(op: &Op) -> &'static [u8] {
    if matches!(op, Op::Measure { .. }) { &[Z] } else { &[X, Z] }
}

impl Prover<'_> {
    pub(super) fn by_rotations(&mut self, pair: &Pair, style: Style) -> Outcome {
        let (width, backward) = (pair.width(), style == Style::Backward);
        let [from, to] = if backward { [&pair.end, &pair.start] } else { [&pair.start, &pair.end] };
        let ops = pair.ops[0].len() + pair.ops[1].len();
        self.spend(WIRE_WORK * width as u64 + STEP_WORK * ops as u64)?;

        let runs = Runs::of(pair.ops[0], width, backward, &mut self.symbols);
        let frame = Frame::new(from.iter().copied());
        let mut first = Machine::new(frame, Stack::default(), Zeros::default(), 0.0);
        let mut fences = Vec::new();
        let is_void = |prover: &mut Self, machine: &mut Machine, op: &Op| {
            let distance = (style == Style::BothWindows).then(|| prover.void(op)).flatten();
            distance.inspect(|distance| machine.distance += distance).is_some()
        };
        let least = if style == Style::BothWindows { 3 } else { usize::MAX };
        self.feed(&mut first, &runs, least, usize::MAX, |prover, machine, position| {
            let op = &pair.ops[0][position];
            if !is_void(prover, machine, op) {
                fences.push(prover.stacked(op, fences.len(), machine, width));
            }
            Ok(())
        })?;

        let is_spare = |&qubit: &usize| {
            !backward && !runs.is_touched[qubit] && pair.zero[pair.start[qubit] as usize]
        };
        let zeros = Zeros::of((0..width).filter(is_spare).map(|qubit| from[qubit] as usize));
        let stack = inverted(&std::mem::take(&mut first.stack), &mut fences);
        let mut second = Machine::new(Frame::new(0..width as Qubit), stack, zeros, SLIGHT_TURN);
        drop(runs);
        let runs = Runs::of(pair.ops[1], width, backward, &mut self.symbols);
        let least = if matches!(style, Style::Plain | Style::Cubic) { usize::MAX } else { 1 };
        let most = if self.is_hasty { MOST_LEFT_OVER + 8 * width } else { usize::MAX };
        self.feed(&mut second, &runs, least, most, |prover, machine, position| {
            match &pair.ops[1][position] {
                op if is_void(prover, machine, op) => Ok(()),
                op => prover.pair_off(op, &fences, machine, width),
            }
        })?;

        if style == Style::Cubic {
            self.absorb_cubic(&mut second)?;
        }
        let mut distance = first.distance + second.distance;
        for term in second.stack.places().map(|place| second.stack.term(place)) {
            holds(term.kind == Kind::Number && term.amount.abs() < SLIGHT_TURN)?;
            distance += FRAC_PI_2 * term.amount.abs();
        }
        let rows: Vec<[&[Pauli; 2]; 2]> =
            (0..width).map(|at| [&first.frame.0[at], &second.frame.0[to[at] as usize]]).collect();
        if rows.iter().any(|[a, b]| a != b) {
            match backward {
                true => self.same_images(&rows, |at| pair.zero[to[at] as usize])?,
                false => self.same_on_zeros(&rows, &second.zeros)?,
            }
        }
        self.keeps_promises = false;
        Ok(distance)
    }

    /// For circuits that differ in one stretch, where both have commuting T rotations.
    pub(super) fn by_cubic_form(&mut self, pair: &Pair) -> Outcome {
        holds(pair.start == pair.end && pair.start.is_sorted())?;
        let is_same = |(a, b): &(&Op, &Op)| {
            same_ops(slice::from_ref(a), slice::from_ref(b), &mut Default::default())
        };
        let [first, second] = pair.ops;
        let start = first.iter().zip(second).take_while(is_same).count();
        let [first, second] = pair.ops.map(|ops| &ops[start..]);
        let end = first.iter().rev().zip(second.iter().rev()).take_while(is_same).count();
        let middles = [first, second].map(|ops| &ops[..ops.len() - end]);
        self.by_rotations(&Pair::in_place(middles, vec![false; pair.width()]), Style::Cubic)
    }

    /// For circuits with calls of commuting T rotations that together do nothing. They are compared
    /// without those.
    pub(super) fn by_identities(&mut self, pair: &Pair) -> Outcome {
        let (mut lists, mut distance) = ([Vec::new(), Vec::new()], 0.0);
        for (list, ops) in lists.iter_mut().zip(pair.ops) {
            for op in ops {
                let outcome = match op {
                    Op::Call(call)
                        if call.block.ops().iter().all(|op| matches!(op, Op::Gate(_))) =>
                    {
                        let zero = vec![false; call.qubits.len()];
                        self.by_rotations(
                            &Pair::in_place([&[], call.block.ops()], zero),
                            Style::Cubic,
                        )
                    }
                    _ => Err(Stuck::Open),
                };
                match outcome {
                    Err(Stuck::Open) => list.push(op.clone()),
                    outcome => distance += outcome?,
                }
            }
        }
        holds(lists.iter().zip(pair.ops).any(|(list, ops)| list.len() < ops.len()))?;
        let Pair { start, end, zero, .. } = pair;
        let (start, end, zero) = (start.clone(), end.clone(), zero.clone());
        Ok(distance + self.equal(&Pair { ops: [&lists[0], &lists[1]], start, end, zero })?)
    }

    /// Runs all of `runs`, and multiplies out each that leaves at least `least` rotations.
    fn feed(
        &mut self,
        machine: &mut Machine,
        runs: &Runs,
        least: usize,
        most_left: usize,
        mut fence: impl FnMut(&mut Self, &mut Machine, usize) -> Result<(), Stuck>,
    ) -> Result<(), Stuck> {
        self.spend(STEP_WORK * runs.len() as u64)?;
        for run in &runs.runs {
            let (fresh, mut has_turns) = (machine.stack.top(), false);
            for step in runs.steps(run) {
                has_turns |= matches!(step, Step::Turn(..));
                match step {
                    Step::Fence(position) => fence(self, machine, position as usize)?,
                    step => machine.step(step),
                }
            }
            if has_turns && least != usize::MAX && machine.rotations_from(fresh) >= least {
                machine.multiply_out(run.wires, fresh);
            }
            let rows = machine.frame.0.get(run.wires[0] as usize).into_iter().flatten();
            let words: usize = rows.map(|row| row.words.len()).sum();
            self.spend(2 * std::mem::take(&mut machine.stack.work) + 24 * words as u64)?;
            if machine.stack.words() > MOST_WORDS {
                return Err(Stuck::Effort);
            }
            holds(machine.added <= most_left)?;
        }
        Ok(())
    }

    /// Puts the operators of the first circuit's `op` on the stack. Bits count as further qubits.
    fn stacked<'a>(
        &mut self,
        op: &'a Op,
        number: usize,
        machine: &mut Machine,
        width: usize,
    ) -> Fence<'a> {
        let (qubits, [read, written]) = (op.touched_qubits(), self.bits_of(op));
        let mut strings = Vec::new();
        for &qubit in &qubits {
            strings.extend(axes(op).iter().map(|&axis| machine.frame.pauli(qubit, axis)));
        }
        for (bits, axis) in [(&read, Z), (&written, Z), (&written, X)] {
            strings.extend(bits.iter().map(|&bit| Pauli::single(width + bit as usize, axis)));
        }
        let kind = Kind::Fence(number as u32);
        let push = |string: &Pauli| machine.stack.push(&string.words, kind, string.sign());
        Fence { op, qubits, terms: strings.iter().map(push).collect() }
    }

    /// Takes the fence off the stack that is the same as the second circuit's `op`.
    fn pair_off(
        &mut self,
        op: &Op,
        fences: &[Fence],
        machine: &mut Machine,
        width: usize,
    ) -> Result<(), Stuck> {
        // An operator that flips a qubit at 0 is none of the first circuit's.
        let row = |machine: &Machine, wire: Qubit, axis: u8| {
            let mut row = machine.frame.pauli(wire, axis);
            machine.zeros.first_flipped(&row).is_none().then(|| machine.zeros.strip(&mut row))?;
            Some(row)
        };
        let (wires, bits) = (op.touched_qubits(), self.bits_of(op).concat());
        let own: Vec<Option<Pauli>> = wires.iter().map(|&wire| row(machine, wire, Z)).collect();
        let on_bits = bits.iter().map(|&bit| Pauli::single(width + bit as usize, Z));
        let like_it = |string: Pauli| {
            let place = machine.stack.find(&string.words, Kind::Fence(0))?;
            let Kind::Fence(number) = machine.stack.term(place).kind else { return None };
            (discriminant(fences[number as usize].op) == discriminant(op)).then_some(number)
        };
        let mut candidates: Vec<u32> =
            own.iter().flatten().cloned().chain(on_bits).filter_map(like_it).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let fence = candidates.into_iter().map(|number| &fences[number as usize]).find(|fence| {
            fence.terms.iter().for_each(|&term| machine.stack.set_live(term, false));
            let is_free = fence.terms.iter().all(|&term| machine.frees(term));
            fence.terms.iter().for_each(|&term| machine.stack.set_live(term, !is_free));
            is_free
        });
        let fence = fence.ok_or(Stuck::Open)?;

        let by_z: FxHashMap<_, _> = (own.iter().zip(&wires))
            .filter_map(|(row, &wire)| Some((&row.as_ref()?.words[..], wire)))
            .collect();
        let (axes, mut wire_of) = (axes(fence.op), FxHashMap::default());
        for (&qubit, terms) in fence.qubits.iter().zip(fence.terms.chunks(axes.len())) {
            let is_it = |&wire: &Qubit| {
                axes.iter().zip(terms).all(|(&axis, &term)| {
                    row(machine, wire, axis).is_some_and(|row| {
                        row.words[..] == *machine.stack.string(term)
                            && row.sign() == machine.stack.term(term).amount
                    })
                })
            };
            let likely = by_z.get(machine.stack.string(terms[axes.len() - 1])).copied();
            if likely.is_none() {
                self.spend(STEP_WORK * width as u64)?;
            }
            let wire = likely.into_iter().chain(0..width as Qubit).find(is_it);
            wire_of.insert(qubit, wire.ok_or(Stuck::Open)?);
        }
        let is_zero = |wire| row(machine, wire, Z).is_some_and(|z| z == Pauli::default());
        machine.distance += self.same_fences(fence.op, op, &|qubit| wire_of[&qubit], &is_zero)?;
        Ok(())
    }

    /// Whether two Clifford gates agree on states with `zeros`: on every operator that keeps those.
    fn same_on_zeros(&mut self, rows: &[[&[Pauli; 2]; 2]], zeros: &Zeros) -> Result<(), Stuck> {
        let mut pivots: FxHashMap<usize, [Pauli; 2]> = FxHashMap::default();
        'rows: for (wire, half) in rows.iter().flat_map(|wire| [(wire, 0), (wire, 1)]) {
            let mut both = wire.map(|rows| rows[half].clone());
            while let Some(flipped) = zeros.first_flipped(&both[0]) {
                let Some(pivot) = pivots.get(&flipped) else {
                    pivots.insert(flipped, both);
                    continue 'rows;
                };
                self.spend(STEP_WORK + 4 * pivot[0].words.len() as u64)?;
                both.iter_mut().zip(pivot).for_each(|(row, pivot)| row.multiply(pivot, 0));
            }
            holds(zeros.first_flipped(&both[1]).is_none())?;
            both.iter_mut().for_each(|row| zeros.strip(row));
            holds(both[0] == both[1])?;
        }
        Ok(())
    }

    /// The same from the images of the operators at the start. Those that keep the zeros must
    /// agree up to the images of Z on the qubits at 0.
    fn same_images(
        &mut self,
        rows: &[[&[Pauli; 2]; 2]],
        is_zero: impl Fn(usize) -> bool,
    ) -> Result<(), Stuck> {
        let zeros = Zeros::of((0..rows.len()).filter(|&at| is_zero(at)));
        let stabilizers: Vec<_> =
            (0..rows.len()).filter(|&at| zeros.holds(at)).map(|at| rows[at][1]).collect();
        for (at, [first, second]) in rows.iter().enumerate() {
            for half in usize::from(zeros.holds(at))..2 {
                self.spend(stabilizers.len() as u64 * (8 + first[half].words.len() as u64))?;
                let mut image = second[half].clone();
                let difference = first[half].times(&image, 0);
                for [_, z] in stabilizers.iter().filter(|[x, _]| x.anticommutes(&difference)) {
                    image.multiply(z, 0);
                }
                holds(image == first[half])?;
            }
        }
        Ok(())
    }
}

/// The inverse of the rotations of `stack`, with the fences among them kept as they are.
fn inverted(stack: &Stack, fences: &mut [Fence]) -> Stack {
    let mut inverse = Stack::with_capacity(stack.top() as usize);
    fences.iter_mut().for_each(|fence| fence.terms.clear());
    for place in stack.places().rev() {
        let (term, string) = (stack.term(place), stack.string(place));
        match term.kind {
            Kind::Fence(number) => {
                fences[number as usize].terms.push(inverse.push(string, term.kind, term.amount));
            }
            _ => _ = inverse.push(string, term.kind, -term.amount),
        }
    }
    fences.iter_mut().for_each(|fence| fence.terms.reverse());
    inverse
}
