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

#[inline(always)]
pub(super) fn anticommute(a: Short, b: Short) -> bool {
    /// The set of six-bit numbers with an odd number of ones.
    const ODD: u64 = 0x6996_9669_9669_6996;
    ODD >> (a & ((b & 0b010101) << 1 | b >> 1 & 0b010101)) & 1 == 1
}

/// A two-qubit gate, as the wire and axis at either end. It commutes with those two axes.
pub(super) type Link = [(u8, Short); 2];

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

    #[inline(always)]
    pub(super) fn node(&self, bases: [[Short; 2]; 2]) -> Node {
        let number =
            |[u, v]: [Short; 2]| usize::from(self.plane_numbers[usize::from(u)][usize::from(v)]);
        self.nodes[number(bases[0]) * PLANES + number(bases[1])]
    }

    #[inline(always)]
    pub(super) fn link(&self, node: Node, edge: usize) -> Link {
        let (planes, (a, b)) = (&self.planes[node as usize], PAIRS[edge / 9]);
        [(a as u8, planes[a][edge / 3 % 3]), (b as u8, planes[b][edge % 3])]
    }

    /// The wire on which `axis` lies, given that it is local.
    #[inline(always)]
    pub(super) fn wire_of(&self, node: Node, axis: Short) -> u8 {
        let [_, second, third] = self.planes[node as usize];
        let holds = |[u, v, w]: [Short; 3]| u8::from((u == axis) | (v == axis) | (w == axis));
        holds(second) + 2 * holds(third)
    }

    fn build() -> Self {
        let mut planes = vec![[plane(1, 2), plane(4, 8), plane(16, 32)]];
        let (plane_numbers, mut nodes) = (numbered_planes(), vec![0; PLANES * PLANES]);
        let number =
            |u: Short, v: Short| usize::from(plane_numbers[usize::from(u)][usize::from(v)]);
        let mut neighbours: Vec<[Node; DEGREE]> = Vec::new();
        while let Some(&from) = planes.get(neighbours.len()) {
            let (own, mut row) = (from.map(|[u, v, _]| number(u, v)), [0; DEGREE]);
            for (pair, (a, b)) in PAIRS.into_iter().enumerate() {
                for (i, j) in (0..3).flat_map(|i| (0..3).map(move |j| (i, j))) {
                    let (p, q, mut to) = (from[a][i], from[b][j], own);
                    let (u, v) =
                        (from[a][usize::from(i == 0)] ^ q, from[b][usize::from(j == 0)] ^ p);
                    (to[a], to[b]) = (number(p, u), number(q, v));
                    let node = &mut nodes[to[0] * PLANES + to[1]];
                    if *node == 0 && to[..2] != [number(1, 2), number(4, 8)] {
                        let mut new = from;
                        (new[a], new[b], *node) = (plane(p, u), plane(q, v), planes.len() as Node);
                        planes.push(new);
                    }
                    row[9 * pair + 3 * i + j] = *node;
                }
            }
            neighbours.push(row);
        }
        let strings = |planes: &Planes| planes.as_flattened().iter().fold(1, |set, p| set | 1 << p);
        let local: Vec<u64> = planes.iter().map(strings).collect();
        Self { planes, plane_numbers, nodes, neighbours, local, reach: Default::default() }
    }

    /// By number of steps and node, the strings that are local somewhere on a path to node 0 of
    /// at most that many steps, with gates on the set `pairs` only. It is empty where there is no
    /// such path.
    #[inline]
    pub(super) fn reach(&self, pairs: usize) -> &[Vec<u64>] {
        self.reach[pairs].get_or_init(|| {
            let mut reach = vec![vec![0; self.local.len()]];
            reach[0][0] = self.local[0];
            for steps in 0..MAX_STEPS {
                // Only the nodes whose sets have just grown have news for their neighbours.
                let (last, mut further) = (&reach[steps], reach[steps].clone());
                let has_grown = |&node: &usize| {
                    last[node] != if steps == 0 { 0 } else { reach[steps - 1][node] }
                };
                for node in (0..last.len()).filter(has_grown) {
                    for pair in (0..3).filter(|pair| pairs >> pair & 1 == 1) {
                        for &to in &self.neighbours[node][9 * pair..][..9] {
                            further[usize::from(to)] |= last[node];
                        }
                    }
                }
                further
                    .iter_mut()
                    .zip(&self.local)
                    .for_each(|(set, local)| *set |= local * u64::from(*set != 0));
                reach.push(further);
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
