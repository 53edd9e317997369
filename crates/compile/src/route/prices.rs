//! What gates and layers cost on a device, in its two-qubit gates.

use std::f64::consts::FRAC_PI_4;

use qgibbs_circuit::ir::{Angle, Kind, Op};

use super::dag::{Action, Dag, Fusion};
use super::dynamic::first_pair;
use super::search::{Adjacency, Numbered, Prices, Problem, Virtual, triple};
use crate::device::{Device, Entangler, Vendor};
use crate::opt::Objective;

/// A device's two-qubit gates, and the layers of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub(super) gates: i32,
    pub(super) depth: i32,
}

impl Size {
    pub(super) fn cost(self, layer_price: f32) -> f64 {
        f64::from(self.gates) + f64::from(layer_price) * f64::from(self.depth)
    }
}

/// The size of a routed circuit, in the order given.
pub(super) fn size_of(ops: &[Op], width: usize, entangler: Entangler) -> Size {
    if !entangler.is_like_cz() {
        let Problem { gates, depth, .. } =
            problem_of(&Dag::of(ops, width, Fusion::Whole), entangler);
        return Size { gates, depth };
    }
    let (mut size, mut clocks) = (Size { gates: 0, depth: 0 }, vec![0; width]);
    let mut add = |op: &Op| {
        let (gates, a, b) = match (op, op.own_qubits()) {
            (Op::Gate(gate), &[a, b]) => (in_cx(gate.kind) as i32, a as usize, b as usize),
            (Op::Unbound(_), &[a, b]) => (2, a as usize, b as usize),
            _ => return,
        };
        let end = clocks[a].max(clocks[b]) + gates;
        (clocks[a], clocks[b]) = (end, end);
        size = Size { gates: size.gates + gates, depth: size.depth.max(end) };
    };
    ops.iter().for_each(|op| op.for_each_nested(&mut add));
    size
}

/// The CX in the definition of a gate on one or two qubits.
pub(super) fn in_cx(kind: Kind) -> usize {
    match kind {
        Kind::Cx | Kind::Cz | Kind::Ecr => 1,
        Kind::Swap => 3,
        kind => 2 * (kind.arity() - 1),
    }
}

/// The Weyl coordinates, up to sign and order, of the same interaction followed by a swap.
pub(super) fn mirrored(coordinates: [f64; 3]) -> [f64; 3] {
    coordinates.map(|value| FRAC_PI_4 - value.abs())
}

/// How many of a device's two-qubit gates an interaction takes.
pub(super) fn price(coordinates: [f64; 3], entangler: Entangler) -> i32 {
    let axes = coordinates.iter().filter(|&&value| value != 0.0).count() as i32;
    let is_cz = axes == 1 && coordinates.iter().any(|value| value.abs() == FRAC_PI_4);
    match entangler {
        Entangler::Ms | Entangler::Zz => axes,
        Entangler::ISwap if price(mirrored(coordinates), Entangler::Cz) == 1 => 1,
        _ if is_cz && entangler.is_like_cz() => 1,
        _ if axes == 1 => 2,
        _ => axes,
    }
}

/// What a layer of two-qubit gates costs in a circuit of `width` qubits.
pub(super) fn layer_price(objective: Objective, width: usize, device: &Device) -> f32 {
    /// Fewer gates are not worth any depth.
    const LEAST: f32 = 0.05;
    match objective {
        Objective::Gates | Objective::T => LEAST,
        // Four times the gates that a layer can hold.
        Objective::Depth => 2.0 * width as f32,
        // An IonQ trap runs one gate at a time, whatever the layers are.
        Objective::Success if device.gates.vendor() == Vendor::Ionq => LEAST,
        Objective::Success => {
            let (usable, durations) = (device.usable_qubits(), &device.durations);
            let mut times: Vec<f64> =
                usable.iter().map(|&qubit| device.site(qubit).t2_seconds).collect();
            let t2_seconds = *times.select_nth_unstable_by(usable.len() / 2, f64::total_cmp).1;
            let dephasing = (durations.two_qubit + durations.one_qubit) / (2.0 * t2_seconds);
            // A qubit waits only between its first gate and its last, so about half of them do.
            ((width as f64 / 2.0 * dephasing / gate_loss(device)) as f32)
                .clamp(LEAST, 2.0 * width.max(1) as f32)
        }
    }
}

/// The typical error of a two-qubit gate and a pulse on each of its qubits.
pub(super) fn gate_loss(device: &Device) -> f64 {
    let summary = device.summary();
    (summary.two_qubit_error + 2.0 * summary.one_qubit_error).max(1e-9)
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
