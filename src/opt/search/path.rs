//! Finds a random short path of three-qubit frames on which each given rotation can be applied.

use rand::RngExt;

use super::atlas::{Atlas, DEGREE, Link, Node, Short, anticommute};
use crate::random::Rng;

/// The most rotations that one search places.
pub(super) const MAX_ROTATIONS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Link(Link),
    /// Rotation number `index` of the search, on `wire`.
    Rotation {
        index: usize,
        wire: usize,
    },
}

/// A depth-first search from a frame back to the identity. It runs against time, so each rotation
/// lands as late as it can.
pub(super) struct PathFinder {
    atlas: &'static Atlas,
    axes: Vec<Short>,
    /// For each rotation, the set of later ones that it may not pass.
    later: Vec<u32>,
    /// The path that was found, last move first.
    pub(super) moves: Vec<Move>,
    allowance: usize,
    greedy: bool,
    /// Frames expanded so far, by all searches.
    pub(super) work: u64,
}

impl PathFinder {
    pub(super) fn new() -> Self {
        let (axes, later, moves) = Default::default();
        Self { atlas: Atlas::get(), axes, later, moves, allowance: 0, greedy: false, work: 0 }
    }

    pub(super) fn set_rotations(&mut self, axes: impl Iterator<Item = Short>) {
        self.axes.clear();
        self.later.clear();
        for (index, axis) in axes.enumerate() {
            for (earlier, later) in self.axes.iter().zip(&mut self.later) {
                *later |= u32::from(anticommute(*earlier, axis)) << index;
            }
            self.axes.push(axis);
            self.later.push(0);
        }
    }

    /// Looks for a path of at most `steps` gates, and gives up after `allowance` frames.
    pub(super) fn find(
        &mut self,
        end: Node,
        steps: usize,
        allowance: usize,
        rng: &mut Rng,
    ) -> bool {
        self.moves.clear();
        (self.allowance, self.greedy) = (allowance, rng.random_bool(super::tune("GREEDY", 0.0)));
        let all = ((1u64 << self.axes.len()) - 1) as u32;
        let wanted = self.axes.iter().fold(1, |set, axis| set | 1 << axis);
        let found = wanted & !self.atlas.reach[steps][end as usize] == 0
            && self.descend(end, all, wanted, steps, None, rng);
        self.work += (allowance - self.allowance) as u64;
        found
    }

    /// `pending` is the set of rotations left to place, and `wanted` that of their strings and 0.
    fn descend(
        &mut self,
        node: Node,
        mut pending: u32,
        mut wanted: u64,
        steps: usize,
        mut came_by: Option<Link>,
        rng: &mut Rng,
    ) -> bool {
        let (atlas, start) = (self.atlas, self.moves.len());
        let local = atlas.local[node as usize];
        if wanted & local != 1 {
            (pending, wanted) = self.place(node, pending);
            came_by = came_by.filter(|_| self.moves.len() == start);
        }
        if node == 0 && pending == 0 {
            return true;
        }
        if steps > 0 && self.allowance > 0 {
            self.allowance -= 1;
            let (neighbours, reach) = (&atlas.neighbours[node as usize], &atlas.reach[steps - 1]);
            let mut open = 0u32;
            for (edge, &next) in neighbours.iter().enumerate() {
                open |= u32::from(wanted & !reach[next as usize] == 0) << edge;
            }
            let mut useful = 0;
            if self.greedy {
                let serves =
                    |edge: &usize| atlas.local[neighbours[*edge] as usize] & wanted & !local != 0;
                useful = members(open).filter(serves).fold(0, |set, edge| set | 1 << edge);
            }
            for mut edges in [useful, open & !useful] {
                while edges != 0 && self.allowance > 0 || edges != 0 && steps == 1 {
                    let edge = draw(&mut edges, rng);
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
        }
        self.moves.truncate(start);
        false
    }

    /// Places the rotations that `node` allows, and returns what is still pending and wanted.
    fn place(&mut self, node: Node, mut pending: u32) -> (u32, u64) {
        let (local, mut wanted, mut unseen) = (self.atlas.local[node as usize], 1, pending);
        while let Some(index) = unseen.checked_ilog2().map(|index| index as usize) {
            unseen ^= 1 << index;
            let axis = self.axes[index];
            if local >> axis & 1 == 1 && self.later[index] & pending == 0 {
                pending ^= 1 << index;
                self.moves.push(Move::Rotation { index, wire: self.atlas.wire_of(node, axis) });
            } else {
                wanted |= 1 << axis;
            }
        }
        (pending, wanted)
    }
}

/// Whether two gates in a row amount to at most one.
fn merges([a, b]: Link, [c, d]: Link) -> bool {
    (a.0, b.0) == (c.0, d.0) && (a.1 == c.1 || b.1 == d.1)
}

fn members(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// Takes a random member out of a non-empty set of edges.
fn draw(edges: &mut u32, rng: &mut Rng) -> usize {
    let skip = (u64::from(rng.random::<u32>()) * u64::from(edges.count_ones())) >> 32;
    let edge = members(*edges).nth(skip as usize).unwrap_or(DEGREE - 1);
    *edges ^= 1 << edge;
    edge
}
