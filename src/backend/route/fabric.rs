//! The working part of a device as a graph, with every distance at hand.

use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};
use rayon::prelude::*;

use crate::backend::device::Device;
use crate::circuit::ir::Qubit;

/// A usable qubit of the device. Sites are numbered without gaps, which its qubits may not be.
pub(super) type Site = u16;

pub(super) struct CouplingGraph {
    qubits: Vec<Qubit>,
    neighbours: Vec<Vec<Site>>,
    distances: Vec<u16>,
}

impl CouplingGraph {
    pub(super) fn of(device: &Device) -> Self {
        let qubits = device.usable_qubits();
        let mut graph = UnGraph::<(), ()>::default();
        let nodes: Vec<NodeIndex> = qubits.iter().map(|_| graph.add_node(())).collect();
        for coupler in device.working_couplers() {
            if let [Ok(a), Ok(b)] = coupler.qubits.map(|qubit| qubits.binary_search(&qubit)) {
                graph.add_edge(nodes[a], nodes[b], ());
            }
        }
        let row = |&from: &NodeIndex| {
            let reached = dijkstra(&graph, from, None, |_| 1u16);
            nodes.iter().map(move |to| reached[to])
        };
        let distances = if device.is_all_to_all() {
            nodes.iter().flat_map(|a| nodes.iter().map(move |b| u16::from(a != b))).collect()
        } else {
            nodes.par_iter().flat_map_iter(row).collect()
        };
        let around = |&node| graph.neighbors(node).map(|next| next.index() as Site).collect();
        Self { neighbours: nodes.iter().map(around).collect(), qubits, distances }
    }

    pub(super) fn len(&self) -> usize {
        self.qubits.len()
    }

    pub(super) fn sites(&self) -> std::ops::Range<Site> {
        0..self.len() as Site
    }

    /// The device's own number for `site`.
    pub(super) fn qubit(&self, site: Site) -> Qubit {
        self.qubits[usize::from(site)]
    }

    #[inline]
    pub(super) fn neighbours(&self, site: Site) -> &[Site] {
        &self.neighbours[usize::from(site)]
    }

    #[inline(always)]
    pub(super) fn distance(&self, a: Site, b: Site) -> u16 {
        self.distances[usize::from(a) * self.len() + usize::from(b)]
    }

    /// The neighbours of `from` that lie on a shortest path to `to`.
    #[inline]
    pub(super) fn steps(&self, from: Site, to: Site) -> impl Iterator<Item = Site> {
        let distance = self.distance(to, from);
        self.neighbours(from).iter().copied().filter(move |&n| self.distance(to, n) < distance)
    }

    /// Which of three sites that form a path is its middle.
    #[inline]
    pub(super) fn middle(&self, sites: [Site; 3]) -> Option<usize> {
        (0..3).find(|&m| [1, 2].iter().all(|k| self.distance(sites[m], sites[(m + k) % 3]) == 1))
    }
}
