//! One row of a file, before it is known to be a title, the header or data.

use csv::StringRecord;

use crate::{dates, numbers};

#[derive(Default)]
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: StringRecord,
    /// The cells that a workbook stores as numbers; empty for text.
    pub(super) numbers: Vec<Option<f64>>,
    /// The lines just above it that hold nothing at all.
    pub(super) blank_lines: usize,
    /// Whether its first field is surely a whole cell, and not the start of a number like 1,5.
    pub(super) starts_whole: bool,
    /// Whether spaces separate its cells, so that a comment's words look like cells.
    pub(super) is_spaced: bool,
}

fn trim(cell: &str) -> &str {
    let visible = |byte: &u8| byte.is_ascii_graphic();
    let bytes = cell.as_bytes();
    if bytes.first().is_some_and(visible) && bytes.last().is_some_and(visible) {
        return cell;
    }
    cell.trim_matches(|c: char| c.is_whitespace() || ['\0', '\u{200B}', '\u{FEFF}'].contains(&c))
}

pub(super) fn is_value(cell: &str) -> bool {
    numbers::read(cell) != [None; 2] || dates::read(cell) != [None; 2]
}

pub(super) fn is_comment_mark(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c == '#' || c == '%')
}

/// Whether the cells are whole numbers that rise by one, as pandas names rows and columns.
pub(super) fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u32>> = cells.map(|cell| cell.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1)))
}

/// The most frequent of `counts`, and the largest of those that tie.
pub(super) fn most_common(counts: &[usize]) -> usize {
    let frequency = |count: usize| counts.iter().filter(|&&other| other == count).count();
    counts.iter().copied().max_by_key(|&count| (frequency(count), count)).unwrap_or(0)
}

impl Row {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trim)
    }

    #[inline]
    pub(super) fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trim)
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|cell| !cell.is_empty())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    pub(super) fn is_code_fence(&self) -> bool {
        self.cells.len() == 1 && self.get(0).starts_with("```")
    }

    /// Whether the row only says something, as "Source: our survey" does.
    pub(super) fn is_note(&self) -> bool {
        let first = self.get(0);
        let sentence = first.contains(' ') || first.starts_with('#');
        let is_comment = is_comment_mark(first) || first.starts_with("# ");
        is_comment || self.filled().nth(1).is_none() && sentence && !is_value(first)
    }

    /// Whether it is a comment that only its spaces have split into cells.
    pub(super) fn is_split_comment(&self) -> bool {
        self.is_spaced && is_comment_mark(self.get(0)) && !self.iter().skip(1).take(1).any(is_value)
    }

    /// The cell that calls this row a total, and its column.
    pub(super) fn total_label(&self) -> Option<(usize, &str)> {
        const WORDS: [&str; 7] =
            ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];
        let is_total =
            |cell: &str| WORDS.iter().any(|w| cell.trim_end_matches(':').eq_ignore_ascii_case(w));
        self.iter().enumerate().find(|(_, cell)| is_total(cell))
    }

    /// Whether the row is only dashes, as a rule under the header or a row of no units is.
    pub(super) fn is_dashes(&self) -> bool {
        self.filled().all(|cell| cell.chars().all(|c| "-–—=:+ ".contains(c)))
    }
}
