//! A circuit as the elements on each wire, with its one-qubit Clifford gates taken out.

use qgibbs_circuit::ir::Qubit;

use crate::opt::flat::{Flat, width};
use crate::opt::frame::Label;
use crate::opt::rotations::{GateWriter, PauliCircuit, Step};

/// A rotation, or one end of a two-qubit Clifford gate. It commutes with the operator `axis` of
/// its wire, and so with its neighbours that have the same axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Element {
    pub(super) axis: Label,
    /// The rotation's number, or a number that only the two ends of this gate share.
    pub(super) id: u32,
    partner: u16,
    /// The layers of gates from this one to the end that the sweep is heading for.
    pub(super) tail: u16,
}

const NO_PARTNER: u16 = u16::MAX;

impl Element {
    pub(super) fn rotation(axis: Label, id: u32) -> Self {
        Self { axis, id, partner: NO_PARTNER, tail: 0 }
    }

    pub(super) fn gate_end(axis: Label, id: u32, partner: usize, tail: u16) -> Self {
        Self { axis, id, partner: partner as u16, tail }
    }

    pub(super) fn with_tail(self, tail: u16) -> Self {
        Self { tail, ..self }
    }

    /// The wire of the other end; `None` for a rotation.
    #[inline]
    pub(super) fn partner(&self) -> Option<usize> {
        (self.partner != NO_PARTNER).then_some(self.partner.into())
    }
}

/// The elements on each wire, the last one first.
pub(super) type Wires = Vec<Vec<Element>>;

/// Takes apart a circuit of CX and one-qubit gates.
pub(super) fn take_apart(gates: &[Flat]) -> (PauliCircuit, Wires) {
    let (mut wires, mut id) = (vec![Vec::new(); width(gates)], 0);
    let circuit = PauliCircuit::of(gates, wires.len(), |step| match step {
        Step::Link([a, b]) => {
            id += 1;
            for ((wire, axis), (partner, _)) in [(a, b), (b, a)] {
                wires[wire as usize].push(Element::gate_end(axis, id, partner as usize, 0));
            }
        }
        Step::Rotation { index, wire, axis } => {
            wires[wire as usize].push(Element::rotation(axis, index));
        }
    });
    wires.iter_mut().for_each(|wire| wire.reverse());
    (circuit, wires)
}

/// The CX and one-qubit gates that run `circuit` along `wires`.
pub(super) fn put_together(circuit: &PauliCircuit, mut wires: Wires) -> Option<Vec<Flat>> {
    let mut writer = GateWriter::new(circuit);
    let mut waiting: Vec<usize> = (0..wires.len()).rev().collect();
    // Each wire runs until it meets a gate whose other end is not ready, and that end resumes it.
    let mut next = Vec::new();
    while !waiting.is_empty() {
        for wire in waiting.drain(..) {
            while let Some(Element { axis, id, .. }) = wires[wire].pop_if(|e| e.partner().is_none())
            {
                writer.step(Step::Rotation { index: id, wire: wire as Qubit, axis })?;
            }
            if let Some(&end) = wires[wire].last()
                && let Some(partner) = end.partner()
                && let Some(other) =
                    wires[partner].pop_if(|e| e.partner().is_some() && e.id == end.id)
            {
                wires[wire].pop();
                writer.step(Step::Link([
                    (wire as Qubit, end.axis),
                    (partner as Qubit, other.axis),
                ]))?;
                next.extend([wire, partner]);
            }
        }
        std::mem::swap(&mut waiting, &mut next);
    }
    writer.finish(0..wires.len() as Qubit)
}
