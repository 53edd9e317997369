//! How the command line spells the core's parameters and their named values.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use qgibbs_support::message::Parameter;
use qgibbs_support::named::Named;

/// A parameter as its flag, such as `--max-iterations` or `--solver exact`.
pub(super) fn as_flag(Parameter { name, value }: Parameter) -> String {
    let flag = if name == "k" { "-k".into() } else { format!("--{}", name.replace('_', "-")) };
    value.map_or_else(|| flag.clone(), |value| format!("{flag} {value}"))
}

/// The parser of a flag that takes one of `T`'s names; each value's doc comment is its help.
pub(super) fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let offered = T::all().iter().map(|value| {
        let help = value.get_documentation().map(|lines| lines.trim().replace('\n', " "));
        help.into_iter().fold(PossibleValue::new(value.name()), PossibleValue::help)
    });
    PossibleValuesParser::new(offered).try_map(|name| T::from_name("value", &name))
}

/// Text without the control characters by which a user's file could drive the terminal. They are
/// written as JSON writes them, so that JSON keeps its meaning.
pub(super) fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() && c != '\n' && c != '\t' {
            true => shown += &format!("\\u{:04x}", u32::from(c)),
            false => shown.push(c),
        }
    }
    shown
}
