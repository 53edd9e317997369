//! Circuit diagrams, as text or SVG, with blocks as boxes.

mod layout;
mod options;
mod svg;
mod text;

use layout::Diagram;
pub use options::{DrawOptions, Format};
use qgibbs_support::error::{Error, Result, nearest_name};
use serde::Serialize;

use crate::ir::{Block, Program};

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
