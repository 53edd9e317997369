//! Text for users that names parameters, which each front end spells in its own way.
//!
//! `message!(parameter("max_iterations"), " needs ", setting("solver", "exact"))` reads
//! "--max-iterations needs --solver exact" on the command line, and "max_iter needs
//! solver='exact'" in Python.

use std::fmt::Display;

/// A parameter that a message names, with the value that it speaks of, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    /// The name of the field in the job's options, such as `max_iterations`.
    pub name: &'a str,
    /// One of the parameter's named values, such as `exact`.
    pub value: Option<&'a str>,
}

/// How a front end writes a parameter.
pub type Spelling = fn(Parameter) -> String;

/// The spelling for Rust callers.
pub fn as_field(parameter: Parameter) -> String {
    match parameter.value {
        Some(value) => format!("`{} = {value}`", parameter.name),
        None => format!("`{}`", parameter.name),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Parameter { name: String, value: Option<String> },
}

/// Plain text and parameters, in order. It has no `Display`, so that no part of the core can
/// choose a spelling by accident.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Piece>);

/// Names a parameter of the job.
pub fn parameter(name: &str) -> Message {
    Message(vec![Piece::Parameter { name: name.into(), value: None }])
}

/// Names a parameter with one of its values.
pub fn setting(name: &str, value: impl Display) -> Message {
    Message(vec![Piece::Parameter { name: name.into(), value: Some(value.to_string()) }])
}

impl Message {
    /// This message, and `next` after it.
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Parameter { name, value } => Some(Parameter { name, value: value.as_deref() }),
        })
    }

    pub fn spelled(&self, spelling: Spelling) -> String {
        let spell = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Parameter { name, value } => {
                spelling(Parameter { name, value: value.as_deref() })
            }
        };
        self.0.iter().map(spell).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&Self> for Message {
    fn from(message: &Self) -> Self {
        message.clone()
    }
}

/// Joins pieces into a [`Message`]. A literal is a format string that may name variables, and any
/// other piece is text or a message.
#[macro_export]
macro_rules! message {
    (@join $start:expr;) => { $start };
    (@join $start:expr; $text:literal $(, $($rest:tt)*)?) => {
        $crate::message!(@join $start.then(format!($text)); $($($rest)*)?)
    };
    (@join $start:expr; $piece:expr $(, $($rest:tt)*)?) => {
        $crate::message!(@join $start.then($piece); $($($rest)*)?)
    };
    ($($pieces:tt)+) => { $crate::message!(@join $crate::Message::default(); $($pieces)+) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_parameters_are_respelled() {
        let typed = "radius";
        let message =
            message!(parameter("radius"), " needs ", setting("solver", "paper"), ", not '{typed}'");
        assert_eq!(message.spelled(as_field), "`radius` needs `solver = paper`, not 'radius'");
        assert_eq!(message.parameters().map(|p| p.name).collect::<Vec<_>>(), ["radius", "solver"]);
    }
}
