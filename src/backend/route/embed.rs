//! Lays a graph of qubits on the fabric so that each of its edges is a coupler.
//!
//! petgraph's matcher finds only induced subgraphs and cannot be stopped, so this is a branch and
//! bound search of its own, with a budget of steps.

use std::cmp::Reverse;

use super::fabric::{CouplingGraph, Site};
use crate::backend::device::Device;
use crate::circuit::ir::{Kind, Op};

/// Placements tried in one search.
const STEPS: usize = 60_000;

/// A circuit's qubits, and how much it uses each of them and each pair.
#[derive(Clone)]
pub(super) struct Pattern(Vec<Use>);

#[derive(Clone, Default)]
struct Use {
    present: bool,
    pulses: f64,
    readouts: f64,
    /// Each partner, and the gates with it.
    edges: Vec<(usize, f64)>,
}

impl Pattern {
    /// A pattern with room for `size` qubits, and `present` already in it.
    pub(super) fn new(size: usize, present: impl IntoIterator<Item = Site>) -> Self {
        let mut uses = vec![Use::default(); size];
        present.into_iter().for_each(|node| uses[usize::from(node)].present = true);
        Self(uses)
    }

    pub(super) fn join(&mut self, a: usize, b: usize, gates: f64) {
        for (node, other) in [(a, b), (b, a)] {
            match self.0[node].edges.iter_mut().find(|edge| edge.0 == other) {
                Some(edge) => edge.1 += gates,
                None => self.0[node].edges.push((other, gates)),
            }
        }
    }

    pub(super) fn add(&mut self, op: &Op) {
        op.for_each_nested(&mut |op| {
            op.own_qubits().iter().for_each(|&qubit| self.0[qubit as usize].present = true);
            match (op, op.own_qubits()) {
                (Op::Gate(gate), &[a, b]) => {
                    self.join(
                        a as usize,
                        b as usize,
                        if gate.kind == Kind::Rzz { 2.0 } else { 1.0 },
                    );
                }
                (Op::Gate(gate), &[q]) if gate.kind != Kind::S => self.0[q as usize].pulses += 1.0,
                (Op::Measure { .. }, &[qubit]) => self.0[qubit as usize].readouts += 1.0,
                _ => {}
            }
        });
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

/// For each part of the fabric, −ln of the chance that one use of it goes right.
pub(super) struct Losses {
    pulse: Vec<f64>,
    readout: Vec<f64>,
    /// In the order of each site's neighbours.
    coupler: Vec<Vec<f64>>,
}

impl Losses {
    pub(super) fn of(device: &Device, fabric: &CouplingGraph) -> Self {
        let loss = |error: f64| -(1.0 - error).max(1e-9).ln();
        let qubits = || fabric.sites().map(|site| device.site(fabric.qubit(site)));
        let around = |site| {
            let coupler = |&other| device.coupler(fabric.qubit(site), fabric.qubit(other));
            fabric.neighbours(site).iter().filter_map(coupler).map(|c| loss(c.error)).collect()
        };
        Self {
            pulse: qubits().map(|qubit| loss(qubit.gate_error)).collect(),
            readout: qubits().map(|qubit| loss(qubit.mean_readout_error())).collect(),
            coupler: fabric.sites().map(around).collect(),
        }
    }
}

pub(super) struct Embedding {
    /// The site of each qubit that is in the pattern.
    pub(super) sites: Vec<Site>,
    pub(super) loss: f64,
}

/// The first embedding found, if the budget suffices to find one.
pub(super) fn any(pattern: &Pattern, fabric: &CouplingGraph) -> Option<Vec<Site>> {
    Matcher::new(pattern, fabric, None).search().map(|found| found.sites)
}

/// The embedding with the least loss that is found for a pattern that already lies on the fabric.
pub(super) fn quietest(pattern: &Pattern, fabric: &CouplingGraph, losses: &Losses) -> Embedding {
    let mut matcher = Matcher::new(pattern, fabric, Some(losses));
    let mut loss = 0.0;
    for &node in &matcher.order {
        loss += matcher.added_loss(node, node as Site).unwrap_or(f64::INFINITY);
        matcher.sites[node] = Some(node as Site);
    }
    matcher.sites.fill(None);
    matcher.bar = loss;
    matcher.search().unwrap_or(Embedding { sites: fabric.sites().collect(), loss })
}

struct Matcher<'a> {
    pattern: &'a Pattern,
    fabric: &'a CouplingGraph,
    losses: Option<&'a Losses>,
    order: Vec<usize>,
    /// The least that the qubits from each place of the order onwards can lose.
    floors: Vec<f64>,
    sites: Vec<Option<Site>>,
    taken: Vec<bool>,
    steps_left: usize,
    /// The loss to beat.
    bar: f64,
    best: Option<Embedding>,
}

impl<'a> Matcher<'a> {
    fn new(pattern: &'a Pattern, fabric: &'a CouplingGraph, losses: Option<&'a Losses>) -> Self {
        let order = pattern.order();
        let mut floors = vec![0.0; order.len() + 1];
        if let Some(losses) = losses {
            let least = |values: &[f64]| values.iter().copied().fold(f64::MAX, f64::min);
            let (pulse, readout) = (least(&losses.pulse), least(&losses.readout));
            let coupler = least(&losses.coupler.concat());
            let mut later = vec![false; pattern.0.len()];
            for (place, &node) in order.iter().enumerate().rev() {
                let Use { pulses, readouts, edges, .. } = &pattern.0[node];
                let gates: f64 = edges.iter().filter(|e| !later[e.0]).map(|e| e.1).sum();
                floors[place] =
                    floors[place + 1] + pulses * pulse + readouts * readout + gates * coupler;
                later[node] = true;
            }
        }
        let (sites, taken) = (vec![None; pattern.0.len()], vec![false; fabric.len()]);
        let (steps_left, bar, best) = (0, f64::INFINITY, None);
        Self { pattern, fabric, losses, order, floors, sites, taken, steps_left, bar, best }
    }

    /// Each site for the first qubit gets its share of the budget, so none can use it all up.
    fn search(mut self) -> Option<Embedding> {
        let &first = self.order.first()?;
        for (loss, site) in self.options(first) {
            self.steps_left = STEPS / self.fabric.len() + 2 * self.order.len();
            self.place(0, site, loss);
        }
        self.best
    }

    /// What `node` loses on `site`, or `None` if it cannot go there.
    fn added_loss(&self, node: usize, site: Site) -> Option<f64> {
        let (Use { pulses, readouts, edges, .. }, at) = (&self.pattern.0[node], usize::from(site));
        let neighbours = self.fabric.neighbours(site);
        let mut loss = self.losses.map_or(0.0, |l| pulses * l.pulse[at] + readouts * l.readout[at]);
        let mut room = neighbours.iter().filter(|&&other| !self.taken[usize::from(other)]).count();
        for &(partner, gates) in edges {
            if let Some(other) = self.sites[partner] {
                let slot = neighbours.iter().position(|&neighbour| neighbour == other)?;
                loss += self.losses.map_or(0.0, |losses| gates * losses.coupler[at][slot]);
            } else {
                room = room.checked_sub(1)?;
            }
        }
        Some(loss)
    }

    fn options(&self, node: usize) -> Vec<(f64, Site)> {
        let edges = &self.pattern.0[node].edges;
        let fits = |site: Site| {
            let free = !self.taken[usize::from(site)];
            free.then(|| self.added_loss(node, site)).flatten().map(|loss| (loss, site))
        };
        let mut options: Vec<_> = match edges.iter().find_map(|edge| self.sites[edge.0]) {
            Some(anchor) => {
                self.fabric.neighbours(anchor).iter().copied().filter_map(fits).collect()
            }
            None => self.fabric.sites().filter_map(fits).collect(),
        };
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Qubits without partners come last and hinder nothing, so each takes the best site left.
        options.truncate(if edges.is_empty() { 1 } else { usize::MAX });
        options
    }

    fn place(&mut self, depth: usize, site: Site, loss: f64) {
        if self.steps_left == 0 || loss + self.floors[depth + 1] >= self.bar {
            return;
        }
        self.steps_left -= 1;
        let node = self.order[depth];
        (self.sites[node], self.taken[usize::from(site)]) = (Some(site), true);
        if let Some(&next) = self.order.get(depth + 1) {
            for (added, site) in self.options(next) {
                self.place(depth + 1, site, loss + added);
            }
        } else {
            let sites = self.sites.iter().map(|site| site.unwrap_or(0)).collect();
            (self.best, self.bar) = (Some(Embedding { sites, loss }), loss);
        }
        (self.sites[node], self.taken[usize::from(site)]) = (None, false);
    }
}
