//! The passes that each level runs on a stretch of plain gates.

use std::cmp::min_by_key;

use rayon::prelude::*;

use super::cancel::cancel_and_merge;
use super::fold::fold;
use super::frame::MAX_QUBITS;
use super::fuse::fuse;
use super::gates::{Size, lower, on_used_qubits};
use super::pairs::pair_toffolis;
use super::pieces::cut;
use super::search::search;
use super::two_qubit::{Swaps, resynthesize};
use crate::circuit::ir::Gate;
use crate::support::random::stream;

/// The most multi-qubit gates in a piece that is folded, and in one that is searched. Both passes
/// are quadratic in them at worst. The second search has other cuts, to mend those of the first.
const FOLDED_LENGTH: usize = 4096;
const SEARCHED_LENGTHS: [usize; 2] = [768, 512];

/// How much work each gate gets. It counts steps, not time, so results repeat on any machine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    sweeps: usize,
    seed: u64,
}

impl Effort {
    /// The effort of `level` on a program that is written with `gates` two-qubit gates.
    pub(super) fn new(level: u8, gates: u128, seed: u64) -> Self {
        let (steps, fewest, most) = match level {
            0 | 1 => (0, 0, 0),
            2 => (2_000_000, 4, 250),
            _ => (60_000_000, 20, 8000),
        };
        Self { sweeps: (steps / gates.max(1)).clamp(fewest, most) as usize, seed }
    }
}

/// An equivalent circuit that is no larger.
pub(super) fn improve(gates: &[Gate], effort: Effort) -> Vec<Gate> {
    let tidy = cancel_and_merge(gates);
    let mut best = fuse(&tidy);
    if Size::of(&tidy).two_qubit < 2 {
        return best;
    }
    let paired = pair_toffolis(&tidy);
    let mut folded = cancel_and_merge(&by_pieces(&paired, FOLDED_LENGTH, |_, piece| fold(piece)));
    // Folding can move a rotation into a run on two qubits that would otherwise have shrunk.
    let quick = rayon::join(|| polish(&lower(&paired, &[])), || polish(&folded));
    best = smaller(best, smaller(quick.0, quick.1));
    if effort.sweeps == 0 {
        return best;
    }
    let rounds = if Size::of(&folded).two_qubit > SEARCHED_LENGTHS[0] { 2 } else { 1 };
    for (round, length) in SEARCHED_LENGTHS.into_iter().take(rounds).enumerate() {
        folded = by_pieces(&folded, length, |number, piece| {
            let mut rng = stream(effort.seed, (2 * number + round) as u64);
            search(&fold(piece), effort.sweeps / rounds, &mut rng)
        });
    }
    smaller(best, polish(&folded))
}

fn smaller(a: Vec<Gate>, b: Vec<Gate>) -> Vec<Gate> {
    min_by_key(a, b, |gates| Size::of(gates))
}

/// Runs `pass` in parallel on numbered pieces that each fit a Clifford frame.
fn by_pieces(
    gates: &[Gate],
    length: usize,
    pass: impl Fn(usize, &[Gate]) -> Vec<Gate> + Sync,
) -> Vec<Gate> {
    let mut pieces = Vec::new();
    cut(gates, MAX_QUBITS, length, |piece| pieces.push(piece));
    let rewrite =
        |(number, piece): (_, Vec<_>)| on_used_qubits(&piece, |piece| pass(number, piece));
    pieces.into_par_iter().enumerate().map(rewrite).collect::<Vec<_>>().concat()
}

/// Shrinks runs on two qubits until no more fall together, a few times at most.
fn polish(gates: &[Gate]) -> Vec<Gate> {
    let mut gates = cancel_and_merge(gates);
    for _ in 0..4 {
        let shrunk = resynthesize(&gates, Swaps::Kept);
        if Size::of(&shrunk).two_qubit == Size::of(&gates).two_qubit {
            break;
        }
        gates = cancel_and_merge(&fuse(&shrunk));
    }
    fuse(&gates)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backend::opt::testing::{any_circuit, equivalent};
    use crate::support::testing::cases;

    proptest! {
        #![proptest_config(cases(96))]

        #[test]
        fn the_unitary_is_kept_and_nothing_grows(gates in any_circuit(), sweeps in 0..6usize, seed: u64) {
            let improved = improve(&gates, Effort { sweeps, seed });
            prop_assert!(equivalent(&gates, &improved));
            prop_assert!(Size::of(&improved) <= Size::of(&gates));
        }
    }
}
