//! What to draw, and how.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Svg,
}

#[derive(Clone, Debug)]
pub struct DrawOptions {
    pub format: Format,
    /// The block to draw in place of the whole circuit.
    pub block: Option<String>,
    /// How many levels of blocks to open.
    pub expand: u32,
    /// With more qubits than this, neighbours in a register share a wire.
    pub max_wires: usize,
    pub max_operations: usize,
    /// The characters in a line, after which the diagram folds.
    pub width: usize,
}

impl Default for DrawOptions {
    fn default() -> Self {
        let (max_wires, max_operations, width) = (32, 300, 100);
        Self { format: Format::Text, block: None, expand: 0, max_wires, max_operations, width }
    }
}
