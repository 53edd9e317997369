//! Builds gates with many controls on qubits that they leave idle, and gives those back unchanged.

use qgibbs_circuit::controls::{self, gathered, margolus, within, x_up_to_phases};
use qgibbs_circuit::ir::{
    Angle, Block, BlockRef, Call, Controlled, Gate, Kind, Op, Program, Qubit, Register, Role,
    Tally, inverse_ops,
};
use rustc_hash::FxHashMap;

use super::inline::relink;

/// A call of up to this many operations is written out if it hides a multi-controlled gate, so
/// that the gate can borrow from the caller.
const OPENED_STEPS: u128 = 50_000;

/// Calls are no longer written out once a block has grown to this many operations.
const MOST_OPS: usize = 1_000_000;

pub(crate) fn borrow_idle_qubits(program: &Program, zero_input: bool) -> Program {
    let mut hides: FxHashMap<u64, bool> = FxHashMap::default();
    let mut done: FxHashMap<u64, BlockRef> = FxHashMap::default();
    for block in program.blocks() {
        let mut has_any = false;
        for op in block.ops() {
            op.for_each_nested(&mut |op| {
                has_any |= matches!(op, Op::Call(call) if hides[&call.block.id()])
            });
        }
        let is_whole = matches!(block.role(), Role::MultiControlled(_));
        hides.insert(block.id(), has_any || is_whole);
        let rebuilt = (has_any && !is_whole).then(|| {
            let starts_clear = zero_input && block.id() == program.main.id();
            let idle = Idle { last_use: 0, is_clear: starts_clear, is_off_limits: false };
            let mut lender =
                Lender { hides: &hides, qubits: vec![idle; block.width() as usize], now: 0 };
            block.ancillas().for_each(|ancilla| lender.qubits[ancilla as usize].is_clear = true);
            block.with_ops(relink(lender.rewrite(block.ops().to_vec()), &done))
        });
        done.insert(block.id(), rebuilt.unwrap_or_else(|| block.clone()));
    }
    program.with_main(done[&program.main.id()].clone())
}

#[derive(Clone, Copy)]
struct Idle {
    last_use: usize,
    is_clear: bool,
    /// A qubit that was measured or told to wait must be left in peace.
    is_off_limits: bool,
}

struct Lender<'a> {
    /// By block, whether it is or calls a multi-controlled gate.
    hides: &'a FxHashMap<u64, bool>,
    qubits: Vec<Idle>,
    now: usize,
}

impl Lender<'_> {
    fn rewrite(&mut self, ops: Vec<Op>) -> Vec<Op> {
        let mut rewritten = Vec::with_capacity(ops.len());
        ops.into_iter().for_each(|op| self.add(op, &mut rewritten));
        rewritten
    }

    fn add(&mut self, op: Op, rewritten: &mut Vec<Op>) {
        self.now += 1;
        if let Op::Call(call @ Call { block, .. }) = &op
            && self.hides[&block.id()]
            && block.role() == Role::Plain
            && block.tally().steps <= OPENED_STEPS
            && rewritten.len() < MOST_OPS
        {
            let body = if call.inverse { inverse_ops(block.ops()) } else { block.ops().to_vec() };
            let outside = body.iter().map(|op| op.renamed(|qubit| call.qubits[qubit as usize]));
            rewritten
                .push(Op::phase(block.phase().clone() * if call.inverse { -1.0 } else { 1.0 }));
            return outside.for_each(|op| self.add(op, rewritten));
        }
        op.for_each_nested(&mut |op| {
            for &qubit in op.own_qubits().iter().filter(|_| !matches!(op, Op::Barrier(_))) {
                let idle = &mut self.qubits[qubit as usize];
                (idle.last_use, idle.is_clear) = (self.now, false);
                idle.is_off_limits = matches!(op, Op::Measure { .. } | Op::Delay { .. });
            }
        });
        match op {
            Op::Call(call) => rewritten.push(self.cheaper(&call).unwrap_or(Op::Call(call))),
            Op::Reset(qubit) => {
                self.qubits[qubit as usize].is_clear = true;
                rewritten.push(op);
            }
            op => {
                // A body may run again, or not at all, so what it resets is not known to be clear.
                let touched = if op.bodies().iter().all(|body| body.is_empty()) {
                    Vec::new()
                } else {
                    op.touched_qubits()
                };
                rewritten.push(op.map_bodies(|body| {
                    let body = self.rewrite(body);
                    touched.iter().for_each(|&qubit| self.qubits[qubit as usize].is_clear = false);
                    body
                }));
            }
        }
    }

    /// A call on borrowed qubits too that stands for a multi-controlled gate, if it has fewer gates.
    fn cheaper(&mut self, call: &Call) -> Option<Op> {
        let Role::MultiControlled(action) = call.block.role() else { return None };
        (call.qubits.len() > 3).then_some(())?;
        let mut lent = self.spare(call);
        let is_clear = self.qubits[*lent.first()? as usize].is_clear;
        lent.truncate(if is_clear { 1 } else { usize::MAX });
        let (width, size) = (call.block.width(), lent.len() as u32);
        let (controls, target) = (&Vec::from_iter(0..width - 1)[..], width - 1);
        let spare = Vec::from_iter(width..width + size);
        let signed = |angle: Angle| if call.inverse { -angle } else { angle };
        let half_turn = |x: Vec<Op>| match action {
            Controlled::X => x,
            _ => within(vec![Gate::fixed(Kind::H, &[target]).into()], x),
        };
        let rz = |controls: &[Qubit], target, angle: Angle| {
            controls::rz(controls, target, &signed(angle).into())
        };
        let is_flip = match action {
            Controlled::X => true,
            Controlled::Phase(angle) => angle.wrapped() == Angle::PI,
            Controlled::Rz(_) => false,
        };
        // The rungs of a ladder share a third of their CX, which later passes cancel.
        let shared = 4 * (spare.len() as u128 - 1);
        let (&last, others) = controls.split_last()?;
        let top = [last, spare[spare.len() - 1]];
        let ways = match action {
            _ if is_flip && is_clear => {
                vec![(half_turn(around_and(controls, spare[0], |pair| toffoli(pair, target))), 0)]
            }
            _ if is_flip => {
                let flip = toffoli(top, target);
                let by_ladder = [flip.clone(), within(ladder(others, &spare), flip)].concat();
                vec![
                    (half_turn(by_ladder), shared),
                    (half_turn(toggling(controls, target, spare[0])), 0),
                ]
            }
            Controlled::Phase(angle) if is_clear => {
                let phase = |[a, b]: [Qubit; 2]| {
                    [rz(&[a, b], target, angle), rz(&[a], b, angle * 0.5), rz(&[], a, angle * 0.25)]
                        .concat()
                };
                let lacking = vec![Op::phase(signed(angle) * 0.125)];
                vec![([around_and(controls, spare[0], phase), lacking].concat(), 0)]
            }
            Controlled::Rz(angle) if is_clear => {
                vec![(around_and(controls, spare[0], |pair| rz(&pair, target, angle)), 0)]
            }
            Controlled::Rz(angle) => {
                let flip = within(x_up_to_phases(&top, target), ladder(others, &spare));
                let halves =
                    [within(flip, rz(&[], target, -angle * 0.5)), rz(&[], target, angle * 0.5)];
                vec![(halves.concat(), shared)]
            }
            _ => return None,
        };
        let priced =
            ways.into_iter().map(|(ops, shared)| (Tally::of_ops(&ops).two_qubit - shared, ops));
        let (count, gates) = priced.min_by_key(|way| way.0)?;
        (count < call.block.tally().two_qubit).then(|| {
            lent.iter().for_each(|&qubit| self.qubits[qubit as usize].last_use = self.now);
            let borrowed = Register { name: "borrowed".into(), size, clean: is_clear };
            let registers = [call.block.registers(), &[borrowed]].concat();
            let block = Block::new(call.block.name(), Role::Plain, registers, gates);
            Op::call(&block, [&call.qubits[..], &lent].concat())
        })
    }

    /// Some qubits that the call leaves idle: the clear ones, and then those that rested longest.
    fn spare(&self, call: &Call) -> Vec<Qubit> {
        const LOOKED_AT: usize = 1024;
        let (width, first) = (self.qubits.len(), call.qubits[0] as usize);
        let nearby =
            (0..width.min(LOOKED_AT + 2 * call.qubits.len())).map(|step| (first + step) % width);
        let is_idle = |&qubit: &usize| {
            self.qubits[qubit].last_use < self.now && !self.qubits[qubit].is_off_limits
        };
        let mut spare: Vec<usize> = nearby.filter(is_idle).collect();
        spare.sort_by_key(|&qubit| (!self.qubits[qubit].is_clear, self.qubits[qubit].last_use));
        spare.into_iter().take(call.qubits.len() - 3).map(|qubit| qubit as Qubit).collect()
    }
}

fn toffoli([a, b]: [Qubit; 2], target: Qubit) -> Vec<Op> {
    vec![Gate::fixed(Kind::Ccx, &[a, b, target]).into()]
}

/// Runs `act` under two qubits that are both 1 exactly if all controls are: 6 CX a control.
fn around_and(
    controls: &[Qubit],
    clear: Qubit,
    act: impl FnOnce([Qubit; 2]) -> Vec<Op>,
) -> Vec<Op> {
    let (gather, rest) = gathered(controls, 1);
    within(x_up_to_phases(&controls[..2], clear), within(gather, act([clear, rest[0]])))
}

/// An X on one qubit in any state, whose own value cancels between two rounds: 12 CX a control.
fn toggling(controls: &[Qubit], target: Qubit, borrowed: Qubit) -> Vec<Op> {
    let (gather, rest) = gathered(controls, 1);
    let round = within(gather, toffoli([borrowed, rest[0]], target));
    [within(x_up_to_phases(&controls[..2], borrowed), round.clone()), round].concat()
}

/// Flips the last of `borrowed` under `controls`, and spoils the others and the phases (Barenco et
/// al. 1995, lemma 7.2). Each borrowed qubit takes one control for 4 CX, and the first the rest.
fn ladder(controls: &[Qubit], borrowed: &[Qubit]) -> Vec<Op> {
    let (bottom, upper) = controls.split_at(controls.len() + 1 - borrowed.len());
    let rung = |(pair, &control): (&[Qubit], _)| margolus(pair[0], control, pair[1]).into();
    within(
        borrowed.windows(2).zip(upper).rev().map(rung).collect(),
        x_up_to_phases(bottom, borrowed[0]),
    )
}
