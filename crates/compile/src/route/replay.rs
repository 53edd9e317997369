//! Turns a plan into gates on physical qubits.

use qgibbs_circuit::ir::{Angle, Gate, Kind, Op, Qubit};

use super::dag::{Action, Dag, Local, Node, Port};
use super::search::{CouplingGraph, Layout, Move, Numbered, Physical, Plan, Virtual, triple};
use crate::device::Entangler;
use crate::opt::synth::{IDENTITY, Weyl, one_qubit_gate};

/// A circuit on physical qubits, with the layouts before and after it.
pub(super) struct MappedCircuit {
    pub(super) ops: Vec<Op>,
    pub(super) start: Layout,
    pub(super) end: Layout,
}

pub(super) fn replay(
    dag: &Dag,
    plan: &Plan,
    graph: &CouplingGraph,
    entangler: Entangler,
) -> MappedCircuit {
    play(dag, plan.initial_layout(), plan.moves.iter().copied(), graph, entangler)
}

/// The gates of `dag` in its own order, with no qubit moving from `start`.
pub(super) fn in_place(
    dag: &Dag,
    start: Layout,
    graph: &CouplingGraph,
    entangler: Entangler,
) -> MappedCircuit {
    play(dag, start, (0..dag.nodes.len() as u32).map(Move::Run), graph, entangler)
}

fn play(
    dag: &Dag,
    start: Layout,
    moves: impl Iterator<Item = Move>,
    graph: &CouplingGraph,
    entangler: Entangler,
) -> MappedCircuit {
    let (layout, played) = (start.clone(), vec![0; dag.width()]);
    let mut writer = Writer { dag, graph, entangler, layout, played, ops: Vec::new() };
    for step in moves {
        match step {
            Move::Relabel(_) => {}
            Move::Swap(pair) => writer.swap(pair),
            Move::Run(job) => writer.run(&dag.nodes[job as usize]),
            Move::Bridge(job, via) => writer.bridge(&dag.nodes[job as usize], via),
            Move::Triple(job, network) => {
                writer.triple(&dag.nodes[job as usize], &triple::networks()[network as usize]);
            }
        }
    }
    dag.ends().for_each(|port| writer.catch_up(port));
    MappedCircuit { ops: writer.ops, start, end: writer.layout }
}

/// The gates of a bare interaction, in as few CX as it takes.
pub(super) fn interaction_gates(coordinates: [f64; 3], qubits: [Qubit; 2]) -> Vec<Gate> {
    Weyl { before: [IDENTITY; 2], coordinates, after: [IDENTITY; 2] }.gates(qubits)
}

/// Runs `network` on `path`, rotating each parity of `qubits` by its angle when it first shows.
pub(super) fn parity_gates(
    mut angles: [Angle; 8],
    qubits: [Qubit; 3],
    path: [Qubit; 3],
    network: &[[usize; 2]],
) -> Vec<Gate> {
    let mut held =
        path.map(|qubit| (0..3).map(|k| usize::from(qubits[k] == qubit) << k).sum::<usize>());
    let mut gates = Vec::new();
    for &[control, target] in network {
        gates.push(Gate::cx(path[control], path[target]));
        held[target] ^= held[control];
        let angle = std::mem::take(&mut angles[held[target]]);
        gates.extend((!angle.is_zero()).then(|| Gate::rotation(Kind::Rz, angle, path[target])));
    }
    gates
}

/// The wire that stands for a physical qubit in the mapped circuit.
pub(super) fn wire(place: Physical) -> Qubit {
    place.0.into()
}

struct Writer<'a> {
    dag: &'a Dag,
    graph: &'a CouplingGraph,
    entangler: Entangler,
    layout: Layout,
    played: Vec<u32>,
    ops: Vec<Op>,
}

impl Writer<'_> {
    fn place(&self, qubit: Qubit) -> Physical {
        self.layout.place(Virtual::at(qubit as usize))
    }

    fn gate(&mut self, kind: Kind, places: &[Physical]) {
        let wires = [wire(places[0]), wire(places[places.len() - 1])];
        self.ops.push(Gate::fixed(kind, &wires[..places.len()]).into());
    }

    fn placed(&mut self, op: &Op) {
        self.ops.push(op.renamed(|qubit| wire(self.place(qubit))));
    }

    fn catch_up(&mut self, port: Port) {
        let at = wire(self.place(port.0));
        for local in self.dag.catch_up(port, &mut self.played) {
            match local {
                Local::Matrix(IDENTITY) => {}
                Local::Matrix(matrix) => self.ops.extend(one_qubit_gate(matrix, at).map(Op::Gate)),
                Local::OpenZ(angle) => self.ops.push(Op::rotation(Kind::Rz, &[at], angle.clone())),
                Local::Fence(op) => self.placed(op),
            }
        }
    }

    /// Writes what is due before `node`, and returns where its first `N` wires are.
    fn enter<const N: usize>(&mut self, node: &Node) -> [Physical; N] {
        node.ports.iter().for_each(|&port| self.catch_up(port));
        std::array::from_fn(|side| self.place(node.ports[side].0))
    }

    fn swap(&mut self, [p, q]: [Physical; 2]) {
        let [from, to] = if self.layout.is_vacant(p) { [q, p] } else { [p, q] };
        self.gate(Kind::Cx, &[from, to]);
        self.gate(Kind::Cx, &[to, from]);
        if !self.layout.is_vacant(to) {
            self.gate(Kind::Cx, &[from, to]);
        }
        self.layout.exchange([p, q]);
    }

    fn run(&mut self, node: &Node) {
        match &node.action {
            Action::Zz(Angle::HALF_PI) => {
                let pair: [Physical; 2] = self.enter(node);
                self.gate(Kind::Cz, &pair);
                pair.iter().for_each(|&place| self.gate(Kind::S, &[place]));
            }
            &Action::Zz(angle) => {
                let pair = self.enter::<2>(node).map(wire);
                self.ops.push(Gate::new(Kind::Rzz, &pair, &[angle]).into());
            }
            Action::OpenZz(angle) => {
                let pair = self.enter::<2>(node).map(wire);
                match Op::rotation(Kind::Rzz, &pair, angle.clone()) {
                    // Spelt out, so that a swap can merge with its last CX.
                    Op::Unbound(open) if self.entangler.is_like_cz() => {
                        self.ops.extend(open.in_z_basis())
                    }
                    whole => self.ops.push(whole),
                }
            }
            &Action::Interaction(coordinates) => {
                let gates = interaction_gates(coordinates, self.enter(node).map(wire));
                self.ops.extend(gates.into_iter().map(Op::Gate));
            }
            &Action::Parities(angles) => {
                let wires = self.enter(node).map(wire);
                self.ops.extend(
                    parity_gates(angles, wires, wires, &triple::TRIANGLE).into_iter().map(Op::Gate),
                );
            }
            Action::Other(op) => {
                self.enter::<0>(node);
                self.fetch_and_write(op, &mut Vec::new());
            }
        }
    }

    /// Writes `op`, after any swaps that its qubits need to be neighbours, which go to `swaps`.
    fn fetch_and_write(&mut self, op: &Op, swaps: &mut Vec<[Physical; 2]>) {
        match (op, op.own_qubits()) {
            (Op::If(_), _) => {
                let branch = op.clone().map_bodies(|arm| self.arm(&arm));
                return self.ops.push(branch);
            }
            (Op::Gate(gate), [_, _, _]) => {
                let parts = gate.definition().into_iter().flatten();
                return parts.for_each(|part| self.fetch_and_write(&part.into(), swaps));
            }
            (Op::Gate(_) | Op::Unbound(_), &[a, b]) => {
                while self.graph.distance(self.place(a), self.place(b)) > 1 {
                    let pair = [self.place(a), self.graph.step(self.place(a), self.place(b)).to];
                    self.swap(pair);
                    swaps.push(pair);
                }
            }
            _ => {}
        }
        self.placed(op);
    }

    /// An arm of an `if`. It undoes its own swaps, so that both arms end in the same layout.
    fn arm(&mut self, ops: &[Op]) -> Vec<Op> {
        let (outer, mut swaps) = (std::mem::take(&mut self.ops), Vec::new());
        ops.iter().for_each(|op| self.fetch_and_write(op, &mut swaps));
        swaps.into_iter().rev().for_each(|pair| self.swap(pair));
        std::mem::replace(&mut self.ops, outer)
    }

    /// A quarter turn about Z⊗Z, by way of the qubit between its wires.
    fn bridge(&mut self, node: &Node, via: Physical) {
        let [p, q] = self.enter(node);
        self.gate(Kind::Cx, &[p, via]);
        self.gate(Kind::Cz, &[via, q]);
        self.gate(Kind::Cx, &[p, via]);
        if !self.layout.is_vacant(via) {
            self.gate(Kind::Cz, &[via, q]);
        }
        [p, q].iter().for_each(|&place| self.gate(Kind::S, &[place]));
    }

    fn triple(&mut self, node: &Node, network: &triple::Network) {
        let Action::Parities(angles) = node.action else { return };
        let places = self.enter(node);
        let path = self.graph.path(places);
        let gates = parity_gates(angles, places.map(wire), path.map(wire), &network.gates);
        self.ops.extend(gates.into_iter().map(Op::Gate));
        network.swaps.iter().for_each(|&k| self.layout.exchange([path[k], path[k + 1]]));
    }
}
