//! What expressions come to, and the operators on that.

use super::fault::{Fault, Located, refuse};
use super::number::Number;
use super::syntax::Operator;
use super::types::{Scalar, Type};
use super::wires::Wires;
use crate::ir::{Duration, Expression, Formula, Function, Operator as Run, TimeUnit};

/// The most digits in a number that a register is compared with.
pub(super) const MOST_DIGITS: usize = 2000;
/// The most terms in a value that is not known as the file is read. Walks over it recurse.
const MOST_TERMS: usize = 1024;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Number(Number),
    /// A number whose type makes it wrap around.
    Typed(Number, Type),
    Digits(&'a str),
    Time(Duration),
    /// A real number that depends on the circuit's parameters.
    Open(Expression),
    Qubits(Wires),
    Bits(Wires),
    Measured(Measured),
}

/// An integer that depends on measured bits.
#[derive(Clone)]
pub(super) struct Measured {
    pub(super) formula: Formula,
    /// The bits that it fits in, if it is unsigned and its type says so.
    pub(super) width: Option<u32>,
    /// How many operators it took.
    pub(super) size: usize,
}

impl From<Measured> for Value<'_> {
    fn from(measured: Measured) -> Self {
        match measured.formula {
            Formula::Constant(value) => Self::Number(Number::Integer(value)),
            _ => Self::Measured(measured),
        }
    }
}

impl Measured {
    fn boolean(formula: Formula, size: usize) -> Self {
        Self { formula, width: Some(1), size }
    }

    pub(super) fn negation(self) -> Self {
        Self::boolean(self.formula.negation(), self.size + 1)
    }
}

fn too_long(at: &str) -> Fault<'_> {
    Fault::limit(at, format!("this has more than {MOST_TERMS} terms, the limit"))
}

/// That `bits` hold the number whose binary digits, lowest first, are `digits`.
fn equal(bits: &Wires, digits: &[bool]) -> Measured {
    let fits = !digits.iter().skip(bits.len()).any(|&set| set);
    let digits = digits.iter().copied().chain(std::iter::repeat(false));
    let formula = match fits && bits.len() > 0 {
        true => Formula::AllOf(bits.iter().zip(digits).collect()),
        false => Formula::Constant(fits.into()),
    };
    Measured::boolean(formula, 1)
}

impl<'a> Value<'a> {
    pub(super) fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) | Self::Typed(number, _) => Some(*number),
            Self::Digits(digits) => digits.replace('_', "").parse::<f64>().ok().map(Number::from),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn number_at(&self, at: &'a str) -> Located<'a, Number> {
        match (self, self.number()) {
            (_, Some(number)) if !number.float().is_infinite() => Ok(number),
            (_, Some(_)) => refuse!(at, "this has no finite value"),
            (Self::Open(_), _) => refuse!(at, "this depends on an input, which only an angle can"),
            (Self::Time(_), _) => refuse!(at, "this is a duration, not a number"),
            (Self::Qubits(_), _) => refuse!(at, "`{at}` holds qubits, not a number"),
            _ => Err(Fault::unsupported(
                at,
                "numbers that depend on a bit register or a measurement",
            )
            .with_help("test the bits with `if` instead")),
        }
    }

    pub(super) fn whole_at(&self, at: &'a str) -> Located<'a, i128> {
        match self.number_at(at)?.whole() {
            Some(whole) => Ok(whole),
            None => refuse!(at, "this must be a whole number below 2^126"),
        }
    }

    pub(super) fn expression(&self, at: &'a str) -> Located<'a, Expression> {
        match self {
            Self::Open(expression) => Ok(expression.clone()),
            // Not `Number::angle`, which drops whole turns.
            _ => Ok(self.number_at(at)?.unreduced().into()),
        }
    }

    pub(super) fn is_measured(&self) -> bool {
        matches!(self, Self::Bits(_) | Self::Measured(_))
    }

    /// The bits that its type gives it, if it is unsigned.
    pub(super) fn width(&self) -> Option<u32> {
        match self {
            Self::Typed(_, Type { scalar: Scalar::Int | Scalar::Angle, .. }) => None,
            Self::Typed(_, Type { width, .. }) | Self::Measured(Measured { width, .. }) => *width,
            Self::Bits(bits) => Some(bits.len() as u32),
            _ => None,
        }
    }

    pub(super) fn measured(self, at: &'a str) -> Located<'a, Measured> {
        let width = self.width();
        let formula = match self {
            Self::Measured(measured) => return Ok(measured),
            Self::Bits(bits) if bits.is_too_wide() => {
                return Err(Fault::unsupported(
                    at,
                    "arithmetic on a register of more than 64 bits",
                ));
            }
            Self::Bits(bits) if bits.len() == 0 => Formula::Constant(0),
            Self::Bits(bits) => Formula::Bits(bits.iter().collect()),
            _ => Formula::Constant(self.whole_at(at)?),
        };
        Ok(Measured { formula, width, size: 1 })
    }

    /// That it is not 0.
    pub(super) fn condition(self, at: &'a str) -> Located<'a, Measured> {
        Ok(match self {
            Self::Bits(bits) => equal(&bits, &[]).negation(),
            Self::Measured(Measured { formula, size, .. }) => {
                Measured::boolean(formula.truth(), size)
            }
            _ => {
                let truth = self.number_at(at)?.float() != 0.0;
                Measured::boolean(Formula::Constant(truth.into()), 1)
            }
        })
    }

    /// The binary digits of a whole number that is not negative, lowest first.
    fn binary(&self) -> Option<Vec<bool>> {
        match self {
            Self::Number(number) | Self::Typed(number, _) => {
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

    pub(super) fn negated(self, at: &'a str) -> Located<'a, Self> {
        match self {
            Self::Typed(angle, of) if of.scalar == Scalar::Angle => Ok(of.holding(angle.negated())),
            Self::Number(number) => Ok(Self::Number(number.negated())),
            _ => self.combine(Operator::Multiply, Self::Number(Number::Integer(-1)), at),
        }
    }

    /// Every bit flipped, within its width if it has one.
    pub(super) fn complement(self, at: &'a str) -> Located<'a, Self> {
        match self.width() {
            Some(1) => Ok(self.condition(at)?.negation().into()),
            width => {
                let ones = width.filter(|&width| width < 127).map_or(-1, |width| (1 << width) - 1);
                let ones = Self::Typed(Number::Integer(ones), Type { scalar: Scalar::Uint, width });
                self.combine(Operator::BitXor, ones, at)
            }
        }
    }

    /// Its lowest `width` bits.
    pub(super) fn cut_to(self, width: Option<u32>, at: &'a str) -> Located<'a, Self> {
        Type { scalar: Scalar::Uint, width }.cast(self, at)
    }

    #[inline]
    pub(super) fn combine(self, operator: Operator, other: Self, at: &'a str) -> Located<'a, Self> {
        match (&self, &other) {
            (&Self::Number(a), &Self::Number(b)) => finite(a.combine(operator, b), &[a, b], at),
            (Self::Open(_), _) | (_, Self::Open(_)) => self.combine_open(operator, &other, at),
            (Self::Time(_), _) | (_, Self::Time(_)) => self.combine_times(operator, &other, at),
            _ if self.is_measured() || other.is_measured() => {
                self.combine_measured(operator, other, at)
            }
            _ => self.combine_typed(operator, &other, at),
        }
    }

    fn combine_typed(&self, operator: Operator, other: &Self, at: &'a str) -> Located<'a, Self> {
        let on_angle = |angle: &Self, other| match angle {
            Self::Typed(angle, of) if of.scalar == Scalar::Angle => {
                of.on_angle(operator, *angle, other)
            }
            _ => None,
        };
        let commuted = || on_angle(other, self).filter(|_| operator == Operator::Multiply);
        if let Some(value) = on_angle(self, other).or_else(commuted) {
            return Ok(value);
        }
        let (a, b) = (self.number_at(at)?, other.number_at(at)?);
        let result = finite(a.combine(operator, b), &[a, b], at)?;
        match width_after(operator, self.width(), other.width()) {
            None => Ok(result),
            width => result.cut_to(width, at),
        }
    }

    fn combine_open(&self, operator: Operator, other: &Self, at: &'a str) -> Located<'a, Self> {
        let (a, b) = (self.expression(at)?, other.expression(at)?);
        let result = match (operator, self.number(), other.number()) {
            (Operator::Add, ..) => a + b,
            (Operator::Subtract, ..) => a - b,
            (Operator::Multiply, Some(factor), _) => b * factor.float(),
            (Operator::Multiply, _, Some(factor)) => a * factor.float(),
            (Operator::Multiply, ..) => Expression::apply(Function::Product, vec![a, b]),
            (Operator::Divide | Operator::Quotient, _, Some(divisor)) => {
                a * divisor.float().recip()
            }
            (Operator::Divide | Operator::Quotient, ..) => {
                Expression::apply(Function::Quotient, vec![a, b])
            }
            (Operator::Power, ..) => Expression::apply(Function::Power, vec![a, b]),
            _ => return Err(Fault::unsupported(at, "this operation on an input")),
        };
        if [self, other].iter().any(|side| side.number().is_some_and(|n| n.float().is_nan())) {
            return Ok(Self::Number(f64::NAN.into()));
        }
        Self::open(result, at)
    }

    pub(super) fn open(expression: Expression, at: &'a str) -> Located<'a, Self> {
        if expression.size() > MOST_TERMS {
            return Err(too_long(at));
        }
        if !expression.is_sound(usize::MAX) {
            refuse!(at, "this has no finite value");
        }
        Ok(match expression.as_constant() {
            Some(angle) => Self::Number(angle.into()),
            None => Self::Open(expression),
        })
    }

    fn combine_times(&self, operator: Operator, other: &Self, at: &'a str) -> Located<'a, Self> {
        use Operator::*;
        let (a, b, unit) = match (self, other, operator) {
            (Self::Time(a), Self::Time(b), _) if a.unit == b.unit => (a.amount, b.amount, a.unit),
            (Self::Time(a), Self::Time(b), _) => match (a.seconds(), b.seconds()) {
                (Some(a), Some(b)) => (a * 1e9, b * 1e9, TimeUnit::Ns),
                _ => return Err(Fault::unsupported(at, "durations that mix `dt` with seconds")),
            },
            (Self::Time(time), factor, Multiply | Quotient)
            | (factor, Self::Time(time), Multiply) => {
                (time.amount, factor.number_at(at)?.float(), time.unit)
            }
            _ => refuse!(at, "a duration can be scaled by a number, or added to another"),
        };
        let (a, b) = (Number::from(a), Number::from(b));
        let result = finite(a.combine(operator, b), &[a, b], at)?;
        let both = matches!((self, other), (Self::Time(_), Self::Time(_)));
        Ok(match operator {
            Add | Subtract => Self::Time(Duration { amount: result.number_at(at)?.float(), unit }),
            _ if both => result,
            _ => Self::Time(Duration { amount: result.number_at(at)?.float(), unit }),
        })
    }

    fn combine_measured(self, operator: Operator, other: Self, at: &'a str) -> Located<'a, Self> {
        use Operator::*;
        if let (Equal | NotEqual, Self::Bits(bits), number)
        | (Equal | NotEqual, number, Self::Bits(bits)) = (operator, &self, &other)
            && let Some(digits) = number.binary()
        {
            let equal = equal(bits, &digits);
            return Ok(if operator == Equal { equal } else { equal.negation() }.into());
        }
        let Some(run) = operator.at_run_time() else {
            return Err(Fault::unsupported(at, "powers of measured bits"));
        };
        let side = |value: Self| match operator {
            And | Or => value.condition(at),
            _ if value.number().is_some_and(|number| number.whole().is_none()) => {
                Err(Fault::unsupported(at, "angles and other real numbers that depend on bits")
                    .with_help("test the bits instead, as in `if (c) rx(pi) q;`"))
            }
            _ => value.measured(at),
        };
        let (mut left, mut right) = (side(self)?, side(other)?);
        // A bare number takes the width of the other side, if it fits.
        let sides = [(&mut left.width, &left.formula), (&mut right.width, &right.formula)];
        for (width, formula) in sides {
            if let (None, &Formula::Constant(value @ 0..), BitOr | BitXor) =
                (*width, formula, operator)
            {
                *width = Some(128 - value.leading_zeros()).filter(|&width| width < 126);
            }
        }
        let size = left.size + right.size;
        if size > MOST_TERMS {
            return Err(too_long(at));
        }
        let formula = Formula::join(run, left.formula, right.formula);
        let width = width_after(operator, left.width, right.width);
        Ok(match width {
            Some(width) if operator == ShiftLeft => {
                Measured { formula, width: None, size }.cut_to(width)
            }
            _ if formula.is_boolean() => Measured { formula, width: width.or(Some(1)), size },
            _ => Measured { formula, width, size },
        }
        .into())
    }
}

/// Bitwise operators keep their operands' width. Arithmetic widens, as it does in C.
fn width_after(operator: Operator, left: Option<u32>, right: Option<u32>) -> Option<u32> {
    match operator {
        Operator::ShiftLeft | Operator::ShiftRight => left,
        Operator::BitAnd => left.max(right),
        Operator::BitOr | Operator::BitXor => left.zip(right).map(|(a, b)| a.max(b)),
        _ => None,
    }
}

impl Operator {
    fn at_run_time(self) -> Option<Run> {
        Some(match self {
            Self::Or => Run::Or,
            Self::And => Run::And,
            Self::BitOr => Run::BitOr,
            Self::BitXor => Run::BitXor,
            Self::BitAnd => Run::BitAnd,
            Self::Equal => Run::Equal,
            Self::NotEqual => Run::NotEqual,
            Self::Less => Run::Less,
            Self::LessOrEqual => Run::LessOrEqual,
            Self::Greater => Run::Greater,
            Self::GreaterOrEqual => Run::GreaterOrEqual,
            Self::ShiftLeft => Run::ShiftLeft,
            Self::ShiftRight => Run::ShiftRight,
            Self::Add => Run::Add,
            Self::Subtract => Run::Subtract,
            Self::Multiply => Run::Multiply,
            Self::Divide | Self::Quotient => Run::Divide,
            Self::Remainder => Run::Remainder,
            Self::Power => return None,
        })
    }
}

/// A definition is first checked with NaN for its parameters, so NaN may pass through.
#[inline]
pub(super) fn finite<'a>(
    result: Option<Number>,
    inputs: &[Number],
    at: &'a str,
) -> Located<'a, Value<'a>> {
    match result {
        Some(number) if number.float().is_finite() => Ok(Value::Number(number)),
        _ if inputs.iter().any(|input| input.float().is_nan()) => {
            Ok(Value::Number(f64::NAN.into()))
        }
        _ => refuse!(at, "this has no finite value"),
    }
}
