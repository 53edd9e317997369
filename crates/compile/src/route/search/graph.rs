//! The working part of a device as a graph, with every distance at hand.

use super::qubits::{Numbered, PerQubit, Physical};

/// A coupler as one of its ends sees it.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub to: Physical,
    /// Its position in [`CouplingGraph::couplers`].
    pub coupler: u32,
}

pub(crate) struct CouplingGraph {
    couplers: Vec<[Physical; 2]>,
    links: PerQubit<Physical, Vec<Link>>,
    distances: Vec<u16>,
}

impl CouplingGraph {
    /// `couplers` must connect all `size` qubits.
    pub(crate) fn new(size: usize, couplers: Vec<[Physical; 2]>) -> Self {
        let mut links = PerQubit::filled(size, Vec::new());
        for (coupler, &[p, q]) in (0..).zip(&couplers) {
            links[p].push(Link { to: q, coupler });
            links[q].push(Link { to: p, coupler });
        }
        let (mut distances, mut reached) = (vec![u16::MAX; size * size], Vec::new());
        for (from, row) in Physical::all(size).zip(distances.chunks_mut(size)) {
            row[from.index()] = 0;
            reached.clear();
            reached.push(from);
            let mut visited = 0;
            while reached.len() < size {
                let at = reached[visited];
                for link in &links[at] {
                    if row[link.to.index()] == u16::MAX {
                        row[link.to.index()] = row[at.index()] + 1;
                        reached.push(link.to);
                    }
                }
                visited += 1;
            }
        }
        Self { couplers, links, distances }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.links.values().len()
    }

    pub(crate) fn qubits(&self) -> impl Iterator<Item = Physical> + use<> {
        Physical::all(self.len())
    }

    #[inline(always)]
    pub(crate) fn couplers(&self) -> &[[Physical; 2]] {
        &self.couplers
    }

    #[inline(always)]
    pub(crate) fn links(&self, qubit: Physical) -> &[Link] {
        &self.links[qubit]
    }

    #[inline]
    pub(crate) fn neighbours(&self, qubit: Physical) -> impl Iterator<Item = Physical> {
        self.links[qubit].iter().map(|link| link.to)
    }

    #[inline(always)]
    pub(crate) fn distance(&self, a: Physical, b: Physical) -> u16 {
        self.distances[a.index() * self.len() + b.index()]
    }

    /// The couplers at `from` that lie on a shortest path to `to`.
    #[inline]
    pub(crate) fn steps(&self, from: Physical, to: Physical) -> impl Iterator<Item = Link> {
        let distance = self.distance(to, from);
        self.links[from].iter().copied().filter(move |link| self.distance(to, link.to) < distance)
    }

    /// The first coupler of one shortest path between two different qubits.
    pub(crate) fn step(&self, from: Physical, to: Physical) -> Link {
        self.steps(from, to).next().expect("the graph is connected")
    }

    /// Three qubits that form a path, in its order.
    #[inline]
    pub(crate) fn path(&self, [a, b, c]: [Physical; 3]) -> [Physical; 3] {
        match (self.distance(a, b) == 1, self.distance(a, c) == 1) {
            (true, true) => [c, a, b],
            (true, false) => [a, b, c],
            (false, _) => [b, c, a],
        }
    }
}
