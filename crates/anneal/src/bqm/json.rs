//! dimod's `to_serializable` form of a model.

use std::io::{self, Write};

use qgibbs_support::error::{Error, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::{Bqm, Label, Notes, Vartype};

const TYPE: &str = "BinaryQuadraticModel";

#[derive(Serialize, Deserialize)]
struct ModelFields {
    variable_labels: Vec<Label>,
    variable_type: Vartype,
    offset: f64,
    #[serde(default)]
    info: Option<Notes>,
    linear_biases: Vec<f64>,
    quadratic_biases: Vec<f64>,
    quadratic_head: Vec<i64>,
    quadratic_tail: Vec<i64>,
}

/// What every dimod object says of itself.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Heading {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    version: Value,
}

/// Parses JSON that Python wrote; `what` completes "this is not …".
pub(crate) fn parse_json<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
        let is_delimiter = |c: char| c.is_whitespace() || "[]{},:".contains(c);
        let (before, after) =
            line.split_at_checked(cause.column().saturating_sub(1)).unwrap_or_default();
        let word = [before.rsplit(is_delimiter).next(), after.split(is_delimiter).next()];
        let word: String = word.into_iter().flatten().collect();
        // Python writes such numbers as `NaN` or `Infinity`, and other tools as `null`.
        let not_finite = word == "null" || word.parse().is_ok_and(|value: f64| !value.is_finite());
        let message = cause.to_string();
        Error::input(if cause.is_eof() {
            format!("the file is truncated: {message}")
        } else if not_finite {
            format!(
                "the value at line {} column {} is not a finite number",
                cause.line(),
                cause.column()
            )
        } else {
            format!("this is not {what}: {message}")
        })
    })
}

/// Parses the dimod object `kind`, whose version stands under the key `schema`.
pub(super) fn parse_dimod<T: DeserializeOwned>(text: &str, kind: &str, schema: &str) -> Result<T> {
    let what = format!("a dimod {kind}");
    let heading: Heading = parse_json(text, &what)?;
    if let Some(found) = heading.kind {
        ensure!(found.ends_with(kind), "this is a {found}, where a {kind} is needed");
    }
    if let Some(version) = heading.version[schema].as_str() {
        ensure!(
            matches!(version.split('.').next(), Some("2" | "3")),
            "{schema} {version} is not supported; qgibbs reads versions 2 and 3"
        );
    }
    parse_json(text, &what)
}

pub(super) fn read(text: &str) -> Result<Bqm> {
    let body: ModelFields = parse_dimod(text, TYPE, "bqm_schema")?;
    let (heads, tails, biases) = (body.quadratic_head, body.quadratic_tail, body.quadratic_biases);
    ensure!(
        heads.len() == biases.len() && tails.len() == biases.len(),
        "{} quadratic biases have {} heads and {} tails",
        biases.len(),
        heads.len(),
        tails.len()
    );
    let index = |index: i64| {
        u32::try_from(index).map_err(|_| {
            Error::input(format!("an interaction has the index {index}, which is no variable's"))
        })
    };
    let quadratic = (0..biases.len())
        .map(|at| Ok((index(heads[at])?, index(tails[at])?, biases[at])))
        .collect::<Result<_>>()?;
    let (labels, linear) = (body.variable_labels, body.linear_biases);
    let model = Bqm::new(labels, body.variable_type, linear, quadratic, body.offset)?;
    Ok(model.with_notes(body.info.unwrap_or_default()))
}

pub(super) fn write(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct ModelFile {
        #[serde(flatten)]
        heading: Value,
        #[serde(flatten)]
        body: ModelFields,
    }
    let heading = json!({
        "type": TYPE,
        "version": {"bqm_schema": "3.0.0"},
        "use_bytes": false,
        "index_type": "int32",
        "bias_type": "float64",
        "num_variables": model.variables(),
        "num_interactions": model.quadratic.len(),
    });
    let body = ModelFields {
        variable_labels: model.labels.clone(),
        variable_type: model.vartype,
        offset: model.offset,
        info: Some(model.notes.clone()),
        linear_biases: model.linear.clone(),
        quadratic_biases: model.quadratic.iter().map(|term| term.2).collect(),
        quadratic_head: model.quadratic.iter().map(|term| term.0.into()).collect(),
        quadratic_tail: model.quadratic.iter().map(|term| term.1.into()).collect(),
    };
    serde_json::to_writer(&mut *file, &ModelFile { heading, body })?;
    writeln!(file)
}
