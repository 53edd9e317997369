//! What a job tells its caller beside a result.

use std::fmt;
use std::ops::Deref;

use super::message::{Message, Spelling, as_field};

/// What sort of doubt a [`Warning`] raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// The result stands, but something about it or its input deserves a look.
    Advice,
    /// A solver stopped short of the gap that was asked for.
    NotConverged,
    /// A register or parameter has another name in the written file.
    Renamed,
}

/// A doubt about a result that is still returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: Message,
}

impl Warning {
    pub fn new(kind: WarningKind, text: impl Into<Message>) -> Self {
        Self { kind, message: text.into() }
    }

    /// What sort of doubt this is.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The text, with parameters named as `spelling` writes them.
    pub fn spelled(&self, spelling: Spelling) -> String {
        self.message.spelled(spelling)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.spelled(as_field))
    }
}

/// A job's warnings, in the order in which they arose.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Warnings(Vec<Warning>);

/// Text alone is a piece of advice.
impl<T: Into<Message>> From<T> for Warning {
    fn from(text: T) -> Self {
        Self::new(WarningKind::Advice, text)
    }
}

impl From<&Self> for Warning {
    fn from(warning: &Self) -> Self {
        warning.clone()
    }
}

impl Warnings {
    pub fn push(&mut self, warning: impl Into<Warning>) {
        self.0.push(warning.into());
    }

    /// Adds `warning` unless it was already given.
    pub fn push_once(&mut self, warning: impl Into<Warning>) {
        let warning = warning.into();
        if !self.contains(&warning) {
            self.0.push(warning);
        }
    }
}

/// One warning a line.
impl fmt::Display for Warnings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|warning| writeln!(formatter, "{warning}"))
    }
}

impl Deref for Warnings {
    type Target = [Warning];

    fn deref(&self) -> &[Warning] {
        &self.0
    }
}

impl<W: Into<Warning>> Extend<W> for Warnings {
    fn extend<I: IntoIterator<Item = W>>(&mut self, warnings: I) {
        self.0.extend(warnings.into_iter().map(W::into));
    }
}

impl<W: Into<Warning>> FromIterator<W> for Warnings {
    fn from_iter<I: IntoIterator<Item = W>>(warnings: I) -> Self {
        Self(warnings.into_iter().map(W::into).collect())
    }
}

impl IntoIterator for Warnings {
    type Item = Warning;
    type IntoIter = std::vec::IntoIter<Warning>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Warnings {
    type Item = &'a Warning;
    type IntoIter = std::slice::Iter<'a, Warning>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
