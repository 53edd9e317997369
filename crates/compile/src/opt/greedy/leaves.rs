//! The final Clifford gate on a tree. Each pair of strings in turn is swept from the tips of the
//! tree onto a leaf, which then leaves the tree.

use std::sync::LazyLock;

use super::board::{LINKS, Site, conjugated, rank};
use super::descent::Descent;
use super::tree::Tree;

/// The gates that it takes on average to clear a site of each rank on the way to the leaf.
const CLEARING: [f32; 3] = [1.9, 1.3, 2.1];

/// What a gate that is surely needed next weighs against the gains of the other rows.
const NEXT_GATE: f32 = 3.0;

/// The most leaves that are tried for each pair.
const LEAVES: usize = 4;

/// A pair's site whose two operators anticommute, as they do on the leaf where it ends.
const WHOLE_PAIR: Site = 0b0110;

/// The sites of a tip, its parent and its grandparent.
type Branch = [Site; 3];

fn code([tip, parent, grandparent]: Branch) -> usize {
    usize::from(tip) << 8 | usize::from(parent) << 4 | usize::from(grandparent)
}

/// The branch after `link` on its lower or upper edge.
fn moved(mut branch: Branch, edge: usize, link: usize) -> Branch {
    [branch[edge], branch[edge + 1]] = conjugated(link, [branch[edge], branch[edge + 1]]);
    branch
}

/// The fewest gates that clear a branch's tip, on its lower edge alone and on both.
static DISTANCES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    [1, 2].map(|edges| {
        let mut queue: Vec<Branch> = (0..=255).map(|rest| [0, rest >> 4, rest & 15]).collect();
        let mut distances = vec![u8::MAX; code([15; 3]) + 1];
        distances[..256].fill(0);
        let mut next = 0;
        while let Some(&from) = queue.get(next) {
            for to in (0..edges * LINKS).map(|gate| moved(from, gate / LINKS, gate % LINKS)) {
                if distances[code(to)] == u8::MAX {
                    distances[code(to)] = distances[code(from)] + 1;
                    queue.push(to);
                }
            }
            next += 1;
        }
        distances
    })
});

impl Descent<'_, Tree> {
    pub(super) fn sweep_onto_a_leaf(&mut self) {
        let (position, order) = self.cheapest_sweep();
        let row = self.rows[position].index;
        self.poll(self.rows[position].cost);
        let mut parents = vec![None; self.ends.len()];
        order[1..].iter().for_each(|&(wire, parent)| parents[wire] = Some(parent));
        for &(tip, parent) in order[1..].iter().rev() {
            self.clear(row, tip, parent, parents[parent]);
        }
        self.retire(position);
    }

    /// The row to finish next, and the wires that are left with their parents, from its leaf out.
    fn cheapest_sweep(&self) -> (usize, Vec<(usize, usize)>) {
        let is_left: Vec<bool> = self.ends.iter().map(Option::is_none).collect();
        let (tree, board) = (&self.wiring, &self.board);
        let beside =
            |wire: usize| tree.neighbours[wire].iter().copied().filter(|&other| is_left[other]);
        let mut leaves: Vec<usize> =
            (0..is_left.len()).filter(|&wire| is_left[wire] && beside(wire).count() < 2).collect();
        // A leaf that already holds a whole pair costs nothing.
        let crowd = |&leaf: &usize| {
            self.rows.iter().filter(|row| board.sites[leaf][row.index] != 0).count()
        };
        leaves.sort_by_cached_key(|leaf| (crowd(leaf), std::cmp::Reverse(board.clock[*leaf])));
        let mut best = (f32::INFINITY, 0, Vec::new());
        for leaf in leaves.into_iter().take(LEAVES) {
            let (mut order, mut next) = (vec![(leaf, leaf)], 0);
            while let Some(&(wire, parent)) = order.get(next) {
                order.extend(
                    beside(wire).filter(|&other| other != parent).map(|other| (other, wire)),
                );
                next += 1;
            }
            for (position, row) in self.rows.iter().map(|row| row.index).enumerate() {
                let (mut gates, mut arrival) = (0.0, vec![0.0f32; is_left.len()]);
                for &(wire, parent) in
                    order[1..].iter().rev().filter(|&&(wire, parent)| tree.lies(row, parent, wire))
                {
                    let clearing = CLEARING[rank(board.sites[wire][row])];
                    let start = arrival[wire]
                        .max(arrival[parent])
                        .max(board.clock[wire].max(board.clock[parent]) as f32);
                    (gates, arrival[parent]) = (gates + clearing, start + clearing);
                }
                let price = gates
                    + f32::from(board.sites[leaf][row] == 0)
                    + self.style.haste * arrival[leaf];
                if price < best.0 {
                    best = (price, position, order.clone());
                }
            }
        }
        (best.1, best.2)
    }

    /// Takes `row` off `tip` with the fewest gates, choosing those that suit the other rows best.
    fn clear(&mut self, row: usize, tip: usize, parent: usize, grandparent: Option<usize>) {
        let wires = [tip, parent, grandparent.unwrap_or(parent)];
        let edges = 1 + usize::from(grandparent.is_some());
        let distances = &DISTANCES[edges - 1];
        while self.board.sites[tip][row] != 0 {
            let branch = wires.map(|wire| self.board.sites[wire][row]);
            let mut best = (f32::INFINITY, [tip, parent], 0);
            for edge in 0..edges {
                let pair = [wires[edge], wires[edge + 1]];
                let scores = self.scores(pair);
                for (link, &score) in scores[..LINKS].iter().enumerate() {
                    let after = moved(branch, edge, link);
                    // The parent is cleared next, so what it is left with counts in full.
                    let score = score
                        + NEXT_GATE
                            * f32::from(DISTANCES[1][code([after[1], after[2], WHOLE_PAIR])]);
                    if distances[code(after)] < distances[code(branch)] && score < best.0 {
                        best = (score, pair, link);
                    }
                }
            }
            self.apply(best.1, best.2);
        }
    }
}
