//! Constant arithmetic that keeps multiples of π exact.

use std::f64::consts::PI;

use super::syntax::Operator;
use crate::ir::Angle;

const HUGE_ANGLE: f64 = 1024.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Integer(i128),
    /// `plain` + `pis`·π.
    Real {
        plain: f64,
        pis: f64,
    },
}

use Number::{Integer, Real};

impl From<f64> for Number {
    fn from(plain: f64) -> Self {
        Real { plain, pis: 0.0 }
    }
}

impl From<bool> for Number {
    fn from(truth: bool) -> Self {
        Integer(truth.into())
    }
}

impl From<Angle> for Number {
    fn from(angle: Angle) -> Self {
        Real { plain: 0.0, pis: angle.half_turns() }
    }
}

impl Number {
    pub(super) fn constant(name: &str) -> Option<Self> {
        Some(match name {
            "pi" | "π" => Real { plain: 0.0, pis: 1.0 },
            "tau" | "τ" => Real { plain: 0.0, pis: 2.0 },
            "euler" | "ℇ" => std::f64::consts::E.into(),
            "true" | "false" => (name == "true").into(),
            _ => return None,
        })
    }

    pub(super) fn parts(self) -> (f64, f64) {
        match self {
            Integer(value) => (value as f64, 0.0),
            Real { plain, pis } => (plain, pis),
        }
    }

    /// The same number, no longer subject to integer division.
    pub(super) fn real(self) -> Self {
        let (plain, pis) = self.parts();
        Real { plain, pis }
    }

    pub(super) fn float(self) -> f64 {
        let (plain, pis) = self.parts();
        plain + pis * PI
    }

    pub(super) fn angle(self) -> Angle {
        let (mut plain, mut pis) = self.parts();
        // Sums of huge angles would round away the small ones. Every gate repeats after 4π, and the
        // sine and cosine reduce exactly.
        if plain.abs() > HUGE_ANGLE {
            plain = 2.0 * (plain / 2.0).sin().atan2((plain / 2.0).cos());
        }
        if pis.abs() > HUGE_ANGLE {
            pis %= 4.0;
        }
        Real { plain, pis }.unreduced()
    }

    /// The number in radians, however large.
    pub(super) fn unreduced(self) -> Angle {
        let (plain, pis) = self.parts();
        Angle::from_half_turns(pis) + Angle::from_radians(plain)
    }

    pub(super) fn whole(self) -> Option<i128> {
        match self {
            Integer(value) => Some(value),
            _ => {
                Some(self.float()).filter(|x| x.fract() == 0.0 && x.abs() < 1e38).map(|x| x as i128)
            }
        }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Integer(value) => Integer(value.saturating_neg()),
            Real { plain, pis } => Real { plain: 0.0 - plain, pis: 0.0 - pis },
        }
    }

    /// `None` for a name that is no function.
    pub(super) fn function(self, name: &str) -> Option<Self> {
        let function: fn(f64) -> f64 = match name {
            "abs" => return Some(if self.float() < 0.0 { self.negated() } else { self }),
            "sin" => f64::sin,
            "cos" => f64::cos,
            "tan" => f64::tan,
            "asin" | "arcsin" => f64::asin,
            "acos" | "arccos" => f64::acos,
            "atan" | "arctan" => f64::atan,
            "exp" => f64::exp,
            "ln" | "log" => f64::ln,
            "sqrt" => f64::sqrt,
            "floor" => f64::floor,
            "ceiling" => f64::ceil,
            _ => return None,
        };
        Some(function(self.float()).into())
    }

    /// `None` where there is no result, as on dividing an integer by 0.
    pub(super) fn combine(self, operator: Operator, other: Self) -> Option<Self> {
        use Operator::*;
        if let (Integer(a), Integer(b)) = (self, other) {
            let places = u32::try_from(b).ok();
            let exact = match operator {
                Add => a.checked_add(b),
                Subtract => a.checked_sub(b),
                Multiply => a.checked_mul(b),
                Power => places.and_then(|places| a.checked_pow(places)),
                Equal | NotEqual => return Some(((a == b) == (operator == Equal)).into()),
                Quotient => return a.checked_div(b).map(Integer),
                Remainder => return a.checked_rem(b).map(Integer),
                BitAnd => return Some(Integer(a & b)),
                BitXor => return Some(Integer(a ^ b)),
                BitOr => return Some(Integer(a | b)),
                ShiftLeft => return a.checked_mul(2i128.checked_pow(places?)?).map(Integer),
                ShiftRight => return Some(Integer(a >> places?.min(127))),
                _ => None,
            };
            if exact.is_some() {
                return exact.map(Integer);
            }
        }
        let ((a, a_pis), (b, b_pis)) = (self.parts(), other.parts());
        let (x, y) = (self.float(), other.float());
        Some(match operator {
            Add => Real { plain: a + b, pis: a_pis + b_pis },
            Subtract => Real { plain: a - b, pis: a_pis - b_pis },
            Multiply if a_pis == 0.0 => Real { plain: a * b, pis: a * b_pis },
            Multiply => Real { plain: a * y, pis: a_pis * y },
            Divide | Quotient if b_pis == 0.0 => Real { plain: a / b, pis: a_pis / b },
            Divide | Quotient => (x / y).into(),
            Remainder => (x % y).into(),
            Power => x.powf(y).into(),
            Equal => (x == y).into(),
            NotEqual => (x != y).into(),
            Less => (x < y).into(),
            LessOrEqual => (x <= y).into(),
            Greater => (x > y).into(),
            GreaterOrEqual => (x >= y).into(),
            And => (x != 0.0 && y != 0.0).into(),
            Or => (x != 0.0 || y != 0.0).into(),
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight => return None,
        })
    }
}
