//! Takes operations apart into stretches of plain gates and the fences that no gate may cross, and
//! puts them together again.

use std::slice;

use qgibbs_circuit::ir::{Angle, Op, Qubit, Tally};
use rustc_hash::FxHashMap;

use super::flat::{Flat, compacted, width};
use super::rewrite::Rewrite;
use super::unbound::Terms;

/// The outline of a list of operations.
pub(crate) enum Item {
    Stretch(usize),
    Fence(Op),
    /// A loop, `within` or `if` without its bodies, and their outlines.
    Nested(Op, [Vec<Item>; 2]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// Before any other operation of the main block on its qubits.
    Opening,
    /// In the main block, outside any loop or branch.
    Outermost,
    Inner,
}

pub(crate) struct Stretch {
    pub(crate) gates: Vec<Flat>,
    /// The block's qubit for each of its own, if they are numbered anew.
    pub(crate) qubits: Option<Vec<Qubit>>,
    pub(crate) place: Place,
    /// The most times that it runs when its block runs once.
    pub(crate) runs: f64,
}

pub(crate) struct Stretches {
    pub(crate) list: Vec<Stretch>,
    pub(crate) terms: Terms,
}

/// How often each body of an operation can run.
pub(crate) fn runs_of_bodies(op: &Op) -> [f64; 2] {
    match op {
        Op::Repeat { times, .. } => [*times as f64, 0.0],
        Op::Within(_) => [2.0, 1.0],
        _ => [1.0, 1.0],
    }
}

impl Stretches {
    pub(crate) fn new(terms: Terms) -> Self {
        Self { list: Vec::new(), terms }
    }

    /// Adds the stretches of `ops`, and returns their outline.
    pub(crate) fn split(&mut self, ops: &[Op], mut place: Place, runs: f64) -> Vec<Item> {
        let mut items = Vec::new();
        for (gates, fences) in self.stages(ops) {
            let first = self.list.len();
            let mut add = |gates, qubits| self.list.push(Stretch { gates, qubits, place, runs });
            if gates.len() < width(&gates) {
                let (gates, qubits) = compacted(gates.into_iter());
                add(gates, Some(qubits));
            } else if !gates.is_empty() {
                add(gates, None);
            }
            place = if place == Place::Opening { Place::Outermost } else { place };
            items.extend((first..self.list.len()).map(Item::Stretch));
            for fence in fences {
                items.push(if fence.bodies().iter().all(|body| body.is_empty()) {
                    Item::Fence(fence.clone())
                } else {
                    let (bodies, times) = (fence.bodies(), runs_of_bodies(fence));
                    let bodies = [0, 1]
                        .map(|side| self.split(bodies[side], Place::Inner, runs * times[side]));
                    Item::Nested(fence.clone().map_bodies(|_| Vec::new()), bodies)
                });
            }
        }
        items
    }

    /// Each stage's gates, and the fences that follow them. A gate joins the earliest stage that its
    /// own qubits allow, so a measurement or a call splits only the wires that it is on.
    fn stages<'a>(&self, ops: &'a [Op]) -> Vec<(Vec<Flat>, Vec<&'a Op>)> {
        let mut stages = vec![(Vec::with_capacity(ops.len()), Vec::new())];
        let mut earliest: FxHashMap<Qubit, usize> = FxHashMap::default();
        // Operations on classical bits keep their order.
        let mut classical = 0;
        let mut qubits = Vec::new();
        for op in ops {
            if let (Op::Gate(gate), 1) = (op, stages.len()) {
                stages[0].0.push(Flat::Fixed(*gate));
                continue;
            }
            qubits.clear();
            op.for_each_nested(&mut |op| qubits.extend_from_slice(op.own_qubits()));
            let mut stage =
                qubits.iter().filter_map(|q| earliest.get(q)).copied().max().unwrap_or(0);
            match op {
                Op::Gate(gate) => stages[stage].0.push(Flat::Fixed(*gate)),
                Op::Unbound(unbound) => self.terms.split(unbound, &mut stages[stage].0),
                _ => {
                    if !Tally::of_ops(slice::from_ref(op)).is_unitary() {
                        classical = classical.max(stage);
                        stage = classical;
                    }
                    stages[stage].1.push(op);
                    stage += 1;
                    stages.resize_with(stages.len().max(stage + 1), Default::default);
                }
            }
            earliest.extend(qubits.iter().map(|&qubit| (qubit, stage)));
        }
        stages[0].0.shrink_to_fit();
        stages
    }

    /// The operations of `items`, with each stretch that has one replaced by its rewrite.
    pub(crate) fn assemble<'a>(
        &'a self,
        items: &[Item],
        rewrite_of: &impl Fn(usize) -> Option<&'a Rewrite>,
    ) -> Vec<Op> {
        let gates_of =
            |number: usize| rewrite_of(number).map_or(&self.list[number].gates, |new| &new.gates);
        let length = |item: &Item| {
            if let &Item::Stretch(number) = item { gates_of(number).len() + 1 } else { 1 }
        };
        let mut ops = Vec::with_capacity(items.iter().map(length).sum());
        for item in items {
            match item {
                &Item::Stretch(number) => {
                    let gates = gates_of(number).iter().copied();
                    match &self.list[number].qubits {
                        None => self.terms.join(gates, &mut ops),
                        Some(qubits) => self.terms.join(
                            gates.map(|gate| gate.mapped(|own| qubits[own as usize])),
                            &mut ops,
                        ),
                    }
                    let phase = rewrite_of(number)
                        .map(|new| new.phase)
                        .filter(|&phase| phase != Angle::ZERO);
                    ops.extend(phase.map(Op::phase));
                }
                Item::Fence(op) => ops.push(op.clone()),
                Item::Nested(op, bodies) => {
                    let mut bodies = bodies.iter().map(|body| self.assemble(body, rewrite_of));
                    ops.push(op.clone().map_bodies(|_| bodies.next().unwrap_or_default()));
                }
            }
        }
        ops
    }
}

/// The operations after `pass` on each of their stretches.
pub(super) fn rewritten(ops: &[Op], pass: impl Fn(&[Flat]) -> Option<Rewrite>) -> Vec<Op> {
    let mut stretches = Stretches::new(Terms::of(ops));
    let items = stretches.split(ops, Place::Inner, 1.0);
    let rewrites = Vec::from_iter(stretches.list.iter().map(|stretch| pass(&stretch.gates)));
    stretches.assemble(&items, &|number| rewrites[number].as_ref())
}
