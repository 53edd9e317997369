//! The operations of a block.

use std::sync::Arc;

use super::{BlockRef, Gate, Qubit};

/// A classical bit. Bits belong to the whole program, numbered through its registers in order.
pub(crate) type Bit = u32;

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Gate(Gate),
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
    If(Box<Branch>),
}

/// Runs `block`, or its inverse, with its qubit `i` bound to the caller's `qubits[i]`.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) block: BlockRef,
    pub(crate) qubits: Arc<[Qubit]>,
    pub(crate) inverse: bool,
}

/// Runs `compute`, then `act`, then the inverse of `compute`.
#[derive(Clone, Debug)]
pub(crate) struct Within {
    pub(crate) compute: Vec<Op>,
    pub(crate) act: Vec<Op>,
}

/// Runs `then` if every listed bit has its listed value, and `otherwise` if not.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub(crate) condition: Vec<(Bit, bool)>,
    pub(crate) then: Vec<Op>,
    pub(crate) otherwise: Vec<Op>,
}

impl From<Gate> for Op {
    fn from(gate: Gate) -> Self {
        Self::Gate(gate)
    }
}

impl Op {
    pub(crate) fn call(block: &BlockRef, qubits: impl Into<Arc<[Qubit]>>) -> Self {
        Self::Call(Call { block: block.clone(), qubits: qubits.into(), inverse: false })
    }

    /// The lists of operations written directly inside this one.
    pub(crate) fn bodies(&self) -> [&[Self]; 2] {
        match self {
            Self::Repeat { body, .. } => [body, &[]],
            Self::Within(within) => [&within.compute, &within.act],
            Self::If(branch) => [&branch.then, &branch.otherwise],
            _ => [&[], &[]],
        }
    }

    /// The qubits that this operation names itself, leaving out those of its bodies.
    pub(crate) fn own_qubits(&self) -> &[Qubit] {
        match self {
            Self::Gate(gate) => gate.qubits(),
            Self::Call(Call { qubits, .. }) | Self::Barrier(qubits) => qubits,
            Self::Measure { qubit, .. } | Self::Reset(qubit) => std::slice::from_ref(qubit),
            Self::Repeat { .. } | Self::Within(_) | Self::If(_) => &[],
        }
    }

    /// Visits this operation and all that are nested in it, once each, without entering calls.
    pub(crate) fn for_each_nested<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for op in self.bodies().into_iter().flatten() {
            op.for_each_nested(visit);
        }
    }
}

/// The operations that undo `ops`, which the verifier requires to be unitary.
pub(crate) fn inverse_ops(ops: &[Op]) -> Vec<Op> {
    let mut inverse = Vec::with_capacity(ops.len());
    for op in ops.iter().rev() {
        match op {
            Op::Gate(gate) => gate.for_each_inverse(|gate| inverse.push(gate.into())),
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
            Op::Barrier(_) => inverse.push(op.clone()),
            Op::Measure { .. } | Op::Reset(_) | Op::If(_) => {
                unreachable!("only unitary operations are inverted")
            }
        }
    }
    inverse
}
