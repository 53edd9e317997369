//! Moves a pattern to the part of the device where it loses least, by a beam search.
//!
//! A depth-first search spends its budget on the last few qubits of a long chain. A beam weighs
//! every part of it alike.

use rustc_hash::FxHashSet;

use super::embed::{Partial, Pattern, Usage};
use super::graph::CouplingGraph;
use super::qubits::{Numbered, PerQubit, Physical, scatter};

/// The places that each state tries for a qubit that starts a further piece of the pattern.
const PLACES_FOR_A_PIECE: usize = 8;
/// The beam's width is meant for lattices. A step takes the square of the degree, so denser
/// devices get a narrower beam.
const LATTICE_DEGREE: usize = 4;
/// At most this share of the beam puts the newest qubit on one place. Without the limit the beam
/// gathers in the best corner, and runs out of room there.
const CROWD: usize = 32;

/// For each part of the device, −ln of the chance that one use of it goes right.
pub(crate) struct Losses {
    pub pulse: PerQubit<Physical, f64>,
    pub readout: PerQubit<Physical, f64>,
    pub coupler: Vec<f64>,
}

#[derive(Clone)]
struct State {
    partial: Partial,
    loss: f64,
    /// Identifies the set of places taken.
    hash: u64,
}

/// The place of each qubit that is in `pattern`. It already fits where `present` has it.
pub(crate) fn quietest(
    pattern: &Pattern,
    present: &[Option<Physical>],
    graph: &CouplingGraph,
    losses: &Losses,
    width: usize,
) -> Vec<Option<Physical>> {
    let added = |partial: &Partial, usage: &Usage, place: Physical| {
        let on_coupler = |&(partner, gates): &(usize, f64)| {
            let other = partial.places[partner]?;
            let link = graph.links(place).iter().find(|link| link.to == other)?;
            Some(gates * losses.coupler[link.coupler as usize])
        };
        usage.pulses * losses.pulse[place]
            + usage.readouts * losses.readout[place]
            + usage.edges.iter().filter_map(on_coupler).sum::<f64>()
    };
    let (order, empty) = (pattern.order(), Partial::new(pattern, graph));
    let start = State { partial: empty.clone(), loss: 0.0, hash: 0 };
    let mut unmoved = start.clone();
    for (node, place) in order.iter().filter_map(|&node| Some((node, present[node]?))) {
        unmoved.loss += added(&unmoved.partial, &pattern.0[node], place);
        unmoved.partial.put(node, place);
    }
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
        for (parent, State { partial, loss, .. }) in beam.iter().enumerate() {
            let admits = |place: &Physical| partial.admits(usage, *place, graph);
            let offer = |place| (loss + added(partial, usage, place), parent, place);
            match partial.anchor(usage) {
                Some(anchor) => offers.extend(graph.neighbours(anchor).filter(admits).map(offer)),
                None => {
                    offers.extend(anywhere.iter().copied().filter(admits).take(most).map(offer))
                }
            }
        }
        offers.retain(|offer| offer.0 < unmoved.loss);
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
            return unmoved.partial.places;
        }
        next.truncate(kept);
        std::mem::swap(&mut beam, &mut next);
    }
    beam.swap_remove(0).partial.places
}
