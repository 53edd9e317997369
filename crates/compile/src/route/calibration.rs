//! Moves a routed circuit to the qubits with the least error that its shape fits.

use qgibbs_circuit::ir::{Op, Qubit};

use super::dag::{Action, Dag, Local};
use super::prices::price;
use super::search::embed::{Losses, Pattern};
use super::search::{CouplingGraph, Numbered, Physical};
use crate::device::Device;
use crate::opt::synth::IDENTITY;

/// `qubits` holds the device's own number for each qubit of `graph`.
pub(super) fn losses(device: &Device, graph: &CouplingGraph, qubits: &[Qubit]) -> Losses {
    let loss = |error: f64| -(1.0 - error).max(1e-9).ln();
    let sites = || qubits.iter().map(|&qubit| device.site(qubit));
    let coupler = |[p, q]: &[Physical; 2]| device.coupler(qubits[p.index()], qubits[q.index()]);
    Losses {
        pulse: sites().map(|site| loss(site.gate_error)).collect(),
        readout: sites().map(|site| loss(site.mean_readout_error())).collect(),
        coupler: graph
            .couplers()
            .iter()
            .filter_map(coupler)
            .map(|found| loss(found.error))
            .collect(),
    }
}

/// How much `dag` and `measurements` use each qubit and coupler. The qubits `held` count as used.
pub(super) fn pattern(
    dag: &Dag,
    measurements: &[Op],
    held: impl Iterator<Item = Physical>,
    device: &Device,
) -> Pattern {
    let mut pattern = Pattern::new(dag.width(), held.map(Physical::index));
    for node in &dag.nodes {
        if let Action::Other(op) = &node.action {
            add(&mut pattern, op);
        } else if let Some(coordinates) = node.action.coordinates() {
            let gates = price(coordinates, device.gates.entangler());
            pattern.join(node.ports[0].0 as usize, node.ports[1].0 as usize, gates.into());
        }
    }
    for wire in 0..dag.width() {
        for local in dag.locals(wire as Qubit) {
            match local {
                Local::Matrix(IDENTITY) => {}
                Local::Matrix(matrix) => {
                    pattern.add(wire, f64::from(matrix[0][1].norm_sqr() > 1e-20), 0.0)
                }
                Local::OpenZ(_) => pattern.add(wire, 0.0, 0.0),
                Local::Fence(op) => add(&mut pattern, op),
            }
        }
    }
    measurements.iter().for_each(|op| add(&mut pattern, op));
    pattern
}

fn add(pattern: &mut Pattern, op: &Op) {
    op.for_each_nested(&mut |op| match (op, op.own_qubits()) {
        (Op::Gate(_) | Op::Unbound(_), &[a, b]) => pattern.join(a as usize, b as usize, 1.0),
        (Op::Gate(_) | Op::Unbound(_), &[qubit]) => pattern.add(qubit as usize, 1.0, 0.0),
        (Op::Measure { .. } | Op::Reset(_), &[qubit]) => pattern.add(qubit as usize, 0.0, 1.0),
        (_, qubits) => qubits.iter().for_each(|&qubit| pattern.add(qubit as usize, 0.0, 0.0)),
    });
}
