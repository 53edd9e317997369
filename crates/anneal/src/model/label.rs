//! Variable names, of every kind that dimod serializes.

use std::fmt::{self, Display};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "a label must be a string, a number or a list of those")]
pub enum Label {
    Number(serde_json::Number),
    Text(String),
    Tuple(Vec<Label>),
}

impl Label {
    /// The labels 0 to `count` − 1.
    pub fn range(count: usize) -> Vec<Self> {
        (0..count).map(Self::from).collect()
    }

    /// The label as Python prints it inside a tuple.
    fn quoted(&self) -> String {
        match self {
            Self::Text(text) => format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'")),
            other => other.to_string(),
        }
    }
}

impl From<usize> for Label {
    fn from(index: usize) -> Self {
        Self::Number(index.into())
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// As Python's `str` prints it.
impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Tuple(parts) => {
                let parts: Vec<String> = parts.iter().map(Self::quoted).collect();
                write!(f, "({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
            }
        }
    }
}

/// A distinct JSON key for each label. Text is quoted only where 1 and "1" would collide.
pub fn keys_of(labels: &[Label]) -> Vec<String> {
    let plain: Vec<String> = labels.iter().map(Label::to_string).collect();
    if plain.iter().collect::<FxHashSet<_>>().len() == labels.len() {
        plain
    } else {
        labels.iter().map(Label::quoted).collect()
    }
}
