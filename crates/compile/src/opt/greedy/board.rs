//! The Pauli strings that are left to synthesize, as the gates so far have turned them.

use std::sync::LazyLock;

use qgibbs_circuit::ir::Qubit;

use crate::opt::frame::{Frame, Label, Pauli};
use crate::opt::rotations::Step;

/// What a row has on one wire: a Pauli operator (X is 1, Z is 2, Y is 3) in the low two bits and,
/// if the row is a pair of strings, the second one's in the next two.
pub(super) type Site = u8;

/// One of the nine gates on a pair of wires, by the operator that it commutes with on each.
pub(super) type Link = usize;
pub(super) const LINKS: usize = 9;

/// A number for each link, padded to whole vector registers.
pub(super) type ByLink = [f32; LINKS.next_multiple_of(4)];

fn axes(link: Link) -> [Site; 2] {
    [link as u8 / 3 + 1, link as u8 % 3 + 1]
}

/// What `link` makes of the sites on its two wires.
#[inline]
pub(super) fn conjugated(link: Link, [a, b]: [Site; 2]) -> [Site; 2] {
    let [p, q] = axes(link);
    [a ^ anticommuting(b, q).wrapping_mul(p), b ^ anticommuting(a, p).wrapping_mul(q)]
}

/// Sets the low bit of each operator of `site` that anticommutes with `axis`.
#[inline]
fn anticommuting(site: Site, axis: Site) -> Site {
    let crossed = site & (axis >> 1 | (axis & 1) << 1).wrapping_mul(5);
    (crossed ^ crossed >> 1) & 5
}

/// 2 where a pair's operators anticommute, 0 where both are the identity, and else 1.
pub(super) fn rank(site: Site) -> usize {
    let (first, second) = (site & 3, site >> 2);
    usize::from(site != 0) + usize::from(first != 0 && second != 0 && first != second)
}

/// By two bits of context and the sites on two wires, what each link adds to a row's cost.
pub(super) struct Changes(Vec<ByLink>);

pub(super) type LazyChanges = LazyLock<Changes>;

impl Changes {
    pub(super) fn of(cost: impl Fn([bool; 2], [Site; 2]) -> f32) -> Self {
        let entry = |code: usize| {
            let context = [code >> 8 & 1 == 1, code >> 9 == 1];
            let sites = [code as u8 >> 4, code as u8 & 15];
            std::array::from_fn(|link| match link < LINKS {
                true => cost(context, conjugated(link, sites)) - cost(context, sites),
                false => 0.0,
            })
        };
        Self((0..1024).map(entry).collect())
    }

    #[inline]
    pub(super) fn at(&self, context: u8, a: Site, b: Site) -> &ByLink {
        &self.0[usize::from(context) << 8 | usize::from(a) << 4 | usize::from(b)]
    }
}

#[derive(Clone)]
pub(super) struct Board {
    /// By wire and then by row.
    pub(super) sites: Vec<Vec<Site>>,
    /// The rows before this one are done, and no longer kept up to date.
    pub(super) first_live: usize,
    /// The labels of each wire's X and Z.
    planes: Vec<[Label; 2]>,
    /// The layers of gates so far on each wire.
    pub(super) clock: Vec<u32>,
    pub(super) steps: Vec<Step>,
    pub(super) gates: usize,
}

impl Board {
    /// Each row is one string or a pair.
    pub(super) fn new(qubits: usize, rows: &[[Option<&Pauli>; 2]]) -> Self {
        let mut sites = vec![vec![0; rows.len()]; qubits];
        for (row, strings) in rows.iter().enumerate() {
            for (place, string) in strings.iter().flatten().enumerate() {
                string
                    .factors()
                    .for_each(|(wire, half)| sites[wire][row] |= 1 << (2 * place + half));
            }
        }
        let (planes, clock) = (Frame::new(qubits).planes(), vec![0; qubits]);
        Self { sites, first_live: 0, planes, clock, steps: Vec::new(), gates: 0 }
    }

    pub(super) fn rows(&self) -> usize {
        self.sites[0].len()
    }

    /// The wires on which `row` is not the identity.
    pub(super) fn support(&self, row: usize) -> impl Iterator<Item = usize> {
        (0..self.sites.len()).filter(move |&wire| self.sites[wire][row] != 0)
    }

    pub(super) fn label(&self, wire: usize, operator: Site) -> Label {
        let [x, z] = self.planes[wire];
        [0, x, z, x ^ z][usize::from(operator)]
    }

    pub(super) fn apply(&mut self, wires: [usize; 2], link: Link) {
        let labels = [0, 1].map(|side| self.label(wires[side], axes(link)[side]));
        self.steps.push(Step::Link([0, 1].map(|side| (wires[side] as Qubit, labels[side]))));
        let layer = self.clock[wires[0]].max(self.clock[wires[1]]) + 1;
        for (side, wire) in wires.into_iter().enumerate() {
            self.clock[wire] = layer;
            for (operator, label) in [1, 2].into_iter().zip(&mut self.planes[wire]) {
                *label ^= if operator == axes(link)[side] { 0 } else { labels[1 - side] };
            }
        }
        let [first, second] = self.sites.get_disjoint_mut(wires).expect("a gate's wires differ");
        for (a, b) in first[self.first_live..].iter_mut().zip(&mut second[self.first_live..]) {
            [*a, *b] = conjugated(link, [*a, *b]);
        }
        self.gates += 1;
    }
}
