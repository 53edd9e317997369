//! Builds gates with many controls on qubits that they leave idle, and gives those back unchanged.

use rustc_hash::FxHashMap;

use super::blocks::relink;
use super::gates::two_qubit_count;
use crate::circuit::ir::{
    Angle, BlockRef, Call, Controlled, Gate, Kind, Op, Program, Qubit, Role, inverse_ops,
};

/// A call of up to this many operations is written out if it hides a multi-controlled gate, so
/// that the gate can borrow from the caller.
const OPENED_STEPS: u128 = 50_000;

/// Calls are no longer written out once a block has grown to this many operations.
const MOST_OPS: usize = 1_000_000;

pub(super) fn borrow_idle_qubits(program: &Program, zero_input: bool) -> Program {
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
            Op::Call(call) => match self.cheaper(&call) {
                Some(gates) => rewritten.extend(gates.into_iter().map(Op::Gate)),
                None => rewritten.push(Op::Call(call)),
            },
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

    /// Gates on borrowed qubits that stand for a multi-controlled gate, if they are fewer.
    fn cheaper(&mut self, call: &Call) -> Option<Vec<Gate>> {
        let Role::MultiControlled(action) = call.block.role() else { return None };
        let (&target, controls) =
            call.qubits.split_last().filter(|(_, controls)| controls.len() > 2)?;
        let spare = self.spare(call);
        let is_clear = self.qubits[*spare.first()? as usize].is_clear;
        let signed = |angle: Angle| if call.inverse { -angle } else { angle };
        let x = || match is_clear {
            true => around_and(controls, spare[0], |pair| vec![toffoli(pair, target)]),
            false if spare.len() >= controls.len() - 2 => ladder(controls, target, &spare),
            false => toggling(controls, target, spare[0]),
        };
        let rz = |angle| Gate::rotation(Kind::Rz, angle, target);
        let gates = match action {
            Controlled::X => x(),
            Controlled::Phase(angle) if angle.wrapped() == Angle::PI => {
                let hadamard = vec![Gate::fixed(Kind::H, &[target])];
                [hadamard.clone(), x(), hadamard].concat()
            }
            Controlled::Phase(angle) if is_clear => around_and(controls, spare[0], |[a, b]| {
                let angle = signed(angle);
                let last = Gate::rotation(Kind::Rz, angle * 0.25, a);
                [gray_rz(&[a, b], target, angle), gray_rz(&[a], b, angle * 0.5), vec![last]]
                    .concat()
            }),
            Controlled::Rz(angle) if is_clear => {
                around_and(controls, spare[0], |pair| gray_rz(&pair, target, signed(angle)))
            }
            Controlled::Rz(angle) => {
                let half = signed(angle) * 0.5;
                [vec![rz(half)], x(), vec![rz(-half)], x()].concat()
            }
            Controlled::Phase(_) => return None,
        };
        // The rungs of a ladder share a third of their CX, which later passes cancel.
        let shared = gates.iter().filter(|gate| gate.kind == Kind::Margolus).count();
        let has_ladder = !is_clear && spare.len() >= controls.len() - 2;
        let count = two_qubit_count(&gates) - if has_ladder { shared - 2 } else { 0 };
        ((count as u128) < call.block.tally().two_qubit).then(|| {
            spare.iter().for_each(|&qubit| self.qubits[qubit as usize].last_use = self.now);
            gates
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

fn toffoli([a, b]: [Qubit; 2], target: Qubit) -> Gate {
    Gate::fixed(Kind::Ccx, &[a, b, target])
}

fn margolus(a: Qubit, b: Qubit, target: Qubit) -> Gate {
    Gate::fixed(Kind::Margolus, &[a, b, target])
}

/// `compute`, then `act`, then `compute` undone. Each gate of `compute` must be its own inverse.
fn within(compute: &[Gate], act: Vec<Gate>) -> Vec<Gate> {
    compute.iter().copied().chain(act).chain(compute.iter().rev().copied()).collect()
}

/// A rotation under one or two controls, by a turn on each of their parities.
fn gray_rz(controls: &[Qubit], target: Qubit, angle: Angle) -> Vec<Gate> {
    let steps = 2 * controls.len();
    let step = |step: usize| {
        let share = if step.is_multiple_of(2) { 1.0 } else { -1.0 } / steps as f64;
        [
            Gate::rotation(Kind::Rz, angle * share, target),
            Gate::cx(controls[step % controls.len()], target),
        ]
    };
    (0..steps).flat_map(step).collect()
}

/// Gates that leave the AND of all controls but the first two on the returned control, provided
/// that those two are 1. Controls that are then known to be 1 serve as ancillas (Khattar and
/// Gidney, arXiv:2407.17966).
fn and_on_controls(controls: &[Qubit]) -> (Vec<Gate>, Qubit) {
    let onto = |a, b, target| [Gate::fixed(Kind::X, &[target]), margolus(a, b, target)];
    let pairs = controls.len() / 2 - 1;
    let mut gates: Vec<Gate> = (1..=pairs)
        .flat_map(|pair| onto(controls[2 * pair], controls[2 * pair + 1], controls[2 * pair - 1]))
        .collect();
    let (mut rest, unmerged) = match controls.len() % 2 {
        1 => (controls[controls.len() - 1], pairs),
        _ => (controls[2 * pairs - 1], pairs - 1),
    };
    for pair in (1..=unmerged).rev() {
        gates.extend(onto(controls[2 * pair - 1], rest, controls[2 * pair - 2]));
        rest = controls[2 * pair - 2];
    }
    (gates, rest)
}

/// Runs `act` under two qubits that are both 1 exactly if all controls are: 6 CX a control.
fn around_and(
    controls: &[Qubit],
    clear: Qubit,
    act: impl FnOnce([Qubit; 2]) -> Vec<Gate>,
) -> Vec<Gate> {
    let (gates, rest) = and_on_controls(controls);
    within(&[margolus(controls[0], controls[1], clear)], within(&gates, act([clear, rest])))
}

/// An X on one qubit in any state, whose own value cancels between two rounds: 12 CX a control.
fn toggling(controls: &[Qubit], target: Qubit, borrowed: Qubit) -> Vec<Gate> {
    let (gates, rest) = and_on_controls(controls);
    let round = within(&gates, vec![toffoli([borrowed, rest], target)]);
    [within(&[margolus(controls[0], controls[1], borrowed)], round.clone()), round].concat()
}

/// An X on two qubits fewer than it has controls, in any state (Barenco et al. 1995, lemma 7.2):
/// 8 CX a control once neighbouring rungs have cancelled.
fn ladder(controls: &[Qubit], target: Qubit, borrowed: &[Qubit]) -> Vec<Gate> {
    let top = controls.len() - 3;
    let rung = |level: usize| margolus(borrowed[level - 1], controls[level + 1], borrowed[level]);
    let down: Vec<Gate> = (1..=top).rev().map(rung).collect();
    let rungs = within(&down, vec![margolus(controls[0], controls[1], borrowed[0])]);
    let round = [vec![toffoli([controls[top + 2], borrowed[top]], target)], rungs].concat();
    round.repeat(2)
}
