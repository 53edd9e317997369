//! What a comparison found, and how.

use std::fmt::{self, Display};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Equivalent,
    Different,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Evidence {
    SameGates,
    AllBasisStates,
    RandomState,
    RandomBasisStates,
    Measurements,
    Distribution,
    None,
}

/// Inputs are bit strings over the first circuit's qubits, with qubit 0 rightmost. A `distance` is
/// the norm of the part of one output that is orthogonal to the other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Counterexample {
    /// `outputs` are given if both are basis states.
    BasisState {
        input: String,
        distance: f64,
        outputs: Option<[String; 2]>,
    },
    /// The second circuit turns the second input by `relative_phase` more than the first does. There
    /// is none if a measurement tells the inputs apart.
    Superposition {
        inputs: [String; 2],
        relative_phase: Option<f64>,
    },
    /// Each qubit is prepared by U(θ, φ, 0).
    ProductState {
        angles: Vec<[f64; 2]>,
        distance: f64,
    },
    Measurement {
        bit: u32,
    },
    /// From |0…0⟩.
    Outcome {
        bits: String,
        probabilities: [f64; 2],
    },
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verification {
    pub(crate) verdict: Verdict,
    pub(crate) method: Evidence,
    /// Whether the verdict is certain, up to the tolerance.
    pub(crate) exact: bool,
    pub(crate) states_tested: u64,
    pub(crate) counterexample: Option<Counterexample>,
    pub(crate) notes: Vec<String>,
}

impl Verification {
    pub(super) fn of(
        method: Evidence,
        states: u64,
        counterexample: Option<Counterexample>,
    ) -> Self {
        let differ = counterexample.is_some();
        Self {
            verdict: if differ { Verdict::Different } else { Verdict::Equivalent },
            method,
            exact: differ || matches!(method, Evidence::SameGates | Evidence::AllBasisStates),
            states_tested: states,
            counterexample,
            notes: Vec::new(),
        }
    }

    pub(super) fn unknown(reason: String) -> Self {
        Self { verdict: Verdict::Unknown, notes: vec![reason], ..Self::of(Evidence::None, 0, None) }
    }
}

impl Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BasisState { input, outputs: Some([first, second]), .. } => {
                write!(f, "input {input} gives {first} and {second}")
            }
            Self::BasisState { input, distance, .. } => {
                write!(f, "input {input} gives states {distance:.2e} apart")
            }
            Self::Superposition { inputs: [first, second], relative_phase } => {
                write!(f, "input {first} + {second} ")?;
                match relative_phase {
                    Some(phase) => write!(f, "gives relative phases {phase:.3e} rad apart"),
                    None => write!(f, "is disturbed by a measurement"),
                }
            }
            Self::ProductState { distance, .. } => {
                write!(f, "a product state, which ⟦json⟧ lists, gives states {distance:.2e} apart")
            }
            Self::Measurement { bit } => write!(f, "bit {bit} is not measured from the same qubit"),
            Self::Outcome { bits, probabilities: [first, second] } => {
                write!(f, "outcome {bits} has the probabilities {first:.6} and {second:.6}")
            }
        }
    }
}
