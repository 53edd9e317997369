//! A circuit as the elements on each wire, with its one-qubit Clifford gates taken out.

use qgibbs_circuit::ir::Qubit;

use super::wire::{Element, Operator, Wire};
use crate::opt::flat::{Flat, width};
use crate::opt::frame::{Frame, Label};
use crate::opt::rotations::{GateWriter, PauliCircuit, Step};

/// The label of each of a wire's operators, after a 0.
#[derive(Clone, Copy)]
pub(super) struct Plane(pub(super) [Label; 4]);

impl Plane {
    #[inline(always)]
    pub(super) fn label(&self, operator: Operator) -> Label {
        self.0[usize::from(operator & 3)]
    }

    fn operator(&self, label: Label) -> Operator {
        (1..4).map(|own| own * u8::from(self.label(own) == label)).sum()
    }

    /// Passes a gate that commutes with `kept`, and with `gained` at its other end.
    #[inline(always)]
    pub(super) fn turn(&mut self, kept: Operator, gained: Label) {
        self.0[1..].iter_mut().for_each(|label| *label ^= gained);
        self.0[usize::from(kept & 3)] ^= gained;
    }
}

#[derive(Clone)]
pub(super) struct Network {
    /// The elements on each wire, the first one on top.
    pub(super) wires: Vec<Wire>,
    /// The wires' operators before the first elements, and after the last.
    pub(super) ends: [Vec<Plane>; 2],
}

impl Network {
    /// Takes apart a circuit of CX and one-qubit gates.
    pub(super) fn of(gates: &[Flat]) -> (PauliCircuit, Self) {
        let mut wires = vec![Wire::default(); width(gates)];
        let planes = Frame::new(wires.len()).planes().into_iter();
        let start = Vec::from_iter(planes.map(|[x, z]| Plane([0, x, z, x ^ z])));
        let mut planes = start.clone();
        let circuit = PauliCircuit::of(gates, wires.len(), |step| match step {
            Step::Link([a, b]) => {
                for ((wire, own), (partner, other)) in [(a, b), (b, a)] {
                    let operator = planes[wire as usize].operator(own);
                    wires[wire as usize].push(Element::gate_end(operator, partner as usize, 0));
                    planes[wire as usize].turn(operator, other);
                }
            }
            Step::Rotation { index, wire, axis } => {
                let operator = planes[wire as usize].operator(axis);
                wires[wire as usize].push(Element::rotation(operator, index as u16));
            }
        });
        wires.iter_mut().for_each(Wire::reverse);
        (circuit, Self { wires, ends: [start, planes] })
    }

    pub(super) fn gates(&self) -> usize {
        self.wires.iter().flat_map(Wire::elements).filter(|element| element.is_gate()).count() / 2
    }

    pub(super) fn reverse(&mut self) {
        self.wires.iter_mut().for_each(Wire::reverse);
        self.ends.reverse();
    }

    /// The CX and one-qubit gates that run `circuit` along the wires.
    pub(super) fn into_gates(self, circuit: &PauliCircuit) -> Option<Vec<Flat>> {
        let Self { mut wires, ends: [mut planes, _] } = self;
        let mut writer = GateWriter::new(circuit);
        let mut waiting: Vec<usize> = (0..wires.len()).rev().collect();
        // Each wire runs until it meets a gate whose other end is not ready, and that end resumes it.
        let mut next = Vec::new();
        while !waiting.is_empty() {
            for wire in waiting.drain(..) {
                while wires[wire].at(0).is_rotation() {
                    let rotation = wires[wire].remove(0);
                    let (index, axis) = (rotation.value(), planes[wire].label(rotation.operator()));
                    writer.step(Step::Rotation {
                        index: index.into(),
                        wire: wire as Qubit,
                        axis,
                    })?;
                }
                let partner = wires[wire].at(0).partner();
                if wires.get(partner).is_some_and(|other| other.at(0).partner() == wire) {
                    let pair = [wire, partner];
                    let operators = pair.map(|own| wires[own].remove(0).operator());
                    let labels = [0, 1].map(|side| planes[pair[side]].label(operators[side]));
                    (0..2).for_each(|side| {
                        planes[pair[side]].turn(operators[side], labels[1 - side])
                    });
                    writer
                        .step(Step::Link([0, 1].map(|side| (pair[side] as Qubit, labels[side]))))?;
                    next.extend(pair);
                }
            }
            std::mem::swap(&mut waiting, &mut next);
        }
        writer.finish(0..wires.len() as Qubit)
    }
}
