//! A table of nothing but numbers, with or without names along its top and its side.

use std::path::Path;

use super::columns::{Cells, quoted};
use super::values::read_columns;
use super::{Column, Conventions, ReadOptions, Table, numbers};
use crate::support::error::{Error, Result, bail};
use crate::support::warning::Warnings;

#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    /// The file's names, or else 1, 2, 3, ...
    pub(crate) row_names: Vec<String>,
    pub(crate) column_names: Vec<String>,
    /// Row-major.
    pub(crate) entries: Vec<f64>,
}

impl Matrix {
    pub(crate) fn read(
        path: &Path,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let options = ReadOptions { header_row: Some(0), sheet: None };
        let grid = Table::read(path, &options, warnings)?;
        Self::from_grid(&grid, conventions, warnings).map_err(|error| error.within(&grid.name))
    }

    /// `grid` has every row of the file as data.
    pub(super) fn from_grid(
        grid: &Table,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let is_blank = |column: &&Column| (0..grid.rows()).all(|row| column.cell(row).is_empty());
        let columns: Vec<&Column> = grid.columns.iter().filter(|c| !is_blank(c)).collect();
        let is_word = |cell: &str| !cell.is_empty() && numbers::read(cell) == [None; 2];
        let corner = columns[0].cell(0);
        let tops = &columns[usize::from(columns.len() > 1)..];
        let first_row = usize::from(corner.is_empty() || tops.iter().all(|c| is_word(&c.cell(0))));
        let rows = first_row..grid.rows();
        let labelled = corner.is_empty() || rows.clone().all(|row| is_word(&columns[0].cell(row)));
        let body = &columns[usize::from(labelled)..];
        if first_row == 0
            && body.len() > 2
            && (0..).zip(body).all(|(i, c)| c.cell(0) == i.to_string())
        {
            warnings.push("the first row, 0, 1, 2, ..., is read as numbers and not as names");
        }

        let cut = |column: &&Column| match &column.cells {
            Cells::Text(texts) => Column::text(&column.name, texts.iter().skip(first_row)),
            Cells::Numbers(values) => Column::numbers(&column.name, values[first_row..].to_vec()),
        };
        let lines = grid.lines[first_row..].to_vec();
        let table =
            Table::with_lines(&grid.name, body.iter().map(cut).collect(), lines, grid.origin)?;
        let all: Vec<usize> = (0..body.len()).collect();
        let mut entries = vec![0.0; rows.len() * body.len()];
        for (column, read) in read_columns(&table, &all, conventions, true)?.into_iter().enumerate()
        {
            let cell = |row| table.columns[column].cell(row);
            let bad = match &read {
                Some(read) => read.values.iter().position(|value| value.is_nan()),
                None => Some((0..rows.len()).find(|&row| is_word(&cell(row))).unwrap_or(0)),
            };
            if let Some(row) = bad {
                let place = table.place(column, row);
                return Err(Error::input(format!(
                    "{place}: {} is not a number",
                    quoted(&cell(row))
                ))
                .with_help("a matrix needs a number in every cell"));
            }
            let places = entries.iter_mut().skip(column).step_by(body.len());
            places.zip(read.into_iter().flat_map(|read| read.values)).for_each(|(e, v)| *e = v);
        }
        let row_names =
            labelled.then(|| rows.clone().map(|row| columns[0].cell(row).into()).collect());
        let column_names =
            (first_row == 1).then(|| body.iter().map(|c| c.cell(0).into()).collect());
        Ok(Self {
            row_names: names(row_names, rows.len(), "rows")?,
            column_names: names(column_names, body.len(), "columns")?,
            entries,
        })
    }
}

fn names(given: Option<Vec<String>>, count: usize, what: &str) -> Result<Vec<String>> {
    let names = given.unwrap_or_else(|| (1..=count).map(|number| number.to_string()).collect());
    let mut seen = rustc_hash::FxHashSet::default();
    if let Some(twin) = names.iter().find(|&name| !seen.insert(name)) {
        bail!("two {what} are named {}", quoted(twin));
    }
    Ok(names)
}
