//! Text whose fields are separated by commas, semicolons, tabs, bars or spaces.

use std::borrow::Cow;

use csv::StringRecord;
use qgibbs_support::error::{Error, Result, bail};
use qgibbs_support::warning::Warnings;

use super::comments::Comments;
use super::layout::Extent;
use super::row::{Row, is_value, most_common};
use super::{Purpose, ReadOptions, layout, line_end};
use crate::table::Origin;
use crate::{DecimalMark, Table};

/// In rising order of preference where they split the rows equally well, since a comma may be a
/// decimal mark.
const DELIMITERS: [u8; 4] = *b",|;\t";
/// The delimiter is sought in this many rows.
const SAMPLE_ROWS: usize = 40;

pub(super) fn parse(
    name: &str,
    text: &str,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Table> {
    let (above, text, syntax) = match commented_header(text, options) {
        Some(found) => found,
        None => (Vec::new(), text, Syntax::of(text, options)),
    };
    let text = syntax.unpad_quotes(text);
    let origin = match syntax.delimiter {
        b',' => Origin::Commas,
        b';' => Origin::Semicolons,
        _ => Origin::Delimited,
    };
    let line_end = line_end(&text) as u8;
    let lines = text.matches(char::from(line_end)).count();
    let extent = Extent { rows: lines + 1, bytes: text.len() };

    // Empty lines at the end are cells too, where a table to predict has one column.
    let end = &text[text.trim_end_matches(['\r', '\n']).len()..];
    let blank_lines = end.bytes().filter(|&byte| byte == line_end).count().checked_sub(2);
    let last =
        blank_lines.map(|blank_lines| Ok(Row { line: lines, blank_lines, ..Row::default() }));
    let offset = above.len();
    let rows = syntax
        .rows(&text)
        .chain(last)
        .map(|row| row.map(|row| Row { line: row.line + offset, ..row }));
    layout::assemble(name, above.into_iter().map(Ok).chain(rows), extent, origin, options, warnings)
}

/// Where comments name the columns of the numbers below them: those comments as rows, the text of
/// the numbers and its syntax, which the comments need not share.
fn commented_header<'a>(
    text: &'a str,
    options: &ReadOptions,
) -> Option<(Vec<Row>, &'a str, Syntax)> {
    let comments = Some(Comments::of(text)).filter(|comments| !comments.is_empty())?;
    let syntax = Syntax::of(comments.rest, options);
    let first = syntax.rows(comments.rest).next()?.ok()?;
    let is_number = |cell: &str| is_value(cell) || !cell.is_empty() && options.is_gap(cell);
    let rows = comments.rows_above(&first).filter(|_| first.iter().all(is_number))?;
    Some((rows, comments.rest, syntax))
}

/// How a file separates and quotes its fields.
#[derive(Clone, Copy)]
struct Syntax {
    delimiter: u8,
    quote: u8,
}

impl Syntax {
    fn of(text: &str, options: &ReadOptions) -> Self {
        let sample = &text[..text.floor_char_boundary(1 << 16)];
        let with = |delimiter, text| Self { delimiter, quote: find_quote(text, delimiter) };
        // The delimiter splits most of the first rows into one and the same number of fields.
        let agreement = |&delimiter: &u8| {
            if !sample.as_bytes().contains(&delimiter) {
                return (0, false);
            }
            let rows = with(delimiter, sample).first_rows(sample);
            let widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
            let width = most_common(&widths);
            let agreeing = widths.iter().filter(|&&other| other == width && width > 1).count();
            // Where rows are long the sample holds only a few, and any split of them is evidence.
            let few = sample.len() < text.len() && widths.len() < 4;
            let split = widths.iter().filter(|&&width| width > 1).count();
            (if few { split } else { agreeing }, width > 1)
        };
        let best =
            DELIMITERS.into_iter().max_by_key(agreement).filter(|best| agreement(best).0 > 0);
        let spaced = with(b' ', sample).first_rows(sample);
        // Words and dates hold spaces too, so spaces must leave more values than another delimiter.
        let is_better =
            |rival: u8| value_share(&spaced) > value_share(&with(rival, sample).first_rows(sample));
        let delimiter = match best {
            None | Some(b',') if is_one_column_of_values(sample, options) => b';',
            None | Some(b',') if is_spaced(&spaced) && best.is_none_or(is_better) => b' ',
            _ => best.unwrap_or(b','),
        };
        with(delimiter, text)
    }

    fn first_rows(self, sample: &str) -> Vec<Row> {
        self.rows(sample).take(SAMPLE_ROWS).flatten().collect()
    }

    /// Drops the spaces between a delimiter and an opening quote, which would make it literal.
    fn unpad_quotes(self, text: &str) -> Cow<'_, str> {
        let (delimiter, quote) = (char::from(self.delimiter), char::from(self.quote));
        if delimiter == ' ' || !text.contains(&format!(" {quote}")) {
            return text.into();
        }
        let mut unpadded = String::with_capacity(text.len());
        let (mut in_quotes, mut at_start, mut just_closed) = (false, true, false);
        for c in text.chars() {
            let is_escaped = self.escape().is_some() && unpadded.ends_with('\\');
            if c == quote && !is_escaped && (in_quotes || at_start || just_closed) {
                if at_start {
                    unpadded.truncate(unpadded.trim_end_matches(' ').len());
                }
                (in_quotes, just_closed, at_start) = (!in_quotes, in_quotes, false);
            } else if !in_quotes {
                at_start = c == delimiter || c == '\n' || c == '\r' || at_start && c == ' ';
                just_closed = false;
            }
            unpadded.push(c);
        }
        unpadded.into()
    }

    /// Weka, which writes single quotes, and R's `write.table` put a backslash before a quote.
    fn escape(self) -> Option<u8> {
        (self.quote == b'\'' || self.delimiter == b' ').then_some(b'\\')
    }

    fn rows(self, text: &str) -> impl Iterator<Item = Result<Row>> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .quote(self.quote)
            .escape(self.escape())
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        // The reader's own line numbers miss blank lines before a row and lone carriage returns.
        let (line_end, quote) = (line_end(text), char::from(self.quote));
        let line_ends =
            move |text: &str| text.bytes().filter(|&byte| byte == line_end as u8).count();
        let (mut counted, mut last_line) = (0, 0);
        let mut record = StringRecord::new();
        let mut next = move || {
            let before = reader.position().byte() as usize;
            if !reader.read_record(&mut record).map_err(|cause| Error::input(cause.to_string()))? {
                return Ok(None);
            }
            let end = reader.position().byte() as usize;
            let source = text[before..end].trim_start_matches(['\r', '\n']);
            let start = end - source.len();
            let source = source.trim_end_matches(['\r', '\n']);
            let line = last_line.max(1) + line_ends(&text[counted..start]);
            let blank_lines = (line - last_line).saturating_sub(1);
            (counted, last_line) = (start + source.len(), line + line_ends(source));
            if last_line > line && source.matches(quote).count() % 2 == 1 {
                bail!("row {line} opens a quote that is never closed");
            }
            let cells = match self.delimiter {
                b' ' => record.iter().filter(|cell| !cell.is_empty()).collect(),
                _ => record.clone(),
            };
            let starts_whole = self.delimiter != b',' || source.starts_with(quote);
            let is_spaced = self.delimiter == b' ';
            Ok(Some(Row { line, cells, numbers: Vec::new(), blank_lines, starts_whole, is_spaced }))
        };
        std::iter::from_fn(move || next().transpose())
    }
}

/// A single quote where no field opens with a double one, and each that opens with a single one
/// closes with it on its line. So `'s-Hertogenbosch` and a spreadsheet's `'007` stay as they are.
fn find_quote(text: &str, delimiter: u8) -> u8 {
    let ends_field = |c: char| c == char::from(delimiter) || c == '\n' || c == '\r';
    let is_padding = |c: char| c == ' ' && delimiter != b' ';
    let opens = |at: usize| {
        text[..at].trim_end_matches(is_padding).chars().next_back().is_none_or(ends_field)
    };
    let closes = |at: usize| {
        let after = text[at + 1..].trim_start_matches(is_padding);
        !text[..at].ends_with('\\') && after.chars().next().is_none_or(ends_field)
    };
    let mut quotes = text.match_indices('\'').map(|(at, _)| at);
    let mut fields = 0;
    while let Some(start) = quotes.find(|&at| opens(at)) {
        match quotes.find(|&at| closes(at)) {
            Some(end) if !text[start..end].contains(['\n', '\r']) => fields += 1,
            _ => return b'"',
        }
    }
    if fields > 0 && !text.match_indices('"').any(|(at, _)| opens(at)) { b'\'' } else { b'"' }
}

/// Whether the lines below one name are single values with commas in them, such as `1,5`.
fn is_one_column_of_values(sample: &str, options: &ReadOptions) -> bool {
    let lines = sample.split(line_end(sample)).map(str::trim).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(SAMPLE_ROWS).collect();
    let (names, values) = lines.split_at(lines.iter().take_while(|line| !is_value(line)).count());
    let name = names.iter().rfind(|line| !options.is_gap(line));
    // Two columns of whole numbers look the same, and payoffs may stand right under a title.
    let is_named = name.is_some() && options.purpose != Purpose::Payoffs;
    name.is_none_or(|name| !name.contains(','))
        && (is_named || options.decimal == Some(DecimalMark::Comma))
        && values.iter().any(|line| line.contains(','))
        && values.iter().all(|line| is_value(line) || options.is_gap(line))
}

/// Whether spaces split the rows evenly. One column of names or of times may split evenly too, so
/// only numbers vouch for a table whose first row differs, as a title or R's header does.
fn is_spaced(rows: &[Row]) -> bool {
    let rows: Vec<&Row> = rows.iter().filter(|row| !row.is_empty() && !row.is_note()).collect();
    let (head, data) = rows.split_at(rows.len() / 2);
    let Some(width) = data.first().map(|row| row.cells.len()) else { return false };
    let are_even = |rows: &[&Row]| rows.iter().all(|row| row.cells.len() == width);
    let are_numbers = data.iter().any(|row| row.iter().any(is_value))
        && !data.iter().all(|row| is_value(&row.iter().collect::<Vec<_>>().join(" ")));
    let has_header = head
        .iter()
        .take_while(|row| !row.iter().all(is_value))
        .any(|row| (width - 1..=width).contains(&row.cells.len()) && row.cells.len() > 1);
    let is_all_numbers = data.iter().all(|row| row.iter().all(is_value));
    width > 1 && are_even(data) && (are_even(head) || are_numbers && (has_header || is_all_numbers))
}

/// The share of the lower rows' cells that are numbers or dates.
fn value_share(rows: &[Row]) -> f64 {
    let cells = || rows[rows.len() / 2..].iter().flat_map(|row| row.iter().take(100));
    cells().filter(|cell| is_value(cell)).count() as f64 / cells().count().max(1) as f64
}
