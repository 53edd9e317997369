//! The one error type, and the shorthands that make it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use miette::{NamedSource, SourceSpan};

use super::message::{Message, Parameter, Spelling, as_field};

/// The result of anything in qgibbs that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of failure an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, argument or option is wrong.
    Input,
    /// The job is past a stated limit of size or nesting.
    Limit,
    /// A file could not be read or written.
    Io,
    /// The caller asked the job to stop.
    Interrupted,
    /// qgibbs broke one of its own invariants.
    Internal,
}

/// A failure, with its place in the input and advice where there is any.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error(transparent)]
#[diagnostic(transparent)]
pub struct Error(Box<Details>);

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{}", message.spelled(as_field))]
struct Details {
    kind: ErrorKind,
    message: Message,
    advice: Option<Message>,
    /// `advice` as Rust callers read it.
    #[help]
    help: Option<String>,
    #[source_code]
    text: Option<NamedSource<String>>,
    #[label("here")]
    span: Option<SourceSpan>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, message, advice: None, help: None, text: None, span: None }))
    }

    pub fn input(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub fn limit(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub fn internal(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// `action` completes "cannot … PATH", as "read" or "write" do.
    pub fn io(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action} {}: {cause}", path.display()))
    }

    pub fn with_help(mut self, help: impl Into<Message>) -> Self {
        let advice = help.into();
        self.0.help = Some(advice.spelled(as_field));
        self.0.advice = Some(advice);
        self
    }

    /// Underlines the bytes `span` of `text`, which came from the file `name`.
    pub fn with_span(mut self, name: &str, text: &str, span: Range<usize>) -> Self {
        self.0.text = Some(NamedSource::new(name, text.to_owned()));
        self.0.span = Some(span.into());
        self
    }

    /// Puts `place`, such as a file's name, before the message.
    pub fn within(mut self, place: impl Display) -> Self {
        self.0.message = crate::message!("{place}: ", self.message());
        self
    }

    /// Puts the name of the parameter that asked for the failed step before the message.
    pub fn within_parameter(mut self, name: &str) -> Self {
        self.0.message = crate::message!(crate::parameter(name), ": ", self.message());
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The parameters that the message finds fault with.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.0.message.parameters()
    }

    /// The message and the advice, with parameters named as `spelling` writes them.
    pub fn spelled(&self, spelling: Spelling) -> (String, Option<String>) {
        let advice = self.0.advice.as_ref().map(|advice| advice.spelled(spelling));
        (self.0.message.spelled(spelling), advice)
    }

    /// The message with its parameters not yet spelled, to quote in another.
    pub fn message(&self) -> &Message {
        &self.0.message
    }

    /// The text that is at fault and the bytes of it to underline.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        let (text, span) = (self.0.text.as_ref()?, self.0.span?);
        Some((text.inner(), span.offset()..span.offset() + span.len()))
    }
}

/// The candidate that `typed` most resembles, for "did you mean" advice.
pub fn nearest_name<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Returns early with an input error, from a format string or a [`Message`].
#[macro_export]
macro_rules! bail {
    ($format:literal $($arguments:tt)*) => {
        return Err($crate::error::Error::input(format!($format $($arguments)*)))
    };
    ($message:expr $(,)?) => {
        return Err($crate::error::Error::input($message))
    };
}

/// Returns early with an input error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($message)+);
        }
    }};
}

pub use crate::{bail, ensure};
