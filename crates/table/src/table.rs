//! Named columns of equal length, and what is known of their file.

use qgibbs_support::error::{Error, Result, ensure, nearest_name};
use qgibbs_support::{message, parameter};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::columns::{Cells, Column};
use super::labels::{self, fold};

/// Where a table came from, as far as that bears on what its cells mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Origin {
    Commas,
    /// Tabs, bars or spaces separate the fields.
    Delimited,
    /// Semicolons separate the fields, as they do where the decimal mark is a comma.
    Semicolons,
    /// The first column is the target, and a column that is not there is all zeros.
    Libsvm,
    Arff,
    Workbook,
    Parquet,
    Memory,
}

/// What stands along a table's top and side.
#[derive(Clone, Debug, Default)]
pub(super) struct Margins {
    /// Whether the columns are only numbered, for want of a header.
    pub(super) is_numbered: bool,
    pub(super) is_transposed: bool,
    /// The cells of the rows of units that were left out below the header.
    pub(super) units: Vec<String>,
    /// The column that names the rows.
    pub(super) index: Option<Column>,
}

/// At least one row and one column, each column with its own name.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) name: String,
    pub(super) columns: Vec<Column>,
    /// Each row's number in messages: its line in the file.
    pub(super) lines: Vec<usize>,
    pub(super) origin: Origin,
    pub(super) margins: Margins,
    /// The words that mean missing, where they are not the usual ones.
    pub(super) missing: Option<Vec<String>>,
    /// Whether cells and columns are taken at face value; see [`Table::at_face_value`].
    pub(super) is_at_face_value: bool,
    pub(super) by_name: FxHashMap<String, usize>,
}

impl Table {
    /// A table in memory; `name` stands for it in messages.
    pub fn new(name: &str, columns: Vec<Column>) -> Result<Self> {
        let lines = (1..=columns.first().map_or(0, Column::len)).collect();
        Self::with_lines(name, columns, lines, Origin::Memory).map_err(|error| error.within(name))
    }

    pub(super) fn with_lines(
        name: &str,
        columns: Vec<Column>,
        lines: Vec<usize>,
        origin: Origin,
    ) -> Result<Self> {
        let rows = lines.len();
        ensure!(rows > 0 && !columns.is_empty(), "there are no rows of data");
        let dense = columns.iter().filter(|column| !matches!(column.cells, Cells::Sparse(_)));
        super::check_size(rows, dense.count())?;
        super::check_size(1, columns.len().saturating_sub(usize::from(origin == Origin::Libsvm)))?;
        let mut by_name = FxHashMap::default();
        for (index, column) in columns.iter().enumerate() {
            let (name, cells) = (&column.name, column.len());
            ensure!(cells == rows, "column '{name}' has {cells} cells, but the first has {rows}");
            if by_name.insert(name.clone(), index).is_some() {
                return Err(Error::input(format!("two columns are named '{name}'"))
                    .with_help("the header row must give each column its own name"));
            }
        }
        let (name, margins) = (name.to_owned(), Margins::default());
        Ok(Self {
            name,
            columns,
            lines,
            origin,
            margins,
            missing: None,
            is_at_face_value: false,
            by_name,
        })
    }

    /// Makes `words` mean missing, in place of the usual ones. An empty cell always does.
    pub(super) fn with_missing(mut self, words: &[String]) -> Self {
        let is_missing = |cell: &str| words.iter().any(|word| labels::spells(cell, word.trim()));
        for column in &mut self.columns {
            column.empty_where(is_missing);
        }
        Self { missing: Some(words.to_vec()), ..self }
    }

    /// The table as a run folder of version 1 read it: row IDs and rounding noise are features, `>3`
    /// is no number, and labels of one value are one class.
    pub fn at_face_value(mut self) -> Self {
        for column in &mut self.columns {
            if let Cells::Text(texts) = &mut column.cells {
                texts.refuses_bounds = true;
            }
        }
        Self { is_at_face_value: true, ..self }
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Each name's column: the one with that name, or else the only one that differs from it just
    /// in case or spacing.
    pub(super) fn find_all<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<Option<usize>> {
        let folded = std::cell::LazyCell::new(|| {
            let mut folded: FxHashMap<String, Option<usize>> = FxHashMap::default();
            for (index, column) in self.columns.iter().enumerate() {
                folded.entry(fold(&column.name)).and_modify(|c| *c = None).or_insert(Some(index));
            }
            folded
        });
        names
            .map(|name| self.by_name.get(name).copied().or_else(|| *folded.get(&fold(name))?))
            .collect()
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.find_all([name].into_iter())[0]
    }

    /// The column that `flag` names.
    pub(super) fn require(&self, name: &str, option: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| {
            let nearest = nearest_name(name, self.columns.iter().map(Column::name));
            Error::input(message!("there is no column '{name}' for ", parameter(option)))
                .with_help(format!("did you mean '{}'?", nearest.unwrap_or_default()))
        })
    }

    /// Names a cell in a message.
    pub(super) fn place(&self, column: usize, row: usize) -> String {
        format!("row {}, column '{}'", self.lines[row], self.columns[column].name)
    }
}
