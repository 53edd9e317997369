//! Writing CSV that a spreadsheet will not run.

use std::borrow::Cow;

use qgibbs_support::error::{Error, Result};

use super::Column;

/// Columns of equal length as CSV text.
pub fn to_csv(columns: &[Column]) -> Result<String> {
    let write = || -> Result<String, Box<dyn std::error::Error>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(columns.iter().map(|column| inert(column.name().into())))?;
        for row in 0..columns.first().map_or(0, Column::len) {
            writer.write_record(columns.iter().map(|column| inert(column.cell(row))))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    };
    write().map_err(|cause| Error::internal(format!("cannot write CSV: {cause}")))
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula.
fn inert(cell: Cow<'_, str>) -> Vec<u8> {
    let formula = cell.starts_with(['=', '+', '-', '@'])
        && cell.contains(|c: char| c.is_alphanumeric())
        && super::numbers::read(&cell) == [None; 2];
    if formula { format!("'{cell}").into_bytes() } else { cell.into_owned().into_bytes() }
}
