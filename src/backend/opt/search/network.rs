//! A circuit with its one-qubit Clifford gates taken out, and how they are put back.

use crate::backend::opt::frame::{Frame, Label, rotations_of};
use crate::backend::opt::gates::width;
use crate::backend::opt::synth::Axis;
use crate::circuit::ir::{Angle, Gate, Kind, Qubit};

/// A rotation, or one end of a two-qubit Clifford gate. It commutes with the operator `axis` of
/// its wire, and so with its neighbours that have the same axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Element {
    pub(super) axis: Label,
    /// The wire of the other end; `None` for a rotation.
    pub(super) partner: Option<u8>,
    /// The rotation's number, or a number that only the two ends of this gate share.
    pub(super) id: u32,
}

/// The elements on each wire, the last one first.
pub(super) type Wires = Vec<Vec<Element>>;

/// What any network for the circuit must do: these rotations, and this Clifford gate.
pub(super) struct Task {
    pub(super) rotations: Vec<(Label, Angle)>,
    pub(super) end: Frame,
}

/// Takes apart a circuit of CX and one-qubit gates.
pub(super) fn take_apart(gates: &[Gate]) -> (Task, Wires) {
    let mut wires = vec![Vec::new(); width(gates)];
    let (mut frame, mut rotations) = (Frame::new(wires.len()), Vec::new());
    for (position, gate) in gates.iter().enumerate() {
        if let &[control, target] = gate.qubits() {
            for (wire, axis, partner) in [(control, Axis::Z, target), (target, Axis::X, control)] {
                let (axis, partner) = (frame.pauli(wire, axis).label, Some(partner as u8));
                wires[wire as usize].push(Element { axis, partner, id: position as u32 });
            }
            frame.cx(control, target);
            continue;
        }
        for (axis, angle) in rotations_of(gate) {
            let pauli = frame.pauli(gate.target(), axis);
            if !frame.absorb(pauli, angle, gate.qubits()) {
                let element =
                    Element { axis: pauli.label, partner: None, id: rotations.len() as u32 };
                wires[gate.target() as usize].push(element);
                rotations.push((pauli.label, pauli.signed(angle)));
            }
        }
    }
    wires.iter_mut().for_each(|wire| wire.reverse());
    (Task { rotations, end: frame }, wires)
}

/// The circuit of CX and one-qubit gates that does `task` along `wires`.
pub(super) fn put_together(task: &Task, mut wires: Wires) -> Vec<Gate> {
    let mut writer = Writer { frame: Frame::new(wires.len()), gates: Vec::new() };
    let mut waiting: Vec<usize> = (0..wires.len()).rev().collect();
    // Each wire runs until it meets a gate whose other end is not ready, and that end resumes it.
    let mut next = Vec::new();
    while !waiting.is_empty() {
        for wire in waiting.drain(..) {
            while let Some(element) = wires[wire].pop_if(|element| element.partner.is_none()) {
                writer.rotate(wire as Qubit, task.rotations[element.id as usize]);
            }
            if let Some(&Element { axis, partner: Some(partner), id }) = wires[wire].last()
                && let Some(other) = wires[partner as usize]
                    .pop_if(|other| other.partner.is_some() && other.id == id)
            {
                wires[wire].pop();
                writer.link([(wire as Qubit, axis), (partner.into(), other.axis)]);
                next.extend([wire, partner as usize]);
            }
        }
        std::mem::swap(&mut waiting, &mut next);
    }
    (0..wires.len() as Qubit).for_each(|qubit| writer.finish(qubit, &task.end));
    writer.gates
}

struct Writer {
    frame: Frame,
    gates: Vec<Gate>,
}

impl Writer {
    fn axis_of(&self, qubit: Qubit, label: Label) -> Axis {
        let found =
            Axis::ALL.into_iter().find(|&axis| self.frame.pauli(qubit, axis).label == label);
        found.expect("every element is a one-qubit operator where it stands")
    }

    fn rotate(&mut self, qubit: Qubit, (label, angle): (Label, Angle)) {
        let axis = self.axis_of(qubit, label);
        self.gates.extend(axis.gate(self.frame.pauli(qubit, axis).signed(angle), qubit));
    }

    fn clifford(&mut self, gate: Option<Gate>) {
        for gate in gate.into_iter() {
            for (axis, angle) in rotations_of(&gate) {
                self.frame.absorb(self.frame.pauli(gate.target(), axis), angle, gate.qubits());
            }
            self.gates.push(gate);
        }
    }

    /// Makes `label` the operator `wanted` of its wire, up to a sign.
    fn align(&mut self, qubit: Qubit, label: Label, wanted: Axis) {
        self.clifford(match (self.axis_of(qubit, label), wanted) {
            (axis, _) if axis == wanted => None,
            (Axis::Y, Axis::X) => Axis::Z.gate(Angle::HALF_PI, qubit),
            (Axis::Y, _) => Axis::X.gate(Angle::HALF_PI, qubit),
            _ => Some(Gate::fixed(Kind::H, &[qubit])),
        });
    }

    fn link(&mut self, mut ends: [(Qubit, Label); 2]) {
        // The direction that needs the fewest one-qubit gates has Z, or at least no X, in control.
        ends.sort_by_key(|&(qubit, label)| self.axis_of(qubit, label) as u8);
        let [(target, flipped), (control, read)] = ends;
        self.align(control, read, Axis::Z);
        self.align(target, flipped, Axis::X);
        self.frame.cx(control, target);
        self.gates.push(Gate::cx(control, target));
    }

    fn finish(&mut self, qubit: Qubit, end: &Frame) {
        for axis in [Axis::Z, Axis::X] {
            self.align(qubit, end.pauli(qubit, axis).label, axis);
        }
        for (axis, negator) in [(Axis::Z, Axis::X), (Axis::X, Axis::Z)] {
            if self.frame.pauli(qubit, axis) != end.pauli(qubit, axis) {
                self.clifford(negator.gate(Angle::PI, qubit));
            }
        }
    }
}
