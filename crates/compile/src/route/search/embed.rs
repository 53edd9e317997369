//! Lays a graph of qubits on the device so that each of its edges is a coupler.
//!
//! petgraph's matcher finds only induced subgraphs and cannot be stopped, so this is a
//! depth-first search of its own, with a budget of steps.

use std::cmp::Reverse;

use super::graph::CouplingGraph;
use super::qubits::{PerQubit, Physical};

/// Placements tried in one search, at most and for each qubit of the pattern.
const MOST_STEPS: usize = 60_000;
const STEPS_PER_QUBIT: usize = 2_000;

/// A circuit's qubits, and how much it uses each of them and each pair.
#[derive(Clone)]
pub(crate) struct Pattern(pub(super) Vec<Usage>);

#[derive(Clone, Default)]
pub(super) struct Usage {
    pub(super) present: bool,
    pub(super) pulses: f64,
    pub(super) readouts: f64,
    /// Each partner, and the gates with it.
    pub(super) edges: Vec<(usize, f64)>,
}

impl Pattern {
    /// A pattern with room for `size` qubits, and `present` already in it.
    pub(crate) fn new(size: usize, present: impl IntoIterator<Item = usize>) -> Self {
        let mut uses = vec![Usage::default(); size];
        present.into_iter().for_each(|node| uses[node].present = true);
        Self(uses)
    }

    pub(crate) fn join(&mut self, a: usize, b: usize, gates: f64) {
        for (node, other) in [(a, b), (b, a)] {
            self.0[node].present = true;
            match self.0[node].edges.iter_mut().find(|edge| edge.0 == other) {
                Some(edge) => edge.1 += gates,
                None => self.0[node].edges.push((other, gates)),
            }
        }
    }

    pub(crate) fn add(&mut self, node: usize, pulses: f64, readouts: f64) {
        let entry = &mut self.0[node];
        (entry.present, entry.pulses, entry.readouts) =
            (true, entry.pulses + pulses, entry.readouts + readouts);
    }

    /// The qubits that have partners from end to end, if they form one chain, and whether it is closed.
    pub(super) fn chain(&self) -> Option<(Vec<usize>, bool)> {
        self.0.iter().all(|usage| usage.edges.len() <= 2).then_some(())?;
        let with_partners = |count| self.0.iter().position(|usage| usage.edges.len() == count);
        let end = with_partners(1).or(with_partners(2))?;
        let step = |&(before, at): &(usize, usize)| {
            let next = self.0[at].edges.iter().find(|edge| edge.0 != before)?.0;
            (next != end).then_some((at, next))
        };
        let chain: Vec<usize> =
            std::iter::successors(Some((end, end)), step).map(|(_, at)| at).collect();
        let joined = self.0.iter().filter(|usage| !usage.edges.is_empty()).count();
        (chain.len() == joined).then_some((chain, with_partners(1).is_none()))
    }

    /// The placed qubits that `node` reaches by way of others that are not, and in how many hops.
    /// It must stay that near each, or the loop between them could not close.
    pub(super) fn tethers(&self, node: usize, partial: &Partial) -> Vec<(usize, u16)> {
        let (mut reached, mut is_seen) = (vec![(node, 0)], vec![false; self.0.len()]);
        is_seen[node] = true;
        for next in 0..self.0.len() {
            let Some(&(from, hops)) = reached.get(next) else { break };
            for &(to, _) in self.0[from].edges.iter().filter(|_| partial.places[from].is_none()) {
                if !std::mem::replace(&mut is_seen[to], true) {
                    reached.push((to, hops + 1));
                }
            }
        }
        reached.retain(|&(other, hops)| hops > 1 && partial.places[other].is_some());
        reached
    }

    /// The qubits in the order of placing: each as tied as can be to those before it.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut ties = vec![0; self.0.len()];
        let mut left: Vec<usize> = (0..self.0.len()).filter(|&node| self.0[node].present).collect();
        let mut order = Vec::new();
        while let Some(next) = (0..left.len()).min_by_key(|&k| {
            let node = &self.0[left[k]];
            let gates: f64 = node.edges.iter().map(|edge| edge.1).sum();
            Reverse((ties[left[k]], node.edges.len(), gates as u32, node.readouts as u32))
        }) {
            let node = left.remove(next);
            self.0[node].edges.iter().for_each(|edge| ties[edge.0] += 1);
            order.push(node);
        }
        order
    }
}

/// The first embedding found, if the budget suffices to find one.
pub(crate) fn any(pattern: &Pattern, graph: &CouplingGraph) -> Option<Vec<Physical>> {
    let order = pattern.order();
    let &first = order.first()?;
    // Each place for the first qubit gets its share of the budget, so none can use it all up.
    let share = MOST_STEPS.min(STEPS_PER_QUBIT * order.len()) / graph.len() + 2 * order.len();
    let mut matcher = Matcher { pattern, graph, partial: Partial::new(pattern, graph), steps: 0 };
    graph.qubits().find(|&place| {
        matcher.steps = share;
        matcher.put(first, place, &order[1..])
    })?;
    matcher.partial.places.into_iter().collect()
}

/// Some of a pattern's qubits on the device.
#[derive(Clone)]
pub(super) struct Partial {
    pub(super) places: Vec<Option<Physical>>,
    taken: PerQubit<Physical, bool>,
}

impl Partial {
    pub(super) fn new(pattern: &Pattern, graph: &CouplingGraph) -> Self {
        Self { places: vec![None; pattern.0.len()], taken: PerQubit::filled(graph.len(), false) }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.places.clone_from(&other.places);
        self.taken.copy_from(&other.taken);
    }

    pub(super) fn put(&mut self, node: usize, place: Physical) {
        (self.places[node], self.taken[place]) = (Some(place), true);
    }

    /// The place of a partner of `usage`, beside which it must go.
    pub(super) fn anchor(&self, usage: &Usage) -> Option<Physical> {
        usage.edges.iter().find_map(|edge| self.places[edge.0])
    }

    /// Whether `place` is free, beside each partner that is placed, and has room for the others.
    #[inline]
    pub(super) fn admits(&self, usage: &Usage, place: Physical, graph: &CouplingGraph) -> bool {
        let mut waiting = 0;
        let is_near = |&(partner, _): &(usize, f64)| {
            waiting += usize::from(self.places[partner].is_none());
            self.places[partner].is_none_or(|other| graph.distance(place, other) == 1)
        };
        !self.taken[place]
            && usage.edges.iter().all(is_near)
            && graph.neighbours(place).filter(|&next| !self.taken[next]).take(waiting).count()
                == waiting
    }
}

struct Matcher<'a> {
    pattern: &'a Pattern,
    graph: &'a CouplingGraph,
    partial: Partial,
    steps: usize,
}

impl Matcher<'_> {
    /// Whether `node` on `place` leaves room for the `rest`, which are then placed too.
    fn put(&mut self, node: usize, place: Physical, rest: &[usize]) -> bool {
        let graph = self.graph;
        if self.steps == 0 || !self.partial.admits(&self.pattern.0[node], place, graph) {
            return false;
        }
        self.steps -= 1;
        self.partial.put(node, place);
        let Some((&next, rest)) = rest.split_first() else { return true };
        let fits = match self.partial.anchor(&self.pattern.0[next]) {
            Some(anchor) => graph.neighbours(anchor).any(|place| self.put(next, place, rest)),
            None => graph.qubits().any(|place| self.put(next, place, rest)),
        };
        if !fits {
            (self.partial.places[node], self.partial.taken[place]) = (None, false);
        }
        fits
    }
}
