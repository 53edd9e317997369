//! Settles the decimal mark and date order of cells that allow two readings.

use std::cell::OnceCell;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parallel, setting};
use rustc_hash::FxHashMap;

use super::columns::Cells;
use super::conventions::{Conventions, Form};
use super::labels::truth;
use super::readings::{MAX_MAGNITUDE, Scale, Votes};
use super::table::Origin;
use super::values::Values;
use super::wording::quoted;
use super::{Table, numbers};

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
