//! Circuit diagrams, as text or SVG, with blocks as boxes.

mod layout;
mod svg;
mod text;

use layout::Diagram;
use qgibbs_support::error::{Error, Result, nearest_name};
use serde::Serialize;

use crate::ir::{Block, Program};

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

#[derive(Debug, Serialize)]
pub struct Drawing {
    pub format: Format,
    pub drawing: String,
    pub wires: usize,
    pub operations: usize,
    /// Whether the circuit goes on past the end of the drawing.
    pub truncated: bool,
}

pub fn draw(program: &Program, options: &DrawOptions) -> Result<Drawing> {
    let block = match &options.block {
        Some(name) => block_named(program, name)?,
        None => &program.main,
    };
    let diagram = Diagram::new(program, block, options)?;
    Ok(Drawing {
        format: options.format,
        drawing: match options.format {
            Format::Text => text::render(&diagram, options.width),
            Format::Svg => svg::render(&diagram, options.width),
        },
        wires: diagram.wires.len(),
        operations: diagram.columns.iter().map(Vec::len).sum(),
        truncated: diagram.truncated,
    })
}

fn block_named<'a>(program: &'a Program, name: &str) -> Result<&'a Block> {
    let blocks = program.blocks();
    blocks.iter().find(|block| block.name() == name).map(|block| &***block).ok_or_else(|| {
        let nearest = nearest_name(name, blocks.iter().map(|block| block.name()));
        Error::input(format!("the circuit uses no block `{name}`"))
            .with_help(format!("the nearest name is `{}`", nearest.unwrap_or_default()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Kind, Role};

    #[test]
    fn markup_in_names_stays_text() {
        let mut builder = Builder::default();
        builder.register("<b>&\n", 1);
        builder.gate(Kind::H, &[0]);
        let program = Program::new(builder.finish("main", Role::Plain), Vec::new());
        let svg =
            draw(&program, &DrawOptions { format: Format::Svg, ..DrawOptions::default() }).unwrap();
        assert!(svg.drawing.contains(">&lt;b&gt;&amp; </text>"), "{}", svg.drawing);
    }
}
