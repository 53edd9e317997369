//! Text for users that names parameters, which each front end spells in its own way.
//!
//! The core writes `⟦max_iterations⟧` for a parameter and `⟦solver=exact⟧` for one with a value.
//! The command line shows `--max-iterations` and `--solver exact`; Python shows `max_iter` and
//! `solver='exact'`.

use std::fmt;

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

impl<'a> Parameter<'a> {
    fn parse(placeholder: &'a str) -> Option<Self> {
        let (name, value) = match placeholder.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (placeholder, None),
        };
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        (!name.is_empty() && name.chars().all(is_name)).then_some(Self { name, value })
    }

    /// The spelling for Rust callers.
    fn as_field(parameter: Parameter) -> String {
        match parameter.value {
            Some(value) => format!("`{} = {value}`", parameter.name),
            None => format!("`{}`", parameter.name),
        }
    }
}

/// A sentence with placeholders for its parameters. It displays them as the options' fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message(String);

impl Message {
    pub(crate) fn new(template: impl Into<String>) -> Self {
        Self(template.into())
    }

    /// The text with its placeholders, to quote in another message.
    pub(crate) fn template(&self) -> &str {
        &self.0
    }

    /// Each stretch of plain text, with the parameter that follows it.
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<Parameter<'_>>)> {
        self.0.split_inclusive('⟧').map(|piece| {
            let placeholder = piece.strip_suffix('⟧').and_then(|piece| piece.rsplit_once('⟦'));
            placeholder
                .and_then(|(text, inner)| Some((text, Some(Parameter::parse(inner)?))))
                .unwrap_or((piece, None))
        })
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.pieces().filter_map(|(_, parameter)| parameter)
    }

    pub(crate) fn spelled(&self, spelling: Spelling) -> String {
        self.pieces().fold(String::new(), |sentence, (text, parameter)| {
            sentence + text + &parameter.map(spelling).unwrap_or_default()
        })
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.spelled(Parameter::as_field))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_placeholders_are_respelled() {
        let message = Message::new("⟦radius⟧ needs ⟦solver=paper⟧, not '⟦A b⟧', ⟧ or ⟦");
        assert_eq!(message.to_string(), "`radius` needs `solver = paper`, not '⟦A b⟧', ⟧ or ⟦");
        assert_eq!(message.parameters().map(|p| p.name).collect::<Vec<_>>(), ["radius", "solver"]);
    }
}
