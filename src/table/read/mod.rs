//! Reads a table from CSV and its relatives, a workbook or a LIBSVM file.

mod delimited;
mod layout;
mod libsvm;
mod workbook;

use std::path::Path;

use super::Table;
use crate::support::error::{Error, Result};
use crate::support::files;
use crate::support::warning::Warnings;

const MAX_BYTES: u64 = 2 << 30;

#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    /// A workbook's sheet; by default the first that holds anything.
    pub(crate) sheet: Option<String>,
    /// The header's row, from 1, or 0 for none; by default it is found.
    pub(crate) header_row: Option<usize>,
}

impl Table {
    /// Reads a file, or standard input for `-`. The content decides the format, not the name.
    pub(crate) fn read(
        path: &Path,
        options: &ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let name = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(Error::limit(format!("{name} is past the limit of 2 GiB for a table")));
        }
        let bytes = files::read_bytes(path)?;
        let table = if workbook::is_workbook(&bytes) {
            workbook::parse(&name, &bytes, options, warnings)
        } else {
            let text = files::decode_text(path, &bytes)?;
            drop(bytes);
            Self::parse(&name, &text, options, warnings)
        };
        table.map_err(|error| error.within(name))
    }

    pub(crate) fn parse(
        name: &str,
        text: &str,
        options: &ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        if libsvm::is_libsvm(text) {
            libsvm::parse(name, text)
        } else {
            delimited::parse(name, text, options, warnings)
        }
    }
}

/// What ends the lines of `text`: a line feed, or the lone carriage return of old Mac programs.
pub(crate) fn line_end(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}
