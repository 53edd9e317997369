//! Toffolis on three qubits in a row.
//!
//! A doubly controlled Z is a Z rotation on each parity of its qubits, so any CX network that
//! shows each parity on some qubit performs it. On a path that takes 8 CX, but only 7 if the
//! middle qubit may change places with an end, and the router picks among these endings.

use std::collections::VecDeque;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::fabric::{CouplingGraph, Site};

/// The shortest network of all.
pub(super) const FEWEST_GATES: usize = 7;

/// A network for three qubits that all touch, as (control, target).
pub(super) const TRIANGLE: [[usize; 2]; 6] = [[1, 2], [0, 2], [1, 2], [0, 2], [0, 1], [0, 1]];

pub(super) struct Network {
    /// The order it leaves the qubits in, as swaps of places `k` and `k + 1` of the path.
    pub(super) swaps: &'static [usize],
    /// Places along the path, as (control, target).
    pub(super) gates: Vec<[usize; 2]>,
}

impl Network {
    pub(super) fn extra_gates(&self) -> i32 {
        (self.gates.len() - FEWEST_GATES) as i32
    }

    /// Finds the shortest network with this ending, breadth first.
    fn shortest(swaps: &'static [usize]) -> Self {
        let start = [0b001u8, 0b010, 0b100];
        let mut goal = start;
        swaps.iter().for_each(|&k| goal.swap(k, k + 1));
        let singles = start.iter().fold(1u8, |shown, parity| shown | 1 << parity);
        let mut queue = VecDeque::from([(start, singles, Vec::new())]);
        let mut seen = FxHashSet::default();
        loop {
            let (parities, shown, gates) = queue.pop_front().expect("CX reaches every ending");
            if (parities, shown) == (goal, u8::MAX) {
                return Self { swaps, gates };
            }
            for gate @ [control, target] in [[0, 1], [1, 0], [1, 2], [2, 1]] {
                let mut next = parities;
                next[target] ^= next[control];
                let shown = shown | 1 << next[target];
                if seen.insert((next, shown)) {
                    queue.push_back((next, shown, [&gates[..], &[gate]].concat()));
                }
            }
        }
    }
}

pub(super) fn networks() -> &'static [Network] {
    static NETWORKS: LazyLock<[Network; 6]> = LazyLock::new(|| {
        [&[0][..], &[1], &[], &[0, 1], &[1, 0], &[0, 1, 0]].map(Network::shortest)
    });
    &*NETWORKS
}

/// Three sites that form a path, in its order.
#[inline]
pub(super) fn path(fabric: &CouplingGraph, sites: [Site; 3]) -> [Site; 3] {
    let middle = fabric.middle(sites).expect("the router has put these sites on a path");
    [2, 0, 1].map(|offset| sites[(middle + offset) % 3])
}

#[cfg(test)]
mod tests {
    #[test]
    fn trading_places_with_the_middle_saves_a_gate() {
        let lengths: Vec<_> = super::networks().iter().map(|n| n.gates.len()).collect();
        assert_eq!(lengths[..3], [7, 7, 8]);
    }
}
