//! Decides whether a column holds numbers, dates or words, and reads its cells.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::parallel;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::columns::{Cells, Texts, quoted};
use super::conventions::{Conventions, Evidence, Form, Votes};
use super::labels::truth;
use super::{Column, Table, dates, numbers};

/// Beyond this, sums of squares overflow.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;

/// Spreadsheets may save a date as its day number. These are from 1927 to 2173, unlike any year.
const DAY_NUMBERS: std::ops::Range<f64> = 1e4..1e5;

/// A cell's value under each of two conventions: point and comma, or day first and month first.
pub(super) type Reading = [Option<f64>; 2];

/// What a column's values measure. Dates and durations count days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scale {
    Number,
    Date,
    Duration,
}

/// A column of numbers, dates or durations.
pub(super) struct Values {
    pub(super) scale: Scale,
    /// NaN for a gap or a stray.
    pub(super) values: Vec<f64>,
    /// The rows that hold neither a value nor a gap.
    pub(super) strays: Vec<usize>,
    /// The rows that give only a bound, as `>3` does, which stands for their value.
    pub(super) censored: Vec<usize>,
    /// The side of a [`Reading`] that holds in this column, if anything says so.
    pub(super) convention: Option<usize>,
    pub(super) votes: Votes,
}

impl Values {
    fn scan(texts: &Texts, scale: Scale, convention: usize) -> Self {
        let mut read = Self::typed(scale, Vec::with_capacity(texts.len()));
        for (row, cell) in texts.iter().enumerate() {
            let mut reading = match (scale, texts.number(row)) {
                (Scale::Number, Some(stored)) => [Some(stored); 2],
                (Scale::Number, None) => numbers::read(cell),
                (Scale::Date, _) => dates::read(cell),
                (Scale::Duration, _) => [None; 2],
            };
            if reading == [None; 2]
                && scale == Scale::Number
                && !cell.starts_with(char::is_alphanumeric)
            {
                reading = numbers::read_bound(cell);
                read.censored.extend(reading[convention].map(|_| row));
            }
            read.votes.add(row, reading);
            let value = reading[convention].unwrap_or(f64::NAN);
            if value.is_nan() && !texts.is_gap_among_numbers(cell) {
                read.strays.push(row);
            }
            read.values.push(value);
        }
        read
    }

    fn typed(scale: Scale, values: Vec<f64>) -> Self {
        let votes = Votes::default();
        Self { scale, values, strays: vec![], censored: vec![], convention: None, votes }
    }

    /// `form` is for a column known to hold values, where a word in a short table is still a slip.
    pub(super) fn of(column: &Column, form: Option<Form>) -> Option<Self> {
        let expected = form.and_then(|form| form.scale);
        let is_expected = |scale| expected.is_none_or(|it| it == scale);
        match &column.cells {
            Cells::Sparse(cells) => Some(Self::typed(Scale::Number, cells.to_dense())),
            Cells::Values(scale, values) => Some(Self::typed(*scale, values.clone())),
            _ if column.is_nominal() && form.is_none() => None,
            _ => {
                let texts = column.texts();
                let scales = [Scale::Number, Scale::Date, Scale::Duration].into_iter();
                scales.filter(|&scale| is_expected(scale)).find_map(|scale| {
                    let mut values = Self::scan(&texts, scale, 0);
                    if values.votes.proven() == Some(1) {
                        values = Self::scan(&texts, scale, 1);
                    }
                    let mostly = form.is_some() && values.known().count() >= values.strays.len();
                    (mostly || values.is_convincing(&texts)).then_some(values)
                })
            }
        }
        // A column of nothing but gaps has whatever type its writer chose.
        .filter(|values| is_expected(values.scale) || values.known().next().is_none())
        .or_else(|| {
            form.filter(|_| expected == Some(Scale::Date))?;
            let numbers = Self::of(column, Some(Form::default()))?;
            let are_days = numbers.known().all(|day| DAY_NUMBERS.contains(&day));
            (numbers.scale == Scale::Number && are_days).then_some(numbers)
        })
    }

    pub(super) fn known(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    pub(super) fn gap_count(&self) -> usize {
        self.values.len() - self.known().count() - self.strays.len()
    }

    /// Whether the strays and bounds are among measurements, and not the names of classes.
    fn is_convincing(&self, texts: &Texts) -> bool {
        if self.strays.is_empty() && self.censored.is_empty() {
            return true;
        }
        let exact = (0..texts.len()).filter(|row| self.censored.binary_search(row).is_err());
        let exact = exact.map(|row| self.values[row]).filter(|value| !value.is_nan());
        let distinct = exact.map(f64::to_bits).collect::<FxHashSet<_>>().len();
        let (strays, known) = (self.strays.len(), self.known().count());
        // Measurements may have a word or two, such as "unknown", in many rows.
        let words = || self.strays.iter().map(|&row| texts.get(row)).collect::<FxHashSet<_>>();
        (self.censored.is_empty() || distinct > 1)
            && (known >= 9 * strays
                || strays == 1 && known >= 3
                || distinct > 10 && words().len() <= 2)
    }
}

/// Reads each of `columns` as values, or as `None` where it holds words. One with a [`Form`] is
/// read as that says, and `given` settles what is left open.
pub(super) fn read_columns(
    table: &Table,
    columns: &[(usize, Option<Form>)],
    given: Conventions,
) -> Result<Vec<Option<Values>>> {
    let mut read: Vec<Option<Values>> =
        parallel::map(columns, |&(column, form)| Values::of(&table.columns[column], form));
    let forms = columns.iter().map(|(_, form)| form.unwrap_or_default());
    let evidence = Evidence::of(table, given, forms.zip(&read));
    for (&(column, form), values) in columns.iter().zip(&mut read) {
        let Some(values) = values else { continue };
        let convention = evidence.settle(column, form.unwrap_or_default(), values)?;
        let scanned = values.votes.proven().unwrap_or(0);
        if let Some(other) = convention.filter(|&it| it != scanned && values.votes.is_open()) {
            *values = Values::scan(&table.columns[column].texts(), values.scale, other);
        }
        values.convention = convention;
        check_values(table, column, values)?;
    }
    Ok(read)
}

/// Refuses what no arithmetic survives, and a column whose numbers are in different units.
fn check_values(table: &Table, column: usize, values: &Values) -> Result<()> {
    let cells = &table.columns[column];
    if let Some(row) = values.values.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
        let (place, cell) = (table.place(column, row), quoted(&cells.cell(row)));
        return Err(Error::input(format!("{place}: {cell} is not a finite number within ±1e100"))
            .with_help("leave the cell empty, or write NA, if the value is missing"));
    }
    let (Cells::Text(texts), Scale::Number) = (&cells.cells, values.scale) else { return Ok(()) };
    let plain = |c: u8| c.is_ascii_digit() || b"+-.".contains(&c);
    let adorned = texts.iter().enumerate().filter(|&(row, cell)| {
        let bare = cell.bytes().next().is_some_and(plain) && cell.bytes().last().is_some_and(plain);
        !bare && !values.values[row].is_nan() && truth(cell).is_none()
    });
    let mut priced = adorned.filter(|(_, cell)| numbers::is_money(cell));
    let Some((_, first)) = priced.next() else { return Ok(()) };
    match priced.find(|(_, cell)| numbers::unit(cell) != numbers::unit(first)) {
        Some((row, cell)) => Err(Error::input(format!(
            "{}: {} is in another currency than {} above it",
            table.place(column, row),
            quoted(cell),
            quoted(first)
        ))),
        None => Ok(()),
    }
}
