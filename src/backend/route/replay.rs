//! Turns a plan into gates on the fabric's sites.

use super::beam::Plan;
use super::fabric::{CouplingGraph, Site};
use super::net::{Action, Net, Node, Port};
use super::state::{Move, State};
use super::triple;
use crate::backend::opt::synth::{IDENTITY, Weyl, one_qubit_gate};
use crate::circuit::ir::{Angle, Gate, Kind, Op, Qubit};

/// A circuit whose qubits are sites, with the site of each wire before and after it.
pub(super) struct Laid {
    pub(super) ops: Vec<Op>,
    pub(super) start: Vec<Site>,
    pub(super) end: Vec<Site>,
}

pub(super) fn replay(net: &Net, plan: &Plan, fabric: &CouplingGraph) -> Laid {
    // A relabelling exchanges sites that no earlier move touched, so all can come first.
    let mut state = State::new(fabric.len(), &plan.start);
    for step in &plan.moves {
        if let &Move::Relabel(sites) = step {
            state.exchange(sites);
        }
    }
    let start = state.layout().to_vec();
    let mut writer = Writer { net, state, played: vec![0; start.len()], ops: Vec::new() };
    for &step in &plan.moves {
        match step {
            Move::Relabel(_) => {}
            Move::Swap(sites) => writer.swap(sites),
            Move::Run(job) => writer.run(&net.nodes[job as usize]),
            Move::Bridge(job, via) => writer.bridge(&net.nodes[job as usize], via),
            Move::Triple(job, network) => {
                let (node, network) =
                    (&net.nodes[job as usize], &triple::networks()[network as usize]);
                let sites = writer.enter(node);
                let path = triple::path(fabric, sites);
                writer.parities(node, sites, path, &network.gates);
                network.swaps.iter().for_each(|&k| writer.state.exchange([path[k], path[k + 1]]));
            }
        }
    }
    net.ends().for_each(|port| writer.catch_up(port));
    Laid { ops: writer.ops, start, end: writer.state.layout().to_vec() }
}

/// The gates of a net in its own order, with each wire on the site of the same number.
pub(super) fn in_place(net: &Net, fabric: &CouplingGraph) -> Laid {
    let start = (0..net.locals.len() as Site).collect();
    replay(net, &Plan::without_swaps(start, net.nodes.len()), fabric)
}

/// The gates of a bare interaction, in as few CX as it takes.
pub(super) fn interaction_gates(coordinates: [f64; 3], qubits: [Qubit; 2]) -> Vec<Gate> {
    Weyl { before: [IDENTITY; 2], coordinates, after: [IDENTITY; 2] }.gates(qubits)
}

struct Writer<'a> {
    net: &'a Net,
    state: State,
    played: Vec<u32>,
    ops: Vec<Op>,
}

impl Writer<'_> {
    fn gate(&mut self, kind: Kind, sites: &[Site]) {
        let qubits = [sites[0], sites[sites.len() - 1]].map(Qubit::from);
        self.ops.push(Gate::fixed(kind, &qubits[..sites.len()]).into());
    }

    fn catch_up(&mut self, port: Port) {
        if self.played[port.0 as usize] < port.1 {
            let matrix = self.net.catch_up(port, &mut self.played);
            let site = self.state.site(port.0 as u16);
            self.ops.extend(one_qubit_gate(&matrix, site.into()).map(Op::Gate));
        }
    }

    /// Writes the one-qubit gates due before `node`, and returns the sites of its first ports.
    fn enter(&mut self, node: &Node) -> [Site; 3] {
        node.ports.iter().for_each(|&port| self.catch_up(port));
        [0, 1, 2].map(|k| self.state.site(node.ports[k.min(node.ports.len() - 1)].0 as u16))
    }

    fn swap(&mut self, [p, q]: [Site; 2]) {
        let [from, to] = if self.state.is_vacant(p) { [q, p] } else { [p, q] };
        self.gate(Kind::Cx, &[from, to]);
        self.gate(Kind::Cx, &[to, from]);
        if !self.state.is_vacant(to) {
            self.gate(Kind::Cx, &[from, to]);
        }
        self.state.exchange([p, q]);
    }

    fn run(&mut self, node: &Node) {
        let sites @ [p, q, _] = self.enter(node);
        let pair = [p, q].map(Qubit::from);
        match &node.action {
            Action::Zz(Angle::HALF_PI) => {
                self.gate(Kind::Cz, &[p, q]);
                [p, q].iter().for_each(|&site| self.gate(Kind::S, &[site]));
            }
            &Action::Zz(angle) => self.ops.push(Gate::new(Kind::Rzz, &pair, &[angle]).into()),
            &Action::Interaction(coordinates) => {
                self.ops.extend(interaction_gates(coordinates, pair).into_iter().map(Op::Gate));
            }
            Action::Parities(_) => self.parities(node, sites, sites, &triple::TRIANGLE),
            Action::Other(op) => {
                self.ops.push(op.renamed(|wire| self.state.site(wire as u16).into()));
            }
        }
    }

    /// A quarter turn about Z⊗Z, by way of the site between its wires.
    fn bridge(&mut self, node: &Node, via: Site) {
        let [p, q, _] = self.enter(node);
        self.gate(Kind::Cx, &[p, via]);
        self.gate(Kind::Cz, &[via, q]);
        self.gate(Kind::Cx, &[p, via]);
        if !self.state.is_vacant(via) {
            self.gate(Kind::Cz, &[via, q]);
        }
        [p, q].iter().for_each(|&site| self.gate(Kind::S, &[site]));
    }

    /// Runs `network` on `path`, rotating each parity when it first shows.
    fn parities(&mut self, node: &Node, sites: [Site; 3], path: [Site; 3], network: &[[usize; 2]]) {
        let Action::Parities(mut angles) = node.action else { return };
        let mut held =
            path.map(|site| (0..3).map(|k| usize::from(sites[k] == site) << k).sum::<usize>());
        for &[control, target] in network {
            self.gate(Kind::Cx, &[path[control], path[target]]);
            held[target] ^= held[control];
            let angle = std::mem::take(&mut angles[held[target]]);
            if !angle.is_zero() {
                self.ops.push(Gate::rotation(Kind::Rz, angle, path[target].into()).into());
            }
        }
    }
}
