//! Long lines and rings of couplers, and layouts that thread a circuit's qubits along them.

use qgibbs_support::random::Rng;
use rand::RngExt;

use super::graph::CouplingGraph;
use super::qubits::{Layout, Numbered, PerQubit, Physical, Virtual};

/// The walk finds heavy-hex's longest lines in about this many steps for each qubit.
const STEPS_PER_QUBIT: usize = 1_500;

/// The longest line that a walk found, up to the length wanted, and the ring nearest that length.
pub(super) struct Lines {
    pub line: Vec<Physical>,
    pub ring: Vec<Physical>,
}

impl Lines {
    /// A self-avoiding walk by Pósa's rotations: an end that runs into the walk joins it there,
    /// and the qubit after the joint becomes the end. Each such joint also closes a ring.
    pub(super) fn find(
        graph: &CouplingGraph,
        wanted: usize,
        with_ring: bool,
        rng: &mut Rng,
    ) -> Self {
        let first = Physical::at(rng.random_range(0..graph.len()));
        let (mut walk, mut positions) = (vec![first], PerQubit::filled(graph.len(), None));
        positions[first] = Some(0);
        let mut found = Self { line: walk.clone(), ring: Vec::new() };
        let misfit = |length: usize| misfit(length, wanted);
        for _ in 0..STEPS_PER_QUBIT * wanted {
            if found.line.len() >= wanted && (!with_ring || misfit(found.ring.len()) == 0) {
                break;
            }
            let links = graph.links(walk[walk.len() - 1]);
            let next = links[rng.random_range(0..links.len())].to;
            let turned_from = match positions[next] {
                None => {
                    walk.push(next);
                    walk.len() - 1
                }
                Some(joint) if joint + 2 < walk.len() => {
                    if misfit(walk.len() - joint) < misfit(found.ring.len()) {
                        found.ring = walk[joint..].to_vec();
                    }
                    joint + 1
                }
                // Backing up lets the walk out of dead ends.
                Some(_) if rng.random_ratio(1, 2) => {
                    walk.pop().into_iter().for_each(|end| positions[end] = None);
                    continue;
                }
                Some(_) if rng.random_ratio(1, 8) => 0,
                Some(_) => continue,
            };
            walk[turned_from..].reverse();
            (turned_from..walk.len())
                .for_each(|position| positions[walk[position]] = Some(position));
            if walk.len() > found.line.len() && found.line.len() < wanted {
                found.line.clone_from(&walk);
            }
        }
        found
    }
}

/// How ill a ring of `length` suits `wanted` qubits. A vacant qubit in it costs less than one beside it.
pub(super) fn misfit(length: usize, wanted: usize) -> usize {
    2 * length.saturating_sub(wanted) + 3 * wanted.saturating_sub(length)
}

/// `order` along `spine`. If that is too short, qubits at even intervals go beside it, and if it is
/// too long, gaps are left. The circuit's other qubits, up to `width`, go anywhere.
pub(super) fn threaded(
    graph: &CouplingGraph,
    spine: &[Physical],
    order: &[Virtual],
    width: usize,
) -> Layout {
    let mut taken = PerQubit::filled(graph.len(), false);
    let mut thread: Vec<Physical> = evenly(spine, order.len()).collect();
    thread.iter().for_each(|&qubit| taken[qubit] = true);
    while thread.len() < order.len() {
        let mut offered = taken.clone();
        let mut beside = Vec::new();
        for (position, &qubit) in thread.iter().enumerate() {
            let free = graph
                .neighbours(qubit)
                .filter(|&next| !std::mem::replace(&mut offered[next], true));
            beside.extend(free.map(|next| (position, next)));
        }
        for (position, qubit) in evenly(&beside, order.len() - thread.len()).rev() {
            thread.insert(position + 1, qubit);
            taken[qubit] = true;
        }
    }
    let mut places = PerQubit::filled(width, None);
    order.iter().zip(thread).for_each(|(&qubit, place)| places[qubit] = Some(place));
    let mut free = graph.qubits().filter(|&qubit| !taken[qubit]);
    Layout::new(
        graph.len(),
        places.values().iter().filter_map(|place| place.or_else(|| free.next())),
    )
}

/// At most `count` of `items`, evenly spaced.
fn evenly<T: Copy>(items: &[T], count: usize) -> impl DoubleEndedIterator<Item = T> {
    let count = count.min(items.len());
    (0..count).map(move |k| items[k * items.len() / count])
}
