//! The passes that rewrite a stretch of plain gates, by name.

use super::cancel::cancel_and_merge;
use super::cost::Size;
use super::flat::Flat;
use super::fuse::fuse;
use super::pairs::pair_toffolis;
use super::permute::swaps_last;
use super::resynthesis::{
    clifford_blocks, fold_pieces, on_couplers, pauli_rotations, search_pieces,
};
use super::rewrite::Rewrite;
use super::round::{approximate, round};
use super::runs::{Swaps, three_qubit_runs, two_qubit_runs};
use super::schedule::schedule;
use super::settings::Settings;

/// Each keeps the unitary, or with `Settings::from_zero` the state that it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Pass {
    /// Makes angles that are all but multiples of π/4 exactly that.
    Round,
    /// Changes no gate, but has unbound rotations written as they are after any other pass.
    Restate,
    Approximate,
    /// Writes each run on two qubits that is a swap as one.
    FindSwaps,
    Cancel,
    PairToffolis,
    Fold,
    TwoQubitRuns,
    ThreeQubitRuns,
    /// Ends a run on two qubits in a free swap, where that saves a CX.
    MirrorRuns,
    /// Moves free swaps to the end, where later passes do not see them.
    SwapsLast,
    CliffordBlocks,
    PauliRotations,
    /// The same on the couplers of `Settings::region`.
    OnCouplers,
    Search,
    /// The search, with gates only on pairs of qubits that have one.
    SearchOnPairs,
    Schedule,
    Fuse,
}

impl Pass {
    /// `None` if it has nothing to change in `gates`, which are of that `size`.
    pub(crate) fn run(self, gates: &[Flat], size: Size, settings: &Settings) -> Option<Rewrite> {
        let Settings { cost, keeps_pairs, .. } = *settings;
        let changed = |new: Vec<Flat>| (new != gates).then(|| new.into());
        match self {
            Self::Round => round(gates),
            Self::Restate => {
                gates.iter().any(|gate| gate.fixed().is_none()).then(|| gates.to_vec().into())
            }
            Self::Approximate => approximate(gates, settings.approximate),
            Self::FindSwaps if cost.free_swaps => two_qubit_runs(gates, Swaps::Whole),
            Self::Cancel => cancel_and_merge(gates),
            Self::PairToffolis => pair_toffolis(gates),
            Self::Fold => fold_pieces(gates),
            Self::TwoQubitRuns => two_qubit_runs(gates, Swaps::Kept),
            Self::ThreeQubitRuns => three_qubit_runs(gates, keeps_pairs),
            Self::MirrorRuns if cost.free_swaps && !keeps_pairs => {
                two_qubit_runs(gates, Swaps::Any)
            }
            Self::SwapsLast if cost.free_swaps => changed(swaps_last(gates)),
            Self::CliffordBlocks if !keeps_pairs => clifford_blocks(gates, settings),
            Self::PauliRotations if !keeps_pairs => pauli_rotations(gates, settings),
            Self::OnCouplers => on_couplers(gates, settings),
            Self::Search => search_pieces(gates, settings),
            Self::SearchOnPairs => {
                search_pieces(gates, &Settings { keeps_pairs: true, ..*settings })
            }
            Self::Schedule => {
                let depth = wanted_depth(size, settings);
                schedule(gates, depth).filter(|new| cost.size(new).depth < depth).map(Rewrite::from)
            }
            Self::Fuse => fuse(gates),
            Self::FindSwaps
            | Self::MirrorRuns
            | Self::SwapsLast
            | Self::CliffordBlocks
            | Self::PauliRotations => None,
        }
    }
}

/// The depth to get below, for the score to fall as far as is wanted.
fn wanted_depth(size: Size, settings: &Settings) -> usize {
    let Settings { cost, wanted_gain, .. } = *settings;
    let share = if wanted_gain > 0.0 { libm::exp(-wanted_gain / cost.depth_weight) } else { 1.0 };
    (share * size.depth as f64).ceil() as usize
}
