//! Moves a routed circuit to the qubits with the least error that its shape fits.

use qgibbs_circuit::ir::{Op, Qubit};

use super::dag::{Action, Dag, Local, is_zero};
use super::interactions::price;
use super::machine::Machine;
use super::search::{Pattern, Physical, quietest};
use crate::device::{Device, Entangler};
use crate::opt::synth::IDENTITY;

/// Where each of the device's qubits moves so that `pattern` loses least, and what it then loses.
pub(super) fn quietest_places(
    pattern: &Pattern,
    device: &Device,
    machine: &Machine,
    width: usize,
) -> (Vec<Qubit>, f64) {
    let present: Vec<_> = (0..device.qubits()).map(|qubit| machine.physical(qubit)).collect();
    let (found, loss) = quietest(pattern, &present, &machine.graph, &machine.losses, width);
    let mut is_taken = vec![false; present.len()];
    found.iter().flatten().for_each(|&place| is_taken[machine.name(place) as usize] = true);
    let mut spare = (0..device.qubits()).filter(|&qubit| !is_taken[qubit as usize]);
    let place = |found: Option<Physical>| found.map(|at| machine.name(at)).or_else(|| spare.next());
    (found.into_iter().filter_map(place).collect(), loss)
}

/// How much `dag` and `measurements` use each qubit and coupler. The qubits `held` count as used.
pub(super) fn pattern(
    dag: &Dag,
    measurements: &[Op],
    held: impl Iterator<Item = Qubit>,
    entangler: Entangler,
) -> Pattern {
    let mut pattern = Pattern::new(dag.width(), held.map(|qubit| qubit as usize));
    for node in &dag.nodes {
        if let Action::Other(op) = &node.action {
            add(&mut pattern, op);
        } else if let Some(coordinates) = node.action.coordinates() {
            let gates = price(coordinates, entangler);
            pattern.join(node.ports[0].0 as usize, node.ports[1].0 as usize, gates.into());
        }
    }
    for wire in 0..dag.width() {
        for local in dag.locals(wire as Qubit) {
            match local {
                Local::Matrix(IDENTITY) => {}
                Local::Matrix(matrix) => pattern.add(wire, f64::from(!is_zero(matrix[0][1])), 0.0),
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
