//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use calamine::{Data, Dimensions, Range, Reader, Sheets};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::row::Row;
use super::{ReadOptions, layout};
use crate::table::Origin;
use crate::wording::{listed, quoted};
use crate::{Table, check_size};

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
        let mut range = read_sheet(&mut workbook, sheet)?;
        let Some((first_row, _)) = range.start() else { continue };
        if sheets.len() > 1 && options.sheet.is_none() {
            warnings.push(message!(
                "reading the sheet '{sheet}' of {all}; ",
                parameter("sheet"),
                " names another"
            ));
        }
        spread_merged_cells(&mut range, &merged_regions(&mut workbook, sheet)?);
        let rows = (first_row as usize + 1..).zip(range.rows()).map(|(line, cells)| {
            let numbers = cells.iter().map(number).collect();
            let cells = cells.iter().map(text).collect();
            Ok(Row { line, cells, numbers, starts_whole: true, ..Row::default() })
        });
        return layout::assemble(
            name,
            rows,
            layout::Extent::default(),
            Origin::Workbook,
            options,
            warnings,
        );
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

/// calamine does not report those of an OpenDocument sheet.
fn merged_regions(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).map_err(unreadable),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(sheet).map_err(unreadable),
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).map_err(unreadable),
        Sheets::Ods(_) => Ok(Vec::new()),
    }
}

/// Gives each cell of a merged region the value that it shows, which a file stores only once.
/// Titles and columns that are merged only to be wider stay single.
fn spread_merged_cells(range: &mut Range<Data>, regions: &[Dimensions]) {
    let (Some(origin), Some(corner)) = (range.start(), range.end()) else { return };
    let (mut in_row, mut in_column) = (vec![0; range.height()], vec![0; range.width()]);
    for (row, column, _) in range.used_cells() {
        in_row[row] += 1;
        in_column[column] += 1;
    }
    for &Dimensions { start, end } in regions {
        let Some(value) = range.get_value(start).filter(|v| **v != Data::Empty).cloned() else {
            continue;
        };
        if in_row[(start.0 - origin.0) as usize] == 1 && end.1 > start.1 {
            continue;
        }
        let columns = start.1..=end.1.min(corner.1);
        for column in columns.filter(|column| in_column[(column - origin.1) as usize] > 0) {
            for row in start.0..=end.0.min(corner.0) {
                range.set_value((row, column), value.clone());
            }
        }
    }
}

fn is_date(cell: &calamine::ExcelDateTime) -> bool {
    cell.is_datetime() && cell.as_f64() >= 1.0
}

fn number(cell: &Data) -> Option<f64> {
    match cell {
        Data::Float(value) => Some(*value),
        Data::DateTime(span) if !is_date(span) => Some(span.as_f64()),
        _ => None,
    }
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(moment) if is_date(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        other => other.to_string(),
    }
}
