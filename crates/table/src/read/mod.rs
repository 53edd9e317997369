//! Reads a table from CSV and its relatives, a workbook, Parquet, ARFF or LIBSVM.

mod arff;
mod arrow_types;
mod comments;
mod delimited;
mod header;
mod layout;
mod libsvm;
mod moves;
mod parquet;
mod row;
#[cfg(test)]
mod tests;
mod workbook;

use std::io::Read;
use std::path::{Path, PathBuf};

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{files, message, parameter};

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
    /// Whether the features are in rows, and the samples in columns.
    pub transpose: bool,
    /// A table of the target by sample name.
    pub labels: Option<PathBuf>,
    /// Whether to take no text for LIBSVM, whose rows look like times of day.
    pub never_libsvm: bool,
    /// The cells of the rows of units that training left out, which a table to predict may have too.
    pub units: Vec<String>,
    /// What the job will spend on every cell, zero or not, so that a sparse file is refused early.
    pub bytes_a_cell: Option<usize>,
    pub purpose: Purpose,
}

impl Table {
    /// Reads a file, or standard input for `-`. The content decides the format, not the name.
    pub fn read(path: &Path, options: &ReadOptions, warnings: &mut Warnings) -> Result<Self> {
        Self::read_as_laid_out(path, options, warnings)?.arranged(options, warnings)
    }

    pub(super) fn read_as_laid_out(
        path: &Path,
        options: &ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let name = if files::is_standard(path) {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let bytes = unzipped(files::read_bytes(path)?).map_err(|error| error.within(&name))?;
        let (is_workbook, is_parquet) =
            (workbook::is_workbook(&bytes), parquet::is_parquet(&bytes));
        for (option, is_idle) in [
            ("sheet", options.sheet.is_some() && !is_workbook),
            ("header_row", options.header_row.is_some() && is_parquet),
        ] {
            ensure!(
                !is_idle,
                message!(parameter(option), " does not apply to the format of {name}")
            );
        }
        let table = if is_workbook {
            workbook::parse(&name, &bytes, options, warnings).map(|table| options.apply(table))
        } else if is_parquet {
            parquet::parse(&name, bytes, warnings).map(|table| options.apply(table))
        } else {
            let text = files::decode_as(path, &bytes, options.encoding.as_deref())?;
            Self::parse(&name, &text, options, warnings)
        };
        table.map_err(|error| error.within(name))
    }

    /// With a sample in each row, and its labels beside it.
    pub(super) fn arranged(self, options: &ReadOptions, warnings: &mut Warnings) -> Result<Self> {
        let name = self.name.clone();
        let table = if options.transpose {
            self.transposed().map_err(|error| error.within(&name))?
        } else {
            self
        };
        let Some(path) = &options.labels else { return Ok(table) };
        let (sheet, header_row, purpose) = (None, None, Purpose::Learning);
        let plain = ReadOptions { sheet, header_row, purpose, transpose: false, ..options.clone() };
        let labels = Self::read_as_laid_out(path, &plain, warnings)?;
        table.joined(&labels, warnings).map_err(|error| error.within(name))
    }

    pub fn parse(
        name: &str,
        text: &str,
        options: &ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let table = if arff::is_arff(text) {
            arff::parse(name, text)
        } else if options.purpose != Purpose::Payoffs
            && !options.never_libsvm
            && libsvm::is_libsvm(text)
        {
            libsvm::parse(name, text, options, warnings)
        } else {
            delimited::parse(name, text, options, warnings)
        };
        table.map(|table| options.apply(table))
    }
}

/// What gzip packed into `bytes`, or those bytes if it did not.
fn unzipped(bytes: Vec<u8>) -> Result<Vec<u8>> {
    const MAX_BYTES: usize = 2 << 30;
    const STEP: u64 = 64 << 20;
    if !bytes.starts_with(b"\x1F\x8B") {
        return Ok(bytes);
    }
    let (mut packed, mut plain) = (flate2::read::MultiGzDecoder::new(&bytes[..]), Vec::new());
    let damaged = |cause| Error::input(format!("the gzip file is damaged: {cause}"));
    while packed.by_ref().take(STEP).read_to_end(&mut plain).map_err(damaged)? > 0 {
        if plain.len() > MAX_BYTES {
            return Err(Error::limit("unpacked, it is past the limit of 2 GiB"));
        }
        check_room(3 * plain.len(), || "unpacking it".into())?;
    }
    Ok(plain)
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
