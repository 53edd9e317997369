//! Expressions, and operands with their indices.

use nom::bytes::complete::take_while;
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::{Err, Parser};

use super::classical::is_classical_type;
use super::token::{Parsed, after, between, committed, expect, list_until, quoted, word};
use super::{Expression, Grammar, Index, Operand, Operator, Selection, Term};
use crate::ir::Duration;
use crate::qasm::read::blanks::skip_blank;
use crate::qasm::read::fault::Fault;

/// How tightly a sign binds: above products and below powers, so that −2^2 is −4.
const SIGN: u8 = 11;

type Terms<'a> = Vec<Term<'a>>;
type Rest<'a> = Result<&'a str, Err<Fault<'a>>>;

impl Grammar {
    pub(in crate::qasm::read) fn expression(self, input: &str) -> Parsed<'_, Expression<'_>> {
        let mut terms = Vec::new();
        let rest = self.binding_above(0, input, &mut terms)?;
        Ok((rest, Expression { at: between(input, rest), terms }))
    }

    /// An expression and the `end` that closes it.
    pub(super) fn closed<'a>(
        self,
        input: &'a str,
        end: &'static str,
    ) -> Parsed<'a, Expression<'a>> {
        let (rest, expression) = self.expression(input).map_err(committed)?;
        Ok((expect(rest, end)?, expression))
    }

    /// An expression between `open` and `close`, if `open` comes next.
    pub(super) fn bracketed<'a>(
        self,
        input: &'a str,
        [open, close]: [&'static str; 2],
    ) -> Parsed<'a, Option<Expression<'a>>> {
        let Some(rest) = after(input, open) else { return Ok((input, None)) };
        self.closed(rest, close).map(|(rest, expression)| (rest, Some(expression)))
    }

    fn binding_above<'a>(self, floor: u8, input: &'a str, terms: &mut Terms<'a>) -> Rest<'a> {
        let mut rest = self.signed(input, terms)?;
        while let Some((next, operator, binding)) = self.operator(rest)
            && binding > floor
        {
            // Powers group from the right.
            let floor = binding - u8::from(operator == Operator::Power);
            rest = self.deeper(next)?.binding_above(floor, next, terms).map_err(committed)?;
            terms.push(Term::Binary(operator));
        }
        Ok(rest)
    }

    /// What follows the operator that comes next, the operator, and how tightly it binds.
    pub(super) fn operator(self, input: &str) -> Option<(&str, Operator, u8)> {
        use Operator::*;
        let start = skip_blank(input);
        let (length, operator, binding) = match start.as_bytes() {
            [b'*', b'*', ..] => (2, Power, SIGN + 1),
            [b'^', ..] if self.reals_only => (1, Power, SIGN + 1),
            [b'*', ..] => (1, Multiply, 10),
            [b'/', b'*', ..] => return None,
            [b'/', ..] => (1, if self.reals_only { Divide } else { Quotient }, 10),
            [b'%', ..] => (1, Remainder, 10),
            [b'+', ..] => (1, Add, 9),
            [b'-', ..] => (1, Subtract, 9),
            [b'<', b'<', ..] => (2, ShiftLeft, 8),
            [b'>', b'>', ..] => (2, ShiftRight, 8),
            [b'<', b'=', ..] => (2, LessOrEqual, 7),
            [b'>', b'=', ..] => (2, GreaterOrEqual, 7),
            [b'<', ..] => (1, Less, 7),
            [b'>', ..] => (1, Greater, 7),
            [b'=', b'=', ..] => (2, Equal, 6),
            [b'!', b'=', ..] => (2, NotEqual, 6),
            [b'&', b'&', ..] => (2, And, 2),
            [b'|', b'|', ..] => (2, Or, 1),
            [b'&', ..] => (1, BitAnd, 5),
            [b'^', ..] => (1, BitXor, 4),
            [b'|', ..] => (1, BitOr, 3),
            _ => return None,
        };
        Some((&start[length..], operator, binding))
    }

    fn signed<'a>(self, input: &'a str, terms: &mut Terms<'a>) -> Rest<'a> {
        let start = skip_blank(input);
        let sign = match start.as_bytes().first() {
            Some(b'-') => Some(Term::Negate),
            Some(b'!') => Some(Term::Not),
            Some(b'~') => Some(Term::Complement),
            Some(b'+') => None,
            _ => return self.primary(input, terms),
        };
        let rest =
            self.deeper(start)?.binding_above(SIGN, &start[1..], terms).map_err(committed)?;
        terms.extend(sign);
        Ok(rest)
    }

    fn enclosed<'a>(self, input: &'a str, end: &'static str, terms: &mut Terms<'a>) -> Rest<'a> {
        expect(self.deeper(input)?.binding_above(0, input, terms).map_err(committed)?, end)
    }

    fn primary<'a>(self, input: &'a str, terms: &mut Terms<'a>) -> Rest<'a> {
        let start = skip_blank(input);
        let (rest, term) = match start.as_bytes() {
            [b'(', ..] => return self.enclosed(&start[1..], ")", terms),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => timed(number(start)?),
            [b'"', ..] => {
                let (rest, bits) = quoted(start)?;
                let digits = bits.bytes().filter(|&byte| byte != b'_').count();
                (rest, Term::BitString(integer(bits, 2)?, digits.min(127) as u32))
            }
            _ => return self.named(input, terms),
        };
        terms.push(term);
        Ok(rest)
    }

    fn named<'a>(self, input: &'a str, terms: &mut Terms<'a>) -> Rest<'a> {
        let (rest, name) =
            word(input).map_err(|_| Err::Error(Fault::expected(input, "a number")))?;
        let (rest, term) = if !self.version_2 && is_classical_type(name) {
            let (rest, of_type) = self.type_named(name, rest)?;
            (self.enclosed(expect(rest, "(")?, ")", terms)?, Term::Cast(Box::new(of_type)))
        } else if name == "measure" {
            let (rest, qubits) = self.deeper(rest)?.operand(rest).map_err(committed)?;
            (rest, Term::Measure(Box::new(qubits)))
        } else if name == "durationof" {
            return Err(Err::Failure(Fault::unsupported(name, "`durationof`")));
        } else if let Some(arguments) = after(rest, "(") {
            let inner = self.deeper(arguments)?;
            let argument = |input| Ok((inner.binding_above(0, input, terms)?, ()));
            let (rest, arguments) = list_until(arguments, ")", argument)?;
            (rest, Term::Call(name, arguments.len()))
        } else if after(rest, "[").is_some() {
            let (rest, operand) = self.deeper(rest)?.indexed(name, rest)?;
            (rest, Term::Indexed(Box::new(operand)))
        } else {
            (rest, Term::Name(name))
        };
        terms.push(term);
        Ok(rest)
    }

    #[inline]
    pub(super) fn operand(self, input: &str) -> Parsed<'_, Operand<'_>> {
        let (rest, name) = word(input)?;
        self.indexed(name, rest)
    }

    #[inline]
    pub(super) fn indexed<'a>(self, name: &'a str, input: &'a str) -> Parsed<'a, Operand<'a>> {
        let Some(inside) = after(input, "[") else {
            return Ok((input, Operand { name, index: Index::Whole }));
        };
        let digits = inside.bytes().take_while(u8::is_ascii_digit).count();
        if let Some(rest) = inside[digits..].strip_prefix(']')
            && let Ok(index) = inside[..digits].parse()
        {
            return Ok((rest, Operand { name, index: Index::At(index) }));
        }
        let (rest, selection) = self.selection(inside)?;
        Ok((expect(rest, "]")?, Operand { name, index: Index::Selected(Box::new(selection)) }))
    }

    /// One index, a range of them or a set.
    pub(super) fn selection(self, input: &str) -> Parsed<'_, Selection<'_>> {
        if let Some(rest) = after(input, "{") {
            let (rest, members) = list_until(rest, "}", |input| self.expression(input))?;
            return Ok((rest, Selection::Set(members)));
        }
        let mut bound = opt(|input| self.expression(input));
        let (rest, first) = bound.parse(input)?;
        let Some(rest) = after(rest, ":") else {
            let first = first.ok_or_else(|| Err::Failure(Fault::expected(input, "an index")))?;
            return Ok((rest, Selection::One(first)));
        };
        let (rest, second) = bound.parse(rest)?;
        let Some(rest) = after(rest, ":") else {
            return Ok((rest, Selection::Range([first, None, second])));
        };
        let (rest, third) = bound.parse(rest)?;
        Ok((rest, Selection::Range([first, second, third])))
    }
}

/// A number as a length of time, if a unit follows it.
#[inline]
fn timed<'a>((rest, number): (&'a str, Term<'a>)) -> (&'a str, Term<'a>) {
    let amount = match number {
        _ if rest.starts_with([')', ',']) => return (rest, number),
        Term::Integer(amount) => amount as f64,
        Term::Real(amount) => amount,
        _ => return (rest, number),
    };
    match word(rest).map(|(rest, unit)| (rest, unit.parse())) {
        Ok((rest, Ok(unit))) => (rest, Term::Time(Duration { amount, unit })),
        _ => (rest, number),
    }
}

fn number(input: &str) -> Parsed<'_, Term<'_>> {
    let radix = match input.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 10,
    };
    let digits = || take_while(move |c: char| c.is_digit(radix) || c == '_');
    if radix != 10 {
        let (rest, text) = digits().parse(&input[2..])?;
        return Ok((rest, Term::Integer(integer(text, radix)?)));
    }
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let (rest, text) =
        recognize((digits(), opt((char('.'), digits())), opt(exponent))).parse(input)?;
    if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_') {
        return Ok((rest, integer(text, 10).map_or(Term::Digits(text), Term::Integer)));
    }
    match text.parse::<f64>().or_else(|_| text.replace('_', "").parse()) {
        Ok(value) if value.is_finite() => Ok((rest, Term::Real(value))),
        _ => Err(Err::Failure(Fault::expected(input, "a finite number"))),
    }
}

fn integer(text: &str, radix: u32) -> Result<i128, Err<Fault<'_>>> {
    i128::from_str_radix(text, radix)
        .or_else(|_| i128::from_str_radix(&text.replace('_', ""), radix))
        .map_err(|_| Err::Failure(Fault::expected(text, "the digits of a number below 2^127")))
}
