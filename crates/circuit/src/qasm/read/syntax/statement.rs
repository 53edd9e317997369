//! Statements.

use nom::bytes::complete::take_while1;
use nom::multi::separated_list1;
use nom::{Err, Parser};

use super::classical::is_classical_type;
use super::token::{
    Parsed, after, after_word, committed, ended, expect, list, list_until, quoted, refused, symbol,
    word,
};
use super::{
    Application, Definition, Expression, Form, Grammar, Loop, Modifier, Qualifier, Statement,
};
use crate::qasm::read::blanks::{rest_of_line, skip_blank, skip_to_note};
use crate::qasm::read::fault::Fault;
use crate::qasm::spelling::NOTE;

/// The version 3 construct that `keyword` starts, if it is one that no circuit here can hold.
fn unsupported(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "extern" => "external functions",
        "defcal" | "defcalgrammar" | "cal" => "pulse calibrations",
        "end" => "jumps",
        "array" => "arrays",
        "stretch" => "durations that a scheduler works out",
        "complex" => "complex numbers",
        _ => return None,
    })
}

impl Grammar {
    /// The next statement, or `None` after `end`, which is `}` or else empty for the file's end.
    #[inline]
    pub(super) fn statement_before<'a>(
        self,
        input: &'a str,
        end: &'static str,
    ) -> Parsed<'a, Option<Statement<'a>>> {
        let start = skip_to_note(input);
        let (rest, statement) = match (start.as_bytes().first(), end) {
            (None, "") => return Ok((start, None)),
            (None | Some(b'}'), "}") => return Ok((expect(start, end)?, None)),
            (Some(b'/'), _) if start.starts_with(NOTE) => {
                let (rest, at) = rest_of_line(&start[NOTE.len()..]);
                (rest, Statement { at, form: Form::Note })
            }
            _ => self.statement(start)?,
        };
        Ok((rest, Some(statement)))
    }

    fn statement(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let Ok((rest, at)) = word(input) else { return self.wordless(skip_blank(input)) };
        let (rest, form) = match at {
            "OPENQASM" => {
                let mut version = take_while1(|c: char| c.is_ascii_digit() || c == '.');
                let (rest, version) =
                    version.parse(skip_blank(rest)).map_err(|_: Err<Fault>| {
                        Err::Failure(Fault::expected(rest, "a version number"))
                    })?;
                ended((rest, Form::Version(version)))?
            }
            "include" => ended(quoted(rest).map(|(rest, file)| (rest, Form::Include(file)))?)?,
            "qreg" | "creg" => {
                let (rest, name) = word(rest)?;
                let (rest, size) = self.bracketed(rest, ["[", "]"])?;
                ended((rest, Form::Register { quantum: at == "qreg", name, size }))?
            }
            "gate" | "opaque" => {
                let (rest, name) = word(rest)?;
                let (rest, definition) = self.definition(name, rest, at == "opaque")?;
                (rest, Form::Gate(Box::new(definition)))
            }
            "measure" => {
                let (rest, qubits) = self.operand(rest)?;
                if self.version_2 || after(rest, "->").is_some() {
                    let (rest, bits) = self.operand(expect(rest, "->")?)?;
                    ended((rest, Form::Measure(Box::new((qubits, Some(bits))))))?
                } else {
                    ended((rest, Form::Measure(Box::new((qubits, None)))))?
                }
            }
            "reset" => {
                let (rest, operands) = list(rest, |input| self.operand(input))?;
                ended((rest, Form::Reset(operands)))?
            }
            "barrier" => self.barrier(rest)?,
            "if" => self.branch(rest)?,
            _ if self.version_2 => self.application_or_assignment(at, rest)?,
            _ => self.version_3(at, rest)?,
        };
        Ok((rest, Statement { at, form }))
    }

    fn wordless(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (rest, form) = match input.as_bytes().first() {
            Some(b';') => (&input[1..], Form::Group(Vec::new())),
            Some(b'@') => (rest_of_line(input).0, Form::Dropped("an annotation")),
            Some(b'#') if input.starts_with("#pragma") => pragma(&input["#pragma".len()..]),
            Some(b'{') => self.body(input).map(|(rest, body)| (rest, Form::Group(body)))?,
            _ => return Err(Err::Failure(Fault::expected(input, "a statement"))),
        };
        Ok((rest, Statement { at: &input[..1], form }))
    }

    fn version_3<'a>(self, at: &'a str, rest: &'a str) -> Parsed<'a, Form<'a>> {
        match at {
            "qubit" | "bit" => self.register(at, rest),
            "const" | "input" => {
                let qualifier = if at == "const" { Qualifier::Constant } else { Qualifier::Input };
                match word(rest)? {
                    (rest, name) if is_classical_type(name) => self.variable(qualifier, name, rest),
                    (_, name) => refused(name, &format!("`{at} {name}`")),
                }
            }
            "output" => {
                let (rest, kind) = word(rest)?;
                self.deeper(rest)?.version_3(kind, rest)
            }
            "def" => self.subroutine(rest),
            "return" => match after(rest, ";") {
                Some(rest) => Ok((rest, Form::Return(None))),
                None => {
                    self.closed(rest, ";").map(|(rest, value)| (rest, Form::Return(Some(value))))
                }
            },
            "break" => ended((rest, Form::Break)),
            "continue" => ended((rest, Form::Continue)),
            "while" => {
                let (rest, test) = self.closed(expect(rest, "(")?, ")")?;
                let (rest, body) = self.body(rest)?;
                Ok((rest, Form::While { test: Box::new(test), body }))
            }
            "let" => {
                let (rest, name) = word(rest)?;
                let mut parts = separated_list1(symbol("++"), |input| self.operand(input));
                let (rest, parts) = parts.parse(expect(rest, "=")?)?;
                ended((rest, Form::Alias { name, parts }))
            }
            "for" => self.counted_loop(rest),
            "switch" => {
                let (rest, subject) = self.closed(expect(rest, "(")?, ")")?;
                self.cases(subject, rest)
            }
            "box" => {
                let (rest, duration) = self.bracketed(rest, ["[", "]"])?;
                let (rest, mut body) = self.body(rest)?;
                body.extend(
                    duration.map(|_| Statement { at, form: Form::Dropped("a box's duration") }),
                );
                Ok((rest, Form::Group(body)))
            }
            "delay" => {
                let (rest, duration) = self.closed(expect(rest, "[")?, "]")?;
                let (rest, operands) = list_until(rest, ";", |input| self.operand(input))?;
                Ok((rest, Form::Delay(Box::new(duration), operands)))
            }
            "pragma" => Ok(pragma(rest)),
            "inv" | "pow" | "ctrl" | "negctrl" => self.modified(at, rest),
            _ if is_classical_type(at) => self.variable(Qualifier::Mutable, at, rest),
            _ => match unsupported(at) {
                Some(construct) => refused(at, &format!("{construct} (`{at}`)")),
                None => self.application_or_assignment(at, rest),
            },
        }
    }

    #[inline]
    fn application_or_assignment<'a>(self, name: &'a str, rest: &'a str) -> Parsed<'a, Form<'a>> {
        match skip_blank(rest).as_bytes().first() {
            Some(byte) if b"=[+-*/%&|^<>".contains(byte) => {
                self.on_integers().assignment(name, rest)
            }
            _ => self.application(Vec::new(), name, rest),
        }
    }

    #[inline]
    fn application<'a>(
        self,
        modifiers: Vec<Modifier<'a>>,
        name: &'a str,
        input: &'a str,
    ) -> Parsed<'a, Form<'a>> {
        let (rest, parameters) = match after(input, "(") {
            Some(rest) => list_until(rest, ")", |input| self.expression(input))?,
            None => (input, Vec::new()),
        };
        let (rest, operands) = list_until(rest, ";", |input| self.operand(input))?;
        Ok((rest, Form::Apply(Application { modifiers, name, parameters, operands })))
    }

    fn modified<'a>(self, mut name: &'a str, mut rest: &'a str) -> Parsed<'a, Form<'a>> {
        let mut modifiers = Vec::new();
        loop {
            let (next, modifier) = match name {
                "inv" => (rest, Modifier::Inverse),
                "pow" => {
                    let (next, exponent) = self.closed(expect(rest, "(")?, ")")?;
                    (next, Modifier::Power(exponent))
                }
                "ctrl" | "negctrl" => {
                    let (next, count) = self.bracketed(rest, ["(", ")"])?;
                    (next, Modifier::Control { on: name == "ctrl", count })
                }
                _ => return self.application(modifiers, name, rest),
            };
            modifiers.push(modifier);
            (rest, name) = word(expect(next, "@")?)?;
        }
    }

    fn barrier(self, input: &str) -> Parsed<'_, Form<'_>> {
        let (rest, operands) = list_until(input, ";", |input| self.operand(input))?;
        Ok((rest, Form::Barrier(operands)))
    }

    pub(super) fn definition<'a>(
        self,
        name: &'a str,
        input: &'a str,
        opaque: bool,
    ) -> Parsed<'a, Definition<'a>> {
        let (rest, parameters) = match after(input, "(") {
            Some(rest) => list_until(rest, ")", word)?,
            None => (input, Vec::new()),
        };
        let (rest, arguments) = list_until(rest, if opaque { ";" } else { "{" }, word)?;
        let (rest, body) = match opaque {
            true => (rest, None),
            false => self.braced(rest).map(|(rest, body)| (rest, Some(body)))?,
        };
        Ok((rest, Definition { name, parameters, arguments, body }))
    }

    /// Statements in braces, or one alone.
    fn body(self, input: &str) -> Parsed<'_, Vec<Statement<'_>>> {
        match after(input, "{") {
            Some(rest) => self.braced(rest),
            None => self.deeper(input)?.statement(input).map(|(rest, only)| (rest, vec![only])),
        }
    }

    /// The statements after an opening brace.
    pub(super) fn braced(self, mut input: &str) -> Parsed<'_, Vec<Statement<'_>>> {
        let (inner, mut body) = (self.deeper(input)?, Vec::new());
        loop {
            let (rest, statement) = inner.statement_before(input, "}").map_err(committed)?;
            let Some(statement) = statement else { return Ok((rest, body)) };
            body.push(statement);
            input = rest;
        }
    }

    fn branch(self, input: &str) -> Parsed<'_, Form<'_>> {
        let (rest, test) = self.on_integers().closed(expect(input, "(")?, ")")?;
        let (rest, then) = self.body(rest)?;
        let (rest, otherwise) = match after_word(rest, "else") {
            Some(rest) if !self.version_2 => self.body(rest)?,
            _ => (rest, Vec::new()),
        };
        Ok((rest, Form::If { test: Box::new(test), then, otherwise }))
    }

    pub(super) fn cases<'a>(self, subject: Expression<'a>, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (mut input, mut cases) = (expect(input, "{")?, Vec::new());
        while let Some(rest) = after_word(input, "case") {
            let (rest, values) = list(rest, |input| self.expression(input))?;
            let (rest, body) = self.braced(expect(rest, "{")?)?;
            cases.push((values, body));
            input = rest;
        }
        if let Some(rest) = after_word(input, "default") {
            let (rest, body) = self.braced(expect(rest, "{")?)?;
            cases.push((Vec::new(), body));
            input = rest;
        }
        Ok((expect(input, "}")?, Form::Switch { subject, cases }))
    }

    fn counted_loop(self, input: &str) -> Parsed<'_, Form<'_>> {
        // The counter's type is optional in the first draft of version 3.
        let (mut rest, mut counter) = word(input)?;
        let mut of_type = None;
        if after_word(rest, "in").is_none() {
            let (after_type, named) = self.type_named(counter, rest)?;
            (of_type, (rest, counter)) = (Some(named), word(after_type)?);
        }
        let rest = after_word(rest, "in").ok_or(Err::Failure(Fault::expected(rest, "in")))?;
        let (rest, values) = match (after(rest, "["), after(rest, "{")) {
            (Some(range), _) => {
                let (rest, values) = self.selection(range)?;
                (expect(rest, "]")?, values)
            }
            (_, Some(_)) => self.selection(rest)?,
            _ => return refused(counter, "loops over anything but a range or a set"),
        };
        let (rest, body) = self.body(rest)?;
        Ok((rest, Form::For(Box::new(Loop { of_type, counter, values, body }))))
    }
}

fn pragma(input: &str) -> (&str, Form<'_>) {
    let (rest, line) = rest_of_line(input);
    (rest, Form::Pragma(line.trim()))
}
