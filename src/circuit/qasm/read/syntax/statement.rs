//! Statements.

use nom::bytes::complete::{take_until, take_while1};
use nom::multi::separated_list1;
use nom::{Err, Parser};

use super::token::{
    Parsed, after, after_word, between, committed, expect, list, list_until, quoted, rest_of_line,
    skip_blank, skip_to_note, symbol, word,
};
use super::{
    Application, Definition, Expression, Fault, Form, Grammar, Index, Modifier, Operand, Statement,
    Term,
};
use crate::circuit::qasm::spelling::NOTE;

/// The version 3 construct that `keyword` starts, if it is one that no circuit here can hold.
fn unsupported(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "def" | "return" => "subroutines",
        "extern" => "external functions",
        "defcal" | "defcalgrammar" | "cal" => "pulse calibrations",
        "while" => "loops that depend on measurements",
        "break" | "continue" | "end" => "jumps",
        "input" => "unbound parameters",
        "array" => "arrays",
        "duration" | "stretch" => "timing variables",
        "angle" => "fixed-point angles",
        "complex" => "complex numbers",
        _ => return None,
    })
}

fn refused<'a, T>(at: &'a str, construct: &str) -> Parsed<'a, T> {
    Err(Err::Failure(Fault::unsupported(at, construct)))
}

fn ended<'a, T>((rest, parsed): (&'a str, T)) -> Parsed<'a, T> {
    Ok((expect(rest, ";")?, parsed))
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
            _ if self.version_2 => self.application(Vec::new(), at, rest)?,
            _ => self.version_3(at, rest)?,
        };
        Ok((rest, Statement { at, form }))
    }

    fn wordless(self, input: &str) -> Parsed<'_, Statement<'_>> {
        let (rest, form) = match input.as_bytes().first() {
            Some(b';') => (&input[1..], Form::Group(Vec::new())),
            Some(b'@') => (rest_of_line(input).0, Form::Group(Vec::new())),
            Some(b'#') if input.starts_with("#pragma") => pragma(&input["#pragma".len()..])?,
            Some(b'{') => self.body(input).map(|(rest, body)| (rest, Form::Group(body)))?,
            _ => return Err(Err::Failure(Fault::expected(input, "a statement"))),
        };
        Ok((rest, Statement { at: &input[..1], form }))
    }

    fn version_3<'a>(self, at: &'a str, rest: &'a str) -> Parsed<'a, Form<'a>> {
        match at {
            "qubit" | "bit" => self.register(at, rest),
            "const" | "output" => {
                let (rest, kind) = word(rest)?;
                self.deeper(rest)?.version_3(kind, rest)
            }
            "int" | "uint" | "float" | "bool" => self.variable(at, rest),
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
            "box" => self.body(past_duration(rest)?).map(|(rest, body)| (rest, Form::Group(body))),
            "delay" => self.barrier(past_duration(rest)?),
            "pragma" => pragma(rest),
            "inv" | "pow" | "ctrl" | "negctrl" => self.modified(at, rest),
            _ => match (unsupported(at), skip_blank(rest).as_bytes()) {
                (Some(construct), _) => refused(at, &format!("{construct} (`{at}`)")),
                (_, [b'=' | b'[', ..]) => self.assignment(at, rest),
                (_, [b'+' | b'-' | b'*' | b'/' | b'&' | b'|' | b'^' | b'<' | b'>', b'=', ..]) => {
                    refused(at, "assignments to classical variables")
                }
                _ => self.application(Vec::new(), at, rest),
            },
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
    fn braced(self, mut input: &str) -> Parsed<'_, Vec<Statement<'_>>> {
        let (inner, mut body) = (self.deeper(input)?, Vec::new());
        loop {
            let (rest, statement) = inner.statement_before(input, "}").map_err(committed)?;
            let Some(statement) = statement else { return Ok((rest, body)) };
            body.push(statement);
            input = rest;
        }
    }

    fn branch(self, input: &str) -> Parsed<'_, Form<'_>> {
        let (rest, test) = self.closed(expect(input, "(")?, ")")?;
        let (rest, then) = self.body(rest)?;
        let (rest, otherwise) = match after_word(rest, "else") {
            Some(rest) if !self.version_2 => self.body(rest)?,
            _ => (rest, Vec::new()),
        };
        Ok((rest, Form::If { test: Box::new(test), then, otherwise }))
    }

    fn cases<'a>(self, subject: Expression<'a>, input: &'a str) -> Parsed<'a, Form<'a>> {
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
        if after_word(rest, "in").is_none() {
            (rest, counter) = word(self.bracketed_away(rest)?)?;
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
        Ok((rest, Form::For { counter, values: Box::new(values), body }))
    }

    fn register<'a>(self, at: &'a str, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (rest, size) = self.bracketed(input, ["[", "]"])?;
        let (rest, name) = word(rest)?;
        let form = Form::Register { quantum: at == "qubit", name, size };
        let Some(value) = after(rest, "=") else { return ended((rest, form)) };
        if let Ok((rest, bits)) = quoted(value)
            && !bits.contains('1')
        {
            return ended((rest, form));
        }
        let (rest, measurement) =
            self.measured_into(Operand { name, index: Index::Whole }, value)?;
        Ok((rest, Form::Group([form, measurement].map(|form| Statement { at, form }).into())))
    }

    fn variable<'a>(self, kind: &'a str, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (rest, width) = self.bracketed(input, ["[", "]"])?;
        let (rest, name) = word(rest)?;
        let Some(rest) = after(rest, "=") else {
            return ended((rest, Form::Variable { name, value: None }));
        };
        let (rest, mut value) = self.closed(rest, ";")?;
        value.terms.push(Term::Function(kind));
        if let (Some(width), "int" | "uint") = (width, kind) {
            value.terms.extend(width.terms);
            value.terms.push(Term::SizedInteger { signed: kind == "int" });
        }
        Ok((rest, Form::Variable { name, value: Some(value) }))
    }

    fn assignment<'a>(self, name: &'a str, input: &'a str) -> Parsed<'a, Form<'a>> {
        let (rest, target) = self.indexed(name, input)?;
        let Some(value) = after(rest, "=") else {
            return refused(name, "assignments to classical variables");
        };
        // Qiskit copies a register to an integer just to switch on it.
        if let Ok((rest, subject)) = self.closed(value, ";")
            && let Some(rest) = after_word(rest, "switch").and_then(|rest| after(rest, "("))
            && let Some(rest) = after_word(rest, name).and_then(|rest| after(rest, ")"))
            && name.starts_with("switch_dummy")
        {
            return self.cases(subject, rest);
        }
        self.measured_into(target, value)
    }

    fn measured_into<'a>(self, bits: Operand<'a>, value: &'a str) -> Parsed<'a, Form<'a>> {
        let Some(rest) = after_word(value, "measure") else {
            return refused(bits.name, "assignments to classical variables, except by `measure`");
        };
        let (rest, qubits) = self.operand(rest)?;
        ended((rest, Form::Measure(Box::new((qubits, Some(bits))))))
    }
}

/// Skips a duration in brackets, if one comes next.
fn past_duration(input: &str) -> Result<&str, Err<Fault<'_>>> {
    let Some(duration) = after(input, "[") else { return Ok(input) };
    let end: Parsed<&str> = take_until("]").parse(duration);
    expect(end.map_or(duration, |(rest, _)| rest), "]")
}

/// Pragmas are skipped, but for those of Braket's that act on the state.
fn pragma(input: &str) -> Parsed<'_, Form<'_>> {
    let (rest, line) = rest_of_line(input);
    match after_word(line, "braket").map(word) {
        Some(Ok((arguments, kind @ ("unitary" | "noise")))) => {
            refused(between(line, arguments), &format!("`#pragma braket {kind}`"))
        }
        _ => Ok((rest, Form::Group(Vec::new()))),
    }
}
