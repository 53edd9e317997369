//! Decides whether a column holds numbers, dates or words, and what its ambiguous cells mean.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::columns::{Cells, Origin, Texts, quoted};
use super::labels::truth;
use super::refit::middle;
use super::{DateOrder, DecimalMark, Table, dates, numbers};

/// Beyond this, sums of squares overflow.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;

/// A cell's value under each of two conventions: point and comma, or day first and month first.
pub(super) type Reading = [Option<f64>; 2];

/// Settles the columns whose own cells allow two readings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conventions {
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Number,
    Date,
}

impl Scale {
    fn read(self, cell: &str) -> Reading {
        match self {
            Self::Number => numbers::read(cell),
            Self::Date => dates::read(cell),
        }
    }
}

/// A column of numbers or dates.
pub(super) struct Values {
    pub(super) scale: Scale,
    /// NaN for a gap or a stray.
    pub(super) values: Vec<f64>,
    /// The rows that hold neither a value nor a gap.
    pub(super) strays: Vec<usize>,
    /// The convention that the column's own cells prove.
    proven: Option<usize>,
    /// A row that the two conventions read differently, when no cell proves either.
    ambiguous: Option<usize>,
}

impl Values {
    fn scan(texts: &Texts, rows: usize, scale: Scale, convention: usize) -> Self {
        let (mut values, mut strays) = (Vec::with_capacity(rows), Vec::new());
        let (mut votes, mut ambiguous) = ([0_usize; 2], None);
        for (row, cell) in texts.iter().enumerate() {
            let stored = texts.number(row).filter(|_| scale == Scale::Number);
            let reading = stored.map_or_else(|| scale.read(cell), |number| [Some(number); 2]);
            match reading {
                [Some(_), None] => votes[0] += 1,
                [None, Some(_)] => votes[1] += 1,
                [Some(a), Some(b)] if a != b && !a.is_nan() => ambiguous = ambiguous.or(Some(row)),
                _ => {}
            }
            values.push(match reading[convention] {
                Some(value) if !value.is_nan() => value,
                _ if texts.is_gap_among_numbers(cell) => f64::NAN,
                _ => {
                    strays.push(row);
                    f64::NAN
                }
            });
        }
        let proven = (votes != [0, 0]).then_some(usize::from(votes[1] > votes[0]));
        Self { scale, values, strays, proven, ambiguous: ambiguous.filter(|_| proven.is_none()) }
    }

    fn of_numbers(numbers: &[f64]) -> Self {
        let values = numbers.iter().map(|&x| if x.is_nan() { f64::INFINITY } else { x }).collect();
        Self { scale: Scale::Number, values, strays: vec![], proven: None, ambiguous: None }
    }

    fn of_text(texts: &Texts, rows: usize, scale: Scale) -> Self {
        let first = Self::scan(texts, rows, scale, 0);
        if first.proven == Some(1) { Self::scan(texts, rows, scale, 1) } else { first }
    }

    fn known(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// Whether the strays are slips among values, and not the column's real content.
    fn is_convincing(&self, texts: &Texts) -> bool {
        if self.strays.is_empty() {
            return true;
        }
        let (strays, known) = (self.strays.len(), self.known().count());
        if known >= 9 * strays || strays == 1 && known >= 3 {
            return true;
        }
        // Measurements with a word or two, such as "unknown", in many rows.
        let words: FxHashSet<&str> = self.strays.iter().map(|&row| texts.get(row)).collect();
        let distinct: FxHashSet<u64> = self.known().map(f64::to_bits).collect();
        words.len() <= 2 && distinct.len() > 10
    }

    pub(super) fn median(&self) -> Option<f64> {
        middle(self.known().collect())
    }
}

/// Reads each of `columns` as values, or as `None` where it holds words.
///
/// `expected` is for columns known to hold values, where one word in a short table is still a slip.
pub(super) fn read_columns(
    table: &Table,
    columns: &[usize],
    conventions: Conventions,
    expected: bool,
) -> Result<Vec<Option<Values>>> {
    let mut read: Vec<Option<Values>> =
        columns.par_iter().map(|&column| read_column(table, column, expected)).collect();
    let [decimal, order] = [Scale::Number, Scale::Date].map(|scale| {
        let proofs = read.iter().flatten().filter(|values| values.scale == scale);
        let proven: FxHashSet<usize> = proofs.filter_map(|values| values.proven).collect();
        proven.into_iter().collect::<Vec<_>>()
    });
    for (&column, values) in columns.iter().zip(&mut read) {
        let Some(values) = values else { continue };
        if let (Some(row), Cells::Text(texts)) = (values.ambiguous, &table.columns[column].cells) {
            let cell = texts.get(row);
            let convention = match values.scale {
                Scale::Number => settle_decimal(cell, conventions.decimal, &decimal, table.origin),
                Scale::Date => settle_order(cell, conventions.dates, &order),
            };
            if convention.map_err(|error| error.within(table.place(column, row)))? == 1 {
                *values = Values::scan(texts, table.rows(), values.scale, 1);
            }
        }
        check_values(table, column, values)?;
    }
    Ok(read)
}

fn read_column(table: &Table, column: usize, expected: bool) -> Option<Values> {
    let texts = match &table.columns[column].cells {
        Cells::Text(texts) if texts.is_nominal && !expected => return None,
        Cells::Text(texts) => texts,
        Cells::Numbers(values) => return Some(Values::of_numbers(values)),
        Cells::Sparse(cells) => return Some(Values::of_numbers(&cells.to_dense())),
    };
    [Scale::Number, Scale::Date].into_iter().find_map(|scale| {
        let values = Values::of_text(texts, table.rows(), scale);
        let mostly = expected && values.known().count() >= values.strays.len();
        (mostly || values.is_convincing(texts)).then_some(values)
    })
}

/// `proven` holds the conventions that other columns prove.
fn settle_decimal(
    cell: &str,
    given: Option<DecimalMark>,
    proven: &[usize],
    origin: Origin,
) -> Result<usize> {
    if let Some(mark) = given {
        return Ok(mark as usize);
    }
    let usual = match proven {
        [only] => Some(*only),
        [] if origin != Origin::Semicolons => Some(0),
        _ => None,
    };
    let [point, comma] = numbers::read(cell).map(Option::unwrap_or_default);
    // Prices seldom have three decimals, so that reading needs the user's word.
    let thousands = usize::from(comma.abs() > point.abs());
    usual.filter(|&usual| usual == thousands || !numbers::is_money(cell)).ok_or_else(|| {
        Error::input(format!("{} is ambiguous: it could be {point} or {comma}", quoted(cell)))
            .with_help(message!(
                "pass ",
                setting("decimal", "point"),
                " for {point}, or ",
                setting("decimal", "comma"),
                " for {comma}"
            ))
    })
}

fn settle_order(cell: &str, given: Option<DateOrder>, proven: &[usize]) -> Result<usize> {
    match (given, proven) {
        (Some(order), _) => Ok(order as usize),
        (None, [only]) => Ok(*only),
        _ => Err(Error::input(format!(
            "the date {} is ambiguous: either the day or the month could come first",
            quoted(cell)
        ))
        .with_help(message!(
            "pass ",
            setting("dates", "day-first"),
            " or ",
            setting("dates", "month-first")
        ))),
    }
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
