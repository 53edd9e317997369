//! Tells the names of a game's moves from its payoffs, when both may be numbers.

use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::ReadOptions;
use super::row::{Row, counts_up, is_value};
use crate::columns::Texts;
use crate::wording::quoted;

/// Whether a cell describes the names beside and below it, as `A/B` and `move` do.
fn is_corner_label(cell: &str) -> bool {
    const WORDS: [&str; 12] = [
        "move",
        "row",
        "strategy",
        "strategies",
        "player",
        "action",
        "name",
        "index",
        "id",
        "payoff",
        "label",
        "unnamed: 0",
    ];
    let cell = cell.to_lowercase();
    let is_word = |word: &str| cell == word || cell.strip_suffix('s') == Some(word);
    !is_value(&cell)
        && cell != "n/a"
        && cell != "#n/a"
        && (cell.contains(['/', '\\']) || cell.contains(" vs") || WORDS.into_iter().any(is_word))
}

fn is_numbering(cells: &[&str]) -> bool {
    cells.first().is_some_and(|first| ["0", "1"].contains(first))
        && counts_up(cells.iter().copied())
}

/// The steps between the cells, if they are rising numbers.
fn rises(cells: &[&str]) -> Option<Vec<f64>> {
    let numbers: Vec<f64> = cells.iter().map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
    let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    (!steps.is_empty() && steps.iter().all(|&step| step > 0.0)).then_some(steps)
}

/// Whether `row` names the `used` columns of the payoffs `below` it. A guess comes with a warning.
pub(super) fn is_header(
    row: &Row,
    below: &[Row],
    used: &[usize],
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> bool {
    let cells: Vec<&str> = used.iter().map(|&column| row.get(column)).collect();
    let Some((&corner, tops)) = cells.split_first() else { return true };
    let side: Vec<&str> = below.iter().map(|row| row.get(used[0])).collect();
    let (line, side_is_words) = (row.line, !side.iter().any(|cell| is_value(cell)));
    if !cells.iter().any(|cell| is_value(cell)) {
        return !cells.iter().all(|cell| options.is_gap(cell));
    }
    let is_label = is_corner_label(corner) && !side.iter().any(|cell| is_corner_label(cell))
        || options.row_names == Some(true) && !is_value(corner) && !side_is_words;
    if (corner.is_empty() || is_label) && options.row_names != Some(false) {
        let is_sure =
            is_numbering(tops) && is_numbering(&side) || corner.is_empty() && side_is_words;
        if !is_sure {
            let cell = if is_label { quoted(corner) } else { "empty".into() };
            warnings.push(message!(
                "row {line} is taken for the header, though it holds numbers, as its first \
             cell is {cell}; pass ",
                parameter("header_row"),
                " {line} if it is, or ",
                parameter("header_row"),
                " 0 if it holds payoffs"
            ));
        }
        return true;
    }
    let looks_like_names = match is_value(corner) {
        true => is_numbering(&cells) && cells.len() >= if corner == "0" { 2 } else { 3 },
        false => side_is_words && rises(tops).is_some(),
    };
    if looks_like_names {
        warnings.push(message!(
            "row {line} counts up like a header, but is read as payoffs; pass ",
            parameter("header_row"),
            " {line} if it names the columns, or ",
            parameter("header_row"),
            " 0 if there is no header"
        ));
    }
    false
}

/// Whether the first of `width` columns, which has these `cells` and perhaps a `name`, names the
/// rows. A doubt comes with a warning.
pub(super) fn is_index(
    name: Option<&str>,
    cells: &Texts,
    width: usize,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> bool {
    if let Some(given) = options.row_names {
        return given;
    }
    let cells: Vec<&str> = cells.iter().collect();
    let is_word = |cell: &&str| !cell.is_empty() && crate::numbers::read(cell) == [None; 2];
    if width == 1 || cells.iter().all(is_word) {
        return width > 1;
    }
    if let Some(name) = name.filter(|name| is_corner_label(name)) {
        if !is_numbering(&cells) {
            warnings.push(message!(
                format!(
                    "the column {} is taken for the rows' names, though it holds numbers; pass ",
                    quoted(name)
                ),
                parameter("row_names"),
                " if it names them, or ",
                parameter("no_row_names"),
                " if it holds payoffs"
            ));
        }
        return true;
    }
    let is_even = |steps: Vec<f64>| steps.len() > 1 && steps.iter().all(|&step| step == steps[0]);
    let is_regular = cells.len() > 1 && is_numbering(&cells)
        || name.is_some() && rises(&cells).is_some_and(is_even);
    if is_regular && width > 2 {
        warnings.push(message!(
            "the first column counts up like an index, but is read as payoffs; pass ",
            parameter("row_names"),
            " if it names the rows, or ",
            parameter("no_row_names"),
            " if it does not"
        ));
    }
    false
}
