//! Named columns of cells, as a file or a caller gives them.

use std::borrow::Cow;

use qgibbs_support::error::{Error, Result, ensure, nearest_name};
use qgibbs_support::{message, parameter};
use rustc_hash::FxHashMap;

use super::SparseCells;
use super::labels::{self, fold};

/// Strings packed end to end, which spares an allocation for each cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    text: String,
    ends: Vec<usize>,
    /// The cells that a workbook stores as numbers, up to the last of them.
    numbers: Vec<Option<f64>>,
    /// Whether only an empty cell is missing, and words such as NA stand for themselves.
    is_literal: bool,
    /// Whether the file declares the cells to be categories, even if they look like numbers.
    pub(super) is_nominal: bool,
}

impl Texts {
    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub(super) fn reserve(&mut self, cells: usize) {
        self.ends.reserve_exact(cells);
    }

    /// A cell whose value no decimal mark can change.
    pub(super) fn push_number(&mut self, number: f64) {
        self.numbers.resize(self.ends.len(), None);
        self.numbers.push(Some(number));
        self.push(&number.to_string());
    }

    pub(super) fn number(&self, row: usize) -> Option<f64> {
        *self.numbers.get(row)?
    }

    /// Whether `cell` is missing, in a column of numbers.
    pub(super) fn is_gap_among_numbers(&self, cell: &str) -> bool {
        if self.is_literal { cell.is_empty() } else { labels::is_gap_among_numbers(cell) }
    }

    /// The cells with those emptied that `is_missing` names, and the others taken literally.
    fn emptied(&self, is_missing: impl Fn(&str) -> bool) -> Self {
        let mut kept = Self { is_literal: true, is_nominal: self.is_nominal, ..Self::default() };
        for (row, cell) in self.iter().enumerate() {
            match self.number(row) {
                _ if is_missing(cell) => kept.push(""),
                Some(number) => kept.push_number(number),
                None => kept.push(cell),
            }
        }
        kept
    }

    pub(super) fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Cells {
    Numbers(Vec<f64>),
    Sparse(SparseCells),
    Text(Texts),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub(super) name: String,
    pub(super) cells: Cells,
}

impl Column {
    /// NaN and infinity are refused once the column is used.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), cells: Cells::Numbers(values) }
    }

    pub fn sparse(name: impl Into<String>, cells: SparseCells) -> Self {
        Self { name: name.into(), cells: Cells::Sparse(cells) }
    }

    /// The cells of a sparse column that needs no reading, as none of them is to be refused.
    pub(super) fn sparse_numbers(&self) -> Option<&SparseCells> {
        match &self.cells {
            Cells::Sparse(cells) if cells.is_in_range() => Some(cells),
            _ => None,
        }
    }

    /// Cells are read as in a file: "" is a gap, and a column of "1.5" and "2" holds numbers.
    pub fn text(name: impl Into<String>, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut texts = Texts::default();
        cells.into_iter().for_each(|cell| texts.push(cell.as_ref().trim()));
        Self { name: name.into(), cells: Cells::Text(texts) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn cell(&self, row: usize) -> Cow<'_, str> {
        match &self.cells {
            Cells::Numbers(values) => values[row].to_string().into(),
            Cells::Sparse(cells) => cells.view().get(row).to_string().into(),
            Cells::Text(texts) => texts.get(row).into(),
        }
    }

    /// Whether `cell` is missing, in a column of labels.
    pub(super) fn is_gap(&self, cell: &str) -> bool {
        match &self.cells {
            Cells::Text(texts) if texts.is_literal => cell.is_empty(),
            _ => labels::is_gap(cell),
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.cells {
            Cells::Numbers(values) => values.len(),
            Cells::Sparse(cells) => cells.len(),
            Cells::Text(texts) => texts.ends.len(),
        }
    }
}

/// Where a table came from, as far as that bears on what its cells mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A point in a number is a decimal point unless other cells show otherwise.
    Plain,
    /// Semicolons separate the fields, as they do where the decimal mark is a comma.
    Semicolons,
    /// The first column is the target, and a column that is not there is all zeros.
    Libsvm,
}

/// What stands along a table's top and side.
#[derive(Clone, Debug, Default)]
pub(super) struct Margins {
    pub(super) has_header: bool,
    /// The cells of the rows of units that were left out below the header.
    pub(super) units: Vec<String>,
    /// The column that names the rows of a payoff matrix.
    pub(super) index: Option<Texts>,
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
    by_name: FxHashMap<String, usize>,
}

impl Table {
    /// A table in memory; `name` stands for it in messages.
    pub fn new(name: &str, columns: Vec<Column>) -> Result<Self> {
        let lines = (1..=columns.first().map_or(0, Column::len)).collect();
        Self::with_lines(name, columns, lines, Origin::Plain).map_err(|error| error.within(name))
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
        Ok(Self { name, columns, lines, origin, margins, missing: None, by_name })
    }

    /// Makes `words` mean missing, in place of the usual ones. An empty cell always does.
    pub(super) fn with_missing(mut self, words: &[String]) -> Self {
        let is_missing = |cell: &str| words.iter().any(|word| labels::spells(cell, word.trim()));
        for column in &mut self.columns {
            if let Cells::Text(texts) = &mut column.cells {
                *texts = texts.emptied(is_missing);
            }
        }
        Self { missing: Some(words.to_vec()), ..self }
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

/// The first few of `items`, and how many more there are.
pub(super) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 6;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

/// A cell for a message: in quotes, on one line and not too long.
pub(super) fn quoted(cell: &str) -> String {
    const SHOWN: usize = 40;
    let shown = cell.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c });
    let more = if cell.chars().count() > SHOWN { "…" } else { "" };
    format!("'{}{more}'", shown.collect::<String>())
}

/// "1 row" or "2 rows".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
