//! Restates conditions in the two forms that every reader takes: a test of one bit, and a
//! comparison of one whole register with a number.

use std::ops::Range;

use crate::ir::{Bit, Branch, Formula, Op, Operator, Program};

/// A condition is tried on every value of at most this many bits.
const MOST_TRIED_BITS: usize = 10;
/// The widest register that every vendor compares.
const WIDEST_COMPARED: usize = 32;

pub(super) struct Restater {
    registers: Vec<Range<Bit>>,
    /// Whether each bit may have been written so far. The others are still 0.
    written: Vec<bool>,
    /// Into how many `if`s one may turn.
    most_copies: usize,
}

/// Whether `ops` may write any of `bits`.
pub(super) fn writes_any(ops: &[Op], bits: &[Bit]) -> bool {
    let mut writes = false;
    for op in ops {
        op.for_each_nested(&mut |op| {
            writes |= op.bits_written().iter().any(|bit| bits.contains(bit))
                || matches!(op, Op::Call(call) if !call.block.tally().is_unitary());
        });
    }
    writes
}

fn is_branch(op: &Op) -> bool {
    matches!(op, Op::If(_))
}

/// `ops` with each `if` within an `if` brought out, under both conditions.
pub(super) fn unnested(ops: Vec<Op>) -> Vec<Op> {
    let mut flat = Vec::with_capacity(ops.len());
    for op in ops {
        match op.map_bodies(unnested) {
            Op::If(outer) if can_unnest(&outer) => {
                let Branch { condition, then, otherwise } = *outer;
                for (holds, arm) in [(condition.clone(), then), (condition.negation(), otherwise)] {
                    let both = |inner| Formula::join(Operator::And, holds.clone(), inner);
                    for op in arm {
                        let parts = match op {
                            Op::If(inner) => vec![
                                (both(inner.condition.clone()), inner.then),
                                (both(inner.condition.negation()), inner.otherwise),
                            ],
                            op => vec![(holds.clone(), vec![op])],
                        };
                        for (condition, ops) in parts.into_iter().filter(|part| !part.1.is_empty())
                        {
                            Op::branch(condition, ops, Vec::new())
                                .into_iter()
                                .for_each(|op| push_joined(&mut flat, op));
                        }
                    }
                }
            }
            op => push_joined(&mut flat, op),
        }
    }
    flat
}

fn can_unnest(outer: &Branch) -> bool {
    let arms = || outer.then.iter().chain(&outer.otherwise);
    let keeps_its_bits = |branch: &Branch| {
        let bits = branch.condition.bits();
        !writes_any(&branch.then, &bits) && !writes_any(&branch.otherwise, &bits)
    };
    arms().any(is_branch)
        && keeps_its_bits(outer)
        && arms().all(|op| !matches!(op, Op::If(inner) if !keeps_its_bits(inner)))
}

/// Adds `op`, as part of the last operation if both are `if`s on the same or opposite conditions.
fn push_joined(ops: &mut Vec<Op>, mut op: Op) {
    if let (Some(Op::If(last)), Op::If(next)) = (ops.last_mut(), &mut op) {
        let is_opposite = last.condition.clone().negation() == next.condition;
        let bits = last.condition.bits();
        if (is_opposite || last.condition == next.condition)
            && !writes_any(&next.then, &bits)
            && !writes_any(&next.otherwise, &bits)
            && !writes_any(&last.then, &bits)
            && !writes_any(&last.otherwise, &bits)
        {
            if is_opposite {
                std::mem::swap(&mut next.then, &mut next.otherwise);
            }
            last.then.append(&mut next.then);
            return last.otherwise.append(&mut next.otherwise);
        }
    }
    ops.push(op);
}

impl Restater {
    pub(super) fn new(program: &Program, most_copies: usize) -> Self {
        let registers = program.bits.iter().scan(0, |end, register| {
            *end += register.size;
            Some(*end - register.size..*end)
        });
        let written = vec![false; program.bit_count() as usize];
        Self { registers: registers.collect(), written, most_copies }
    }

    pub(super) fn ops(&mut self, ops: Vec<Op>) -> Vec<Op> {
        let mut restated = Vec::with_capacity(ops.len());
        for op in ops {
            // A later round of a loop sees what an earlier one wrote.
            if matches!(op, Op::Repeat { .. }) {
                op.for_each_nested(&mut |op| self.note_writes(op));
            }
            self.note_writes(&op);
            let forms = match &op {
                Op::If(branch) => self.forms(branch),
                _ => None,
            };
            match (op.map_bodies(|body| self.ops(body)), forms) {
                (Op::If(branch), Some(forms)) => restated.extend(rebuilt(*branch, forms)),
                (op, _) => restated.push(op),
            }
        }
        restated
    }

    fn note_writes(&mut self, op: &Op) {
        op.bits_written().iter().for_each(|&bit| self.written[bit as usize] = true);
        if matches!(op, Op::Call(call) if !call.block.tally().is_unitary()) {
            self.written.fill(true);
        }
    }

    /// The values of the condition's register for which it fails, and those for which it holds.
    /// `None` if the condition is plain already, or has no such form.
    fn forms(&self, branch: &Branch) -> Option<[Vec<Formula>; 2]> {
        let bits = branch.condition.bits();
        let first = *bits.first()?;
        let register =
            self.registers[self.registers.partition_point(|span| span.end <= first)].clone();
        let is_plain =
            branch.condition.tests().is_some() && [1, register.len()].contains(&bits.len());
        if is_plain || register.len() > WIDEST_COMPARED || !register.contains(bits.last()?) {
            return None;
        }
        let free: Vec<Bit> = register.clone().filter(|&bit| self.written[bit as usize]).collect();
        if free.len() > MOST_TRIED_BITS {
            return None;
        }
        let mut forms = [Vec::new(), Vec::new()];
        for value in 0..1u32 << free.len() {
            let is_set = |bit| free.binary_search(&bit).is_ok_and(|place| value >> place & 1 == 1);
            let tests = register.clone().map(|bit| (bit, is_set(bit)));
            forms[usize::from(branch.condition.holds(&is_set))]
                .push(Formula::AllOf(tests.collect()));
        }
        let arms = [&branch.otherwise, &branch.then];
        let copies: usize = forms
            .iter()
            .zip(arms)
            .filter(|(_, arm)| !arm.is_empty())
            .map(|(forms, _)| forms.len())
            .sum();
        let bits: Vec<Bit> = register.collect();
        let may_copy = copies <= self.most_copies && !arms.iter().any(|arm| writes_any(arm, &bits));
        (may_copy || forms.iter().any(|forms| forms.len() == 1)).then_some(forms)
    }
}

fn rebuilt(Branch { then, otherwise, .. }: Branch, [fails, holds]: [Vec<Formula>; 2]) -> Vec<Op> {
    match (&holds[..], &fails[..]) {
        ([only], _) => Op::branch(only.clone(), then, otherwise),
        (_, [only]) => Op::branch(only.clone(), otherwise, then),
        _ => [(holds, then), (fails, otherwise)]
            .into_iter()
            .filter(|(_, arm)| !arm.is_empty())
            .flat_map(|(forms, arm)| {
                forms.into_iter().flat_map(move |form| Op::branch(form, arm.clone(), Vec::new()))
            })
            .collect(),
    }
}
