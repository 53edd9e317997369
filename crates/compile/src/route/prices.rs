//! A circuit in a device's two-qubit gates: its size, and the problem that it sets the search.

use std::f64::consts::FRAC_PI_4;

use qgibbs_circuit::ir::{Angle, Op};

use super::dag::{Action, Dag, Fusion};
use super::dynamic::first_pair;
use super::interactions::{in_cx, mirrored, price};
use super::search::{Adjacency, Numbered, Prices, Problem, Virtual, triple};
use crate::device::Entangler;
use crate::opt::cost::Size;

pub(super) fn size(gates: i32, depth: i32) -> Size {
    Size { two_qubit: gates as usize, depth: depth as usize, ..Size::default() }
}

/// The size of a routed circuit, in the order given.
pub(super) fn size_of(ops: &[Op], width: usize, entangler: Entangler) -> Size {
    if !entangler.is_like_cz() {
        let Problem { gates, depth, .. } =
            problem_of(&Dag::of(ops, width, Fusion::Whole), entangler);
        return size(gates, depth);
    }
    let (mut total, mut clocks) = (0, vec![0; width]);
    let mut add = |op: &Op| {
        let (gates, a, b) = match (op, op.own_qubits()) {
            (Op::Gate(gate), &[a, b]) => (in_cx(gate.kind) as i32, a as usize, b as usize),
            (Op::Unbound(_), &[a, b]) => (2, a as usize, b as usize),
            _ => return,
        };
        let end = clocks[a].max(clocks[b]) + gates;
        (clocks[a], clocks[b]) = (end, end);
        total += gates;
    };
    ops.iter().for_each(|op| op.for_each_nested(&mut add));
    size(total, clocks.into_iter().max().unwrap_or(0))
}

/// Which qubits of `ops` meet, and no more.
pub(super) fn meetings_of(ops: &[Op], width: usize) -> Problem {
    let mut problem = Problem::new(width, Prices { cz: 1, swap: 3, shift: 2 });
    for op in ops.iter().filter(|op| matches!(op, Op::Gate(_) | Op::Unbound(_))) {
        for pair in op.own_qubits().windows(2) {
            let lanes = [0, 1].map(|side| (Virtual::at(pair[side] as usize), 0));
            problem.push(Adjacency::Pair { with_swap: 3, bridgeable: false }, 1, &lanes);
        }
    }
    problem
}

/// A job for each node of `dag`.
pub(super) fn problem_of(dag: &Dag, gate: Entangler) -> Problem {
    let [cz, shift, swap] = [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0; 3]]
        .map(|axes| price(axes.map(|share| share * FRAC_PI_4), gate));
    let (mut problem, mut eras) =
        (Problem::new(dag.width(), Prices { cz, swap, shift }), Vec::new());
    for (index, node) in (0..).zip(&dag.nodes) {
        eras.clear();
        eras.extend(node.ports.iter().map(|&(wire, era)| (Virtual::at(wire as usize), era)));
        let (adjacency, gates) = match (&node.action, node.action.coordinates()) {
            (action, Some(coordinates)) => {
                let gates = price(coordinates, gate);
                let with_swap = price(mirrored(coordinates), gate) - gates;
                (
                    Adjacency::Pair {
                        with_swap,
                        bridgeable: matches!(action, Action::Zz(Angle::HALF_PI)),
                    },
                    gates,
                )
            }
            (Action::Other(Op::Barrier(_)), _) => (Adjacency::Anywhere, 0),
            (Action::Other(op), _) => {
                eras.push((problem.classical_lane(), index));
                // An `if` starts with its first pair side by side, and fetches any others itself.
                first_pair(op).map_or((Adjacency::Anywhere, 0), |pair| {
                    eras.sort_by_key(|(lane, _)| !pair.contains(&lane.0.into()));
                    (Adjacency::Pair { with_swap: swap, bridgeable: false }, cz)
                })
            }
            _ => (Adjacency::Triple, cz * triple::FEWEST_GATES as i32),
        };
        problem.push(adjacency, gates, &eras);
    }
    problem
}
