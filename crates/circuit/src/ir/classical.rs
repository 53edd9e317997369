//! Classical computation on measured bits: conditions and assignments.

use std::sync::Arc;

/// A classical bit. Bits belong to the whole program, numbered through its registers in order.
pub type Bit = u32;

/// The most bits that are read or written as one number.
pub const WIDEST_NUMBER: usize = 64;

/// An integer worked out from bits while the circuit runs. Comparisons give 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    Constant(i128),
    /// An unsigned number of up to [`WIDEST_NUMBER`] bits, lowest first.
    Bits(Arc<[Bit]>),
    /// 1 if every listed bit has its listed value.
    AllOf(Arc<[(Bit, bool)]>),
    /// 1 if the operand is 0.
    Not(Arc<Self>),
    Binary(Operator, Arc<[Self; 2]>),
}

/// Displays as OpenQASM 3 writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Operator {
    #[strum(to_string = "&&")]
    And,
    #[strum(to_string = "||")]
    Or,
    #[strum(to_string = "&")]
    BitAnd,
    #[strum(to_string = "|")]
    BitOr,
    #[strum(to_string = "^")]
    BitXor,
    #[strum(to_string = "==")]
    Equal,
    #[strum(to_string = "!=")]
    NotEqual,
    #[strum(to_string = "<")]
    Less,
    #[strum(to_string = "<=")]
    LessOrEqual,
    #[strum(to_string = ">")]
    Greater,
    #[strum(to_string = ">=")]
    GreaterOrEqual,
    #[strum(to_string = "<<")]
    ShiftLeft,
    #[strum(to_string = ">>")]
    ShiftRight,
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Subtract,
    #[strum(to_string = "*")]
    Multiply,
    #[strum(to_string = "/")]
    Divide,
    #[strum(to_string = "%")]
    Remainder,
}

impl Operator {
    pub fn compares(self) -> bool {
        self.opposite().is_some()
    }

    /// The comparison that holds where this one does not.
    pub fn opposite(self) -> Option<Self> {
        use Operator::*;
        let pairs = [[Equal, NotEqual], [Less, GreaterOrEqual], [Greater, LessOrEqual]];
        let pair = pairs.into_iter().find(|pair| pair.contains(&self))?;
        Some(pair[usize::from(pair[0] == self)])
    }

    /// Dividing by 0 gives 0, as does shifting by a negative or too large amount.
    pub fn at(self, a: i128, b: i128) -> i128 {
        let shift = u32::try_from(b).unwrap_or(u32::MAX);
        match self {
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::ShiftLeft => a.checked_shl(shift).unwrap_or(0),
            Self::ShiftRight => a.checked_shr(shift).unwrap_or(0),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::Remainder => a.checked_rem(b).unwrap_or(0),
        }
    }
}

impl Formula {
    pub fn all_of(tests: impl Into<Arc<[(Bit, bool)]>>) -> Self {
        Self::AllOf(tests.into())
    }

    /// 1 if it is 0, in the simplest form.
    pub fn negation(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant((value == 0).into()),
            Self::Bits(bits) => Self::AllOf(bits.iter().map(|&bit| (bit, false)).collect()),
            Self::AllOf(tests) if tests.len() == 1 => Self::all_of([(tests[0].0, !tests[0].1)]),
            Self::Not(operand) if operand.is_boolean() => Arc::unwrap_or_clone(operand).truth(),
            other => Self::Not(other.into()),
        }
    }

    /// 1 unless it is 0.
    pub fn truth(self) -> Self {
        match self {
            Self::Constant(_) | Self::Bits(_) => self.negation().negation(),
            other if other.is_boolean() => other,
            other => Self::Binary(Operator::NotEqual, [other, Self::Constant(0)].into()),
        }
    }

    /// Whether its value can only be 0 or 1.
    pub(crate) fn is_boolean(&self) -> bool {
        use Operator::*;
        match self {
            Self::Constant(value) => matches!(value, 0 | 1),
            Self::Bits(bits) => bits.len() == 1,
            Self::AllOf(_) | Self::Not(_) => true,
            Self::Binary(BitAnd | BitOr | BitXor, sides) => sides.iter().all(Self::is_boolean),
            Self::Binary(operator, _) => matches!(operator, And | Or) || operator.compares(),
        }
    }

    /// `left` and `right` joined, as a list of tests wherever one says the same.
    pub fn join(operator: Operator, left: Self, right: Self) -> Self {
        use Operator::*;
        let boolean = left.is_boolean() && right.is_boolean();
        match (operator, left, right) {
            (_, Self::Constant(a), Self::Constant(b)) => Self::Constant(operator.at(a, b)),
            (Equal | NotEqual, constant @ Self::Constant(_), other) => {
                Self::join(operator, other, constant)
            }
            (Equal | NotEqual, left, Self::Constant(value))
                if boolean || matches!(left, Self::Bits(_)) =>
            {
                let equal = match left {
                    Self::Bits(bits) if value >> bits.len() != 0 => Self::Constant(0),
                    Self::Bits(bits) => Self::AllOf(
                        (0..)
                            .zip(bits.iter())
                            .map(|(at, &bit)| (bit, value >> at & 1 == 1))
                            .collect(),
                    ),
                    _ if value == 1 => left,
                    _ => left.negation(),
                };
                if operator == Equal { equal } else { equal.negation() }
            }
            (BitAnd, left, right) if boolean => Self::join(And, left, right),
            (BitOr, left, right) if boolean => Self::join(Or, left, right),
            (And | Or, left, right) => {
                let sides = [left.truth(), right.truth()];
                let flip = |side: Self| if operator == Or { side.negation() } else { side };
                match Self::conjunction(sides.clone().map(flip)) {
                    Some(both) => flip(both),
                    None => Self::Binary(operator, sides.into()),
                }
            }
            (_, left, right) => Self::Binary(operator, [left, right].into()),
        }
    }

    /// That both truths hold, if it takes no operator to say so.
    fn conjunction(sides: [Self; 2]) -> Option<Self> {
        match sides {
            [Self::Constant(0), _] | [_, Self::Constant(0)] => Some(Self::Constant(0)),
            [Self::Constant(_), other] | [other, Self::Constant(_)] => Some(other),
            [Self::AllOf(left), Self::AllOf(right)] => {
                let mut tests = [left, right].concat();
                tests.sort_unstable();
                tests.dedup();
                let possible = tests.is_sorted_by(|a, b| a.0 < b.0);
                Some(if possible { Self::all_of(tests) } else { Self::Constant(0) })
            }
            _ => None,
        }
    }

    /// The bits and their values, if it asks no more than that all have them.
    pub fn tests(&self) -> Option<&[(Bit, bool)]> {
        if let Self::AllOf(tests) = self { Some(tests) } else { None }
    }

    /// The bits that it reads, in order, each once.
    pub fn bits(&self) -> Vec<Bit> {
        let mut bits = Vec::new();
        self.collect_bits(&mut bits);
        bits.sort_unstable();
        bits.dedup();
        bits
    }

    fn collect_bits(&self, found: &mut Vec<Bit>) {
        match self {
            Self::Constant(_) => {}
            Self::Bits(bits) => found.extend(bits.iter()),
            Self::AllOf(tests) => found.extend(tests.iter().map(|test| test.0)),
            Self::Not(operand) => operand.collect_bits(found),
            Self::Binary(_, operands) => operands.iter().for_each(|side| side.collect_bits(found)),
        }
    }

    pub fn value(&self, is_set: &dyn Fn(Bit) -> bool) -> i128 {
        match self {
            Self::Constant(value) => *value,
            Self::Bits(bits) => bits.iter().rev().fold(0, |n, &b| n << 1 | i128::from(is_set(b))),
            Self::AllOf(tests) => tests.iter().all(|&(bit, set)| is_set(bit) == set).into(),
            Self::Not(operand) => (!operand.holds(is_set)).into(),
            Self::Binary(operator, operands) => {
                operator.at(operands[0].value(is_set), operands[1].value(is_set))
            }
        }
    }

    /// Whether its value is not 0.
    pub fn holds(&self, is_set: &dyn Fn(Bit) -> bool) -> bool {
        self.value(is_set) != 0
    }
}

/// Stores a value in `bits`, lowest first, in two's complement, without what does not fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub bits: Vec<Bit>,
    pub value: Formula,
}

impl Assignment {
    /// The new value of each bit that it writes.
    pub fn results(&self, is_set: &dyn Fn(Bit) -> bool) -> Vec<(Bit, bool)> {
        let value = self.value.value(is_set);
        let result = |(place, &bit): (usize, _)| (bit, value >> place.min(127) & 1 == 1);
        self.bits.iter().enumerate().map(result).collect()
    }
}
