//! Operations as they are read, with their global phase and their depth.

use super::fault::{Fault, Located};
use crate::ir::{Angle, Expression, Gate, Kind, Op, Role};
use crate::qasm::extract::extract;

/// The deepest that calls, loops and branches nest, so that recursive walks fit a thread's stack.
pub(super) const DEEPEST_CALL: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Body {
    pub(super) ops: Vec<Op>,
    /// The operations lack this phase, which `ctrl @` makes visible.
    pub(super) phase: Expression,
    /// How deep calls, loops and branches nest in the operations.
    pub(super) depth: usize,
    regions: Vec<Region>,
}

/// Where an inlined block with a role began.
#[derive(Clone)]
struct Region {
    role: Role,
    start: usize,
    depth: usize,
}

pub(super) fn too_deep(at: &str) -> Fault<'_> {
    let message =
        format!("gates, loops and branches nest more than {DEEPEST_CALL} deep, the limit");
    Fault::limit(at, message)
}

impl Body {
    pub(super) fn of(op: impl Into<Op>) -> Self {
        Self { ops: vec![op.into()], ..Self::default() }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.ops.is_empty() && self.phase.as_constant() == Some(Angle::ZERO)
    }

    /// Records that an operation of this depth has been added.
    pub(super) fn deepen<'a>(&mut self, depth: usize, at: &'a str) -> Located<'a> {
        self.depth = self.depth.max(depth);
        if let Some(region) = self.regions.last_mut() {
            region.depth = region.depth.max(depth);
        }
        if depth > DEEPEST_CALL { Err(too_deep(at)) } else { Ok(()) }
    }

    pub(super) fn turn(&mut self, phase: impl Into<Expression>) {
        self.phase = (std::mem::take(&mut self.phase) + phase.into()).wrapped();
    }

    pub(super) fn append<'a>(&mut self, mut other: Self, at: &'a str) -> Located<'a> {
        self.ops.append(&mut other.ops);
        self.turn(other.phase);
        self.deepen(other.depth, at)
    }

    pub(super) fn repeated(self, times: u64, at: &str) -> Located<'_, Self> {
        if times == 1 {
            return Ok(self);
        }
        let mut whole = Self::default();
        whole.turn(self.phase.repeated(times));
        if times > 0 && !self.ops.is_empty() {
            whole.deepen(self.depth + 1, at)?;
            whole.ops.push(Op::Repeat { times, body: self.ops });
        }
        Ok(whole)
    }

    pub(super) fn begin_region(&mut self, role: &str) {
        if let Some(role) = Role::named(role) {
            self.regions.push(Region { role, start: self.ops.len(), depth: 0 });
        }
    }

    pub(super) fn end_region<'a>(&mut self, at: &'a str) -> Located<'a> {
        let Some(region) = self.regions.pop() else { return Ok(()) };
        let ops = self.ops.split_off(region.start.min(self.ops.len()));
        self.ops.push(Op::Call(extract(region.role.name().unwrap_or_default(), region.role, ops)));
        self.deepen(region.depth + 1, at)
    }

    /// Makes the last seven gates a `Margolus`, if that is exactly what they are.
    pub(super) fn fold_margolus(&mut self) {
        let Some(start) = self.ops.len().checked_sub(7) else { return };
        if let Some(gate) = as_margolus(&self.ops[start..]) {
            self.ops.truncate(start);
            self.ops.push(gate.into());
        }
    }
}

/// The gate that `ops` define, if it is a `Margolus`. No file can promise an `And`.
pub(super) fn as_margolus(ops: &[Op]) -> Option<Gate> {
    let [_, Op::Gate(outer), _, Op::Gate(inner), _, _, _] = ops else { return None };
    let (&[b, target], &[a, _]) = (outer.qubits(), inner.qubits()) else { return None };
    let gate = Gate::fixed(Kind::Margolus, &[a, b, target]);
    let mut parts = gate.definition()?.into_iter().zip(ops);
    (a != b && parts.all(|(part, op)| matches!(op, Op::Gate(found) if *found == part)))
        .then_some(gate)
}
