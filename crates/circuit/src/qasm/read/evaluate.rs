//! Evaluating expressions.

use super::body::{DEEPEST_CALL, too_deep};
use super::fault::{Fault, Located, refuse};
use super::number::Number;
use super::reader::Reader;
use super::symbols::Symbol;
use super::syntax::{Expression, Operand, Operator, Term, TypeName};
use super::types::{Scalar, Type};
use super::value::{MOST_DIGITS, Value, finite};
use super::wires::Wires;
use crate::ir::{self, Angle, Function};

impl<'a> Reader<'a> {
    pub(super) fn evaluate(&mut self, expression: &Expression<'a>) -> Located<'a, Value<'a>> {
        let (at, effects) = (expression.at, self.effects.ops.len());
        self.spend(expression.terms.len() / 4, at)?;
        for term in &expression.terms {
            let value = match *term {
                Term::Integer(value) => Value::Number(Number::Integer(value)),
                Term::Real(value) => Value::Number(value.into()),
                Term::Name(name) => self.value_of(name)?,
                Term::Negate => self.pop().negated(at)?,
                Term::Binary(Operator::And | Operator::Or) if self.effects.ops.len() > effects => {
                    return Err(Fault::unsupported(
                        at,
                        "calls that act on qubits beside `&&` or `||`",
                    ));
                }
                Term::Binary(operator) => {
                    let (right, left) = (self.pop(), self.pop());
                    // Quantinuum's machines work in words wider than any register.
                    let widens = operator == Operator::ShiftLeft && self.version_2 == Some(true);
                    if widens { left.cut_to(None, at)? } else { left }
                        .combine(operator, right, at)?
                }
                _ => self.rare_term(term, at)?,
            };
            match &value {
                Value::Open(expression) => self.spend(expression.size() / 4, at)?,
                Value::Measured(measured) => {
                    self.spend(measured.formula.tests().map_or(0, <[_]>::len) / 8, at)?;
                }
                _ => {}
            }
            self.stack.push(value);
        }
        Ok(self.pop())
    }

    /// Kept apart so that the frames of `evaluate` stay small.
    #[inline(never)]
    fn rare_term(&mut self, term: &Term<'a>, at: &'a str) -> Located<'a, Value<'a>> {
        if self.nesting > DEEPEST_CALL {
            return Err(too_deep(at));
        }
        self.nesting += 1;
        let value = match *term {
            Term::Digits(digits) => {
                let work = digits.len() * digits.len().min(MOST_DIGITS) / 64;
                self.spend(work, at).map(|()| Value::Digits(digits))
            }
            Term::BitString(value, width) => {
                Ok(Type { scalar: Scalar::Bit, width: Some(width) }.holding(Number::Integer(value)))
            }
            Term::Time(duration) => Ok(Value::Time(duration)),
            Term::Indexed(ref operand) => self.operand_value(operand),
            Term::Measure(ref qubits) => self.measured_value(qubits),
            Term::Not => self.pop().condition(at).map(|truth| truth.negation().into()),
            Term::Cast(ref named) => self.type_of(named).and_then(|to| to.cast(self.pop(), at)),
            Term::Call(name, count) => {
                let arguments = self.stack.split_off(self.stack.len() - count);
                self.function(name, arguments, at)
            }
            _ => self.pop().complement(at),
        };
        self.nesting -= 1;
        value
    }

    fn pop(&mut self) -> Value<'a> {
        self.stack.pop().expect("the parser puts operands before their operator")
    }

    fn value_of(&mut self, name: &'a str) -> Located<'a, Value<'a>> {
        match self.symbols.get(name) {
            Some(Symbol::Value(value)) => Ok(value.clone()),
            Some(&Symbol::Variable(variable)) => self.read_variable(variable, name),
            Some(Symbol::Qubits(qubits)) => Ok(Value::Qubits(qubits.clone())),
            Some(Symbol::Bits(bits)) => {
                let bits = bits.clone();
                self.spend(bits.len() / 8, name)?;
                Ok(Value::Bits(bits))
            }
            None if name.starts_with('$') => self.qubits(&Operand::whole(name)).map(Value::Qubits),
            None => match Number::constant(name) {
                Some(number) => Ok(Value::Number(number)),
                None => Err(self.symbols.undeclared(name)),
            },
        }
    }

    /// The value of a name, or of some of its qubits or bits.
    pub(super) fn operand_value(&mut self, operand: &Operand<'a>) -> Located<'a, Value<'a>> {
        let name = operand.name;
        match self.value_of(name)? {
            value if operand.is_whole() => Ok(value),
            Value::Qubits(qubits) => self.index(qubits, operand).map(Value::Qubits),
            Value::Bits(bits) => self.index(bits, operand).map(Value::Bits),
            value => {
                let width = match value {
                    Value::Typed(_, of) => of.width,
                    _ => value.width(),
                };
                let value = value.cut_to(None, name)?;
                let places = self.places(width, operand)?;
                let integer = |number: usize| Value::Number(Number::Integer(number as i128));
                let mut picked = integer(0);
                for (to, from) in places.iter().enumerate() {
                    let moved = [
                        (Operator::ShiftRight, from as usize),
                        (Operator::BitAnd, 1),
                        (Operator::ShiftLeft, to),
                    ]
                    .into_iter()
                    .filter(|&(_, by)| by > 0)
                    .try_fold(value.clone(), |bit, (operator, by)| {
                        bit.combine(operator, integer(by), name)?.cut_to(None, name)
                    })?;
                    picked =
                        if to == 0 { moved } else { picked.combine(Operator::Add, moved, name)? };
                }
                Type { scalar: Scalar::Bit, width: Some(places.len() as u32) }.cast(picked, name)
            }
        }
    }

    /// The places in an integer of `width` bits that `operand` picks.
    pub(super) fn places(
        &mut self,
        width: Option<u32>,
        operand: &Operand<'a>,
    ) -> Located<'a, Wires> {
        const WIDEST: u32 = 126;
        let places = self
            .index(Wires::Span { start: 0, size: width.unwrap_or(WIDEST).min(WIDEST) }, operand)?;
        if places.len() > WIDEST as usize {
            refuse!(operand.name, "this picks more bits than an integer has");
        }
        Ok(places)
    }

    fn function(
        &mut self,
        name: &'a str,
        mut arguments: Vec<Value<'a>>,
        at: &'a str,
    ) -> Located<'a, Value<'a>> {
        if let Some(subroutine) = self.subroutines.get(name).cloned() {
            return match self.call(&subroutine, arguments, name)? {
                Some(value) => Ok(value),
                None => refuse!(name, "`{name}` returns no value"),
            };
        }
        match (name, arguments.pop(), arguments.pop(), arguments.is_empty()) {
            ("mod", Some(b), Some(a), true) => a.combine(Operator::Remainder, b, at),
            ("pow", Some(b), Some(a), true) => a.combine(Operator::Power, b, at),
            ("rotl" | "rotr", Some(by), Some(bits), true) => {
                let by = by.whole_at(at)?;
                rotated(bits, if name == "rotl" { by } else { by.saturating_neg() }, at)
            }
            ("popcount", Some(Value::Bits(bits)), None, _) => {
                bits.iter().try_fold(Value::Number(Number::Integer(0)), |sum, bit| {
                    sum.combine(Operator::Add, Value::Bits(Wires::One(bit)), at)
                })
            }
            ("popcount", Some(value), None, _) => {
                Ok(Value::Number(Number::Integer(value.whole_at(at)?.count_ones().into())))
            }
            (_, Some(Value::Open(argument)), None, _) => Value::open(of_open(name, argument)?, at),
            (_, Some(value), None, _) if Number::from(1.0).function(name).is_some() => {
                let number = value.number_at(at)?;
                finite(number.function(name), &[number], at)
            }
            _ => Err(Fault::unsupported(
                name,
                &format!("the function `{name}` with these arguments"),
            )),
        }
    }

    /// A gate's parameter: a number, or an expression of the circuit's parameters.
    #[inline]
    pub(super) fn argument(&mut self, expression: &Expression<'a>) -> Located<'a, Value<'a>> {
        // Here it is far likelier a power as version 2 writes it.
        if expression.terms.iter().any(|term| matches!(term, Term::Binary(Operator::BitXor))) {
            return Err(Fault::unsupported(expression.at, "`^`, exclusive or, in an angle")
                .with_help("in OpenQASM 3 a power is written `**`"));
        }
        match self.evaluate_known(expression)? {
            open @ Value::Open(_) => Ok(open),
            value => value.number_at(expression.at).map(Value::Number),
        }
    }

    pub(super) fn number(&mut self, expression: &Expression<'a>) -> Located<'a, Number> {
        self.argument(expression)?.number_at(expression.at)
    }

    pub(super) fn whole(&mut self, expression: &Expression<'a>) -> Located<'a, i128> {
        self.evaluate_known(expression)?.whole_at(expression.at)
    }
}

/// `value` with each bit `by` places higher, the highest coming round to the lowest.
fn rotated<'a>(value: Value<'a>, by: i128, at: &'a str) -> Located<'a, Value<'a>> {
    let Some(width @ 1..) = value.width() else {
        refuse!(at, "only a `bit` or `uint` of a stated width can be rotated")
    };
    let by = by.rem_euclid(width.into());
    let shifted =
        |operator, by| value.clone().combine(operator, Value::Number(Number::Integer(by)), at);
    let low = shifted(Operator::ShiftRight, i128::from(width) - by)?;
    shifted(Operator::ShiftLeft, by)?.combine(Operator::BitOr, low, at)
}

fn of_open(name: &str, argument: ir::Expression) -> Located<'_, ir::Expression> {
    let function = match name {
        "sqrt" => {
            let half = Angle::from_radians(0.5).into();
            return Ok(ir::Expression::apply(Function::Power, vec![argument, half]));
        }
        "asin" => Some(Function::Arcsin),
        "acos" => Some(Function::Arccos),
        "atan" => Some(Function::Arctan),
        "ln" => Some(Function::Log),
        _ => name.parse().ok().filter(|function: &Function| function.arity() == 1),
    };
    match function {
        Some(function) => Ok(ir::Expression::apply(function, vec![argument])),
        None => Err(Fault::unsupported(name, &format!("the function `{name}` of an input"))),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn type_of(&mut self, named: &TypeName<'a>) -> Located<'a, Type> {
        let Ok(scalar) = named.name.parse() else {
            return Err(Fault::unsupported(named.name, &format!("the type `{}`", named.name)));
        };
        let width = match &named.width {
            None => matches!(scalar, Scalar::Bit | Scalar::Bool).then_some(1),
            Some(width) => match u32::try_from(self.whole(width)?) {
                Ok(width @ 1..) => Some(width),
                _ => refuse!(width.at, "a type's width must be at least 1, and below 2^32"),
            },
        };
        Ok(Type { scalar, width })
    }
}
