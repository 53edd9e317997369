//! Casts to the classical types, and arithmetic on angles.

use super::fault::{Fault, Located, refuse};
use super::number::Number;
use super::syntax::Operator;
use super::types::{Scalar, Type, WIDEST_ANGLE, WIDEST_INTEGER};
use super::value::{Measured, Value};
use crate::ir::{Formula, Operator as Run};

impl Type {
    pub(super) fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Bool | Scalar::Bit | Scalar::Int | Scalar::Uint)
    }

    /// `value` as this type holds it: integers and angles wrap around, and angles are rounded.
    pub(super) fn cast<'a>(self, value: Value<'a>, at: &'a str) -> Located<'a, Value<'a>> {
        match (self.scalar, value) {
            (Scalar::Duration, value @ Value::Time(_))
            | (Scalar::Float | Scalar::Angle, value @ Value::Open(_)) => Ok(value),
            (Scalar::Duration, _) => refuse!(at, "a duration needs a unit, as in `100ns`"),
            (_, Value::Open(_)) => Err(Fault::unsupported(at, "integers that depend on an input")),
            (_, value @ (Value::Bits(_) | Value::Measured(_))) => self.cast_measured(value, at),
            (_, Value::Typed(number, from))
                if from.scalar == Scalar::Angle && self.is_integer() =>
            {
                Ok(self.holding(Number::Integer(from.ticks(number).round() as i128)))
            }
            (Scalar::Angle, Value::Typed(ticks, Self { scalar: Scalar::Bit, .. })) => {
                Ok(self.holding(self.angle_of(ticks.float())))
            }
            (_, value) => Ok(self.holding(value.number_at(at)?)),
        }
    }

    pub(super) fn holding<'a>(self, number: Number) -> Value<'a> {
        let integer = number.whole().unwrap_or(number.float() as i128);
        let held = match (self.scalar, self.width) {
            (Scalar::Float | Scalar::Duration, _) => return Value::Number(number.real()),
            (Scalar::Bool, _) => (number.float() != 0.0).into(),
            (Scalar::Angle, Some(..=WIDEST_ANGLE)) => {
                self.angle_of(self.ticks(number).round_ties_even())
            }
            (Scalar::Angle, _) => self.angle_of(self.ticks(number)),
            (_, None | Some(WIDEST_INTEGER..)) => return Value::Number(Number::Integer(integer)),
            (Scalar::Int, Some(width)) => {
                Number::Integer(integer << (128 - width) >> (128 - width))
            }
            (_, Some(width)) => Number::Integer(integer & ((1 << width) - 1)),
        };
        Value::Typed(held, self)
    }

    fn ticks_in_a_turn(self) -> f64 {
        f64::from(self.width.unwrap_or(WIDEST_ANGLE).min(WIDEST_INTEGER)).exp2()
    }

    /// An angle in units of its last bit.
    fn ticks(self, angle: Number) -> f64 {
        angle.angle().half_turns() / 2.0 * self.ticks_in_a_turn()
    }

    fn angle_of(self, ticks: f64) -> Number {
        Number::Real { plain: 0.0, pis: (2.0 * ticks / self.ticks_in_a_turn()).rem_euclid(2.0) }
    }

    /// What `operator` makes of an angle of this type and `other`, where it differs from floats.
    pub(super) fn on_angle<'a>(
        self,
        operator: Operator,
        angle: Number,
        other: &Value<'a>,
    ) -> Option<Value<'a>> {
        use Operator::*;
        let from_ticks = |ticks: f64| Value::Typed(self.angle_of(ticks), self);
        let cut = |ticks: f64| from_ticks(if self.width.is_some() { ticks.floor() } else { ticks });
        let (ticks, right) = (self.ticks(angle), other.number()?);
        let is_angle = matches!(other, Value::Typed(_, Self { scalar: Scalar::Angle, .. }));
        Some(match (operator, right) {
            (Add | Subtract, _) if is_angle => self.holding(angle.combine(operator, right)?),
            (Quotient, _) if is_angle && right.float() != 0.0 => {
                Value::Number(Number::Integer((ticks / self.ticks(right)) as i128))
            }
            (Multiply, Number::Integer(factor)) => from_ticks(ticks * factor as f64),
            (Quotient, Number::Integer(divisor @ 1..)) => cut(ticks / divisor as f64),
            (ShiftLeft, Number::Integer(by @ 0..128)) => from_ticks(ticks * (by as f64).exp2()),
            (ShiftRight, Number::Integer(by @ 0..128)) => cut(ticks / (by as f64).exp2()),
            _ => return None,
        })
    }

    fn cast_measured<'a>(self, value: Value<'a>, at: &'a str) -> Located<'a, Value<'a>> {
        if !self.is_integer() {
            let what = format!("a `{}` that depends on measured bits", self.scalar);
            return Err(Fault::unsupported(at, &what));
        }
        match (self.scalar, self.width, value) {
            (Scalar::Bool, _, value) => Ok(value.condition(at)?.into()),
            (Scalar::Bit | Scalar::Uint, Some(width), Value::Bits(bits))
                if width as usize == bits.len() =>
            {
                Ok(Value::Bits(bits))
            }
            // A register too wide to be a number can still be compared with one.
            (_, None | Some(WIDEST_INTEGER..), Value::Bits(bits)) if bits.is_too_wide() => {
                Ok(Value::Bits(bits))
            }
            (_, None | Some(WIDEST_INTEGER..), value) => {
                Ok(Measured { width: None, ..value.measured(at)? }.into())
            }
            (scalar, Some(width), value) => {
                let value = value.measured(at)?;
                let fits = |bits: u32| value.width.is_some_and(|own| own <= bits);
                if scalar != Scalar::Int || fits(width - 1) {
                    return Ok(value.cut_to(width).into());
                }
                Ok(value.cut_to(width).signed().into())
            }
        }
    }
}

impl Measured {
    /// Its lowest `width` bits.
    pub(super) fn cut_to(self, width: u32) -> Self {
        let formula = match self.formula {
            formula if self.width.is_some_and(|own| own <= width) => formula,
            Formula::Bits(bits) => {
                Formula::Bits(bits.iter().copied().take(width as usize).collect())
            }
            formula => Formula::join(Run::BitAnd, formula, Formula::Constant((1 << width) - 1)),
        };
        Self { formula, width: Some(width), size: self.size + 1 }
    }

    /// Its bits read in two's complement.
    pub(super) fn signed(self) -> Self {
        let sign = || Formula::Constant(1 << (self.width.unwrap_or(WIDEST_INTEGER) - 1));
        let flipped = Formula::join(Run::BitXor, self.formula.clone(), sign());
        let formula = Formula::join(Run::Subtract, flipped, sign());
        Self { formula, width: None, size: self.size + 2 }
    }
}
