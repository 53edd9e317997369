//! A circuit in the form that shows what commutes.
//!
//! Every CX and Toffoli becomes a diagonal gate between one-qubit matrices. A matrix that is
//! diagonal itself, or X times a diagonal, is pushed onwards, and any other starts a new *era* of
//! its wire. Nodes in the same eras commute, so they can run in any order, merge or cancel.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Expression, Gate, Kind, Matrix2, Op, Qubit, Unbound, multiply};
use rustc_hash::FxHashMap;

use super::interactions::{in_cx, mirrored, price};
use super::residue::{ARITHMETIC_NOISE, Residue, ZEROS, image_of, interacted, overlap, turned};
use super::runs::{self, Piece};
use crate::device::Entangler;
use crate::opt::synth::{IDENTITY, Matrix4, Weyl, two_qubit_matrix};

pub(super) const HADAMARD: Matrix2 = {
    let [plus, minus] = [Complex64::new(FRAC_1_SQRT_2, 0.0), Complex64::new(-FRAC_1_SQRT_2, 0.0)];
    [[plus, plus], [plus, minus]]
};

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
    /// What the nodes and locals lack of the input.
    pub(super) residue: Residue,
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
            residue: Residue::default(),
        };
        let mut exits: Vec<Qubit> = (0..width as Qubit).collect();
        let mut has_renamed = false;
        for piece in runs::gather(ops, width, fusion != Fusion::Shorten) {
            let rename = |qubit: Qubit| exits[qubit as usize];
            match piece {
                Piece::Single(op) => builder.op(op.renamed(rename)),
                Piece::Run(pair, mut gates) => {
                    gates.iter_mut().for_each(|gate| *gate = gate.mapped(rename));
                    if builder.run(pair.map(rename), &gates, fusion) {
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
            residue: builder.residue,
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
    residue: Residue,
}

fn sorted([a, b]: [Port; 2]) -> [Port; 2] {
    [a.min(b), a.max(b)]
}

pub(super) fn z_rotation(angle: Angle) -> Matrix2 {
    [IDENTITY[0], [IDENTITY[1][0], Complex64::cis(angle.radians())]]
}

pub(super) fn is_zero(entry: Complex64) -> bool {
    entry.norm_sqr() < ARITHMETIC_NOISE * ARITHMETIC_NOISE
}

/// The entries of a matrix that has none off its diagonal.
fn diagonal_of(matrix: &Matrix4) -> Option<[Complex64; 4]> {
    let is_diagonal = (0..16).all(|at| at % 5 == 0 || is_zero(matrix[(at / 4, at % 4)]));
    is_diagonal.then(|| [0, 1, 2, 3].map(|at| matrix[(at, at)]))
}

impl DagBuilder {
    fn local(&mut self, wire: Qubit, matrix: &Matrix2) {
        self.pending[wire as usize] = multiply(matrix, &self.pending[wire as usize]);
    }

    fn hadamard(&mut self, wire: Qubit) {
        self.local(wire, &HADAMARD);
    }

    /// Multiplies |1⟩ by `factor`.
    fn phase(&mut self, wire: Qubit, factor: Complex64) {
        let row = &mut self.pending[wire as usize][1];
        *row = [row[0] * factor, row[1] * factor];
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
        let factor = if let &[a, b] = wires {
            self.zz([a, b], -Angle::HALF_PI);
            Complex64::I
        } else {
            self.parities(wires);
            Complex64::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2)
        };
        wires.iter().for_each(|&wire| self.phase(wire, factor));
        self.residue.turn(-Angle::QUARTER_PI);
    }

    /// Returns whether the run leaves its qubits on each other's wires.
    fn run(&mut self, wires: [Qubit; 2], gates: &[Gate], fusion: Fusion) -> bool {
        let written: usize = gates.iter().map(|gate| in_cx(gate.kind)).sum();
        if written > 1 {
            let matrix = two_qubit_matrix(gates, wires);
            // To be shortened, a run must have more CX than it needs.
            let is_kept = |fewest: usize| fusion == Fusion::Shorten && fewest >= written;
            if let Some(entries @ [a, b, c, d]) = diagonal_of(&matrix) {
                let angle = Angle::from_radians((b * c * (a * d).conj()).arg() / 2.0);
                let fewest =
                    angle.eighths().map_or(2, |eighths| [0, 2, 1, 2][eighths as usize % 4]);
                if !is_kept(fewest) {
                    self.has_merged |= fewest < 2;
                    self.diagonal(wires, entries, angle);
                    return false;
                }
            } else if fusion != Fusion::Shorten || !is_kept(Weyl::cx_bound(&matrix)) {
                return self.decomposed(wires, matrix, fusion);
            }
        }
        gates.iter().for_each(|&gate| self.gate(gate));
        false
    }

    /// A diagonal gate, which is a Z⊗Z rotation by `angle` and phases.
    fn diagonal(&mut self, wires: [Qubit; 2], entries: [Complex64; 4], angle: Angle) {
        let half = Complex64::cis(angle.radians() / 2.0);
        let whole = entries[0] * half;
        self.zz(wires, angle);
        for (wire, entry) in wires.into_iter().zip([entries[1], entries[2]]) {
            self.phase(wire, entry * (whole * half).conj());
        }
        self.residue.multiply(whole);
    }

    /// Any two-qubit gate, by its KAK decomposition. Returns whether a swap was taken out of it.
    fn decomposed(&mut self, wires: [Qubit; 2], mut matrix: Matrix4, fusion: Fusion) -> bool {
        let mut weyl = Weyl::of(&matrix);
        let swapped = fusion == Fusion::Renaming
            && price(mirrored(weyl.coordinates), Entangler::Cz) < weyl.cx_count() as i32;
        if swapped {
            matrix.swap_rows(1, 2);
            weyl = Weyl::of(&matrix);
        }
        let ([xx, yy, _], image) = (weyl.coordinates, image_of(&matrix));
        self.has_merged |= weyl.cx_count() < 2;
        if fusion == Fusion::Shorten && yy != 0.0 {
            let gates = weyl.gates(wires);
            self.residue.replace_pair(&image, &gates, wires);
            gates.into_iter().for_each(|gate| self.gate(gate));
            return false;
        }
        let made = turned(&weyl.after, interacted(weyl.coordinates, turned(&weyl.before, ZEROS)));
        self.residue.multiply(overlap(&image, &made));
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
        let [stays, flips] = self.pending[wire as usize][0].map(|entry| !is_zero(entry));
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
        // Half a turn about Z⊗Z is −i times a Z on each wire, and a Z changes sign as it passes a flip.
        let halves = (angle - rest).half_turns().round();
        if halves % 2.0 != 0.0 {
            wires.iter().for_each(|&wire| self.phase(wire, -Complex64::ONE));
        }
        self.residue.turn(Angle::HALF_PI * if a_flipped == b_flipped { -halves } else { halves });
        self.residue.charge((angle - rest - Angle::PI * halves).radians().abs() / 2.0);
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
