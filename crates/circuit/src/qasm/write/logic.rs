//! Restates a condition as logic on single bits, for readers that cannot compare or compute with
//! registers.

use crate::ir::{Formula, Operator};

/// The most terms in the logic for one bit, and the most bits in a number.
const MOST_TERMS: usize = 400;
const WIDEST: usize = 130;

const FALSE: Formula = Formula::Constant(0);

/// Whether `condition` holds, in tests of bits joined by `&&`, `||`, `^` and `!`. `None` if that
/// is too long, or the condition divides or shifts by something else than a suitable constant.
pub(super) fn as_logic(condition: &Formula) -> Option<Formula> {
    if is_logic(condition) { Some(condition.clone()) } else { Word::of(condition)?.any() }
}

fn is_logic(formula: &Formula) -> bool {
    use Operator::*;
    match formula {
        Formula::AllOf(_) => true,
        Formula::Not(operand) => is_logic(operand),
        Formula::Binary(And | Or | BitXor, sides) => sides.iter().all(is_logic),
        _ => false,
    }
}

fn terms(formula: &Formula) -> usize {
    match formula {
        Formula::AllOf(tests) => tests.len(),
        Formula::Not(operand) => terms(operand),
        Formula::Binary(_, sides) => sides.iter().map(terms).sum(),
        _ => 1,
    }
}

/// Two truths joined by a bitwise operator, unless that is too long.
fn joined(operator: Operator, left: Formula, right: Formula) -> Option<Formula> {
    let both = match (operator, left, right) {
        (Operator::BitXor, Formula::Constant(set), other)
        | (Operator::BitXor, other, Formula::Constant(set)) => {
            if set == 0 {
                other
            } else {
                other.negation()
            }
        }
        (_, left, right) => Formula::join(operator, left, right),
    };
    (terms(&both) <= MOST_TERMS).then_some(both)
}

/// A number in two's complement, lowest bit first. The last bit is the sign, and repeats.
#[derive(Clone)]
struct Word(Vec<Formula>);

impl Word {
    fn of(formula: &Formula) -> Option<Self> {
        let truth = |truth| Self(vec![truth, FALSE]);
        let word = match formula {
            &Formula::Constant(value) => {
                let width = 129 - (value ^ (value >> 127)).leading_zeros();
                Self((0..width).map(|place| Formula::Constant(value >> place & 1)).collect())
            }
            Formula::Bits(bits) => Self(
                bits.iter().map(|&bit| Formula::all_of([(bit, true)])).chain([FALSE]).collect(),
            ),
            Formula::AllOf(_) => truth(formula.clone()),
            Formula::Not(operand) => truth(as_logic(operand)?.negation()),
            Formula::Binary(operator, sides) => {
                use Operator::*;
                let (left, right) = (Self::of(&sides[0])?, Self::of(&sides[1])?);
                let constant = match sides[1] {
                    Formula::Constant(value) => usize::try_from(value).ok(),
                    _ => None,
                };
                let shift = constant.filter(|&by| by < WIDEST);
                let divisor =
                    constant.filter(|by| by.is_power_of_two() && left.bit(WIDEST) == FALSE);
                let power = divisor.map(|by| by.ilog2() as usize);
                match operator {
                    And | Or => truth(joined(*operator, left.any()?, right.any()?)?),
                    BitAnd | BitOr | BitXor => left.bitwise(*operator, &right)?,
                    Equal => truth(left.bitwise(BitXor, &right)?.any()?.negation()),
                    NotEqual => truth(left.bitwise(BitXor, &right)?.any()?),
                    Less => truth(left.less(&right)?),
                    Greater => truth(right.less(&left)?),
                    LessOrEqual => truth(right.less(&left)?.negation()),
                    GreaterOrEqual => truth(left.less(&right)?.negation()),
                    Add | Subtract => left.sum(&right, *operator == Subtract)?,
                    Multiply => left.product(&right)?,
                    ShiftLeft => left.raised(shift?),
                    ShiftRight => left.lowered(shift?),
                    Divide => left.lowered(power?),
                    Remainder => Self((0..power?).map(|at| left.bit(at)).chain([FALSE]).collect()),
                }
            }
        };
        (word.0.len() <= WIDEST).then_some(word)
    }

    fn bit(&self, place: usize) -> Formula {
        self.0[place.min(self.0.len() - 1)].clone()
    }

    fn any(&self) -> Option<Formula> {
        self.0.iter().try_fold(FALSE, |any, bit| joined(Operator::Or, any, bit.clone()))
    }

    fn raised(&self, by: usize) -> Self {
        Self([vec![FALSE; by], self.0.clone()].concat())
    }

    fn lowered(&self, by: usize) -> Self {
        Self(self.0[by.min(self.0.len() - 1)..].to_vec())
    }

    fn bitwise(&self, operator: Operator, other: &Self) -> Option<Self> {
        let places = 0..self.0.len().max(other.0.len());
        places
            .map(|at| joined(operator, self.bit(at), other.bit(at)))
            .collect::<Option<_>>()
            .map(Self)
    }

    fn less(&self, other: &Self) -> Option<Formula> {
        self.sum(other, true)?.0.pop()
    }

    fn sum(&self, other: &Self, subtracts: bool) -> Option<Self> {
        use Operator::*;
        let (mut carry, mut bits) = (Formula::Constant(subtracts.into()), Vec::new());
        for place in 0..=self.0.len().max(other.0.len()) {
            let a = self.bit(place);
            let b = joined(BitXor, other.bit(place), Formula::Constant(subtracts.into()))?;
            let odd = joined(BitXor, a.clone(), b.clone())?;
            bits.push(joined(BitXor, odd.clone(), carry.clone())?);
            carry = joined(Or, joined(And, a, b)?, joined(And, odd, carry)?)?;
        }
        Some(Self(bits))
    }

    fn product(&self, other: &Self) -> Option<Self> {
        let mut set = other.0.iter().enumerate().filter(|(_, bit)| **bit != FALSE);
        set.try_fold(Self(vec![FALSE]), |total, (place, bit)| {
            let row = self.bitwise(Operator::And, &Self(vec![bit.clone()]))?;
            total.sum(&row.raised(place), place + 1 == other.0.len())
        })
    }
}
