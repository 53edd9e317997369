//! Writes a routed circuit in a device's own gates.

use std::f64::consts::FRAC_PI_4;

use qgibbs_circuit::ir::{Angle, Expression, Gate, Kind, Op, Qubit};

use super::dag::{Action, Dag, Fusion, Local, Port, is_zero};
use super::interactions::price;
use super::pulses::Writer;
use super::replay::{Written, interaction_gates, parity_gates};
use super::residue::{Residue, ZEROS, interacted};
use super::search::triple::TRIANGLE;
use crate::device::{Coupler, Device, Entangler, Vendor};
use crate::opt::synth::{IDENTITY, Weyl, two_qubit_matrix};

/// The nodes of `dag` in `order`, in native gates. Wire `i` is the device's qubit `qubits[i]`, and
/// each two-qubit gate must then lie on a coupler.
pub(super) fn translate(dag: &Dag, order: &[u32], qubits: &[Qubit], device: &Device) -> Written {
    let pending = vec![IDENTITY; device.qubits() as usize];
    let ops = Vec::with_capacity(6 * order.len());
    let mut writer = Writer { device, pending, ops, residue: dag.residue };
    let (mut played, place) = (vec![0; dag.width()], |wire: Qubit| qubits[wire as usize]);
    let mut catch_up = |writer: &mut Writer, port: Port| {
        let locals = dag.catch_up(port, &mut played);
        for (at, local) in locals.iter().enumerate() {
            match local {
                Local::Matrix(matrix) => writer.local(place(port.0), matrix),
                Local::OpenZ(angle) => {
                    let next = match locals.get(at + 1) {
                        Some(Local::Matrix(matrix)) => Some(matrix),
                        _ => None,
                    };
                    writer.open_z(place(port.0), angle.clone(), next);
                }
                Local::Fence(op) => {
                    writer.flush(place(port.0));
                    writer.ops.push(op.renamed(place));
                }
            }
        }
    };
    // No measurement shows the phase of an arm.
    let arm = |ops: Vec<Op>, residue: &mut Residue| {
        let fusion = if device.entangler().is_like_cz() { Fusion::Shorten } else { Fusion::Whole };
        let dag = Dag::of(&ops, qubits.len(), fusion);
        let written = translate(&dag, &Vec::from_iter(0..dag.nodes.len() as u32), qubits, device);
        residue.error += written.residue.error;
        written.ops
    };
    for node in order.iter().map(|&index| &dag.nodes[index as usize]) {
        node.ports.iter().for_each(|&port| catch_up(&mut writer, port));
        let pair = || [0, 1].map(|side| place(node.ports[side].0));
        match &node.action {
            &Action::Zz(angle) => writer.zz(pair(), angle),
            Action::OpenZz(angle) => writer.open_zz(pair(), angle.clone()),
            &Action::Interaction(coordinates) => writer.interaction(pair(), coordinates),
            &Action::Parities(angles) => {
                let three = [0, 1, 2].map(|side| place(node.ports[side].0));
                parity_gates(angles, three, three, &TRIANGLE, |gate| writer.gate(gate));
            }
            Action::Other(op) => {
                node.ports.iter().for_each(|port| writer.flush(place(port.0)));
                writer.ops.push(if let Op::If(_) = op {
                    op.clone().map_bodies(|ops| arm(ops, &mut writer.residue))
                } else {
                    op.renamed(place)
                });
            }
        }
    }
    dag.ends().for_each(|port| catch_up(&mut writer, port));
    (0..device.qubits()).for_each(|qubit| writer.flush(qubit));
    Written { ops: writer.ops, residue: writer.residue }
}

impl Writer<'_> {
    /// Takes a one-qubit gate or a CX.
    fn gate(&mut self, gate: Gate) {
        if let Some(matrix) = gate.matrix2() {
            return self.local(gate.target(), &matrix);
        }
        self.fixed(Kind::H, gate.target());
        self.cz([gate.qubits()[0], gate.target()]);
        self.fixed(Kind::H, gate.target());
    }

    fn coupler(&self, [a, b]: [Qubit; 2]) -> Coupler {
        *self.device.coupler(a, b).expect("routing put each gate on a coupler")
    }

    fn cz(&mut self, pair: [Qubit; 2]) {
        let Coupler { qubits: ends @ [control, target], gate, .. } = self.coupler(pair);
        if !gate.is_like_cz() {
            self.zz(pair, Angle::HALF_PI);
            self.residue.turn(Angle::QUARTER_PI);
            return pair.iter().for_each(|&qubit| self.fixed(Kind::Sdg, qubit));
        }
        if gate == Entangler::Cz {
            return self.write_diagonal(Kind::Cz, ends, &[]);
        }
        let echoed = gate == Entangler::Ecr;
        self.fixed(Kind::H, target);
        if echoed {
            self.gate(Gate::rotation(Kind::Rz, -Angle::HALF_PI, control));
            self.fixed(Kind::Sxdg, target);
        }
        pair.iter().for_each(|&qubit| self.flush(qubit));
        self.write(if echoed { Kind::Ecr } else { Kind::Cx }, &ends, &[]);
        if echoed {
            self.fixed(Kind::X, control);
        }
        self.fixed(Kind::H, target);
    }

    /// Z rotations pass through such a gate, so they stay pending.
    fn write_diagonal(&mut self, kind: Kind, pair: [Qubit; 2], angles: &[Angle]) {
        for qubit in pair {
            if !is_zero(self.pending[qubit as usize][0][1]) {
                self.pulses(qubit);
            }
        }
        self.write(kind, &pair, angles);
    }

    /// `angle` is at most a quarter turn either way.
    fn zz(&mut self, pair @ [a, b]: [Qubit; 2], angle: Angle) {
        let (turn, coupler) = (Gate::rotation(Kind::Rz, angle, b), self.coupler(pair));
        match (coupler.gate, coupler.rzz) {
            (gate, _) if gate.is_like_cz() && angle == Angle::HALF_PI => {
                self.cz(pair);
                self.residue.turn(-Angle::QUARTER_PI);
                pair.iter().for_each(|&qubit| self.fixed(Kind::S, qubit));
            }
            // Every vendor takes positive angles only. The X gates join a pulse if one is due.
            (Entangler::Ms, _) | (_, Some(_)) if angle < Angle::ZERO => {
                let flipped = if is_zero(self.pending[a as usize][0][1]) { b } else { a };
                self.fixed(Kind::X, flipped);
                self.zz(pair, -angle);
                self.fixed(Kind::X, flipped);
            }
            (_, Some(ends)) => self.write_diagonal(Kind::Rzz, ends, &[angle]),
            (Entangler::Ms, _) => {
                pair.iter().for_each(|&qubit| self.fixed(Kind::H, qubit));
                let [first, second] = pair.map(|qubit| (-self.pulses(qubit)).tidied());
                self.write(Kind::Ms, &pair, &[first, second, angle]);
                pair.iter().for_each(|&qubit| self.fixed(Kind::H, qubit));
            }
            (Entangler::ISwap, _) => self.by_iswaps(pair, &[Gate::cx(a, b), turn, Gate::cx(a, b)]),
            _ => {
                [Gate::cx(a, b), turn, Gate::cx(a, b)].into_iter().for_each(|gate| self.gate(gate))
            }
        }
    }

    fn open_zz(&mut self, pair @ [a, b]: [Qubit; 2], angle: Expression) {
        match self.coupler(pair).gate {
            // IBM refuses a job in which a value puts its `rzz` out of range.
            Entangler::Zz if self.device.gates.vendor() != Vendor::Ibm => {
                pair.iter().for_each(|&qubit| _ = self.pulses(qubit));
                self.ops.push(Op::rotation(Kind::Rzz, &pair, angle));
            }
            Entangler::ISwap => {
                self.by_iswaps(pair, &[Gate::cx(a, b)]);
                self.open_z(a, angle, None);
                self.by_iswaps(pair, &[Gate::cx(b, a)]);
            }
            _ => {
                self.gate(Gate::cx(a, b));
                self.open_z(b, angle, None);
                self.gate(Gate::cx(a, b));
            }
        }
    }

    fn interaction(&mut self, pair: [Qubit; 2], coordinates: [f64; 3]) {
        let Coupler { gate, rzz, .. } = self.coupler(pair);
        if gate == Entangler::Ms || rzz.is_some() {
            let frames = [Some(Kind::H), Some(Kind::Sx), None];
            for (value, frame) in coordinates.into_iter().zip(frames).filter(|axis| axis.0 != 0.0) {
                let into =
                    || frame.into_iter().flat_map(|kind| pair.map(|q| Gate::fixed(kind, &[q])));
                into().for_each(|gate| self.gate(gate));
                self.zz(pair, Angle::from_radians(-2.0 * value).tidied());
                into().filter_map(Gate::inverse).for_each(|gate| self.gate(gate));
            }
            return;
        }
        // Each iSWAP is a CX and a swap, so an odd number of them must make up for one swap.
        let gates = match (gate, price(coordinates, gate)) {
            (Entangler::ISwap, 1) => {
                let mut gates = interaction_gates(coordinates, pair);
                gates.push(Gate::fixed(Kind::Swap, &pair));
                Weyl::of(&two_qubit_matrix(&gates, pair)).gates(pair)
            }
            // A swap adds π/4 to each coordinate. None is then 0, so the circuit has 3 CX.
            (Entangler::ISwap, 3) => {
                interaction_gates(coordinates.map(|value| value + FRAC_PI_4), pair)
            }
            _ => interaction_gates(coordinates, pair),
        };
        // What the interaction makes of |00⟩ is the same with or without that swap.
        self.residue.replace_pair(&interacted(coordinates, ZEROS), &gates, pair);
        match gate {
            Entangler::ISwap => self.by_iswaps(pair, &gates),
            _ => gates.into_iter().for_each(|gate| self.gate(gate)),
        }
    }

    /// Writes `gates` with a swap after each CX, which makes each of them one iSWAP.
    fn by_iswaps(&mut self, pair: [Qubit; 2], gates: &[Gate]) {
        let mut swapped = false;
        for gate in gates {
            let other = |qubit| pair[0] ^ pair[1] ^ qubit;
            let gate = gate.mapped(|qubit| if swapped { other(qubit) } else { qubit });
            if gate.kind != Kind::Cx {
                self.gate(gate);
                continue;
            }
            self.fixed(Kind::H, gate.target());
            for qubit in pair {
                self.fixed(Kind::Sdg, qubit);
                self.flush(qubit);
            }
            self.write(Kind::ISwap, &self.coupler(pair).qubits, &[]);
            self.fixed(Kind::H, other(gate.target()));
            swapped = !swapped;
        }
    }
}
