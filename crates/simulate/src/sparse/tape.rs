//! Reversible operations compiled to a compact tape of bit instructions.

use std::sync::{Arc, Weak};

use qgibbs_circuit::ir::{Block, BlockRef, Gate, Kind, Op, Qubit};
use rustc_hash::FxHashMap;

/// A qubit's place among those that one tape touches.
pub(super) type Slot = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Code {
    X,
    Cx,
    Ccx,
    Margolus,
    And,
    Unand,
    Cz,
    /// Turns the states with the target set by this many eighths.
    Phase(u8),
    /// Raises the alarm if the target is set.
    ExpectZero,
}

/// Controls that the code does not take repeat the target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) code: Code,
    pub(super) controls: [Slot; 2],
    pub(super) target: Slot,
}

impl Code {
    #[inline(always)]
    pub(super) fn inverse(self) -> Self {
        match self {
            Self::And => Self::Unand,
            Self::Unand => Self::And,
            Self::Phase(eighths) => Self::Phase((8 - eighths) % 8),
            other => other,
        }
    }
}

/// Runs another tape before instruction number `position`.
#[derive(Debug)]
pub(super) struct TapeCall {
    pub(super) position: usize,
    pub(super) tape: Arc<Tape>,
    /// Where the callee's slots start in the caller's `arguments`.
    pub(super) first_argument: usize,
    pub(super) inverse: bool,
    pub(super) times: u64,
}

#[derive(Debug, Default)]
pub struct Tape {
    /// The block's qubit in each slot.
    pub qubits: Vec<Qubit>,
    pub(super) instructions: Vec<Instruction>,
    pub(super) calls: Vec<TapeCall>,
    pub(super) arguments: Vec<Slot>,
    /// The slots that its calls need at once.
    pub(super) callee_slots: usize,
    /// The instructions that one run executes.
    pub(super) steps: u64,
}

const UNUSED: Slot = Slot::MAX;
/// Blocks of up to this many steps become one tape without calls.
const FLAT_STEPS: u128 = 2048;

#[derive(Debug)]
pub(super) struct Recorder {
    tape: Tape,
    slot_of: Vec<Slot>,
}

impl Recorder {
    pub(super) fn new(width: u32) -> Self {
        Self { tape: Tape::default(), slot_of: vec![UNUSED; width as usize] }
    }

    pub(super) fn tape(&self) -> &Tape {
        &self.tape
    }

    pub(super) fn clear(&mut self) {
        self.tape.qubits.drain(..).for_each(|qubit| self.slot_of[qubit as usize] = UNUSED);
        self.tape.instructions.clear();
        self.tape.steps = 0;
    }

    #[inline]
    fn slot(&mut self, qubit: Qubit) -> Slot {
        let slot = &mut self.slot_of[qubit as usize];
        if *slot == UNUSED {
            *slot = self.tape.qubits.len() as Slot;
            self.tape.qubits.push(qubit);
        }
        *slot
    }

    /// Records `code` on `qubits`, of which the last is the target.
    #[inline]
    pub(super) fn push(&mut self, code: Code, qubits: &[Qubit]) {
        let [a, b, target] = [0, 1, 2].map(|place| self.slot(qubits[place.min(qubits.len() - 1)]));
        self.tape.instructions.push(Instruction { code, controls: [a, b], target });
        self.tape.steps += 1;
    }

    /// Records `gate` if it sends basis states to basis states, turned by multiples of π/4.
    pub(super) fn gate(&mut self, gate: &Gate) -> Option<()> {
        let qubits = gate.qubits();
        let code = match gate.kind {
            Kind::X => Code::X,
            Kind::Cx => Code::Cx,
            Kind::Ccx => Code::Ccx,
            Kind::Margolus => Code::Margolus,
            Kind::And => Code::And,
            Kind::Unand => Code::Unand,
            Kind::Cz => Code::Cz,
            Kind::T => Code::Phase(1),
            Kind::S => Code::Phase(2),
            Kind::Z => Code::Phase(4),
            Kind::Sdg => Code::Phase(6),
            Kind::Tdg => Code::Phase(7),
            // An angle that is merely close goes through the frames, which keep account of errors.
            Kind::Phase if (4.0 * gate.angles()[0].half_turns()).fract() == 0.0 => {
                Code::Phase(gate.angles()[0].eighths()?)
            }
            Kind::Y => {
                self.push(Code::Phase(6), qubits);
                self.push(Code::X, qubits);
                Code::Phase(2)
            }
            Kind::Swap => {
                self.push(Code::Cx, qubits);
                self.push(Code::Cx, &[qubits[1], qubits[0]]);
                Code::Cx
            }
            _ => return None,
        };
        self.push(code, qubits);
        Some(())
    }

    /// Records `times` runs of `callee`, whose qubit `i` is `bind(i)` here.
    fn call(
        &mut self,
        callee: &Arc<Tape>,
        bind: impl Fn(Qubit) -> Qubit,
        (inverse, times): (bool, u64),
        flat: bool,
    ) {
        if callee.steps == 0 {
            return;
        }
        let first_argument = self.tape.arguments.len();
        for &qubit in &callee.qubits {
            let slot = self.slot(bind(qubit));
            self.tape.arguments.push(slot);
        }
        let tape = &mut self.tape;
        tape.steps = tape.steps.saturating_add(callee.steps.saturating_mul(times));
        if times == 1 && callee.calls.is_empty() && (flat || callee.steps <= 16) {
            let slots = tape.arguments.split_off(first_argument);
            let start = tape.instructions.len();
            tape.instructions.extend(callee.instructions.iter().map(|instruction| Instruction {
                code: if inverse { instruction.code.inverse() } else { instruction.code },
                controls: instruction.controls.map(|slot| slots[slot as usize]),
                target: slots[instruction.target as usize],
            }));
            if inverse {
                tape.instructions[start..].reverse();
            }
        } else {
            tape.callee_slots = tape.callee_slots.max(callee.qubits.len() + callee.callee_slots);
            let position = tape.instructions.len();
            let callee = callee.clone();
            tape.calls.push(TapeCall { position, tape: callee, first_argument, inverse, times });
        }
    }

    /// Expects the ancillas at 0 at both ends, as the tape may run in either direction. An
    /// ancilla that an AND opens, or an un-AND closes, is checked by that instruction already.
    fn guard(&mut self, block: &Block) {
        let tape = &mut self.tape;
        let mut writes: Vec<Option<[Code; 2]>> = vec![None; tape.qubits.len()];
        for instruction in tape.instructions.iter().filter(|_| tape.calls.is_empty()) {
            writes[instruction.target as usize].get_or_insert([instruction.code; 2])[1] =
                instruction.code;
        }
        let [opening, closing] = [(0, Code::And), (1, Code::Unand)].map(|(end, checked)| {
            let slots = block.ancillas().map(|qubit| self.slot_of[qubit as usize]);
            let unchecked = slots.filter(|&slot| slot != UNUSED).filter(|&slot| {
                writes[slot as usize]
                    .is_none_or(|codes| codes[end] != checked && codes[end] != Code::ExpectZero)
            });
            unchecked
                .map(|target| Instruction { code: Code::ExpectZero, controls: [target; 2], target })
                .collect::<Vec<_>>()
        });
        tape.calls.iter_mut().for_each(|call| call.position += opening.len());
        tape.instructions.splice(..0, opening);
        tape.instructions.extend(closing);
    }
}

/// The tapes of the blocks met so far; `None` for a block that is not reversible.
#[derive(Debug, Default)]
pub struct Tapes {
    by_block: FxHashMap<u64, (Weak<Block>, Option<Arc<Tape>>)>,
    /// Roughly the bytes held now, and those that the last sweep left.
    bytes: usize,
    bytes_kept: usize,
}

impl Tapes {
    pub fn of(&mut self, block: &BlockRef) -> Option<Arc<Tape>> {
        if let Some((_, tape)) = self.by_block.get(&block.id()) {
            return tape.clone();
        }
        let mut recorder = Recorder::new(block.width());
        let flat = block.tally().steps <= FLAT_STEPS;
        let fits = block.width() < UNUSED.into();
        let tape =
            fits.then(|| self.record(block.ops(), &mut recorder, flat)).flatten().map(|()| {
                recorder.guard(block);
                Arc::new(recorder.tape)
            });
        self.bytes += footprint(&tape);
        self.by_block.insert(block.id(), (Arc::downgrade(block), tape.clone()));
        tape
    }

    /// Forgets the blocks that no longer exist, each time the cache has doubled.
    pub fn sweep(&mut self) {
        if self.bytes > 2 * self.bytes_kept + (1 << 20) {
            self.by_block.retain(|_, (block, _)| block.strong_count() > 0);
            self.bytes = self.by_block.values().map(|(_, tape)| footprint(tape)).sum();
            self.bytes_kept = self.bytes;
        }
    }

    fn record(&mut self, ops: &[Op], recorder: &mut Recorder, flat: bool) -> Option<()> {
        let width = recorder.slot_of.len() as u32;
        let part = |tapes: &mut Self, ops| {
            let mut part = Recorder::new(width);
            tapes.record(ops, &mut part, flat).map(|()| Arc::new(part.tape))
        };
        for op in ops {
            match op {
                Op::Gate(gate) => recorder.gate(gate)?,
                Op::Barrier(_) | Op::Delay { .. } => {}
                Op::Call(call) => {
                    let bind = |qubit| call.qubits[qubit as usize];
                    recorder.call(&self.of(&call.block)?, bind, (call.inverse, 1), flat);
                }
                Op::Repeat { times, body } => {
                    recorder.call(&part(self, body)?, |qubit| qubit, (false, *times), flat);
                }
                Op::Within(within) => {
                    let compute = part(self, &within.compute)?;
                    recorder.call(&compute, |qubit| qubit, (false, 1), flat);
                    self.record(&within.act, recorder, flat)?;
                    recorder.call(&compute, |qubit| qubit, (true, 1), flat);
                }
                Op::Measure { .. } | Op::Reset(_) | Op::If(_) | Op::Assign(_) | Op::Unbound(_) => {
                    return None;
                }
            }
        }
        Some(())
    }
}

fn footprint(tape: &Option<Arc<Tape>>) -> usize {
    size_of::<Block>()
        + tape.as_ref().map_or(0, |tape| {
            size_of_val(&tape.instructions[..])
                + size_of_val(&tape.calls[..])
                + size_of_val(&tape.arguments[..])
        })
}
