//! Diagrams as SVG.

use super::layout::{Diagram, Glyph, Mark, Symbol};

/// The width of a character, and the distance between wires, in pixels.
const CELL: usize = 9;
const ROW: usize = 36;
const INK: &str = "#1f2933";

fn text(x: usize, y: usize, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let y = y + 5;
    format!(
        "<text x='{x}' y='{y}' text-anchor='{anchor}' fill='{INK}' stroke='none'>{words}</text>\n"
    )
}

fn line([x1, y1]: [usize; 2], [x2, y2]: [usize; 2], style: &str) -> String {
    format!("<line x1='{x1}' y1='{y1}' x2='{x2}' y2='{y2}'{style}/>\n")
}

fn circle(x: usize, y: usize, radius: usize, fill: &str) -> String {
    format!("<circle cx='{x}' cy='{y}' r='{radius}' fill='{fill}'/>\n")
}

pub(super) fn render(diagram: &Diagram, width: usize) -> String {
    let (folds, left) = (diagram.folds(width), (diagram.label_width() + 2) * CELL);
    let (mut body, mut top, mut widest) = (String::new(), ROW + 4, 0);
    for (position, fold) in folds.iter().enumerate() {
        let (mut symbols, mut x) = (String::new(), left);
        for column in fold.clone() {
            let width = diagram.column_width(column) * CELL;
            symbols.extend(
                diagram.columns[column].iter().map(|symbol| paint(symbol, x + width / 2, top)),
            );
            x += width;
        }
        for (wire, name) in diagram.wires.iter().enumerate() {
            let y = top + wire * ROW;
            body += &text(left - CELL, y, "end", name);
            body += &line([left, y], [x + CELL, y], " stroke='#7b8794'");
            if position + 1 < folds.len() || diagram.truncated {
                body += &text(
                    x + 2 * CELL,
                    y,
                    "middle",
                    if position + 1 < folds.len() { "»" } else { "…" },
                );
            }
        }
        body += &symbols;
        (top, widest) = (top + (diagram.wires.len() + 1) * ROW, widest.max(x + 3 * CELL));
    }
    let height = top - ROW;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{widest}' height='{height}' \
         viewBox='0 0 {widest} {height}' font-family='monospace' font-size='14'>\n\
         <rect width='{widest}' height='{height}' fill='white'/>\n<g stroke='{INK}'>\n{body}</g>\n</svg>\n"
    )
}

fn paint(symbol: &Symbol, x: usize, first_wire: usize) -> String {
    let y_of = |wire: &usize| first_wire + wire * ROW;
    let (top, bottom) = (y_of(symbol.span().start()), y_of(symbol.span().end()));
    let wires = || symbol.span().filter(|wire| symbol.wires.contains(wire));
    match &symbol.shape {
        Glyph::Box { is_block } => {
            let (width, height) = ((symbol.width() - 2) * CELL, bottom - top + 26);
            let (left, fill) = (x - width / 2, if *is_block { "#dbeafe" } else { "#f5f7fa" });
            let mut svg = format!(
                "<rect x='{left}' y='{}' width='{width}' height='{height}' rx='3' fill='{fill}'/>\n",
                top - 13
            );
            // Pins tell the wires that enter the box from those that pass behind it.
            for y in wires().filter(|_| top != bottom).map(|wire| y_of(&wire)) {
                svg.extend([circle(left, y, 2, INK), circle(left + width, y, 2, INK)]);
            }
            svg + &text(x, (top + bottom) / 2, "middle", &symbol.label)
        }
        Glyph::Marks(marks) => {
            let mut svg = line([x, top], [x, bottom], "");
            for (mark, y) in marks.iter().zip(symbol.wires.iter().map(y_of)) {
                svg += &match mark {
                    Mark::Control => circle(x, y, 4, INK),
                    Mark::Target => {
                        let fill = if symbol.label.is_empty() { "white" } else { "#fde68a" };
                        circle(x, y, 9, fill)
                            + &line([x - 9, y], [x + 9, y], "")
                            + &line([x, y - 9], [x, y + 9], "")
                    }
                    Mark::Cross => {
                        line([x - 6, y - 6], [x + 6, y + 6], "")
                            + &line([x - 6, y + 6], [x + 6, y - 6], "")
                    }
                };
            }
            svg
        }
        Glyph::Fence => {
            let dash =
                |y: usize| line([x, y - ROW / 2], [x, y + ROW / 2], " stroke-dasharray='3 3'");
            wires().map(|wire| dash(y_of(&wire))).collect::<String>()
                + &text(x, top - 28, "middle", &symbol.label)
        }
    }
}
