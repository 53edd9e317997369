//! Moves a pattern to the part of the device where it loses least, by a beam search.
//!
//! A depth-first search spends its budget on the last few qubits of a long chain. A beam weighs
//! every part of it alike.

use qgibbs_support::random::stream;
use rustc_hash::FxHashSet;

use super::embed::{Partial, Pattern, Usage};
use super::graph::CouplingGraph;
use super::losses::Losses;
use super::qubits::{Numbered, PerQubit, Physical, scatter};
use super::ring::quietest_ring;
use super::snake::{SHORT_CHAIN, quietest_line};

/// The places that each state tries for a qubit that starts a further piece of the pattern.
const PLACES_FOR_A_PIECE: usize = 8;
/// The beam's width is meant for lattices. A step takes the square of the degree, so denser
/// devices get a narrower beam.
const LATTICE_DEGREE: usize = 4;
/// At most this share of the beam puts the newest qubit on one place. Without the limit the beam
/// gathers in the best corner, and runs out of room there.
const CROWD: usize = 32;
/// The steps of annealing a chain for each state of the beam. On a Heron, more seldom find a better line.
const STEPS_PER_STATE: usize = 3;

/// If the qubits that have partners form one chain or ring, their places on a quiet one, either
/// way round.
fn annealed_chains(
    pattern: &Pattern,
    present: &[Option<Physical>],
    graph: &CouplingGraph,
    losses: &Losses,
    width: usize,
) -> Vec<Vec<Option<Physical>>> {
    let Some((chain, is_ring)) = pattern.chain().filter(|found| found.0.len() > SHORT_CHAIN) else {
        return Vec::new();
    };
    let mean = |part: fn(&Usage) -> f64| {
        chain.iter().map(|&node| part(&pattern.0[node])).sum::<f64>() / chain.len() as f64
    };
    let gates = mean(|usage| usage.edges.iter().map(|edge| edge.1).sum()) / 2.0;
    let links = losses.per_link(gates, mean(|usage| usage.pulses), mean(|usage| usage.readouts));
    let start: Vec<Physical> = chain.iter().filter_map(|&node| present[node]).collect();
    let (steps, rng) = (STEPS_PER_STATE * width * chain.len(), &mut stream(0, 0));
    let line = match is_ring {
        true => quietest_ring(&start, start.len(), graph, &links, steps, rng),
        false => quietest_line(&start, graph, &links, steps, rng),
    };
    let laid = |line: Vec<Physical>| {
        let mut places = vec![None; present.len()];
        chain.iter().zip(line).for_each(|(&node, place)| places[node] = Some(place));
        places
    };
    vec![laid(line.iter().rev().copied().collect()), laid(line)]
}

#[derive(Clone)]
struct State {
    partial: Partial,
    loss: f64,
    /// Identifies the set of places taken.
    hash: u64,
}

/// The place of each qubit that is in `pattern`, and what it loses there. It already fits where `present` has it.
pub(crate) fn quietest(
    pattern: &Pattern,
    present: &[Option<Physical>],
    graph: &CouplingGraph,
    losses: &Losses,
    width: usize,
) -> (Vec<Option<Physical>>, f64) {
    let added =
        |partial: &Partial, usage: &Usage, place| losses.added(partial, usage, place, graph);
    let (order, empty) = (pattern.order(), Partial::new(pattern, graph));
    let start = State { partial: empty.clone(), loss: 0.0, hash: 0 };
    // A qubit without a place takes the best that is left.
    let state_of = |places: &[Option<Physical>]| {
        let mut state = start.clone();
        for &node in &order {
            let loss = |place| added(&state.partial, &pattern.0[node], place);
            let free = graph
                .qubits()
                .filter(|&place| state.partial.admits(&pattern.0[node], place, graph));
            let place =
                places[node].or_else(|| free.min_by(|&a, &b| loss(a).total_cmp(&loss(b))))?;
            state.loss += loss(place);
            state.partial.put(node, place);
        }
        Some(state)
    };
    let chains = annealed_chains(pattern, present, graph, losses, width);
    let known = [present].into_iter().chain(chains.iter().map(Vec::as_slice)).filter_map(state_of);
    let known =
        known.min_by(|a, b| a.loss.total_cmp(&b.loss)).expect("the pattern fits where it is");
    let degree = (2 * graph.couplers().len() / graph.len()).max(LATTICE_DEGREE);
    let width = (width * LATTICE_DEGREE.pow(2)).div_ceil(degree.pow(2));
    let (mut beam, mut next, mut offers) = (vec![start.clone()], Vec::<State>::new(), Vec::new());
    // The qubits that are placed and have a partner that is not. Only their places matter later.
    let (mut open, mut seen) = (Vec::new(), FxHashSet::default());
    for &node in &order {
        let usage = &pattern.0[node];
        let mut anywhere = Vec::new();
        if beam[0].partial.anchor(usage).is_none() {
            let gates: f64 = usage.edges.iter().map(|edge| edge.1).sum();
            let promise = |place: Physical| {
                let couplers =
                    graph.links(place).iter().map(|link| losses.coupler[link.coupler as usize]);
                added(&empty, usage, place) + gates * couplers.reduce(f64::min).unwrap_or(0.0)
            };
            anywhere.extend(graph.qubits());
            anywhere.sort_by(|&a, &b| promise(a).total_cmp(&promise(b)));
        }
        // Qubits without partners come last and hinder nothing, so each takes the best place left.
        let most =
            if usage.edges.is_empty() { 1 } else { PLACES_FOR_A_PIECE.max(width / beam.len()) };
        let tethers = pattern.tethers(node, &beam[0].partial);
        for (parent, State { partial, loss, .. }) in beam.iter().enumerate() {
            let admits = |&place: &Physical| {
                let reaches = |&(other, hops): &(usize, u16)| {
                    partial.places[other].is_none_or(|at| graph.distance(place, at) <= hops)
                };
                partial.admits(usage, place, graph) && tethers.iter().all(reaches)
            };
            let offer = |place| (loss + added(partial, usage, place), parent, place);
            match partial.anchor(usage) {
                Some(anchor) => offers.extend(graph.neighbours(anchor).filter(admits).map(offer)),
                None => {
                    offers.extend(anywhere.iter().copied().filter(admits).take(most).map(offer))
                }
            }
        }
        offers.retain(|offer| offer.0 < known.loss);
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        open.push(node);
        let is_waiting = |other: usize| other != node && beam[0].partial.places[other].is_none();
        open.retain(|&placed| pattern.0[placed].edges.iter().any(|edge| is_waiting(edge.0)));
        let (mut crowds, mut kept) = (PerQubit::filled(graph.len(), 0), 0);
        seen.clear();
        for (loss, parent, place) in offers.drain(..) {
            let State { partial, hash, .. } = &beam[parent];
            let hash = hash ^ scatter(place.0.into());
            let at = |placed: usize| partial.places[placed].unwrap_or(place).index() as u64;
            let key = || open.iter().fold(hash, |key, &placed| scatter(key ^ at(placed)));
            if kept == width || crowds[place] > width / CROWD || !seen.insert(key()) {
                continue;
            }
            next.resize_with(next.len().max(kept + 1), || start.clone());
            next[kept].partial.copy_from(partial);
            next[kept].partial.put(node, place);
            (next[kept].loss, next[kept].hash) = (loss, hash);
            (crowds[place], kept) = (crowds[place] + 1, kept + 1);
        }
        if kept == 0 {
            return (known.partial.places, known.loss);
        }
        next.truncate(kept);
        std::mem::swap(&mut beam, &mut next);
    }
    let best = beam.swap_remove(0);
    (best.partial.places, best.loss)
}
