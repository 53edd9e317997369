//! Text whose fields are separated by commas, semicolons, tabs, bars or spaces.

use std::borrow::Cow;

use csv::StringRecord;

use super::ReadOptions;
use super::layout::{self, Row};
use crate::support::error::{Error, Result, bail};
use crate::support::warning::Warnings;
use crate::table::Table;
use crate::table::columns::Origin;

/// In rising order of preference where they split the rows equally well, since a comma may be a
/// decimal mark.
const DELIMITERS: [u8; 4] = *b",|;\t";

pub(super) fn parse(
    name: &str,
    text: &str,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Table> {
    let delimiter = find_delimiter(text);
    let text = unpad_quotes(text, delimiter);
    let origin = if delimiter == b';' { Origin::Semicolons } else { Origin::Plain };
    layout::assemble(name, rows(&text, delimiter), origin, options, warnings)
}

/// The delimiter that splits most of the first rows into one and the same number of fields.
fn find_delimiter(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(1 << 16)];
    let agreement = |delimiter: &u8| {
        if !sample.as_bytes().contains(delimiter) {
            return (0, false);
        }
        let rows: Vec<Row> = rows(sample, *delimiter).take(40).flatten().collect();
        let widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
        let width = layout::most_common(&widths);
        let agreeing = widths.iter().filter(|&&other| other == width && width > 1).count();
        // Where rows are long the sample holds only a few, and any split of them is evidence.
        let few = sample.len() < text.len() && widths.len() < 4;
        let split = widths.iter().filter(|&&width| width > 1).count();
        (if few { split } else { agreeing }, width > 1)
    };
    let best = DELIMITERS.into_iter().max_by_key(agreement).filter(|best| agreement(best).0 > 0);
    let lines = sample.lines().filter(|line| !line.trim().is_empty());
    let spaced = || {
        let mut widths = lines.take(40).map(|line| line.split_whitespace().count());
        widths.next().is_some_and(|first| first > 1 && widths.all(|width| width == first))
    };
    best.unwrap_or_else(|| if spaced() { b' ' } else { b',' })
}

/// Drops the spaces between a delimiter and an opening quote, which would make the quote literal.
fn unpad_quotes(text: &str, delimiter: u8) -> Cow<'_, str> {
    if delimiter == b' ' || !text.contains(" \"") {
        return text.into();
    }
    let mut unpadded = String::with_capacity(text.len());
    let (mut in_quotes, mut at_start, mut just_closed) = (false, true, false);
    for c in text.chars() {
        if c == '"' && (in_quotes || at_start || just_closed) {
            if at_start {
                unpadded.truncate(unpadded.trim_end_matches(' ').len());
            }
            (in_quotes, just_closed, at_start) = (!in_quotes, in_quotes, false);
        } else if !in_quotes {
            at_start = c == char::from(delimiter) || c == '\n' || c == '\r' || at_start && c == ' ';
            just_closed = false;
        }
        unpadded.push(c);
    }
    unpadded.into()
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // The reader's own line numbers miss blank lines before a row and lone carriage returns.
    let line_end = super::line_end(text) as u8;
    let (mut counted, mut line) = (0, 1);
    let mut record = StringRecord::new();
    let mut next = move || {
        let before = reader.position().byte() as usize;
        if !reader.read_record(&mut record).map_err(|cause| Error::input(cause.to_string()))? {
            return Ok(None);
        }
        let source =
            text[before..reader.position().byte() as usize].trim_start_matches(['\r', '\n']);
        let start = reader.position().byte() as usize - source.len();
        line += text.as_bytes()[counted..start].iter().filter(|&&byte| byte == line_end).count();
        counted = start;
        let spans_lines = source.trim_end().contains(char::from(line_end));
        if spans_lines && source.matches('"').count() % 2 == 1 {
            bail!("row {line} opens a quote that is never closed");
        }
        let cells = match delimiter {
            b' ' => record.iter().filter(|cell| !cell.is_empty()).collect(),
            _ => record.clone(),
        };
        Ok(Some(Row { line, cells }))
    };
    std::iter::from_fn(move || next().transpose())
}
