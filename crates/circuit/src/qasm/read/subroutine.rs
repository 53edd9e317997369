//! Subroutines, which are written out at each call.

use std::rc::Rc;

use super::body::Body;
use super::fault::{Located, refuse};
use super::reader::{Jump, Reader, Routine};
use super::symbols::{Frame, Symbol};
use super::syntax::{Application, Form, Statement, Subroutine, TypeName};
use super::value::Value;

/// Whether any of `statements` assigns to `name` or measures into it.
fn changes(statements: &[Statement], name: &str) -> bool {
    statements.iter().any(|statement| match &statement.form {
        Form::Assign(assignment) => assignment.0.name == name,
        Form::Measure(operands) => operands.1.as_ref().is_some_and(|bits| bits.name == name),
        Form::Alias { parts, .. } => parts.iter().any(|part| part.name == name),
        Form::If { then, otherwise, .. } => changes(then, name) || changes(otherwise, name),
        Form::Switch { cases, .. } => cases.iter().any(|(_, body)| changes(body, name)),
        Form::For(counted) => changes(&counted.body, name),
        Form::While { body, .. } | Form::Group(body) => changes(body, name),
        _ => false,
    })
}

impl<'a> Reader<'a> {
    pub(super) fn define_subroutine(&mut self, definition: Subroutine<'a>) -> Located<'a> {
        let Subroutine { name, ref formals, ref body, .. } = definition;
        self.spend(formals.len() * body.len(), name)?;
        let copies = formals.iter().map(|(_, formal)| changes(body, formal)).collect();
        if self.subroutines.insert(name, Rc::new(Routine { definition, copies })).is_some() {
            refuse!(name, "the subroutine `{name}` is already defined");
        }
        Ok(())
    }

    /// A call whose value is not used. It parses as a gate without operands.
    #[inline(never)]
    pub(super) fn call_statement(&mut self, call: &Application<'a>) -> Located<'a> {
        let name = call.name;
        if !call.modifiers.is_empty() {
            refuse!(name, "`{name}` is a subroutine, and only gates take modifiers");
        }
        // The first draft of version 3 put a call's qubits after its brackets.
        let mut arguments = Vec::new();
        for argument in &call.parameters {
            arguments.push(self.evaluate(argument)?);
        }
        for operand in &call.operands {
            arguments.push(Value::Qubits(self.qubits(operand)?));
        }
        self.call(&self.subroutines[name].clone(), arguments, name).map(drop)
    }

    /// Adds the call's operations to those that come before the current statement.
    pub(super) fn call(
        &mut self,
        Routine { definition, copies }: &Routine<'a>,
        arguments: Vec<Value<'a>>,
        at: &'a str,
    ) -> Located<'a, Option<Value<'a>>> {
        let (wanted, given) = (definition.formals.len(), arguments.len());
        if wanted != given {
            refuse!(at, "the number of arguments to `{at}` must be {wanted}, and is {given}");
        }
        if self.checking {
            return Ok(Some(Value::Number(f64::NAN.into())));
        }
        let (mut frame, mut whole) = (Frame::of_subroutine(), Body::default());
        for (((named, formal), argument), &copy) in
            definition.formals.iter().zip(arguments).zip(copies)
        {
            let symbol = match argument {
                _ if matches!(named.name, "qubit" | "qreg") => {
                    self.qubit_argument(named, argument, at)?
                }
                _ => {
                    let of_type = self.type_of(named)?;
                    match of_type.cast(argument, at)? {
                        value if copy => {
                            self.new_variable(formal, of_type, Some(value), &mut whole)?
                        }
                        value => Symbol::Value(value),
                    }
                }
            };
            frame.bind(formal, symbol);
        }
        let caller = std::mem::replace(&mut self.symbols.frame, frame);
        let body = self.scoped(&definition.body, at);
        self.symbols.frame = caller;
        whole.append(body?, at)?;
        self.effects.append(whole, at)?;
        match (self.jump.take(), &definition.returns) {
            (Some((Jump::Return(Some(value)), at)), Some(named)) => {
                self.type_of(named)?.cast(value, at).map(Some)
            }
            (Some((Jump::Break | Jump::Continue, at)), _) => {
                refuse!(at, "`{at}` belongs in a loop")
            }
            _ => Ok(None),
        }
    }

    fn qubit_argument(
        &mut self,
        named: &TypeName<'a>,
        argument: Value<'a>,
        at: &'a str,
    ) -> Located<'a, Symbol<'a>> {
        let size = named.width.as_ref().map(|size| self.whole(size)).transpose()?;
        match (argument, size) {
            (Value::Qubits(qubits), None) if qubits.len() == 1 => Ok(Symbol::Qubits(qubits.lone())),
            (Value::Qubits(qubits), Some(size)) if qubits.len() as i128 == size => {
                Ok(Symbol::Qubits(qubits))
            }
            _ => refuse!(at, "`{at}` takes `qubit[{}]` here", size.unwrap_or(1)),
        }
    }
}
