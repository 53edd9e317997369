//! Lays a graph of qubits on the device so that each of its edges is a coupler.
//!
//! petgraph's matcher finds only induced subgraphs and cannot be stopped, so this is a branch and
//! bound search of its own, with a budget of steps.

use std::cmp::Reverse;

use super::graph::CouplingGraph;
use super::qubits::{Numbered, PerQubit, Physical};

/// Placements tried in one search, at most and for each qubit of the pattern.
const MOST_STEPS: usize = 60_000;
const STEPS_PER_QUBIT: usize = 2_000;

/// A circuit's qubits, and how much it uses each of them and each pair.
#[derive(Clone)]
pub(crate) struct Pattern(Vec<Usage>);

#[derive(Clone, Default)]
struct Usage {
    present: bool,
    pulses: f64,
    readouts: f64,
    /// Each partner, and the gates with it.
    edges: Vec<(usize, f64)>,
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

    /// The qubits in the order of placing: each as tied as can be to those before it.
    fn order(&self) -> Vec<usize> {
        let mut ties = vec![0; self.0.len()];
        let mut left: Vec<usize> = (0..self.0.len()).filter(|&node| self.0[node].present).collect();
        let mut order = Vec::new();
        while let Some(next) = (0..left.len()).min_by_key(|&k| {
            let node = &self.0[left[k]];
            Reverse((ties[left[k]], node.edges.len(), node.readouts as u32))
        }) {
            let node = left.remove(next);
            self.0[node].edges.iter().for_each(|edge| ties[edge.0] += 1);
            order.push(node);
        }
        order
    }
}

/// For each part of the device, −ln of the chance that one use of it goes right.
pub(crate) struct Losses {
    pub pulse: PerQubit<Physical, f64>,
    pub readout: PerQubit<Physical, f64>,
    pub coupler: Vec<f64>,
}

pub(crate) struct Embedding {
    /// The place of each qubit that is in the pattern.
    pub places: Vec<Physical>,
    pub loss: f64,
}

/// The first embedding found, if the budget suffices to find one.
pub(crate) fn any(pattern: &Pattern, graph: &CouplingGraph) -> Option<Vec<Physical>> {
    Matcher::new(pattern, graph, None).search().map(|found| found.places)
}

/// The embedding with the least loss that is found for a pattern that already lies on the device.
pub(crate) fn quietest(pattern: &Pattern, graph: &CouplingGraph, losses: &Losses) -> Embedding {
    let mut matcher = Matcher::new(pattern, graph, Some(losses));
    let mut loss = 0.0;
    for &node in &matcher.order {
        loss += matcher.added_loss(node, Physical::at(node)).unwrap_or(f64::INFINITY);
        matcher.places[node] = Some(Physical::at(node));
    }
    matcher.places.fill(None);
    matcher.bar = loss;
    matcher.search().unwrap_or(Embedding { places: graph.qubits().collect(), loss })
}

struct Matcher<'a> {
    pattern: &'a Pattern,
    graph: &'a CouplingGraph,
    losses: Option<&'a Losses>,
    order: Vec<usize>,
    /// The least that the qubits from each rank of the order onwards can lose.
    floors: Vec<f64>,
    places: Vec<Option<Physical>>,
    taken: PerQubit<Physical, bool>,
    steps_left: usize,
    /// The loss to beat.
    bar: f64,
    best: Option<Embedding>,
}

impl<'a> Matcher<'a> {
    fn new(pattern: &'a Pattern, graph: &'a CouplingGraph, losses: Option<&'a Losses>) -> Self {
        let order = pattern.order();
        let mut floors = vec![0.0; order.len() + 1];
        if let Some(losses) = losses {
            let least = |values: &[f64]| values.iter().copied().fold(f64::MAX, f64::min);
            let (pulse, readout) = (least(losses.pulse.values()), least(losses.readout.values()));
            let coupler = least(&losses.coupler);
            let mut later = vec![false; pattern.0.len()];
            for (rank, &node) in order.iter().enumerate().rev() {
                let Usage { pulses, readouts, edges, .. } = &pattern.0[node];
                let gates: f64 = edges.iter().filter(|e| !later[e.0]).map(|e| e.1).sum();
                floors[rank] =
                    floors[rank + 1] + pulses * pulse + readouts * readout + gates * coupler;
                later[node] = true;
            }
        }
        let (places, taken) = (vec![None; pattern.0.len()], PerQubit::filled(graph.len(), false));
        let (steps_left, bar, best) = (0, f64::INFINITY, None);
        Self { pattern, graph, losses, order, floors, places, taken, steps_left, bar, best }
    }

    /// Each place for the first qubit gets its share of the budget, so none can use it all up.
    fn search(mut self) -> Option<Embedding> {
        let &first = self.order.first()?;
        let steps = MOST_STEPS.min(STEPS_PER_QUBIT * self.order.len());
        for (loss, place) in self.options(first) {
            self.steps_left = steps / self.graph.len() + 2 * self.order.len();
            self.put(0, place, loss);
        }
        self.best
    }

    /// What `node` loses on `place`, or `None` if it cannot go there.
    fn added_loss(&self, node: usize, place: Physical) -> Option<f64> {
        let Usage { pulses, readouts, edges, .. } = &self.pattern.0[node];
        let links = self.graph.links(place);
        let mut loss =
            self.losses.map_or(0.0, |l| pulses * l.pulse[place] + readouts * l.readout[place]);
        let mut room = links.iter().filter(|link| !self.taken[link.to]).count();
        for &(partner, gates) in edges {
            if let Some(other) = self.places[partner] {
                let coupler = links.iter().find(|link| link.to == other)?.coupler as usize;
                loss += self.losses.map_or(0.0, |losses| gates * losses.coupler[coupler]);
            } else {
                room = room.checked_sub(1)?;
            }
        }
        Some(loss)
    }

    fn options(&self, node: usize) -> Vec<(f64, Physical)> {
        let edges = &self.pattern.0[node].edges;
        let fits = |place: Physical| {
            let free = !self.taken[place];
            free.then(|| self.added_loss(node, place)).flatten().map(|loss| (loss, place))
        };
        let mut options: Vec<_> = match edges.iter().find_map(|edge| self.places[edge.0]) {
            Some(anchor) => self.graph.neighbours(anchor).filter_map(fits).collect(),
            None => self.graph.qubits().filter_map(fits).collect(),
        };
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Qubits without partners come last and hinder nothing, so each takes the best place left.
        options.truncate(if edges.is_empty() { 1 } else { usize::MAX });
        options
    }

    fn put(&mut self, depth: usize, place: Physical, loss: f64) {
        if self.steps_left == 0 || loss + self.floors[depth + 1] >= self.bar {
            return;
        }
        self.steps_left -= 1;
        let node = self.order[depth];
        (self.places[node], self.taken[place]) = (Some(place), true);
        if let Some(&next) = self.order.get(depth + 1) {
            for (added, place) in self.options(next) {
                self.put(depth + 1, place, loss + added);
            }
        } else {
            let places = self.places.iter().map(|place| place.unwrap_or_default()).collect();
            (self.best, self.bar) = (Some(Embedding { places, loss }), loss);
        }
        (self.places[node], self.taken[place]) = (None, false);
    }
}
