//! A table of nothing but numbers, with or without names along its top and its side.

use std::path::Path;

use ndarray::Array2;
use qgibbs_support::error::{Error, Result, bail};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::conventions::Form;
use super::evidence::read_columns;
use super::features::check_dense_job;
use super::wording::quoted;
use super::{Conventions, Purpose, ReadOptions, Table, numbers};

#[derive(Clone, Debug)]
pub struct Matrix {
    /// The file's names, or else 1, 2, 3, ...
    pub row_names: Vec<String>,
    pub column_names: Vec<String>,
    pub entries: Array2<f64>,
}

impl Matrix {
    pub fn read(path: &Path, options: ReadOptions, warnings: &mut Warnings) -> Result<Self> {
        let options = ReadOptions { purpose: Purpose::Payoffs, ..options };
        let table = Table::read(path, &options, warnings)?;
        let conventions = Conventions { decimal: options.decimal, dates: None };
        Self::from_table(&table, conventions).map_err(|error| error.within(&table.name))
    }

    pub fn from_table(table: &Table, conventions: Conventions) -> Result<Self> {
        let cells =
            |column: usize| (0..table.rows()).map(move |row| table.columns[column].cell(row));
        let is_word = |cell: &str| !cell.is_empty() && numbers::read(cell) == [None; 2];
        let body: Vec<usize> = (0..table.columns.len()).collect();
        let row_names = table
            .margins
            .index
            .as_ref()
            .map(|index| index.texts().iter().map(Into::into).collect());

        // The numbers as they are read, and the matrix.
        check_dense_job(table.rows(), body.len(), 16, "a payoff matrix")?;
        let mut entries = Array2::zeros((table.rows(), body.len()));
        let read = read_columns(
            table,
            &Vec::from_iter(body.iter().map(|&at| (at, Some(Form::default())))),
            conventions,
        )?;
        for (place, (&column, read)) in body.iter().zip(read).enumerate() {
            let bad = match &read {
                Some(read) => read
                    .values
                    .iter()
                    .position(|value| value.is_nan())
                    .or(read.censored.first().copied()),
                None => Some(cells(column).position(|cell| is_word(&cell)).unwrap_or(0)),
            };
            if let Some(row) = bad {
                let (place, cell) = (table.place(column, row), table.columns[column].cell(row));
                return Err(Error::input(format!("{place}: {} is not a number", quoted(&cell)))
                    .with_help(message!(
                        "a matrix needs a number in every cell; ",
                        parameter("header_row"),
                        " gives the row that names the columns, and ",
                        parameter("row_names"),
                        " says that the first column names the rows"
                    )));
            }
            let places = entries.column_mut(place).into_iter();
            places.zip(read.into_iter().flat_map(|read| read.values)).for_each(|(e, v)| *e = v);
        }
        let column_names = body.iter().map(|&column| table.columns[column].name().into());
        Ok(Self {
            row_names: names(row_names, table.rows(), "rows")?,
            column_names: names(
                (!table.margins.is_numbered).then(|| column_names.collect()),
                body.len(),
                "columns",
            )?,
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
