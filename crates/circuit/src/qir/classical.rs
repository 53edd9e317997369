//! The body of the entry point, with its bits and formulas in static single assignment form.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};

use super::names::{Pointer, RUNTIME};
use crate::ir::{Assignment, Bit, Formula, Operator};

/// The bits of an `i64` beside its sign.
const MAGNITUDE_BITS: u32 = 63;

/// Where the value of a bit is.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Held {
    /// Nothing has written it, so it is 0.
    Nowhere,
    /// In the result that has the bit's number, and in an `i1` too if anything needs that.
    InResult(Option<String>),
    /// In an `i1`.
    InValue(String),
}

impl Held {
    pub(super) fn value(&self) -> String {
        match self {
            Self::Nowhere => "false".into(),
            Self::InValue(name) | Self::InResult(Some(name)) => name.clone(),
            Self::InResult(None) => unreachable!("a result that is needed is read at once"),
        }
    }
}

/// An `i64` that equals a formula modulo 2^64.
struct Number {
    name: String,
    /// The formula lies from −2^`bits` up to 2^`bits`.
    bits: u32,
    may_be_negative: bool,
}

#[derive(Default)]
pub(super) struct Function {
    pub(super) text: String,
    pub(super) declarations: BTreeSet<String>,
    pub(super) bits: Vec<Held>,
    /// The label of the block that is being written.
    pub(super) block: String,
    /// Whether it has instructions beyond calls and branches.
    pub(super) computes: bool,
    values: usize,
}

impl Function {
    pub(super) fn line(&mut self, line: impl Display) {
        writeln!(self.text, "  {line}").expect("a string takes any text");
    }

    pub(super) fn begin(&mut self, label: &str) {
        self.text.extend([label, ":\n"]);
        self.block = label.into();
    }

    /// Calls a function of no value. Each argument starts with its type.
    pub(super) fn call(&mut self, family: &str, name: &str, arguments: &[String]) {
        let types = arguments.iter().filter_map(|argument| argument.split(' ').next());
        let types = types.collect::<Vec<_>>().join(", ");
        let attributes = if matches!(name, "mz__body" | "reset__body") { " #1" } else { "" };
        self.declarations.insert(format!("declare void {family}{name}({types}){attributes}\n"));
        self.line(format_args!("call void {family}{name}({})", arguments.join(", ")));
    }

    fn named(&mut self, instruction: impl Display) -> String {
        self.values += 1;
        let name = format!("%v{}", self.values);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub(super) fn compute(&mut self, instruction: impl Display) -> String {
        self.computes = true;
        self.named(instruction)
    }

    /// The bit as an `i1`.
    pub(super) fn bit(&self, bit: Bit) -> String {
        self.bits[bit as usize].value()
    }

    pub(super) fn read_result(&mut self, bit: Bit) -> String {
        self.declarations.insert(format!("declare i1 {RUNTIME}read_result(%Result*)\n"));
        self.named(format_args!("call i1 {RUNTIME}read_result({})", Pointer("Result", bit)))
    }

    pub(super) fn assign(&mut self, Assignment { bits, value }: &Assignment) -> Result<()> {
        let number = self.number(value)?;
        let number = if bits.len() > 64 { exact(number)? } else { number }.name;
        for (place, &bit) in (0..).zip(bits) {
            let moved =
                self.compute(format_args!("ashr i64 {number}, {}", MAGNITUDE_BITS.min(place)));
            let lowest = self.compute(format_args!("trunc i64 {moved} to i1"));
            self.bits[bit as usize] = Held::InValue(lowest);
        }
        Ok(())
    }

    /// An `i1` that says whether the formula is not 0.
    pub(super) fn truth(&mut self, formula: &Formula) -> Result<String> {
        use Operator::*;
        Ok(match formula {
            Formula::AllOf(tests) => tests.iter().fold("true".into(), |all, &(bit, set)| {
                let value = self.bit(bit);
                let value =
                    if set { value } else { self.compute(format_args!("xor i1 {value}, true")) };
                self.compute(format_args!("and i1 {all}, {value}"))
            }),
            Formula::Not(operand) => {
                let value = self.truth(operand)?;
                self.compute(format_args!("xor i1 {value}, true"))
            }
            Formula::Binary(operator @ (And | Or), sides) => {
                let (left, right) = (self.truth(&sides[0])?, self.truth(&sides[1])?);
                self.compute(format_args!("{} i1 {left}, {right}", instruction(*operator)))
            }
            Formula::Binary(operator, sides) if operator.compares() => {
                let left = exact(self.number(&sides[0])?)?.name;
                let right = exact(self.number(&sides[1])?)?.name;
                self.compute(format_args!("{} i64 {left}, {right}", instruction(*operator)))
            }
            _ => {
                let value = exact(self.number(formula)?)?.name;
                self.compute(format_args!("icmp ne i64 {value}, 0"))
            }
        })
    }

    fn number(&mut self, formula: &Formula) -> Result<Number> {
        let unsigned = |name, bits| Number { name, bits, may_be_negative: false };
        Ok(match formula {
            &Formula::Constant(value) => Number {
                name: (value as i64).to_string(),
                bits: i128::BITS - value.unsigned_abs().leading_zeros(),
                may_be_negative: value < 0,
            },
            Formula::Bits(bits) => {
                let sum = bits.iter().enumerate().fold("0".into(), |sum, (place, &bit)| {
                    let value = self.bit(bit);
                    let value = self.compute(format_args!("zext i1 {value} to i64"));
                    let value = self.compute(format_args!("shl i64 {value}, {place}"));
                    self.compute(format_args!("or i64 {sum}, {value}"))
                });
                unsigned(sum, bits.len() as u32)
            }
            Formula::Binary(operator, sides)
                if !operator.compares() && !matches!(operator, Operator::And | Operator::Or) =>
            {
                let (left, right) = (self.number(&sides[0])?, self.number(&sides[1])?);
                self.arithmetic(*operator, left, right)?
            }
            _ => {
                let value = self.truth(formula)?;
                unsigned(self.compute(format_args!("zext i1 {value} to i64")), 1)
            }
        })
    }

    /// As [`Operator::at`], which gives 0 where LLVM gives no value.
    fn arithmetic(&mut self, operator: Operator, left: Number, right: Number) -> Result<Number> {
        use Operator::*;
        let (widest, signed) =
            (left.bits.max(right.bits), left.may_be_negative || right.may_be_negative);
        let mask = [&left, &right].into_iter().filter(|side| !side.may_be_negative);
        let (bits, may_be_negative) = match (operator, mask.map(|side| side.bits).min()) {
            (BitAnd, Some(bits)) => (bits, false),
            (Add | Subtract, _) => (widest.saturating_add(1), signed || operator == Subtract),
            (Multiply, _) => {
                (left.bits.saturating_add(right.bits).saturating_add(signed.into()), signed)
            }
            (ShiftLeft, _) => (left.bits.saturating_add((1 << right.bits.min(16)) - 1), signed),
            (Divide, _) => (left.bits.saturating_add(signed.into()), signed),
            (ShiftRight | Remainder, _) => (left.bits, signed),
            _ => (widest, signed),
        };
        let instruction = instruction(operator);
        let name = if matches!(operator, Divide | Remainder | ShiftLeft | ShiftRight) {
            let left = if operator == ShiftLeft { left } else { exact(left)? }.name;
            let right = exact(right)?.name;
            let mut select = |test: &str, otherwise: u32| {
                let test = self.compute(test);
                (self.compute(format_args!("select i1 {test}, i64 {right}, i64 {otherwise}")), test)
            };
            let (safe, is_defined) = match operator {
                ShiftLeft => select(&format!("icmp ult i64 {right}, 64"), 0),
                ShiftRight => (
                    select(&format!("icmp ult i64 {right}, 64"), MAGNITUDE_BITS).0,
                    self.compute(format_args!("icmp ult i64 {right}, {}", i128::BITS)),
                ),
                _ => select(&format!("icmp ne i64 {right}, 0"), 1),
            };
            let value = self.compute(format_args!("{instruction} i64 {left}, {safe}"));
            self.compute(format_args!("select i1 {is_defined}, i64 {value}, i64 0"))
        } else {
            self.compute(format_args!("{instruction} i64 {}, {}", left.name, right.name))
        };
        Ok(Number { name, bits, may_be_negative })
    }
}

/// Refuses a number whose high bits matter and may not fit.
fn exact(number: Number) -> Result<Number> {
    if number.bits <= MAGNITUDE_BITS {
        return Ok(number);
    }
    Err(Error::input("QIR's 64-bit integers cannot hold an expression of this circuit")
        .with_help(message!("use ", setting("format", "qasm3"))))
}

fn instruction(operator: Operator) -> &'static str {
    use Operator::*;
    match operator {
        And | BitAnd => "and",
        Or | BitOr => "or",
        BitXor => "xor",
        Equal => "icmp eq",
        NotEqual => "icmp ne",
        Less => "icmp slt",
        LessOrEqual => "icmp sle",
        Greater => "icmp sgt",
        GreaterOrEqual => "icmp sge",
        ShiftLeft => "shl",
        ShiftRight => "ashr",
        Add => "add",
        Subtract => "sub",
        Multiply => "mul",
        Divide => "sdiv",
        Remainder => "srem",
    }
}
