//! Carries unbound rotations through the passes, as one gate for each term of an expression.

use std::cmp::Ordering;

use qgibbs_circuit::ir::{Angle, Expression, Kind, Op, Qubit, Term, Unbound};
use rustc_hash::FxHashMap;

use super::flat::{Flat, Turn};
use super::synth::Axis;

/// The terms of a program's unbound angles, in order. A [`Turn`] names one by its position.
pub(crate) struct Terms(Vec<Term>);

fn in_order(a: &Term, b: &Term) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

impl Terms {
    pub(crate) fn of<'a>(ops: impl IntoIterator<Item = &'a Op>) -> Self {
        let mut terms = Vec::new();
        for op in ops {
            op.for_each_nested(&mut |op| {
                if let Op::Unbound(unbound) = op {
                    terms.extend(unbound.angle.terms().iter().map(|(term, _)| term.clone()));
                }
            });
        }
        terms.sort_by(in_order);
        terms.dedup();
        Self(terms)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends gates that equal `unbound`, phase included.
    pub(super) fn split(&self, unbound: &Unbound, gates: &mut Vec<Flat>) {
        let Some((axis, _)) = Axis::of(&unbound.at(Angle::ZERO)) else {
            for op in unbound.in_z_basis() {
                match op {
                    Op::Unbound(unbound) => self.split(&unbound, gates),
                    Op::Gate(gate) => gates.push(gate.into()),
                    _ => unreachable!("a rotation is made of gates"),
                }
            }
            return;
        };
        let (qubit, constant) = (unbound.qubits()[0], unbound.angle.constant());
        gates.extend(unbound.angle.terms().iter().map(|(term, factor)| {
            let term = self.0.partition_point(|known| in_order(known, term).is_lt()) as u32;
            Flat::Open { qubit, axis, factor: Angle::from_half_turns(*factor), term }
        }));
        gates.extend((constant != Angle::ZERO).then(|| Flat::Fixed(unbound.at(constant))));
    }

    /// The way back. Neighbouring rotations about one axis become one, if either is unbound.
    pub(super) fn join(&self, gates: impl Iterator<Item = Flat>, ops: &mut Vec<Op>) {
        if self.is_empty() {
            return ops.extend(gates.filter_map(|gate| gate.fixed().copied()).map(Op::Gate));
        }
        let (mut joined, mut phase) = (Vec::<Option<Op>>::new(), Angle::ZERO);
        // For each wire that ends in a rotation, its position, axis, angle and own phase.
        let mut last: FxHashMap<Qubit, (usize, Axis, Expression, Angle)> = FxHashMap::default();
        for gate in gates {
            let mut op = gate.fixed().copied().map(Op::Gate);
            let Some((axis, turn)) = gate.rotation() else {
                gate.qubits().iter().for_each(|qubit| drop(last.remove(qubit)));
                joined.push(op);
                continue;
            };
            let (qubit, mut angle, mut own_phase) =
                (gate.target(), self.expression(turn), gate.rotations().phase);
            if let Some((position, earlier_axis, earlier, earlier_phase)) = last.remove(&qubit)
                && earlier_axis == axis
                && !(op.is_some() && earlier.as_constant().is_some())
            {
                phase = (phase + earlier_phase + std::mem::take(&mut own_phase)).wrapped();
                (joined[position], angle, op) = (None, earlier + angle, None);
            }
            let kind = [Kind::Rx, Kind::Ry, Kind::Rz][axis as usize];
            joined.push(op.or_else(|| Some(Op::rotation(kind, &[qubit], angle.clone()))));
            last.insert(qubit, (joined.len() - 1, axis, angle, own_phase));
        }
        ops.extend(joined.into_iter().flatten());
        ops.extend((phase != Angle::ZERO).then(|| Op::phase(phase)));
    }

    fn expression(&self, turn: Turn) -> Expression {
        let Some(position) = turn.term else { return turn.angle.into() };
        let term = match &self.0[position as usize] {
            Term::Parameter(index) => Expression::parameter(*index),
            Term::Function(function, arguments) => Expression::apply(*function, arguments.to_vec()),
        };
        term * turn.angle.half_turns()
    }
}
