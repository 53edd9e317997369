//! Running statements: declarations, measurements, barriers and delays.

use super::body::{Body, DEEPEST_CALL, too_deep};
use super::fault::{Located, refuse};
use super::reader::{Jump, Reader};
use super::symbols::Symbol;
use super::syntax::{Expression, Form, Operand, Statement};
use super::value::Value;
use super::wires::Wires;
use crate::ir::{BitRegister, Op, Qubit};

/// Reads a note such as `b[0:2] is index`.
fn stated_register(place: &str) -> Option<BitRegister> {
    let (span, name) = place.split_once('[')?.1.split_once("] is ")?;
    let (first, last) = span.split_once(':')?;
    let size = last.parse::<u32>().ok()?.checked_add(1)?.checked_sub(first.parse().ok()?)?;
    Some(BitRegister::new(name, size))
}

impl<'a> Reader<'a> {
    /// Runs statements whose names end with them.
    pub(super) fn scoped(
        &mut self,
        statements: &[Statement<'a>],
        at: &'a str,
    ) -> Located<'a, Body> {
        if self.nesting > DEEPEST_CALL {
            return Err(too_deep(at));
        }
        self.spend(1 + statements.len(), at)?;
        let (mark, mut body) = (self.symbols.frame.mark(), Body::default());
        let outer_effects =
            (!self.effects.is_empty()).then(|| Box::new(std::mem::take(&mut self.effects)));
        self.nesting += 1;
        self.run_all(statements, &mut body)?;
        self.nesting -= 1;
        if let Some(effects) = outer_effects {
            self.effects = *effects;
        }
        self.symbols.frame.unwind(mark);
        Ok(body)
    }

    fn run_all(&mut self, statements: &[Statement<'a>], out: &mut Body) -> Located<'a> {
        for statement in statements {
            self.run(statement, out)?;
            if self.jump.is_some() {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn run(&mut self, statement: &Statement<'a>, out: &mut Body) -> Located<'a> {
        let start = out.ops.len();
        match &statement.form {
            Form::Apply(application) => self.apply(application, out)?,
            _ => self.run_other(statement, out)?,
        }
        if self.effects.is_empty() { Ok(()) } else { self.insert_effects(start, statement.at, out) }
    }

    /// Puts what the calls in a statement's expressions do before the statement's own operations.
    #[inline(never)]
    fn insert_effects(&mut self, start: usize, at: &'a str, out: &mut Body) -> Located<'a> {
        if self.symbols.frame.arguments.is_some() {
            refuse!(at, "a gate's body cannot call a subroutine that acts on qubits");
        }
        let effects = std::mem::take(&mut self.effects);
        out.ops.splice(start..start, effects.ops);
        out.turn(effects.phase);
        out.deepen(effects.depth, at)
    }

    #[inline(never)]
    fn run_other(&mut self, statement: &Statement<'a>, out: &mut Body) -> Located<'a> {
        let at = statement.at;
        let in_gate = self.symbols.frame.arguments.is_some();
        match &statement.form {
            Form::Apply(application) => self.apply(application, out),
            Form::Barrier(operands) => self.barrier(operands, at, out),
            Form::Delay(duration, operands) => self.delay(duration, operands, at, out),
            Form::Reset(operands) => {
                out.ops.extend(self.all_qubits(operands)?.into_iter().map(Op::Reset));
                Ok(())
            }
            Form::For(counted) => self.counted_loop(counted, out),
            Form::Note => self.note(at, out),
            Form::Dropped(what) => {
                self.drop_with_remark(what);
                Ok(())
            }
            // A declaration with a value is a group too, and its name must outlive it.
            Form::Group(statements) if self.nesting == 0 || at == "bit" => {
                self.run_all(statements, out)
            }
            Form::Group(statements) => out.append(self.scoped(statements, at)?, at),
            Form::Variable(declaration) => self.declare_variable(declaration, out),
            _ if in_gate => {
                refuse!(at, "a gate's body holds only gates, resets, barriers, delays and loops")
            }
            Form::Measure(operands) => self.measure(&operands.0, operands.1.as_ref(), out),
            Form::Assign(assignment) => self.assign(assignment, out),
            Form::If { test, then, otherwise } => {
                out.append(self.conditional(test, [then, otherwise], at)?, at)
            }
            Form::Switch { subject, cases } => out.append(self.switch(subject, cases, at)?, at),
            Form::While { test, body } => self.unrolled_while(test, body, at, out),
            Form::Break | Form::Continue | Form::Return(_) => self.jump_from(statement),
            Form::Alias { name, parts } => self.alias(name, parts),
            Form::Register { quantum, name, size } if self.nesting == 0 || !quantum => {
                self.register(*quantum, name, size.as_ref())
            }
            Form::Pragma(line) => self.pragma(line, out),
            Form::Register { .. }
            | Form::Gate(_)
            | Form::Subroutine(_)
            | Form::Include(_)
            | Form::Version(_) => {
                refuse!(at, "`{at}` belongs at the top level of the file, outside all braces")
            }
        }
    }

    fn jump_from(&mut self, statement: &Statement<'a>) -> Located<'a> {
        let jump = match &statement.form {
            Form::Return(value) => {
                Jump::Return(value.as_ref().map(|value| self.evaluate(value)).transpose()?)
            }
            Form::Break => Jump::Break,
            _ => Jump::Continue,
        };
        self.jump = Some((jump, statement.at));
        Ok(())
    }

    /// Bits that are declared within braces are no part of the circuit's outcome.
    fn register(
        &mut self,
        quantum: bool,
        name: &'a str,
        size: Option<&Expression<'a>>,
    ) -> Located<'a> {
        let size = size.map(|size| self.whole(size)).transpose()?;
        let wires = self.symbols.allot(quantum, name, size)?;
        if self.nesting > 0 && wires.len() > 0 {
            self.symbols.mark_last_as_variable();
        }
        self.declare(name, if quantum { Symbol::Qubits(wires) } else { Symbol::Bits(wires) })
    }

    pub(super) fn declare(&mut self, name: &'a str, symbol: Symbol<'a>) -> Located<'a> {
        if self.nesting == 0 {
            return self.symbols.declare_global(name, symbol);
        }
        self.symbols.frame.bind(name, symbol);
        Ok(())
    }

    fn alias(&mut self, name: &'a str, parts: &[Operand<'a>]) -> Located<'a> {
        let first = self.resolve(&parts[0])?;
        let quantum = !matches!(first, Symbol::Bits(_));
        let mut joined = Vec::new();
        for part in parts {
            let wires = if quantum { self.qubits(part)? } else { self.bits(part)? };
            self.spend(wires.len(), name)?;
            joined.extend(wires.iter());
        }
        let symbol = match (parts.len(), Wires::List(joined.into())) {
            (1, _) => first,
            (_, wires) if quantum => Symbol::Qubits(wires),
            (_, wires) => Symbol::Bits(wires),
        };
        self.declare(name, symbol)
    }

    /// Notes are comments, so one that makes no sense is no fault.
    fn note(&mut self, text: &'a str, out: &mut Body) -> Located<'a> {
        match text.trim().split_once(' ').unwrap_or((text.trim(), "")) {
            ("begin", role) => out.begin_region(role),
            ("end", "") => {
                self.spend(super::gates::BLOCK_WEIGHT, text)?;
                out.end_region(text)?;
            }
            ("margolus", "") => out.fold_margolus(),
            ("qubits", count) => self.stated_qubits = count.parse().unwrap_or(0),
            ("bits", place) => self.stated_bits.extend(stated_register(place)),
            _ => {}
        }
        Ok(())
    }

    fn all_qubits(&mut self, operands: &[Operand<'a>]) -> Located<'a, Vec<Qubit>> {
        let mut qubits = Vec::new();
        for operand in operands {
            let wires = self.qubits(operand)?;
            self.spend(wires.len(), operand.name)?;
            qubits.extend(wires.iter());
        }
        Ok(qubits)
    }

    /// The qubits of `operands`, each once, or all qubits if there is no operand.
    fn spanned(&mut self, operands: &[Operand<'a>], at: &'a str) -> Located<'a, Vec<Qubit>> {
        let mut qubits = self.all_qubits(operands)?;
        if operands.is_empty() {
            let arguments = self.symbols.frame.arguments.as_ref();
            let width = arguments.map_or(self.symbols.qubits, |arguments| arguments.len() as u32);
            self.spend(width as usize, at)?;
            qubits.extend(0..width);
        }
        qubits.sort_unstable();
        qubits.dedup();
        Ok(qubits)
    }

    fn barrier(&mut self, operands: &[Operand<'a>], at: &'a str, out: &mut Body) -> Located<'a> {
        let qubits = self.spanned(operands, at)?;
        if !qubits.is_empty() {
            out.ops.push(Op::Barrier(qubits.into()));
        }
        Ok(())
    }

    fn delay(
        &mut self,
        duration: &Expression<'a>,
        operands: &[Operand<'a>],
        at: &'a str,
        out: &mut Body,
    ) -> Located<'a> {
        let duration = match self.evaluate(duration)? {
            Value::Time(time) if time.amount >= 0.0 || self.checking => time,
            _ => refuse!(duration.at, "a delay takes a duration of 0 or more, such as `100ns`"),
        };
        let qubits = self.spanned(operands, at)?;
        // A delay on several qubits starts when the last of them is free.
        if qubits.len() > 1 {
            out.ops.push(Op::Barrier(qubits[..].into()));
        }
        out.ops.extend(qubits.into_iter().map(|qubit| Op::Delay { qubit, duration }));
        Ok(())
    }

    fn measure(
        &mut self,
        source: &Operand<'a>,
        target: Option<&Operand<'a>>,
        out: &mut Body,
    ) -> Located<'a> {
        let qubits = self.qubits(source)?;
        let bits = match target {
            Some(target) => self.bits(target)?,
            None => self.symbols.allot(false, "measured", Some(qubits.len() as i128)).map_err(
                |mut fault| {
                    fault.at = source.name;
                    fault
                },
            )?,
        };
        if qubits.len() != bits.len() {
            let (from, into) = (qubits.len(), bits.len());
            refuse!(
                source.name,
                "the qubits measured and the bits differ in number, {from} and {into}"
            );
        }
        self.spend(qubits.len(), source.name)?;
        self.overwrite(&bits);
        out.ops
            .extend(qubits.iter().zip(bits.iter()).map(|(qubit, bit)| Op::Measure { qubit, bit }));
        Ok(())
    }
}
