//! Settles the decimal mark and date order of cells that allow two readings.

use std::cell::OnceCell;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::columns::quoted;
use super::table::Origin;
use super::values::{Reading, Scale, Values};
use super::{DateOrder, DecimalMark, Table, numbers};

/// What the user or a model says about cells that allow two readings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dates: Option<DateOrder>,
}

impl Conventions {
    /// The side of a [`Reading`] that holds on `scale`.
    fn side(self, scale: Scale) -> Option<usize> {
        match scale {
            Scale::Number => self.decimal.map(|mark| mark as usize),
            _ => self.dates.map(|order| order as usize),
        }
    }
}

/// How training read a column of values. Models before version 3 say nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Form {
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<Scale>,
    #[serde(flatten)]
    pub(super) conventions: Conventions,
    /// The training file's, which the encoding stores once.
    #[serde(skip)]
    pub(super) origin: Option<Origin>,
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

/// What cells say about their convention.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// The cells that only one side can read.
    only: [usize; 2],
    /// The cells that the two sides read differently, and the row of the first.
    open: usize,
    first_open: Option<usize>,
}

impl Votes {
    pub(super) fn add(&mut self, row: usize, reading: Reading) {
        match reading {
            [Some(_), None] => self.only[0] += 1,
            [None, Some(_)] => self.only[1] += 1,
            [Some(a), Some(b)] if a != b && !a.is_nan() => {
                self.open += 1;
                self.first_open.get_or_insert(row);
            }
            _ => {}
        }
    }

    pub(super) fn proven(&self) -> Option<usize> {
        (self.only != [0, 0]).then_some(usize::from(self.only[1] > self.only[0]))
    }

    pub(super) fn is_open(&self) -> bool {
        self.open > 0
    }
}

/// What a whole table says, for the columns that do not speak for themselves.
pub(super) struct Evidence<'a> {
    table: &'a Table,
    given: Conventions,
    /// Summed over the columns that are alike in being dates, and in the side that training read.
    /// A column votes only for the side that it proves.
    votes: FxHashMap<(bool, Option<usize>), Votes>,
    /// The sides that any column proves, used or not, for numbers and for dates.
    anywhere: OnceCell<[[bool; 2]; 2]>,
}

fn peers(form: Form, values: &Values) -> (bool, Option<usize>) {
    (values.scale == Scale::Date, form.conventions.side(values.scale))
}

impl<'a> Evidence<'a> {
    pub(super) fn of<'v>(
        table: &'a Table,
        given: Conventions,
        columns: impl Iterator<Item = (Form, &'v Option<Values>)>,
    ) -> Self {
        let mut votes = FxHashMap::<_, Votes>::default();
        for (form, values) in columns {
            let Some(values) = values else { continue };
            let sum = votes.entry(peers(form, values)).or_default();
            sum.open += values.votes.open;
            values
                .votes
                .proven()
                .into_iter()
                .for_each(|side| sum.only[side] += values.votes.only[side]);
        }
        Self { table, given, votes, anywhere: OnceCell::new() }
    }

    /// The side that the table proves, counting the columns that a model has no use for.
    fn proven_anywhere(&self, is_date: bool) -> Option<usize> {
        let scan = || {
            let mut proven = [[false; 2]; 2];
            for values in self.table.columns.iter().filter_map(|column| Values::of(column, None)) {
                let sides = &mut proven[usize::from(values.scale == Scale::Date)];
                values.votes.proven().into_iter().for_each(|side| sides[side] = true);
            }
            proven
        };
        let [first, second] = self.anywhere.get_or_init(scan)[usize::from(is_date)];
        (first != second).then_some(usize::from(second))
    }

    /// The side to read in `column`; an error if it matters and nothing tells.
    pub(super) fn settle(
        &self,
        column: usize,
        form: Form,
        values: &Values,
    ) -> Result<Option<usize>> {
        let (key @ (is_date, trained), own) = (peers(form, values), values.votes);
        let (all, given) = (self.votes[&key], self.given.side(values.scale));
        let usual = match all.only {
            [0, 0] => (!is_date && self.table.origin != Origin::Semicolons).then_some(0),
            [_, 0] | [0, _] => all.proven(),
            _ => None,
        };
        let Some(row) = own.first_open else {
            return Ok(own.proven().or(given).or(trained).or(usual));
        };
        let cell = self.table.columns[column].cell(row);
        let [point, comma] = numbers::read_bound(&cell).map(Option::unwrap_or_default);
        let thousands = (!is_date).then_some(usize::from(comma.abs() > point.abs()));
        let side = match trained {
            // Prices seldom have three decimals, so that reading needs the user's word.
            None => own
                .proven()
                .or(given)
                .or(usual.filter(|_| usual == thousands || !numbers::is_money(&cell))),
            Some(_) if own.proven() == trained => trained,
            Some(_) if given.is_some() => given,
            // Training's side holds unless the file shows that another program wrote it. A slip
            // in a cell or two must not turn the rest around.
            Some(side) => {
                let is_alike = form.origin == Some(self.table.origin);
                match (all.only[side], all.only[1 - side]) {
                    (0, 0) if is_date || trained == thousands => {
                        match self.proven_anywhere(is_date) {
                            Some(proven) => (proven == side || !is_alike).then_some(proven),
                            None => trained.filter(|_| is_alike || is_date),
                        }
                    }
                    (_, 0) => trained,
                    (0, against) if !is_alike || against > all.open => Some(1 - side),
                    _ => None,
                }
            }
        };
        if side.is_some() {
            return Ok(side);
        }
        let (readings, help) = if is_date {
            let help =
                message!(setting("dates", "day-first"), " or ", setting("dates", "month-first"));
            ("either the day or the month could come first".into(), help)
        } else {
            let [a, b] = ["point", "comma"].map(|mark| setting("decimal", mark));
            (
                format!("it could be {point} or {comma}"),
                message!(a, " for {point}, or ", b, " for {comma}"),
            )
        };
        let why = if trained.is_some() {
            ", as the file is not written like the training file"
        } else {
            ""
        };
        let (place, cell) = (self.table.place(column, row), quoted(&cell));
        let help = match self.table.origin {
            Origin::Memory => format!("convert the column to {}s first", values.scale).into(),
            _ => message!("pass ", help),
        };
        Err(Error::input(format!("{place}: {cell} is ambiguous{why}: {readings}")).with_help(help))
    }
}
