//! The passes that rewrite a stretch of plain gates, by name.

use qgibbs_circuit::ir::{Gate, Qubit};
use qgibbs_support::random::stream;
use rayon::prelude::*;

use super::cancel::cancel_and_merge;
use super::couplers::Couplers;
use super::fold::fold;
use super::fuse::fuse;
use super::gates::{lower, on_used_qubits, two_qubit_count, width};
use super::greedy::{Goal, synthesize};
use super::levels::Settings;
use super::objective::Size;
use super::pairs::pair_toffolis;
use super::permute::swaps_last;
use super::pieces::cut;
use super::schedule::schedule;
use super::search::search;
use super::turn::is_clifford;
use super::two_qubit::{Swaps, resynthesize};

/// The most two-qubit gates and rotations in a piece that is folded, and in one that is searched.
/// Both passes are quadratic in them at worst. A second search has other cuts, to mend the first's.
const FOLDED_LENGTH: usize = 8192;
const SEARCHED_LENGTHS: [usize; 2] = [4096, 2816];

/// The most rotations and qubits in a piece that is synthesized anew. Its table is their product.
pub(super) const SYNTHESIZED_ROTATIONS: usize = 16_384;
const SYNTHESIZED_QUBITS: usize = 2048;

/// A block of Clifford gates is synthesized anew if it has this many CX for each of its qubits.
const DENSE_BLOCK: usize = 3;

/// Each keeps the unitary up to a phase, or with `Settings::from_zero` the state that it makes.
#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub(super) enum Pass {
    Cancel,
    PairToffolis,
    Lower,
    Fold,
    TwoQubitRuns,
    Fuse,
    Schedule,
    CliffordBlocks,
    PauliRotations,
    Search,
}

impl Pass {
    pub(super) fn run(self, gates: &[Gate], settings: &Settings) -> Vec<Gate> {
        let rewritten = match self {
            Self::Cancel => cancel_and_merge(gates),
            Self::PairToffolis => pair_toffolis(gates),
            Self::Lower => lower(gates, &[]),
            Self::Fold => {
                by_pieces(gates, usize::MAX, FOLDED_LENGTH, weight, |_, piece, _| fold(piece))
            }
            Self::TwoQubitRuns => resynthesize(gates, Swaps::Kept),
            Self::Fuse => fuse(gates),
            Self::Schedule => schedule(gates),
            Self::CliffordBlocks => clifford_blocks(&lower(gates, &[]), settings),
            Self::PauliRotations => pauli_rotations(&lower(gates, &[]), settings),
            Self::Search => search_pieces(lower(gates, &[]), settings),
        };
        #[cfg(test)]
        super::testing::verify_after(self, gates, &rewritten);
        rewritten
    }

    /// Runs `passes` one after the other.
    pub(super) fn run_all(passes: &[Self], gates: &[Gate], settings: &Settings) -> Vec<Gate> {
        let Some((first, rest)) = passes.split_first() else { return gates.to_vec() };
        rest.iter().fold(first.run(gates, settings), |gates, pass| pass.run(&gates, settings))
    }
}

/// What a gate adds to the length of a piece. One-qubit Clifford gates go into the frame for free.
fn weight(gate: &Gate) -> usize {
    usize::from(gate.qubits().len() > 1 || !is_clifford(gate))
}

pub(super) fn is_rotation(gate: &Gate) -> usize {
    usize::from(!is_clifford(gate))
}

/// Runs `pass` in parallel on numbered pieces, each with the qubits that its own stand for.
fn by_pieces(
    gates: &[Gate],
    qubits: usize,
    length: usize,
    weigh: fn(&Gate) -> usize,
    pass: impl Fn(usize, &[Gate], &[Qubit]) -> Vec<Gate> + Sync,
) -> Vec<Gate> {
    let mut pieces = Vec::new();
    cut(gates, qubits, length, weigh, |piece| pieces.push(piece));
    let rewrite = |(number, piece): (usize, &Vec<Gate>)| {
        on_used_qubits(piece, |piece, used| pass(number, piece, used))
    };
    match &pieces[..] {
        [only] => rewrite((0, only)),
        _ => pieces.par_iter().enumerate().map(rewrite).collect::<Vec<_>>().concat(),
    }
}

fn search_pieces(mut gates: Vec<Gate>, settings: &Settings) -> Vec<Gate> {
    let couplers = settings.keeps_pairs.then(|| Couplers::used_by(&gates));
    let is_cut = gates.iter().map(weight).sum::<usize>() > SEARCHED_LENGTHS[0];
    for (round, length) in SEARCHED_LENGTHS.into_iter().enumerate() {
        let before = two_qubit_count(&gates);
        gates = by_pieces(&gates, usize::MAX, length, weight, |number, piece, used| {
            let mut rng = stream(settings.seed, (2 * number + round) as u64);
            let (couplers, patience) = (
                couplers.as_ref().map(|all| all.among(used)),
                settings.effort.patience(two_qubit_count(piece)),
            );
            search(piece, settings.depth_weight, patience, couplers.as_ref(), &mut rng)
        });
        if !is_cut || 100 * two_qubit_count(&gates) > 99 * before {
            break;
        }
    }
    gates
}

/// The piece synthesized anew, unless that scores more than `tolerance` worse.
fn synthesized(
    piece: &[Gate],
    goal: Goal,
    tolerance: f64,
    number: usize,
    settings: &Settings,
) -> Vec<Gate> {
    let size = Size::of(piece);
    let bound = (size.two_qubit as f64 * settings.gates_to_beat) as usize;
    let is_good = |gates: &Vec<Gate>| {
        let new = Size::of(&swaps_last(gates.clone()).0);
        new.score(settings.depth_weight) < size.score(settings.depth_weight) + tolerance
    };
    let found = (size.two_qubit > 2 || settings.from_zero)
        .then(|| synthesize(piece, goal, bound, settings.trials(number)));
    found.flatten().filter(is_good).unwrap_or_else(|| piece.to_vec())
}

fn pauli_rotations(gates: &[Gate], settings: &Settings) -> Vec<Gate> {
    // The search that follows may make up for a small loss.
    const TOLERANCE: f64 = 0.08;
    let is_whole = width(gates) <= SYNTHESIZED_QUBITS
        && gates.iter().map(is_rotation).sum::<usize>() <= SYNTHESIZED_ROTATIONS;
    let goal = if settings.from_zero && is_whole { Goal::State } else { settings.goal() };
    by_pieces(gates, SYNTHESIZED_QUBITS, SYNTHESIZED_ROTATIONS, is_rotation, |number, piece, _| {
        synthesized(piece, goal, TOLERANCE, number, settings)
    })
}

/// Synthesizes anew the dense blocks of Clifford gates between the rotations.
fn clifford_blocks(gates: &[Gate], settings: &Settings) -> Vec<Gate> {
    // Each layer is the Clifford gates that can run next, and then the rotations that can.
    let mut layers: Vec<[Vec<Gate>; 2]> = Vec::new();
    let mut reached = vec![0; width(gates)];
    for gate in gates {
        let earliest =
            gate.qubits().iter().map(|&qubit| reached[qubit as usize]).max().unwrap_or(0);
        let half = earliest + (earliest + is_rotation(gate)) % 2;
        gate.qubits().iter().for_each(|&qubit| reached[qubit as usize] = half);
        layers.resize_with(layers.len().max(half / 2 + 1), Default::default);
        layers[half / 2][half % 2].push(*gate);
    }
    let settings = &Settings { gates_to_beat: 1.0, from_zero: false, ..*settings };
    let rewrite = |(layer, [cliffords, rotations]): (usize, [Vec<Gate>; 2])| {
        if two_qubit_count(&cliffords) < 3 * DENSE_BLOCK {
            return [cliffords, rotations].concat();
        }
        let blocks = on_used_qubits(&cliffords, |cliffords, _| {
            by_pieces(
                cliffords,
                SYNTHESIZED_QUBITS,
                0,
                |_| 0,
                |number, block, used| match two_qubit_count(block) >= DENSE_BLOCK * used.len() {
                    true => synthesized(block, settings.goal(), 0.0, layer + number, settings),
                    false => block.to_vec(),
                },
            )
        });
        [blocks, rotations].concat()
    };
    layers.into_par_iter().enumerate().map(rewrite).collect::<Vec<_>>().concat()
}
