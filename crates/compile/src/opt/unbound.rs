//! Carries unbound rotations through the passes as gates, one for each term of an expression.

use std::cmp::Ordering;

use qgibbs_circuit::ir::{Angle, Expression, Gate, Kind, Op, Qubit, Term, Unbound};
use rustc_hash::FxHashMap;

use super::synth::Axis;
use super::turn::Turn;

/// The terms of a list's unbound angles, in order. A [`Turn`] names one by its position.
pub(super) struct Terms(Vec<Term>);

fn in_order(a: &Term, b: &Term) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

impl Terms {
    /// `None` if no rotation among `ops` is unbound.
    pub(super) fn of(ops: &[Op]) -> Option<Self> {
        let mut terms = Vec::new();
        for op in ops {
            if let Op::Unbound(unbound) = op {
                terms.extend(unbound.angle.terms().iter().map(|(term, _)| term.clone()));
            }
        }
        terms.sort_by(in_order);
        terms.dedup();
        (!terms.is_empty()).then_some(Self(terms))
    }

    /// The operations with gates in the place of their unbound rotations.
    pub(super) fn as_gates(&self, ops: Vec<Op>) -> Vec<Op> {
        let mut written = Vec::with_capacity(ops.len());
        for op in ops {
            match op {
                Op::Unbound(unbound) => self.write(&unbound, &mut written),
                op => written.push(op),
            }
        }
        written
    }

    fn write(&self, unbound: &Unbound, written: &mut Vec<Op>) {
        let Some((axis, _)) = Axis::of(&unbound.at(Angle::ZERO)) else {
            return written.extend(self.as_gates(unbound.in_z_basis()));
        };
        let turns = unbound.angle.terms().iter().map(|(term, factor)| {
            let position = self.0.partition_point(|known| in_order(known, term).is_lt());
            Turn { angle: Angle::from_half_turns(*factor), parameter: Some(position as u32) }
        });
        let turns = turns.chain([unbound.angle.constant().into()]);
        written.extend(turns.filter_map(|turn| turn.gate(axis, unbound.qubits()[0])).map(Op::Gate));
    }

    /// The way back. Neighbouring rotations about one axis become one, if either is unbound.
    pub(super) fn as_ops(&self, gates: Vec<Gate>) -> Vec<Op> {
        let mut ops: Vec<Option<Op>> = Vec::with_capacity(gates.len());
        // For each wire that ends in a rotation, its position, axis and angle.
        let mut last: FxHashMap<Qubit, (usize, Axis, Expression)> = FxHashMap::default();
        for gate in gates {
            let Some((axis, turn)) = Turn::of(&gate) else {
                gate.qubits().iter().for_each(|qubit| drop(last.remove(qubit)));
                ops.push(Some(gate.into()));
                continue;
            };
            let (qubit, mut angle) = (gate.target(), self.expression(turn));
            let mut is_plain = turn.parameter.is_none();
            if let Some((position, earlier_axis, earlier)) = last.remove(&qubit)
                && earlier_axis == axis
                && !(is_plain && earlier.as_constant().is_some())
            {
                (ops[position], angle, is_plain) = (None, earlier + angle, false);
            }
            let kind = [Kind::Rx, Kind::Ry, Kind::Rz][axis as usize];
            ops.push(Some(if is_plain {
                gate.into()
            } else {
                Op::rotation(kind, &[qubit], angle.clone())
            }));
            last.insert(qubit, (ops.len() - 1, axis, angle));
        }
        ops.into_iter().flatten().collect()
    }

    fn expression(&self, turn: Turn) -> Expression {
        let Some(position) = turn.parameter else { return turn.angle.into() };
        let term = match &self.0[position as usize] {
            Term::Parameter(index) => Expression::parameter(*index),
            Term::Function(function, arguments) => Expression::apply(*function, arguments.to_vec()),
        };
        term * turn.angle.half_turns()
    }
}
