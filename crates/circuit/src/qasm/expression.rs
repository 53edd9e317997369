//! Expressions of parameters as OpenQASM 3 text.

use super::angle::Literal;
use crate::ir::{Angle, Expression, Function, Term, decimal};

impl Expression {
    /// The expression as OpenQASM 3, where parameter `i` is called `names[i]`.
    pub fn text(&self, names: &[String]) -> String {
        let mut text = String::new();
        let mut add = |part: String| match part.strip_prefix('-') {
            _ if text.is_empty() => text = part,
            Some(magnitude) => text.extend([" - ", magnitude]),
            None => text.extend([" + ", &part]),
        };
        for (term, factor) in self.terms() {
            add(match (term.text(names), *factor) {
                (term, 1.0) => term,
                (term, -1.0) => format!("-{term}"),
                (term, factor) => format!("{}*{term}", decimal(factor)),
            });
        }
        if self.constant() != Angle::ZERO || self.terms().is_empty() {
            add(Literal(self.constant()).to_string());
        }
        text
    }
}

impl Term {
    fn text(&self, names: &[String]) -> String {
        let (function, arguments) = match self {
            Self::Parameter(index) => return names[*index as usize].clone(),
            Self::Function(function, arguments) => (function, arguments),
        };
        let sign = match function {
            Function::Product => "*",
            Function::Quotient => "/",
            Function::Power => "**",
            _ => return format!("{}({})", <&str>::from(function), arguments[0].text(names)),
        };
        let operand = |argument: &Expression| match argument.text(names) {
            text if text.contains([' ', '*', '/', '-']) => format!("({text})"),
            text => text,
        };
        // Qiskit reads no `**`, and the commonest power needs none.
        let is_plain = matches!(arguments[0].terms(), [(Self::Parameter(_), _)]);
        if *function == Function::Power
            && is_plain
            && arguments[1] == Angle::from_radians(2.0).into()
        {
            return format!("({0}*{0})", operand(&arguments[0]));
        }
        format!("({}{sign}{})", operand(&arguments[0]), operand(&arguments[1]))
    }
}
