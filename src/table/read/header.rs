//! Finds the header among a file's first rows, below any titles and above any units.

use rustc_hash::FxHashSet;

use super::row::{Row, is_value, most_common};
use super::{Purpose, ReadOptions};
use crate::support::error::{Result, ensure};
use crate::support::warning::Warnings;
use crate::table::columns::{counted, quoted};
use crate::table::labels::is_gap_among_numbers;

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
    purpose: Purpose,
}

impl<'a> DataSample<'a> {
    fn of(top: &'a [Row], purpose: Purpose) -> Self {
        let rows = &top[leading_comments(top).max(top.len() / 2)..];
        let rows = &rows[..rows.len().min(9)];
        let width = most_common(&rows.iter().map(|row| row.cells.len()).collect::<Vec<_>>());
        let holds = |column: usize| rows.iter().any(|row| !row.get(column).is_empty());
        let used: Vec<usize> = (0..width).filter(|&column| holds(column)).collect();
        let is_numeric = |&column: &usize| {
            2 * rows.iter().filter(|row| is_value(row.get(column))).count() > rows.len()
        };
        let numeric = used.iter().copied().filter(is_numeric).take(200).collect();
        Self { rows, width, used, numeric, purpose }
    }

    /// In a table to predict, a single dash is a missing value, and its row needs an answer.
    fn is_rule(&self, row: &Row) -> bool {
        let is_long = |cell: &str| cell.chars().nth(2).is_some();
        row.is_dashes() && (self.purpose != Purpose::Prediction || row.filled().all(is_long))
    }

    /// Whether a row has words where the data has numbers, and no label that the data has.
    fn is_words(&self, row: &Row) -> bool {
        let cells = || self.numeric.iter().map(|&column| row.get(column));
        let in_data = |(column, cell): (usize, &str)| {
            !is_gap_among_numbers(cell) && self.rows.iter().any(|other| other.get(column) == cell)
        };
        !cells().any(is_value)
            && !cells().all(is_gap_among_numbers)
            && !row.iter().enumerate().any(in_data)
    }

    /// How many of the columns a row gives a name of their own.
    fn names(&self, row: &Row) -> usize {
        let words =
            row.filled().take(1000).filter(|cell| !is_value(cell) && !is_gap_among_numbers(cell));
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
        let sure = self.numeric.len() > 1 || self.names(&top[first]) < self.used.len();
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
            )
        };
        ((first..data).rev().max_by_key(merit).unwrap_or(first), data)
    }

    /// Whether a row above payoffs names their columns: it has an empty corner or no payoff.
    fn names_moves(&self, row: &Row) -> bool {
        let Some((&corner, rest)) = self.used.split_first() else { return true };
        let tops = if rest.is_empty() { &self.used[..] } else { rest };
        row.get(corner).is_empty() || !tops.iter().any(|&column| is_value(row.get(column)))
    }
}

fn is_comment(row: &Row) -> bool {
    row.get(0).starts_with('#')
}

/// None where every row starts with `#`, as codes and colours do.
fn leading_comments(top: &[Row]) -> usize {
    top.iter().position(|row| !is_comment(row)).unwrap_or(0)
}

/// Whether the cells are whole numbers that rise by one, as pandas names unnamed columns.
fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u32>> = cells.map(|cell| cell.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1)))
}

/// Takes all rows above the data out of `top`, which is not empty. Returns the columns' names, if
/// the table has any, and the line of the last row taken.
pub(super) fn take_header(
    top: &mut Vec<Row>,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<(Option<Vec<String>>, usize)> {
    let sample = DataSample::of(top, options.purpose);
    let (header, data) = match options.header_row {
        Some(0) => return Ok((None, 0)),
        Some(line) => {
            ensure!(top[0].line == line, "row {line}, which ⟦header_row⟧ names, is empty");
            (Some(0), 1)
        }
        None => match sample.find_header(top) {
            (first, _)
                if options.purpose == Purpose::Payoffs && !sample.names_moves(&top[first]) =>
            {
                warnings.extend(numbered_payoffs(&top[first]));
                (None, first)
            }
            (header, data) => {
                warnings.extend(numeric_header(&top[header]));
                (Some(header), data)
            }
        },
    };
    let is_skipped = |&at: &usize| Some(at) != header && !top[at].get(0).starts_with("sep=");
    let skipped: Vec<usize> = (0..data).filter(is_skipped).collect();
    if let Some(first) = skipped.first().map(|&at| &top[at]) {
        warnings.push(format!(
            "row {} is taken for the {}, and {} of titles or units left out, starting with {} in \
             row {}; ⟦header_row⟧ names another",
            top[header.unwrap_or(data)].line,
            if header.is_some() { "header" } else { "first of the table" },
            counted(skipped.len(), "row"),
            quoted(first.filled().next().unwrap_or_default()),
            first.line
        ));
    }
    let names = header.map(|at| sample.uncommented(&top[at]).into_iter().map(Into::into).collect());
    Ok((names, top.drain(..data).next_back().map_or(0, |row| row.line)))
}

fn numeric_header(row: &Row) -> Option<String> {
    let values = row.iter().skip(1).filter(|cell| is_value(cell)).count();
    let is_data =
        2 * values >= row.cells.len() && !counts_up(row.iter().skip(1)) && is_value(row.get(0));
    is_data.then(|| {
        format!(
            "row {} is taken for the header, though it holds numbers; ⟦header_row⟧ 0 reads a \
             table that has no header",
            row.line
        )
    })
}

fn numbered_payoffs(row: &Row) -> Option<String> {
    let least = if row.get(0) == "0" { 2 } else { 3 };
    let is_numbering = ["0", "1"].contains(&row.get(0)) && row.filled().count() >= least;
    (is_numbering && counts_up(row.filled())).then(|| {
        let line = row.line;
        format!(
            "row {line} counts up like a header, but is read as payoffs; pass ⟦header_row⟧ {line} \
             if it names the columns, or ⟦header_row⟧ 0 if there is no header"
        )
    })
}
