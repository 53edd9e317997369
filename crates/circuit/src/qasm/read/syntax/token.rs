//! Tokens. Each parser skips the blanks and comments before its token.

use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::combinator::opt;
use nom::multi::separated_list1;
use nom::sequence::{delimited, terminated};
use nom::{Err, IResult, Parser};

use crate::qasm::read::blanks::skip_blank;
use crate::qasm::read::fault::Fault;

pub(super) type Parsed<'a, T> = IResult<&'a str, T, Fault<'a>>;

/// What follows `text`, if that comes next.
#[inline]
pub(in crate::qasm::read) fn after<'a>(input: &'a str, text: &str) -> Option<&'a str> {
    let start = skip_blank(input);
    // Nearly every token is one byte, which is not worth a call to `memcmp`.
    match text.as_bytes() {
        [byte] => (start.as_bytes().first() == Some(byte)).then(|| &start[1..]),
        _ => start.strip_prefix(text),
    }
}

#[inline]
pub(super) fn symbol<'a>(text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, ()> {
    move |input| match after(input, text) {
        Some(rest) => Ok((rest, ())),
        None => Err(Err::Error(Fault::expected(input, text))),
    }
}

/// What follows `text`, which must come next.
#[inline]
pub(super) fn expect<'a>(input: &'a str, text: &'static str) -> Result<&'a str, Err<Fault<'a>>> {
    after(input, text).ok_or_else(|| Err::Failure(Fault::expected(input, text)))
}

/// An identifier, a keyword or a physical qubit.
#[inline]
pub(super) fn word(input: &str) -> Parsed<'_, &str> {
    let start = skip_blank(input);
    let bytes = start.as_bytes();
    let mut end = usize::from(matches!(bytes, [b'$', b'0'..=b'9', ..]));
    while bytes.get(end).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_') {
        end += 1;
    }
    if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
        let rest = start[end..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        end = start.len() - rest.len();
    }
    if end == 0 || bytes[0].is_ascii_digit() {
        return Err(Err::Error(Fault::expected(input, "a name")));
    }
    Ok((&start[end..], &start[..end]))
}

/// What follows the word `text`, if that comes next.
pub(in crate::qasm::read) fn after_word<'a>(input: &'a str, text: &str) -> Option<&'a str> {
    word(input).ok().filter(|(_, found)| *found == text).map(|(rest, _)| rest)
}

pub(super) fn quoted(input: &str) -> Parsed<'_, &str> {
    let between =
        |quote| delimited(char(quote), take_till(move |c| c == quote || c == '\n'), char(quote));
    alt((between('"'), between('\'')))
        .parse(skip_blank(input))
        .map_err(|_: Err<Fault>| Err::Failure(Fault::expected(input, "text in quotes")))
}

/// One or more of `item` with commas between, and perhaps one after.
#[inline]
pub(super) fn list<'a, T>(
    input: &'a str,
    item: impl FnMut(&'a str) -> Parsed<'a, T>,
) -> Parsed<'a, Vec<T>> {
    terminated(separated_list1(symbol(","), item), opt(symbol(","))).parse(input)
}

/// A list, which may be empty, and the `end` that closes it.
#[inline]
pub(super) fn list_until<'a, T>(
    input: &'a str,
    end: &'static str,
    item: impl FnMut(&'a str) -> Parsed<'a, T>,
) -> Parsed<'a, Vec<T>> {
    if let Some(rest) = after(input, end) {
        return Ok((rest, Vec::new()));
    }
    let (rest, items) = list(input, item).map_err(committed)?;
    Ok((expect(rest, end)?, items))
}

/// Makes an error final, so that no other reading of the text is tried.
pub(super) fn committed(error: Err<Fault>) -> Err<Fault> {
    match error {
        Err::Error(fault) => Err::Failure(fault),
        other => other,
    }
}

/// The part of `start` that lies before `rest`, without its leading blanks.
pub(super) fn between<'a>(start: &'a str, rest: &str) -> &'a str {
    skip_blank(&start[..start.len() - rest.len()])
}

pub(super) fn refused<'a, T>(at: &'a str, construct: &str) -> Parsed<'a, T> {
    Err(Err::Failure(Fault::unsupported(at, construct)))
}

pub(super) fn ended<'a, T>((rest, parsed): (&'a str, T)) -> Parsed<'a, T> {
    Ok((expect(rest, ";")?, parsed))
}
