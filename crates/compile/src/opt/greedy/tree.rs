//! What a row costs, and where gates may go, on a spanning tree of a device's couplers.
//!
//! A string is gathered along the smallest subtree that holds it: one gate for each edge, and one
//! more for each wire on the way that it is absent from. A gate changes whether its own edge is in
//! that subtree and no other's, so every cost is kept exact at a constant price.

use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::board::{Board, Changes, LazyChanges, Site, rank};
use super::descent::{Descent, Taker, Wiring};
use crate::opt::couplers::Couplers;

#[derive(Clone)]
pub(super) struct Tree {
    pub(super) neighbours: Vec<Vec<usize>>,
    /// For each wire and neighbour, by row: whether the row lies on that neighbour or beyond it.
    occupied: Vec<Vec<Vec<u8>>>,
    context: Vec<u8>,
}

/// What a site saves against a gap. An anticommuting one takes longer to clear.
fn saving(site: Site) -> f32 {
    [0.0, 1.0, 0.5][rank(site)]
}

impl Tree {
    /// A breadth-first tree from a random wire; `None` unless the couplers connect all wires.
    pub(super) fn new(board: &Board, couplers: &Couplers, rng: &mut Rng) -> Option<Self> {
        let wires = board.sites.len();
        let (mut neighbours, mut reached) = (vec![Vec::new(); wires], vec![false; wires]);
        let mut order = vec![rng.random_range(0..wires)];
        reached[order[0]] = true;
        for next in 0..wires {
            let wire = *order.get(next)?;
            for other in couplers.of(wire).iter().map(|&other| other as usize) {
                if other < wires && !std::mem::replace(&mut reached[other], true) {
                    neighbours[wire].push(other);
                    neighbours[other].push(wire);
                    order.push(other);
                }
            }
        }
        let occupied =
            neighbours.iter().map(|list| vec![vec![0; board.rows()]; list.len()]).collect();
        let mut tree = Self { neighbours, occupied, context: vec![0; board.rows()] };
        // A wire's first neighbour is its parent. Subtrees are filled in from the leaves up, and
        // what lies outside them from the root down.
        for &wire in order[1..].iter().rev() {
            tree.look(board, tree.neighbours[wire][0], wire);
        }
        for &wire in &order[1..] {
            tree.look(board, wire, tree.neighbours[wire][0]);
        }
        Some(tree)
    }

    /// Works out which rows lie in the direction of `toward`, seen from its neighbour `from`.
    fn look(&mut self, board: &Board, from: usize, toward: usize) {
        let slot = self.slot(from, toward);
        let (mut seen, live) = (std::mem::take(&mut self.occupied[from][slot]), board.first_live);
        for (seen, &site) in seen[live..].iter_mut().zip(&board.sites[toward][live..]) {
            *seen = u8::from(site != 0);
        }
        for further in self.beyond(toward, from) {
            seen[live..]
                .iter_mut()
                .zip(&further[live..])
                .for_each(|(seen, further)| *seen |= further);
        }
        self.occupied[from][slot] = seen;
    }

    fn slot(&self, wire: usize, neighbour: usize) -> usize {
        self.neighbours[wire].iter().take_while(|&&other| other != neighbour).count()
    }

    /// The rows that lie in each direction from `wire` but that of `except`.
    fn beyond(&self, wire: usize, except: usize) -> impl Iterator<Item = &Vec<u8>> {
        let directions = self.neighbours[wire].iter().zip(&self.occupied[wire]);
        directions.filter(move |&(&other, _)| other != except).map(|(_, rows)| rows)
    }

    /// Whether `row` lies in the direction of `toward`, seen from its neighbour `from`.
    pub(super) fn lies(&self, row: usize, from: usize, toward: usize) -> bool {
        self.occupied[from][self.slot(from, toward)][row] != 0
    }

    /// The edges of the smallest subtree that holds `row`.
    fn spanned(&self, row: usize) -> impl Iterator<Item = [usize; 2]> {
        let edges = (0..self.neighbours.len())
            .flat_map(|a| self.neighbours[a].iter().filter(move |&&b| a < b).map(move |&b| [a, b]));
        edges.filter(move |&[a, b]| self.lies(row, a, b) && self.lies(row, b, a))
    }
}

impl Wiring for Tree {
    fn changes(&self) -> &'static Changes {
        static CHANGES: LazyChanges = LazyChanges::new(|| {
            Changes::of(|beyond, [a, b]| {
                let spanned = (beyond[0] || a != 0) && (beyond[1] || b != 0);
                2.0 * f32::from(spanned) - saving(a) - saving(b)
            })
        });
        &CHANGES
    }

    fn cost(&self, board: &Board, row: usize) -> f32 {
        let saved: f32 = board.sites.iter().map(|sites| saving(sites[row])).sum();
        (2 * self.spanned(row).count() + 1) as f32 - saved
    }

    fn context(&mut self, board: &Board, [a, b]: [usize; 2]) -> &[u8] {
        let (mut context, live) = (std::mem::take(&mut self.context), board.first_live);
        context[live..].fill(0);
        for (side, (wire, except)) in [(a, b), (b, a)].into_iter().enumerate() {
            for rows in self.beyond(wire, except) {
                context[live..]
                    .iter_mut()
                    .zip(&rows[live..])
                    .for_each(|(own, row)| *own |= row << side);
            }
        }
        self.context = context;
        &self.context
    }

    fn context_of(&self, [a, b]: [usize; 2], row: usize) -> u8 {
        let lies_beyond =
            |wire, except| u8::from(self.beyond(wire, except).any(|rows| rows[row] != 0));
        lies_beyond(a, b) | lies_beyond(b, a) << 1
    }

    fn offer(&self, board: &Board, row: usize, early: bool, rng: &mut Rng, take: Taker<Self>) {
        let mut edges: Vec<_> = self.spanned(row).collect();
        edges.shuffle(rng);
        if early {
            edges.sort_by_key(|&[a, b]| board.clock[a].max(board.clock[b]));
        }
        edges.into_iter().all(|edge| take(self, edge));
    }

    fn write_end_row(descent: &mut Descent<Self>) {
        descent.sweep_onto_a_leaf();
    }

    fn follow(&mut self, board: &Board, [a, b]: [usize; 2]) {
        self.look(board, a, b);
        self.look(board, b, a);
    }
}
