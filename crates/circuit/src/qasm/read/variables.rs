//! Classical variables. One is followed as a constant for as long as no measurement bears on it,
//! and kept in bits of the circuit from then on.

use super::body::Body;
use super::fault::{Fault, Located, refuse};
use super::number::Number;
use super::reader::{Content, Reader, Variable};
use super::symbols::{Symbol, VariableId};
use super::syntax::{Declaration, Expression, Operand, Operator, Qualifier};
use super::types::{Scalar, Type};
use super::value::{Measured, Value};
use super::wires::Wires;
use crate::ir::{self, Bit, Formula, Op, WIDEST_NUMBER};

/// The bits of an `int` or `uint` of no stated width, once it depends on a measurement.
const UNSIZED_WIDTH: u32 = 32;

impl<'a> Reader<'a> {
    pub(super) fn declare_variable(
        &mut self,
        Declaration { qualifier, of_type, name, value }: &Declaration<'a>,
        out: &mut Body,
    ) -> Located<'a> {
        let of_type = self.type_of(of_type)?;
        let value = match value {
            Some(value) => Some(self.evaluate(value).and_then(|v| of_type.cast(v, value.at))?),
            None => None,
        };
        let symbol = match (qualifier, value) {
            (Qualifier::Input, _) => Symbol::Value(self.input(of_type, name)?),
            (Qualifier::Constant, Some(value)) if !value.is_measured() => Symbol::Value(value),
            (Qualifier::Constant, _) => refuse!(name, "the constant `{name}` needs a known value"),
            (Qualifier::Mutable, value) => self.new_variable(name, of_type, value, out)?,
        };
        self.declare(name, symbol)
    }

    fn input(&mut self, of_type: Type, name: &'a str) -> Located<'a, Value<'a>> {
        if !matches!(of_type.scalar, Scalar::Float | Scalar::Angle) {
            return Err(Fault::unsupported(
                name,
                &format!("an input of type `{}`", of_type.scalar),
            )
            .with_help("an input is a `float` or an `angle`"));
        }
        if self.nesting > 0 {
            refuse!(name, "an input belongs at the top level of the file, outside all braces");
        }
        self.parameters.push(name.into());
        Ok(Value::Open(ir::Expression::parameter(self.parameters.len() as u32 - 1)))
    }

    pub(super) fn new_variable(
        &mut self,
        name: &'a str,
        of_type: Type,
        value: Option<Value<'a>>,
        out: &mut Body,
    ) -> Located<'a, Symbol<'a>> {
        self.spend(2, name)?;
        let (id, branches) = (self.variables.len(), self.branches);
        let content = Content::Unset;
        self.variables.push(Variable { name, of_type, branches, is_captured: false, content });
        match value {
            Some(value) if value.is_measured() => self.set_variable(id, value, name, out)?,
            Some(value) => self.variables[id].content = Content::Known(value),
            None => {}
        }
        Ok(Symbol::Variable(id))
    }

    pub(super) fn read_variable(&mut self, id: VariableId, at: &'a str) -> Located<'a, Value<'a>> {
        let variable = &mut self.variables[id];
        variable.is_captured |=
            self.symbols.frame.arguments.is_some() && self.symbols.is_global(at);
        match &variable.content {
            Content::Unset => refuse!(at, "`{at}` is given no value"),
            Content::Known(value) => Ok(value.clone()),
            Content::Stored(bits) if variable.of_type.scalar == Scalar::Int => {
                Ok(Value::Bits(bits.clone()).measured(at)?.signed().into())
            }
            Content::Stored(bits) => Ok(Value::Bits(bits.clone())),
        }
    }

    /// The bits that hold a variable from now on.
    pub(super) fn store(&mut self, id: VariableId, at: &'a str) -> Located<'a, Wires> {
        let Variable { name, of_type, ref content, .. } = self.variables[id];
        let width = of_type.width.unwrap_or(UNSIZED_WIDTH);
        let first_value = match content {
            Content::Stored(bits) => return Ok(bits.clone()),
            _ if !of_type.is_integer() || width as usize > WIDEST_NUMBER => {
                let wide = if of_type.is_integer() { " of over 64 bits" } else { "" };
                let what = format!("a `{}`{wide} that depends on measured bits", of_type.scalar);
                return Err(Fault::unsupported(at, &what));
            }
            Content::Known(value) => value.whole_at(at)?,
            Content::Unset => 0,
        };
        let bits = self.symbols.allot_variable(name, width)?;
        // Nothing has used these bits, so they can take their value as the circuit starts.
        if first_value != 0 {
            self.prologue.push(Op::assign(bits.iter().collect(), Formula::Constant(first_value)));
        }
        self.changes += 1;
        self.variables[id].content = Content::Stored(bits.clone());
        Ok(bits)
    }

    fn is_known(&self, id: VariableId, value: &Value) -> bool {
        let variable = &self.variables[id];
        !matches!(variable.content, Content::Stored(_))
            && variable.branches == self.branches
            && !value.is_measured()
    }

    fn set_variable(
        &mut self,
        id: VariableId,
        value: Value<'a>,
        at: &'a str,
        out: &mut Body,
    ) -> Located<'a> {
        let Variable { of_type, is_captured, .. } = self.variables[id];
        if is_captured {
            refuse!(at, "`{at}` cannot change, because a gate's definition reads it");
        }
        if self.is_known(id, &value) {
            self.changes += 1;
            self.variables[id].content = Content::Known(of_type.cast(value, at)?);
            return Ok(());
        }
        let bits = self.store(id, at)?;
        let value = match of_type.scalar {
            Scalar::Bool => of_type.cast(value, at)?,
            _ if value.is_measured() => value,
            _ => of_type.cast(value, at)?,
        };
        self.set_bits(&bits, value, at, out)
    }

    pub(super) fn assign(
        &mut self,
        (target, operator, source): &(Operand<'a>, Option<Operator>, Expression<'a>),
        out: &mut Body,
    ) -> Located<'a> {
        let (name, first_new_bit) = (target.name, self.symbols.bits);
        let mut value = self.evaluate(source)?;
        if let Some(operator) = *operator {
            value = self.operand_value(target)?.combine(operator, value, source.at)?;
        }
        match self.symbols.get(name) {
            Some(&Symbol::Variable(id)) if target.is_whole() => {
                self.set_variable(id, value, name, out)
            }
            Some(&Symbol::Variable(id)) if self.is_known(id, &value) => {
                let value = self.with_bits_set(id, target, value.whole_at(source.at)?)?;
                self.set_variable(id, value, name, out)
            }
            Some(Symbol::Value(_)) => refuse!(name, "`{name}` is a constant, and cannot change"),
            _ => {
                let bits = self.bits(target)?;
                if self.measure_straight_into(&bits, &value, first_new_bit) {
                    return Ok(());
                }
                self.set_bits(&bits, value, source.at, out)
            }
        }
    }

    /// A known variable's value, with `bits` in the places that `target` picks.
    fn with_bits_set(
        &mut self,
        id: VariableId,
        target: &Operand<'a>,
        bits: i128,
    ) -> Located<'a, Value<'a>> {
        let Variable { of_type, ref content, .. } = self.variables[id];
        let mut whole = match content {
            _ if !of_type.is_integer() => refuse!(target.name, "only an integer's bits can be set"),
            Content::Known(value) => value.whole_at(target.name)?,
            _ => 0,
        };
        for (from, to) in self.places(of_type.width, target)?.iter().enumerate() {
            whole = whole & !(1 << to) | (bits >> from & 1) << to;
        }
        Ok(Value::Number(Number::Integer(whole)))
    }

    fn set_bits(
        &mut self,
        bits: &Wires,
        value: Value<'a>,
        at: &'a str,
        out: &mut Body,
    ) -> Located<'a> {
        self.spend(1 + bits.len() / 8, at)?;
        let value = value.measured(at)?.formula;
        // Bits start at 0, and pytket clears them all the same.
        let is_first_use = self.nesting == 0 && bits.iter().all(|bit| !self.written.contains(&bit));
        if bits.len() > 0 && !(is_first_use && value == Formula::Constant(0)) {
            self.overwrite(bits);
            out.ops.push(Op::assign(bits.iter().collect(), value.clone()));
        }
        if let (Formula::Constant(value), 0) = (value, self.nesting) {
            let digits = (0..).map(|place: usize| value >> place.min(127) & 1 == 1);
            self.known_bits.extend(bits.iter().zip(digits));
        }
        Ok(())
    }

    pub(super) fn overwrite(&mut self, bits: &Wires) {
        self.written.extend(bits.iter());
        for bit in bits.iter() {
            self.changes += usize::from(self.known_bits.remove(&bit).is_some());
        }
    }

    /// The value of `expression`, as a number if it reads only bits that hold a constant.
    pub(super) fn evaluate_known(&mut self, expression: &Expression<'a>) -> Located<'a, Value<'a>> {
        let value = self.evaluate(expression)?;
        // A gate's body runs later, when the bits may have changed.
        if value.is_measured()
            && self.symbols.frame.arguments.is_none()
            && let Ok(Measured { formula, .. }) = value.clone().measured(expression.at)
            && formula.bits().iter().all(|bit| self.known_bits.contains_key(bit))
        {
            return Ok(Value::Number(Number::Integer(formula.value(&|bit| self.known_bits[&bit]))));
        }
        Ok(value)
    }

    /// `measure` within an expression, which takes bits of its own.
    pub(super) fn measured_value(&mut self, source: &Operand<'a>) -> Located<'a, Value<'a>> {
        let qubits = self.qubits(source)?;
        if self.symbols.frame.arguments.is_some() {
            refuse!(source.name, "a gate's body cannot measure");
        }
        self.spend(qubits.len(), source.name)?;
        let bits = self.symbols.allot_variable(source.name, qubits.len() as u32)?;
        let pairs = qubits.iter().zip(bits.iter());
        self.effects.ops.extend(pairs.map(|(qubit, bit)| Op::Measure { qubit, bit }));
        Ok(Value::Bits(bits))
    }

    /// Where a subroutine only measures into new bits and returns them, it can measure into
    /// `target`, which spares an assignment that few devices run. Says whether it now does.
    fn measure_straight_into(&mut self, target: &Wires, value: &Value, first_new_bit: Bit) -> bool {
        let Value::Bits(source) = value else { return false };
        let new_bits = first_new_bit..self.symbols.bits;
        let registers = &self.symbols.bit_registers;
        let is_one_register =
            registers.last().is_some_and(|last| last.size as usize == new_bits.len());
        if !is_one_register || source.len() != target.len() || !source.iter().eq(new_bits.clone()) {
            return false;
        }
        let is_plain = |op: &Op| {
            matches!(op, Op::Measure { .. })
                || ir::Tally::of_ops(std::slice::from_ref(op)).is_unitary()
                || matches!(op, Op::Reset(_))
        };
        let measured = self.effects.ops.iter().flat_map(Op::bits_written);
        let starts_at_zero =
            self.prologue.last().is_none_or(|op| op.bits_written()[0] < first_new_bit);
        if !self.effects.ops.iter().all(is_plain)
            || !measured.copied().eq(new_bits)
            || !starts_at_zero
        {
            return false;
        }
        for op in &mut self.effects.ops {
            if let Op::Measure { bit, .. } = op {
                *bit = target.nth((*bit - first_new_bit) as usize);
            }
        }
        self.overwrite(target);
        self.symbols.bit_registers.pop();
        self.symbols.bits = first_new_bit;
        true
    }
}
