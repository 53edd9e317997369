//! The `info` of dimod's files, where anyone may note anything.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Notes(Map<String, Value>);

impl Notes {
    /// The fields of a struct.
    pub fn of(fields: &impl Serialize) -> Self {
        Self(serde_json::to_value(fields).and_then(serde_json::from_value).unwrap_or_default())
    }

    /// The note under `key`, if there is one of that type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.0.get(key)?).ok()
    }

    pub fn set(&mut self, key: &str, note: &impl Serialize) {
        self.0.insert(key.into(), serde_json::to_value(note).unwrap_or_default());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
