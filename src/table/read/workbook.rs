//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use calamine::{Data, Range, Reader, Sheets};

use super::ReadOptions;
use super::layout::{self, Row};
use crate::support::error::{Error, Result};
use crate::support::warning::Warnings;
use crate::table::columns::{Origin, listed, quoted};
use crate::table::{Table, check_size};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// Whether the bytes start as a ZIP archive or an old Excel file does.
pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("this is not a workbook that can be read: {cause}"))
}

pub(super) fn parse(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<Table> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheet_names();
    let all = listed(sheets.iter().map(|sheet| quoted(sheet)));
    let wanted = |sheet: &&String| {
        options.sheet.as_ref().is_none_or(|name| name.to_lowercase() == sheet.to_lowercase())
    };
    for sheet in sheets.iter().filter(wanted) {
        let range = read_sheet(&mut workbook, sheet)?;
        let Some((first_row, _)) = range.start() else { continue };
        if sheets.len() > 1 && options.sheet.is_none() {
            warnings.push(format!("reading the sheet '{sheet}' of {all}; ⟦sheet⟧ names another"));
        }
        let rows = (first_row as usize + 1..).zip(range.rows());
        let rows =
            rows.map(|(line, cells)| Ok(Row { line, cells: cells.iter().map(text).collect() }));
        return layout::assemble(name, rows, Origin::Plain, options, warnings);
    }
    let named = options.sheet.as_ref().map_or(String::new(), |name| format!(" named '{name}'"));
    Err(Error::input(format!("no sheet{named} holds any data"))
        .with_help(format!("the sheets are {all}")))
}

fn read_sheet(workbook: &mut Workbook, sheet: &str) -> Result<Range<Data>> {
    let Sheets::Xlsx(xlsx) = workbook else {
        return workbook.worksheet_range(sheet).map_err(unreadable);
    };
    // One stray cell in a far corner makes a range enormous, so its size is checked first.
    let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut cells, mut corner) = (Vec::new(), (0, 0));
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        let (position, value) = (cell.get_position(), Data::from(cell.get_value().clone()));
        if value != Data::Empty {
            corner = (corner.0.max(position.0), corner.1.max(position.1));
            // A cell of a range takes four times the memory of a number.
            check_size(corner.0 as usize + 1, 4 * (corner.1 as usize + 1)).map_err(|_| {
                let (row, column) = (corner.0 + 1, corner.1 + 1);
                Error::limit(format!(
                    "the sheet '{sheet}' reaches row {row} and column {column}, past the limit of \
                     50 million cells"
                ))
            })?;
            cells.push(calamine::Cell::new(position, value));
        }
    }
    cells.sort_by_key(calamine::Cell::get_position);
    Range::from_sparse(cells).map_err(unreadable)
}

fn text(cell: &Data) -> String {
    match cell {
        // A fourth decimal keeps 1.234 from being mistaken for 1234.
        Data::Float(value) => match value.to_string() {
            text if text.bytes().rev().nth(3) == Some(b'.') => text + "0",
            text => text,
        },
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            match moment.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, _) => {
                    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                }
            }
        }
        Data::DateTime(span) => text(&Data::Float(span.as_f64())),
        other => other.to_string(),
    }
}
