//! Formulas on bits as text.

use super::bits::Bits;
use crate::ir::{Formula, Operator};

impl Bits {
    /// `formula` in version 3, without brackets around the whole.
    pub(super) fn in_version_3(&self, formula: &Formula) -> String {
        match formula {
            Formula::Constant(value) => value.to_string(),
            Formula::Bits(bits) => self.whole_or_single(bits).unwrap_or_else(|| {
                let place = |(place, &bit)| format!("{} * int({})", 1u128 << place, self.name(bit));
                Vec::from_iter((0..).zip(bits.iter()).map(place)).join(" + ")
            }),
            Formula::AllOf(tests) if tests.is_empty() => "true".into(),
            Formula::AllOf(tests) => self.tests(tests).join(" && "),
            Formula::Not(operand) => format!("!{}", self.operand(operand, false)),
            Formula::Binary(operator, sides) => {
                use Operator::*;
                // A register is shifted within its width, and has no arithmetic.
                let as_integers =
                    matches!(operator, ShiftLeft | Add | Subtract | Multiply | Divide | Remainder);
                let [left, right] = sides.each_ref().map(|side| self.operand(side, as_integers));
                format!("{left} {operator} {right}")
            }
        }
    }

    fn operand(&self, formula: &Formula, as_integer: bool) -> String {
        match self.in_version_3(formula) {
            text if as_integer && !matches!(formula, Formula::Constant(_)) => {
                format!("int({text})")
            }
            text if text.contains([' ', '-']) => format!("({text})"),
            text => text,
        }
    }

    /// A condition as Braket's simulator takes it. A measured bit is an integer there, so it has
    /// no `!` or `^` until it is compared.
    pub(super) fn in_braket(&self, condition: &Formula) -> String {
        use Operator::*;
        match condition {
            Formula::AllOf(tests) if !tests.is_empty() => {
                let test = |&(bit, set)| format!("{} == {}", self.name(bit), u8::from(set));
                Vec::from_iter(tests.iter().map(test)).join(" && ")
            }
            Formula::Not(operand) => format!("!({})", self.in_braket(operand)),
            Formula::Binary(operator @ (And | Or | BitXor), sides) if condition.is_boolean() => {
                let [left, right] = sides.each_ref().map(|side| self.in_braket(side));
                format!(
                    "({left}) {} ({right})",
                    if *operator == BitXor { NotEqual } else { *operator }
                )
            }
            _ => self.in_version_3(condition),
        }
    }

    /// `formula` as Quantinuum's assignments take it, if they do. They have no comparisons.
    pub(super) fn in_hqslib(&self, formula: &Formula) -> Option<String> {
        let negated = |text: String| format!("({text} ^ 1)");
        match formula {
            Formula::Constant(value) => (*value >= 0).then(|| value.to_string()),
            Formula::Bits(bits) => self.whole_or_single(bits),
            Formula::AllOf(tests) => {
                let test = |&(bit, set)| if set { self.name(bit) } else { negated(self.name(bit)) };
                let (first, rest) = tests.split_first()?;
                let opening = "(".repeat(rest.len()) + &test(first);
                Some(rest.iter().fold(opening, |text, next| text + " & " + &test(next) + ")"))
            }
            Formula::Not(operand) if operand.is_boolean() => self.in_hqslib(operand).map(negated),
            Formula::Binary(operator, sides)
                if !operator.compares() && *operator != Operator::Remainder =>
            {
                let sign = match operator {
                    Operator::And => &Operator::BitAnd,
                    Operator::Or => &Operator::BitOr,
                    other => other,
                };
                Some(format!(
                    "({} {sign} {})",
                    self.in_hqslib(&sides[0])?,
                    self.in_hqslib(&sides[1])?
                ))
            }
            _ => None,
        }
    }

    /// The version 2 test that `condition` holds, and the one that it fails, where they exist.
    /// Quantinuum's tests can take one bit of a register, and compare in other ways than `==`.
    pub(super) fn guards(&self, condition: &Formula, is_quantinuum: bool) -> [Option<String>; 2] {
        let (subject, operator, value, width) = match condition {
            Formula::AllOf(tests) => match (self.as_register(tests), &tests[..]) {
                (Some((name, value)), _) => {
                    (Some(name.to_owned()), Operator::Equal, value, tests.len())
                }
                (None, &[(bit, set)]) if is_quantinuum => {
                    (Some(self.name(bit)), Operator::Equal, u8::from(set).to_string(), 1)
                }
                _ => return [None, None],
            },
            Formula::Binary(operator, sides) if is_quantinuum && operator.compares() => {
                match &**sides {
                    [Formula::Bits(bits), Formula::Constant(value @ 0..)] => {
                        (self.whole_or_single(bits), *operator, value.to_string(), usize::MAX)
                    }
                    _ => return [None, None],
                }
            }
            _ => return [None, None],
        };
        let Some(subject) = subject else { return [None, None] };
        let fails = match operator.opposite() {
            _ if width == 1 => Some(format!("{subject} == {}", u8::from(value == "0"))),
            opposite => {
                opposite.filter(|_| is_quantinuum).map(|sign| format!("{subject} {sign} {value}"))
            }
        };
        [Some(format!("{subject} {operator} {value}")), fails]
    }
}
