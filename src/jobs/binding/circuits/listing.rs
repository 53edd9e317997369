//! A circuit as plain lists, which a toolkit's objects are walked into and built from.

use serde::{Deserialize, Serialize};

/// Qubits, bits and parameters are counted through their registers and names in order.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub(super) qubits: Vec<QubitRegister>,
    /// Each register's name and size, and whether it is a variable.
    pub(super) bits: Vec<(String, u32, bool)>,
    pub(super) parameters: Vec<String>,
    pub(super) physical: bool,
    /// Each calls only those before it.
    pub(super) definitions: Vec<Definition>,
    pub(super) body: Vec<Instruction>,
}

/// A register's name and size, and whether it starts and ends at 0.
pub(super) type QubitRegister = (String, u32, bool);

#[derive(Serialize, Deserialize)]
pub(super) struct Definition {
    pub(super) name: String,
    /// As [`qgibbs_circuit::ir::Role::name`] gives it.
    pub(super) role: Option<String>,
    pub(super) registers: Vec<QubitRegister>,
    pub(super) body: Vec<Instruction>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Instruction {
    /// One of Qiskit's standard gates, or one of the few others that a device has.
    Gate(String, Vec<u32>, Vec<Real>),
    /// A gate that acts where its first qubits have these values.
    Controlled(Vec<bool>, String, Vec<u32>, Vec<Real>),
    /// A definition or its inverse, which acts where the first qubits have the values `controls`.
    Call {
        definition: usize,
        qubits: Vec<u32>,
        inverse: bool,
        controls: Vec<bool>,
    },
    /// A global phase.
    Phase(Real),
    Measure(u32, u32),
    Reset(u32),
    Barrier(Vec<u32>),
    Delay(u32, f64, String),
    If(Integer, Vec<Self>, Vec<Self>),
    Assign(Vec<u32>, Integer),
    Repeat(u64, Vec<Self>),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Real {
    Number(f64),
    Parameter {
        parameter: u32,
    },
    /// `sum`, or a function of the IR's.
    Apply(String, Vec<Self>),
}

/// As [`qgibbs_circuit::ir::Formula`], with operators as OpenQASM writes them.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Integer {
    Constant(i128),
    Bits(Vec<u32>),
    AllOf(Vec<(u32, bool)>),
    Not(Box<Self>),
    Binary(String, Box<Self>, Box<Self>),
}
