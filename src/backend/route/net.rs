//! A circuit in the form that shows what commutes.
//!
//! Every CX and Toffoli becomes a diagonal gate between one-qubit matrices. A matrix that is
//! diagonal itself, or X times a diagonal, is pushed onwards, and any other starts a new *era* of
//! its wire. Nodes in the same eras commute, so they can run in any order, merge or cancel.

use std::f64::consts::FRAC_PI_4;

use rustc_hash::FxHashMap;

use super::runs::{self, Piece, mirrored, price};
use crate::backend::device::Entangler;
use crate::backend::opt::synth::{IDENTITY, Weyl, two_qubit_matrix};
use crate::circuit::ir::{Angle, Gate, Kind, Matrix2, Op, Qubit, multiply};

/// Matrix entries below this are rounding noise.
const NOISE: f64 = 1e-12;

pub(super) enum Action {
    /// exp(−iθ Z⊗Z/2), with θ in (−π/2, π/2] and not 0.
    Zz(Angle),
    /// A two-qubit gate that is diagonal in no basis, by its Weyl coordinates.
    Interaction([f64; 3]),
    /// A Z rotation on each parity of three wires, indexed by the mask of the wires in it.
    Parities([Angle; 8]),
    /// A measurement, reset, barrier or `if`, on the net's wires.
    Other(Op),
}

impl Action {
    /// The Weyl coordinates of a two-qubit gate.
    pub(super) fn coordinates(&self) -> Option<[f64; 3]> {
        match *self {
            Self::Zz(Angle::HALF_PI) => Some([FRAC_PI_4, 0.0, 0.0]),
            Self::Zz(angle) => Some([angle.radians().abs() / 2.0, 0.0, 0.0]),
            Self::Interaction(coordinates) => Some(coordinates),
            _ => None,
        }
    }
}

/// A wire, and how many of its one-qubit matrices come first.
pub(super) type Port = (Qubit, u32);

pub(super) struct Node {
    pub(super) action: Action,
    pub(super) ports: Vec<Port>,
}

pub(super) struct Net {
    pub(super) nodes: Vec<Node>,
    /// For each wire, the matrices that part its eras, and the one after the last.
    pub(super) locals: Vec<Vec<Matrix2>>,
    /// The wire on which each of the input's qubits ends.
    pub(super) exits: Vec<Qubit>,
    /// Whether any swap was made by renaming wires.
    pub(super) has_renamed: bool,
}

/// What becomes of a run of gates on one pair.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fusion {
    /// It stays a series of CZ, as short as can be, each of which may yet cancel.
    Shorten,
    /// It becomes one node.
    Whole,
    /// It becomes one node, and a swap hidden in it is made by renaming wires.
    Renaming,
}

impl Net {
    pub(super) fn of(ops: &[Op], width: usize, fusion: Fusion) -> Self {
        let mut builder = NetBuilder {
            nodes: Vec::new(),
            locals: vec![Vec::new(); width],
            pending: vec![IDENTITY; width],
            sealed: vec![false; width],
            by_ports: FxHashMap::default(),
        };
        let mut exits: Vec<Qubit> = (0..width as Qubit).collect();
        let mut has_renamed = false;
        for piece in runs::gather(ops, width) {
            let rename = |qubit: Qubit| exits[qubit as usize];
            match piece {
                Piece::Single(Op::Gate(gate)) => builder.gate(gate.mapped(rename)),
                Piece::Single(op) => builder.other(op.renamed(rename)),
                Piece::Run(pair, mut gates) => {
                    gates.iter_mut().for_each(|gate| *gate = gate.mapped(rename));
                    if builder.run(pair.map(rename), gates, fusion) {
                        exits.swap(pair[0] as usize, pair[1] as usize);
                        has_renamed = true;
                    }
                }
            }
        }
        (0..width as Qubit).for_each(|wire| _ = builder.new_era(wire));
        Self {
            nodes: builder.nodes.into_iter().flatten().collect(),
            locals: builder.locals,
            exits,
            has_renamed,
        }
    }

    /// The two-qubit gates of its two-qubit nodes.
    pub(super) fn pair_gates(&self, entangler: Entangler) -> i32 {
        let pairs = self.nodes.iter().filter_map(|node| node.action.coordinates());
        pairs.map(|coordinates| price(coordinates, entangler)).sum()
    }

    /// The product of the matrices of a wire before `era` that `played` does not yet count.
    pub(super) fn catch_up(&self, (wire, era): Port, played: &mut [u32]) -> Matrix2 {
        let from = std::mem::replace(&mut played[wire as usize], era);
        let due = &self.locals[wire as usize][from as usize..era as usize];
        due.iter().fold(IDENTITY, |product, local| multiply(local, &product))
    }

    /// A port on each wire that lies after everything.
    pub(super) fn ends(&self) -> impl Iterator<Item = Port> {
        (0..).zip(self.locals.iter().map(|locals| locals.len() as u32))
    }
}

struct NetBuilder {
    nodes: Vec<Option<Node>>,
    locals: Vec<Vec<Matrix2>>,
    /// For each wire, the matrix that follows all its nodes so far.
    pending: Vec<Matrix2>,
    /// Whether a wire's last node commutes with nothing.
    sealed: Vec<bool>,
    /// The diagonal node that a rotation of these two ports can join.
    by_ports: FxHashMap<[Port; 2], usize>,
}

fn sorted([a, b]: [Port; 2]) -> [Port; 2] {
    [a.min(b), a.max(b)]
}

pub(super) fn z_rotation(angle: Angle) -> Matrix2 {
    [IDENTITY[0], [IDENTITY[1][0], num_complex::Complex64::cis(angle.radians())]]
}

impl NetBuilder {
    fn local(&mut self, wire: Qubit, matrix: &Matrix2) {
        self.pending[wire as usize] = multiply(matrix, &self.pending[wire as usize]);
    }

    fn hadamard(&mut self, wire: Qubit) {
        self.gate(Gate::fixed(Kind::H, &[wire]));
    }

    fn gate(&mut self, gate: Gate) {
        match (gate.kind, gate.qubits()) {
            (Kind::Cx | Kind::Ccx, _) => {
                self.hadamard(gate.target());
                self.controlled_z(gate.qubits());
                self.hadamard(gate.target());
            }
            (Kind::Cz, wires) => self.controlled_z(wires),
            (Kind::Rzz, &[a, b]) => self.zz([a, b], gate.angles()[0]),
            _ => match gate.matrix2() {
                Some(matrix) => self.local(gate.target(), &matrix),
                None => gate.definition().into_iter().flatten().for_each(|gate| self.gate(gate)),
            },
        }
    }

    fn controlled_z(&mut self, wires: &[Qubit]) {
        let angle = if let &[a, b] = wires {
            self.zz([a, b], -Angle::HALF_PI);
            Angle::HALF_PI
        } else {
            self.parities(wires);
            Angle::QUARTER_PI
        };
        wires.iter().for_each(|&wire| self.local(wire, &z_rotation(angle)));
    }

    /// Returns whether the run leaves its qubits on each other's wires.
    fn run(&mut self, wires: [Qubit; 2], mut gates: Vec<Gate>, fusion: Fusion) -> bool {
        let in_cx = |gate: &Gate| match gate.kind {
            Kind::Cx | Kind::Cz | Kind::Ecr => 1,
            Kind::Swap => 3,
            kind => 2 * (kind.arity() - 1),
        };
        let written: usize = gates.iter().map(in_cx).sum();
        let matrix = (written > 1).then(|| two_qubit_matrix(&gates, wires));
        let worthwhile = |matrix: &_| fusion != Fusion::Shorten || Weyl::cx_bound(matrix) < written;
        let Some(mut weyl) = matrix.filter(worthwhile).as_ref().map(Weyl::of) else {
            gates.into_iter().for_each(|gate| self.gate(gate));
            return false;
        };
        let swapped = fusion == Fusion::Renaming
            && price(mirrored(weyl.coordinates), Entangler::Cz) < weyl.cx_count() as i32;
        if swapped {
            gates.push(Gate::fixed(Kind::Swap, &wires));
            weyl = Weyl::of(&two_qubit_matrix(&gates, wires));
        }
        let [xx, yy, _] = weyl.coordinates;
        if fusion == Fusion::Shorten && yy != 0.0 {
            weyl.gates(wires).into_iter().for_each(|gate| self.gate(gate));
            return false;
        }
        (0..2).for_each(|side| self.local(wires[side], &weyl.before[side]));
        if yy != 0.0 {
            self.sealed_node(Action::Interaction(weyl.coordinates), &wires);
        } else if xx != 0.0 {
            wires.iter().for_each(|&wire| self.hadamard(wire));
            self.zz(wires, Angle::from_radians(-2.0 * xx));
            wires.iter().for_each(|&wire| self.hadamard(wire));
        }
        (0..2).for_each(|side| self.local(wires[side], &weyl.after[side]));
        swapped
    }

    fn other(&mut self, op: Op) {
        let wires = op.touched_qubits();
        self.sealed_node(Action::Other(op), &wires);
    }

    fn sealed_node(&mut self, action: Action, wires: &[Qubit]) {
        let ports = wires.iter().map(|&wire| self.new_era(wire)).collect();
        wires.iter().for_each(|&wire| self.sealed[wire as usize] = true);
        self.nodes.push(Some(Node { action, ports }));
    }

    fn new_era(&mut self, wire: Qubit) -> Port {
        let locals = &mut self.locals[wire as usize];
        locals.push(std::mem::replace(&mut self.pending[wire as usize], IDENTITY));
        self.sealed[wire as usize] = false;
        (wire, locals.len() as u32)
    }

    /// The port for a diagonal node, and whether the wire's bit is flipped on the way to it.
    fn diagonal_port(&mut self, wire: Qubit) -> (Port, bool) {
        let [stays, flips] = self.pending[wire as usize][0].map(|e| e.norm_sqr() > NOISE * NOISE);
        if self.sealed[wire as usize] || stays && flips {
            (self.new_era(wire), false)
        } else {
            ((wire, self.locals[wire as usize].len() as u32), flips)
        }
    }

    fn zz(&mut self, wires: [Qubit; 2], angle: Angle) {
        let [(a, a_flipped), (b, b_flipped)] = wires.map(|wire| self.diagonal_port(wire));
        let mut angle = if a_flipped == b_flipped { angle } else { -angle };
        let slot = *self.by_ports.entry(sorted([a, b])).or_insert(self.nodes.len());
        if slot == self.nodes.len() {
            self.nodes.push(None);
        }
        match &mut self.nodes[slot] {
            Some(Node { action: Action::Parities(angles), ports }) => {
                let mask: usize =
                    (0..3).filter(|&k| [a, b].contains(&ports[k])).map(|k| 1 << k).sum();
                angles[mask] = angles[mask] + angle;
                return;
            }
            Some(Node { action: Action::Zz(earlier), .. }) => angle = angle + *earlier,
            _ => {}
        }
        let exact = angle.eighths().map_or(angle, |eighths| Angle::QUARTER_PI * eighths.into());
        let rest = (exact * 2.0).wrapped() * 0.5;
        // Half a turn about Z⊗Z is a Z on each wire.
        if !(exact - rest).is_zero() {
            wires.iter().for_each(|&wire| self.local(wire, &z_rotation(Angle::PI)));
        }
        self.nodes[slot] =
            (rest != Angle::ZERO).then(|| Node { action: Action::Zz(rest), ports: vec![a, b] });
    }

    /// The part of a doubly controlled Z that acts on two or three wires.
    fn parities(&mut self, wires: &[Qubit]) {
        let (ports, flipped): (Vec<Port>, Vec<bool>) =
            wires.iter().map(|&wire| self.diagonal_port(wire)).unzip();
        let flips: usize = (0..3).map(|k| usize::from(flipped[k]) << k).sum();
        let mut angles = [Angle::ZERO; 8];
        for mask in [0b011, 0b101, 0b110, 0b111] {
            let negative = (mask != 0b111) != ((mask & flips).count_ones() % 2 == 1);
            angles[mask] = if negative { -Angle::QUARTER_PI } else { Angle::QUARTER_PI };
        }
        for [j, k] in [[0, 1], [0, 2], [1, 2]] {
            if let Some(slot) = self.by_ports.insert(sorted([ports[j], ports[k]]), self.nodes.len())
                && let Some(Node { action: Action::Zz(angle), .. }) = self.nodes[slot]
            {
                angles[1 << j | 1 << k] = angles[1 << j | 1 << k] + angle;
                self.nodes[slot] = None;
            }
        }
        self.nodes.push(Some(Node { action: Action::Parities(angles), ports }));
    }
}
