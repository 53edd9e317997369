//! The JSON specs that `compile` and `maximum` read.

use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Error, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Number;

use super::numbers::{check_table, whole};

pub(crate) trait Spec: DeserializeOwned {
    /// Completes "this is not …".
    const WHAT: &'static str;
    const SHAPE: &'static str;

    /// An error names the key at which `text` has the wrong shape.
    fn parse(text: &str) -> Result<Self> {
        let refusal = |cause: String| {
            Error::input(format!("this is not {}: {cause}", Self::WHAT))
                .with_help(format!("write {}", Self::SHAPE))
        };
        if !text.trim_start().starts_with('{') {
            return Err(refusal("it is no JSON object".into()));
        }
        let mut reader = serde_json::Deserializer::from_str(text);
        let spec = serde_path_to_error::deserialize(&mut reader)
            .map_err(|error| refusal(error.to_string()))?;
        reader.end().map_err(|cause| refusal(cause.to_string()))?;
        Ok(spec)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LookupSpec {
    pub(crate) bits: usize,
    pub(crate) values: Vec<Number>,
    /// Whether the values are stored in two's complement.
    #[serde(default)]
    pub(crate) signed: bool,
}

impl Spec for LookupSpec {
    const WHAT: &'static str = "a lookup spec";
    const SHAPE: &'static str =
        r#"{"bits": b, "values": [..]}, with "signed": true for negative values"#;
}

impl LookupSpec {
    /// The bits that are loaded at each address.
    pub(super) fn words(&self) -> Result<Vec<u64>> {
        let Self { bits, values, signed } = self;
        ensure!((1..=64).contains(bits), "`bits` must be from 1 to 64, not {bits}");
        ensure!(!values.is_empty(), "`values` is empty");
        check_table(values.len(), *bits)?;
        let least = -(i128::from(*signed) << (bits - 1));
        let word = |(at, value): (usize, &Number)| match whole(value) {
            Some(value) if (least..least + (1 << bits)).contains(&value) => {
                Ok(value.rem_euclid(1 << bits) as u64)
            }
            Some(..0) if !signed => {
                bail!("values[{at}] is {value}, and a negative value needs \"signed\": true")
            }
            Some(_) if *signed => {
                bail!("values[{at}] is {value}, and {bits} signed bits hold {least} to {}", !least)
            }
            Some(_) => bail!("values[{at}] is {value}, which does not fit in {bits} bits"),
            None => bail!("values[{at}] is {value}, which is no whole number of {bits} bits"),
        };
        values.iter().enumerate().map(word).collect()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GibbsSpec {
    pub(crate) matrix: Vec<Vec<f64>>,
    pub(crate) weights: Vec<Number>,
    pub(crate) step: f64,
}

impl Spec for GibbsSpec {
    const WHAT: &'static str = "a Gibbs spec";
    const SHAPE: &'static str =
        r#"{"matrix": N rows of K numbers, "weights": K numbers, "step": a number}"#;
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ValuesSpec {
    pub(crate) values: Vec<Number>,
}

impl Spec for ValuesSpec {
    const WHAT: &'static str = "a table of values";
    const SHAPE: &'static str = r#"{"values": [..]}"#;
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GroverSpec {
    size: Option<usize>,
    marked: Option<Vec<usize>>,
    oracle: Option<String>,
    values: Option<Vec<Number>>,
    at_least: Option<Number>,
}

impl Spec for GroverSpec {
    const WHAT: &'static str = "a Grover spec";
    const SHAPE: &'static str = r#"{"size": N, "marked": [..]}, {"size": N, "oracle": "FILE.qasm"} or {"values": [..], "at_least": t}"#;
}

/// What a search looks for.
pub(crate) enum Marks {
    Listed {
        size: usize,
        marked: Vec<usize>,
    },
    /// The items that a circuit negates.
    Oracle {
        size: usize,
        circuit: Program,
    },
    AtLeast {
        values: Vec<Number>,
        threshold: Number,
    },
}

impl GroverSpec {
    /// `read` gives the circuit that `oracle` stands for.
    pub(crate) fn marks(self, read: impl FnOnce(&str) -> Result<Program>) -> Result<Marks> {
        let fault = match (self.size, self.marked, self.oracle, self.values, self.at_least) {
            (Some(size), Some(marked), None, None, None) => {
                return Ok(Marks::Listed { size, marked });
            }
            (Some(size), None, Some(oracle), None, None) => {
                return Ok(Marks::Oracle { size, circuit: read(&oracle)? });
            }
            (size, None, None, Some(values), Some(threshold)) => {
                let count = values.len();
                ensure!(
                    size.is_none_or(|size| size == count),
                    "`size` must be the number of `values`, {count}"
                );
                return Ok(Marks::AtLeast { values, threshold });
            }
            (_, None, None, Some(_), None) => "`values` needs `at_least`",
            (_, _, _, None, Some(_)) => "`at_least` needs `values`",
            (None, Some(_), None, None, _) | (None, None, Some(_), None, _) => "`size` is missing",
            _ => "it needs exactly one of `marked`, `oracle` and `values`",
        };
        Err(Error::input(format!("this is not {}: {fault}", Self::WHAT))
            .with_help(format!("write {}", Self::SHAPE)))
    }
}
