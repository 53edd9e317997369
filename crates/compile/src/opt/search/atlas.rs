//! Every Clifford frame of three qubits, up to one-qubit gates, and the two-qubit gates between them.

use std::sync::OnceLock;

/// A Pauli string on three qubits without its sign: wire `k` has bits `2k` and `2k + 1`.
pub(super) type Short = u8;

/// One of the 6,720 frames. Node 0 is the identity.
pub(super) type Node = u16;

/// The most gates on a path that the atlas can judge.
pub(super) const MAX_STEPS: usize = 9;

/// The pairs of wires. Edges `9k` to `9k + 8` of a node are the gates on pair `k`.
pub(super) const PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// The planes of two anticommuting strings on three qubits.
const PLANES: usize = 336;

/// Gates that leave each frame: three pairs of wires, and three axes on either wire.
const DEGREE: usize = 27;

/// The three Pauli strings that are one-qubit operators on each wire, in ascending order.
type Planes = [[Short; 3]; 3];

pub(super) fn anticommute(a: Short, b: Short) -> bool {
    (a & ((b & 0b010101) << 1 | b >> 1 & 0b010101)).count_ones() % 2 == 1
}

/// A two-qubit gate, as the wire and axis at either end. It commutes with those two axes.
pub(super) type Link = [(usize, Short); 2];

pub(super) struct Atlas {
    planes: Vec<Planes>,
    /// By any two strings that span a plane, its number.
    plane_numbers: [[u16; 64]; 64],
    /// By the numbers of the first two wires' planes, which fix the third.
    nodes: Vec<Node>,
    pub(super) neighbours: Vec<[Node; DEGREE]>,
    /// By node, the set of strings that lie on one wire there, the identity included.
    pub(super) local: Vec<u64>,
    reach: [OnceLock<Vec<Vec<u64>>>; 8],
}

impl Atlas {
    pub(super) fn get() -> &'static Self {
        static ATLAS: OnceLock<Atlas> = OnceLock::new();
        ATLAS.get_or_init(Self::build)
    }

    pub(super) fn node(&self, bases: [[Short; 2]; 3]) -> Node {
        self.nodes[key(&self.plane_numbers, bases)]
    }

    pub(super) fn link(&self, node: Node, edge: usize) -> Link {
        link(&self.planes[node as usize], edge)
    }

    /// The wire on which `axis` lies, given that it is local.
    pub(super) fn wire_of(&self, node: Node, axis: Short) -> usize {
        self.planes[node as usize].iter().take_while(|plane| !plane.contains(&axis)).count()
    }

    fn build() -> Self {
        let mut planes = vec![[plane(1, 2), plane(4, 8), plane(16, 32)]];
        let (plane_numbers, mut nodes) = (numbered_planes(), vec![Node::MAX; PLANES * PLANES]);
        nodes[key(&plane_numbers, planes[0].map(|[u, v, _]| [u, v]))] = 0;
        let mut neighbours: Vec<[Node; DEGREE]> = Vec::new();
        while let Some(&from) = planes.get(neighbours.len()) {
            let bases = from.map(|[u, v, _]| [u, v]);
            neighbours.push(std::array::from_fn(|edge| {
                let ([(a, p), (b, q)], mut to) = (link(&from, edge), bases);
                to[a] = [p, from[a][usize::from(from[a][0] == p)] ^ q];
                to[b] = [q, from[b][usize::from(from[b][0] == q)] ^ p];
                let node = &mut nodes[key(&plane_numbers, to)];
                if *node == Node::MAX {
                    *node = planes.len() as Node;
                    planes.push(to.map(|[u, v]| plane(u, v)));
                }
                *node
            }));
        }
        let strings = |planes: &Planes| planes.as_flattened().iter().fold(1, |set, p| set | 1 << p);
        let local: Vec<u64> = planes.iter().map(strings).collect();
        Self { planes, plane_numbers, nodes, neighbours, local, reach: Default::default() }
    }

    /// By number of steps and node, the strings that are local somewhere on a path to node 0 of
    /// at most that many steps, with gates on the set `pairs` only. It is empty where there is no
    /// such path.
    pub(super) fn reach(&self, pairs: usize) -> &[Vec<u64>] {
        self.reach[pairs].get_or_init(|| {
            let mut reach = vec![vec![0; self.local.len()]];
            reach[0][0] = self.local[0];
            for steps in 0..MAX_STEPS {
                let further = |node: usize| {
                    let by_pair = self.neighbours[node].chunks(9).enumerate();
                    let open =
                        by_pair.filter(|(pair, _)| pairs >> pair & 1 == 1).flat_map(|(_, to)| to);
                    let set =
                        open.fold(reach[steps][node], |set, &to| set | reach[steps][to as usize]);
                    if set == 0 { 0 } else { set | self.local[node] }
                };
                reach.push((0..self.local.len()).map(further).collect());
            }
            reach
        })
    }
}

fn plane(u: Short, v: Short) -> [Short; 3] {
    let (low, high) = (u.min(v).min(u ^ v), u.max(v).max(u ^ v));
    [low, low ^ high, high]
}

fn numbered_planes() -> [[u16; 64]; 64] {
    let pairs = (0..64).flat_map(|u| (0..64).map(move |v| (u, v)));
    let planes = pairs.filter(|&(u, v)| anticommute(u, v) && plane(u, v)[..2] == [u, v]);
    let mut numbers = [[0; 64]; 64];
    for (number, (u, v)) in (0..).zip(planes) {
        let strings = plane(u, v).map(usize::from);
        strings.iter().for_each(|&a| strings.iter().for_each(|&b| numbers[a][b] = number));
    }
    numbers
}

fn key(plane_numbers: &[[u16; 64]; 64], bases: [[Short; 2]; 3]) -> usize {
    let number = |[u, v]: [Short; 2]| usize::from(plane_numbers[usize::from(u)][usize::from(v)]);
    number(bases[0]) * PLANES + number(bases[1])
}

fn link(planes: &Planes, edge: usize) -> Link {
    let (a, b) = PAIRS[edge / 9];
    [(a, planes[a][edge / 3 % 3]), (b, planes[b][edge % 3])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_atlas_has_the_order_of_the_symplectic_group_over_that_of_its_local_part() {
        let atlas = Atlas::get();
        assert_eq!(atlas.neighbours.len(), 1_451_520 / 216);
        assert!(atlas.reach(0b111)[6].iter().all(|&set| set != 0));
        assert!(atlas.reach(0b111)[5].contains(&0));
    }
}
