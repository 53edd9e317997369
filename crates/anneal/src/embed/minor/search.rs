//! The cheapest path from one chain to the side of another, by A*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hops::Hops;
use crate::embed::graph::WorkingGraph;

/// Prices are whole numbers, and a free qubit costs this.
pub(super) const UNIT: u32 = 64;

#[derive(Clone, Copy, Default)]
struct QubitVisit {
    /// The last search that reached the qubit, and the last for which it was a goal.
    reached: u32,
    goal: u32,
    price: u32,
    parent: u32,
}

pub(super) struct PathSearch<'a> {
    graph: &'a WorkingGraph,
    hops: &'a Hops,
    visits: Vec<QubitVisit>,
    search: u32,
    open: BinaryHeap<Reverse<u64>>,
    /// The qubits expanded by all searches so far.
    pub(super) work: usize,
}

impl<'a> PathSearch<'a> {
    pub(super) fn new(graph: &'a WorkingGraph, hops: &'a Hops) -> Self {
        let visits = vec![QubitVisit::default(); graph.lattice.indices()];
        Self { graph, hops, visits, search: 0, open: BinaryHeap::new(), work: 0 }
    }

    /// A qubit of `tree`, and then the new ones that lead beside `target` for at most `limit`.
    pub(super) fn run(
        &mut self,
        tree: &[usize],
        target: &[usize],
        limit: u32,
        mut price_of: impl FnMut(usize) -> Option<u32>,
    ) -> Option<Vec<usize>> {
        self.search += 1;
        for &qubit in target.iter().flat_map(|&it| self.graph.neighbours(it)) {
            self.visits[qubit].goal = self.search;
        }
        if let Some(&touching) = tree.iter().find(|&&it| self.visits[it].goal == self.search) {
            return Some(vec![touching]);
        }
        self.open.clear();
        tree.iter().for_each(|&qubit| self.reach(qubit, qubit, 0, target, limit));
        while let Some(Reverse(entry)) = self.open.pop() {
            let qubit = entry as u32 as usize;
            if self.visits[qubit].goal == self.search {
                return Some(self.path_to(qubit));
            }
            self.work += 1;
            // A qubit's price does not depend on the way in, so its first visit is kept.
            for &next in self.graph.neighbours(qubit) {
                if self.visits[next].reached != self.search
                    && let Some(price) = price_of(next)
                {
                    self.reach(
                        next,
                        qubit,
                        self.visits[qubit].price.saturating_add(price),
                        target,
                        limit,
                    );
                }
            }
        }
        None
    }

    #[inline]
    fn reach(&mut self, qubit: usize, parent: usize, price: u32, target: &[usize], limit: u32) {
        let gap = u32::from(self.hops.gap(qubit, target));
        if price.saturating_add(gap * UNIT) <= limit {
            let visit = &mut self.visits[qubit];
            (visit.reached, visit.price, visit.parent) = (self.search, price, parent as u32);
            // Overrating what is left makes the search dive, at little cost in length.
            let estimate = price.saturating_add(gap * (UNIT + UNIT / 4));
            self.open.push(Reverse(u64::from(estimate) << 32 | qubit as u64));
        }
    }

    fn path_to(&self, end: usize) -> Vec<usize> {
        let parent =
            |&qubit: &usize| Some(self.visits[qubit].parent as usize).filter(|&it| it != qubit);
        let mut path: Vec<usize> = std::iter::successors(Some(end), parent).collect();
        path.reverse();
        path
    }
}
