//! Finds a random short path of three-qubit frames on which each given rotation can be applied.

use qgibbs_support::numbers::ones;
use qgibbs_support::random::Rng;
use rand::Rng as _;

use super::atlas::{Atlas, Link, Node, Short, anticommute};

/// The frames that one search expands before it gives up. Many small tries beat a few thorough ones.
const ALLOWANCE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Link(Link),
    /// Rotation number `index` of the search, on `wire`.
    Rotation {
        index: u8,
        wire: u8,
    },
}

/// A depth-first search from a frame back to the identity. It runs against time, so each rotation
/// lands as late as it can.
pub(super) struct PathFinder {
    atlas: &'static Atlas,
    /// The atlas's table for the pairs that may share a gate, and the set of those.
    reach: &'static [Vec<u64>],
    pairs: usize,
    axes: Vec<Short>,
    /// For each rotation, the set of later ones that it may not pass.
    later: Vec<u64>,
    /// The path that was found, last move first.
    pub(super) moves: Vec<Move>,
    allowance: usize,
}

impl PathFinder {
    pub(super) fn new() -> Self {
        let (axes, later, moves) = Default::default();
        Self { atlas: Atlas::get(), reach: &[], pairs: 0, axes, later, moves, allowance: 0 }
    }

    /// Allows gates on the set `pairs` of [`PAIRS`](super::atlas::PAIRS).
    pub(super) fn set_pairs(&mut self, pairs: usize) {
        (self.reach, self.pairs) = (self.atlas.reach(pairs), pairs);
    }

    pub(super) fn set_rotations(&mut self, axes: impl Iterator<Item = Short>) {
        self.axes.clear();
        self.later.clear();
        for (index, axis) in axes.enumerate() {
            for (earlier, later) in self.axes.iter().zip(&mut self.later) {
                *later |= u64::from(anticommute(*earlier, axis)) << index;
            }
            self.axes.push(axis);
            self.later.push(0);
        }
    }

    #[inline(always)]
    pub(super) fn node(&self, bases: [[Short; 2]; 2]) -> Node {
        self.atlas.node(bases)
    }

    /// Looks for a path of at most `steps` gates.
    #[inline(always)]
    pub(super) fn find(&mut self, end: Node, steps: usize, rng: &mut Rng) -> bool {
        self.moves.clear();
        self.allowance = ALLOWANCE;
        let all = (1 << self.axes.len()) - 1;
        let wanted = self.axes.iter().fold(1, |set, axis| set | 1 << axis);
        wanted & !self.reach[steps][end as usize] == 0
            && self.descend(end, all, wanted, steps, None, rng)
    }

    /// `pending` is the set of rotations left to place, and `wanted` that of their strings and 0.
    fn descend(
        &mut self,
        node: Node,
        mut pending: u64,
        mut wanted: u64,
        steps: usize,
        mut came_by: Option<Link>,
        rng: &mut Rng,
    ) -> bool {
        let (atlas, start) = (self.atlas, self.moves.len());
        if wanted & atlas.local[node as usize] != 1 {
            (pending, wanted) = self.place(node, pending);
            came_by = came_by.filter(|_| self.moves.len() == start);
        }
        if node == 0 && pending == 0 {
            return true;
        }
        if steps > 0 && self.allowance > 0 {
            self.allowance -= 1;
            let (neighbours, reach) = (&atlas.neighbours[node as usize], &self.reach[steps - 1]);
            let mut open = 0u32;
            for pair in ones(self.pairs as u64) {
                let serves = |set: u32, &next: &Node| {
                    set << 1 | u32::from(wanted & !reach[next as usize] == 0)
                };
                open |= neighbours[9 * pair..][..9].iter().rev().fold(0, serves) << (9 * pair);
            }
            while open != 0 && (self.allowance > 0 || steps == 1) {
                let edge = draw(&mut open, rng);
                let link = atlas.link(node, edge);
                if came_by.is_some_and(|previous| merges(previous, link)) {
                    continue;
                }
                self.moves.push(Move::Link(link));
                if self.descend(neighbours[edge], pending, wanted, steps - 1, Some(link), rng) {
                    return true;
                }
                self.moves.pop();
            }
        }
        self.moves.truncate(start);
        false
    }

    /// Places the rotations that `node` allows, and returns what is still pending and wanted.
    #[inline(always)]
    fn place(&mut self, node: Node, mut pending: u64) -> (u64, u64) {
        let (local, mut wanted, mut unseen) = (self.atlas.local[node as usize], 1, pending);
        while let Some(index) = unseen.checked_ilog2().map(|index| index as usize) {
            unseen ^= 1 << index;
            let axis = self.axes[index];
            if local >> axis & 1 == 1 && self.later[index] & pending == 0 {
                pending ^= 1 << index;
                self.moves.push(Move::Rotation {
                    index: index as u8,
                    wire: self.atlas.wire_of(node, axis),
                });
            } else {
                wanted |= 1 << axis;
            }
        }
        (pending, wanted)
    }
}

/// Whether two gates in a row amount to at most one.
#[inline(always)]
fn merges([a, b]: Link, [c, d]: Link) -> bool {
    (a.0, b.0) == (c.0, d.0) && (a.1 == c.1 || b.1 == d.1)
}

/// A random number below `bound`, which is so small that one product is even enough.
#[inline(always)]
pub(super) fn below(bound: usize, rng: &mut Rng) -> usize {
    (((rng.next_u64() >> 32) * bound as u64) >> 32) as usize
}

/// Takes out of a non-empty set the first member from a random place on. Even chances would take
/// longer to draw, and find no more.
#[inline(always)]
pub(super) fn draw(set: &mut u32, rng: &mut Rng) -> usize {
    let start = (rng.next_u64() >> 59) as u32;
    let member = (set.rotate_right(start).trailing_zeros() + start) % u32::BITS;
    *set ^= 1 << member;
    member as usize
}
