//! Finds the header among a file's first rows, below any titles and above any units.

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter};
use rustc_hash::FxHashSet;

use super::row::{Row, counts_up, is_value, most_common};
use super::{Purpose, ReadOptions, moves};
use crate::wording::{counted, quoted};

/// Rows of group names, units or rules that may stand beside the names.
const MORE_HEADINGS: usize = 3;

/// What the last of the top rows, which are surely data, say about the table.
struct DataSample<'a> {
    rows: &'a [Row],
    width: usize,
    /// The columns that hold anything.
    used: Vec<usize>,
    /// The columns that hold numbers or dates.
    numeric: Vec<usize>,
    options: &'a ReadOptions,
}

impl<'a> DataSample<'a> {
    fn of(top: &'a [Row], options: &'a ReadOptions) -> Self {
        let rows = &top[leading_comments(top).max(top.len() / 2)..];
        let rows = &rows[..rows.len().min(9)];
        let width = most_common(&rows.iter().map(|row| row.cells.len()).collect::<Vec<_>>());
        let holds = |column: usize| rows.iter().any(|row| !row.get(column).is_empty());
        let used: Vec<usize> = (0..width).filter(|&column| holds(column)).collect();
        let is_numeric = |&column: &usize| {
            2 * rows.iter().filter(|row| is_value(row.get(column))).count() > rows.len()
        };
        let numeric = used.iter().copied().filter(is_numeric).take(200).collect();
        Self { rows, width, used, numeric, options }
    }

    /// In a table to predict, a single dash is a missing value, and its row needs an answer.
    fn is_rule(&self, row: &Row) -> bool {
        let is_long = |cell: &str| cell.chars().nth(2).is_some();
        row.is_dashes()
            && !row.filled().all(|cell| self.options.names_as_missing(cell))
            && (self.options.purpose != Purpose::Prediction || row.filled().all(is_long))
    }

    /// Whether a row has words where the data has numbers, and no label that the data has.
    fn is_words(&self, row: &Row) -> bool {
        let cells = || self.numeric.iter().map(|&column| row.get(column));
        let in_data = |(column, cell): (usize, &str)| {
            !self.options.is_gap(cell) && self.rows.iter().any(|other| other.get(column) == cell)
        };
        !cells().any(is_value)
            && !cells().all(|cell| self.options.is_gap(cell))
            && !row.iter().enumerate().any(in_data)
    }

    /// How many of the columns a row gives a name of their own.
    fn names(&self, row: &Row) -> usize {
        let words =
            row.filled().take(1000).filter(|cell| !is_value(cell) && !self.options.is_gap(cell));
        words.collect::<FxHashSet<_>>().len().min(self.used.len())
    }

    /// A row's cells without the `#` that NumPy puts before a header.
    fn uncommented<'r>(&self, row: &'r Row) -> Vec<&'r str> {
        let mut cells: Vec<&str> = row.iter().collect();
        match row.get(0) {
            // Alone it is the mark if spaces separate the cells, and else an index's name.
            "#" if cells.len() > self.width => drop(cells.remove(0)),
            first if first == "#" || first.starts_with("# of ") => {}
            first => cells[0] = first.strip_prefix('#').unwrap_or(first).trim_start(),
        }
        cells
    }

    fn is_wide(&self, row: &Row) -> bool {
        let (filled, used) = (row.filled().count(), self.used.len());
        // One name may be missing, above an index.
        let spans = row.cells.len() + 1 >= used && (filled >= 2 || row.cells.len() >= used);
        spans
            && (2 * filled > used || filled + 1 == used && row.get(0).is_empty())
            && !row.get(0).starts_with("sep=")
    }

    /// The header's place in `top`, and the place of the first row of data.
    fn find_header(&self, top: &[Row]) -> (usize, usize) {
        let widths = self.used.len()..=self.width;
        let fits = |row: &Row| !is_comment(row) || widths.contains(&self.uncommented(row).len());
        let comments = leading_comments(top);
        let mut candidates = comments.saturating_sub(MORE_HEADINGS)..top.len();
        let first = candidates.find(|&at| self.is_wide(&top[at]) && fits(&top[at])).unwrap_or(0);
        // Group names may stand above the names, and units below them.
        // With features in rows, a row of words is one of them.
        let sure = !self.options.transpose
            && (self.numeric.len() > 1 || self.names(&top[first]) < self.used.len());
        let is_heading = |&at: &usize| {
            at < comments || self.is_rule(&top[at]) || sure && self.is_words(&top[at])
        };
        let below = (first + 1..top.len()).take(MORE_HEADINGS).take_while(is_heading).count();
        let data = if first + 1 + below < top.len() { first + 1 + below } else { first + 1 };
        let merit = |&at: &usize| {
            let row = &top[at];
            (
                fits(row),
                self.names(row),
                at >= comments,
                self.uncommented(row).first() != Some(&"#"),
                // Of equal comments the last is the header, and the others describe the data.
                if at < comments { at } else { 0 },
            )
        };
        ((first..data).rev().max_by_key(merit).unwrap_or(first), data)
    }

    /// The first row to answer, where `header..data` look like headings. Words and dashes may be a
    /// row's missing values, so only what cannot be data, or was none in training, is passed over.
    fn first_to_answer(
        &self,
        top: &[Row],
        header: usize,
        data: usize,
        warnings: &mut Warnings,
    ) -> usize {
        let is_framed = |row: &Row| row.get(0).is_empty() && row.iter().last() == Some("");
        let is_no_data = |&at: &usize| {
            let row = &top[at];
            let is_markdown_rule = row.is_dashes() && is_framed(row) && is_framed(&top[header]);
            is_markdown_rule
                || at < leading_comments(top)
                    && (row.is_split_comment() || row.cells.len() < self.used.len())
                || row.filled().all(|cell| self.options.units.iter().any(|unit| unit == cell))
        };
        let first = (header + 1..data).find(|at| !is_no_data(at));
        warnings.extend(first.filter(|&at| !top[at].iter().any(is_value)).map(|at| {
            format!(
                "row {} has no number, but is answered like any other; delete it if it holds units",
                top[at].line
            )
        }));
        first.unwrap_or(data)
    }
}

fn is_comment(row: &Row) -> bool {
    row.get(0).starts_with('#')
}

/// None where every row starts with `#`, as codes and colours do.
fn leading_comments(top: &[Row]) -> usize {
    top.iter().position(|row| !is_comment(row)).unwrap_or(0)
}

/// What stands above a table's data.
#[derive(Default)]
pub(super) struct Headings {
    /// The columns' names, if the table has any.
    pub(super) names: Option<Vec<String>>,
    /// The cells of the rows between the names and the data.
    pub(super) units: Vec<String>,
    pub(super) last_line: usize,
}

/// Takes all rows above the data out of `top`, which is not empty.
pub(super) fn take_header(
    top: &mut Vec<Row>,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Headings> {
    let sample = DataSample::of(top, options);
    let (header, data) = match options.header_row {
        Some(0) => return Ok(Headings::default()),
        Some(line) => {
            ensure!(
                top[0].line == line,
                message!("row {line}, which ", parameter("header_row"), " names, is empty")
            );
            (Some(0), 1)
        }
        None => {
            let (header, data) = sample.find_header(top);
            let (row, below) = (&top[header], &top[header + 1..]);
            match options.purpose {
                Purpose::Payoffs
                    if moves::is_header(row, below, &sample.used, options, warnings) =>
                {
                    (Some(header), data)
                }
                Purpose::Payoffs => (None, header),
                purpose => {
                    warnings.extend(numeric_header(row));
                    match purpose {
                        Purpose::Prediction => {
                            (Some(header), sample.first_to_answer(top, header, data, warnings))
                        }
                        _ => (Some(header), data),
                    }
                }
            }
        }
    };
    let is_skipped = |&at: &usize| Some(at) != header && !top[at].get(0).starts_with("sep=");
    let skipped: Vec<usize> = (0..data).filter(is_skipped).collect();
    if let Some(first) = skipped.first().map(|&at| &top[at]) {
        warnings.push(message!(
            format!(
                "row {} is taken for the {}, and {} of titles or units left out, starting \
             with {} in row {}; ",
                top[header.unwrap_or(data)].line,
                if header.is_some() { "header" } else { "first of the table" },
                counted(skipped.len(), "row"),
                quoted(first.filled().next().unwrap_or_default()),
                first.line
            ),
            parameter("header_row"),
            " names another"
        ));
    }
    let names = header.map(|at| sample.uncommented(&top[at]).into_iter().map(Into::into).collect());
    let between = &top[header.map_or(data, |at| at + 1)..data];
    let mut units: Vec<String> = between.iter().flat_map(Row::filled).map(Into::into).collect();
    units.sort_unstable();
    units.dedup();
    let last_line = top.drain(..data).next_back().map_or(0, |row| row.line);
    Ok(Headings { names, units, last_line })
}

fn numeric_header(row: &Row) -> Option<Message> {
    let values = row.iter().skip(1).filter(|cell| is_value(cell)).count();
    let is_data =
        2 * values >= row.cells.len() && !counts_up(row.iter().skip(1)) && is_value(row.get(0));
    is_data.then(|| {
        message!(
            format!("row {} is taken for the header, though it holds numbers; ", row.line),
            parameter("header_row"),
            " 0 reads a table that has no header"
        )
    })
}
