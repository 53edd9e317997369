//! Reads the QIR that qgibbs writes, where it has no classical arithmetic, so that a file can be
//! counted and checked, and its results decoded.

use qgibbs_support::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::names::{GATES, NOTE, QIS, RUNTIME};
use super::write::write;
use crate::ir::{
    Angle, Bit, BitRegister, BitRole, Branch, Dialect, Formula, Gate, MOST_WIRES, Op, Program,
};

/// The deepest that branches nest, so that recursive walks fit a thread's stack.
const DEEPEST_BRANCH: usize = 256;

/// Whether `text` starts as LLVM's files do, and no OpenQASM can.
pub(crate) fn is_qir(text: &str) -> bool {
    ["; ", "%", "source_filename = "].iter().any(|start| text.trim_start().starts_with(start))
}

pub(crate) fn parse(name: &str, text: &str) -> Result<Program> {
    let foreign = |place: String| {
        Error::input(format!(
            "{place}: qgibbs reads QIR only as it writes it, and without classical arithmetic"
        ))
        .with_help("give the circuit as OpenQASM")
    };
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.lines()) {
        reader.line(line.trim()).ok_or_else(|| foreign(format!("{name}:{number}")))?;
    }
    // Labels alone tell the reader where the arms of an `if` lie, so the jumps are compared with
    // those that the writer makes of what was read.
    let has_same_jumps = |program: &Program| {
        let again = program.verify().and_then(|()| write(program));
        again.is_ok_and(|again| control_flow(&again).eq(control_flow(text)))
    };
    reader.program().filter(has_same_jumps).ok_or_else(|| foreign(name.into()))
}

fn control_flow(text: &str) -> impl Iterator<Item = &str> {
    let steers = |line: &&str| ["br ", "ret ", "define ", "%v"].iter().any(|s| line.starts_with(s));
    text.lines().map(str::trim).filter(move |line| {
        steers(line) || line.ends_with(':') || line.contains("mz__body(%Qubit* ")
    })
}

#[derive(Default)]
struct Reader {
    ops: Vec<Op>,
    /// Each open `if`, with the operations before it.
    open: Vec<(Branch, Vec<Op>)>,
    /// The bit that each value was read from.
    values: FxHashMap<String, Bit>,
    tests: Vec<(Bit, bool)>,
    bits: Vec<BitRegister>,
    qubits: Option<u32>,
    physical: bool,
    in_function: bool,
}

impl Reader {
    fn program(self) -> Option<Program> {
        let bits: u64 = self.bits.iter().map(|register| u64::from(register.size)).sum();
        let qubits =
            self.qubits.filter(|&count| u64::from(count).max(bits) <= MOST_WIRES.into())?;
        let main = Program::from_gates(qubits, []).main.with_ops(self.ops);
        let (physical, source) = (self.physical, Some(Dialect::Qir));
        Some(Program { physical, source, ..Program::new(main, self.bits) })
    }

    fn line(&mut self, line: &str) -> Option<()> {
        if let Some(note) = line.strip_prefix(NOTE) {
            return self.note(note);
        } else if let Some((_, rest)) = line.split_once("\"required_num_qubits\"=\"") {
            self.qubits = Some(rest.split('"').next()?.parse().ok()?);
        } else if line.starts_with("define ") || line == "}" {
            self.in_function = line != "}";
        } else if self.in_function && !line.is_empty() && !line.starts_with(';') {
            return self.instruction(line);
        }
        Some(())
    }

    fn note(&mut self, note: &str) -> Option<()> {
        match Vec::from_iter(note.split(' '))[..] {
            ["physical"] => self.physical = true,
            ["bits", name, size] => self.bits.push(BitRegister::new(name, size.parse().ok()?)),
            ["variable", name, size] => {
                let register = BitRegister::new(name, size.parse().ok()?);
                self.bits.push(BitRegister { role: BitRole::Variable, ..register });
            }
            _ => return None,
        }
        Some(())
    }

    fn instruction(&mut self, line: &str) -> Option<()> {
        let called = |family| line.strip_prefix("call void ")?.strip_prefix(family);
        if let Some(call) = called(QIS) {
            self.ops.push(quantum_op(call)?);
        } else if let Some((value, rest)) = line.split_once(" = call i1 ") {
            self.values.insert(value.into(), address(rest)?);
        } else if let Some(jump) = line.strip_prefix("br i1 ") {
            let (value, labels) = jump.split_once(", ")?;
            // A bit that nothing has written is the constant 0, and is not read back.
            self.tests.push((*self.values.get(value)?, !labels.starts_with("label %else")));
        } else if let Some(label) = line.strip_suffix(':') {
            self.label(label)?;
        } else if called(RUNTIME).is_none() && !line.starts_with("br ") && line != "ret i64 0" {
            return None;
        }
        Some(())
    }

    fn label(&mut self, label: &str) -> Option<()> {
        if label.starts_with("then") {
            let condition = Formula::all_of(std::mem::take(&mut self.tests));
            let branch = Branch { condition, then: Vec::new(), otherwise: Vec::new() };
            self.open.push((branch, std::mem::take(&mut self.ops)));
        } else if label.starts_with("else") {
            self.open.last_mut()?.0.then = std::mem::take(&mut self.ops);
        } else if label.starts_with("end") {
            let (branch, before) = self.open.pop()?;
            let otherwise = std::mem::replace(&mut self.ops, before);
            self.ops.push(Op::If(Box::new(Branch { otherwise, ..branch })));
        }
        (self.open.len() <= DEEPEST_BRANCH).then_some(())
    }
}

/// The number of the qubit or result with which `argument` starts.
fn address(argument: &str) -> Option<u32> {
    argument.split_once("* inttoptr (i64 ")?.1.split(' ').next()?.parse().ok()
}

fn quantum_op(call: &str) -> Option<Op> {
    let (name, arguments) = call.strip_suffix(')')?.split_once('(')?;
    let (mut angles, mut wires) = (Vec::new(), Vec::new());
    for argument in arguments.split(", ") {
        match argument.strip_prefix("double ") {
            Some(radians) => angles.push(Angle::from_radians(radians.parse().ok()?)),
            None => wires.push(address(argument)?),
        }
    }
    match (name, &wires[..]) {
        ("mz__body", &[qubit, bit]) => Some(Op::Measure { qubit, bit }),
        ("reset__body", &[qubit]) => Some(Op::Reset(qubit)),
        _ => {
            let &(kind, _) = GATES.iter().find(|(_, known)| *known == name)?;
            let fits = (kind.arity(), kind.angle_count()) == (wires.len(), angles.len());
            fits.then(|| Gate::new(kind, &wires, &angles).into())
        }
    }
}
