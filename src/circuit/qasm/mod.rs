//! OpenQASM in and out.

mod angle;
mod extract;
mod read;
mod spelling;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use read::{parse, read};
pub(crate) use write::{size_bound, write};

/// The form of OpenQASM to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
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
