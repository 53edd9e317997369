//! Decides whether a column holds numbers, dates or words, and reads its cells.

use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::columns::{Cells, Texts};
use super::conventions::{Conventions, Form};
use super::readings::{Scale, Votes};
use super::{Column, DateOrder, DecimalMark, dates, numbers};

/// Spreadsheets may save a date as its day number. These are from 1927 to 2173, unlike any year.
const DAY_NUMBERS: std::ops::Range<f64> = 1e4..1e5;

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
    pub(super) fn scan(texts: &Texts, scale: Scale, convention: usize) -> Self {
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
                && !texts.refuses_bounds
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

impl Form {
    pub(super) fn of(values: &Values) -> Self {
        let side = |scale| values.convention.filter(|_| values.scale == scale);
        let conventions = Conventions {
            decimal: side(Scale::Number).map(|side| DecimalMark::VARIANTS[side]),
            dates: side(Scale::Date).map(|side| DateOrder::VARIANTS[side]),
        };
        Self { scale: Some(values.scale), conventions, origin: None }
    }
}
