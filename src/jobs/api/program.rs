//! What Rust callers can do with a [`Program`].

use std::collections::BTreeMap;

use qgibbs_circuit::count::Cost;
use qgibbs_circuit::{ir, qasm};
use qgibbs_support::error::Result;

/// A quantum circuit, with its subroutines and loops kept as such. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Program(pub(super) ir::Program);

impl Program {
    /// Reads OpenQASM 2 or 3.
    ///
    /// ```
    /// let text = r#"OPENQASM 2.0; include "qelib1.inc"; qreg q[4];
    ///     ccx q[0], q[1], q[2]; cx q[2], q[3]; ccx q[0], q[1], q[2];"#;
    /// let program = qgibbs::Program::from_qasm(text)?;
    /// assert_eq!(qgibbs::count(&program)?.two_qubit_gates, 13);
    /// assert!(qgibbs::Compiler::new().optimize(&program)?.cost().two_qubit_gates <= 7);
    /// # Ok::<(), qgibbs::Error>(())
    /// ```
    pub fn from_qasm(text: &str) -> Result<Self> {
        qasm::parse("the circuit", text).map(Self)
    }

    /// The number of qubits.
    pub fn qubits(&self) -> u32 {
        self.0.qubits()
    }

    /// The probability of each measured bit string, bit 0 rightmost; of all qubits where nothing
    /// is measured.
    pub fn probabilities(&self) -> Result<BTreeMap<String, f64>> {
        qgibbs_simulate::probabilities(&self.0)
    }
}

/// The cost of running `program` once. The time it takes follows the program's text, not its gates.
pub fn count(program: &Program) -> Result<Cost> {
    qgibbs_circuit::count::count(&program.0)
}
