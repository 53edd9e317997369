//! Which format a model's file has.

use std::io::{self, Write};
use std::path::Path;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::files;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::{binary, constrained, coo, json, lp, qbsolv};
use crate::model::{Bqm, Vartype};

/// Endings that promise a format in which no model is written.
const FOREIGN_ENDINGS: [&str; 20] = [
    "csv", "dqm", "gz", "h5", "mat", "mps", "mtx", "nl", "npy", "npz", "pickle", "pkl", "qasm",
    "qm", "qubo", "tsv", "xlsx", "xml", "yaml", "zip",
];

/// The forms in which a model is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum BqmFormat {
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
    /// dimod's constrained model, with k as a constraint in place of the penalty
    Cqm,
}

impl BqmFormat {
    /// The format that a file's ending names. One that names nothing gets `json`, with a warning.
    pub fn of_path(path: &Path, json: Self, warnings: &mut Warnings) -> Result<Self> {
        let advice = message!(
            "end the name in .json, .bqm, .cqm, .coo or .lp, or pass ",
            parameter("format")
        );
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match ending.as_str() {
            "" | "json" => json,
            "bqm" => Self::Bqm,
            "coo" => Self::Coo,
            "lp" => Self::Lp,
            "cqm" => Self::Cqm,
            foreign if FOREIGN_ENDINGS.contains(&foreign) => {
                let message = format!("{}: a model is not written as .{ending}", path.display());
                return Err(Error::input(message).with_help(advice));
            }
            _ => {
                warnings.push(message!(
                    format!(
                        "the ending .{ending} names no format, so {} gets {json}; ",
                        path.display()
                    ),
                    advice
                ));
                json
            }
        })
    }
}

impl Bqm {
    /// Reads dimod's JSON or binary files, or COO, LP or qbsolv text, whatever the file is called.
    /// `vartype` serves a COO file that does not state its own.
    pub fn read(path: &Path, vartype: Option<Vartype>) -> Result<Self> {
        Self::from_bytes(path, &files::read_bytes(path)?, vartype)
    }

    pub fn from_bytes(path: &Path, bytes: &[u8], vartype: Option<Vartype>) -> Result<Self> {
        let model = if bytes.starts_with(binary::MAGIC) {
            binary::read(bytes)
        } else if bytes.starts_with(constrained::MAGIC) {
            constrained::read(bytes)
        } else {
            let mut contents = files::decode_text(path, bytes)?;
            if contents.contains('\r') {
                contents = contents.replace("\r\n", "\n").replace('\r', "\n");
            }
            match contents.trim_start().chars().next() {
                None => Err(Error::input("the file is empty")),
                Some('{' | '[') => json::read(&contents),
                Some(_) if lp::is_lp(&contents) => lp::read(&contents),
                Some(_) if qbsolv::is_qbsolv(&contents) => qbsolv::read(&contents),
                Some(_) => coo::read(&contents, vartype),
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

    pub fn write(&self, path: &Path, format: BqmFormat) -> Result<()> {
        files::write_with(path, |file| self.write_to(file, format))
    }

    pub fn write_to(&self, file: &mut dyn Write, format: BqmFormat) -> io::Result<()> {
        let wanted = match format {
            BqmFormat::BqmJson | BqmFormat::Lp | BqmFormat::Cqm => Vartype::Binary,
            BqmFormat::IsingJson => Vartype::Spin,
            BqmFormat::Bqm | BqmFormat::Coo => self.vartype,
        };
        let converted = (wanted != self.vartype).then(|| self.to_vartype(wanted));
        let model = converted.as_ref().unwrap_or(self);
        match format {
            BqmFormat::BqmJson | BqmFormat::IsingJson => json::write(model, file),
            BqmFormat::Bqm => binary::write(model, file),
            BqmFormat::Coo => coo::write(model, file),
            BqmFormat::Lp => lp::write(model, file),
            BqmFormat::Cqm => constrained::write(model, file),
        }
    }
}
