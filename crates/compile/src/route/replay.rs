//! Turns a graph back into gates: as it stands, or by a plan on a device's qubits.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Kind, Matrix2, Op, Qubit};

use super::dag::{Action, Dag, Local, Node, Port};
use super::machine::Machine;
use super::residue::{Residue, ZEROS, interacted};
use super::search::{Layout, Move, Numbered, Physical, Plan, Virtual, triple};
use crate::device::Entangler;
use crate::opt::synth::{IDENTITY, Weyl, one_qubit_gate};

/// Gates, and what they lack of the circuit that a graph was made from.
#[derive(Clone)]
pub(super) struct Written {
    pub(super) ops: Vec<Op>,
    pub(super) residue: Residue,
}

/// A circuit on a device's qubits, with the layouts before and after it.
pub(super) struct Mapped {
    pub(super) written: Written,
    pub(super) start: Layout,
    pub(super) end: Layout,
}

pub(super) fn replay(dag: &Dag, plan: &Plan, machine: &Machine, entangler: Entangler) -> Mapped {
    let start = plan.initial_layout();
    let writer = Writer::new(dag, machine.names(start.places()), entangler);
    let mut mover = Mover { writer, machine, layout: start.clone() };
    for &step in &plan.moves {
        match step {
            Move::Relabel(_) => {}
            Move::Swap(pair) => mover.swap(pair),
            Move::Run(job) => mover.run(&dag.nodes[job as usize]),
            Move::Bridge(job, via) => mover.bridge(&dag.nodes[job as usize], via),
            Move::Triple(job, network) => {
                mover.triple(&dag.nodes[job as usize], &triple::networks()[network as usize]);
            }
        }
    }
    Mapped { written: mover.writer.finish(), start, end: mover.layout }
}

/// The gates of `dag` on its own wires, in `order` or else its own.
pub(super) fn spell_out(dag: &Dag, order: Option<&[u32]>, entangler: Entangler) -> Written {
    let mut writer = Writer::new(dag, (0..dag.width() as Qubit).collect(), entangler);
    match order {
        Some(order) => order.iter().for_each(|&index| writer.run(&dag.nodes[index as usize])),
        None => dag.nodes.iter().for_each(|node| writer.run(node)),
    }
    writer.finish()
}

/// The gates of a bare interaction, in as few CX as it takes, up to a phase.
pub(super) fn interaction_gates(coordinates: [f64; 3], qubits: [Qubit; 2]) -> Vec<Gate> {
    Weyl { before: [IDENTITY; 2], coordinates, after: [IDENTITY; 2] }.gates(qubits)
}

/// Runs `network` on `path`, rotating each parity of `qubits` by its angle when it first shows.
pub(super) fn parity_gates(
    mut angles: [Angle; 8],
    qubits: [Qubit; 3],
    path: [Qubit; 3],
    network: &[[usize; 2]],
    mut emit: impl FnMut(Gate),
) {
    let mut held =
        path.map(|qubit| (0..3).map(|k| usize::from(qubits[k] == qubit) << k).sum::<usize>());
    for &[control, target] in network {
        emit(Gate::cx(path[control], path[target]));
        held[target] ^= held[control];
        let angle = std::mem::take(&mut angles[held[target]]);
        if angle != Angle::ZERO {
            emit(Gate::rotation(Kind::Rz, angle, path[target]));
        }
    }
}

struct Writer<'a> {
    dag: &'a Dag,
    entangler: Entangler,
    /// For each of the graph's wires: where it is now, how many of its locals are written, and
    /// the factor on |1⟩ that its CZ gates have left for the next of them.
    places: Vec<Qubit>,
    played: Vec<u32>,
    owed: Vec<Complex64>,
    ops: Vec<Op>,
    residue: Residue,
}

impl<'a> Writer<'a> {
    fn new(dag: &'a Dag, places: Vec<Qubit>, entangler: Entangler) -> Self {
        let (played, owed) = (vec![0; dag.width()], vec![Complex64::ONE; dag.width()]);
        let ops = Vec::with_capacity(4 * dag.nodes.len());
        Self { dag, entangler, places, played, owed, ops, residue: dag.residue }
    }

    fn finish(mut self) -> Written {
        self.dag.ends().for_each(|port| self.catch_up(port));
        Written { ops: self.ops, residue: self.residue }
    }

    fn gate(&mut self, kind: Kind, pair: [Qubit; 2]) {
        self.ops.push(Gate::fixed(kind, &pair).into());
    }

    fn placed(&mut self, op: &Op) {
        self.ops.push(op.renamed(|wire| self.places[wire as usize]));
    }

    fn catch_up(&mut self, port @ (wire, _): Port) {
        let at = self.places[wire as usize];
        for local in self.dag.catch_up(port, &mut self.played) {
            match local {
                Local::Matrix(matrix) => {
                    let owed = std::mem::replace(&mut self.owed[wire as usize], Complex64::ONE);
                    self.matrix(&matrix.map(|[zero, one]| [zero, one * owed]), at);
                }
                Local::OpenZ(angle) => self.ops.push(Op::rotation(Kind::Rz, &[at], angle.clone())),
                Local::Fence(op) => self.placed(op),
            }
        }
    }

    fn matrix(&mut self, matrix: &Matrix2, at: Qubit) {
        if *matrix != IDENTITY {
            let gate = one_qubit_gate(matrix, at);
            self.residue.replace(matrix, &gate.and_then(|gate| gate.matrix2()).unwrap_or(IDENTITY));
            self.ops.extend(gate.map(Op::Gate));
        }
    }

    /// Writes what is due before `node`, and returns where its first `N` wires are.
    fn enter<const N: usize>(&mut self, node: &Node) -> [Qubit; N] {
        node.ports.iter().for_each(|&port| self.catch_up(port));
        std::array::from_fn(|side| self.places[node.ports[side].0 as usize])
    }

    /// Makes a quarter turn about Z⊗Z of the CZ that was written for `node`.
    fn complete_quarter_turn(&mut self, node: &Node) {
        node.ports.iter().for_each(|&(wire, _)| self.owed[wire as usize] *= Complex64::I);
        self.residue.turn(-Angle::QUARTER_PI);
    }

    fn run(&mut self, node: &Node) {
        match &node.action {
            Action::Zz(Angle::HALF_PI) => {
                let pair = self.enter(node);
                self.gate(Kind::Cz, pair);
                self.complete_quarter_turn(node);
            }
            &Action::Zz(angle) => {
                let pair = self.enter::<2>(node);
                self.ops.push(Gate::new(Kind::Rzz, &pair, &[angle]).into());
            }
            Action::OpenZz(angle) => {
                let pair = self.enter::<2>(node);
                match Op::rotation(Kind::Rzz, &pair, angle.clone()) {
                    // Spelt out, so that a swap can merge with its last CX.
                    Op::Unbound(open) if self.entangler.is_like_cz() => {
                        self.ops.extend(open.in_z_basis())
                    }
                    whole => self.ops.push(whole),
                }
            }
            &Action::Interaction(coordinates) => {
                let pair = self.enter(node);
                let gates = interaction_gates(coordinates, pair);
                self.residue.replace_pair(&interacted(coordinates, ZEROS), &gates, pair);
                self.ops.extend(gates.into_iter().map(Op::Gate));
            }
            &Action::Parities(angles) => {
                let wires = self.enter(node);
                parity_gates(angles, wires, wires, &triple::TRIANGLE, |gate| {
                    self.ops.push(gate.into())
                });
            }
            Action::Other(op) => {
                self.enter::<0>(node);
                self.placed(op);
            }
        }
    }
}

/// A writer whose qubits move on a machine.
struct Mover<'a> {
    writer: Writer<'a>,
    machine: &'a Machine,
    layout: Layout,
}

impl Mover<'_> {
    fn place(&self, wire: Qubit) -> Physical {
        self.layout.place(Virtual::at(wire as usize))
    }

    fn gate(&mut self, kind: Kind, [p, q]: [Physical; 2]) {
        self.writer.gate(kind, [self.machine.name(p), self.machine.name(q)]);
    }

    fn exchange(&mut self, pair: [Physical; 2]) {
        self.layout.exchange(pair);
        for place in pair {
            if let Some(wire) = self.layout.holder(place) {
                self.writer.places[wire.index()] = self.machine.name(place);
            }
        }
    }

    fn swap(&mut self, [p, q]: [Physical; 2]) {
        let [from, to] = if self.layout.is_vacant(p) { [q, p] } else { [p, q] };
        self.gate(Kind::Cx, [from, to]);
        self.gate(Kind::Cx, [to, from]);
        if !self.layout.is_vacant(to) {
            self.gate(Kind::Cx, [from, to]);
        }
        self.exchange([p, q]);
    }

    fn run(&mut self, node: &Node) {
        let Action::Other(op) = &node.action else { return self.writer.run(node) };
        self.writer.enter::<0>(node);
        self.fetch_and_write(op, &mut Vec::new());
    }

    /// Writes `op`, after any swaps that its qubits need to be neighbours, which go to `swaps`.
    fn fetch_and_write(&mut self, op: &Op, swaps: &mut Vec<[Physical; 2]>) {
        let graph = &self.machine.graph;
        match (op, op.own_qubits()) {
            (Op::If(_), _) => {
                let branch = op.clone().map_bodies(|arm| self.arm(&arm));
                return self.writer.ops.push(branch);
            }
            (Op::Gate(gate), [_, _, _]) => {
                let parts = gate.definition().into_iter().flatten();
                return parts.for_each(|part| self.fetch_and_write(&part.into(), swaps));
            }
            (Op::Gate(_) | Op::Unbound(_), &[a, b]) => {
                while graph.distance(self.place(a), self.place(b)) > 1 {
                    let pair = [self.place(a), graph.step(self.place(a), self.place(b)).to];
                    self.swap(pair);
                    swaps.push(pair);
                }
            }
            _ => {}
        }
        self.writer.placed(op);
    }

    /// An arm of an `if`. It undoes its own swaps, so that both arms end in the same layout.
    fn arm(&mut self, ops: &[Op]) -> Vec<Op> {
        let (outer, mut swaps) = (std::mem::take(&mut self.writer.ops), Vec::new());
        ops.iter().for_each(|op| self.fetch_and_write(op, &mut swaps));
        swaps.into_iter().rev().for_each(|pair| self.swap(pair));
        std::mem::replace(&mut self.writer.ops, outer)
    }

    /// A quarter turn about Z⊗Z, by way of the qubit between its wires.
    fn bridge(&mut self, node: &Node, via: Physical) {
        self.writer.enter::<0>(node);
        let [p, q] = [0, 1].map(|side| self.place(node.ports[side].0));
        self.gate(Kind::Cx, [p, via]);
        self.gate(Kind::Cz, [via, q]);
        self.gate(Kind::Cx, [p, via]);
        if !self.layout.is_vacant(via) {
            self.gate(Kind::Cz, [via, q]);
        }
        self.writer.complete_quarter_turn(node);
    }

    fn triple(&mut self, node: &Node, network: &triple::Network) {
        let Action::Parities(angles) = node.action else { return };
        let wires = self.writer.enter(node);
        let path = self.machine.graph.path([0, 1, 2].map(|side| self.place(node.ports[side].0)));
        let (names, ops) = (path.map(|place| self.machine.name(place)), &mut self.writer.ops);
        parity_gates(angles, wires, names, &network.gates, |gate| ops.push(gate.into()));
        network.swaps.iter().for_each(|&k| self.exchange([path[k], path[k + 1]]));
    }
}
