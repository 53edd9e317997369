//! The writer: one function that spells out every gate, and the module around it.

use std::collections::BTreeSet;

use qgibbs_support::error::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classical::{Function, Held};
use super::names::{GATES, NOTE, Pointer, QIS, RUNTIME};
use crate::ir::{
    Angle, Bit, BitRole, Branch, Gate, Kind, Op, Program, Qubit, Step, Tally, decimal, walk,
};

/// The most bytes that a gate's line takes, and that the rest of a measurement or an `if` usually does.
const LINE_BYTES: u128 = 160;
const CLASSICAL_BYTES: u128 = 1024;
/// The module's declarations and flags.
const FRAME_BYTES: u128 = 4096;

/// An upper bound on a file's bytes, unless it has long formulas.
pub(crate) fn size_bound(program: &Program) -> u128 {
    let tally = program.main.tally();
    // A Margolus gate is one step and seven lines, and a swap is three lines.
    let expanded = tally.two_qubit.saturating_add(tally.conditional_two_qubit).saturating_mul(2);
    let gates = tally.steps.saturating_add(expanded).saturating_mul(LINE_BYTES);
    let classical = tally.non_unitary.saturating_add(program.bit_count().into());
    gates.saturating_add(classical.saturating_mul(CLASSICAL_BYTES)).saturating_add(FRAME_BYTES)
}

/// The text of `program`, which has no parameters, and only gates that QIR has or can expand.
pub(crate) fn write(program: &Program) -> Result<String> {
    let last = program.final_measurements();
    let mut writer = Writer {
        function: Function::default(),
        defers_measurements: last.is_some(),
        needed: needed_bits(program),
        branches: 0,
        changes: Vec::new(),
    };
    writer.function.bits = vec![Held::Nowhere; program.bit_count() as usize];
    writer.function.begin("entry");
    writer.function.call(RUNTIME, "initialize", &["i8* null".into()]);
    writer.go_on("body");
    writer.ops(program.main.ops(), &Vec::from_iter(0..program.qubits()))?;
    if let Some(measurements) = &last {
        writer.go_on("measurements");
        measurements.iter().for_each(|&(bit, qubit)| writer.measure(qubit, bit));
    }
    writer.go_on("output");
    let mut function = writer.function;
    let head = record_output(program, &mut function);

    let profile = if last.is_some() { "base" } else { "adaptive" };
    let (qubits, results) = (program.qubits(), program.bit_count());
    let mut flags = vec![
        r#"i32 1, !"qir_major_version", i32 1"#,
        r#"i32 7, !"qir_minor_version", i32 0"#,
        r#"i32 1, !"dynamic_qubit_management", i1 false"#,
        r#"i32 1, !"dynamic_result_management", i1 false"#,
    ];
    flags.extend(function.computes.then_some(r#"i32 5, !"int_computations", !{!"i64"}"#));
    let numbers = Vec::from_iter((0..flags.len()).map(|number| format!("!{number}"))).join(", ");
    let mut text = format!("%Qubit = type opaque\n%Result = type opaque\n\n{head}\n");
    text.extend(["define i64 @main() #0 {\n", &function.text, "  ret i64 0\n}\n\n"]);
    text.extend(function.declarations);
    text += &format!(
        "\nattributes #0 = {{ \"entry_point\" \"qir_profiles\"=\"{profile}_profile\" \
         \"output_labeling_schema\"=\"labeled\" \"required_num_qubits\"=\"{qubits}\" \
         \"required_num_results\"=\"{results}\" }}\n\
         attributes #1 = {{ \"irreversible\" }}\n\n!llvm.module.flags = !{{{numbers}}}\n"
    );
    text.extend(
        flags.iter().enumerate().map(|(number, flag)| format!("!{number} = !{{{flag}}}\n")),
    );
    Ok(text)
}

/// Whether a formula reads each bit, or the end of an `if` may have to choose its value.
fn needed_bits(program: &Program) -> Vec<bool> {
    let (mut needed, mut arms_write) = (vec![false; program.bit_count() as usize], false);
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |op| {
            op.bits_read().into_iter().for_each(|bit| needed[bit as usize] = true);
            arms_write |= matches!(op, Op::If(_))
                && op.bodies().iter().any(|arm| !Tally::of_ops(arm).is_unitary());
        });
    }
    needed.into_iter().map(|is_read| is_read || arms_write).collect()
}

/// Records each register as an array of the bits that something writes. Returns the notes and the
/// labels that stand before the function.
fn record_output(program: &Program, function: &mut Function) -> String {
    let mut head = if program.physical { format!("{NOTE}physical\n") } else { String::new() };
    let (mut labels, mut taken, mut end) = (Vec::new(), FxHashSet::default(), 0);
    let mut label = |text: String| {
        let (number, array) = (labels.len(), format!("[{} x i8]", text.len() + 1));
        labels.push(format!("@{number} = internal constant {array} c\"{text}\\00\"\n"));
        format!("i8* getelementptr inbounds ({array}, {array}* @{number}, i64 0, i64 0)")
    };
    for register in &program.bits {
        let first = end;
        end += register.size;
        // A label ends up between tabs in the machine's output, and must be unique.
        let mut name = register.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while name.is_empty() || !taken.insert(name.clone()) {
            name += &format!("_{first}");
        }
        let is_shown = register.role != BitRole::Variable;
        let kind = if is_shown { "bits" } else { "variable" };
        head += &format!("{NOTE}{kind} {name} {}\n", register.size);
        let written = (first..end).filter(|&bit| function.bits[bit as usize] != Held::Nowhere);
        let written = Vec::from_iter(written);
        if !is_shown || written.is_empty() {
            continue;
        }
        let length = format!("i64 {}", written.len());
        function.call(RUNTIME, "array_record_output", &[length, label(name.clone())]);
        for bit in written {
            let (recorder, value) = match &function.bits[bit as usize] {
                Held::InValue(value) => ("bool_record_output", format!("i1 zeroext {value}")),
                _ => ("result_record_output", Pointer("Result", bit).to_string()),
            };
            function.call(RUNTIME, recorder, &[value, label(format!("{name}[{}]", bit - first))]);
        }
    }
    head + &labels.concat()
}

struct Writer {
    function: Function,
    defers_measurements: bool,
    needed: Vec<bool>,
    branches: usize,
    /// Each write to a bit so far, with where the bit was before it.
    changes: Vec<(Bit, Held)>,
}

struct Arm {
    /// Where it leaves each bit that it writes.
    written: FxHashMap<Bit, Held>,
    last_block: String,
}

impl Writer {
    fn go_on(&mut self, label: &str) {
        self.function.line(format_args!("br label %{label}"));
        self.function.begin(label);
    }

    fn ops(&mut self, ops: &[Op], binding: &[Qubit]) -> Result<()> {
        walk(ops, binding, &mut |step| self.step(step))
    }

    fn step(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Gate(gate) => self.gate(gate),
            Step::Measure { .. } if self.defers_measurements => {}
            Step::Measure { qubit, bit } => self.measure(qubit, bit),
            Step::Reset(qubit) => {
                self.function.call(QIS, "reset__body", &[Pointer("Qubit", qubit).to_string()]);
            }
            Step::Assign(assignment) => {
                assignment.bits.iter().for_each(|&bit| self.remember(bit));
                self.function.assign(assignment)?;
            }
            Step::If { branch, binding } => self.branch(branch, binding)?,
            Step::Barrier(_) | Step::Delay { .. } => {}
            Step::Unbound(_) => unreachable!("parameters are refused first"),
        }
        Ok(())
    }

    fn gate(&mut self, gate: Gate) {
        let Some((_, name)) = GATES.iter().find(|(kind, _)| *kind == gate.kind) else {
            let turn = |kind, angle| vec![Gate::rotation(kind, angle, gate.target())];
            let parts = match gate.kind {
                Kind::Sx => turn(Kind::Rx, Angle::HALF_PI),
                Kind::Sxdg => turn(Kind::Rx, -Angle::HALF_PI),
                Kind::Phase => turn(Kind::Rz, gate.angles()[0]),
                _ => gate.definition().expect("other one-qubit gates are rewritten first"),
            };
            return parts.into_iter().for_each(|part| self.gate(part));
        };
        let angles =
            gate.angles().iter().map(|angle| format!("double {}", decimal(angle.radians())));
        let qubits = gate.qubits().iter().map(|&qubit| Pointer("Qubit", qubit).to_string());
        self.function.call(QIS, name, &Vec::from_iter(angles.chain(qubits)));
    }

    fn remember(&mut self, bit: Bit) {
        self.changes.push((bit, self.function.bits[bit as usize].clone()));
    }

    fn measure(&mut self, qubit: Qubit, bit: Bit) {
        let operands = [Pointer("Qubit", qubit), Pointer("Result", bit)];
        self.function.call(QIS, "mz__body", &operands.map(|operand| operand.to_string()));
        self.remember(bit);
        // Quantinuum's compiler shares one read among all uses, so it must come before any branch.
        let value = self.needed[bit as usize].then(|| self.function.read_result(bit));
        self.function.bits[bit as usize] = Held::InResult(value);
    }

    /// Jumps to `then` or to `otherwise`. Tests of bits are a chain of branches, which needs none of
    /// the profile's optional arithmetic.
    fn choose(&mut self, branch: &Branch, then: &str, otherwise: &str) -> Result<()> {
        let function = &mut self.function;
        let Some(tests @ [_, ..]) = branch.condition.tests() else {
            let value = function.truth(&branch.condition)?;
            function.line(format_args!("br i1 {value}, label %{then}, label %{otherwise}"));
            function.begin(then);
            return Ok(());
        };
        for (number, &(bit, set)) in (1..).zip(tests) {
            let next =
                if number == tests.len() { then.into() } else { format!("test{number}_{then}") };
            let (one, zero) = if set { (&*next, otherwise) } else { (otherwise, &*next) };
            let value = function.bit(bit);
            function.line(format_args!("br i1 {value}, label %{one}, label %{zero}"));
            function.begin(&next);
        }
        Ok(())
    }

    fn branch(&mut self, branch: &Branch, binding: &[Qubit]) -> Result<()> {
        self.branches += 1;
        let [then, otherwise, end] =
            ["then", "else", "end"].map(|word| format!("{word}{}", self.branches));
        self.choose(branch, &then, &otherwise)?;
        let first = self.arm(&branch.then, binding, &end)?;
        self.function.begin(&otherwise);
        let second = self.arm(&branch.otherwise, binding, &end)?;
        self.function.begin(&end);
        for bit in BTreeSet::from_iter(first.written.keys().chain(second.written.keys()).copied()) {
            self.remember(bit);
            let before = &self.function.bits[bit as usize];
            let sources = [&first, &second].map(|Arm { written, last_block }| {
                format!("[ {}, %{last_block} ]", written.get(&bit).unwrap_or(before).value())
            });
            let joined = self.function.compute(format_args!("phi i1 {}", sources.join(", ")));
            self.function.bits[bit as usize] = Held::InValue(joined);
        }
        Ok(())
    }

    /// Writes an arm, and puts the bits back as they were.
    fn arm(&mut self, ops: &[Op], binding: &[Qubit], exit: &str) -> Result<Arm> {
        let start = self.changes.len();
        self.ops(ops, binding)?;
        self.function.line(format_args!("br label %{exit}"));
        let mut written = FxHashMap::default();
        for (bit, before) in self.changes.drain(start..).rev() {
            let after = std::mem::replace(&mut self.function.bits[bit as usize], before);
            written.entry(bit).or_insert(after);
        }
        Ok(Arm { written, last_block: self.function.block.clone() })
    }
}
