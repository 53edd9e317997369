//! Expressions: constants, and tests of measured bits.

use super::Reader;
use super::fault::{Fault, Outcome, refuse};
use super::number::Number;
use super::symbols::{Symbol, Wires};
use super::syntax::{Expression, Operator, Term};
use crate::circuit::ir::Bit;

/// The most digits in a number that a register is compared with.
const MOST_DIGITS: usize = 2000;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Number(Number),
    Digits(&'a str),
    Bits(Wires),
    Test(Test),
}

/// Holds if all its bits have their values, or, `negated`, if not. Without bits it is constant.
#[derive(Clone)]
pub(super) struct Test {
    pub(super) all: Vec<(Bit, bool)>,
    pub(super) negated: bool,
}

impl Test {
    fn constant(truth: bool) -> Self {
        Self { all: Vec::new(), negated: !truth }
    }

    fn not(mut self) -> Self {
        match &mut self.all[..] {
            [(_, value)] => *value = !*value,
            _ => self.negated = !self.negated,
        }
        self
    }

    fn and(mut self, other: Self) -> Option<Self> {
        match (self.all.is_empty(), other.all.is_empty()) {
            (true, _) => Some(if self.negated { self } else { other }),
            (_, true) => Some(if other.negated { other } else { self }),
            _ if self.negated || other.negated => None,
            _ => {
                self.all.extend(other.all);
                Some(self)
            }
        }
    }

    /// Whether `bits` hold the number whose binary digits, lowest first, are `digits`.
    fn equal(bits: &Wires, digits: &[bool]) -> Self {
        if digits.iter().skip(bits.len()).any(|&set| set) {
            return Self::constant(false);
        }
        let digits = digits.iter().copied().chain(std::iter::repeat(false));
        Self { all: bits.iter().zip(digits).collect(), negated: false }
    }
}

impl<'a> Value<'a> {
    pub(super) fn test(self) -> Test {
        match self {
            Self::Number(number) => Test::constant(number.float() != 0.0),
            Self::Digits(_) => Test::constant(true),
            Self::Bits(bits) => Test::equal(&bits, &[]).not(),
            Self::Test(test) => test,
        }
    }

    fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Digits(digits) => digits.replace('_', "").parse::<f64>().ok().map(Number::from),
            Self::Bits(_) | Self::Test(_) => None,
        }
    }

    /// The binary digits of a whole number that is not negative, lowest first.
    fn binary(&self) -> Option<Vec<bool>> {
        match self {
            Self::Number(number) => {
                let value = u128::try_from(number.whole()?).ok()?;
                Some((0..128).map(|place| value >> place & 1 == 1).collect())
            }
            Self::Digits(digits) if digits.len() <= MOST_DIGITS => {
                let mut binary = vec![false; 4 * digits.len()];
                for mut carry in digits.chars().filter_map(|digit| digit.to_digit(10)) {
                    for bit in &mut binary {
                        carry += 10 * u32::from(*bit);
                        (*bit, carry) = (carry % 2 == 1, carry / 2);
                    }
                }
                Some(binary)
            }
            _ => None,
        }
    }

    pub(super) fn combine(self, operator: Operator, other: Self, at: &'a str) -> Outcome<'a, Self> {
        use Operator::*;
        if let (Some(a), Some(b)) = (self.number(), other.number()) {
            return finite(a.combine(operator, b), &[a, b], at);
        }
        let one_bit = |value: &Self| match value {
            Self::Bits(bits) => bits.len() == 1,
            _ => matches!(value, Self::Test(_)),
        };
        let test = match (operator, self, other) {
            (Equal | NotEqual, Self::Bits(bits), number)
            | (Equal | NotEqual, number, Self::Bits(bits)) => {
                number.binary().map(|digits| Test::equal(&bits, &digits))
            }
            (
                Equal | NotEqual,
                Self::Test(test),
                Self::Number(Number::Integer(truth @ (0 | 1))),
            ) => Some(if truth == 1 { test } else { test.not() }),
            (BitAnd | BitOr, a, b) if !one_bit(&a) || !one_bit(&b) => None,
            (And | BitAnd, a, b) => a.test().and(b.test()),
            (Or | BitOr, a, b) => a.test().not().and(b.test().not()).map(Test::not),
            _ => None,
        };
        let test = test.ok_or_else(|| {
            Fault::unsupported(at, "this computation on measured bits").with_help(
                "a condition can compare a register with a number, and join bits by `&&` or by `||`",
            )
        })?;
        Ok(Self::Test(if operator == NotEqual { test.not() } else { test }))
    }
}

/// A definition is first checked with NaN for its parameters, so NaN may pass through.
fn finite<'a>(result: Option<Number>, inputs: &[Number], at: &'a str) -> Outcome<'a, Value<'a>> {
    match result {
        Some(number) if number.float().is_finite() => Ok(Value::Number(number)),
        _ if inputs.iter().any(|input| input.float().is_nan()) => {
            Ok(Value::Number(f64::NAN.into()))
        }
        _ => refuse!(at, "this has no finite value"),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn evaluate(&mut self, expression: &Expression<'a>) -> Outcome<'a, Value<'a>> {
        let at = expression.at;
        self.spend(expression.terms.len() / 4, at)?;
        for term in &expression.terms {
            let value = match *term {
                Term::Integer(value) => Value::Number(Number::Integer(value)),
                Term::Digits(digits) => {
                    self.spend(digits.len() * digits.len().min(MOST_DIGITS) / 64, at)?;
                    Value::Digits(digits)
                }
                Term::Real(value) => Value::Number(value.into()),
                Term::Name(name) => self.value_of(name)?,
                Term::Not => Value::Test(self.pop().test().not()),
                Term::Negate => Value::Number(number_in(&self.pop(), at)?.negated()),
                Term::Binary(operator) => {
                    let right = self.pop();
                    self.pop().combine(operator, right, at)?
                }
                Term::Function(name) => function(name, self.pop(), at)?,
                Term::SizedInteger { signed } => {
                    let width = whole_in(&self.pop(), at)?;
                    let value = whole_in(&self.pop(), at)?;
                    let beyond = value >> (width.clamp(1, 127) - i128::from(signed));
                    if beyond != 0 && !(signed && beyond == -1) {
                        refuse!(at, "{value} does not fit an integer of {width} bits");
                    }
                    Value::Number(Number::Integer(value))
                }
                Term::Index => {
                    let index = whole_in(&self.pop(), at)?;
                    match self.pop() {
                        Value::Bits(bits) => Value::Bits(Wires::One(bits.at(index, at)?)),
                        Value::Number(Number::Integer(value)) if (0..128).contains(&index) => {
                            Value::Number(Number::Integer(value >> index & 1))
                        }
                        _ => refuse!(at, "only registers and the bits of integers take an index"),
                    }
                }
            };
            self.stack.push(value);
        }
        Ok(self.pop())
    }

    fn pop(&mut self) -> Value<'a> {
        self.stack.pop().expect("the parser puts operands before their operator")
    }

    fn value_of(&mut self, name: &'a str) -> Outcome<'a, Value<'a>> {
        match self.symbols.get(name) {
            Some(Symbol::Number(number)) => Ok(Value::Number(*number)),
            Some(Symbol::Bits(bits)) => {
                let bits = bits.clone();
                self.spend(bits.len() / 8, name)?;
                Ok(Value::Bits(bits))
            }
            Some(Symbol::Qubits(_)) => refuse!(name, "`{name}` holds qubits, not a number"),
            Some(Symbol::Unset) => refuse!(name, "`{name}` is given no value"),
            None => match Number::constant(name) {
                Some(number) => Ok(Value::Number(number)),
                None => Err(self.symbols.undeclared(name)),
            },
        }
    }

    pub(super) fn number(&mut self, expression: &Expression<'a>) -> Outcome<'a, Number> {
        number_in(&self.evaluate(expression)?, expression.at)
    }

    pub(super) fn whole(&mut self, expression: &Expression<'a>) -> Outcome<'a, i128> {
        whole_in(&self.evaluate(expression)?, expression.at)
    }
}

fn function<'a>(name: &'a str, argument: Value<'a>, at: &'a str) -> Outcome<'a, Value<'a>> {
    match (name, argument.number()) {
        ("bool", None) => Ok(Value::Test(argument.test())),
        ("int" | "uint" | "bit", None) => Ok(argument),
        _ => {
            let number = number_in(&argument, at)?;
            match number.function(name) {
                None => Err(Fault::unsupported(name, &format!("the function `{name}`"))),
                result => finite(result, &[number], at),
            }
        }
    }
}

fn number_in<'a>(value: &Value<'a>, at: &'a str) -> Outcome<'a, Number> {
    match (value, value.number()) {
        (_, Some(number)) if !number.float().is_infinite() => Ok(number),
        (_, Some(_)) => refuse!(at, "this has no finite value"),
        (Value::Test(test), _) if test.all.is_empty() => Ok((!test.negated).into()),
        _ => Err(Fault::unsupported(at, "numbers that depend on measured bits")),
    }
}

fn whole_in<'a>(value: &Value<'a>, at: &'a str) -> Outcome<'a, i128> {
    match number_in(value, at)?.whole() {
        Some(whole) => Ok(whole),
        None => refuse!(at, "this must be a whole number below 2^126"),
    }
}
