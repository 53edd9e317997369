//! Finds the table among a file's rows: titles above it, its header, and totals and notes below.

use csv::StringRecord;
use rustc_hash::FxHashSet;

use super::ReadOptions;
use crate::support::error::{Error, Result, bail, ensure};
use crate::support::warning::Warnings;
use crate::table::columns::{Cells, Origin, Texts, counted, quoted};
use crate::table::labels::is_gap_among_numbers;
use crate::table::{Column, Table, check_size, dates, numbers};

/// The header is sought among this many rows.
const TOP_ROWS: usize = 50;

pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: StringRecord,
}

fn trim(cell: &str) -> &str {
    let visible = |byte: &u8| byte.is_ascii_graphic();
    let bytes = cell.as_bytes();
    if bytes.first().is_some_and(visible) && bytes.last().is_some_and(visible) {
        return cell;
    }
    cell.trim_matches(|c: char| c.is_whitespace() || ['\0', '\u{200B}', '\u{FEFF}'].contains(&c))
}

fn is_value(cell: &str) -> bool {
    numbers::read(cell) != [None; 2] || dates::read(cell) != [None; 2]
}

impl Row {
    fn iter(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trim)
    }

    fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trim)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|cell| !cell.is_empty())
    }

    /// Whether the row is a Markdown code fence or holds nothing.
    fn is_blank(&self) -> bool {
        self.filled().next().is_none() || self.cells.len() == 1 && self.get(0).starts_with("```")
    }

    /// Whether the row only says something, as "Source: our survey" does.
    fn is_note(&self) -> bool {
        let first = self.get(0);
        let sentence = first.contains(' ') || first.starts_with('#');
        self.filled().nth(1).is_none() && sentence && !is_value(first)
    }

    /// The cell that calls this row a total, and its column.
    fn total_label(&self) -> Option<(usize, &str)> {
        const WORDS: [&str; 7] =
            ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];
        let is_total =
            |cell: &str| WORDS.iter().any(|w| cell.trim_end_matches(':').eq_ignore_ascii_case(w));
        self.iter().enumerate().find(|(_, cell)| is_total(cell))
    }

    /// Whether the row is only dashes, as a rule under the header or a row of no units is.
    fn is_rule(&self) -> bool {
        self.filled().all(|cell| cell.chars().all(|c| "-–—=:+ ".contains(c)))
    }
}

/// The most frequent of `counts`, and the largest of those that tie.
pub(super) fn most_common(counts: &[usize]) -> usize {
    let frequency = |count: usize| counts.iter().filter(|&&other| other == count).count();
    counts.iter().copied().max_by_key(|&count| (frequency(count), count)).unwrap_or(0)
}

/// What the last of the top rows, which are surely data, say about the table.
struct Shape<'a> {
    data: &'a [Row],
    /// The columns that hold anything.
    used: Vec<usize>,
    /// The columns that hold numbers or dates.
    numeric: Vec<usize>,
}

impl<'a> Shape<'a> {
    fn of(top: &'a [Row]) -> Self {
        let data = &top[top.len() / 2..];
        let data = &data[..data.len().min(9)];
        let width = most_common(&data.iter().map(|row| row.cells.len()).collect::<Vec<_>>());
        let holds = |column: usize| data.iter().any(|row| !row.get(column).is_empty());
        let used: Vec<usize> = (0..width).filter(|&column| holds(column)).collect();
        let numeric = |&column: &usize| {
            2 * data.iter().filter(|row| is_value(row.get(column))).count() > data.len()
        };
        Self { data, numeric: used.iter().copied().filter(numeric).take(200).collect(), used }
    }

    /// Whether a row has words where the data has numbers, and no label that the data has.
    fn is_words(&self, row: &Row) -> bool {
        let cells = || self.numeric.iter().map(|&column| row.get(column));
        let in_data = |(column, cell): (usize, &str)| {
            !is_gap_among_numbers(cell) && self.data.iter().any(|other| other.get(column) == cell)
        };
        row.is_rule()
            || !cells().any(is_value)
                && !cells().all(is_gap_among_numbers)
                && !row.iter().enumerate().any(in_data)
    }

    /// How many of the columns a row gives a name of their own.
    fn names(&self, row: &Row) -> usize {
        let words =
            row.filled().take(1000).filter(|cell| !is_value(cell) && !is_gap_among_numbers(cell));
        words.collect::<FxHashSet<_>>().len().min(self.used.len())
    }

    /// The header's place in `top`, and the place of the first row of data.
    fn find_header(&self, top: &[Row]) -> (usize, usize) {
        let is_wide = |row: &Row| {
            let (filled, used) = (row.filled().count(), self.used.len());
            // One name may be missing, above an index.
            let spans = row.cells.len() + 1 >= used && (filled >= 2 || row.cells.len() >= used);
            spans
                && (2 * filled > used || filled + 1 == used && row.get(0).is_empty())
                && !row.get(0).starts_with("sep=")
        };
        let first = top.iter().position(is_wide).unwrap_or(0);
        // Group names may stand above the names, and units below them.
        let sure = self.numeric.len() > 1 || self.names(&top[first]) < self.used.len();
        let is_heading = |row: &&Row| row.is_rule() || sure && self.is_words(row);
        let below = top[first + 1..].iter().take(3).take_while(is_heading).count();
        let data = if first + 1 + below < top.len() { first + 1 + below } else { first + 1 };
        let header = (first..data).rev().max_by_key(|&place| self.names(&top[place]));
        (header.unwrap_or(first), data)
    }
}

/// Takes the header and all above the data out of `top`; `None` for a table without a header.
fn take_header(
    top: &mut Vec<Row>,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Option<Row>> {
    let (header, data) = match options.header_row {
        Some(0) => return Ok(None),
        Some(line) => {
            ensure!(top[0].line == line, "row {line}, which ⟦header_row⟧ names, is empty");
            (0, 1)
        }
        None => Shape::of(top).find_header(top),
    };
    let row = &top[header];
    if options.header_row.is_none() {
        let values = row.iter().skip(1).filter(|cell| is_value(cell)).count();
        let counting = row.iter().skip(1).zip(row.iter().skip(2)).all(|pair| {
            matches!((pair.0.parse::<u32>(), pair.1.parse::<u32>()), (Ok(a), Ok(b)) if b.checked_sub(a) == Some(1))
        });
        if 2 * values >= row.cells.len() && !counting && is_value(row.get(0)) {
            warnings.push(format!(
                "row {} is taken for the header, though it holds numbers; ⟦header_row⟧ 0 reads \
                 a table that has no header",
                row.line
            ));
        }
    }
    let skipped = top[..data].iter().filter(|other| other.line != row.line);
    let skipped: Vec<&Row> = skipped.filter(|row| !row.get(0).starts_with("sep=")).collect();
    if let Some(first) = skipped.first() {
        warnings.push(format!(
            "row {} is taken for the header, and {} of titles or units left out, starting with \
             {} in row {}; ⟦header_row⟧ names another",
            row.line,
            counted(skipped.len(), "row"),
            quoted(first.filled().next().unwrap_or_default()),
            first.line
        ));
    }
    Ok(top.drain(..data).nth(header))
}

pub(super) fn assemble(
    name: &str,
    rows: impl Iterator<Item = Result<Row>>,
    origin: Origin,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Table> {
    let start = options.header_row.unwrap_or(0);
    let mut rows = rows.filter(|row| !row.as_ref().is_ok_and(|r| r.is_blank() || r.line < start));
    let mut top = rows.by_ref().take(TOP_ROWS).collect::<Result<Vec<Row>>>()?;
    ensure!(
        !top.is_empty(),
        "the file is empty{}",
        if start > 1 { " from ⟦header_row⟧ on" } else { "" }
    );
    let header = take_header(&mut top, options, warnings)?;
    ensure!(!top.is_empty(), "there is a header but no rows of data");
    let mut body = Body::new(header.as_ref(), &top)?;

    // The last rows are held back until it is known that they are not totals or notes.
    let mut last = std::collections::VecDeque::new();
    for row in top.into_iter().map(Ok).chain(rows) {
        last.push_back(row?);
        if last.len() > 5 {
            last.pop_front().map_or(Ok(()), |row| body.push(&row))?;
        }
    }
    let mut footers = Vec::new();
    while last.len() > 1
        && let Some(row) = last.pop_back_if(|row| body.is_footer(row))
    {
        let first = quoted(row.total_label().map_or(row.get(0), |(_, label)| label));
        footers.push(format!("left out row {}, {first}, as a total or a note", row.line));
    }
    warnings.extend(footers.into_iter().rev());
    last.iter().try_for_each(|row| body.push(row))?;
    body.finish(name, origin, warnings)
}

/// The columns as they fill up.
struct Body {
    names: Vec<String>,
    columns: Vec<Texts>,
    lines: Vec<usize>,
    /// A row may stop short of the unnamed columns at the end.
    least_width: usize,
    repeated_headers: Vec<usize>,
}

impl Body {
    fn new(header: Option<&Row>, top: &[Row]) -> Result<Self> {
        let mut names: Vec<String> = match header {
            Some(header) => header.iter().map(str::to_owned).collect(),
            None => (1..=top[0].cells.len()).map(|number| number.to_string()).collect(),
        };
        check_size(1, names.len())?;
        // R writes no name above its row names.
        let width = names.len();
        let one_more = |row: &Row| row.cells.len() == width + 1 && !row.get(width).is_empty();
        let firsts: FxHashSet<&str> = top.iter().map(|row| row.get(0)).collect();
        let counts = top.iter().zip(1..).all(|(row, number)| row.get(0).parse() == Ok(number));
        let row_names = counts || firsts.len() == top.len() && !firsts.iter().any(|c| is_value(c));
        if top.len() > 1 && row_names && top.iter().all(one_more) {
            names.insert(0, String::new());
        }
        let least_width =
            names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let columns = vec![Texts::default(); names.len()];
        Ok(Self { names, columns, lines: vec![], least_width, repeated_headers: vec![] })
    }

    fn is_footer(&self, row: &Row) -> bool {
        let label = row.total_label().or_else(|| row.is_note().then(|| (0, row.get(0))));
        // A label that other rows have too is a category like any other.
        let is_new = |(column, label): (usize, &str)| {
            self.columns.get(column).is_some_and(|cells| cells.iter().all(|cell| cell != label))
        };
        self.names.len() > 1 && label.is_some_and(is_new)
    }

    fn push(&mut self, row: &Row) -> Result<()> {
        let (line, width, expected) = (row.line, row.cells.len(), self.names.len());
        if width < self.least_width
            || width > expected && row.iter().skip(expected).any(|c| !c.is_empty())
        {
            let error = Error::input(format!(
                "row {line} has {}, but the header has {expected}",
                counted(width, "field")
            ));
            let help = "put quotes around any cell that holds the separator";
            return Err(if width > expected { error.with_help(help) } else { error });
        }
        // Files that were joined end to end repeat their header.
        if row.iter().eq(self.names.iter().map(String::as_str)) && !row.iter().all(is_value) {
            self.repeated_headers.push(line);
            return Ok(());
        }
        check_size(self.lines.len() + 1, expected)?;
        let cells = row.iter().chain(std::iter::repeat(""));
        self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        self.lines.push(line);
        Ok(())
    }

    fn finish(self, name: &str, origin: Origin, warnings: &mut Warnings) -> Result<Table> {
        if let Some(line) = self.repeated_headers.first() {
            let rows = counted(self.repeated_headers.len(), "row");
            warnings
                .push(format!("left out {rows} repeating the header, the first being row {line}"));
        }
        let mut columns = Vec::new();
        let mut leading = true;
        for (place, (mut name, texts)) in self.names.into_iter().zip(self.columns).enumerate() {
            // The second form is what pandas makes of the first.
            if name.is_empty() || name.starts_with("Unnamed: ") {
                if texts.iter().all(str::is_empty) {
                    continue;
                }
                if leading {
                    let place = place + 1;
                    warnings
                        .push(format!("left out column {place}, which has no name, as an index"));
                    leading = !name.is_empty();
                    continue;
                }
                if name.is_empty() {
                    name = format!("column {}", place + 1);
                    warnings.push(format!("a column has no name, and is called '{name}'"));
                }
            }
            leading = false;
            columns.push(Column { name, cells: Cells::Text(texts) });
        }
        if columns.is_empty() {
            bail!("no column has a name");
        }
        Table::with_lines(name, columns, self.lines, origin)
    }
}
