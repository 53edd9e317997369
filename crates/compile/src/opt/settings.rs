//! What a pass is told beside its gates.

use super::cost::Cost;
use super::couplers::Couplers;

/// How long the searching passes run. It counts steps and not time, so results repeat on any machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// The sweeps of a search on a long circuit and on a short one.
    pub(crate) sweeps: [f64; 2],
    /// A multiple of the default level's steps in all, and of its trials of synthesis.
    pub(crate) work: f64,
    /// Synthesis from scratch is tried from this many two-qubit gates for each rotation, and twice as
    /// many for each T gate.
    pub(crate) gates_per_rotation: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings<'a> {
    pub(crate) cost: Cost,
    pub(crate) effort: Effort,
    /// The two-qubit gates that the whole program is written with, which share the effort.
    pub(crate) all_gates: usize,
    /// Whether two-qubit gates must stay on pairs of qubits that already have one.
    pub(crate) keeps_pairs: bool,
    /// The couplers to synthesize on, and the two-qubit gates to beat there.
    pub(crate) region: Option<(&'a Couplers, usize)>,
    /// Whether all qubits are at 0 before the gates.
    pub(crate) from_zero: bool,
    /// Rotations by fewer radians than this may be dropped.
    pub(crate) approximate: f64,
    /// By how much the score must fall for the result to be of use.
    pub(crate) wanted_gain: f64,
    pub(crate) seed: u64,
}

impl Settings<'_> {
    /// Those that assume nothing of the input, and restrict no gate.
    pub(crate) fn new(cost: Cost, effort: Effort) -> Self {
        Self {
            cost,
            effort,
            all_gates: 0,
            keeps_pairs: false,
            region: None,
            from_zero: false,
            approximate: 0.0,
            wanted_gain: 0.0,
            seed: 0,
        }
    }
}
