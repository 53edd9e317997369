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
