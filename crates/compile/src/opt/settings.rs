//! What a pass is told beside its gates.

use super::cost::Cost;
use super::couplers::Couplers;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings<'a> {
    pub(crate) cost: Cost,
    /// A multiple of the default level's work. Work counts steps and not time, so results repeat.
    pub(crate) work: f64,
    /// The two-qubit gates that the whole program is written with, which share that work.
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
