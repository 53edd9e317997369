//! Running statements: declarations, measurements, branches and loops.

use super::body::{Body, too_deep};
use super::evaluate::{Test, Value};
use super::fault::{Outcome, refuse};
use super::number::Number;
use super::symbols::{Symbol, Wires};
use super::syntax::{Expression, Form, Operand, Operator, Selection, Statement};
use super::{DEEPEST_CALL, Reader};
use crate::circuit::ir::{BitRegister, Branch, Formula, Op, Qubit};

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
    ) -> Outcome<'a, Body> {
        if self.nesting > DEEPEST_CALL {
            return Err(too_deep(at));
        }
        self.spend(1 + statements.len(), at)?;
        let (mark, mut body) = (self.symbols.frame.mark(), Body::default());
        self.nesting += 1;
        for statement in statements {
            self.run(statement, &mut body)?;
        }
        self.nesting -= 1;
        self.symbols.frame.unwind(mark);
        Ok(body)
    }

    #[inline]
    pub(super) fn run(&mut self, statement: &Statement<'a>, out: &mut Body) -> Outcome<'a> {
        match &statement.form {
            Form::Apply(application) => self.apply(application, out),
            _ => self.run_other(statement, out),
        }
    }

    #[inline(never)]
    fn run_other(&mut self, statement: &Statement<'a>, out: &mut Body) -> Outcome<'a> {
        let at = statement.at;
        let in_gate = self.symbols.frame.arguments.is_some();
        match &statement.form {
            Form::Apply(application) => self.apply(application, out),
            Form::Barrier(operands) => self.barrier(operands, at, out),
            Form::For { counter, values, body } => self.counted_loop(counter, values, body, out),
            Form::Note => self.note(at, out),
            Form::Group(statements) if self.nesting == 0 => {
                statements.iter().try_for_each(|statement| self.run(statement, out))
            }
            Form::Group(statements) => out.append(self.scoped(statements, at)?, at),
            Form::Variable { name, value } => {
                let value = value.as_ref().map(|value| self.number(value)).transpose()?;
                self.declare(name, value.map_or(Symbol::Unset, Symbol::Number))
            }
            _ if in_gate => refuse!(at, "a gate's body holds only gates, barriers and loops"),
            Form::Measure(operands) => self.measure(&operands.0, operands.1.as_ref(), out),
            Form::Reset(operands) => {
                out.ops.extend(self.all_qubits(operands)?.into_iter().map(Op::Reset));
                Ok(())
            }
            Form::If { test, then, otherwise } => {
                let test = self.evaluate(test)?.test();
                let mut arm = |statements, holds: bool| match test.all[..] {
                    [] if test.negated == holds => Ok(Body::default()),
                    _ => self.scoped(statements, at),
                };
                let (then, otherwise) = (arm(then, true)?, arm(otherwise, false)?);
                out.append(self.branch(test, then, otherwise, at)?, at)
            }
            Form::Switch { subject, cases } => out.append(self.switch(subject, cases, at)?, at),
            Form::Alias { name, parts } => self.alias(name, parts),
            Form::Register { quantum, name, size } if self.nesting == 0 => {
                let size = size.as_ref().map(|size| self.whole(size)).transpose()?;
                let wires = self.symbols.allot(*quantum, name, size)?;
                self.declare(
                    name,
                    if *quantum { Symbol::Qubits(wires) } else { Symbol::Bits(wires) },
                )
            }
            Form::Register { .. } | Form::Gate(_) | Form::Include(_) | Form::Version(_) => {
                refuse!(at, "`{at}` belongs at the top level of the file, outside all braces")
            }
        }
    }

    fn declare(&mut self, name: &'a str, symbol: Symbol) -> Outcome<'a> {
        if self.nesting == 0 {
            return self.symbols.declare_global(name, symbol);
        }
        self.symbols.frame.bind(name, symbol);
        Ok(())
    }

    fn alias(&mut self, name: &'a str, parts: &[Operand<'a>]) -> Outcome<'a> {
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
    fn note(&mut self, text: &'a str, out: &mut Body) -> Outcome<'a> {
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

    fn all_qubits(&mut self, operands: &[Operand<'a>]) -> Outcome<'a, Vec<Qubit>> {
        let mut qubits = Vec::new();
        for operand in operands {
            let wires = self.qubits(operand)?;
            self.spend(wires.len(), operand.name)?;
            qubits.extend(wires.iter());
        }
        Ok(qubits)
    }

    fn barrier(&mut self, operands: &[Operand<'a>], at: &'a str, out: &mut Body) -> Outcome<'a> {
        let mut qubits = self.all_qubits(operands)?;
        if operands.is_empty() {
            let arguments = self.symbols.frame.arguments.as_ref();
            let width = arguments.map_or(self.symbols.qubits, |arguments| arguments.len() as u32);
            self.spend(width as usize, at)?;
            qubits.extend(0..width);
        }
        qubits.sort_unstable();
        qubits.dedup();
        if !qubits.is_empty() {
            out.ops.push(Op::Barrier(qubits.into()));
        }
        Ok(())
    }

    fn measure(
        &mut self,
        source: &Operand<'a>,
        target: Option<&Operand<'a>>,
        out: &mut Body,
    ) -> Outcome<'a> {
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
        out.ops
            .extend(qubits.iter().zip(bits.iter()).map(|(qubit, bit)| Op::Measure { qubit, bit }));
        Ok(())
    }

    fn branch(
        &mut self,
        test: Test,
        then: Body,
        otherwise: Body,
        at: &'a str,
    ) -> Outcome<'a, Body> {
        let (then, otherwise) = if test.negated { (otherwise, then) } else { (then, otherwise) };
        if test.all.is_empty() {
            return Ok(then);
        }
        self.spend(2 + test.all.len() / 8, at)?;
        let depth = then.depth.max(otherwise.depth) + 1;
        let branch = Branch {
            condition: Formula::all_of(test.all),
            then: then.ops,
            otherwise: otherwise.ops,
        };
        let mut body = Body::of(Op::If(Box::new(branch)));
        body.deepen(depth, at)?;
        Ok(body)
    }

    fn switch(
        &mut self,
        subject: &Expression<'a>,
        cases: &[(Vec<Expression<'a>>, Vec<Statement<'a>>)],
        at: &'a str,
    ) -> Outcome<'a, Body> {
        let subject: Value = self.evaluate(subject)?;
        let mut rest = Body::default();
        for (values, statements) in cases.iter().rev() {
            if values.is_empty() {
                rest = self.scoped(statements, at)?;
            }
            for value in values.iter().rev() {
                let test =
                    subject.clone().combine(Operator::Equal, self.evaluate(value)?, value.at)?;
                let then = self.scoped(statements, at)?;
                rest = self.branch(test.test(), then, rest, at)?;
            }
        }
        Ok(rest)
    }

    /// A loop stays a loop unless its body reads the counter.
    fn counted_loop(
        &mut self,
        counter: &'a str,
        values: &Selection<'a>,
        statements: &[Statement<'a>],
        out: &mut Body,
    ) -> Outcome<'a> {
        let (mut listed, mut range) = (Vec::new(), None);
        match values {
            Selection::Range(bounds) => range = Some(self.progression(bounds, None, counter)?),
            Selection::Set(members) => {
                self.spend(members.len(), counter)?;
                listed =
                    members.iter().map(|member| self.number(member)).collect::<Outcome<_>>()?;
            }
            Selection::One(only) => refuse!(only.at, "a loop's range is written as in `[0:9]`"),
        }
        let count = range.as_ref().map_or(listed.len() as u64, |range| range.count);
        for round in 0..count {
            let value = match &range {
                Some(range) => Number::Integer(range.nth(round)),
                None => listed[round as usize],
            };
            let mark = self.symbols.frame.mark();
            self.symbols.frame.bind(counter, Symbol::Number(value));
            let body = self.scoped(statements, counter)?;
            let varies = round > 0 || self.symbols.frame.was_used(counter);
            self.symbols.frame.unwind(mark);
            if !varies {
                return out.append(body.repeated(count, counter)?, counter);
            }
            if round == 0 {
                self.spend(usize::try_from(count).unwrap_or(usize::MAX), counter)?;
            }
            out.append(body, counter)?;
        }
        Ok(())
    }
}
