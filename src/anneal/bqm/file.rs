//! Which format a model's file has.

use std::io::{self, Write};
use std::path::Path;

use super::{Bqm, Vartype, binary, json, text};
use crate::support::error::{Error, Result};
use crate::support::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Format {
    /// dimod's JSON, over 0 and 1
    BqmJson,
    /// dimod's JSON, over -1 and +1
    IsingJson,
    /// dimod's binary file
    Bqm,
    /// Lines of `i j bias`
    Coo,
    /// The LP text that CPLEX, Gurobi and dimod read
    Lp,
}

impl Format {
    /// The format that a file's ending suggests, or else `json`.
    pub(crate) fn of_path(path: &Path, json: Self) -> Self {
        match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "bqm" => Self::Bqm,
            Some(ending) if ending == "coo" => Self::Coo,
            Some(ending) if ending == "lp" => Self::Lp,
            _ => json,
        }
    }
}

impl Bqm {
    /// Reads dimod's JSON, binary or COO form, whatever the file is called. `vartype` serves a
    /// COO file that does not state its own.
    pub(crate) fn read(path: &Path, vartype: Option<Vartype>) -> Result<Self> {
        Self::from_bytes(path, &files::read_bytes(path)?, vartype)
    }

    pub(crate) fn from_bytes(path: &Path, bytes: &[u8], vartype: Option<Vartype>) -> Result<Self> {
        let model = if bytes.starts_with(binary::MAGIC) {
            binary::read(bytes)
        } else {
            let contents = files::decode_text(path, bytes)?;
            match contents.trim_start().chars().next() {
                None => Err(Error::input("the file is empty")),
                Some('{' | '[') => json::read(&contents),
                Some(_) => text::read_coo(&contents, vartype),
            }
        };
        model
            .and_then(|model| match vartype {
                Some(asked) if asked != model.vartype => Err(Error::input(format!(
                    "the file says that it is {}, not {}",
                    model.vartype.name(),
                    asked.name()
                ))),
                _ => Ok(model),
            })
            .map_err(|error| error.within(path.display()))
    }

    pub(crate) fn write(&self, path: &Path, format: Format) -> Result<()> {
        files::write_with(path, |file| self.write_to(file, format))
    }

    pub(crate) fn write_to(&self, file: &mut dyn Write, format: Format) -> io::Result<()> {
        let wanted = match format {
            Format::BqmJson | Format::Lp => Vartype::Binary,
            Format::IsingJson => Vartype::Spin,
            Format::Bqm | Format::Coo => self.vartype,
        };
        let converted = (wanted != self.vartype).then(|| self.to_vartype(wanted));
        let model = converted.as_ref().unwrap_or(self);
        match format {
            Format::BqmJson | Format::IsingJson => json::write(model, file),
            Format::Bqm => binary::write(model, file),
            Format::Coo => text::write_coo(model, file),
            Format::Lp => text::write_lp(model, file),
        }
    }
}
