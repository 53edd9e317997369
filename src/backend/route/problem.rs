//! What the search needs to know of a circuit: which wires must meet, and in what order.

use std::f64::consts::FRAC_PI_4;

use super::net::{Action, Net, Node};
use super::runs::{mirrored, price};
use super::triple::FEWEST_GATES;
use crate::backend::device::Entangler;
use crate::circuit::ir::{Angle, Op, Tally};

/// No job runs this many places or more ahead of one that is not done.
pub(super) const WINDOW: usize = u64::BITS as usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Anywhere,
    /// Two neighbours. `with_swap` is what a swap straight afterwards adds to the gate.
    Pair {
        with_swap: i32,
        bridgeable: bool,
    },
    /// Three wires on a path.
    Triple,
}

/// One node of the net.
pub(super) struct Job {
    pub(super) shape: Shape,
    /// A job with fewer than three repeats its last.
    pub(super) wires: [u16; 3],
    /// The top bit is set if the job just before must be done first, the next for the job before
    /// that, and so on.
    pub(super) waits_for: u64,
}

impl Job {
    /// The wires that must be brought together.
    pub(super) fn meeting(&self) -> &[u16] {
        match self.shape {
            Shape::Anywhere => &[],
            Shape::Pair { .. } => &self.wires[..2],
            Shape::Triple => &self.wires,
        }
    }
}

/// In the device's two-qubit gates.
pub(super) struct Prices {
    pub(super) cz: i32,
    pub(super) swap: i32,
    /// A swap with a vacant qubit, which is known to be at |0⟩.
    pub(super) shift: i32,
}

pub(super) struct Problem {
    pub(super) wires: usize,
    pub(super) jobs: Vec<Job>,
    pub(super) prices: Prices,
    /// The two-qubit gates of the jobs themselves.
    pub(super) base_cost: i32,
}

impl Problem {
    /// The problem of running `nodes` of `net` in the order given, which may be the reverse.
    pub(super) fn of<'a>(
        net: &Net,
        nodes: impl Iterator<Item = &'a Node>,
        gate: Entangler,
    ) -> Self {
        let [cz, shift, swap] = [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0; 3]]
            .map(|axes| price(axes.map(|share| share * FRAC_PI_4), gate));
        let wires = net.locals.len();
        // Each wire's jobs and their eras. One more wire keeps the classical operations in order.
        let mut history = vec![Vec::<(usize, u32)>::new(); wires + 1];
        let (mut jobs, mut base_cost) = (Vec::new(), net.pair_gates(gate));
        for (index, node) in nodes.enumerate() {
            let is_classical = matches!(node.action, Action::Other(_));
            let classical = is_classical.then_some((wires as u32, index as u32));
            let mut waits_for = 0;
            for (wire, era) in node.ports.iter().copied().chain(classical) {
                let recent = history[wire as usize].iter().rev();
                for (job, other_era) in recent.take_while(|(job, _)| index - job < WINDOW) {
                    waits_for |= u64::from(*other_era != era) << (WINDOW - (index - job));
                }
                history[wire as usize].push((index, era));
            }
            let shape = match (&node.action, node.action.coordinates()) {
                (action, Some(coordinates)) => Shape::Pair {
                    with_swap: price(mirrored(coordinates), gate) - price(coordinates, gate),
                    bridgeable: matches!(action, Action::Zz(Angle::HALF_PI)),
                },
                (Action::Parities(_), _) => {
                    base_cost += cz * FEWEST_GATES as i32;
                    Shape::Triple
                }
                (Action::Other(op @ Op::If(_)), _)
                    if Tally::of_ops(std::slice::from_ref(op)).conditional_two_qubit > 0 =>
                {
                    Shape::Pair { with_swap: swap, bridgeable: false }
                }
                _ => Shape::Anywhere,
            };
            let wires = [0, 1, 2].map(|k| node.ports[k.min(node.ports.len() - 1)].0 as u16);
            jobs.push(Job { shape, wires, waits_for });
        }
        Self { wires, jobs, prices: Prices { cz, swap, shift }, base_cost }
    }
}
