//! Toffolis on three qubits in a row.
//!
//! A doubly controlled Z is a Z rotation on each parity of its qubits, so any CX network that
//! shows each parity on some qubit performs it. On a path that takes 8 CX, but only 7 if the
//! middle qubit may change places with an end, and the router picks among these endings.

use std::collections::VecDeque;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The shortest network of all.
pub(crate) const FEWEST_GATES: usize = 7;

/// A network for three qubits that all touch, as (control, target).
pub(crate) const TRIANGLE: [[usize; 2]; 6] = [[1, 2], [0, 2], [1, 2], [0, 2], [0, 1], [0, 1]];

pub(crate) struct Network {
    /// The order it leaves the qubits in, as swaps of places `k` and `k + 1` of the path.
    pub swaps: &'static [usize],
    /// Places along the path, as (control, target).
    pub gates: Vec<[usize; 2]>,
}

impl Network {
    pub(crate) fn extra_gates(&self) -> i32 {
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

pub(crate) fn networks() -> &'static [Network] {
    static NETWORKS: LazyLock<[Network; 6]> = LazyLock::new(|| {
        [&[0][..], &[1], &[], &[0, 1], &[1, 0], &[0, 1, 0]].map(Network::shortest)
    });
    &*NETWORKS
}

#[cfg(test)]
mod tests {
    #[test]
    fn trading_places_with_the_middle_saves_a_gate() {
        let lengths: Vec<_> = super::networks().iter().map(|n| n.gates.len()).collect();
        assert_eq!(lengths[..3], [7, 7, 8]);
    }
}
