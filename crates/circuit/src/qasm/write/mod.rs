//! The writer: a file's header, declarations and gate definitions.

mod adapt;
mod bits;
mod conditions;
mod formula;
mod latch;
mod logic;
mod names;
mod ops;
mod size;
mod style;
mod writer;

pub use adapt::{adapted, remarks, require_plain_conditions};
use bits::Bits;
use names::Names;
use ops::Scope;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};
use rustc_hash::FxHashMap;
pub use size::size_bound;
use style::Style;
use writer::Writer;

use super::Dialect;
use super::spelling::{HELPERS, NOTE};
use crate::ir::{Block, BlockRef, Op, Program, Role};
use crate::qir;

/// No file is written whose [`size_bound`] is larger.
const LARGEST_FILE: u128 = 8 << 30;

/// `program` as the text of a file.
pub fn write(program: &Program, dialect: Dialect) -> Result<String> {
    if !dialect.has_parameters() && program.main.tally().unbound > 0 {
        let language = if dialect == Dialect::Qir { "QIR" } else { "OpenQASM 2" };
        return Err(Error::input(format!("{language} cannot express parameters without values"))
            .with_help(message!(
                "use ",
                setting("format", "qasm3"),
                ", and `qgibbs bind` to write each set of values in this dialect"
            )));
    }
    let program = &adapted(program, dialect);
    let style = Style::new(program, dialect);
    let bound = size::of_adapted(program, dialect);
    if bound > LARGEST_FILE {
        let help = if style.flat {
            "QIR and files for Braket and for devices spell out every gate; plain qasm3 keeps loops short"
        } else {
            "`qgibbs count` and the reported cost need no file"
        };
        return Err(Error::limit(format!(
            "the file would take up to {bound} bytes, and the limit is 8 GiB"
        ))
        .with_help(help));
    }
    if dialect == Dialect::Qir {
        return qir::write(program);
    }
    let mut names = Names::default();
    let bits = Bits::new(program, dialect, &mut names);
    let parameters = program.parameters.iter().filter(|_| !dialect.is_version_2());
    let parameters = parameters.map(|name| names.claim_parameter(name)).collect();
    let writer = Writer {
        parameters,
        uses_delay_gate: false,
        style,
        names,
        bits,
        definitions: String::new(),
        defined: FxHashMap::default(),
        loops: FxHashMap::default(),
        doubled: FxHashMap::default(),
        helpers_used: [false; HELPERS.len()],
        defers_measurements: false,
        condition_changed: false,
    };
    writer.file(program)
}

impl Writer {
    fn file(mut self, program: &Program) -> Result<String> {
        let mut declarations = String::new();
        let qubits = self.declare(program, &mut declarations);
        let qubits: Vec<&str> = qubits.iter().map(String::as_str).collect();
        let mut body = String::new();
        let scope = Scope::new(&qubits, "");
        if self.style.dialect == Dialect::Braket {
            self.braket_body(program, scope, &mut body)?;
        } else {
            self.outermost_phase(program, &mut body);
            self.inline(&program.main, scope, &mut body)?;
        }

        let mut head = String::from(match self.style.dialect {
            Dialect::Qasm3 => "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n",
            Dialect::Qasm2 => "OPENQASM 2.0;\ninclude \"qelib1.inc\";\n",
            Dialect::Braket => "OPENQASM 3.0;\n",
            Dialect::Quantinuum => "OPENQASM 2.0;\ninclude \"hqslib1.inc\";\n",
            Dialect::Qir => unreachable!("QIR has a writer of its own"),
        });
        for (helper, _) in HELPERS.iter().zip(self.helpers_used).filter(|(_, used)| *used) {
            head += &format!("gate {}{}\n", helper.name, helper.text_in(self.style.dialect));
        }
        if self.uses_delay_gate {
            head += "opaque delay(samples) a;\n";
        }
        Ok([head, self.definitions, declarations, body].concat())
    }

    /// Writes the part of the global phase that no block does: all of it in a flat file, and its
    /// parameters in any. Each term stands alone, since readers limit an expression's length.
    fn outermost_phase(&self, program: &Program, out: &mut String) {
        if self.style.dialect != Dialect::Qasm3 {
            return;
        }
        let constant = program.phase().constant().tidied();
        let constant = (self.style.flat && !constant.is_zero()).then(|| constant.into());
        for part in constant.into_iter().chain(program.phase().each_term()) {
            *out += &format!("gphase({});\n", part.text(&self.parameters));
        }
    }

    /// Declares the registers and returns the name of each qubit.
    fn declare(&mut self, program: &Program, out: &mut String) -> Vec<String> {
        let dialect = self.style.dialect;
        let declaration = |old: &str, new: &str, name: &str, size: usize| match dialect {
            _ if size == 0 => String::new(),
            _ if dialect.is_version_2() => format!("{old} {name}[{size}];\n"),
            _ => format!("{new}[{size}] {name};\n"),
        };
        for name in &self.parameters {
            out.extend([
                "input float",
                if dialect == Dialect::Braket { " " } else { "[64] " },
                name,
                ";\n",
            ]);
        }
        let mut qubits = Vec::new();
        if program.physical && !dialect.is_version_2() {
            *out += &format!("{NOTE}qubits {}\n", program.qubits());
            qubits.extend((0..program.qubits()).map(|qubit| format!("${qubit}")));
        } else {
            let registers = program.main.registers().iter();
            let registers = match dialect {
                Dialect::Braket => vec![("q", program.qubits())],
                _ => registers.map(|register| (register.name.as_str(), register.size)).collect(),
            };
            for (name, size) in registers {
                let name = self.names.claim(name);
                *out += &declaration("qreg", "qubit", &name, size as usize);
                qubits.extend((0..size).map(|index| format!("{name}[{index}]")));
            }
        }
        if dialect == Dialect::Braket {
            self.bits.join(&mut self.names, out);
        }
        self.bits.declare(program, dialect, out);
        qubits
    }

    /// Braket wants measurements last, and a device's gates in a box that it leaves as they are.
    fn braket_body(&mut self, program: &Program, scope: Scope, out: &mut String) -> Result<()> {
        let measurements = program.final_measurements();
        self.defers_measurements = measurements.is_some();
        if !program.physical {
            self.inline(&program.main, scope, out)?;
        } else if self.defers_measurements {
            *out += "#pragma braket verbatim\nbox {\n";
            self.inline(&program.main, Scope::new(scope.qubits, "  "), out)?;
            *out += "}\n";
        } else {
            return Err(Error::input(
                "Braket's verbatim form takes measurements only at the end, and no `reset` or `if`",
            ));
        }
        for (bit, qubit) in measurements.unwrap_or_default() {
            self.measurement(qubit, bit, scope, out);
        }
        Ok(())
    }

    /// The name of the gate that runs `block`, or its inverse, defined now if it is new.
    fn definition(&mut self, block: &Block, inverse: bool) -> Result<&str> {
        let key = (block.id(), inverse);
        if !self.defined.contains_key(&key) {
            let suffix = if inverse { "_dg" } else { "" };
            let name = self.names.claim_gate(&format!("{}{suffix}", block.name()));
            let arguments = self.names.arguments(block);
            let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
            let mut text = String::new();
            if let Some(role) = block.role().name() {
                text += &format!("{NOTE}role {role}\n");
            }
            text += &format!("gate {name} {} {{\n", arguments.join(", "));
            let scope = Scope { inverse, ..Scope::new(&arguments, "  ") };
            self.local_phase(block.phase(), scope, &mut text);
            self.ops(block.ops(), scope, &mut text)?;
            self.definitions.extend([&text, "}\n"]);
            self.defined.insert(key, name);
        }
        Ok(&self.defined[&key])
    }

    /// The block that runs `block` 2^`power` times.
    fn power_of(&mut self, block: &BlockRef, power: usize) -> BlockRef {
        let powers = self.doubled.entry(block.id()).or_default();
        while powers.len() < power {
            let half = Op::call(powers.last().unwrap_or(block), Vec::from_iter(0..block.width()));
            let name = format!("{}_x{}", block.name(), 2u128 << powers.len());
            let registers = block.registers().to_vec();
            powers.push(Block::new(name, Role::Plain, registers, vec![half.clone(), half]));
        }
        power.checked_sub(1).map_or(block, |index| &powers[index]).clone()
    }
}
