//! Diagrams in box-drawing characters.

use super::layout::{Diagram, Glyph, Mark, Symbol};

pub(super) fn render(diagram: &Diagram, width: usize) -> String {
    let (folds, margin) = (diagram.folds(width), diagram.label_width());
    let mut text = String::new();
    for (position, fold) in folds.iter().enumerate() {
        // Even lines are gaps and odd lines are wires.
        let mut lines = vec![Vec::new(); 2 * diagram.wires.len() + 1];
        for column in fold.clone() {
            let (start, width) = (lines[0].len(), diagram.column_width(column));
            for (line, cells) in lines.iter_mut().enumerate() {
                cells.resize(start + width, if line % 2 == 1 { '─' } else { ' ' });
            }
            for symbol in &diagram.columns[column] {
                paint(symbol, start + width / 2, &mut lines);
            }
        }
        let last = position + 1 == folds.len();
        let end = if !last {
            "»"
        } else if diagram.truncated {
            "…"
        } else {
            ""
        };
        for (line, cells) in lines.iter().enumerate() {
            let (name, end) =
                if line % 2 == 1 { (diagram.wires[line / 2].as_str(), end) } else { ("", "") };
            text += format!("{name:>margin$} {}{end}", String::from_iter(cells)).trim_end();
            text.push('\n');
        }
    }
    text.trim_matches('\n').to_owned() + "\n"
}

fn paint(symbol: &Symbol, centre: usize, lines: &mut [Vec<char>]) {
    let (top, bottom) = (2 * symbol.span().start() + 1, 2 * symbol.span().end() + 1);
    let mut put = |line: usize, text: &str| {
        let start = centre - text.chars().count() / 2;
        lines[line][start..].iter_mut().zip(text.chars()).for_each(|(cell, c)| *cell = c);
    };
    let (label, inner) = (symbol.label.as_str(), symbol.label.chars().count());
    let connects = |line: usize| line % 2 == 1 && symbol.wires.contains(&(line / 2));
    match &symbol.shape {
        Glyph::Box { .. } if symbol.is_tall() => {
            put(top - 1, &format!("┌{}┐", "─".repeat(inner)));
            for line in top..=bottom {
                let text = if line == (top + bottom) / 2 { label } else { "" };
                let (left, right) = if connects(line) { ('┤', '├') } else { ('│', '│') };
                put(line, &format!("{left}{text:inner$}{right}"));
            }
            put(bottom + 1, &format!("└{}┘", "─".repeat(inner)));
        }
        Glyph::Box { .. } => put(top, &format!("[{label}]")),
        Glyph::Marks(marks) => {
            (top..=bottom).for_each(|line| put(line, if line % 2 == 1 { "┼" } else { "│" }));
            for (mark, wire) in marks.iter().zip(&symbol.wires) {
                let sign = match mark {
                    Mark::Control => "●",
                    Mark::Target if label.is_empty() => "⊕",
                    Mark::Target => "~⊕─",
                    Mark::Cross => "×",
                };
                put(2 * wire + 1, sign);
            }
        }
        Glyph::Fence => {
            (top..=bottom)
                .filter(|&line| line % 2 == 0 || connects(line))
                .for_each(|line| put(line, "┊"));
            put(top - 1, label);
        }
    }
}
