//! Operations and the blocks that they call, which contain each other.

use std::sync::Arc;

use super::classical::Bit;
use super::{Assignment, Duration, Expression, Formula, Gate, Qubit, Role, Tally, Unbound};

pub type BlockRef = Arc<Block>;

/// A run of a block's qubits. Registers lie end to end in the order of their declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    pub name: String,
    pub size: u32,
    /// Whether these are ancillas, which the block must find at 0 and leave at 0.
    pub clean: bool,
}

/// The operator e^(i·`phase`) times `ops`.
#[derive(Debug)]
pub struct Block {
    pub(super) id: u64,
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) registers: Vec<Register>,
    pub(super) ops: Vec<Op>,
    pub(super) phase: Expression,
    pub(super) total_phase: Expression,
    pub(super) tally: Tally,
}

#[derive(Clone, Debug)]
pub enum Op {
    Gate(Gate),
    Unbound(Box<Unbound>),
    Call(Call),
    Repeat {
        times: u64,
        body: Vec<Op>,
    },
    Within(Box<Within>),
    Measure {
        qubit: Qubit,
        bit: Bit,
    },
    Reset(Qubit),
    /// Nothing moves or cancels across it on these qubits.
    Barrier(Arc<[Qubit]>),
    /// The qubit waits. Nothing moves or cancels across it.
    Delay {
        qubit: Qubit,
        duration: Duration,
    },
    If(Box<Branch>),
    Assign(Box<Assignment>),
}

/// Runs `block`, or its inverse, with its qubit `i` bound to the caller's `qubits[i]`.
#[derive(Clone, Debug)]
pub struct Call {
    pub block: BlockRef,
    pub qubits: Arc<[Qubit]>,
    pub inverse: bool,
}

/// Runs `compute`, then `act`, then the inverse of `compute`.
#[derive(Clone, Debug)]
pub struct Within {
    pub compute: Vec<Op>,
    pub act: Vec<Op>,
}

/// Runs `then` if the condition holds, and `otherwise` if not.
#[derive(Clone, Debug)]
pub struct Branch {
    pub condition: Formula,
    pub then: Vec<Op>,
    pub otherwise: Vec<Op>,
}

impl From<Gate> for Op {
    fn from(gate: Gate) -> Self {
        Self::Gate(gate)
    }
}

impl Op {
    pub fn call(block: &BlockRef, qubits: impl Into<Arc<[Qubit]>>) -> Self {
        Self::Call(Call { block: block.clone(), qubits: qubits.into(), inverse: false })
    }

    /// An `if`, or just the arm that is taken if the condition is a constant.
    pub fn branch(condition: Formula, then: Vec<Self>, otherwise: Vec<Self>) -> Vec<Self> {
        match condition.truth() {
            Formula::Constant(0) => otherwise,
            Formula::Constant(_) => then,
            Formula::Not(opposite) if opposite.tests().is_some() => {
                Self::branch(Arc::unwrap_or_clone(opposite), otherwise, then)
            }
            condition => vec![Self::If(Box::new(Branch { condition, then, otherwise }))],
        }
    }

    pub fn assign(bits: Vec<Bit>, value: Formula) -> Self {
        Self::Assign(Box::new(Assignment { bits, value }))
    }

    /// The lists of operations written directly inside this one.
    pub fn bodies(&self) -> [&[Self]; 2] {
        match self {
            Self::Repeat { body, .. } => [body, &[]],
            Self::Within(within) => [&within.compute, &within.act],
            Self::If(branch) => [&branch.then, &branch.otherwise],
            _ => [&[], &[]],
        }
    }

    /// The qubits that this operation names itself, leaving out those of its bodies.
    pub fn own_qubits(&self) -> &[Qubit] {
        match self {
            Self::Gate(gate) => gate.qubits(),
            Self::Unbound(unbound) => unbound.qubits(),
            Self::Call(Call { qubits, .. }) | Self::Barrier(qubits) => qubits,
            Self::Measure { qubit, .. } | Self::Reset(qubit) | Self::Delay { qubit, .. } => {
                std::slice::from_ref(qubit)
            }
            Self::Repeat { .. } | Self::Within(_) | Self::If(_) | Self::Assign(_) => &[],
        }
    }

    /// The qubits that this operation and its bodies name, in order, each once.
    pub fn touched_qubits(&self) -> Vec<Qubit> {
        touched_qubits(std::slice::from_ref(self))
    }

    /// The bits that this operation reads itself, leaving out its bodies and callees.
    pub fn bits_read(&self) -> Vec<Bit> {
        match self {
            Self::If(branch) => branch.condition.bits(),
            Self::Assign(assignment) => assignment.value.bits(),
            _ => Vec::new(),
        }
    }

    /// The bits that this operation writes itself, leaving out its bodies and callees.
    pub fn bits_written(&self) -> &[Bit] {
        match self {
            Self::Measure { bit, .. } => std::slice::from_ref(bit),
            Self::Assign(assignment) => &assignment.bits,
            _ => &[],
        }
    }

    /// The operation with each list that is written directly inside it replaced.
    pub fn map_bodies(mut self, mut replace: impl FnMut(Vec<Self>) -> Vec<Self>) -> Self {
        for body in self.bodies_mut().into_iter().flatten() {
            *body = replace(std::mem::take(body));
        }
        self
    }

    fn bodies_mut(&mut self) -> [Option<&mut Vec<Self>>; 2] {
        match self {
            Self::Repeat { body, .. } => [Some(body), None],
            Self::Within(within) => [Some(&mut within.compute), Some(&mut within.act)],
            Self::If(branch) => [Some(&mut branch.then), Some(&mut branch.otherwise)],
            _ => [None, None],
        }
    }

    /// Renames every qubit, those of its bodies too, in the order in which they are written.
    pub fn rename(&mut self, new_name: &mut impl FnMut(Qubit) -> Qubit) {
        match self {
            Self::Gate(gate) => *gate = gate.mapped(new_name),
            Self::Unbound(unbound) => unbound.rename(new_name),
            Self::Call(Call { qubits, .. }) | Self::Barrier(qubits) => {
                *qubits = qubits.iter().map(|&qubit| new_name(qubit)).collect();
            }
            Self::Measure { qubit, .. } | Self::Reset(qubit) | Self::Delay { qubit, .. } => {
                *qubit = new_name(*qubit);
            }
            Self::Repeat { .. } | Self::Within(_) | Self::If(_) | Self::Assign(_) => {
                self.bodies_mut()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .for_each(|op| op.rename(new_name));
            }
        }
    }

    /// A copy on other qubits.
    pub fn renamed(&self, mut new_name: impl FnMut(Qubit) -> Qubit) -> Self {
        let mut copy = self.clone();
        copy.rename(&mut new_name);
        copy
    }

    /// Visits this operation and all that are nested in it, once each, without entering calls.
    pub fn for_each_nested<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for op in self.bodies().into_iter().flatten() {
            op.for_each_nested(visit);
        }
    }
}

/// The qubits that `ops` and their bodies name, in order, each once.
pub fn touched_qubits(ops: &[Op]) -> Vec<Qubit> {
    let mut qubits = Vec::new();
    for op in ops {
        op.for_each_nested(&mut |op| qubits.extend_from_slice(op.own_qubits()));
    }
    qubits.sort_unstable();
    qubits.dedup();
    qubits
}

/// Whether any of `ops`, or of the operations nested in them, passes `test`.
pub(crate) fn any_op(ops: &[Op], test: impl Fn(&Op) -> bool) -> bool {
    let mut found = false;
    ops.iter().for_each(|op| op.for_each_nested(&mut |op| found |= test(op)));
    found
}

/// The operations that undo `ops`, which the verifier requires to be unitary.
pub fn inverse_ops(ops: &[Op]) -> Vec<Op> {
    let mut inverse = Vec::with_capacity(ops.len());
    for op in ops.iter().rev() {
        match op {
            Op::Gate(gate) => gate.for_each_inverse(|gate| inverse.push(gate.into())),
            Op::Unbound(unbound) => inverse.push(Op::Unbound(Box::new(unbound.inverse()))),
            Op::Call(call) => {
                inverse.push(Op::Call(Call { inverse: !call.inverse, ..call.clone() }));
            }
            Op::Repeat { times, body } => {
                inverse.push(Op::Repeat { times: *times, body: inverse_ops(body) });
            }
            Op::Within(within) => inverse.push(Op::Within(Box::new(Within {
                compute: within.compute.clone(),
                act: inverse_ops(&within.act),
            }))),
            Op::Barrier(_) | Op::Delay { .. } => inverse.push(op.clone()),
            Op::Measure { .. } | Op::Reset(_) | Op::If(_) | Op::Assign(_) => {
                unreachable!("only unitary operations are inverted")
            }
        }
    }
    inverse
}
