//! What a comparison found, and how.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use qgibbs_simulate::bit_string;
use qgibbs_support::warning::Warnings;
use serde::{Serialize, Serializer};

use crate::layout::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Equivalent,
    Different,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    SameGates,
    /// Exact rules turn one circuit into the other.
    Proof,
    /// So they do by way of the circuits of a certificate.
    Certificate,
    /// Decision diagrams found the input.
    Logic,
    AllBasisStates,
    RandomState,
    RandomBasisStates,
    Measurements,
    Distribution,
    /// The gates agree, and one circuit lacks the other's final measurements.
    UnitariesOnly,
    None,
}

/// Written with its first bit rightmost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitString(pub(super) Vec<bool>);

impl Display for BitString {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&bit_string(&self.0))
    }
}

impl Serialize for BitString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A state of the first circuit's qubits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Input {
    #[serde(rename = "input")]
    BasisState(BitString),
    /// Each qubit is prepared by U(θ, φ, 0).
    #[serde(rename = "angles")]
    ProductState(Vec<[f64; 2]>),
}

/// Inputs are bit strings over the first circuit's qubits, with qubit 0 rightmost. A `distance` is
/// the norm of the part of one output that is orthogonal to the other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Counterexample {
    /// `outputs` are given if both are basis states.
    BasisState {
        input: BitString,
        distance: f64,
        outputs: Option<[BitString; 2]>,
    },
    /// The second circuit turns the second input by `relative_phase` more than the first does. There
    /// is none if a measurement tells the inputs apart.
    Superposition {
        inputs: [BitString; 2],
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
    Outcome {
        #[serde(flatten)]
        input: Input,
        bits: BitString,
        probabilities: [f64; 2],
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub verdict: Verdict,
    pub method: Evidence,
    /// Whether the verdict is certain, up to the tolerance.
    pub exact: bool,
    /// For a proof, a bound on the distance between the circuits that rounding leaves room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
    /// For an `equivalent` from random states, a bound on the chance that it is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub miss_chance: Option<f64>,
    pub states_tested: u64,
    pub counterexample: Option<Counterexample>,
    pub notes: Vec<String>,
    /// Where a certificate puts the first circuit's qubits, if it moves any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    /// The values that unbound parameters were given.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, f64>,
    /// Whether an `unknown` stands for a difference that no outcome shows, and not for a lack of effort.
    #[serde(skip)]
    pub(crate) differs_unseen: bool,
    #[serde(skip)]
    pub warnings: Warnings,
}

impl Verification {
    pub(super) fn of(
        method: Evidence,
        states: u64,
        counterexample: Option<Counterexample>,
    ) -> Self {
        let differ = counterexample.is_some();
        let is_sampled =
            matches!(method, Evidence::RandomState | Evidence::RandomBasisStates | Evidence::None);
        Self {
            verdict: match differ {
                true => Verdict::Different,
                false if is_sampled => Verdict::Unknown,
                false => Verdict::Equivalent,
            },
            method,
            exact: differ || !is_sampled,
            distance: None,
            miss_chance: None,
            states_tested: states,
            counterexample,
            notes: Vec::new(),
            layout: None,
            parameters: BTreeMap::new(),
            differs_unseen: false,
            warnings: Warnings::default(),
        }
    }

    pub(super) fn proved(method: Evidence, distance: f64) -> Self {
        Self { distance: Some(distance), ..Self::of(method, 0, None) }
    }

    /// Unknown, after a test that found no difference and may have missed one.
    pub(super) fn sampled(method: Evidence, states: u64) -> Self {
        let note = "no difference showed on the inputs tried, but they do not cover all inputs";
        Self { notes: vec![note.into()], ..Self::of(method, states, None) }
    }

    pub(super) fn unknown(reason: String) -> Self {
        Self { verdict: Verdict::Unknown, notes: vec![reason], ..Self::of(Evidence::None, 0, None) }
    }

    /// Unknown, after the outcomes were compared on `tried` inputs.
    pub(super) fn unknown_after(tried: u64, reason: String) -> Self {
        let method = if tried == 0 { Evidence::None } else { Evidence::Distribution };
        Self { method, states_tested: tried, ..Self::unknown(reason) }
    }

    pub(super) fn undecided(tried: u64) -> Self {
        let reason = match tried {
            0 => "the circuits have too many outcomes or amplitudes to compare",
            _ => "the outcomes agree on every input tried, but those do not cover all inputs",
        };
        Self::unknown_after(tried, reason.into())
    }

    /// This result for circuits of which the one named `lacking` has no outcomes.
    pub(super) fn without_measurements_of(mut self, lacking: &str) -> Self {
        self.notes.push(format!("{lacking} lacks the other circuit's measurements"));
        if self.verdict == Verdict::Equivalent {
            self.notes.push(format!("the unitaries were compared by: {}", self.method_in_words()));
            (self.method, self.exact) = (Evidence::UnitariesOnly, false);
        }
        self
    }

    pub fn verdict_in_words(&self) -> &'static str {
        match self.verdict {
            Verdict::Equivalent if self.method == Evidence::UnitariesOnly => {
                "equivalent as unitaries only, not in their measurements"
            }
            Verdict::Equivalent if self.exact => "equivalent (exact)",
            Verdict::Equivalent => "equivalent (tested, not proved)",
            Verdict::Different => "different",
            Verdict::Unknown => "unknown",
        }
    }

    pub fn method_in_words(&self) -> String {
        let states = self.states_tested;
        match self.method {
            Evidence::SameGates => "the circuits have the same gates".into(),
            Evidence::Proof | Evidence::Certificate => format!(
                "a proof{}, to a distance of {:.1e}",
                if self.method == Evidence::Proof { "" } else { " by way of the certificate" },
                self.distance.unwrap_or_default()
            ),
            Evidence::AllBasisStates if self.counterexample.is_some() => {
                format!("the first {states} basis states, with their phases")
            }
            Evidence::AllBasisStates => format!("all {states} basis states, with their phases"),
            Evidence::RandomState => match self.miss_chance {
                Some(chance) => format!(
                    "{states} random states, which miss a difference with a chance below {chance:.0e}"
                ),
                None => "random superpositions of all basis states".into(),
            },
            Evidence::RandomBasisStates => {
                format!("{states} random basis states, with their phases")
            }
            Evidence::Logic => "decision diagrams of the wires, confirmed by simulation".into(),
            Evidence::Measurements => "the final measurements".into(),
            Evidence::Distribution => "the outcomes, and the states that come with them".into(),
            Evidence::UnitariesOnly => "the unitaries only, without the measurements".into(),
            Evidence::None => "none applies".into(),
        }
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
                write!(
                    f,
                    "a product state, which the JSON lists, gives states {distance:.2e} apart"
                )
            }
            Self::Measurement { bit } => write!(f, "bit {bit} is not measured from the same qubit"),
            Self::Outcome { input, bits, probabilities: [first, second] } => {
                match input {
                    Input::BasisState(input) => write!(f, "input {input}")?,
                    Input::ProductState(_) => write!(f, "a product state, which the JSON lists,")?,
                }
                write!(f, " gives outcome {bits} the probabilities {first:.7} and {second:.7}")
            }
        }
    }
}
