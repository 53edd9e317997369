//! A named column of cells, as a file or a caller gives it.

use std::borrow::Cow;

use super::labels::{self};
use super::{Scale, SparseCells, dates};

/// Strings packed end to end, which spares an allocation for each cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    text: String,
    ends: Vec<usize>,
    /// The cells that a workbook stores as numbers, up to the last of them.
    numbers: Vec<Option<f64>>,
    /// Whether only an empty cell is missing, and words such as NA stand for themselves.
    is_literal: bool,
    /// Whether the source has nulls, so that NA is missing only among numbers.
    has_nulls: bool,
    /// Whether the file declares the cells to be categories, even if they look like numbers.
    pub(super) is_nominal: bool,
    /// Whether a cell like `>3` is a word.
    pub(super) refuses_bounds: bool,
}

impl Texts {
    #[inline]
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

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.text[std::mem::replace(&mut start, end)..end])
    }
}

#[derive(Clone, Debug)]
pub(super) enum Cells {
    /// NaN for a gap.
    Values(Scale, Vec<f64>),
    Sparse(SparseCells),
    Levels(Levels),
    Text(Texts),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub(super) name: String,
    pub(super) cells: Cells,
    /// Its role unless the user gives it another.
    pub(super) role: Role,
}

impl Column {
    pub(super) fn new(name: impl Into<String>, cells: Cells) -> Self {
        Self { name: name.into(), cells, role: Role::Inferred }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// NaN is a gap, and infinity is refused once the column is used.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self::new(name, Cells::Values(Scale::Number, values))
    }

    /// Durations, or dates as the time since 1970 began.
    pub fn seconds(name: impl Into<String>, scale: Scale, mut values: Vec<f64>) -> Self {
        let start = if scale == Scale::Date { dates::UNIX_EPOCH } else { 0.0 };
        values.iter_mut().for_each(|value| *value = start + *value / dates::SECONDS_A_DAY);
        Self::new(name, Cells::Values(scale, values))
    }

    pub fn sparse(name: impl Into<String>, cells: SparseCells) -> Self {
        Self::new(name, Cells::Sparse(cells))
    }

    /// Each row's place among `labels`, which keep their order. Any other code is a gap.
    pub fn categories(name: impl Into<String>, labels: Vec<String>, codes: &[usize]) -> Self {
        let codes = codes.iter().map(|&code| (code < labels.len()).then_some(code)).collect();
        Self::new(name, Cells::Levels(Levels { labels, codes }))
    }

    pub(super) fn into_categories(self) -> Self {
        Self { cells: Cells::Levels(Levels::of(&self, &[])), ..self }
    }

    /// The text of a source that has types and nulls, which are "" here. So NA is a word, and
    /// plain digits, which it could have stored as numbers, are codes.
    pub fn strings(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut column = Self::text(name, cells);
        if let Cells::Text(texts) = &mut column.cells {
            texts.has_nulls = true;
            texts.is_nominal = texts.text.bytes().all(|byte| byte.is_ascii_digit());
        }
        column
    }

    /// One of the given cells, each a column and a row; `None` for a gap.
    pub(super) fn gathered<'a>(
        name: &str,
        cells: impl Iterator<Item = Option<(&'a Self, usize)>>,
    ) -> Self {
        let mut texts = Texts::default();
        for cell in cells {
            let Some((column, row)) = cell else {
                texts.push("");
                continue;
            };
            let number = match &column.cells {
                Cells::Values(Scale::Number, values) => Some(values[row]).filter(|it| !it.is_nan()),
                Cells::Text(own) => {
                    (texts.is_literal, texts.has_nulls) = (own.is_literal, own.has_nulls);
                    own.number(row)
                }
                _ => None,
            };
            match number {
                Some(number) => texts.push_number(number),
                None => texts.push(&column.cell(row)),
            }
        }
        Self::new(name, Cells::Text(texts))
    }

    /// Makes gaps of the cells that `is_missing` names, and takes the others literally.
    pub(super) fn empty_where(&mut self, is_missing: impl Fn(&str) -> bool) {
        match &mut self.cells {
            Cells::Text(texts) => {
                let is_nominal = texts.is_nominal;
                let kept = (0..self.len())
                    .map(|row| (!is_missing(&self.cell(row))).then_some((&*self, row)));
                if let Cells::Text(texts) = Self::gathered("", kept).cells {
                    self.cells = Cells::Text(Texts { is_literal: true, is_nominal, ..texts });
                }
            }
            Cells::Values(Scale::Number, values) => {
                values
                    .iter_mut()
                    .filter(|it| is_missing(&it.to_string()))
                    .for_each(|it| *it = f64::NAN);
            }
            Cells::Levels(Levels { labels, codes }) => {
                codes
                    .iter_mut()
                    .for_each(|code| *code = code.filter(|&it| !is_missing(&labels[it])));
            }
            _ => {}
        }
    }

    /// Whether the source declares the cells to be categories, even if they look like numbers.
    pub(super) fn is_nominal(&self) -> bool {
        matches!(self.cells, Cells::Levels(_) | Cells::Text(Texts { is_nominal: true, .. }))
    }

    pub(super) fn texts(&self) -> Cow<'_, Texts> {
        if let Cells::Text(texts) = &self.cells {
            return Cow::Borrowed(texts);
        }
        let mut texts = Texts::default();
        (0..self.len()).for_each(|row| texts.push(&self.cell(row)));
        Cow::Owned(texts)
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
        Self::new(name, Cells::Text(texts))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn cell(&self, row: usize) -> Cow<'_, str> {
        match &self.cells {
            Cells::Values(_, values) if values[row].is_nan() => "".into(),
            Cells::Values(Scale::Date, values) => dates::write(values[row]).into(),
            Cells::Values(_, values) => values[row].to_string().into(),
            Cells::Levels(levels) => {
                levels.codes[row].map_or("", |code| &levels.labels[code]).into()
            }
            Cells::Sparse(cells) => cells.view().get(row).to_string().into(),
            Cells::Text(texts) => texts.get(row).into(),
        }
    }

    /// Whether `cell` is missing, in a column of labels.
    pub(super) fn is_gap(&self, cell: &str) -> bool {
        match &self.cells {
            Cells::Text(texts) if texts.is_literal || texts.has_nulls => cell.is_empty(),
            _ => labels::is_gap(cell),
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.cells {
            Cells::Values(_, values) => values.len(),
            Cells::Levels(levels) => levels.codes.len(),
            Cells::Sparse(cells) => cells.len(),
            Cells::Text(texts) => texts.len(),
        }
    }
}

/// Whether and how a column becomes features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Inferred,
    Kept,
    Categorical,
    Ignored,
}

/// A column as its distinct labels and each row's place among them.
#[derive(Clone, Debug)]
pub(super) struct Levels {
    /// Sorted unless they were declared, each in its first spelling.
    pub(super) labels: Vec<String>,
    /// `None` for a gap.
    pub(super) codes: Vec<Option<usize>>,
}
