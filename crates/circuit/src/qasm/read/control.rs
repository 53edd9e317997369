//! `ctrl @`: any gate under any number of controls, with exact phases and no extra qubit.

use super::apply::weight;
use super::body::Body;
use super::fault::Located;
use super::gates::BLOCK_WEIGHT;
use super::reader::{Reader, WholeGates};
use super::spectrum::Spectrum;
use crate::controls;
use crate::ir::{
    Angle, Block, BlockRef, Call, Controlled, Expression, Gate, Kind, Matrix2, Op, Qubit, Register,
    Role, Unbound,
};

/// From this many qubits on, counting takes fewer CX for half of them than a rotation each.
const COUNTED_FROM: usize = 11;
/// From this many controls on, a gate stays a block that the optimizer can build its own way.
const WHOLE_FROM: usize = 3;

impl<'a> Reader<'a> {
    /// `body` under the control of `count` new qubits, which come before its own.
    pub(super) fn controlled(&mut self, body: &Body, count: u32, at: &'a str) -> Located<'a, Body> {
        let controls: Vec<Qubit> = (0..count).collect();
        let mut whole = Body::default();
        whole.ops = self.controlled_ops(&body.ops, &controls, at)?;
        whole.deepen(body.depth + usize::from(body.depth == 0), at)?;
        self.synthesize(&mut whole.ops, at, |out| out.phase(&controls, body.phase.clone()))?;
        // An open phase ends in an `rz`, which lacks half its angle as a phase.
        if body.phase.as_constant().is_none() {
            whole.turn(body.phase.clone() * 0.5f64.powi(count as i32));
        }
        Ok(whole)
    }

    pub(super) fn synthesize(
        &mut self,
        ops: &mut Vec<Op>,
        at: &'a str,
        write: impl FnOnce(&mut Synthesis),
    ) -> Located<'a> {
        let start = ops.len();
        write(&mut Synthesis { ops, whole: Some(&mut self.whole_gates) });
        let unpaid = std::mem::take(&mut self.whole_gates.unpaid);
        self.spend(weight(&ops[start..]) + unpaid, at)
    }

    fn controlled_ops(
        &mut self,
        ops: &[Op],
        controls: &[Qubit],
        at: &'a str,
    ) -> Located<'a, Vec<Op>> {
        let mut out = Vec::new();
        for op in ops {
            if let Op::Repeat { times, body } = op {
                out.push(Op::Repeat {
                    times: *times,
                    body: self.controlled_ops(body, controls, at)?,
                });
                continue;
            }
            let op = op.renamed(|qubit| qubit + controls.len() as Qubit);
            match &op {
                Op::Gate(gate) => self.synthesize(&mut out, at, |out| out.gate(controls, *gate))?,
                Op::Unbound(turn) => {
                    self.synthesize(&mut out, at, |out| out.unbound(controls, turn))?
                }
                Op::Call(call) => {
                    let qubits = [controls, &call.qubits].concat();
                    if let Role::MultiControlled(gate) = call.block.role() {
                        self.synthesize(&mut out, at, |out| {
                            out.whole(gate, call.inverse, &qubits)
                        })?;
                    } else {
                        self.spend(1 + qubits.len() / 4, at)?;
                        let block = self.controlled_block(&call.block, controls, at)?;
                        out.push(Op::Call(Call { block, qubits: qubits.into(), ..*call }));
                    }
                }
                _ => out.push(op),
            }
        }
        Ok(out)
    }

    fn controlled_block(
        &mut self,
        block: &Block,
        controls: &[Qubit],
        at: &'a str,
    ) -> Located<'a, BlockRef> {
        let key = (block.id(), controls.len());
        if let Some(known) = self.controlled_blocks.get(&key) {
            return Ok(known.clone());
        }
        self.spend(BLOCK_WEIGHT + block.registers().len(), at)?;
        let register =
            Register { name: "control".into(), size: controls.len() as u32, clean: false };
        let registers = [&[register], block.registers()].concat();
        let mut body = Body::default();
        (body.ops, body.phase) = (block.ops().to_vec(), block.phase().clone());
        let Body { mut ops, phase, .. } = self.controlled(&body, controls.len() as u32, at)?;
        ops.push(Op::phase(phase));
        let controlled = Block::new(format!("ctrl_{}", block.name()), block.role(), registers, ops);
        self.controlled_blocks.insert(key, controlled.clone());
        Ok(controlled)
    }
}

pub(super) struct Synthesis<'o> {
    ops: &'o mut Vec<Op>,
    /// `None` within the block of a multi-controlled gate.
    whole: Option<&'o mut WholeGates>,
}

impl Synthesis<'_> {
    pub(super) fn push(&mut self, kind: Kind, qubits: &[Qubit]) {
        self.ops.push(Gate::fixed(kind, qubits).into());
    }

    /// `gate` on the last of `qubits`, under the control of the others.
    fn whole(&mut self, gate: Controlled, inverse: bool, qubits: &[Qubit]) {
        let (controls, target) = (&qubits[..qubits.len() - 1], qubits[qubits.len() - 1]);
        let signed = |angle: Angle| Expression::from(if inverse { -angle } else { angle });
        match gate {
            Controlled::X => self.x(controls, target),
            Controlled::Phase(angle) => self.phase(qubits, signed(angle)),
            Controlled::Rz(angle) => self.rz(controls, target, signed(angle)),
        }
    }

    /// Calls the block of `gate` if it has enough controls for one, and says whether it did.
    fn called(&mut self, gate: Controlled, controls: &[Qubit], target: Qubit) -> bool {
        let Some(whole) = self.whole.as_mut().filter(|_| controls.len() >= WHOLE_FROM) else {
            return false;
        };
        let (name, angle) = match gate {
            Controlled::X => ("mcx", Angle::ZERO),
            Controlled::Phase(angle) => ("mcphase", angle),
            Controlled::Rz(angle) => ("mcrz", angle),
        };
        let size = controls.len() + 1;
        let block =
            whole.blocks.entry((name, size, angle.half_turns().to_bits())).or_insert_with(|| {
                let mut ops = Vec::new();
                Synthesis { ops: &mut ops, whole: None }.whole(
                    gate,
                    false,
                    &Vec::from_iter(0..size as Qubit),
                );
                whole.unpaid += BLOCK_WEIGHT + ops.len();
                let registers =
                    vec![Register { name: "q".into(), size: size as u32, clean: false }];
                Block::new(
                    format!("{name}{}", controls.len()),
                    Role::MultiControlled(gate),
                    registers,
                    ops,
                )
            });
        self.ops.push(Op::call(block, [controls, &[target]].concat()));
        true
    }

    fn unbound(&mut self, controls: &[Qubit], unbound: &Unbound) {
        for op in unbound.in_z_basis() {
            match op {
                Op::Unbound(turn) => self.rz(controls, turn.qubits()[0], turn.angle),
                Op::Gate(gate) if unbound.kind() == Kind::Gpi => self.gate(controls, gate),
                // A change of basis is undone whether or not the rotation acts.
                op => self.ops.push(op),
            }
        }
    }

    pub(super) fn matrix(&mut self, controls: &[Qubit], target: Qubit, matrix: &Matrix2) {
        self.one_qubit(controls, target, &Spectrum::of(matrix));
    }

    fn gate(&mut self, controls: &[Qubit], gate: Gate) {
        let (target, others) = (gate.target(), &gate.qubits()[..gate.kind.arity() - 1]);
        let all = [controls, others].concat();
        match gate.kind {
            Kind::X | Kind::Cx | Kind::Ccx => self.x(&all, target),
            Kind::Z | Kind::Cz => self.z(&all, target),
            Kind::Swap => {
                self.push(Kind::Cx, &[target, others[0]]);
                self.x(&all, target);
                self.push(Kind::Cx, &[target, others[0]]);
            }
            // The gates around its middle CX undo each other.
            Kind::Margolus | Kind::And | Kind::Unand => {
                let parts = gate.definition().unwrap_or_default();
                self.ops.extend(parts[..3].iter().copied().map(Op::Gate));
                self.gate(controls, parts[3]);
                self.ops.extend(parts[4..].iter().copied().map(Op::Gate));
            }
            Kind::Phase => self.phase(&[controls, &[target]].concat(), gate.angles()[0].into()),
            Kind::Rz => self.rz(controls, target, gate.angles()[0].into()),
            _ => match gate.matrix2() {
                Some(matrix) => self.matrix(controls, target, &matrix),
                None => {
                    gate.definition()
                        .into_iter()
                        .flatten()
                        .for_each(|part| self.gate(controls, part));
                }
            },
        }
    }

    fn one_qubit(&mut self, controls: &[Qubit], target: Qubit, spectrum: &Spectrum) {
        let [into, back] = spectrum.basis_change(target);
        let (low, gap) = (spectrum.low, spectrum.high - spectrum.low);
        self.ops.extend(into.map(Op::Gate));
        if gap.wrapped() == Angle::PI && controls.len() <= 2 {
            if low == Angle::PI {
                // −Z, without the gates that a phase on the controls would take.
                self.push(Kind::X, &[target]);
                self.z(controls, target);
                self.push(Kind::X, &[target]);
            } else {
                self.z(controls, target);
                self.phase(controls, low.into());
            }
        } else {
            self.rz(controls, target, gap.into());
            self.phase(controls, (low + gap * 0.5).into());
        }
        self.ops.extend(back.map(Op::Gate));
    }

    fn x(&mut self, controls: &[Qubit], target: Qubit) {
        match *controls {
            [a] => self.push(Kind::Cx, &[a, target]),
            [a, b] => self.push(Kind::Ccx, &[a, b, target]),
            _ if self.called(Controlled::X, controls, target) => {}
            _ => {
                self.push(Kind::H, &[target]);
                self.phase(&[controls, &[target]].concat(), Angle::PI.into());
                self.push(Kind::H, &[target]);
            }
        }
    }

    fn z(&mut self, controls: &[Qubit], target: Qubit) {
        match *controls {
            [a] => self.push(Kind::Cz, &[a, target]),
            _ => {
                self.push(Kind::H, &[target]);
                self.x(controls, target);
                self.push(Kind::H, &[target]);
            }
        }
    }

    /// Turns the state in which all of `qubits` are 1.
    fn phase(&mut self, mut qubits: &[Qubit], mut angle: Expression) {
        let mut freed = None;
        while let [controls @ .., target] = qubits
            && angle != Expression::default()
        {
            if let Some(freed) = freed.filter(|_| qubits.len() >= COUNTED_FROM) {
                let (low, high) = qubits.split_at(qubits.len() / 2);
                self.ops.extend(controls::phase_by_counting(low, high, freed, &angle));
                (qubits, angle) = (low, angle * 0.5f64.powi(high.len() as i32));
                continue;
            }
            match angle.as_constant() {
                Some(known) if self.called(Controlled::Phase(known), controls, *target) => return,
                Some(known) if controls.is_empty() => {
                    self.ops.push(Gate::rotation(Kind::Phase, known, *target).into());
                }
                _ => self.rz(controls, *target, angle.clone()),
            }
            (qubits, angle, freed) = (controls, angle * 0.5, Some(*target));
        }
    }

    fn rz(&mut self, controls: &[Qubit], target: Qubit, angle: Expression) {
        let known = angle.as_constant();
        if known.is_some_and(|known| {
            known == Angle::ZERO || self.called(Controlled::Rz(known), controls, target)
        }) {
            return;
        }
        self.ops.extend(controls::rz(controls, target, &angle));
    }
}
