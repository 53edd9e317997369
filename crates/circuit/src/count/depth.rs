//! Circuit depth: exact where the circuit can be walked, an upper bound where it cannot.

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use crate::ir::{Angle, Block, Gate, Op, Qubit, Step, walk};

/// Blocks with more steps than this are not walked, unless they are written out in full.
const WALK_LIMIT: u128 = 1 << 22;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    pub layers: u128,
    /// The most two-qubit gates on one path through the circuit.
    pub two_qubit_layers: u128,
    /// The most T gates on one path.
    pub t_layers: u128,
    pub is_bound: bool,
}

/// A length of time, in layers of all gates, of two-qubit gates and of T gates.
#[derive(Clone, Copy, Debug, Default)]
struct Span([u128; 3]);

impl Span {
    const NONE: Self = Self([0, 0, 0]);
    const ONE_QUBIT: Self = Self([1, 0, 0]);

    #[inline]
    fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind].max(other.0[kind])))
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind].saturating_add(other.0[kind])))
    }

    fn times(self, factor: u64) -> Self {
        Self(self.0.map(|layers| layers.saturating_mul(factor.into())))
    }

    fn depth(self, is_bound: bool) -> Depth {
        Depth { layers: self.0[0], two_qubit_layers: self.0[1], t_layers: self.0[2], is_bound }
    }
}

/// Remembers the depth of blocks that many circuits share.
#[derive(Debug, Default)]
pub struct DepthCache(FxHashMap<u64, Span>);

impl DepthCache {
    pub fn of(&mut self, block: &Block) -> Depth {
        if block.tally().steps <= WALK_LIMIT.max(block.ops().len() as u128) {
            walked(block.ops(), block.width()).depth(false)
        } else {
            self.bound(block)
        }
    }

    /// An upper bound in time that follows the size of the text: a call takes all its qubits
    /// for its callee's depth, and a loop or `within` takes every qubit of the block.
    pub fn bound(&mut self, block: &Block) -> Depth {
        self.of_block(block).depth(true)
    }

    fn of_block(&mut self, block: &Block) -> Span {
        if let Some(&layers) = self.0.get(&block.id()) {
            return layers;
        }
        let layers = self.of_ops(block.ops(), block.width());
        self.0.insert(block.id(), layers);
        layers
    }

    fn of_ops(&mut self, ops: &[Op], width: u32) -> Span {
        let mut layers = Layers::new(width);
        for op in ops {
            let [first, second] = op.bodies();
            match op {
                Op::Gate(gate) => layers.gate(gate),
                Op::Call(call) => layers.occupy(&call.qubits, self.of_block(&call.block)),
                Op::Measure { .. } | Op::Reset(_) | Op::Delay { .. } => {
                    layers.occupy(op.own_qubits(), Span::ONE_QUBIT)
                }
                Op::Unbound(unbound) => layers.gate(&unbound.at(Angle::ZERO)),
                Op::Assign(_) => {}
                Op::Barrier(qubits) => layers.occupy(qubits, Span::NONE),
                Op::Repeat { times, .. } => {
                    layers.occupy_all(self.of_ops(first, width).times(*times));
                }
                Op::Within(_) | Op::If(_) => {
                    let passes = if matches!(op, Op::Within(_)) { 2 } else { 1 };
                    layers.occupy_all(self.of_ops(first, width).times(passes));
                    layers.occupy_all(self.of_ops(second, width));
                }
            }
        }
        layers.deepest
    }
}

fn walked(ops: &[Op], width: u32) -> Span {
    fn add(
        ops: &[Op],
        binding: &[Qubit],
        layers: &mut Layers,
        measured: &mut FxHashMap<u32, Span>,
    ) {
        let Ok(()) = walk::<Infallible>(ops, binding, &mut |step| {
            match step {
                Step::Gate(gate) => layers.gate(&gate),
                Step::Measure { qubit, bit } => {
                    layers.occupy(&[qubit], Span::ONE_QUBIT);
                    measured.insert(bit, layers.busy_until[qubit as usize]);
                }
                Step::Reset(qubit) | Step::Delay { qubit, .. } => {
                    layers.occupy(&[qubit], Span::ONE_QUBIT)
                }
                Step::Unbound(unbound) => layers.gate(&unbound.at(Angle::ZERO)),
                Step::Assign(assignment) => {
                    let read = assignment.value.bits();
                    let read = read.iter().filter_map(|bit| measured.get(bit));
                    let ready = read.fold(Span::NONE, |ready, &known| ready.max(known));
                    measured.extend(assignment.bits.iter().map(|&bit| (bit, ready)));
                }
                Step::Barrier(qubits) => layers.occupy(qubits, Span::NONE),
                Step::If { branch, binding } => {
                    let bits =
                        branch.condition.bits().into_iter().filter_map(|bit| measured.get(&bit));
                    let outer_floor = layers.floor;
                    layers.floor = bits.fold(outer_floor, |floor, &known| floor.max(known));
                    add(&branch.then, binding, layers, measured);
                    add(&branch.otherwise, binding, layers, measured);
                    layers.floor = outer_floor;
                }
            }
            Ok(())
        });
    }
    let mut layers = Layers::new(width);
    add(ops, &(0..width).collect::<Vec<_>>(), &mut layers, &mut FxHashMap::default());
    layers.deepest
}

/// An as-soon-as-possible schedule.
struct Layers {
    busy_until: Vec<Span>,
    /// Nothing starts before this layer.
    floor: Span,
    deepest: Span,
}

impl Layers {
    fn new(width: u32) -> Self {
        Self {
            busy_until: vec![Span::NONE; width as usize],
            floor: Span::NONE,
            deepest: Span::NONE,
        }
    }

    #[inline]
    fn occupy(&mut self, qubits: &[Qubit], layers: Span) {
        let start = qubits.iter().fold(self.floor, |at, &q| at.max(self.busy_until[q as usize]));
        let end = start.plus(layers);
        qubits.iter().for_each(|&qubit| self.busy_until[qubit as usize] = end);
        self.deepest = self.deepest.max(end);
    }

    fn occupy_all(&mut self, layers: Span) {
        self.deepest = self.deepest.plus(layers);
        self.floor = self.deepest;
    }

    #[inline]
    fn gate(&mut self, gate: &Gate) {
        gate.for_each_counted(|part| {
            let two_qubit = (part.qubits().len() == 2).into();
            self.occupy(part.qubits(), Span([1, two_qubit, part.t_count() as u128]));
        });
    }
}
