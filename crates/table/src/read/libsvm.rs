//! The LIBSVM format: a label, then `index:value` for each feature that is not zero.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, setting};

use super::{Purpose, ReadOptions};
use crate::features::check_dense_job;
use crate::table::Origin;
use crate::wording::{counted, quoted};
use crate::{Column, MAX_COLUMNS, SparseCells, Table};

/// What a column takes from here to a model, for its name and the like, whatever it holds.
const BYTES_A_COLUMN: usize = 900;

/// The lines that are more than a comment, without their comments, and their numbers.
fn all_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.split_terminator(super::line_end(text)).map(str::trim));
    let lines = lines.filter(|(_, line)| !line.starts_with('#'));
    lines.map(|(number, line)| (number, line.split('#').next().unwrap_or_default().trim()))
}

/// Those that hold anything.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    all_lines(text).filter(|(_, line)| !line.is_empty())
}

/// A row's label, which is empty in a row that is only to be predicted.
fn label(line: &str) -> &str {
    line.split_whitespace().next().filter(|first| !first.contains(':')).unwrap_or_default()
}

/// A row's `index:value` pairs, without the query number of a ranking file.
fn entries(line: &str) -> impl Iterator<Item = &str> {
    line[label(line).len()..].split_whitespace().filter(|entry| !entry.starts_with("qid:"))
}

fn entry(text: &str) -> Option<(usize, f64)> {
    let (index, value) = text.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}

pub(super) fn is_libsvm(text: &str) -> bool {
    let first = || lines(text).take(100).find_map(|(_, line)| entries(line).next());
    let undelimited = |(_, line): (usize, &str)| !line.contains([',', ';']);
    lines(text).take(1).all(undelimited) && first().and_then(entry).is_some()
}

/// Features are named by their index, and the target is named `label`.
pub(super) fn parse(
    name: &str,
    text: &str,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Table> {
    // Without a label, a row of zeros is an empty line.
    let keeps_empty = options.purpose == Purpose::Prediction
        && lines(text).any(|(_, line)| label(line).is_empty());
    let mut empty = all_lines(text).filter(|(_, line)| line.is_empty());
    if keeps_empty && let Some((first, _)) = empty.next() {
        let rows = counted(1 + empty.count(), "empty line");
        warnings.push(format!(
            "kept {rows}, the first being row {first}, as rows of zeros with no label"
        ));
    }
    let (mut labels, mut numbers, mut cells) = (Vec::new(), Vec::new(), Vec::new());
    let (mut lowest, mut highest) = (1, 0);
    for (row, (number, line)) in
        all_lines(text).filter(|(_, line)| keeps_empty || !line.is_empty()).enumerate()
    {
        let start = cells.len();
        for text in entries(line) {
            let (index, value) = entry(text).ok_or_else(|| {
                Error::input(format!("row {number}: {} is not index:value", quoted(text)))
            })?;
            (lowest, highest) = (lowest.min(index), highest.max(index));
            if index > MAX_COLUMNS {
                return Err(Error::limit(format!(
                    "row {number}: feature {index} is past the limit of a million columns"
                )));
            }
            cells.push((index, row, value));
        }
        cells[start..].sort_by_key(|cell| cell.0);
        let twice = cells[start..].windows(2).find(|pair| pair[0].0 == pair[1].0);
        ensure!(
            twice.is_none(),
            "row {number} gives feature {} twice",
            twice.map_or(0, |p| p[0].0)
        );
        labels.push(label(line));
        numbers.push(number);
    }
    let (rows, width) = (labels.len(), highest + 1 - lowest);
    if let Some(bytes_a_cell) = options.bytes_a_cell {
        check_dense_job(rows, width, bytes_a_cell, "this command").map_err(|error| {
            error.with_help(message!(
                "training with ",
                setting("solver", "exact"),
                " needs only the cells that are stored"
            ))
        })?;
    }
    check_room(width * BYTES_A_COLUMN, || format!("a table of {width} columns"))?;
    // A stored cell takes twice the memory of a dense one.
    let is_sparse = 2 * cells.len() < rows.saturating_mul(width);
    let mut features = vec![SparseCells::zeros(rows); width];
    cells.into_iter().for_each(|(index, row, value)| features[index - lowest].push(row, value));
    let features = (lowest..).zip(features).map(|(index, cells)| match is_sparse {
        true => Column::sparse(index.to_string(), cells),
        false => Column::numbers(index.to_string(), cells.to_dense()),
    });
    let columns = std::iter::once(Column::text("label", labels)).chain(features).collect();
    Table::with_lines(name, columns, numbers, Origin::Libsvm)
}
