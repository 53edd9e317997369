//! `ctrl @`: any gate under any number of controls, with exact phases and no extra qubit.

use super::Reader;
use super::apply::weight;
use super::body::Body;
use super::fault::Outcome;
use super::gates::BLOCK_WEIGHT;
use super::spectrum::Spectrum;
use crate::circuit::ir::{Angle, Block, BlockRef, Call, Gate, Kind, Op, Qubit, Register};

/// Up to this many controls, a Gray code's 2^n CX are fewer than the linear construction's.
const GRAY_CODE_CONTROLS: usize = 7;

impl<'a> Reader<'a> {
    /// `body` under the control of `count` new qubits, which come before its own.
    pub(super) fn controlled(&mut self, body: &Body, count: u32, at: &'a str) -> Outcome<'a, Body> {
        let controls: Vec<Qubit> = (0..count).collect();
        let mut whole = Body::default();
        whole.ops = self.controlled_ops(&body.ops, &controls, at)?;
        whole.deepen(body.depth, at)?;
        Synthesis(&mut whole.ops).phase(&controls, body.phase);
        Ok(whole)
    }

    fn controlled_ops(
        &mut self,
        ops: &[Op],
        controls: &[Qubit],
        at: &'a str,
    ) -> Outcome<'a, Vec<Op>> {
        let shift = |qubit: &Qubit| qubit + controls.len() as Qubit;
        let mut out = Vec::new();
        for op in ops {
            let start = out.len();
            match op {
                Op::Gate(gate) => Synthesis(&mut out).gate(controls, gate.mapped(|q| shift(&q))),
                Op::Call(call) => out.push(Op::Call(Call {
                    block: self.controlled_block(&call.block, controls, at)?,
                    qubits: controls.iter().copied().chain(call.qubits.iter().map(shift)).collect(),
                    inverse: call.inverse,
                })),
                Op::Repeat { times, body } => {
                    out.push(Op::Repeat {
                        times: *times,
                        body: self.controlled_ops(body, controls, at)?,
                    });
                }
                Op::Barrier(qubits) => out.push(Op::Barrier(qubits.iter().map(shift).collect())),
                _ => unreachable!("a gate's body holds only gates, calls, loops and barriers"),
            }
            self.spend(weight(&out[start..]), at)?;
        }
        Ok(out)
    }

    fn controlled_block(
        &mut self,
        block: &Block,
        controls: &[Qubit],
        at: &'a str,
    ) -> Outcome<'a, BlockRef> {
        let key = (block.id(), controls.len());
        if let Some(known) = self.controlled_blocks.get(&key) {
            return Ok(known.clone());
        }
        self.spend(BLOCK_WEIGHT + block.registers().len(), at)?;
        let register =
            Register { name: "control".into(), size: controls.len() as u32, clean: false };
        let registers = [&[register], block.registers()].concat();
        let ops = self.controlled_ops(block.ops(), controls, at)?;
        let controlled = Block::new(format!("ctrl_{}", block.name()), block.role(), registers, ops);
        self.controlled_blocks.insert(key, controlled.clone());
        Ok(controlled)
    }
}

struct Synthesis<'o>(&'o mut Vec<Op>);

impl Synthesis<'_> {
    fn push(&mut self, kind: Kind, qubits: &[Qubit]) {
        self.0.push(Gate::fixed(kind, qubits).into());
    }

    fn turn(&mut self, kind: Kind, angle: Angle, qubit: Qubit) {
        self.0.push(Gate::rotation(kind, angle, qubit).into());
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
            Kind::Phase => self.phase(&[controls, &[target]].concat(), gate.angles()[0]),
            Kind::Rz => self.rz(controls, target, gate.angles()[0]),
            _ => match gate.matrix2() {
                Some(matrix) => self.one_qubit(controls, target, &Spectrum::of(&matrix)),
                None => {
                    gate.definition()
                        .into_iter()
                        .flatten()
                        .for_each(|part| self.gate(controls, part));
                    // The one definition that is not exact.
                    if gate.kind == Kind::Ecr {
                        self.phase(controls, -Angle::QUARTER_PI);
                    }
                }
            },
        }
    }

    fn one_qubit(&mut self, controls: &[Qubit], target: Qubit, spectrum: &Spectrum) {
        let [into, back] = spectrum.basis_change(target);
        let (low, gap) = (spectrum.low, spectrum.high - spectrum.low);
        self.0.extend(into.map(Op::Gate));
        if gap.wrapped() == Angle::PI && controls.len() <= 2 {
            if low == Angle::PI {
                // −Z, without the gates that a phase on the controls would take.
                self.push(Kind::X, &[target]);
                self.z(controls, target);
                self.push(Kind::X, &[target]);
            } else {
                self.z(controls, target);
                self.phase(controls, low);
            }
        } else {
            self.rz(controls, target, gap);
            self.phase(controls, low + gap * 0.5);
        }
        self.0.extend(back.map(Op::Gate));
    }

    fn x(&mut self, controls: &[Qubit], target: Qubit) {
        match *controls {
            [a] => self.push(Kind::Cx, &[a, target]),
            [a, b] => self.push(Kind::Ccx, &[a, b, target]),
            _ => {
                self.push(Kind::H, &[target]);
                self.z(controls, target);
                self.push(Kind::H, &[target]);
            }
        }
    }

    fn z(&mut self, controls: &[Qubit], target: Qubit) {
        match *controls {
            [a] => self.push(Kind::Cz, &[a, target]),
            [a, b] => {
                self.push(Kind::H, &[target]);
                self.push(Kind::Ccx, &[a, b, target]);
                self.push(Kind::H, &[target]);
            }
            _ => self.phase(&[controls, &[target]].concat(), Angle::PI),
        }
    }

    /// Turns the state in which all of `qubits` are 1.
    fn phase(&mut self, mut qubits: &[Qubit], mut angle: Angle) {
        while let [controls @ .., target] = qubits
            && angle != Angle::ZERO
        {
            if controls.is_empty() {
                self.turn(Kind::Phase, angle, *target);
            } else {
                self.rz(controls, *target, angle);
            }
            (qubits, angle) = (controls, angle * 0.5);
        }
    }

    fn rz(&mut self, controls: &[Qubit], target: Qubit, angle: Angle) {
        if angle == Angle::ZERO {
            return;
        }
        let signed =
            |step: usize, angle: Angle| if step.is_multiple_of(2) { angle } else { -angle };
        if controls.len() <= GRAY_CODE_CONTROLS {
            let steps = 1usize << controls.len();
            for step in 0..steps {
                self.turn(Kind::Rz, signed(step, angle * (1.0 / steps as f64)), target);
                let changed = ((step + 1).trailing_zeros() as usize).min(controls.len() - 1);
                self.push(Kind::Cx, &[controls[changed], target]);
            }
            return;
        }
        // The same with two controls, each the AND of one half, which borrows the other half.
        let halves = <[&[Qubit]; 2]>::from(controls.split_at(controls.len() / 2));
        for step in 0..4 {
            self.turn(Kind::Rz, signed(step, angle * 0.25), target);
            self.borrowing_x(halves[step % 2], target, halves[1 - step % 2]);
        }
    }

    /// An X under three controls or more, which leaves the `borrowed` qubits in whatever state it
    /// found them (Barenco et al. 1995, lemma 7.2). The ladders' relative phases cancel.
    fn borrowing_x(&mut self, controls: &[Qubit], target: Qubit, borrowed: &[Qubit]) {
        let top = controls.len() - 3;
        let rung = |level: usize| match level {
            0 => [controls[0], controls[1], borrowed[0]],
            _ => [controls[level + 1], borrowed[level - 1], borrowed[level]],
        };
        for _ in 0..2 {
            self.push(Kind::Ccx, &[controls[top + 2], borrowed[top], target]);
            for level in (1..=top).rev().chain(0..=top) {
                self.push(Kind::Margolus, &rung(level));
            }
        }
    }
}
