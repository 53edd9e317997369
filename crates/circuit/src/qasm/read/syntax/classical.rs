//! Declarations, assignments and subroutines.

use super::token::{Parsed, after, after_word, ended, expect, list_until, word};
use super::{Declaration, Form, Grammar, Operand, Qualifier, Statement, Subroutine, TypeName};

pub(super) fn is_classical_type(name: &str) -> bool {
    matches!(name, "bool" | "bit" | "int" | "uint" | "float" | "angle" | "duration")
}

impl Grammar {
    /// The type `name`, whose width may come next.
    pub(super) fn type_named<'a>(self, name: &'a str, input: &'a str) -> Parsed<'a, TypeName<'a>> {
        let (rest, width) = self.deeper(input)?.bracketed(input, ["[", "]"])?;
        Ok((rest, TypeName { name, width }))
    }

    pub(super) fn register<'a>(self, at: &'a str, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (rest, size) = self.bracketed(input, ["[", "]"])?;
        let (rest, name) = word(rest)?;
        let form = Form::Register { quantum: at == "qubit", name, size };
        let Some(value) = after(rest, "=") else { return ended((rest, form)) };
        let (rest, first_value) = self.stored(Operand::whole(name), value)?;
        Ok((rest, Form::Group([form, first_value].map(|form| Statement { at, form }).into())))
    }

    pub(super) fn variable<'a>(
        self,
        qualifier: Qualifier,
        type_name: &'a str,
        input: &'a str,
    ) -> Parsed<'a, Form<'a>> {
        let (rest, of_type) = self.type_named(type_name, input)?;
        let (rest, name) = word(rest)?;
        let (rest, value) = match after(rest, "=").filter(|_| qualifier != Qualifier::Input) {
            Some(value) => self.closed(value, ";").map(|(rest, value)| (rest, Some(value)))?,
            None => ended((rest, None))?,
        };
        Ok((rest, Form::Variable(Box::new(Declaration { qualifier, of_type, name, value }))))
    }

    pub(super) fn assignment<'a>(self, name: &'a str, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (rest, target) = self.indexed(name, input)?;
        if let Some((rest, operator, _)) = self.operator(rest) {
            let (rest, value) = self.closed(expect(rest, "=")?, ";")?;
            return Ok((rest, Form::Assign(Box::new((target, Some(operator), value)))));
        }
        let value = expect(rest, "=")?;
        // Qiskit copies a register to an integer just to switch on it.
        if name.starts_with("switch_dummy")
            && let Ok((rest, subject)) = self.closed(value, ";")
            && let Some(rest) = after_word(rest, "switch").and_then(|rest| after(rest, "("))
            && let Some(rest) = after_word(rest, name).and_then(|rest| after(rest, ")"))
        {
            return self.cases(subject, rest);
        }
        self.stored(target, value)
    }

    fn stored<'a>(self, target: Operand<'a>, value: &'a str) -> Parsed<'a, Form<'a>> {
        if let Some(rest) = after_word(value, "measure") {
            let (rest, qubits) = self.operand(rest)?;
            return ended((rest, Form::Measure(Box::new((qubits, Some(target))))));
        }
        let (rest, value) = self.closed(value, ";")?;
        Ok((rest, Form::Assign(Box::new((target, None, value)))))
    }

    pub(super) fn subroutine(self, input: &str) -> Parsed<'_, Form<'_>> {
        let (rest, name) = word(input)?;
        let (rest, formals) = list_until(expect(rest, "(")?, ")", |input| self.formal(input))?;
        let (rest, returns) = match after(rest, "->").map(word).transpose()? {
            Some((rest, name)) => self.type_named(name, rest).map(|(rest, of)| (rest, Some(of)))?,
            None => (rest, None),
        };
        let (rest, body) = self.braced(expect(rest, "{")?)?;
        Ok((rest, Form::Subroutine(Box::new(Subroutine { name, formals, returns, body }))))
    }

    fn formal(self, input: &str) -> Parsed<'_, (TypeName<'_>, &str)> {
        match word(input)? {
            (rest, old @ ("qreg" | "creg")) => {
                let (rest, name) = word(rest)?;
                let (rest, of_type) = self.type_named(old, rest)?;
                Ok((rest, (of_type, name)))
            }
            (_, name @ ("readonly" | "mutable")) => super::token::refused(name, "arrays"),
            (rest, type_name) => {
                let (rest, of_type) = self.type_named(type_name, rest)?;
                word(rest).map(|(rest, name)| (rest, (of_type, name)))
            }
        }
    }
}
