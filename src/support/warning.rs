//! What a job tells its caller beside a result.

use std::fmt;
use std::ops::Deref;

use super::message::{Message, Spelling};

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
    /// `text` may name parameters, as any [`Message`] does.
    pub(crate) fn new(kind: WarningKind, text: impl Into<String>) -> Self {
        Self { kind, message: Message::new(text) }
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
        self.message.fmt(formatter)
    }
}

/// A job's warnings, in the order in which they arose.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Warnings(Vec<Warning>);

/// A warning, or the text of a piece of advice.
pub(crate) trait IntoWarning {
    fn into_warning(self) -> Warning;
}

impl IntoWarning for Warning {
    fn into_warning(self) -> Warning {
        self
    }
}

impl IntoWarning for &Warning {
    fn into_warning(self) -> Warning {
        self.clone()
    }
}

impl IntoWarning for String {
    fn into_warning(self) -> Warning {
        Warning::new(WarningKind::Advice, self)
    }
}

impl IntoWarning for &str {
    fn into_warning(self) -> Warning {
        Warning::new(WarningKind::Advice, self)
    }
}

impl Warnings {
    pub(crate) fn push(&mut self, warning: impl IntoWarning) {
        self.0.push(warning.into_warning());
    }

    /// Adds `warning` unless it was already given.
    pub(crate) fn push_once(&mut self, warning: impl IntoWarning) {
        let warning = warning.into_warning();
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

impl<W: IntoWarning> Extend<W> for Warnings {
    fn extend<I: IntoIterator<Item = W>>(&mut self, warnings: I) {
        self.0.extend(warnings.into_iter().map(W::into_warning));
    }
}

impl<W: IntoWarning> FromIterator<W> for Warnings {
    fn from_iter<I: IntoIterator<Item = W>>(warnings: I) -> Self {
        Self(warnings.into_iter().map(W::into_warning).collect())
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
