//! What is wrong with a file, and where.

use nom::error::{ErrorKind, ParseError};
use qgibbs_support::Message;
use qgibbs_support::error::Error;

use super::blanks::skip_blank;

/// A value, or a fault at a place in the source.
pub(super) type Located<'a, T = ()> = Result<T, Fault<'a>>;

/// Longer lines are located by number only, not quoted.
const LONGEST_QUOTED_LINE: usize = 400;

pub(super) struct Fault<'a> {
    /// The part of the source that is at fault.
    pub(super) at: &'a str,
    problem: Problem,
}

enum Problem {
    /// `at` is the rest of the file. This allocates nothing, as the parser often tries and fails.
    Expected(&'static str),
    Described(Error),
}

impl<'a> Fault<'a> {
    pub(super) fn new(at: &'a str, error: Error) -> Self {
        Self { at, problem: Problem::Described(error) }
    }

    pub(super) fn expected(rest: &'a str, what: &'static str) -> Self {
        Self { at: rest, problem: Problem::Expected(what) }
    }

    pub(super) fn limit(at: &'a str, message: String) -> Self {
        Self::new(at, Error::limit(message))
    }

    pub(super) fn unsupported(at: &'a str, construct: &str) -> Self {
        Self::new(at, Error::input(format!("qgibbs does not read {construct}")))
    }

    pub(super) fn with_help(self, help: impl Into<Message>) -> Self {
        let (at, error) = self.described();
        Self::new(at, error.with_help(help))
    }

    fn described(self) -> (&'a str, Error) {
        let what = match self.problem {
            Problem::Described(error) => return (self.at, error),
            Problem::Expected(what) => what,
        };
        let rest = skip_blank(self.at);
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let token = &rest[..rest.ceil_char_boundary(word.clamp(1, 40))];
        let found = match token {
            "" => "the end of the file".into(),
            "/" if rest.starts_with("/*") => "a comment that never ends".into(),
            _ => format!("`{}`", token.escape_debug()),
        };
        // A missing `;` belongs to the line that lacks it.
        let skipped = &self.at[..self.at.len() - rest.len()];
        let at = if what == ";" && skipped.contains('\n') { &self.at[..0] } else { token };
        let what = if what.len() <= 2 { format!("`{what}`") } else { what.into() };
        (at, Error::input(format!("expected {what}, found {found}")))
    }

    /// The error, placed in whichever of `sources`, each a name and a text, holds the fault.
    pub(super) fn locate<'s>(self, sources: impl IntoIterator<Item = (&'s str, &'s str)>) -> Error {
        let (at, error) = self.described();
        for (name, text) in sources {
            let start = at.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
            let Some(before) = text.get(..start) else { continue };
            let line = before.matches('\n').count() + 1;
            let line_start = before.rfind('\n').map_or(0, |end| end + 1);
            let column = before[line_start..].chars().count() + 1;
            let error = error.within(format!("{name}:{line}:{column}"));
            // The report quotes the lines on either side too.
            let mut quoted = text.lines().skip(line.saturating_sub(2)).take(3);
            if quoted.any(|line| line.len() > LONGEST_QUOTED_LINE) {
                return error;
            }
            let length = at.lines().next().map_or(0, str::len);
            return error.with_span(name, text, start..start + length);
        }
        error
    }
}

impl<'a> ParseError<&'a str> for Fault<'a> {
    fn from_error_kind(rest: &'a str, _: ErrorKind) -> Self {
        Self::expected(rest, "something else")
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

/// Returns early with an input error at a place in the source.
macro_rules! refuse {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::qasm::read::fault::Fault::new(
            $at,
            qgibbs_support::error::Error::input(format!($($message)+)),
        ))
    };
}

pub(super) use refuse;
