//! What Rust callers can do with a [`Program`].

use std::collections::BTreeMap;

use crate::backend::opt;
use crate::backend::sim;
use crate::circuit::ir::Program;
use crate::circuit::qasm::{self, Dialect};
use crate::support::error::{Result, ensure};

impl Program {
    /// Reads OpenQASM 2 or 3.
    ///
    /// ```
    /// let text = r#"OPENQASM 2.0; include "qelib1.inc"; qreg q[4];
    ///     ccx q[0], q[1], q[2]; cx q[2], q[3]; ccx q[0], q[1], q[2];"#;
    /// let program = qgibbs::Program::from_qasm(text)?;
    /// assert_eq!(qgibbs::count(&program)?.two_qubit_gates, 13);
    /// assert!(qgibbs::count(&program.optimized(2)?)?.two_qubit_gates <= 7);
    /// # Ok::<(), qgibbs::Error>(())
    /// ```
    pub fn from_qasm(text: &str) -> Result<Self> {
        qasm::parse("the circuit", text)
    }

    /// Strict OpenQASM 2, with blocks as gate definitions.
    pub fn to_qasm2(&self) -> Result<String> {
        qasm::write(self, Dialect::Qasm2)
    }

    /// OpenQASM 3, with blocks as gate definitions.
    pub fn to_qasm3(&self) -> Result<String> {
        qasm::write(self, Dialect::Qasm3)
    }

    /// The same unitary, up to a global phase, in no more two-qubit gates. Levels run from 0 to 3.
    pub fn optimized(&self, level: u8) -> Result<Self> {
        ensure!(level <= opt::MAX_LEVEL, "the level must be from 0 to {}", opt::MAX_LEVEL);
        Ok(opt::optimize(self, &opt::OptimizeOptions { level, ..opt::OptimizeOptions::default() })?
            .program)
    }

    /// The probability of each measured bit string, bit 0 rightmost; of all qubits where nothing
    /// is measured.
    pub fn probabilities(&self) -> Result<BTreeMap<String, f64>> {
        sim::probabilities(self)
    }
}
