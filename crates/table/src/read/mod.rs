//! Reads a table from CSV and its relatives, a workbook, an ARFF file or a LIBSVM file.

mod arff;
mod comments;
mod delimited;
mod header;
mod layout;
mod libsvm;
mod moves;
mod row;
#[cfg(test)]
mod tests;
mod workbook;

use std::path::Path;

use qgibbs_support::error::Result;
use qgibbs_support::files;
use qgibbs_support::warning::Warnings;

use super::labels::{is_gap_among_numbers, spells};
use super::{DecimalMark, Table};

/// What a table is read for, which decides the rows that count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Empty rows and totals are left out.
    #[default]
    Learning,
    /// Every row stays, so that each answer lines up with its row.
    Prediction,
    /// The header is optional, and an unnamed first column names the rows.
    Payoffs,
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// A workbook's sheet; by default the first that holds anything.
    pub sheet: Option<String>,
    /// The header's row, from 1, or 0 for none; by default it is found.
    pub header_row: Option<usize>,
    /// A label of the WHATWG Encoding Standard, such as `windows-1252`; by default UTF-8.
    pub encoding: Option<String>,
    /// The words that mean missing, in place of the usual ones.
    pub missing: Option<Vec<String>>,
    /// Tells one column with decimal commas from two columns.
    pub decimal: Option<DecimalMark>,
    /// Whether the first column of payoffs names the rows; by default its cells decide.
    pub row_names: Option<bool>,
    /// The cells of the rows of units that training left out, which a table to predict may have too.
    pub units: Vec<String>,
    /// What the job will spend on every cell, zero or not, so that a sparse file is refused early.
    pub bytes_a_cell: Option<usize>,
    pub purpose: Purpose,
}

impl Table {
    /// Reads a file, or standard input for `-`. The content decides the format, not the name.
    pub fn read(path: &Path, options: &ReadOptions, warnings: &mut Warnings) -> Result<Self> {
        let name = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let bytes = files::read_bytes(path)?;
        let table = if workbook::is_workbook(&bytes) {
            workbook::parse(&name, &bytes, options, warnings).map(|table| options.apply(table))
        } else {
            let text = files::decode_as(path, &bytes, options.encoding.as_deref())?;
            Self::parse(&name, &text, options, warnings)
        };
        table.map_err(|error| error.within(name))
    }

    pub fn parse(
        name: &str,
        text: &str,
        options: &ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let table = if arff::is_arff(text) {
            arff::parse(name, text)
        } else if options.purpose != Purpose::Payoffs && libsvm::is_libsvm(text) {
            libsvm::parse(name, text, options, warnings)
        } else {
            delimited::parse(name, text, options, warnings)
        };
        table.map(|table| options.apply(table))
    }
}

impl ReadOptions {
    fn names_as_missing(&self, cell: &str) -> bool {
        self.missing.iter().flatten().any(|word| spells(cell, word.trim()))
    }

    /// Whether `cell` may stand for a missing number, and so says nothing about the layout.
    fn is_gap(&self, cell: &str) -> bool {
        is_gap_among_numbers(cell) || self.names_as_missing(cell)
    }

    fn apply(&self, table: Table) -> Table {
        match &self.missing {
            Some(words) => table.with_missing(words),
            None => table,
        }
    }
}

/// What ends the lines of `text`: a line feed, or the lone carriage return of old Mac programs.
pub fn line_end(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}
