//! Gathers a file's rows into columns, leaving out the totals and notes below them.

use std::collections::VecDeque;

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use rustc_hash::FxHashSet;

use super::header::{Headings, take_header};
use super::row::{Row, counts_up, is_value};
use super::{Purpose, ReadOptions, moves};
use crate::columns::{Cells, Texts};
use crate::table::{Margins, Origin};
use crate::wording::{counted, quoted};
use crate::{Column, Table, check_size};

/// The header is sought among this many rows.
const TOP_ROWS: usize = 50;
/// Totals and notes are sought among this many.
const BOTTOM_ROWS: usize = 5;

/// The most that a file can hold, where that is known before its rows are read.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) rows: usize,
    pub(super) bytes: usize,
}

pub(super) fn assemble(
    name: &str,
    rows: impl Iterator<Item = Result<Row>>,
    extent: Extent,
    origin: Origin,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Table> {
    let (start, keeps_all) =
        (options.header_row.unwrap_or(0), options.purpose == Purpose::Prediction);
    let is_void =
        |row: &Row| row.line < start || row.is_code_fence() || !keeps_all && row.is_empty();
    let mut rows = rows.filter(|row| !row.as_ref().is_ok_and(is_void));
    let (mut top, mut empty) = (Vec::new(), Vec::new());
    while top.len() < TOP_ROWS
        && let Some(row) = rows.next().transpose()?
    {
        if row.is_empty() { empty.push(row) } else { top.push(row) }
    }
    ensure!(
        !top.is_empty(),
        if start > 1 {
            message!("the file is empty from ", parameter("header_row"), " on")
        } else {
            "the file is empty".into()
        }
    );
    let Headings { names, units, last_line } = take_header(&mut top, options, warnings)?;
    let mut body = Body::new(names, &top, options)?;
    body.reserve(extent)?;
    top.extend(empty.into_iter().filter(|row| row.line > last_line));
    top.sort_by_key(|row| row.line);

    // The last rows are held back until it is known that they are not totals or notes.
    let mut last = VecDeque::new();
    for row in top.into_iter().map(Ok).chain(rows) {
        last.extend(Some(row?).filter(|row| !row.is_empty() || body.is_full_width(row)));
        if last.len() > BOTTOM_ROWS {
            last.pop_front().map_or(Ok(()), |row| body.push(&row))?;
        }
    }
    ensure!(!last.is_empty(), "there is a header but no rows of data");
    let mut footers = Vec::new();
    while last.len() > 1
        && let Some(row) = last.pop_back_if(|row| body.is_footer(row))
    {
        let first = quoted(row.total_label().map_or(row.get(0), |(_, label)| label));
        footers.push(format!("left out row {}, {first}, as a total or a note", row.line));
    }
    warnings.extend(footers.into_iter().rev());
    last.iter().try_for_each(|row| body.push(row))?;
    let mut table = body.finish(name, origin, options, warnings)?;
    table.margins.units = units;
    Ok(table)
}

/// Whether each row starts with a name for which the header has no cell, as R and pandas write them.
fn has_row_names(top: &[Row], width: usize, options: &ReadOptions) -> bool {
    let one_more = |row: &Row| row.cells.len() == width + 1 && !row.get(width).is_empty();
    let firsts: FxHashSet<&str> = top.iter().map(|row| row.get(0)).collect();
    if top.is_empty() || firsts.len() < top.len() || !top.iter().all(one_more) {
        return false;
    }
    // The extra field may instead come from a comma in a cell, as in 1,5 or "Lee, Ann".
    let is_split = |at: usize| {
        top.iter().all(|row| {
            row.cells[at + 1].starts_with(' ')
                || is_value(&format!("{},{}", row.get(at), row.get(at + 1)))
        })
    };
    let counts = top[0].get(0) == "1" && counts_up(top.iter().map(|row| row.get(0)));
    let is_index =
        firsts.iter().all(|cell| cell.parse::<u64>().is_ok()) && !(0..width).any(is_split);
    options.row_names == Some(true)
        || options.transpose
        || top.iter().all(|row| row.starts_whole)
        || top.len() > 1 && (counts || is_index || !firsts.iter().any(|cell| is_value(cell)))
}

/// The columns as they fill up.
struct Body {
    names: Vec<String>,
    has_header: bool,
    purpose: Purpose,
    columns: Vec<Texts>,
    lines: Vec<usize>,
    /// A row may stop short of the unnamed columns at the end.
    least_width: usize,
    repeated_headers: Vec<usize>,
    empty_rows: Vec<usize>,
}

impl Body {
    fn new(header: Option<Vec<String>>, top: &[Row], options: &ReadOptions) -> Result<Self> {
        let (has_header, purpose) = (header.is_some(), options.purpose);
        let mut names = header
            .unwrap_or_else(|| (1..=top[0].cells.len()).map(|number| number.to_string()).collect());
        check_size(1, names.len())?;
        if has_row_names(top, names.len(), options) {
            names.insert(0, String::new());
        }
        Ok(Self {
            has_header,
            purpose,
            columns: vec![Texts::default(); names.len()],
            lines: vec![],
            least_width: names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
            repeated_headers: vec![],
            empty_rows: vec![],
            names,
        })
    }

    /// Claims the memory for all rows at once, or refuses the file before any is read.
    fn reserve(&mut self, Extent { rows, bytes }: Extent) -> Result<()> {
        let width = self.names.len();
        // Each cell takes a separator, so empty lines do not count in full.
        let rows = rows.min(bytes / self.least_width.max(1) + 1);
        // A column's text grows by doubling.
        let needed = (8 * rows).saturating_mul(width + 1).saturating_add(2 * bytes);
        check_room(needed, || format!("a table of {rows} lines by {width} columns"))?;
        self.columns.iter_mut().for_each(|column| column.reserve(rows));
        self.lines.reserve_exact(rows);
        Ok(())
    }

    fn is_full_width(&self, row: &Row) -> bool {
        row.cells.len() >= self.least_width || self.names.len() == 1
    }

    fn is_footer(&self, row: &Row) -> bool {
        let label = row.total_label().or_else(|| row.is_note().then(|| (0, row.get(0))));
        // A label that other rows have too is a category like any other.
        let is_new = |(column, label): (usize, &str)| {
            self.columns.get(column).is_some_and(|cells| cells.iter().all(|cell| cell != label))
        };
        let needs_answer = self.purpose == Purpose::Prediction
            && self.is_full_width(row)
            && !row.is_split_comment();
        self.names.len() > 1 && !needs_answer && label.is_some_and(is_new)
    }

    fn push(&mut self, row: &Row) -> Result<()> {
        let (line, width, expected) = (row.line, row.cells.len(), self.names.len());
        if !self.is_full_width(row)
            || width > expected && row.iter().skip(expected).any(|c| !c.is_empty())
        {
            let error = Error::input(format!(
                "row {line} has {}, but the header has {expected}",
                counted(width, "field")
            ));
            let help = "put quotes around any cell that holds the separator";
            return Err(if width > expected { error.with_help(help) } else { error });
        }
        let keeps_all = self.purpose == Purpose::Prediction;
        // With one column there is no separator to tell an empty cell from an empty line.
        if keeps_all && expected == 1 {
            for line in line - row.blank_lines..line {
                self.empty_rows.push(line);
                self.append(&Row { line, ..Row::default() })?;
            }
        }
        // Files that were joined end to end repeat their header.
        if row.iter().eq(self.names.iter().map(String::as_str)) && !row.iter().all(is_value) {
            self.repeated_headers.push(line);
            return if keeps_all { self.append(&Row { line, ..Row::default() }) } else { Ok(()) };
        }
        self.empty_rows.extend(row.is_empty().then_some(line));
        self.append(row)
    }

    fn append(&mut self, row: &Row) -> Result<()> {
        check_size(self.lines.len() + 1, self.names.len())?;
        for (place, column) in self.columns.iter_mut().enumerate() {
            match row.numbers.get(place) {
                Some(&Some(number)) => column.push_number(number),
                _ => column.push(row.get(place)),
            }
        }
        self.lines.push(row.line);
        Ok(())
    }

    fn warn_of_odd_rows(&self, warnings: &mut Warnings) {
        let kinds =
            [(&self.repeated_headers, "repeating the header"), (&self.empty_rows, "with no value")];
        for (lines, kind) in kinds {
            let Some(first) = lines.first() else { continue };
            let rows =
                format!("{} {kind}, the first being row {first}", counted(lines.len(), "row"));
            warnings.push(match self.purpose {
                Purpose::Prediction => {
                    format!(
                        "kept {rows}, so that each row has an answer; every cell counts as missing"
                    )
                }
                _ => format!("left out {rows}"),
            });
        }
    }

    fn finish(
        self,
        name: &str,
        origin: Origin,
        options: &ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Table> {
        self.warn_of_odd_rows(warnings);
        let mut margins = Margins { is_numbered: !self.has_header, ..Margins::default() };
        let mut columns = Vec::new();
        let (mut leading, width) = (true, self.names.len());
        for (place, (mut name, texts)) in (1..).zip(self.names.into_iter().zip(self.columns)) {
            if !self.has_header
                && self.purpose == Purpose::Payoffs
                && texts.iter().all(str::is_empty)
            {
                continue;
            }
            // The second form is what pandas makes of the first.
            if name.is_empty() || name.starts_with("Unnamed: ") {
                if texts.iter().all(str::is_empty) {
                    continue;
                }
                if leading && options.row_names != Some(false) {
                    margins.index = Some(Column::new("", Cells::Text(texts)));
                    if self.purpose == Purpose::Learning
                        && !options.transpose
                        && options.labels.is_none()
                    {
                        warnings.push(format!(
                            "left out column {place}, which has no name, as an index"
                        ));
                    }
                    leading = !name.is_empty();
                    continue;
                }
                if name.is_empty() {
                    name = format!("column {place}");
                    warnings.push(format!("a column has no name, and is called '{name}'"));
                }
            }
            let given = self.has_header.then_some(&*name);
            if std::mem::take(&mut leading)
                && self.purpose == Purpose::Payoffs
                && margins.index.is_none()
                && moves::is_index(given, &texts, width + 1 - place, options, warnings)
            {
                margins.index = Some(Column::new(name, Cells::Text(texts)));
                continue;
            }
            columns.push(Column::new(name, Cells::Text(texts)));
        }
        ensure!(!columns.is_empty() || self.purpose != Purpose::Payoffs, "there are no payoffs");
        ensure!(!columns.is_empty(), "no column has a name");
        let mut table = Table::with_lines(name, columns, self.lines, origin)?;
        table.margins = margins;
        Ok(table)
    }
}
