//! The formats in which a circuit is written.

/// A form of OpenQASM, or QIR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// OpenQASM 3 as Qiskit reads it; on physical qubits for a device
    #[default]
    Qasm3,
    /// OpenQASM 2 with the gates of the original qelib1.inc only
    Qasm2,
    /// Amazon Braket's OpenQASM 3; in a verbatim box for a device
    Braket,
    /// OpenQASM 2 with Quantinuum's hqslib1.inc
    Quantinuum,
    /// QIR as LLVM's text, in the base or the adaptive profile as the circuit needs
    Qir,
}

impl Dialect {
    /// Whether it is a form of OpenQASM 2.
    pub(crate) fn is_version_2(self) -> bool {
        matches!(self, Self::Qasm2 | Self::Quantinuum)
    }

    /// Whether its angles may be parameters without values.
    pub fn has_parameters(self) -> bool {
        matches!(self, Self::Qasm3 | Self::Braket)
    }

    /// The usual ending of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        if self == Self::Qir { "ll" } else { "qasm" }
    }
}
