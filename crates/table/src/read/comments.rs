//! The comment lines in which NumPy writes a header, with any mark and any separator.

use csv::StringRecord;
use rustc_hash::FxHashSet;

use super::line_end;
use super::row::{Row, is_comment_mark, is_value};

/// The names are sought in this many of the last lines.
const LAST_LINES: usize = 3;

/// The comment lines that a text starts with.
pub(super) struct Comments<'a> {
    /// Each line's mark and words.
    lines: Vec<(&'a str, &'a str)>,
    /// The text below them.
    pub(super) rest: &'a str,
}

impl<'a> Comments<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive(line_end(text)) {
            let bare = line.trim_end();
            let (mark, words) = bare.split_once(' ').unwrap_or((bare, ""));
            // "# of rooms" and "% of sales" are names.
            if !is_comment_mark(mark) || words.starts_with("of ") {
                break;
            }
            lines.push((mark, words));
            start += line.len();
        }
        Self { lines, rest: &text[start..] }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The lines as rows that start with `#`, if one of them names the cells of `data`, the first
    /// row below. That one is split by its own separator, and the others stay whole.
    pub(super) fn rows_above(&self, data: &Row) -> Option<Vec<Row>> {
        let width = data.cells.len();
        // "% change" may be a name too, unless the numbers are written as NumPy does.
        let is_numpy =
            data.is_spaced || data.iter().any(|cell| cell.contains("e+") || cell.contains("e-"));
        let named = |(place, &(mark, words)): (usize, &(&str, &'a str))| {
            Some((place, names(words, width).filter(|_| mark != "%" || is_numpy)?))
        };
        let (header, names) =
            self.lines.iter().enumerate().rev().take(LAST_LINES).find_map(named)?;
        let row = |(place, (_, words)): (usize, &(&str, &str))| {
            let cells: StringRecord = if place == header {
                let first = format!("#{}", names[0]);
                [&*first].into_iter().chain(names[1..].iter().copied()).collect()
            } else {
                [format!("# {words}")].into_iter().collect()
            };
            Row { line: place + 1, cells, ..Row::default() }
        };
        Some(self.lines.iter().enumerate().map(row).collect())
    }
}

/// `width` different names, by whichever separator gives that many.
fn names(words: &str, width: usize) -> Option<Vec<&str>> {
    ['\t', ';', '|', ',', ' '].into_iter().find_map(|separator| {
        let names = words.split(separator).map(|name| name.trim().trim_matches('"'));
        let names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        let fits = width > 1
            && names.len() == width
            && names.iter().collect::<FxHashSet<_>>().len() == width
            && !names.iter().all(|name| is_value(name));
        fits.then_some(names)
    })
}
