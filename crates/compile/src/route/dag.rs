//! A circuit in the form that shows what commutes.
//!
//! Every CX and Toffoli becomes a diagonal gate between one-qubit matrices. A matrix that is
//! diagonal itself, or X times a diagonal, is pushed onwards, and any other starts a new *era* of
//! its wire. Nodes in the same eras commute, so they can run in any order, merge or cancel.

use std::f64::consts::FRAC_PI_4;

use qgibbs_circuit::ir::{Angle, Expression, Gate, Kind, Matrix2, Op, Qubit, Unbound, multiply};
use rustc_hash::FxHashMap;

use super::prices::{in_cx, mirrored, price};
use super::runs::{self, Piece};
use crate::device::Entangler;
use crate::opt::synth::{IDENTITY, Weyl, two_qubit_matrix};

/// Matrix entries below this are rounding noise.
const NOISE: f64 = 1e-12;

pub(super) enum Action {
    /// exp(−iθ Z⊗Z/2), with θ in (−π/2, π/2] and not 0.
    Zz(Angle),
    /// The same by an angle that is not yet a number.
    OpenZz(Expression),
    /// A two-qubit gate that is diagonal in no basis, by its Weyl coordinates.
    Interaction([f64; 3]),
    /// A Z rotation on each parity of three wires, indexed by the mask of the wires in it.
    Parities([Angle; 8]),
    /// A measurement, an assignment, an `if` or a barrier, on the DAG's wires.
    Other(Op),
}

impl Action {
    /// The Weyl coordinates of a two-qubit gate.
    pub(super) fn coordinates(&self) -> Option<[f64; 3]> {
        match *self {
            Self::Zz(Angle::HALF_PI) => Some([FRAC_PI_4, 0.0, 0.0]),
            Self::Zz(angle) => Some([angle.radians().abs() / 2.0, 0.0, 0.0]),
            // Any angle that is not special has the same price.
            Self::OpenZz(_) => Some([FRAC_PI_4 / 2.0, 0.0, 0.0]),
            Self::Interaction(coordinates) => Some(coordinates),
            _ => None,
        }
    }
}

/// What happens on one wire between its nodes.
pub(super) enum Local {
    Matrix(Matrix2),
    /// A Z rotation by an angle that is not yet a number.
    OpenZ(Expression),
    /// A reset, a delay or a barrier, on the DAG's wire.
    Fence(Box<Op>),
}

/// A wire, and how many of its locals come first.
pub(super) type Port = (Qubit, u32);

pub(super) struct Node {
    pub(super) action: Action,
    pub(super) ports: Vec<Port>,
}

pub(super) struct Dag {
    pub(super) nodes: Vec<Node>,
    /// For each wire, what parts its eras and what follows the last.
    locals: Vec<Vec<Local>>,
    /// The wire on which each of the input's qubits ends.
    pub(super) exits: Vec<Qubit>,
    /// Whether any swap was made by renaming wires.
    pub(super) has_renamed: bool,
    /// Whether any gates merged or vanished, which may have brought others together.
    pub(super) has_merged: bool,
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

impl Dag {
    pub(super) fn of(ops: &[Op], width: usize, fusion: Fusion) -> Self {
        let mut builder = DagBuilder {
            nodes: Vec::new(),
            locals: (0..width).map(|_| Vec::new()).collect(),
            open: vec![None; width],
            pending: vec![IDENTITY; width],
            sealed: vec![false; width],
            by_ports: FxHashMap::default(),
            has_merged: false,
        };
        let mut exits: Vec<Qubit> = (0..width as Qubit).collect();
        let mut has_renamed = false;
        for piece in runs::gather(ops, width, fusion != Fusion::Shorten) {
            let rename = |qubit: Qubit| exits[qubit as usize];
            match piece {
                Piece::Single(op) => builder.op(op.renamed(rename)),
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
            has_merged: builder.has_merged,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.locals.len()
    }

    /// The locals of a wire before `era` that `played` does not yet count.
    pub(super) fn catch_up(&self, (wire, era): Port, played: &mut [u32]) -> &[Local] {
        let from = std::mem::replace(&mut played[wire as usize], era);
        &self.locals[wire as usize][from as usize..era as usize]
    }

    pub(super) fn locals(&self, wire: Qubit) -> &[Local] {
        &self.locals[wire as usize]
    }

    /// A port on each wire that lies after everything.
    pub(super) fn ends(&self) -> impl Iterator<Item = Port> {
        (0..).zip(self.locals.iter().map(|locals| locals.len() as u32))
    }
}

struct DagBuilder {
    nodes: Vec<Option<Node>>,
    locals: Vec<Vec<Local>>,
    /// For each wire, the open Z rotation and then the matrix that follow all its nodes so far.
    open: Vec<Option<Expression>>,
    pending: Vec<Matrix2>,
    /// Whether a wire's last node commutes with nothing.
    sealed: Vec<bool>,
    /// The diagonal node that a rotation of these two ports can join.
    by_ports: FxHashMap<[Port; 2], usize>,
    has_merged: bool,
}

fn sorted([a, b]: [Port; 2]) -> [Port; 2] {
    [a.min(b), a.max(b)]
}

pub(super) fn z_rotation(angle: Angle) -> Matrix2 {
    [IDENTITY[0], [IDENTITY[1][0], num_complex::Complex64::cis(angle.radians())]]
}

impl DagBuilder {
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
        let written: usize = gates.iter().map(|gate| in_cx(gate.kind)).sum();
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
        self.has_merged |= weyl.cx_count() < 2;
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

    fn op(&mut self, op: Op) {
        match (&op, op.own_qubits()) {
            (Op::Gate(gate), _) => self.gate(*gate),
            (Op::Unbound(unbound), _) => self.unbound(unbound),
            (Op::Barrier(_), []) => {}
            (Op::Reset(_) | Op::Delay { .. } | Op::Barrier(_), &[wire]) => {
                self.new_era(wire);
                self.locals[wire as usize].push(Local::Fence(Box::new(op)));
            }
            _ => {
                let wires = op.touched_qubits();
                self.sealed_node(Action::Other(op), &wires);
            }
        }
    }

    fn unbound(&mut self, unbound: &Unbound) {
        let signed = |flipped: bool| unbound.angle.clone() * if flipped { -1.0 } else { 1.0 };
        match (unbound.kind(), unbound.qubits()) {
            (Kind::Rz, &[wire]) => {
                let angle = signed(self.diagonal_port(wire).1);
                let open = &mut self.open[wire as usize];
                *open = Some(open.take().into_iter().fold(angle, |sum, earlier| earlier + sum));
            }
            (Kind::Rzz, &[a, b]) => {
                let [(a, a_flipped), (b, b_flipped)] = [a, b].map(|wire| self.diagonal_port(wire));
                let action = Action::OpenZz(signed(a_flipped != b_flipped));
                self.nodes.push(Some(Node { action, ports: vec![a, b] }));
            }
            _ => unbound.in_z_basis().into_iter().for_each(|op| self.op(op)),
        }
    }

    fn sealed_node(&mut self, action: Action, wires: &[Qubit]) {
        let ports = wires.iter().map(|&wire| self.new_era(wire)).collect();
        wires.iter().for_each(|&wire| self.sealed[wire as usize] = true);
        self.nodes.push(Some(Node { action, ports }));
    }

    fn new_era(&mut self, wire: Qubit) -> Port {
        let locals = &mut self.locals[wire as usize];
        locals.extend(self.open[wire as usize].take().map(Local::OpenZ));
        locals.push(Local::Matrix(std::mem::replace(&mut self.pending[wire as usize], IDENTITY)));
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
            Some(Node { action: Action::Zz(earlier), .. }) => {
                angle = angle + *earlier;
                self.has_merged = true;
            }
            _ => {}
        }
        let exact = angle.tidied();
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
