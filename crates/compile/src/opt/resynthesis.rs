//! Runs the passes on Pauli rotations in pieces that they can afford, and restores the phase.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::parallel;
use qgibbs_support::random::stream;

use super::cancel::cancel_and_merge;
use super::cost::Objective;
use super::couplers::Couplers;
use super::flat::{Flat, compacted, lower, two_qubit_count, width};
use super::fold::fold;
use super::greedy::{Goal, Trials, synthesize};
use super::permute::swaps_last;
use super::pieces::{cut, picked};
use super::rewrite::Rewrite;
use super::search::{MOST_WIRES, search};
use super::settings::Settings;
use super::stabilizer::phase_between;

/// How large a piece may be: its qubits, and its gates that `weigh` anything.
struct Limits {
    qubits: usize,
    weight: usize,
    weigh: fn(&Flat) -> usize,
}

/// Each gate costs folding and the search a word for every 64 qubits, and both are quadratic in the
/// length at worst.
const FOLDED: Limits = Limits { qubits: 1024, weight: 16_384, weigh: links_and_rotations };
const SEARCHED: Limits = Limits { qubits: MOST_WIRES, weight: 4096, weigh: links_and_rotations };

/// Synthesis keeps a table of the rotations by the qubits.
const SYNTHESIZED: Limits = Limits { qubits: 2048, weight: 16_384, weigh: Flat::hard_rotations };

/// A block of Clifford gates is synthesized anew if it has this many CX for each of its qubits.
/// Sparser ones are seldom far from their fewest.
const DENSE_BLOCK: usize = 3;

/// One-qubit Clifford gates go into the frame for free.
fn links_and_rotations(gate: &Flat) -> usize {
    usize::from(gate.qubits().len() > 1 || gate.hard_rotations() > 0)
}

/// Runs `pass` in parallel on numbered pieces, each with the qubits that its own stand for.
fn by_pieces(
    gates: &[Flat],
    limits: &Limits,
    pass: impl Fn(usize, &[Flat], &[Qubit]) -> Option<Rewrite> + Sync,
) -> Option<Rewrite> {
    let mut pieces = Vec::new();
    cut(gates, limits.qubits, limits.weight, limits.weigh, |piece| {
        pieces.push(compacted(picked(gates, piece)))
    });
    let rewrite =
        |(number, (piece, used)): (usize, &(Vec<Flat>, Vec<Qubit>))| pass(number, piece, used);
    let rewrites = parallel::map(pieces.iter().enumerate(), rewrite);
    rewrites.iter().any(Option::is_some).then(|| {
        let mut whole = Rewrite::with_capacity(gates.len());
        for ((piece, used), rewrite) in pieces.into_iter().zip(rewrites) {
            whole.append(rewrite.unwrap_or_else(|| piece.into()), &used);
        }
        whole
    })
}

/// Gates that were found to equal `old` up to a phase, with that phase.
fn with_phase(old: &[Flat], new: Vec<Flat>) -> Option<Rewrite> {
    Some(Rewrite { phase: phase_between(old, &new)?, gates: new, error: 0.0 })
}

/// A circuit of several pieces that shrinks to half is folded again, so that those meet.
pub(super) fn fold_pieces(gates: &[Flat]) -> Option<Rewrite> {
    let is_cut = AtomicBool::new(false);
    let folded = by_pieces(gates, &FOLDED, |number, piece, _| {
        is_cut.fetch_or(number > 0, Relaxed);
        fold(piece)
    })?;
    let rotations = |gates: &[Flat]| gates.iter().filter(|gate| gate.rotation().is_some()).count();
    if !is_cut.into_inner() || 2 * rotations(&folded.gates) >= rotations(gates) {
        return Some(folded);
    }
    let after = |pass: fn(&[Flat]) -> Option<Rewrite>, earlier: Rewrite| {
        pass(&earlier.gates).map(|later| later.after(&earlier)).unwrap_or(earlier)
    };
    Some(after(fold_pieces, after(cancel_and_merge, folded)))
}

pub(super) fn search_pieces(gates: &[Flat], settings: &Settings) -> Option<Rewrite> {
    let gates = lower(gates, None);
    let couplers = settings.keeps_pairs.then(|| Couplers::used_by(&gates));
    by_pieces(&gates, &SEARCHED, |number, piece, used| {
        let couplers = couplers.as_ref().map(|all| all.among(used));
        with_phase(
            piece,
            search(piece, settings, couplers.as_ref(), &mut stream(settings.seed, number as u64))?,
        )
    })
}

/// The piece synthesized anew, if that gains what is wanted.
fn synthesized(piece: &[Flat], goal: Goal, number: usize, settings: &Settings) -> Option<Rewrite> {
    /// Where depth counts most, this many times the gates may buy it.
    const ROOM_FOR_DEPTH: f64 = 1.5;
    let Settings { cost, wanted_gain, .. } = *settings;
    let size = cost.size(piece);
    let room =
        if cost.objective == Objective::Depth { ROOM_FOR_DEPTH } else { libm::exp(-wanted_gain) };
    (size.two_qubit > 2 || settings.from_zero).then_some(())?;
    let new = synthesize(
        piece,
        goal,
        (size.two_qubit as f64 * room) as usize,
        Trials::new(settings, number),
    )?;
    (cost.score(cost.size(&new)) + wanted_gain < cost.score(size))
        .then(|| with_phase(piece, new))?
}

fn goal(settings: &Settings) -> Goal<'static> {
    if settings.cost.free_swaps { Goal::Permuted } else { Goal::Unitary }
}

/// Later passes are not shown the swaps at the end.
fn with_swaps_last(rewrite: Rewrite) -> Rewrite {
    Rewrite { gates: swaps_last(&rewrite.gates), ..rewrite }
}

/// Synthesis spends about a gate on each rotation, and so cannot win where the circuit spends less.
/// T gates count double: the seven of a Toffoli lie close together, and synthesis scatters them.
fn has_gates_to_spare(gates: &[Flat], settings: &Settings) -> bool {
    let weight = |gate: &Flat| {
        let is_exact = gate
            .fixed()
            .is_some_and(|gate| gate.angles().iter().all(|angle| angle.eighths().is_some()));
        usize::from(gate.hard_rotations() > 0) << usize::from(is_exact)
    };
    two_qubit_count(gates) as f64
        >= settings.effort.gates_per_rotation * gates.iter().map(weight).sum::<usize>() as f64
}

pub(super) fn pauli_rotations(gates: &[Flat], settings: &Settings) -> Option<Rewrite> {
    let gates = lower(gates, None);
    (settings.from_zero || has_gates_to_spare(&gates, settings)).then_some(())?;
    let is_whole = width(&gates) <= SYNTHESIZED.qubits
        && gates.iter().map(SYNTHESIZED.weigh).sum::<usize>() <= SYNTHESIZED.weight;
    let goal = if settings.from_zero && is_whole { Goal::State } else { goal(settings) };
    by_pieces(&gates, &SYNTHESIZED, |number, piece, _| synthesized(piece, goal, number, settings))
        .map(with_swaps_last)
}

/// The gates synthesized anew on the couplers of the region, with swaps at the end.
pub(super) fn on_couplers(gates: &[Flat], settings: &Settings) -> Option<Rewrite> {
    let ((couplers, bound), gates) = (settings.region?, lower(gates, None));
    let fits = gates.iter().map(SYNTHESIZED.weigh).sum::<usize>() <= SYNTHESIZED.weight;
    (fits && has_gates_to_spare(&gates, settings)).then_some(())?;
    with_phase(
        &gates,
        synthesize(&gates, Goal::Coupled(couplers), bound, Trials::new(settings, 0))?,
    )
}

/// Synthesizes anew the dense blocks of Clifford gates between the rotations.
pub(super) fn clifford_blocks(gates: &[Flat], settings: &Settings) -> Option<Rewrite> {
    // Each layer is the Clifford gates that can run next, and then the rotations that can.
    let mut layers: Vec<[Vec<Flat>; 2]> = Vec::new();
    let mut reached = vec![0; width(gates)];
    for gate in lower(gates, None) {
        let earliest =
            gate.qubits().iter().map(|&qubit| reached[qubit as usize]).max().unwrap_or(0);
        let half = earliest + (earliest + usize::from(gate.hard_rotations() > 0)) % 2;
        gate.qubits().iter().for_each(|&qubit| reached[qubit as usize] = half);
        layers.resize_with(layers.len().max(half / 2 + 1), Default::default);
        layers[half / 2][half % 2].push(gate);
    }
    // A Clifford circuit has been through the same synthesis whole.
    (!layers.first()?[1].is_empty()).then_some(())?;
    let settings = &Settings { wanted_gain: 0.0, from_zero: false, ..*settings };
    let rewrite = |(layer, [cliffords, _]): (usize, &[Vec<Flat>; 2])| {
        (two_qubit_count(cliffords) >= 3 * DENSE_BLOCK).then_some(())?;
        let (cliffords, used) = compacted(cliffords.iter().copied());
        let dense = |number, block: &[Flat], used: &[Qubit]| {
            (two_qubit_count(block) >= DENSE_BLOCK * used.len())
                .then(|| synthesized(block, goal(settings), layer + number, settings))?
        };
        Some((by_pieces(&cliffords, &SYNTHESIZED, dense)?, used))
    };
    let rewrites = parallel::map(layers.iter().enumerate(), rewrite);
    rewrites.iter().any(Option::is_some).then(|| {
        let mut whole = Rewrite::with_capacity(gates.len());
        for ([cliffords, rotations], rewrite) in layers.into_iter().zip(rewrites) {
            match rewrite {
                Some((rewrite, used)) => whole.append(rewrite, &used),
                None => whole.gates.extend(cliffords),
            }
            whole.gates.extend(rotations);
        }
        with_swaps_last(whole)
    })
}
