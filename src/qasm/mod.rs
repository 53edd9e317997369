//! OpenQASM in and out.

mod angle;
mod extract;
mod spelling;
mod write;

use std::path::Path;

use crate::error::{Error, Result};
use crate::ir::Program;

pub(crate) use write::{size_bound, write};

/// The form of OpenQASM to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Dialect {
    /// OpenQASM 3 as Qiskit reads it; on physical qubits for a device
    #[default]
    Qasm3,
    /// OpenQASM 2 with the gates of the original qelib1.inc only
    Qasm2,
    /// Amazon Braket's OpenQASM 3; in a verbatim box for a device
    Braket,
    /// OpenQASM 2 with Quantinuum's hqslib1.inc
    Quantinuum,
}

impl Dialect {
    fn is_version_2(self) -> bool {
        matches!(self, Self::Qasm2 | Self::Quantinuum)
    }
}

pub(crate) fn parse(name: &str, _text: &str) -> Result<Program> {
    Err(Error::internal(format!("{name}: OpenQASM cannot be read yet")))
}

pub(crate) fn read(path: &Path) -> Result<Program> {
    parse(&path.display().to_string(), &crate::files::read_text(path)?)
}
