//! A circuit as wires and columns of symbols, whatever draws them.

use std::ops::{Range, RangeInclusive};

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter};

use super::options::DrawOptions;
use crate::ir::{Angle, Bit, Block, Formula, Gate, Kind, Op, Program, Qubit};

const LONGEST_LABEL: usize = 40;

pub(super) enum Glyph {
    /// A labelled box over its wires; a gate's is plainer than a block's.
    Box { is_block: bool },
    /// A line through its wires, with one mark on each.
    Marks(Vec<Mark>),
    /// A dashed line: a barrier, or one end of a loop or an `if`.
    Fence,
}

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Control,
    Target,
    Cross,
}

pub(super) struct Symbol {
    pub(super) shape: Glyph,
    pub(super) label: String,
    pub(super) wires: Vec<usize>,
}

impl Symbol {
    pub(super) fn span(&self) -> RangeInclusive<usize> {
        let wires = || self.wires.iter().copied();
        wires().min().unwrap_or(0)..=wires().max().unwrap_or(0)
    }

    /// Whether it is a box that needs the lines above and below its wires.
    pub(super) fn is_tall(&self) -> bool {
        matches!(self.shape, Glyph::Box { is_block } if is_block || self.wires.len() > 1)
    }

    /// In characters, with a stretch of wire on either side.
    pub(super) fn width(&self) -> usize {
        match self.shape {
            Glyph::Box { .. } => self.label.chars().count() + 4,
            _ => self.label.chars().count().max(1) + 2,
        }
    }
}

pub(super) struct Diagram {
    pub(super) wires: Vec<String>,
    pub(super) columns: Vec<Vec<Symbol>>,
    pub(super) truncated: bool,
}

impl Diagram {
    pub(super) fn new(program: &Program, block: &Block, options: &DrawOptions) -> Result<Self> {
        let (wires, wire_of) = wires(block, program.physical, options.max_wires)?;
        let mut layout = Layout {
            program,
            free_from: vec![0; 2 * wires.len() + 1],
            room: options.max_operations,
            diagram: Self { wires, columns: Vec::new(), truncated: false },
        };
        if !layout.diagram.wires.is_empty() {
            layout.ops(block.ops(), &wire_of, false, options.expand);
        }
        Ok(layout.diagram)
    }

    pub(super) fn label_width(&self) -> usize {
        self.wires.iter().map(|name| name.chars().count()).max().unwrap_or(0)
    }

    pub(super) fn column_width(&self, column: usize) -> usize {
        self.columns[column].iter().map(Symbol::width).max().unwrap_or(0)
    }

    /// The columns of each stretch that fits `width` characters.
    pub(super) fn folds(&self, width: usize) -> Vec<Range<usize>> {
        let room = width.saturating_sub(self.label_width() + 3);
        let (mut folds, mut start, mut used) = (Vec::new(), 0, 0);
        for column in 0..self.columns.len() {
            if used > 0 && used + self.column_width(column) > room {
                folds.push(start..column);
                (start, used) = (column, 0);
            }
            used += self.column_width(column);
        }
        folds.push(start..self.columns.len());
        folds
    }
}

fn label(text: &str) -> String {
    let shown = text.chars().take(LONGEST_LABEL).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LONGEST_LABEL).map(|_| '…')).collect()
}

/// The name of each wire, and the wire of each qubit.
fn wires(block: &Block, physical: bool, most: usize) -> Result<(Vec<String>, Vec<usize>)> {
    // A device has many qubits that the circuit leaves alone.
    let mut shown = vec![!physical; block.width() as usize];
    for op in block.ops().iter().filter(|_| physical) {
        op.for_each_nested(&mut |op| {
            op.own_qubits().iter().for_each(|&q| shown[q as usize] = true)
        });
    }
    let mut start = 0;
    let registers = block.registers().iter().map(|register| {
        start += register.size as usize;
        let first = start - register.size as usize;
        (register, first, (first..start).filter(|&qubit| shown[qubit]).collect::<Vec<_>>())
    });
    let registers: Vec<_> = registers.collect();
    let fits = |bundle: &usize| {
        registers.iter().map(|(_, _, qubits)| qubits.len().div_ceil(*bundle)).sum::<usize>() <= most
    };
    let Some(bundle) = (0..32).map(|power| 1usize << power).find(fits) else {
        let count = registers.len();
        return Err(Error::limit(format!("{count} registers do not fit {most} wires"))
            .with_help(message!("raise ", parameter("max_wires"))));
    };
    let (mut names, mut wire_of) = (Vec::new(), vec![0; shown.len()]);
    for (register, first, qubits) in &registers {
        for group in qubits.chunks(bundle) {
            let (low, high) = (group[0] - first, group[group.len() - 1] - first);
            let place = if low == high { low.to_string() } else { format!("{low}:{high}") };
            group.iter().for_each(|&qubit| wire_of[qubit] = names.len());
            names.push(match register.size {
                _ if physical => format!("${place}"),
                1 => label(&register.name),
                _ => format!("{}[{place}]", label(&register.name)),
            });
        }
    }
    Ok((names, wire_of))
}

fn angle_label(angle: &Angle) -> String {
    let Some((numerator, denominator)) = angle.as_fraction() else {
        let small = angle.radians().abs() < 0.001;
        return if small {
            format!("{:.1e}", angle.radians())
        } else {
            format!("{:.3}", angle.radians())
        };
    };
    let top = match numerator {
        0 => "0".into(),
        1 => "π".into(),
        -1 => "-π".into(),
        _ => format!("{numerator}π"),
    };
    if denominator == 1 { top } else { format!("{top}/{denominator}") }
}

struct Layout<'a> {
    program: &'a Program,
    diagram: Diagram,
    /// The first free column of each line: the wires, and the gaps around them.
    free_from: Vec<usize>,
    room: usize,
}

impl Layout<'_> {
    fn ops(&mut self, ops: &[Op], wire_of: &[usize], inverse: bool, expand: u32) {
        let wires =
            |qubits: &[Qubit]| qubits.iter().map(|&q| wire_of[q as usize]).collect::<Vec<_>>();
        for position in 0..ops.len() {
            if self.diagram.truncated {
                return;
            }
            let op = &ops[if inverse { ops.len() - 1 - position } else { position }];
            let own = wires(op.own_qubits());
            let plain = Glyph::Box { is_block: false };
            match op {
                Op::Gate(gate) if inverse => {
                    gate.for_each_inverse(|gate| self.gate(&gate, wires(gate.qubits())));
                }
                Op::Gate(gate) => self.gate(gate, own),
                Op::Call(call) if expand > 0 && call.block.tally().steps > 0 => {
                    self.ops(call.block.ops(), &own, inverse != call.inverse, expand - 1);
                }
                Op::Call(call) => {
                    let dagger = if inverse == call.inverse { "" } else { "†" };
                    self.place(
                        Glyph::Box { is_block: true },
                        label(call.block.name()) + dagger,
                        own,
                    );
                }
                Op::Within(within) => {
                    self.ops(&within.compute, wire_of, false, expand);
                    self.ops(&within.act, wire_of, inverse, expand);
                    self.ops(&within.compute, wire_of, true, expand);
                }
                Op::Measure { bit, .. } => self.place(plain, format!("M→{}", self.bit(*bit)), own),
                Op::Reset(_) => self.place(plain, "reset".into(), own),
                Op::Unbound(unbound) => {
                    let unbound = if inverse { unbound.inverse() } else { (**unbound).clone() };
                    let angle = unbound.angle.text(&self.program.parameters);
                    self.place(plain, label(&format!("{:?}({angle})", unbound.kind())), own);
                }
                Op::Delay { duration, .. } => {
                    self.place(plain, label(&format!("delay {duration}")), own)
                }
                Op::Assign(assignment) => {
                    let (target, value) =
                        (self.bits(&assignment.bits), self.formula(&assignment.value));
                    self.fence(label(&format!("{target} = {value}")));
                }
                Op::Barrier(_) => self.place(Glyph::Fence, String::new(), own),
                Op::Repeat { times, body } => {
                    self.fence(format!("repeat {times}"));
                    self.ops(body, wire_of, inverse, expand);
                    self.fence("end".into());
                }
                Op::If(branch) => {
                    self.fence(label(&format!("if {}", self.formula(&branch.condition))));
                    self.ops(&branch.then, wire_of, inverse, expand);
                    if !branch.otherwise.is_empty() {
                        self.fence("else".into());
                        self.ops(&branch.otherwise, wire_of, inverse, expand);
                    }
                    self.fence("end".into());
                }
            }
        }
    }

    fn formula(&self, formula: &Formula) -> String {
        match formula {
            Formula::Constant(value) => value.to_string(),
            Formula::Bits(bits) => self.bits(bits),
            Formula::AllOf(tests) => {
                let test =
                    |&(bit, set): &(Bit, bool)| format!("{}={}", self.bit(bit), u8::from(set));
                Vec::from_iter(tests.iter().take(LONGEST_LABEL).map(test)).join(" ")
            }
            Formula::Not(operand) => format!("!({})", self.formula(operand)),
            Formula::Binary(operator, sides) => {
                format!("({} {operator} {})", self.formula(&sides[0]), self.formula(&sides[1]))
            }
        }
    }

    /// The bits of a number, lowest first.
    fn bits(&self, bits: &[Bit]) -> String {
        Vec::from_iter(bits.iter().take(LONGEST_LABEL).map(|&bit| self.bit(bit))).join(",")
    }

    fn bit(&self, mut bit: Bit) -> String {
        for register in &self.program.bits {
            match register.size {
                size if bit >= size => bit -= size,
                1 => return label(&register.name),
                _ => return format!("{}[{bit}]", label(&register.name)),
            }
        }
        unreachable!("every bit lies in a register")
    }

    fn gate(&mut self, gate: &Gate, mut wires: Vec<usize>) {
        use Mark::*;
        let distinct = (1..wires.len()).all(|at| !wires[..at].contains(&wires[at]));
        let marks = match gate.kind {
            _ if !distinct => Vec::new(),
            Kind::Cx => vec![Control, Target],
            Kind::Cz => vec![Control, Control],
            Kind::Swap => vec![Cross, Cross],
            Kind::Ccx | Kind::Margolus | Kind::And | Kind::Unand => vec![Control, Control, Target],
            _ => Vec::new(),
        };
        if !marks.is_empty() {
            let relative = matches!(gate.kind, Kind::Margolus | Kind::And | Kind::Unand);
            return self.place(Glyph::Marks(marks), if relative { "~" } else { "" }.into(), wires);
        }
        let mut name = format!("{:?}", gate.kind).replace("dg", "†").replace("Phase", "P");
        if !gate.angles().is_empty() {
            name +=
                &format!("({})", Vec::from_iter(gate.angles().iter().map(angle_label)).join(","));
        }
        wires.dedup();
        self.place(Glyph::Box { is_block: false }, label(&name), wires);
    }

    fn fence(&mut self, label: String) {
        self.place(Glyph::Fence, label, (0..self.diagram.wires.len()).collect());
    }

    fn place(&mut self, shape: Glyph, label: String, wires: Vec<usize>) {
        if self.room == 0 {
            self.diagram.truncated = true;
            return;
        }
        self.room -= 1;
        let symbol = Symbol { shape, label, wires };
        let (span, margin) = (symbol.span(), usize::from(symbol.is_tall()));
        let lines =
            &mut self.free_from[2 * span.start() + 1 - margin..=2 * span.end() + 1 + margin];
        let column = lines.iter().copied().max().unwrap_or(0);
        lines.fill(column + 1);
        if column == self.diagram.columns.len() {
            self.diagram.columns.push(Vec::new());
        }
        self.diagram.columns[column].push(symbol);
    }
}
