//! How large a file can get, found without writing it.

use std::num::Saturating;

use rustc_hash::{FxHashMap, FxHashSet};

use super::adapt::adapted;
use super::names::legal;
use super::style::{LoopForm, Style};
use crate::ir::{Angle, Block, Expression, Formula, Gate, Kind, Op, Program, Role};
use crate::qasm::spelling::{HELPERS, Spelling, spelling};
use crate::qasm::{Dialect, angle};
use crate::qir;

type Count = Saturating<u128>;

fn count(number: usize) -> Count {
    Saturating(number as u128)
}

/// The header and every helper's definition.
const HEADER: usize = 1024;
/// A line with one identifier of any length and a few words or numbers.
const LONG_LINE: usize = 128;
/// An index in brackets, a separator, and a suffix that makes a name unique.
const OPERAND_MARKS: usize = 8;

/// An upper bound on the bytes that [`write`](super::write) makes of `program`, usually two to
/// three times the real size. The time it takes follows the program's blocks, not its gates.
pub fn size_bound(program: &Program, dialect: Dialect) -> u128 {
    of_adapted(&adapted(program, dialect), dialect)
}

pub(super) fn of_adapted(program: &Program, dialect: Dialect) -> u128 {
    if dialect == Dialect::Qir {
        return qir::size_bound(program);
    }
    let mut sizer = Sizer {
        style: Style::new(program, dialect),
        definitions: count(HEADER),
        defined: FxHashSet::default(),
        inlined: FxHashMap::default(),
    };
    let body = sizer.ops(program.main.ops(), FORWARD).bytes(operand_length(&program.main));
    let registers =
        program.main.registers().len() + program.bit_count() as usize + program.parameters.len();
    let phase = count(2 * LONG_LINE) * count(1 + program.phase().size());
    (sizer.definitions + body + phase + count(registers) * count(2 * LONG_LINE)).0
}

/// The names, numbers and operators in `formula`.
fn formula_size(formula: &Formula) -> u64 {
    1 + match formula {
        Formula::Constant(_) => 0,
        Formula::Bits(bits) => bits.len() as u64,
        Formula::AllOf(tests) => tests.len() as u64,
        Formula::Not(operand) => formula_size(operand),
        Formula::Binary(_, sides) => sides.iter().map(formula_size).sum(),
    }
}

fn operand_length(block: &Block) -> Count {
    let stems = block.registers().iter().map(|register| legal(&register.name).len());
    count(stems.max().unwrap_or(0) + block.width().max(1).ilog10() as usize + 1 + OPERAND_MARKS)
}

/// Statements whose qubits' names, and whose prefixes, depend on where they are written.
#[derive(Clone, Copy, Default)]
struct Text {
    lines: Count,
    operands: Count,
    other_bytes: Count,
}

impl Text {
    fn line(bytes: usize, operands: usize) -> Self {
        Self { lines: count(1), operands: count(operands), other_bytes: count(bytes) }
    }

    fn add(&mut self, other: Self, times: u64) {
        let times = Saturating(times.into());
        self.lines += other.lines * times;
        self.operands += other.operands * times;
        self.other_bytes += other.other_bytes * times;
    }

    fn prefixed(self, bytes: usize) -> Self {
        Self { other_bytes: self.other_bytes + self.lines * count(bytes), ..self }
    }

    fn bytes(self, operand_length: Count) -> Count {
        self.prefixed("  ;\n".len()).other_bytes + self.operands * operand_length
    }
}

/// Whether something is written forwards, and whether inverted.
type Directions = [bool; 2];
const FORWARD: Directions = [true, false];

struct Sizer {
    style: Style,
    definitions: Count,
    defined: FxHashSet<(u64, bool)>,
    inlined: FxHashMap<u64, Text>,
}

impl Sizer {
    fn ops(&mut self, ops: &[Op], directions: Directions) -> Text {
        let mut text = Text::default();
        for op in ops {
            let [first, second] = op.bodies();
            match op {
                Op::Gate(gate) => text.add(self.gate(gate), 1),
                Op::Call(call) if self.style.inlines(&call.block) => {
                    text.add(self.inline(&call.block), 1);
                }
                Op::Call(call) => {
                    for inverse in [false, true].into_iter().filter(|&at| directions[at as usize]) {
                        self.define(&call.block, inverse != call.inverse);
                    }
                    text.add(Text::line(LONG_LINE / 2, call.qubits.len()), 1);
                }
                Op::Repeat { times, .. } => text.add(self.repeat(*times, first, directions), 1),
                Op::Within(_) => {
                    text.add(self.ops(first, [true; 2]), 2);
                    text.add(self.ops(second, directions), 1);
                }
                Op::If(branch) => {
                    let prefix = if self.style.dialect.is_version_2() {
                        LONG_LINE + branch.condition.bits().len() / 3
                    } else {
                        2
                    };
                    text.add(Text::line(LONG_LINE, 0), formula_size(&branch.condition) + 2);
                    text.add(self.ops(first, directions).prefixed(prefix), 1);
                    text.add(self.ops(second, directions).prefixed(prefix), 1);
                }
                Op::Measure { .. } => text.add(Text::line(LONG_LINE, 1), 1),
                Op::Delay { duration, .. } => {
                    text.add(Text::line(LONG_LINE + duration.to_string().len(), 1), 1)
                }
                Op::Unbound(unbound) => {
                    text.add(Text::line(LONG_LINE * (1 + 2 * unbound.angle.size()), 2), 1);
                }
                Op::Assign(assignment) => {
                    let size = formula_size(&assignment.value) + assignment.bits.len() as u64;
                    text.add(Text::line(LONG_LINE, 0), size + 1);
                }
                Op::Reset(_) | Op::Barrier(_) => {
                    text.add(Text::line("barrier".len(), op.own_qubits().len()), 1);
                }
            }
        }
        text
    }

    fn gate(&self, gate: &Gate) -> Text {
        let name = match spelling(gate.kind, self.style.dialect, self.style.physical) {
            Spelling::Known(name) => name,
            Spelling::Defined(helper) => HELPERS[helper].name,
            // Seven gates and a note at most.
            Spelling::Expanded => {
                return Text { lines: count(8), operands: count(10), other_bytes: count(72) };
            }
        };
        let angles = gate.angles().len() * (angle::LONGEST + 2);
        let mut text = Text::line(name.len() + angles, gate.qubits().len());
        if gate.kind == Kind::ISwap {
            // Its inverse has a Z on either side.
            text.add(Text::line(1, 1), 2);
        }
        text
    }

    fn phase(&self, phase: &Expression) -> Text {
        let is_written = !self.style.flat && phase.constant() != Angle::ZERO;
        if is_written { Text::line("gphase()".len() + angle::LONGEST, 0) } else { Text::default() }
    }

    fn inline(&mut self, block: &Block) -> Text {
        if block.tally().steps == 0 {
            return self.phase(block.total_phase());
        }
        if let Some(&text) = self.inlined.get(&block.id()) {
            return text;
        }
        // An inlined block calls definitions only if it is not unitary, and so never inverted.
        let mut text = self.ops(block.ops(), FORWARD);
        text.add(self.phase(block.phase()), 1);
        if block.role() != Role::Plain {
            text.add(Text::line(LONG_LINE / 4, 0), 2);
        }
        self.inlined.insert(block.id(), text);
        text
    }

    fn define(&mut self, block: &Block, inverse: bool) {
        if self.defined.insert((block.id(), inverse)) {
            let mut text = self.ops(block.ops(), [!inverse, inverse]);
            text.add(Text::line(LONG_LINE, block.width() as usize), 1);
            text.add(self.phase(block.phase()), 1);
            self.definitions += text.bytes(operand_length(block));
        }
    }

    fn repeat(&mut self, times: u64, body: &[Op], directions: Directions) -> Text {
        let once = self.ops(body, directions);
        let mut text = Text::default();
        match self.style.loop_form(times, body) {
            LoopForm::Unrolled(0) => text.add(Text::line(LONG_LINE, 0), 1),
            LoopForm::Unrolled(times) => text.add(once, times),
            LoopForm::For => {
                text.add(once.prefixed(2), 1);
                text.add(Text::line(LONG_LINE, 0), 2);
            }
            LoopForm::Doubled => {
                let mut qubits = FxHashSet::<u32>::default();
                for op in body {
                    op.for_each_nested(&mut |op| qubits.extend(op.own_qubits()));
                }
                let call = Text::line(LONG_LINE / 2, qubits.len());
                let mut powers = once;
                powers.add(call, 3 * u64::from(times.ilog2()) + 1);
                let operand = match body {
                    [Op::Call(call)] => operand_length(&call.block),
                    _ => count("q".len() + OPERAND_MARKS + 7),
                };
                let copies = directions.iter().filter(|&&written| written).count();
                self.definitions += powers.bytes(operand) * count(copies);
                text.add(call, times.count_ones().into());
            }
        }
        text
    }
}
